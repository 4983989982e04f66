"""The one driver of the engines: asks whether a problem has a map, within a budget."""

from __future__ import annotations

import math
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cached_property
from itertools import compress, count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fcm_maps.core.errors import LimitReached
from fcm_maps.core.stop import Origin, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import AnyCondition, InRange
from fcm_maps.problem.problem import Problem, unmet
from fcm_maps.scoring.evaluate import fields_of, violation_of
from fcm_maps.search import budgets
from fcm_maps.search.annealing import Annealer, Replicas, Seed
from fcm_maps.search.budgets import Budget
from fcm_maps.search.listing import list_if_few, road_plans
from fcm_maps.search.packed import random_words
from fcm_maps.search.shortage import shortage
from fcm_maps.tiles import tile_of

if TYPE_CHECKING:
    from fcm_maps.cpsat.solve import Narrowing, Solver

NEAREST = "the nearest map"  # begins the news of a search that has found none


class Answer(NamedTuple):
    """A map; a proof that there is none, which is `complete` with no maps; or neither, for "unknown"."""

    maps: Maps
    complete: bool  # these are all the maps that there are
    origin: Origin | None  # the engine that answered
    spent: Budget
    nearest: Maps  # the annealer's best miss, if it ran

    @property
    def is_unknown(self) -> bool:
        return not (self.complete or len(self.maps))


def ask(
    problem: Problem,
    budget: Budget,
    near: Maps | None = None,
    *,
    stop: Stop,
    seed: Seed = (0,),
    threads: int = 1,
    narrow: Narrowing | None = None,
) -> Answer:
    """Tries the engines from the cheapest on, until one settles the problem or the budget is spent.

    The search begins at the one map `near`, if given. `narrow` adds constraints that only the solver knows,
    so it goes with a budget for the solver alone. The answer never depends on `threads`.
    """
    with closing(_Engines(problem, budget, near, stop, seed, threads, narrow)) as engines:
        try:
            answer = (
                engines.count_tiles()
                or engines.anneal(budget.head_start)
                or engines.list_within(budgets.QUICK_LISTING)
                or engines.refute_by_small_model()
                or engines.list_within(budgets.PATIENT_LISTING, if_rare=True)
                or engines.take_small_models_map()
            )
            for solving, annealing in _turns(budget):
                if answer or engines.are_spent():
                    break
                answer = engines.solve(solving) or engines.anneal(annealing)
        except LimitReached as ending:
            raise with_nearest(ending, problem, engines.nearest) from None
        return answer or engines.answer(None)


def _turns(budget: Budget) -> Iterator[tuple[float, float]]:
    """The solver's work in each turn, and the annealer's total by its end."""
    yield budget.first_try, budgets.ANNEALER_TURN
    for turn in count():
        # A run of the solver starts from nothing, so a limited budget is best spent on one.
        solving = budgets.SOLVER_TURN * budgets.SOLVER_GROWTH ** min(turn, 40)
        yield (
            solving if budget.solving == math.inf else budget.solving,
            budgets.ANNEALER_TURN * budgets.ANNEALER_GROWTH ** (turn + 1),
        )


