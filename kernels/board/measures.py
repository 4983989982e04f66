"""The measures that are plugins. `rules/measures.py` says what each one means."""

from functools import lru_cache
from typing import Any

import numpy as np

from fcm_maps.kernels.bits import ZERO, Array, Record, popcount, signed, word
from fcm_maps.kernels.board.components import count_houses_and_drinks, drinks_of, houses_of
from fcm_maps.kernels.board.plugins import plugin
from fcm_maps.kernels.board.records import MAX_ACCESS_VECTORS, MAX_ORIENTED
from fcm_maps.kernels.jit import helper
from fcm_maps.tiles import TileSet, bitboard

_HOUSES, _DRINKS = range(2)  # as `count_houses_and_drinks` gives them

# Each oriented tile square by square: the settings of plugins that need more than `ORIENTED_TILE` holds.
_TILE = np.dtype(
    [
        ("empty", np.int64),  # bitboards
        ("road", np.int64),
        ("patterns", np.int32, 2),  # numbers for its roads and bridges: as it lies, and turned half round
        ("houses", np.int64),
        ("apartments", np.int64),
        ("exits", np.uint8, 4),  # by side: the sides that the road which comes in there reaches
        ("house_lines", np.uint8, (MAX_ACCESS_VECTORS, 2)),  # a bit for each row, and column, of a house
    ],
    align=True,
)
SQUARES = np.dtype([("tiles", _TILE, MAX_ORIENTED), ("scratch", np.int64, (2, 40))])


@lru_cache(maxsize=8)
def _packed(tiles: TileSet) -> np.ndarray:
    settings = np.zeros(1, SQUARES)
    for face, row in zip(tiles.faces, settings[0]["tiles"], strict=False):
        houses = [site for site in face.sites if site.kind == "house"]
        row["empty"], row["road"] = face.empty, face.road
        row["houses"], row["apartments"] = len(houses), sum(house.apartment for house in houses)
        row["exits"] = [sum(p.exits for p in face.pieces if p.exits >> side & 1) for side in range(4)]
        for index, house in enumerate(houses):
            rows_and_columns = zip(*bitboard.positions(house.squares), strict=True)
            row["house_lines"][index] = [sum(1 << line for line in set(lines)) for lines in rows_and_columns]
    patterns = np.array(tiles.road_patterns[:-1]) + 1  # the hole's stay 0
    half_turned = [tiles.turned(face, 2) for face in range(len(patterns))]
    settings[0]["tiles"]["patterns"][: len(patterns)] = np.column_stack([patterns, patterns[half_turned]])
    return settings


def tile_squares(tiles: TileSet, *_: object) -> np.ndarray:
    return _packed(tiles).copy()


