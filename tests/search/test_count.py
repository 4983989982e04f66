import json
import math

import pytest

import fcm_maps
from fcm_maps.search.budgets import ListingLimit
from tests.search.listings import TWO_FREE, balanced_completions
from tests.support import reference


@pytest.fixture
def estimate(tune):
    """As for a set too large to list."""

    def run(options, seed, error=10):
        tune(QUICK_LISTING=ListingLimit(0, 0), LONGEST_LISTING=ListingLimit(0, 0))
        return fcm_maps.count(2, seed=seed, threads=1, error=error, **options)

    return run


def test_a_small_set_is_counted_exactly():
    maps, deals = len(balanced_completions(TWO_FREE)), len(list(reference.completions(TWO_FREE)))
    assert fcm_maps.count(layout=TWO_FREE) == fcm_maps.Count(maps, maps, maps, True, deals / maps)


@pytest.mark.parametrize("layout", ["_-_", "_-./.-_", "_-X-_", "_-_/_-_", "Z-_/.-X2", "_", "."])
def test_turned_boards_and_symmetric_tiles_count_once(layout, estimate):
    options = {"layout": layout, "preset": "random", "exclude": list(reference.BASE[4:]), "among": "X,Z=.."}
    every = set(map(reference.identity, reference.completions(layout, "ABCDXZ")))
    found = fcm_maps.count(2, **options)
    assert (found.maps, found.exact, found.one_in) == (len(every), True, 1)
    if layout.count("_") > 1:
        estimated = estimate(options, 1, error=3)
        assert estimated.maps == pytest.approx(len(every), rel=0.06)
        assert estimated.one_in == pytest.approx(1, abs=0.06)


def test_with_no_rules_every_deal_counts():
    assert fcm_maps.count(3, preset="random").maps == math.perm(20, 12) * 4**12 // 2


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["A2-_-L0/S0-_-T0/F3-I3-C2", "K3-_-_/G2-_-M1/R3-F2-_"])
def test_the_interval_holds_the_listed_size(layout, estimate):
    truth = fcm_maps.count(layout=layout)
    found = [estimate({"layout": layout}, seed) for seed in range(20)]
    assert truth.exact
    assert sum(each.low <= truth.maps <= each.high for each in found) >= 17
    assert all(not each.exact and each.is_within(10) for each in found)


def test_the_published_odds_come_out_alike_on_any_threads():
    one, two = (fcm_maps.count(2, seed=1, threads=threads) for threads in (1, 2))
    assert one == two
    assert one.one_in == pytest.approx(840, rel=0.15)


@pytest.mark.parametrize("options", [{"rules": {"houses": 9}}, {"exclude": list("ABCDEFGHIJKL")}])
def test_none_is_a_proof(options):
    assert fcm_maps.count(2, **options) == fcm_maps.Count(0, 0, 0, True, None)


def test_the_command(cli):
    maps = len(balanced_completions(TWO_FREE))
    assert cli("count", "--from", TWO_FREE).stdout.startswith(f"exactly {maps} maps; 1 random deal in ")
    found = json.loads(cli("count", "-p", 2, "--format", "json", "--error", "20%").stdout)
    assert list(found) == ["maps", "low", "high", "exact", "one_in"]
    assert 0.8 * found["maps"] <= found["low"] < found["high"] <= 1.2 * found["maps"]
    assert cli("count", "-p", 2, "--error", "0").exit_code == 2
    assert cli("count", "-p", 2, "--error", "0.1", "--time-limit", "0.5").exit_code == 4


def test_a_rare_set_is_listed_before_any_long_estimate():
    said = []
    found = fcm_maps.count(
        2, layout="_-_/_-_/_-_", rules={"road_systems": 5, "neighborhoods": "..5"}, progress=said.append
    )
    assert (found.maps, found.exact, len(said)) == (38944, True, 1)


def test_a_function_is_counted_exactly_on_a_small_set():
    passing = [code for code in balanced_completions(TWO_FREE) if "P" in code]
    found = fcm_maps.count(layout=TWO_FREE, where=lambda board: "P" in str(board))
    deals = len(list(reference.completions(TWO_FREE)))
    assert found == fcm_maps.Count(*[len(passing)] * 3, True, deals / len(passing))
    assert fcm_maps.count(layout=TWO_FREE, where=lambda _: False) == fcm_maps.Count(0, 0, 0, True, None)


def test_a_function_is_estimated_on_a_large_one():
    """Nine of the twenty tiles are dealt."""
    truth = fcm_maps.count(2, preset="random").maps * 9 * 8 / (20 * 19)
    found = fcm_maps.count(2, preset="random", seed=1, where=lambda board: {"A", "B"} <= set(str(board)))
    assert found.low <= truth <= found.high
    assert (found.exact, found.is_within(10)) == (False, True)
    assert found.one_in == pytest.approx(20 * 19 / 72, rel=0.1)
    with pytest.raises(fcm_maps.LimitReached, match="proves nothing"):
        fcm_maps.count(2, preset="random", where=lambda _: False)
