"""Chooses the maps of one player count and pool: the fairest that a search finds, kept well apart.

The search is multilevel splitting. The best of a sample are chosen. The fairer of those then walk through
maps that are no less fair than they all are; where they end joins the sample, and the choice is made anew.
"""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import Cancelled, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import Stop, in_order
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import find_measure
from fcm_maps.rules.ruleset import Rules
from fcm_maps.search import budgets
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas
from fcm_maps.search.ask import ask
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.request import Request, passing
from fcm_maps.search.spread import Spread
from fcm_maps.studies.sampling import with_tile
from fcm_maps.tiles import tile_of

_FAIRNESS = find_measure("fairness")
_MAPS_A_RESERVE = 100  # one map in this many does without any given tile, in case it is lost
_PREFERRED = 1000  # a map's merit is its fairness, and this much more if it meets the preferred rules
_RATED_A_CALL = 500


@dataclass(frozen=True)
class Pile:
    """A deck's maps for one player count and pool, fairest first."""

    players: int
    ketchup: bool
    preset: str  # whose rules all its maps meet
    maps: tuple[Map, ...] = field(repr=False)
    differ: int  # the fewest cells in which two of them differ
    sampled: int  # how many maps they were chosen from
    typical_fairness: int  # the median of those that no search for fairness led to
    ending: SearchEnded | None  # why there are fewer maps than were asked for
    problem: Problem = field(repr=False)
    # In a plain deck, whether each map is lively. One that is not was taken as the lively ones ran out.
    lively: tuple[bool, ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        return f"{self.players} players{' with Ketchup' if self.ketchup else ''}"


class PileSearch:
    """`count` maps that differ from those `taken`. It has a pile at all times, so it may be cut short."""

    def __init__(self, request: Request, count: int, taken: Maps, lively: Rules | None) -> None:
        """Maps that meet the `lively` rules too are preferred to any that do not."""
        self._problem = problem = request.problem
        self._preferred = replace(problem, rules=lively) if lively else problem
        free = len(problem.layout.free_cells)
        self._differ = max(math.ceil(free / 2) if request.differ is None else request.differ, 1)
        self._count, self._taken = count, np.concatenate([taken, request.avoided])
        self._request = replace(request, differ=None, avoided=taken[:0])
        self._losable = sorted(problem.spare - problem.include) if len(problem.spare) > free else []
        self._maps = taken[:0]  # they meet the request, and have room for every restaurant
        self._merits, self._chosen = np.empty(0, np.intp), np.empty(0, np.intp)
        self._unsteered = 0  # how many of the first maps are a fair sample

    def run(self, searching: Stop, choosing: Stop) -> SearchEnded | None:
        """Returns why the pile is short, if it is. What is found by `searching` still gets chosen from."""
        ending: SearchEnded | None = None
        try:
            self._sample(searching)
            self._fill_up(searching)
            self._top_up(searching)
            for number in range(budgets.DECK_ROUNDS):
                self._choose(searching)
                self._climb(number, searching)
        except SearchEnded as error:
            ending = error
        try:
            self._choose(choosing)
        except SearchEnded as error:
            ending = ending if isinstance(ending, Cancelled) else error
        if isinstance(ending, Cancelled) or len(self._chosen) == self._count:
            return ending if isinstance(ending, Cancelled) else None
        if ending is None or (isinstance(ending, NotEnoughMaps) and len(self._maps) > len(self._chosen)):
            return LimitReached(f"no other map found has room for all and differs in {self._differ} cells")
        is_late = isinstance(ending, LimitReached) and not searching.seconds_left
        return LimitReached("its time ran out; a longer time limit may find more") if is_late else ending

    def pile(self, preset: str, ketchup: bool, ending: SearchEnded | None) -> Pile:
        problem, fairness = self._problem, self._merits % _PREFERRED
        order = self._chosen[np.argsort(-fairness[self._chosen], kind="stable")]
        maps = tuple(map(problem.map_of, self._maps[order].tolist()))
        typical = int(np.median(fairness[: self._unsteered])) if self._unsteered else 0
        lively = () if self._preferred is problem else tuple((self._merits[order] >= _PREFERRED).tolist())
        figures = self._differ, len(self._maps), typical
        return Pile(problem.rules.players, ketchup, preset, maps, *figures, ending, problem, lively)

    def _add(self, maps: Maps, stop: Stop) -> None:
        problem = self._preferred

        def rated(start: int, stop: Stop) -> tuple[Maps, NDArray[np.intp]]:
            stop.check()
            part = maps[start : start + _RATED_A_CALL]
            scored = problem.scored(part, _FAIRNESS)
            has_room = scored["fairness"] >= 0
            return part[has_room], (scored["fairness"] + _PREFERRED * scored["balanced"])[has_room]

        threads = self._request.threads if len(maps) > _RATED_A_CALL else 1
        for part, merits in in_order(rated, range(0, len(maps), _RATED_A_CALL), threads, stop):
            self._maps = np.concatenate([self._maps, part])
            self._merits = np.concatenate([self._merits, merits])

    def _found(self, request: Request, count: int, step: int, stop: Stop) -> Iterator[int]:
        """Adds maps as `generate` finds them, `step` at most at a time, and yields how many so far."""
        found = 0
        with closing(blocks_for(request, count, stop)) as blocks:
            for block in blocks:
                for start in range(0, len(block), step):
                    self._add(part := block[start : start + step], stop)
                    yield (found := found + len(part))

    def _sample(self, stop: Stop) -> None:
        """Doubles the sample until it fills the pile. Maps under a costly rule are too dear for spares."""
        goal = self._count * (1 if self._problem.cost > budgets.CHEAP else budgets.DECK_SAMPLE)
        for found in self._found(self._request, self._count * budgets.DECK_WIDEST_SAMPLE, goal, stop):
            self._unsteered = len(self._maps)
            if found >= goal:
                self._choose(stop)
                preferred = np.count_nonzero(self._merits[self._chosen] >= _PREFERRED)
                if len(self._chosen) == self._count <= 2 * preferred:  # the walks will find the rest
                    return
                goal *= 2

    def _fill_up(self, stop: Stop) -> None:
        """Where the sample has too few maps that differ, steers the search away from those chosen."""
        self._choose(stop)
        avoided, sampled = np.concatenate([self._taken, self._maps[self._chosen]]), len(self._maps)
        further = replace(self._request, differ=self._differ, avoided=avoided)
        if missing := self._count - len(self._chosen):
            with suppress(LimitReached):
                list(self._found(further, missing, _RATED_A_CALL, stop))
            self._chosen = np.concatenate([self._chosen, np.arange(sampled, len(self._maps))])

    def _lacking(self, tile: int) -> NDArray[np.bool_]:
        return np.asarray((tile_of(self._maps) != tile).all(axis=1))

    def _top_up(self, stop: Stop) -> None:
        """Searches again without each tile that few of the preferred maps do without."""
        reserve = self._count // _MAPS_A_RESERVE
        for tile in self._losable:
            if np.count_nonzero(self._merits[self._lacking(tile)] >= _PREFERRED) < 2 * reserve:
                without = with_tile(self._problem, "exclude", tile)
                # Where there is no such map, a whole search would take seconds to say which rules conflict.
                if len(ask(without, budgets.BRIEF, stop=stop, seed=(self._request.seed,)).maps):
                    with suppress(NotEnoughMaps, LimitReached):
                        request = replace(self._request, problem=without)
                        wanted = budgets.DECK_WIDEST_SAMPLE * reserve
                        list(self._found(request, wanted, _RATED_A_CALL, stop))

    def _climb(self, number: int, stop: Stop) -> None:
        problem, request = self._preferred, self._request
        best = self._chosen[np.argsort(-self._merits[self._chosen], kind="stable")]
        best = best[self._merits[best] >= _PREFERRED]
        if not len(best := best[: math.ceil(budgets.DECK_WALKERS * len(best))]):
            return
        level = Range(int(self._merits[best[-1]]) - _PREFERRED, problem.rules["fairness"].high)
        walkers = Replicas(self._maps[best], (request.seed, 8, number), 0.0)
        annealer = Annealer(problem.with_more(in_range(_FAIRNESS, level)))
        annealer.move(walkers, budgets.DECK_MOVES, FROZEN, stop, threads=request.threads)
        moved = walkers.maps[(walkers.maps != self._maps[best]).any(axis=1)]
        self._add(passing(problem, moved, request.where, stop), stop)

    def _choose(self, stop: Stop) -> None:
        """Fills each tile's reserve and then the pile, always with the best map that differs enough."""
        spread, chosen = Spread(self._problem, self._differ, self._taken), list[int]()
        # Among equals the newest lead, so that the walks go on from where they ended.
        ranked = np.argsort(self._merits, kind="stable")[::-1]
        untried = np.ones(len(ranked), np.bool_)

        def take(eligible: NDArray[np.bool_], wanted: int) -> None:
            goal = min(len(chosen) + wanted - int(eligible[chosen].sum()), self._count)
            waiting = ranked[(eligible & untried)[ranked]]
            while len(chosen) < goal and len(waiting):
                offered, waiting = np.split(waiting, [min(goal - len(chosen), spread.step)])
                untried[offered] = False
                chosen.extend(offered[spread.admit(self._maps[offered])].tolist())
                stop.check()

        try:
            for tile in self._losable if self._count >= _MAPS_A_RESERVE else ():
                take(self._lacking(tile), self._count // _MAPS_A_RESERVE)
            take(np.ones_like(untried), self._count)
        finally:
            if len(chosen) >= len(self._chosen):  # a better map may shut out two others
                self._chosen = np.array(chosen, np.intp)
