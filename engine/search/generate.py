"""`generate`: runs a request's engine, and says why a search ended short."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, Origin, Stop, cancellable
from fcm_maps.kernels.waiting import heeding
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import GivenMaps, Map
from fcm_maps.problem.options import DealOptions, EngineName, checked_call
from fcm_maps.search import budgets
from fcm_maps.search.ask import ask
from fcm_maps.search.conflict import no_such_map
from fcm_maps.search.distinct import Blocks
from fcm_maps.search.request import Request, request_of
from fcm_maps.search.shortage import shortage
from fcm_maps.search.spread import Spread
from fcm_maps.search.stream import distinct_maps


class MapStream:
    """A lazy iterator of distinct maps, for one thread at a time. `seed` gives the same maps again.

    Close it, or use it in a `with` block, to end its threads before it runs out.
    """

    def __init__(self, request: Request, blocks: Blocks) -> None:
        self.problem = request.problem
        self.seed = request.given_seed
        self._blocks, self._cancel, self._trace = blocks, request.cancel, request.trace
        self._stage = "CP-SAT" if request.engine == "cpsat" else "stream"
        self._waiting: Maps = np.empty((0, 0), np.int16)
        self._delivered = 0

    @property
    def origin(self) -> Origin | None:
        """What gave the walk its starts, or the maps themselves. None until a map has come."""
        return self._trace.origin if self._delivered else None

    @property
    def seconds(self) -> dict[str, float]:
        """The time that each stage of the search has taken so far."""
        return dict(self._trace.seconds)

    def _take(self, most: int | None) -> Maps:
        """The next maps; none at the end."""
        try:
            if len(self._waiting):
                self._cancel.check()
            else:
                with heeding(self._cancel.check), self._trace.stage(self._stage):
                    self._waiting = next(self._blocks, self._waiting)
        except SearchEnded as error:
            self.close()
            error.found = self._delivered
            raise
        taken = self._waiting[:most]
        self._waiting = self._waiting[len(taken) :]
        self._delivered += len(taken)
        return taken

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Map:
        for cells in self._take(1).tolist():
            return self.problem.map_of(cells)
        raise StopIteration

    def arrays(self) -> Iterator[NDArray[np.int16]]:
        """The remaining maps in blocks, as `score_many` takes them: `[map, row, column]`."""
        while len(block := self._take(None)):
            yield block.reshape(len(block), -1, self.problem.layout.columns)

    def close(self) -> None:
        self._waiting = self._waiting[:0]
        self._blocks.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@cancellable
def generate(
    players: int | None = None,
    count: int | None = 1,
    *,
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
) -> MapStream:
    """`count` distinct maps that meet the rules; with `count=None`, all there are.

    Bad input raises at once. The search, and its time limit, start when the first map is asked for.
    If it ends short, the stream gives what it found and then raises a `SearchEnded`.
    """
    asked = checked_call("generate", locals())
    request = request_of(asked)

    def blocks() -> Blocks:
        yield from blocks_for(request, asked["count"], request.new_stop())

    return MapStream(request, blocks())


def blocks_for(request: Request, count: int | None, stop: Stop) -> Blocks:
    """That many maps, or fewer and then a `SearchEnded`."""
    stop.check()
    sieve, found = _Sieve(request, stop), 0
    with closing(_engine_maps(request, stop)) as source:
        for block in sieve.sift(source):
            if count is not None and found + len(block) >= count:
                source.close()  # ends the engine's threads, as a consumer may never ask for more
                yield block[: count - found]
                return
            found += len(block)
            if len(block):
                yield block
    if not sieve.offered:
        raise no_such_map(request.problem, stop)
    if count is None and found and not request.differ:
        return
    # Which maps differ enough depends on their order, and a function may judge a turned map otherwise.
    if request.differ or request.where:
        raise LimitReached(
            f"tried all {sieve.offered:,} maps that meet the rules, each one way up, and no more passed"
        )
    raise only(found, f", apart from the {sieve.offered - found:,} to avoid" if sieve.offered > found else "")


def _engine_maps(request: Request, stop: Stop) -> Blocks:
    problem, seed, threads = request.problem, request.seed, request.threads
    if request.engine != "cpsat":
        yield from distinct_maps(problem, request.budget, seed, threads, stop)
    elif not shortage(problem):
        from fcm_maps.cpsat.stream import solver_maps

        stop.trace.origin = "cpsat"
        with closing(solver_maps(problem, seed, threads, stop, budgets.SOLVER, request.tries)) as solutions:
            yield from (np.array([cells], np.int16) for cells in solutions)


class _Sieve:
    """Passes on those of an engine's maps that `avoid`, `differ` and `where` let through."""

    def __init__(self, request: Request, stop: Stop) -> None:
        self._request, self._stop = request, stop
        self.offered = self._in_a_row = 0  # maps; and those refused since the last that passed

    @cached_property
    def _spread(self) -> Spread:
        return Spread(self._request.problem, self._request.differ or 0, self._request.avoided)

    def sift(self, blocks: Blocks) -> Blocks:
        """Returns only if the engine does. When its maps keep failing, it anneals for different ones."""
        request = self._request
        for block in blocks:
            self.offered += len(block)
            if not (len(request.avoided) or request.differ or request.where):
                yield block
                continue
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
        # An engine's maps are distinct already, so without a difference none needs remembering.
        passes = self._spread.admit if self._request.differ else self._spread.allows
        kept = np.flatnonzero([] if refused else passes(maps))
        self._in_a_row = len(maps) - 1 - int(kept[-1]) if len(kept) else self._in_a_row + len(maps)
        return maps[kept]

    def _steered(self) -> Blocks:
        request = self._request
        for number in itertools.count() if request.differ and not request.where else ():
            steered, budget = self._spread.steered(request.problem), budgets.DIFFERING.times(request.tries)
            seed = request.seed, 7, number + 1
            found = ask(steered, budget, stop=self._stop, seed=seed, threads=request.threads).maps
            if not len(found := self._passing(found)):
                break
            yield found
        wanted = "passes the function" if request.where else f"differs by {request.differ} cells"
        raise LimitReached(f"gave up after {request.tries:,} tries in a row for a map that {wanted}")


def only(found: int, but: str) -> NotEnoughMaps:
    if not found:
        return NotEnoughMaps(f"no such map exists{but}")
    return NotEnoughMaps(f"only {found:,} such {'map exists' if found == 1 else 'maps exist'}{but}")
