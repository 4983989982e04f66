"""A plain square-by-square scorer: the judge of the kernels and the model.

It reads the tile and range files itself and imports nothing from the product.
"""

import itertools
import tomllib
from fractions import Fraction
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
BOARDS = {2: (3, 3), 3: (3, 4), 4: (4, 4), 5: (4, 5), 6: (4, 6)}  # rows, columns
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
DRINKS = {"B": "beer", "S": "soda", "L": "lemonade"}
SIZES = ["tiny", "small", "medium", "large", "huge"]
BASE = "ABCDEFGHIJKLMNOPQRST"
OFFICIAL = BASE + "UVWXYZ"


def read_grids(text):
    return {name: tile["grid"].split() for name, tile in tomllib.loads(text)["tiles"].items()}


GRIDS = {}
for _name in ("base", "ketchup"):
    GRIDS |= read_grids((ROOT / "tiles" / f"{_name}.toml").read_text(encoding="utf-8"))


@cache
def published(players):
    """{"rules": {name: range}, "sizes": {scale: thresholds}}"""
    return tomllib.loads((ROOT / "engine/rules/data/published.toml").read_text())["players"][str(players)]


class Squares(dict):
    size = 0, 0  # of the board, holes and all


def lay_out(code, grids=GRIDS):
    """{(row, column): symbol} for every square of a map."""
    squares = Squares()
    squares.size = 5 * (code.count("/") + 1), 5 * (code.split("/")[0].count("-") + 1)
    for tile_row, line in enumerate(code.split("/")):
        for tile_column, word in enumerate(line.split("-")):
            if word == ".":
                continue
            grid = grids[word[:-1]]
            for _ in range(int(word[-1])):
                grid = [[grid[4 - c][r] for c in range(5)] for r in range(5)]
            for r, c in itertools.product(range(5), repeat=2):
                squares[5 * tile_row + r, 5 * tile_column + c] = grid[r][c]
    return squares


def tile_of(square):
    return square[0] // 5, square[1] // 5


def touching(square):
    return [(square[0] + dr, square[1] + dc) for dr, dc in STEPS]


def components(nodes, neighbors):
    left, found = set(nodes), []
    while left:
        group = [left.pop()]
        for node in group:
            for other in neighbors(node):
                if other in left:
                    left.remove(other)
                    group.append(other)
        found.append(set(group))
    return found


def find_houses(squares):
    built = [at for at, symbol in squares.items() if symbol in "HGA"]
    return components(built, lambda at: [near for near in touching(at) if tile_of(near) == tile_of(at)])


def find_neighborhoods(squares):
    return components([at for at, symbol in squares.items() if symbol not in "#+"], touching)


def _road_neighbors(node):
    """A road node is (row, column, lane): "#" for plain road, "|" and "-" for a bridge's two."""
    row, column, lane = node
    for dr, dc in STEPS:
        way = "|" if dr else "-"
        if lane in ("#", way):
            yield row + dr, column + dc, "#"
            yield row + dr, column + dc, way


def find_road_systems(squares):
    lanes = {"#": "#", "+": "|-"}
    return components(
        [(*at, lane) for at, kind in squares.items() for lane in lanes.get(kind, "")], _road_neighbors
    )


