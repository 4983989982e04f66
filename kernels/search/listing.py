"""Lists every map that meets the limits: first the road patterns, then the tiles that have them.

Roads alone settle most rules, and once they are fixed each tile only adds to counters. So few
branches reach a leaf, where `fits` has the last word.
"""

from typing import Any

from fcm_maps.kernels.bits import ZERO, Array, Record, Word, signed, tile_of, within, word
from fcm_maps.kernels.board import components
from fcm_maps.kernels.board.limits import between, count_medium_systems, fits, store
from fcm_maps.kernels.board.plugins import plugins_miss
from fcm_maps.kernels.board.records import MORE, NODES
from fcm_maps.kernels.intrinsics import VEC8, read_vector, write_vector
from fcm_maps.kernels.jit import helper, kernel

_JUDGING_COST = 8  # in steps of the search, roughly


@helper
def _roads_fit(board: Array, faces: Array, grid: Record, limits: Record, state: Record) -> Any:
    """Checks the rules that depend on roads alone. If they hold, the tallies are left empty."""
    if not between(components.find_systems(board, faces, grid, state), limits.road_systems):
        return False
    if not between(count_medium_systems(state, limits), limits.medium_road_systems):
        return False
    state.totals = ZERO
    for cell in range(grid.cells):
        state.totals += faces[board[cell]].totals
    if not between(components.find_neighborhoods(board, faces, grid, state), limits.neighborhoods):
        return False
    components.tally_neighborhoods(board, faces, grid, state)
    flags = components.count_flags(board, faces, grid, state, limits.neighborhood_bias[0])
    for label in range(NODES):
        state.tallies[label] = ZERO
    return between(components.spaces_in(flags), limits.medium_neighborhoods)


@helper
def _add_houses(state: Record, cell: Word, face: Record, sign: int) -> Word:
    """Adds a tile's houses to its neighborhoods, or takes them out. Returns the most in any of those."""
    most = ZERO
    for corner in range(4):
        label = state.nodes[cell, corner]
        state.tallies[label] += word(components.houses_in(face.tallies[corner]) * sign)
        most = max(most, state.tallies[label])
    return most


@helper
def _sites_within_caps(
    cursor: Record, step: int, face: Record, base: Word, grid: Record, state: Record
) -> bool:
    """Adds a tile's first vector of sites. Leaving out the rest, and neighbors' roads, can only count low."""
    planes = cursor.planes[step + 1]
    write_vector(
        planes, VEC8, read_vector(cursor.planes[step], VEC8) | read_vector(face.planes, VEC8) << base
    )
    planes[VEC8 + word(MORE)] = ZERO
    for index in range(state.system_count):
        houses, drinks = components.count_houses_and_drinks(state.systems[index], planes, grid)
        if houses > cursor.caps[0] or drinks > cursor.caps[1]:
            return False
    return True


@helper
def _next_pattern(cursor: Record, step: int, cell_choices: Record, tile_moves: Array, board: Array) -> bool:
    cell, index = cursor.order[step], signed(cursor.pattern_at[step])
    previous = -1
    if index >= 0:
        tile_move = tile_moves[cell_choices.choices[cell, index]]
        cursor.supply[tile_move.family] += 1
        previous = signed(tile_move.pattern)
    for candidate in range(index + 1, cell_choices.choice_count[cell]):
        tile_move = tile_moves[cell_choices.choices[cell, candidate]]
        if tile_move.pattern != previous and cursor.supply[tile_move.family]:
            cursor.supply[tile_move.family] -= 1
            cursor.pattern_at[step], board[cell] = candidate, cell_choices.choices[cell, candidate]
            return True
    cursor.pattern_at[step] = -1
    return False


@helper
def _next_tile(
    cursor: Record,
    step: int,
    cell_choices: Record,
    tile_moves: Array,
    board: Array,
    faces: Array,
    grid: Record,
    limits: Record,
    state: Record,
) -> bool:
    cell, index = word(cursor.order[step]), signed(cursor.tile_at[step])
    totals_before, caps = cursor.totals_before, cursor.caps
    if index >= 0:
        cursor.used[tile_of(board[cell])] = False
        _add_houses(state, cell, faces[board[cell]], signed(-1))
    pattern = tile_moves[board[cell]].pattern
    for candidate in range(max(index + 1, signed(cursor.pattern_at[step])), cell_choices.choice_count[cell]):
        choice = cell_choices.choices[cell, candidate]
        if tile_moves[choice].pattern != pattern:
            break
        cursor.work += 1
        face = faces[choice]
        totals = totals_before[step] + face.totals
        if cursor.used[tile_of(choice)] or not within(totals, cursor.totals_floor[step], limits.totals[1]):
            continue
        if not _sites_within_caps(cursor, step, face, grid.base[cell], grid, state):
            continue
        if _add_houses(state, cell, face, signed(1)) > word(caps[2]):
            _add_houses(state, cell, face, signed(-1))
            continue
        totals_before[step + 1] = totals
        cursor.used[tile_of(choice)] = choice != len(faces) - 1
        cursor.tile_at[step], board[cell] = candidate, choice
        return True
    cursor.tile_at[step] = -1
    return False


@kernel
def list_maps(
    until: int,
    plugins_work: int,
    cursors: Array,
    faces: Array,
    grids: Array,
    all_limits: Array,
    all_choices: Array,
    tile_moves: Array,
    plugins: Array,
    board: Array,
    states: Array,
    out: Array,
) -> int:
    """Goes on until the cursor's work reaches `until` or `out` is full. Returns how many maps it wrote.

    `cursors`, `board` and the two `states` carry the search from one call to the next.
    """
    cursor, grid, limits, cell_choices = cursors[0], grids[0], all_limits[0], all_choices[0]
    cells, level, found = grid.cells, cursor.level, 0
    while level >= 0 and cursor.work < until and found < len(out):
        cursor.work += 1
        if level < cells:
            if not _next_pattern(cursor, level, cell_choices, tile_moves, board):
                level -= 1
            elif level < cells - 1:
                level += 1
            else:
                cursor.work += _JUDGING_COST
                level += _roads_fit(board, faces, grid, limits, states[0])
        elif not _next_tile(
            cursor, level - cells, cell_choices, tile_moves, board, faces, grid, limits, states[0]
        ):
            level -= 1
        elif level < 2 * cells - 1:
            level += 1
        else:
            cursor.work += _JUDGING_COST
            store(board, faces, out, found)
            if fits(cursor.totals_before[cells], board, faces, grid, limits, states[1]):
                cursor.work += plugins_work
                found += plugins_miss(plugins, board, faces, grid, states[1], 0.0, 0.0) == 0
    cursor.level = level
    return found
