"""Conditions on tiles in the model, and conditions that have no model."""

import random
import threading
from itertools import islice

import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.conflict import explain
from tests.support import reference
from tests.support.solving import Solver

LAYOUT, NAMES = "K3-C0-_/G2-.-_/R3-F2-_", "ABDE"
OTHERS = [name for name in reference.BASE if name not in LAYOUT + NAMES]
SMALL = {"layout": "K3-C0-D2/G2-N0-M1/R3-F-_", "preset": "random"}


def cells_of(code):
    rows = (line.split("-") for line in code.split("/"))
    return {word[0]: (row, column) for row, words in enumerate(rows) for column, word in enumerate(words)}


def touch(code, first, second):
    cells = cells_of(code)
    return first in cells and second in cells and cells[second] in reference.touching(cells[first])


def listed(options):
    problem = make_problem(2, options)
    return sorted(str(problem.map_of(cells)) for cells in Solver(problem).enumerate(Stop()))


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"among": "A,B,K=2"}, lambda code: ("A" in code) != ("B" in code)),
        ({"among": "A,B=2.."}, lambda code: "A" in code and "B" in code),
        ({"together": "A,B"}, lambda code: touch(code, "A", "B")),
        ({"together": "F,D"}, lambda code: touch(code, "F", "D")),
        ({"together": "K,D"}, lambda code: False),
        ({"apart": "A,B,C"}, lambda code: not any(touch(code, *pair) for pair in ("AB", "AC", "BC"))),
    ],
)
def test_the_model_lists_exactly_the_maps_that_meet_a_condition_on_tiles(options, holds):
    found = listed({"layout": LAYOUT, "preset": "random", "exclude": OTHERS, **options})
    assert found == sorted(filter(holds, reference.completions(LAYOUT, NAMES)))


def test_a_conflict_names_conditions_on_tiles():
    options = {"together": ["A,B", "B,C", "A,C"], "apart": "D,E", "among": "F,G=1"}
    conflict = explain(make_problem(2, options), Stop())
    assert [str(each) for each in conflict.conditions] == ["together A,B", "together B,C", "together A,C"]
    assert conflict.minimal


@pytest.fixture(scope="module")
def sites():
    codes = reference.completions(SMALL["layout"])
    return {code: reference.house_sites(reference.lay_out(code)) for code in codes}


def test_the_solver_is_exact_under_a_rule_with_no_model(sites):
    most = max(sites.values())
    options = {**SMALL, "rules": {"house_sites": f"{most}.."}}
    best = sorted(code for code, count in sites.items() if count == most)
    assert len(best) < len(sites) / 10
    assert listed(options) == best
    problem = make_problem(2, options)
    assert {str(problem.map_of(Solver(problem).find(seed, Stop()))) for seed in range(4)} <= set(best)
    assert sorted(map(str, fcm_maps.generate(2, None, engine="cpsat", **options))) == best


def test_only_a_complete_listing_refutes_a_rule_with_no_model(sites):
    most = max(sites.values())
    options = {**SMALL, "rules": {"house_sites": f"{most + 1}.."}}
    solver = Solver(make_problem(2, options))
    assert solver.attempt(0, Stop(), 0.05)[:2] == (None, False)
    assert solver.find(0, Stop()) is None
    with pytest.raises(fcm_maps.NotEnoughMaps) as caught:
        next(fcm_maps.generate(2, engine="cpsat", **options))
    conflict = caught.value.conflict
    assert conflict.conditions[0].name == "house_sites"
    assert [str(each) for each in conflict.suggestions] == [f"house_sites={most}.."]
    # Were some pins dropped, the maps that they let in would have to fail too.
    kept, words = {each.name for each in conflict.conditions}, SMALL["layout"].replace("/", "-").split("-")
    for word in words:
        if word[0] not in kept and word != "_":
            code = SMALL["layout"].replace(word, word[0])
            assert not listed({**options, "layout": code})


def test_drawn_maps_obey_a_rule_with_no_model():
    for board in islice(fcm_maps.generate(2, None, engine="cpsat", seed=1, rules={"cart_links": "..18"}), 4):
        assert reference.is_balanced(str(board), 2)
        assert reference.cart_links(reference.lay_out(str(board))) <= 18


def test_an_endless_search_for_what_has_no_model_can_be_stopped():
    options, cancel = {"rules": {"house_sites": "90.."}}, threading.Event()
    with pytest.raises(fcm_maps.LimitReached):
        Solver(make_problem(2, options)).find(0, Stop(0.3))
    threading.Timer(0.3, cancel.set).start()
    with pytest.raises(fcm_maps.Cancelled):
        next(fcm_maps.generate(2, engine="cpsat", cancel=cancel, **options))


def test_a_kept_model_gives_the_same_maps_whatever_was_asked_between():
    rng, problem = random.Random(0), make_problem(2, {"exclude": "B"})
    before = Solver(problem).find(3, Stop())
    for _ in range(6):
        ranges = reference.published(2)["rules"] | {
            "houses": f"{rng.randint(3, 5)}..6",
            "drinks_per_road_system": f"..{rng.randint(3, 6)}",
            rng.choice(["airplane_reach", "houses_without_drinks"]): "..4",
        }
        other = make_problem(2, {"exclude": "B", "rules": ranges})
        assert reference.is_balanced(str(other.map_of(Solver(other).find(0, Stop()))), 2, ranges)
    assert Solver(problem).find(3, Stop()) == before


def test_a_start_that_meets_the_problem_is_the_answer_and_another_is_only_a_hint():
    problem = make_problem(2, {})
    solver = Solver(problem)
    good = solver.find(1, Stop())
    assert solver.attempt(0, Stop(), 1, good).cells == good
    bad = fcm_maps.Map.parse("A0-B0-C0/D0-E0-F0/G0-H0-I0").cells
    assert reference.is_balanced(str(problem.map_of(solver.attempt(0, Stop(), 1, bad).cells)), 2)
