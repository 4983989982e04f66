"""Many maps as one array: their turns and their codes."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.tiles import HOLE, TileSet, tile_of, turned_by, turns_of
from fcm_maps.tiles.tile import OFFICIAL_COUNT

Maps = NDArray[np.int16]  # [map, cell], each `4 * tile + turns` or HOLE
_ENDINGS = "-/\n"


def for_kernels(maps: Any) -> Maps:
    """Any other kind of array would make a kernel compile anew."""
    return np.require(maps, np.int16, ["C", "W", "A"])


@lru_cache(maxsize=256)
def _sources(cells: int, columns: int, quarters: int) -> NDArray[np.intp]:
    """`[row, column]` of the turned board: the cell that comes there."""
    return np.rot90(np.arange(cells).reshape(-1, columns), -quarters).copy()


def turned_maps(maps: Maps, columns: int, quarters: int) -> tuple[Maps, int]:
    """As `Map.turned`, for each map. Also returns their new number of columns."""
    sources = _sources(maps.shape[1], columns, quarters)
    moved = maps.take(sources.ravel(), axis=1)
    turned = np.where(moved == HOLE, moved, turned_by(moved, quarters))
    return np.ascontiguousarray(turned, np.int16), sources.shape[1]


@lru_cache(maxsize=32)
def board_turns(tiles: TileSet, rows: int, columns: int) -> list[tuple[NDArray[np.intp], Maps]]:
    """For each turn that keeps the board's shape: where each cell comes from, and what each tile becomes.

    A symmetric tile becomes its plainest spelling, so maps that are the same come out equal.
    """
    oriented = (*range(len(tiles.faces)), HOLE)
    return [
        (
            _sources(rows * columns, columns, quarters).ravel(),
            np.array([tiles.turned(o, quarters) for o in oriented], np.int16),
        )
        for quarters in range(0, 4, 1 if rows == columns else 2)
    ]


@lru_cache(maxsize=16)
def _words(tiles: TileSet) -> NDArray[Any]:
    """[ending, 1 + oriented tile], padded with zero bytes. The hole comes first."""
    codes = (tiles.cell_codes[-1], *tiles.cell_codes[:-1])
    return np.array([[(code + ending).encode() for code in codes] for ending in _ENDINGS])


def code_lines(maps: Maps, columns: int, tiles: TileSet) -> bytes:
    """One code a line, in UTF-8."""
    endings = np.zeros(maps.shape[1], np.int16)
    endings[columns - 1 :: columns], endings[-1] = 1, 2
    if maps.size and maps.min() >= 0 and tile_of(maps.max()) < OFFICIAL_COUNT:
        return _lettered_lines(maps, endings)
    words = _words(tiles)
    text: bytes = words.take(maps + (endings * words.shape[1] + 1)).tobytes()
    return text.replace(b"\0", b"")


def _lettered_lines(maps: Maps, endings: NDArray[np.int16]) -> bytes:
    """The official tiles are A to Z in order, and working out a letter is faster than looking it up."""
    text = bytearray("".join(f"  {_ENDINGS[each]}" for each in endings).encode()) * len(maps)
    cells = np.frombuffer(text, [("code", "<i2"), ("ending", np.uint8)])
    cells["code"] = (tile_of(maps) + 256 * turns_of(maps) + (ord("A") + 256 * ord("0"))).ravel()
    return bytes(text)
