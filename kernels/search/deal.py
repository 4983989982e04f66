"""Random deals."""

from fcm_maps.kernels.bits import ONE, ZERO, Array, Record, Word, below, draw, word
from fcm_maps.kernels.board.limits import fits, store
from fcm_maps.kernels.board.plugins import plugins_miss
from fcm_maps.kernels.jit import helper, kernel


@helper
def _deal_one(dealer: Record, board: Array, faces: Array, cells: int) -> Word:
    """Deals anew onto `board`, which holds the layout's own tiles, and returns the totals."""
    rng, tiles, free = dealer.rng, dealer.tiles, dealer.free
    for index in range(dealer.included_count):
        rng, bits = draw(rng)
        pick = word(index) + below(bits, word(dealer.free_count - index))
        free[index], free[pick] = free[pick], free[index]
        board[free[index]] = tiles[index]
    for index in range(dealer.included_count, dealer.free_count):
        rng, bits = draw(rng)
        pick = word(index) + below(bits, word(dealer.tile_count - index))
        tiles[index], tiles[pick] = tiles[pick], tiles[index]
        board[free[index]] = tiles[index]
    dealer.rng, turns = draw(rng)
    totals = ZERO
    for cell in range(cells):
        board[cell] ^= turns & dealer.turnable[cell]
        totals += faces[board[cell]].totals
        turns >>= word(2)
    return totals


@kernel
def deal(dealers: Array, faces: Array, board: Array, out: Array) -> None:
    for row in range(len(out)):
        _deal_one(dealers[0], board, faces, out.shape[1])
        store(board, faces, out, row)


@kernel
def deal_fitting(
    deals: int,
    dealers: Array,
    faces: Array,
    grids: Array,
    limits: Array,
    tile_moves: Array,
    plugins: Array,
    board: Array,
    states: Array,
    out: Array,
) -> tuple[int, int]:
    """Deals until `out` is full of maps that meet the limits. Returns the maps found and the deals made."""
    found = dealt = 0
    while dealt < deals and found < len(out):
        dealt += 1
        totals = _deal_one(dealers[0], board, faces, out.shape[1])
        if fits(totals, board, faces, grids[0], limits[0], states[0]):
            allowed = ONE
            for cell in range(out.shape[1]):
                allowed &= tile_moves[board[cell]].cells >> word(cell)
            store(board, faces, out, found)
            found += (
                allowed != ZERO and plugins_miss(plugins, board, faces, grids[0], states[0], 0.0, 0.0) == 0
            )
    return found, dealt
