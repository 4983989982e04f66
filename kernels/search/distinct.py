"""Tells maps apart: fingerprints, a hash set of them, and the cells in which two maps differ."""

from typing import Any

import numpy as np

from fcm_maps.kernels.bits import (
    ONE,
    ZERO,
    Array,
    Record,
    Word,
    lowest_bit,
    prefetch,
    scramble,
    signed,
    tile_of,
    word,
)
from fcm_maps.kernels.board.plugins import plugin
from fcm_maps.kernels.jit import helper, kernel

_AHEAD = 16
_MIX = word(0xC2B2AE3D27D4EB4F)

# A *row* is a map's tiles, a byte each and unturned, in one way that the board can lie.
ROW = 32
MAX_ROWS = 1 << 16  # that can steer a search
OTHERS = np.dtype(
    [("count", np.int64), ("differ", np.int64), ("own", np.uint8, ROW), ("rows", np.uint8, (MAX_ROWS, ROW))]
)


@helper
def fingerprint_of(board: Array, cells: int, keys: Array) -> Word:
    """The same number, never 0, for a map under each turn of the board.

    `keys[cell, oriented, turn]` is the random key of what that tile becomes in the turn.
    """
    first = second = third = fourth = ZERO
    for cell in range(cells):
        face = board[cell]
        first += keys[cell, face, 0]
        second += keys[cell, face, 1]
        third += keys[cell, face, 2]
        fourth += keys[cell, face, 3]
    least = min(min(first, second), min(third, fourth))
    return max(scramble(least, _MIX), ONE)


@kernel
def fingerprint(maps: Array, keys: Array, out: Array) -> None:
    for row in range(len(maps)):
        out[row] = fingerprint_of(maps[row], maps.shape[1], keys)


@kernel
def look_up(fingerprints: Array, table: Array, add: bool, fresh: Array) -> int:
    """Marks and counts the fingerprints that are not in the table, and adds them if asked. Skips zeros.

    The table's size is a power of two. A fingerprint's top bits give its slot, so that moving to a
    larger table reads and writes in order.
    """
    last = word(len(table) - 1)
    shift = word(64 - lowest_bit(word(len(table))))
    count = 0
    for index in range(len(fingerprints)):
        prefetch(table, signed(fingerprints[min(index + _AHEAD, len(fingerprints) - 1)] >> shift))
        value = fingerprints[index]
        fresh[index] = False
        if value:
            slot = value >> shift
            while table[slot] != value and table[slot] != ZERO:
                slot = slot + ONE & last
            if table[slot] == ZERO:
                fresh[index] = True
                count += 1
                if add:
                    table[slot] = value
    return count


@helper
def _difference(own: Array, rows: Array, index: int) -> Any:
    count = np.uint8(0)
    for cell in range(ROW):
        count = np.uint8(count + (own[cell] != rows[index, cell]))
    return signed(count)


@kernel
def keep_apart(candidates: Array, differ: int, rows: Array, count: int, adding: bool, kept: Array) -> int:
    """Marks each of `candidates[map, way]` that differs enough from the first `count` rows.

    With `adding` it joins them. Returns the new count.
    """
    for index in range(len(candidates)):
        other = 0
        while other < count and _difference(candidates[index, 0], rows, other) >= differ:
            other += 1
        kept[index] = other == count
        for way in range(candidates.shape[1] if adding and kept[index] else 0):
            for cell in range(ROW):
                rows[count, cell] = candidates[index, way, cell]
            count += 1
    return count


@plugin(OTHERS)
def too_alike(board: Array, faces: Array, grid: Record, state: Record, others: Record) -> int:
    """How many cells short of the difference the map is, over all the others."""
    for cell in range(grid.cells):
        others.own[cell] = 0 if board[cell] == len(faces) - 1 else signed(tile_of(board[cell])) + 1
    short = 0
    for index in range(others.count):
        short += max(0, others.differ - _difference(others.own, others.rows, index))
    return short
