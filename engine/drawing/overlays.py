"""What is drawn over a map: its road systems, neighborhoods and broken rules, and the play on it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle, pairwise
from typing import TYPE_CHECKING

from fcm_maps.core.plain import count_of
from fcm_maps.core.ranges import Range
from fcm_maps.drawing import artwork, palette, svg
from fcm_maps.drawing.artwork import HALF, TILE, blocks, corner, middle, outline, regular_polygon
from fcm_maps.drawing.palette import HEAT, INK, PAPER, series_color
from fcm_maps.drawing.svg import SQUARE, Entry, Section, Shape, disc, group, polygons, rect, strokes, words
from fcm_maps.formats.play_text import contest_lines
from fcm_maps.maps.features import MapFeatures, Square, Squares, features, tile_at
from fcm_maps.maps.map import Map
from fcm_maps.maps.squares import square_name
from fcm_maps.play.results import House, Route, Spots, Start, Starts
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import DRINK_TYPES

if TYPE_CHECKING:
    from fcm_maps.scoring.places import RulePlace

Badge = tuple[Shape, ...]  # drawn for one square

# How far right of a road's middle each route keeps, so that the way out and the way back both show.
_LANES = (4.5, -1.5, 9, -7)
_ROUTE_COLORS = (6, 4, 2, 1)  # the light ones, which stand out on a road; the first is no player's

_STEP = 100 // len(HEAT)  # percent of the best, for each shade


class Layers:
    """What the overlays add to one map."""

    def __init__(self, board: Map) -> None:
        self.board = board
        self.washes: list[Shape] = []  # below the tile borders
        self.marks: list[Shape] = []  # above them
        self.badges: list[Shape] = []  # above everything
        self.legend: list[Section] = []
        self.taken: set[Square] = set()  # no tile's name and no badge may go here
        self.crowded: set[Square] = set()  # a badge juts into these, so no name goes here either
        self._grid = board.squares()
        self._pinned: list[Square] = []

    def symbol(self, square: Square) -> str:
        return self._grid[square[0]][square[1]]

    @cached_property
    def features(self) -> MapFeatures:
        return features(self.board)

    def broken(self, rules: Rules) -> list[RulePlace]:
        from fcm_maps.scoring.places import rule_places  # a plain picture needs no kernels

        bound = [rule for rule, _ in rules.binding()]
        return [place for place in rule_places(self.board, rules, bound) if not place.holds]

    def place(self, badge: Badge, squares: Sequence[Square]) -> None:
        """Puts a badge on the most central free square, or, where all bear something, on a corner."""
        free = [at for at in squares if self.symbol(at) in ".#" and at not in self.taken]
        if free:
            centre = [sum(axis) / len(squares) for axis in zip(*squares, strict=True)]
            square = min(free, key=lambda at: math.dist(at, centre))
            self.taken.add(square)
            self.badges.append(group(*corner(square), badge))
        else:
            self.pin(badge, squares[0])

    def pin(self, badge: Badge, square: Square) -> None:
        """Puts a small badge on a square's top left corner, beside any that are there."""
        x, y = corner(square)
        inset = 3 if self.symbol(square) in "HA" else -1  # a drink has no room to spare
        self.badges.append(group(x - 8 + inset + 16 * self._pinned.count(square), y - 8 + inset, badge, 0.7))
        self._pinned.append(square)
        self.crowded.update((square[0] - up, square[1] - back) for up in (0, 1) for back in (0, 1))


def numeral(text: object, ink: str) -> Shape:
    return words(HALF, HALF, str(text), 12, ink, bold=True, room=15)


def road_systems(layers: Layers) -> None:
    entries, decks = [], []
    for index, system in enumerate(layers.features.road_systems):
        color, ink = series_color(index)
        road = set(system.squares)
        plain = [at for at in system.squares if layers.symbol(at) == "#"]
        ways = {at: artwork.road_ways(at, road, open_ends=False) for at in plain}
        paths = tuple(path for at in plain for path in artwork.centre_line(at, ways[at]))
        layers.washes += [strokes(paths, PAPER, 12), strokes(paths, color, 9, "road-system")]
        decks += [
            group(*corner(at), artwork.bridge_deck(color)) for at in sorted(system.level.difference(plain))
        ]
        badge = (disc(HALF, HALF, 9, color, INK, 1.2), numeral(index + 1, ink))
        for tile in sorted(set(map(tile_at, plain))):
            layers.place(badge, [at for at in plain if tile_at(at) == tile])
        counts = system.routes, len(system.houses), len(system.drinks)
        entries.append(Entry(badge, ", ".join(map(count_of, counts, ("route", "house", "drink")))))
    layers.washes += decks
    layers.legend.append(Section(f"Road systems: {len(entries)}", entries))


