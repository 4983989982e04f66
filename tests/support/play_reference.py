"""Routes, distances and starts, square by square: the judge of `fcm_maps.play`. Imports no product code."""

import itertools
import math

from tests.support import reference
from tests.support.reference import DRINKS, tile_of, touching

BUYERS = {"cart": (2, 2), "truck": (3, 3), "zeppelin": (4, 2)}  # range, drinks a source
WEIGHTS = {"cart_range": 2, "houses": 1, "drinks": 0.25, "room": 0, "unopened": 0.25, "far": 0.4, "garden": 2}
STYLES = USUAL, SHORT, LONG = range(3)
TIE = 1e-9


def is_road(squares, at):
    return squares.get(at, ".") in "#+"


def crosses(one, other):
    return int(tile_of(one) != tile_of(other))


def empty_blocks(squares, at, height=2, width=2):
    """The empty blocks of this size that hold a square."""
    shape = list(itertools.product(range(height), range(width)))
    blocks = (frozenset((at[0] - up + r, at[1] - back + c) for r, c in shape) for up, back in shape)
    return [block for block in blocks if all(squares.get(square) == "." for square in block)]


def entrances(squares):
    roadside = (at for at in sorted(squares) if any(is_road(squares, near) for near in touching(at)))
    return [at for at in roadside if empty_blocks(squares, at)]


def sources_by(squares, at):
    return frozenset(near for near in touching(at) if squares.get(near) in DRINKS)


def sources_on(squares, tile):
    on_tile = itertools.product(range(5 * tile[0], 5 * tile[0] + 5), range(5 * tile[1], 5 * tile[1] + 5))
    return frozenset(at for at in on_tile if squares[at] in DRINKS)


def onward(squares, before, here):
    """Where a cart that came from `before` may go next."""
    straight = 2 * here[0] - before[0], 2 * here[1] - before[1]
    ahead = [straight] if squares[here] == "+" else touching(here)
    return [at for at in ahead if at != before and is_road(squares, at)]


def all_hauls(squares, entrance, buyer, reach):
    """{every set of sources that a path collects: the length of the shortest such path}"""
    hauls = {}
    if buyer == "zeppelin":
        paths = [[tile_of(entrance)]]
        for path in paths:
            hauls.setdefault(frozenset().union(*(sources_on(squares, tile) for tile in path)), len(path))
            ahead = (t for t in touching(path[-1]) if (5 * t[0], 5 * t[1]) in squares and t not in path)
            paths += [[*path, tile] for tile in ahead if len(path) <= reach]
        return hauls
    queue, seen = [((entrance, entrance, 0, frozenset()), 0)], set()
    for (before, here, borders, found), length in queue:
        for at in onward(squares, before, here):
            state = here, at, borders + crosses(here, at), found | sources_by(squares, at)
            if state[2] <= reach and state not in seen:
                seen.add(state)
                hauls.setdefault(state[3], length + 1)
                queue.append((state, length + 1))
    return hauls or {frozenset(): 0}


def count_drinks(squares, sources, buyer):
    return {name: BUYERS[buyer][1] * sum(squares[at] == s for at in sources) for s, name in DRINKS.items()}


def check_route(squares, route):
    """Asserts that a route, in its JSON form, is legal and collects what it says."""
    entrance, path = tuple(route["entrance"]), [tuple(at) for at in route["path"]]
    if route["buyer"] == "zeppelin":
        assert path[0] == tile_of(entrance)
        assert len(set(path)) == len(path) <= route["range"] + 1
        assert all(tile in touching(before) for before, tile in itertools.pairwise(path))
        found = set().union(*(sources_on(squares, tile) for tile in path))
    else:
        walk = [entrance, entrance, *path]
        assert all(at in onward(squares, *walk[step : step + 2]) for step, at in enumerate(path))
        assert sum(itertools.starmap(crosses, itertools.pairwise(walk))) <= route["range"]
        found = set().union(*(sources_by(squares, at) for at in path))
    assert sorted(map(tuple, route["sources"])) == sorted(found)
    assert route["drinks"] == count_drinks(squares, found, route["buyer"])


def road_distances(squares, entrance):
    """{road square: the fewest borders from the entrance}"""
    best, queue = {}, [(entrance, entrance, 0)]
    for before, here, borders in queue:
        for at in onward(squares, before, here):
            if (total := borders + crosses(here, at)) < best.get((here, at), math.inf):
                best[here, at] = total
                queue.append((here, at, total))
    return {at: borders for (_, at), borders in sorted(best.items(), key=lambda item: -item[1])}


