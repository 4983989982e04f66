"""The command line as a process: start-up, the first compilation, long runs and memory."""

import subprocess
import sys
import time

import pytest

import fcm_maps
from benchmarks.baselines import best_of_each
from benchmarks.versions import processor_seconds
from fcm_maps.maps.batch import code_lines
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.dealing import Dealer

PROGRAM = ["-m", "fcm_maps"]

# A child inherits its parent's peak memory, so a small parent stands between it and this process.
REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def run(*words, status=0, **settings):
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, timeout=600, **settings)
    assert done.returncode == status, done.stderr
    return done.stdout


def time_and_peak(*words, **settings):
    start = time.perf_counter()
    peak = int(run("-c", REPORT_PEAK, *PROGRAM, *words, **settings))
    return time.perf_counter() - start, peak


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_one_map(figure, quick, players):
    def one_map():
        run(*PROGRAM, "generate", "-p", players)

    one_map()
    ours, imports = best_of_each(
        3 if quick else 5, one_map, lambda: run("-c", "import numba, ortools.sat.python.cp_model")
    )
    figure(f"{players} players: one map from the command line", ours, "s")
    figure(f"{players} players: one map against importing Numba and OR-Tools", ours / imports, "x time")


@pytest.mark.parametrize(("words", "status"), [("--help", 0), ("--version", 0), ("generate -p 9", 2)])
def test_no_work(figure, words, status):
    ours, click = best_of_each(
        7, lambda: run(*PROGRAM, *words.split(), status=status), lambda: run("-c", "import click")
    )
    figure(f"fcm-maps {words} against importing click", ours / click, "x time")


def test_ten_maps(figure, quick, release, today):
    runs = [
        lambda each=each: each.command_seconds("generate", "-p", 3, "-n", 10) for each in (release, today)
    ]
    before, now = best_of_each(4 if quick else 9, *runs)  # the first round compiles
    figure("generate -p 3 -n 10, the whole process", now, "s")
    figure("generate -p 3 -n 10, the whole process, against the release", now / before, "x time")


@pytest.mark.parametrize("words", ["-p 4", "-p 3 -n 24", "-p 3 --fair"])
def test_an_empty_cache(figure, quick, release, today, tmp_path, words):
    if quick:
        pytest.skip("compiles twice")
    before, now = (
        version.command_seconds("generate", *words.split(), "--seed", 1, NUMBA_CACHE_DIR=str(tmp_path / name))
        for name, version in {"release": release, "today": today}.items()
    )
    assert list((tmp_path / "today").rglob("*.nbc"))
    figure(f"generate {words}, with an empty cache", now, "s")
    figure(f"generate {words}, with an empty cache, against the release", now / before, "x time")


def use_every_kernel():
    """The release has no command for this."""
    import fcm_maps

    board = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
    list(fcm_maps.generate(2, 2, seed=1, differ=2, fair=True, together="A,B", among={"C,D": "1.."}))
    fcm_maps.score_many(next(fcm_maps.generate(2, 2000, seed=1).arrays()), measures="all")
    fcm_maps.draw(board, overlays=["violations"], starts=fcm_maps.place_starts(board)).svg()
    fcm_maps.repair(board)
    fcm_maps.count(layout=board[:-5] + "_-_")
    fcm_maps.rank_plans(board, {"beer": 1}, ["cart", "zeppelin"])
    fcm_maps.deal_stats(2, 1000, seed=1, among={"A,B": "1.."})


@pytest.mark.skipif(sys.platform == "win32", reason="reads its children's processor time")
def test_compiling_everything(figure, quick, release, today, tmp_path, monkeypatch):
    if quick:
        pytest.skip("compiles twice")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    before = processor_seconds(lambda: release.call(use_every_kernel))
    now = processor_seconds(lambda: figure("fcm-maps compile", today.command_seconds("compile"), "s"))
    figure("fcm-maps compile, processor time", now, "s")
    figure("processor time to compile everything against the release", now / before, "x time")


@pytest.mark.skipif(sys.platform == "win32", reason="reads peak memory the POSIX way")
def test_ten_times_the_maps(figure, quick):
    count = 300_000 if quick else 1_000_000
    run(*PROGRAM, "generate", "-p", 4, "-n", 1000)
    (short, low), (long, high) = (time_and_peak("generate", "-p", 4, "-n", n) for n in (count, 10 * count))
    figure(f"{10 * count:,} maps from the command line, 4 players", long, "s")
    figure("ten times the maps against the time for a tenth", long / short, "x time")
    figure("peak memory for each further map", (high - low) / (9 * count), "bytes")


@pytest.mark.skipif(sys.platform == "win32", reason="reads peak memory the POSIX way")
def test_scoring_a_stream(figure, quick):
    problem, count = make_problem(4, {}), 300_000 if quick else 1_000_000
    maps = Dealer(problem, seed=1).deal(count)
    codes = [code_lines(part, 4, problem.tiles) for part in (maps[: count // 10], maps)]
    fcm_maps.score_many(maps[:1])
    (short, low), (long, high) = (
        time_and_peak("score", "-", "--format", "csv", input=text) for text in codes
    )
    (in_process,) = best_of_each(3, lambda: fcm_maps.score_many(maps))
    figure(f"score - on {count:,} codes, to csv", long, "s")
    figure("score - to csv, start-up included, against score_many", long / in_process, "x time")
    figure("score - to csv, each further code", 1e9 * (long - short) / (0.9 * count), "ns")
    figure("score - to csv, peak memory for each further code", (high - low) / (0.9 * count), "bytes")


def test_checking_typed_codes(figure, tmp_path):
    problem = make_problem(4, {})
    codes = code_lines(Dealer(problem, seed=1).deal(100_000), 4, problem.tiles)
    (tmp_path / "plain.txt").write_bytes(codes)
    (tmp_path / "typed.txt").write_bytes(codes.lower().translate(bytes.maketrans(b"-/", b"  ")))
    plain, typed = best_of_each(
        2,
        lambda: run(*PROGRAM, "check", tmp_path / "plain.txt", status=1),
        lambda: run(*PROGRAM, "check", tmp_path / "typed.txt", status=1),
    )
    figure("check of codes typed with spaces against plain ones", typed / plain, "x time")
