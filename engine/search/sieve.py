"""Passes on those of an engine's maps that `avoid`, `differ` and `where` let through."""

from itertools import count

import numpy as np

from fcm_maps.core.endings import LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.search.annealing import Annealer
from fcm_maps.search.budgets import Blocks
from fcm_maps.search.request import Request
from fcm_maps.search.spread import Spread

_WORK_A_TRY = 200  # passes over a map


class Sieve:
    def __init__(self, request: Request, stop: Stop) -> None:
        self._request, self._stop = request, stop
        self._spread = Spread(request.problem, request.differ or 0, request.avoided)
        self._in_a_row = 0  # refused

    def sift(self, blocks: Blocks) -> Blocks:
        """Returns only if the engine does. When its maps keep failing, it anneals for different ones."""
        request = self._request
        for block in blocks:
            while len(block):
                self._stop.check()
                step = 1 if request.where else self._spread.step
                if request.where or request.differ:
                    step = min(step, request.tries - self._in_a_row)
                yield self._passing(block[:step])
                block = block[step:]
                if self._in_a_row >= request.tries and (request.where or request.differ):
                    blocks.close()
                    yield from self._steered()

    def _passing(self, maps: Maps) -> Maps:
        """The user's function sees one map at a time, and only when the next is wanted."""
        where, problem = self._request.where, self._request.problem
        refused = where and not (self._spread.allows(maps)[0] and where(problem.map_of(maps[0].tolist())))
        kept = np.flatnonzero([] if refused else self._spread.admit(maps))
        self._in_a_row = len(maps) - 1 - int(kept[-1]) if len(kept) else self._in_a_row + len(maps)
        return maps[kept]

    def _steered(self) -> Blocks:
        request = self._request
        for number in count() if request.differ and not request.where else ():
            annealer = Annealer(self._spread.steered(request.problem))
            found, _ = annealer.find(
                (request.seed, 7, number + 1), request.tries * _WORK_A_TRY, request.threads, self._stop
            )
            if not len(found := self._passing(found)):
                break
            yield found
        wanted = "passes the function" if request.where else f"differs by {request.differ} cells"
        raise LimitReached(f"gave up after {request.tries:,} tries in a row for a map that {wanted}")
