"""Threads for a search. Results come in order, so the number of threads never changes them."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from fcm_maps.core.stop import Stop
from fcm_maps.problem.options import MAX_THREADS

Item = TypeVar("Item")
Done = TypeVar("Done")


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def in_order(
    work: Callable[[Item, Stop], Done], items: Iterable[Item], threads: int, stop: Stop, alone: int = 0
) -> Generator[Done, None, None]:
    """Closing it ends the work that was begun ahead. The first `alone` items are too small for threads."""
    waiting = iter(items)
    yield from (work(item, stop) for item in islice(waiting, alone if threads > 1 else None))
    with ThreadPoolExecutor(threads, thread_name_prefix="fcm-maps") as pool, stop.branch() as branch:
        jobs = deque(pool.submit(work, item, branch) for item in islice(waiting, threads + 1))
        while jobs:
            yield jobs.popleft().result()
            jobs.extend(pool.submit(work, item, branch) for item in islice(waiting, 1))
