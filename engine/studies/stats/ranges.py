"""Derives ranges from random deals: the ideal ones, the size thresholds, and the themes'.

The method is the article's. Where that gives no recipe, or its own ranges do not follow it, the
percentile used here is the simple one that comes closest to the published ranges on the base game.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, product
from typing import Any

import numpy as np

from fcm_maps.core.errors import InputError, LimitReached
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import find_measure
from fcm_maps.rules.presets import Theme
from fcm_maps.rules.ruleset import Rules, Scale, Sizes
from fcm_maps.scoring.evaluate import CHUNK, measure_maps, values_of
from fcm_maps.search.dealing import Dealer
from fcm_maps.studies.sampling import dealt_tiles, fitting_deals, searched_maps, with_tile
from fcm_maps.tiles import tile_of


@dataclass(frozen=True)
class Distribution:
    counts: Mapping[int, int]  # by rising value; a value that never came up is left out

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def percentile(self, percent: float) -> int | None:
        """The smallest value with at least `percent` of all at or below it; None if nothing was counted."""
        needed = percent * self.total
        running = zip(self.counts, accumulate(self.counts.values()), strict=True)
        return next((value for value, so_far in running if 100 * so_far >= needed), None)

    @property
    def quartiles(self) -> tuple[int | None, int | None, int | None]:
        return self.percentile(25), self.percentile(50), self.percentile(75)

    @property
    def mean(self) -> float | None:
        summed = sum(value * count for value, count in self.counts.items())
        return summed / self.total if self.counts else None

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            "mean": self.mean,
            "quartiles": list(self.quartiles),
            "histogram": {str(value): count for value, count in self.counts.items()},
        }


TOTALS = ("houses", "drinks", "neighborhoods", "road_systems")
NEIGHBORHOOD_CAPS = ("houses_per_neighborhood", "house_share_per_neighborhood")
SYSTEM_CAPS = ("houses_per_road_system", "house_share_per_road_system", "drinks_per_road_system")
SIZED_BY = {  # in the order of `Sizes`
    "medium_neighborhoods": "spaces_per_neighborhood",
    "medium_empty_neighborhoods": "empty_per_neighborhood",
    "medium_road_systems": "routes_per_road_system",
}
# A cap binds a map's busiest system. A percentile pooled over all systems sinks as a pool brings
# more stubs of road, until the caps leave no room for the map's houses.
BUSIEST_SYSTEM_PERCENTILE = 10
SMALLEST_SMALL = 2
SIZE_PERCENTILES = (25, 80, 99)  # where small, medium and large end


def _scale(measure: Distribution) -> Scale:
    starts = [SMALLEST_SMALL]
    for percent in SIZE_PERCENTILES:
        starts.append(max(starts[-1], measure.percentile(percent) or 0) + 1)
    small, medium, large, huge = starts
    medium = min(medium, measure.percentile(100) or 0)  # or nothing could meet the `medium_*` rule
    return Scale(min(small, medium), medium, large, huge)


def _without_zeros(measure: Distribution) -> Distribution:
    return Distribution({value: count for value, count in measure.counts.items() if value})


def ideal_rules(players: int, measures: Mapping[str, Distribution]) -> Rules:
    ranges = {name: Range(measures[name].percentile(25), measures[name].percentile(75)) for name in TOTALS}
    ranges["drinks_of_each_type"] = Range(measures["drinks_of_each_type"].percentile(25) or None)
    for name in NEIGHBORHOOD_CAPS:
        ranges[name] = Range(high=_without_zeros(measures[name]).percentile(75))
    for name in SYSTEM_CAPS:
        ranges[name] = Range(high=measures[f"max_{name}"].percentile(BUSIEST_SYSTEM_PERCENTILE))
    ranges |= {name: Range(1) for name, size in SIZED_BY.items() if measures[size].counts}
    sizes = Sizes(*(_scale(measures[size]) for size in SIZED_BY.values()))
    return Rules(players, sizes).with_ranges(ranges)


TILE_DEALS = 4_000_000  # with one tile: if none of so many meets the ranges, they shut it out
CANDIDATES = 50_000  # deals, the nearest of which the ranges then take in


def _taking_in_the_nearest(problem: Problem, rules: Rules, maps: Maps) -> tuple[Rules, Maps]:
    """A miss counts as a part of the limit that it passes, so that counts and percentages compare."""
    scored = measure_maps(maps, problem.layout.columns, problem.tiles, rules)
    misses, ends = np.zeros(len(maps)), {}
    for measure, limits in rules.binding():
        low, high = float(limits.low or 0), math.inf if limits.high is None else float(limits.high)
        lows = np.floor(np.fmin(values_of(measure, scored, lowest=True), low))
        highs = np.ceil(np.fmax(values_of(measure, scored), high))
        misses += (low - lows) / max(low, 1) + (0 if limits.high is None else (highs - high) / max(high, 1))
        ends[measure.name] = limits, lows, highs
    nearest = int(misses.argmin())
    wider = {
        name: Range(limits.low and int(lows[nearest]), None if limits.high is None else int(highs[nearest]))
        for name, (limits, lows, highs) in ends.items()
    }
    return rules.with_ranges(wider), maps[nearest : nearest + 1]


def _first_met(given: Problem, rules: Rules, seed: int, deals: int, stop: Stop) -> Maps:
    asked = replace(given, rules=rules)
    return fitting_deals(asked, Dealer(asked, seed), 1, deals, stop)


def widened(given: Problem, rules: Rules, seed: int, deals: int, stop: Stop) -> tuple[Rules, Maps]:
    """Ranges that a deal meets, and that deal. The ranges of `given` must be among `rules`, and stay."""
    if len(met := _first_met(given, rules, seed, deals, stop)):
        return rules, met
    candidates = fitting_deals(given, Dealer(given, seed), CANDIDATES, deals, stop)
    if not len(candidates):
        return rules, candidates
    wider, met = _taking_in_the_nearest(given, rules, candidates)
    for measure, limits in rules.binding():  # more deals may show that a range need not have widened
        narrower = wider.with_ranges({measure.name: limits})
        if narrower not in (wider, rules) and len(other := _first_met(given, narrower, seed, deals, stop)):
            wider, met = narrower, other
    return wider, met


def admitting_every_tile(problem: Problem, rules: Rules, seed: int, stop: Stop) -> Rules:
    """Each tile that the problem can deal is on some map that meets the result."""
    unruled, admitted = problem.with_only(problem.others), set()
    for tile in dealt_tiles(problem):
        if tile not in admitted:
            rules, met = widened(with_tile(unruled, "include", tile), rules, seed, TILE_DEALS, stop)
            admitted.update(tile_of(met).ravel().tolist())
    return rules


DEALS = 1_000_000
THEMED_DEALS = DEALS // 1000  # at least so many of them must have a theme's houses and drinks
ISLANDS_PERCENTILE = 99
BALANCED_MAPS = 100_000
PLENTY = 0.01  # of the balanced maps
TRIAL_DEALS = 20_000_000  # if none meets a theme, the other ranges widen

Ranges = Mapping[str, Range]


def _dealt(problem: Problem, seed: int, stop: Stop, *names: str) -> list[np.ndarray]:
    unruled = problem.with_only(problem.others)
    maps = fitting_deals(unruled, Dealer(unruled, seed), DEALS, TRIAL_DEALS, stop)
    if not len(maps):
        raise LimitReached(f"none of {TRIAL_DEALS:,} deals met the conditions on tiles")
    columns: list[list[np.ndarray]] = []
    for start in range(0, len(maps), CHUNK):
        stop.check()
        scored = unruled.scored(maps[start : start + CHUNK])
        columns.append([scored[name].copy() for name in names])
    return list(map(np.concatenate, zip(*columns, strict=True)))


def _percentile(values: np.ndarray, percent: int) -> int:
    return int(np.percentile(values, percent, method="inverted_cdf"))


def _stocked(problem: Problem, seed: int, stop: Stop, rich: bool) -> Ranges:
    """A tile seldom has both a house and a drink, so the two can seldom both pass their quartiles."""
    names, sign = ("houses", "drinks"), 1 if rich else -1
    totals = [sign * values for values in _dealt(problem, seed, stop, *names)]
    reaching = [  # for each floor up to just beyond the quartile, the deals that reach it
        {floor: values >= floor for floor in range(values.min(), _percentile(values, 75) + 2)}
        for values in totals
    ]

    def shares(floors: tuple[int, ...]) -> list[float]:
        reached = (deals[floor] for deals, floor in zip(reaching, floors, strict=True))
        return sorted((deals.mean() for deals in reached), reverse=True)

    enough = THEMED_DEALS * len(totals[0]) / DEALS
    possible = [(h, d) for h, d in product(*reaching) if (reaching[0][h] & reaching[1][d]).sum() >= enough]
    return {
        name: Range(floor) if rich else Range(high=-floor)
        for name, values, floor in zip(names, totals, min(possible, key=shares), strict=True)
        if values.min() < values.max()
    }


def _islands(problem: Problem, seed: int, stop: Stop) -> Ranges:
    (systems,) = _dealt(problem, seed, stop, "road_systems")
    return {"road_systems": Range(_percentile(systems, ISLANDS_PERCENTILE))}


def _quiet(problem: Problem, seed: int, stop: Stop) -> Ranges:
    measures = [find_measure(name) for name in ("radio_reach", "airplane_reach", "houses_without_drinks")]
    maps = searched_maps(problem, seed, BALANCED_MAPS, stop)
    scored = problem.scored(maps, *measures)
    radio, airplane, dry = (values_of(measure, scored) for measure in measures)
    left = {
        (int(r), int(a)): np.mean((radio <= r) & (airplane <= a) & (dry == 0))
        for r, a in product(np.unique(radio), np.unique(airplane))
    }
    if not (plenty := [caps for caps in left if left[caps] >= PLENTY]):
        raise InputError("too few maps meet these rules and join every house to a drink")
    caps = min(plenty, key=lambda caps: (sum(caps), -left[caps]))
    return {measure.name: Range(high=cap) for measure, cap in zip(measures, (*caps, 0), strict=True)}


_RECIPES: dict[Theme, Callable[[Problem, int, Stop], Ranges]] = {
    "rich": partial(_stocked, rich=True),
    "scarce": partial(_stocked, rich=False),
    "islands": _islands,
    "quiet": _quiet,
}


def themed_rules(theme: Theme, problem: Problem, seed: int, stop: Stop) -> Rules:
    ranges = _RECIPES[theme](problem, seed, stop)
    rules = problem.rules.with_ranges(ranges)
    if theme == "quiet":  # its maps are among the balanced ones
        return rules
    own = (in_range(find_measure(name), limits) for name, limits in ranges.items())
    return widened(problem.with_only([*own, *problem.others]), rules, seed, TRIAL_DEALS, stop)[0]
