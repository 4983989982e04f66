"""The stream of a problem's maps: a small set is listed and shuffled, and a large one is walked.

Every switch here depends on counts, never on a clock, the threads or how many maps are wanted. So a seed
always gives one sequence.
"""

import math
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached, SearchEnded
from fcm_maps.core.stop import Origin, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.problem import Problem
from fcm_maps.search import budgets
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas, Seed, cool, in_random_order, tempered
from fcm_maps.search.ask import Answer, ask, gave_up, with_nearest
from fcm_maps.search.budgets import Budget
from fcm_maps.search.distinct import Blocks, SeenSet, fingerprints, zobrist_keys
from fcm_maps.search.listing import all_maps, road_plans
from fcm_maps.search.packed import random_words
from fcm_maps.search.walking.chains import Tuning, dispersed, walk_maps
from fcm_maps.search.walking.tuning import tune

_BLOCK = 1 << 14  # maps


@dataclass
class Plan:
    """What is known of a problem before any seed is drawn."""

    maps: Maps  # one; all, if they are `complete`; or the descendants of the solver's map
    complete: bool  # these are all the maps that there are
    walked: Problem  # without the costly conditions, if enough maps meet those to be sifted out
    share: float = 1  # of its maps meet the problem
    work: float = 0  # the annealer's for a map; 0 if only the solver has found one
    mixes: bool = False  # a short walk forgets where it began, so that any start will do
    origin: Origin = "anneal"  # of the walk's starts, or of the complete maps
    tuning: Tuning | None = None  # of the vector walk, once a stream has needed it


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
        return Plan(answer.maps, True, problem, origin="listing")
    if answer.is_unknown:
        raise gave_up(problem, budget, answer)
    if plan := _mixing_plan(problem, answer, stop):
        return plan
    scouts = Annealer(problem).scout(stop)
    work = max(answer.spent.annealing, scouts.work) if answer.origin == "anneal" else 0
    return Plan(
        answer.maps, False, problem, work=scouts.work / len(scouts.found) if len(scouts.found) else work
    )


def _mixing_plan(problem: Problem, answer: Answer, stop: Stop) -> Plan | None:
    """None unless maps are common, and a short walk among them forgets its start."""
    cheap = [
        each for each in problem.conditions if not (check := each.check()) or check.cost <= budgets.CHEAP
    ]
    walked = problem if len(cheap) == len(problem.conditions) else problem.with_only(cheap)
    if road_plans(problem) <= budgets.PATIENT_LISTING.road_plans or walked.cost > budgets.CHEAP:
        return None
    annealer = Annealer(walked)
    if not (scouts := annealer.scout(stop)).mostly_found or not _mixes(annealer, scouts.found, stop):
        return None
    plan = Plan(answer.maps, False, walked, work=scouts.work / len(scouts.found), mixes=True)
    for size in () if walked is problem else budgets.SIFTING_SAMPLES:
        sample = _walked(annealer, _cycled(scouts.found, size), (0, 3), budgets.SIFTED_MOVES, stop)
        plan.share = len(Annealer(problem).passing(sample, stop)) / size
        if plan.share * size >= budgets.LEAST_SIFTED:
            break
        if size == budgets.SIFTING_SAMPLES[-1]:
            return None
    if answer.origin == "cpsat":
        # The solver favours some shapes, so its map is only an ancestor. It may lie on an island, too.
        descendants = _walked(
            annealer, _cycled(answer.maps, budgets.DESCENDANTS), (0, 2), budgets.BURN_IN, stop
        )
        own, others = (_likeness(problem, descendants, maps).mean() for maps in (answer.maps, scouts.found))
        if own - others < budgets.MIXED:
            plan.maps, plan.origin = descendants, "cpsat"
    return plan


def _cycled(maps: Maps, count: int) -> Maps:
    return maps[np.arange(count) % len(maps)]


def _walked(annealer: Annealer, starts: Maps, seed: Seed, moves_a_cell: int, stop: Stop) -> Maps:
    walkers = Replicas(starts, seed, 0.0)
    annealer.move(walkers, moves_a_cell * starts.shape[1], FROZEN, stop)
    return walkers.maps


