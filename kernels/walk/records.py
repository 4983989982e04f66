"""How a block of chains lies in memory.

A *slot* is a cell, or a place in the *box*, where the tiles that are not on the map lie. It is a run of
*rows*; a row has one byte for each chain, and says one thing about the tile that the chain has in that slot.
Turns count from the tile's *upright* one, at which tiles with like roads lie alike.
"""

import numpy as np

from fcm_maps.kernels.board.records import BOUNDED_BY_TOTAL, MAX_CELLS, MAX_COUNT, MAX_TILES

LANES = 64
FULL = 255
MAX_EDGES = 64
MAX_NODES = 36
MAX_MOVED = 4  # slots that one move changes

TILE, TURN = 0, 1
SPINS = 2  # the bits of a turn that change no link
LOOKS = 3  # those that change how the tile looks
# A cell has more rows, which are looked up by tile and turn, 16 at a time. Some come in fours, clockwise from
# the north side or the north-west corner. The first 16 depend on the roads alone.
LOOKED_UP, CHUNK = 4, 16
PIECE = LOOKED_UP  # equal on sides that a road links; the top bit is set on a side with no road
# Bit 0: the corner is open. Top bit: its region has another corner, not counting the south-east one. Next
# bit: its region has the south-east corner.
CORNER = PIECE + 4
ROAD_RIM = CORNER + 4  # the road squares along a side
SPACES, EMPTY, HOUSES = ROAD_RIM + 4, ROAD_RIM + 8, ROAD_RIM + 12  # a region counts at one of its corners
TOTALS = HOUSES + 4  # houses, beer, soda, lemonade
CLOSED = TOTALS + 4  # the regions that reach no corner; those medium by spaces; by empty spaces
MOST_CLOSED, FEWEST_CLOSED = CLOSED + 3, CLOSED + 4  # houses in one of them
LAYERS = FEWEST_CLOSED + 1
# Each *layer* has a bit for up to four houses, the low ones, and four drinks. Its fours are:
ON_ROAD = 0  # the sites on the road that crosses this side
RIM_SITE, RIM = 4, 8  # one that the neighbor's road may touch as well, and its squares along the side
LAYER_ROWS = 12
HOUSE_BITS = 15
# The last rows have a bit for each kind of slot that the tile may lie in, and each condition that lists it.

# A permutation step holds each tile's *place*: in fours, a bit for the system at each side, the neighborhood
# at each corner, and the neighbor's road along each side, all 0 in the box. Then come the slot and the turn.
SYSTEM, AREA, FACING, SLOT, PLACE_TURN, PLACE_ROWS = 0, 4, 8, 12, 13, 14
MAX_PLACES, MAX_PERMUTED_SITES, MAX_COUNTED_SYSTEMS = 64, 128, 8

_u8, _i64, _u64 = np.uint8, np.int64, np.uint64

# A house or a drink of an upright tile.
SITE = np.dtype(
    [
        ("on_road", _u8, 4),  # by side: FULL or 0
        ("rims", _u8, 4),
        ("is_rimmed", _u8),
        ("is_drink", _u8),
        ("corner", _u8),  # one of its region's, if it is a house with an `area`
        ("area", np.int8),  # its number among the houses whose regions have a corner, or -1
    ]
)

# A tile that a permutation step knows of.
PERMUTED_TILE = np.dtype(
    [
        ("tile", _u8),
        ("sites", _u8, 2),  # from, to
        ("family", _u8, 2),  # likewise: the tiles with its roads, itself among them
        ("spins", _u8),  # the bits of a turn that change no road
        ("totals", _u8, 4),
        ("place_rows", _u8),  # of the fours: those that its family reads
        ("most_closed", _u8),
        ("is_included", _u8),
    ]
)

