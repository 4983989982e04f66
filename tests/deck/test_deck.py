import itertools
import json
import re
import statistics
import threading

import pytest

import fcm_maps
from fcm_maps import Cancelled, InputError, LimitReached, NotEnoughMaps, make_deck
from tests.support import reference


def data_of(html):
    return json.loads(re.search(r'<script type="application/json" id="deck">(.*?)</script>', html)[1])


def letters(code):
    return re.findall("[A-Z]", code)


def difference(one, other):
    turned = itertools.accumulate(range(3), lambda code, _: reference.turn_code(code), initial=other)
    alike = (code for code in turned if code.count("/") == one.count("/"))
    return min(sum(a != b for a, b in zip(letters(one), letters(code), strict=True)) for code in alike)


@pytest.fixture(scope="module")
def two_players():
    return make_deck(2, 100, seed=1)


def test_a_pile_is_balanced_and_among_the_fairest(two_players):
    base, ketchup = two_players.piles
    assert [(pile.ketchup, len(pile.maps)) for pile in (base, ketchup)] == [(False, 100), (True, 100)]
    assert all(reference.is_balanced(str(board), 2) for board in base.maps)
    assert all(fcm_maps.score(board, ketchup=True).balanced for board in ketchup.maps)

    def fairness(board):
        return fcm_maps.place_starts(board, draft=True).fairness

    others = sorted(map(fairness, fcm_maps.generate(2, 200, seed=2)))
    assert statistics.median(map(fairness, base.maps)) >= others[180]
    assert abs(base.typical_fairness - others[100]) < 8


def is_lively(board, **options):
    return fcm_maps.score(board, preset="lively", **options).balanced


def test_the_plain_deck_is_lively_and_fairer_than_any_sample_of_its_cost(two_players):
    for pile in two_players.piles:
        assert pile.lively == tuple(is_lively(board, ketchup=pile.ketchup) for board in pile.maps)
        assert sum(pile.lively) >= 98
    fairness = [each[1] for each in data_of(two_players.html())["piles"][0]["maps"]]
    assert fairness == sorted(fairness, reverse=True)
    assert statistics.median(fairness) >= 94


@pytest.mark.parametrize(
    "words", ["--preset balanced", "--rule houses=5", "--exclude K", "--from K-_-_/_-_-_/_-_-_"]
)
def test_any_wish_for_the_maps_makes_a_deck_of_just_those(cli, tmp_path, words):
    path = tmp_path / "maps.html"
    assert cli("deck", "-p", 2, "-n", 12, "--seed", 1, "-o", path, *words.split()).exit_code == 0
    pile = data_of(path.read_text("utf-8"))["piles"][0]
    assert not all(is_lively(code) for code, *_ in pile["maps"])
    assert "Lively" not in pile["verdict"]


def test_presets_kinds_places_and_a_text_seed_hold_in_a_deck():
    options = {"preset": "islands,lively", "among": {"beer@top": 0}, "only": list("ABCDEFGHIJKLMNOPQRS")}
    deck = make_deck(2, 10, seed="club night", **options)
    assert deck.seed == fcm_maps.generate(2, seed="club night").seed
    for pile in deck.piles:
        assert len(pile.maps) == 10
        assert all(each.passes for each in fcm_maps.check(pile.maps, ketchup=pile.ketchup, **options))


def test_where_lively_maps_run_out_balanced_ones_fill_the_pile():
    def has_a_house_unreached(board):
        return fcm_maps.score(board, ketchup=True, measures="unreached_houses").measures["unreached_houses"]

    deck = make_deck(2, 3, seed=1, ketchup=True, where=has_a_house_unreached)
    (pile,) = deck.piles
    assert (deck.ending, pile.lively) == (None, (False,) * 3)
    assert all(map(has_a_house_unreached, pile.maps))
    assert data_of(deck.html())["piles"][0]["notLively"] == [0, 1, 2]


def test_a_users_function_holds_for_the_maps_that_the_search_climbs_to():
    deck = make_deck(2, 10, seed=1, where=lambda board: str(board).startswith(tuple("ABCDEFG")))
    assert [str(board)[0] in "ABCDEFG" for pile in deck.piles for board in pile.maps] == [True] * 20


def test_choosing_from_a_sample_looks_at_the_cancel():
    class Late:
        """It is set at the hundredth look, when the sample is in."""

        looks = 0

        def is_set(self):
            self.looks += 1
            return self.looks > 100

    deck = make_deck(2, 3000, seed=1, ketchup=True, threads=1, cancel=Late())
    assert isinstance(deck.ending, Cancelled)
    assert 0 < len(deck.piles[0].maps) <= 3000


def test_any_two_maps_differ_in_half_their_cells():
    # So few tiles that maps left to themselves would often be alike.
    deck = make_deck(2, 40, seed=1, preset="random", exclude="A,B,C,D,L,N,O,Q,R,T,U,V,W,X,Y")
    codes = [str(board) for pile in deck.piles for board in pile.maps]
    assert len(codes) == 80
    assert min(itertools.starmap(difference, itertools.combinations(codes, 2))) == 5


