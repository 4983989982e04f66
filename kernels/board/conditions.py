"""Plugins for the conditions on tiles."""

import numpy as np

from fcm_maps.kernels.bits import Array, Record, popcount, word
from fcm_maps.kernels.board.plugins import plugin
from fcm_maps.kernels.board.records import MAX_CELLS, MAX_ORIENTED

# By cell, a bit for each cell that it pairs with; and by oriented tile, whether it is on the list.
TILE_LIST = np.dtype([("partners", np.uint64, MAX_CELLS), ("listed", np.uint8, MAX_ORIENTED)])


@plugin(TILE_LIST, reads="tiles")
def count_pairs(board: Array, faces: Array, grid: Record, state: Record, tiles: Record) -> int:
    """Those in which both cells hold a listed tile. A cell's partners are itself or later ones."""
    holding, count = word(0), 0
    for cell in range(grid.cells - 1, -1, -1):
        listed = word(tiles.listed[board[cell]])
        holding |= listed << word(cell)
        count += popcount(holding & tiles.partners[cell] * listed)
    return count
