"""`count`: how many distinct maps meet a request, exactly or within an interval."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from itertools import count as count_from
from typing import Unpack

import numpy as np

from fcm_maps.core.arguments import DEFAULT_ERROR
from fcm_maps.core.endings import LimitReached
from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.options import DealOptions
from fcm_maps.problem.request import Problem, make_problem
from fcm_maps.search.annealing import Annealer, Seed, cool
from fcm_maps.search.dealing import Dealer, possible_deals, spellings
from fcm_maps.search.distinct import twin_counts
from fcm_maps.search.listing import kernel_blocks, road_plans
from fcm_maps.search.request import Request, make_request
from fcm_maps.search.shortage import shortage
from fcm_maps.search.stream import Listed, plan_for
from fcm_maps.search.workers import in_order

LEAST_ERROR = 0.1  # percent
_FIRST_SIZE, _FIRST_MOVES = 500, 18  # of a population, and for each of its maps in a step
_FEWEST_RUNS = 12
_STEADY = 0.45  # the spread of the runs, over their mean, beyond which they are too skewed for an interval
_RARE = 1e-5  # each such factor in the share of deals calls for four times the moves
_LISTABLE = 2_000_000  # maps


@dataclass(frozen=True)
class Count(Result):
    maps: int  # distinct ones
    low: int  # a 95% interval
    high: int
    exact: bool
    one_in: float | None  # random deals of the layout; None if there is no map

    def is_within(self, error: float) -> bool:
        return max(self.high - self.maps, self.maps - self.low) <= max(1, self.maps * error / 100)


_NONE = Count(0, 0, 0, True, None)


def count(
    players: int | None = None,
    *,
    error: float = DEFAULT_ERROR,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | str | Range | None = None,
    at: Sequence[tuple[int, int]] | None = None,
    progress: Callable[[str], object] | None = None,
    **options: Unpack[DealOptions],
) -> Count:
    """How many maps `generate` would give with `count=None`, to within `error` percent 19 times in 20.

    A set that can be listed is counted exactly, and 0 is always proved. At the time limit it returns the
    wider interval that it has, or raises `LimitReached` if it has none.
    """
    if isinstance(error, bool) or not isinstance(error, int | float) or not LEAST_ERROR <= error <= 100:
        raise InputError(f"the error must be a percentage from {LEAST_ERROR} to 100, not {quoted(error)}")
    problem = make_problem(players, options)
    request = make_request(
        problem,
        seed=seed,
        threads=threads,
        time_limit=time_limit,
        cancel=cancel,
        fair=fair,
        at=at,
        progress=progress,
    )
    return count_maps(request, error, request.new_stop())


def count_maps(request: Request, error: float, stop: Stop) -> Count:
    problem, parameters = request.problem, request.parameters
    if shortage(problem):
        return _NONE
    plans = road_plans(problem)
    if plans <= parameters.few_road_plans and (listed := _listed(problem, parameters.quick_work, stop)):
        return listed
    if every := _every_deal(problem):
        return every

    @cache
    def listing() -> Count | None:
        can_cope = plans <= parameters.kernel_road_plans
        return _listed(problem, 2 * parameters.patient_work, stop) if can_cope else None

    found = None
    try:
        with closing(_estimates(request, listing, stop)) as estimates:
            for found in estimates:
                if stop.report:
                    stop.report(f"about {found.maps:.3g}, from {found.low:.3g} to {found.high:.3g}")
                if found.exact or found.is_within(error):
                    break
        assert found is not None
        if not found.exact and found.low <= _LISTABLE:
            found = listing() or found
    except LimitReached:
        if found is None:
            raise
    return found


def _exactly(problem: Problem, maps: int, deals: int) -> Count:
    """`deals` is how many of the possible deals lay one of those maps."""
    return Count(maps, maps, maps, True, possible_deals(problem) / deals) if deals else _NONE


def _every_deal(problem: Problem) -> Count | None:
    """With no condition but on which tiles are dealt, and no symmetric tile, a formula is exact."""
    if (
        problem.searched
        or problem.layout != problem.board
        or any(problem.tiles[t].distinct_turns < 4 for t in problem.spare)
    ):
        return None
    deals = possible_deals(problem)
    return _exactly(problem, deals // int(twin_counts(Dealer(problem, 0).deal(1), problem)[0]), deals)


def _listed(problem: Problem, most_work: int, stop: Stop) -> Count | None:
    """None if listing takes more work than that."""
    with_twins, deals = np.zeros(5, np.int64), 0
    for maps, work in kernel_blocks(problem, stop):
        if work > most_work:
            return None
        with_twins += np.bincount(twin_counts(maps, problem), minlength=5)
        deals += int(spellings(problem, maps).sum())
    distinct = sum(int(maps) // ways for ways, maps in enumerate(with_twins) if ways)
    return _exactly(problem, distinct, deals)


def _estimates(
    request: Request, listing: Callable[[], Count | None], stop: Stop
) -> Generator[Count, None, None]:
    """Ever narrower intervals, from independent populations that cool alike.

    Where the first are not steady, a small set is listed instead: its islands may never let them be.
    """
    problem, annealer = request.problem, Annealer(request.problem)
    for level in count_from():
        # More moves steady a rare problem's runs better than more maps do.
        size = _FIRST_SIZE * 2 ** max(level - 3, 0) // (1 + problem.cost // 20)
        moves = _FIRST_MOVES * 4 ** min(level, 3)
        pilot = cool(annealer, (request.seed, level + 1, 1), size, moves, request.threads, stop)
        if level and pilot.share * possible_deals(problem) <= _LISTABLE and (listed := listing()):
            yield listed
        if not len(pilot.maps):
            plan = plan_for(problem, request.threads, stop, request.parameters)
            if isinstance(plan, Listed):
                yield _of_all(problem, plan.maps)
            continue
        if pilot.share < _RARE ** (level + 1) and level < 2:
            continue

        run = partial(_shares, annealer, (request.seed, level + 1), size, moves, pilot.betas)
        shares: list[tuple[float, float]] = []
        with closing(in_order(run, count_from(2), request.threads, stop)) as runs:
            for each in runs:
                shares.append(each)
                distinct = np.array(shares)[:, 0]
                if (
                    _FEWEST_RUNS // 2 <= len(shares) <= _FEWEST_RUNS
                    and not distinct.std() < _STEADY * distinct.mean()
                ):
                    break
                if len(shares) >= _FEWEST_RUNS:
                    yield _interval(problem, shares)


def _shares(
    annealer: Annealer, seed: Seed, size: int, moves: int, betas: Sequence[float], number: int, stop: Stop
) -> tuple[float, float]:
    """By one population: distinct maps for each possible deal, and the share of deals that fit."""
    cooled = cool(annealer, (*seed, number), size, moves, 1, stop, betas)
    problem, maps = annealer.problem, cooled.maps
    if not len(maps):
        return 0, 0
    return cooled.share * (1 / twin_counts(maps, problem)).mean(), cooled.share * spellings(
        problem, maps
    ).mean()


def _interval(problem: Problem, shares: Sequence[tuple[float, float]]) -> Count:
    distinct, meeting = np.array(shares).T
    deals, freedom = possible_deals(problem), len(shares) - 1
    student = 1.96 + 2.4 / freedom + 3 / freedom**2
    # Stopping once the interval is narrow favours runs that agree by chance, so it is widened a little.
    mean, margin = (
        distinct.mean() * deals,
        1.1 * student * distinct.std(ddof=1) / math.sqrt(len(shares)) * deals,
    )
    low, high = max(1, math.floor(mean - margin)), math.ceil(mean + margin)
    return Count(min(max(round(mean), low), high), low, high, False, max(1.0, float(1 / meeting.mean())))


def _of_all(problem: Problem, maps: Maps) -> Count:
    deals = int((twin_counts(maps, problem) * spellings(problem, maps)).sum())
    return _exactly(problem, len(maps), deals)
