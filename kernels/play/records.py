"""The structured arrays of the forecast.

A *door* is a square that could be an entrance. A *spot* is the doors of one tile that are equally far from
every road, and so from everything. A *target* is a drink source, a house or a spot, numbered in that order.
Sets of a tile's squares are 25-bit masks, sides run N, E, S, W, and a road piece is `4 * cell + piece`.
On the whole board a square is `STRIDE * (row + MARGIN) + column + MARGIN`.
"""

import numpy as np

from fcm_maps.tiles.reader import MAX_CELLS, MAX_CUSTOM_TILES, MAX_SITES
from fcm_maps.tiles.tile import OFFICIAL_COUNT

STRIDE = 64
MARGIN = 2
ROWS = 25 + 2 * MARGIN  # an upright board is at least as wide as it is tall
MAX_PLAYERS = 6
MAX_RANGE = 12
DOORS_A_CELL = 32  # in their numbering
MAX_DOORS = 25 * MAX_CELLS
MAX_FACES = 4 * (OFFICIAL_COUNT + MAX_CUSTOM_TILES) + 1
BLOCK = 64  # distances are bytes, handled so many at a time
FAR = 200  # as a distance: no road leads there
STYLES = 3
USUAL_GAME, SHORT_GAME, LONG_GAME = range(STYLES)
SOURCES, HOUSES = range(2)  # the kinds of site
# What can be asked of a map: a measure; how far its seats are outside a band; or if its starts are legal.
FAIRNESS, UNREACHED, CONTESTED, LONE_SEATS, SEAT_DRINKS, SEAT_KINDS, BAND_MISS, LEGAL = range(8)
ACROSS = (20, -4, -20, 4)  # by side: from a square of the rim to the one that it touches on the next tile

_ROW = 832  # all spots and sources, in whole blocks

FACE = np.dtype(
    [
        ("empty", "i4"),
        ("road", "i4"),
        ("rich", "i4"),  # gardens and apartments
        ("ends", "i4"),  # where a road goes no further within the tile
        ("looped", "i4"),  # the roads on which a cart can turn round
        ("beside", "i4", 4),  # by side: the squares that this road touches of a tile that has it on that side
        ("piece_at", "i4", 4),  # by side, or -1
        ("pieces", "i4", 4),
        ("near", "i4", 4),  # the squares that touch each piece
        ("joined", "i4", 8),  # as `touching`: squares that reach that road as soon by the tile's own
        ("counts", "i4", 2),
        ("piece_of", "i1", 28),  # by square
        ("drink_of", "i1", 28),  # by source
        ("sites", "i4", 26),  # the sources, then the houses
        ("covered", "i4", (25, 25)),  # all that a cart can drive over from one square to another
    ]
)
STYLE = np.dtype(
    [
        ("pull", "f8", 256),  # by distance
        ("drinks", "f8", MAX_SITES + 1),  # the factor for so many sources
        ("house_power", "f8"),
        ("room_power", "f8"),
    ]
)
_STOP = np.dtype([("squares", "i8"), ("low", "u8"), ("high", "u8")])  # roads that touch a source; its bit
_CELL = np.dtype(
    [
        ("face", "i8"),
        ("corner", "i8"),  # its top left square
        ("next", "i8", 4),  # the cell beyond each side; off the board it is the last, a hole
        ("piece", "i8", 8),  # its own four pieces, then those beyond its sides
        ("touching", "i4", 8),  # the squares that touch each of those
        ("doors", "i8"),
        ("first_spot", "i8"),
        ("gates", "i8"),  # the squares that touch a road to the north or south; << 32, east or west
        ("stop_squares", "i8"),
        ("stop_count", "i8"),
        ("stops", _STOP, 45),
    ]
)
_TARGET = np.dtype([("cell", "i4"), ("access", "i4")])  # the roads by it, as bits of its cell's `piece`
_SPOT = np.dtype(
    [
        ("cell", "i8"),
        ("access", "i8"),
        ("doors", "i8"),
        ("open", "i8"),  # the doors that the draft may still take
        ("driven", "i8"),  # whether `sources` is exact for those. Till then it is all that are in range
        ("sources", "i8"),  # on the best single route of a cart
        ("square", "i8"),  # the first door that has it
    ]
)
PICK = np.dtype(
    [
        ("spot", "i8"),
        ("cell", "i8"),
        ("doors", "i8"),  # any of these will do
        ("sources", "i8"),  # or -1, until its routes are driven
        ("factor", "f8"),  # for drinks and room
        ("houses", "f8"),
        ("worth", "f8"),
        ("layout", "i8"),  # 4 * door + which corner of the restaurant it is
        ("entrance", "i8"),
        ("corner", "i8"),  # the restaurant's top left square
    ]
)
# By pick, on the upright board. All but the fairness and the tenths are of a usual game.
DRAFTED = np.dtype(
    [
        ("measures", "i2", BAND_MISS),
        ("turn", "i2"),
        ("tenths", "i2", (STYLES, MAX_PLAYERS)),  # of a percent of the mean
        ("entrance", "i2", MAX_PLAYERS),
        ("corner", "i2", MAX_PLAYERS),
        ("sources", "u1", MAX_PLAYERS),
        ("kinds", "u1", MAX_PLAYERS),  # a bit for each drink in a cart's range
        ("contenders", "u1", MAX_SITES + 1),  # by house, a bit for each pick
    ]
)
_FOUND = [("low", "u8"), ("high", "u8")]  # the sources so far
_LEG = np.dtype([*_FOUND, *((name, "i8") for name in ("cell", "square", "side", "left", "most"))])
_VISIT = np.dtype([*_FOUND, ("search", "i8")])

