"""Packs tiles into the rows that the walk's lanes hold (see `kernels/walk/records.py`)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.kernels.walk import records
from fcm_maps.tiles import DRINK_TYPES, OrientedTile, Tile, TileSet, oriented
from fcm_maps.tiles.tile import Site

Bytes = NDArray[np.uint8]

_SIDES = range(4)
_NO_PIECE = [0x80 + side for side in _SIDES]


class TileRows(NamedTuple):
    """By tile and turn from upright. The hole comes last."""

    rows: Bytes
    numbers: NDArray[np.intp]  # the oriented tile
    turn_bits: Bytes  # by tile alone
    layers: int
    joins: int


@dataclass
class _Layer:
    bits: int = 0
    rows: list[int] = field(default_factory=lambda: [0] * records.LAYER_ROWS)


def _links(face: OrientedTile) -> list[int]:
    return sorted(piece.exits for piece in face.pieces)


def roads_of(face: OrientedTile) -> tuple[int, int]:
    return face.road, face.bridges


def upright_turn(tile: Tile) -> int:
    return min(range(4), key=lambda turns: (_links(tile.faces[turns]), roads_of(tile.faces[turns])))


def spins_that_keep(feature: Callable[[OrientedTile], object], tile: Tile) -> int:
    """As bits of a turn."""
    unturned, once, twice, _ = map(feature, tile.faces)
    return 3 if once == unturned else 2 if twice == unturned else 0


def reaches(site: Site) -> tuple[list[bool], list[int]]:
    """By side: whether the site is on the road that crosses there, and else its squares along that side.

    Any road along an edge covers its midpoint, so a site there is on it, whoever's road it is. The squares go
    clockwise, so that they stay the same when the tile turns.
    """
    on_road = [bool((site.exits >> side | site.rims[side] >> 2) & 1) for side in _SIDES]
    return on_road, [0 if on_road[side] else _rim(site.rims[side], side >= 2) for side in _SIDES]


def _rim(squares: int, backwards: bool) -> int:
    return int(f"{squares:05b}"[::-1], 2) if backwards else squares


def _layers(face: OrientedTile) -> list[_Layer]:
    """Each site goes into the first layer with a bit to spare, and no other site on the rims it needs."""
    layers = [_Layer() for _ in face.sites]
    for site in face.sites:
        on_road, rims = reaches(site)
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


def _corners(mask: int) -> list[int]:
    return [corner for corner in range(4) if mask >> corner & 1]


def _joins(face: OrientedTile) -> list[tuple[int, int]]:
    return [pair for region in face.regions for pair in pairwise(_corners(region.corners))]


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
        for corner in _corners(region.corners):
            rows[records.CORNER + corner] = 1
        for corner in _corners(region.corners)[:1]:
            rows[records.SPACES + corner : records.TOTALS : 4] = region.spaces, region.empty, region.houses
    for index, ends in enumerate(_joins(face)):
        for corner in ends:
            rows[records.CORNER + corner] |= 0x80 >> index
    return rows + [row for layer in _layers(face) for row in layer.rows]


def _from_upright(tiles: TileSet, tile: int) -> list[int]:
    """Its four turns. Those by which a search spells a symmetric tile stay first."""
    upright, distinct = upright_turn(tiles[tile]), tiles[tile].distinct_turns
    return [oriented(tile, turn - turn % distinct + (turn + upright) % distinct) for turn in range(4)]


@lru_cache(maxsize=32)
def tile_rows(tiles: TileSet, used: frozenset[int], medium_spaces: int, medium_empty: int) -> TileRows:
    """Only the `used` tiles are filled in, so that the others add no layers and no joins."""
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
    turn_bits = np.array(
        [(spins_that_keep(_links, tile), tile.distinct_turns - 1) for tile in tiles.tiles], np.uint8
    )
    joins = max((len(_joins(tiles[tile].faces[0])) for tile in used), default=0)
    return TileRows(table, numbers, turn_bits, (size - records.LAYERS) // records.LAYER_ROWS, joins)
