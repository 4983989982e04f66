"""What a tile looks like, and where its name goes. Each kind of square lies under a shape of its role."""

import math
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from fcm_maps.core.plain import count_of
from fcm_maps.drawing import palette, svg
from fcm_maps.drawing.palette import INK, PAPER
from fcm_maps.drawing.svg import SQUARE, Paths, Point, Shape, disc, group, polygons, rect, strokes, words
from fcm_maps.maps.features import Square, laid_tiles, tile_at, touching
from fcm_maps.maps.map import Map
from fcm_maps.tiles import HOLE, OrientedTile, bitboard
from fcm_maps.tiles.bitboard import SIZE

HALF = SQUARE / 2
TILE = SIZE * SQUARE
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # x and y of north, east, south and west

KINDS = {
    "H": "house",
    "G": "garden",
    "A": "apartment",
    "P": "park",
    "B": "beer",
    "S": "soda",
    "L": "lemonade",
    "+": "bridge",
}
_LOTS = {"H": palette.HOUSE_LOT, "G": palette.GARDEN, "A": palette.APARTMENT_LOT, "P": palette.PARK}
_SMALLEST_NUMBER, _SMALLEST_NAME = 6.5, 8  # font sizes


def corner(square: Square) -> Point:
    return square[1] * SQUARE, square[0] * SQUARE


def middle(square: Square) -> Point:
    return square[1] * SQUARE + HALF, square[0] * SQUARE + HALF


def blocks(squares: Collection[Square]) -> Paths:
    """Rectangles that cover the squares, one for each run in a row."""
    found = []
    for row, column in sorted(squares):
        if (row, column - 1) not in squares:
            end = column + 1
            while (row, end) in squares:
                end += 1
            found.append(tuple(map(corner, ((row, column), (row, end), (row + 1, end), (row + 1, column)))))
    return tuple(found)


def outline(squares: Collection[Square]) -> Paths:
    """Each side of a square that faces away from the rest."""
    sides = []
    for row, column in sorted(squares):
        corners = (row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column), (row, column)
        for (start, end), near in zip(pairwise(corners), touching((row, column)), strict=True):
            if near not in squares:
                sides.append((corner(start), corner(end)))
    return tuple(sides)


def hatching(squares: Collection[Square]) -> Paths:
    """Diagonal strokes that run on from square to square."""
    ends = (0, HALF), (0, SQUARE), (HALF, SQUARE)
    return tuple(((x + a, y + b), (x + b, y + a)) for x, y in map(corner, sorted(squares)) for a, b in ends)


def largest_box(squares: Collection[Square]) -> tuple[Square, int, int]:
    """The best rectangle inside some of one tile's squares: its first square, rows and columns."""
    boxes = (
        ((top, left), rows, columns)
        for top, left in sorted(squares)
        for rows in range(1, SIZE + 1)
        for columns in range(1, SIZE + 1)
        if all((top + r, left + c) in squares for r in range(rows) for c in range(columns))
    )
    return max(boxes, key=lambda box: (min(box[1:]), box[1] * box[2]))


def road_ways(square: Square, road: Collection[Square], open_ends: bool) -> list[Point]:
    """The headings in which a road square's centre line leaves it.

    It crosses a tile's border at the midpoint only; with `open_ends`, even where no road is known to go on.
    """
    row, column = square
    ways: list[Point] = []
    for (dx, dy), near in zip(HEADINGS, touching(square), strict=True):
        inside = tile_at(near) == tile_at(square)
        at_midpoint = (row if dx else column) % SIZE == SIZE // 2
        if near in road if inside else at_midpoint and (open_ends or near in road):
            ways.append((dx, dy))
    return ways


def centre_line(square: Square, ways: list[Point], share: float = 1) -> Iterator[tuple[Point, ...]]:
    """A road's centre line in one square, curved at a bend; with `share`, only that much of its middle."""
    x, y = middle(square)
    if len(ways) != 2:
        yield from (((x, y), (x + dx * HALF * share, y + dy * HALF * share)) for dx, dy in ways)
        return
    (ax, ay), (bx, by) = ways
    if ax + bx == ay + by == 0:
        yield tuple((x + dx * HALF * share, y + dy * HALF * share) for dx, dy in ways)
        return
    angles = (math.pi / 4 * (1 + share * step / 3) for step in range(-3, 4))
    arc = ((HALF * (1 - math.sin(angle)), HALF * (1 - math.cos(angle))) for angle in angles)
    yield tuple((x + ax * a + bx * b, y + ay * a + by * b) for a, b in arc)


