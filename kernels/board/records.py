"""The structured arrays that the board and search kernels read and write.

A board is a set of *planes*, bitboards of one word each. A row of the board takes `2 * columns + 1`
bits: its top edges, then its upright ones. So a cell's north, west, east and south edges lie at fixed
offsets from its *base*, and two edges that a road links are one of four distances apart. A cell
*owns* the bits of its north and west edges; planes about anything else use those two bits.

*Nodes* are where tile corners meet; a cell's north-west one has the number of its base. Where only
two diagonal corners are open they do not touch, and the lower one adds `columns` to the number.
"""

from typing import Any

import numpy as np

MAX_CELLS = 25
OFF_BOARD = MAX_CELLS  # a board has one more entry, always a hole, for what lies beyond its rim
MAX_COUNT = 127
MAX_SYSTEMS = 64
NODES = 64
MAX_NEIGHBORHOODS = NODES + 5 * MAX_CELLS
MAX_TILES = 256
MAX_ORIENTED = 4 * MAX_TILES
NORTH, EAST, SOUTH, WEST = range(4)

# Planes come in vectors of eight. The first vector is about roads:
LINKS = 0  # four planes, one for each distance: the lower edge of each pair that a road links
EXITS = 4
MARKS = 5  # cells with a region of several corners; cells with a region of none
UPPER, LOWER = 6, 7  # open corners: NW and NE; SW and SE
# Each further vector holds one house and two drinks a cell. Each of these *sites* takes two planes,
# for the edges whose road it is on: north and west; east and south. Then come:
SITES_A_VECTOR = 3
RIMMED = 6  # cells with a site that may also be on a neighbor's road
MORE = 7  # cells with sites in the next vector
MAX_ACCESS_VECTORS = 13
PLANES = 8 * (1 + MAX_ACCESS_VECTORS)

# A *totals* word has one byte for each of these.
TILE_TOTALS = ("houses", "beer", "soda", "lemonade", "drinks", "included", "closed")
HOUSES, BEER, SODA, LEMONADE, DRINKS, INCLUDED, CLOSED = (np.uint64(8 * i) for i in range(len(TILE_TOTALS)))

# A *tally* word describes a neighborhood in 16-bit fields: spaces, empty spaces, houses, houses again.
# Adding a `neighborhood_bias` carries into each field's top bit when it is medium by spaces, medium by empty
# spaces, has enough houses and has too many.
FIELD = np.uint64(0xFFFF)
EACH_FIELD = np.uint64(0x0001000100010001)

_u8, _u16, _u32, _u64, _i64 = np.uint8, np.uint16, np.uint32, np.uint64, np.int64

_CACHE_LINE = 64


def _in_cache_lines(fields: list[Any]) -> np.dtype[Any]:
    size = np.dtype(fields, align=True).itemsize
    return np.dtype([*fields, ("padding", _u8, _CACHE_LINE - size % _CACHE_LINE)], align=True)


def new_records(count: int, kind: np.dtype[Any]) -> np.ndarray:
    """Zeros that start on a cache line: a vector that straddles two takes twice as long to read."""
    raw = np.zeros(count * kind.itemsize + _CACHE_LINE, _u8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + count * kind.itemsize].view(kind)


# One oriented tile on a board of a given width. A table of them is called `faces`, and ends with the hole.
ORIENTED_TILE = _in_cache_lines(
    [
        ("planes", _u64, PLANES),  # as they are in the first cell
        ("totals", _u64),
        ("tallies", _u64, 4),  # by corner; a region is counted at its first one
        ("facing_rim", _u32),  # 5 bits a side of road squares, placed as the neighbor sees them
        ("join_count", _u8),
        ("joins", _u8, (3, 2)),  # pairs of corners in one region
        ("closed", _u64, 6),  # the tallies of regions with no corner, then 0
        ("rims", _u32, (MAX_ACCESS_VECTORS, SITES_A_VECTOR)),  # where a neighbor's road would touch each site
    ]
)

GRID = np.dtype(
    [
        ("cells", _i64),
        ("columns", _u64),
        ("bases", _u64),  # as a plane
        ("base", _u64, MAX_CELLS + 1),  # off the board it is a bit that no plane uses
        ("cell_at", _u8, 64),  # by base
        ("next_to", _u8, (MAX_CELLS, 4)),
    ],
    align=True,
)

# Inclusive [low, high] pairs. Tables go by the map's total of houses or drinks, for the shares' sake.
BOUNDED = (
    "road_systems",
    "medium_road_systems",
    "neighborhoods",
    "medium_neighborhoods",
    "medium_empty_neighborhoods",
)
BOUNDED_BY_TOTAL = "houses_per_road_system", "drinks_per_road_system", "houses_per_neighborhood"
LIMITS = np.dtype(
    [
        ("totals", _u64, 2),
        *((name, _i64, 2) for name in BOUNDED),
        ("medium_routes", _i64),
        *((name, _u8, (MAX_COUNT + 1, 2)) for name in BOUNDED_BY_TOTAL),
        ("neighborhood_bias", _u64, MAX_COUNT + 1),
    ],
    align=True,
)

COSTLY = 8  # passes over a map: a plugin that takes more is run only on maps that meet all the rest

