"""Inclusive ranges, as users write them."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from fcm_maps.core.errors import InputError, quoted

Number = int | Fraction

_NUMBER = r"(\d{1,9}(?:\.\d{1,6})?)\s*%?"
_PATTERN = re.compile(rf"(?:{_NUMBER})?\s*\.\.\s*(?:{_NUMBER})?|{_NUMBER}")
_OTHER_SPELLINGS = {
    r"(.*)…(.*)": r"\1..\2",
    r"(.*[\d%]) ?(?:[-–—−]|(?i:to)) ?(\d.*)": r"\1..\2",
    r"(?:>=|≥) ?(\d.*)|(.*[\d%]) ?\+": r"\1\2..",
    r"(?:<=|≤) ?(\d.*)": r"..\1",
}


def split_setting(text: str) -> tuple[str, str]:
    """The name and the range of `houses=4..6`, `houses=>4` (more than 4) or `houses>=4`."""
    match = re.fullmatch(r"([^=<>≤≥]*)(?:==?|(?=[<>≤≥]))(.*)", text)
    if match is None:
        raise InputError(f"{quoted(text)} is not NAME=RANGE, such as houses=4..6")
    return match[1].strip(), match[2].strip(" \"'")


def _with_dots(text: str, whole: bool) -> str:
    if beyond := re.fullmatch(r"([<>]) ?(\d{1,9})", text) if whole else None:
        return f"{int(beyond[2]) + 1}.." if beyond[1] == ">" else f"..{int(beyond[2]) - 1}"
    if re.match(r"[<>] ?\d", text) and not whole:
        raise InputError(f"{quoted(text)} leaves its end out, which only a count can; write {text[0]}=")
    for spelling, dotted in _OTHER_SPELLINGS.items():
        if match := re.fullmatch(spelling, text[:100]):
            return match.expand(dotted)
    return text


def _number(text: str | None) -> Number | None:
    if text is None:
        return None
    value = Fraction(text)
    return int(value) if value.denominator == 1 else value


def _end(value: object) -> Number | None:
    if not isinstance(value, numbers.Real):
        raise InputError(f"a range's ends are numbers or None, not {quoted(value)}")
    return Range.parse(value).low


def _text(value: Number | None, rounding: Callable[[Number], int]) -> str:
    if value is None:
        return ""
    whole, millionths = divmod(rounding(value * 10**6), 10**6)
    return f"{whole}.{millionths:06}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, both included. None is no limit."""

    low: Number | None = None
    high: Number | None = None

    def __post_init__(self) -> None:
        for end in (self.low, self.high):
            if end is not None and not (isinstance(end, Number) and end >= 0):
                raise InputError(f"a range's ends are integers or Fractions from 0 up, not {quoted(end)}")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(f"the range {self} is empty: its low end is above its high end")

    @classmethod
    def parse(cls, value: object, whole: bool = False) -> Range:
        """Reads `4..6`, `..2`, `1..`, `11`, `..`, `5 to 7`, `4+`, `>=4`, and of `whole` numbers `>4`.

        A pair is its two ends, of which None is no limit. A `range` leaves out its stop, as it always does.
        """
        if isinstance(value, Range):
            return value
        if isinstance(value, range):
            if not value or (value[0] != value[-1] and abs(value.step) != 1):
                raise InputError(f"{quoted(value)} is empty or has gaps")
            value = sorted((value[0], value[-1]))
        if isinstance(value, tuple | list) and len(value) == 2 and not any(isinstance(e, str) for e in value):
            return cls(*(end if end is None or isinstance(end, Fraction) else _end(end) for end in value))
        if isinstance(value, numbers.Real) and not isinstance(value, int):
            value = float(value)  # NumPy's numbers too
        text = " ".join(value.split()) if isinstance(value, str) else quoted(value)
        match = _PATTERN.fullmatch(_with_dots(text, whole))
        if match is None:
            raise InputError(f"{quoted(value)} is not a range; write it like 4..6, ..2, 1.., 11 or ..")
        low, high, exact = map(_number, match.groups())
        return cls(low, high) if exact is None else cls(exact, exact)

    def __str__(self) -> str:
        # Rounded outward, so that an end such as 100/3 is still inside when the text is read back.
        low, high = _text(self.low, math.floor), _text(self.high, math.ceil)
        return low if low and low == high else f"{low}..{high}"

    def __contains__(self, value: Number | float) -> bool:
        return self.miss(value) == 0

    @property
    def is_open(self) -> bool:
        """Whether every count is inside it."""
        return not self.low and self.high is None

    def covers(self, other: Range) -> bool:
        """Whether all of the other range is inside it."""
        return (other.low or 0) in self and (self.high is None if other.high is None else other.high in self)

    def miss(self, value: Number | float) -> Number | float:
        """How far outside the range a value is; 0 inside."""
        below = 0 if self.low is None else self.low - value
        return max(0, below, 0 if self.high is None else value - self.high)

    def counts(self, most: int, share_of: int | None = None) -> tuple[int, int]:
        """The lowest and highest of the counts 0 to `most` that are in range; low > high if none is.

        With `share_of`, the range is a percentage of that total. A share of nothing always holds.
        """
        if share_of == 0:
            return 0, most
        scale = 1 if share_of is None else Fraction(share_of, 100)
        low = 0 if self.low is None else min(math.ceil(self.low * scale), most + 1)
        high = most if self.high is None else min(math.floor(self.high * scale), most)
        return low, high


RangeLike = str | float | range | Sequence[float | None] | Range  # all that `Range.parse` takes
