"""The solver's streams: exact, varied, reproducible, and easy to stop."""

import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from fcm_maps.core.errors import Cancelled, LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.budgets import SOLVER
from tests.support import reference
from tests.support.solving import Solver, solver_maps

SMALL = "K3-C0-D2/G2-N0-M1/R-F-_"
UNDECIDED = {"rules": {"neighborhoods": "..12"}}  # for five players: far beyond what these tests wait for


def codes(problem, seed, threads=1, count=None, efforts=SOLVER):
    return [
        str(problem.map_of(cells))
        for cells in islice(solver_maps(problem, seed, threads, Stop(), efforts=efforts), count)
    ]


@pytest.fixture
def _no_thread_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.mark.usefixtures("_no_thread_left")
def test_the_same_maps_on_any_threads_and_more_begin_with_fewer():
    problem = make_problem(2, {})
    maps = codes(problem, 7, count=10)
    assert codes(problem, 7, threads=3, count=6) == maps[:6]
    assert codes(problem, 8, count=1)[0] not in maps
    assert all(reference.is_balanced(code, 2) for code in maps)


def test_maps_are_varied():
    maps = codes(make_problem(2, {}), 1, count=60)
    places = Counter((cell, code[cell]) for code in maps for cell in range(0, len(code), 3))
    assert len({tile for _, tile in places}) == 20
    assert places.pop((12, "M")) < 24  # 23% of all balanced maps have it in the middle: 14, give or take 3
    assert max(places.values()) < 15  # 3 on average


def test_one_solver_serves_many_threads():
    solver = Solver(make_problem(2, {}))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: solver.find(seed, Stop()), range(8)))
    assert together == [solver.find(seed, Stop()) for seed in range(8)]


def test_a_small_set_comes_out_exactly_and_shuffled():
    expected = sorted(code for code in reference.completions(SMALL) if reference.is_balanced(code, 2))
    problem = make_problem(None, {"layout": SMALL})
    first, second = codes(problem, 1), codes(problem, 2)
    assert len(expected) > 10
    assert sorted(first) == sorted(second) == expected
    assert first != second


@pytest.mark.parametrize("few_maps", [0, 1000], ids=["drawn then listed", "listed"])
@pytest.mark.parametrize(("layout", "names"), [("_-_/_-_", "ABXZ"), ("_-X1-_", "ABZ"), ("_/_", "ABZ")])
def test_turned_twins_come_out_once(layout, names, few_maps):
    others = [name for name in reference.BASE if name not in names]
    options = {"layout": layout, "preset": "random", "exclude": others, "include": list(names[2:])}
    found = [
        reference.identity(code)
        for code in codes(make_problem(2, options), 3, 2, efforts=SOLVER._replace(few_maps=few_maps))
    ]
    expected = {reference.identity(code) for code in reference.completions(layout, names) if "Z" in code}
    assert sorted(found) == sorted(expected)


def test_no_maps_is_an_empty_stream():
    assert codes(make_problem(5, {"exclude": "A"}), 0) == []


def test_building_the_model_can_be_cancelled():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        Solver(make_problem(5, {}), stop=Stop(cancel=cancel)).find(0, Stop())


@pytest.mark.usefixtures("_no_thread_left")
def test_the_time_limit_is_not_a_proof():
    with pytest.raises(LimitReached):
        Solver(make_problem(5, UNDECIDED)).find(0, Stop(0.3))


@pytest.mark.usefixtures("_no_thread_left")
@pytest.mark.parametrize("search", [lambda s, stop: s.find(0, stop), lambda s, stop: list(s.enumerate(stop))])
def test_cancelling(search):
    solver, cancel = Solver(make_problem(5, UNDECIDED)), threading.Event()
    timer = threading.Timer(0.1, cancel.set)
    timer.start()
    with pytest.raises(Cancelled):
        search(solver, Stop(cancel=cancel))
    timer.join()


@pytest.mark.usefixtures("_no_thread_left")
def test_enumeration_is_lazy_and_reproducible():
    solver = Solver(make_problem(2, {"preset": "intro"}))
    first = list(islice(solver.enumerate(Stop()), 3000))
    assert len(set(first)) == 3000
    assert list(islice(solver.enumerate(Stop()), 50)) == first[:50]


def test_a_program_can_exit_with_streams_left_open():
    script = """if True:
        import sys
        from fcm_maps.problem.problem import make_problem
        from fcm_maps.cpsat.stream import Solver, Stop, solver_maps
        from fcm_maps.search.budgets import SOLVER
        problem = make_problem(2, {})
        listing = Solver(problem, SOLVER).enumerate(Stop())
        drawing = solver_maps(problem, 0, 2, Stop(), SOLVER)
        next(listing), next(drawing), next(drawing)
        assert "pandas" not in sys.modules
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, check=False)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.parametrize("search", ["solver.attempt(0, Stop(), 1e6)", "list(solver.enumerate(Stop()))"])
def test_ctrl_c_in_a_host_ends_the_solver(search):
    script = f"""if True:
        import os, signal, threading, time
        from fcm_maps.cpsat.solve import Solver, Stop
        from fcm_maps.search.budgets import SOLVER
        from fcm_maps.problem.problem import make_problem
        signal.signal(signal.SIGINT, signal.default_int_handler)
        solver = Solver(make_problem(5, {UNDECIDED}), SOLVER)
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {search}
        except KeyboardInterrupt:
            before = time.process_time()
            time.sleep(1)
            print(time.process_time() - before < 0.05, "cpsat" in str(threading.enumerate()))
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, check=False)
    assert result.stdout.split() == [b"True", b"False"], result.stderr
