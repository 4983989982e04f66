"""What the engine is measured against: dealing at random until a map is balanced."""

import random
import time
from typing import NamedTuple

import numpy as np

from fcm_maps.problem.problem import make_problem
from fcm_maps.search.dealing import Dealer
from tests.support import reference

DEALS_A_CALL = 1 << 18


class Rejection(NamedTuple):
    maps: np.ndarray  # [map, cell]: independent and uniform
    deals: int
    seconds: float


def compiled_rejection(players, count, most_deals=10**12, **options):
    """Deal-and-reject on the engine's fastest judge of a single map, which tests the cheapest rule first."""
    dealer = Dealer(make_problem(players, options), seed=1)
    found, deals = dealer.deal_fitting(1, 0)  # loads the kernel
    start = time.process_time()
    while len(found) < count and deals < most_deals:
        maps, dealt = dealer.deal_fitting(count - len(found), DEALS_A_CALL)
        found, deals = np.concatenate([found, maps]), deals + dealt
    return Rejection(found, deals, time.process_time() - start)


def python_seconds_a_deal(players, deals):
    """Deal-and-reject as a script would do it, square by square."""
    rng = random.Random(1)
    start = time.perf_counter()
    for _ in range(deals):
        reference.is_balanced(reference.deal(rng, *reference.BOARDS[players]), players)
    return (time.perf_counter() - start) / deals


def seconds(function, clock=time.perf_counter):
    start = clock()
    function()
    return clock() - start


def best_of_each(rounds, *functions, clock=time.perf_counter):
    """The least time of each, taken in turns so that a busy spell hits them all alike."""
    return np.min([[seconds(function, clock) for function in functions] for _ in range(rounds)], axis=0)
