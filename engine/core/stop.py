"""When a search must end early, and threads that end with it."""

import copy
import functools
import math
import numbers
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Literal, ParamSpec, Protocol, TypeVar, cast

from fcm_maps.core.errors import Cancelled, InputError, LimitReached, quoted
from fcm_maps.kernels.waiting import clock, heeding

Origin = Literal["listing", "cpsat", "anneal"]  # the engine that gave a map
Item = TypeVar("Item")
Done = TypeVar("Done")
Arguments = ParamSpec("Arguments")


class CancelEvent(Protocol):
    """Such as `threading.Event`."""

    def is_set(self) -> bool: ...


class Trace:
    """What a search has done: where its maps came from, and the seconds that each stage took."""

    def __init__(self) -> None:
        self.origin: Origin | None = None
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """The time of a stage within it is not counted twice."""
        start = clock.now() - sum(self.seconds.values())
        try:
            yield
        finally:
            own = clock.now() - sum(self.seconds.values()) - start
            self.seconds[name] = self.seconds.get(name, 0) + own


class Stop:
    """A deadline, counted from now, and a cancel event. Long work calls `check` often.

    The clock stands still while kernels compile, or a short limit could never be met on a new machine.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        cancel: CancelEvent | None = None,
        report: Callable[[str], object] | None = None,
        trace: Trace | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, numbers.Real) and time_limit > 0):
            raise InputError(f"the time limit must be a number of seconds above 0, not {quoted(time_limit)}")
        if cancel is not None and not hasattr(cancel, "is_set"):
            raise InputError(f"cancel must be an event such as threading.Event, not {quoted(cancel)}")
        self.report = report  # hears how a long search stands
        self.trace = trace or Trace()
        self._time_limit = math.inf if time_limit is None else float(time_limit)
        self._deadline = clock.now() + self._time_limit
        self._events: tuple[CancelEvent, ...] = () if cancel is None else (cancel,)

    def within(self, seconds: float) -> "Stop":
        """A stop for one stage, which also trips that long from now."""
        child = copy.copy(self)
        child._deadline = min(self._deadline, clock.now() + seconds)
        return child

    @contextmanager
    def branch(self) -> Iterator["Stop"]:
        """A stop for background work, which also trips when the `with` block ends."""
        child = copy.copy(self)
        ended = threading.Event()
        child._events = (*self._events, ended)
        try:
            yield child
        finally:
            ended.set()

    @property
    def seconds_left(self) -> float:
        """0 once it has tripped."""
        return 0 if any(event.is_set() for event in self._events) else max(self._deadline - clock.now(), 0)

    def check(self) -> None:
        if any(event.is_set() for event in self._events):
            raise Cancelled("the search was cancelled")
        if clock.now() >= self._deadline:
            raise LimitReached(f"the time limit of {self._time_limit:g} s came first")


def cancellable(function: Callable[Arguments, Done]) -> Callable[Arguments, Done]:
    """For a public function that takes `cancel`: that then ends a wait for a kernel to compile, too."""

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Done:
        with heeding(Stop(None, cast(CancelEvent | None, keywords.get("cancel"))).check):
            return function(*arguments, **keywords)

    return call


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[Item, Stop], Done], items: Iterable[Item], threads: int, stop: Stop, alone: int = 0
) -> Generator[Done, None, None]:
    """Works on the items in threads. Results come in order, so the number of threads never changes them.

    Closing it ends the work that was begun ahead. The first `alone` items are too small for threads.
    """
    from concurrent.futures import ThreadPoolExecutor

    def work_in_thread(item: Item, branch: Stop) -> Done:
        with heeding(branch.check):
            return work(item, branch)

    waiting = iter(items)
    yield from (work(item, stop) for item in islice(waiting, alone if threads > 1 else None))
    with ThreadPoolExecutor(threads, thread_name_prefix="fcm-maps") as pool, stop.branch() as branch:
        jobs = deque(pool.submit(work_in_thread, item, branch) for item in islice(waiting, threads + 1))
        while jobs:
            yield jobs.popleft().result()
            jobs.extend(pool.submit(work_in_thread, item, branch) for item in islice(waiting, 1))
