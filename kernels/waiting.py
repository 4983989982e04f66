"""Keeps a compile out of a search's way: its time is not counted, and the wait for it can be given up.

This module loads no Numba.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from typing import TypeVar

Result = TypeVar("Result")

_TICK = 0.05  # seconds between looks at the cancel, and at Ctrl-C

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


class _Abandoned(BaseException):
    """No `Exception`, as Numba would take that for a fault in the kernel, and remember it."""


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


@contextmanager
def heeding(check: Callable[[], object]) -> Iterator[None]:
    """Within it, this thread calls `check` while it waits for a compile, and gives up if that raises."""
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


def heed() -> None:
    for check in _checks.get():
        check()


def in_background(work: Callable[[], Result]) -> Result:
    """LLVM cannot be interrupted, so it gets a thread. With nobody waiting, that ends at its next `heed`."""
    from concurrent.futures import Future, wait  # not for --help, which loads this module

    outcome: Future[Result] = Future()
    left = threading.Event()

    def end_if_left() -> None:
        if left.is_set():
            raise _Abandoned

    def run() -> None:
        try:
            with heeding(end_if_left):
                outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        # No daemon: Python would unload LLVM under it at exit.
        threading.Thread(target=Context().run, args=(run,), name="fcm-maps compiler", daemon=False).start()
        while not wait([outcome], _TICK).done:
            if clock.compiling:  # a mere load is worth its wait, as a cancelled search may need it to wind up
                heed()
    finally:
        left.set()
    return outcome.result()