# A kernel that is called through a pointer, and the bounds on its values.
PLUGIN = np.dtype(
    [
        ("function", _u64),  # addresses
        ("settings", _u64),
        ("of_parts", _u32),
        ("is_costly", _u32),
        ("cost", _i64),  # in passes over a map, beyond the work that it shares with those before it
        ("total", _u64),  # where in the totals word to find the index into `bounds`
        ("bounds", np.int32, (MAX_COUNT + 1, 2)),
    ]
)

# What is known of one map.
BOARD_STATE = _in_cache_lines(
    [
        ("labels", _u8, NODES),
        ("tallies", _u64, NODES),  # by label
        ("planes", _u64, PLANES),
        ("systems", _u64, MAX_SYSTEMS + 8),  # masks of edges, then a vector of zeros
        ("totals", _u64),
        ("split", _u64),  # the nodes that are two
        ("roots", _u64),  # the labels in use
        ("work", _i64),  # passes over a map, to which plugins add their cost
        ("cap", _i64),  # above 0, it asks a plugin whose value is the most of many places for `excess`
        ("floor", _i64),  # likewise, for one whose value is the least of many
        ("excess", _i64),  # how far those places are above the cap or below the floor, in all
        ("too_low", _i64),  # any value below this is refused alike, so a plugin may stop once it knows of one
        ("too_high", _i64),  # and so is any from this on, unless it is 0
        ("system_count", _i64),
        ("neighborhood_count", _i64),
        ("nodes", _u8, (MAX_CELLS + 1, 4)),  # the label at each corner
        ("listed", _u64, MAX_NEIGHBORHOODS),  # every neighborhood's tally, after `list_tallies`
        ("values", np.int32, MAX_NEIGHBORHOODS),  # the last plugin's
    ]
)

# The fused counts of one map, and room for the verdict.
# With no neighborhood or no system, its `min_` and `max_` fields are -1.
COUNTS = np.dtype(
    [
        *(
            (name, np.int16)
            for name in (
                *TILE_TOTALS[:5],
                "neighborhoods",
                "medium_neighborhoods",
                "medium_empty_neighborhoods",
                "road_systems",
                "medium_road_systems",
                *(
                    f"{end}_{name}"
                    for name in ("drinks_per_type", "houses_per_neighborhood", *BOUNDED_BY_TOTAL[:2])
                    for end in ("min", "max")
                ),
            )
        ),
        ("broken", _u16),
        ("balanced", np.bool_),
    ],
    align=True,
)


def new_board(faces: np.ndarray) -> np.ndarray:
    """Scratch space for one map: rows of `faces`, all holes for now."""
    return np.full(MAX_CELLS + 1, len(faces) - 1, _u16)


# Where a search may put each oriented tile. `TileSet` defines road patterns and families.
TILE_MOVES = np.dtype(
    [
        ("cells", _u32),  # a bit for each cell that may hold it; bit OFF_BOARD if it may stay in the box
        ("family", _u16),
        ("period", _u16),  # the turns after which its pattern repeats
        ("pattern", _u16),
        # What a same-roads move may put in its place: `same_roads_count` entries of `same_roads` from
        # `same_roads_start` on, after leaving out the `own_count` that begin `own_at` entries in.
        ("same_roads_start", _u16),
        ("same_roads_count", _u16),
        ("own_at", _u16),
        ("own_count", _u16),
    ],
    align=True,
)

CELL_CHOICES = np.dtype(
    [
        ("movable_count", _u64),
        ("movable", _u8, MAX_CELLS),  # the cells with more than one choice
        ("paired_odds", _u64),  # out of 256
        ("opposite", _u8, MAX_CELLS + 1),  # see `paired_moves`; the box's is not the box
        ("most_alike", _u64),  # oriented tiles with one pattern
        ("choice_count", _u16, MAX_CELLS),
        ("choices", _u16, (MAX_CELLS, MAX_ORIENTED)),  # grouped by pattern
        ("same_roads", _u16, MAX_ORIENTED),  # the oriented tiles in play, grouped by pattern
    ],
    align=True,
)

# What a deal shuffles.
DEAL_STATE = np.dtype(
    [
        ("free_count", _i64),
        ("tile_count", _i64),
        ("included_count", _i64),
        ("rng", _u64),
        ("free", _u8, MAX_CELLS),  # the cells that take any tile
        ("turnable", _u8, MAX_CELLS),  # 3 where the turns are free, else 0
        ("tiles", _u16, MAX_TILES),  # oriented, unturned; those that must appear come first
    ],
    align=True,
)

# Where an enumeration stands. It takes each cell twice, in `order`: to pick a pattern, then a tile.
CURSOR = np.dtype(
    [
        ("level", _i64),  # -1 when it is over
        ("work", _i64),
        ("order", _u8, MAX_CELLS),
        ("pattern_at", np.int16, MAX_CELLS),  # by step: an index into the cell's choices, or -1
        ("tile_at", np.int16, MAX_CELLS),
        ("supply", np.int16, MAX_TILES),  # by family: tiles left
        ("used", _u8, MAX_TILES),
        ("totals_before", _u64, MAX_CELLS + 1),  # before each step
        ("planes", _u64, (MAX_CELLS + 1, 16)),  # likewise: the first vector of sites, in its usual place
        ("totals_floor", _u64, MAX_CELLS),  # after each step: the least that can still reach the limits
        ("caps", _i64, 3),  # houses on a system, drinks on one, houses in a neighborhood: on any map
    ],
    align=True,
)
