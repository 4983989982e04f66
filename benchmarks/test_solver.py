"""The solver, warm and in process."""

from itertools import islice

import pytest

import fcm_maps
from benchmarks import variety
from benchmarks.baselines import seconds
from benchmarks.test_engines import PLAYERS, boards, independent
from benchmarks.versions import side_by_side
from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.model import Model
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.budgets import SOLVER
from tests.support.solving import Solver, solver_maps


@pytest.mark.parametrize("players", PLAYERS)
def test_model_building(figure, players):
    """A tile that no other benchmark names makes a pool that is not kept yet."""
    anew, again = (
        seconds(lambda: Model.of(make_problem(players, {"among": "Z=.."}), Stop())) for _ in range(2)
    )
    figure(f"{players} players: building the model", 1000 * anew, "ms")
    figure(f"{players} players: building on the kept model", 1000 * again, "ms")


@pytest.mark.parametrize("players", PLAYERS)
def test_first_solve(benchmark, figure, players):
    solver, seeds = Solver(make_problem(players, {})), iter(range(9))
    assert benchmark.pedantic(lambda: solver.find(next(seeds), Stop()), rounds=9)
    figure(f"{players} players: one solve", 1000 * benchmark.stats["median"], "ms")


def solved(players, count, threads=1, efforts=SOLVER):
    return list(islice(solver_maps(make_problem(players, {}), 1, threads, Stop(), efforts=efforts), count))


@pytest.mark.parametrize("players", PLAYERS)
def test_cpsat_engine(benchmark, figure, quick, monkeypatch, players):
    count = 3 if quick else 20
    maps = benchmark.pedantic(solved, (players, count), rounds=3 if quick else 1)
    assert fcm_maps.score_many(maps).balanced.all()
    figure(f"{players} players: cpsat engine, one thread", count / benchmark.stats["min"], "maps/s")
    if quick and players > 2:  # the default parameters take minutes
        return
    for parameters in "QUICK", "_THOROUGH", "_AT_ONCE":
        monkeypatch.setattr(f"fcm_maps.cpsat.solve.{parameters}", "")
    default = seconds(lambda: solved(players, count, efforts=SOLVER._replace(draws=0)))
    figure(
        f"{players} players: cpsat engine against default parameters", default / benchmark.stats["min"], "x"
    )


def solve_in_either_version(players, count):
    import fcm_maps

    list(fcm_maps.generate(players, count, seed=1, threads=1, engine="cpsat"))


@pytest.mark.parametrize("players", [*PLAYERS, 6])
def test_cpsat_engine_against_the_release(figure, quick, release, today, players):
    if quick and players == 6:
        pytest.skip("too long for the short run")
    cases = [(players, 1), (players, 20 if quick else 150)]  # the first builds the model
    before, now = side_by_side((release, today), solve_in_either_version, cases)[-1]
    figure(f"{players} players: cpsat engine against the release", before / now, "x")


@pytest.mark.parametrize(
    ("players", "name", "limits"),
    [
        (4, "road_systems", "10"),
        (4, "neighborhoods", "6..8"),
        (5, "neighborhoods", "..12"),
        (3, "road_systems", "9"),
    ],
)
def test_hard_proofs(figure, quick, players, name, limits):
    if quick:
        pytest.skip("too long for the short run")

    def refute():
        with pytest.raises(fcm_maps.NotEnoughMaps):
            next(fcm_maps.generate(players, rules={name: limits}, threads=1, time_limit=300))

    figure(f"{players} players: no map with {name}={limits}, and the conflict", seconds(refute), "s")


@pytest.mark.parametrize("players", PLAYERS)
def test_cpsat_variety(figure, quick, players):
    if quick and players > 2:
        pytest.skip("the short run checks two players")
    maps = boards(solved(players, variety.WINDOW, threads=2), players)
    gap = variety.window_gap(maps, boards(independent(players).maps, players), "tiles")
    figure(f"{players} players: cpsat engine, first tiles gap", gap, "")
    assert gap < 0.10
