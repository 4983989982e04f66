"""The pass over the frontier, against every map of small layouts."""

import math
import random
from collections import defaultdict
from dataclasses import replace

import pytest

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.frontier import implied_by_pass
from fcm_maps.cpsat.solve import QUICK, Runs
from fcm_maps.problem.problem import make_problem
from tests.support import custom_tiles, reference
from tests.support.solving import Solver

STAGES = {"roads": "road_systems", "neighborhoods": "neighborhoods"}


@pytest.mark.parametrize("seed", range(8))
def test_the_numbers_are_exactly_those_of_the_maps_and_the_model_loses_none(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "tiles.toml"
    grids = reference.GRIDS | custom_tiles.write_random_tiles(rng, path, 10)
    rows, columns = [(2, 3), (3, 2), (3, 4), (3, 3), (1, 4), (4, 3), (2, 2), (2, 4)][seed]
    names = rng.sample(
        [*reference.BASE, "U", "W", "Y", *(list(grids)[-10:] * (seed % 2))], rows * columns + 1
    )
    words = [f"{name}{rng.randrange(4)}" for name in names[1:]]
    first, second, hole = rng.sample(range(len(words)), 3)
    free = [names[0], names[first + 1], names[second + 1]]
    words[hole] = "." if seed % 3 else words[hole]

    def code_of(one, two):
        cells = [{first: one, second: two}.get(cell, word) for cell, word in enumerate(words)]
        return "/".join("-".join(cells[at : at + columns]) for at in range(0, len(cells), columns))

    turned = [(name, f"{name}{turns}") for name in free for turns in range(4)]
    codes = [code_of(one, two) for a, one in turned for b, two in turned if a != b]
    measured = {code: reference.measure(code, grids) for code in codes}
    for stage, name in STAGES.items():
        typical = rng.choice(list(measured.values()))
        wanted = {each: len(typical[each]) for each in (STAGES.values() if seed < 5 else [name])}
        problem = make_problem(
            2, {"layout": code_of("_", "_"), "preset": "random", "tiles": path, "rules": wanted}
        )
        problem = replace(problem, pool=frozenset(map(problem.tiles.find, free)))
        implied = implied_by_pass(problem, stage, math.inf, Stop())

        expected = defaultdict(set)
        for code, each in measured.items():
            laid = {problem.tiles.find(word[:-1]) for word in code.replace("/", "-").split("-")}
            expected[tuple(len(laid.intersection(family)) for family in implied.families)].add(
                len(each[name])
            )
        assert {mix.used: set(mix.numbers) for mix in implied.mixes} == expected

        listed = Runs(problem, Stop(), more=[implied.add_to]).every(QUICK, Stop())
        looks = {str(reference.lay_out(str(problem.map_of(cells)), grids)) for cells in listed}
        assert looks == {
            str(reference.lay_out(code, grids))
            for code in codes
            if all(len(measured[code][each]) == number for each, number in wanted.items())
        }


def test_the_plans_alone_allow_only_numbers_in_range():
    problem = make_problem(2, {"preset": "random", "rules": {"road_systems": 8, "neighborhoods": 7}})
    implied = implied_by_pass(problem, "roads", math.inf, Stop())
    assert implied.plans
    solver = Runs(problem.with_only([]), Stop(), more=[implied.add_to])
    for seed in range(5):
        cells = solver.first(random.Random(seed), QUICK, Stop(), 9).cells
        measured = reference.measure(str(problem.map_of(cells)))
        assert [len(measured[name]) for name in STAGES.values()] == [8, 7]


def test_a_kept_pass_is_not_used_where_a_new_one_would_be_too_long():
    problem = make_problem(3, {})
    assert implied_by_pass(problem, "roads", 1000, Stop()) is None
    assert implied_by_pass(problem, "roads", math.inf, Stop())
    assert implied_by_pass(problem, "roads", 1000, Stop()) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "rules"),
    [(4, {"road_systems": 10}), (5, {"road_systems": "10.."}), (3, {"neighborhoods": "..2"})],
)
def test_counts_beyond_what_the_tiles_reach_are_refuted(players, rules):
    assert Solver(make_problem(players, {"rules": rules})).attempt(0, Stop(), 4)[:2] == (None, True)