def test_a_tile_that_nearly_every_map_holds_can_still_be_lost():
    # Twelve drinks on nine tiles all but need U, which has three.
    (pile,) = make_deck(2, 100, seed=1, ketchup=True, preset="random", rules={"drinks": "12.."}).piles
    assert all(any(name not in str(board) for board in pile.maps) for name in reference.OFFICIAL[:25])


def test_the_page_holds_what_the_draft_gives(two_players):
    for pile in data_of(two_players.html())["piles"]:
        for code, fairness, *seats in pile["maps"][::10]:
            draft = fcm_maps.place_starts(code, draft=True, ketchup=pile["ketchup"])
            assert fairness == draft.fairness
            assert [seat[1:] for seat in seats] == [[*s.entrance, *s.squares[0]] for s in draft.starts]
            wanted = [start.percent_of_mean for start in draft.starts]
            assert [seat[0] for seat in seats] == pytest.approx(wanted, abs=0.51)


def test_a_seed_gives_the_same_file_on_any_threads(two_players):
    assert make_deck(2, 100, seed=1, threads=1).html() == two_players.html()


@pytest.mark.slow
def test_the_command_covers_every_count_and_pool_within_its_size(cli, tmp_path):
    path = tmp_path / "maps.html"
    assert cli("deck", "-n", 10, "--seed", 1, "-o", path).exit_code == 0
    piles = data_of(path.read_text("utf-8"))["piles"]
    wanted = [(players, ketchup) for players in range(2, 7) for ketchup in (False, True)]
    assert [(pile["players"], pile["ketchup"]) for pile in piles] == [*wanted[:8], (6, True)]
    assert {len(pile["maps"]) for pile in piles} == {10}
    maps = sum(len(json.dumps(pile["maps"], separators=(",", ":"))) for pile in piles)
    assert path.stat().st_size + 99 * maps < 1_500_000


def test_rules_hold_and_a_pile_with_no_maps_is_reported(cli, tmp_path):
    path = tmp_path / "maps.html"
    result = cli("deck", "-p", 5, "-n", 3, "--exclude", "K", "--rule", "beer=4", "-o", path)
    assert result.exit_code == 3
    assert "5 players: 0 in the deck" in result.stderr
    base, ketchup = data_of(path.read_text("utf-8"))["piles"]
    assert (len(base["maps"]), len(ketchup["maps"])) == (0, 3)
    assert "beer=4" in ketchup["recipe"]
    assert all("K" not in code and fcm_maps.score(code).drinks["beer"] == 4 for code, *_ in ketchup["maps"])


def test_a_new_deck_can_avoid_an_old_one(two_players):
    old = two_players.piles[0].maps[:20]
    new = make_deck(2, 20, seed=1, avoid=iter(old))
    pairs = itertools.product(old, (board for pile in new.piles for board in pile.maps))
    assert min(difference(str(one), str(other)) for one, other in pairs) >= 5


def test_a_rule_on_fairness_holds_in_every_pile():
    piles = data_of(make_deck(2, 30, seed=1, rules={"fairness": "50..60"}).html())["piles"]
    maps = [each for pile in piles for each in pile["maps"]]
    assert len(maps) == 60
    assert all(50 <= fairness <= 60 for _, fairness, *_ in maps)
    assert min(difference(a[0], b[0]) for a, b in itertools.combinations(maps, 2)) >= 5


def test_running_dry_proves_nothing():
    deck = make_deck(2, 50, seed=1, differ=9, ketchup=True)
    assert isinstance(deck.ending, LimitReached)
    assert 1 < len(deck.piles[0].maps) <= 25


def test_a_deck_with_no_map_is_not_written(cli, tmp_path):
    with pytest.raises(NotEnoughMaps):
        make_deck(2, rules={"houses": 30})
    result = cli("deck", "-p", 2, "--rule", "houses=30", "-o", tmp_path / "maps.html")
    assert (result.exit_code, list(tmp_path.iterdir())) == (3, [])


def test_a_cancelled_deck_keeps_its_finished_piles():
    cancel = threading.Event()
    deck = make_deck(2, 5, cancel=cancel, progress=lambda done, _: done and cancel.set())
    assert [len(pile.maps) for pile in deck.piles] == [5, 0]
    assert isinstance(deck.ending, Cancelled)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"count": 10_001}, "the count"),
        ({"differ": 10}, "differ"),
        ({"players": 7}, "player count"),
        ({"presets": "intro"}, "unknown option"),
        ({"time_limit": 0}, "time limit"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(InputError, match=message):
        make_deck(**keywords)


def test_the_command_writes_only_pages(cli, tmp_path):
    result = cli("deck", "-o", tmp_path / "maps.pdf")
    assert (result.exit_code, "must end in .html" in result.stderr) == (2, True)
