"""Bounds, a second goal and trade-offs, against brute force."""

import csv
import io
import json

import pytest

import fcm_maps
from fcm_maps import best
from tests.search.listings import TWO_FREE, balanced_completions, values
from tests.support import reference

PAIRS = [
    ("maximize", "house_sites", "minimize", "cart_links"),
    ("minimize", "neighborhoods", "maximize", "house_sites"),
    ("maximize", "road_systems", "minimize", "drink_share_per_road_system"),
    ("minimize", "house_share_per_road_system", "maximize", "airplane_reach"),
    ("maximize", "drinks_per_road_system", "minimize", "drinks_per_road_system"),
]


def merit(code, way, name):
    seen = values(str(code))[name]
    return round(float(min(seen) if way == "maximize" else -max(seen)), 6)


def merits(code, pair):
    return merit(code, *pair[:2]), merit(code, *pair[2:])


def unbeaten(points):
    beaten = {a for a in points for b in points if a != b and a[0] <= b[0] and a[1] <= b[1]}
    return sorted(points - beaten, reverse=True)


def keywords(pair):
    return {pair[0]: pair[1], f"then_{pair[2]}": pair[3], "layout": TWO_FREE, "seed": 1}


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
@pytest.mark.parametrize("pair", PAIRS)
def test_two_goals_give_what_brute_force_does(pair, engine):
    every = {merits(code, pair) for code in balanced_completions(TWO_FREE)}
    (top,) = best(**keywords(pair), engine=engine)
    assert (merits(top, pair), top.proved, top.bound) == (max(every), True, top.value)
    assert (top.value, top.then_value) == pytest.approx(tuple(map(abs, max(every))))
    front = best(**keywords(pair), engine=engine, trade_off=True)
    assert [merits(each, pair) for each in front] == unbeaten(every)
    assert all(each.proved for each in front)


@pytest.mark.parametrize("pair", PAIRS[:2])
@pytest.mark.parametrize("which", [0, 1])
def test_either_goal_may_be_a_function(pair, which):
    every, asked = {merits(code, pair) for code in balanced_completions(TWO_FREE)}, keywords(pair)
    key = list(asked)[which]
    asked[key] = lambda board, name=asked[key]: values(str(board))[name][0]
    for engine in "auto", "anneal":
        (top,) = best(**asked, engine=engine, effort=0.05)
        assert (merits(top, pair), top.proved) == (max(every), False)
        assert (top.bound is None) == (which == 0 or (engine == "anneal" and pair[0] == "maximize"))
        front = best(**asked, engine=engine, effort=0.05, trade_off=True)
        assert [merits(each, pair) for each in front] == unbeaten(every)


@pytest.mark.parametrize("pair", PAIRS[:2])
def test_a_refused_map_is_not_written_and_stops_a_proof(pair):
    codes = balanced_completions(TWO_FREE)
    top = max(merits(code, pair) for code in codes)
    tops = [code for code in codes if merits(code, pair) == top]
    rest = {merits(code, pair) for code in codes} - {top}
    for refusal in {"avoid": tops}, {"where": lambda board: str(board) not in tops}:
        (found,) = best(**keywords(pair), **refusal)
        assert (merits(found, pair), found.proved, found.bound) == (max(rest), False, abs(top[0]))
        assert [merits(each, pair) for each in best(**keywords(pair), **refusal, trade_off=True)] == unbeaten(
            rest
        )


def test_on_an_open_board_the_second_goal_only_breaks_ties():
    (found,) = best(2, maximize="houses", then_minimize="road_systems", seed=1)
    assert (found.value, found.proved) == (6, True)
    assert reference.is_balanced(str(found), 2)
    assert values(str(found))["road_systems"] == [found.then_value]
    assert fcm_maps.count(2, rules={"houses": 6, "road_systems": f"..{found.then_value - 1}"}).maps == 0


def test_an_unproved_best_has_a_bound_that_holds():
    (found,) = best(4, maximize="road_systems", rules={"road_systems": ".."}, seed=1, effort=0.001)
    assert not found.proved
    assert found.value < found.bound < 99
    assert found.bound >= 9  # a map has that many


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"trade_off": True}, "needs a second goal"),
        ({"then_maximize": "beer", "then_minimize": "soda"}, "one second goal"),
        ({"then_maximize": "beer", "trade_off": True, "count": 2}, "no count"),
        ({"then_maximize": "bear"}, "beer"),
    ],
)
def test_bad_goals_are_refused(asked, cause):
    with pytest.raises(fcm_maps.InputError, match=cause):
        best(2, maximize="houses", **asked)


def test_the_command(cli, tmp_path):
    words = "best", "--from", TWO_FREE, "--maximize", "house_sites", "--then-minimize", "cart_links"
    front = unbeaten({merits(code, PAIRS[0]) for code in balanced_completions(TWO_FREE)})
    scores = json.loads(cli(*words, "--trade-off", "--format", "json").stdout)
    assert [(each["value"], -each["then_value"]) for each in scores] == front
    assert {each["bound"] for each in scores} == {front[0][0]}
    header, row = csv.reader(io.StringIO(cli(*words, "--format", "csv", "--measure", "cart_links").stdout))
    assert header[-5:] == ["value", "proved", "cart_links", "bound", "then_value"]
    assert (int(row[-5]), -int(row[-1])) == front[0]
    assert cli(*words, "--trade-off", "-o", tmp_path / "front.svg").exit_code == 0
    assert "cart_links (less is better)" in (tmp_path / "front.svg").read_text()


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
def test_given_starts_are_tried_on_a_listed_map_every_way_up(engine):
    asked = {"preset": "random", "at": [(1, 3), (1, 8)]}

    def fairest(boards):
        return max(
            fcm_maps.score(each, 2, measures="fairness", **asked).measures["fairness"] or 0 for each in boards
        )

    (found,) = best(2, layout="_-_", only="L,R", maximize="fairness", engine=engine, seed=3, **asked)
    assert (found.value, found.proved) == (fairest(reference.completions("_-_", "LR")), True)
    assert found.value > fairest(fcm_maps.generate(2, None, layout="_-_", only="L,R", **asked))
