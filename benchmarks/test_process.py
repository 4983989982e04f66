"""The command line as a process: start-up, the first compilation, long runs and memory."""

import subprocess
import sys
import time

import pytest

import fcm_maps
from benchmarks.baselines import best_of_each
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


def test_first_run(figure, quick, release, today, tmp_path):
    """The first map, and then the first ten, for which the walk is compiled too."""
    before = release.command_seconds("generate", "-p", 4, NUMBA_CACHE_DIR=str(tmp_path / "release"))
    cold = {"NUMBA_CACHE_DIR": str(tmp_path / "today")}
    now = today.command_seconds("generate", "-p", 4, **cold)
    assert list((tmp_path / "today").rglob("*.nbc"))
    figure("the first run, which compiles", now, "s")
    figure("the first run against the release's", now / before, "x time")
    if quick:
        return
    figure(
        "the first run for ten maps after that",
        today.command_seconds("generate", "-p", 4, "-n", 10, **cold),
        "s",
    )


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
