"""`series` under costly and hard rules, and `stats` beside the last release, as whole processes."""

import pytest

from benchmarks.baselines import best_of_each


@pytest.mark.parametrize("words", ["--fair 90..110", "--rule road_systems=8"])
def test_a_series(figure, today, words):
    def series():
        today.python("-m", "fcm_maps", "series", "-p", 4, "-n", 10, "--seed", 1, *words.split())

    series()
    ours, plain = best_of_each(2, series, lambda: today.python("-m", "fcm_maps", "generate", "-p", 4))
    figure(f"series -p 4 -n 10 {words} against one plain map", ours / plain, "x time")


def test_stats(figure, quick, today, release):
    runs = [
        lambda version=version: version.python("-m", "fcm_maps", "stats", "-p", 4, "--seed", 1)
        for version in (today, release)
    ]
    ours, theirs = best_of_each(2 if quick else 4, *runs)  # the first round compiles
    figure("stats -p 4 against the release", ours / theirs, "x time")
