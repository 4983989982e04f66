"""The anchor method: samples balanced maps, and picks from them each next map of a series."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, LimitReached, NotEnoughMaps
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps, board_turns
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Measure
from fcm_maps.scoring.evaluate import values_of
from fcm_maps.search import budgets
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.request import Request
from fcm_maps.studies.series.parts import DECIMALS, Band, figure
from fcm_maps.tiles import HOLE, tile_of

SAMPLE = 8192  # maps
COSTLY_SAMPLE = 1024  # under a costly condition, or a user's function

Values = NDArray[np.int64]


def values_in(measure: Measure, problem: Problem, maps: Maps) -> Values:
    """A map with no value, as one with no room has no fairness, counts as 0."""
    scored = problem.with_only([]).scored(maps, measure)
    return np.nan_to_num(values_of(measure, scored)).astype(np.int64)


def _at_least(needed: int, request: Request, count: int, wanted: int, stop: Stop) -> Maps:
    """`count` maps, or all that the search gives if it gives `needed`. They are for a series of `wanted`."""
    blocks: list[Maps] = []
    try:
        blocks.extend(block.copy() for block in blocks_for(request, count, stop))
    except (NotEnoughMaps, LimitReached) as ending:
        ending.found = sum(map(len, blocks))
        if ending.found < needed:
            if ending.found or len(request.avoided):
                ending.args = (f"no series of {wanted:,}: {ending}",)
            raise
        stop.check()  # a sample cut short by the clock would not be reproducible
    return np.concatenate(blocks)


def take_sample(request: Request, wanted: int, stop: Stop) -> Maps:
    """Of all maps that meet the rules, also those that the series may not take."""
    plain = replace(request, avoided=request.avoided[:0], differ=None)
    is_slow = request.where or request.problem.cost > budgets.CHEAP
    size = max(COSTLY_SAMPLE, 2 * wanted) if is_slow else SAMPLE
    return _at_least(wanted, plain, size, wanted, stop)


def search_on(request: Request, taken: Maps, wanted: int, stop: Stop) -> Maps:
    """More maps that differ enough from those taken, for when none of the sample does."""
    further = replace(request, avoided=np.concatenate([request.avoided, taken]))
    return _at_least(1, further, 2 * (wanted - len(taken)), wanted, stop)


Weights = NDArray[np.floating[Any]]

_EVENNESS = 4  # what one earlier use of a tile costs, against the squares of shared placements
_NEAR_MISSES = 500  # if no map lands in the band, the nearest one in this many are all good enough
_STEEP = 5  # percent: a map this rare, or commoner, can be counted on to follow a moving band


def check_reachable(bands: Sequence[Band], weights: Weights, start: float, before: int, what: str) -> None:
    """Refuses bands that the sum cannot enter, or cannot keep up with once it can have entered.

    The sum is `start` after `before` maps. `what` says what the sample is like.
    """
    ordered = np.sort(weights)
    fall, rise = min(0, ordered[: len(bands)].mean()), max(0, ordered[-len(bands) :].mean())
    slack = 10**-DECIMALS
    low, high, entered = start, start, False
    for number, band in enumerate(bands, before + 1):
        low, high = low + fall, high + rise
        if band.low <= high + slack and low - slack <= band.high:
            low, high, entered = max(low, band.low - slack), min(high, band.high + slack), True
        elif entered or number == before + len(bands):
            limit = f"at most {figure(high, '+')}" if high < band.low else f"at least {figure(low, '+')}"
            why = f"stays at {figure(start)}" if fall == rise else f"is {limit} by then"
            advice = "choose another measure" if fall == rise else "widen the band, or give it more maps"
            raise InputError(
                f"the band {band} at map {number} is out of reach: {what}, so the sum {why}; {advice}"
            )


class Picker:
    """Of the maps that the anchor allows, prefers those least like the series so far."""

    def __init__(self, problem: Problem, maps: Maps, weights: Weights) -> None:
        self._turns = board_turns(problem.tiles, problem.layout.rows, problem.layout.columns)
        self._cells = np.ascontiguousarray(self._turns[0][1][maps].T)  # [cell, map], plainly spelt
        self._tiles = tile_of(self._cells)
        self._has_tile = np.zeros((len(problem.tiles) + 1, len(maps)), np.bool_)  # the last row is the hole's
        self._has_tile[self._tiles, np.arange(len(maps))] = True
        self._weights = weights
        self._fall, self._rise = np.percentile(weights, [_STEEP, 100 - _STEEP])
        self._likeness = np.zeros(len(maps), np.int64)
        self._unused = np.ones(len(maps), np.bool_)

    @property
    def is_spent(self) -> bool:
        return not self._unused.any()

    def note(self, cells: Sequence[int]) -> None:
        """Takes account of a map that is in the series."""
        for sources, turned in self._turns:  # a board can be laid any way round
            taken = turned[np.array(cells)[sources]][:, None]
            placed = taken[:, 0] != HOLE
            # A tile in the same cell counts once, and again if its turn is the same too.
            shared = (self._tiles == tile_of(taken))[placed].sum(0) + (self._cells == taken)[placed].sum(0)
            self._likeness += shared**2
        self._likeness += _EVENNESS * len(self._turns) * self._has_tile[tile_of(taken[placed, 0])].sum(0)

    def pick(self, total: float, bands: Sequence[Band]) -> int:
        """The index of the next map, when the sum so far is `total` and `bands` are still to come."""
        allowed, band = np.flatnonzero(self._unused), bands[0]
        if not band.holds(total):
            allowed = self._pulling(allowed, total, band)
        if any(later != band for later in bands):
            allowed = self._keeping_up(allowed, total, bands[1:])
        index = int(allowed[self._likeness[allowed].argmin()])
        self._unused[index] = False
        return index

    def _keeping_up(self, allowed: NDArray[np.intp], total: float, later: Sequence[Band]) -> NDArray[np.intp]:
        """Those after which the later maps can still follow a moving band, or else come nearest to it."""
        lows, highs = np.array(later).T
        maps = np.arange(1, len(later) + 1)
        low, high = (lows - maps * self._rise).max(), (highs - maps * self._fall).min()
        return self._nearest(allowed, total, Band(low, high))

    def _pulling(self, allowed: NDArray[np.intp], total: float, band: Band) -> NDArray[np.intp]:
        toward = self._weights[allowed] * (band.low - total) > 0
        if toward.any():
            allowed = allowed[toward]
        return self._nearest(allowed, total, band)

    def _nearest(self, allowed: NDArray[np.intp], total: float, band: Band) -> NDArray[np.intp]:
        sums = (total + self._weights[allowed]).round(DECIMALS)
        misses = np.maximum(0, np.maximum(band.low - sums, sums - band.high))
        rank = len(misses) // _NEAR_MISSES if misses.min() else 0
        best: NDArray[np.intp] = allowed[misses <= np.partition(misses, rank)[rank]]
        return best
