"""What a map offers: where restaurants can stand, how far everything is from there, and the drinks."""

from typing import Any

import numpy as np
from numba import types

from fcm_maps.kernels.bits import ONE, ZERO, Record, Word, lowest_bit, pick, popcount, signed, word
from fcm_maps.kernels.intrinsics import I8, I64, instruction, splat, vector_at
from fcm_maps.kernels.jit import helper
from fcm_maps.kernels.play.records import ACROSS, BLOCK, FAR, HOUSES, MARGIN, SOURCES, STRIDE, USUAL_GAME
from fcm_maps.tiles.bitboard import ALL, RIMS

_NOT_EAST, _NOT_WEST = ALL - sum(RIMS[1]), ALL - sum(RIMS[3])
_ACROSS = np.array(ACROSS)
_BOTH_WAYS = 1 << 32 | 1  # times a set of squares, as a cell's `gates`
_SOUTH_OR_WEST = sum(RIMS[2]) | sum(RIMS[3]) << 32
_FROM_A_DOOR = 4  # as the side that a leg comes from


def _each(builder: Any, value: Any) -> Any:
    return splat(builder, builder.trunc(value, I8), BLOCK)


@instruction
def _shorten(_: Any, row: Any, other: Any, first: Any, extra: Any) -> Any:
    """Lowers each distance of a block to the other row's plus `extra`, if less. Says whether any was."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = vector_at(context, builder, row, args[0], args[2], BLOCK)
        old = builder.load(address, align=1)
        new = builder.load(vector_at(context, builder, other, args[1], args[2], BLOCK), align=1)
        new = builder.add(new, _each(builder, args[3]))
        shorter = builder.icmp_unsigned("<", new, old)
        builder.store(builder.select(shorter, new, old), address, align=1)
        return builder.icmp_unsigned("!=", builder.bitcast(shorter, I64), I64(0))

    return types.boolean(row, other, types.int64, types.int64), emit


@instruction
def _at_most(_: Any, row: Any, first: Any, limit: Any) -> Any:
    """A bit for each distance of a block that is at most `limit`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        distances = builder.load(vector_at(context, builder, row, args[0], args[1], BLOCK), align=1)
        return builder.bitcast(builder.icmp_unsigned("<=", distances, _each(builder, args[2])), I64)

    return types.uint64(row, types.int64, types.int64), emit