class Town:
    """The forecast for one map."""

    def __init__(self, code, grids=reference.GRIDS, pull=lambda distance: 0.5**distance, **weights):
        self.code, self.grids, self.weights = code, grids, WEIGHTS | weights
        self.pulls = pull, lambda distance: 0.4**distance, lambda distance: 0.6**distance
        self.squares = squares = reference.lay_out(code, grids)
        self.houses = reference.find_houses(squares)
        self.entrances = entrances(squares)
        self.blocks = {at: empty_blocks(squares, at) for at in self.entrances}
        self.frontage = [
            at for at in self.entrances if empty_blocks(squares, at, 2, 3) + empty_blocks(squares, at, 3, 2)
        ]
        self._roads, self._outlooks = {}, {}

    def roads(self, entrance):
        if entrance not in self._roads:
            self._roads[entrance] = road_distances(self.squares, entrance)
        return self._roads[entrance]

    def distance(self, entrance, targets):
        roads = self.roads(entrance)
        ways = (roads[near] + crosses(near, at) for at in targets for near in touching(at) if near in roads)
        return min(ways, default=math.inf)

    def pull(self, distance, style=USUAL):
        return 0 if distance == math.inf else self.pulls[style](distance)

    def outlook(self, entrance):
        """The distance to each house, the drinks and the room."""
        if entrance not in self._outlooks:
            self._outlooks[entrance] = (
                tuple(self.distance(entrance, house) for house in self.houses),
                max(map(len, all_hauls(self.squares, entrance, "cart", self.weights["cart_range"]))),
                sum(self.pull(self.distance(entrance, [at])) for at in self.frontage),
            )
        return self._outlooks[entrance]

    def resources(self, chosen, style=USUAL):
        outlooks, weights = [self.outlook(entrance) for entrance in chosen], self.weights
        won = [0] * len(chosen)
        for index, house in enumerate(self.houses):
            pulls = [self.pull(outlook[0][index], style) for outlook in outlooks]
            size = weights["garden"] if any(self.squares[at] in "GA" for at in house) else 1
            for player, pull in enumerate(pulls):
                share = pull / (sum(pulls) + weights["unopened"])
                won[player] += share * size * (weights["far"] + (1 - weights["far"]) * pull)
        return [(houses, *outlook[1:]) for houses, outlook in zip(won, outlooks, strict=True)]

    def worths(self, chosen, style=USUAL):
        weights, room_power = self.weights, self.weights["room"] + 0.25 * (style == LONG)
        return [
            (houses + 0.02) ** weights["houses"]
            * (1 + drinks) ** weights["drinks"]
            * (1 + room) ** room_power
            for houses, drinks, room in self.resources(chosen, style)
        ]

    def percents(self, chosen, style=USUAL):
        worths = self.worths(chosen, style)
        return [100 * len(worths) * worth / sum(worths) for worth in worths]

    def _tie_order(self):
        """The entrances by tile and square, with the board turned the way that reads first."""
        names = [*reference.OFFICIAL, *(name for name in self.grids if name not in reference.GRIDS), "."]
        code, places, ways = self.code, self.entrances, []
        for _ in range(4):
            rows, words = code.count("/") + 1, code.replace("/", "-").split("-")
            if rows * rows <= len(words):
                ways.append(([(names.index(word.rstrip("0123")), word[-1]) for word in words], places))
            code, places = reference.turn_code(code), [(column, 5 * rows - 1 - row) for row, column in places]
        turned = dict(zip(self.entrances, min(ways)[1], strict=True))
        return sorted(turned, key=lambda at: (tile_of(turned[at]), turned[at]))

    def draft(self, players, style=USUAL, given=()):
        """The entrances in turn order."""
        picks = list(given)
        while len(picks) < players:
            offers = {at: self.worths([*picks, at], style)[-1] for at in self._tie_order()}
            top = next(at for at in sorted(offers, key=offers.get)[::-1] if self.fits([*picks, at], players))
            tied = (at for at in offers if offers[at] >= offers[top] * (1 - TIE))
            picks.append(next(at for at in tied if self.fits([*picks, at], players)))
        return [*given, *picks[len(given) :][::-1]]

    def seats(self, players, given=()):
        """By style and player, the percent of the mean after the draft. None if there is no room."""
        if not (set(given) <= set(self.entrances) and self.fits(list(given), players)):
            return None
        return [self.percents(self.draft(players, style, given), style) for style in STYLES]

    def fits(self, chosen, players, built=frozenset(), first=0):
        """Whether these entrances are legal together, and leave room for the other players."""
        placed = len(built) // 4
        if placed == players:
            return len({tile_of(at) for at in chosen}) == players
        if placed < len(chosen):
            free = (block for block in self.blocks[chosen[placed]] if not block & built)
            return any(self.fits(chosen, players, built | block) for block in free)
        taken = {tile_of(at) for at in chosen}
        return len(taken) == len(chosen) and any(
            self.fits([*chosen, at], players, built | block, index + 1)
            for index, at in enumerate(self.entrances[first:], first)
            if tile_of(at) not in taken
            for block in self.blocks[at]
            if not block & built
        )

    def contenders(self, chosen):
        """For each house, the players who are nearest to it or one further."""
        distances = ([self.distance(at, house) for at in chosen] for house in self.houses)
        return [
            [player for player, own in enumerate(away, 1) if own < math.inf and own <= min(away) + 1]
            for away in distances
        ]

    def drinks_in_range(self, entrance):
        """{drink: its sources that any route of a cart passes}"""
        reached = frozenset().union(*all_hauls(self.squares, entrance, "cart", self.weights["cart_range"]))
        kinds = {
            name: {at for at in reached if self.squares[at] == symbol} for symbol, name in DRINKS.items()
        }
        return {name: sources for name, sources in kinds.items() if sources}

    def check_starts(self, answer, players):
        """Asserts that an answer, in its JSON form, is legal and forecast rightly. Returns its entrances."""
        starts = answer["starts"]
        chosen = [tuple(start["entrance"]) for start in starts]
        blocks = [frozenset(map(tuple, start["squares"])) for start in starts]
        assert len(chosen) == len({tile_of(at) for at in chosen}) == players
        assert all(block in self.blocks[at] for at, block in zip(chosen, blocks, strict=True))
        assert len(frozenset().union(*blocks)) == 4 * players
        for start, own, percent in zip(starts, self.resources(chosen), self.percents(chosen), strict=True):
            assert all(map(is_close, start["resources"].values(), own))
            assert abs(start["percent_of_mean"] - percent) < 0.0501
        assert all(map(is_close, (start["worth"] for start in starts), self.worths(chosen)))
        for one, row in zip(chosen, answer["distances"], strict=True):
            expected = [0 if one == other else self.distance(one, [other]) for other in chosen]
            assert [math.inf if distance is None else distance for distance in row] == expected
        claims = {}
        for house in self.houses:
            away = [self.distance(at, house) for at in chosen]
            nearest = [player for player, distance in enumerate(away, 1) if distance == min(away)]
            claims[frozenset(house)] = (min(away), nearest) if min(away) < math.inf else (None, [])
        listed = answer["frontier"] + answer["unreached"] + [h for start in starts for h in start["houses"]]
        assert {frozenset(map(tuple, h["squares"])): (h["distance"], h["players"]) for h in listed} == claims
        assert all(house["players"] == [start["player"]] for start in starts for house in start["houses"])
        assert all(len(house["players"]) > 1 for house in answer["frontier"])
        contests = zip(map(frozenset, self.houses), self.contenders(chosen), strict=True)
        assert {frozenset(map(tuple, h["squares"])): h["players"] for h in answer["contested"]} == {
            house: players for house, players in contests if len(players) > 1
        }
        assert [start["drink_kinds"] for start in starts] == [list(self.drinks_in_range(at)) for at in chosen]
        return chosen


