"""A Metropolis walk that never leaves the maps that meet the limits, and is uniform over those it can reach.

A move swaps the tiles of two slots, or turns the tile of one. All lanes take the same slots, and draw their
own turns. A tile usually arrives with its roads lying as those of the tile that left, which breaks the fewest
rules. Its turn is that one plus a *spin*, and each spin is as likely as its opposite, so each move is exactly
as likely as its reverse. docs/walk.md has a worked example.
"""

from typing import Any

import numpy as np

from fcm_maps.kernels.bits import (
    BYTE,
    ONE,
    ZERO,
    Array,
    Record,
    Word,
    below,
    draw,
    lowest_bit,
    signed,
    tile_of,
    word,
)
from fcm_maps.kernels.board.components import find_systems, lay_access
from fcm_maps.kernels.board.limits import fits, store
from fcm_maps.kernels.board.plugins import plugin, plugins_miss
from fcm_maps.kernels.board.records import LIMITS, OFF_BOARD
from fcm_maps.kernels.jit import helper, kernel
from fcm_maps.kernels.search.distinct import fingerprint_of
from fcm_maps.kernels.walk.judge import add_up_totals, judge_neighborhoods, judge_roads, judge_totals
from fcm_maps.kernels.walk.lanes import (
    Lanes,
    Rows,
    choose,
    in_all,
    lanes_of,
    look_up_rows,
    note_offsets,
    rows_of,
)
from fcm_maps.kernels.walk.permute import permute_tiles
from fcm_maps.kernels.walk.records import CHUNK, FULL, LANES, LOOKED_UP, LOOKS, SPINS, TILE, TURN

_WILD_ODDS = word(24)  # out of 256: the swaps that turn both tiles any way


@helper
def _next_free(bits: Word, walk: Record, scratch: Record) -> Any:
    """Deals the free cells like cards: independent picks would leave some of them untouched."""
    deck, left = scratch.deck, scratch.undealt if scratch.undealt else walk.free_count
    index, last = below(bits, left), left - ONE
    deck[index], deck[last], scratch.undealt = deck[last], deck[index], last
    return signed(deck[last])


