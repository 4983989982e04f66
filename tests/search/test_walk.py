"""The walk: its judge against the scorer, and its maps against complete lists of small sets."""

import math
import random
import threading
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem, meets
from fcm_maps.rules.measures import MEASURES, Fused
from fcm_maps.scoring.evaluate import measure_maps
from fcm_maps.search.annealing import FROZEN, Annealer, Replicas
from fcm_maps.search.dealing import Dealer
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.search.walking.chains import Chains, Enforcement, walk_maps
from fcm_maps.search.walking.tuning import tune
from tests.search.test_exact import brute_force, chi_square_excess, islands
from tests.support import reference
from tests.support.custom_tiles import random_grid

FUSED = [measure for measure in MEASURES if isinstance(measure.kernel, Fused)]


def samples_from(problem, starts, steps, enforcement=None, samples=1):
    """Where a chain from each start is after that many samples, and whether it wrote that map."""
    chains = Chains(problem, enforcement or Enforcement(), len(starts), seed=1)
    chains.place(starts[np.arange(len(chains)) % len(starts)])
    batch = chains.new_batch(1)
    for block in range(chains.blocks):
        chains.advance(block, steps, batch, block * chains.width, Stop(), samples - 1)
    return batch.maps[0, : len(starts)], batch.fingerprints[0, : len(starts)] != 0


def plugged(problem):
    return tuple(condition for condition in problem.searched if condition.check())


def custom_tiles(rng, path, roads, each):
    """Random tiles, `each` with the same roads but other houses and drinks."""
    grids = [
        ["".join(s if s in "#+" else rng.choice("." * 16 + "HHBSL") for s in line) for line in grid]
        for grid in [random_grid(rng) for _ in range(roads)]
        for _ in range(each)
    ]
    lines = (
        f'[tiles.q{chr(97 + at)}]\ngrid = """\n' + "\n".join(grid) + '\n"""\n'
        for at, grid in enumerate(grids)
    )
    path.write_text("".join(lines))
    return fcm_maps.load_tiles(path)


def random_problem(rng, path):
    """Any board, with or without holes, of official or custom tiles, with no rules yet."""
    rows, columns = rng.choice([(1, 3), (3, 1), (2, 2), (3, 3), (4, 3), (4, 4), (5, 5), (4, 6), (6, 4)])
    holes = rng.choice([0, 0.2])
    layout = "/".join(
        "-".join("." if rng.random() < holes else "_" for _ in range(columns)) for _ in range(rows)
    )
    options = {"preset": "random", "ketchup": True, "layout": "_" + layout[1:], "among": "Z=..1"}
    if rng.random() < 0.6:
        options |= {"tiles": custom_tiles(rng, path, 6, 3), "exclude": list(reference.BASE[:13])}
    return make_problem(4, options)


def with_random_rules(rng, problem, maps, count):
    """Rules and sizes as tight as one of the maps allows."""
    medium = {name: rng.choice([1, 4, 12, 40, 120, 300]) for name in ("spaces", "empty", "routes")}
    sizes = problem.rules.sizes._replace(
        **{name: problem.rules.sizes.spaces._make([1, at, 900, 999]) for name, at in medium.items()}
    )
    rules = replace(problem.rules, sizes=sizes)
    scored = measure_maps(
        maps[rng.randrange(len(maps))][np.newaxis], problem.layout.columns, problem.tiles, rules
    )[0]
    ranges = {}
    for measure in rng.sample(FUSED, count):
        low, high = (max(int(scored[field]), 0) for field in measure.fields)
        if measure.share:
            total = max(int(scored[measure.counted]), 1)
            low, high = 100 * low // total, math.ceil(100 * high / total)
        ranges[measure.name] = rng.choice([f"{low}..", f"..{high}", f"{low}..{high}"])
    return replace(problem, rules=rules.with_ranges(ranges))


@pytest.mark.parametrize("seed", range(24))
def test_the_lanes_judge_as_the_scorer_does(seed, tmp_path):
    rng = random.Random(seed)
    open_problem = random_problem(rng, tmp_path / "tiles.toml")
    deals = Dealer(open_problem, seed).deal(256)
    for _ in range(12):
        problem = with_random_rules(rng, open_problem, deals, rng.randint(1, 3))
        maps, written = samples_from(problem, deals, 0)
        assert (written == meets(problem, deals)).all(), problem.rules
        assert (maps[written] == deals[written]).all()


