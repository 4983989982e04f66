import itertools
import random

import numpy as np
import pytest

from fcm_maps import InputError, Map, NotEnoughMaps, best_route, load_tiles, rank_routes, rules_for
from fcm_maps.core.stop import Stop
from fcm_maps.play.results import NoRoom
from fcm_maps.play.starts import find_starts, place_starts, rate_spots
from tests.support import custom_tiles, reference
from tests.support.play_reference import Town, is_close, write_tiles
from tests.support.reference import BOARDS, tile_of

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


def small_towns(seed, tmp_path, count):
    """(map, its Town) on small boards of custom tiles with holes, where room is often short."""
    rng = random.Random(seed)
    grids = custom_tiles.write_random_tiles(rng, tmp_path / "t.toml") | {
        n: reference.GRIDS[n] for n in "CGMPX"
    }
    tiles = load_tiles(tmp_path / "t.toml")
    for _ in range(count):
        code = reference.deal(rng, 2, rng.randint(2, 3), grids, holes=rng.randrange(2))
        yield Map.parse(code, tiles), Town(code, grids)


def percents(found):
    return [start.percent_of_mean for start in found.starts]


@pytest.mark.parametrize("players", BOARDS)
def test_starts_are_legal_and_rightly_forecast(players):
    rng = random.Random(players)
    for _ in range(4):
        code = reference.deal(rng, *BOARDS[players], reference.OFFICIAL)
        town = Town(code)
        for draft in (False, True):
            found = place_starts(code, draft=draft)
            chosen = town.check_starts(found.to_dict(), players)
            assert found.proved
            assert percents(place_starts(code, at=chosen)) == percents(found)


def test_no_room_is_claimed_exactly_when_there_is_none(tmp_path):
    verdicts = set()
    for (board, town), players in zip(
        small_towns(1, tmp_path, 150), itertools.cycle([2, 3, 4]), strict=False
    ):
        verdicts.add(fits := town.fits([], players))
        for draft in (False, True):
            if fits:
                town.check_starts(place_starts(board, players, draft=draft).to_dict(), players)
            else:
                with pytest.raises(NoRoom, match=f"no room for {players} restaurants"):
                    place_starts(board, players, draft=draft)
    assert verdicts == {False, True}
    assert issubclass(NoRoom, NotEnoughMaps)


def test_each_pick_of_a_draft_is_the_best_that_leaves_room(tmp_path):
    rng = random.Random(2)
    codes = [reference.deal(rng, *shape, reference.OFFICIAL) for shape in [(3, 4), (4, 3), (3, 3)]]
    for board, town in [*small_towns(2, tmp_path, 50), *((code, Town(code)) for code in codes)]:
        if seats := town.seats(3):
            found = place_starts(board, 3, draft=True)
            assert [start.entrance for start in found.starts] == town.draft(3), board
            assert np.array(found.draft) == pytest.approx(np.array(seats), abs=0.0501)
            assert list(found.draft.usual) == percents(found)


def test_a_draft_passes_over_a_spot_that_would_shut_someone_out(tmp_path):
    # The east tile's only restaurant needs the squares of the west tile's best one, at 3,4.
    grids = {"west": "..#PP ..PPP PHB## PPPP. PPPP.", "east": "PPPPP PPPPP ##PPP .PPPP .PPPP"}
    town = Town("west0-east0", write_tiles(tmp_path / "t.toml", grids))
    assert max(town.entrances, key=lambda at: town.worths([at])) == (3, 4)
    found = place_starts("west0-east0", 2, draft=True, tiles=tmp_path / "t.toml")
    assert town.check_starts(found.to_dict(), 2) == [(0, 1), (3, 5)]