@plugin(SQUARES, reads="tiles")
def apartments(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> int:
    count = 0
    for cell in range(grid.cells):
        count += squares.tiles[board[cell]].apartments
    return count


@helper
def _served(grid: Record, state: Record, needed: int) -> tuple[Any, Any]:
    """The houses and the drinks on those road systems that have one of the `needed` kind."""
    systems = ZERO
    for index in range(state.system_count):
        if count_houses_and_drinks(state.systems[index], state.planes, grid)[needed]:
            systems |= state.systems[index]
    return count_houses_and_drinks(systems, state.planes, grid)


@plugin(reads="roads")
def houses_without_drinks(board: Array, faces: Array, grid: Record, state: Record, _: Record) -> Any:
    return signed(houses_of(state.totals)) - _served(grid, state, _DRINKS)[_HOUSES]


@plugin(reads="roads")
def drinks_without_houses(board: Array, faces: Array, grid: Record, state: Record, _: Record) -> Any:
    return signed(drinks_of(state.totals)) - _served(grid, state, _HOUSES)[_DRINKS]


@helper
def _size(grid: Record) -> tuple[Any, Any]:
    return signed(word(grid.cells) // grid.columns), signed(grid.columns)


@plugin(SQUARES, reads="tiles")
def radio_reach(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> Any:
    """A row of tiles is one word, with a byte of houses for each."""
    (rows, columns), lines = _size(grid), squares.scratch[0]
    for row in range(rows):
        line = 0
        for column in range(columns):
            line |= squares.tiles[board[row * columns + column]].houses << 8 * column
        lines[row + 1] = line + (line << 8) + (line >> 8)
    most = excess = 0
    for row in range(rows):
        around = lines[row] + lines[row + 1] + lines[row + 2]
        for column in range(columns):
            is_tile = board[row * columns + column] != len(faces) - 1
            reach = is_tile * (around >> 8 * column & 0xFF)
            most, excess = max(most, reach), excess + max(reach - state.cap, 0)
    state.excess = excess if state.cap else 0
    return most


@helper
def _above(counts: Array, cap: int) -> Any:
    """Takes `cap` from every flight's count, and adds up what is left."""
    short = total = 0
    for place in range(7):
        taken, bits = -(cap >> place & 1), signed(counts[place])
        counts[place], short = bits ^ taken ^ short, ~bits & (taken | short) | taken & short
    for place in range(7):
        total += signed(popcount(word(signed(counts[place]) & ~short))) << place
    return total


@plugin(SQUARES, reads="tiles")
def airplane_reach(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> Any:
    """Each flight has a bit, those along rows first. `counts[i]` holds bit i of every flight's count."""
    (rows, columns), counts = _size(grid), squares.scratch[0]
    for place in range(7):
        counts[place] = 0
    for row in range(rows):
        for column in range(columns):
            tile = squares.tiles[board[row * columns + column]]
            for house in range(tile.houses):
                lines = signed(tile.house_lines[house, 0]) << 5 * row
                lines |= signed(tile.house_lines[house, 1]) << 5 * (rows + column) + 4
                flights = lines | lines << 1 | lines << 2 | lines << 3 | lines << 4
                for place in range(7):
                    counts[place], flights = counts[place] ^ flights, counts[place] & flights
    most, leaders = 0, -1
    for place in range(6, -1, -1):
        if leaders & counts[place]:
            most, leaders = most | 1 << place, leaders & counts[place]
    if 0 < state.cap < most:
        state.excess = _above(counts, state.cap)
    return most


@plugin(SQUARES, reads="tiles")
def house_sites(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> Any:
    """A row of squares is one word. The rows before the first and after the last stay 0."""
    (rows, columns), empty, road = _size(grid), squares.scratch[0], squares.scratch[1]
    for line in range(1, 5 * rows + 1):
        empty[line] = road[line] = 0
    for row in range(rows):
        for column in range(columns):
            tile = squares.tiles[board[row * columns + column]]
            for line in range(5):
                empty[5 * row + line + 1] |= (tile.empty >> 5 * line & 31) << 5 * column
                road[5 * row + line + 1] |= (tile.road >> 5 * line & 31) << 5 * column
    count = 0
    for top in range(1, 5 * rows):
        clear, beside = empty[top] & empty[top + 1], road[top] | road[top + 1]
        ends = road[top - 1] | road[top + 2]
        served = beside << 1 | beside >> 3 | ends | ends >> 1 | ends >> 2
        count += popcount(word(clear & clear >> 1 & clear >> 2 & served))
        clear, beside, ends = clear & empty[top + 2], beside | road[top + 2], road[top - 1] | road[top + 3]
        count += popcount(word(clear & clear >> 1 & (beside << 1 | beside >> 2 | ends | ends >> 1)))
    return count


@plugin(SQUARES, reads="tiles")
def cart_links(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> Any:
    tiles, count = squares.tiles, 0
    for cell in range(grid.cells):
        reached = 0
        for side in range(4):
            near = signed(grid.next_to[cell, side])
            onward = signed(tiles[board[near]].exits[side ^ 2])
            if tiles[board[cell]].exits[side] and onward:
                reached |= 1 << near
                for out in range(4):
                    far = signed(grid.next_to[near, out])
                    reached |= (onward >> out & (tiles[board[far]].exits[out ^ 2] != 0)) << far
        count += popcount(word(reached >> cell + 1))
    return count


@plugin(SQUARES, reads="patterns")
def asymmetry(board: Array, faces: Array, grid: Record, state: Record, squares: Record) -> int:
    count = 0
    for cell in range(grid.cells):
        own, opposite = squares.tiles[board[cell]], squares.tiles[board[grid.cells - 1 - cell]]
        count += (own.patterns[0] != opposite.patterns[1]) & (own.patterns[0] != 0)
    state.excess = (count - state.cap) // 2  # each pair counts in full, or no one pair would be worth mending
    return count


@plugin(reads="roads")
def towns(board: Array, faces: Array, grid: Record, state: Record, _: Record) -> int:
    count = 0
    for index in range(state.system_count):
        houses, drinks = count_houses_and_drinks(state.systems[index], state.planes, grid)
        count += (houses > 1) & (drinks > 0)
    return count
