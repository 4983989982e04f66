"""Simulated annealing: single runs find a map, and populations weigh and count the maps.

A map's *energy* says how far it is from meeting the problem. *Beta* is the inverse temperature.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.stop import Stop, in_order
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import limits_table
from fcm_maps.search import budgets
from fcm_maps.search.dealing import deals_per_map, few_deals
from fcm_maps.search.packed import pack_problem, paired_moves, random_words

Seed = tuple[int, ...]
Betas = tuple[float, float]  # the inverse temperature at the first move, and at the last

FROZEN: Betas = 1e9, 1e9  # no move goes uphill: a walk among the maps that meet the problem


class Replicas:
    """Maps that anneal side by side. `nearest` holds each one's map of the `lowest` energy so far."""

    def __init__(self, maps: Maps, seed: Seed, energy: float = math.nan) -> None:
        self.maps, self.energies = maps.copy(), np.full(len(maps), energy)
        self.nearest, self.lowest = maps.copy(), np.full(len(maps), math.inf)
        self.rngs, self.work = random_words(seed, len(maps)), 0

    @property
    def found(self) -> Maps:
        """Those that meet the problem."""
        return self.maps.compress(self.energies == 0, axis=0)

    @property
    def mostly_found(self) -> bool:
        return 3 * len(self.found) > 2 * len(self.maps)


