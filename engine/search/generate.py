"""`generate`: runs a request's engine, and says why a search ended short."""

import itertools
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import checked_call
from fcm_maps.problem.problem import Problem
from fcm_maps.search import budgets
from fcm_maps.search.ask import ask
from fcm_maps.search.conflict import no_such_map
from fcm_maps.search.distinct import Blocks
from fcm_maps.search.request import FindingOptions, Request, request_of
from fcm_maps.search.shortage import shortage
from fcm_maps.search.spread import Spread
from fcm_maps.search.stream import distinct_maps


class MapStream:
    """A lazy iterator of distinct maps, for one thread at a time. `seed` gives the same maps again.

    Close it, or use it in a `with` block, to end its threads before it runs out.
    """

    def __init__(
        self, problem: Problem, seed: int, blocks: Generator[Maps, None, None], cancel: Stop
    ) -> None:
        self.problem = problem
        self.seed = seed
        self._blocks, self._cancel = blocks, cancel
        self._waiting: Maps = np.empty((0, 0), np.int16)
        self._delivered = 0

    def _take(self, most: int | None) -> Maps:
        """The next maps; none at the end."""
        try:
            if len(self._waiting):
                self._cancel.check()
            else:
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


def generate(
    players: int | None = None, count: int | None = 1, **options: Unpack[FindingOptions]
) -> MapStream:
    """`count` distinct maps that meet the rules; with `count=None`, all there are.

    Bad input raises at once. The search, and its time limit, start when the first map is asked for.
    If it ends short, the stream gives what it found and then raises a `SearchEnded`.
    """
    asked = checked_call("generate", locals())
    return stream_for(request_of(asked), asked["count"])


def stream_for(request: Request, count: int | None) -> MapStream:
    def blocks() -> Blocks:
        yield from blocks_for(request, count, request.new_stop())

    return MapStream(request.problem, request.seed, blocks(), request.cancel)


def blocks_for(request: Request, count: int | None, stop: Stop) -> Blocks:
    """That many maps, or fewer and then a `SearchEnded`."""
    problem, offered = request.problem, 0
    stop.check()

    def from_engine() -> Blocks:
        nonlocal offered
        with closing(_engine_maps(request, stop)) as blocks:
            for block in blocks:
                offered += len(block)
                yield block

    with closing(from_engine()) as source:
        is_sifted = len(request.avoided) or request.differ or request.where
        found, last = yield from _first(_Sieve(request, stop).sift(source) if is_sifted else source, count)
    if last is not None:
        yield last
    elif not offered:
        raise no_such_map(problem, stop)
    elif count is not None or not found or request.differ:
        raise _ran_dry(request, found, offered)


def _engine_maps(request: Request, stop: Stop) -> Blocks:
    problem, seed, threads = request.problem, request.seed, request.threads
    if request.engine != "cpsat":
        yield from distinct_maps(problem, request.budget, seed, threads, stop)
        return
    if shortage(problem):
        return
    from fcm_maps.cpsat.stream import solver_maps

    with closing(solver_maps(problem, seed, threads, stop, tries=request.tries)) as solutions:
        for cells in solutions:
            yield np.array([cells], np.int16)


class _Sieve:
    """Passes on those of an engine's maps that `avoid`, `differ` and `where` let through."""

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
        for number in itertools.count() if request.differ and not request.where else ():
            steered, budget = self._spread.steered(request.problem), budgets.DIFFERING.times(request.tries)
            seed = request.seed, 7, number + 1
            found = ask(steered, budget, stop=self._stop, seed=seed, threads=request.threads).maps
            if not len(found := self._passing(found)):
                break
            yield found
        wanted = "passes the function" if request.where else f"differs by {request.differ} cells"
        raise LimitReached(f"gave up after {request.tries:,} tries in a row for a map that {wanted}")


def _first(blocks: Blocks, wanted: int | None) -> Generator[Maps, None, tuple[int, Maps | None]]:
    """Yields blocks up to the one that completes the count, and returns that one with the count so far.

    The caller can then end the engine's threads first: a consumer may never ask for more.
    """
    found = 0
    for block in blocks:
        if wanted is not None and found + len(block) >= wanted:
            return found, block[: wanted - found]
        found += len(block)
        if len(block):
            yield block
    return found, None


def _ran_dry(request: Request, found: int, offered: int) -> SearchEnded:
    """Which maps differ enough depends on their order, and a function may judge a turned map otherwise."""
    if request.differ or request.where:
        return LimitReached(
            f"tried all {offered:,} maps that meet the rules, each one way up, and no more passed"
        )
    return only(found, f", apart from the {offered - found:,} to avoid" if offered > found else "")


def only(found: int, but: str) -> NotEnoughMaps:
    if not found:
        return NotEnoughMaps(f"no such map exists{but}")
    return NotEnoughMaps(f"only {found:,} such {'map exists' if found == 1 else 'maps exist'}{but}")
