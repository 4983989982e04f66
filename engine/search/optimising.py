"""Improves an archive of maps: by asking for better ones where the goals are measures, else by evolution."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.scoring.evaluate import CHUNK
from fcm_maps.search import budgets
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas, Seed
from fcm_maps.search.ask import Answer, ask
from fcm_maps.search.budgets import Budget
from fcm_maps.search.distinct import SeenSet, each_way_to_score, fingerprints
from fcm_maps.search.goals import Goals, MeasureGoal, Merits, Region, covers, front, lies_in, ranked
from fcm_maps.search.request import Request, passing
from fcm_maps.search.spread import Spread

Indices = NDArray[np.intp]


class Archive:
    """The maps met so far that pass `avoid` and `where`. Always up to date, so a search may be cut short."""

    def __init__(self, request: Request, goals: Goals, differ: int, stop: Stop) -> None:
        self.request, self.goals, self.stop, self.differ = request, goals, stop, differ
        self.avoided = Spread(request.problem, request.differ or 0, request.avoided)
        self.maps: Maps = request.avoided[:0]
        self.merits: Merits = np.empty((0, len(goals.each)))
        # Regions whose maps have all been seen, with their merits: those that were refused count too.
        self._closed: list[tuple[Region, Merits]] = []
        self._numbers = count(1)
        cost = sum(goal.measure.cost for goal in goals.each if isinstance(goal, MeasureGoal))
        self._at_once = min(CHUNK, budgets.CALL // (1 + cost), self.avoided.step)  # maps
        if request.where or not goals.are_measures:
            self._at_once = 1

    def new_seed(self) -> Seed:
        return self.request.seed, 5, next(self._numbers)

    @property
    def top(self) -> float:
        """By the first goal."""
        return float(self.merits[:, 0].max(initial=-math.inf))

    def add(self, maps: Maps, sifted: bool = False) -> Indices:
        """Takes those that pass, unless they are `sifted` already.

        A user's function may be slow, so what it has judged is kept when a limit comes in between.
        """
        kept, merits, before, top = [self.maps], [self.merits], len(self.maps), self.top
        try:
            for part in self._parts(maps):
                if len(part := part if sifted else self._passing(part)):
                    merits.append(self.goals.merits(self.request.problem, part))
                    kept.append(part)
        finally:
            self.maps, self.merits = np.concatenate(kept), np.concatenate(merits)
        if self.stop.report and self.top > top:
            self.stop.report(f"the best so far has {self.goals.each[0].value(self.top):.6g}")
        return np.arange(before, len(self.maps))

    def _parts(self, maps: Maps, least: int = 1) -> Iterable[Maps]:
        for start in range(0, len(maps), step := max(self._at_once, least)):
            self.stop.check()
            yield maps[start : start + step]

    def _passing(self, maps: Maps) -> Maps:
        maps = maps[self.avoided.allows(maps)] if len(self.request.avoided) else maps
        return passing(self.request.problem, maps, self.request.where, self.stop)

    def close(self, region: Region, maps: Maps, taken: Indices | None = None) -> None:
        """These are all the region's maps, and `taken` those of them that are in the archive."""
        if taken is not None and len(taken) == len(maps):
            merits = self.merits[taken]
        else:  # a function is not shown what was refused: it supports no proof anyway
            problem, merits = self.request.problem, np.full((len(maps), len(region)), math.inf)
            for index, goal in enumerate(self.goals.each):
                if isinstance(goal, MeasureGoal) and len(maps):
                    merits[:, index] = np.concatenate(
                        [goal.merits(problem, part) for part in self._parts(maps, 256)]
                    )
        self._closed.append((region, front(merits)))

    def is_closed(self, region: Region) -> bool:
        return any(covers(closed, region) for closed, _ in self._closed)

    def is_empty(self, region: Region) -> bool:
        """Whether that is proved."""
        if self.goals.measures_of(region) is None:
            return False
        return self.goals.within(self.request.problem, region) is None or any(
            covers(closed, region) and not lies_in(merits, region).any() for closed, merits in self._closed
        )

    def ceiling(self) -> float:
        """A merit by the first goal that no map is proved to exceed. It may be infinite."""
        if not isinstance(first := self.goals.each[0], MeasureGoal):
            return math.inf
        ceilings = [
            merits[:, 0].max(initial=-math.inf if region[0] is None else region[0])
            for region, merits in self._closed
            if region == self.goals.first_above(region[0])
        ]
        return float(min([first.limit(self.request.problem), *ceilings]))

    def new_spread(self) -> Spread:
        """Maps to avoid count here only if they are to be differed from."""
        request = self.request
        return Spread(request.problem, self.differ, request.avoided[: None if request.differ else 0])

    def chosen(self, wanted: int) -> list[int]:
        """The best, then each next best that differs enough from those before it. Or a trade-off's front."""
        spread, waiting, chosen = self.new_spread(), ranked(self.merits), list[int]()
        if self.goals.trade_off:
            for leader in self.goals.leaders(self.merits):
                equals = np.flatnonzero((self.merits == self.merits[leader]).all(axis=1)).tolist()
                chosen += islice((each for each in equals if spread.admit(self.maps[[each]])[0]), 1)
            return chosen
        while len(waiting) and len(chosen) < wanted:
            offered, waiting = waiting[: spread.step], waiting[spread.step :]
            chosen += offered[spread.admit(self.maps[offered])].tolist()
        return chosen[:wanted]


