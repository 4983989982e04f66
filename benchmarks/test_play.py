"""Routes and starts, warm and in process."""

import random
import time

import numpy as np
import pytest

from benchmarks import boat_crew
from fcm_maps import generate
from fcm_maps.maps.squares import all_entrances
from fcm_maps.play.routes import best_route, plan_order
from fcm_maps.play.starts import place_starts
from fcm_maps.tiles import DRINK_TYPES


@pytest.fixture(scope="module")
def cases(quick):
    """Balanced 4-player maps, each with a random entrance and a random order."""
    rng = random.Random(1)
    return [
        (board, rng.choice(all_entrances(board)), {drink: rng.randint(2, 8) for drink in DRINK_TYPES})
        for board in generate(4, 100 if quick else 1000, seed=1)
    ]


def timed(function, cases):
    """The answers, and the best of three runs in seconds a case."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        answers = [function(*case) for case in cases]
        seconds.append((time.process_time() - start) / len(cases))
    return np.array(answers), min(seconds)


def milliseconds_each(benchmark, function, cases):
    benchmark.pedantic(lambda: [function(board, at) for board, at, _ in cases], rounds=3, warmup_rounds=1)
    return 1000 * benchmark.stats["min"] / len(cases)


@pytest.mark.parametrize("buyer", ["cart", "truck", "zeppelin"])
def test_best_route(benchmark, figure, cases, buyer):
    took = milliseconds_each(benchmark, lambda board, at: best_route(board, at, buyer), cases)
    figure(f"best {buyer} route, 4 players", took, "ms")


@pytest.mark.parametrize("method", ["draft", "fairest"])
def test_starts(benchmark, figure, cases, method):
    took = milliseconds_each(benchmark, lambda board, _: place_starts(board, draft=method == "draft"), cases)
    figure(f"{method} starts, 4 players", took, "ms")


@pytest.mark.parametrize(("buyer", "reach"), [("cart", 2), ("truck", 3), ("zeppelin", 4), ("truck", 8)])
def test_one_route_against_boat_crew(figure, cases, buyer, reach):
    ours = timed(lambda board, at, _: len(best_route(board, at, buyer, range=reach).sources), cases)
    theirs = timed(lambda board, at, _: len(boat_crew.best_route(board, at, buyer, reach).sources), cases)
    compare(figure, f"{buyer} of range {reach}", ours, theirs)


def test_an_order_against_boat_crew(figure, cases):
    def covering(plan):
        return timed(lambda *case: sum(plan(*case, ["cart", "truck", "zeppelin"]).covered.values()), cases)

    compare(figure, "order for three buyers", covering(plan_order), covering(boat_crew.plan_order))


def compare(figure, name, ours, theirs):
    assert (theirs[0] <= ours[0]).all()
    figure(f"Boat Crew misses the best, {name}", 100 * np.mean(theirs[0] < ours[0]), "%")
    figure(f"speed against Boat Crew, {name}", theirs[1] / ours[1], "x")
