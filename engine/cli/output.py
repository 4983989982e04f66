"""Where results go: standard output, or the file of `-o`. Either only ever holds whole writes."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import stat
import sys
import threading
from collections.abc import Iterator

import click

from fcm_maps.cli.console import PLAIN_SIGNS, note, status_hidden, use_color
from fcm_maps.core.errors import FcmMapsError, InputError, SearchEnded
from fcm_maps.core.files import Draft, writing

_PIECE = getattr(select, "PIPE_BUF", 4096) - 8  # a pipe takes it whole or not at all, with room for an ending


class ReaderGone(Exception):
    """The other end of the pipe has all it wants, as with `| head`."""


class Overwriting(FcmMapsError):
    """`-o` names a file that the command reads."""


class Output:
    """A context manager. Enter it before long work: a path that cannot be written is refused at once.

    A file is written beside its place and moved there at the end, if all went well or if a search
    ended early after finding something. Otherwise what was there stays.
    """

    def __init__(self, path: str | None = None) -> None:
        self._path = None if path in ("-", "/dev/stdout", "/dev/fd/1") else path
        self._descriptor: int | None = None
        self._draft: Draft | None = None
        self._ending = b""
        self._lock = threading.Lock()
        self._written = self._finished = self._leaving = False
        self.is_terminal = self._is_pipe = False
        self.joint = b""  # what stands between records, if they are not simply lines

    def __enter__(self) -> Output:
        with contextlib.ExitStack() as undo, self._lock, self._reporting():
            _open_outputs.append(self)  # first, so that Ctrl-C finds a draft as soon as there is one
            undo.callback(_open_outputs.remove, self)
            self._descriptor = _stdout_descriptor() if self._path is None else self._open(self._path)
            if self._descriptor is not None:
                self.is_terminal = os.isatty(self._descriptor)
                self._is_pipe = stat.S_ISFIFO(os.fstat(self._descriptor).st_mode)
            if sys.platform == "win32" and self.is_terminal and self._path is None:
                self._descriptor = None  # a console takes text, which only Python's own stream gives it
            undo.pop_all()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            with self._lock:
                ended_early = isinstance(error, SearchEnded | KeyboardInterrupt)
                if not (error is None or ended_early or self._written):
                    self._ending = b""
                self._finish(keep=error is None or (ended_early and self._written))
        finally:
            _open_outputs.remove(self)

    @property
    def is_file(self) -> bool:
        """Whether a file is yet to be put in its place."""
        return self._draft is not None

    @property
    def color(self) -> bool:
        return use_color(self.is_terminal) and (self.is_terminal or self._path is None)

    def write(self, data: str | bytes, ending: bytes | None = None) -> None:
        """Writes whole lines, or a whole picture. `ending` is what must follow if nothing else does."""
        if isinstance(data, str):
            data = self.encode(data)
        with self._lock, self._reporting():
            ending, self._ending = self._ending if ending is None else ending, b""
            self._send(data)
            self._ending = ending
            self._written |= bool(data)

    def line(self, text: str = "") -> None:
        self.write(text + "\n")

    def end_with(self, ending: bytes) -> None:
        """Sets what closes the output, without counting as something found."""
        self._ending = ending

    def encode(self, text: str) -> bytes:
        """Standard output has its own encoding; a file is in UTF-8."""
        encoding = None if self._path else getattr(sys.stdout, "encoding", None)
        return text.encode(encoding or "utf-8", PLAIN_SIGNS)

    def spare_inputs(self) -> None:
        if self._path and os.path.isfile(self._path):
            for status, loss in _protected():
                if os.path.samestat(status, os.stat(self._path)):
                    raise Overwriting(
                        f"-o {self._path} is also the input, and {loss} would be lost: choose another name"
                    )

    def _open(self, path: str) -> int:
        if not os.path.basename(path):
            raise OSError(errno.EISDIR, "That is no file's name")
        if os.path.exists(path):
            if not os.path.isfile(path) or path.startswith(("/dev/fd/", "/dev/std", "/proc/")):
                return os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
            _spare_stored(path)
            self.spare_inputs()
        self._draft = Draft(path)
        return self._draft.file.fileno()

    def _send(self, data: bytes) -> None:
        """Stops between two records once the process is leaving."""
        if self._descriptor is None:
            with status_hidden():
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            return
        view, start, may_stop = memoryview(data), 0, self._written and not self._finished
        # What a pipe's reader prints may land on this terminal too.
        shown = self.is_terminal or (self._is_pipe and not self._written)
        with status_hidden() if shown else contextlib.nullcontext():
            while start < len(data):
                if may_stop and not self._wait_for_room(self._descriptor):
                    return
                end, may_stop = self._piece_end(data, start)
                while start < end:
                    try:
                        start += os.write(self._descriptor, view[start:end])
                    except BlockingIOError:
                        select.select([], [self._descriptor], [])

    def _piece_end(self, data: bytes, start: int) -> tuple[int, bool]:
        """Where the next write ends, and whether a record ends there."""
        if not (self._is_pipe or self.is_terminal) or len(data) - start <= _PIECE:
            return len(data), True
        cut = data.rfind(self.joint or b"\n", start + 1, start + _PIECE)
        return (start + _PIECE, False) if cut < 0 else (cut + (not self.joint), True)

    def _wait_for_room(self, descriptor: int) -> bool:
        """False if the process is leaving. A blocked write would keep an ending from being written."""
        if self.joint and os.name == "posix":
            while not (self._leaving or select.select([], [descriptor], [], 0.02)[1]):
                pass
        return not self._leaving

    def _finish(self, keep: bool) -> None:
        if self._finished:
            return
        self._finished, whole = True, False
        with self._reporting():
            try:
                if keep or self._draft is None:
                    self._send(self._ending)
                    whole = True
            finally:
                if self._draft:
                    self._draft.finish(keep=whole)
                    self._draft = None
                elif self._path and self._descriptor is not None:
                    os.close(self._descriptor)

    def abandon(self) -> None:
        """Finishes from another thread, just before the process ends. No later write gets through."""
        self._leaving = True
        self._lock.acquire()
        is_file = self.is_file
        try:
            self._finish(keep=self._written)
        except (InputError, ReaderGone) as error:
            if is_file:  # the message may say where its maps are kept
                note(f"error: {error}")

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        with writing("standard output" if self._path is None else self._path or "''"):
            try:
                yield
            except OSError as error:  # on Windows a closed pipe is an invalid argument
                if error.errno == errno.EPIPE or (self._is_pipe and error.errno == errno.EINVAL):
                    raise ReaderGone from None
                raise


_open_outputs: list[Output] = []


def writing_files() -> bool:
    return any(output.is_file for output in list(_open_outputs))


def abandon_outputs() -> None:
    for output in list(_open_outputs):
        output.abandon()


def _protected() -> list[tuple[os.stat_result, str]]:
    context = click.get_current_context(silent=True)
    return context.meta.setdefault("fcm_maps.inputs", []) if context else []


def protect(file: str | int, loss: str = "its maps") -> None:
    """Keeps `-o` from replacing an input, given by its path or descriptor, now or later in this command."""
    with contextlib.suppress(OSError, ValueError):
        _protected().append((os.stat(file), loss))
    for output in _open_outputs:
        output.spare_inputs()


def _spare_stored(path: str) -> None:
    """A season's or an event's record cannot be made again, and its name is easily given to -o by mistake."""
    from fcm_maps.core.store import kind_stored

    if kind := kind_stored(path):
        raise OSError(errno.EEXIST, f"It holds a saved {kind}; choose another name, or remove it first")


def _stdout_descriptor() -> int | None:
    """None if a host has put a stream of its own in its place."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "It is closed")
    sys.stdout.flush()
    return 1 if sys.stdout is sys.__stdout__ else None
