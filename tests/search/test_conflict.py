"""Explanations of why no map exists."""

import json
import random
import threading
from itertools import compress

import numpy as np
import pytest

from fcm_maps import Map, NotEnoughMaps, generate
from fcm_maps.core.errors import Cancelled, LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.problem.conditions import CellHolds
from fcm_maps.problem.problem import make_problem, unmet
from fcm_maps.search import budgets
from fcm_maps.search import conflict as core
from fcm_maps.search.conflict import explain
from tests.support import reference
from tests.support.solving import Solver

EXAMPLE = {"houses": 9, "drinks": "5..7", "road_systems": "1.."}


def named(conflict):
    return [str(condition) for condition in conflict.conditions]


def find(players, **options):
    problem = make_problem(players, options)
    cells = Solver(problem).find(0, Stop())
    return cells and str(problem.map_of(cells))


def test_only_the_rules_that_conflict_are_named_with_the_nearest_ranges():
    conflict = explain(make_problem(2, {"preset": "random", "rules": EXAMPLE}), Stop())
    assert named(conflict) == ["houses=9", "drinks=5..7"]
    assert conflict.minimal
    assert "road_systems" not in str(conflict)
    assert [str(each) for each in conflict.suggestions] == ["houses=7..9", "drinks=1..7"]
    for rule, nearer in ("houses", "8..9"), ("drinks", "2..7"):
        assert find(2, preset="random", rules=EXAMPLE | {rule: nearer}) is None
    assert json.loads(json.dumps(conflict.to_dict()))["suggestions"][0] == {"rule": "houses", "range": "7..9"}


@pytest.mark.parametrize(
    ("players", "changes"),
    [(2, {"road_systems": 1}), (2, {"neighborhoods": 60}), (3, {"house_share_per_neighborhood": "..10.5"})],
)
def test_no_rule_is_spare_and_every_suggestion_has_a_map(players, changes):
    ranges = reference.published(players)["rules"] | changes
    conflict = explain(make_problem(players, {"rules": changes}), Stop())
    core = {condition.name: ranges[condition.name] for condition in conflict.conditions}
    assert conflict.minimal
    assert find(players, preset="random", rules=core) is None
    for spare in core:
        rest = {name: limits for name, limits in core.items() if name != spare}
        assert reference.is_balanced(find(players, preset="random", rules=rest), players, rest)
    assert conflict.suggestions
    for suggestion in conflict.suggestions:
        whole = ranges | {suggestion.rule: str(suggestion.range)}
        assert reference.is_balanced(find(players, rules=whole), players, whole)


@pytest.mark.parametrize(
    "options",
    [
        {"rules": {"road_systems": 1}},
        {"layout": "D0-K0-_/_-_-_/_-_-N", "include": "M", "exclude": "T"},
        {"include": "M,N,O,P,S"},
    ],
)
def test_a_conflict_built_from_the_bottom_up_has_none_spare(options, tune, monkeypatch):
    tune(DROPPING=0)
    monkeypatch.setattr("fcm_maps.cpsat.small.small_conflict", lambda *_: None)
    problem = make_problem(2, options)
    found = core.ConflictShrinker(problem, Stop())
    found.shrink()
    assert found.minimal
    assert Solver(problem.with_only(found.core)).find(0, Stop()) is None
    for spare in found.core:
        assert Solver(problem.with_only(set(found.core) - {spare})).find(0, Stop())


def test_a_question_may_be_answered_by_a_listing_of_many_maps(monkeypatch):
    monkeypatch.setattr(budgets, "question", lambda *_: budgets.Budget(listing=budgets.QUICK_LISTING.work))
    rules = {"house_sites": "90..", "cart_links": "..30"}
    problem = make_problem(2, {"layout": "A-_", "preset": "random", "rules": rules})
    found = core.ConflictShrinker(problem, Stop())
    found.shrink()
    assert [str(each) for each in found.core] == ["house_sites=90.."]


