"""Compiles every kernel ahead of its first use, by running one small request of each kind.

Numba compiles on one core, so each core gets a process. They hand their work over through the cache.
"""

import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from importlib import import_module
from pkgutil import walk_packages
from queue import SimpleQueue
from typing import Any

import fcm_maps
from fcm_maps import kernels
from fcm_maps.core.errors import Cancelled
from fcm_maps.core.stop import CancelEvent, Stop, cores
from fcm_maps.kernels.waiting import heeding

Report = Callable[[int, int], object]  # hears how many requests are done, and of how many

_BOARD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
_TICK = 0.05


def _maps(count: int, differ: int | None = None) -> Any:
    """The last block of them."""
    return [*fcm_maps.generate(2, count, seed=1, threads=1, differ=differ).arrays()][-1]


def _plugins() -> object:
    """A plugin has one signature, so it needs no request."""
    from fcm_maps.kernels.board.plugins import Plugin

    modules = [import_module(each.name) for each in walk_packages(kernels.__path__, f"{kernels.__name__}.")]
    return [each.address for module in modules for each in vars(module).values() if isinstance(each, Plugin)]


# In the order that a visitor to the page needs them. A test fails if these miss a kernel.
REQUESTS: list[Callable[[], object]] = [
    lambda: _maps(2, differ=2),
    lambda: (fcm_maps.draw(_BOARD, overlays=["violations"]).svg(), fcm_maps.score_many(_maps(1))),
    lambda: fcm_maps.score(_BOARD, measures="fairness"),
    lambda: _maps(2000),
    lambda: (fcm_maps.place_starts(_BOARD), fcm_maps.rate_spots(_BOARD)),
    lambda: (fcm_maps.count(layout=_BOARD[:-5] + "_-_"), fcm_maps.repair(_BOARD)),
    lambda: fcm_maps.rank_plans(_BOARD, {"beer": 1}, ["cart", "zeppelin"]),
    lambda: [fcm_maps.deal_stats(2, 1000, seed=1, among=among) for among in ({}, {"A,B": "1.."})],
    _plugins,
]


def _run_requests(while_compiling: Callable[[], object]) -> None:
    with heeding(while_compiling):
        for request in REQUESTS:
            request()


def _refuse_to_compile() -> None:
    raise Cancelled("a kernel is not in the cache")


def compile_all(portable: bool, stop: Stop, progress: Report) -> None:
    """Fills the cache. Raises an OSError if that cannot be written, or if a process fails."""
    from fcm_maps.kernels.cache import prepare_cache

    environment = os.environ | prepare_cache(portable) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def hand_out(index: int) -> None:
        worker = idle.get()
        try:
            assert worker.stdin
            assert worker.stdout
            worker.stdin.write(b"%d\n" % index)
            if not worker.stdout.readline():
                raise ChildProcessError(f"a process that compiles kernels ended with code {worker.wait()}")
        finally:
            idle.put(worker)

    count = min(cores(), len(REQUESTS))
    with ExitStack() as workers, ThreadPoolExecutor(count) as pool, ExitStack() as ending:
        for _ in range(count):
            worker = subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, env=environment)
            idle.put(workers.enter_context(worker))
            ending.callback(worker.kill)
        left = {pool.submit(hand_out, index) for index in range(len(REQUESTS))}
        progress(0, len(REQUESTS))
        while left:
            stop.check()
            done, left = wait(left, _TICK)
            for job in done:
                job.result()
            if done:
                progress(len(REQUESTS) - len(left), len(REQUESTS))


def warm_up(
    *,
    portable: bool = False,
    cancel: CancelEvent | None = None,
    progress: Report | None = None,
) -> None:
    """Compiles the kernels that the cache lacks, on all cores, and loads all. After it no call compiles.

    With `portable`, the cache also serves any other processor of this one's family.
    `progress(done, total)` is called only if there is something to compile.
    """
    stop, progress = Stop(None, cancel), progress or (lambda *_: None)
    if portable:
        compile_all(True, stop, progress)
        return
    try:
        _run_requests(_refuse_to_compile)
    except Cancelled:
        with suppress(OSError):  # this process can still compile them for itself
            compile_all(False, stop, progress)
        _run_requests(stop.check)


def _work() -> None:
    """Runs the requests that it is handed. It leaves Ctrl-C to its parent, and ends as soon as that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def run(index: int) -> None:
        try:
            REQUESTS[index]()
            print(flush=True)
        except Exception:
            traceback.print_exc()
            os._exit(1)

    for line in sys.stdin:
        threading.Thread(target=run, args=(int(line),)).start()
    os._exit(0)


if __name__ == "__main__":
    _work()
