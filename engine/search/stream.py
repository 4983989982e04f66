"""The stream of a problem's maps: a small set is listed and shuffled, and a large one is walked.

Every switch here depends on counts, never on a clock, the threads or how many maps are wanted. So a seed
always gives one sequence.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached, SearchEnded
from fcm_maps.core.stop import Origin, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.problem import Problem
from fcm_maps.search import budgets
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas, Seed, cool
from fcm_maps.search.ask import ask, gave_up, with_nearest
from fcm_maps.search.budgets import Budget
from fcm_maps.search.distinct import Blocks, SeenSet, fingerprints
from fcm_maps.search.listing import all_maps, road_plans
from fcm_maps.search.packed import random_words
from fcm_maps.search.walking.chains import walk_maps
from fcm_maps.search.walking.tuning import tune

_BLOCK = 1 << 14  # maps


@dataclass(frozen=True)
class Plan:
    """What is known of a problem before any seed is drawn."""

    maps: Maps  # one; all, if they are `complete`; or the descendants of the solver's map
    complete: bool  # these are all the maps that there are
    work: float = 0  # the annealer's for a map; 0 if only the solver has found one
    mixes: bool = False  # a short walk forgets where it began, so that any start will do
    origin: Origin = "anneal"  # of the walk's starts, or of the complete maps


@dataclass
class _Kept:
    lock: threading.Lock = field(default_factory=threading.Lock)
    plan: Plan | None = None


_lookup = threading.Lock()


@lru_cache(maxsize=64)
def _kept(problem: Problem, budget: Budget) -> _Kept:
    return _Kept()


def plan_for(problem: Problem, budget: Budget, threads: int, stop: Stop) -> Plan:
    """Kept in memory. Of several threads with one new problem, one plans and the others wait for it."""
    with _lookup:
        kept = _kept(problem, budget)
    while not kept.lock.acquire(timeout=0.05):
        stop.check()
    try:
        kept.plan = kept.plan or _new_plan(problem, budget, threads, stop)
        return kept.plan
    finally:
        kept.lock.release()


def _new_plan(problem: Problem, budget: Budget, threads: int, stop: Stop) -> Plan:
    try:
        answer = ask(problem, budget, stop=stop, threads=threads)
    except LimitReached as ending:
        if ending.nearest is None and not len((scouts := Annealer(problem).scout(Stop())).found):
            with_nearest(ending, problem, scouts.nearest[[scouts.lowest.argmin()]])
        raise
    if answer.complete:
        return Plan(answer.maps, True, origin="listing")
    if answer.is_unknown:
        raise gave_up(problem, budget, answer)
    annealer = Annealer(problem)
    scouts = annealer.scout(stop)
    if not len(scouts.found):
        work = max(answer.spent.annealing, scouts.work) if answer.origin == "anneal" else 0
        return Plan(answer.maps, False, work)
    # Under a costly condition, a walk that forgets its start takes longer than a population does.
    is_open = road_plans(problem) > budgets.PATIENT_LISTING.road_plans and problem.cost <= budgets.CHEAP
    mixes = is_open and scouts.mostly_found and _mixes(annealer, scouts.found, stop)
    plan = Plan(answer.maps, False, scouts.work / len(scouts.found), mixes)
    tries = budgets.further_tries(len(problem.choices)) if mixes and budget.solving else []
    for number, again in enumerate(tries, 1):
        if answer.origin != "cpsat" and problem.modelled is problem:
            answer = ask(problem, again, stop=stop, seed=(number,))
    if mixes and answer.origin == "cpsat":
        # The solver favours some shapes, so its map is only an ancestor. It may lie on an island, too.
        ancestors = answer.maps.repeat(budgets.DESCENDANTS, axis=0)
        descendants = _walked(annealer, ancestors, (0, 2), budgets.BURN_IN, stop)
        own, others = (_likeness(problem, descendants, maps).mean() for maps in (answer.maps, scouts.found))
        if own - others < budgets.MIXED:
            return replace(plan, maps=descendants, origin="cpsat")
    return plan


def _walked(annealer: Annealer, starts: Maps, seed: Seed, moves_a_cell: int, stop: Stop) -> Maps:
    walkers = Replicas.at(starts, seed, 0.0)
    annealer.move(walkers, moves_a_cell * starts.shape[1], FROZEN, stop)
    return walkers.maps


def _likeness(problem: Problem, some: Maps, others: Maps) -> NDArray[np.float64]:
    """For each pair, the share of cells with the same roads."""
    patterns = np.array(problem.tiles.road_patterns)
    return np.asarray((patterns[some][:, np.newaxis] == patterns[others]).mean(axis=2))


def _mixes(annealer: Annealer, starts: Maps, stop: Stop) -> bool:
    """Whether short walks end with roads no more like their own starts' than like each other's."""
    alike = _likeness(annealer.problem, starts, _walked(annealer, starts, (0, 1), budgets.MIXING_MOVES, stop))
    own = alike.trace() / len(alike)
    return bool(own - (alike.mean() * len(alike) - own) / (len(alike) - 1) < budgets.MIXED)


def _starts(problem: Problem, plan: Plan, seed: Seed, threads: int, stop: Stop) -> Maps:
    """Where a walk begins: at least one map. No two seeds share them, unless the annealer can find none."""
    annealer = Annealer(problem)
    if plan.origin == "cpsat":
        ancestor = plan.maps[random_words((*seed, 4), 1) % len(plan.maps)]
        return _walked(annealer, ancestor, (*seed, 3), budgets.BURN_IN, stop)
    if not plan.mixes:
        size = max(budgets.POPULATION // (1 + problem.cost // 10), budgets.SMALLEST_POPULATION)
        moves = int(
            np.clip((plan.work or budgets.LEAST_START_WORK) // problem.cost // 16, *budgets.POPULATION_MOVES)
        )
        if len(maps := cool(annealer, (*seed, 1), size, moves, threads, stop).maps):
            return maps
    patience = Budget(annealing=max(budgets.START_PATIENCE * plan.work, budgets.LEAST_START_WORK))
    found = ask(problem, patience, stop=stop, seed=(*seed, 2), threads=threads).maps
    return _walked(annealer, found if len(found) else plan.maps, (*seed, 3), budgets.BURN_IN, stop)


def distinct_maps(problem: Problem, budget: Budget, seed: int, threads: int, stop: Stop) -> Blocks:
    """Returns only when all maps are out."""
    with stop.trace.stage("starts"):
        plan = plan_for(problem, budget, threads, stop)
        starts = plan.maps if plan.complete else _starts(problem, plan, (seed, 1), threads, stop)
    stop.trace.origin = plan.origin
    if plan.complete:
        yield from shuffled(plan.maps, seed)
        return
    yield starts[:1]  # before the walk's kernels are loaded, or compiled

    seen, tuning = SeenSet(), tune(problem, plan.maps[:1], stop)
    seen.add(fingerprints(starts[:1], problem))
    renewal = math.inf if plan.mixes else budgets.RENEWAL
    for trip in count(2):
        with closing(walk_maps(problem, tuning, starts, (seed, trip), seen, threads, stop)) as blocks:
            for block in blocks:
                yield block
                if len(seen) >= renewal:
                    break
        starts = _starts(problem, plan, (seed, trip), threads, stop)
        if len(seen) >= renewal:
            renewal = budgets.RENEWAL * len(seen)
            continue
        # The walk has stalled. If a new start is a known map too, few are left.
        fresh = seen.add(fingerprints(starts[:1] if budget.listing else starts, problem))
        if not fresh.any():
            break
        yield starts[: len(fresh)][fresh]
    if not budget.listing:
        raise LimitReached("the annealer finds no more maps, which proves nothing")
    yield from _the_rest(problem, seed, seen, budget.tries, stop)


def shuffled(maps: Maps, seed: int) -> Iterator[Maps]:
    order = np.argsort(random_words(seed, len(maps)))
    return (maps[order[start : start + _BLOCK]] for start in range(0, len(maps), _BLOCK))


def _the_rest(problem: Problem, seed: int, seen: SeenSet, tries: float, stop: Stop) -> Blocks:
    skipped = 0
    with closing(all_maps(problem, stop, tries)) as blocks:
        for maps in blocks:
            fresh = seen.lacks(fingerprints(maps, problem))
            skipped += len(maps) - int(np.count_nonzero(fresh))
            yield from shuffled(maps[fresh], seed)
    # The listing is exact. Fingerprints are not, so they are checked before "no more exist" is claimed.
    if skipped != len(seen):
        raise SearchEnded("two maps had one fingerprint, so one was left out; another seed may find it")