# A condition on tiles: how many of its pairs of cells hold two listed tiles. A cell may pair with itself.
MAX_CONDITIONS = 8  # that have a bit in the row of listed tiles; any more are left to their plugins
CONDITION = np.dtype([("limits", _u8, 2), ("pair_count", np.uint16), ("pairs", _u8, (MAX_CELLS**2 // 2, 2))])

# What is the same for all the chains of a problem.
WALK = np.dtype(
    [
        ("slot_rows", _i64),
        ("layers", _i64),
        ("edges", _i64),
        ("nodes", _i64),
        ("around", _u8, (MAX_NODES, 4)),  # the cells at a node: above, left to right, then below
        ("numbers", np.uint16, 4 * MAX_TILES),  # by tile and turn: the oriented tile
        # The limits, as low and high ends:
        ("totals", _u8, (5, 2)),
        ("road_systems", _u8, 2),
        ("medium_road_systems", _u8, 2),
        ("neighborhoods", _u8, (3, 2)),  # all; those medium by spaces; by empty spaces
        ("by_total", _u8, (len(BOUNDED_BY_TOTAL), MAX_COUNT + 1, 2)),
        ("varying", _i64, (len(BOUNDED_BY_TOTAL), 2)),  # the totals at which those can change
        ("mediums", _i64, 3),  # by routes, spaces and empty spaces
        ("needs_houses", np.bool_),  # whether neighborhoods have a lower bound
        ("condition_count", _i64),
        ("conditions", CONDITION, (MAX_CONDITIONS,)),
        ("listed_row", _i64),
        # The moves:
        ("fitting", _i64, (MAX_CELLS + 1, 2)),  # by cell, then the box: the row and bit that let a tile in
        ("movable_count", _u64),
        ("movable", _u8, MAX_CELLS),  # the cells that can change
        ("free_count", _u64),
        ("free", _u8, MAX_CELLS),  # those that can take another tile
        ("box_count", _u64),
        ("turn_odds", _u64),  # out of 256: a move below this is a turn,
        ("box_odds", _u64),  # else below this an exchange with the box, and else a swap
        ("paired_odds", _u64),  # of a paired move, likewise
        ("opposite", _u8, MAX_CELLS),  # see `paired_moves`
    ],
    align=True,
)

PERMUTATION = np.dtype(
    [
        ("tile_count", _i64),
        ("tiles", PERMUTED_TILE, (MAX_PLACES,)),
        ("sites", SITE, (MAX_PERMUTED_SITES,)),
        ("area_count", _i64),
        ("swap_count", _i64),
        ("swapping", _u8, 4 * MAX_PLACES),  # the tiles that take a turn at swapping with one of their family
    ],
    align=True,
)


def _rows(name: str, count: int) -> tuple[str, type, tuple[int]]:
    return name, _u8, (count * LANES,)


# A thread's scratch. The rows come first, so that they are aligned.
SCRATCH = np.dtype(
    [
        _rows("edge_labels", MAX_EDGES),
        _rows("systems", MAX_COUNTED_SYSTEMS + 1),  # their labels
        _rows("system_count", 1),
        _rows("labels", MAX_NODES),
        _rows("tallies", MAX_NODES),
        _rows("splits", MAX_NODES),
        _rows("below", MAX_NODES),  # the tally of a split node's lower half
        _rows("merges", 3 * MAX_CELLS),  # by cell: a label, and the two whose place it took
        _rows("totals", 5),
        _rows("bounds", 6),  # the low and high ends of those that go by a total
        _rows("verdicts", 1),
        _rows("in_use", 1),  # a mask of the lanes that hold a chain
        _rows("edge_systems", MAX_EDGES),
        _rows("cell_places", PLACE_ROWS * MAX_CELLS),
        _rows("places", PLACE_ROWS * MAX_PLACES),
        # Each of these has two rows: as it is, and as it would be after the swap being tried.
        _rows("site_systems", 2 * MAX_PERMUTED_SITES),
        _rows("areas", 2 * MAX_PERMUTED_SITES),
        _rows("counts", 4 * MAX_COUNTED_SYSTEMS),  # by system: its houses, its drinks
        _rows("kept_totals", 4),
        ("noise", _u64, LANES // 8),
        ("offsets", np.uint32, LANES),
        ("first_row", _i64, MAX_CELLS + 1),  # by cell; off the board, that of a hole after the slots
        ("targets", _i64, MAX_MOVED),  # the slots that the move changes,
        ("sources", _i64, MAX_MOVED),  # and those whose tiles they get
        ("undealt", _u64),
        ("deck", _u8, MAX_CELLS),  # the free cells; the first `undealt` have yet to move in this sweep
    ],
    align=True,
)
