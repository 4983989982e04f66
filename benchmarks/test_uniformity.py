"""Streams whose maps are hard to walk among: on islands, and symmetric."""

import numpy as np
import pytest

import fcm_maps
from benchmarks import variety
from benchmarks.test_hard import against_one_map
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import budgets
from fcm_maps.search.listing import all_maps

ISLANDS = {"layout": "K3-C0-_/_-_-_/_-_-_", "rules": {"road_systems": "6.."}}


def maps_of(players, count, seed, **options):
    return np.concatenate(list(fcm_maps.generate(players, count, seed=seed, **options).arrays()))


def tile_shares(maps):
    cells = maps.reshape(len(maps), -1).T
    return np.stack([np.bincount(cell // 4, minlength=20) for cell in cells]) / len(maps)


def test_a_stream_among_islands(figure, quick):
    truth = tile_shares(np.concatenate(list(all_maps(make_problem(2, ISLANDS), Stop(), budgets.TRIES))))
    shares = [tile_shares(maps_of(2, 20_000, seed, **ISLANDS)) for seed in range(1 if quick else 10)]
    worst = np.abs(shares - truth).sum(axis=2).max() / 2
    figure("20,000 maps among islands: the worst cell's tiles", worst, "total variation")
    assert worst < 0.06


@pytest.mark.parametrize("players", [2, 3, 4])
def test_symmetric_maps_are_varied(quick, players):
    """They are too rare to deal, so the draws to compare with are picked from the streams of other seeds."""
    if quick:
        pytest.skip("too long for the short run")
    maps, *others = (maps_of(players, 40_000, seed, rules={"asymmetry": 0}) for seed in (1, 2, 3))
    assert not variety.faults(maps, np.random.default_rng(1).permutation(np.concatenate(others))[:3000])


def test_a_symmetric_map_against_a_plain_one(figure, today):
    ratio = against_one_map(today, 1, "generate", "-p", 4, "--rule", "asymmetry=0")
    figure("generate -p 4 --rule asymmetry=0 against one plain map", ratio, "x time")
    assert ratio <= 3
