"""The six measures of the draft, with and without given starts, and rules on them that no map can meet."""

import json
import random

import numpy as np
import pytest

import fcm_maps
from fcm_maps import InputError, Map, NotEnoughMaps, generate, place_starts, rules_for, score, score_many
from fcm_maps.formats.play_text import contest_lines, play_lines
from fcm_maps.play.fair import with_fair_starts
from fcm_maps.play.forecast import Seats
from fcm_maps.problem.problem import make_problem, meets, misses
from tests.play.test_starts import CODE, small_towns
from tests.support import reference
from tests.support.play_reference import DRAFT_MEASURES, Town, draft_measures
from tests.support.reference import BOARDS

SIX = ("fairness", *DRAFT_MEASURES)
LIVELY = {"unreached_houses": 0, "lone_seats": 0, "seat_drinks": "1.."}
AT = [(1, 6), (13, 8)]


def balanced(players, count):
    return np.concatenate(list(generate(players, count, seed=3).arrays()))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_values_are_the_references_with_and_without_given_starts(players):
    rng = random.Random(players)
    code = reference.deal(rng, *BOARDS[players], reference.OFFICIAL, holes=players % 2)
    for at in [], rng.sample(Town(code).entrances, 1):
        assert score(code, measures=SIX, at=at).measures == draft_measures(code, players, given=at)


def test_values_on_cramped_maps_of_made_up_tiles(tmp_path):
    rng, nulls = random.Random(1), set()
    for board, town in small_towns(5, tmp_path, 40):
        at = [(rng.randrange(10), rng.randrange(10))] if rng.random() < 0.2 else []
        expected = draft_measures(str(board), 3, town.grids, at)
        assert score(board, 3, measures=SIX, at=at).measures == expected, board
        nulls.add(expected["lone_seats"] is None)
    assert nulls == {False, True}


def test_a_value_does_not_depend_on_what_else_is_asked():
    maps = balanced(3, 200)
    together = score_many(maps, measures=SIX)
    for name in SIX:
        assert (score_many(maps[::-1], measures=[name])[name][::-1] == together[name]).all()


def test_all_conditions_on_the_draft_share_one_and_stop_at_the_first_style_that_fails():
    maps = balanced(4, 300)
    scored = score_many(maps, rules=LIVELY, measures=SIX)
    problem = with_fair_starts(make_problem(4, {"rules": LIVELY | {"fairness": "70.."}}), "75..125")
    plugins = problem.plugins(problem.conditions)
    (forecast,) = {question.forecast for question in plugins.settings}
    seats, drafts = Seats(maps.reshape(-1, 16), 4, problem.tiles, problem.rules), []
    for row, lively, fairness, holds in zip(
        maps, scored.balanced, scored.fairness, seats.holds(fcm_maps.Range(75, 125)), strict=True
    ):
        assert meets(problem, row.reshape(1, -1))[0] == (lively and fairness >= 70 and holds)
        drafts.append(int(forecast.state["drafts"]))
        assert lively or drafts[-1] == 1
    assert set(drafts) == {1, 2, 3}
    assert problem.cost == with_fair_starts(make_problem(4, {}), True).cost


def test_each_poor_seat_adds_to_a_miss():
    maps = balanced(4, 300).reshape(-1, 16)
    problem = make_problem(4, {"rules": {"seat_drinks": "3.."}})
    sources = Seats(maps, 4, problem.tiles, problem.rules).drafted["sources"][:, :4].astype(int)
    assert (misses(problem, maps) == np.maximum(3 - sources, 0).sum(axis=1)).all()


@pytest.mark.parametrize(("players", "percent"), [(2, 27), (3, 29), (4, 51), (5, 61), (6, 33)])
def test_the_share_of_lively_maps_is_that_of_an_independent_count_of_200(players, percent):
    assert abs(100 * score_many(balanced(players, 2000), rules=LIVELY).balanced.mean() - percent) < 9


@pytest.mark.parametrize(
    "rules", [LIVELY, {"contested_houses": "4.."}, {"seat_drink_kinds": 3}, {"lone_seats": 2}], ids=str
)
@pytest.mark.parametrize("at", [[], [(1, 6)]])
def test_searches_keep_rules_on_the_draft(rules, at):
    for board in generate(2, 3, seed=1, rules=rules, at=at):
        values = draft_measures(str(board), 2, given=at)
        assert all(values[name] in fcm_maps.Range.parse(limits) for name, limits in rules.items())


def test_given_starts_hold_for_a_goal_a_rule_and_a_measure(cli):
    (found,) = fcm_maps.best(2, maximize="fairness", at=AT, seed=1, effort=0.05)
    code, words = str(found.map), ["--at", "1,6", "--at", "13,8"]
    assert found.value == draft_measures(code, 2, given=AT)["fairness"] == place_starts(code, at=AT).fairness
    scored = json.loads(cli("score", code, *words, "--measure", "fairness", "--format", "jsonl").stdout)
    assert scored["measures"] == {"fairness": found.value}
    assert cli("check", code, *words, "--rule", f"fairness={found.value}..").exit_code == 0
    assert cli("check", code, *words, "--rule", f"fairness=..{found.value - 1}").exit_code == 1
    assert score(code, measures="fairness", rules=rules_for(2, at=AT)).measures == scored["measures"]


