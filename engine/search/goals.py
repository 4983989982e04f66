"""What `best` seeks, and which maps would be better than those that it has.

A *merit* is a value, negated if less is better, and minus infinity if there is none. A *region* is the maps
whose merits exceed given ones. With one goal or two, whatever would improve a result lies in a few regions,
so to search is to ask for a map in each, and to prove is to find them all empty.
"""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.ranges import Number, Range
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Measure, find_measure
from fcm_maps.scoring.evaluate import values_of

Objective = str | Callable[[Map], float | None]
Merits = NDArray[np.float64]
Region = tuple[float | None, ...]  # for each goal, the merit to exceed; None for any

_SHARE_STEP = Fraction(1, 1000)  # less than any two shares differ by


@dataclass(frozen=True)
class MeasureGoal:
    """For a measure of every part, it is the worst part that counts."""

    measure: Measure
    sign: int

    def merits(self, problem: Problem, maps: Maps) -> Merits:
        merits = self.sign * values_of(self.measure, problem.scored(maps, self.measure), lowest=self.sign > 0)
        return np.where(np.isnan(merits), -math.inf, merits)

    def value(self, merit: float) -> float | None:
        return None if merit == -math.inf else abs(merit) if self.measure.share else int(abs(merit))

    def limit(self, problem: Problem) -> float:
        """The most merit that its definition and its own range allow."""
        own = problem.rules[self.measure.name]
        if self.sign < 0:
            return -float(own.low or 0)
        return float(min(self.measure.most, math.inf if own.high is None else own.high))

    def just_below(self, merit: float) -> float | None:
        """What to exceed, in order to reach that merit."""
        return None if merit == -math.inf else merit - (1.5 * float(_SHARE_STEP) if self.measure.share else 1)

    def beyond(self, problem: Problem, merit: float) -> Problem | None:
        """The problem whose maps are the better ones. None if the measure's own range leaves no room."""
        measure, own = self.measure, problem.rules[self.measure.name]
        low: Number = own.low or 0
        high: Number | float = measure.most if own.high is None else min(own.high, measure.most)
        if merit > -math.inf:
            step: Number = _SHARE_STEP if measure.share else 1
            value: Number = Fraction(f"{self.sign * merit:.6f}") if measure.share else int(self.sign * merit)
            low, high = (value + step, high) if self.sign > 0 else (low, value - step)
            low, high = max(low, own.low or 0), min(high, math.inf if own.high is None else own.high)
        if low > high:
            return None
        narrower = [in_range(measure, Range(low, None if isinstance(high, float) else high))]
        if measure.share:  # any share of nothing holds
            total = problem.rules[measure.counted]
            if total.high == 0:
                return None
            narrower.append(in_range(find_measure(measure.counted), Range(total.low or 1, total.high)))
        return problem.with_more(*narrower)

    def is_at_range_end(self, problem: Problem, merit: float) -> bool:
        """Whether opening the measure's own range could let a better map in."""
        opened = problem.with_more(in_range(self.measure, Range()))
        return self.beyond(problem, merit) is None and self.beyond(opened, merit) is not None


@dataclass(frozen=True)
class FunctionGoal:
    function: Callable[[Map], float | None]
    sign: int

    def merits(self, problem: Problem, maps: Maps) -> Merits:
        merits = np.empty(len(maps))
        for index, cells in enumerate(maps.tolist()):
            value = self.function(problem.map_of(cells))
            if not (value is None or isinstance(value, numbers.Real | np.bool_)):
                raise InputError(f"the function must return a number or None, not {quoted(value)}")
            merits[index] = math.nan if value is None else self.sign * float(value)
        return np.where(np.isnan(merits), -math.inf, merits)

    def just_below(self, merit: float) -> float | None:
        return None if merit == -math.inf else math.nextafter(merit, -math.inf)

    def value(self, merit: float) -> float | None:
        return None if merit == -math.inf else self.sign * merit + 0.0


Goal = MeasureGoal | FunctionGoal


