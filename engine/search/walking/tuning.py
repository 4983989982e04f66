"""Pilot runs: short walks that find out how to walk a problem.

They go by counts, never by a clock, so the answer is always the same.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple
import numpy as np
from numpy.typing import NDArray
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import CellHolds
from fcm_maps.problem.request import Problem
from fcm_maps.scoring.plugins import Check
from fcm_maps.search.packed import random_words, road_patterns
from fcm_maps.search.walking.chains import Chains, Enforcement, work_of
from fcm_maps.tiles import TileSet, tile_of

_TRIAL_WORK, _TRIAL_STEPS = 10_000, 8
_FEWEST_SAMPLES, _MOST_SAMPLES = 24, 96  # of a trial; the first quarter only leaves the start
_ENOUGH_PASSING, _LARGEST_SAMPLE = 16, 768

_ROAD_CHANGES, _LONG_ROAD_CHANGES = 0.08, 0.32  # between two maps of a chain, for each cell that can change
_MOST_TILE_CHANGES = 1.2
_PERMUTATION_BONUS = 0.12  # its changes vary less from sample to sample, so fewer will do
_MOST_STEPS_A_CELL = 24

_MIXING = 0.7  # of the cells' choices: a walk that meets fewer may be on an island
_SLIGHT_LOSS = 0.8
_COSTLY = 20  # passes over a map
_STEERED_SAMPLE = 1.5  # times as long, for want of permutation steps, though it has fewer chains to start
_STEERED_CHECKS = 12  # times that a steering plugin runs for each map, over the root of the share that pass


class Tuning(NamedTuple):
    """How to walk a problem."""

    enforcement: Enforcement
    steps: int  # the moves that a chain tries between two of its maps
    burn_in_thinning: int  # the same while it leaves its start behind, where the roads are what takes time
    share: float  # of its maps, that pass the filters
    coverage: float  # the share of all cells' choices that a short walk met


class _Trial(NamedTuple):
    tuning: Tuning
    maps: Maps


@lru_cache(maxsize=64)
def _known(problem: Problem, start: bytes) -> list[Tuning]:
    return []


def tune(problem: Problem, start: Maps, stop: Stop) -> Tuning:
    """From the first of these maps. The answer is kept."""
    known = _known(problem, start[:1].tobytes())
    if not known:
        known.append(_tune(problem, start, stop))
    return known[0]


def _tune(problem: Problem, start: Maps, stop: Stop) -> Tuning:
    """Filters by the conditions for which that costs less than steering."""
    checks = [c for each in problem.searched if not isinstance(each, CellHolds) and (c := each.check())]
    wide = _try(problem, Enforcement(), start, stop)
    mixes = wide.tuning.coverage >= _MIXING
    for sizes in (1, 2):
        if wide.tuning.share < (_SLIGHT_LOSS if mixes else 1):
            wide = _try(problem, Enforcement(sizes=sizes), start, stop)
    chains = Chains(problem, wide.tuning.enforcement, 1, 0)
    map_work = chains.sample_work(wide.tuning.thinning) / chains.width

    @cache
    def passing(*filters: Check) -> float:
        return _passing(problem, filters, wide.maps, stop)

    def pays(*filters: Check) -> bool:
        work, share = work_of(filters), passing(*filters)
        return map_work + work < share * _STEERED_SAMPLE * map_work + math.sqrt(share) * _STEERED_CHECKS * work

    # A filter thins some islands more than others, which only a costly condition makes worth it.
    filtering = sorted((c for c in checks if (mixes or c.cost >= _COSTLY) and pays(c)), key=passing)
    while filtering and not pays(*filtering):
        del filtering[0]
    enforcement, tuning, share = wide.tuning.enforcement, wide.tuning, passing(*filtering)
    if steering := tuple(check for check in checks if check not in filtering):
        tuning, maps = _try(problem, enforcement._replace(steering=steering), start, stop)
        share = _passing(problem, tuple(filtering), maps, stop) or share
    return tuning._replace(enforcement=tuning.enforcement._replace(filtering=tuple(filtering)), share=tuning.share * share)


def _passing(problem: Problem, checks: tuple[Check, ...], maps: Maps, stop: Stop) -> float:
    """The share of the maps that pass. It judges them until enough have, or so many that few ever will."""
    if not checks or not len(maps):
        return 1.0
    chains = Chains(problem, Enforcement(filtering=checks), min(len(maps), _LARGEST_SAMPLE), 0)
    chains.place(0, maps[np.argsort(random_words(0, len(maps)))[np.arange(len(chains)) % len(maps)]])
    batch, enough = chains.new_batch(1), _ENOUGH_PASSING * (1 if work_of(checks) >= _COSTLY else 8)
    for block in range(chains.blocks):
        chains.advance(block, 0, batch, block * chains.width, stop)
        if np.count_nonzero(batch.fingerprints) >= enough:
            break
    return np.count_nonzero(batch.fingerprints) / ((block + 1) * chains.width)


def _try(problem: Problem, enforcement: Enforcement, start: Maps, stop: Stop) -> _Trial:
    chains = Chains(problem, enforcement, 1, 0)
    chains.place(0, start[np.zeros(len(chains), int)])
    samples = int(np.clip(_TRIAL_WORK / chains.sample_work(_TRIAL_STEPS), _FEWEST_SAMPLES, _MOST_SAMPLES))
    batch = chains.new_batch(samples)
    chains.advance(0, _TRIAL_STEPS, batch, 0, stop)
    maps, written = batch.maps[samples // 4 :], batch.fingerprints[samples // 4 :] != 0
    both = written[:-1] & written[1:]
    steps, maps = _steps(problem, maps[:-1][both], maps[1:][both], chains.permutes), maps[written]
    met = sum(np.count_nonzero(np.bincount(column + 1)) for column in maps.T)
    return _Trial(Tuning(enforcement, *steps, float(written.mean()), met / sum(map(len, problem.choices))), maps)


@lru_cache(maxsize=16)
def _pattern_numbers(tiles: TileSet) -> NDArray[np.intp]:
    patterns = road_patterns(tiles)
    return np.array([patterns.index(pattern) for pattern in patterns])


def _steps(problem: Problem, before: Maps, after: Maps, permutes: bool) -> tuple[int, int]:
    """The pace at which enough tiles, and enough roads, change between two maps of a chain."""
    cells = sum(len(choices) > 1 for choices in problem.choices)
    free = np.array([slot.tile is None for slot in problem.layout.slots])

    def changes(differs: NDArray[np.bool_]) -> float:
        """For each cell, allowing for those that change twice."""
        return -math.log(1 - np.clip(np.count_nonzero(differs) / max(len(differs) * cells, 1), 1e-6, 0.9))

    patterns = _pattern_numbers(problem.tiles)
    roads = changes(patterns[before] != patterns[after])
    tiles = changes(np.where(free, tile_of(before) != tile_of(after), before != after))
    # A small board needs fewer: among many independent maps of it, some are much alike anyway.
    wanted = min(0.3 + 0.05 * cells, _MOST_TILE_CHANGES)
    trials = 1 + (wanted - _PERMUTATION_BONUS - tiles) / roads if permutes else wanted / tiles
    steps, burn_in_thinning = (
        math.ceil(min(_TRIAL_STEPS * max(trials, road_changes / roads), _MOST_STEPS_A_CELL * cells))
        for road_changes in (_ROAD_CHANGES, _LONG_ROAD_CHANGES)
    )
    return steps, max(burn_in_thinning, cells)