# Any number of questions may share a state, which keeps what it has worked out about the last map.
QUESTION = np.dtype([("state", "u8"), ("asks", "i8"), ("band", "i8", 2)])  # the band is in tenths

DRAFT_STATE = np.dtype(
    [
        # Rows that are read as vectors come first, so that they start on cache lines.
        ("from_piece", "u1", (4 * MAX_CELLS + 4, _ROW)),  # distances to the spots, then to the sources
        ("from_target", "u1", (2 * MAX_SITES + MAX_DOORS, _ROW)),  # to the spots
        ("in_range", "u1", _ROW),  # this and the next seven are by spot. The sources within a cart's range
        ("houses", "f8", _ROW),  # what the next player would win there
        ("divisors", "f8", _ROW),
        ("frontage", "f8", _ROW),  # how many of its doors lie in an empty 2×3 block
        ("room", "f8", _ROW),
        ("room_factors", "f8", _ROW),
        ("factors", "f8", _ROW),  # for drinks and room; 0 if it cannot be taken
        ("order", "i8", _ROW),  # who wins a tie
        ("pulls", "f8", (MAX_SITES, _ROW)),  # [house, spot]
        # The request.
        ("rows", "i8"),  # of the upright board
        ("columns", "i8"),
        ("players", "i8"),
        ("given", "i8"),  # how many of the picks are
        ("cart_range", "i8"),
        ("unopened", "f8"),
        ("far", "f8"),
        ("garden", "f8"),
        ("turn_count", "i8"),  # the ways to turn the board upright. By each of them:
        ("quarters", "i8", 4),
        ("came_from", "i8", (4, MAX_CELLS)),
        ("given_doors", "i8", (4, MAX_PLAYERS)),
        # One map, and how much is known of it.
        ("board", "i8", MAX_CELLS),
        ("faults", "i8"),  # the given starts that are no door, or 1 if not all players fit
        ("surveyed", "i8"),
        ("room_known", "i8"),
        ("weighed", "i8"),  # the style that `pulls` are for, or -1
        ("drafts", "i8"),  # how many styles are drafted
        ("extremes", "i8", 2),  # of their seats, in tenths of a percent
        ("drafted", DRAFTED),
        ("counts", "i8", 2),
        ("all_sources", "u8", 2),
        ("spot_count", "i8"),
        ("searches", "i8"),  # for a cart's route so far, which tells old `visits` from new ones
        ("empty", "i8", ROWS),  # each of these three has a word a row
        ("blocks", "i8", ROWS),  # top left squares of empty 2×2 blocks
        ("built", "i8", ROWS),  # the squares in such a block; once room is measured, in an empty 2×3 one
        ("links", "i8", (2 * MAX_CELLS, 2)),
        ("picks", PICK, MAX_PLAYERS),
        ("cells", _CELL, MAX_CELLS + 1),
        ("targets", _TARGET, 2 * MAX_SITES + MAX_DOORS),
        ("spots", _SPOT, MAX_DOORS),
        ("drink_of", "i8", MAX_SITES),  # by source
        ("value", "f8", MAX_SITES),  # by house
        ("rivals", "f8", MAX_SITES),  # by house: all pulls on it so far
        ("legs", _LEG, 20 * MAX_RANGE + 12),
        ("visits", _VISIT, (MAX_RANGE, MAX_CELLS, 4, 5)),  # by range left, cell, side and place on it
        # Tables.
        ("styles", STYLE, STYLES),
        ("turned", "i2", (MAX_FACES, 4)),
        ("faces", FACE, MAX_FACES),
    ]
)
