"""Samples of maps to study. Each is bounded by counts, so a seed repeats."""

from contextlib import closing
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.conditions import one_tile
from fcm_maps.problem.problem import Problem
from fcm_maps.search.budgets import to_the_end
from fcm_maps.search.dealing import Dealer
from fcm_maps.search.stream import distinct_maps
from fcm_maps.tiles import HOLE, tile_of

_DEALS_A_CALL = 1 << 18


def fitting_deals(problem: Problem, dealer: Dealer, count: int, deals: int, stop: Stop) -> Maps:
    """The first `count` of the dealer's next `deals` deals that meet its problem."""
    blocks = [problem.array_of(())]
    while count and deals:
        stop.check()
        maps, dealt = dealer.deal_fitting(count, min(deals, _DEALS_A_CALL // problem.cost))
        blocks.append(maps)
        count, deals = count - len(maps), deals - dealt
    return np.concatenate(blocks)


def searched_maps(problem: Problem, seed: int, count: int, stop: Stop, engine: str = "auto") -> Maps:
    """`count` distinct maps that meet the problem; fewer only if no more exist."""
    taken = [problem.array_of(())]
    with closing(distinct_maps(problem, to_the_end(engine), seed, 1, stop)) as blocks:
        for block in blocks:
            taken.append(block.copy())
            if sum(map(len, taken)) >= count:
                break
    return np.concatenate(taken)[:count]


def dealt_tiles(problem: Problem) -> list[int]:
    """The tiles that a deal can hold."""
    named = {slot.tile for slot in problem.layout.slots} & problem.pool | problem.include
    free = len(problem.layout.free_cells)
    return sorted(
        tile
        for tile in problem.pool
        if tile in named or (tile in problem.spare and free > len(problem.spare & problem.include))
    )


def tile_uses(problem: Problem, maps: Maps) -> NDArray[np.intp]:
    return np.bincount(tile_of(maps[maps != HOLE]), minlength=len(problem.tiles))


def with_tile(problem: Problem, option: Literal["include", "exclude"], tile: int) -> Problem:
    return problem.with_more(one_tile(option, tile, problem.tiles))
