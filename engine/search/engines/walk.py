"""Drives the walk: many chains, each giving a map in turn, on any number of threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.request import Problem
from fcm_maps.search.distinct import Blocks, SeenSet
from fcm_maps.search.walking.chains import Batch, Chains
from fcm_maps.search.walking.tuning import Tuning
from fcm_maps.search.walking.tuning import tune as tune

MAPS_A_SAMPLE = 256
_LEAST_SHARE = 1 / 128  # that pass the filters: below it, no more chains make up for the loss
_STALLED = 1 / 64  # the share of new maps in a batch at which the walk gives up

# Laps from a starting map to its first chain. A third of them part a chain from the one that it splits off.
_FEWEST_BURN_IN, _MOST_BURN_IN = 15, 72
_MOST_SAMPLES = 96  # in a batch

# In passes over a map, of about 200 ns:
_BURN_IN_WORK = 20_000  # for a block
_BATCH_WORK = 100_000
_SHARED_WORK = 8_000  # less is not worth a thread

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
    chains = Chains(problem, tuning.enforcement, round(MAPS_A_SAMPLE / max(tuning.share, _LEAST_SHARE)), seed)
    with ThreadPoolExecutor(threads, thread_name_prefix="fcm-maps-walk") as pool, stop.branch() as ours:

        def begin(job: Job, work: float) -> Job:
            """Returns what waits for the job, or does it. `work` is that of all the jobs of its batch."""
            return pool.submit(job).result if threads > 1 and work >= _SHARED_WORK else job

        for maps, fingerprints in _first_sample(chains, tuning.burn_in_thinning, starts, begin, ours):
            yield maps[0][seen.add(fingerprints[0])]
        for maps, fingerprints in _later_samples(chains, tuning.thinning, begin, ours):
            fresh = seen.add(fingerprints.ravel())
            yield maps.reshape(len(fresh), -1).compress(fresh, axis=0)
            if np.count_nonzero(fresh) < _STALLED * MAPS_A_SAMPLE * len(maps):
                return


def _first_sample(
    chains: Chains, steps: int, starts: Maps, begin: Callable[[Job, float], Job], stop: Stop
) -> Iterator[Batch]:
    """Begins one block, and then as many again as there are, so that a few maps cost little."""
    burn_in = int(np.clip(_BURN_IN_WORK / chains.sample_work(steps), _FEWEST_BURN_IN, _MOST_BURN_IN))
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
    most_samples = int(np.clip(_BATCH_WORK / sample_work, 1, _MOST_SAMPLES))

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
