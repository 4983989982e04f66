"""`best`: the maps that meet a request and go furthest in one measure, or by a user's function."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import (
    Cancelled,
    LimitReached,
    NotEnoughMaps,
    SearchEnded,
)
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import MAX_EFFORT, Avoided, DealOptions, EngineName, checked_call
from fcm_maps.scoring.evaluate import CHUNK
from fcm_maps.search import budgets
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas
from fcm_maps.search.ask import ask
from fcm_maps.search.budgets import Budget
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.search.generate import blocks_for, only
from fcm_maps.search.goals import FunctionGoal, Goal, MeasureGoal, Merits, Objective, read_goal
from fcm_maps.search.request import Request, request_of
from fcm_maps.search.spread import Spread
from fcm_maps.search.stream import plan_for, shuffled


class Archive:
    """The maps met so far that pass `avoid` and `where`. Always up to date, so a search may be cut short."""

    def __init__(self, request: Request, goal: Goal, differ: int, stop: Stop) -> None:
        self.request, self.goal, self.stop, self._differ = request, goal, stop, differ
        self.avoided = Spread(request.problem, request.differ or 0, request.avoided)
        self._asks_the_user = isinstance(goal, FunctionGoal) or request.where is not None
        self.maps: Maps = request.avoided[:0]
        self.merits: Merits = np.empty(0)
        self.ceiling = math.inf  # proved: no map has more merit
        self._numbers = count(1)

    def new_seed(self) -> tuple[int, ...]:
        return self.request.seed, 5, next(self._numbers)

    @property
    def top(self) -> float:
        return float(self.merits.max(initial=-math.inf))

    def add(self, maps: Maps, sifted: bool = False) -> Merits:
        """Takes those that pass, unless they are `sifted` already, and returns their merits.

        A user's function may be slow, so what it has judged is kept when a limit comes in between.
        """
        step = 1 if self._asks_the_user else min(CHUNK, self.avoided.step)
        kept, merits, before, top = [self.maps], [self.merits], len(self.maps), self.top
        try:
            for start in range(0, len(maps), step):
                self.stop.check()
                part = maps[start : start + step]
                if len(part := part if sifted else self._passing(part)):
                    merits.append(self.goal.merits(self.request.problem, part))
                    kept.append(part)
        finally:
            self.maps, self.merits = np.concatenate(kept), np.concatenate(merits)
        if self.stop.report and self.top > top:
            self.stop.report(f"the best so far has {self.goal.value(self.top):.6g}")
        return self.merits[before:]

    def _passing(self, maps: Maps) -> Maps:
        where, problem = self.request.where, self.request.problem
        maps = maps[self.avoided.allows(maps)] if len(self.request.avoided) else maps
        if where and len(maps):
            return maps[[bool(where(problem.map_of(cells))) for cells in maps.tolist()]]
        return maps

    def new_spread(self) -> Spread:
        """Maps to avoid count here only if they are to be differed from."""
        return Spread(
            self.request.problem, self._differ, self.request.avoided[: None if self.request.differ else 0]
        )

    def ranked(self) -> NDArray[np.intp]:
        return np.argsort(-self.merits, kind="stable")

    def chosen(self, count: int) -> list[int]:
        """The best, then each next best that differs enough from those before it."""
        spread, waiting, chosen = self.new_spread(), self.ranked(), list[int]()
        while len(waiting) and len(chosen) < count:
            offered, waiting = waiting[: spread.step], waiting[spread.step :]
            chosen += offered[spread.admit(self.maps[offered])].tolist()
        return chosen[:count]


def _tighten(archive: Archive, goal: MeasureGoal, wanted: int, effort: float) -> bool:
    """Optimises a measure. Returns whether the best is proved, and there are enough maps."""
    engine = archive.request.engine
    for stage in budgets.BEST_STAGES:
        budget = stage.times(effort).for_engine(engine)
        if goal.measure.model is None and engine != "cpsat":  # the solver could only try map after map
            budget = replace(budget, solving=0)
        if archive.top < archive.ceiling:
            _improve(archive, goal, budget, archive.avoided, archive.ranked()[0])
    each = budgets.RUNNERS_UP.times(effort * max(1 / wanted, budgets.LEAST_SHARE)).for_engine(engine)
    for rank in range(1, wanted if each else 0):
        if len(chosen := archive.chosen(rank + 1)) < rank:
            break
        spread = archive.new_spread()
        spread.admit(archive.maps[chosen[:rank]])
        _improve(archive, goal, each, spread, chosen[rank] if rank < len(chosen) else None, archive.top)
    return archive.top >= archive.ceiling and len(archive.chosen(wanted)) == wanted


def _improve(
    archive: Archive,
    goal: MeasureGoal,
    budget: Budget,
    spread: Spread,
    start: int | None,
    enough: float = math.inf,
) -> None:
    """Asks again and again for a map that beats the last, from the archive's map `start` on."""
    request, stop = archive.request, archive.stop
    near, merit = (None, -math.inf) if start is None else (archive.maps[[start]], archive.merits[start])
    # The annealer is steered to maps that the spread allows. A proof must be about all maps.
    problem = spread.steered(request.problem) if budget.annealing else request.problem
    while (better := goal.beyond(problem, merit)) and budget and merit < enough:
        answer = ask(better, budget, near, stop=stop, seed=archive.new_seed(), threads=request.threads)
        budget = budget.less(answer.spent).less(budgets.NEW_QUESTION)
        if len(gained := archive.add(answer.maps[spread.allows(answer.maps)])):
            near, merit = archive.maps[-len(gained) :][[gained.argmax()]], gained.max()
        if answer.complete and problem is request.problem:
            archive.ceiling = max(merit, goal.highest(better, answer.maps, stop))
        if answer.complete or not len(answer.maps):
            return
    if better is None:
        archive.ceiling = merit