def is_close(one, other):
    return math.isclose(one, other, rel_tol=1e-6)


def fairness(code, players, grids=reference.GRIDS, given=()):
    """None for a map with no room."""
    seats = Town(code, grids).seats(players, given)
    return seats and min(int(100 * min(percents) / max(percents) + 100 * TIE) for percents in seats)


DRAFT_MEASURES = "unreached_houses", "contested_houses", "lone_seats", "seat_drinks", "seat_drink_kinds"


def marks(code, players, grids=reference.GRIDS, given=()):
    """As `reference.marks`, for the measures of the draft."""
    town = Town(code, grids)
    if not (set(given) <= set(town.entrances) and town.fits(list(given), players)):
        return {name: [[]] for name in ("fairness", *DRAFT_MEASURES)}
    chosen = town.draft(players, given=given)
    contests = list(zip(town.houses, town.contenders(chosen), strict=True))
    rivalled = {player for _, them in contests if len(them) > 1 for player in them}
    hauls = [all_hauls(town.squares, at, "cart", town.weights["cart_range"]) for at in chosen]
    most = [max(map(len, own)) for own in hauls]
    kinds = [list(town.drinks_in_range(at).values()) for at in chosen]
    return {
        "fairness": [[{at} for at in chosen]],
        "unreached_houses": [[house for house, them in contests if not them]],
        "contested_houses": [[house for house, them in contests if len(them) > 1]],
        "lone_seats": [[{at} for player, at in enumerate(chosen, 1) if player not in rivalled]],
        "seat_drinks": [
            [{at} for at in haul]
            for own, count in zip(hauls, most, strict=True)
            for haul in own
            if len(haul) == count == min(most)
        ],
        "seat_drink_kinds": [own for own in kinds if len(own) == min(map(len, kinds))],
    }


def draft_measures(code, players, grids=reference.GRIDS, given=()):
    """All six. Each is None for a map with no room."""
    counted, fair = marks(code, players, grids, given), fairness(code, players, grids, given)
    return {"fairness": fair} | {
        name: None if fair is None else len(counted[name][0]) for name in DRAFT_MEASURES
    }


def write_tiles(path, grids):
    """Writes a tile file from {name: rows separated by spaces}, and returns all grids by name."""
    path.write_text("".join(f"[tiles.{name}]\ngrid = {grid.split()}\n" for name, grid in grids.items()))
    return reference.GRIDS | {name: grid.split() for name, grid in grids.items()}