def test_a_count_with_given_starts_is_that_of_every_completion():
    layout, at = "K3-C0-D2/G2-N0-M1/R3-F-_", [(11, 5)]
    cells = [Map.parse(code).cells for code in reference.completions(layout)]
    options = {"preset": "random", "rules": {"fairness": "60.."}}
    fair = int(score_many(cells, at=at, **options).balanced.sum())
    assert 0 < fair != score_many(cells, **options).balanced.sum()
    assert fcm_maps.count(layout=layout, at=at, **options).maps == fair


def test_the_count_of_lively_maps_is_their_share_of_the_balanced_ones():
    share = score_many(balanced(2, 2000), rules=LIVELY).balanced.mean()
    every, lively = (fcm_maps.count(2, rules=rules, seed=2, threads=1) for rules in ({}, LIVELY))
    assert lively.maps == pytest.approx(share * every.maps, rel=0.25)


def test_rules_that_share_a_draft_put_one_step_before_the_balanced_maps():
    deals = np.array([Map.parse(reference.deal(random.Random(seed), 3, 3)).cells for seed in range(9)])
    one, three = (make_problem(2, {"rules": rules}) for rules in ({"lone_seats": 0}, LIVELY))
    assert (misses(one, deals) == misses(three, deals)).all()


def test_none_stands_for_no_given_starts():
    assert place_starts(CODE, at=None) == place_starts(CODE)
    assert fcm_maps.rate_spots(CODE, at=None) == fcm_maps.rate_spots(CODE)
    assert list(generate(2, 2, seed=1, at=None)) == list(generate(2, 2, seed=1))


def test_a_start_off_the_board_is_bad_input_and_one_on_a_road_has_no_value():
    with pytest.raises(InputError, match="15,0 is off the board"):
        score(CODE, at=[(15, 0)])
    assert score(CODE, at=[(7, 1)], measures=SIX).measures == dict.fromkeys(SIX)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--fair 120..130", "must include 100"),
        ("--fair ..99.9", "must include 100"),
        ("--rule fairness=101..", "cannot be above 100"),
        ("--rule lone_seats=5..", "cannot be above 4"),
        ("--rule lone_seats=3", "all but one"),
        ("--rule seat_drink_kinds=4", "cannot be above 3"),
        ("--rule contested_houses=0 --rule lone_seats=0", "every seat is lone"),
        ("--rule contested_houses=1.. --rule lone_seats=4", "two seats"),
        (
            "--rule contested_houses=7.. --rule unreached_houses=7..",
            "11 houses (unreached_houses=7..; contested_houses=7..)",
        ),
        ("--rule seat_drinks=20..", "drinks"),
        ("--rule seat_drinks=0 --rule seat_drink_kinds=1..", "reaches a source"),
        ("--rule seat_drinks=1.. --rule seat_drink_kinds=0", "reaches a kind"),
        ("--fair 95..105 --rule fairness=..80", "at least 90"),
        ("--rule cart_links=59..", "cannot be above 58"),
        ("--rule house_sites=900..", "cannot be above"),
        ("--from _-_-_ --fair", "a tile each"),
        ("-p 5 --rule asymmetry=0", "pairs with the same roads"),
        ("--rule asymmetry=0 --exclude A,D", "the 18 tiles make only 7 pairs"),
    ],
)
def test_what_no_map_can_meet_is_said_without_a_search(cli, words, reason):
    result = cli("generate", *["-p", "4"] * ("-p" not in words), *words.split(), "--time-limit", 5)
    assert (result.exit_code, result.stdout) == (3, "")
    assert reason in result.stderr


def test_every_search_says_so():
    rules = {"fairness": "101.."}
    assert fcm_maps.count(4, rules=rules).maps == 0
    for search in (
        lambda: fcm_maps.best(4, maximize="houses", rules=rules),
        lambda: fcm_maps.repair(CODE, rules=rules),
        lambda: list(generate(4, engine="anneal", fair="101..")),
        lambda: list(generate(4, engine="cpsat", fair="101..")),
    ):
        with pytest.raises(NotEnoughMaps, match="100"):
            search()


def test_a_batch_tells_the_same_contests_and_drinks_as_one_map():
    maps = balanced(4, 20).reshape(-1, 16)
    seats = Seats(maps, 4, fcm_maps.load_tiles(None), rules_for(4))
    for index, cells in enumerate(maps.tolist()):
        board = Map(4, tuple(cells), fcm_maps.load_tiles(None))
        found = place_starts(board, draft=True)
        assert seats.contested(index, board) == tuple(h._replace(distance=None) for h in found.contested)
        assert seats.drink_kinds(index) == [start.drink_kinds for start in found.starts]


def test_the_words_name_the_houses_the_rivals_and_the_drinks(cli):
    def house(number, *players):
        return fcm_maps.House(number, ((0, 0),), 0, players)

    assert contest_lines([house("18", 1, 3), house("2", 1, 3), house("7", 1, 2, 3)], 4) == [
        "Players 1, 2 and 3 fight over house 7.",
        "Players 1 and 3 fight over houses 2 and 18.",
        "Player 4 has no rival.",
    ]
    apart = "F2-A2-P3/N0-M1-L2/Q3-B3-H2"
    lines = play_lines(place_starts(apart, draft=True))
    assert lines[0] == "No house is fought over."
    assert "\n".join(lines) in cli("starts", apart, "--draft").stdout
    assert "No house is fought over" in fcm_maps.draw(apart, starts=place_starts(apart, draft=True)).svg()
