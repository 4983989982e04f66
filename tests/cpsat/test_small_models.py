"""The small models, the classes of tiles and the colours, judged by the plain scorer."""

import math
import random
import re
from dataclasses import replace
from itertools import combinations

import pytest

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.model import CLASSES, SMALL, Model, coloured
from fcm_maps.cpsat.solve import QUICK, Runs
from fcm_maps.problem.problem import make_problem
from tests.cpsat.test_solver_model import MODELLED, NAMES, SHAPES, custom, problem_of, random_sizes  # noqa: F401
from tests.support import reference
from tests.support.solving import Solver, small_conflict, small_models


def cells_of(code):
    rows = (line.split("-") for line in code.split("/"))
    return {w[:-1]: (r, c) for r, words in enumerate(rows) for c, w in enumerate(words) if w != "."}


def steps(cells, first, second):
    return sum(abs(a - b) for a, b in zip(cells[first], cells[second], strict=True))


def tightest(values):
    return f"{math.floor(min(values, default=1))}..{math.ceil(max(values, default=1))}"


def with_pool(problem, names):
    return replace(problem, pool=frozenset(map(problem.tiles.find, names)))


def run(problem, form, more=()):
    return Runs(problem, Stop(), form, more=more).first(random.Random(0), QUICK, Stop(), math.inf)


@pytest.mark.parametrize("seed", range(12))
def test_a_planted_map_is_never_refuted(seed, custom):  # noqa: F811
    """Its own values are the rules and its own tiles the pool, so that no other map can stand in for it."""
    (path, grids), rng = custom, random.Random(seed)
    for rows, columns in rng.sample(SHAPES, 5):
        names = grids if seed % 2 else reference.OFFICIAL
        code, sizes = reference.deal(rng, rows, columns, names, rng.choice([0, 0, 1, 2])), random_sizes(rng)
        values = reference.rule_values(reference.measure(code, grids), sizes, NAMES)
        ranges = {name: tightest(values[name]) for name in NAMES}
        layout = re.sub(r"\w+", lambda word: word[0] if rng.random() < 0.4 else "_", code)
        problem = with_pool(problem_of(layout, ranges, sizes, tiles=path), cells_of(code))
        assert not small_models(problem, Stop()).settled, (code, sizes)


def tile_conditions(rng, names, rows, columns):
    """Options of each kind, with a plain test of a map's cells."""
    a, b, c = rng.sample(names, 3)
    row, column, apart = rng.randrange(rows), rng.randrange(columns), rng.choice([2, 3])
    return [
        ({}, lambda at: True),
        ({"together": f"{a},{b}"}, lambda at: a in at and b in at and steps(at, a, b) == 1),
        ({"among": f"{a},{b},{c}=2"}, lambda at: len({a, b, c} & set(at)) == 2),
        (
            {"apart": f"{a},{b},{c}={apart}"},
            lambda at: all(steps(at, *pair) >= apart for pair in combinations({a, b, c} & set(at), 2)),
        ),
        ({"among": f"{a}@r{row + 1}c{column + 1}=1"}, lambda at: at.get(a) == (row, column)),
    ]


@pytest.mark.parametrize(
    ("seed", "layout"),
    list(enumerate(["_-_", "_/_", "_-K3/C1-_", "G0-_-./N2-F1-_", "_-E1/P0-./_-A2", "_-_"])),
)
def test_every_verdict_is_that_of_a_complete_listing(seed, layout, custom):  # noqa: F811
    (path, grids), rng = custom, random.Random(seed)
    others = list(grids)[-26:] if seed % 2 else [name for name in reference.OFFICIAL if name not in layout]
    names, sizes = rng.sample(others, 3), random_sizes(rng)
    turned = [(name, f"{name}{turns}") for name in names for turns in range(4)]
    codes = [layout.replace("_", x, 1).replace("_", y) for a, x in turned for b, y in turned if a != b]
    values = {code: reference.rule_values(reference.measure(code, grids), sizes, NAMES) for code in codes}
    shape, verdicts = (layout.count("/") + 1, layout.split("/")[0].count("-") + 1), set()
    for _ in range(24):
        # Each range is some map's, but they seldom hold together.
        rules = rng.sample(MODELLED, rng.choice([1, 2, 4]))
        ranges = {rule.name: tightest(values[rng.choice(codes)][rule.name]) for rule in rules}
        options, holds = rng.choice(tile_conditions(rng, names, *shape))
        ends = {name: [*map(int, limits.split(".."))] for name, limits in ranges.items()}
        listed = {
            reference.identity(code)
            for code in codes
            if holds(cells_of(code))
            and all(
                low <= value <= high for name, (low, high) in ends.items() for value in values[code][name]
            )
        }
        problem = with_pool(problem_of(layout, ranges, sizes, tiles=path, **options), names)
        small, is_exact = small_models(problem, Stop()), not any(rule.bounds for rule in rules)
        verdicts.add(small.settled)
        assert small.settled == (not listed) if is_exact else not (small.settled and listed), (
            ranges,
            options,
        )
        full = run(problem, CLASSES, [lambda model, problem=problem: model.fix_way_up(problem)])
        assert full.is_refuted == (not listed), (ranges, options)
        for cells in filter(None, (full.cells, is_exact and small.cells)):
            code = str(problem.map_of(cells))
            assert reference.identity(code) in listed
            assert holds(cells_of(code))
    assert verdicts == {True, False}


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (2, 3), (3, 3)])
def test_some_turning_of_every_map_lies_the_way_up_that_proofs_keep(rows, columns):
    rng, kept = random.Random(rows), []
    problem = make_problem(2, {"layout": "/".join(["-".join("_" * columns)] * rows), "preset": "random"})
    for _ in range(5):
        code, admitted = reference.deal(rng, rows, columns), []
        for _ in range(4):
            code = reference.turn_code(code)
            if code.count("/") == rows - 1:
                model = Model.of(problem, Stop(), more=[lambda model: model.fix_way_up(problem)])
                for cell, (choice,) in enumerate(make_problem(2, {"layout": code}).choices):
                    model.formula.require_any([model.placement.placed[cell][choice]])
                admitted.append(model.program().solve(QUICK, Stop(), math.inf, ()).values is not None)
        assert any(admitted), code
        kept += admitted
    assert not all(kept)


