"""A problem as the arrays that the walk's kernel takes. `kernels/walk/records.py` describes them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.kernels.board.records import BOUNDED, BOUNDED_BY_TOTAL, OFF_BOARD, TILE_TOTALS
from fcm_maps.kernels.walk import records
from fcm_maps.problem.conditions import PairCount
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import Table, face_table, grid_table, limits_table
from fcm_maps.search import budgets
from fcm_maps.search.distinct import zobrist_keys
from fcm_maps.search.packed import paired_moves
from fcm_maps.tiles import DRINK_TYPES, HOLE, OrientedTile, Tile, TileSet, oriented, tile_of
from fcm_maps.tiles.tile import Site, members, road_pattern

Bytes = NDArray[np.uint8]

_SIDES = range(4)
_SOUTH_EAST = 1 << 2  # in a mask of corners
_NO_PIECE = [0x80 + side for side in _SIDES]


class TileRows(NamedTuple):
    """By tile and turn from upright. The hole comes last."""

    rows: Bytes
    numbers: NDArray[np.intp]  # the oriented tile
    layers: int


@dataclass
class _Layer:
    bits: int = 0
    rows: list[int] = field(default_factory=lambda: [0] * records.LAYER_ROWS)


def _links(face: OrientedTile) -> list[int]:
    return sorted(piece.exits for piece in face.pieces)


def _upright_turn(tile: Tile) -> int:
    return min(range(4), key=lambda turns: (_links(tile.faces[turns]), road_pattern(tile.faces[turns])))


def _open_rims(site: Site) -> list[int]:
    """By side: the site's squares along it, unless it is on the road that crosses there anyway.

    The squares go clockwise, so that they stay the same when the tile turns.
    """
    return [0 if site.on_road[side] else _rim(site.rims[side], side >= 2) for side in _SIDES]


def _rim(squares: int, backwards: bool) -> int:
    return int(f"{squares:05b}"[::-1], 2) if backwards else squares


def _layers(face: OrientedTile) -> list[_Layer]:
    """Each site goes into the first layer with a bit to spare, and no other site on the rims it needs."""
    layers = [_Layer() for _ in face.sites]
    for site in face.sites:
        on_road, rims = site.on_road, _open_rims(site)
        bits = records.HOUSE_BITS << (0 if site.kind == "house" else 4)
        layer = next(
            each
            for each in layers
            if bits & ~each.bits and not any(each.rows[records.RIM + side] and rims[side] for side in _SIDES)
        )
        spare = bits & ~layer.bits
        bit = spare & -spare
        layer.bits |= bit
        for side in _SIDES:
            layer.rows[records.ON_ROAD + side] |= bit * on_road[side]
            layer.rows[records.RIM_SITE + side] |= bit * bool(rims[side])
            layer.rows[records.RIM + side] |= rims[side]
    return [layer for layer in layers if layer.bits]


def _rows(face: OrientedTile, medium_spaces: int, medium_empty: int) -> list[int]:
    rows = [0] * records.LAYERS
    rows[records.TOTALS : records.TOTALS + 4] = map(face.number_of, ("house", *DRINK_TYPES))
    for side in _SIDES:
        crossing = (index for index, piece in enumerate(face.pieces) if piece.exits >> side & 1)
        rows[records.PIECE + side] = next(crossing, _NO_PIECE[side])
        rows[records.ROAD_RIM + side] = _rim(face.road_rims[side], side < 2)  # as the neighbor goes round

    closed = [region for region in face.regions if not region.corners]
    rows[records.MOST_CLOSED] = max((region.houses for region in closed), default=0)
    rows[records.FEWEST_CLOSED] = min((region.houses for region in closed), default=records.FULL)
    rows[records.CLOSED] = len(closed)
    rows[records.CLOSED + 1] = sum(region.spaces >= medium_spaces for region in closed)
    rows[records.CLOSED + 2] = sum(region.empty >= medium_empty for region in closed)
    for region in face.regions:
        for corner in members(region.corners):
            others = region.corners & ~(1 << corner | _SOUTH_EAST)
            rows[records.CORNER + corner] = (
                1 | 0x80 * bool(others) | 0x40 * bool(region.corners & _SOUTH_EAST)
            )
        for corner in members(region.corners)[:1]:
            rows[records.SPACES + corner : records.TOTALS : 4] = region.spaces, region.empty, region.houses
    return rows + [row for layer in _layers(face) for row in layer.rows]


def _from_upright(tiles: TileSet, tile: int) -> list[int]:
    """Its four turns. Of a symmetric tile, the distinct ones come first, as in `Problem.choices`."""
    upright, distinct = _upright_turn(tiles[tile]), tiles[tile].distinct_turns
    return [oriented(tile, turn - turn % distinct + (turn + upright) % distinct) for turn in range(4)]


@lru_cache(maxsize=32)
def _tile_rows(tiles: TileSet, used: frozenset[int], medium_spaces: int, medium_empty: int) -> TileRows:
    """Only the `used` tiles are filled in, so that the others add no layers."""
    numbers = np.array(
        [*(n for index in range(len(tiles)) for n in _from_upright(tiles, index)), len(tiles.faces)]
    )
    packed = {
        held: _rows(tiles.faces[numbers[held]], medium_spaces, medium_empty)
        for tile in used
        for held in range(oriented(tile), oriented(tile + 1))
    }
    size = max(map(len, packed.values()), default=records.LAYERS)
    table = np.zeros((len(numbers), size), np.uint8)
    for held, rows in packed.items():
        table[held, : len(rows)] = rows
    table[-1, records.PIECE : records.PIECE + 4], table[-1, records.FEWEST_CLOSED] = _NO_PIECE, records.FULL
    return TileRows(table, numbers, (size - records.LAYERS) // records.LAYER_ROWS)


@lru_cache(maxsize=32)
def _permutation_table(
    tiles: TileSet,
    used: frozenset[int],
    swappable: frozenset[int],
    included: frozenset[int],
    told_apart: tuple[frozenset[int], ...],
) -> Table:
    """It has no swaps if the pool is too large for a permutation step to pay."""
    table = np.zeros(1, records.PERMUTATION)
    permutation, faces = table[0], {tile: tiles[tile].faces[_upright_turn(tiles[tile])] for tile in used}
    site_count = sum(len(face.sites) for face in faces.values())
    if len(faces) > records.MAX_PLACES or site_count > records.MAX_PERMUTED_SITES:
        return table
    entries: list[tuple[object, ...]] = []
    sites: list[tuple[object, ...]] = []
    swapping, areas = [], count()
    families = [*tiles.families(swappable), *([tile] for tile in sorted(used - swappable))]
    for listed in told_apart:
        families = [
            [tile for tile in each if (tile in listed) == side] for each in families for side in (0, 1)
        ]
        families = list(filter(None, families))
    for family in families:
        kin = range(len(entries), len(entries) + len(family))
        # A family of two has only one swap, which a second try would just undo.
        swapping += [*kin] * budgets.PERMUTATION_SWEEPS if len(family) > 2 else [*kin[1:]]
        is_rimmed = any(any(_open_rims(site)) for tile in family for site in faces[tile].sites)
        for tile in family:
            face, first_site = faces[tile], len(sites)
            corners = [
                next(
                    (r.corners for r in face.regions if site.kind == "house" and r.squares & site.squares), 0
                )
                for site in face.sites
            ]
            for corner, site in sorted(zip(corners, face.sites, strict=True), reverse=True):  # areas first
                on_road, rims = site.on_road, _open_rims(site)
                area = (corner.bit_length() - 1, next(areas)) if corner else (0, -1)
                sites.append(
                    (np.multiply(on_road, records.FULL), rims, any(rims), site.kind != "house", *area)
                )
            entries.append(
                (
                    tile,
                    (first_site, len(sites)),
                    (kin.start, kin.stop),
                    4 - tiles[tile].period(),
                    [face.number_of(kind) for kind in ("house", *DRINK_TYPES)],
                    records.SLOT if is_rimmed else records.FACING,
                    max((region.houses for region in face.regions if not region.corners), default=0),
                    tile in included,
                )
            )
    permutation["tile_count"], permutation["tiles"][: len(entries)] = len(entries), entries
    permutation["area_count"], permutation["sites"][: len(sites)] = next(areas), sites
    permutation["swap_count"], permutation["swapping"][: len(swapping)] = len(swapping), swapping
    return table


class WalkTables(NamedTuple):
    """In the order of the kernel's arguments."""

    keys: Table
    walk: Table
    permutation: Table
    tile_rows: Bytes
    faces: Table
    grid: Table