def _evolve(archive: Archive, wanted: int, effort: float) -> None:
    """Optimises a user's function, which no kernel can call: the best maps so far have mutated children."""
    problem, seen = archive.request.problem, SeenSet()
    annealer = Annealer(problem)
    seen.add(fingerprints(archive.maps, problem))
    for _ in range(round(effort * budgets.GENERATIONS)):
        # Among equals the newest lead, so that the search drifts over a plateau.
        leaders = (
            len(archive.merits) - 1 - np.argsort(-archive.merits[::-1], kind="stable")[: budgets.PARENTS]
        )
        parents = [*leaders.tolist(), *(archive.chosen(min(wanted, budgets.PARENTS)) if wanted > 1 else ())]
        seed = archive.new_seed()
        children = Replicas.at(archive.maps[parents].repeat(budgets.CHILDREN, axis=0), seed, 0.0)
        moves = budgets.MUTATIONS[seed[-1] % len(budgets.MUTATIONS)]
        annealer.move(children, moves, FROZEN, archive.stop, threads=archive.request.threads)
        archive.add(children.maps[seen.add(fingerprints(children.maps, problem))])


@dataclass(frozen=True)
class Best(Result):
    """One of the best maps; `str(best)` is its code."""

    map: Map
    value: float | None  # None if no map that was found has one
    proved: bool  # that no map is better
    at_range_end: bool  # the measure's own range is what keeps better maps out

    def __str__(self) -> str:
        return str(self.map)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            "code": str(self.map),
            "value": self.value,
            "proved": self.proved,
            "at_range_end": self.at_range_end,
        }


@cancellable
def best(
    players: int | None = None,
    count: int = 1,
    *,
    maximize: Objective | None = None,
    minimize: Objective | None = None,
    effort: float = 1,
    seed: int | str | None = None,
    engine: EngineName = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | RangeLike | None = None,
    at: Sequence[tuple[int, int]] | None = None,
    tries: int | None = None,
    avoid: Avoided | None = None,
    differ: int | None = None,
    where: Callable[[Map], object] | None = None,
    progress: Callable[[str], object] | None = None,
    **options: Unpack[DealOptions],
) -> tuple[Best, ...]:
    """The `count` best maps found, best first, by a measure's name or a function of a `Map`.

    `effort` is an amount of work, so a seed repeats. With a `time_limit` it searches on until the proof or
    the limit. If it is cancelled, or finds too few maps, the error's `best` holds what it has.
    """
    asked = checked_call("best", locals())
    return best_for(request_of(asked), asked, persist=asked["time_limit"] is not None)