class Annealer:
    """For any number of threads at once."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # A move obeys what a deal does. Every other condition is a part of the energy.
        self._dealing = problem.dealing
        packed, limits = pack_problem(self._dealing), limits_table(problem.rules, len(problem.include))
        choices = packed.cell_choices.copy()
        choices["paired_odds"], choices["opposite"][0, : len(problem.choices)] = paired_moves(problem)
        self._tables = packed.faces, packed.grid, limits, choices, packed.tile_moves

    def deal(self, seed: Seed, size: int) -> Replicas:
        return Replicas(few_deals(self._dealing, (*seed, 1), size), (*seed, 2))

    def move(
        self,
        replicas: Replicas,
        moves: int,
        betas: Betas,
        stop: Stop,
        until_zero: bool = False,
        threads: int = 1,
    ) -> None:
        """Gives every replica that many moves."""
        at_once = max(1, budgets.CALL // self.problem.cost)  # moves
        step, width = (betas[1] - betas[0]) / moves, max(1, at_once // moves)

        def move_some(first: int, stop: Stop) -> int:
            from fcm_maps.kernels.search.anneal import anneal

            part, plugins, work = slice(first, first + width), self.problem.plugins(self.problem.searched), 0
            runs = replicas.maps[part], replicas.energies[part], replicas.rngs[part]
            state = *runs, replicas.nearest[part], replicas.lowest[part]
            where = np.empty(records.MAX_TILES, np.uint8)[: len(self.problem.tiles) + 1]
            scratch = records.new_board(self._tables[0]), where, records.new_records(1, records.BOARD_STATE)
            for done in range(0, moves, at_once):
                stop.check()
                schedule = min(at_once, moves - done), betas[0] + step * done, step, until_zero
                work += anneal(*state, *schedule, *self._tables, plugins.table, *scratch)
                if until_zero and not replicas.energies[part].any():
                    break
            return work

        firsts = range(0, len(replicas.maps), width)
        if len(firsts) == 1 or threads == 1:
            replicas.work += sum(move_some(first, stop) for first in firsts)
        else:
            replicas.work += sum(in_order(move_some, firsts, threads, stop))

    def passing(self, maps: Maps, stop: Stop) -> Maps:
        """Those of some deals that meet the problem. Unlike `meets`, it needs no further kernel."""
        self.move(replicas := Replicas(maps, (0,)), 1, FROZEN, stop)
        return replicas.found

    def scout(self, stop: Stop) -> Replicas:
        """A few short runs, the same for every seed. If most find a map, maps are common."""
        is_cheap = self.problem.cost <= budgets.CHEAP
        scouts = self.deal((0,), budgets.SCOUTS if is_cheap else budgets.COSTLY_SCOUTS)
        self.move(scouts, budgets.FIRST_RUN, budgets.WARM, stop, until_zero=True)
        return scouts

    def runs(
        self, seed: Seed, threads: int, stop: Stop, near: Maps | None = None
    ) -> Generator[Replicas, None, None]:
        """Ever longer runs, each from a new deal or, in turns, from the one map `near`."""

        def run(number: int, stop: Stop) -> Replicas:
            if near is None or number % 2:
                replicas = self.deal((*seed, number + 1), 1)
            else:
                replicas = Replicas(near, (*seed, number + 1))
            betas = budgets.COLD if (number + 1) % budgets.WARM_EVERY else budgets.WARM
            growths = min(number if near is None else number // 2, 40)
            length = budgets.FIRST_RUN * budgets.RUN_GROWTH**growths
            self.move(replicas, int(length), betas, stop, until_zero=True)
            return replicas

        return in_order(run, count(), threads, stop, alone=budgets.UNTHREADED_RUNS)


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
    """Population annealing: at each step beta rises, maps multiply or die by their energy, and each moves.

    Each island of maps ends with about its true share of the population, whether or not a move joins it to
    the others. With the `betas` of another run, `share` has no bias.
    """
    replicas = annealer.deal(seed, size)
    annealer.move(replicas, 1, (1, 1), stop, threads=threads)
    # A deal lays a symmetric tile in several ways.
    weights = 1 / deals_per_map(annealer.problem, replicas.maps)
    chance = random_words((*seed, 3), 1024) / 2.0**64
    share, beta, taken = 1.0, 0.0, list[float]()
    while (following := _next_beta(replicas, beta, betas, len(taken))) is not None:
        least = replicas.energies.min()
        weights = weights * np.exp((beta - following) * (replicas.energies - least))
        share *= weights.mean() * math.exp((beta - following) * least)
        parents = _resampled(weights, chance[len(taken) % len(chance)])
        replicas.maps = replicas.maps[parents]
        replicas.energies = replicas.energies[parents]
        weights = np.ones(size)
        taken.append(beta := following)
        annealer.move(replicas, moves, (beta, beta), stop, threads=threads)
    found = replicas.found
    return Cooled(in_random_order(found, (*seed, 4)), share * len(found) / size, tuple(taken), replicas.work)


def tempered(annealer: Annealer, cooled: Cooled, seed: Seed, work: float, stop: Stop) -> Iterator[Maps]:
    """Lets some survivors of a population walk on at its last beta. After each `work`, those that fit.

    That is warm enough to leave the maps that meet the problem and come back on another island, and its
    visits to those maps are still uniform. They are worth far more than a population of equal work.
    """
    replicas, beta = Replicas(cooled.maps[: budgets.TEMPERED], seed, 0.0), cooled.betas[-1]
    while len(replicas.maps):
        annealer.move(
            replicas, math.ceil(work / annealer.problem.cost / len(replicas.maps)), (beta, beta), stop
        )
        yield replicas.found


def in_random_order(maps: Maps, seed: int | Seed) -> Maps:
    return maps[np.argsort(random_words(seed, len(maps)))]


def _next_beta(replicas: Replicas, beta: float, betas: Sequence[float] | None, step: int) -> float | None:
    if betas is not None:
        return betas[step] if step < len(betas) else None
    enough_meet = np.count_nonzero(replicas.energies) <= (1 - budgets.COOL_SHARE) * len(replicas.maps)
    if step and (beta > budgets.COLDEST or enough_meet):
        return None
    spread = max(float(replicas.energies.std()), budgets.SELECTION / budgets.LONGEST_STEP)
    return beta + budgets.SELECTION / spread


def _resampled(weights: NDArray[np.float64], offset: float) -> NDArray[np.intp]:
    """Systematic resampling: each map gets its due number of copies, give or take less than one."""
    running = np.cumsum(weights)
    picks = (np.arange(len(weights)) + offset) * (running[-1] / len(weights))
    return np.asarray(running.searchsorted(picks).clip(max=len(weights) - 1))
