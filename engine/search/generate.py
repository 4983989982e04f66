"""`generate`: runs a request's engine, and says why a search ended short."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Self, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.arguments import MAX_COUNT
from fcm_maps.core.endings import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.errors import whole_number
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import DealOptions
from fcm_maps.problem.request import Problem, make_problem
from fcm_maps.search.budgets import Blocks, Engine, SearchParameters
from fcm_maps.search.request import Avoided, EngineName, Request, make_request
from fcm_maps.search.shortage import shortage
from fcm_maps.search.stream import auto_maps, no_such_map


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


def _cpsat_maps(
    problem: Problem, seed: int, threads: int, stop: Stop, parameters: SearchParameters
) -> Blocks:
    from fcm_maps.cpsat.stream import solver_maps

    with closing(solver_maps(problem, seed, threads, stop, tries=parameters.tries)) as solutions:
        for cells in solutions:
            yield np.array([cells], np.int16)


_ENGINES: dict[EngineName, Engine] = {"auto": auto_maps, "cpsat": _cpsat_maps, "anneal": auto_maps}


def generate(
    players: int | None = None,
    count: int | None = 1,
    *,
    seed: int | None = None,
    engine: EngineName = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    fair: bool | str | Range | None = None,
    at: Sequence[tuple[int, int]] | None = None,
    tries: int | None = None,
    avoid: Avoided | None = None,
    differ: int | None = None,
    where: Callable[[Map], object] | None = None,
    progress: Callable[[str], object] | None = None,
    **options: Unpack[DealOptions],
) -> MapStream:
    """`count` distinct maps that meet the rules; with `count=None`, all there are.

    Bad input raises at once. The search, and its time limit, start when the first map is asked for.
    If it ends short, the stream gives what it found and then raises a `SearchEnded`.
    """
    request = make_request(
        make_problem(players, options),
        seed=seed,
        engine=engine,
        threads=threads,
        time_limit=time_limit,
        cancel=cancel,
        fair=fair,
        at=at,
        tries=tries,
        avoid=avoid,
        differ=differ,
        where=where,
        progress=progress,
    )
    return stream_for(request, None if count is None else whole_number("the count", count, 1, MAX_COUNT))


def stream_for(request: Request, count: int | None) -> MapStream:
    def blocks() -> Blocks:
        yield from blocks_for(request, count, request.new_stop())

    return MapStream(request.problem, request.seed, blocks(), request.cancel)


def blocks_for(request: Request, count: int | None, stop: Stop) -> Blocks:
    """That many maps, or fewer and then a `SearchEnded`."""
    problem, offered = request.problem, 0
    stop.check()
    if shortage(problem):
        raise no_such_map(problem, stop, request.parameters)

    def from_engine() -> Blocks:
        nonlocal offered
        with closing(
            _ENGINES[request.engine](problem, request.seed, request.threads, stop, request.parameters)
        ) as blocks:
            for block in blocks:
                offered += len(block)
                yield block

    with closing(from_engine()) as source:
        found, last = yield from _first(_sifted(source, request, stop), count)
    if last is not None:
        yield last
    elif not offered:
        raise no_such_map(problem, stop, request.parameters)
    elif count is not None or not found or request.differ:
        raise _ran_dry(request, found, offered)


def _sifted(blocks: Blocks, request: Request, stop: Stop) -> Blocks:
    if not (len(request.avoided) or request.differ or request.where):
        return blocks
    from fcm_maps.search.sieve import Sieve

    return Sieve(request, stop).sift(blocks)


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
