"""Plugins for the conditions on tiles. A set of cells is a word, with a bit for each."""

import numpy as np

from fcm_maps.kernels.bits import Array, Record, Word, popcount, word
from fcm_maps.kernels.board.plugins import plugin
from fcm_maps.kernels.board.records import MAX_CELLS, MAX_ORIENTED
from fcm_maps.kernels.jit import helper

TILE_LIST = np.dtype(
    [
        ("cells", np.uint64),  # those that count
        ("close", np.uint64, MAX_CELLS),  # by cell: the later cells that are close to it
        ("listed", np.uint8, MAX_ORIENTED),
    ]
)


@helper
def _holding(board: Array, grid: Record, tiles: Record) -> Word:
    """The cells that hold a listed tile."""
    cells = word(0)
    for cell in range(grid.cells):
        cells |= word(tiles.listed[board[cell]]) << word(cell)
    return cells


@plugin(TILE_LIST, reads="tiles")
def in_the_cells(board: Array, faces: Array, grid: Record, state: Record, tiles: Record) -> int:
    return int(popcount(_holding(board, grid, tiles) & tiles.cells))


@plugin(TILE_LIST, reads="tiles")
def close_pairs(board: Array, faces: Array, grid: Record, state: Record, tiles: Record) -> int:
    holding, count = _holding(board, grid, tiles), 0
    for cell in range(grid.cells):
        count += tiles.listed[board[cell]] * popcount(holding & tiles.close[cell])
    return count
