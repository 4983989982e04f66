"""Every measure of many maps, and the squares of the parts of one."""

from fcm_maps.kernels.bits import BYTE, Array, Record, Word, signed, tile_of
from fcm_maps.kernels.board import components
from fcm_maps.kernels.board.limits import load
from fcm_maps.kernels.board.plugins import plugin_values
from fcm_maps.kernels.board.records import BEER, LEMONADE, SODA
from fcm_maps.kernels.jit import helper, kernel

_MANY = 999

# A flood fill holds a board as one 25-bit bitboard a cell (see `tiles/bitboard.py`). A group is two layers:
# the squares it can leave north or south, and those it can leave east or west. They differ only at bridges.
UPRIGHT, LEVEL = 0, 1
MAX_GROUPS_A_CELL = 13  # a chequered tile

_SIZE = 5
_TOP, _LEFT = 0b11111, 0b00001_00001_00001_00001_00001
_RIGHT = _LEFT << _SIZE - 1
_DOWN = _SIZE * (_SIZE - 1)  # from the top rim to the bottom one


@helper
def _measure_totals(totals: Word, out: Record) -> None:
    beer, soda, lemonade = totals >> BEER & BYTE, totals >> SODA & BYTE, totals >> LEMONADE & BYTE
    out.houses, out.drinks = components.houses_of(totals), components.drinks_of(totals)
    out.beer, out.soda, out.lemonade = beer, soda, lemonade
    out.min_drinks_per_type = min(min(beer, soda), lemonade)
    out.max_drinks_per_type = max(max(beer, soda), lemonade)


@helper
def _measure_systems(
    grid: Record, state: Record, medium_routes: int, out: Record, parts: Array, row: int
) -> None:
    count = state.system_count
    fewest_houses = fewest_drinks = _MANY if count else -1
    most_houses = most_drinks = -1
    medium = 0
    for index in range(count):
        routes = components.count_routes(state, state.systems[index])
        houses, drinks = components.count_houses_and_drinks(state.systems[index], state.planes, grid)
        medium += routes >= medium_routes
        fewest_houses, most_houses = min(fewest_houses, houses), max(most_houses, houses)
        fewest_drinks, most_drinks = min(fewest_drinks, drinks), max(most_drinks, drinks)
        if len(parts):
            parts[row, index, 0], parts[row, index, 1], parts[row, index, 2] = routes, houses, drinks
    out.road_systems, out.medium_road_systems = count, medium
    out.min_houses_per_road_system, out.max_houses_per_road_system = fewest_houses, most_houses
    out.min_drinks_per_road_system, out.max_drinks_per_road_system = fewest_drinks, most_drinks


@helper
def _measure_neighborhoods(
    tallies: Array, count: int, mediums: Array, out: Record, parts: Array, row: int
) -> None:
    fewest, most = _MANY if count else -1, -1
    medium = medium_empty = 0
    for index in range(count):
        tally = tallies[index]
        spaces, empty = components.spaces_in(tally), components.empty_in(tally)
        houses = components.houses_in(tally)
        medium += spaces >= mediums[0]
        medium_empty += empty >= mediums[1]
        fewest, most = min(fewest, houses), max(most, houses)
        if len(parts):
            parts[row, index, 0], parts[row, index, 1], parts[row, index, 2] = spaces, empty, houses
    out.neighborhoods, out.medium_neighborhoods, out.medium_empty_neighborhoods = count, medium, medium_empty
    out.min_houses_per_neighborhood, out.max_houses_per_neighborhood = fewest, most


@helper
def _measure_plugins(
    plugins: Array, board: Array, faces: Array, grid: Record, state: Record, out: Array
) -> None:
    for index in range(len(plugins)):
        lowest = highest = -1
        for part in range(plugin_values(plugins[index], board, faces, grid, state)):
            value = signed(state.values[part])
            lowest, highest = min(lowest, value) if part else value, max(highest, value)
        out[index, 0], out[index, 1] = lowest, highest


@kernel
def measure(
    maps: Array,
    faces: Array,
    grids: Array,
    mediums: Array,
    plugins: Array,
    board: Array,
    states: Array,
    out: Array,
    plugged: Array,
    neighborhoods: Array,
    systems: Array,
) -> None:
    """Fills `out`, but for the verdict. `mediums` holds the thresholds for spaces, empty spaces and routes.

    `plugged[map, plugin]` gets its lowest and highest value. Unless they are empty, `neighborhoods[map, i]`
    gets spaces, empty spaces and houses, and `systems[map, i]` routes, houses and drinks.
    """
    grid, state = grids[0], states[0]
    for row in range(len(maps)):
        state.totals = load(maps, row, board, faces)
        _measure_totals(state.totals, out[row])
        components.find_systems(board, faces, grid, state)
        components.lay_access(board, faces, grid, state)
        _measure_systems(grid, state, mediums[2], out[row], systems, row)
        components.find_neighborhoods(board, faces, grid, state)
        components.tally_neighborhoods(board, faces, grid, state)
        count = components.list_tallies(board, faces, grid, state)
        _measure_neighborhoods(state.listed, count, mediums, out[row], neighborhoods, row)
        _measure_plugins(plugins, board, faces, grid, state, plugged[row])


@kernel
def first_repeat(maps: Array, last_seen: Array) -> int:
    """The flat index of the first cell whose tile its map has already used, or -1. `last_seen` is scratch."""
    cells: int = maps.shape[1]
    for row in range(len(maps)):
        for cell in range(cells):
            if maps[row, cell] >= 0:
                tile = tile_of(maps[row, cell])
                if last_seen[tile] == row:
                    return row * cells + cell
                last_seen[tile] = row
    return -1


@helper
def _spread(passable: Array, bridges: Array, columns: int, group: Array) -> bool:
    """Grows a group by a step in each cell, and says whether it changed."""
    cells, changed = len(passable), False
    for cell in range(cells):
        upright, level = group[UPRIGHT, cell], group[LEVEL, cell]
        taller = upright | upright << _SIZE | upright >> _SIZE
        wider = level | (level & ~_RIGHT) << 1 | (level & ~_LEFT) >> 1
        if cell >= columns:
            taller |= group[UPRIGHT, cell - columns] >> _DOWN
        if cell + columns < cells:
            taller |= (group[UPRIGHT, cell + columns] & _TOP) << _DOWN
        if cell % columns > 0:
            wider |= (group[LEVEL, cell - 1] & _RIGHT) >> _SIZE - 1
        if cell % columns < columns - 1:
            wider |= (group[LEVEL, cell + 1] & _LEFT) << _SIZE - 1
        turning = (taller | wider) & ~bridges[cell]
        group[UPRIGHT, cell] = (taller | turning) & passable[cell]
        group[LEVEL, cell] = (wider | turning) & passable[cell]
        changed |= (group[UPRIGHT, cell] != upright) | (group[LEVEL, cell] != level)
    return changed


@kernel
def flood(passable: Array, bridges: Array, columns: int, groups: Array) -> int:
    """Finds the largest touching groups of the `passable` squares, and returns how many there are.

    They go into `groups[group, layer, cell]`, which must start as zeros. All arrays are int64.
    """
    count = 0
    for cell in range(len(passable)):
        left = passable[cell] & ~bridges[cell]
        for earlier in range(count):
            left &= ~groups[earlier, UPRIGHT, cell]
        while left:
            group = groups[count]
            group[UPRIGHT, cell] = group[LEVEL, cell] = left & -left
            while _spread(passable, bridges, columns, group):
                pass
            left &= ~group[UPRIGHT, cell]
            count += 1
    return count
