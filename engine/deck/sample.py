"""The maps that a pile is chosen from: searched for as `generate` does, and rated by their fairness."""

import time
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.endings import LimitReached, SearchEnded
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.play.seats import draft_seats
from fcm_maps.problem.request import Problem
from fcm_maps.problem.tile_options import tile_conditions
from fcm_maps.search.ask import find_map
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.request import Request
from fcm_maps.tiles import tile_of

_SOLVER_EFFORT = 0.5  # to learn whether any map does without a tile


def free_cells(problem: Problem) -> int:
    return sum(slot.tile is None for slot in problem.layout.slots)


class Sample:
    """Maps that meet the rules and have room for every restaurant. All its searches share `seconds`."""

    def __init__(self, request: Request, seconds: float, cancel: CancelEvent | None) -> None:
        self.request, self._cancel, self._deadline = request, cancel, time.monotonic() + seconds
        problem = request.problem
        self.maps: Maps = np.empty((0, len(problem.layout.slots)), np.int16)
        self.fairness: NDArray[np.int16] = np.empty(0, np.int16)
        has_spares = len(problem.spare) > free_cells(problem)
        self.losable = sorted(problem.spare - problem.include) if has_spares else []  # a map may lack these

    def lacking(self, tile: int) -> NDArray[np.bool_]:
        return np.asarray((tile_of(self.maps) != tile).all(axis=1))

    def _stop(self, share: float) -> Stop:
        return Stop(max(share * (self._deadline - time.monotonic()), 1e-6), self._cancel)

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
            out_of_time = isinstance(ending, LimitReached) and time.monotonic() >= self._deadline
            return (
                LimitReached("its time ran out; a longer time limit may find more") if out_of_time else ending
            )
        return None

    def top_up(self, wanted: int) -> None:
        """Searches again without each tile that fewer than `wanted` maps do without."""
        problem = self.request.problem
        scarce = [tile for tile in self.losable if self.lacking(tile).sum() < wanted]
        for done, tile in enumerate(scarce):
            without = problem.with_more(
                *tile_conditions({"exclude": problem.tiles[tile].name}, problem.tiles)
            )
            stop = self._stop(1 / (len(scarce) - done))
            with suppress(SearchEnded):
                # Where there is no such map, a whole search would take seconds to say which rules conflict.
                if len(find_map(without, self.request.seed, stop, effort=_SOLVER_EFFORT).maps):
                    self._add(without, wanted, stop)