def regular_polygon(x: float, y: float, radius: float, sides: int, turn: float = 0) -> tuple[Point, ...]:
    """With a point towards the angle `turn`, clockwise from east."""
    angles = (turn + 2 * math.pi * side / sides for side in range(sides))
    return tuple((x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles)


def _house(side: float) -> list[Shape]:
    shape = ((0.5, 0.07), (0.95, 0.44), (0.85, 0.44), (0.85, 0.9), (0.15, 0.9), (0.15, 0.44), (0.05, 0.44))
    return [polygons((tuple((x * side, y * side) for x, y in shape),), palette.HOUSE, palette.HOUSE)]


def _apartment(side: float, numbered: bool) -> list[Shape]:
    windows = (
        rect((0.22 + 0.155 * across) * side, down * side, 0.095 * side, 0.09 * side, palette.APARTMENT_LOT)
        for down in ((0.16, 0.31) if numbered else (0.18, 0.36, 0.54, 0.72))
        for across in range(4)
    )
    return [rect(0.13 * side, 0.07 * side, 0.74 * side, 0.86 * side, palette.APARTMENT, radius=2), *windows]


def bridge_deck(stripe: str = "") -> tuple[Shape, ...]:
    """The east-west road, passing over between two parapets."""
    edges = (2, -3), (SQUARE - 2, 3)
    parapets = tuple(((-3, y + flare), (0, y), (SQUARE, y), (SQUARE + 3, y + flare)) for y, flare in edges)
    dash = strokes((((6, HALF), (18, HALF)),), PAPER, 1.6)
    marking = rect(-1, HALF - 4.5, SQUARE + 2, 9, stripe) if stripe else dash
    deck = rect(0, 2, SQUARE, SQUARE - 4, palette.CONCRETE, role="bridge")
    return deck, marking, strokes(parapets, INK, 2.2)


def square_art(symbol: str) -> tuple[Shape, ...]:
    """What stands on one square, with the origin at its corner. Also the legend's icon."""
    kind = KINDS[symbol]
    letter = words(HALF, HALF, symbol, 13, INK if symbol == "L" else PAPER, bold=True)
    match symbol:
        case "B":
            return rect(3, 2.5, 18, 19, palette.BEER, radius=3, role=kind), letter
        case "S":
            return disc(HALF, HALF, 10, palette.SODA, role=kind), letter
        case "L":
            return polygons((regular_polygon(HALF, HALF, 11, 4),), palette.LEMONADE, INK, 1, kind), letter
        case "G":
            ring = regular_polygon(HALF, HALF, 4.4, 5, -1.57)
            petals = (disc(x, y, 2.6, PAPER, palette.LEAVES, 0.8) for x, y in ring)
            return (*petals, disc(HALF, HALF, 2.4, palette.LEAVES))
        case "P":
            crown = ((12, 3), (17, 11), (14.5, 11), (19, 18), (5, 18), (9.5, 11), (7, 11))
            return rect(10.8, 17, 2.4, 4.5, INK), polygons((crown,), palette.LEAVES)
        case "+":
            return bridge_deck()
    return tuple(_house(SQUARE) if symbol == "H" else _apartment(SQUARE, numbered=False))


def legend_icon(symbol: str) -> tuple[Shape, ...]:
    below = palette.ROAD if symbol == "+" else _LOTS.get(symbol, "")
    return (rect(0, 0, SQUARE, SQUARE, below), *square_art(symbol)) if below else square_art(symbol)


def _squares(face: OrientedTile, symbols: str) -> list[Square]:
    return bitboard.positions(bitboard.squares_of(face.grid, symbols))


def _building(face: OrientedTile, site: int, label: str) -> Iterator[Shape]:
    """One house, however its squares lie: the building takes the largest box, and bears the number."""
    parts = {symbol: bitboard.positions(site & bitboard.squares_of(face.grid, symbol)) for symbol in "AHG"}
    symbol = max(parts, key=lambda symbol: (bool(parts[symbol]) and symbol != "G", len(parts[symbol])))
    first, rows, columns = largest_box(parts[symbol])
    side = min(rows, columns) * SQUARE
    x, y = corner(first)
    x, y = x + (columns * SQUARE - side) / 2, y + (rows * SQUARE - side) / 2
    for kind, squares in parts.items():
        for row, column in squares:
            boxed = 0 <= row - first[0] < rows and 0 <= column - first[1] < columns
            if kind == "G" or not boxed:
                yield group(*corner((row, column)), square_art(kind))
    if symbol != "G":
        yield group(x, y, _house(side) if symbol == "H" else _apartment(side, bool(label)))
    if label:
        size, room = min(0.4 * side + 1, 25), 0.62 * side
        while len(label) > 2 and svg.text_width(label, _SMALLEST_NUMBER, bold=True) > room:
            label = label.removesuffix("…")[:-1] + "…"
        if symbol == "G":
            yield rect(x + 0.15 * side, y + 0.4 * side, 0.7 * side, 0.5 * side, palette.LEAVES, radius=2)
        yield words(x + side / 2, y + 0.64 * side, label, size, PAPER, bold=True, role="number", room=room)


def _roads(face: OrientedTile) -> Iterator[Shape]:
    road = _squares(face, "#+")
    yield polygons(blocks(road), palette.ROAD, role="road")
    ways = {square: road_ways(square, road, open_ends=True) for square in _squares(face, "#")}
    dashes = (dash for at, way in ways.items() for dash in centre_line(at, way, 0.5 if len(way) < 3 else 0.4))
    yield strokes(tuple(dashes), PAPER, 1.6)


@lru_cache(maxsize=1024)
def tile_art(face: OrientedTile) -> tuple[Shape, ...]:
    """One oriented tile with no border or name, with the origin at its top left corner."""
    steps = range(SQUARE, TILE, SQUARE)
    grid = (*(((at, 0), (at, TILE)) for at in steps), *(((0, at), (TILE, at)) for at in steps))
    shapes: list[Shape] = [rect(0, 0, TILE, TILE, palette.GROUND, role="ground"), strokes(grid, palette.GRID)]
    shapes += [
        polygons(blocks(squares), fill, role=KINDS[symbol])
        for symbol, fill in _LOTS.items()
        if (squares := _squares(face, symbol))
    ]
    shapes += _roads(face)
    for site in face.sites:
        if site.kind == "house":
            shapes += _building(face, site.squares, site.label)
    shapes += [group(*corner(at), square_art(symbol)) for symbol in "PBSL+" for at in _squares(face, symbol)]
    return tuple(shapes)


def code_example(board: Map) -> list[str]:
    """For a legend: how to read one of the board's tags, if it has any."""
    codes = sorted((board.tiles.cell_codes[cell] for cell in board.cells if cell != HOLE), key=len)
    return [f"{c} is tile {c[:-1]}, {count_of(int(c[-1]), 'quarter turn')} clockwise" for c in codes[:1]]


def name_tag(x: float, y: float, span: int, text: str) -> Shape:
    """A tile's name and turns, around a point and at most `span` squares wide."""
    room = span * SQUARE - 6
    width = min(svg.text_width(text, 12, bold=True), room) + 3
    plate = rect(-width / 2, -8, width, 16, PAPER, INK, 0.8, radius=3)
    name = words(0, 0, text, 12, bold=True, role="name", room=room)
    return group(x, y, (plate, name), role="tag")


@lru_cache(maxsize=1024)
def _tag(
    grid: tuple[str, ...], text: str, taken: frozenset[Square], symbols: str, roomy: bool
) -> Shape | None:
    """On the free run of `symbols` nearest the top left corner, preferring the tile's rim.

    A `roomy` tag also avoids a house or a drink at its side, as a page on a phone draws it wider.
    """
    span = math.ceil((svg.text_width(text, _SMALLEST_NAME, bold=True) + 6) / SQUARE)
    lefts = range(SIZE - span + 1)
    rows = ([(row, left + step) for step in range(span)] for row in range(SIZE) for left in lefts)
    runs = [run for run in rows if all(grid[r][c] in symbols and (r, c) not in taken for r, c in run)]

    def drawbacks(run: list[Square]) -> tuple[bool, int]:
        row, left = run[0]
        beside = grid[row][max(left - 1, 0) : left + span + 1]
        return roomy and bool(beside.strip(".#+")), (0 < row < SIZE - 1) + (0 < left < SIZE - span)

    if not runs:
        return None
    x, y = corner(min(runs, key=drawbacks)[0])
    return name_tag(x + span * HALF, y + HALF, span, text)


def tile_tags(board: Map, taken: Collection[Square], footnotes: bool = True) -> tuple[list[Shape], list[str]]:
    """The tags, clear of the `taken` squares, and footnotes for the names that have no room.

    Without `footnotes`, such a name is cut to its first two letters.
    """
    tags: list[Shape] = []
    notes: list[str] = []
    for (row, column), oriented in laid_tiles(board):
        used = frozenset((r % SIZE, c % SIZE) for r, c in taken if tile_at((r, c)) == (row, column))
        grid, code = board.tiles.faces[oriented].grid, board.tiles.cell_codes[oriented]
        tag = _tag(grid, code, used, ".", not footnotes)
        if tag is None and len(code) > 2:
            mark = f"*{len(notes) + 1}" if footnotes else code[:2] + code[-1]
            notes.append(f"{mark} is tile {code}")
            code = mark
        # A tag is smaller than a square, so a road or a lawn shows around it.
        elsewhere = (_tag(grid, code, used, symbols, not footnotes) for symbols in ".#PG")
        tag = tag or next(filter(None, elsewhere), None)
        x, y = column * TILE, row * TILE
        # With no square to spare, it sits on the border.
        tags.append(group(x, y, (tag or name_tag(TILE / 2 - HALF, 0, 1, code),)))
    return tags, notes
