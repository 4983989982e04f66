"""What the small model settles, how many bests are proved, and how fair a lively map can be."""

import time
from contextlib import nullcontext, suppress
from subprocess import CalledProcessError

import pytest

import fcm_maps
from benchmarks.baselines import best_of_each

COUNTED = [
    "-p 4 --rule radio_reach=..2",
    "-p 5 --rule radio_reach=..3",
    "-p 2 --rule houses_without_drinks=7..",
    "-p 4 --together A,B --together B,C --together A,C",
    "-p 4 --preset random --rule houses=8..9 --rule airplane_reach=..2",
]
PROVABLE = [
    "houses",
    "drinks",
    "neighborhoods",
    "road_systems",
    "medium_neighborhoods",
    "medium_road_systems",
    "houses_per_road_system",
    "drinks_per_road_system",
    "houses_without_drinks",
    "drinks_without_houses",
    "radio_reach",
    "airplane_reach",
]
FAIREST_LIVELY = {2: 98, 3: 90, 4: 94, 5: 91, 6: 86}


@pytest.mark.parametrize("words", COUNTED)
def test_a_request_that_counting_settles(figure, quick, today, words):
    """Whole processes on one thread, with the conflict and its suggestions."""

    def run(words, has_a_map):
        with nullcontext() if has_a_map else pytest.raises(CalledProcessError, match="exit status 3"):
            today.command_seconds("generate", *words.split(), "--threads", 1)

    plain, other = best_of_each(
        1 if quick else 4, lambda: run("-p 4", True), lambda: run(words, "random" in words)
    )
    figure(f"{words} against one plain map", other / plain, "x time")


def test_the_share_of_bests_that_are_proved(figure, quick):
    if quick:
        pytest.skip("too long for the short run")
    found = [
        fcm_maps.best(players, seed=1, threads=1, rules={name: ".."}, **{way: name})[0]
        for players in range(2, 6)
        for name in PROVABLE
        for way in ("maximize", "minimize")
    ]
    proved = sum(each.proved for each in found)
    figure("bests proved at the default effort", proved, f"of {len(found)}")
    assert proved >= 70
    assert all(each.bound is not None and (each.bound == each.value) == each.proved for each in found)


@pytest.mark.parametrize("players", FAIREST_LIVELY)
def test_the_fairest_lively_map(figure, quick, players):
    if quick:
        pytest.skip("too long for the short run")
    asked = {"preset": "lively", "maximize": "fairness", "threads": 1}
    values = sorted(fcm_maps.best(players, seed=seed, **asked)[0].value for seed in range(10))
    figure(f"{players} players: the fairest lively map, on nine seeds in ten", values[1], f"to {values[-1]}")
    assert values[1] >= FAIREST_LIVELY[players]


class Watch:
    """A cancel event that notes the longest stretch of processor time in which nobody looked at it."""

    def __init__(self):
        self.last, self.longest = time.process_time(), 0

    def is_set(self):
        now = time.process_time()
        self.last, self.longest = now, max(self.longest, now - self.last)
        return False


FAR = "A0-B0-C0-D0/E0-F0-G0-H0/I0-J0-K0-L0/M0-N0-O0-P0"
SEARCHES = {
    "generate": lambda **k: list(fcm_maps.generate(4, 3000, differ=10, threads=1, **k)),
    "best": lambda **k: fcm_maps.best(4, 50, maximize="fairness", effort=0.3, threads=1, **k),
    "trade-off": lambda **k: fcm_maps.best(
        3, maximize="road_systems", then_maximize="neighborhoods", trade_off=True, threads=1, **k
    ),
    "count": lambda **k: fcm_maps.count(2, rules={"neighborhoods": 16}, threads=1, **k),
    "repair": lambda **k: fcm_maps.repair(FAR, fair=True, **k),
    "conflict": lambda **k: next(fcm_maps.generate(3, rules={"road_systems": 1}, threads=1, **k)),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_looks_at_its_stop(figure, quick, name):
    if quick:
        pytest.skip("too long for the short run")
    for _ in range(2):  # the first loads the kernels
        with suppress(fcm_maps.SearchEnded):
            SEARCHES[name](cancel=(watch := Watch()), time_limit=3)
    watch.is_set()
    figure(f"{name}: the longest wait for a cancel", 1000 * watch.longest, "ms")
    assert watch.longest < 0.5
