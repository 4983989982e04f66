"""What a map offers: where restaurants can stand, how far everything is from there, and the drinks."""

from typing import Any

from numba import types

from fcm_maps.kernels.bits import ONE, ZERO, Array, Record, Word, lowest_bit, pick, popcount, signed, word
from fcm_maps.kernels.intrinsics import I8, I64, instruction, splat, vector_at
from fcm_maps.kernels.jit import helper
from fcm_maps.kernels.play.records import ACROSS, HOUSES, MARGIN, ROWS, SOURCES, STRIDE
from fcm_maps.tiles.bitboard import ALL, RIMS

BLOCK = 64
FAR = 200  # no road leads there


def _each(builder: Any, value: Any) -> Any:
    return splat(builder, builder.trunc(value, I8), BLOCK)


@instruction
def _shorten_block(_: Any, row: Any, other: Any, first: Any, extra: Any) -> Any:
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


@helper
def clear(row: Array, width: int) -> None:
    for first in range(0, width, BLOCK):
        for site in range(BLOCK):
            row[word(first + site)] = FAR


@helper
def shorten(row: Array, other: Array, extra: int, width: int) -> bool:
    """Lowers each distance to the other row's plus `extra`, where that is less. Says whether any was."""
    changed: bool = _shorten_block(row, other, 0, extra)
    for first in range(BLOCK, width, BLOCK):
        changed |= _shorten_block(row, other, first, extra)
    return changed


@helper
def _turned_face(board: Array, state: Record, turn: int, cell: int) -> Any:
    return state.turned[board[state.came_from[turn, cell]], state.quarters[turn]]


@helper
def _stand_upright(board: Array, state: Record) -> None:
    """Turns the board the way that reads first. Ties are broken on that, so its facing cannot matter."""
    best, cells = 0, state.rows * state.columns
    for turn in range(1, state.turn_count):
        for cell in range(cells):
            gap = _turned_face(board, state, turn, cell) - _turned_face(board, state, best, cell)
            if gap:
                best = turn if gap < 0 else best
                break
    state.drafted.turn = best
    for cell in range(cells):
        state.cells[cell].face = _turned_face(board, state, best, cell)


@helper
def _meet_neighbors(state: Record) -> None:
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        for side in range(4):
            cell.touching[side], cell.touching[4 + side] = state.faces[cell.face].near[side], 0
            if cell.next[side] >= 0:
                other = state.faces[state.cells[cell.next[side]].face]
                piece = other.piece_at[side ^ 2]
                cell.piece[4 + side] = 4 * cell.next[side] + piece
                cell.touching[4 + side] = other.beside[side]


@helper
def _find_blocks(state: Record) -> None:
    for row in range(ROWS):
        state.empty[row] = state.blocks[row] = state.lots[row] = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        empty, top, left = state.faces[cell.face].empty, cell.corner // STRIDE, cell.corner % STRIDE
        for line in range(5):
            state.empty[word(top + line)] |= (empty >> 5 * line & 31) << left
    for row in range(MARGIN, 5 * state.rows + MARGIN):
        pairs = state.empty[row] & state.empty[row + 1]
        blocks = state.blocks[row] = pairs & pairs >> 1
        wide, tall = blocks & blocks >> 1, blocks & state.blocks[row - 1]
        tall |= tall << 1
        lots = wide | wide << 1 | wide << 2 | tall
        state.lots[row - 1] |= tall
        state.lots[row] |= lots
        state.lots[row + 1] |= lots


@helper
def _buildable(state: Record, cell: Record) -> tuple[int, int]:
    """The cell's squares that lie in an empty 2×2 block, and in an empty 2×3 one."""
    top, left = cell.corner // STRIDE, cell.corner % STRIDE
    in_block = in_lot = 0
    for line in range(5):
        blocks = state.blocks[word(top + line)] | state.blocks[word(top + line - 1)]
        in_block |= ((blocks | blocks << 1) >> left & 31) << 5 * line
        in_lot |= (state.lots[word(top + line)] >> left & 31) << 5 * line
    return in_block, in_lot


@helper
def _add_spots(state: Record, index: int) -> None:
    cell = state.cells[index]
    in_block, in_lot = _buildable(state, cell)
    roadside = 0
    for road in range(8):
        roadside |= cell.touching[road]
    doors = cell.doors = in_block & roadside
    cell.first_spot = state.spot_count
    while doors:
        square, alike, access = lowest_bit(word(doors)), doors, 0
        for road in range(8):
            touches = cell.touching[road] >> square & 1
            access |= touches << road
            alike &= cell.touching[road] ^ touches - 1  # the squares that touch it too, or do not either
        spot = state.spots[word(state.spot_count)]
        spot.cell, spot.access, spot.doors, spot.driven = index, access, alike, 0
        state.frontage[word(state.spot_count)] = popcount(word(alike & in_lot))
        state.spot_count += 1
        doors &= ~alike


