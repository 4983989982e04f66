"""The draft of first restaurants under each style of play, and the measures of it."""

import math
from typing import Any

import numba
import numpy as np
from numba import types

from fcm_maps.kernels.bits import Array, Record, lowest_bit, popcount, signed, word
from fcm_maps.kernels.board.plugins import NULL, plugin, plugin_values
from fcm_maps.kernels.intrinsics import instruction
from fcm_maps.kernels.jit import helper, kernel
from fcm_maps.kernels.play import records
from fcm_maps.kernels.play.records import DOORS_A_CELL, FAIRNESS, FAR, HOUSES, SOURCES, STRIDE, STYLES
from fcm_maps.kernels.play.survey import best_door, find_spots, measure_room, survey

_NO_HOUSES = 0.02  # so that drinks and room still rank the starts that reach none
_ILLEGAL = 50  # a start that is no door is as far off as so many points outside the band
_EVEN = 100 + 1e-7  # an exact ratio must not be rounded down by an error in the last bit
# A *rank* is one word: a worth's leading bits, so that rounding errors still tie; the door; the spot.
_FIELD = 10
_FULL = (1 << _FIELD) - 1
_DROPPED = 22


@instruction
def _state_at(_: Any, address: Any) -> Any:
    kind = numba.from_dtype(records.DRAFT_STATE)
    return kind(types.uint64), lambda context, builder, _, args: builder.inttoptr(
        *args, context.get_value_type(kind)
    )


@helper
def tile_taken(state: Record, count: int, cell: int) -> bool:
    taken = False
    for slot in range(count):
        taken |= state.picks[slot].cell == cell
    return taken


@helper
def _stands(state: Record, slot: int, layout: int) -> bool:
    """Puts a restaurant down, if it is on empty squares and clear of the earlier ones."""
    cell, square = (layout >> 2) // DOORS_A_CELL, (layout >> 2) % DOORS_A_CELL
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
        first = state.picks[slot - 1].layout // (4 * DOORS_A_CELL) + 1
    for cell in range(first, last):
        doors = state.picks[slot].doors
        if slot >= count:
            doors = 0 if tile_taken(state, count, cell) else state.cells[cell].doors
        while doors:
            door = DOORS_A_CELL * cell + lowest_bit(word(doors))
            doors &= doors - 1
            for layout in range(max(start, 4 * door), 4 * door + 4):
                if _stands(state, slot, layout):
                    return True
    return False


@helper
def _enough_tiles(state: Record) -> bool:
    """Ask before `_fit`, which would try every way to fill too few."""
    tiles = 0
    for cell in range(state.rows * state.columns):
        tiles += state.cells[cell].doors != 0
    enough: bool = tiles >= state.players
    return enough


@helper
def _fit(state: Record, count: int, players: int) -> Any:
    """Lays out restaurants on the first `count` picks, and on any other tiles for the other players."""
    slot, start = signed(0), signed(0)
    while 0 <= slot < players:
        if _put_down(state, slot, count, start):
            slot, start = slot + 1, 0
        else:
            slot -= 1
            start = state.picks[max(slot, 0)].layout + 1
    return slot == players


@helper
def _raised(amount: float, power: float) -> Any:
    if power == 1:
        return amount
    return math.sqrt(math.sqrt(amount)) if power == 0.25 else amount**power


@helper
def won(state: Record, house: int, pull: float, all_pulls: float) -> Any:
    """What a start's share of a house is worth."""
    return state.value[house] * (state.far + (1 - state.far) * pull) * pull / all_pulls


@helper
def worth(style: Record, houses: float, factor: float) -> Any:
    return _raised(houses + _NO_HOUSES, style.house_power) * factor


@helper
def add_rival(state: Record, count: int) -> None:
    """Adds the pull of pick number `count` on each house to that of the earlier ones. 0 starts afresh."""
    pulled = word(state.picks[word(max(count - 1, 0))].spot)
    for house in range(state.counts[HOUSES]):
        state.rivals[house] = state.rivals[house] + state.pulls[house, pulled] if count else state.unopened


@helper
def offer_houses(state: Record) -> None:
    """What each spot would win, against the rivals so far.

    Division is slow, so the shares are added as fractions: a/b + c/d = (ad + cb) / bd.
    """
    count = state.spot_count + 7 & -8  # whole vectors
    for spot in range(count):
        state.houses[spot], state.divisors[spot] = 0, 1
    for house in range(state.counts[HOUSES]):
        rivals, value = state.rivals[house], state.value[house]
        far, near = value * state.far, value * (1 - state.far)
        for spot in range(count):
            pull, divisor = state.pulls[house, spot], state.divisors[spot]
            state.houses[spot] = state.houses[spot] * (rivals + pull) + (far + near * pull) * pull * divisor
            state.divisors[spot] = divisor * (rivals + pull)
    for spot in range(count):
        state.houses[spot] /= state.divisors[spot]


