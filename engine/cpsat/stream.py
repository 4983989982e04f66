"""The `cpsat` engine: distinct, varied maps from the solver alone."""

import math
import random
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice

from fcm_maps.core.errors import LimitReached
from fcm_maps.core.stop import Stop, in_order
from fcm_maps.cpsat.efforts import Efforts
from fcm_maps.cpsat.small import small_models
from fcm_maps.cpsat.solve import Cells, Solver, judge_beyond_model
from fcm_maps.maps.batch import board_turns
from fcm_maps.problem.problem import Problem

_FEW_FILLINGS = 10**7  # of the cells, rules aside: with no more than this, first try to list the maps
_SHUFFLED_TOGETHER = 1 << 17
_TELLING_REPEATS = 3


def solver_maps(
    problem: Problem, seed: int, threads: int, stop: Stop, efforts: Efforts, tries: float = math.inf
) -> Generator[Cells, None, None]:
    """Ends only when every map is out. The order depends on the seed, never on `threads`.

    Each map is a solve of its own, until repeats show that there are few enough to list the rest.
    """
    if small_models(problem, stop, efforts).is_refuted:
        return
    solver, rng = Solver(problem.modelled, efforts, stop=stop), random.Random(seed)
    seeds = random.Random(rng.getrandbits(64))  # apart from `rng`: threads draw ahead
    passes, is_unseen = beyond_model(problem, tries), _first_sight(problem)

    def is_new(cells: Cells) -> bool:
        """A map may pass only when turned, so one that fails does not count as seen."""
        stop.check()
        return passes(cells) and is_unseen(cells)

    if math.prod(map(len, problem.choices)) <= _FEW_FILLINGS:
        with closing(solver.enumerate(stop)) as solutions:
            listed = list(islice(solutions, efforts.few_maps + 1))
        if len(listed) <= efforts.few_maps:
            yield from _shuffled(filter(is_new, listed), rng)
            return

    distinct, repeats, is_undrawn = 0, 0, _first_sight(problem)
    each_seed = iter(lambda: seeds.getrandbits(64), None)
    # The first draw is alone: if there is no map, every thread would only repeat the proof.
    with closing(in_order(solver.find, each_seed, threads, stop, alone=1)) as draws:
        for cells in iter(draws.__next__, None):
            if is_new(cells):
                yield cells
            if is_undrawn(cells):
                distinct += 1
                continue
            repeats += 1
            estimate = distinct**2 / (2 * repeats)  # of all the maps, as in the birthday problem
            if repeats > distinct or (repeats >= _TELLING_REPEATS and estimate <= _SHUFFLED_TOGETHER):
                break
    if distinct:
        with closing(solver.enumerate(stop)) as solutions:
            yield from _shuffled(filter(is_new, solutions), rng)


def _shuffled(maps: Iterable[Cells], rng: random.Random) -> Iterator[Cells]:
    source = iter(maps)
    while block := list(islice(source, _SHUFFLED_TOGETHER)):
        rng.shuffle(block)
        yield from block


def _first_sight(problem: Problem) -> Callable[[Cells], bool]:
    """A test that passes each map once, however it is turned. `Map.canonical` is ten times slower."""
    turns = [
        (source.tolist(), [chr(oriented + 1) for oriented in becomes.tolist()])
        for source, becomes in board_turns(problem.tiles, problem.layout.rows, problem.layout.columns)
    ]
    seen: set[str] = set()

    def is_new(cells: Cells) -> bool:
        before = len(seen)
        seen.add(min("".join([becomes[cells[cell]] for cell in source]) for source, becomes in turns))
        return len(seen) > before

    return is_new


def beyond_model(problem: Problem, tries: float) -> Callable[[tuple[int, ...]], bool]:
    """Tests the solver's maps by the conditions that its model lacks, until that many fail in a row."""
    judge, in_a_row = judge_beyond_model(problem), 0

    def passes(cells: tuple[int, ...]) -> bool:
        nonlocal in_a_row
        in_a_row = 0 if judge is None or judge(cells) else in_a_row + 1
        if in_a_row >= tries:
            raise LimitReached(f"gave up after {tries:,.0f} tries in a row, which proves nothing")
        return not in_a_row

    return passes
