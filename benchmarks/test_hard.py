"""Hard requests, the best map and the count: each against one plain map, or against the other engines."""

import time
from contextlib import suppress

import numpy as np
import pytest

import fcm_maps
from benchmarks.baselines import best_of_each, compiled_rejection, seconds
from benchmarks.versions import side_by_side
from fcm_maps.maps.batch import code_lines

HARD = [
    (4, "road_systems", "8", 1),
    (4, "road_systems", "9", 1),
    (4, "neighborhoods", "8..10", 1),
    (4, "house_share_per_road_system", "..34", 10),
    (6, "road_systems", "2", 1),
    (6, "houses_per_neighborhood", "..1", 10),
]


def against_one_map(today, rounds, *words):
    """Whole processes on one thread. The first round loads, or compiles, the kernels."""
    runs = (("generate", "-p", 4), words)
    plain, other = best_of_each(
        rounds + 1,
        *(lambda run=run: today.command_seconds(*run, "--threads", 1, "--seed", 1) for run in runs),
    )
    return other / plain


@pytest.mark.parametrize(("players", "name", "limits", "count"), HARD)
def test_a_hard_request_as_a_process(figure, quick, today, players, name, limits, count):
    words = "generate", "-p", players, "--rule", f"{name}={limits}", "-n", count
    figure(
        f"-p {players} {name}={limits} against one plain map",
        against_one_map(today, 1 if quick else 4, *words),
        "x time",
    )


@pytest.mark.parametrize(("players", "name", "limits", "count"), HARD)
def test_the_engines_side_by_side(figure, quick, players, name, limits, count):
    """In a running host, under rules it has not seen. One that gives up shows its limit."""
    limit, request = 0.3 if quick else 20, f"-p {players} {name}={limits}"
    list(fcm_maps.generate(players, 2))
    for engine in "auto", "anneal", "cpsat":
        stream = fcm_maps.generate(
            players, count, seed=1, threads=1, engine=engine, rules={name: limits}, time_limit=limit
        )
        start = time.perf_counter()
        with suppress(fcm_maps.LimitReached):
            list(stream)
        figure(f"{request}: {engine}", time.perf_counter() - start, "s")
    dealt = compiled_rejection(players, count, 10**6 if quick else 10**8, rules={name: limits})
    if len(dealt.maps) < count and not quick:  # too rare to wait for
        deals = count * fcm_maps.count(players, rules={name: limits}, error=50, seed=1).one_in
        figure(f"{request}: compiled rejection, by the count", deals * dealt.seconds / dealt.deals, "s")
    else:
        figure(
            f"{request}: compiled rejection{'' if len(dealt.maps) == count else ', at least'}",
            dealt.seconds,
            "s",
        )


def test_different_maps(figure, quick, today, tmp_path):
    stream = fcm_maps.generate(4, 1000, seed=2)
    maps = np.concatenate(list(stream.arrays())).reshape(1000, -1)
    (tmp_path / "old.txt").write_bytes(code_lines(maps, 4, fcm_maps.load_tiles()))
    words = "generate", "-p", 4, "-n", 24, "--differ", 11, "--avoid", tmp_path / "old.txt"
    figure(
        "24 maps that differ from 1,000 others against one plain map",
        against_one_map(today, 1 if quick else 4, *words),
        "x time",
    )


def test_a_long_list_to_avoid(figure, quick, today, tmp_path):
    blocks = fcm_maps.generate(4, 200_000 if quick else 2_000_000, seed=2).arrays()
    path = tmp_path / "old.txt"
    path.write_bytes(
        b"".join(code_lines(block.reshape(-1, 16), 4, fcm_maps.load_tiles()) for block in blocks)
    )
    avoiding, scoring = best_of_each(
        2 if quick else 4,
        lambda: today.command_seconds("generate", "-p", 4, "--avoid", path, "--seed", 1, "--threads", 1),
        lambda: today.command_seconds("score", path, "-o", tmp_path / "scores.csv"),
    )
    figure("a map that avoids a long file against scoring that file", avoiding / scoring, "x time")


@pytest.mark.parametrize("words", ["-p 2", "-p 4", "-p 2 --rule neighborhoods=16"])
def test_counting(figure, quick, today, words):
    figure(
        f"count {words} against one plain map",
        against_one_map(today, 1 if quick else 4, "count", *words.split()),
        "x time",
    )


def test_the_interval_holds_the_truth(figure, quick):
    """Over 200 seeds, on a set whose size is known from 170 million deals."""
    if quick:
        pytest.skip("the tests check smaller sets")
    dealt = compiled_rejection(2, 200_000)
    truth = fcm_maps.count(2, preset="random").maps * len(dealt.maps) / dealt.deals  # to a fifth of a percent
    held = sum(
        each.low <= truth <= each.high for each in (fcm_maps.count(2, seed=seed) for seed in range(200))
    )
    figure("count -p 2: intervals that hold the truth", held / 2, "%")
    assert held >= 180


@pytest.mark.parametrize("name", ["house_sites", "cart_links", "fairness", "medium_empty_neighborhoods"])
def test_best_beats_generating_for_as_long(figure, quick, name):
    effort, found = 0.1 if quick else 1, []
    fcm_maps.best(4, maximize=name, effort=0.01)
    took = seconds(lambda: found.extend(fcm_maps.best(4, maximize=name, seed=1, effort=effort)))
    most = 0
    with suppress(fcm_maps.LimitReached):
        for block in fcm_maps.generate(4, None, seed=1, time_limit=took).arrays():
            most = max(most, fcm_maps.score_many(block, measures=name)[name].max())
    figure(f"best -p 4 --maximize {name}", found[0].value, f"in {took:.1f} s; generating gives {most}")
    assert found[0].value >= most


def map_under_fresh_rules(players, engine, number):
    import fcm_maps

    rules = {"drinks_of_each_type": f"{min(players, 5) - 1}..{50 + number}"}
    next(fcm_maps.generate(players, seed=number, threads=1, engine=engine, rules=rules))


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_one_map_under_fresh_rules(figure, quick, release, today, players):
    engines, rounds = ("auto", "anneal"), 8 if quick else 16
    cases = [(players, engines[number // rounds], number) for number in range(2 * rounds)]
    times = side_by_side((release, today), map_under_fresh_rules, cases).reshape(2, rounds, 2)
    for engine, (before, now) in zip(engines, np.median(times[:, 1:], axis=1), strict=True):
        figure(f"{players} players: one map under fresh rules, {engine}", 1000 * now, "ms")
        figure(
            f"{players} players: one map under fresh rules, {engine}, against the release", before / now, "x"
        )
