"""`best`: the maps that meet a request and go furthest in one measure, or by a user's function."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.arguments import MAX_BEST, MAX_EFFORT
from fcm_maps.core.endings import Cancelled, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.errors import InputError, quoted, whole_number
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.judge import meets
from fcm_maps.problem.options import DealOptions
from fcm_maps.problem.request import Problem, make_problem
from fcm_maps.scoring.evaluate import CHUNK
from fcm_maps.search.annealing import FROZEN, Annealer, Chains
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.search.generate import blocks_for, only
from fcm_maps.search.goals import FunctionGoal, Goal, MeasureGoal, Merits, Objective, read_goal
from fcm_maps.search.listing import list_if_few, road_plans
from fcm_maps.search.request import Avoided, EngineName, Request, make_request
from fcm_maps.search.shortage import shortage
from fcm_maps.search.spread import Spread
from fcm_maps.search.stream import Listed, plan_for, shuffled


class Archive:
    """Up to date at all times, so the search may be cut short. Every map in it passes `avoid` and `where`."""

    def __init__(self, request: Request, goal: Goal, differ: int, stop: Stop) -> None:
        self.request, self.goal, self.stop, self._differ = request, goal, stop, differ
        self.avoided = Spread(request.problem, request.differ or 0, request.avoided)
        self._asks_the_user = isinstance(goal, FunctionGoal) or request.where is not None
        self.maps: Maps = request.avoided[:0]
        self.merits: Merits = np.empty(0)
        self.ceiling = math.inf  # proved: no map has more merit

    @property
    def top(self) -> float:
        return float(self.merits.max(initial=-math.inf))

    def add(self, maps: Maps, sifted: bool = False) -> Merits:
        """Takes those that pass, unless they are `sifted` already, and returns their merits.

        A user's function may be slow, so what it has judged is kept when a limit comes in between.
        """
        step, count, top = (
            1 if self._asks_the_user else min(CHUNK, self.avoided.step),
            len(self.maps),
            self.top,
        )
        kept, merits = [self.maps], [self.merits]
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
        return self.merits[count:]

    def _passing(self, maps: Maps) -> Maps:
        where, problem = self.request.where, self.request.problem
        maps = maps[self.avoided.allows(maps)] if len(self.request.avoided) else maps
        return (
            maps[[bool(where(problem.map_of(cells))) for cells in maps.tolist()]]
            if where and len(maps)
            else maps
        )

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


# What an effort of 1 buys: the annealer's passes over a map, the solver's deterministic time, listing work.
_ANNEALING, _PROVING, _LISTING = 7_000_000, 0.8, 100_000_000
# Shares of the annealing and of the proving. A short stage is first: many bests are soon found and proved.
_STAGES = (0.04, 0.15), (0.96, 0.85)
_LEAST_SHARE = 0.02  # of the effort, for each further map
_SETTING_UP = 5000  # what each new target costs, in passes over a map


class Ladder:
    def __init__(self, archive: Archive, goal: MeasureGoal) -> None:
        self._archive, self._goal, self._request = archive, goal, archive.request
        self._seeds = ((self._request.seed, 5, number) for number in count(1))

    def search(self, wanted: int, effort: float) -> bool:
        """Returns whether the best is proved, and there are enough maps."""
        archive = self._archive
        for annealing, proving in _STAGES:
            if archive.top < archive.ceiling:
                self._climb(archive.avoided, archive.ranked()[0], annealing * effort)
                self._prove(proving * effort)
        for rank in range(1, wanted):
            chosen = archive.chosen(rank + 1)
            if len(chosen) < rank:
                break
            spread = archive.new_spread()
            spread.admit(archive.maps[chosen[:rank]])
            self._climb(
                spread,
                chosen[rank] if rank < len(chosen) else None,
                effort * max(1 / wanted, _LEAST_SHARE),
                archive.top,
            )
        return archive.top >= archive.ceiling and len(archive.chosen(wanted)) == wanted

    def _climb(self, spread: Spread, start: int | None, effort: float, enough: float = math.inf) -> None:
        """Anneals for ever better maps that the spread allows, from the archive's map `start` on."""
        archive, request = self._archive, self._request
        near, merit = (
            (None, -math.inf) if start is None else (archive.maps[start : start + 1], archive.merits[start])
        )
        problem, work = (
            spread.steered(request.problem),
            0 if request.engine == "cpsat" else effort * _ANNEALING,
        )
        while work > 0 and merit < enough and (better := self._goal.beyond(problem, merit)):
            found, spent = Annealer(better).find(next(self._seeds), work, request.threads, archive.stop, near)
            work -= spent + _SETTING_UP
            for gained in archive.add(found[spread.allows(found)]):
                near, merit = found, max(merit, gained)

    def _prove(self, effort: float) -> None:
        """Looks for a proof that the top cannot be bettered. A better map may turn up instead."""
        archive, left = self._archive, effort * _PROVING
        while (better := self._goal.beyond(self._request.problem, top := archive.top)) is not None:
            if not self._request.parameters.solver or left <= 0:
                return
            maps, complete, spent = self._better_maps(better, effort, left)
            archive.add(maps)
            if complete:
                archive.ceiling = max(top, self._goal.highest(better, maps, archive.stop))
            if complete or archive.top == top:
                return
            left -= spent
        archive.ceiling = top

    def _better_maps(self, better: Problem, effort: float, left: float) -> tuple[Maps, bool, float]:
        """Some of its maps, whether they are all, and the solver's effort."""
        parameters, stop, none = self._request.parameters, self._archive.stop, self._archive.maps[:0]
        if road_plans(better) <= parameters.some_road_plans:
            listed = list_if_few(better, parameters.few_maps, int(effort * _LISTING), stop)
            if listed is not None:
                return listed, True, 0
        alone = self._request.engine == "cpsat"  # then it must list its way past what its model lacks
        if self._goal.measure.model is None and not alone:
            return none, False, left
        from fcm_maps.cpsat.solve import Solver

        answer = Solver(better if alone else better.modelled, stop=stop).attempt(
            next(self._seeds)[-1], stop, left
        )
        if answer.cells is None:
            return none, answer.settled, answer.effort
        maps = np.array([answer.cells], np.int16)
        return maps[meets(better, maps)], False, answer.effort


