"""Finds one map, with the solver and the annealer in turns."""

import math
from collections.abc import Generator
from contextlib import closing
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from fcm_maps.core.endings import LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import AnyCondition, InRange
from fcm_maps.problem.judge import meets, unmet
from fcm_maps.problem.request import Problem
from fcm_maps.scoring.evaluate import fields_of, measure_maps, violation_of
from fcm_maps.search.annealing import Annealer, Chains
from fcm_maps.search.budgets import USUAL, SearchParameters

NEAREST = "the nearest map"  # begins the news of a search that has found none
_WORK_A_TRY = 2000  # passes over a map: about what it takes to anneal one balanced map and judge its starts
_QUIET_WORK = 3_000_000  # a shorter search reports nothing


class Finding(NamedTuple):
    maps: Maps  # one, or none
    settled: bool  # with no map: proved that there is none
    work: int  # the annealer's, if it found the map; else 0


def find_map(
    problem: Problem,
    seed: int,
    stop: Stop,
    threads: int = 1,
    parameters: SearchParameters = USUAL,
    effort: float = math.inf,
    hint: Maps | None = None,
) -> Finding:
    """The solver has the first try, from the `hint` if any. It is unsettled once the solver has had `effort`.

    Where no proof can come, it raises `LimitReached` after the work of `parameters.tries` tries.
    """
    annealing = _Annealing(problem, seed, threads, stop)
    try:
        with closing(annealing.runs):
            finding = (
                _in_turns(annealing, seed, stop, parameters, effort, hint) if parameters.solver else None
            )
            if finding is None and not annealing.run_until(annealing.work + parameters.tries * _WORK_A_TRY):
                raise LimitReached(f"gave up after {parameters.tries:,.0f} tries, which proves nothing")
            return finding or annealing.finding()
    except LimitReached as ending:
        name_nearest(ending, problem, annealing.nearest)
        raise


def name_nearest(ending: LimitReached, problem: Problem, nearest: Maps) -> None:
    """Adds this map, if there is one, to an ending that names none yet."""
    if len(nearest) and ending.nearest is None:
        ending.nearest = problem.map_of(nearest[0].tolist())
        ending.args = (f"{ending}; the nearest map was {ending.nearest}, which {_misses(problem, nearest)}",)


def _misses(problem: Problem, one: Maps) -> str:
    (failed,) = unmet(problem, one)
    (scored,) = measure_maps(one, problem.board.columns, problem.tiles, problem.rules)

    def missed(each: AnyCondition) -> str:
        if not isinstance(each, InRange):
            return str(each)
        value = violation_of(each.measure, each.limits, fields_of(scored)).value
        return str(each) if value is None else f"{each} (it has {value:.4g})"

    return "misses " + ", ".join(map(missed, compress(problem.conditions, failed)))


class _Annealing:
    """The annealer's side of a search, which goes on where its last turn ended."""

    def __init__(self, problem: Problem, seed: int, threads: int, stop: Stop) -> None:
        self.problem, self._stop = problem, stop
        self.runs = self._runs(seed, threads)
        self.nearest: Maps = np.empty((0, len(problem.board.slots)), np.int16)
        self.work, self._lowest, self._reported = 0, math.inf, math.inf

    def _runs(self, seed: int, threads: int) -> Generator[Chains, None, None]:
        yield from Annealer(self.problem).runs((seed, 1), threads, self._stop)

    def run_until(self, work: float) -> bool:
        """Whether it found a map."""
        while self._lowest > 0 and self.work < work:
            chains = next(self.runs)
            self.work += chains.work
            if chains.lowest[0] < self._lowest:
                self._lowest, self.nearest = chains.lowest[0], chains.nearest
            if self._stop.report and self.work > _QUIET_WORK and 0 < self._lowest < self._reported:
                self._reported = self._lowest
                self._stop.report(f"{NEAREST} {_misses(self.problem, self.nearest)}")
        return self._lowest == 0

    def finding(self) -> Finding:
        return Finding(self.nearest, True, self.work)


def _in_turns(
    annealing: _Annealing,
    seed: int,
    stop: Stop,
    parameters: SearchParameters,
    effort: float,
    hint: Maps | None,
) -> Finding | None:
    """None if the solver has no more to say: its model has a map, but that fails a condition outside it."""
    from fcm_maps.cpsat.solve import Solver

    problem, none = annealing.problem, annealing.nearest
    solver, start = Solver(problem.modelled, stop=stop), None if hint is None else tuple(hint[0].tolist())
    for turn in count():
        share = parameters.second_effort * 2 ** (turn - 1) if turn else parameters.first_effort
        answer = solver.attempt(seed + turn, stop, min(share, effort), start)
        effort -= answer.effort
        if answer.cells is not None:
            maps = np.array([answer.cells], np.int16)
            return Finding(maps, True, 0) if problem.modelled == problem or meets(problem, maps)[0] else None
        if answer.settled:
            return Finding(none, True, 0)
        if annealing.run_until(parameters.first_work * parameters.work_growth**turn):
            break
        if effort <= 0:
            return Finding(none, False, 0)
    return annealing.finding()
