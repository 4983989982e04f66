"""The types of value that options take. Each knows how it is typed, checked and saved."""

import contextlib
import numbers
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from fcm_maps.core.errors import InputError, likely_or_all, quoted, whole_number
from fcm_maps.core.plain import plain
from fcm_maps.core.ranges import Range, split_setting
from fcm_maps.rules.measures import find_measure, find_measures, read_range

MAX_AVOIDED = 10_000_000  # maps
MAX_SEED = 2**64 - 1
DEFAULT_BAND = "default"  # `--fair` with nothing after it

# What a value is in JSON. "names" is a list of texts, "ranges" an object of ranges, "band" a flag or a range.
Shape = Literal[
    "flag", "whole", "number", "seed", "text", "code", "codes", "names", "ranges", "band", "squares"
]


@dataclass(frozen=True)
class Value:
    """One that only the board or the tiles can check, so it is passed on as it came."""

    metavar: str
    shape: Shape = "text"

    def parse(self, text: str) -> Any:
        """What a person typed, on the command line or in a link, as Python would give it."""
        return text

    def check(self, value: Any) -> Any:
        """What Python, JSON or TOML gave, checked. Checking it again changes nothing."""
        return list(value) if isinstance(value, Iterator) else value  # it may be read more than once

    def save(self, value: Any) -> Any:
        """A checked value as plain JSON, which `check` takes back."""
        return plain(value)


@dataclass(frozen=True)
class Flag(Value):
    metavar: str = ""
    shape: Shape = "flag"
    noun: str = "a flag"

    def parse(self, text: str) -> bool:
        answers = dict.fromkeys(("true", "yes", "on", "1"), True)
        answers |= dict.fromkeys(("false", "no", "off", "0"), False)
        return self.check(answers.get(text.casefold(), text))

    def check(self, value: Any) -> bool:
        if value not in (True, False):
            raise InputError(f"{self.noun} must be True or False, not {quoted(value)}")
        return bool(value)


@dataclass(frozen=True, kw_only=True)
class Whole(Value):
    """Typed, it may also be 100,000, 100_000 or 1e5."""

    metavar: str = "N"
    shape: Shape = "whole"
    noun: str
    low: int = 1
    high: int
    or_all: bool = False  # `all` is None

    def parse(self, text: str) -> int | None:
        if self.or_all and text.casefold() == "all":
            return None
        match = re.fullmatch(r"([+-]?(?:\d{1,40}|\d{1,3}(?:[,_]\d{3}){1,12}))(?:[eE](\d\d?))?", text)
        number = int(match[1].replace(",", "")) * 10 ** int(match[2] or 0) if match else text
        return whole_number(self.noun, number, self.low, self.high)

    def check(self, value: Any) -> int | None:
        return None if value is None and self.or_all else whole_number(self.noun, value, self.low, self.high)


class Seed(Whole):
    """A whole number, or any other text, which stands for the start of its SHA-256."""

    def parse(self, text: str) -> int | None:
        import hashlib
        import unicodedata

        text = unicodedata.normalize("NFC", text.strip())
        with contextlib.suppress(InputError):
            return super().parse(text)
        if text[:1] in ("", "-"):
            raise InputError(
                f"the seed must be a whole number from 0, or text with no dash first, not {quoted(text)}"
            )
        # Six bytes: JavaScript reads a larger number from JSON wrongly.
        return int.from_bytes(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:6])

    def check(self, value: Any) -> int | None:
        return self.parse(value) if isinstance(value, str) else super().check(value)


@dataclass(frozen=True, kw_only=True)
class Positive(Value):
    """A number above 0. Typed, it may end in its unit."""

    metavar: str = "N"
    shape: Shape = "number"
    must: str  # the message for a bad one
    low: float = 0
    high: float = float("inf")
    unit: str = "%"

    def parse(self, text: str) -> float:
        try:
            return self.check(float(text.removesuffix(self.unit)))
        except ValueError:
            return self.check(text)

    def check(self, value: Any) -> float:
        number: Any = value if isinstance(value, numbers.Real) and not isinstance(value, bool) else 0
        if not (number > 0 and self.low <= number <= self.high):
            raise InputError(f"{self.must}, not {quoted(value)}")
        return float(number)


@dataclass(frozen=True, kw_only=True)
class Choice(Value):
    metavar: str = ""
    noun: str
    names: tuple[str, ...]

    def parse(self, text: str) -> str:
        return self.check(text.casefold())

    def check(self, value: Any) -> str:
        if value not in self.names:
            hint = likely_or_all(str(value), self.names, f"{self.noun}s")
            raise InputError(f"unknown {self.noun} {quoted(value)}{hint}")
        return str(value)


@dataclass(frozen=True, kw_only=True)
class Callback(Value):
    """Something of the calling program's: only Python can give it."""

    metavar: str = ""
    must: str
    method: str = ""  # that it must have, if it is not itself a function

    def check(self, value: Any) -> Any:
        if not (hasattr(value, self.method) if self.method else callable(value)):
            raise InputError(f"{self.must}, not {quoted(value)}")
        return value


class MeasureName(Value):
    """Or, in Python, a function of a map."""

    def parse(self, text: str) -> str:
        return find_measure(text, "measure").name

    def check(self, value: Any) -> Any:
        return value if callable(value) else self.parse(value)


class MeasureNames(Value):
    def check(self, value: Any) -> tuple[str, ...]:
        return tuple(measure.name for measure in find_measures(value))


class RuleSetting(Value):
    def parse(self, text: str) -> dict[str, Range]:
        if text.endswith(".toml"):
            raise InputError(
                f"{quoted(text)} is not NAME=RANGE, such as houses=4..6; a file goes with --rules"
            )
        name, limits = split_setting(text)
        if re.search(r"\w\s*[<>=]", limits):
            raise InputError(f"{quoted(text)} holds several rules; give each its own --rule")
        rule = find_measure(name)
        return {rule.name: read_range(rule, limits.strip(" \"'"))}


class RulesPath(Value):
    def parse(self, text: str) -> str:
        if re.fullmatch(r"\w+=[\d.]+", text) and not os.path.exists(text):
            raise InputError(f"{quoted(text)} is no file; one rule goes with --rule")
        return text


class Band(Value):
    def parse(self, text: str) -> Range | bool:
        return text == DEFAULT_BAND or Range.parse(text)


class Square(Value):
    def parse(self, text: str) -> tuple[int, int]:
        match = re.fullmatch(r"[\[(]?\s*(\d{1,6})\s*[, ]\s*(\d{1,6})\s*[\])]?", text)
        if match is None:
            raise InputError(f"{quoted(text)} is not a square; write ROW,COL, counted from 0, such as 3,7")
        return int(match[1]), int(match[2])


class Codes(Value):
    """Maps, their codes, or files of them."""

    def check(self, value: Any) -> Any:
        """An endless iterator is cut just past the limit, which the reader then names."""
        return super().check(islice(value, MAX_AVOIDED + 1) if isinstance(value, Iterator) else value)

    def save(self, value: Any) -> list[str]:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return list(map(str, value if several else [value]))


SEED = Seed(metavar="SEED", shape="seed", noun="the seed", low=0, high=MAX_SEED)
SQUARE = Square("ROW,COL")
