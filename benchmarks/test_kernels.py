"""The kernels on their own, on 4-player maps."""

import time
from functools import partial

import numpy as np
import pytest

import fcm_maps
from benchmarks.baselines import best_of_each
from fcm_maps.core.stop import Stop
from fcm_maps.kernels.board import records
from fcm_maps.kernels.board.components import count_routes, find_systems
from fcm_maps.kernels.board.counts import flood
from fcm_maps.kernels.board.limits import load
from fcm_maps.kernels.jit import kernel
from fcm_maps.problem.problem import make_problem
from fcm_maps.search.dealing import Dealer
from fcm_maps.search.packed import pack_problem
from fcm_maps.search.walking.chains import Chains, Enforcement

PROBLEM = make_problem(4, {})


@pytest.fixture(scope="module")
def deals():
    return Dealer(PROBLEM, seed=1).deal(100_000)


def nanoseconds(benchmark, function, items):
    benchmark.pedantic(function, rounds=7, warmup_rounds=1)
    return 1e9 * benchmark.stats["min"] / items


def test_flood_fill(benchmark, figure, deals):
    faces = PROBLEM.tiles.faces
    roads, bridges = (
        np.array([getattr(face, part) for face in faces], np.int64)[deals[:2000]]
        for part in ("road", "bridges")
    )

    def fill():
        return [
            flood(*planes, 4, np.zeros((16, 2, 16), np.int64)) for planes in zip(roads, bridges, strict=True)
        ]

    assert fill() == fcm_maps.score_many(deals[:2000]).road_systems.tolist()
    figure("flood fill: a board's road systems, square by square", nanoseconds(benchmark, fill, 2000), "ns")


@kernel
def total_routes(maps, faces, grids, board, board_states):
    routes = 0
    for index in range(len(maps)):
        load(maps, index, board, faces)
        for system in range(find_systems(board, faces, grids[0], board_states[0])):
            routes += count_routes(board_states[0], board_states[0].systems[system])
    return routes


def test_routes(benchmark, figure, deals):
    faces, grid, *_ = pack_problem(PROBLEM)
    arguments = deals, faces, grid, records.new_board(faces), records.new_records(1, records.BOARD_STATE)
    by_tile = np.array([sum(piece.routes for piece in face.pieces) for face in PROBLEM.tiles.faces])
    assert total_routes(*arguments) == by_tile[deals].sum()
    took = nanoseconds(benchmark, lambda: total_routes(*arguments), len(deals))
    figure("road systems and their routes, edge by edge", took, "ns")


def test_score_many(benchmark, figure, deals):
    figure("score_many, a map", nanoseconds(benchmark, lambda: fcm_maps.score_many(deals), len(deals)), "ns")
    dealer = Dealer(PROBLEM, seed=1)
    scoring, dealing = best_of_each(
        7, lambda: fcm_maps.score_many(deals), lambda: dealer.deal_fitting(1000, len(deals))
    )
    figure("score_many, a map, against one deal of rejection", scoring / dealing, "x time")


def test_walk(figure):
    chains = Chains(PROBLEM, Enforcement(), 1, seed=1)
    chains.place(
        np.concatenate(list(fcm_maps.generate(4, len(chains), seed=1).arrays())).reshape(len(chains), -1)
    )
    batch = chains.new_batch(100)
    still, moving = best_of_each(
        7,
        *(partial(chains.advance, 0, steps, batch, 0, Stop()) for steps in (0, 20)),
        clock=time.process_time,
    )
    figure("walk: a move of any kind", 1e9 * (moving - still) / 20 / batch.fingerprints.size, "ns")
    figure("walk: judging, writing and permuting a map", 1e9 * still / batch.fingerprints.size, "ns")