def sizes_fit_lanes(problem: Problem) -> bool:
    """A lane adds up a neighborhood's spaces only as far as a byte goes."""
    medium = problem.rules.sizes.mediums()
    return max(medium["spaces"], medium["empty"]) <= records.FULL


@lru_cache(maxsize=32)
def walk_tables(problem: Problem, steering: tuple[PairCount, ...] = ()) -> WalkTables:
    """The lanes judge the first of these conditions, and the permutation step keeps them all."""
    told_apart = tuple(each.tiles for each in steering)
    layout, medium = problem.layout, problem.rules.sizes.mediums()
    placed = {slot.tile for slot in layout.slots if slot.tile is not None and slot.tile != HOLE}
    packed = _tile_rows(problem.tiles, problem.spare | placed, medium["spaces"], medium["empty"])
    table = np.zeros(1, records.WALK)
    walk = table[0]
    _pack_board(layout.rows, layout.columns, walk)
    _pack_limits(problem, walk)
    _pack_moves(problem, walk)
    rows = np.hstack([packed.rows, _fitting(problem, packed, walk)])
    walk["listed_row"] = rows.shape[1]
    rows = np.hstack([rows, _listed(problem, steering, packed, walk)])[:, records.LOOKED_UP :]
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % records.CHUNK)))
    walk["slot_rows"] = records.LOOKED_UP + rows.shape[1]
    walk["layers"] = packed.layers
    walk["numbers"][: len(rows)] = packed.numbers
    faces, grid = face_table(problem.tiles, layout.columns), grid_table(layout.rows, layout.columns)
    permutation = _permutation_table(
        problem.tiles, problem.spare | placed, _anywhere(problem), problem.include, told_apart
    )
    return WalkTables(zobrist_keys(problem), table, permutation, rows.ravel(), faces, grid)