@dataclass(frozen=True)
class Goals:
    """One goal, or two. The second breaks ties, unless they are traded off. Merits are `[map, goal]`."""

    each: tuple[Goal, ...]
    trade_off: bool = False

    @property
    def are_measures(self) -> bool:
        return all(isinstance(goal, MeasureGoal) for goal in self.each)

    def merits(self, problem: Problem, maps: Maps) -> Merits:
        return np.stack([goal.merits(problem, maps) for goal in self.each], axis=1)

    def leaders(self, merits: Merits) -> NDArray[np.intp]:
        """The best map; or of a trade-off, one for each pair of merits that no other pair beats."""
        order = ranked(merits)
        return _front(merits, order) if self.trade_off else order[:1]

    def regions(self, leading: Merits) -> list[Region]:
        """Where a map would change the leaders. Region k lies next to leader k, or to the last."""
        rows = leading.tolist()
        if not rows:
            return [self.first_above(None)]
        if self.trade_off:  # the steps of a staircase
            firsts, seconds = zip(*rows, strict=True)
            return list(zip([*firsts, None], [None, *seconds], strict=True))
        return self.beating(rows[0])

    def beating(self, merits: Sequence[float]) -> list[Region]:
        """Where a map would be better than this one."""
        if len(self.each) == 1:
            return [(merits[0],)]
        first, second = (goal.just_below(merit) for goal, merit in zip(self.each, merits, strict=True))
        return [(merits[0], second if self.trade_off else None), (first, merits[1])]

    def first_above(self, merit: float | None) -> Region:
        return (merit, None)[: len(self.each)]

    def measures_of(self, region: Region) -> list[Measure] | None:
        """Those that bound the region. None if a function does, as no engine can be asked for that."""
        goals = [goal for goal, merit in zip(self.each, region, strict=True) if merit is not None]
        measures = [goal.measure for goal in goals if isinstance(goal, MeasureGoal)]
        return measures if len(measures) == len(goals) else None

    def within(self, problem: Problem, region: Region) -> Problem | None:
        """The problem of the region's maps, functions aside. None if the ranges leave no room."""
        for goal, merit in zip(self.each, region, strict=True):
            if merit is not None and isinstance(goal, MeasureGoal):
                if (narrower := goal.beyond(problem, merit)) is None:
                    return None
                problem = narrower
        return problem


def ranked(merits: Merits) -> NDArray[np.intp]:
    """Best first by the first goal, then by the second. Equals keep their order."""
    return np.lexsort(-merits.T[::-1])


def _front(merits: Merits, order: NDArray[np.intp]) -> NDArray[np.intp]:
    """The Pareto front: going down the first goal, each map that sets a record in the second."""
    second = merits[order, -1]
    is_record = np.ones(len(order), np.bool_)
    is_record[1:] = second[1:] > np.maximum.accumulate(second)[:-1]
    return order[is_record]


def front(merits: Merits) -> Merits:
    """Enough of them to tell whether any lies in a region."""
    return merits[_front(merits, ranked(merits))]


def lies_in(merits: Merits, region: Region) -> NDArray[np.bool_]:
    bounded = [index for index, merit in enumerate(region) if merit is not None]
    return np.asarray((merits[:, bounded] > [region[index] for index in bounded]).all(axis=1))


def covers(outer: Region, inner: Region) -> bool:
    return all(a is None or (b is not None and b >= a) for a, b in zip(outer, inner, strict=True))


def read_goals(asked: Mapping[str, Any]) -> Goals:
    """From the checked options of `best`."""
    first, second = _read_goal(asked, ""), _read_goal(asked, "then_")
    if len(first) != 1:
        raise InputError("give one thing to maximize or to minimize")
    if len(second) > 1:
        raise InputError("give one second goal: to then maximize, or to then minimize")
    if asked["trade_off"] and not second:
        raise InputError("a trade-off needs a second goal, to then maximize or to then minimize")
    if asked["trade_off"] and asked["count"] > 1:
        raise InputError("a trade-off gives one map for each pair of values, so it takes no count")
    return Goals((*first, *second), bool(asked["trade_off"]))


def _read_goal(asked: Mapping[str, Any], prefix: str) -> list[Goal]:
    given = (asked[f"{prefix}maximize"], 1), (asked[f"{prefix}minimize"], -1)
    return [
        FunctionGoal(each, sign) if callable(each) else MeasureGoal(find_measure(each, "measure"), sign)
        for each, sign in given
        if each is not None
    ]