def test_a_map_that_does_not_fit_the_colours_is_still_found():
    """Four systems of two drinks each do not go into three colours of three."""
    code = "O0-R0-.-T0-N0/.-.-S0-.-./L0-Q0-.-.-."
    problem = make_problem(
        2, {"layout": code, "preset": "random", "rules": {"drinks_per_road_system": "..3"}}
    )
    assert run(*coloured(problem)).is_refuted
    for effort in 0.1, math.inf:
        assert str(problem.map_of(Solver(problem).attempt(0, Stop(), effort).cells)) == code


@pytest.mark.parametrize(("players", "options"), [*((n, {}) for n in range(2, 7)), (4, {"ketchup": True})])
def test_the_first_try_finds_a_map_for_the_usual_rules(players, options):
    problem = make_problem(players, options)
    ranges = {rule.name: str(limits) for rule, limits in problem.rules.binding()}
    code = str(problem.map_of(Solver(problem).attempt(players, Stop(), 0.25).cells))
    assert not reference.violations(reference.measure(code), ranges, problem.rules.sizes._asdict())


def test_a_small_model_builds_no_graph():
    """So a measure that needs one must declare its bounds."""
    model = Model.of(make_problem(2, {"rules": dict.fromkeys(NAMES, "1..9")}), Stop(), SMALL)
    assert "systems" not in vars(model.roads)
    assert "open" not in vars(model.neighborhoods)


def ring(names):
    return [f"{a},{b}" for a, b in zip(names, names[1:] + names[0], strict=True)]


@pytest.mark.parametrize(
    ("players", "options", "conflict"),
    [
        (4, {"rules": {"radio_reach": "..2"}}, {"radio_reach"}),
        (5, {"rules": {"radio_reach": "..3"}}, {"radio_reach"}),
        (6, {"rules": {"airplane_reach": "..3"}}, {"airplane_reach"}),
        (3, {"rules": {"airplane_reach": "8.."}}, {"airplane_reach", "houses"}),
        (2, {"rules": {"houses_without_drinks": "7.."}}, {"houses_without_drinks"}),
        (
            4,
            {"rules": {"drinks_per_road_system": "6..7"}},
            {"drinks_per_road_system", "drinks"},
        ),
        (4, {"rules": {"towns": 0}}, {"towns", "drinks_per_road_system", "road_systems"}),
        (5, {"rules": {"asymmetry": "..1"}}, {"asymmetry"}),
        (5, {"rules": {"road_systems": "10.."}}, {"road_systems"}),
        (4, {"together": ring("ABC")}, {"A,B", "B,C", "C,A"}),
        (6, {"together": ring("ABCDEFG")}, set(ring("ABCDEFG"))),
        (5, {"together": ["A,B", "A,C", "A,D", "A,E", "A,F"]}, {"A,B", "A,F"}),
    ],
)
def test_what_the_small_model_refutes(players, options, conflict):
    problem = make_problem(players, options)
    core = small_conflict(problem, Stop())
    assert {frozenset(each.name.split(",")) for each in core} >= {frozenset(n.split(",")) for n in conflict}
    assert len(core) < len(conflict) + 4


def test_the_small_model_gives_a_start_that_meets_what_it_holds():
    ranges = {"houses": "8..9", "airplane_reach": "..2"}
    problem = make_problem(4, {"preset": "random", "rules": ranges})
    assert reference.is_balanced(str(problem.map_of(small_models(problem, Stop()).cells)), 4, ranges)
    assert small_conflict(problem, Stop()) is None