def count_routes(system):
    pieces = components(
        system, lambda node: [n for n in _road_neighbors(node) if tile_of(n) == tile_of(node)]
    )
    ends = [sum((r % 5, c % 5) in [(0, 2), (2, 0), (2, 4), (4, 2)] for r, c, _ in piece) for piece in pieces]
    return sum(k * (k - 1) // 2 for k in ends)


class Measured(dict):
    """The counts of a map, and its squares for the later measures."""

    def __init__(self, squares, counts):
        super().__init__(counts)
        self.squares = squares


def find_drinks(squares, symbols=DRINKS):
    return [{at} for at, symbol in squares.items() if symbol in symbols]


def roadside(system):
    return {near for node in system for near in touching(node)}


def cut_off(squares, things, others):
    """The things that share no road system with one of the others."""
    sides = [roadside(system) for system in find_road_systems(squares)]
    return [thing for thing in things if not any(s & thing and s & other for s in sides for other in others)]


def radio_reaches(squares):
    homes = [(house, *tile_of(min(house))) for house in find_houses(squares)]
    radios = set(map(tile_of, squares))
    return [[house for house, y, x in homes if abs(r - y) <= 1 and abs(c - x) <= 1] for r, c in radios]


def airplane_reaches(squares):
    houses = find_houses(squares)
    return [
        [house for house in houses if any(first <= at[axis] < first + 5 for at in house)]
        for axis in (0, 1)
        for first in range(30)
    ]


def find_lots(squares):
    lots = (
        {(top + r, left + c) for r in range(height) for c in range(5 - height)}
        for top, left in squares
        for height in (2, 3)
    )
    return [
        lot
        for lot in lots
        if all(squares.get(at) == "." for at in lot)
        and any(squares.get(near) in ("#", "+") for at in lot for near in touching(at))
    ]


def find_links(squares):
    """For each pair of tiles within a cart's range, the roads on them that are."""
    roads, pairs = set().union(*find_road_systems(squares)), {}
    for tile in set(map(tile_of, roads)):
        trips = {(node, 0) for node in roads if tile_of(node) == tile}
        queue = list(trips)
        for node, borders in queue:
            for near in _road_neighbors(node):
                trip = near, borders + (tile_of(near) != tile_of(node))
                if near in roads and trip[1] <= 2 and trip not in trips:
                    trips.add(trip)
                    queue.append(trip)
        for node, _ in trips:
            if tile_of(node) != tile:
                pairs.setdefault(frozenset([tile, tile_of(node)]), set()).add(node[:2])
    return list(pairs.values())


def find_towns(squares):
    houses, drinks = find_houses(squares), find_drinks(squares)
    return [
        {node[:2] for node in system}
        for system, side in ((system, roadside(system)) for system in find_road_systems(squares))
        if sum(bool(house & side) for house in houses) >= 2 and any(drink & side for drink in drinks)
    ]


def asymmetric_tiles(squares):
    def road(at):
        return at in squares and (squares[at] if squares[at] in "#+" else ".")

    bottom, right = squares.size[0] - 1, squares.size[1] - 1
    changed = {tile_of((r, c)) for r, c in squares if road((r, c)) != road((bottom - r, right - c))}
    return [{at for at in squares if tile_of(at) == tile} for tile in changed]


# What each later measure counts, as sets of squares. It may give several lists: then the longest counts.
COUNTED = {
    **{name: lambda squares, kind=kind: [find_drinks(squares, kind)] for kind, name in DRINKS.items()},
    "apartments": lambda squares: [[h for h in find_houses(squares) if "A" in map(squares.get, h)]],
    "houses_without_drinks": lambda squares: [cut_off(squares, find_houses(squares), find_drinks(squares))],
    "drinks_without_houses": lambda squares: [cut_off(squares, find_drinks(squares), find_houses(squares))],
    "radio_reach": radio_reaches,
    "airplane_reach": airplane_reaches,
    "house_sites": lambda squares: [find_lots(squares)],
    "cart_links": lambda squares: [find_links(squares)],
    "asymmetry": lambda squares: [asymmetric_tiles(squares)],
    "towns": lambda squares: [find_towns(squares)],
}
LATER = {
    name: lambda squares, find=find: max(map(len, find(squares)), default=0) for name, find in COUNTED.items()
}
house_sites, cart_links = LATER["house_sites"], LATER["cart_links"]


def marks(squares, sizes):
    """By measure, each right way to mark it: lists of the things counted, or of the parts with theirs."""
    houses, drinks, hoods = find_houses(squares), find_drinks(squares), find_neighborhoods(squares)
    systems = [({node[:2] for node in system}, system) for system in find_road_systems(squares)]

    def with_theirs(things):
        return [road.union(*(thing for thing in things if thing & roadside(road))) for road, _ in systems]

    def most(ways):
        return [way for way in ways if len(way) == max(map(len, ways))] or [[]]

    first = {
        "houses": houses,
        "houses_per_neighborhood": hoods,
        "house_share_per_neighborhood": hoods if houses else [],
        "houses_per_road_system": with_theirs(houses),
        "house_share_per_road_system": with_theirs(houses) if houses else [],
        "drinks": drinks,
        "drinks_of_each_type": [set().union(*find_drinks(squares, symbol)) for symbol in DRINKS],
        "drinks_per_road_system": with_theirs(drinks),
        "drink_share_per_road_system": with_theirs(drinks) if drinks else [],
        "neighborhoods": hoods,
        "medium_neighborhoods": [hood for hood in hoods if len(hood) >= sizes["spaces"][1]],
        "medium_empty_neighborhoods": [
            hood for hood in hoods if sum(squares[at] == "." for at in hood) >= sizes["empty"][1]
        ],
        "road_systems": [road for road, _ in systems],
        "medium_road_systems": [road for road, nodes in systems if count_routes(nodes) >= sizes["routes"][1]],
    }
    return {name: [things] for name, things in first.items()} | {
        name: most(find(squares)) for name, find in COUNTED.items()
    }


def measure(code, grids=GRIDS):
    """A neighborhood is (spaces, empty, houses) and a road system (routes, houses, drinks)."""
    squares = lay_out(code, grids)
    houses = find_houses(squares)
    drinks = [at for at, symbol in squares.items() if symbol in DRINKS]
    hoods = [
        (len(hood), sum(squares[at] == "." for at in hood), sum(house <= hood for house in houses))
        for hood in find_neighborhoods(squares)
    ]
    systems = []
    for system in find_road_systems(squares):
        beside = roadside(system)
        on = sum(bool(house & beside) for house in houses), sum(at in beside for at in drinks)
        systems.append((count_routes(system), *on))
    return Measured(
        squares,
        {
            "houses": len(houses),
            "drinks": {name: sum(squares[at] == symbol for at in drinks) for symbol, name in DRINKS.items()},
            "neighborhoods": sorted(hoods, reverse=True),
            "road_systems": sorted(systems, reverse=True),
        },
    )


def rule_values(measured, sizes, later=()):
    """For the first 14 rules and these later ones, in order, all the values that must be in range."""
    houses, drinks = measured["houses"], sum(measured["drinks"].values())
    hoods, systems = measured["neighborhoods"], measured["road_systems"]

    def shares(parts, index, total):
        return [Fraction(100 * part[index], total) for part in parts] if total else []

    return {
        "houses": [houses],
        "houses_per_neighborhood": [hood[2] for hood in hoods],
        "house_share_per_neighborhood": shares(hoods, 2, houses),
        "houses_per_road_system": [system[1] for system in systems],
        "house_share_per_road_system": shares(systems, 1, houses),
        "drinks": [drinks],
        "drinks_of_each_type": list(measured["drinks"].values()),
        "drinks_per_road_system": [system[2] for system in systems],
        "drink_share_per_road_system": shares(systems, 2, drinks),
        "neighborhoods": [len(hoods)],
        "medium_neighborhoods": [sum(hood[0] >= sizes["spaces"][1] for hood in hoods)],
        "medium_empty_neighborhoods": [sum(hood[1] >= sizes["empty"][1] for hood in hoods)],
        "road_systems": [len(systems)],
        "medium_road_systems": [sum(system[0] >= sizes["routes"][1] for system in systems)],
        **{name: [twin(measured.squares)] for name, twin in LATER.items() if name in later},
    }


@cache
def _ends(limits):
    ends = str(limits).split("..")
    return Fraction(ends[0] or 0), Fraction(ends[-1] or 10**9)


def violations(measured, ranges, sizes):
    """{rule: the value furthest outside}. A rule missing from `ranges` is open."""
    found = {}
    for name, values in rule_values(measured, sizes, ranges).items():
        low, high = _ends(ranges.get(name, ".."))
        if outside := [value for value in sorted(values) if not low <= value <= high]:
            found[name] = max(outside, key=lambda value: max(low - value, value - high))
    return found


def is_balanced(code, players, ranges=None, grids=GRIDS):
    """Under `ranges` alone if given, else under the published ones."""
    rules = published(players)
    return not violations(measure(code, grids), rules["rules"] if ranges is None else ranges, rules["sizes"])


def turn_code(code):
    """The whole board after a quarter turn clockwise."""
    rows = [line.split("-") for line in code.split("/")]
    turned = zip(*reversed(rows), strict=True)
    return "/".join(
        "-".join(w if w == "." else f"{w[:-1]}{(int(w[-1]) + 1) % 4}" for w in row) for row in turned
    )


def identity(code):
    """Equal for maps that are the same: by turning the board, tile X or tile Z."""
    spellings = []
    for _ in range(4):
        code = turn_code(code)
        plain = code.replace("Z2", "Z0").replace("Z3", "Z1")
        spellings.append(plain.replace("X1", "X0").replace("X2", "X0").replace("X3", "X0"))
    return min(spellings)


def deal(rng, rows, columns, names=BASE, holes=0):
    """A random map's code, from a `random.Random`."""
    words = [f"{name}{rng.randrange(4)}" for name in rng.sample(list(names), rows * columns - holes)]
    words += ["."] * holes
    rng.shuffle(words)
    return "/".join("-".join(words[at : at + columns]) for at in range(0, len(words), columns))


def completions(layout, names=BASE):
    """The code of every way to fill a layout whose tiles have one-letter names."""
    words = layout.replace("/", "-").split("-")
    columns = layout.split("/")[0].count("-") + 1
    spare = [name for name in names if name not in layout]
    for drawn in itertools.permutations(spare, words.count("_")):
        supply = iter(drawn)
        named = [next(supply) if word == "_" else word for word in words]
        options = [[word + turns for turns in "0123"] if word.isalpha() else [word] for word in named]
        for cells in itertools.product(*options):
            yield "/".join("-".join(cells[at : at + columns]) for at in range(0, len(cells), columns))