@pytest.mark.parametrize("seed", range(24))
def test_no_move_leaves_the_rules(seed, tmp_path):
    rng = random.Random(seed)
    open_problem = random_problem(rng, tmp_path / "tiles.toml")
    deals = Dealer(open_problem, seed).deal(256)
    for _ in range(4):
        problem = with_random_rules(rng, open_problem, deals, 4)
        starts = deals[meets(problem, deals)]
        medium_empty = (
            problem.rules["medium_empty_neighborhoods"] != open_problem.rules["medium_empty_neighborhoods"]
        )
        maps, written = samples_from(problem, starts, 3, Enforcement(sizes=1 + medium_empty), samples=20)
        assert written.all() or max(problem.rules.sizes.mediums().values()) > 255, problem.rules
        assert meets(problem, maps[written]).all()
        assert all(
            len({cell // 4 for cell in row if cell >= 0}) == sum(cell >= 0 for cell in row)
            for row in maps[written].tolist()
        )


def problem_with(layout, spare, **options):
    exclude = [name for name in reference.BASE if name not in layout + spare]
    problem = make_problem(2, {"layout": layout, "exclude": exclude, **options})
    return replace(problem, pool=problem.pool | {reference.OFFICIAL.index(name) for name in spare})


def assert_uniform(maps, every):
    counts = Counter(map(tuple, maps.tolist()))
    assert set(counts) <= set(map(tuple, every.tolist()))
    assert chi_square_excess(list(counts.values()), len(every)) < 3.5


@pytest.mark.parametrize(
    ("layout", "spare", "steps"),
    [
        ("K-C-D2/G-N0-M/R-F2-O1", "", 20),  # turns alone
        ("K3-C0-D2/G2-_-M1/R3-F2-O1", "ABEHIJLNPQST", 40),  # turns and exchanges with the box
        ("K3-C0-_/G2-_-M1/R3-F2-_", "DNO", 40),  # turns and swaps
        ("K3-C0-D2/G2-_-M1/_-F2-_", "NORZ", 20),  # every kind, and a symmetric tile
        ("K3-C0-D2/G2-N0-M1/_-F2-_", "ABORST", 2),  # mostly permutation steps: all are crossroads
    ],
)
def test_from_one_start_the_walk_reaches_every_map_alike(layout, spare, steps):
    codes = [code for code in brute_force(layout, names=spare) if "Z2" not in code and "Z3" not in code]
    assert len(islands(codes)) == 1
    every = np.array([fcm_maps.Map.parse(code).cells for code in codes], np.int16)
    maps, written = samples_from(
        problem_with(layout, spare), every[:1].repeat(15 * len(every), 0), steps, samples=25
    )
    assert written.all()
    assert_uniform(maps, every)


def every_map(problem):
    every = (
        np.stack(np.meshgrid(*problem.choices), axis=-1).reshape(-1, len(problem.choices)).astype(np.int16)
    )
    every = every[(np.diff(np.sort(every // 4)) > 0).all(axis=1)]
    return every[meets(problem, every)]


@pytest.mark.parametrize("guard", ["steering", "filtering"])
@pytest.mark.parametrize(
    "options",
    [
        {"include": "S", "apart": "A,S", "preset": "random"},
        {"among": "houses@corners=..3", "apart": "F,I,L", "preset": "random"},
        {"rules": {"houses_without_drinks": 0, "radio_reach": "..6"}, "preset": "random"},
        {
            "rules": {"house_share_per_road_system": "..55", "medium_empty_neighborhoods": "..5"},
            "preset": "random",
        },
    ],
)
def test_conditions_keep_it_uniform(options, guard):
    problem = problem_with("K3-C0-D2/G2-N0-M1/_-_-I1", "ABFHLOS", **options)
    every = every_map(problem)
    assert 0 < len(every) < len(every_map(problem.dealing))
    enforcement = Enforcement(
        **{guard: plugged(problem)}, sizes=2 * (guard == "steering" and "rules" in options)
    )
    maps, written = samples_from(problem, every[:1].repeat(20 * len(every), 0), 30, enforcement, samples=25)
    assert written.all() == (guard == "steering")
    assert_uniform(maps[written], every)


@pytest.mark.parametrize("seed", range(4))
def test_a_uniform_sample_of_custom_tiles_stays_uniform(seed, tmp_path):
    """That holds on islands too, so any rules will do."""
    rng = random.Random(seed)
    tiles = custom_tiles(rng, tmp_path / "tiles.toml", 2, 3)
    options = {"preset": "random", "tiles": tiles, "layout": "_-_/.-_", "exclude": list(reference.BASE)}
    open_problem = make_problem(2, options)
    problem = with_random_rules(rng, open_problem, every_map(open_problem), 3)
    every = every_map(problem)
    starts = np.random.default_rng(seed).permutation(every.repeat(10, 0))  # a block's lanes move together
    maps, written = samples_from(problem, starts, 2, Enforcement(sizes=1), samples=6)
    assert_uniform(maps[written], every)


def test_symmetric_tiles_are_no_more_common_than_their_maps():
    problem = problem_with("_-_-_", "EFXZ", preset="random")
    every = every_map(problem)
    assert_uniform(samples_from(problem, every[:1].repeat(40 * len(every), 0), 20, samples=25)[0], every)


SYMMETRIC = [("_-_/_-_", "DKGP", 0), ("_-_-_", "EJDKC", 0), ("_-_/_-J", "DKGE", 2)]


@pytest.mark.parametrize(("layout", "spare", "most"), SYMMETRIC)
def test_paired_moves_reach_every_symmetric_map_alike(layout, spare, most):
    problem = problem_with(layout, spare, preset="random", rules={"asymmetry": f"..{most}"})
    every, enforcement = every_map(problem), Enforcement(plugged(problem))
    maps, written = samples_from(problem, every[:1].repeat(20 * len(every), 0), 30, enforcement, samples=25)
    assert written.all()
    assert_uniform(maps, every)


def walked(problem, threads=1, stop=None):
    start = Dealer(problem, 1).deal_fitting(1, 10**7)[0]
    tuning = tune(problem, problem, start, Stop())
    return tuning, walk_maps(problem, tuning, start, (1,), SeenSet(), threads, stop or Stop())


@pytest.mark.parametrize(
    ("options", "steering", "filtering", "sizes"),
    [
        ({}, 0, 0, 0),
        ({"rules": {"houses_without_drinks": 0}}, 0, 1, 0),
        ({"together": ["A,B", "C,D"], "apart": "E,F"}, 2, 1, 0),
        ({"rules": {"medium_road_systems": "3.."}}, 0, 0, 1),
        ({"rules": {"medium_empty_neighborhoods": "..6"}}, 0, 0, 2),
    ],
)
def test_rare_conditions_steer_and_common_ones_filter(options, steering, filtering, sizes):
    problem = make_problem(2, options)
    tuning, blocks = walked(problem)
    assert (
        len(tuning.enforcement.steering),
        len(tuning.enforcement.filtering),
        tuning.enforcement.sizes,
    ) == (
        steering,
        filtering,
        sizes,
    )
    maps = np.concatenate(list(islice(blocks, 14)))
    assert len(maps) > 1000
    assert meets(problem, maps).all()
    assert len(set(fingerprints(maps, problem).tolist())) == len(maps)
    assert (np.concatenate(list(islice(walked(problem, threads=3)[1], 14))) == maps).all()


def test_chains_part_even_if_every_move_is_kept():
    maps = np.concatenate(list(islice(walked(make_problem(5, {"preset": "random"}))[1], 4))) // 4
    shared = (maps[:, np.newaxis] == maps).sum(axis=2)[np.triu_indices(len(maps), 1)]
    assert shared.mean() < 1.1  # independent maps share one cell on average
    assert shared.max() < 9


def test_a_sample_too_long_for_one_call_can_be_cancelled():
    class SetOnTheThirdLook(threading.Event):
        looks = 0

        def is_set(self):
            self.looks += 1
            return self.looks >= 3

    problem = make_problem(2, {})
    chains = Chains(problem, Enforcement(), 1, seed=1)
    chains.place(Dealer(problem, 1).deal_fitting(len(chains), 10**7)[0])
    with pytest.raises(fcm_maps.Cancelled):
        chains.advance(0, 10**12, chains.new_batch(1), 0, Stop(cancel=SetOnTheThirdLook()))


def test_a_large_seen_set_loses_nothing_as_it_grows_in_place():
    rng, seen = np.random.default_rng(1), SeenSet()
    at_the_end = np.uint64(2**64 - 1) - np.arange(50, dtype=np.uint64)  # these run over into the first slots
    fingerprints = np.concatenate([at_the_end, rng.integers(1, 2**64, 1_000_000, np.uint64)])
    assert all(seen.add(part).all() for part in np.array_split(fingerprints, 20))
    assert not seen.lacks(fingerprints).any()
    assert len(seen) == len(fingerprints)


@pytest.mark.parametrize(("layout", "spare", "most"), SYMMETRIC)
def test_the_annealers_paired_moves_are_uniform_too(layout, spare, most):
    problem = problem_with(layout, spare, preset="random", rules={"asymmetry": f"..{most}"})
    every = every_map(problem)
    replicas = Replicas(every[:1].repeat(10 * len(every), 0), (1,))
    Annealer(problem).move(replicas, 600, FROZEN, Stop())
    assert_uniform(replicas.maps, every)