def _likeness(problem: Problem, some: Maps, others: Maps) -> NDArray[np.float64]:
    """For each pair, the share of cells with the same roads."""
    patterns = np.array(problem.tiles.road_patterns)
    return np.asarray((patterns[some][:, np.newaxis] == patterns[others]).mean(axis=2))


def _mixes(annealer: Annealer, starts: Maps, stop: Stop) -> bool:
    """Whether short walks end with roads no more like their own starts' than like each other's."""
    ends = starts
    for stage in range(budgets.BURN_IN // budgets.MIXING_MOVES - 1):
        ends = _walked(annealer, ends, (0, 1, stage), budgets.MIXING_MOVES, stop)
        alike = _likeness(annealer.problem, starts, ends)
        own = alike.trace() / len(alike)
        if own - (alike.mean() * len(alike) - own) / (len(alike) - 1) < budgets.MIXED:
            return True
    return False


def _population(
    problem: Problem, plan: Plan, seed: Seed, work: float, threads: int, stop: Stop
) -> tuple[Maps, Iterator[Maps]]:
    """At least one map, from each island by its size; and more that are tempered by `work` at a time."""
    annealer, map_work = Annealer(problem), plan.work or budgets.LEAST_START_WORK
    moves = int(np.clip(map_work // problem.cost // 16, *budgets.POPULATION_MOVES))
    size = max(budgets.POPULATION // (1 + problem.cost // 10), budgets.SMALLEST_POPULATION)
    cooled = cool(annealer, (*seed, 1), size, moves, threads, stop)
    maps = cooled.maps if len(cooled.maps) else _one_start(problem, plan, seed, threads, stop)
    return maps, tempered(annealer, cooled, (*seed, 5), work, stop)


def _fair_sample(problem: Problem, plan: Plan, seed: Seed, work: float, threads: int, stop: Stop) -> Maps:
    maps, later = _population(problem, plan, seed, work / budgets.VISITS, threads, stop)
    return in_random_order(np.concatenate([maps[:1], *islice(later, budgets.VISITS)]), (*seed, 6))


def _one_start(problem: Problem, plan: Plan, seed: Seed, threads: int, stop: Stop) -> Maps:
    """No two seeds share it, unless the annealer can find none and the walk cannot move."""
    start = plan.maps[random_words((*seed, 4), 1) % len(plan.maps)]
    if plan.origin != "cpsat" or problem != plan.walked:
        patience = Budget(annealing=max(budgets.START_PATIENCE * plan.work, budgets.LEAST_START_WORK))
        found = ask(problem, patience, stop=stop, seed=(*seed, 2), threads=threads).maps
        start = found if len(found) else start
    return _walked(Annealer(problem), start, (*seed, 3), budgets.BURN_IN, stop)


def distinct_maps(problem: Problem, budget: Budget, seed: int, threads: int, stop: Stop) -> Blocks:
    """Returns only when all maps are out."""
    with stop.trace.stage("starts"):
        plan = plan_for(problem, budget, threads, stop)
        starts, later = plan.maps, iter(list[Maps]())
        if plan.mixes:
            starts = _one_start(plan.walked, plan, (seed, 1), threads, stop)
        elif not plan.complete:
            starts, later = _population(problem, plan, (seed, 1), budgets.EARLY_TEMPERING, threads, stop)
    stop.trace.origin = plan.origin
    if plan.complete:
        yield from shuffled(plan.maps, seed)
        return
    starts, written = yield from _early_maps(problem, plan, starts, later, seed, stop)
    seen = SeenSet()
    seen.add(fingerprints(written, problem))
    yield from _later_maps(problem, plan, starts, seed, seen, bool(budget.listing), threads, stop)
    if not budget.listing:
        raise LimitReached("the annealer finds no more maps, which proves nothing")
    yield from _the_rest(problem, seed, seen, budget.tries, stop)


def _early_maps(
    problem: Problem, plan: Plan, starts: Maps, tempering: Iterator[Maps], seed: int, stop: Stop
) -> Generator[Maps, None, tuple[Maps, Maps]]:
    """Walks with the annealer's kernel, compiled by now. Returns the maps visited and written."""
    walker, judge, keys = Annealer(plan.walked), Annealer(problem), zobrist_keys(problem)
    moves = max(round(budgets.EARLY_THINNING * math.sqrt(plan.share)), budgets.SIFTED_MOVES)
    block, visited, written = starts[:1], starts[:0], dict[int, Maps]()
    for step in count(1):
        visited, known = np.concatenate([visited, block]), len(written)
        passing = block if plan.walked == problem else judge.passing(block, stop)
        hashes = keys[np.arange(len(keys)), passing].sum(axis=1).min(axis=1)  # alike for a map's twins
        for key, cells in zip(hashes.tolist(), passing, strict=True):
            written.setdefault(key, cells)
        maps = np.array(list(written.values()), np.int16).reshape(-1, len(keys))
        yield maps[known:]
        if len(written) >= budgets.EARLY_MAPS or len(visited) * plan.share >= 2 * budgets.EARLY_MAPS:
            break
        # The starts queue up, and each that has moved goes to the back. Among islands, new ones take over.
        size = min(2**step, round(budgets.EARLY_BLOCK / plan.share))
        if len(warm := next(tempering, ())):
            starts, size = np.asarray(warm), len(warm)
        block = _walked(walker, _cycled(starts, size), (seed, 0, step), moves, stop)
        starts = np.concatenate([starts[size:], block])
    return visited, maps


def _tuning(problem: Problem, plan: Plan, threads: int, stop: Stop) -> Tuning:
    if plan.tuning is None:
        if plan.mixes:
            annealer = Annealer(plan.walked)
            scouts = annealer.deal((0, 4), budgets.PILOT_STARTS)
            annealer.move(scouts, 4 * budgets.FIRST_RUN, budgets.COLD, stop, until_zero=True)
            starts = scouts.found if len(scouts.found) else plan.maps
        else:
            starts = _fair_sample(problem, plan, (0, 4), budgets.ROUND / 2, threads, stop)
        plan.tuning = tune(problem, plan.walked, starts, stop, plan.mixes)
    return plan.tuning


def _later_maps(
    problem: Problem,
    plan: Plan,
    starts: Maps,
    seed: int,
    seen: SeenSet,
    can_list: bool,
    threads: int,
    stop: Stop,
) -> Blocks:
    """The vector walk's maps, until few are left. Among islands it goes in rounds, each from new starts."""
    tuning, has_stalled = _tuning(problem, plan, threads, stop), False
    steered = problem.with_only(
        each for each in problem.conditions if each not in tuning.enforcement.filtering
    )
    if plan.mixes:  # the early maps are all of one descent
        starts = dispersed(problem, tuning, starts, (seed, 0), stop)
    for trip in count(2):
        end = math.inf
        if tuning.persistence or not plan.mixes:
            stretch = np.clip(budgets.DEEP_ISLANDS / max(tuning.persistence, 1e-9), 1, budgets.LONGEST_ROUNDS)
            end = len(seen) + stretch * max(budgets.ROUND_MAPS, budgets.ROUND_GROWTH * len(seen))
            if not has_stalled:
                starts = _fair_sample(steered, plan, (seed, trip), budgets.ROUND, threads, stop)
        with closing(walk_maps(problem, tuning, starts, (seed, trip), seen, threads, stop)) as blocks:
            for block in blocks:
                yield block
                if len(seen) >= end:
                    break
        if has_stalled := len(seen) < end:
            starts = _fair_sample(problem, plan, (seed, trip, 1), budgets.ROUND / 4, threads, stop)
            starts = Annealer(problem).passing(starts, stop)  # a start of last resort may not be sifted yet
            fresh = seen.add(hashes := fingerprints(starts, problem))
            yield starts[fresh]
            if fresh.sum() <= budgets.FEW_LEFT * can_list * len(np.unique(hashes)):
                return


def shuffled(maps: Maps, seed: int) -> Iterator[Maps]:
    maps = in_random_order(maps, seed)
    return (maps[start : start + _BLOCK] for start in range(0, len(maps), _BLOCK))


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
