"""A first run: limits and cancels while kernels compile, and compiling them all beforehand.

Each check needs a process that has loaded no kernel, so it runs as `python -m` of this file.
"""

import contextlib
import gc
import inspect
import math
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import fcm_maps
from fcm_maps.kernels.waiting import clock, heed
from tests.conftest import posix_only
from tests.release.library import BOARD, TILES
from tests.support.serving import ask, client_of, server_process, wait_until

pytestmark = pytest.mark.slow

SERIES = TILES.with_name("series-room.json")
COMMANDS = [
    "generate -p 4 -n 30000 --seed 1 --fair --format csv",
    "generate -p 6 -n 3000 --seed 1 --rule radio_reach=..9 --together A,B --format json",
    "generate -p 3 -n 2 --seed 1 --engine cpsat --format text --measure all",
    f"generate -p 2 -n 20 --seed 1 --engine anneal --differ 6 --avoid {BOARD} --format obg",
    "generate --from K3-C0-D2/G2-N0-_/_-_-_ -n 3 --seed 1 --at 6,1 --at 11,5 --preset random",
    "best -p 2 --maximize fairness --effort 0.02 --seed 1",
    "count -p 2 --seed 1 --error 50 --fair",
    f"repair {BOARD} --fair --format text",
    f"check {BOARD} --fair",
    f"show {BOARD} --overlay roads,neighborhoods,violations,starts --entrance 6,1 -o {{}}/map.svg",
    f"starts {BOARD}",
    f"starts {BOARD} --spots --at 6,1",
    f"routes {BOARD} --buyer truck,zeppelin --order beer=2",
    "stats -p 2 -n 5000 --seed 1 --measure all --apart A,B",
    "series -p 2 -n 2 --seed 1 -o {}/series.html",
    "generate -p 4 -n 300 --seed 1 --preset lively",
    "deck -p 2 -n 2 --seed 1 --preset random -o {}/deck.html",
    "event {0}/plan.toml -o {0}/booklet.html",
]


def in_a_new_process(function, *arguments, **variables):
    command = [sys.executable, "-m", __name__, function.__name__, *map(str, arguments)]
    settings = {"env": os.environ | variables, "cwd": Path(__file__).parents[2], "timeout": 300}
    return subprocess.run(command, capture_output=True, text=True, **settings)


def passes(function, *arguments, **variables):
    done = in_a_new_process(function, *arguments, **variables)
    assert done.returncode == 0, done.stderr


def loaded_kernels():
    """The signatures that each kernel has, by its name."""
    from numba.core.dispatcher import Dispatcher

    from fcm_maps.kernels.cache import KernelCache

    ours = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
    return {
        f"{each.__module__}.{each.__name__}": list(map(str, each.signatures))
        for each in ours
        if isinstance(each._cache, KernelCache)
    }


def warm_up_and_run_commands(folder):
    from tests.release.commands import run

    fcm_maps.warm_up()
    warm = loaded_kernels()
    assert len(warm) > 20
    missed = [name for name, signatures in warm.items() if not signatures]
    assert not missed, f"no request in warming.py uses {missed}"
    Path(folder, "plan.toml").write_text(run("event", "--example"), encoding="utf-8")
    for line in COMMANDS:
        run(*(word.format(folder) for word in line.split()))
        more = [name for name, signatures in loaded_kernels().items() if signatures != warm.get(name)]
        assert not more, f"{line} called {more} with types that no request in warming.py gives it"


def test_after_warming_up_no_command_compiles(tmp_path):
    passes(warm_up_and_run_commands, tmp_path)


