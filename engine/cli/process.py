"""Runs a command as a process that answers Ctrl-C at once and ends without delay.

A call into LLVM or CP-SAT cannot be interrupted, and Numba may swallow a KeyboardInterrupt. So the
command runs in a thread, while the main one draws the status line and waits for a reason to end.
"""

import contextlib
import gc
import io
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import NoReturn

from fcm_maps.cli.console import PLAIN_SIGNS, draw_status, last_note, note
from fcm_maps.cli.output import abandon_outputs, writing_files
from fcm_maps.kernels.waiting import clock

NOT_BALANCED, BAD_INPUT, NOT_ENOUGH, LIMIT_REACHED, INTERNAL_ERROR, INTERRUPTED = 1, 2, 3, 4, 70, 130

_TICK = 0.05
_PATIENCE = 0.4  # for a write to a reader that is not reading
_DISK_PATIENCE = 30
_WRITING_PATIENCE = 10  # for a command to write what it had found
_SAME_PRESS = 0.5  # signals this close are one Ctrl-C, passed on twice


class _Watch:
    """What the main thread looks out for."""

    code: int | None = None  # the command's exit code
    signal = 0
    cancel: threading.Event | None = None  # while the command wants to hear of a signal
    signalled_at = give_up_at = math.inf
    writing = False


_watch = _Watch()


@contextlib.contextmanager
def graceful() -> Iterator[threading.Event]:
    """Within it Ctrl-C sets the event, and the command has a few seconds to write what it has found."""
    _watch.cancel = threading.Event()
    try:
        yield _watch.cancel
    finally:
        _watch.cancel = None


@contextlib.contextmanager
def writing_maps() -> Iterator[None]:
    """Within it Ctrl-C lets a compile finish, since maps that were found would be lost without its kernel."""
    _watch.writing = True
    try:
        yield
    finally:
        _watch.writing = False
        if _watch.signal:
            _watch.give_up_at = -math.inf


def _work(command: Callable[[], object], done: threading.Event) -> None:
    try:
        command()
        _watch.code = 0
    except SystemExit as ending:
        _watch.code = int(ending.code or 0)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        done.set()


def _on_signal(number: int, _: object) -> None:
    if not _watch.signal:
        _watch.signal, _watch.signalled_at = number, time.monotonic()
        if _watch.cancel:
            _watch.cancel.set()
        winds_up = _watch.cancel or (_watch.writing and clock.compiling)
        _watch.give_up_at = clock.now() + _WRITING_PATIENCE if winds_up else -math.inf
    elif time.monotonic() > _watch.signalled_at + _SAME_PRESS:
        _watch.give_up_at = -math.inf


def _end_early(code: int, message: str) -> NoReturn:
    def finish() -> None:
        abandon_outputs()
        last_note(message)

    # Either step may wait for ever on a full pipe.
    finisher = threading.Thread(target=finish, daemon=True)
    finisher.start()
    finisher.join(_PATIENCE)
    if writing_files():  # a slow disk is no reason to lose what was found
        finisher.join(_DISK_PATIENCE)
    os._exit(code)


def supervise(command: Callable[[], object]) -> NoReturn:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _on_signal)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=PLAIN_SIGNS)
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # which shows no colours until it is asked to
    # Both shorten the start: imports make many objects and no garbage, and nothing here uses BLAS.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    done = threading.Event()
    threading.Thread(target=_work, args=(command, done), name="command", daemon=True).start()
    announced = False
    while not done.wait(_TICK):
        if clock.now() >= _watch.give_up_at:
            _end_early(128 + _watch.signal, "interrupted")
        if clock.compiling and not announced:
            announced = True
            note("compiling kernels for this machine, once; later runs start at once")
        draw_status()
    if _watch.signal:  # the command has wound up, or saw the rest of its pipeline end first
        _end_early(128 + _watch.signal, "interrupted")
    code = _watch.code
    os._exit(INTERNAL_ERROR if code is None else code)  # tearing down LLVM and OR-Tools is slow and of no use
