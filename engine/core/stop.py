"""When a search must end early."""

import copy
import math
import numbers
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from fcm_maps.core.errors import Cancelled, InputError, LimitReached, quoted


class CancelEvent(Protocol):
    """Such as `threading.Event`."""

    def is_set(self) -> bool: ...


class Stop:
    """A deadline, counted from now, and a cancel event. Long work calls `check` often."""

    def __init__(
        self,
        time_limit: float | None = None,
        cancel: CancelEvent | None = None,
        report: Callable[[str], object] | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, numbers.Real) and time_limit > 0):
            raise InputError(f"the time limit must be a number of seconds above 0, not {quoted(time_limit)}")
        if cancel is not None and not hasattr(cancel, "is_set"):
            raise InputError(f"cancel must be an event such as threading.Event, not {quoted(cancel)}")
        if report is not None and not callable(report):
            raise InputError(f"progress must be a function that takes a text, not {quoted(report)}")
        self.report = report  # hears how a long search stands
        self._time_limit = math.inf if time_limit is None else float(time_limit)
        self._deadline = time.monotonic() + self._time_limit
        self._events: tuple[CancelEvent, ...] = () if cancel is None else (cancel,)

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

    def check(self) -> None:
        if any(event.is_set() for event in self._events):
            raise Cancelled("the search was cancelled")
        if time.monotonic() >= self._deadline:
            raise LimitReached(f"the time limit of {self._time_limit:g} s came first")
