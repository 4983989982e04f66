"""`deal_stats`: deals, and then asks a search what the deals could not tell."""

import contextlib
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from fcm_maps.core.endings import LimitReached
from fcm_maps.core.errors import whole_number
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.options import DealOptions
from fcm_maps.problem.request import Problem, make_problem
from fcm_maps.rules.measures import find_measures
from fcm_maps.search.budgets import USUAL
from fcm_maps.search.counting import count_maps
from fcm_maps.search.request import make_request
from fcm_maps.studies.sampling import dealt_tiles, is_costly, searched_maps, sifted_maps, tile_uses, with_tile
from fcm_maps.studies.stats.distribution import DEFAULT_DEALS, MAX_DEALS
from fcm_maps.studies.stats.results import Stats
from fcm_maps.studies.stats.tally import Tally

ENOUGH_FOR_ODDS = 20  # balanced deals; with fewer, the maps are counted
COUNT_ERROR = 50  # percent
ENOUGH_FOR_TILES = 500  # balanced deals; with fewer, maps are searched for
SEARCHED_MAPS, FEWEST_MAPS = 2000, 50
PATIENCE = 30  # seconds, for a search that nothing has shown to be possible


class _Passing:
    """As a cancel event, it passes another stop's ending on."""

    def __init__(self, stop: Stop) -> None:
        self._stop = stop

    def is_set(self) -> bool:
        self._stop.check()
        return False


def _has_maps(problem: Problem, seed: int, stop: Stop) -> bool | None:
    """None if that is left undecided."""
    with contextlib.suppress(LimitReached):
        return bool(len(searched_maps(problem, seed, 1, Stop(PATIENCE, _Passing(stop)))))
    stop.check()
    return None


def _with_count(stats: Stats, problem: Problem, stop: Stop) -> Stats:
    def one_in(counted: Problem) -> float:
        request = make_request(counted, seed=stats.seed)
        return count_maps(request, COUNT_ERROR, Stop(PATIENCE, _Passing(stop))).one_in or math.inf

    if stats.balanced < ENOUGH_FOR_ODDS:
        with contextlib.suppress(LimitReached):
            dealt = problem.with_only(problem.others)  # the deals here all meet the conditions on tiles
            return replace(
                stats, one_in=one_in(problem) / (one_in(dealt) if dealt.searched else 1), estimated=True
            )
    return stats


def _sample(problem: Problem, seed: int, stop: Stop) -> Maps:
    """Of a problem that is known to have maps."""
    if is_costly(problem):
        sifted = sifted_maps(problem, seed, SEARCHED_MAPS, stop)
        return sifted if len(sifted) >= FEWEST_MAPS else searched_maps(problem, seed, FEWEST_MAPS, stop)
    with contextlib.suppress(LimitReached):  # the solver is slow to load, and is needed only if maps run out
        return searched_maps(problem, seed, SEARCHED_MAPS, stop, replace(USUAL, solver=False))
    return searched_maps(problem, seed, SEARCHED_MAPS, stop)


def _with_tiles(stats: Stats, tally: Tally, stop: Stop) -> Stats:
    problem, uses, maps = tally.problem, tally.tile_uses, tally.balanced
    if maps < ENOUGH_FOR_TILES:
        sample = _sample(problem, stats.seed, stop)
        uses, maps = tile_uses(problem, sample), len(sample)
    names = {tile: problem.tiles[tile].name for tile in dealt_tiles(problem)}
    shut = [t for t in names if not uses[t] and _has_maps(with_tile(problem, t), stats.seed, stop) is False]
    percents = {name: round(100 * int(uses[tile]) / maps, 2) for tile, name in names.items()}
    return replace(stats, tiles=percents, shut_out=tuple(map(names.__getitem__, shut)))


def completed(tally: Tally, stop: Stop) -> Stats:
    """The tally, with how rare the balanced maps are and which tiles they hold."""
    stats = tally.stats()
    exist = bool(stats.balanced) or _has_maps(tally.problem, stats.seed, stop)
    if not exist:
        return stats if exist is None else replace(stats, one_in=math.inf)
    return _with_tiles(_with_count(stats, tally.problem, stop), tally, stop)


def deal_stats(
    players: int | None = None,
    deals: int = DEFAULT_DEALS,
    *,
    seed: int | None = None,
    measures: str | Iterable[str] = (),
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[DealOptions],
) -> Stats:
    """Deals random maps, whatever the rules say, and measures them.

    A costly measure is taken of the first deals only, unless a rule binds it or `measures` names it.
    """
    stop, deals = Stop(time_limit, cancel), whole_number("the number of deals", deals, 1, MAX_DEALS)
    tally = Tally(make_problem(players, options), seed, find_measures(measures))
    for _ in tally.deal(deals, stop):
        pass
    return completed(tally, stop)
