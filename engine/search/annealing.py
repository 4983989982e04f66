"""Drives the annealing kernel."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.stop import Stop
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.request import Problem
from fcm_maps.scoring.tables import limits_table
from fcm_maps.search.dealing import Dealer, spellings
from fcm_maps.search.packed import pack_problem, random_words
from fcm_maps.search.workers import in_order

Seed = tuple[int, ...]
Betas = tuple[float, float]  # the inverse temperature at the first move, and at the last

COOLING: Betas = 1.0, 5.0
COLD: Betas = 4.0, 9.0  # meets most hard requests in a third of the moves
FROZEN: Betas = 1e9, 1e9  # a walk among the maps that meet the problem
FIRST_RUN, _RUN_GROWTH = 2000, 1.3  # in moves
_CALL_WORK = 100_000  # passes over a map in one kernel call, at most: some tens of milliseconds
_SHORT_RUNS = 4
_WARM_EVERY = 5  # runs, for the few requests whose minima are deep


@dataclass
class Chains:
    """Maps on the move. `nearest` holds each one's map of the `lowest` energy so far."""

    maps: Maps
    energies: NDArray[np.float64]
    rngs: NDArray[np.uint64]
    nearest: Maps
    lowest: NDArray[np.float64]
    work: int = 0

    @classmethod
    def at(cls, maps: Maps, seed: Seed, energies: Any = math.nan) -> Chains:
        size = len(maps)
        return cls(
            maps.copy(),
            np.full(size, energies),
            random_words(seed, size),
            maps.copy(),
            np.full(size, math.inf),
        )

    @property
    def found(self) -> Maps:
        """Those that meet the problem."""
        return self.maps.compress(self.energies == 0, axis=0)


class Annealer:
    """For any number of threads at once."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # A move obeys what a deal does. Every other condition is a part of the energy.
        self._dealing = problem.dealing
        packed, limits = pack_problem(self._dealing), limits_table(problem.rules, len(problem.include))
        self._tables = packed.faces, packed.grid, limits, packed.cell_choices, packed.tile_moves

    def deal(self, seed: Seed, size: int) -> Chains:
        return Chains.at(Dealer(self._dealing, (*seed, 1)).deal_plainly(size), (*seed, 2))

    def move(
        self, chains: Chains, moves: int, betas: Betas, stop: Stop, until_zero: bool = False, threads: int = 1
    ) -> None:
        """Gives every chain that many moves."""
        at_once = max(1, _CALL_WORK // self.problem.cost)  # moves
        step, width = (betas[1] - betas[0]) / moves, max(1, at_once // moves)

        def move_some(first: int, stop: Stop) -> int:
            from fcm_maps.kernels.search.anneal import anneal

            part, plugins, work = slice(first, first + width), self.problem.plugins(self.problem.searched), 0
            state = (
                chains.maps[part],
                chains.energies[part],
                chains.rngs[part],
                chains.nearest[part],
                chains.lowest[part],
            )
            where, faces = np.empty(records.MAX_TILES, np.uint8), self._tables[0]
            scratch = (
                records.new_board(faces),
                where[: len(self.problem.tiles) + 1],
                records.new_records(1, records.BOARD_STATE),
            )
            for done in range(0, moves, at_once):
                stop.check()
                schedule = min(at_once, moves - done), betas[0] + step * done, step, until_zero
                work += anneal(*state, *schedule, *self._tables, plugins.table, *scratch)
                if until_zero and not chains.energies[part].any():
                    break
            return work

        firsts = range(0, len(chains.maps), width)
        if len(firsts) == 1 or threads == 1:
            chains.work += sum(move_some(first, stop) for first in firsts)
        else:
            chains.work += sum(in_order(move_some, firsts, threads, stop))

    def runs(
        self, seed: Seed, threads: int, stop: Stop, near: Maps | None = None
    ) -> Generator[Chains, None, None]:
        """Ever longer runs, each from a new deal or, in turns, from the one map `near`."""

        def run(number: int, stop: Stop) -> Chains:
            if near is None or number % 2:
                chains = self.deal((*seed, number + 1), 1)
            else:
                chains = Chains.at(near, (*seed, number + 1))
            betas = COLD if (number + 1) % _WARM_EVERY else COOLING
            length = FIRST_RUN * _RUN_GROWTH ** min(number if near is None else number // 2, 40)
            self.move(chains, int(length), betas, stop, until_zero=True)
            return chains

        return in_order(run, count(), threads, stop, alone=_SHORT_RUNS)

    def find(
        self, seed: Seed, work: float, threads: int, stop: Stop, near: Maps | None = None
    ) -> tuple[Maps, int]:
        """One map, or none once about that much work is done. Also returns the work."""
        spent = 0
        with closing(self.runs(seed, threads, stop, near)) as runs:
            while True:
                chains = next(runs)
                spent += chains.work
                if len(chains.found) or spent >= work:
                    return chains.found, spent


_PRESSURE = 0.8  # the spread of the weights' logarithms in one step
_LONGEST_STEP, _COLDEST = 0.5, 12.0  # in inverse temperature
_ENOUGH = 0.15  # the share of a population that meets the problem, at which it is cool


class Cooled(NamedTuple):
    maps: Maps  # a fair sample of those that meet the problem, in random order; there may be none
    share: float  # estimates how many ways to fill the board meet it, for each possible deal
    betas: tuple[float, ...]
    work: int


def cool(
    annealer: Annealer,
    seed: Seed,
    size: int,
    moves: int,
    threads: int,
    stop: Stop,
    betas: Sequence[float] | None = None,
) -> Cooled:
    """Each step gives every map `moves` moves. With the `betas` of another run, `share` has no bias."""
    chains = annealer.deal(seed, size)
    annealer.move(chains, 1, (1, 1), stop, threads=threads)
    weights = 1 / spellings(annealer.problem, chains.maps)  # a deal lays a symmetric tile in several ways
    chance = random_words((*seed, 3), 1024) / 2.0**64
    share, beta, taken = 1.0, 0.0, list[float]()
    while (following := _next_beta(chains, beta, betas, len(taken))) is not None:
        least = chains.energies.min()
        weights = weights * np.exp((beta - following) * (chains.energies - least))
        share *= weights.mean() * math.exp((beta - following) * least)
        parents = _resampled(weights, chance[len(taken) % len(chance)])
        chains.maps, chains.energies, weights = chains.maps[parents], chains.energies[parents], np.ones(size)
        taken.append(beta := following)
        annealer.move(chains, moves, (beta, beta), stop, threads=threads)
    found = chains.found
    order = np.argsort(random_words((*seed, 4), len(found)))
    return Cooled(found[order], share * len(found) / size, tuple(taken), chains.work)


def _next_beta(chains: Chains, beta: float, betas: Sequence[float] | None, step: int) -> float | None:
    if betas is not None:
        return betas[step] if step < len(betas) else None
    if step and (beta > _COLDEST or np.count_nonzero(chains.energies) <= (1 - _ENOUGH) * len(chains.maps)):
        return None
    return beta + _PRESSURE / max(float(chains.energies.std()), _PRESSURE / _LONGEST_STEP)


def _resampled(weights: NDArray[np.float64], offset: float) -> NDArray[np.intp]:
    """Evenly spaced picks: each map gets its due number of copies, give or take less than one."""
    running = np.cumsum(weights)
    picks = (np.arange(len(weights)) + offset) * (running[-1] / len(weights))
    return np.asarray(running.searchsorted(picks).clip(max=len(weights) - 1))
