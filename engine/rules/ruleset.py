"""The rules in force: a range for each measure, and the thresholds of the sizes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fcm_maps.core.ranges import Range
from fcm_maps.maps.features import Square
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES, Measure, Part, find_measure, read_range
from fcm_maps.rules.weights import StartWeights

SIZE_NAMES = ("tiny", "small", "medium", "large", "huge")


class Scale(NamedTuple):
    """The smallest value of each size above tiny."""

    small: int
    medium: int
    large: int
    huge: int

    def size_of(self, value: int) -> str:
        return SIZE_NAMES[bisect_right(self, value)]


class Sizes(NamedTuple):
    spaces: Scale
    empty: Scale
    routes: Scale

    def mediums(self) -> dict[str, int]:
        return {name: scale.medium for name, scale in self._asdict().items()}


@dataclass(frozen=True)
class Rules:
    """The rules in force for one player count. `rules["houses"]` is that rule's range."""

    players: int
    sizes: Sizes
    ranges: tuple[Range, ...] = (Range(),) * len(MEASURES)  # in the order of MEASURES
    starts: StartWeights = field(default_factory=StartWeights)
    at: tuple[Square, ...] = ()  # the entrances that the draft begins from, for the first players

    def __post_init__(self) -> None:
        """Ranges from a release with fewer measures leave the later ones open."""
        object.__setattr__(self, "ranges", (*self.ranges, *[Range()] * (len(MEASURES) - len(self.ranges))))

    def __getitem__(self, name: str) -> Range:
        return self.ranges[MEASURE_INDEX[find_measure(name).name]]

    def binding(self) -> Iterator[tuple[Measure, Range]]:
        """The rules that are not open."""
        rules = zip(MEASURES, self.ranges, strict=True)
        return ((rule, limits) for rule, limits in rules if not limits.is_open)

    def with_ranges(self, changes: Mapping[str, object]) -> Rules:
        """The key `starts` holds weights of the forecast, as in a rules file."""
        ranges, starts = list(self.ranges), self.starts
        for name, value in changes.items():
            if name == "starts":
                starts = starts.updated(value)
                continue
            rule = find_measure(name)
            ranges[MEASURE_INDEX[rule.name]] = read_range(rule, value)
        return replace(self, ranges=tuple(ranges), starts=starts)

    def count_limits(self, counted: str, per: Part | None, most: int, total: int = 0) -> tuple[int, int]:
        """What all rules on one count allow of 0 to `most`, on a map with `total` of the counted thing."""
        allowed = [
            limits.counts(most, total if rule.share else None)
            for rule, limits in zip(MEASURES, self.ranges, strict=True)
            if (rule.counted, rule.per) == (counted, per)
        ]
        return max(low for low, _ in allowed), min(high for _, high in allowed)
