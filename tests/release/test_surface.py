"""A program written against a release keeps working."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

import fcm_maps
from tests.release import surface
from tests.release.compare import DEMANDS, breaks, shape
from tests.release.library import BOARD, TILES

RECORDS = {
    path.parent.name: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).parent.glob("*/surface.json"))
}
JUDGING = {"preset": "random", "rules": {"houses": "1.."}, "ketchup": True, "tiles": TILES}
DEALING = JUDGING | {"layout": "Mall1-_-_/_-_-_/_-_-_", "include": ["U"], "exclude": "A,B"}
CUSTOM = "Mall1-C0-D2/G2-N0-M1/R3-F2-U1"


@pytest.mark.parametrize(("release", "part"), [(name, part) for name in RECORDS for part in RECORDS[name]])
def test_nothing_that_a_release_offered_is_lost(release, part):
    lost = list(breaks(RECORDS[release][part], surface.describe(part), part))
    assert not lost, "\n".join(lost)


def test_the_options_for_judging_take_effect():
    cells = np.array([fcm_maps.Map.parse(CUSTOM, TILES).cells])
    assert not fcm_maps.score(CUSTOM, tiles=TILES).balanced
    assert fcm_maps.score(CUSTOM, **JUDGING).balanced
    assert fcm_maps.score_many(cells, **JUDGING).balanced.all()
    assert [(rule.name, str(limits)) for rule, limits in fcm_maps.rules_for(2, **JUDGING).binding()] == [
        ("houses", "1..")
    ]
    assert fcm_maps.repair(CUSTOM, **JUDGING).steps == ()
    assert len(fcm_maps.place_starts(CUSTOM, **JUDGING).starts) == 2
    assert "Mall" in fcm_maps.draw(CUSTOM, **JUDGING).svg()
    assert "Mall" in fcm_maps.setup_sheets([CUSTOM, BOARD], **JUDGING)


def test_the_options_for_dealing_take_effect():
    boards = [
        *fcm_maps.generate(2, 5, seed=1, **DEALING),
        *fcm_maps.make_series(2, 2, seed=1, **DEALING).maps,
    ]
    assert len(boards) == 7
    for board in boards:
        names = [cell[:-1] for cell in str(board).replace("/", "-").split("-")]
        assert str(board).startswith("Mall1-")
        assert "U" in names
        assert not {"A", "B"} & set(names)
    assert fcm_maps.deal_stats(2, 500, seed=1, **DEALING).balanced == 500


def test_the_conditions_on_tiles_and_on_difference_take_effect():
    asked = {
        "preset": "random",
        "among": {"X,Y": "1.."},
        "together": ["A,B"],
        "apart": "C,D",
        "include": "C,D",
    }
    varied = asked | {"seed": 1, "avoid": [BOARD], "differ": 8}
    boards = [
        *fcm_maps.generate(2, 3, where=lambda board: "K" in str(board), tries=500, threads=1, **varied),
        *fcm_maps.make_series(2, 2, **varied).maps,
        *fcm_maps.make_deck(players=2, count=2, **varied).piles[0].maps,
        fcm_maps.best(2, maximize="beer", effort=0.01, **varied)[0].map,
    ]
    assert all("K" in str(board) for board in boards[:3])
    for board in boards:
        place = {cell[0]: divmod(index, 3) for index, cell in enumerate(re.split("[-/]", str(board)))}
        assert place.keys() & {"X", "Y"}
        assert math.dist(place["A"], place["B"]) == 1 < math.dist(place["C"], place["D"])
        assert sum(str(board)[at] != BOARD[at] for at in range(0, len(BOARD), 3)) >= 8
    last_free = {"layout": BOARD[:-2] + "_", "preset": "random"}
    assert fcm_maps.count(**last_free, include="A").maps == 4
    assert fcm_maps.count(**last_free, among={"A,B": "1.."}).maps == 8


OLD = {"order": ["a", "b"], "defaults": {"a": 1}, DEMANDS: ["b"]}


@pytest.mark.parametrize(
    "change",
    [
        {"order": ["a"]},
        {"order": ["b", "a"]},
        {"order": ["a", "new", "b"]},
        {"defaults": {}},
        {"defaults": {"a": 2}},
        {"defaults": {"a": True}},
        {"defaults": None},
        {DEMANDS: ["a", "b"]},
    ],
)
def test_a_removal_a_reordering_or_a_new_demand_is_a_break(change):
    assert list(breaks(OLD, OLD | change))


def test_an_addition_is_no_break():
    assert not list(
        breaks(OLD, {"order": ["a", "b", "c"], "defaults": {"c": 0, "a": 1}, DEMANDS: [], "new": 1})
    )


def test_a_field_that_changes_its_type_is_a_break():
    assert list(breaks(shape([{"a": 1}]), shape([{"a": "1"}]))) == ["/$[].a/number is gone"]


def test_a_name_that_is_withdrawn_is_noticed(monkeypatch):
    monkeypatch.setattr(fcm_maps, "__all__", [name for name in fcm_maps.__all__ if name != "to_obg"])
    assert list(breaks(RECORDS["1.0.0"]["names"], surface.describe("names"))) == ["/to_obg is gone"]
