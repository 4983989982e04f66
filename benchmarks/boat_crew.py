"""The shortcut that games use for supply routes: draw many at random and pick a few good ones.

To be a fair baseline it is compiled too, walks the product's own graph, and never wastes a step
on an illegal move. It takes the same input and builds the same results, so only the search differs.
"""

import numba
import numpy as np

from fcm_maps.maps.squares import read_entrance
from fcm_maps.play.buyers import BUYERS, Network, read_buyer, route_along
from fcm_maps.play.results import OrderPlan
from fcm_maps.play.routes import read_order
from fcm_maps.scoring.results import Drinks

DRAWS = 2000
SHORTLIST = 10
_LONGEST = 200  # steps: a cart can circle inside a tile for ever


@numba.njit
def _draw_routes(nodes, firsts, reach, flying, seed):
    """Each route's sources, its length up to the last of them, and where in `steps` it ends."""
    found, lengths = np.zeros(DRAWS, np.uint64), np.zeros(DRAWS, np.int64)
    ends, steps = np.empty(DRAWS, np.int64), np.empty(DRAWS * _LONGEST, np.int16)
    legal, state, used = np.empty(4, np.int64), seed, 0
    for draw in range(DRAWS):
        node, left, flown = -1, reach, 0
        for step in range(1, _LONGEST):
            count = 0
            for way in range(4):
                ahead = firsts[way] if node < 0 else nodes[node].ahead[way]
                if ahead >= 0 and nodes[ahead].crossed <= left and not (flying and flown >> ahead & 1):
                    legal[count] = ahead
                    count += 1
            if not count:
                break
            state = state * 6364136223846793005 + 1442695040888963407
            node = steps[used + step - 1] = legal[(state >> 33 & 0x7FFFFFFF) * count >> 31]
            left -= nodes[node].crossed
            flown |= flying << (node & 31)
            if nodes[node].touched[0] & ~found[draw]:
                found[draw] |= nodes[node].touched[0]
                lengths[draw] = step
        used = ends[draw] = used + lengths[draw]
    return found, lengths, ends, steps


def _drawn(network, buyer, entrance):
    firsts = np.array(network.first_steps(entrance))
    return _draw_routes(network.nodes, firsts, buyer.tolls, int(buyer.flies), 1)


def best_route(board, entrance, name, reach):
    """The drawn route with the most sources, and the shortest of those."""
    entrance, buyer = read_entrance(board, entrance), read_buyer(name, reach, milestone=False)
    network = Network(board, buyer.flies)
    found, lengths, ends, steps = _drawn(network, buyer, entrance)
    best = (np.bitwise_count(found).astype(np.int64) * _LONGEST - lengths).argmax()
    return route_along(network, buyer, entrance, steps[ends[best] - lengths[best] : ends[best]].tolist())


def plan_order(board, entrance, order, names):
    """Shortlists each buyer's drawn routes, and picks those that cover the most together."""
    entrance, order = read_entrance(board, entrance), read_order(order)
    buyers, wanted = [BUYERS[name] for name in names], np.array(list(order.values()))
    networks = {flies: Network(board, flies) for flies in {buyer.flies for buyer in buyers}}
    lists = {buyer: _shortlist(networks[buyer.flies], buyer, entrance, wanted) for buyer in set(buyers)}
    covered = np.zeros(3, np.int64)  # [a choice for each buyer, drink]
    for buyer in buyers:
        covered = np.minimum(covered[..., None, :] + lists[buyer][0], wanted)
    picks = np.unravel_index(covered.sum(axis=-1).argmax(), covered.shape[:-1])
    routes = (
        route_along(networks[buyer.flies], buyer, entrance, lists[buyer][1][pick].tolist())
        for buyer, pick in zip(buyers, picks, strict=True)
    )
    return OrderPlan(order, Drinks(*covered[picks].tolist()), tuple(routes))


def _shortlist(network, buyer, entrance, wanted):
    """The drinks and paths of the best few routes with different sources, by coverage and then length."""
    found, lengths, ends, steps = _drawn(network, buyer, entrance)
    kept = _shortest_of_each(found, lengths)
    counts = np.bitwise_count(found[kept, None] & network.source_sets(network.drinks)[:, 0])
    drinks = buyer.load * counts.astype(np.int64)
    best = np.argsort(lengths[kept] - _LONGEST * np.minimum(drinks, wanted).sum(axis=1))[:SHORTLIST]
    return drinks[best], [steps[ends[draw] - lengths[draw] : ends[draw]] for draw in kept[best].tolist()]


@numba.njit
def _shortest_of_each(found, lengths):
    kept, count = np.empty(DRAWS, np.int64), 0
    for draw in range(DRAWS):
        at = 0
        while at < count and found[kept[at]] != found[draw]:
            at += 1
        if at == count or lengths[draw] < lengths[kept[at]]:
            kept[at], count = draw, max(count, at + 1)
    return kept[:count]
