"""Lists all the maps of a problem: with the kernel where it can cope, else with the solver."""

import math
from collections.abc import Generator
from contextlib import closing
from functools import lru_cache
from itertools import islice

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Part
from fcm_maps.scoring.tables import Table
from fcm_maps.search import budgets
from fcm_maps.search.distinct import Blocks, without_twins
from fcm_maps.search.packed import pack_problem
from fcm_maps.tiles import oriented, tile_of

_KERNEL_BLOCK, _SOLVER_BLOCK = 1 << 15, 256  # maps
_CAPPED: tuple[tuple[str, Part], ...] = (
    ("houses", "road_system"),
    ("drinks", "road_system"),
    ("houses", "neighborhood"),
)


def road_plans(problem: Problem) -> int:
    """An upper bound on the ways to lay the roads."""
    return _road_plans(problem.placing)


@lru_cache(maxsize=64)
def _road_plans(problem: Problem) -> int:
    patterns = problem.tiles.road_patterns
    by_cell = [len({patterns[choice] for choice in choices}) for choices in problem.choices]
    slots = problem.layout.slots
    named = math.prod(ways for ways, slot in zip(by_cell, slots, strict=True) if slot.tile is not None)
    # fills[n]: the ways to lay roads in n free cells with the families taken so far.
    fills = [1] + [0] * sum(slot.tile is None for slot in slots)
    for family in problem.tiles.families(problem.spare):
        turns = len(set(patterns[oriented(family[0]) : oriented(family[0] + 1)]))
        fills = [
            sum(math.comb(n, k) * turns**k * fills[n - k] for k in range(min(n, len(family)) + 1))
            for n in range(len(fills))
        ]
    return min(named * fills[-1], math.prod(by_cell))


def _new_cursor(problem: Problem) -> Table:
    faces, _, (limits,), _, tile_moves = pack_problem(problem)
    choices = problem.choices
    order = sorted(range(len(choices)), key=lambda cell: len(choices[cell]))
    cursors = np.zeros(1, records.CURSOR)
    cursor = cursors[0]
    cursor["order"][: len(order)] = order
    cursor["pattern_at"] = cursor["tile_at"] = -1
    in_play = sorted({oriented(tile_of(choice)) for options in choices for choice in options if choice >= 0})
    cursor["supply"] = np.bincount(tile_moves["family"][in_play], minlength=records.MAX_TILES)
    cursor["supply"][tile_moves["family"][-1]] = len(choices)  # holes

    totals_before = np.ascontiguousarray(faces["totals"]).view(np.uint8).reshape(-1, 8).astype(int)
    floor = limits["totals"][:1].view(np.uint8).astype(int)
    for step, cell in reversed(list(enumerate(order))):
        cursor["totals_floor"][step] = floor.clip(0).astype(np.uint8).view(np.uint64)[0]
        floor -= totals_before[list(choices[cell])].max(axis=0, initial=0)

    rules, most = problem.rules, records.MAX_COUNT
    for index, (counted, per) in enumerate(_CAPPED):
        low, high = rules.count_limits(counted, None, most)
        caps = (rules.count_limits(counted, per, most, total)[1] for total in range(low, high + 1) if total)
        cursor["caps"][index] = max(caps, default=0)
    return cursors


def kernel_blocks(problem: Problem, stop: Stop) -> Generator[tuple[Maps, float], None, None]:
    """Every solution, twins included, in blocks that may be empty, each with the work done so far."""
    from fcm_maps.kernels.search.listing import list_maps

    packed, cursors = pack_problem(problem), _new_cursor(problem)
    board, board_states = records.new_board(packed.faces), records.new_records(2, records.BOARD_STATE)
    out, steps = np.empty((_KERNEL_BLOCK, len(problem.choices)), np.int16), budgets.LISTING_STEPS
    while cursors[0]["level"] >= 0:
        stop.check()
        until, plugins = int(cursors[0]["work"]) + budgets.CALL * steps, problem.plugins(problem.searched)
        plugin_steps = steps * (problem.cost - 1)
        found = list_maps(until, plugin_steps, cursors, *packed, plugins.table, board, board_states, out)
        yield out[:found].copy(), int(cursors[0]["work"]) / steps


def list_if_few(problem: Problem, most_work: float, stop: Stop) -> tuple[Maps | None, float]:
    """All the distinct maps, or None if there are too many to list. Also the work done."""
    blocks: list[Maps] = []
    for block, work in kernel_blocks(problem, stop):
        blocks.append(block)
        if work > most_work or sum(map(len, blocks)) > budgets.FEW_MAPS:
            return None, work
    return without_twins(np.concatenate(blocks), problem), work


def all_maps(problem: Problem, stop: Stop, tries: float) -> Blocks:
    """Every distinct map once, in blocks."""
    if road_plans(problem) <= budgets.LONGEST_LISTING.road_plans:
        for block, _ in kernel_blocks(problem, stop):
            yield without_twins(block, problem)
        return
    from fcm_maps.cpsat.solve import Solver
    from fcm_maps.cpsat.stream import beyond_model

    with closing(Solver(problem.modelled, budgets.SOLVER, stop=stop).enumerate(stop)) as solutions:
        passing = filter(beyond_model(problem, tries), solutions)
        # Where few pass, a block would hold them back, and lose them to a limit.
        while rows := list(islice(passing, _SOLVER_BLOCK if problem.modelled == problem else 1)):
            yield without_twins(np.array(rows, np.int16), problem)
