"""Which engine a stream's maps come from."""

from collections import Counter

import pytest

import fcm_maps
from fcm_maps.cpsat.solve import Solver
from fcm_maps.search import stream as streams
from tests.search.listings import TWO_FREE
from tests.support import reference


def origin(players, **options):
    stream = fcm_maps.generate(players, seed=1, **options)
    assert stream.origin is None
    next(stream)
    return stream.origin


@pytest.mark.parametrize("players", [2, 3, 4, 5, 6])
def test_the_solver_finds_the_map_for_the_default_rules(players):
    assert origin(players) == "cpsat"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"layout": TWO_FREE}, "listing"),
        ({"layout": TWO_FREE, "engine": "cpsat"}, "cpsat"),
        ({"engine": "anneal"}, "anneal"),
        ({"rules": {"neighborhoods": 16}}, "anneal"),
        ({"rules": {"fairness": "95.."}}, "anneal"),
    ],
)
def test_the_other_origins(options, expected):
    assert origin(2, **options) == expected


def test_the_maps_descend_from_the_solvers(tune, monkeypatch):
    tune()
    usual, attempt = next(fcm_maps.generate(3, seed=1)), Solver.attempt
    tune()
    monkeypatch.setattr(Solver, "attempt", lambda self, seed, *rest: attempt(self, seed + 1, *rest))
    assert next(fcm_maps.generate(3, seed=1)) != usual


def test_first_maps_do_not_take_after_the_solvers():
    plan = streams.plan_for(
        (first := fcm_maps.generate(2)).problem, streams.budgets.UNLIMITED, 1, streams.Stop()
    )
    patterns = first.problem.tiles.road_patterns

    def likeness(**options):
        firsts = [next(fcm_maps.generate(2, seed=seed, **options)).cells for seed in range(300)]
        alike = Counter(
            patterns[a] == patterns[b]
            for cells in firsts
            for own in plan.maps
            for a, b in zip(cells, own, strict=True)
        )
        return alike[True] / alike.total()

    assert likeness() == pytest.approx(likeness(engine="anneal"), abs=0.01)


def test_verbose_names_the_origin_and_the_stages(cli, tune):
    tune()
    result = cli("generate", "-p", 2, "--verbose")
    assert reference.is_balanced(result.stdout.strip(), 2)
    assert "origin: cpsat" in result.stderr
    assert "CP-SAT: " in result.stderr
    assert "origin" not in cli("generate", "-p", 2).stderr
