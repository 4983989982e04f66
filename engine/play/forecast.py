"""Sets up the forecast's kernels for one kind of board, and runs them."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.ranges import Range
from fcm_maps.kernels.board.records import BOARD_STATE, GRID, ORIENTED_TILE, PLUGIN
from fcm_maps.kernels.play.draft import draft_maps, verdict
from fcm_maps.kernels.play.records import (
    ACROSS,
    DOORS_A_CELL,
    DRAFT_STATE,
    DRAFTED,
    FACE,
    FAIRNESS,
    HOUSES,
    MARGIN,
    SOURCES,
    STRIDE,
    STYLE,
    STYLES,
)
from fcm_maps.kernels.play.survey import FAR
from fcm_maps.maps.batch import Maps
from fcm_maps.play.results import Square
from fcm_maps.play.squares import STEPS, cell_of, turned_square
from fcm_maps.rules.ruleset import Rules
from fcm_maps.rules.weights import StartWeights
from fcm_maps.scoring.tables import Table
from fcm_maps.tiles import HOLE, OrientedTile, TileSet, bitboard
from fcm_maps.tiles.bitboard import MIDPOINTS, RIMS, SIZE

Steps = dict[int, list[int]]  # by square, those that are one step away. Bridges are stepped over


def _squares(mask: int) -> list[int]:
    return [square for square in range(SIZE**2) if mask >> square & 1]


def _steps(face: OrientedTile, square: int) -> Iterator[int]:
    for step in _squares(bitboard.around(1 << square) & face.road):
        ahead = step
        while face.bridges >> ahead & 1:
            ahead += step - square
        yield ahead


def _loops(roads: Steps) -> int:
    """What is left when the dead ends are cut back."""
    kept = set(roads)
    while ends := {square for square in kept if sum(step in kept for step in roads[square]) < 2}:
        kept -= ends
    return sum(1 << square for square in kept)


def _paths(roads: Steps, start: int) -> dict[int, int]:
    """By square, the squares of a shortest way there."""
    paths, queue = {start: 1 << start}, [start]
    for square in queue:
        for step in roads[square]:
            if step not in paths:
                paths[step] = paths[square] | 1 << step
                queue.append(step)
    return paths


def _add_piece(row: Any, index: int, face: OrientedTile) -> None:
    piece = face.pieces[index].squares & ~face.bridges
    roads = {square: list(_steps(face, square)) for square in _squares(piece)}
    squares, loops = list(roads), _loops(roads)
    row["pieces"][index], row["near"][index] = piece, bitboard.around(piece)
    row["piece_at"][[side for side in range(4) if piece & MIDPOINTS[side]]] = index
    row["piece_of"][squares] = index
    row["ends"] |= sum(1 << square for square in roads if len(roads[square]) < 2)
    row["looped"] |= piece if loops else 0
    to_loops = _paths(roads, loops.bit_length() - 1) if loops else dict.fromkeys(roads, 0)
    row["covered"][np.ix_(squares, squares)] = [
        [paths[end] | loops | to_loops[start] | to_loops[end] for end in roads]
        for start, paths in ((start, _paths(roads, start)) for start in roads)
    ]


@lru_cache(maxsize=8)
def _describe_faces(tiles: TileSet) -> Table:
    """The last one is the hole."""
    table = np.zeros(len(tiles.faces) + 1, FACE)
    table["piece_at"] = -1
    for face, row in zip(tiles.faces, table, strict=False):
        row["empty"], row["road"], row["piece_count"] = face.empty, face.road, len(face.pieces)
        row["rich"] = bitboard.squares_of(face.grid, "GA")
        for side in range(4):
            rim = _squares(face.road & sum(RIMS[side ^ 2]))
            row["beside"][side] = sum(1 << square + ACROSS[side ^ 2] for square in rim)
        for index in range(len(face.pieces)):
            _add_piece(row, index, face)
        for site in face.sites:
            kind = HOUSES if site.kind == "house" else SOURCES
            row["goods"][kind, row["counts"][kind]] = site.squares
            row["counts"][kind] += 1
    return table


_CHUNK = 2048  # maps a kernel call
_MOST_TENTHS = 10_000  # more than any seat can have


@lru_cache(maxsize=8)
def _style_table(weights: StartWeights) -> Table:
    table = np.zeros(STYLES, STYLE)
    for style, row in zip(weights.styles(), table, strict=True):
        row["pull"][:FAR] = [style.pull(distance) for distance in range(FAR)]
        row["drinks"] = [(1 + sources) ** style.drinks for sources in range(len(row["drinks"]))]
        row["house_power"], row["room_power"] = style.houses, style.room
    return table


@lru_cache(maxsize=8)
def _turned_faces(tiles: TileSet) -> NDArray[np.int16]:
    turned = [[tiles.turned(face, quarters) for quarters in range(4)] for face in range(len(tiles.faces))]
    return np.array([*turned, [len(turned)] * 4], np.int16)


def band_in_tenths(band: Range) -> tuple[int, int]:
    """Seats are held to a band as they are shown: to one decimal."""
    low, high = 10 * (band.low or 0), _MOST_TENTHS if band.high is None else 10 * band.high
    return min(math.ceil(low), _MOST_TENTHS), min(math.floor(high), _MOST_TENTHS)


def _lay_out_cells(state: Any, rows: int, columns: int) -> None:
    cells, count = state["cells"], rows * columns
    top, left = np.divmod(np.arange(count), columns)
    cells["corner"][:count] = STRIDE * (SIZE * top + MARGIN) + SIZE * left + MARGIN
    cells["piece"][:count, :4] = np.arange(4 * count).reshape(count, 4)
    for side, (down, right) in enumerate(STEPS):
        inside = (top + down >= 0) & (top + down < rows) & (left + right >= 0) & (left + right < columns)
        cells["next"][:count, side] = np.where(inside, (top + down) * columns + left + right, -1)


def _list_turns(state: Any, rows: int, columns: int, at: Sequence[Square]) -> None:
    """The turns that leave the board at least as wide as it is tall."""
    turns = range(4) if rows == columns else range(rows > columns, 4, 2)
    state["turn_count"] = len(turns)
    for turn, quarters in enumerate(turns):
        state["quarters"][turn] = quarters
        came_from = np.rot90(np.arange(rows * columns).reshape(rows, columns), -quarters).ravel()
        state["came_from"][turn, : len(came_from)] = came_from
        for slot, square in enumerate(turned_square(square, rows, columns, quarters) for square in at):
            cell, (row, column) = cell_of(square, max(rows, columns)), square
            state["given_doors"][turn, slot] = DOORS_A_CELL * cell + SIZE * (row % SIZE) + column % SIZE


def draft_state(
    tiles: TileSet,
    rows: int,
    columns: int,
    rules: Rules,
    at: Sequence[Square] = (),
    question: int = FAIRNESS,
    band: Range | None = None,
) -> Table:
    """Tables and scratch for one thread. The entrances `at`, each on its own tile, are the first picks."""
    states, weights = np.zeros(1, DRAFT_STATE), rules.starts
    state, faces = states[0], _describe_faces(tiles)
    state["rows"], state["columns"] = shape = sorted((rows, columns))
    state["players"], state["given"] = rules.players, len(at)
    for name in ("cart_range", "unopened", "far", "garden"):
        state[name] = getattr(weights, name)
    state["question"], state["band"], state["style_count"] = question, band_in_tenths(band or Range()), STYLES
    _lay_out_cells(state, *shape)
    _list_turns(state, rows, columns, at)
    state["styles"], state["faces"][: len(faces)] = _style_table(weights), faces
    state["turned"][: len(faces)] = _turned_faces(tiles)
    state["hole"] = len(tiles.faces)
    return states


def run_drafts(maps: Maps, states: Table) -> Table:
    """A `DRAFTED` record for each map. `states` is left with the last one."""
    entry, results = np.zeros(1, PLUGIN), np.zeros(len(maps), DRAFTED)
    entry["function"], entry["settings"] = verdict.address, states.ctypes.data
    unused = tuple(np.zeros(1, kind) for kind in (ORIENTED_TILE, GRID, BOARD_STATE))
    boards = np.ascontiguousarray(np.where(maps == HOLE, states[0]["hole"], maps), np.uint16)
    for start in range(0, len(maps), _CHUNK):
        draft_maps(boards[start : start + _CHUNK], entry, unused, states, results[start : start + _CHUNK])
    return results


def board_squares(state: Any, turn: int, squares: NDArray[Any]) -> NDArray[np.int64]:
    """`[…, row or column]` on the board as it was given, for the kernels' squares of the upright one."""
    upright: Any = tuple(part - MARGIN for part in np.divmod(squares.astype(np.int64), STRIDE))
    back = -int(state["quarters"][turn])
    return np.stack(turned_square(upright, int(state["rows"]), int(state["columns"]), back), axis=-1)


def board_corners(state: Any, turn: int, corners: NDArray[Any]) -> NDArray[np.int64]:
    """As `board_squares`, for restaurants' top left squares: after the turn that is another of the four."""
    return np.minimum(board_squares(state, turn, corners), board_squares(state, turn, corners + STRIDE + 1))


def picks_by_player(given: int, players: int) -> list[int]:
    """Given starts are the first players'. Of the others, the last picks first."""
    return [*range(given), *reversed(range(given, players))]
