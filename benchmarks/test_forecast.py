"""The forecast against real games (credited in data/README.md), and how it sorts balanced maps."""

import json
from pathlib import Path

import numpy as np
import pytest

from fcm_maps import generate, place_starts, rate_spots, rules_for
from fcm_maps.play.fair import DEFAULT_BANDS
from fcm_maps.play.forecast import Seats
from fcm_maps.tiles import official_tiles

GAMES = [json.loads(line) for line in (Path(__file__).parent / "data/games.jsonl").read_text().splitlines()]


def entrances(game):
    return [tuple(pick["entrance"]) for pick in game["picks"]]


def percentile(code, earlier, entrance):
    """Among all the entrances that the player could have taken. Ties count half."""
    worths = dict(rate_spots(code, at=earlier).spots)
    others = np.array(list(worths.values()))
    return 100 * np.mean((others < worths[entrance]) + (others == worths[entrance]) / 2)


def test_real_picks_are_among_the_best_spots(figure):
    found = [
        percentile(game["code"], entrances(game)[:count], entrance)
        for game in GAMES
        for count, entrance in enumerate(entrances(game))
    ]
    figure(f"mean percentile of {len(found)} real picks", np.mean(found), "of 100")
    assert np.mean(found) >= 78


def test_real_starts_are_all_worth_something(figure):
    percents = [[s.percent_of_mean for s in place_starts(g["code"], at=entrances(g)).starts] for g in GAMES]
    winners = [np.argmax([pick["final_money"] for pick in game["picks"]]) for game in GAMES]
    figure("the worst real start", min(map(min, percents)), "% of the mean")
    figure("games won by the best start", sum(map(np.equal, map(np.argmax, percents), winners)), "games")
    figure("games that chance would give it", sum(1 / game["players"] for game in GAMES), "games")
    assert min(map(min, percents)) > 0


def balanced_maps(players, count):
    maps = np.concatenate(list(generate(players, count, seed=2).arrays()))
    return maps.reshape(len(maps), -1), maps.shape[2], official_tiles()


@pytest.mark.parametrize("players", DEFAULT_BANDS)
def test_how_fair_balanced_maps_are(benchmark, figure, quick, players):
    maps, columns, tiles = balanced_maps(players, 5000 if quick else 100_000)
    judged = maps, columns, tiles, rules_for(players)
    seats = benchmark.pedantic(Seats, judged, rounds=2, warmup_rounds=1)
    figure(f"fairness of a map, {players} players", 1e6 * benchmark.stats["min"] / len(maps), "µs")

    spread = np.maximum(seats.percents / 100, 100 / seats.percents).max(axis=(1, 2))
    passed = seats.holds(DEFAULT_BANDS[players])
    figure(f"top of the band that a quarter pass, {players} players", 100 * np.percentile(spread, 25), "%")
    figure(f"fair by the default band, {players} players", 100 * passed.mean(), "%")
    assert 0.2 < passed.mean() < 0.3

    median, top = np.percentile(seats.fairness, [50, 99])
    figure(f"median fairness, {players} players", median, "of 100")
    figure(f"fairness of the top hundredth, {players} players", top, "of 100")
    figure(f"first pick of a draft, {players} players", seats.percents[:, 0, -1].mean(), "% of the mean")
    figure(f"last pick of a draft, {players} players", seats.percents[:, 0, 0].mean(), "% of the mean")
    assert players != 4 or median < 75

    flatter = rules_for(players, rules={"starts": {"decay": 0.55}})
    still = Seats(maps[passed], columns, tiles, flatter).holds(DEFAULT_BANDS[players])
    figure(f"still fair with a decay of 0.55, {players} players", 100 * still.mean(), "%")