@helper
def _weigh(state: Record, style: Record) -> None:
    for house in range(state.counts[HOUSES]):
        distances = state.from_target[word(state.counts[SOURCES] + house)]
        for spot in range(state.spot_count):
            state.pulls[house, spot] = style.pull[distances[spot]]
    if style.room_power and not state.room_known:
        measure_room(state)
        state.room_known = True
    for spot in range(state.spot_count):
        state.room_factors[spot] = _raised(1 + state.room[spot], style.room_power) if style.room_power else 1


@helper
def _offer(state: Record, style: Record, index: int) -> None:
    spot = state.spots[word(index)]
    state.factors[word(index)] = style.drinks[word(spot.sources)] * state.room_factors[word(index)]
    state.order[word(index)] = _FULL - DOORS_A_CELL * spot.cell - spot.square << _FIELD | index


@helper
def _reopen(state: Record, index: int, doors: int) -> None:
    """Until a spot's routes are driven, it is offered as if one of them passed every source in range."""
    spot = state.spots[word(index)]
    spot.open, spot.square, spot.sources = doors, lowest_bit(word(doors)), state.in_range[word(index)]
    spot.driven = spot.sources < 2


@helper
def _best_spot(state: Record, style: Record) -> int:
    """Or -1, if none is left."""
    top = 0
    for index in range(state.spot_count):
        bits = np.float64(worth(style, state.houses[index], state.factors[index])).view(np.int64)
        top = max(top, bits + (1 << _DROPPED - 1) >> _DROPPED << _DROPPED | state.order[index])
    return top & _FULL if top >> _DROPPED else -1


@helper
def _pick(state: Record, style: Record, count: int) -> bool:
    """Adds the best door that is open, unless this pick is given. False if there is none."""
    picked, is_given = state.picks[word(count)], count < state.given
    while not is_given or picked.sources < 0:
        index = picked.spot if is_given else _best_spot(state, style)
        if index < 0:
            return False
        spot = state.spots[word(index)]
        if spot.driven and not is_given:
            picked.spot, picked.cell = index, spot.cell
            picked.doors, picked.sources = 1 << spot.square, spot.sources
            break
        sources, square = best_door(state, index, picked.doors if is_given else spot.open)
        if is_given:
            picked.sources = sources
        else:
            spot.sources, spot.square, spot.driven = sources, square, True
            _offer(state, style, index)
    return True


@helper
def _draft(state: Record, style: Record) -> bool:
    """Leaves each pick and its worth in `state.picks`, in the order picked. False if there is no room.

    Restaurants are seldom in each other's way, so it first tries without a look at that until the last.
    """
    count, careful = signed(0), False
    while True:
        for index in range(state.spot_count if count == 0 and state.given < state.players else 0):
            if state.spots[index].open != state.spots[index].doors:
                _reopen(state, index, state.spots[index].doors)
            _offer(state, style, index)
        add_rival(state, count)
        if count == state.players:
            break
        if count >= state.given:
            offer_houses(state)
        picked = state.picks[word(count)]
        while True:
            if not _pick(state, style, count):
                return False
            fits = not (careful or count + 1 == state.players) or _fit(state, count + 1, state.players)
            if fits or not careful:
                break
            if count < state.given:
                return False
            doors = state.spots[picked.spot].open & ~picked.doors
            _reopen(state, picked.spot, doors)
            _offer(state, style, picked.spot)
            state.factors[picked.spot] *= doors != 0
        for index in range(state.cells[picked.cell].first_spot, state.cells[picked.cell + 1].first_spot):
            state.factors[word(index)] = 0
        count, careful = count + 1 if fits else 0, careful or not fits
    for slot in range(count):
        picked, houses = state.picks[slot], 0.0
        for house in range(state.counts[HOUSES]):
            houses += won(state, house, state.pulls[house, word(picked.spot)], state.rivals[house])
        picked.factor = style.drinks[word(picked.sources)] * state.room_factors[word(picked.spot)]
        picked.houses, picked.worth = houses, worth(style, houses, picked.factor)
    return True


@helper
def _note_seats(state: Record, style: int) -> None:
    least, most, total, drafted = np.inf, 0.0, 0.0, state.drafted
    for slot in range(state.players):
        worth = state.picks[slot].worth
        least, most, total = min(least, worth), max(most, worth), total + worth
    drafted.measures[FAIRNESS] = min(_EVEN * least / most, drafted.measures[FAIRNESS])
    for slot in range(state.players):
        tenths = int(np.rint(1000 * state.picks[slot].worth / (total / state.players)))
        drafted.tenths[style, slot] = tenths
        state.extremes[0], state.extremes[1] = min(tenths, state.extremes[0]), max(tenths, state.extremes[1])


