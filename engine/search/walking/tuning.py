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
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import Check, sharing_work
from fcm_maps.search import budgets
from fcm_maps.search.packed import random_words
from fcm_maps.search.walking.chains import Chains, Enforcement, Tuning, work_of
from fcm_maps.tiles import tile_of


class _Pilot(NamedTuple):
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
    wide = _pilot(problem, Enforcement(), start, stop)
    mixes = wide.tuning.coverage >= budgets.COVERAGE
    for sizes in (1, 2):
        if wide.tuning.share < (budgets.SLIGHT_LOSS if mixes else 1):
            wide = _pilot(problem, Enforcement(sizes=sizes), start, stop)
    chains = Chains(problem, wide.tuning.enforcement, 1, 0)
    map_work = chains.sample_work(wide.tuning.thinning) / chains.width

    @cache
    def passing(*filters: Check) -> float:
        return _passing(problem, filters, wide.maps, stop)

    def pays(*filters: Check) -> bool:
        work, share = work_of(filters), passing(*filters)
        return (
            map_work + work
            < share * budgets.STEERED_SAMPLE * map_work + math.sqrt(share) * budgets.STEERED_CHECKS * work
        )

    # A filter thins some islands more than others, which only a costly condition makes worth it.
    groups = [
        group for group in sharing_work(checks) if (mixes or group[0].cost > budgets.CHEAP) and pays(*group)
    ]
    groups.sort(key=lambda group: passing(*group))
    while (filtering := [check for group in groups for check in group]) and not pays(*filtering):
        del groups[0]
    enforcement, tuning, share = wide.tuning.enforcement, wide.tuning, passing(*filtering)
    if steering := tuple(check for check in checks if check not in filtering):
        tuning, maps = _pilot(problem, enforcement._replace(steering=steering), start, stop)
        share = _passing(problem, tuple(filtering), maps, stop) or share
    return tuning._replace(
        enforcement=tuning.enforcement._replace(filtering=tuple(filtering)), share=tuning.share * share
    )


def _passing(problem: Problem, checks: tuple[Check, ...], maps: Maps, stop: Stop) -> float:
    """The share of the maps that pass. It judges them until enough have, or so many that few ever will."""
    if not checks or not len(maps):
        return 1.0
    chains = Chains(problem, Enforcement(filtering=checks), min(len(maps), budgets.MOST_FILTERED), 0)
    chains.place(0, maps[np.argsort(random_words(0, len(maps)))[np.arange(len(chains)) % len(maps)]])
    batch, enough = (
        chains.new_batch(1),
        budgets.ENOUGH_PASSING * (1 if work_of(checks) > budgets.CHEAP else 8),
    )
    for block in range(chains.blocks):
        chains.advance(block, 0, batch, block * chains.width, stop)
        if np.count_nonzero(batch.fingerprints) >= enough:
            break
    return np.count_nonzero(batch.fingerprints) / ((block + 1) * chains.width)


def _pilot(problem: Problem, enforcement: Enforcement, start: Maps, stop: Stop) -> _Pilot:
    chains = Chains(problem, enforcement, 1, 0)
    chains.place(0, start[np.zeros(len(chains), int)])
    samples = int(np.clip(budgets.PILOT / chains.sample_work(budgets.PILOT_THINNING), *budgets.PILOT_SAMPLES))
    batch = chains.new_batch(samples)
    chains.advance(0, budgets.PILOT_THINNING, batch, 0, stop)
    maps, written = batch.maps[samples // 4 :], batch.fingerprints[samples // 4 :] != 0
    both = written[:-1] & written[1:]
    steps, maps = _thinning(problem, maps[:-1][both], maps[1:][both], chains.permutes), maps[written]
    met = sum(np.count_nonzero(np.bincount(column + 1)) for column in maps.T)
    return _Pilot(
        Tuning(enforcement, *steps, float(written.mean()), met / sum(map(len, problem.choices))), maps
    )


def _thinning(problem: Problem, before: Maps, after: Maps, permutes: bool) -> tuple[int, int]:
    """The moves in which enough tiles and roads change: between two samples, and during the burn-in."""
    cells = sum(len(choices) > 1 for choices in problem.choices)
    free = np.array([slot.tile is None for slot in problem.layout.slots])

    def changes(differs: NDArray[np.bool_]) -> float:
        """For each cell. A cell that changes twice differs only once, so it takes the changes as Poisson."""
        return -math.log(1 - np.clip(np.count_nonzero(differs) / max(len(differs) * cells, 1), 1e-6, 0.9))

    patterns = np.array(problem.tiles.road_patterns)
    roads = changes(patterns[before] != patterns[after])
    tiles = changes(np.where(free, tile_of(before) != tile_of(after), before != after))
    # A small board needs fewer: among many independent maps of it, some are much alike anyway.
    wanted = min(0.3 + 0.05 * cells, budgets.MOST_TILE_CHANGES)
    trials = 1 + (wanted - budgets.PERMUTATION_BONUS - tiles) / roads if permutes else wanted / tiles
    steps, burn_in_thinning = (
        math.ceil(
            min(budgets.PILOT_THINNING * max(trials, road_changes / roads), budgets.MOST_THINNING * cells)
        )
        for road_changes in (budgets.ROAD_CHANGES, budgets.BURN_IN_ROAD_CHANGES)
    )
    return steps, max(burn_in_thinning, cells)