def _anywhere(problem: Problem) -> frozenset[int]:
    """The tiles that every free cell may take, at all four turns."""
    slots = zip(problem.choices, problem.layout.slots, strict=True)
    counts = [Counter(map(tile_of, choices)) for choices in {c for c, slot in slots if slot.tile is None}]
    return frozenset(tile for tile in problem.spare if counts and all(count[tile] == 4 for count in counts))


@lru_cache(maxsize=8)
def first_rows(tiles: TileSet) -> Bytes:
    """By oriented tile, the hole last: the rows of a slot that are not looked up."""
    rows = np.zeros((len(tiles.faces) + 1, records.LOOKED_UP), np.uint8)
    for index, tile in enumerate(tiles.tiles):
        for turn, number in enumerate(_from_upright(tiles, index)):
            rows[number] = index, turn, 4 - tile.period(_links), tile.distinct_turns - 1
    rows[HOLE, records.TILE] = len(tiles)
    return rows


def _pack_board(rows: int, columns: int, walk: Any) -> None:
    walk["edges"], walk["nodes"] = rows * (2 * columns + 1) + columns, (rows + 1) * (columns + 1)
    cells = np.full((rows + 2, columns + 2), OFF_BOARD)
    cells[1:-1, 1:-1] = np.arange(rows * columns).reshape(rows, columns)
    around = cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]
    walk["around"][: walk["nodes"]] = np.stack(around, axis=-1).reshape(-1, 4)


