"""The library's errors, the ways in which a search ends short, and the words for bad input."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcm_maps.problem.conditions import Conflict


class FcmMapsError(Exception):
    """The base class."""


class InputError(FcmMapsError, ValueError):
    """Bad input. The message is one line that names the cause and the place."""


class MissingExtra(FcmMapsError, ImportError):
    """The feature needs an optional dependency. The message says what to install."""


class SearchEnded(FcmMapsError):
    """A search ended short of what was asked. It delivered `found` maps first."""

    found: int = 0
    best: Any = None  # what `best` or `repair` had found by then, if anything


class NotEnoughMaps(SearchEnded):
    """Proved: exactly `found` maps exist. When that is none, `conflict` says why."""

    conflict: Conflict | None = None


class LimitReached(SearchEnded):
    """The limit on time or on tries came first. This proves nothing."""

    nearest: Any = None  # if no map was found: the Map that came nearest


class Cancelled(SearchEnded):
    """The caller's `cancel` event was set."""


@contextmanager
def within(place: str, *also: type[Exception]) -> Iterator[None]:
    """Says where bad input was. Errors of the kinds `also` count as bad input too."""
    kinds: tuple[type[Exception], ...] = InputError, *also
    try:
        yield
    except kinds as error:
        raise InputError(f"{place}: {error}") from None


def quoted(value: object, longest: int = 40) -> str:
    """A user's value, short and on one line, for a message."""
    if isinstance(value, str):
        return repr(value if len(value) <= longest else value[:longest] + "…")
    if isinstance(value, int) and value.bit_length() > 3 * longest:
        return "a huge number"
    text = " ".join(repr(value).split())
    return text if len(text) <= longest else text[:longest] + "…"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint to end a message with, or nothing."""
    import difflib

    by_key = {name.casefold(): name for name in known}
    likely = difflib.get_close_matches(word[:100].casefold(), by_key, n=1)
    return f"; did you mean {by_key[likely[0]]}?" if likely else ""


def likely_or_all(word: str, known: Collection[str], plural: str) -> str:
    """A hint to end a message with: the likely name, or else all of them."""
    return did_you_mean(word, known) or f"; the {plural} are {', '.join(known)}"


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int within the bounds. NumPy's integers pass; bools and floats do not."""
    if not isinstance(value, bool) and hasattr(value, "__index__") and low <= value.__index__() <= high:
        return int(value.__index__())
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}")