def optimise(archive: Archive, wanted: int, effort: float) -> bool:
    """One round of that much effort. Returns whether more could give nothing better."""
    goals = archive.goals
    for stage in budgets.BEST_STAGES:
        share = budgets.TRADE_OFF if goals.trade_off else len(goals.each)
        _improve(archive, stage.times(effort * share), archive.avoided, goals.leaders(archive.merits))
    if not goals.are_measures:
        _evolve(archive, wanted, effort)
    elif wanted > 1:
        _improve_runners_up(archive, wanted, effort)
    _lower_ceiling(archive, effort)
    regions = goals.regions(archive.merits[goals.leaders(archive.merits)])
    return all(map(archive.is_closed, regions)) and len(archive.chosen(wanted)) >= wanted


def _ask_in(
    archive: Archive, region: Region, budget: Budget, spread: Spread, near: Indices
) -> tuple[Answer | None, Indices]:
    """Asks for a map of the region that the spread allows. Also returns those that the archive took."""
    request, goals, none = archive.request, archive.goals, near[:0]
    budget = budget.for_engine(request.engine)
    if (measures := goals.measures_of(region)) is None:
        return None, none
    if request.engine != "cpsat" and any(measure.model is None for measure in measures):
        budget = replace(budget, solving=0)  # the solver could only try map after map
    # The annealer is steered to maps that the spread allows. A proof must be about all maps.
    problem = spread.steered(request.problem) if budget.annealing else request.problem
    if (narrower := goals.within(problem, region)) is None:
        archive.close(region, archive.maps[:0])
    if narrower is None or not budget:
        return None, none
    start = archive.maps[near] if len(near) else None
    answer = ask(narrower, budget, start, stop=archive.stop, seed=archive.new_seed(), threads=request.threads)
    maps = each_way_to_score(answer.maps, narrower)
    taken = archive.add(maps[spread.allows(maps)])
    if answer.complete and problem is request.problem:
        archive.close(region, maps, taken)
    return answer, taken


