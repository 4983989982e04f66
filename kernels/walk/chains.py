"""A Metropolis walk that never leaves the maps that meet the limits, and is uniform over those it can reach.

A move swaps the tiles of two slots, or turns the tile of one. All lanes take the same slots, and draw their
own turns. A tile usually arrives with its roads lying as those of the tile that left, which breaks the fewest
rules. Its turn is that one plus a *spin*, and each spin is as likely as its opposite, so each move is exactly
as likely as its reverse. A *paired* move does the same to the opposite cells too, which keeps a symmetric map
symmetric. docs/walk.md has a worked example.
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
    word,
)
from fcm_maps.kernels.board.components import find_systems, lay_access
from fcm_maps.kernels.board.limits import fits, store
from fcm_maps.kernels.board.plugins import plugin, plugins_miss
from fcm_maps.kernels.board.records import LIMITS, OFF_BOARD
from fcm_maps.kernels.jit import helper, kernel
from fcm_maps.kernels.search.distinct import fingerprint_of
from fcm_maps.kernels.walk import judge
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
from fcm_maps.kernels.walk.records import CHUNK, LANES, LOOKED_UP, LOOKS, MAX_MOVED, SPINS, TILE, TURN

_WILD_ODDS = word(16)  # out of 256: the swaps that turn both tiles any way


@helper
def _next_free(bits: Word, walk: Record, scratch: Record) -> Any:
    """Deals the free cells like cards: independent picks would leave some of them untouched."""
    deck, left = scratch.deck, scratch.undealt if scratch.undealt else walk.free_count
    index, last = below(bits, left), left - ONE
    deck[index], deck[last], scratch.undealt = deck[last], deck[index], last
    return signed(deck[last])


@helper
def _note_swap(count: int, cell: int, other: int, scratch: Record) -> Any:
    """Adds to the `count` slots that the move changes, and returns how many there are then."""
    scratch.targets[count] = scratch.sources[count + 1] = cell
    scratch.sources[count] = scratch.targets[count + 1] = other
    return count + 1 + (cell != other)


@helper
def _pick_slots(rng: Word, cells: int, walk: Record, scratch: Record) -> tuple[Word, Any, Any]:
    """Notes the slots of a move. Returns the next random state, their number, and if the turns are wild."""
    rng, bits = draw(rng)
    rng, more_bits = draw(rng)
    kind, wild = bits >> word(56), bits >> word(48) & BYTE < _WILD_ODDS
    if kind < walk.turn_odds:
        cell = other = signed(walk.movable[below(bits, walk.movable_count)])
    else:
        cell = _next_free(bits, walk, scratch)
        spare = cells + signed(below(more_bits, walk.box_count))
        other = spare if kind < walk.box_odds else _next_free(more_bits, walk, scratch)
    count = _note_swap(signed(0), cell, other, scratch)
    if bits >> word(40) & BYTE < walk.paired_odds:
        spare = cells + signed(below(more_bits >> word(32), walk.box_count))
        twin = signed(walk.opposite[cell])
        other_twin = signed(walk.opposite[other]) if other < cells else spare
        if (twin != cell) & (twin != other) & (other_twin != other):
            count = _note_swap(count, twin, other_twin, scratch)
    return rng, count, wild | (cell == other)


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
    index: int, wild: bool, trial: int, table: Array, slots: Rows, grid: Record, walk: Record, scratch: Record
) -> Lanes:
    """Puts what one slot of the move is to hold in the rows from `trial` on. Returns where that may be."""
    target, source, noise = scratch.targets[index], scratch.sources[index], rows_of(scratch.noise)[0]
    here, there = target * walk.slot_rows, source * walk.slot_rows
    if index & (target != source):  # the two tiles of a swap spin apart, and a paired move copies both
        noise = (noise & 4 != 0) & 1 | (noise & 8 != 0) & 2
    spins = in_all(3) if wild else slots[here + SPINS] | slots[there + SPINS]
    for row in range(LOOKED_UP):
        slots[trial + row] = slots[there + row]
    # A symmetric tile has fewer distinct turns, so it is in fewer maps. Out of the box it draws from all four
    # turns, and the cell refuses those that repeat another, which makes it as much rarer as it should be.
    turns = slots[there + LOOKS] | 3 * (source >= grid.cells)
    slots[trial + TURN] = slots[here + TURN] + (noise & spins) & turns
    if target < grid.cells:
        scratch.first_row[target], there = trial, trial
        _look_up(trial, np.False_, table, slots, walk, scratch)
    place = word(target if target < grid.cells else OFF_BOARD)
    return slots[there + walk.fitting[place, 0]] & walk.fitting[place, 1] == walk.fitting[place, 1]


@helper
def _keep(
    good: Lanes, slot: int, trial: int, slots: Rows, grid: Record, walk: Record, scratch: Record
) -> None:
    first_row, rows = slot * walk.slot_rows, LOOKED_UP
    if slot < grid.cells:
        scratch.first_row[slot], rows = first_row, walk.slot_rows
    for row in range(rows):
        slots[first_row + row] = choose(good, slots[trial + row], slots[first_row + row])


@helper
def _fails(plugins: Array, board: Array, faces: Array, grid: Record, state: Record) -> bool:
    totals = ZERO
    for cell in range(grid.cells):
        totals += faces[board[cell]].totals
    state.totals = totals
    return plugins_miss(plugins, board, faces, grid, state, 0.0, 0.0) > 0


@kernel
def walk_block(
    rngs: Array,
    first_chain: int,
    samples: int,
    steps: int,
    out: Array,
    fingerprints: Array,
    steered_sizes: int,
    permuting: bool,
    steering: Array,
    filtering: Array,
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
    """Moves the chains in `memory` on by `samples` of `steps` moves. `rngs` holds their one random state.

    Each move must pass the `steering` plugins and the limits, those on medium parts as `steered_sizes` says.
    The last samples have a row of `out[sample, chain]` each, where lane 0 is `first_chain`. A map that passes
    the other limits and the `filtering` plugins too is written there, and its hash to `fingerprints`.
    """
    grid, walk, scratch, state, rng = grids[0], walks[0], scratches[0], states[0], rngs[0]
    slots, verdicts, in_use = rows_of(memory), rows_of(scratch.verdicts), rows_of(scratch.in_use)[0]
    size, trial = walk.slot_rows, scratch.first_row[OFF_BOARD] + walk.slot_rows
    sites = rows_of(memory[(trial + MAX_MOVED * size) * LANES :])
    for cell in range(OFF_BOARD + 1):
        _look_up(scratch.first_row[cell], np.False_, table, slots, walk, scratch)
    for cell in range(OFF_BOARD):
        scratch.deck[cell], scratch.undealt = walk.free[cell], ZERO

    for sample in range(len(out) - samples, len(out)):
        for step in range(steps + 1):
            moving, good, moved = step < steps, in_use, 0
            for index in range(LANES // 8):
                rng, scratch.noise[index] = draw(rng)
            if moving:
                rng, moved, wild = _pick_slots(rng, grid.cells, walk, scratch)
                for index in range(moved):
                    good &= _propose(index, wild, trial + index * size, table, slots, grid, walk, scratch)
                # All lanes swap the same slots. Under loose rules, which keep every move, chains from one
                # start would hold the same tiles for ever. To part them, a random half skips each wild move.
                good &= (rows_of(scratch.noise)[0] & 0x80 * wild) == 0
                good = judge.judge_conditions(good, slots, walk, scratch)
            sizes = steered_sizes if moving else 2
            judge.add_up_totals(slots, grid, scratch)
            good = judge.judge_neighborhoods(
                judge.judge_totals(good, walk, scratch), sizes, not moving, slots, grid, walk, scratch
            )
            by_roads, systems = judge.judge_roads(
                good if moving else in_use, sizes > 0, slots, sites, grid, walk, scratch
            )
            good &= by_roads

            plugins, verdicts[0] = steering if moving else filtering, good
            left = lanes_of(good) if (len(plugins) > 0 if moving else sample >= 0) else ZERO
            while left:
                lane, left = lowest_bit(left), left & left - ONE
                for cell in range(grid.cells):
                    at = word(scratch.first_row[cell] * LANES + lane)
                    board[cell] = walk.numbers[word(4 * memory[at] + memory[at + word(TURN * LANES)])]
                if len(plugins) and _fails(plugins, board, faces, grid, state):
                    scratch.verdicts[lane] = 0
                elif not moving:
                    store(board, faces, out[sample], first_chain + lane)
                    fingerprints[sample, first_chain + lane] = fingerprint_of(board, grid.cells, keys)

            for index in range(moved):
                _keep(verdicts[0], scratch.targets[index], trial + index * size, slots, grid, walk, scratch)
            if permuting and not moving:
                rng = permute_tiles(rng, systems, slots, grid, walk, permutations[0], scratch)
                for cell in range(grid.cells):
                    _look_up(cell * size, np.True_, table, slots, walk, scratch)
    rngs[0] = rng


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
