"""Chooses the maps of one player count and pool: the fairest that a search finds, kept well apart."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.kernels.waiting import clock
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.play.seats import draft_seats
from fcm_maps.problem.conditions import one_tile
from fcm_maps.problem.options import DealOptions
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.presets import Preset, preset_name
from fcm_maps.search.ask import ask
from fcm_maps.search.budgets import BRIEF
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.request import Request
from fcm_maps.search.spread import Spread
from fcm_maps.tiles import tile_of


def free_cells(problem: Problem) -> int:
    return sum(slot.tile is None for slot in problem.layout.slots)


class Sample:
    """Maps that meet the rules and have room for every restaurant. All its searches share `seconds`."""

    def __init__(self, request: Request, seconds: float, cancel: CancelEvent | None) -> None:
        self.request, self._cancel, self._deadline = request, cancel, clock.now() + seconds
        problem = request.problem
        self.maps: Maps = np.empty((0, len(problem.layout.slots)), np.int16)
        self.fairness: NDArray[np.int16] = np.empty(0, np.int16)
        has_spares = len(problem.spare) > free_cells(problem)
        self.losable = sorted(problem.spare - problem.include) if has_spares else []  # a map may lack these

    def lacking(self, tile: int) -> NDArray[np.bool_]:
        return np.asarray((tile_of(self.maps) != tile).all(axis=1))

    def _stop(self, share: float) -> Stop:
        return Stop(max(share * (self._deadline - clock.now()), 1e-6), self._cancel)

    def _add(self, problem: Problem, count: int, stop: Stop) -> None:
        request = replace(self.request, problem=problem)
        if request.differ:
            request = replace(request, avoided=np.concatenate([request.avoided, self.maps]))
        chunks, ratings = [self.maps], [self.fairness]
        try:
            with closing(blocks_for(request, count, stop)) as blocks:
                for maps in blocks:
                    fairness = draft_seats(
                        maps, problem.layout.columns, problem.tiles, problem.rules
                    ).fairness
                    chunks.append(maps[fairness >= 0])
                    ratings.append(fairness[fairness >= 0])
        finally:
            self.maps, self.fairness = np.concatenate(chunks), np.concatenate(ratings)

    def fill(self, count: int) -> SearchEnded | None:
        """If the search ends short, what it found is kept."""
        try:
            self._add(self.request.problem, count, self._stop(1))
        except SearchEnded as ending:
            out_of_time = isinstance(ending, LimitReached) and clock.now() >= self._deadline
            return (
                LimitReached("its time ran out; a longer time limit may find more") if out_of_time else ending
            )
        return None

    def top_up(self, wanted: int) -> None:
        """Searches again without each tile that fewer than `wanted` maps do without."""
        problem = self.request.problem
        scarce = [tile for tile in self.losable if self.lacking(tile).sum() < wanted]
        for done, tile in enumerate(scarce):
            without = problem.with_more(one_tile("exclude", tile, problem.tiles))
            stop = self._stop(1 / (len(scarce) - done))
            with suppress(SearchEnded):
                # Where there is no such map, a whole search would take seconds to say which rules conflict.
                if len(ask(without, BRIEF, stop=stop, seed=(self.request.seed,)).maps):
                    self._add(without, wanted, stop)


_SAMPLED_A_MAP = 40  # maps searched for, for each one kept
_MAPS_A_RESERVE = 100  # one map in this many does without any given tile, in case it is lost


@dataclass(frozen=True)
class Pile:
    """A deck's maps for one player count and pool, fairest first."""

    players: int
    ketchup: bool
    preset: Preset
    maps: tuple[Map, ...] = field(repr=False)
    differ: int  # the fewest cells in which two of them differ
    sampled: int  # how many maps they were chosen from
    typical_fairness: int  # the median of those
    ending: SearchEnded | None  # why there are fewer maps than were asked for
    problem: Problem = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.players} players{' with Ketchup' if self.ketchup else ''}"


def _choose(sample: Sample, count: int, spread: Spread) -> list[int]:
    """Fills each tile's reserve and then the pile, always with the fairest map that differs enough."""
    ranked = np.argsort(-sample.fairness, kind="stable")
    untried = np.ones(len(ranked), np.bool_)
    chosen: list[int] = []

    def take(eligible: NDArray[np.bool_], wanted: int) -> None:
        goal = min(len(chosen) + wanted - int(eligible[chosen].sum()), count)
        waiting = ranked[(eligible & untried)[ranked]]
        while len(chosen) < goal and len(waiting):
            offered, waiting = np.split(waiting, [goal - len(chosen)])
            untried[offered] = False
            chosen.extend(offered[spread.admit(sample.maps[offered])].tolist())

    for tile in sample.losable:
        take(sample.lacking(tile), count // _MAPS_A_RESERVE)
    take(np.ones_like(untried), count)
    return sorted(chosen, key=lambda index: -sample.fairness[index])


def choose_pile(
    request: Request,
    options: DealOptions,
    count: int,
    earlier: Sequence[Pile],
    seconds: float,
    cancel: CancelEvent | None,
) -> Pile:
    """Its maps differ from those of the `earlier` piles too."""
    problem, players = request.problem, request.problem.rules.players
    differ = max(math.ceil(free_cells(problem) / 2) if request.differ is None else request.differ, 1)
    others = [board.cells for pile in earlier if pile.players == players for board in pile.maps]
    taken = np.array([*others, *request.avoided], np.int16).reshape(-1, len(problem.layout.slots))
    if any(each.kind == "fair" or each.name == "fairness" for each in problem.conditions):
        # Such maps are slow to find and fair already, so the search keeps them apart and none is spare.
        per_map, request = 1, replace(request, differ=differ, avoided=taken)
    else:
        per_map, request = _SAMPLED_A_MAP, replace(request, differ=None, avoided=taken[:0])

    sample = Sample(request, seconds, cancel)
    ending = sample.fill(per_map * count)
    typical = int(np.median(sample.fairness)) if len(sample.maps) else 0
    if ending is None:
        sample.top_up(per_map * (count // _MAPS_A_RESERVE))
    chosen = _choose(sample, count, Spread(problem, differ, taken))
    if len(chosen) == count:
        ending = None
    elif ending is None or (isinstance(ending, NotEnoughMaps) and len(sample.maps) > len(chosen)):
        ending = LimitReached(f"no other map found has room for all and differs from these in {differ} cells")
    maps = tuple(map(problem.map_of, sample.maps[chosen].tolist()))
    ketchup, preset = options["ketchup"], preset_name(options)
    return Pile(players, ketchup, preset, maps, differ, len(sample.maps), typical, ending, problem)
