"""The model and the plain scorer agree both ways."""

import math
import random
import re
from dataclasses import replace

import pytest

from fcm_maps.core.stop import Stop
from fcm_maps.problem.conditions import CellHolds
from fcm_maps.problem.problem import make_problem
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.ruleset import Scale, Sizes
from tests.support import custom_tiles, reference
from tests.support.solving import Solver

MODELLED = [measure for measure in MEASURES if measure.model]
NAMES = [measure.name for measure in MODELLED]
SHAPES = [(3, 3), (4, 3), (4, 4), (4, 6), (5, 5), (1, 4), (6, 1), (2, 2)]


@pytest.fixture(scope="module")
def custom(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiles") / "tiles.toml"
    return path, reference.GRIDS | custom_tiles.write_random_tiles(random.Random(5), path, 26)


def problem_of(layout, ranges, sizes, **options):
    problem = make_problem(2, {"layout": layout, "preset": "random", "rules": ranges, **options})
    scales = Sizes(*(Scale(*sizes[name]) for name in Sizes._fields))
    return replace(problem, rules=replace(problem.rules, sizes=scales))


def random_sizes(rng):
    return {name: [1, rng.choice([2, 3, 5, 9, 14, 30]), 200, 300] for name in Sizes._fields}


def ranges_around(values, share):
    """Bounds at, below and above the lowest and the highest value."""
    step = 100 if share else 1  # shares go by hundredths
    for end, form in (min(values, default=1), "{}.."), (max(values, default=1), "..{}"):
        for bound in range(max(0, math.ceil(end * step) - 1), math.floor(end * step) + 2):
            yield form.format(bound / step if share else bound)


def solutions(problem):
    return [str(problem.map_of(cells)) for cells in Solver(problem).enumerate(Stop())]


@pytest.mark.parametrize("rule", MODELLED, ids=lambda rule: rule.name)
def test_every_rule_constrains_the_model(rule):
    layout = "A0-_/C-N0"
    assert solutions(make_problem(2, {"layout": layout, "preset": "random"}))
    assert not solutions(make_problem(2, {"layout": layout, "preset": "random", "rules": {rule.name: 99}}))


@pytest.mark.parametrize("rule", MODELLED, ids=lambda rule: rule.name)
def test_pinned_to_a_map_each_rule_alone_holds_exactly_when_it_does(rule, custom):
    path, grids = custom
    rng, verdicts = random.Random(rule.name), set()
    for trial in range(16):
        rows, columns = SHAPES[trial % len(SHAPES)]
        names = reference.OFFICIAL if trial < len(SHAPES) else grids
        code = reference.deal(rng, rows, columns, names, holes=rng.choice([0, 0, 1, 2]))
        measured, sizes = reference.measure(code, grids), random_sizes(rng)
        for limits in ranges_around(
            reference.rule_values(measured, sizes, [rule.name])[rule.name], rule.share
        ):
            holds = not reference.violations(measured, {rule.name: limits}, sizes)
            found = Solver(problem_of(code, {rule.name: limits}, sizes, tiles=path)).find(0, Stop())
            assert (found is not None) == holds, (code, limits, sizes)
            verdicts.add(holds)
    assert verdicts == {True, False}


@pytest.mark.parametrize("rule", MODELLED, ids=lambda rule: rule.name)
def test_the_open_model_agrees_too_when_the_solver_does_the_pinning(rule, custom):
    """A pinned layout folds to constants, which would hide a fault in the constraints themselves."""
    path, grids = custom
    rng = random.Random(rule.name)
    for names in reference.OFFICIAL, list(grids)[-26:]:
        code, sizes = (
            reference.deal(rng, *rng.choice([(3, 3), (2, 4), (4, 2)]), names, holes=1),
            random_sizes(rng),
        )
        layout = re.sub(r"\w+", "_", code)
        measured = reference.measure(code, grids)
        on_board = [word[:-1] for word in code.replace("/", "-").split("-")]
        unused = [name for name in grids if name not in on_board][3:]
        for limits in ranges_around(
            reference.rule_values(measured, sizes, [rule.name])[rule.name], rule.share
        ):
            problem = problem_of(layout, {rule.name: limits}, sizes, tiles=path, exclude=unused)
            cells = [each[0] for each in problem_of(code, {}, sizes, tiles=path).choices]
            problem = replace(problem, pool=frozenset(range(len(grids))))

            def pin(placement, cells=cells, tiles=problem.tiles):
                for cell, placed in placement.placed.items():
                    placement.formula.require_any([placed[tiles.turned(cells[cell])]])

            found = Solver(problem, narrow=pin).find(0, Stop())
            assert (found is None) == bool(reference.violations(measured, {rule.name: limits}, sizes))


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_published_rules_give_balanced_maps(players):
    problem = make_problem(players, {})
    assert reference.is_balanced(str(problem.map_of(Solver(problem).find(1, Stop()))), players)


@pytest.mark.parametrize("seed", range(24))
def test_random_rules_on_a_small_layout_give_the_set_that_brute_force_finds(seed, custom):
    path, grids = custom
    rng = random.Random(seed)
    rows, columns = rng.choice([(2, 2), (2, 3), (3, 2), (3, 3), (1, 4)])
    names = rng.sample(list(grids) if seed % 2 else reference.BASE + "UVWY", rows * columns + 1)
    words = [f"{name}{rng.randrange(4)}" for name in names[1:]]
    first, second, turning, hole = rng.sample(range(len(words)), 4)
    free = [names[0], names[first + 1], names[second + 1]]
    if seed % 3 == 0:
        words[hole] = "."

    def code_of(changes):
        cells = [changes.get(cell, word) for cell, word in enumerate(words)]
        return "/".join("-".join(cells[at : at + columns]) for at in range(0, len(cells), columns))

    def turns(name):
        return [f"{name}{turn}" for turn in range({"X": 1, "Z": 2}.get(name, 4))]

    measured = {
        (code := code_of({first: one, second: two, turning: three})): reference.measure(code, grids)
        for a in free
        for b in free
        for one in turns(a)
        for two in turns(b)
        for three in turns(names[turning + 1])
        if a != b
    }
    sizes, ranges = random_sizes(rng), {}
    typical = reference.rule_values(rng.choice(list(measured.values())), sizes, NAMES)
    for rule in rng.sample(MODELLED, 5):
        values = typical[rule.name] or [1]
        ranges[rule.name] = f"{math.floor(min(values))}..{math.ceil(max(values))}"
    layout = code_of({first: "_", second: "_", turning: names[turning + 1]})
    problem = problem_of(layout, ranges, sizes, tiles=path)
    problem = replace(problem, pool=frozenset(map(problem.tiles.find, free)))

    expected = [code for code, each in measured.items() if not reference.violations(each, ranges, sizes)]
    assert expected
    assert sorted(solutions(problem)) == sorted(expected)


def test_included_and_excluded_tiles():
    options = {"layout": "_-_", "preset": "random", "include": "U", "exclude": list(reference.BASE[2:])}
    found = solutions(make_problem(2, options))
    assert sorted(found) == sorted(code for code in reference.completions("_-_", "ABU") if "U" in code)


@pytest.mark.parametrize(
    ("players", "name", "value"), [(2, "neighborhoods", 16), (3, "road_systems", 7), (4, "road_systems", 7)]
)
def test_conditions_that_deals_almost_never_meet(players, name, value):
    problem = make_problem(players, {"rules": {name: value}})
    code = str(problem.map_of(Solver(problem).find(0, Stop())))
    assert reference.is_balanced(code, players, reference.published(players)["rules"] | {name: value})


def test_an_open_range_has_no_hidden_cap_on_components():
    problem = make_problem(4, {"preset": "random", "rules": {"road_systems": "9.."}})
    assert len(reference.measure(str(problem.map_of(Solver(problem).find(0, Stop()))))["road_systems"]) >= 9


def test_a_proof_found_among_fewer_rules():
    assert Solver(make_problem(3, {"rules": {"neighborhoods": 23}})).find(0, Stop()) is None


def test_two_cells_cannot_share_the_only_tile_that_fits_them():
    only_a = [CellHolds("start", "", "", cell, frozenset({0})) for cell in (0, 1)]
    problem = make_problem(2, {"layout": "_-_-_", "preset": "random"})
    assert solutions(problem.with_more(*only_a)) == []


def test_a_board_with_no_roads_has_no_system_to_break_a_rule(tmp_path):
    path = tmp_path / "field.toml"
    path.write_text('[tiles.field]\ngrid = ["H....", ".....", ".....", ".....", "....B"]\n')
    ranges = {"road_systems": 0, "houses_per_road_system": "5..", "house_share_per_neighborhood": 100}
    problem = make_problem(2, {"layout": "_-.", "preset": "random", "rules": ranges, "tiles": path})
    assert sorted(solutions(problem)) == [f"field{turns}-." for turns in range(4)]
