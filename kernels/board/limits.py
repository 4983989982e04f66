"""Judges one map by the limits: whether it meets them, and if not, how far off it is.

That distance is its *energy*: the sum of each rule's distance from its range, in every part.
"""

from typing import Any

from fcm_maps.kernels.bits import BYTE, ZERO, Array, Record, Word, popcount, signed, within, word
from fcm_maps.kernels.board import components
from fcm_maps.kernels.board.plugins import plugins_miss
from fcm_maps.kernels.board.records import CLOSED
from fcm_maps.kernels.intrinsics import VEC8, negatives, read_vector
from fcm_maps.kernels.jit import helper, kernel

_SYSTEM_WEIGHT = 2  # one more road system is harder to come by than one more of anything else


@helper
def between(count: int, bounds: Array) -> Any:
    return (bounds[0] <= count) & (count <= bounds[1])


@helper
def load(maps: Array, index: int, board: Array, faces: Array) -> Word:
    """Copies one of `maps` to `board`, and returns its totals."""
    totals = ZERO
    for cell in range(maps.shape[1]):
        face = maps[index, cell]
        board[cell] = face if face >= 0 else len(faces) - 1
        totals += faces[board[cell]].totals
    return totals


@helper
def store(board: Array, faces: Array, maps: Array, index: int) -> None:
    for cell in range(maps.shape[1]):
        face = signed(board[cell])
        maps[index, cell] = face if face < len(faces) - 1 else -1


@helper
def totals_fit(totals: Word, limits: Record) -> Any:
    return within(totals, limits.totals[0], limits.totals[1])


@helper
def access_fits(planes: Array, totals: Word, grid: Record, limits: Record, state: Record) -> Any:
    house_limits = limits.houses_per_road_system[components.houses_of(totals)]
    drink_limits = limits.drinks_per_road_system[components.drinks_of(totals)]
    outside = first = ZERO
    while state.systems[first]:
        systems = read_vector(state.systems, first)
        houses, drinks = components.count_houses_and_drinks(systems, planes, grid)
        room = (
            houses - house_limits[0]
            | house_limits[1] - houses
            | drinks - drink_limits[0]
            | drink_limits[1] - drinks
        )
        outside |= negatives(room & ZERO - systems)  # minus a system is negative; minus the padding is not
        first += VEC8
    return outside == ZERO


@helper
def flags_fit(flags: Word, neighborhoods: int, limits: Record) -> Any:
    return (
        between(components.spaces_in(flags), limits.medium_neighborhoods)
        & between(components.empty_in(flags), limits.medium_empty_neighborhoods)
        & components.all_houses_fit(flags, neighborhoods)
    )


@helper
def count_medium_systems(state: Record, limits: Record) -> int:
    count, first = 0, ZERO
    while state.systems[first]:
        systems = read_vector(state.systems, first)
        routes = components.count_routes(state, systems)
        count += popcount(negatives(limits.medium_routes - 1 - routes & ZERO - systems))
        first += VEC8
    return count


@helper
def fits(totals: Word, board: Array, faces: Array, grid: Record, limits: Record, state: Record) -> Any:
    """Checks every fused count. If they all hold, `state` describes the map."""
    state.totals = totals
    if not totals_fit(totals, limits):
        return False
    if not between(components.find_systems(board, faces, grid, state), limits.road_systems):
        return False
    components.lay_access(board, faces, grid, state)
    if not access_fits(state.planes, totals, grid, limits, state):
        return False
    if not between(count_medium_systems(state, limits), limits.medium_road_systems):
        return False
    neighborhoods = components.find_neighborhoods(board, faces, grid, state)
    if not between(neighborhoods, limits.neighborhoods):
        return False
    components.tally_neighborhoods(board, faces, grid, state)
    bias = limits.neighborhood_bias[components.houses_of(totals)]
    flags = components.count_flags(board, faces, grid, state, bias)
    return flags_fit(flags, neighborhoods, limits)


@helper
def _outside(count: int, bounds: Array) -> Any:
    return max(signed(bounds[0]) - count, 0) + max(count - signed(bounds[1]), 0)


@helper
def _totals_miss(totals: Word, limits: Record) -> int:
    miss = 0
    for shift in range(0, 0 if totals_fit(totals, limits) else signed(CLOSED), 8):
        count = signed(totals >> word(shift) & BYTE)
        miss += max(signed(limits.totals[0] >> word(shift) & BYTE) - count, 0)
        miss += max(count - signed(limits.totals[1] >> word(shift) & BYTE), 0)
    return miss


@helper
def _access_miss(board: Array, faces: Array, grid: Record, limits: Record, state: Record) -> Any:
    components.lay_access(board, faces, grid, state)
    miss = _outside(count_medium_systems(state, limits), limits.medium_road_systems)
    for index in range(state.system_count):
        houses, drinks = components.count_houses_and_drinks(state.systems[index], state.planes, grid)
        miss += _outside(houses, limits.houses_per_road_system[components.houses_of(state.totals)])
        miss += _outside(drinks, limits.drinks_per_road_system[components.drinks_of(state.totals)])
    return miss


@helper
def _tallies_miss(board: Array, faces: Array, grid: Record, limits: Record, state: Record) -> Any:
    components.tally_neighborhoods(board, faces, grid, state)
    total = components.houses_of(state.totals)
    flags = components.count_flags(board, faces, grid, state, limits.neighborhood_bias[total])
    miss = _outside(components.spaces_in(flags), limits.medium_neighborhoods)
    miss += _outside(components.empty_in(flags), limits.medium_empty_neighborhoods)
    if not components.all_houses_fit(flags, state.neighborhood_count):
        for index in range(components.list_tallies(board, faces, grid, state)):
            miss += _outside(components.houses_in(state.listed[index]), limits.houses_per_neighborhood[total])
    return miss


@helper
def energy(
    totals: Word,
    board: Array,
    faces: Array,
    grid: Record,
    limits: Record,
    plugins: Array,
    state: Record,
    ceiling: float,
) -> float:
    """0 only if every limit holds. Cheap stages come first, and it stops short once above `ceiling`."""
    state.totals = totals
    miss = float(_totals_miss(totals, limits))
    if miss <= ceiling:
        systems = components.find_systems(board, faces, grid, state)
        miss += _SYSTEM_WEIGHT * _outside(systems, limits.road_systems)
    if miss <= ceiling:
        miss += _outside(components.find_neighborhoods(board, faces, grid, state), limits.neighborhoods)
    if miss <= ceiling:
        miss += _access_miss(board, faces, grid, limits, state)
    if miss <= ceiling:
        miss += _tallies_miss(board, faces, grid, limits, state)
    if miss <= ceiling:
        miss = plugins_miss(plugins, board, faces, grid, state, ceiling, miss)
    return miss


@kernel
def energies(
    maps: Array,
    ceiling: float,
    faces: Array,
    grids: Array,
    limits: Array,
    plugins: Array,
    board: Array,
    states: Array,
    out: Array,
) -> None:
    for row in range(len(maps)):
        totals = load(maps, row, board, faces)
        out[row] = energy(totals, board, faces, grids[0], limits[0], plugins, states[0], ceiling)
