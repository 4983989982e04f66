"""A whole deck from the command line."""

import json
import re
import statistics
import time

import fcm_maps

MEDIANS = {(2, False): 94, (3, False): 86, (4, False): 86, (5, False): 83, (6, True): 78}  # at least


def test_deck(figure, today, quick, tmp_path):
    path = tmp_path / "maps.html"
    today.command_seconds("deck", "-p", 2, "-n", 100, "-o", path)  # compiles
    one_map = min(today.command_seconds("generate", "-p", 4) for _ in range(3))
    deck = today.command_seconds("deck", "-n", 200 if quick else 1000, "--seed", 1, "-o", path)
    figure("a whole deck", deck, "s")
    figure("a whole deck against one map", deck / one_map, "x time")
    figure("a whole deck's file", path.stat().st_size / 1e6, "MB")
    assert path.stat().st_size < 1_500_000
    for pile in json.loads(re.search(r'id="deck">(.*?)</script>', path.read_text("utf-8"))[1])["piles"]:
        median = statistics.median(card[1] for card in pile["maps"])
        assert median >= MEDIANS.get((pile["players"], pile["ketchup"]), 0)
        assert len(pile["notLively"]) <= len(pile["maps"]) / 10


def test_a_deck_too_large_for_its_time_limit_ends_on_time(figure):
    fcm_maps.make_deck(2, 2).html()  # compiles
    started = time.monotonic()
    deck = fcm_maps.make_deck(2, 10_000, seed=1, time_limit=3)
    deck.html()
    figure("a deck with a limit of 3 s", seconds := time.monotonic() - started, "s")
    assert seconds < 4
