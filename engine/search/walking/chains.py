"""Drives the walk: many Markov chains, each giving a map in turn, on any number of threads.

The chains move in *blocks* of up to 32, each with its own random state. A chain makes some moves and then
gives a *sample*: its map, if that passes the filters. The moves between two samples are the *thinning*.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.kernels.board.records import BOARD_STATE, new_board, new_records
from fcm_maps.kernels.walk.records import LANES, SCRATCH
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import NONE
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Check, Plugins, Table, cost_of, limits_table, plugins_for
from fcm_maps.search import budgets
from fcm_maps.search.distinct import Blocks, Fingerprints, SeenSet
from fcm_maps.search.packed import random_words
from fcm_maps.search.walking.tables import sizes_fit_lanes, walk_tables
from fcm_maps.tiles import TileSet, oriented, tile_of

FILL_ROADS = Check(Plugged("fcm_maps.kernels.walk.chains:fill_roads"), NONE)
FILL_ALL = Check(Plugged("fcm_maps.kernels.walk.chains:fill_all", f"{__name__}:rule_limits"), NONE, cost=1)


def rule_limits(tiles: TileSet, rows: int, columns: int, rules: Rules) -> Table:
    return limits_table(rules)


@lru_cache(maxsize=64)
def in_order(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    """The cheapest first, each after what fills as much of the state as it reads."""
    ordered: list[Check] = []
    for check in sorted(checks, key=lambda check: check.cost):
        reads = resolve_name(check.kernel.function).reads
        if reads != "tiles" and FILL_ALL not in ordered:
            ordered.append(FILL_ROADS if reads == "roads" else FILL_ALL)
        ordered.append(check)
    return tuple(dict.fromkeys(ordered))


def work_of(checks: Iterable[Check]) -> float:
    ordered = in_order(tuple(checks))
    return cost_of(ordered) + budgets.SLIGHT_PLUGIN * sum(not check.cost for check in ordered)


class Enforcement(NamedTuple):
    """Which conditions *steer*, met by every move, and which *filter*, met only by the maps that are written.

    Either way the maps are uniform. The limits steer, but for those on medium parts, which seldom bind.
    """

    steering: tuple[Check, ...] = ()
    filtering: tuple[Check, ...] = ()
    sizes: int = 0  # 1: the rules on medium parts by routes and spaces steer; 2: by empty spaces too

    @property
    def width(self) -> int:
        """The chains in a block: few if a move is costly, so that a few maps cost little."""
        return next((n for n in (LANES, 16, 8, 4) if n * work_of(self.steering) <= budgets.BLOCK_PLUGINS), 2)


class Tuning(NamedTuple):
    """How to walk a problem."""

    enforcement: Enforcement
    thinning: int  # the moves that a chain tries between two of its maps
    burn_in_thinning: int  # the same while it leaves its start behind, where the roads are what takes time
    share: float  # of its maps, that pass the filters
    coverage: float  # the share of all cells' choices that a short walk met


class Batch(NamedTuple):
    """By sample and chain. Where the fingerprint is 0 there is no map."""

    maps: Maps
    fingerprints: Fingerprints


class _Kit(NamedTuple):
    """What each thread needs for itself."""

    steering: Plugins
    filtering: Plugins
    scratch: tuple[Table, ...]


class Chains:
    """Threads may move different blocks at the same time."""

    def __init__(
        self, problem: Problem, enforcement: Enforcement, count: int, seed: int | tuple[int, ...]
    ) -> None:
        self._problem, self._tables, self._sizes = problem, walk_tables(problem), enforcement.sizes
        walk, cells = self._tables.walk[0], len(problem.choices)
        self.width = enforcement.width
        self.blocks = -(-count // self.width)
        self._slots = np.empty((self.blocks * self.width, cells + int(walk["box_count"])), np.uint16)
        self._rngs = random_words(seed, self.blocks)
        large_sizes = () if sizes_fit_lanes(problem) else (FILL_ALL,)
        self._steering = in_order(enforcement.steering + (large_sizes if enforcement.sizes else ()))
        self._filtering = in_order(enforcement.filtering + large_sizes)
        # A permutation step keeps count of houses and drinks, and of nothing else.
        is_counted = not self._steering and enforcement.sizes < 2 and not walk["needs_houses"]
        self.permutes = is_counted and bool(self._tables.permutation[0]["swap_count"])
        lanes_work = budgets.BLOCK_CELL * cells * max(int(walk["layers"]), 1)
        self._step_work = lanes_work + self.width * budgets.ACCEPTED * work_of(self._steering)
        self._writing_work = lanes_work * (budgets.WRITING_MOVES + budgets.PERMUTATION_MOVES * self.permutes)
        self._writing_work += self.width * work_of(self._filtering)
        self._no_batch = self.new_batch(0)
        self._kits: dict[int, _Kit] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def sample_work(self, steps: int) -> float:
        """Of one block."""
        return steps * self._step_work + self._writing_work

    def place(self, first: int, maps: Maps) -> None:
        """Puts the chains from `first` on at these maps."""
        boxed = np.zeros((len(maps), len(self._problem.tiles) + 1), bool)
        boxed[:, list(self._problem.spare)] = True
        boxed[np.arange(len(maps))[:, np.newaxis], tile_of(maps)] = False
        box = oriented(boxed.nonzero()[1]).reshape(len(maps), -1)
        held = np.argsort(self._tables.walk[0]["numbers"][: len(self._tables.faces)])
        self._slots[first : first + len(maps)] = held[np.hstack([maps, box])]

    def split(self, first: int, sources: np.ndarray) -> None:
        """Puts the chains from `first` on where those others are."""
        self._slots[first : first + len(sources)] = self._slots[sources]

    def new_batch(self, samples: int, chains: int | None = None) -> Batch:
        shape = samples, chains or len(self)
        return Batch(np.empty((*shape, len(self._problem.choices)), np.int16), np.zeros(shape, np.uint64))

    def advance(
        self, block: int, steps: int, batch: Batch, first_chain: int, stop: Stop, unwritten: int = 0
    ) -> None:
        """Makes a sample of `steps` moves for each row of the batch, and fills the block's columns.

        Before those come `unwritten` samples.
        """
        from fcm_maps.kernels.walk.chains import walk_block

        steering, filtering, scratch = self._kit()
        chains = self._slots[block * self.width :][: self.width], self._rngs[block : block + 1], first_chain
        enforcement = self._sizes, self.permutes, steering.table, filtering.table

        def run(samples: int, steps: int, maps: Maps, fingerprints: Fingerprints) -> None:
            stop.check()
            arguments: tuple[Any, ...] = (
                *chains,
                samples,
                steps,
                *enforcement,
                maps,
                fingerprints,
                *self._tables,
            )
            walk_block(*(arguments + scratch))

        most_samples = max(int(budgets.CALL / self.sample_work(steps)), 1)
        most_steps = max(int(budgets.CALL / self._step_work), 1)
        long_runs, last_run = divmod(steps, most_steps)
        for sample in range(-unwritten, len(batch.maps), most_samples):
            for _ in range(long_runs):
                run(1, most_steps, *self._no_batch)
            end = min(sample + most_samples, len(batch.maps))
            written = slice(max(sample, 0), max(end, 0))
            run(end - sample, last_run, batch.maps[written], batch.fingerprints[written])

    def _kit(self) -> _Kit:
        thread = threading.get_ident()
        if thread not in self._kits:
            problem, walk = self._problem, self._tables.walk[0]
            steering, filtering = (
                plugins_for(checks, problem.tiles, problem.board.rows, problem.board.columns, problem.rules)
                for checks in (self._steering, self._filtering)
            )
            # The slots, a hole and two slots for a trial; then the sites on each cell's sides.
            rows = (self._slots.shape[1] + 3) * walk["slot_rows"] + 4 * len(problem.choices) * walk["layers"]
            memory, board = new_records(LANES * int(rows), np.dtype(np.uint8)), new_board(self._tables.faces)
            scratch = memory, new_records(1, SCRATCH), board, new_records(1, BOARD_STATE)
            self._kits[thread] = _Kit(steering, filtering, scratch)
        return self._kits[thread]


Job = Callable[[], None]


def walk_maps(
    problem: Problem,
    tuning: Tuning,
    starts: Maps,
    seed: tuple[int, ...],
    seen: SeenSet,
    threads: int,
    stop: Stop,
) -> Blocks:
    """New maps, until the walk finds hardly any."""
    chains = Chains(
        problem, tuning.enforcement, round(budgets.CHAINS / max(tuning.share, budgets.LEAST_PASSING)), seed
    )
    with ThreadPoolExecutor(threads, thread_name_prefix="fcm-maps-walk") as pool, stop.branch() as ours:

        def begin(job: Job, work: float) -> Job:
            """Returns what waits for the job, or does it. `work` is that of all the jobs of its batch."""
            return pool.submit(job).result if threads > 1 and work >= budgets.WORTH_A_THREAD else job

        for maps, fingerprints in _first_samples(chains, tuning.burn_in_thinning, starts, begin, ours):
            yield maps[0][seen.add(fingerprints[0])]
        for maps, fingerprints in _later_samples(chains, tuning.thinning, begin, ours):
            fresh = seen.add(fingerprints.ravel())
            yield maps.reshape(len(fresh), -1).compress(fresh, axis=0)
            if np.count_nonzero(fresh) < budgets.STALLED * budgets.CHAINS * len(maps):
                return


def _first_samples(
    chains: Chains, steps: int, starts: Maps, begin: Callable[[Job, float], Job], stop: Stop
) -> Iterator[Batch]:
    """The burn-in. It begins one block, and then as many again as there are, so that a few maps cost little.

    A chain that splits off another, which has left its start behind already, needs a third of the burn-in.
    """
    burn_in = int(np.clip(budgets.BLOCK_BURN_IN / chains.sample_work(steps), *budgets.BURN_IN_SAMPLES))
    begun = 0
    while begun < chains.blocks:
        blocks = range(begun, min(max(2 * begun, 1), chains.blocks))
        first, new = begun * chains.width, np.arange(begun * chains.width, blocks.stop * chains.width)
        # Chain k always stems from start k modulo their number, so each start keeps its share.
        if parents := first - first % len(starts):
            chains.split(first, new % parents)
        else:
            chains.place(first, starts[new % len(starts)])
        samples = burn_in // 3 if parents else burn_in
        batch, work = chains.new_batch(1, len(new)), len(blocks) * samples * chains.sample_work(steps)
        jobs = [
            partial(chains.advance, b, steps, batch, b * chains.width - first, stop, samples) for b in blocks
        ]
        for finish in [begin(job, work) for job in jobs]:
            finish()
        yield batch
        begun = blocks.stop


def _later_samples(
    chains: Chains, steps: int, begin: Callable[[Job, float], Job], stop: Stop
) -> Iterator[Batch]:
    """Endless batches that grow. The threads work on the next while the caller has one."""
    sample_work = chains.blocks * chains.sample_work(steps)
    most_samples = int(np.clip(budgets.CALL / sample_work, 1, budgets.BATCH_SAMPLES))

    def job(block: int, batch: Batch) -> Job:
        advance = partial(chains.advance, block, steps, batch, block * chains.width, stop)
        return begin(advance, len(batch.maps) * sample_work)

    batch = chains.new_batch(1)
    jobs = [job(block, batch) for block in range(chains.blocks)]
    while True:
        coming = chains.new_batch(min(2 * len(batch.maps), most_samples))
        for block, finish in enumerate(jobs):
            finish()
            jobs[block] = job(block, coming)
        yield batch
        batch = coming
