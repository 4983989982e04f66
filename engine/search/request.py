"""A request to search, checked: the problem, and how to go about it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from fcm_maps.core.errors import whole_number
from fcm_maps.core.stop import Stop, Trace, cores
from fcm_maps.kernels.waiting import clock
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.play.fair import with_fair_starts
from fcm_maps.problem import options
from fcm_maps.problem.options import EngineName, SearchOptions
from fcm_maps.problem.problem import Problem, make_problem
from fcm_maps.search import budgets
from fcm_maps.search.packed import random_words
from fcm_maps.search.spread import read_avoided
from fcm_maps.tiles import HOLE


@dataclass(frozen=True)
class Request:
    problem: Problem
    given_seed: int  # the one to report
    seed: int  # the engines'
    engine: EngineName
    threads: int
    budget: budgets.Budget  # for the first map
    tries: int  # maps in a row that `differ` or `where` may refuse
    avoided: Maps
    differ: int | None
    where: Callable[[Map], object] | None
    new_stop: Callable[[], Stop]  # starts the clock
    cancel: Stop  # has no clock
    trace: Trace


def _apart_from(avoided: Maps, seed: int) -> int:
    """The maps to avoid may have come from this very seed, whose stream would begin with them all.

    So they change the seed, by a sum that does not depend on their order.
    """
    keys = random_words(0, avoided.shape[1])
    return seed ^ int((avoided.sum(axis=0, dtype=np.int64).astype(np.uint64) * keys).sum())


def request_of(asked: Mapping[str, Any]) -> Request:
    """From all the checked options of a command."""
    return make_request(
        make_problem(asked["players"], options.deal_options(asked)), **options.search_options(asked)
    )


def make_request(problem: Problem, **given: Unpack[SearchOptions]) -> Request:
    asked = options.checked("generate", given)
    problem = with_fair_starts(problem, asked["fair"])
    if asked["differ"] is not None:
        cells = sum(slot.tile != HOLE for slot in problem.board.slots)
        whole_number("the cells to differ in", asked["differ"], 0, cells)
    engine, tries, time_limit = asked["engine"], asked["tries"], asked["time_limit"]
    usual_tries = math.inf if engine == "anneal" and time_limit else budgets.TRIES
    # Reading a long list counts against the limit, though the search's clock starts only with the search.
    start, avoided = clock.now(), read_avoided(asked["avoid"], problem, Stop(time_limit, asked["cancel"]))
    left = (time_limit or math.inf) - (clock.now() - start)
    seed, trace = options.choose_seed(asked["seed"]), Trace()
    return Request(
        problem=problem,
        given_seed=seed,
        seed=_apart_from(avoided, seed),
        engine=engine,
        threads=asked["threads"] or min(cores(), options.MAX_THREADS),
        budget=budgets.to_the_end(engine, tries or usual_tries),
        tries=tries or budgets.TRIES,
        avoided=avoided,
        differ=asked["differ"],
        where=asked["where"],
        new_stop=lambda: Stop(time_limit, asked["cancel"], asked["progress"], trace).within(left),
        cancel=Stop(None, asked["cancel"]),
        trace=trace,
    )


def passing(problem: Problem, maps: Maps, where: Callable[[Map], object] | None, stop: Stop) -> Maps:
    """Those that a user's function lets through, if there is one."""
    if where is None:
        return maps
    passes = np.zeros(len(maps), np.bool_)
    for index, cells in enumerate(maps.tolist()):
        stop.check()
        passes[index] = bool(where(problem.map_of(cells)))
    return maps[passes]
