"""A request to search, checked: the problem, and how to go about it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypedDict, Unpack, get_args

from fcm_maps.core.arguments import MAX_COUNT, MAX_THREADS, choose_seed
from fcm_maps.core.errors import InputError, likely_or_all, quoted, whole_number
from fcm_maps.core.files import FilePath
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.request import Problem
from fcm_maps.search.budgets import USUAL, SearchParameters
from fcm_maps.search.spread import read_avoided
from fcm_maps.search.workers import core_count
from fcm_maps.tiles import HOLE

EngineName = Literal["auto", "cpsat", "anneal"]
Avoided = FilePath | Map | Iterable[FilePath | Map]  # files of maps, maps, or codes


class SearchOptions(TypedDict, total=False):
    seed: int | None
    engine: EngineName
    threads: int | None
    time_limit: float | None
    cancel: CancelEvent | None
    fair: bool | str | Range | None
    at: Sequence[tuple[int, int]] | None
    tries: int | None
    avoid: Avoided | None
    differ: int | None
    where: Callable[[Map], object] | None
    progress: Callable[[str], object] | None


@dataclass(frozen=True)
class Request:
    problem: Problem
    seed: int
    engine: EngineName
    threads: int
    parameters: SearchParameters
    tries: int  # maps in a row that `differ` or `where` may refuse
    avoided: Maps
    differ: int | None
    where: Callable[[Map], object] | None
    new_stop: Callable[[], Stop]  # starts the clock
    cancel: Stop  # has no clock


def make_request(problem: Problem, **options: Unpack[SearchOptions]) -> Request:
    def whole(name: str, value: int | None, low: int, high: int) -> int | None:
        return None if value is None else whole_number(name, value, low, high)

    engine, where = options.get("engine", "auto"), options.get("where")
    if engine not in get_args(EngineName):
        raise InputError(
            f"unknown engine {quoted(engine)}{likely_or_all(str(engine), get_args(EngineName), 'engines')}"
        )
    if where is not None and not callable(where):
        raise InputError(f"where must be a function that takes a Map, not {quoted(where)}")
    limits = options.get("time_limit"), options.get("cancel"), options.get("progress")
    Stop(*limits)  # checks them
    if options.get("fair") is not None or options.get("at") is not None:
        from fcm_maps.play.fair import with_fair_starts

        problem = with_fair_starts(problem, options.get("fair"), options.get("at"))
    tries = whole("tries", options.get("tries"), 1, MAX_COUNT)
    timed_annealing = engine == "anneal" and limits[0] is not None
    patience = tries or (math.inf if timed_annealing else USUAL.tries)
    cells = sum(slot.tile != HOLE for slot in problem.board.slots)
    return Request(
        problem=problem,
        seed=choose_seed(options.get("seed")),
        engine=engine,
        threads=whole("threads", options.get("threads"), 1, MAX_THREADS) or core_count(),
        parameters=replace(USUAL, solver=engine != "anneal", tries=patience),
        tries=tries or int(USUAL.tries),
        avoided=read_avoided(options.get("avoid"), problem),
        differ=whole("the cells to differ in", options.get("differ"), 0, cells),
        where=where,
        new_stop=lambda: Stop(*limits),
        cancel=Stop(None, limits[1]),
    )
