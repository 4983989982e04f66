"""What counting alone says of the measures that take a graph to work out, for the table of measures to name.

A small model uses these in place of the expressions. Each gives a free variable, held only by inequalities
that every map obeys, so a small model never loses a map. Of a count in every part, only that of the
fullest part is held.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from fcm_maps.cpsat.connectivity import drinks_of, houses_of
from fcm_maps.cpsat.formula import Sum, less, times
from fcm_maps.cpsat.measures import per_road_system
from fcm_maps.cpsat.model import ANY, Model, PerPart
from fcm_maps.rules.measures import find_measure
from fcm_maps.tiles.tile import OrientedTile, Region

_SITES = {"houses": houses_of, "drinks": drinks_of}


def road_systems(model: Model, allowed: range) -> Sum:
    pieces = model.placement.total(lambda face: len(face.pieces))
    return _between(model, [(1, model.formula.at_least(pieces, 1))], pieces)


def neighborhoods(model: Model, allowed: range) -> Sum:
    closed, others = _regions(model, lambda r: not r.corners), _regions(model, lambda r: bool(r.corners))
    return _between(model, [*closed, (1, model.formula.at_least(others, 1))], [*closed, *others])


def houses_per_neighborhood(model: Model, allowed: range) -> PerPart:
    number, houses = _total(model, "neighborhoods"), _total(model, "houses")
    return PerPart([(model.formula.at_least(number, 1), _between(model, [], houses))], number, houses, houses)


def medium_neighborhoods(model: Model, allowed: range) -> Sum:
    return _large_neighborhoods(model, attrgetter("spaces"), model.rules.sizes.spaces.medium)


def medium_empty_neighborhoods(model: Model, allowed: range) -> Sum:
    return _large_neighborhoods(model, attrgetter("empty"), model.rules.sizes.empty.medium)


def medium_road_systems(model: Model, allowed: range) -> Sum:
    least = model.rules.sizes.routes.medium
    return _large_parts(model, "road_systems", lambda face: [piece.routes for piece in face.pieces], least)


def towns(model: Model, allowed: range) -> Sum:
    houses, watered = per_road_system(model, houses_of, []), _systems_with(model, "drinks")
    count = _between(model, [], watered)
    model.formula.require_at_most(times(2, count), houses.room)
    hamlets = less(watered, count)  # each has a drink, and at most one house
    _require_room(model, less(houses.held, hamlets), "houses_per_road_system", less(houses.number, hamlets))
    return count


def _between(model: Model, low: Sum, *highs: Sum) -> Sum:
    formula = model.formula
    count = [(1, formula.new_variable(0, max(0, min(formula.span(high)[1] for high in highs))))]
    formula.require_at_most(low, count)
    for high in highs:
        formula.require_at_most(count, high)
    return count


def _total(model: Model, name: str) -> Sum:
    return model.total(find_measure(name))


def _regions(model: Model, weight: Callable[[Region], int]) -> Sum:
    return model.placement.total(lambda face: sum(map(weight, face.regions)))


def _require_room(model: Model, things: Sum, measure: str, parts: Sum) -> None:
    """The things fit into that many parts, of which none holds more than the fullest."""
    formula, counts = model.formula, model.expression(find_measure(measure), ANY)
    assert isinstance(counts, PerPart)
    ((_, fullest),) = counts.each
    for most in range(formula.span(fullest)[1] + 1):
        formula.require_at_most(things, times(most, parts), when=~formula.at_least(fullest, most + 1))


def _systems_with(model: Model, name: str) -> Sum:
    """How many systems have a house, or a drink."""
    sites = per_road_system(model, _SITES[name], [])
    count = _between(model, [], sites.number, sites.room)
    _require_room(model, sites.held, f"{name}_per_road_system", count)
    return count


def _fullest_system(counted: str, model: Model, allowed: range) -> PerPart:
    exists = model.formula.at_least(_total(model, "road_systems"), 1)
    return per_road_system(model, _SITES[counted], [(exists, _between(model, [], _total(model, counted)))])


def _large_parts(model: Model, parts: str, sizes_of: Callable[[OrientedTile], list[int]], least: int) -> Sum:
    formula, placement, number = model.formula, model.placement, _total(model, parts)
    in_all = placement.total(lambda face: sum(sizes_of(face)))
    within_a_tile = placement.total(lambda face: sum(size >= least for size in sizes_of(face)))
    count = _between(model, [(1, formula.at_least(within_a_tile, 1))], number)
    formula.require_at_most(times(least, count), in_all)
    formula.require_at_most(in_all, times(least - 1, number), when=~formula.at_least(count, 1))
    return count


def _large_neighborhoods(model: Model, size: Callable[[Region], int], least: int) -> Sum:
    formula = model.formula
    count = _large_parts(model, "neighborhoods", lambda face: list(map(size, face.regions)), least)
    small = _regions(model, lambda region: not region.corners and size(region) < least)
    formula.require_at_most([*count, *small], _total(model, "neighborhoods"))
    formula.require_at_most(_regions(model, lambda r: not r.corners and size(r) >= least), count)
    # A region that is large within its tile stays so, and its houses need room in the large neighborhoods.
    housed = _regions(model, lambda region: region.houses * (size(region) >= least))
    _require_room(model, housed, "houses_per_neighborhood", count)
    return count


def _cut_off(name: str, other: str, model: Model, allowed: range) -> Sum:
    """Some systems have a site of the other kind. What is cut off must fit on the rest, or be on no road."""
    sites = per_road_system(model, _SITES[name], [])
    in_all = _total(model, name)
    served = _systems_with(model, other)
    count = _between(model, [], in_all)
    not_cut_off = less(in_all, count)
    _require_room(model, not_cut_off, f"{name}_per_road_system", served)
    _require_room(model, less(sites.held, not_cut_off), f"{name}_per_road_system", less(sites.number, served))
    return count


houses_per_road_system = partial(_fullest_system, "houses")
drinks_per_road_system = partial(_fullest_system, "drinks")
houses_without_drinks = partial(_cut_off, "houses", "drinks")
drinks_without_houses = partial(_cut_off, "drinks", "houses")
