"""Small layouts, where brute force knows every answer."""

import itertools
import math
import random
import re
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import budgets
from fcm_maps.search import listing as exhaustive
from fcm_maps.search.dealing import Dealer
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles

TWO_FREE = "K3-C0-D2/G2-_-M1/R3-F2-_"
TURNS = "K-C0-D/G2-N-M1/R3-F-O"
ISLANDS = "A2-_-L0/S0-_-T0/F3-I3-C2"


def extremes(code, grids=reference.GRIDS):
    """Each rule's lowest and highest value, where it has any."""
    values = reference.rule_values(reference.measure(code, grids), reference.published(2)["sizes"])
    return {name: (float(min(seen)), float(max(seen))) for name, seen in values.items() if seen}


@cache
def measured_completions(layout, names=reference.BASE):
    return {code: extremes(code) for code in reference.completions(layout, names)}


def meeting(rules, measured):
    codes = list(measured)
    for name, limits in rules.items():
        ends = limits.split("..")
        low, high = float(ends[0] or 0), float(ends[-1] or "inf")
        codes = [code for code in codes if all(low <= end <= high for end in measured[code].get(name, ()))]
    return codes


def brute_force(layout, rules=None, names=reference.BASE):
    ranges = reference.published(2)["rules"] if rules is None else rules
    return meeting(ranges, measured_completions(layout, names))


def everything(layout, rules=None, **options):
    """The identities of all the maps that come before the stream says that no more exist."""
    if rules is not None:
        options |= {"preset": "random", "rules": rules}
    found = []
    with pytest.raises(fcm_maps.NotEnoughMaps) as ended:
        found.extend(fcm_maps.generate(2, 10**9, seed=1, layout=layout, **options))
    assert ended.value.found == len(found)
    return sorted(reference.identity(str(board)) for board in found)


def identities(codes):
    return sorted({reference.identity(code) for code in codes})


def random_rules(rng, measured):
    """Five rules, as tight as one of the maps allows."""
    values, rules = rng.choice(list(measured.values())), {}
    for name in rng.sample(list(values), 5):
        low, high = math.floor(values[name][0]), math.ceil(values[name][1])
        rules[name] = rng.choice([f"{low}..", f"..{high}", f"{low}..{high}"])
    return rules


def walked(layout, seed=1):
    return map(str, fcm_maps.generate(2, None, layout=layout, seed=seed, threads=1))


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
@pytest.mark.parametrize("layout", [TWO_FREE, TURNS])
def test_both_engines_give_the_brute_force_set(layout, engine):
    assert brute_force(layout)
    assert everything(layout, engine=engine) == identities(brute_force(layout))
    rng = random.Random(layout)
    for _ in range(4 if engine == "cpsat" else 25):
        rules = random_rules(rng, measured_completions(layout))
        assert everything(layout, rules, engine=engine) == identities(brute_force(layout, rules)), rules


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
def test_three_free_cells(engine):
    layout, spare = "K3-C0-_/G2-_-M1/R3-F2-_", "DHNO"
    exclude = [name for name in reference.BASE if name not in layout + spare]
    expected = identities(brute_force(layout, names=spare))
    assert expected
    assert everything(layout, exclude=exclude, engine=engine) == expected


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
@pytest.mark.parametrize("layout", ["_-_", "_-./.-_", "_-X-_", "Z-V/.-X2", "."])
def test_turned_boards_and_symmetric_tiles_count_once(layout, engine):
    exclude = reference.BASE[3:]
    expected = identities(reference.completions(layout, "ABC"))
    assert everything(layout, {}, exclude=list(exclude), engine=engine) == expected


@pytest.mark.parametrize("seed", range(5))
def test_listing_agrees_with_brute_force_on_custom_tiles(seed, tmp_path):
    rng = random.Random(seed)
    grids = write_random_tiles(rng, tmp_path / "tiles.toml", 6)
    by_letter = dict(zip("ABCDEF", grids.values(), strict=True))
    measured = {code: extremes(code, by_letter) for code in reference.completions("A-_/_-B1", "CDEF")}
    tiles = fcm_maps.load_tiles(tmp_path / "tiles.toml")
    options = {"preset": "random", "tiles": tiles, "exclude": list(reference.BASE), "layout": "qa-_/_-qb1"}
    for _ in range(8):
        rules = random_rules(rng, measured)
        spelt = (re.sub("[A-F]", r"q\g<0>", code) for code in meeting(rules, measured))
        expected = {fcm_maps.Map.parse(code, tiles).canonical() for code in spelt}
        found = fcm_maps.generate(2, None, rules=rules, **options)
        assert Counter(board.canonical() for board in found) == Counter(expected), rules


