"""A stream's parts: the first maps, the sifting of costly conditions, and the rounds among islands."""

import subprocess
import sys
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import budgets
from fcm_maps.search.annealing import Annealer, cool, tempered
from fcm_maps.search.dealing import few_deals
from fcm_maps.search.listing import all_maps
from fcm_maps.search.stream import plan_for
from tests.search.test_exact import ISLANDS, brute_force, chi_square_excess, islands
from tests.support import reference

RIDDEN = {"layout": "K3-C0-_/_-_-_/_-_-_", "rules": {"road_systems": "6.."}}


def maps_of(players, count, **options):
    return np.concatenate(list(fcm_maps.generate(players, count, **options).arrays())).reshape(count, -1)


def plan_of(players, **options):
    stream = fcm_maps.generate(players, budgets.EARLY_MAPS + 50, seed=1, **options)
    list(stream.arrays())
    return plan_for(stream.problem, budgets.UNLIMITED, 1, Stop())


def tile_shares(maps):
    return np.stack([np.bincount(cell // 4, minlength=20) for cell in maps.T]) / len(maps)


def test_a_hundred_maps_need_only_the_first_maps_kernel():
    program = """
import gc, numba, fcm_maps
assert len(list(fcm_maps.generate(3, 100, seed=1))) == 100
kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
print(*(k.__name__ for k in kernels if k.signatures and not k.targetoptions.get("no_cpython_wrapper")
        and k.__module__.startswith("fcm_maps")))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["anneal"]


@pytest.mark.parametrize("options", [{}, {"fair": True}, {"rules": {"road_systems": "6.."}}])
def test_more_maps_begin_with_fewer_on_any_threads(options):
    many = maps_of(2, 3000, seed=5, threads=3, **options)
    for count in (7, 100, 130, 3000):
        assert (maps_of(2, count, seed=5, threads=1, **options) == many[:count]).all()
    codes = [str(board) for board in fcm_maps.generate(2, 300, seed=5, **options)]
    assert len(set(map(reference.identity, codes))) == len(codes)


def test_a_common_costly_rule_is_sifted_and_a_rare_one_steers():
    common, rare = plan_of(2, rules={"fairness": "70.."}), plan_of(4, rules={"fairness": "92.."})
    assert common.mixes
    assert 0.05 < common.share < 0.95
    assert [each.name for each in common.tuning.enforcement.filtering] == ["fairness"]
    assert not rare.mixes
    maps = maps_of(2, 400, seed=2, rules={"fairness": "70.."}).reshape(-1, 3, 3)
    assert fcm_maps.score_many(maps, measures=["fairness"])["fairness"].min() >= 70


@pytest.mark.parametrize("players", [2, 3, 4, 5, 6])
def test_the_published_rules_are_not_taken_for_islands(players):
    plan = plan_of(players)
    assert plan.mixes
    assert plan.tuning.persistence == 0


@pytest.mark.slow
def test_among_islands_each_cell_has_its_true_share_of_each_tile():
    truth = tile_shares(np.concatenate(list(all_maps(make_problem(2, RIDDEN), Stop(), budgets.TRIES))))
    for seed in (1, 4):
        shares = tile_shares(maps_of(2, 20_000, seed=seed, **RIDDEN))
        assert np.abs(shares - truth).sum(axis=1).max() / 2 < 0.05


def test_tempering_weighs_islands_by_their_size():
    problem, groups = make_problem(2, {"layout": ISLANDS}), islands(brute_force(ISLANDS))
    annealer = Annealer(problem)
    cooled = cool(annealer, (1,), 200, 20, 1, Stop())
    maps = np.concatenate(list(islice(tempered(annealer, cooled, (2,), 5000, Stop()), 80)))
    counts = Counter(str(problem.map_of(cells)) for cells in maps.tolist())
    assert set(counts) <= set(brute_force(ISLANDS))
    for group in groups:
        share = sum(counts[code] for code in group) / len(maps)
        assert share == pytest.approx(len(group) / len(brute_force(ISLANDS)), abs=0.07)


def test_the_annealers_deals_are_uniform():
    layout = "A-_-./_-B2-."
    problem = make_problem(2, {"layout": layout, "include": "C", "exclude": list(reference.BASE[5:])})
    possible = {code for code in reference.completions(layout, "CDE") if "C" in code}
    counts = Counter(str(problem.map_of(cells)) for cells in few_deals(problem, (1,), 20_000).tolist())
    assert set(counts) == possible
    assert chi_square_excess(list(counts.values()), len(possible)) < 3.5
