"""Drives the walk: many Markov chains, each giving a map in turn, on any number of threads.

The chains move in *blocks* of up to 64, each with its own random state. A chain makes some moves and then
gives a *sample*: its map, if that passes the filters. The moves between two samples are the *thinning*.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.kernels.board.records import BOARD_STATE, new_board, new_records
from fcm_maps.kernels.walk.records import FULL, LANES, LOOKED_UP, MAX_CONDITIONS, MAX_MOVED, SCRATCH
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import NONE, AnyCondition, PairCount
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Check, Plugins, Table, cost_of, limits_table, plugins_for
from fcm_maps.search import budgets
from fcm_maps.search.annealing import Seed
from fcm_maps.search.distinct import Blocks, Fingerprints, SeenSet
from fcm_maps.search.packed import random_words
from fcm_maps.search.walking.tables import first_rows, sizes_fit_lanes, walk_tables
from fcm_maps.tiles import HOLE, TileSet, oriented, tile_of

Conditions = tuple[AnyCondition, ...]
Job = Callable[[], None]

FILL_ROADS = Check(Plugged("fcm_maps.kernels.walk.chains:fill_roads"), NONE)
FILL_ALL = Check(Plugged("fcm_maps.kernels.walk.chains:fill_all", f"{__name__}:rule_limits"), NONE, cost=1)


def rule_limits(tiles: TileSet, rows: int, columns: int, rules: Rules) -> Table:
    return limits_table(rules)


@lru_cache(maxsize=64)
def _checks(conditions: Conditions, last: tuple[Check, ...] = ()) -> tuple[Check, ...]:
    """The cheapest first, each after what fills as much of the state as it reads."""
    ordered: list[Check] = []
    for check in sorted(filter(None, (each.check() for each in conditions)), key=lambda check: check.cost):
        reads = resolve_name(check.kernel.function).reads
        if reads in ("roads", "all") and FILL_ALL not in ordered:
            ordered.append(FILL_ROADS if reads == "roads" else FILL_ALL)
        ordered.append(check)
    return tuple(dict.fromkeys([*ordered, *last]))


def work_of(conditions: Conditions) -> float:
    ordered = _checks(conditions)
    return cost_of(ordered) + budgets.SLIGHT_PLUGIN * sum(not check.cost for check in ordered)


class Enforcement(NamedTuple):
    """Which conditions *steer*, met by every move, and which *filter*, met only by the maps that are written.

    Either way the maps are uniform. The limits steer, but for those on medium parts, which seldom bind.
    """

    steering: Conditions = ()
    filtering: Conditions = ()
    sizes: int = 0  # 1: the rules on medium parts by routes and spaces steer; 2: by empty spaces too

    @property
    def on_tiles(self) -> tuple[PairCount, ...]:
        return tuple(each for each in self.steering if isinstance(each, PairCount))

    @property
    def plugged(self) -> Conditions:
        """Those that steer and that the lanes do not judge."""
        return tuple(each for each in self.steering if each not in self.on_tiles[:MAX_CONDITIONS])

    @property
    def width(self) -> int:
        """The chains in a block: few if a move is costly, so that a few maps cost little."""
        return next((n for n in (LANES, 16, 8, 4) if n * work_of(self.plugged) <= budgets.BLOCK_PLUGINS), 2)


class Tuning(NamedTuple):
    """How to walk a problem."""

    enforcement: Enforcement
    thinning: int  # the moves that a chain tries between two of its maps
    burn_in_thinning: int  # the same while it leaves its start behind, where the roads are what takes time
    share: float  # of its maps, that pass the filters
    persistence: float = 0  # how much of its start a chain keeps for good: 0, unless there are islands


class Batch(NamedTuple):
    """By sample and chain. Where the fingerprint is 0 there is no map."""

    maps: Maps
    fingerprints: Fingerprints


class _Kit(NamedTuple):
    """What each thread needs for itself."""

    arguments: tuple[Any, ...]  # the kernel's last
    plugins: list[Plugins]  # which those point into
    slots: Table  # where a block lies in the scratch


class Chains:
    """Threads may move different blocks at the same time."""

    def __init__(self, problem: Problem, enforcement: Enforcement, count: int, seed: int | Seed) -> None:
        self._problem, self._sizes = problem, enforcement.sizes
        self._tables = walk_tables(problem, enforcement.on_tiles)
        walk, cells = self._tables.walk[0], len(problem.choices)
        self.width = enforcement.width
        self.blocks = -(-count // self.width)
        # By block: the rows of each slot, and of a hole, that are not looked up.
        self._slots = np.empty((self.blocks, cells + int(walk["box_count"]) + 1, LOOKED_UP, LANES), np.uint8)
        self._rngs = random_words(seed, self.blocks)
        large_sizes = () if sizes_fit_lanes(problem) else (FILL_ALL,)
        self._steering = _checks(enforcement.plugged, large_sizes if enforcement.sizes else ())
        self._filtering = _checks(enforcement.filtering, large_sizes)
        # A permutation step keeps the roads and the conditions on tiles, and counts only houses and drinks.
        others = _checks(tuple(each for each in enforcement.steering if each not in enforcement.on_tiles))
        is_kept = all(resolve_name(check.kernel.function).reads == "patterns" for check in others)
        is_counted = (
            is_kept
            and enforcement.sizes < 2
            and not walk["needs_houses"]
            and not (large_sizes and enforcement.sizes)
        )
        self.permutes = is_counted and bool(self._tables.permutation[0]["swap_count"])
        lanes_work = budgets.BLOCK_CELL * cells * max(int(walk["layers"]), 1)
        self._step_work = lanes_work + self.width * budgets.ACCEPTED * work_of(enforcement.plugged)
        self._writing_work = lanes_work * (budgets.WRITING_MOVES + budgets.PERMUTATION_MOVES * self.permutes)
        self._writing_work += self.width * work_of(enforcement.filtering)
        self._no_batch = self.new_batch(0)
        self._kits: dict[int, _Kit] = {}

    def __len__(self) -> int:
        return self.blocks * self.width

    def sample_work(self, steps: int) -> float:
        """Of one block."""
        return steps * self._step_work + self._writing_work

    def place(self, maps: Maps) -> None:
        """Puts the chains at these maps, in turn."""
        boxed = np.zeros((len(maps), len(self._problem.tiles) + 1), bool)
        boxed[:, list(self._problem.spare)] = True
        boxed[np.arange(len(maps))[:, np.newaxis], tile_of(maps)] = False
        box = oriented(boxed.nonzero()[1]).reshape(len(maps), -1)
        held = np.hstack([maps, box, np.full((len(maps), 1), HOLE)])
        chains = self.width * np.arange(self.blocks)[:, np.newaxis] + np.arange(LANES) % self.width
        self._slots[:] = first_rows(self._problem.tiles)[held][chains % len(maps)].transpose(0, 2, 3, 1)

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

        kit = self._kit()
        kit.slots[:] = self._slots[block]

        def run(samples: int, steps: int, maps: Maps, fingerprints: Fingerprints) -> None:
            stop.check()
            walk_block(self._rngs[block:], first_chain, samples, steps, maps, fingerprints, *kit.arguments)

        most_samples = max(int(budgets.CALL / self.sample_work(steps)), 1)
        most_steps = max(int(budgets.CALL / self._step_work), 1)
        long_runs, last_run = divmod(steps, most_steps)
        for sample in range(-unwritten, len(batch.maps), most_samples):
            for _ in range(long_runs):
                run(1, most_steps, *self._no_batch)
            end = min(sample + most_samples, len(batch.maps))
            written = slice(max(sample, 0), max(end, 0))
            run(end - sample, last_run, batch.maps[written], batch.fingerprints[written])
        self._slots[block] = kit.slots

    def _kit(self) -> _Kit:
        thread = threading.get_ident()
        if thread not in self._kits:
            problem, walk = self._problem, self._tables.walk[0]
            plugins = [
                plugins_for(checks, problem.tiles, problem.board.rows, problem.board.columns, problem.rules)
                for checks in (self._steering, self._filtering)
            ]
            # The slots and a hole; those for a trial; then the sites on each cell's sides.
            slots, cells, size = self._slots.shape[1], len(problem.choices), int(walk["slot_rows"])
            rows = (slots + MAX_MOVED) * size + 4 * cells * int(walk["layers"])
            memory, scratch = new_records(LANES * rows, np.dtype(np.uint8)), new_records(1, SCRATCH)
            scratch["in_use"][0, : self.width] = FULL
            scratch["first_row"] = size * (slots - 1)
            scratch["first_row"][0, :cells] = size * np.arange(cells)
            enforcement = self._sizes, self.permutes, *(each.table for each in plugins)
            one_map = new_board(self._tables.faces), new_records(1, BOARD_STATE)
            self._kits[thread] = _Kit(
                (*enforcement, *self._tables, memory, scratch, *one_map),
                plugins,
                memory[: slots * size * LANES].reshape(slots, size, LANES)[:, :LOOKED_UP],
            )
        return self._kits[thread]


def dispersed(problem: Problem, tuning: Tuning, starts: Maps, seed: Seed, stop: Stop) -> Maps:
    """Starts that are further apart than these: one block walks far, and leaves some maps on its way."""
    chains = Chains(problem, tuning.enforcement._replace(filtering=()), 1, seed)
    chains.place(starts[::-1])
    batch = chains.new_batch(budgets.DISPERSAL)
    chains.advance(0, tuning.burn_in_thinning, batch, 0, stop, budgets.DISPERSAL)
    maps, fingerprints = (each[:: budgets.DISPERSAL // budgets.BLOCKS] for each in batch)
    return maps[fingerprints != 0] if fingerprints.any() else starts


def walk_maps(
    problem: Problem, tuning: Tuning, starts: Maps, seed: Seed, seen: SeenSet, threads: int, stop: Stop
) -> Blocks:
    """New maps, until the walk finds hardly any. The starts must be a fair sample, in random order."""
    wanted = max(budgets.CHAINS / max(tuning.share, budgets.LEAST_PASSING), len(starts))
    chains = Chains(
        problem, tuning.enforcement, round(max(wanted, budgets.BLOCKS * tuning.enforcement.width)), seed
    )
    chains.place(starts)
    burn_in = tuning.burn_in_thinning * (1 if len(starts) >= chains.width else budgets.SHARED_STARTS)
    with ThreadPoolExecutor(threads, thread_name_prefix="fcm-maps-walk") as pool, stop.branch() as ours:

        def begin(job: Job, work: float) -> Job:
            """Returns what waits for the job, or does it. `work` is that of all the jobs of its batch."""
            return pool.submit(job).result if threads > 1 and work >= budgets.WORTH_A_THREAD else job

        for maps, fingerprints in _first_samples(chains, burn_in, begin, ours):
            yield maps[0][seen.add(fingerprints[0])]
        for maps, fingerprints in _later_samples(chains, tuning.thinning, begin, ours):
            fresh = seen.add(fingerprints.ravel())
            yield maps.reshape(len(fresh), -1).compress(fresh, axis=0)
            if np.count_nonzero(fresh) < budgets.STALLED * max(tuning.share, budgets.LEAST_PASSING) * len(
                fresh
            ):
                return


def _first_samples(
    chains: Chains, steps: int, begin: Callable[[Job, float], Job], stop: Stop
) -> Iterator[Batch]:
    """Each block's first, after a burn-in. They come one by one, so that a few hundred maps cost little."""
    samples = budgets.BURN_IN_SAMPLES
    batches = [chains.new_batch(1, chains.width) for _ in range(chains.blocks)]
    jobs = [
        partial(chains.advance, block, steps, batch, 0, stop, samples) for block, batch in enumerate(batches)
    ]
    work = chains.blocks * samples * chains.sample_work(steps)
    for batch, finish in zip(batches, [begin(job, work) for job in jobs], strict=True):
        finish()
        yield batch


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