@pytest.mark.parametrize("lister", ["kernel", "solver"])
def test_a_stalled_walk_is_finished_exactly(lister, tune):
    """Sends a small problem the way of large ones: walk until stalled, then list the rest."""
    tune(
        FEW_MAPS=0, POPULATION=1, LONGEST_LISTING=budgets.ListingLimit(10**9 if lister == "kernel" else 0, 0)
    )
    for layout in TWO_FREE, ISLANDS:
        assert sorted(map(reference.identity, walked(layout))) == identities(brute_force(layout))


def islands(codes):
    """The groups that single moves join: a change of one cell, or a swap of two tiles."""

    def blurs(code):
        """The map with one cell unknown, or with the order and turns of two cells unknown."""
        words = code.replace("/", "-").split("-")
        for cells in [*itertools.combinations(range(9), 1), *itertools.combinations(range(9), 2)]:
            pair = frozenset(words[cell][0] for cell in cells if len(cells) == 2)
            yield pair, *("?" if cell in cells else word for cell, word in enumerate(words))

    alike = defaultdict(list)
    for code in codes:
        for blur in blurs(code):
            alike[blur].append(code)

    def one_move_from(code):
        for blur in blurs(code):
            yield from (other for other in alike[blur] if not blur[0] or other[::3] != code[::3])

    return reference.components(codes, one_move_from)


@pytest.mark.parametrize("few_maps", [1000, 0])
def test_no_island_is_favoured(few_maps, tune):
    tune(FEW_MAPS=few_maps)
    maps = brute_force(ISLANDS)
    groups = islands(maps)
    assert len(groups) > 1
    firsts = Counter(next(walked(ISLANDS, seed)) for seed in range(400))
    for group in groups:
        assert sum(firsts[code] for code in group) / 400 == pytest.approx(len(group) / len(maps), abs=0.09)


def chi_square_excess(counts, classes):
    """Standard deviations above what uniform draws give."""
    expected = sum(counts) / classes
    statistic = sum((count - expected) ** 2 for count in counts) / expected + expected * (
        classes - len(counts)
    )
    return (statistic - (classes - 1)) / (2 * (classes - 1)) ** 0.5


def test_road_plans_are_counted_exactly():
    layout, spare = "K-_/_-_", "ABEFG"
    roads = {
        frozenset(item for item in reference.lay_out(code).items() if item[1] in "#+")
        for code in reference.completions(layout, spare)
    }
    exclude = [name for name in reference.BASE if name not in "K" + spare]
    assert exhaustive.road_plans(make_problem(2, {"layout": layout, "exclude": exclude})) == len(roads)


def test_deals_are_uniform_over_a_layouts_completions():
    layout = "A-_/_-B2"
    problem = make_problem(2, {"layout": layout, "include": "C", "exclude": list(reference.BASE[5:])})
    possible = {code for code in reference.completions(layout, "CDE") if "C" in code}
    counts = Counter(str(problem.map_of(cells)) for cells in Dealer(problem, 1).deal(20_000).tolist())
    assert set(counts) == possible
    assert chi_square_excess(list(counts.values()), len(possible)) < 3.5


@pytest.mark.parametrize("layout", ["K3-C0-D2/G2-N0-M1/_-_-_", "K-C-D/G-N-M/R-F-O"])
def test_large_layouts_match_scoring_every_completion(layout):
    problem = make_problem(2, {"layout": layout})
    every = np.stack(np.meshgrid(*problem.choices), axis=-1).reshape(-1, 9)
    every = every[(np.diff(np.sort(every // 4)) > 0).all(axis=1)]
    expected = every[fcm_maps.score_many(every).balanced]
    found = np.concatenate(list(exhaustive.all_maps(problem, Stop(), budgets.TRIES)))
    assert len(found) > 10_000
    assert sorted(found.tolist()) == sorted(expected.tolist())
