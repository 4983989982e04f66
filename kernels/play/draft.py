"""The draft of first restaurants, and a map's verdict after it under every style of play."""

import math
from typing import Any

import numpy as np

from fcm_maps.kernels.bits import Array, Record, lowest_bit, word
from fcm_maps.kernels.board.plugins import NULL, plugin, plugin_values
from fcm_maps.kernels.jit import helper, kernel
from fcm_maps.kernels.play.records import (
    DRAFT_STATE,
    FAIRNESS,
    HOUSES,
    LEGAL,
    SOURCES,
    STRIDE,
    cell_and_square,
    door_at,
)
from fcm_maps.kernels.play.survey import best_door, find_spots, survey


@helper
def tile_taken(state: Record, count: int, cell: int) -> bool:
    taken = False
    for slot in range(count):
        taken |= state.picks[slot].cell == cell
    return taken


@helper
def _stands(state: Record, slot: int, layout: int) -> bool:
    """Puts a restaurant down, if it is on empty squares and clear of the earlier ones."""
    cell, square = cell_and_square(layout >> 2)
    entrance = state.cells[word(cell)].corner + STRIDE * (square // 5) + square % 5
    corner = entrance - (layout & 1) - STRIDE * (layout >> 1 & 1)
    clear: bool = state.blocks[word(corner // STRIDE)] >> corner % STRIDE & 1 == 1
    for other in range(slot):
        gap = abs(corner - state.picks[other].corner)
        clear &= (gap > 1) & (abs(gap - STRIDE) > 1)
    placed = state.picks[word(slot)]
    placed.layout, placed.entrance, placed.corner = layout, entrance, corner
    return clear


@helper
def _put_down(state: Record, slot: int, count: int, start: int) -> bool:
    """Tries a restaurant's layouts from `start` on: at its pick, or on a later tile than the last one's."""
    first, last = 0, state.rows * state.columns
    if slot < count:
        first, last = state.picks[slot].cell, state.picks[slot].cell + 1
    elif slot > count:
        first = cell_and_square(state.picks[slot - 1].layout >> 2)[0] + 1
    for cell in range(first, last):
        doors = state.picks[slot].doors
        if slot >= count:
            doors = 0 if tile_taken(state, count, cell) else state.cells[cell].doors
        while doors:
            door = door_at(cell, lowest_bit(word(doors)))
            doors &= doors - 1
            for layout in range(max(start, 4 * door), 4 * door + 4):
                if _stands(state, slot, layout):
                    return True
    return False


@helper
def enough_tiles(state: Record) -> bool:
    """Ask before `fit`, which would try every way to fill too few."""
    tiles = 0
    for cell in range(state.rows * state.columns):
        tiles += state.cells[cell].doors != 0
    enough: bool = tiles >= state.players
    return enough


@helper
def fit(state: Record, count: int, players: int) -> bool:
    """Lays out restaurants on the first `count` picks, and on any other tiles for the other players."""
    slot = start = 0
    while 0 <= slot < players:
        if _put_down(state, slot, count, start):
            slot, start = slot + 1, 0
        else:
            slot -= 1
            start = state.picks[max(slot, 0)].layout + 1
    return slot == players


_NO_HOUSES = 0.02  # so that drinks and room still rank the starts that reach none


@helper
def _raised(amount: float, power: float) -> Any:
    if power == 0:
        return 1.0
    if power == 1:
        return amount
    return math.sqrt(math.sqrt(amount)) if power == 0.25 else amount**power


@helper
def weigh(state: Record, style: Record) -> None:
    """Begins a style's forecast, with nobody placed."""
    first = state.counts[SOURCES]
    for house in range(state.counts[HOUSES]):
        state.rivals[house] = state.unopened
        for spot in range(state.spot_count):
            state.pulls[house, spot] = style.pull[state.from_spot[spot, word(first + house)]]
    for spot in range(state.spot_count):
        state.room_factors[spot] = _raised(1 + state.room[spot], style.room_power)


@helper
def won(state: Record, house: int, pull: float, all_pulls: float) -> Any:
    """What a start's share of a house is worth."""
    return state.value[house] * (state.far + (1 - state.far) * pull) * pull / all_pulls


@helper
def factor_of(state: Record, style: Record, spot: int, sources: int) -> Any:
    return style.drinks[word(sources)] * state.room_factors[word(spot)]


@helper
def worth(style: Record, houses: float, factor: float) -> Any:
    return _raised(houses + _NO_HOUSES, style.house_power) * factor


@helper
def add_rival(state: Record, spot: int) -> None:
    for house in range(state.counts[HOUSES]):
        state.rivals[house] += state.pulls[house, word(spot)]


@helper
def offer_houses(state: Record) -> None:
    """What each spot would win, against the rivals so far."""
    count = state.spot_count + 7 & -8  # whole vectors
    for spot in range(count):
        state.houses[spot] = 0
    for house in range(state.counts[HOUSES]):
        for spot in range(count):
            pull = state.pulls[house, spot]
            state.houses[spot] += won(state, house, pull, state.rivals[house] + pull)


@helper
def appraise(state: Record, style: Record, count: int) -> None:
    """The worth of the first `count` picks, which must be all the rivals."""
    for slot in range(count):
        picked, houses = state.picks[slot], 0.0
        for house in range(state.counts[HOUSES]):
            houses += won(state, house, state.pulls[house, word(picked.spot)], state.rivals[house])
        picked.factor = factor_of(state, style, picked.spot, picked.sources)
        picked.houses, picked.worth = houses, worth(style, houses, picked.factor)


# A *rank* is one word: a worth's leading bits, so that rounding errors still tie; the door; the spot.
_FIELD = 10
_FULL = (1 << _FIELD) - 1
_DROPPED = 22


@helper
def seat_given(board: Array, state: Record) -> int:
    """Makes the given starts the first picks. Returns how many are no door, or 1 if not all players fit."""
    find_spots(board, state)
    faults = 0
    for slot in range(state.given):
        picked = state.picks[slot]
        picked.cell, square = cell_and_square(state.given_doors[state.drafted.turn, slot])
        picked.doors = state.cells[picked.cell].doors & 1 << square
        picked.spot = state.cells[picked.cell].first_spot
        while picked.doors and not state.spots[picked.spot].doors & picked.doors:
            picked.spot += 1
        faults += picked.doors == 0
    return faults or int(not (enough_tiles(state) and fit(state, state.given, state.players)))


@helper
def prepare(state: Record) -> None:
    """What the drafts of all styles share. Follows `seat_given`."""
    survey(state)
    for slot in range(state.given):
        picked = state.picks[slot]
        picked.sources = best_door(state, state.spots[picked.spot], picked.doors)[0]


@helper
def _offer(state: Record, style: Record, index: int) -> None:
    """Until a spot's routes are driven, it is offered as if one of them passed every source in range."""
    spot = state.spots[word(index)]
    known = spot.driven == spot.open
    factor = factor_of(state, style, index, spot.sources if known else spot.in_range)
    door = door_at(spot.cell, spot.square if known else lowest_bit(word(spot.open)))
    state.factors[word(index)] = factor if spot.open else 0
    state.order[word(index)] = (_FULL - door & _FULL) << _FIELD | index


@helper
def _best_spot(state: Record, style: Record) -> int:
    top = 0
    for index in range(state.spot_count):
        bits = np.float64(worth(style, state.houses[index], state.factors[index])).view(np.int64)
        top = max(top, bits + (1 << _DROPPED - 1) >> _DROPPED << _DROPPED | state.order[index])
    return top & _FULL


@helper
def _pick(state: Record, style: Record, count: int, careful: bool) -> None:
    """Adds the best door; if `careful`, the best that leaves room for everyone. There must be one."""
    offer_houses(state)
    while True:
        index = _best_spot(state, style)
        spot, picked = state.spots[word(index)], state.picks[count]
        if spot.driven != spot.open:
            spot.sources, spot.square = best_door(state, spot, spot.open)
            spot.driven = spot.open
        else:
            picked.spot, picked.cell = index, spot.cell
            picked.doors, picked.sources = 1 << spot.square, spot.sources
            if not careful or fit(state, count + 1, state.players):
                return
            spot.open &= ~picked.doors
        _offer(state, style, index)


@helper
def draft(state: Record, style: Record) -> None:
    """Leaves each player's pick and its worth in `state.picks`, in the order picked.

    Restaurants are seldom in each other's way, so it first tries without a look at that.
    """
    careful = False
    while True:
        weigh(state, style)
        for index in range(state.spot_count):
            state.spots[index].open = state.spots[index].doors
            _offer(state, style, index)
        for count in range(state.players):
            if count >= state.given:
                _pick(state, style, count, careful)
            picked = state.picks[count]
            add_rival(state, picked.spot)
            for index in range(state.cells[picked.cell].first_spot, state.cells[picked.cell + 1].first_spot):
                state.factors[word(index)] = 0
        if fit(state, state.players, state.players):
            break
        careful = True
    appraise(state, style, state.players)


_ILLEGAL = 50  # a start that is no door is as far off as so many points outside the band
_EVEN = 100 + 1e-7  # an exact ratio must not be rounded down by an error in the last bit


@helper
def _note(state: Record, style: int) -> int:
    """Records the draft just made. Returns how many tenths the furthest seat lies outside the band."""
    least, most, total, drafted = np.inf, 0.0, 0.0, state.drafted
    for slot in range(state.players):
        worth = state.picks[slot].worth
        least, most, total = min(least, worth), max(most, worth), total + worth
    drafted.fairness = min(_EVEN * least / most, drafted.fairness)
    miss = 0
    for slot in range(state.players):
        picked = state.picks[slot]
        tenths = drafted.tenths[style, slot] = int(np.rint(1000 * picked.worth / (total / state.players)))
        drafted.entrance[slot], drafted.corner[slot] = picked.entrance, picked.corner
        miss = max(miss, state.band[0] - tenths, tenths - state.band[1])
    return miss


@plugin(DRAFT_STATE, reads="tiles")
def verdict(board: Array, faces: Any, grid: Any, counted: Any, state: Record) -> int:
    """Answers `state.question`. One kernel serves them all, as it is slow to compile.

    That is the fairness, or how many points the furthest seat lies outside the band, or only whether
    the given starts are legal and all players have room, which 0 always needs.
    """
    faults = seat_given(board, state)
    state.drafted.fairness = NULL if faults else 100
    if faults or state.question == LEGAL:
        return NULL if state.question == FAIRNESS else _ILLEGAL * faults
    prepare(state)
    miss, style = 0, state.style_count
    while style:  # the first comes last, so that its picks stay
        style -= 1
        draft(state, state.styles[style])
        miss = max(miss, _note(state, style))
    answer: int = state.drafted.fairness if state.question == FAIRNESS else (miss + 9) // 10
    return answer


@kernel
def draft_maps(boards: Array, entry: Array, unused: Any, states: Array, results: Array) -> None:
    """Calls `verdict` through its `entry` in a table of plugins. It has no use for what the others read."""
    faces, grids, counted = unused
    for index in range(len(boards)):
        plugin_values(entry[0], boards[index], faces, grids[0], counted[0])
        results[index] = states[0].drafted