def neighborhoods(layers: Layers) -> None:
    entries = []
    for index, area in enumerate(layers.features.neighborhoods):
        color, _ = series_color(index)
        empty = {at for at in area.squares if layers.symbol(at) == "."}
        layers.washes.append(polygons(blocks(empty), color + "55", role="neighborhood"))
        layers.washes.append(strokes(outline(set(area.squares)), color, 2.5))
        badge = (polygons((regular_polygon(HALF, HALF, 11, 6),), INK, color, 1.5), numeral(index + 1, PAPER))
        layers.place(badge, area.squares)
        entries.append(Entry(badge, f"{area.spaces} / {area.empty} / {len(area.houses)}"))
    layers.legend.append(Section(f"Neighborhoods: {len(entries)} (spaces / empty spaces / houses)", entries))


def _wanted(limits: Range, unit: str) -> str:
    low, _, high = str(limits).partition("..")
    if limits.low == limits.high:
        return f"exactly {low}{unit}"
    if low and high:
        return f"{low} to {high}{unit}"
    return f"at least {low}{unit}" if low else f"at most {high}{unit}"


def complaint(place: RulePlace) -> str:
    """A broken rule in words."""
    unit = "%" if place.rule.share else ""
    value = f"{round(float(place.value or 0), 2):g}{unit}"
    if place.rule.per == "type":
        counts = zip(DRINK_TYPES, place.values, strict=True)
        found = " and ".join(f"{drink} has {count}" for drink, count in counts if count not in place.range)
    elif place.value is None:
        found = "this map has no room for every restaurant"
    else:
        found = f"{'one' if place.rule.per else 'this map'} has {value}"
    return f"{place.rule.meaning.capitalize()}: {_wanted(place.range, unit)}, but {found}"


def _alarm(numbers: Sequence[int]) -> Badge:
    text = "!" + ",".join(map(str, numbers))
    width = min(max(svg.text_width(text, 12, bold=True) + 6, 20), 40)
    plate = rect(HALF - width / 2, 4, width, 16, palette.ALARM, PAPER, 1.2)
    return plate, words(HALF, HALF, text, 12, PAPER, bold=True, room=width - 5)


def violations(layers: Layers, rules: Rules, unmet: Sequence[str]) -> None:
    """`unmet` is what else the map fails, in words."""
    broken = layers.broken(rules)
    numbers: defaultdict[Squares, list[int]] = defaultdict(list)
    hatched: set[Square] = set()
    for number, place in enumerate(broken, 1):
        squares = place.squares
        # Every location of a drink that is out of range gets its own badge.
        for part in [(at,) for at in squares] if place.rule.per == "type" else place.parts:
            numbers[part].append(number)
            # Where there are too many or too few, no one road system or neighborhood is at fault.
            if place.rule.per or all(layers.symbol(at) not in ".#+" for at in part):
                layers.marks.append(strokes(outline(set(part)), palette.ALARM, 2.5, "violation"))
        if place.rule.per:
            hatched.update(at for at in squares if layers.symbol(at) in ".#")
    layers.washes.append(polygons(blocks(hatched), palette.BLUSH))
    layers.washes.append(strokes(artwork.hatching(hatched), palette.ALARM, 0.8))
    for part, rules_broken in numbers.items():
        layers.place(_alarm(rules_broken), part)
    entries = [Entry(_alarm([number]), complaint(place)) for number, place in enumerate(broken, 1)]
    entries += (Entry(_alarm([]), text) for text in unmet)
    verdict = f"{count_of(len(entries), 'rule')} broken" if entries else "Every rule holds"
    layers.legend.append(Section(f"{verdict} for {rules.players} players", entries))


