"""The best drink route from an entrance, and routes for several buyers that together cover an order."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, likely_or_all, quoted, whole_number
from fcm_maps.core.files import FilePath
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.maps.map import Map, MapLike, as_map
from fcm_maps.maps.squares import SquareLike, all_entrances, read_entrance
from fcm_maps.play.buyers import Buyer, RouteFinder, maximal, read_buyer
from fcm_maps.play.results import BuyerName, OrderPlan, Route, Square
from fcm_maps.scoring.results import Drinks
from fcm_maps.tiles import DRINK_TYPES, TileSet

MAX_BUYERS = 12
MAX_DRINKS = 60  # of each kind
_FEW_SUMS = 64

Team = list[tuple[Buyer, RouteFinder]]

_ITEM = re.compile(r"(?:(\d{1,9})\s*[x×]?\s*([a-z]+)|([a-z]+)\s*[=:]?\s*(\d{1,9}))(?:[\s,;+]|and\b)*")


@cancellable
def best_route(
    board: MapLike,
    entrance: SquareLike,
    buyer: BuyerName = "cart",
    *,
    range: int | None = None,
    milestone: bool = False,
    errand_milestone: bool = False,
    tiles: FilePath | TileSet | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
) -> Route:
    """A route with the most sources for a "cart", "truck" or "zeppelin", and a short one among those.

    `range` replaces the buyer's own, and the `milestone` adds 1. The `errand_milestone` takes one more
    drink from each source.
    """
    board = as_map(board, tiles)
    square, chosen = read_entrance(board, entrance), read_buyer(buyer, range, milestone, errand_milestone)
    return RouteFinder(board, chosen, Stop(time_limit, cancel)).best(chosen, square)


@cancellable
def rank_routes(
    board: MapLike,
    buyer: BuyerName = "cart",
    *,
    range: int | None = None,
    milestone: bool = False,
    errand_milestone: bool = False,
    tiles: FilePath | TileSet | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
) -> tuple[Route, ...]:
    """The best route of every possible entrance: most sources first, then the shortest path."""
    board, chosen = as_map(board, tiles), read_buyer(buyer, range, milestone, errand_milestone)
    finder = RouteFinder(board, chosen, Stop(time_limit, cancel))
    routes = (finder.best(chosen, entrance) for entrance in all_entrances(board))
    return tuple(sorted(routes, key=lambda route: (-len(route.sources), len(route.path))))


@cancellable
def plan_order(
    board: MapLike,
    entrance: SquareLike,
    order: str | Mapping[str, int],
    buyers: str | Iterable[str] = "cart",
    *,
    range: int | None = None,
    milestone: bool = False,
    errand_milestone: bool = False,
    tiles: FilePath | TileSet | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
) -> OrderPlan:
    """Covers the most of an order such as "4 beer, 2 soda". Each buyer may use each source once."""
    board = as_map(board, tiles)
    square, wanted = read_entrance(board, entrance), read_order(order)
    team = _team(board, buyers, range, (milestone, errand_milestone), Stop(time_limit, cancel))
    return _plan(team, square, wanted)


@cancellable
def rank_plans(
    board: MapLike,
    order: str | Mapping[str, int],
    buyers: str | Iterable[str] = "cart",
    *,
    range: int | None = None,
    milestone: bool = False,
    errand_milestone: bool = False,
    tiles: FilePath | TileSet | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
) -> tuple[OrderPlan, ...]:
    """The plan of every possible entrance: most covered first, then the shortest paths."""
    board, wanted = as_map(board, tiles), read_order(order)
    team = _team(board, buyers, range, (milestone, errand_milestone), Stop(time_limit, cancel))
    plans = [_plan(team, entrance, wanted) for entrance in all_entrances(board)]
    plans.sort(key=lambda plan: (-sum(plan.covered.values()), sum(len(r.path) for r in plan.routes)))
    return tuple(plans)


def read_order(order: object) -> Drinks:
    items: Iterable[tuple[object, object]]
    if isinstance(order, Mapping):
        items = order.items()
    elif isinstance(order, str) and len(order) < 200 and not _ITEM.sub("", text := order.strip().casefold()):
        items = [(item[2] or item[3], int(item[1] or item[4])) for item in _ITEM.finditer(text)]
    else:
        raise InputError(f"{quoted(order)} is not an order; write it like beer=4,soda=2")
    counts = dict.fromkeys(DRINK_TYPES, 0)
    for name, count in items:
        if (drink := str(name).casefold().removesuffix("s")) not in counts:
            hint = likely_or_all(drink, counts, "drinks")
            raise InputError(f"unknown drink {quoted(name)} in the order{hint}")
        counts[drink] += whole_number(f"the order's {drink}", count, 0, MAX_DRINKS - counts[drink])
    if not any(counts.values()):
        raise InputError("the order is empty; write it like beer=4,soda=2")
    return Drinks(**counts)


def _team(board: Map, names: object, range: int | None, milestones: tuple[bool, bool], stop: Stop) -> Team:
    listed = re.findall(r"[^\s,;+]+", names) if isinstance(names, str) else names
    listed = list(islice(listed, MAX_BUYERS + 1)) if isinstance(listed, Iterable) else []
    if not 1 <= len(listed) <= MAX_BUYERS:
        raise InputError(f"an order takes 1 to {MAX_BUYERS} buyers, like cart,truck, not {quoted(names)}")
    buyers = [read_buyer(name, range, *milestones) for name in listed]
    furthest = {buyer.flies: buyer for buyer in sorted(buyers, key=lambda buyer: buyer.range)}
    finders = {flies: RouteFinder(board, buyer, stop, by_drink=True) for flies, buyer in furthest.items()}
    return [(buyer, finders[buyer.flies]) for buyer in buyers]


def _plan(team: Team, entrance: Square, order: Drinks) -> OrderPlan:
    """Buyers do not compete for sources, so only how many of each drink a route brings matters."""
    wanted = np.array(list(order.values()))
    hauls = {
        buyer: finder.hauls(buyer, entrance, (-(-wanted // buyer.load)).tolist())
        for buyer, finder in set(team)
    }
    totals = [np.zeros((1, 3), np.intp)]  # what the first 0, 1, … buyers can cover at best
    for buyer, _ in team:
        sums = np.minimum(totals[-1][:, None] + buyer.load * hauls[buyer], wanted).reshape(-1, 3)
        totals.append(_thinned(sums))
    covered = missing = totals[-1][totals[-1].sum(axis=1).argmax()]
    routes = []
    for (buyer, finder), earlier in zip(team[::-1], totals[-2::-1], strict=True):
        # The least that this buyer must bring, so that no one makes a trip for nothing.
        needs = -(-np.maximum(missing - earlier, 0) // buyer.load)
        needs = needs[(needs[:, None] <= hauls[buyer]).all(axis=2).any(axis=1)]
        routes.append(finder.route(buyer, entrance, needs[needs.sum(axis=1).argmin()].tolist()))
        missing = missing - list(routes[-1].drinks.values())
    return OrderPlan(order, Drinks(*covered.tolist()), tuple(routes[::-1]))


def _thinned(sums: NDArray[np.intp]) -> NDArray[np.intp]:
    """Drops the sums that another one beats, once there are enough of them for that to pay."""
    if len(sums) <= _FEW_SUMS:
        return sums
    possible = np.zeros(sums.max(axis=0) + 1, np.bool_)
    possible[tuple(sums.T)] = True
    return maximal(possible)