class _Engines:
    """The engines at work on one question. Each step gives an answer, or None if it settles nothing."""

    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        near: Maps | None,
        stop: Stop,
        seed: Seed,
        threads: int,
        narrow: Narrowing | None,
    ) -> None:
        self._problem, self._near, self._narrow = problem, near, narrow
        self._annealers_start = near
        self._stop, self._seed, self._threads = stop, seed, threads
        self._budget, self._listed, self._solved, self._annealed = budget, 0.0, 0.0, 0.0
        # The rules choose the solver's deals too, or one unlucky deal would slow all requests that are alike.
        ranges = " ".join(str(limits) for _, limits in problem.rules.binding())
        self._solves = count(int(random_words((*seed, zlib.crc32(ranges.encode())), 1)[0]))
        self._runs: Generator[Replicas, None, None] | None = None  # the annealer goes on where it paused
        self._lowest = self._reported = math.inf  # energies
        self._none: Maps = np.empty((0, len(problem.board.slots)), np.int16)
        self.nearest = self._small_models_map = self._none

    def answer(self, origin: Origin | None, maps: Maps | None = None, complete: bool = False) -> Answer:
        spent = Budget(self._listed, self._solved, self._annealed)
        return Answer(self._none if maps is None else maps, complete, origin, spent, self.nearest)

    def are_spent(self) -> bool:
        return self._solved >= self._budget.solving and self._annealed >= self._budget.annealing

    def count_tiles(self) -> Answer | None:
        return self.answer(None, complete=True) if shortage(self._problem) else None

    def list_within(self, limit: budgets.ListingLimit, if_rare: bool = False) -> Answer | None:
        work = min(limit.work, self._budget.listing - self._listed)
        if work <= 0 or road_plans(self._problem) > limit.road_plans:
            return None
        if if_rare and self._budget.annealing and Annealer(self._problem).scout(self._stop).mostly_found:
            return None
        with self._stop.trace.stage("listing"):
            maps, spent = list_if_few(self._problem, work, self._stop)
        self._listed += spent
        return None if maps is None else self.answer("listing", maps, complete=True)

    def refute_by_small_model(self) -> Answer | None:
        """It holds only what can be counted, so it takes milliseconds."""
        if self._budget.solving <= 0 or self._narrow:
            return None
        with self._stop.trace.stage("small model"):
            from fcm_maps.cpsat.small import small_models

            result = small_models(self._problem, self._stop, budgets.SOLVER, next(self._solves))
        self._solved += result.effort * budgets.SOLVER_SECOND
        if result.cells is not None:
            self._small_models_map = np.array([result.cells], np.int16)
        return self.answer("cpsat", complete=True) if result.settled else None

    def take_small_models_map(self) -> Answer | None:
        """If it does not meet the rest of the problem too, it shows the annealer where to begin."""
        if len(maps := self._small_models_map):
            if self._meets(maps):
                return self.answer("cpsat", maps)
            if self._near is None:
                self._begin_annealing_at(maps)
        return None

    def _begin_annealing_at(self, one: Maps) -> None:
        self.close()
        self._annealers_start = one

    def _meets(self, one: Maps) -> bool:
        return _is_a_deal(self._problem, one) and len(Annealer(self._problem).passing(one, self._stop)) > 0

    @cached_property
    def _solver(self) -> Solver:
        from fcm_maps.cpsat.solve import Solver

        # With no annealer to finish its map, the solver must go through its maps until one passes the rest.
        problem = self._problem.modelled if self._budget.tries else self._problem
        return Solver(problem, budgets.SOLVER, self._narrow, self._stop)

    def solve(self, work: float) -> Answer | None:
        if (work := min(work, self._budget.solving - self._solved)) <= 0:
            return None
        start = None if self._near is None else tuple(self._near[0].tolist())
        with self._stop.trace.stage("CP-SAT"):
            result = self._solver.attempt(next(self._solves), self._stop, work / budgets.SOLVER_SECOND, start)
        self._solved += result.effort * budgets.SOLVER_SECOND
        if result.cells is None:
            return self.answer("cpsat", complete=True) if result.settled else None
        maps = np.array([result.cells], np.int16)
        if self._problem.modelled is self._problem or self._meets(maps):
            return self.answer("cpsat", maps)
        # It fails a condition that the model lacks. So no proof can come, and only the annealer can go on.
        self._begin_annealing_at(maps)
        return self.anneal(self._annealed + self._budget.tries * budgets.TRY) or self.answer(None)

    def anneal(self, total: float) -> Answer | None:
        """Until it has done that much work on this question."""
        problem, stop = self._problem, self._stop
        while self._annealed < min(total, self._budget.annealing):
            if self._runs is None:
                start = self._annealers_start
                near = start if start is not None and _is_a_deal(problem, start) else None
                self._runs = Annealer(problem).runs(self._seed, self._threads, stop, near)
            with stop.trace.stage("annealing"):
                run = next(self._runs)
            self._annealed += run.work
            if len(run.found):
                return self.answer("anneal", run.found)
            if run.lowest[0] < self._lowest:
                self._lowest, self.nearest = run.lowest[0], run.nearest
            is_long = self._budget.tries and self._annealed > budgets.QUIET
            if stop.report and is_long and self._lowest < self._reported:
                self._reported = self._lowest
                stop.report(f"{NEAREST} {_misses(problem, self.nearest)}")
        return None

    def close(self) -> None:
        """Ends the annealer's threads."""
        if self._runs is not None:
            self._runs.close()
        self._runs = None


def _is_a_deal(problem: Problem, one: Maps) -> bool:
    """The annealer's moves keep to the layout and the pool, but cannot bring a map into them."""
    cells, dealing = one[0].tolist(), problem.dealing
    fits = all(cell in choices for cell, choices in zip(cells, dealing.choices, strict=True))
    return fits and dealing.include <= set(map(tile_of, cells))


def gave_up(problem: Problem, budget: Budget, answer: Answer) -> LimitReached:
    """For an "unknown" to a question that had no limit but its tries."""
    ending = LimitReached(f"gave up after {budget.tries:,.0f} tries, which proves nothing")
    return with_nearest(ending, problem, answer.nearest)


def with_nearest(ending: LimitReached, problem: Problem, nearest: Maps) -> LimitReached:
    """Adds this map, if there is one, to an ending that names none yet."""
    if len(nearest) and ending.nearest is None:
        ending.nearest = problem.map_of(nearest[0].tolist())
        ending.args = (f"{ending}; the nearest map was {ending.nearest}, which {_misses(problem, nearest)}",)
    return ending


def _misses(problem: Problem, one: Maps) -> str:
    (failed,) = unmet(problem, one)
    (scored,) = problem.scored(one)

    def missed(each: AnyCondition) -> str:
        if not isinstance(each, InRange):
            return str(each)
        value = violation_of(each.measure, each.limits, fields_of(scored)).value
        return str(each) if value is None else f"{each} (it has {value:.4g})"

    return "misses " + ", ".join(map(missed, compress(problem.conditions, failed)))