@pytest.mark.slow
def test_a_hard_proof_has_none_spare_either():
    found = core.ConflictShrinker(make_problem(2, {"rules": {"neighborhoods": 17}}), Stop())
    found.shrink()
    assert found.minimal
    assert len(found.core) < 6


def test_a_map_fails_a_condition_exactly_when_the_reference_says_so():
    problem = make_problem(2, {"layout": "Z2-A1-B/_-_-_/_-_-_", "include": "C", "exclude": "D"})
    rng, published, seen = random.Random(0), reference.published(2), set()
    for _ in range(60):
        start = [f"{name}{rng.randrange(4)}" for name in rng.choice(["ZAB", "ZAB", "BZA"])]
        code = "-".join(start) + "/" + reference.deal(rng, 2, 3, reference.BASE[2:])
        expected = set(reference.violations(reference.measure(code), published["rules"], published["sizes"]))
        holds = {"Z": start[0] in ("Z0", "Z2"), "A": start[1] == "A1", "B": "B" in start[2]}
        holds |= {"C": "C" in code, "D": "D" not in code}
        expected |= {name for name, held in holds.items() if not held}
        (failed,) = unmet(problem, np.array([Map.parse(code).cells], np.int16))
        assert {each.name for each in compress(problem.conditions, failed)} == expected
        seen |= holds.items()
    assert len(seen) == 10


def test_no_full_stop_runs_into_an_open_range():
    message = str(explain(make_problem(2, {"rules": {"drinks_of_each_type": "5.."}}), Stop()))
    assert "drinks_of_each_type=5.. (there is a map with drinks_of_each_type=2..)" in message


def test_no_suggestion_when_one_range_cannot_end_every_conflict():
    conflict = explain(make_problem(2, {"rules": {"houses": 30, "drinks": 40}}), Stop())
    assert len(conflict.conditions) == 1
    assert conflict.suggestions == ()


def test_tiles_and_cells_are_named():
    options = {
        "preset": "random",
        "rules": {"houses": "..1"},
        "layout": "A2-_-_/_-N-_/_-_-_",
        "include": "B,O",
    }
    conflict = explain(make_problem(None, options | {"exclude": "T"}), Stop())
    assert named(conflict) == ["houses=..1", "include B", "A2 in row 1, column 1"]
    conflict = explain(make_problem(4, {"exclude": "N,O,P,A"}), Stop())
    rule, *tiles = named(conflict)
    assert rule in ("drinks_of_each_type=3..", "houses=8..9")  # either conflicts with the tiles that are left
    assert tiles == ["exclude N", "exclude O", "exclude P"]


def test_a_restriction_is_named_in_its_own_words():
    restrictions = (
        CellHolds("start", "", "a start here", 0, frozenset({0})),
        CellHolds("start", "", "spare", 1, frozenset(range(80))),
    )
    problem = make_problem(2, {"exclude": "A"}).with_more(*restrictions)
    assert named(explain(problem, Stop())) == ["exclude A", "a start here"]


def test_too_few_tiles():
    assert "needs 20 tiles" in explain(make_problem(5, {"exclude": "A"}), Stop()).shortage


def test_the_time_limit_keeps_the_proof_but_cancelling_ends_all():
    class Expired(Stop):
        def check(self):
            raise LimitReached

    problem = make_problem(2, {"preset": "random", "rules": EXAMPLE})
    conflict = explain(problem, Expired())
    assert len(conflict.conditions) == 3
    assert not conflict.minimal
    assert "may be spare" in str(conflict)
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        explain(problem, Stop(cancel=cancel))


def test_a_conflict_with_a_rule_that_has_no_model_is_shrunk_by_listing():
    with pytest.raises(NotEnoughMaps) as ended:
        next(generate(layout="K3-C0-D2/G2-_-M1/R3-F2-_", fair="97..103"))
    assert ended.value.conflict.minimal
    assert {each.kind for each in ended.value.conflict.conditions} == {"layout", "fair"}
