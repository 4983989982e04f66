"""Pilot runs: short walks that find out how to walk a problem.

They go by counts, never by a clock, so the answer is always the same.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import CellHolds, PairCount
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import sharing_work
from fcm_maps.search import budgets
from fcm_maps.search.annealing import in_random_order
from fcm_maps.search.packed import paired_moves
from fcm_maps.search.walking.chains import Batch, Chains, Conditions, Enforcement, Tuning, work_of
from fcm_maps.tiles import tile_of


class _Pilot(NamedTuple):
    tuning: Tuning
    maps: Maps


def tune(problem: Problem, walked: Problem, starts: Maps, stop: Stop, is_common: bool = True) -> Tuning:
    """Filters by the conditions for which that costs less than steering, and by all that `walked` lacks.

    The starts are maps of `walked` that were found apart, so that its islands show. Only if maps are common
    is slow mixing told from islands: else a stream takes new starts for either.
    """
    searched = (each for each in problem.searched if not isinstance(each, CellHolds))
    conditions = {check: each for each in searched if (check := each.check())}
    wide = _pilot(problem, Enforcement(), starts, stop)
    for sizes in (1, 2):  # as a filter these thin some islands more than others
        if wide.tuning.share < (1 if wide.tuning.persistence else budgets.SLIGHT_LOSS):
            wide = _pilot(problem, Enforcement(sizes=sizes), starts, stop)
    chains = Chains(problem, wide.tuning.enforcement, 1, 0)
    map_work = chains.sample_work(wide.tuning.thinning) / chains.width

    @cache
    def passing(filters: Conditions) -> float:
        return _passing(problem, filters, wide.maps, stop)

    def pays(filters: Conditions) -> bool:
        work, share = work_of(filters), passing(filters)
        if all(isinstance(each, PairCount) for each in filters):  # the lanes judge these for nothing
            return share > budgets.FILTERED_TILES
        steered = budgets.STEERED_SAMPLE * map_work * share + budgets.STEERED_CHECKS * work * math.sqrt(share)
        return map_work + work < steered

    sifted = tuple(each for each in conditions.values() if each not in walked.conditions)
    groups = [tuple(map(conditions.__getitem__, group)) for group in sharing_work(conditions)]
    groups = sorted((group for group in groups if group[0] not in sifted and pays(group)), key=passing)
    while groups and not pays(sum(groups, sifted)):
        del groups[0]
    filtering, (tuning, maps) = sum(groups, sifted), wide
    if steering := tuple(each for each in conditions.values() if each not in filtering):
        tuning, maps = _pilot(problem, tuning.enforcement._replace(steering=steering), starts, stop)
    share = (steering and _passing(problem, filtering, maps, stop)) or passing(filtering)
    slowness = 1 if is_common else budgets.RARE_SLOWNESS
    return tuning._replace(
        enforcement=tuning.enforcement._replace(filtering=filtering),
        # Only some samples are written, so those lie further apart anyway. Neighbors often pass together.
        thinning=math.ceil(slowness * tuning.thinning * math.sqrt(max(share, budgets.LEAST_PASSING))),
        burn_in_thinning=slowness**2 * tuning.burn_in_thinning,
        share=tuning.share * share,
        persistence=_persistence(problem, tuning, starts, stop, is_common),
    )


def _passing(problem: Problem, filters: Conditions, maps: Maps, stop: Stop) -> float:
    """The share of the maps that pass. It judges them until enough have, or so many that few ever will."""
    if not filters or not len(maps):
        return 1.0
    chains = Chains(problem, Enforcement(filtering=filters), min(len(maps), budgets.MOST_FILTERED), 0)
    chains.place(in_random_order(maps, 0)[: len(chains)])
    batch = chains.new_batch(1)
    enough = budgets.ENOUGH_PASSING * (1 if work_of(filters) > budgets.CHEAP else 8)
    for block in range(chains.blocks):
        chains.advance(block, 0, batch, block * chains.width, stop)
        if np.count_nonzero(batch.fingerprints) >= enough:
            break
    return np.count_nonzero(batch.fingerprints) / ((block + 1) * chains.width)


def _pilot(
    problem: Problem, enforcement: Enforcement, starts: Maps, stop: Stop, long_steps: int = 0
) -> _Pilot:
    """With `long_steps` between its samples, it is good only for the persistence."""
    chains, steps = Chains(problem, enforcement, 1, 0), long_steps or budgets.PILOT_THINNING
    chains.place(starts)
    samples = int(np.clip(budgets.PILOT / chains.sample_work(steps), *budgets.PILOT_SAMPLES))
    batch = chains.new_batch(budgets.PERSISTENCE_SAMPLES if long_steps else samples)
    chains.advance(0, steps, batch, 0, stop)
    burn_in = len(batch.maps) // 8
    maps, written = batch.maps[burn_in:], batch.fingerprints[burn_in:] != 0
    both = written[:-1] & written[1:]
    thinning = _thinning(problem, maps[:-1][both], maps[1:][both], chains.permutes)
    return _Pilot(Tuning(enforcement, *thinning, float(written.mean()), _kept(problem, batch)), maps[written])


def _persistence(problem: Problem, tuning: Tuning, starts: Maps, stop: Stop, is_common: bool) -> float:
    """What chains keep of their starts for good. What fades in ever longer walks is only slow mixing."""
    kept = tuning.persistence
    for stretch in (budgets.STRETCHES if is_common else (1,)) if kept else ():
        before, steps = kept, stretch * tuning.burn_in_thinning
        kept = _pilot(problem, tuning.enforcement, starts, stop, steps).tuning.persistence
        if kept >= budgets.FADING * before:
            break
        if is_common and kept < budgets.PERSISTENCE_NOISE:
            return 0
    return kept


def _kept(problem: Problem, batch: Batch) -> float:
    """How much more often a cell has the same tile early and late in one chain than in two; 0 if hardly.

    It is the variance between chains of Gelman and Rubin's test, taken across time so that noise cancels.
    """
    (samples, chains, cells), tiles = batch.maps.shape, len(problem.tiles) + 1

    def spread(part: slice) -> NDArray[np.float64]:
        """By chain, cell and tile: how much more often it lay there than in the average chain."""
        written = batch.fingerprints[part] != 0
        places = np.arange(chains * cells).reshape(chains, cells) * tiles + tile_of(batch.maps[part]) % tiles
        counts = np.bincount(places[written].ravel(), minlength=chains * cells * tiles).reshape(chains, -1)
        shares = counts / written.sum(axis=0).clip(1)[:, np.newaxis]
        return np.reshape(shares - shares.mean(axis=0), (chains, cells, tiles))

    by_cell = (spread(slice(samples // 3)) * spread(slice(-samples // 3, None))).sum(axis=(0, 2)) / (
        chains - 1
    )
    persistence = max(by_cell.mean(), by_cell.max() - budgets.PERSISTENCE_NOISE)
    return float(persistence) if persistence > budgets.PERSISTENCE_NOISE / 4 else 0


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
    wanted = float(np.interp(cells, *budgets.TILE_CHANGES))
    trials = 1 + (wanted - budgets.PERMUTATION_BONUS - tiles) / roads if permutes else wanted / tiles
    steps, burn_in_thinning = (
        math.ceil(
            min(budgets.PILOT_THINNING * max(trials, road_changes / roads), budgets.MOST_THINNING * cells)
        )
        for road_changes in (budgets.ROAD_CHANGES, budgets.BURN_IN_ROAD_CHANGES)
    )
    slowness = budgets.PAIRED_SLOWNESS if paired_moves(problem)[0] else (1, 1)
    return slowness[0] * steps, slowness[1] * max(burn_in_thinning, cells)