@pytest.mark.parametrize(("players", "by_hand"), [(2, 0), (3, 0), (3, 1), (4, 2)])
def test_the_default_is_the_most_even_of_the_good_sets(players, by_hand, tmp_path):
    rng, judged = random.Random(players), 0
    codes = [reference.deal(rng, 2, 3) for _ in range(4)]
    for board, town in [*small_towns(3, tmp_path, 8), *((code, Town(code)) for code in codes)]:
        given = rng.sample(town.entrances, min(by_hand, len(town.entrances)))
        if len(given) < by_hand or not town.fits(given, players):
            continue
        alike = {}
        for at in town.entrances:
            alike.setdefault((tile_of(at), town.outlook(at)), []).append(at)
        sets = [
            town.worths([*given, *(doors[0] for doors in chosen)])
            for chosen in itertools.combinations(alike.values(), players - by_hand)
            if len({*map(tile_of, given), *(tile_of(doors[0]) for doors in chosen)}) == players
            and any(town.fits([*given, *at], players) for at in itertools.product(*chosen))
        ]
        drafted, most = town.worths(town.draft(players, given=given)), max(map(min, sets))
        enough = max(0.9, min(drafted) / max(drafted))

        def rank(worths, enough=enough):
            return round(min(min(worths) / max(worths), enough), 9), min(worths)

        found = town.worths([start.entrance for start in place_starts(board, players, at=given).starts])
        assert rank(found) == pytest.approx(max(rank(own) for own in sets if min(own) >= most / 2)), board
        judged += 1
    assert judged >= 3


def test_good_spots_are_not_given_up_for_a_trifle_of_evenness():
    usual, strict = place_starts(CODE, 3), place_starts(CODE, 3, rules={"starts": {"even": 1}})
    assert 0.9 < min(percents(usual)) / max(percents(usual)) < min(percents(strict)) / max(percents(strict))
    assert min(start.worth for start in usual.starts) > max(start.worth for start in strict.starts)


def test_a_search_cut_short_says_so():
    found = find_starts(Map.parse(CODE), rules_for(4), False, Stop(), budget=2)
    assert not found.proved
    Town(CODE).check_starts(found.to_dict(), 4)


@pytest.mark.parametrize("players", BOARDS)
def test_turning_the_board_changes_no_percentage(players):
    rng = random.Random(players)
    for _ in range(4):
        board = Map.parse(reference.deal(rng, *BOARDS[players], reference.OFFICIAL, holes=rng.randrange(2)))
        town, at = Town(str(board)), []
        while len(at) < players:
            at += [square for square in [rng.choice(town.entrances)] if town.fits([*at, square], len(at) + 1)]
        town.check_starts(place_starts(board, at=at).to_dict(), players)
        answers = []
        for _ in range(4):
            ways = ({"at": at}, {"draft": True}, {}, {"at": at[:1]})
            answers.append([percents(place_starts(board, **way)) for way in ways])
            board, at = board.turned(), [(column, 5 * board.rows - 1 - row) for row, column in at]
        assert answers == answers[:1] * 4


@pytest.mark.parametrize("draft", [False, True])
def test_starts_by_hand_are_the_first_players_and_the_rest_are_placed(draft):
    found = place_starts(CODE, 4, at="11,5 6,1", draft=draft)
    assert Town(CODE).check_starts(found.to_dict(), 4)[:2] == [(11, 5), (6, 1)]
    assert found.method == ("draft" if draft else "fairest")


def test_lacking_a_resource_is_never_fatal():
    dry = place_starts("A0-B0/F0-H0", 2, at=[(1, 1), (6, 6)])
    assert [start.percents.drinks for start in dry.starts] == [None, None]
    housed, watered = place_starts("A0-.-N0", 2, at=[(1, 1), (3, 11)]).starts
    assert (housed.worth, watered.worth) == pytest.approx((0.8 + 0.02, 0.02 * 2**0.25))


