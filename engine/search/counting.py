"""`count`: how many distinct maps meet a request, exactly or within an interval."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count as count_from
from typing import Annotated, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, Stop, cancellable, in_order
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import DEFAULT_ERROR, DealOptions, checked_call
from fcm_maps.problem.problem import Problem
from fcm_maps.search import budgets
from fcm_maps.search.annealing import Annealer, Seed, cool
from fcm_maps.search.ask import ask
from fcm_maps.search.dealing import Dealer, deals_per_map, possible_deals
from fcm_maps.search.distinct import twin_counts
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.listing import kernel_blocks, road_plans
from fcm_maps.search.request import Request, passing, request_of
from fcm_maps.search.stream import plan_for


@dataclass(frozen=True)
class Count(Result):
    maps: Annotated[int, "How many distinct maps there are."]
    low: Annotated[int, "The low end of a 95% interval."]
    high: Annotated[int, "The high end of that interval."]
    exact: Annotated[bool, "Whether the maps were listed, or follow from a formula. 0 is always exact."]
    one_in: Annotated[float | None, "One in so many random deals of the layout fits; null if none does."]

    def is_within(self, error: float) -> bool:
        return max(self.high - self.maps, self.maps - self.low) <= max(1, self.maps * error / 100)


_NONE = Count(0, 0, 0, True, None)


@cancellable
def count(
    players: int | None = None,
    *,
    error: float = DEFAULT_ERROR,
    seed: int | str | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | RangeLike | None = None,
    where: Callable[[Map], object] | None = None,
    progress: Callable[[str], object] | None = None,
    **options: Unpack[DealOptions],
) -> Count:
    """How many maps `generate` would give with `count=None`, to within `error` percent 19 times in 20.

    A set that can be listed is counted exactly, and 0 is always proved. At the time limit it returns the
    wider interval that it has, or raises `LimitReached` if it has none.
    """
    asked = checked_call("count", locals())
    request = request_of(asked)
    return count_maps(request, asked["error"], request.new_stop())


def count_maps(request: Request, error: float, stop: Stop) -> Count:
    problem = request.problem
    if request.where is not None:
        return _count_passing(request, request.where, error, stop)
    if ask(problem, budgets.Budget(), stop=stop).complete:
        return _NONE
    if exact := _by_formula(problem) or _by_listing(problem, budgets.QUICK_LISTING, stop):
        return exact
    listing, so_far = cache(partial(_by_listing, problem, budgets.LONGEST_LISTING, stop)), None
    try:
        with closing(_estimates(request, listing, stop)) as estimates:
            for so_far in estimates:
                if stop.report:
                    stop.report(f"about {so_far.maps:.3g}, from {so_far.low:.3g} to {so_far.high:.3g}")
                if so_far.is_within(error):
                    break
        assert so_far is not None
        is_listable = not so_far.exact and so_far.low <= budgets.LISTABLE
        return (listing() if is_listable else None) or so_far
    except LimitReached:
        if so_far is None:
            raise
        return so_far


def _exactly(problem: Problem, maps: int, deals: int) -> Count:
    """`deals` is how many of the possible deals lay one of those maps."""
    return Count(maps, maps, maps, True, possible_deals(problem) / deals) if deals else _NONE


def _by_formula(problem: Problem) -> Count | None:
    """With no condition but on which tiles are dealt, and no symmetric tile, a formula is exact."""
    has_symmetric = any(problem.tiles[tile].distinct_turns < 4 for tile in problem.spare)
    if problem.searched or problem.layout != problem.board or has_symmetric:
        return None
    deals = possible_deals(problem)
    return _exactly(problem, deals // int(twin_counts(Dealer(problem, 0).deal(1), problem)[0]), deals)


def _by_listing(problem: Problem, limit: budgets.ListingLimit, stop: Stop) -> Count | None:
    """None beyond the limit. Unlike `ask` it keeps no maps, so there may be millions."""
    if road_plans(problem) > limit.road_plans:
        return None
    with_twins, deals = np.zeros(5, np.int64), 0
    for maps, work in kernel_blocks(problem, stop):
        if work > limit.work:
            return None
        with_twins += np.bincount(twin_counts(maps, problem), minlength=5)
        deals += int(deals_per_map(problem, maps).sum())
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
        size = budgets.COUNTING_POPULATION * 2 ** max(level - 3, 0) // (1 + problem.cost // 20)
        moves = budgets.COUNTING_MOVES * 4 ** min(level, 3)
        pilot = cool(annealer, (request.seed, level + 1, 1), size, moves, request.threads, stop)
        if level and pilot.share * possible_deals(problem) <= budgets.LISTABLE and (listed := listing()):
            yield listed
        if not len(pilot.maps):
            plan = plan_for(problem, request.budget, request.threads, stop)
            if plan.complete and (listed := listing() if len(plan.maps) else _NONE):
                yield listed
            continue
        if pilot.share < budgets.RARE ** (level + 1) and level < 2:
            continue

        run = partial(_shares, annealer, (request.seed, level + 1), size, moves, pilot.betas)
        shares: list[tuple[float, float]] = []
        with closing(in_order(run, count_from(2), request.threads, stop)) as runs:
            for each in runs:
                shares.append(each)
                distinct, fewest = np.array(shares)[:, 0], budgets.FEWEST_RUNS
                is_steady = distinct.std() < budgets.STEADY * distinct.mean()
                if fewest // 2 <= len(shares) <= fewest and not is_steady:
                    break
                if len(shares) >= fewest:
                    yield _interval(problem, shares)


def _shares(
    annealer: Annealer, seed: Seed, size: int, moves: int, betas: Sequence[float], number: int, stop: Stop
) -> tuple[float, float]:
    """By one population: distinct maps for each possible deal, and the share of deals that fit."""
    cooled = cool(annealer, (*seed, number), size, moves, 1, stop, betas)
    problem, maps = annealer.problem, cooled.maps
    if not len(maps):
        return 0, 0
    distinct, deals = 1 / twin_counts(maps, problem), deals_per_map(problem, maps)
    return cooled.share * distinct.mean(), cooled.share * deals.mean()


def _interval(problem: Problem, shares: Sequence[tuple[float, float]]) -> Count:
    distinct, meeting = np.array(shares).T
    deals = possible_deals(problem)
    margin = _reach(len(shares)) * distinct.std(ddof=1) / math.sqrt(len(shares))
    return _about(distinct.mean() * deals, margin * deals, float(1 / meeting.mean()))


def _reach(runs: int) -> float:
    """Half the width of a 95% interval, in standard errors."""
    student = 1.96 + 2.4 / (runs - 1) + 3 / (runs - 1) ** 2
    return 1.1 * student  # stopping once the interval is narrow favours runs that agree by chance


def _about(mean: float, margin: float, one_in: float) -> Count:
    low, high = max(1, math.floor(mean - margin)), math.ceil(mean + margin)
    return Count(min(max(round(mean), low), high), low, high, False, max(1.0, one_in))


def _count_passing(request: Request, where: Callable[[Map], object], error: float, stop: Stop) -> Count:
    """The count without the function, times the share of those maps that pass it."""
    problem, plain = request.problem, replace(request, where=None)
    every = count_maps(plain, error / math.sqrt(2), stop)  # the other half of the variance is the share's
    if every.one_in is None:
        return every

    def passed(seed: int, most: int | None) -> Maps:
        """Of the first maps of a stream."""
        blocks = blocks_for(replace(plain, seed=seed), most, stop)
        return np.concatenate(
            [request.avoided[:0], *(passing(problem, each, where, stop) for each in blocks)]
        )

    # A stream's maps are not independent, but those of different seeds are.
    sizes, hits, so_far = list[int](), list[int](), None
    try:
        while not (every.exact and every.maps <= max(budgets.FEW_MAPS, sum(sizes))):
            sizes.append(min(budgets.SHARE_SAMPLE * (1 + len(sizes) // 4), every.low // 2 + 1))
            hits.append(len(passed(request.seed + (len(sizes) << 64), sizes[-1])))
            if not any(hits) and sum(sizes) >= request.tries:
                raise LimitReached(f"none of {sum(sizes):,} maps passed the function, which proves nothing")
            if min(len(sizes), sum(hits)) >= budgets.FEWEST_RUNS:
                so_far = _scaled(every, np.array(sizes), np.array(hits))
                if so_far.is_within(error):
                    return so_far
        maps = passed(request.seed, None)
    except LimitReached:
        if so_far is None:
            raise
        return so_far
    deals = twin_counts(maps, problem) * deals_per_map(problem, maps)
    return _exactly(problem, len(maps), int(deals.sum()))


def _scaled(every: Count, sizes: NDArray[np.int64], hits: NDArray[np.int64]) -> Count:
    share, runs = float(hits.sum() / sizes.sum()), len(sizes)
    spread = (hits - share * sizes).std(ddof=1) * math.sqrt(runs) / sizes.sum()
    margin = math.hypot(_reach(runs) * spread * every.maps, (every.high - every.maps) * share)
    return _about(share * every.maps, margin, (every.one_in or 0) / share)
