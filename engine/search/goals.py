"""What `best` seeks. A *merit* is a value, negated if less is better, and minus infinity if there is none."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.ranges import Number, Range
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Measure, find_measure
from fcm_maps.scoring.evaluate import CHUNK, measure_maps, values_of

Objective = str | Callable[[Map], float | None]
Merits = NDArray[np.float64]

_SHARE_STEP = Fraction(1, 1000)  # less than any two shares differ by


@dataclass(frozen=True)
class MeasureGoal:
    """For a measure of every part, it is the worst part that counts."""

    measure: Measure
    sign: int

    def merits(self, problem: Problem, maps: Maps) -> Merits:
        scored = measure_maps(maps, problem.board.columns, problem.tiles, problem.rules, None, [self.measure])
        merits = self.sign * values_of(self.measure, scored, lowest=self.sign > 0)
        return np.where(np.isnan(merits), -math.inf, merits)

    def highest(self, problem: Problem, maps: Maps, stop: Stop) -> float:
        top = -math.inf
        for start in range(0, len(maps), CHUNK):
            stop.check()
            top = max(top, self.merits(problem, maps[start : start + CHUNK]).max())
        return top

    def value(self, merit: float) -> float | None:
        return None if merit == -math.inf else abs(merit) if self.measure.share else int(abs(merit))

    def beyond(self, problem: Problem, merit: float) -> Problem | None:
        """The problem whose maps are the better ones. None if the measure's own range leaves no room."""
        measure, own = self.measure, problem.rules[self.measure.name]
        low: Number = own.low or 0
        high: Number | float = measure.most if own.high is None else min(own.high, measure.most)
        if merit > -math.inf:
            step, value = (
                (_SHARE_STEP, Fraction(f"{abs(merit):.6f}")) if measure.share else (1, int(abs(merit)))
            )
            low, high = (value + step, high) if self.sign > 0 else (low, value - step)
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

    def value(self, merit: float) -> float | None:
        return None if merit == -math.inf else self.sign * merit + 0.0


Goal = MeasureGoal | FunctionGoal


def read_goal(maximize: Objective | None, minimize: Objective | None) -> Goal:
    if (maximize is None) == (minimize is None):
        raise InputError("give one thing to maximize or to minimize")
    objective, sign = (minimize, -1) if maximize is None else (maximize, 1)
    if callable(objective):
        return FunctionGoal(objective, sign)
    return MeasureGoal(find_measure(objective, "measure"), sign)