def _flag(text: object, color: str, ink: str) -> Badge:
    """A shield, which no drink looks like."""
    shield = ((1, 2), (23, 2), (23, 17), (12, 26), (1, 17))
    return polygons((shield,), color, INK, 1.2), words(HALF, HALF, str(text), 15, ink, bold=True)


def _door() -> Badge:
    return disc(HALF, HALF, 8.5, INK, PAPER, 1.2), words(HALF, HALF, "E", 11, PAPER, bold=True)


def _restaurant(start: Start, forecast: str) -> Iterator[Shape]:
    """The entrance's square bears its mark, the one beside it the player, and the other row the forecast."""
    color, ink = series_color(start.player - 1)
    (top, left), (row, column) = min(start.squares), start.entrance
    x, y = corner((top, left))
    yield rect(x + 1.5, y + 1.5, 2 * SQUARE - 3, 2 * SQUARE - 3, color, INK, 1.5, 5, "restaurant")
    yield group(*corner(start.entrance), _door(), role="entrance")
    yield words(*middle((row, 2 * left + 1 - column)), str(start.player), 18, ink, bold=True)
    _, forecast_y = middle((2 * top + 1 - row, left))
    yield words(x + SQUARE, forecast_y, forecast, 13, ink, bold=True, room=40)


def _listed(houses: Sequence[House]) -> str:
    numbers = ", ".join(house.number or "unnumbered" for house in houses)
    return f"house{'s' if len(houses) > 1 else ''} {numbers}" if houses else "no house"


def start_caption(start: Start) -> str:
    forecast = f"{start.percent_of_mean:.0f}% of the mean, {_listed(start.houses)}"
    return f"Player {start.player} at {square_name(start.entrance)}: {forecast}"


def route_caption(route: Route) -> str:
    trip = f"{route.buyer.capitalize()} from {square_name(route.entrance)}, range {route.range}"
    drinks = ", ".join(f"{count} {drink}" for drink, count in route.drinks.items() if count)
    return f"{trip}: {drinks or 'no drinks'} from {count_of(len(route.sources), 'source')}"


def _build(layers: Layers, start: Start, forecast: str) -> Badge:
    """Draws a restaurant, and returns its player's flag."""
    layers.badges += _restaurant(start, forecast)
    layers.taken.update(start.squares)
    return _flag(start.player, *series_color(start.player - 1))


def placed_restaurants(layers: Layers, placed: Sequence[Start]) -> None:
    """Those on the table before all have placed, when there is no mean to compare them with."""
    entries = [
        Entry(_build(layers, start, ""), f"Player {start.player} at {square_name(start.entrance)}")
        for start in placed
    ]
    layers.legend.append(Section("Already placed", [*entries, Entry(_door(), "Entrance")]))


def restaurants(layers: Layers, starts: Starts) -> None:
    entries = []
    for start in starts.starts:
        flag = _build(layers, start, f"{start.percent_of_mean:.0f}%")
        for house in start.houses:
            layers.pin(flag, house.squares[0])
        drinks = ", ".join(start.drink_kinds) or "no drink"
        entries.append(Entry(flag, f"{start_caption(start)}; {drinks} by cart"))

    def mark(sign: str, houses: Sequence[House], lines: Sequence[str]) -> None:
        flag = _flag(sign, PAPER, INK)
        for house in houses:
            layers.pin(flag, house.squares[0])
        entries.extend(Entry(flag, line) for line in lines)

    tied, unreached = starts.frontier, starts.unreached
    mark("=", tied, [f"Frontier, nobody's: {_listed(tied)}"] if tied else [])
    mark("vs", starts.contested, contest_lines(starts.contested, len(starts.starts)))
    mark("×", unreached, [f"No road from any start: {_listed(unreached)}"] if unreached else [])
    entries.append(Entry(_door(), "Entrance"))
    layers.legend.append(Section(f"Starts ({starts.method}) and their forecast", entries))


def _in_lane(points: Sequence[svg.Point], offset: float) -> list[svg.Point]:
    """A path of right angles, moved to its right-hand side."""
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(points)]
    rights = [(-dy / math.hypot(dx, dy), dx / math.hypot(dx, dy)) for dx, dy in steps]
    moved = []
    for (x, y), before, after in zip(points, [rights[0], *rights], [*rights, rights[-1]], strict=True):
        dx, dy = before if before == after else (before[0] + after[0], before[1] + after[1])
        moved.append((x + dx * offset, y + dy * offset))
    return moved