@pytest.mark.parametrize(
    ("code", "at"),
    [
        ("H2-B1-N3-D3/L1-S3-M3-C0/K2-E0-T1-Q1/F3-R1-G2-O1", []),  # one border behind on a house
        ("C0-H1-F1-A2/P2-R1-M2-Q2/T1-N1-J2-I2/G3-O0-L2-K0", [(1, 16)]),  # two houses to itself
        ("R3-G0-D2-K3/H0-Q0-I2-N0/A0-O2-P1-M2/J3-T1-L2-B2", []),  # 7 sources in range, and 3 on a route
    ],
)
def test_seats_that_players_would_take_are_worth_taking(code, at):
    found = place_starts(code, at=at, draft=True)
    Town(code).check_starts(found.to_dict(), 4)
    assert min(percents(found)) > 60
    assert sum(percents(found)) == pytest.approx(400, abs=0.2)
    assert all(s.resources.drinks == len(best_route(code, s.entrance).sources) for s in found.starts)


def test_spots_are_the_entrances_left_at_their_worth_to_the_next_player(tmp_path):
    rng = random.Random(4)
    codes = [reference.deal(rng, 4, 3, reference.OFFICIAL) for _ in range(3)]
    for board, town in [*small_towns(4, tmp_path, 40), *((code, Town(code)) for code in codes)]:
        at = []
        while len(at) < 3:
            rated = rate_spots(board, 3, at=at)
            left = [square for square in town.entrances if town.fits([*at, square], len(at) + 1)]
            assert [spot.entrance for spot in rated.spots] == left
            assert all(is_close(spot.worth, town.worths([*at, spot.entrance])[-1]) for spot in rated.spots)
            assert [start.worth for start in rated.placed] == pytest.approx(town.worths(at))
            if not left:
                break
            at.append(rng.choice(left))
        else:
            rated = rate_spots(board, 3, at=at)
            assert (rated.spots, rated.placed) == ((), place_starts(board, 3, at=at).starts)


@pytest.mark.parametrize("custom", [False, True])
def test_every_entrance_has_the_sources_of_its_best_cart_route(custom, tmp_path):
    rng = random.Random(5)
    grids = {name: reference.GRIDS[name] for name in "CDEJKLMNOPSUY"}
    grids |= custom_tiles.write_random_tiles(rng, tmp_path / "t.toml", 26) if custom else {}
    tiles = load_tiles(tmp_path / "t.toml" if custom else None)
    for reach in [2, 2, 2, 0, 1, 3, 5, 12] * 3:
        board = Map.parse(reference.deal(rng, 3, 4, grids, holes=rng.randrange(2)), tiles)
        rated = rate_spots(board, rules={"starts": {"houses": 0, "drinks": 1, "cart_range": reach}})
        expected = {route.entrance: 1 + len(route.sources) for route in rank_routes(board, range=reach)}
        assert dict(rated.spots) == expected, (board, reach)


def test_more_sites_than_one_word_holds(tmp_path):
    names = ["q" + letter for letter in "abcdefghijklmnopqrstuvwxy"]
    grids = write_tiles(tmp_path / "t.toml", dict.fromkeys(names, "H.#B. .S#L. ##### HB#.. .S#.."))
    code = "/".join("-".join(f"{name}{at % 4}" for name in names[at : at + 5]) for at in range(0, 25, 5))
    Town(code, grids).check_starts(place_starts(code, 6, draft=True, tiles=tmp_path / "t.toml").to_dict(), 6)


@pytest.mark.parametrize(
    ("at", "words"),
    [
        ([(7, 1)], "it is a road"),
        ([(6, 1), (15, 0)], "15,0 is off the board"),
        ([(6, 1), (8, 1)], "6,1 and 8,1 are on one tile"),
        ([(6, 1), (11, 5), (6, 8)], "more starts than the 2 players"),
        ([(6, 4), (6, 5)], "6,5: its restaurant would overlap"),
        ((6, 1), "row and column"),
        ("6,1 x", "row and column"),
        (6, "list of squares"),
    ],
)
def test_bad_starts_are_named(at, words):
    with pytest.raises(InputError, match=words):
        place_starts(CODE, at=at)
