"""What the terminal can show, and on standard error messages and a status line that they never overwrite."""

from __future__ import annotations

import codecs
import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO, Any

_QUIET_SECONDS = 0.5  # shorter work shows no bar
_WAITING = "working on {unit}, {elapsed}{postfix}"
_COUNTING = "{n:,} {unit}, {elapsed}{postfix}"
_FILLING = "[{bar:24}] {n:,} of {total:,} {unit}, {remaining} left{postfix}"
_PLAIN_SIGNS = {  # those of a drawn map keep their width
    **dict.fromkeys("┌┬┐├┼┤└┴┘", "+"),
    **dict.fromkeys("│╵╷", "|"),
    **dict.fromkeys("─╴╶–—−", "-"),
    "×": "x",
    "·": ".",
    "π": "p",
    "¾": "+",
    "…": "...",
}


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN_SIGNS.get(sign, "?") for sign in error.object[error.start : error.end]), error.end


PLAIN_SIGNS = "fcm_maps.plain_signs"  # an error handler, for terminals that lack a character
codecs.register_error(PLAIN_SIGNS, _plain_signs)


def is_terminal(stream: IO[Any] | None) -> bool:
    return stream is not None and not stream.closed and stream.isatty()


def use_color(terminal: bool | None = None) -> bool:
    """Whether to colour what goes to standard output, or to a stream known to be a `terminal` or not."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return (is_terminal(sys.stdout) if terminal is None else terminal) and os.environ.get("TERM") != "dumb"


class Progress:
    """A progress bar for the length of a `with` block. Add to `done`, and set `status` to any news."""

    def __init__(self, unit: str, total: int | None = None, shown_from: int = 0) -> None:
        self.unit, self.total, self.done, self.status = unit, total, 0, ""
        self._start, self._shown_from = time.time(), shown_from
        self.bar: Any = None

    def __enter__(self) -> Progress:
        _running.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        with status_hidden():
            _running.remove(self)

    def count(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def tell(self, status: str) -> None:
        self.status = status

    def draw(self) -> None:
        if time.time() - self._start < _QUIET_SECONDS or self.done < self._shown_from:
            return
        if self.bar is None:
            from tqdm import tqdm

            tqdm.monitor_interval = 0
            tqdm.set_lock(_lock)  # its own is one between processes
            self.bar = tqdm(total=self.total, unit=self.unit, bar_format=" ", ncols=80, nrows=2, leave=False)
            self.bar.start_t = self._start
        self.bar.n, self.bar.ncols = self.done, (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        self.bar.bar_format = _WAITING if not self.done else _FILLING if self.total else _COUNTING
        self.bar.set_postfix_str(self.status)


_running: list[Progress] = []
_lock = threading.RLock()


def draw_status() -> None:
    if is_terminal(sys.stderr) and _lock.acquire(blocking=False):
        try:
            if _running:
                _running[-1].draw()
        except OSError:  # the terminal has hung up
            pass
        finally:
            _lock.release()


@contextlib.contextmanager
def status_hidden() -> Iterator[None]:
    """Keeps the status line off the terminal while something else is written there."""
    with _lock:
        if _running and _running[-1].bar is not None:
            _running[-1].bar.clear()
        yield


def note(message: str) -> None:
    """A message for the person, on standard error."""
    with status_hidden(), contextlib.suppress(OSError, ValueError):  # nowhere left to complain
        if sys.stderr is not None:
            print(message, file=sys.stderr, flush=True)


def last_note(message: str) -> None:
    """A message after which the process ends: no other gets through."""
    _lock.acquire()
    note("\r" + message if is_terminal(sys.stderr) else message)  # over the echo of ^C