def best_fields(asked: Mapping[str, Any], found: Sequence[Best] = ()) -> dict[str, list[Any]]:
    """What a score gains in JSON and CSV: for each field, every map's value."""
    return {name: [getattr(each, name) for each in found] for name in ("value", "proved")}


def best_for(request: Request, asked: Mapping[str, Any], persist: bool) -> tuple[Best, ...]:
    """`asked` has the checked options of `best`. With `persist` it goes on until the proof or the limit."""
    goal, wanted, effort = read_goal(asked["maximize"], asked["minimize"]), asked["count"], asked["effort"]
    free = sum(slot.tile is None for slot in request.problem.layout.slots)
    differ = (free + 1) // 2 * (wanted > 1) if request.differ is None else request.differ
    archive = Archive(request, goal, differ, request.new_stop())
    ending: SearchEnded | None = None
    has_all = False
    try:
        done = has_all = _begin(archive, wanted)
        while not done:
            if isinstance(goal, MeasureGoal):
                done = _tighten(archive, goal, wanted, effort)
            else:
                _evolve(archive, wanted, effort)
            if not (done := done or not persist):
                archive.stop.check()
            effort = min(2 * effort, MAX_EFFORT)
    except (LimitReached, Cancelled) as error:
        ending = error
    results = _results(archive, wanted)
    if len(results) < wanted or isinstance(ending, Cancelled):
        ending = ending or _too_few(archive, differ, has_all)
        ending.found, ending.best = len(results), results
        raise ending
    return results


def _begin(archive: Archive, wanted: int) -> bool:
    """Fills the archive with the engine's first maps. Returns whether those are all there are."""
    request, goal, stop, problem = archive.request, archive.goal, archive.stop, archive.request.problem
    by_measure = isinstance(goal, MeasureGoal)
    if request.engine == "auto":
        plan = plan_for(problem, request.budget, request.threads, stop)
        # With `where`, tightening a measure asks the function about the better maps alone.
        if plan.complete and len(plan.maps) and not (request.where and by_measure):
            for block in shuffled(plan.maps, request.seed):
                archive.add(block)
            if isinstance(goal, MeasureGoal):
                archive.ceiling = (
                    goal.highest(problem, plan.maps, stop) if len(request.avoided) else archive.top
                )
            return True
    try:
        sample = wanted if by_measure or request.engine == "cpsat" else max(wanted, budgets.FUNCTION_SAMPLE)
        for block in blocks_for(request, sample, stop):
            archive.add(block, sifted=True)
    except (NotEnoughMaps, LimitReached):
        if not len(archive.maps):
            raise
        stop.check()
    return False


def _too_few(archive: Archive, differ: int, has_all: bool) -> SearchEnded:
    request, found = archive.request, len(archive.maps)
    if has_all and not (request.where or (differ and found) or request.differ):
        return only(found, ", apart from those to avoid" if len(request.avoided) else "")
    wanted = [f"differ by {differ} cells"] * bool(differ) + ["pass the function"] * bool(request.where)
    return LimitReached(
        f"found no more maps that {' and '.join(wanted) or 'meet the rules'}, which proves nothing"
    )


def _results(archive: Archive, wanted: int) -> tuple[Best, ...]:
    goal, problem = archive.goal, archive.request.problem

    def result(index: int) -> Best:
        merit = float(archive.merits[index])
        at_end = isinstance(goal, MeasureGoal) and goal.is_at_range_end(problem, merit)
        return Best(
            problem.map_of(archive.maps[index].tolist()),
            goal.value(merit),
            bool(merit >= archive.ceiling),
            at_end,
        )

    return tuple(map(result, archive.chosen(wanted)))