def _improve(
    archive: Archive, budget: Budget, spread: Spread, leaders: Indices, skipped: Iterable[Region] = ()
) -> None:
    """Asks again and again for a map that would change the leaders. The open regions share the budget."""
    goals, given_up = archive.goals, set(skipped)
    while True:
        regions = [
            (region, leaders[min(index, len(leaders) - 1) :][:1])
            for index, region in enumerate(goals.regions(archive.merits[leaders]))
            if region not in given_up and not archive.is_closed(region)
        ]
        if not regions:
            return
        region, near = regions[0]
        answer, taken = _ask_in(archive, region, budget.times(1 / len(regions)), spread, near)
        if answer is not None:
            budget = budget.less(answer.spent).less(budgets.NEW_QUESTION)
        if answer is None or answer.complete or answer.is_unknown:
            given_up.add(region)
        rivals = np.concatenate([leaders, taken])
        leaders = rivals[goals.leaders(archive.merits[rivals])]


def _improve_runners_up(archive: Archive, wanted: int, effort: float) -> None:
    """Each in its turn climbs as far as the best map, while it keeps apart from those before it."""
    budget = budgets.RUNNERS_UP.times(effort * max(1 / wanted, budgets.LEAST_SHARE))
    beyond_the_best = archive.goals.regions(archive.merits[archive.goals.leaders(archive.merits)])
    for rank in range(1, wanted if budget.for_engine(archive.request.engine) else 0):
        archive.stop.check()
        if len(chosen := archive.chosen(rank + 1)) < rank:
            return
        spread = archive.new_spread()
        spread.admit(archive.maps[chosen[:rank]])
        _improve(archive, budget, spread, np.array(chosen[rank:], np.intp), beyond_the_best)


def _lower_ceiling(archive: Archive, effort: float) -> None:
    """Where the best is not proved, a value further out often can be: that is its bound."""

    def is_proved(gap: int, budget: Budget) -> bool:
        if not -math.inf < (merit := archive.top + gap) < archive.ceiling():
            return True
        region, nowhere = archive.goals.first_above(merit), np.empty(0, np.intp)
        _ask_in(archive, region, budget, archive.avoided, nowhere)
        return archive.is_closed(region)

    for wider, gap in pairwise((budgets.BOUND_GAPS[0], *budgets.BOUND_GAPS)):
        if not is_proved(gap, budgets.BOUNDING.times(effort)):
            # Counting may still show a bound in between.
            while wider > gap + 1 and is_proved(wider - 1, budgets.COUNTING_ONLY):
                wider -= 1
            return


def _evolve(archive: Archive, wanted: int, effort: float) -> None:
    """For a user's function, which no kernel can call: the best maps so far have mutated children."""
    request, goals, seen = archive.request, archive.goals, SeenSet()
    problem, first = request.problem, goals.each[0]
    if wanted == 1 and not goals.trade_off:  # a function that breaks a measure's ties sees only the ties
        problem = goals.within(problem, goals.first_above(first.just_below(archive.top))) or problem
    annealer = Annealer(problem)
    seen.add(fingerprints(archive.maps, problem))
    for _ in range(round(effort * budgets.GENERATIONS)):
        seed = archive.new_seed()
        parents = archive.maps[_parents(archive, wanted)]
        children = Replicas(parents.repeat(budgets.CHILDREN, axis=0), seed, 0.0)
        moves = budgets.MUTATIONS[seed[-1] % len(budgets.MUTATIONS)]
        annealer.move(children, moves, FROZEN, archive.stop, threads=request.threads)
        archive.add(children.maps[seen.add(fingerprints(children.maps, problem))])


def _parents(archive: Archive, wanted: int) -> Indices:
    """Among equals the newest lead, so that the search drifts over a plateau."""
    newest_first, last = archive.merits[::-1], len(archive.merits) - 1
    if archive.goals.trade_off:
        leaders = last - archive.goals.leaders(newest_first)
        return leaders[np.linspace(0, len(leaders), budgets.PARENTS, endpoint=False).astype(np.intp)]
    apart = archive.chosen(min(wanted, budgets.PARENTS)) if wanted > 1 else []
    return np.append(last - ranked(newest_first)[: budgets.PARENTS], apart).astype(np.intp)