_GENERATIONS = 40  # that an effort of 1 buys
_PARENTS, _CHILDREN = 24, 8
_STRIDES = 4, 8, 16, 40  # moves from a parent to a child, in turns; most moves are refused


class Breeding:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._numbers, self._seen = archive, count(1), SeenSet()
        self._seen.add(fingerprints(archive.maps, archive.request.problem))

    def search(self, wanted: int, effort: float) -> bool:
        archive, request = self._archive, self._archive.request
        annealer = Annealer(request.problem)
        for _ in range(round(effort * _GENERATIONS)):
            number = next(self._numbers)
            # Among equals the newest lead, so that the search drifts over a plateau.
            leaders = len(archive.merits) - 1 - np.argsort(-archive.merits[::-1], kind="stable")[:_PARENTS]
            parents = [*leaders.tolist(), *(archive.chosen(min(wanted, _PARENTS)) if wanted > 1 else ())]
            chains = Chains.at(
                archive.maps[parents].repeat(_CHILDREN, axis=0), (request.seed, 6, number), 0.0
            )
            annealer.move(
                chains, _STRIDES[number % len(_STRIDES)], FROZEN, archive.stop, threads=request.threads
            )
            fresh = chains.maps[self._seen.add(fingerprints(chains.maps, request.problem))]
            archive.add(fresh)
        return False


_SAMPLE = 2000  # maps that a user's function sees first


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


def best(
    players: int | None = None,
    count: int = 1,
    *,
    maximize: Objective | None = None,
    minimize: Objective | None = None,
    effort: float = 1,
    seed: int | None = None,
    engine: EngineName = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | str | Range | None = None,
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
    goal = read_goal(maximize, minimize)
    request = make_request(
        make_problem(players, options),
        seed=seed,
        engine=engine,
        threads=threads,
        time_limit=time_limit,
        cancel=cancel,
        fair=fair,
        at=at,
        tries=tries,
        avoid=avoid,
        differ=differ,
        where=where,
        progress=progress,
    )
    return best_for(request, goal, count, effort, persist=time_limit is not None)


def best_for(request: Request, goal: Goal, count: int, effort: float, persist: bool) -> tuple[Best, ...]:
    wanted = whole_number("the count", count, 1, MAX_BEST)
    if isinstance(effort, bool) or not isinstance(effort, int | float) or not 0 < effort <= MAX_EFFORT:
        raise InputError(f"the effort must be a number above 0, up to {MAX_EFFORT:,}, not {quoted(effort)}")
    free = sum(slot.tile is None for slot in request.problem.layout.slots)
    differ = (free + 1) // 2 * (wanted > 1) if request.differ is None else request.differ
    archive = Archive(request, goal, differ, request.new_stop())
    ending: SearchEnded | None = None
    has_all = False
    try:
        if not (has_all := _begin(archive, wanted)):
            method = Ladder(archive, goal) if isinstance(goal, MeasureGoal) else Breeding(archive)
            while not method.search(wanted, effort) and persist:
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
    if request.engine == "auto" and not shortage(problem):
        plan = plan_for(problem, request.threads, stop, request.parameters)
        # With `where`, a measure's ladder asks the function about the better maps alone.
        if isinstance(plan, Listed) and len(plan.maps) and not (request.where and by_measure):
            for block in shuffled(plan.maps, request.seed):
                archive.add(block)
            if isinstance(goal, MeasureGoal):
                archive.ceiling = (
                    goal.highest(problem, plan.maps, stop) if len(request.avoided) else archive.top
                )
            return True
    try:
        sample = wanted if by_measure or request.engine == "cpsat" else max(wanted, _SAMPLE)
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
