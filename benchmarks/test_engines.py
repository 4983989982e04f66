"""Both engines, warm and in process, against deal-and-reject."""

import math
import os
import time
from functools import cache

import numpy as np
import pytest

import fcm_maps
from benchmarks import variety
from benchmarks.baselines import best_of_each, compiled_rejection, python_seconds_a_deal, seconds
from benchmarks.versions import side_by_side
from fcm_maps.maps.batch import code_lines
from fcm_maps.problem.problem import make_problem, meets
from tests.support.reference import BOARDS

PLAYERS = [2, 3, 4, 5]
CONDITIONS = {
    "no house without drinks": {"rules": {"houses_without_drinks": 0}},
    "three tiles apart": {"apart": "A,B,C"},
    "radio and airplane reach of 4": {"rules": {"radio_reach": "..4", "airplane_reach": "..4"}},
}
PLACES = {  # about a hundredth of balanced maps meet each
    "three places": (4, {"apart": "beer", "among": ["18@centre=1", "soda@top-left=0"]}),
    "two kinds apart": (4, {"apart": ["beer", "soda"], "among": "houses@corners=4"}),
    "places on a small board": (2, {"apart": "soda", "among": ["18@centre=1", "beer@top=0"]}),
}
FIFTY_THOUSAND = "K2-T2-I2-R3/S2-O2-G2-_/F2-L2-M-D0/_-_-A3-_"


@cache
def independent(players):
    return compiled_rejection(players, 2000)


def boards(maps, players):
    return np.reshape(maps, (-1, *BOARDS[players]))


def write_codes(players, count, threads, **options):
    """Generates and writes the codes, and returns the maps."""
    stream, blocks = fcm_maps.generate(players, count, seed=1, threads=threads, **options), []
    with open(os.devnull, "wb") as sink:
        for block in stream.arrays():
            sink.write(code_lines(block.reshape(len(block), -1), block.shape[2], fcm_maps.load_tiles()))
            blocks.append(block)
    return blocks


@pytest.mark.benchmark(timer=time.process_time)
@pytest.mark.parametrize("players", PLAYERS)
def test_default_engine(benchmark, figure, quick, players):
    count, baseline = 300_000 if quick else 1_000_000, independent(players)
    write_codes(players, 1000, 1)
    maps = np.concatenate(benchmark.pedantic(write_codes, (players, count, 1), rounds=3))
    assert fcm_maps.score_many(maps).balanced.all()
    assert len(np.unique(maps.reshape(count, -1), axis=0)) == count
    assert not variety.faults(maps, boards(baseline.maps, players))

    rate, deals_a_map = count / benchmark.stats["median"], baseline.deals / len(baseline.maps)
    name = f"{players} players"
    figure(f"{name}: default engine, one thread", rate, "maps/s")
    figure(f"{name}: compiled rejection", len(baseline.maps) / baseline.seconds, "maps/s")
    figure(f"{name}: compiled rejection, a deal", 1e9 * baseline.seconds / baseline.deals, "ns")
    figure(
        f"{name}: plain Python rejection", 1 / (deals_a_map * python_seconds_a_deal(players, 300)), "maps/s"
    )
    figure(
        f"{name}: default engine against compiled rejection",
        rate * baseline.seconds / len(baseline.maps),
        "x",
    )


def write_in_either_version(players, count, fair):
    import fcm_maps
    from fcm_maps.maps.batch import code_lines

    for block in fcm_maps.generate(players, count, seed=1, threads=1, fair=fair).arrays():
        code_lines(block.reshape(len(block), -1), block.shape[2], fcm_maps.load_tiles())


def test_against_the_release(figure, quick, release, today):
    counts = [1000, 300_000, 300_000] if quick else [1000] + [1_000_000] * 3  # the first warms up
    cases = [(players, count, None) for players in range(2, 7) for count in counts]
    times = side_by_side((release, today), write_in_either_version, cases).reshape(-1, len(counts), 2)
    for players, (before, now) in enumerate(times[:, 1:].sum(axis=1), 2):
        figure(f"{players} players: default engine against the release", before / now, "x")