def _trail(points: Sequence[svg.Point], color: str, every: int) -> Iterator[Shape]:
    """A line with an arrowhead at its end, and one on each `every`th step."""
    steps = list(pairwise(points))
    places = [*((step, 0.5) for step in steps[every // 2 : -1 : every]), (steps[-1], 1)]
    heads = tuple(
        regular_polygon(ax + (bx - ax) * along, ay + (by - ay) * along, 7, 3, math.atan2(by - ay, bx - ax))
        for ((ax, ay), (bx, by)), along in places
    )
    yield strokes((tuple(points),), INK, 6)
    yield polygons(heads, color, INK, 1.2)
    yield strokes((tuple(points),), color, 3.6, "route")


def _drive(layers: Layers, route: Route, lane: float, color: str) -> None:
    if route.path:
        layers.marks += _trail(_in_lane([middle(at) for at in (route.entrance, *route.path)], lane), color, 4)
    layers.taken.update(route.path)


def _fly(layers: Layers, route: Route, lane: float, color: str) -> None:
    """Frames the tiles entered, and joins them near the lines between squares, clear of what those bear."""
    corners = [(column * TILE, row * TILE) for row, column in route.path]
    layers.washes += [rect(x, y, TILE, TILE, "", color, 6, 2) for x, y in corners]
    stops = [(x + 2 * SQUARE + lane - _LANES[0], y + 2 * SQUARE + lane - _LANES[0]) for x, y in corners]
    if len(stops) > 1:
        layers.marks += [*_trail(stops, color, 1), disc(*stops[0], 5, color, INK, 1.2)]


def drink_routes(layers: Layers, trips: Sequence[Route]) -> None:
    entries = []
    for index, (route, lane, shade) in enumerate(zip(trips, cycle(_LANES), cycle(_ROUTE_COLORS))):
        color, ink = series_color(shade)
        (_fly if route.buyer == "zeppelin" else _drive)(layers, route, lane, color)
        if route.entrance not in layers.taken:
            layers.badges.append(group(*corner(route.entrance), _door(), role="entrance"))
            layers.taken.add(route.entrance)
        tick = strokes((((7, 12.5), (10.5, 16), (17, 8)),), ink, 2.6)
        mark = disc(HALF, HALF, 9.5, color, INK, 1.2), (tick if len(trips) == 1 else numeral(index + 1, ink))
        for source in route.sources:
            layers.pin(mark, source)
        entries.append(Entry(mark, route_caption(route)))
    if not layers.legend:  # else the starts have explained it
        entries.append(Entry(_door(), "Entrance"))
    layers.legend.append(Section("Drink routes" if len(trips) > 1 else "Drink route", entries))


def percents_of_best(spots: Spots) -> dict[Square, int]:
    """Rounded down, so that only the best have 100."""
    best = max((spot.worth for spot in spots.spots), default=0)
    return {entrance: 100 if worth == best else int(100 * worth / best) for entrance, worth in spots.spots}


def shade_of(percent: int) -> int:
    return min(percent // _STEP, len(HEAT) - 1)


def _patch(percent: int, text: str) -> Badge:
    fill, ink = HEAT[shade_of(percent)]
    plate = rect(1, 1, SQUARE - 2, SQUARE - 2, fill, INK if percent == 100 else "", 2, 2)
    return (plate, words(HALF, HALF, text, 10, ink, bold=percent == 100, role="worth")) if text else (plate,)


def heat_map(layers: Layers, spots: Spots) -> None:
    percents = percents_of_best(spots)
    layers.washes += (group(*corner(at), _patch(percent, str(percent))) for at, percent in percents.items())
    layers.taken.update(percents)
    if not percents:
        layers.legend.append(Section("No entrance is left to take", []))
        return
    lows = range(0, 100, _STEP)
    entries = [Entry(_patch(low, ""), f"{low}–{low + _STEP - 1}") for low in lows]
    best = next(square for square, percent in percents.items() if percent == 100)
    entries.append(Entry(_patch(100, ""), f"the best, at {square_name(best)}"))
    heading = "Each entrance's worth to the next player, in percent of the best"
    layers.legend.append(Section(heading, entries, aligned=False))