@helper
def find_spots(board: Array, state: Record) -> None:
    _stand_upright(board, state)
    _meet_neighbors(state)
    _find_blocks(state)
    state.spot_count, cells = 0, state.rows * state.columns
    for index in range(cells):
        _add_spots(state, index)
    state.cells[cells].first_spot = state.spot_count


_NOT_EAST, _NOT_WEST = ALL - sum(RIMS[1]), ALL - sum(RIMS[3])
_FROM_A_DOOR = -1  # as the side that a leg comes from


@helper
def around(squares: int) -> int:
    return (squares & _NOT_EAST) << 1 | (squares & _NOT_WEST) >> 1 | squares << 5 & ALL | squares >> 5


@helper
def sources_within(state: Record, distances: Array, limit: int) -> tuple[Word, Word]:
    high = _at_most(distances, BLOCK, limit) & state.all_sources[1] if state.all_sources[1] else ZERO
    return _at_most(distances, 0, limit) & state.all_sources[0], high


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
def _cross(
    state: Record, cell: Record, square: int, side: int, left: int, found: Any, best: int, top: int
) -> int:
    """Stacks the leg beyond this side, if it could beat the `best`. Returns the stack's height."""
    low, high = sources_within(state, state.from_piece[word(cell.piece[word(4 + side)])], left - 1)
    if popcount(low | found[0]) + popcount(high | found[1]) <= best:
        return top
    leg = state.legs[word(top)]
    leg.low, leg.high = found
    leg.cell, leg.square, leg.side, leg.left = (
        cell.next[word(side)],
        square + ACROSS[side],
        side ^ 2,
        left - 1,
    )
    return top + _is_new(state, leg)


@helper
def _drive(state: Record, top: int, best: int) -> int:
    """Follows the stacked legs to their ends."""
    while top:
        top -= 1
        leg = state.legs[word(top)]
        low, high, square, came, left = leg.low, leg.high, signed(leg.square), leg.side, signed(leg.left)
        cell = state.cells[word(leg.cell)]
        face = state.faces[word(cell.face)]
        covered, piece = face.covered[word(square)], face.pieces[word(face.piece_of[word(square)])]
        ends = face.ends & piece | 1 << square if cell.stop_count else 0
        while ends:
            found = _collect(cell, covered[word(lowest_bit(word(ends)))], low, high)
            best = max(best, popcount(found[0]) + popcount(found[1]))
            ends &= ends - 1
        for side in range(4 if left else 0):
            gates = cell.touching[4 + side] & piece
            if side == came:
                gates &= face.looped | ~(1 << square)  # never straight back
            while gates:
                gate = lowest_bit(word(gates))
                gates &= gates - 1
                found = _collect(cell, covered[word(gate)], low, high)
                top = _cross(state, cell, gate, side, left, found, best, top)
    return best


@helper
def best_door(state: Record, spot: Record, doors: int) -> tuple[int, int]:
    """The most sources from any of these doors of a spot, and the square of the first door that has them."""
    cell = state.cells[word(spot.cell)]
    face = state.faces[word(cell.face)]
    state.searches += 1
    best, best_square, tried = 0, lowest_bit(word(doors)), 0
    while doors and best < spot.in_range:
        square, top = lowest_bit(word(doors)), 0
        doors &= doors - 1
        firsts = around(1 << square) & face.road & ~tried
        while firsts:
            first, leg = lowest_bit(word(firsts)), state.legs[word(top)]
            leg.low = leg.high = ZERO
            leg.cell, leg.square, leg.side, leg.left = spot.cell, first, _FROM_A_DOOR, state.cart_range
            # With nothing to collect on the tile, all of a piece's squares are as good.
            tried |= 1 << first if cell.stop_count else face.pieces[word(face.piece_of[word(first)])]
            firsts &= ~tried
            top += 1
        for side in range(4 if spot.access >> 4 and state.cart_range else 0):
            if spot.access >> 4 + side & 1:
                top = _cross(state, cell, square, side, state.cart_range, (ZERO, ZERO), best, top)
        most = _drive(state, top, best)
        if most > best:
            best, best_square = most, square
    return best, best_square


@helper
def _attach(state: Record, site: int, cell: Record, access: int, toll: int) -> None:
    """`toll` is for the step across a border."""
    while access:
        road = lowest_bit(word(access))
        access &= access - 1
        state.from_piece[word(cell.piece[word(road)]), word(site)] = toll * (road >> 2)


