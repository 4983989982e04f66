"""Shortages of tiles, which need no search."""

import itertools
import random
import subprocess
import sys
from dataclasses import replace

import pytest

import fcm_maps
from fcm_maps.core.ranges import Range
from fcm_maps.problem.conditions import TileCount
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.shortage import shortage


@pytest.mark.parametrize(
    ("players", "options", "conditions", "words"),
    [
        (5, {"exclude": "A"}, ["exclude A"], "the board needs 20 tiles, and there are only 19"),
        (5, {"exclude": "A,B,Z"}, ["exclude A"], "there are only 18 (exclude A; exclude B)"),
        (
            5,
            {"layout": "/".join(["_-_-_-_-_"] * 5), "exclude": "A"},
            [],
            "needs 25 tiles, and there are only 19 (exclude A)",
        ),
        (
            2,
            {"layout": "A-_", "include": "A,B,C"},
            ["include A", "include B", "include C"],
            "room for 2 tiles, and 3",
        ),
        (
            2,
            {"layout": "A-_", "include": "B,C"},
            ["include B", "include C", "A in row 1, column 1"],
            "room for 2 tiles",
        ),
        (5, {"among": "A,B,C=..2"}, ["among A,B,C=..2"], "needs 20 tiles, and there are only 19"),
        (
            2,
            {"among": ["A,B,C,D,E=5", "F,G,H,I,J,K=5.."]},
            ["among A,B,C,D,E=5", "among F,G,H,I,J,K=5.."],
            "10 must be",
        ),
        (
            2,
            {"among": "A,B=1..", "exclude": "A,B,C"},
            ["exclude A", "exclude B", "among A,B=1.."],
            "needs 1 tile,",
        ),
        (
            2,
            {"among": "A,B=..1", "layout": "A-B-_"},
            ["among A,B=..1", "A in row 1, column 1", "B in row 1, column 2"],
            "room for 1 tile,",
        ),
    ],
)
def test_what_is_short_is_named(players, options, conditions, words):
    conflict = shortage(make_problem(players, options))
    assert [str(each) for each in conflict.conditions] == conditions
    assert words in str(conflict)


def test_every_shortage_is_true_with_none_spare_and_none_is_missed_where_lists_nest():
    rng, plain, outcomes = random.Random(0), make_problem(2, {"layout": "_-_/_-_", "preset": "random"}), set()
    hands = list(map(set, itertools.combinations(range(7), 4)))

    def can_hold(conditions):
        return any(all(len(hand & each.tiles) in each.limits for each in conditions) for hand in hands)

    for _ in range(600):
        lists = [
            frozenset(rng.sample(range(7), rng.choice([1, 1, 2, 3, 5]))) for _ in range(rng.randint(1, 5))
        ]
        asked = [
            TileCount("among", "", str(index), tiles, Range(*sorted(rng.choices(range(len(tiles) + 1), k=2))))
            for index, tiles in enumerate(lists)
        ]
        conflict = shortage(replace(plain, pool=frozenset(range(7))).with_more(*asked))
        outcomes.add(conflict is None)
        if conflict is not None:
            named = [asked[int(each.text)] for each in conflict.conditions]
            assert not can_hold(named)
            assert all(can_hold(set(named) - {spare}) for spare in named)
        elif all(a <= b or b <= a or not a & b for a, b in itertools.combinations(lists, 2)):
            assert can_hold(asked)
    assert outcomes == {True, False}


def test_it_loads_no_solver():
    script = "import sys, fcm_maps.search.shortage; assert not {'ortools', 'numba'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0


@pytest.mark.parametrize(
    ("players", "option", "tiles", "words", "to_drop"),
    [
        (6, "exclude", "ABC", "needs 24 tiles, and there are only 22", 2),
        (6, "exclude", "AM", "only 23", 1),  # no balanced map does without M, so dropping A would not do
        (2, "include", "ABCDLMNOPQR", "room for 9 tiles, and 11 must be placed", 2),
    ],
)
def test_the_count_is_the_whole_requests_and_the_offer_mends_it(players, option, tiles, words, to_drop):
    with pytest.raises(fcm_maps.NotEnoughMaps, match=f"{words}.*there is a map without") as caught:
        next(fcm_maps.generate(players, **{option: list(tiles)}))
    dropped = {each.name for each in caught.value.conflict.to_drop}
    assert len(dropped) == to_drop
    assert next(fcm_maps.generate(players, seed=1, **{option: sorted(set(tiles) - dropped)}))


def test_nothing_is_offered_where_the_rules_would_still_fail():
    with pytest.raises(fcm_maps.NotEnoughMaps) as caught:
        next(fcm_maps.generate(5, exclude="A,B", rules={"houses": 30}))
    assert caught.value.conflict.to_drop == ()
