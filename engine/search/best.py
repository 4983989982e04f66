"""`best`: the maps that meet a request and go furthest in one or two goals: measures, or functions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from fcm_maps.core.errors import Cancelled, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, cancellable
from fcm_maps.maps.map import GivenMaps, Map
from fcm_maps.problem.options import MAX_EFFORT, DealOptions, EngineName, checked_call
from fcm_maps.search import budgets
from fcm_maps.search.distinct import each_way_to_score
from fcm_maps.search.generate import blocks_for, only
from fcm_maps.search.goals import Goals, MeasureGoal, Objective, read_goals
from fcm_maps.search.optimising import Archive, optimise
from fcm_maps.search.request import Request, request_of
from fcm_maps.search.stream import plan_for, shuffled

Values = tuple[float | None, ...]  # of a map, by each goal


@dataclass(frozen=True)
class Best(Result):
    """One of the best maps; `str(best)` is its code."""

    map: Map
    value: float | None  # None if no map that was found has one
    proved: bool  # that no map is better
    at_range_end: bool  # the measure's own range is what keeps better maps out
    bound: float | None = None  # it is proved that no map beats this value; None with no such proof
    then_value: float | None = None  # by the second goal, if there is one

    def __str__(self) -> str:
        return str(self.map)


@cancellable
def best(
    players: int | None = None,
    count: int = 1,
    *,
    maximize: Objective | None = None,
    minimize: Objective | None = None,
    then_maximize: Objective | None = None,
    then_minimize: Objective | None = None,
    trade_off: bool = False,
    effort: float = 1,
    seed: int | str | None = None,
    engine: EngineName = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | RangeLike | None = None,
    tries: int | None = None,
    avoid: GivenMaps | None = None,
    differ: int | None = None,
    where: Callable[[Map], object] | None = None,
    progress: Callable[[str], object] | None = None,
    **options: Unpack[DealOptions],
) -> tuple[Best, ...]:
    """The `count` best maps found, best first, by a measure's name or a function of a `Map`.

    A second goal breaks ties. With `trade_off` the result is instead one map for each pair of values that no
    map found beats on both.

    `effort` is an amount of work, so a seed repeats. With a `time_limit` it searches on until the proof or
    the limit. If it is cancelled, or finds too few maps, the error's `best` holds what it has.
    """
    asked = checked_call("best", locals())
    return best_for(request_of(asked), asked, persist=asked["time_limit"] is not None)


def best_fields(asked: Mapping[str, Any], found: Sequence[Best] = ()) -> dict[str, list[Any]]:
    """What a score gains in JSON and CSV: for each field, every map's value."""
    names = "value", "proved", "bound", *["then_value"] * (len(read_goals(asked).each) - 1)
    return {name: [getattr(each, name) for each in found] for name in names}


def best_for(
    request: Request, asked: Mapping[str, Any], persist: bool, met: list[Values] | None = None
) -> tuple[Best, ...]:
    """`asked` has the checked options of `best`. With `persist` it goes on until the proof or the limit.

    `met` receives the distinct values of the maps that the search met.
    """
    goals, wanted, effort = read_goals(asked), asked["count"], asked["effort"]
    free = sum(slot.tile is None for slot in request.problem.layout.slots)
    differ = (free + 1) // 2 * (wanted > 1) if request.differ is None else request.differ
    archive = Archive(request, goals, differ, request.new_stop())
    ending: SearchEnded | None = None
    has_all = False
    try:
        with request.trace.stage("choosing"):
            has_all = _begin(archive, wanted)
            while not has_all and not optimise(archive, wanted, effort) and persist:
                archive.stop.check()
                effort = min(2 * effort, MAX_EFFORT)
    except (LimitReached, Cancelled) as error:
        ending = error
    results = tuple(_result(archive, index) for index in archive.chosen(wanted))
    if met is not None:
        met += (_values(goals, merits) for merits in np.unique(archive.merits, axis=0).tolist())
    if len(results) < wanted or isinstance(ending, Cancelled):
        ending = ending or _too_few(archive, len(results), has_all)
        ending.found, ending.best = len(results), results
        raise ending
    return results


def _begin(archive: Archive, wanted: int) -> bool:
    """Fills the archive with the engine's first maps. Returns whether those are all there are."""
    request, goals, stop = archive.request, archive.goals, archive.stop
    if request.engine == "auto":
        plan = plan_for(request.problem, request.budget, request.threads, stop)
        # With `where`, improving on measures asks the function about the better maps alone.
        if plan.complete and len(plan.maps) and not (request.where and goals.are_measures):
            maps = each_way_to_score(plan.maps, request.problem)
            taken = np.concatenate([archive.add(block) for block in shuffled(maps, request.seed)])
            request.trace.origin = "listing"
            archive.close(goals.first_above(None), maps, taken)
            return True
    wants_a_sample = request.engine != "cpsat" and (goals.trade_off or not goals.are_measures)
    try:
        for block in blocks_for(request, max(wanted, budgets.SAMPLE * wants_a_sample), stop):
            archive.add(block, sifted=True)
    except (NotEnoughMaps, LimitReached):
        if not len(archive.maps):
            raise
        stop.check()
    return False


def _too_few(archive: Archive, found: int, has_all: bool) -> SearchEnded:
    request, differ = archive.request, archive.differ
    if has_all and not (request.where or (differ and found) or request.differ):
        return only(found, ", apart from those to avoid" if len(request.avoided) else "")
    wanted = [f"differ by {differ} cells"] * bool(differ) + ["pass the function"] * bool(request.where)
    return LimitReached(
        f"found no more maps that {' and '.join(wanted) or 'meet the rules'}, which proves nothing"
    )


def _values(goals: Goals, merits: Sequence[float]) -> Values:
    return tuple(goal.value(merit) for goal, merit in zip(goals.each, merits, strict=True))


def _result(archive: Archive, index: int) -> Best:
    goals, problem, merits = archive.goals, archive.request.problem, archive.merits[index].tolist()
    first, ceiling, (value, *then_value) = goals.each[0], archive.ceiling(), _values(goals, merits)
    return Best(
        problem.map_of(archive.maps[index].tolist()),
        value,
        proved=all(map(archive.is_empty, goals.beating(merits))),
        at_range_end=isinstance(first, MeasureGoal) and first.is_at_range_end(problem, merits[0]),
        bound=None if ceiling == math.inf else first.value(ceiling),
        then_value=next(iter(then_value), None),
    )
