import random

import numpy as np
import pytest

from fcm_maps import InputError, Map, Range, generate, rules_for, score
from fcm_maps.play.fair import read_band, with_fair_starts
from fcm_maps.play.forecast import Seats
from fcm_maps.play.starts import place_starts
from fcm_maps.problem.problem import make_problem, unmet
from tests.support import play_reference, reference
from tests.support.play_reference import Town, write_tiles
from tests.support.reference import BOARDS


def cells_of(boards):
    return np.array([board.cells for board in boards], np.int16)


def seats_of(boards, players):
    return Seats(cells_of(boards), boards[0].columns, boards[0].tiles, rules_for(players))


def mask_of(boards, players, band):
    return seats_of(boards, players).holds(read_band(band, players)).tolist()


def in_band(board, band, at=()):
    seats = Town(str(board)).seats(len(place_starts(board, draft=True).starts), at)
    return all(band[0] <= round(percent, 1) <= band[1] for style in seats for percent in style)


def fairness_of(board, players):
    """As a rule sees it."""
    (violation,) = score(board, players, preset="random", rules={"fairness": "101.."}).violations
    return violation.value


@pytest.mark.parametrize("players", BOARDS)
def test_fairness_is_the_references(players):
    rng = random.Random(players)
    for _ in range(2):
        code = reference.deal(rng, *BOARDS[players], reference.OFFICIAL, holes=rng.randrange(2))
        assert fairness_of(code, players) == play_reference.fairness(code, players)


@pytest.mark.parametrize("players", BOARDS)
def test_a_batch_has_each_maps_draft_whichever_way_it_faces(players):
    rng = random.Random(players)
    boards = [
        Map.parse(reference.deal(rng, *BOARDS[players], reference.OFFICIAL, holes=rng.randrange(3)))
        for _ in range(30)
    ]
    upright = seats_of(boards, players)
    for _ in range(4):
        boards = [board.turned() for board in boards]
        seats, drafts = seats_of(boards, players), [place_starts(board, draft=True) for board in boards]
        assert (seats.percents == upright.percents).all()
        assert (seats.percents == [draft.draft for draft in drafts]).all()
        assert (seats.entrances == [[start.entrance for start in draft.starts] for draft in drafts]).all()
        assert (seats.corners == [[start.squares[0] for start in draft.starts] for draft in drafts]).all()
        assert seats.fairness.tolist() == [fairness_of(board, players) for board in boards]


def test_the_condition_and_the_batch_agree_and_the_fault_names_its_style():
    boards, band = list(generate(3, 300, seed=2)), Range.parse("80.5..120")
    seats, problem = seats_of(boards, 3), with_fair_starts(make_problem(3, {}), band)
    assert (seats.holds(band) == ~unmet(problem, cells_of(boards)).any(axis=1)).all()
    faults = [seats.fault(index, band) for index in range(len(boards))]
    assert {fault and fault.split()[2] for fault in faults} == {None, "usual", "short", "long"}
    for fault, percents in zip(faults, seats.percents, strict=True):
        outside = ((percents < 80.5) | (percents > 120)).any(axis=1)
        assert (
            fault.split()[2] == ["usual", "short", "long"][outside.argmax()] if fault else not outside.any()
        )


def test_a_lopsided_map_is_flagged_and_a_symmetric_one_is_not(tmp_path):
    rich, poor = "HH#.. HH#.. SB#.. HH#.. HH#L.", "HH#.. HH#.. PB#.. PP#PP PP#PP"
    write_tiles(tmp_path / "t.toml", {"rich": rich, "twin": rich, "poor": poor})
    boards = [Map.parse(code, tmp_path / "t.toml") for code in ("rich0-.-twin2", "rich0-.-poor2")]
    assert mask_of(boards, 2, True) == mask_of(boards, 2, "80..125") == [True, False]
    assert mask_of(boards, 3, "..") == [False, False]  # no room
    assert [fairness_of(boards[0], players) for players in (2, 3)] == [100, None]


@pytest.mark.parametrize("players", BOARDS)
def test_about_a_quarter_of_balanced_maps_pass_the_default_band(players):
    assert 0.19 < np.mean(mask_of(list(generate(players, 2000, seed=5)), players, True)) < 0.31


def test_generated_maps_are_balanced_and_fair():
    for board in generate(3, 4, seed=1, fair="92..108"):
        assert reference.is_balanced(str(board), 3)
        assert in_band(board, (92, 108))


@pytest.mark.parametrize("at", [[(1, 1)], [(1, 1), (13, 13)], [(4, 4), (9, 10)]])
def test_maps_are_built_around_given_starts(at):
    for board in generate(2, 5, seed=1, at=at):
        assert reference.is_balanced(str(board), 2)
        assert Town(str(board)).fits(at, 2)
    assert all(in_band(board, (90, 110), at) for board in generate(2, 2, seed=1, at=at, fair="90..110"))


@pytest.mark.parametrize("at", [[(1, 6)], [(4, 6), (6, 4)], [(1, 5)], [(3, 9), (6, 3)]])
def test_the_narrowed_search_keeps_exactly_the_maps_that_suit_the_starts(at):
    layout = "G-_/Q-O1"
    problem = with_fair_starts(make_problem(3, {"layout": layout, "preset": "random", "at": at}), None)
    boards = [Map.parse(code) for code in random.Random(1).sample(list(reference.completions(layout)), 150)]
    mask = ~unmet(problem, cells_of(boards)).any(axis=1)
    for board, passed in zip(boards, mask, strict=True):
        town = Town(str(board))
        assert passed == (set(at) <= set(town.entrances) and town.fits(at, 3))
    assert mask.any()
    assert len(problem.choices[1]) < 4 * 17


def test_no_condition_is_added_if_none_is_asked_for():
    problem = make_problem(2, {})
    assert with_fair_starts(problem, False) == with_fair_starts(problem, None) == problem
    assert read_band("50..200", 2) == Range(50, 200)


@pytest.mark.parametrize(
    ("fair", "at", "words"),
    [
        ("high", None, "fair: 'high' is not a range"),
        (None, [(1, 15)], "off the board"),
        (None, [(1, 1), (3, 3)], "on one tile"),
        (None, [(1, 1), (1, 6), (1, 11)], "more starts"),
        (None, [(11, 11)], "in a hole"),
        (None, [(0, 0)], "no space"),
        (None, [(0, 4), (0, 5)], "too close"),
    ],
)
def test_bad_requests_are_named(fair, at, words):
    with pytest.raises(InputError, match=words):
        with_fair_starts(make_problem(2, {"layout": "_-_-_/_-_-_/_-_-.", "at": at}), fair)