def test_compile_says_when_it_cannot_keep_the_kernels(program, tmp_path):
    (tmp_path / "file").touch()
    done = program("compile", env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file")})
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: cannot keep kernels in {tmp_path}")


@pytest.mark.parametrize("cold", [False, True])
def test_serve_says_whether_it_is_compiling(cold, tmp_path):
    variables = {"NUMBA_CACHE_DIR": str(tmp_path)} if cold else {}
    with server_process(**variables) as (_, address), client_of(f"{address}api/v1/") as api:
        if cold:
            wait_until(lambda: api.get("status").json()["compiling"])
        else:
            ask(api, "generate", players=2)
        status = api.get("status").json()
        assert status["compiling"] == (status["total"] > status["done"]) == cold


def run_as_if_each_kernel_took_an_hour(*words):
    from fcm_maps.cli import main
    from fcm_maps.kernels.cache import KernelCache

    hours, monotonic, load = [], time.monotonic, KernelCache.load_overload
    time.monotonic = lambda: monotonic() + 3600 * len(hours)
    KernelCache.load_overload = lambda *arguments: hours.append(1) or load(*arguments)
    exists = os.path.exists
    os.path.exists = lambda path: exists(path) and not str(path).endswith(".nbc")
    sys.argv[1:] = words
    main()


@pytest.mark.parametrize("line", ["generate -p 3 --fair", "deck -p 2 -n 2 --preset random -o {}/deck.html"])
def test_a_time_limits_clock_stops_while_kernels_compile(line, tmp_path):
    words = [word.format(tmp_path) for word in line.split()]
    passes(run_as_if_each_kernel_took_an_hour, *words, "--time-limit", 1000)


def compile_slowly(begun, only="", seconds=math.inf):
    """From now on a kernel whose name has `only` takes that long, or until nobody waits for it."""
    from fcm_maps.kernels.cache import KernelCache

    claim = KernelCache.claim

    def stuck(cache, *arguments):
        if only in cache._name:
            with clock.stopped():
                end = time.monotonic() + seconds
                begun()
                while time.monotonic() < end:
                    heed()
                    time.sleep(0.01)
        return claim(cache, *arguments)

    KernelCache.claim = stuck


def cancel_every_function():
    cancel, series = threading.Event(), fcm_maps.Series.load(SERIES)
    compile_slowly(cancel.set)
    calls = {
        "generate": lambda **given: next(fcm_maps.generate(3, fair=True, **given)),
        "best": lambda **given: fcm_maps.best(3, maximize="fairness", **given),
        "count": lambda **given: fcm_maps.count(3, **given),
        "make_series": lambda **given: fcm_maps.make_series(3, **given),
        "extend": lambda **given: series.extend(1, **given),
        "deal_stats": lambda **given: fcm_maps.deal_stats(3, **given),
        "make_deck": lambda **given: fcm_maps.make_deck(players=3, **given),
        "best_route": lambda **given: fcm_maps.best_route(BOARD, (6, 1), **given),
        "plan_order": lambda **given: fcm_maps.plan_order(BOARD, (6, 1), {"beer": 1}, **given),
        "rank_plans": lambda **given: fcm_maps.rank_plans(BOARD, {"beer": 1}, **given),
    }
    for name in ("repair", "place_starts", "rate_spots", "rank_routes"):
        calls[name] = lambda name=name, **given: getattr(fcm_maps, name)(BOARD, **given)
    for name, call in calls.items():
        cancel.clear()
        print(name, file=sys.stderr)
        with contextlib.suppress(fcm_maps.Cancelled):
            raise call(cancel=cancel).ending  # a deck is returned, with the reason that it is short


def test_a_cancel_does_not_wait_for_a_compile():
    passes(cancel_every_function)


def test_every_function_that_takes_a_cancel_heeds_it_during_a_compile():
    public = [getattr(fcm_maps, name) for name in fcm_maps.__all__]
    public += [method for kind in public if inspect.isclass(kind) for method in vars(kind).values()]
    for function in filter(inspect.isfunction, public):
        if "cancel" in inspect.signature(function).parameters and function.__name__ not in (
            "__init__",
            "warm_up",
        ):
            assert hasattr(function, "__wrapped__"), f"{function.__qualname__} lacks @cancellable"


def press_ctrl_c_while_compiling(kernel, seconds, *words):
    from fcm_maps.cli import main

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    compile_slowly(lambda: os.kill(os.getpid(), signal.SIGINT), kernel, float(seconds))
    sys.argv[1:] = words
    main()


@posix_only
@pytest.mark.parametrize(("kernel", "seconds"), [("walk_block", math.inf), ("counts.measure", 0.4)])
def test_ctrl_c_in_a_compile_loses_no_map(kernel, seconds, tmp_path):
    """One kernel would find more maps, and is given up. The other is needed to write the first."""
    path = tmp_path / "maps.json"
    done = in_a_new_process(
        press_ctrl_c_while_compiling, kernel, seconds, "generate", "-p", 4, "-n", 10**5, "-o", path
    )
    assert done.returncode == 130, done.stderr
    boards = list(fcm_maps.read_maps(path))
    assert boards
    assert all(fcm_maps.score(board).balanced for board in boards)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