@instruction
def _clear(_: Any, row: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(
            _each(builder, I64(FAR)), vector_at(context, builder, row, args[0], args[1], BLOCK), align=1
        )

    return types.void(row, types.int64), emit


@helper
def _around(squares: int) -> int:
    return (squares & _NOT_EAST) << 1 | (squares & _NOT_WEST) >> 1 | squares << 5 & ALL | squares >> 5


@helper
def _stand_upright(state: Record) -> None:
    """Turns the board the way that reads first. Ties are broken on that, so its facing cannot matter."""
    for turn in range(state.turn_count):
        is_first = turn == 0
        for index in range(state.rows * state.columns):
            face = state.turned[word(state.board[word(state.came_from[turn, index])]), state.quarters[turn]]
            if not is_first and face > state.cells[index].face:
                break
            is_first |= face < state.cells[index].face
            state.cells[index].face = face
        if is_first:
            state.drafted.turn = turn


@helper
def _find_blocks(state: Record) -> None:
    for top in range(state.rows):
        for line in range(5):
            empty = 0
            for column in range(state.columns):
                face = state.faces[word(state.cells[top * state.columns + column].face)]
                empty |= (face.empty >> 5 * line & 31) << 5 * column + MARGIN
            state.empty[5 * top + line + MARGIN] = empty
    above = 0
    for row in range(MARGIN, 5 * state.rows + MARGIN):
        pairs = state.empty[word(row)] & state.empty[word(row + 1)]
        blocks = state.blocks[word(row)] = pairs & pairs >> 1
        state.built[word(row)], above = blocks | above | (blocks | above) << 1, blocks


@helper
def _built_on(state: Record, cell: Record) -> int:
    """The cell's part of `state.built`."""
    top, left, squares = cell.corner // STRIDE, cell.corner % STRIDE, 0
    for line in range(5):
        squares |= (state.built[word(top + line)] >> left & 31) << 5 * line
    return squares


@helper
def _add_spots(state: Record, index: int) -> None:
    cell = state.cells[word(index)]
    face, roadside, gates = state.faces[word(cell.face)], 0, 0
    for side in range(4):
        other = state.faces[word(state.cells[word(cell.next[side])].face)]
        cell.piece[4 + side] = 4 * cell.next[side] + (other.piece_at[side ^ 2] & 3)
        cell.touching[side], cell.touching[4 + side] = face.near[side], other.beside[side]
        roadside |= face.near[side] | other.beside[side]
        gates |= other.beside[side] << 32 * (side & 1)
    doors = _built_on(state, cell) & roadside
    cell.doors, cell.gates, cell.first_spot = doors, gates, state.spot_count
    while doors:
        square, alike, access = lowest_bit(word(doors)), doors, 0
        for road in range(8):
            near = cell.touching[road] & ~face.joined[road]
            touches = near >> square & 1
            access |= touches << road
            alike &= near ^ touches - 1  # the squares that touch it too, or do not either
        spot = state.spots[word(state.spot_count)]
        spot.cell, spot.access, spot.doors, spot.open = index, access, alike, 0
        state.spot_count += 1
        doors &= ~alike


@helper
def find_spots(state: Record) -> None:
    _stand_upright(state)
    _find_blocks(state)
    state.spot_count, cells = 0, state.rows * state.columns
    for index in range(cells):
        _add_spots(state, index)
    state.cells[cells].first_spot = state.spot_count


@helper
def _add_stop(cell: Record, squares: int, source: int) -> None:
    stop, bit = cell.stops[word(cell.stop_count)], ONE << word(source & 63)
    stop.squares, stop.low, stop.high = squares, pick(source < 64, bit, ZERO), pick(source < 64, ZERO, bit)
    cell.stop_count += squares != 0
    cell.stop_squares |= squares


@helper
def _list_targets(state: Record) -> None:
    sources = houses = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        cell.stop_count = cell.stop_squares = 0
        sources += state.faces[word(cell.face)].counts[SOURCES]
    source = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        face = state.faces[word(cell.face)]
        for own in range(face.counts[SOURCES] + face.counts[HOUSES]):
            squares, access = signed(face.sites[own]), 0
            for road in range(8):
                access |= (cell.touching[road] & squares != 0) << road
            if own < face.counts[SOURCES]:
                target, state.drink_of[word(source)] = state.targets[word(source)], face.drink_of[own]
                _add_stop(cell, _around(squares) & face.road, source)
                for side in range(4 if access >> 4 else 0):
                    if access >> 4 + side & 1:
                        beyond = 1 << lowest_bit(word(squares)) + _ACROSS[side]
                        _add_stop(state.cells[cell.next[side]], beyond, source)
                source += 1
            else:
                target = state.targets[word(sources + houses)]
                state.value[word(houses)] = state.garden if squares & face.rich else 1.0
                houses += 1
            target.cell, target.access = index, access
    for index in range(state.spot_count):
        target = state.targets[word(sources + houses + index)]
        target.cell, target.access = state.spots[index].cell, state.spots[index].access
    state.counts[SOURCES], state.counts[HOUSES] = sources, houses
    state.all_sources[0] = pick(sources < 64, (ONE << word(sources & 63)) - ONE, ~ZERO)
    state.all_sources[1] = (ONE << word(max(sources - 64, 0))) - ONE


@helper
def _spread(state: Record) -> None:
    """Carries the distances across the borders, down the board and up again until they are settled."""
    spots, links = state.spot_count, 0
    width = spots + state.counts[SOURCES]
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        for first in range(0, width, BLOCK):
            for piece in range(4):
                _clear(state.from_piece[word(4 * index + piece)], first)
        for side in range(1, 3):
            piece = state.faces[word(cell.face)].piece_at[side]
            state.links[word(links), 0], state.links[word(links), 1] = 4 * index + piece, cell.piece[4 + side]
            links += (piece >= 0) & (cell.touching[4 + side] != 0)
    first_spot = state.counts[SOURCES] + state.counts[HOUSES]
    for lane in range(width):
        target = state.targets[word(first_spot + lane if lane < spots else lane - spots)]
        access = signed(target.access)
        while access:  # a border costs 1, but a cart collects a source from across it for nothing
            road = lowest_bit(word(access))
            access &= access - 1
            piece = state.cells[word(target.cell)].piece[word(road)]
            state.from_piece[word(piece), word(lane)] = (road > 3) & (lane < spots)
    for first in range(0, width, BLOCK):
        changed, downward = True, True
        while changed:
            changed = False
            for step in range(links):
                link = state.links[word(step if downward else links - 1 - step)]
                one, other = state.from_piece[word(link[0])], state.from_piece[word(link[1])]
                changed |= _shorten(one, other, first, 1) | _shorten(other, one, first, 1)
            downward = not downward


@helper
def _measure_distances(state: Record, begin: int, end: int) -> None:
    """From these targets to the spots."""
    for first in range(0, state.spot_count, BLOCK):
        for index in range(begin, end):
            target, row = state.targets[word(index)], state.from_target[word(index)]
            access = signed(target.access)
            _clear(row, first)
            while access:
                road = lowest_bit(word(access))
                access &= access - 1
                piece = state.cells[word(target.cell)].piece[word(road)]
                _shorten(
                    row, state.from_piece[word(piece)], first, (road > 3) & (index >= state.counts[SOURCES])
                )


@helper
def survey(state: Record) -> None:
    """Follows `find_spots`."""
    _list_targets(state)
    _spread(state)
    _measure_distances(state, signed(0), state.counts[SOURCES] + state.counts[HOUSES])
    for first in range(0, state.spot_count, BLOCK):
        reach = np.uint8(state.cart_range)
        for spot in range(BLOCK):
            state.in_range[word(first + spot)] = 0
        for source in range(state.counts[SOURCES]):
            for spot in range(BLOCK):
                state.in_range[word(first + spot)] += state.from_target[source, word(first + spot)] <= reach


@helper
def measure_room(state: Record) -> None:
    """Each spot's frontage counts for every spot, by the pull in force. Follows `survey`."""
    first, pull = state.counts[SOURCES] + state.counts[HOUSES], state.styles[USUAL_GAME].pull
    _measure_distances(state, first, first + state.spot_count)
    for row in range(MARGIN, 5 * state.rows + MARGIN):
        above, own = state.blocks[word(row - 1)], state.blocks[word(row)]
        wide = own & own >> 1 | above & above >> 1
        tall = state.blocks[word(row - 2)] & above | own & (above | state.blocks[word(row + 1)])
        state.built[word(row)] = wide | wide << 1 | wide << 2 | tall | tall << 1
    for index in range(state.spot_count):
        spot, state.room[index] = state.spots[index], 0
        state.frontage[index] = popcount(word(spot.doors & _built_on(state, state.cells[word(spot.cell)])))
    for other in range(state.spot_count):
        frontage, distances = state.frontage[other], state.from_target[word(first + other)]
        for index in range(state.spot_count if frontage else 0):
            state.room[index] += frontage * pull[distances[index]]


# The best route of a cart is found a tile at a time. Between two squares of a tile there is one route that
# covers all that any other does: it takes in every loop and no dead end. So a route is a few *legs*, one a
# tile, and each is looked up. A *stop* is the road squares of a tile from which one source is collected.


@helper
def _collect(cell: Record, covered: int, low: Word, high: Word) -> tuple[Word, Word]:
    for index in range(cell.stop_count):
        stop = cell.stops[index]
        passed = stop.squares & covered != 0
        low, high = low | pick(passed, stop.low, ZERO), high | pick(passed, stop.high, ZERO)
    return low, high


@helper
def _is_new(state: Record, leg: Record) -> bool:
    """False if this search has entered here with all these sources and as much range."""
    place = leg.square // 5 if leg.side & 1 else leg.square % 5
    for left in range(leg.left, state.cart_range):
        visit = state.visits[word(left), word(leg.cell), word(leg.side), word(place)]
        if visit.search == state.searches and leg.low & ~visit.low | leg.high & ~visit.high == ZERO:
            return False
    visit = state.visits[word(leg.left), word(leg.cell), word(leg.side), word(place)]
    visit.search, visit.low, visit.high = state.searches, leg.low, leg.high
    return True


@helper
def _drive(state: Record, top: int, best: int) -> int:
    """Follows the stacked legs to their ends. Returns the most sources on a route, if that beats `best`."""
    while top:
        top -= 1
        leg = state.legs[word(top)]
        if leg.most <= best or (leg.side != _FROM_A_DOOR and not _is_new(state, leg)):
            continue
        low, high, square, came, left = leg.low, leg.high, leg.square, leg.side, leg.left
        cell = state.cells[word(leg.cell)]
        face = state.faces[word(cell.face)]
        # A door is a leg of its own, with no road but the one across the border.
        piece = face.pieces[word(face.piece_of[word(square)])] if face.road >> square & 1 else 1 << square
        back = (came != _FROM_A_DOOR) << square + 32 * (came & 1) & ~(face.looped * _BOTH_WAYS)
        gates = cell.gates & piece * _BOTH_WAYS & ~back if left else 0
        ends = face.ends & piece & ~(gates | gates >> 32 | 1 << square) if cell.stop_squares & piece else 0
        ends = ends | gates or 1 << square
        while ends:  # without a branch, as the processor could not predict it
            end = lowest_bit(word(ends))
            ends &= ends - 1
            side, is_gate = end >> 5 | (_SOUTH_OR_WEST >> end & 1) << 1, gates >> end & 1
            found = _collect(cell, face.covered[word(square), word(end & 31)], low, high)
            count = popcount(found[0]) + popcount(found[1])
            row = state.from_piece[word(cell.piece[word(4 + side)])]
            ahead = popcount(_at_most(row, state.spot_count, left - 1) & state.all_sources[0] & ~found[0])
            if state.all_sources[1]:
                ahead += popcount(
                    _at_most(row, state.spot_count + BLOCK, left - 1) & state.all_sources[1] & ~found[1]
                )
            most = count + ahead * is_gate
            best = max(best, count + ((most > count) & (left == 1)))  # one source of the last road is sure
            leg = state.legs[word(top)]
            leg.low, leg.high, leg.most, leg.left = found[0], found[1], most, left - 1
            leg.cell, leg.square, leg.side = cell.next[word(side)], (end & 31) + _ACROSS[word(side)], side ^ 2
            top += most > best
    return best


@helper
def best_door(state: Record, index: int, doors: int) -> tuple[int, int]:
    """The most sources from any of these doors of a spot, and the square of the first door that has them."""
    spot, most = state.spots[word(index)], signed(state.in_range[word(index)])
    cell = state.cells[word(spot.cell)]
    face = state.faces[word(cell.face)]
    gates = cell.gates | cell.gates >> 32
    state.searches += 1
    best, best_square, untried = min(most, 1), lowest_bit(word(doors)), signed(face.road)
    while doors and best < most:
        square, top = lowest_bit(word(doors)), 0
        starts = _around(1 << square) & untried | gates & 1 << square
        while starts:
            first, leg = lowest_bit(word(starts)), state.legs[word(top)]
            leg.low, leg.high, leg.most, leg.left = ZERO, ZERO, most, state.cart_range
            leg.cell, leg.square, leg.side = spot.cell, first, _FROM_A_DOOR
            # To start further along the road changes nothing, as long as no stop lies between.
            alike = 1 << first
            quiet = face.pieces[word(face.piece_of[word(first)])] & ~cell.stop_squares
            for _ in range(6 if quiet & alike else 0):
                alike |= _around(alike) & quiet
            untried, starts, top = untried & ~alike, starts & ~alike, top + 1
        found = _drive(state, top, best)
        if found > best:
            best, best_square = found, square
        doors &= doors - 1 & (_around(untried) | gates)
    return best, best_square