@helper
def _access(cell: Record, squares: int) -> int:
    access = 0
    for road in range(8):
        access |= (cell.touching[road] & squares != 0) << road
    return access


@helper
def _add_stop(cell: Record, squares: int, source: int) -> None:
    stop, bit = cell.stops[word(cell.stop_count)], ONE << word(source & 63)
    stop.squares, stop.low, stop.high = squares, pick(source < 64, bit, ZERO), pick(source < 64, ZERO, bit)
    cell.stop_count += squares != 0


@helper
def _attach_sources(state: Record) -> None:
    source = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        face = state.faces[word(cell.face)]
        for own in range(face.counts[SOURCES]):
            square = face.goods[SOURCES, own]
            access = _access(cell, square)
            _attach(state, source, cell, access, signed(0))
            _add_stop(cell, around(square) & face.road, source)
            for side in range(4 if access >> 4 else 0):
                if access >> 4 + side & 1:
                    _add_stop(
                        state.cells[cell.next[side]], 1 << lowest_bit(word(square)) + ACROSS[side], source
                    )
            source += 1
    state.all_sources[0] = pick(source < 64, (ONE << word(source & 63)) - ONE, ~ZERO)
    state.all_sources[1] = (ONE << word(max(source - 64, 0))) - ONE


@helper
def _attach_houses(state: Record) -> None:
    house = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        face = state.faces[word(cell.face)]
        for own in range(face.counts[HOUSES]):
            squares = face.goods[HOUSES, own]
            _attach(state, state.counts[SOURCES] + house, cell, _access(cell, squares), signed(1))
            state.value[house] = state.garden if squares & face.rich else 1.0
            house += 1


@helper
def _clear_pieces(state: Record) -> int:
    """Returns the number of sites."""
    state.counts[SOURCES] = state.counts[HOUSES] = 0
    for index in range(state.rows * state.columns):
        state.cells[index].stop_count = 0
        for kind in range(2):
            state.counts[kind] += state.faces[word(state.cells[index].face)].counts[kind]
    width: int = state.counts[SOURCES] + state.counts[HOUSES] + state.spot_count
    for index in range(state.rows * state.columns):
        for piece in range(state.faces[word(state.cells[index].face)].piece_count):
            clear(state.from_piece[word(4 * index + piece)], width)
    return width


@helper
def _spread(state: Record, width: int) -> None:
    """Carries the distances across the borders, down the board and up again until they are settled."""
    links = 0
    for index in range(state.rows * state.columns):
        cell = state.cells[index]
        for side in range(1, 3):
            piece = state.faces[word(cell.face)].piece_at[side]
            state.links[word(links), 0], state.links[word(links), 1] = 4 * index + piece, cell.piece[4 + side]
            links += (piece >= 0) & (cell.touching[4 + side] != 0)
    changed, downward = True, True
    while changed:
        changed = False
        for step in range(links):
            link = state.links[word(step if downward else links - 1 - step)]
            one, other = state.from_piece[word(link[0])], state.from_piece[word(link[1])]
            changed |= shorten(one, other, 1, width) | shorten(other, one, 1, width)
        downward = not downward


@helper
def _measure_room(state: Record) -> None:
    """Each spot's frontage counts for every spot, by the pull in force. A distance is the same both ways."""
    first, pull = state.counts[SOURCES] + state.counts[HOUSES], state.styles[0].pull
    for spot in range(state.spot_count):
        state.room[spot] = 0
    for other in range(state.spot_count):
        frontage, distances = state.frontage[other], state.from_spot[other]
        for spot in range(state.spot_count if frontage else 0):
            state.room[spot] += frontage * pull[distances[word(first + spot)]]


@helper
def survey(state: Record) -> None:
    """Follows `find_spots`."""
    width = _clear_pieces(state)
    _attach_sources(state)
    _attach_houses(state)
    for index in range(state.spot_count):
        spot = state.spots[index]
        _attach(state, width - state.spot_count + index, state.cells[word(spot.cell)], spot.access, signed(1))
    _spread(state, width)
    for index in range(state.spot_count):
        spot, distances = state.spots[index], state.from_spot[index]
        cell, access = state.cells[word(spot.cell)], spot.access
        clear(distances, width)
        while access:
            road = lowest_bit(word(access))
            access &= access - 1
            shorten(distances, state.from_piece[word(cell.piece[word(road)])], road >> 2, width)
        low, high = sources_within(state, distances, state.cart_range)
        spot.in_range = popcount(low) + popcount(high)
    _measure_room(state)
