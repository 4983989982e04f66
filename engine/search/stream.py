"""The default engine: list a small set of maps and shuffle it, or anneal to a start and walk on.

Every switch here depends on counts, never on a clock, the threads or how many maps are wanted. So a
seed always gives one sequence. Without the solver and the listing, it is the `anneal` engine.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

import numpy as np

from fcm_maps.core.conflict import Conflict
from fcm_maps.core.endings import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.request import Problem
from fcm_maps.search.annealing import COOLING, FIRST_RUN, FROZEN, Annealer, Chains, Seed, cool
from fcm_maps.search.ask import find_map, name_nearest
from fcm_maps.search.budgets import Blocks, SearchParameters
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.search.engines.walk import probe, walk_maps
from fcm_maps.search.listing import all_maps, list_if_few, road_plans
from fcm_maps.search.packed import pack_problem, random_words
from fcm_maps.search.shortage import shortage

_PLANS_KEPT = 64
_SCOUTS = 6  # short runs of the annealer
_SCOUTS_WALK = 40  # moves for each cell
_CHEAP = 8  # passes over a map: beyond this, a walk to forget one's start costs more than a population
_FORGOTTEN = 0.12  # how much more of its own start than of another's a walk may keep


@dataclass
class Listed:
    """Every map of the problem."""

    maps: Maps


@dataclass(frozen=True)
class Walkable:
    first: Maps  # one map
    work: int  # the annealer's for a map; 0 if only the solver has found one
    roams: bool  # whether a short walk forgets where it began, so that any start will do


@dataclass
class _Slot:
    turn: threading.Lock = field(default_factory=threading.Lock)
    plan: Listed | Walkable | None = None
    conflict: Conflict | None = None


_slots_lock = threading.Lock()


@lru_cache(maxsize=_PLANS_KEPT)
def _slot(problem: Problem, parameters: SearchParameters) -> _Slot:
    return _Slot()


def plan_for(problem: Problem, threads: int, stop: Stop, parameters: SearchParameters) -> Listed | Walkable:
    """Of several threads with one new problem, one plans and the others wait for it."""
    with _slots_lock:
        slot = _slot(problem, parameters)
    while not slot.turn.acquire(timeout=0.05):
        stop.check()
    try:
        slot.plan = slot.plan or _make_plan(problem, threads, stop, parameters)
        return slot.plan
    finally:
        slot.turn.release()


def no_such_map(problem: Problem, stop: Stop, parameters: SearchParameters) -> NotEnoughMaps:
    """For a problem that is proved to have none. The reason is kept, unless a time limit cut it short."""
    with _slots_lock:
        slot = _slot(problem, parameters)
    conflict = slot.conflict or shortage(problem)
    if conflict is None:
        from fcm_maps.search.conflict import explain

        conflict = explain(problem, stop)
        with suppress(LimitReached):
            stop.check()
            slot.conflict = conflict
    error = NotEnoughMaps(str(conflict))
    error.conflict = conflict
    return error


def _make_plan(problem: Problem, threads: int, stop: Stop, parameters: SearchParameters) -> Listed | Walkable:
    size = road_plans(problem)

    def listed(road_plans: int, work: int) -> Listed | None:
        if not parameters.solver or size > road_plans:
            return None
        maps = list_if_few(problem, parameters.few_maps, work, stop)
        return None if maps is None else Listed(maps)

    if plan := listed(parameters.few_road_plans, parameters.quick_work):
        return plan
    annealer = Annealer(problem)
    scouts = annealer.deal((0,), _SCOUTS if problem.cost <= _CHEAP else 2)
    annealer.move(scouts, FIRST_RUN, COOLING, stop, until_zero=True)
    scouted = scouts.found
    is_common = 3 * len(scouted) > 2 * len(scouts.maps)
    try:
        if not is_common and (plan := listed(parameters.some_road_plans, parameters.patient_work)):
            return plan
        if not len(scouted):
            maps, _, work = find_map(problem, 0, stop, threads, parameters)
            return Walkable(maps, work and max(work, scouts.work), False) if len(maps) else Listed(maps)
    except LimitReached as ending:
        if not len(scouted):
            name_nearest(ending, problem, scouts.nearest[[scouts.lowest.argmin()]])
        raise
    if parameters.solver:
        from fcm_maps.cpsat.solve import Solver

        if not Solver(problem.modelled, stop=stop).accepts(tuple(scouted[0].tolist()), stop):
            raise RuntimeError("the solver's model refuses a map that the kernels pass")
    is_open = is_common and size > parameters.some_road_plans and problem.cost <= _CHEAP
    return Walkable(scouted[:1], scouts.work // len(scouted), is_open and _forgets(annealer, scouted, stop))


def _forgets(annealer: Annealer, starts: Maps, stop: Stop) -> bool:
    """Whether short walks end with roads no more like their own starts' than like each other's."""
    chains = Chains.at(starts, (0, 1), 0.0)
    annealer.move(chains, _SCOUTS_WALK * starts.shape[1], FROZEN, stop)
    patterns = pack_problem(annealer.problem.dealing).tile_moves["pattern"]
    alike = (patterns[starts][:, np.newaxis] == patterns[chains.maps]).mean(axis=2)
    own = alike.trace() / len(alike)
    return bool(own - (alike.mean() * len(alike) - own) / (len(alike) - 1) < _FORGOTTEN)


_BURN_IN = 120  # moves for each cell
_PATIENCE, _LEAST_WORK = 4, 200_000  # times the work that the plan's map took, and passes over a map
_SMALLEST_POPULATION = 24
_MOVES = range(20, 100)  # for each map in a step of cooling: the harder the problem, the more


def starts_for(
    problem: Problem, plan: Walkable, seed: Seed, threads: int, stop: Stop, parameters: SearchParameters
) -> Maps:
    """At least one map. No seed shares them with another, unless the annealer can find none."""
    annealer = Annealer(problem)
    if not plan.roams:
        size = max(parameters.population // (1 + problem.cost // 10), _SMALLEST_POPULATION)
        moves = min(max((plan.work or _LEAST_WORK) // problem.cost // 16, _MOVES.start), _MOVES.stop)
        if len(maps := cool(annealer, (*seed, 1), size, moves, threads, stop).maps):
            return maps
    found, _ = annealer.find((*seed, 2), max(_PATIENCE * plan.work, _LEAST_WORK), threads, stop)
    chains = Chains.at(found if len(found) else plan.first, (*seed, 3), 0.0)
    annealer.move(chains, _BURN_IN * len(problem.board.slots), FROZEN, stop)
    return chains.maps


_BLOCK = 1 << 14
_RENEWAL = 16  # among islands, a new population takes over each time the maps have grown this many times


def auto_maps(problem: Problem, seed: int, threads: int, stop: Stop, parameters: SearchParameters) -> Blocks:
    plan = plan_for(problem, threads, stop, parameters)
    if isinstance(plan, Listed):
        yield from shuffled(plan.maps, seed)
        return
    starts = starts_for(problem, plan, (seed, 1), threads, stop, parameters)
    yield starts[:1]  # before the walk's kernels are loaded, or compiled

    seen, gait = SeenSet(), probe(problem, plan.first, stop)
    seen.add(fingerprints(starts[:1], problem))
    renewal = math.inf if plan.roams else _RENEWAL
    for trip in count(2):
        with closing(walk_maps(problem, gait, starts, (seed, trip), seen, threads, stop)) as blocks:
            for block in blocks:
                yield block
                if len(seen) >= renewal:
                    break
        starts = starts_for(problem, plan, (seed, trip), threads, stop, parameters)
        if len(seen) >= renewal:
            renewal = _RENEWAL * len(seen)
            continue
        # The walk has stalled. If a new start is a known map too, few are left.
        fresh = seen.add(fingerprints(starts[:1] if parameters.solver else starts, problem))
        if not fresh.any():
            break
        yield starts[: len(fresh)][fresh]
    if not parameters.solver:
        raise LimitReached("the annealer finds no more maps, which proves nothing")
    yield from _the_rest(problem, seed, seen, stop, parameters)


def shuffled(maps: Maps, seed: int) -> Iterator[Maps]:
    order = np.argsort(random_words(seed, len(maps)))
    return (maps[order[start : start + _BLOCK]] for start in range(0, len(maps), _BLOCK))


def _the_rest(problem: Problem, seed: int, seen: SeenSet, stop: Stop, parameters: SearchParameters) -> Blocks:
    skipped = 0
    with closing(all_maps(problem, stop, parameters)) as blocks:
        for maps in blocks:
            fresh = seen.lacks(fingerprints(maps, problem))
            skipped += len(maps) - int(np.count_nonzero(fresh))
            yield from shuffled(maps[fresh], seed)
    # The listing is exact. Fingerprints are not, so they are checked before "no more exist" is claimed.
    if skipped != len(seen):
        raise SearchEnded("two maps had one fingerprint, so one was left out; another seed may find it")