@helper
def _pick_slots(rng: Word, cells: int, walk: Record, scratch: Record) -> tuple[Word, Any, Any, Any]:
    """The next random state, a cell, another slot or the same, and whether the turns are wild."""
    for index in range(LANES // 8):
        rng, scratch.noise[index] = draw(rng)
    rng, bits = draw(rng)
    kind, wild = bits >> word(56), bits >> word(48) & BYTE < _WILD_ODDS
    if kind < walk.turn_odds:
        cell = signed(walk.movable[below(bits, walk.movable_count)])
        return rng, cell, cell, True
    cell = _next_free(bits, walk, scratch)
    rng, bits = draw(rng)
    other = (
        cells + signed(below(bits, walk.box_count))
        if kind < walk.box_odds
        else _next_free(bits, walk, scratch)
    )
    return rng, cell, other, wild


@helper
def _look_up(
    first_row: int, same_roads: Any, table: Array, slots: Rows, walk: Record, scratch: Record
) -> None:
    """Fills in a cell's rows from its tile and turn. `table` has them for one tile and turn after another."""
    width = walk.slot_rows - LOOKED_UP
    note_offsets(scratch.offsets, slots[first_row + TILE], slots[first_row + TURN], width)
    for column in range(CHUNK * same_roads, width, CHUNK):
        look_up_rows(slots, first_row + LOOKED_UP + column, table, column, scratch.offsets)


@helper
def _propose(
    cell: int, other: int, boxed: bool, wild: bool, trial: int, slots: Rows, walk: Record, scratch: Record
) -> Lanes:
    """Puts the tiles for the two slots in those from row `trial` on. Returns the lanes that take part."""
    size, noise = walk.slot_rows, rows_of(scratch.noise)[0]
    here, there = cell * size, other * size
    spins = in_all(3) if wild else slots[here + SPINS] | slots[there + SPINS]
    more_noise = (noise & 4 != 0) & 1 | (noise & 8 != 0) & 2
    for row in (TILE, SPINS, LOOKS):
        slots[trial + row], slots[trial + size + row] = slots[there + row], slots[here + row]
    # A symmetric tile has fewer distinct turns, so it is in fewer maps. Out of the box it draws from all four
    # turns, and `_may_lie` refuses those that repeat another, which makes it as much rarer as it should be.
    any_turn = in_all(3 * boxed)
    slots[trial + TURN] = slots[here + TURN] + (noise & spins) & (slots[there + LOOKS] | any_turn)
    slots[trial + size + TURN] = slots[there + TURN] + (more_noise & spins) & slots[here + LOOKS]
    # All lanes swap the same slots, so under loose rules, which keep every move, chains from one start would
    # hold the same tiles for ever. To part them, a random half skips each wild move.
    return noise & 0x80 != 0 if wild else in_all(FULL)


@helper
def _may_lie(first_row: int, place: int, slots: Rows, walk: Record) -> Lanes:
    """Whether the tile in these rows may lie in a cell, or `OFF_BOARD`."""
    bit = walk.fitting[word(place), 1]
    return slots[first_row + walk.fitting[word(place), 0]] & bit == bit


@helper
def _keep(good: Lanes, first_row: int, trial: int, rows: int, slots: Rows) -> None:
    for row in range(rows):
        slots[first_row + row] = choose(good, slots[trial + row], slots[first_row + row])


@helper
def _held(memory: Array, first_row: int, lane: int) -> Any:
    """Four times the tile, plus its turn."""
    at = word(first_row * LANES + lane)
    return word(4 * memory[at + word(TILE * LANES)] + memory[at + word(TURN * LANES)])


@helper
def _fails(plugins: Array, board: Array, faces: Array, grid: Record, state: Record) -> bool:
    totals = ZERO
    for cell in range(grid.cells):
        totals += faces[board[cell]].totals
    state.totals = totals
    return plugins_miss(plugins, board, faces, grid, state, 0.0) > 0


@kernel
def walk_block(
    chains: Array,
    rngs: Array,
    first_chain: int,
    samples: int,
    steps: int,
    steered_sizes: int,
    permuting: bool,
    steering: Array,
    filtering: Array,
    out: Array,
    fingerprints: Array,
    keys: Array,
    walks: Array,
    permutations: Array,
    table: Array,
    faces: Array,
    grids: Array,
    memory: Array,
    scratches: Array,
    board: Array,
    states: Array,
) -> None:
    """Moves `chains[lane, slot]` on by `samples` of `steps` moves. `rngs` holds their one random state.

    Each move must pass the `steering` plugins and the limits, those on medium parts as `steered_sizes` says.
    The last samples have a row of `out[sample, chain]` each, where lane 0 is `first_chain`. A map that passes
    the other limits and the `filtering` plugins too is written there, and its hash to `fingerprints`.
    """
    grid, walk, scratch, state = grids[0], walks[0], scratches[0], states[0]
    slots, first_row, verdicts = rows_of(memory), scratch.first_row, rows_of(scratch.verdicts)
    width, slot_count, size = chains.shape[0], chains.shape[1], walk.slot_rows
    trial = (slot_count + 1) * size  # after the slots and a hole
    sites = rows_of(memory[(trial + 2 * size) * LANES :])
    for lane in range(LANES):
        scratch.verdicts[lane] = FULL * (lane < width)
    in_use = verdicts[0]
    for cell in range(grid.cells):
        first_row[cell] = cell * size
    first_row[OFF_BOARD] = slot_count * size

    for slot in range(slot_count + 1):
        for lane in range(LANES):
            held = signed(chains[min(lane, width - 1), slot]) if slot < slot_count else len(faces) - 1
            at = word(slot * size * LANES + lane)
            memory[at + word(TILE * LANES)], memory[at + word(TURN * LANES)] = tile_of(held), held & 3
            memory[at + word(SPINS * LANES)] = walk.turn_bits[tile_of(held), 0]
            memory[at + word(LOOKS * LANES)] = walk.turn_bits[tile_of(held), 1]
        _look_up(slot * size, np.False_, table, slots, walk, scratch)
    for index in range(len(walk.free)):
        scratch.deck[index] = walk.free[index]
    rng, scratch.undealt = rngs[0], ZERO

    for sample in range(len(out) - samples, len(out)):
        for step in range(steps + 1):
            moving, good, cell, other = step < steps, in_use, 0, 0
            if moving:
                rng, cell, other, wild = _pick_slots(rng, grid.cells, walk, scratch)
                good &= _propose(cell, other, other >= grid.cells, wild, trial, slots, walk, scratch)
                if other >= grid.cells:
                    good &= _may_lie(cell * size, signed(OFF_BOARD), slots, walk)
                for side in range(1 + (other < grid.cells and other != cell)):
                    changed = other if side else cell
                    first_row[changed] = trial + side * size
                    _look_up(trial + side * size, np.False_, table, slots, walk, scratch)
                    good &= _may_lie(trial + side * size, changed, slots, walk)
            sizes = steered_sizes if moving else 2
            add_up_totals(slots, grid, scratch)
            good = judge_neighborhoods(
                judge_totals(good, walk, scratch), sizes, not moving, slots, grid, walk, scratch
            )
            by_roads, systems = judge_roads(
                good if moving else in_use, sizes > 0, slots, sites, grid, walk, scratch
            )
            good &= by_roads

            plugins = steering if moving else filtering
            verdicts[0], left = (
                good,
                lanes_of(good) if (len(plugins) > 0 if moving else sample >= 0) else ZERO,
            )
            while left:
                lane, left = lowest_bit(left), left & left - ONE
                for index in range(grid.cells):
                    board[index] = walk.numbers[_held(memory, first_row[index], lane)]
                if len(plugins) and _fails(plugins, board, faces, grid, state):
                    scratch.verdicts[lane] = 0
                elif not moving:
                    chain = first_chain + lane
                    store(board, faces, out[sample], chain)
                    fingerprints[sample, chain] = fingerprint_of(board, grid.cells, keys)

            if moving:
                for side in range(1 + (other != cell)):
                    changed = other if side else cell
                    _keep(
                        verdicts[0],
                        changed * size,
                        trial + side * size,
                        size if changed < grid.cells else LOOKED_UP,
                        slots,
                    )
                    if changed < grid.cells:
                        first_row[changed] = changed * size
            elif permuting:
                rng = permute_tiles(rng, systems, slots, grid, walk, permutations[0], scratch)
                for index in range(grid.cells):
                    _look_up(index * size, np.True_, table, slots, walk, scratch)

    rngs[0] = rng
    for lane in range(width):
        for slot in range(slot_count):
            chains[lane, slot] = _held(memory, slot * size, lane)


# The lanes keep no `BOARD_STATE`. These two plugins fill one for the plugins that come after them.
@plugin(reads="tiles")
def fill_roads(board: Array, faces: Array, grid: Record, state: Record, _: Record) -> int:
    find_systems(board, faces, grid, state)
    lay_access(board, faces, grid, state)
    return 0


@plugin(LIMITS, reads="tiles")
def fill_all(board: Array, faces: Array, grid: Record, state: Record, limits: Record) -> Any:
    """1 for a map outside the limits, whose state is then left unfinished."""
    return 1 - fits(state.totals, board, faces, grid, limits, state)