def _pack_limits(problem: Problem, walk: Any) -> None:
    limits, medium = limits_table(problem.rules)[0], problem.rules.sizes.mediums()
    walk["totals"] = limits["totals"].astype("<u8").view(np.uint8).reshape(2, -1).T[: len(walk["totals"])]
    ends = np.minimum([limits[name] for name in BOUNDED], records.FULL)
    walk["road_systems"], walk["medium_road_systems"], walk["neighborhoods"] = ends[0], ends[1], ends[2:]
    if not sizes_fit_lanes(problem):
        walk["neighborhoods"][1:] = 0, records.FULL
    walk["mediums"] = [min(medium[size], records.FULL) for size in ("routes", "spaces", "empty")]
    for kind, name in enumerate(BOUNDED_BY_TOTAL):
        counted = name.partition("_")[0]
        low, high = walk["totals"][TILE_TOTALS.index(counted)].tolist()
        bounds = walk["by_total"][kind] = limits[name]
        changes = np.flatnonzero(np.diff(bounds[low : high + 1], axis=0).any(axis=1))
        walk["varying"][kind] = low, low + 2 + (changes[-1] if len(changes) else -1)
    walk["needs_houses"] = limits["houses_per_neighborhood"][:, 0].any()


def _pack_moves(problem: Problem, walk: Any) -> None:
    free = [cell for cell, slot in enumerate(problem.layout.slots) if slot.tile is None]
    movable = [cell for cell, choices in enumerate(problem.choices) if len(choices) > 1 or cell in free]
    walk["paired_odds"], walk["opposite"][: len(problem.choices)] = paired_moves(problem)
    walk["free_count"], walk["free"][: len(free)] = len(free), free
    walk["movable_count"], walk["movable"][: len(movable)] = len(movable), movable
    box = walk["box_count"] = len(problem.spare) - len(free)
    turns = 1 - (1 - budgets.TURN_SHARE) * len(free) / len(movable) if free else 1
    exchanges = min(box / len(problem.spare), budgets.MOST_BOX_SHARE) if len(free) > 1 else bool(box)
    walk["turn_odds"], walk["box_odds"] = np.ceil(256 * np.array([turns, turns + (1 - turns) * exchanges]))


def _fitting(problem: Problem, packed: TileRows, walk: Any) -> Bytes:
    """Rows with a bit for each kind of slot that some tile which can come there must not lie in."""
    in_box = tuple(oriented(tile, turns) for tile in problem.spare - problem.include for turns in range(4))
    places = {cell: problem.choices[cell] for cell in walk["movable"][: walk["movable_count"]].tolist()}
    kinds: dict[tuple[int, ...], int] = {}
    for place, allowed in (places | {OFF_BOARD: in_box}).items():
        is_pinned = place != OFF_BOARD and problem.layout.slots[place].tile is not None
        if len(allowed) < 4 * (1 if is_pinned else len(problem.spare)):
            row, bit = divmod(kinds.setdefault(allowed, len(kinds)), 8)
            walk["fitting"][place] = packed.rows.shape[1] + row, 1 << bit
    fits = np.zeros((len(packed.numbers), len(kinds)), bool)
    for allowed, kind in kinds.items():
        fits[list(allowed), kind] = True
    return np.packbits(fits[packed.numbers], axis=1, bitorder="little")


def _listed(problem: Problem, conditions: tuple[PairCount, ...], packed: TileRows, walk: Any) -> Bytes:
    """Packs the conditions, and returns the row, if any, with a bit for each that lists the tile."""
    conditions = conditions[: records.MAX_CONDITIONS]
    walk["condition_count"], listed = len(conditions), np.zeros((len(packed.numbers), len(conditions)), bool)
    for index, (each, entry) in enumerate(zip(conditions, walk["conditions"], strict=False)):
        pairs = each.pairs(problem.board.rows, problem.board.columns)
        entry["limits"] = np.minimum(each.limits.counts(records.FULL), records.FULL)
        entry["pair_count"] = len(pairs)
        entry["pairs"][: len(pairs)] = np.reshape(pairs, (-1, 2))
        listed[:, index] = np.isin(tile_of(packed.numbers), list(each.tiles))
    return np.packbits(listed, axis=1, bitorder="little")
