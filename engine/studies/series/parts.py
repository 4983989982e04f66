"""A series' settings, its bands and its entries. Light enough for `--help` to import."""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from fcm_maps.core.errors import InputError, likely_or_all, quoted
from fcm_maps.core.ranges import Range
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import deal_options, options_of
from fcm_maps.rules.measures import MEASURES, Measure, find_measure

if TYPE_CHECKING:
    from fcm_maps.problem.problem import Problem

DECIMALS = 2  # of weights, sums and bands, so that what is printed is what was compared
_FARTHEST = 10**6
_NUMBER = r"\s*([+-]?\d{1,9}(?:\.\d{1,9})?)\s*"

BandSource = str | float | Range | Sequence[float]


def rounded(value: float) -> float:
    return round(float(value), DECIMALS) + 0.0  # never -0.0


def figure(value: float, sign: str = "") -> str:
    """A number with no trailing zeros."""
    return f"{rounded(value):{sign}.{DECIMALS}f}".rstrip("0").rstrip(".")


class Band(NamedTuple):
    """From `low` to `high`, both included. Unlike a rule's range it may be negative."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{figure(self.low)}..{figure(self.high)}"

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))


def read_band(source: object) -> Band:
    """Reads `-2..3`, `-2 to 3`, a pair of numbers, or one number: that far either side of 0."""
    if isinstance(source, Range):
        source = (source.low, source.high)
    text = re.sub("[−–—]", "-", source) if isinstance(source, str) else ""
    ends: Sequence[float] = ()
    if match := re.fullmatch(rf"{_NUMBER}(?:\.\.|…|-|(?i:to)){_NUMBER}", text):
        ends = float(match[1]), float(match[2])
    elif match := re.fullmatch(rf"\s*±?{_NUMBER}", text):
        ends = -float(match[1]), float(match[1])
    elif isinstance(source, list | tuple) and _is_pair(source):
        ends = source
    elif isinstance(source, numbers.Real) and _is_number(source):
        reach = cast(float, source)
        ends = -reach, reach
    if not ends:
        raise InputError(f"{quoted(source)} is not a band; write it like -2..3, or 2 for -2..2")
    if not all(abs(end) <= _FARTHEST for end in ends):
        raise InputError(f"the band {quoted(source)} must lie within {_FARTHEST:,} of 0")
    if ends[0] > ends[1]:
        raise InputError(f"the band {quoted(source)} is empty: its low end is above its high end")
    return Band(*map(rounded, ends))


def read_waypoints(source: object) -> tuple[Band, ...]:
    """One band, a list of them, or None for none."""
    if source is None:
        return ()
    if isinstance(source, list | tuple) and not _is_pair(source):
        return tuple(map(read_band, source))
    return (read_band(source),)


def moving_band(waypoints: Sequence[Band], count: int) -> tuple[Band, ...]:
    """A band for each map: the first waypoint at the first, the last at the last, straight lines between."""
    last = len(waypoints) - 1
    if last >= count:
        raise InputError(f"{len(waypoints)} bands are more than one for each of the {count} maps to make")
    bands = []
    for index in range(count):
        leg, part = divmod(index * last / max(count - 1, 1), 1)
        ends = zip(waypoints[int(leg)], waypoints[min(int(leg) + 1, last)], strict=True)
        bands.append(Band(*(rounded(start + (end - start) * part) for start, end in ends)))
    return tuple(bands)


FIRST_NAMES = {"room": "house_sites", "reach": "cart_links"}  # as release 1.0.0 called these measures
SERIES_MEASURES = (*(measure.name for measure in MEASURES if measure.per is None), *FIRST_NAMES)
DEFAULT_MEASURE = "room"


def read_measure(name: object) -> str:
    """The name that the series keeps."""
    if (key := str(name).strip().casefold()) in FIRST_NAMES:
        return key
    try:
        measure = find_measure(name)
    except InputError:
        hint = likely_or_all(key, SERIES_MEASURES, "measures")
        raise InputError(f"unknown measure {quoted(name)}{hint}") from None
    if measure.per is not None:
        raise InputError(f"a series needs a measure of the whole map, and {measure.name} is one of its parts")
    return measure.name


class SeriesEntry(NamedTuple):
    map: Map
    value: int  # of the measure
    weight: float  # how far above or below typical
    sum: float  # of the weights up to and with this map
    band: Band
    pulled: bool  # the sum before this map was outside `band`


@dataclass(frozen=True)
class SeriesSettings:
    problem: Problem
    ketchup: bool
    preset: str
    measure: str
    seed: int
    search: Mapping[str, Any] = field(hash=False)  # the other options that its file keeps, such as `fair`
    filtered: bool = False  # by a function, which no file can hold
    where: Callable[[Map], object] | None = field(default=None, compare=False)

    @property
    def measured(self) -> Measure:
        return find_measure(FIRST_NAMES.get(self.measure, self.measure))


def kept_for_the_search(asked: Mapping[str, Any]) -> dict[str, Any]:
    """Of the checked options, those that a series keeps beside its problem and its seed."""
    kept = options_of("series", "saved").keys() - {"players", "seed", *deal_options(asked)}
    return {name: value for name, value in asked.items() if name in kept and value}
