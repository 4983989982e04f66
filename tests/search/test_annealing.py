"""The annealer: hard requests, fair starts among islands, and what a long search says."""

import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem, misses
from fcm_maps.search.budgets import UNLIMITED
from fcm_maps.search.conflict import no_such_map
from fcm_maps.search.listing import all_maps
from fcm_maps.search.stream import plan_for
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles


@pytest.mark.parametrize("engine", ["auto", "anneal"])
@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (4, {"road_systems": "9"}),
        (4, {"neighborhoods": "8..10"}),
        (3, {"radio_reach": "..3", "house_sites": "80.."}),
    ],
)
def test_hard_requests_are_met_alike_on_any_threads(players, rules, engine):
    one, two = (
        [*map(str, fcm_maps.generate(players, 20, seed=3, engine=engine, rules=rules, threads=t))]
        for t in (1, 2)
    )
    assert one == two
    assert len(set(map(reference.identity, one))) == 20
    assert all(
        reference.is_balanced(code, players, reference.published(players)["rules"] | rules)
        for code in one[::4]
    )


def test_the_energy_is_zero_just_where_the_reference_finds_no_fault(tmp_path):
    rng = random.Random(1)
    grids = reference.GRIDS | write_random_tiles(rng, tmp_path / "tiles.toml", 6)
    tiles, sizes = fcm_maps.load_tiles(tmp_path / "tiles.toml"), reference.published(2)["sizes"]
    codes = [reference.deal(rng, 3, 3, grids, holes=rng.randrange(2)) for _ in range(40)]
    maps = np.array([fcm_maps.Map.parse(code, tiles).cells for code in codes], np.int16)
    measured = [reference.measure(code, grids) for code in codes]
    for name, seen in reference.rule_values(measured[0], sizes, ["beer", "radio_reach"]).items():
        for limits in f"..{int(max(seen))}", f"{int(min(seen)) + 1}..":
            problem = make_problem(2, {"preset": "random", "rules": {name: limits}, "tiles": tiles})
            expected = [not reference.violations(each, {name: limits}, sizes) for each in measured]
            assert (misses(problem, maps) == 0).tolist() == expected, (name, limits)


@pytest.mark.parametrize("layout", ["A2-_-L0/S0-_-T0/F3-I3-C2", "K3-_-_/G2-_-M1/R3-F2-_"])
def test_first_maps_weigh_the_road_plans_as_a_complete_listing_does(layout):
    """Few moves change a road in such a layout, so its maps fall into islands."""

    def roads(board):
        return tuple(board.tiles.faces[cell].road for cell in board.cells)

    every = Counter(map(roads, fcm_maps.generate(layout=layout, count=None)))
    firsts = Counter(
        roads(next(fcm_maps.generate(layout=layout, seed=seed, engine="anneal"))) for seed in range(400)
    )
    assert len(every) > 1
    for plan, count in every.items():
        share = count / every.total()
        assert abs(firsts[plan] / 400 - share) < 4 * (share / 400) ** 0.5 + 0.005


@pytest.mark.slow
def test_no_edge_is_favoured_under_a_rare_rule():
    firsts = (next(fcm_maps.generate(2, seed=seed, rules={"neighborhoods": 15})) for seed in range(500))
    cells = Counter(cell for board in firsts for cell, tile in enumerate(board.cells) if tile // 4 == 2)
    edges = np.array([cells[cell] for cell in (1, 3, 5, 7)])
    assert ((edges - edges.mean()) ** 2 / edges.mean()).sum() < 14  # chi-square, passed 997 times in 1,000


def test_the_annealer_alone_proves_nothing_and_names_the_nearest_map():
    with pytest.raises(fcm_maps.LimitReached, match=r"misses road_systems=0 \(it has [12]\)") as ended:
        next(fcm_maps.generate(2, engine="anneal", preset="random", rules={"road_systems": 0}, tries=20))
    assert str(ended.value.nearest) in str(ended.value)
    found = []
    with pytest.raises(fcm_maps.LimitReached, match="proves nothing"):
        found.extend(fcm_maps.generate(layout="K3-C0-D2/G2-N0-M1/R3-F2-_", count=1000, engine="anneal"))
    assert set(found) <= set(fcm_maps.generate(layout="K3-C0-D2/G2-N0-M1/R3-F2-_", count=None))


def test_a_long_search_reports_how_near_it_is():
    said = []
    with pytest.raises(fcm_maps.LimitReached, match="gave up"):
        next(fcm_maps.generate(2, rules={"house_sites": "400.."}, tries=2000, progress=said.append))
    assert "misses" in said[0]
    assert "house_sites=400.." in said[0]


def test_a_host_remembers_a_proof():
    problem = make_problem(2, {"rules": {"houses": 9}})
    assert no_such_map(problem, Stop()).conflict is no_such_map(problem, Stop()).conflict


@pytest.mark.slow
def test_the_annealer_never_imports_the_solver():
    script = (
        "import sys, fcm_maps; list(fcm_maps.generate(2, 50, engine='anneal', rules={'neighborhoods': 15}));"
        "fcm_maps.best(2, maximize='beer', engine='anneal', effort=0.01); sys.exit('ortools' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=300).returncode == 0


def test_a_reach_is_lowered_though_one_move_seldom_changes_it():
    rules = {"airplane_reach": "..3"}
    board = next(fcm_maps.generate(5, seed=1, engine="anneal", rules=rules, tries=50))
    assert reference.is_balanced(str(board), 5, reference.published(5)["rules"] | rules)


def test_a_reach_misses_by_what_every_place_has_too_much():
    rng = random.Random(2)
    for code in (reference.deal(rng, 4, 5, reference.GRIDS) for _ in range(10)):
        houses = reference.find_houses(reference.lay_out(code))
        flights = [
            sum(any(0 <= at[axis] - first < 5 for at in house) for house in houses)
            for axis in (0, 1)
            for first in range(-4, 25)
        ]
        homes = [reference.tile_of(min(house)) for house in houses]
        radios = [
            sum(abs(r - y) <= 1 and abs(c - x) <= 1 for y, x in homes) for r in range(4) for c in range(5)
        ]
        maps, cap = np.array([fcm_maps.Map.parse(code).cells], np.int16), rng.randrange(1, 5)
        for name, reaches in ("airplane_reach", flights), ("radio_reach", radios):
            problem = make_problem(5, {"preset": "random", "rules": {name: f"..{cap}"}})
            assert misses(problem, maps)[0] == sum(max(reach - cap, 0) for reach in reaches)


def test_the_solver_gives_up_on_what_its_model_lacks():
    problem = make_problem(2, {"preset": "random", "rules": {"house_sites": "400.."}})
    with pytest.raises(fcm_maps.LimitReached, match="gave up after 3 tries"):
        next(fcm_maps.generate(5, engine="cpsat", preset="random", fair="100", tries=3, time_limit=100))
    with pytest.raises(fcm_maps.LimitReached, match="gave up after 3 tries"):
        next(all_maps(problem, Stop(100), 3))


def test_a_limit_before_the_annealers_turn_still_names_a_near_map():
    class Impatient(Stop):
        def check(self):
            raise fcm_maps.LimitReached("early")

    with pytest.raises(fcm_maps.LimitReached, match=r"early; the nearest map was .* misses .*houses=19"):
        plan_for(make_problem(4, {"rules": {"houses": 19}}), UNLIMITED, 1, Impatient())
