"""Simulated annealing, one chain at a time. At zero temperature it is a walk among the maps that fit.

A move puts a new oriented tile in one cell. If that tile lay in another cell, the two swap. Every move is
exactly as likely as its reverse. `where[tile]` is a tile's cell, or `OFF_BOARD`. A *paired* move is
made in the opposite cells too.
"""

import math
from typing import Any, NamedTuple

from fcm_maps.kernels.bits import (
    ONE,
    ZERO,
    Array,
    Record,
    Word,
    below,
    draw,
    exponential,
    pick,
    tile_of,
    with_turns,
    word,
)
from fcm_maps.kernels.board.limits import energy, load, store
from fcm_maps.kernels.board.records import OFF_BOARD
from fcm_maps.kernels.jit import helper, kernel

_BOX = word(OFF_BOARD)
_SPIN = word(62)  # the random bits that turn the old tile
_KIND = word(3 << 60)  # two bits that a proposal does not use: if both are 0, the move keeps the roads


class Move(NamedTuple):
    """`cell` goes from `old` to `new`, and `other` from `displaced` to `moved`.

    A turn or a replacement "swaps" with the hole off the board.
    """

    cell: Word
    old: Word
    new: Word
    other: Word
    displaced: Word
    moved: Word
    allowed: Any


@helper
def _locate_tiles(board: Array, grid: Record, where: Array) -> None:
    for tile in range(len(where)):
        where[tile] = OFF_BOARD
    for cell in range(grid.cells):
        where[tile_of(word(board[cell]))] = cell


@helper
def _next_cell(scan: Word, cell_choices: Record) -> Word:
    """A systematic scan of the cells: random picks would leave some of them untouched."""
    return pick(scan + ONE < cell_choices.movable_count, scan + ONE, ZERO)


@helper
def _propose(
    bits: Word,
    cell: Word,
    same_roads: bool,
    board: Array,
    where: Array,
    cell_choices: Record,
    tile_moves: Array,
) -> Move:
    """Any of the cell's choices, or one that changes no road in either cell."""
    old, spin = word(board[cell]), bits >> _SPIN
    own = tile_moves[old]
    if same_roads:
        index = below(bits, word(own.same_roads_count))
        index += pick(index >= own.own_at, word(own.own_count), ZERO)
        new = word(cell_choices.same_roads[own.same_roads_start + index])
    else:
        new = word(cell_choices.choices[cell, below(bits, word(cell_choices.choice_count[cell]))])
    displaced = word(board[where[tile_of(new)]])
    turns = old + displaced - new + spin * own.period if same_roads else spin
    return _move(cell, new, turns, board, where, tile_moves)


@helper
def _move(cell: Word, new: Word, turns: Word, board: Array, where: Array, tile_moves: Array) -> Move:
    """The cell's old tile leaves with these `turns`."""
    old = word(board[cell])
    turning = tile_of(new) == tile_of(old)
    other = pick(turning, _BOX, word(where[tile_of(new)]))
    displaced, leaving = word(board[other]), with_turns(old, turns)
    allowed = tile_moves[new].cells >> cell & (tile_moves[leaving].cells >> other | word(turning)) & ONE
    moved = pick(other == _BOX, displaced, leaving)
    return Move(cell, old, new, other, displaced, moved, (new != old) & (allowed != ZERO))


@helper
def _twin(move: Move, bits: Word, board: Array, where: Array, choices: Record, tile_moves: Array) -> Move:
    """The same move in the opposite cells, which keeps a symmetric map symmetric."""
    cell = word(choices.opposite[move.cell])
    old, fits = word(board[cell]), True
    if move.other != _BOX:
        there = word(board[choices.opposite[move.other]])
        new = with_turns(there, there + move.new - move.displaced)
    elif tile_of(move.new) == tile_of(move.old):
        new = with_turns(old, old + move.new - move.old)
    else:  # A spare tile with matching roads. Each is drawn with the same odds, whatever its family's size.
        wanted, index = tile_moves[with_turns(move.new, move.new + word(2))], below(bits, choices.most_alike)
        fits = index < wanted.same_roads_count + wanted.own_count
        new = word(choices.same_roads[wanted.same_roads_start + index]) if fits else old
        fits &= (where[tile_of(new)] == _BOX) & (tile_of(new) != tile_of(move.new))
        fits &= tile_moves[old].pattern == tile_moves[with_turns(move.old, move.old + word(2))].pattern
    return _move(cell, new if fits else old, old + move.moved - move.old, board, where, tile_moves)


