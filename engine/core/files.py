"""Reads users' settings files, however their editor saved them, and writes files whole or not at all."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from fcm_maps.core.errors import InputError, quoted, within

if TYPE_CHECKING:
    from fcm_maps.tiles import TileSet

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 20

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_TYPOGRAPHY = {
    **dict.fromkeys(map(ord, "“”„«»"), '"'),
    **dict.fromkeys(map(ord, "‘’"), "'"),
    **dict.fromkeys(map(ord, "\xa0\u2009\u202f"), " "),
    **dict.fromkeys(map(ord, "\ufeff\u200b\x1a"), ""),
}
_BARE_RANGE = (
    r"^([ \t]*[\w.-]+[ \t]*)(?:[=:]|(?=[<>≤≥]))"
    r"(?=[\d.= \t]{0,60}(?:\.\.|[…%<>≤≥]|\d ?(?:[-–—+]|to)))"  # what no number has
    r"((?:[-–—\d.…%+<>=≤≥ \t]|to){1,60})(?=#|$)"
)
_RESPELLINGS = {
    r"^```\w*$": "",
    r"^\[tiles\.(\w+)\]": r'[tiles."\1"]',  # a name with accents
    r"^\[(rounds|boxes)\]": r"[[\1]]",
    _BARE_RANGE: r'\1= "\2"',
    r'^([ \t]*[\w-]+[ \t]*=)[ \t]*(?!true|false)([^\W\d][^"#\n]{0,200}?) *(?=\s#\D|$)': r'\1 "\2"',  # words
    r'\\(?=[^"\n]{0,260}\.\w{2,5}")': "/",  # a Windows path
}


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Codes and grids are mostly signs, which the library takes for a wrong reading: so it is to drop
    # none for that, and its own ranking, which takes a lone ≥ in UTF-8 for Windows-1252, is not used.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100)
    if not readings:
        raise InputError("it is not text; unpack it, or save it as CSV or plain text")
    return max(readings, key=lambda reading: _ascii_share(str(reading))).encoding


def _ascii_share(text: str) -> float:
    return (len(text.encode("ascii", "ignore")) - text.count("\0")) / (len(text) or 1)


@contextlib.contextmanager
def _failing(verb: str, name: str) -> Iterator[None]:
    """Turns a failure to read or to write into bad input that names the file."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot {verb} {name}: {getattr(error, 'strerror', None) or error}") from None


reading, writing = partial(_failing, "read"), partial(_failing, "write")


def read_text(path: FilePath, limit: int = MAX_FILE_BYTES) -> str:
    with reading(os.fspath(path)), open(path, "rb") as file:
        data = file.read(limit + 1)
        if len(data) <= limit:
            return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read().removeprefix("\ufeff")
    raise InputError(f"{os.fspath(path)} is too large: the limit is {limit:,} bytes")


def read_toml(path: FilePath) -> dict[str, Any]:
    """What is not TOML gets a second reading, with plain quotes and spaces, and bare words quoted."""
    import tomllib

    text = read_text(path)
    try:
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            text = text.translate(_TYPOGRAPHY)
            for typed, meant in _RESPELLINGS.items():
                text = re.sub(typed, meant, text, flags=re.MULTILINE)
            document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        form = 'A line is KEY = 4, KEY = true, KEY = "any text" or KEY = [4, 3]'
        raise InputError(f"{os.fspath(path)} is not valid TOML: {error}. {form}") from None
    if re.fullmatch(r"[0-9]{1,9}", str(document.get("format"))):
        document["format"] = int(document["format"])
    return document


def load_tiles(source: FilePath | TileSet | None = None) -> TileSet:
    """The official tiles, followed by those of a tile file if one is given."""
    from fcm_maps.tiles import TileError, TileSet, add_tiles, official_tiles  # --help has no need of them

    if source is None:
        return official_tiles()
    if isinstance(source, TileSet):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"tiles must be a tile file's path or a TileSet, not {quoted(source)}")
    document = read_toml(source)
    with within(os.fspath(source), TileError):
        return add_tiles(official_tiles(), document)


class Draft:
    """A file that is written beside its place and moved there whole, so that a failure spoils nothing.

    Fails at once if `path` cannot be written. Write to `file`, then `finish`.
    """

    def __init__(self, path: str) -> None:
        self._target = os.path.realpath(path)
        with contextlib.suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))  # a read-only file is not ours to replace
        self._mark = os.urandom(6).hex()
        name = os.path.join(os.path.dirname(self._target), f".fcm-maps-{self._mark}.part")
        self.file = open(name, "xb")  # noqa: SIM115
        with contextlib.suppress(OSError):  # it may be new, and some file systems keep no modes
            shutil.copymode(self._target, name)

    def finish(self, keep: bool) -> None:
        """A whole draft that cannot take its place is kept, and the error says where."""
        is_whole = False
        try:
            self.file.close()
            is_whole = keep
        finally:
            if not is_whole:
                with contextlib.suppress(OSError):
                    os.unlink(self.file.name)
        try:
            if is_whole:
                os.replace(self.file.name, self._target)
        except OSError as error:  # as on Windows, while a spreadsheet has the target open
            raise OSError(error.errno, f"{error.strerror or error}; {self._set_aside()}") from None

    def _set_aside(self) -> str:
        """Under a name that shows, and that opens with the same program."""
        stem, suffix = os.path.splitext(self._target)
        kept = self.file.name
        with contextlib.suppress(OSError):
            os.rename(kept, visible := f"{stem}-{self._mark}{suffix}")
            kept = visible
        return f"the result is kept in {kept}" if os.path.exists(kept) else "its draft is gone too"


def write_whole(path: str, data: bytes) -> None:
    with writing(path):
        draft, written = Draft(path), False
        try:
            draft.file.write(data)
            draft.file.flush()
            os.fsync(draft.file.fileno())
            written = True
        finally:
            draft.finish(keep=written)
