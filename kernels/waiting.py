"""Keeps a compile out of a search's way: its time is not counted, and the wait for it can be given up.

This module loads no Numba.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Result = TypeVar("Result")

_TICK = 0.05  # seconds between looks at the cancel, and at Ctrl-C

# Called while a thread waits for a compile. It raises to give the wait up.
while_waiting: ContextVar[Callable[[], object]] = ContextVar("while_waiting", default=lambda: None)


class _Clock:
    """Seconds that pass only while no kernel compiles. Kernels compile one at a time, under Numba's lock."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = 0.0, None  # the seconds left out, and where it stands still

    @property
    def compiling(self) -> bool:
        return self._state[1] is not None

    def now(self) -> float:
        left_out, standing = self._state
        return time.monotonic() - left_out if standing is None else standing

    @contextmanager
    def stopped(self) -> Iterator[None]:
        if self.compiling:  # one kernel calls another
            yield
            return
        standing = self.now()
        self._state = 0.0, standing
        try:
            yield
        finally:
            self._state = time.monotonic() - standing, None


clock = _Clock()


def in_background(work: Callable[[], Result]) -> Result:
    """LLVM cannot be interrupted, so it gets a thread, which finishes even if the caller stops waiting."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # No daemon: Python would unload LLVM under it at exit.
    threading.Thread(target=run, name="fcm-maps compiler", daemon=False).start()
    while not wait([outcome], _TICK).done:
        while_waiting.get()()
    return outcome.result()