@helper
def _has_twin(move: Move, choices: Record) -> Any:
    opposite, other_opposite = choices.opposite[move.cell], choices.opposite[move.other]
    return (opposite != move.cell) & (opposite != move.other) & (other_opposite != move.other)


@helper
def _totals_after(move: Move, totals: Word, faces: Array) -> Word:
    arriving = faces[move.new].totals + faces[move.moved].totals
    return totals + arriving - faces[move.old].totals - faces[move.displaced].totals


@helper
def _apply(move: Move, board: Array) -> None:
    board[move.cell], board[move.other] = move.new, move.moved


@helper
def _undo(move: Move, board: Array) -> None:
    board[move.cell], board[move.other] = move.old, move.displaced


@helper
def _keep(move: Move, where: Array) -> None:
    where[tile_of(move.old)] = move.other
    where[tile_of(move.new)] = move.cell


@kernel
def anneal(
    maps: Array,
    energies: Array,
    rngs: Array,
    nearest: Array,
    lowest: Array,
    moves: int,
    first_beta: float,
    beta_step: float,
    until_zero: bool,
    faces: Array,
    grids: Array,
    limits: Array,
    all_choices: Array,
    tile_moves: Array,
    plugins: Array,
    board: Array,
    where: Array,
    states: Array,
) -> Any:
    """Gives each map `moves` moves, in place, and returns the work in passes over a map.

    An energy of NaN is not yet known, and the first move measures it. `nearest` keeps the map of each chain
    whose energy was `lowest`. With `until_zero`, a chain stops at the first map that meets the limits.
    """
    grid, choices, state = grids[0], all_choices[0], states[0]
    state.work = 0
    for chain in range(len(maps)):
        totals, now = load(maps, chain, board, faces), energies[chain]
        _locate_tiles(board, grid, where)
        rng, bits = draw(rngs[chain])
        scan = below(bits, choices.movable_count)
        for step in range(moves):
            if until_zero and now == 0:
                break
            rng, bits = draw(rng)
            scan = _next_cell(scan, choices)
            move = _propose(
                bits, word(choices.movable[scan]), not bits & _KIND, board, where, choices, tile_moves
            )
            moving, after, ceiling = not math.isnan(now), totals, math.inf
            state.work += 1
            twin, paired = move, False
            if moving and choices.paired_odds:
                rng, more_bits = draw(rng)
                paired = more_bits >> word(56) < choices.paired_odds and _has_twin(move, choices)
                if paired:
                    twin = _twin(move, more_bits, board, where, choices, tile_moves)
            if moving:
                if not (move.allowed and twin.allowed):
                    continue
                # The Metropolis test is drawn first, so that most bad moves end at a cheap stage.
                ceiling = now + exponential(bits >> word(28)) / (first_beta + beta_step * step)
                after = _totals_after(move, totals, faces)
                _apply(move, board)
                if paired:
                    after = _totals_after(twin, after, faces)
                    _apply(twin, board)
            trial = energy(after, board, faces, grid, limits[0], plugins, state, ceiling)
            if trial > ceiling:
                _undo(move, board)
                _undo(twin, board)
                continue
            if moving:
                _keep(move, where)
                _keep(twin, where)
            totals, now = after, trial
            if now < lowest[chain]:
                lowest[chain] = now
                store(board, faces, nearest, chain)
        store(board, faces, maps, chain)
        energies[chain], rngs[chain] = now, rng
    return state.work