@pytest.mark.parametrize("players", [4, 6])
def test_fair_maps_against_the_release(figure, quick, release, today, players):
    count = 13_000 if quick else 60_000
    cases = [(players, 1000, True), (players, count, True)]
    before, now = side_by_side((release, today), write_in_either_version, cases)[-1]
    figure(f"{players} players: fair maps, one thread", count / now, "maps/s")
    figure(f"{players} players: fair maps against the release", before / now, "x")


def test_six_players_are_varied():
    """Their maps are too rare to deal, so the draws to compare with are one map each from many chains."""
    runs = (list(fcm_maps.generate(6, 10_000, seed=seed).arrays()) for seed in range(2, 10))
    far_apart = np.concatenate([np.concatenate(blocks)[-250:] for blocks in runs])
    maps = np.concatenate(write_codes(6, 110_000, None))
    assert fcm_maps.score_many(maps).balanced.all()
    assert not variety.faults(maps, far_apart)


@pytest.mark.parametrize("name", CONDITIONS)
def test_under_a_condition(figure, quick, name):
    count, options = 150_000 if quick else 1_000_000, CONDITIONS[name]
    maps, problem = np.concatenate(write_codes(4, count, 1, **options)), make_problem(4, options)
    assert meets(problem, maps.reshape(count, -1)).all()
    # Dealing for these would take minutes. The plain walk is held to independent draws above.
    plain_maps = np.concatenate(write_codes(4, 400_000, None)).reshape(-1, 16)
    thinned = np.random.default_rng(1).permutation(plain_maps[meets(problem, plain_maps)])[:2000]
    assert not variety.faults(maps, boards(thinned, 4))
    plain, conditioned = best_of_each(
        2,
        lambda: write_codes(4, count, 1),
        lambda: write_codes(4, count, 1, **options),
        clock=time.process_time,
    )
    figure(f"{name} against the plain request, 4 players", plain / conditioned, "x")


@pytest.mark.parametrize("name", PLACES)
def test_under_places_that_few_maps_meet(figure, quick, name):
    count, (players, options) = 100_000 if quick else 1_000_000, PLACES[name]
    problem, cells = make_problem(players, options), math.prod(BOARDS[players])
    # Neighbours in a stream pass together, so a short one would be too noisy a reference.
    plain_maps = np.concatenate(write_codes(players, 1_500_000, None)).reshape(-1, cells)
    thinned = plain_maps[meets(problem, plain_maps)]
    assert 0.005 < len(thinned) / len(plain_maps) < 0.02
    maps = np.concatenate(write_codes(players, count, 1, **options))
    assert meets(problem, maps.reshape(count, -1)).all()
    assert not variety.faults(maps, boards(np.random.default_rng(1).permutation(thinned), players))
    plain, placed = best_of_each(
        2,
        lambda: write_codes(players, count, 1),
        lambda: write_codes(players, count, 1, **options),
        clock=time.process_time,
    )
    figure(f"{name} against the plain request, {players} players", plain / placed, "x")
    assert plain / placed >= 0.1


def test_the_variety_check_can_fail():
    maps = boards(independent(2).maps, 2)
    near_copies = np.repeat(maps[1000:], 2, axis=0)
    near_copies[::2, 0, 0] ^= 1
    assert {"first tiles", "last roads", "nearest"} <= set(variety.faults(near_copies, maps))


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")
def test_two_threads(figure, quick):
    count = 300_000 if quick else 2_000_000
    write_codes(4, 1000, 1)
    one, two = best_of_each(3, lambda: write_codes(4, count, 1), lambda: write_codes(4, count, 2))
    figure("two threads against one, 4 players", one / two, "x")


def test_one_map_for_known_options(benchmark, figure):
    benchmark.pedantic(lambda: next(fcm_maps.generate(4)), rounds=50, warmup_rounds=1)
    figure("one map for options seen before, 4 players", 1000 * benchmark.stats["median"], "ms")


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
def test_exhausting_a_layout(figure, quick, engine):
    if quick and engine == "cpsat":
        pytest.skip("too long for the short run")
    list(fcm_maps.generate(layout="K3-C0-D2/G2-N0-M1/R3-F2-_"))
    stream, counts = fcm_maps.generate(count=None, layout=FIFTY_THOUSAND, engine=engine), []
    took = seconds(lambda: counts.extend(map(len, stream.arrays())))
    figure(f"all {sum(counts):,} maps of a layout, {engine} engine", took, "s")