@helper
def _note_contests(state: Record) -> None:
    """Of a usual game. A house's contenders are the nearest starts, and those one border further."""
    drafted, sources = state.drafted, state.counts[SOURCES]
    unreached = contested = rivalled = 0
    for house in range(state.counts[HOUSES]):
        distances, nearest, contenders = state.from_target[word(sources + house)], signed(FAR), 0
        for slot in range(state.players):
            nearest = min(nearest, signed(distances[word(state.picks[slot].spot)]))
        for slot in range(state.players):
            contenders |= (distances[word(state.picks[slot].spot)] <= min(nearest + 1, FAR - 1)) << slot
        drafted.contenders[house], is_contested = contenders, contenders & contenders - 1 != 0
        unreached, contested = unreached + (contenders == 0), contested + is_contested
        rivalled |= contenders * is_contested
    fewest = fewest_kinds = sources
    for slot in range(state.players):
        picked, kinds = state.picks[slot], 0
        for source in range(sources):
            in_range = state.from_target[source, word(picked.spot)] <= state.cart_range
            kinds |= in_range << state.drink_of[source]
        drafted.sources[slot], drafted.kinds[slot] = picked.sources, kinds
        fewest, fewest_kinds = min(fewest, picked.sources), min(fewest_kinds, popcount(word(kinds)))
        drafted.entrance[slot], drafted.corner[slot] = picked.entrance, picked.corner
    drafted.measures[records.UNREACHED], drafted.measures[records.CONTESTED] = unreached, contested
    drafted.measures[records.LONE_SEATS] = state.players - popcount(word(rivalled))
    drafted.measures[records.SEAT_DRINKS], drafted.measures[records.SEAT_KINDS] = fewest, fewest_kinds


@helper
def _begin(state: Record) -> None:
    """Forgets the last map, and makes the given starts the first picks."""
    find_spots(state)
    state.faults = state.surveyed = state.room_known = state.drafts = 0
    state.drafted.measures[FAIRNESS], state.extremes[0], state.extremes[1] = 100, 1000, 1000
    for slot in range(state.given):
        picked, door = state.picks[slot], state.given_doors[state.drafted.turn, slot]
        picked.cell, picked.sources = door // DOORS_A_CELL, -1
        picked.doors = state.cells[picked.cell].doors & 1 << door % DOORS_A_CELL
        picked.spot = state.cells[picked.cell].first_spot
        while picked.doors and not state.spots[picked.spot].doors & picked.doors:
            picked.spot += 1
        state.faults += picked.doors == 0


@plugin(records.QUESTION, reads="tiles")
def draft_measure(board: Array, faces: Array, grid: Record, counted: Record, question: Record) -> Any:
    """Answers any question about the draft, with only the work that earlier ones about this map left undone.

    A style can only make a map less fair, so the next is not drafted once the answer is refused anyway.
    """
    state, asks, is_new = _state_at(question.state), question.asks, False
    for cell in range(state.rows * state.columns):
        is_new |= state.board[cell] != board[cell]
        state.board[cell] = board[cell]
    if is_new:
        _begin(state)
    if asks == records.LEGAL and not state.faults:
        return _ILLEGAL * (not (_enough_tiles(state) and _fit(state, state.given, state.players)))
    while not state.faults:
        if state.drafts:
            if asks == records.BAND_MISS:
                tenths = max(question.band[0] - state.extremes[0], state.extremes[1] - question.band[1], 0)
                value = (tenths + 9) // 10
                is_settled = 0 < counted.too_high <= value
            else:
                value = signed(state.drafted.measures[asks])
                is_settled = asks != FAIRNESS or value < counted.too_low
            is_of_drinks = asks >= records.SEAT_DRINKS and asks <= records.SEAT_KINDS
            for slot in range(state.players if is_of_drinks else 0):
                # The fewest alone would not show an annealer that one of two poor seats got better.
                kinds = popcount(word(state.drafted.kinds[slot]))
                own = signed(state.drafted.sources[slot]) if asks == records.SEAT_DRINKS else kinds
                counted.excess += max(counted.floor - own, 0)
            if is_settled or state.drafts == STYLES:
                return value
        if not state.surveyed:
            survey(state)
            state.surveyed, state.weighed = True, -1
        style = -state.drafts % STYLES  # the long game is the second, as it refuses the most maps
        if state.weighed != style:
            _weigh(state, state.styles[style])
            state.weighed = style
        if not _draft(state, state.styles[style]):
            state.faults = 1
            break
        _note_seats(state, style)
        if style == records.USUAL_GAME:
            _note_contests(state)
        state.drafts += 1
    return NULL if asks < records.BAND_MISS else _ILLEGAL * state.faults


@helper
def ask(link: Any, board: Array) -> Any:
    """Calls `draft_measure` through a pointer, so that no other kernel has to compile the draft again."""
    entries, faces, grids, counted = link
    plugin_values(entries[0], board, faces, grids[0], counted[0])
    return counted[0].values[0]


@kernel
def draft_maps(link: Any, boards: Array, states: Array, results: Array) -> None:
    for index in range(len(boards)):
        is_null = ask(link, boards[index]) == NULL
        results[index] = states[0].drafted
        if is_null:
            results[index].measures[FAIRNESS] = NULL
