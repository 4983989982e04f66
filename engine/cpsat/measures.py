"""Each count as an expression, for the table of measures to name.

`allowed` is what the rules leave of the count. An expression is exact within it; to be smaller, it may
give any value outside for a count outside, or forbid such a count.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import attrgetter

from fcm_maps.cpsat.connectivity import SitesOf, Tally, drinks_of, houses_of
from fcm_maps.cpsat.formula import MANY, TRUE, Sum, how_many, times
from fcm_maps.cpsat.model import ANY, Model, PerPart
from fcm_maps.cpsat.placement import Feature, Placement
from fcm_maps.tiles import DRINK_TYPES
from fcm_maps.tiles.bitboard import SIZE, positions, squares_of
from fcm_maps.tiles.tile import Region


def houses(model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: len(houses_of(face)))


def drinks(model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: len(drinks_of(face)))


def drinks_of_each_type(model: Model, allowed: range) -> PerPart:
    each = [(TRUE, _of_kind(model, kind)) for kind in DRINK_TYPES]
    return PerPart(each, [(len(each), TRUE)], drinks(model, allowed), disjoint=True)


def houses_per_neighborhood(model: Model, allowed: range) -> PerPart:
    each = model.neighborhoods.tally(attrgetter("houses"), MANY, allowed.stop - 1)
    return PerPart(each, model.neighborhoods.number, houses(model, allowed), disjoint=True)


def houses_per_road_system(model: Model, allowed: range) -> PerPart:
    return _on_each_system(model, houses_of, allowed)


def drinks_per_road_system(model: Model, allowed: range) -> PerPart:
    return _on_each_system(model, drinks_of, allowed)


def neighborhoods(model: Model, allowed: range) -> Sum:
    return model.neighborhoods.number


def medium_neighborhoods(model: Model, allowed: range) -> Sum:
    return _large_neighborhoods(model, attrgetter("spaces"), model.rules.sizes.spaces.medium, allowed)


def medium_empty_neighborhoods(model: Model, allowed: range) -> Sum:
    return _large_neighborhoods(model, attrgetter("empty"), model.rules.sizes.empty.medium, allowed)


def road_systems(model: Model, allowed: range) -> Sum:
    return model.roads.number


def medium_road_systems(model: Model, allowed: range) -> Sum:
    medium = model.rules.sizes.routes.medium
    if _one_tile_settles(model, lambda face: any(p.routes >= medium for p in face.pieces), allowed):
        return [(1, TRUE)]
    return _how_many_reach(model, model.roads.systems.tally(model.roads.routes(), MANY), medium)


def beer(model: Model, allowed: range) -> Sum:
    return _of_kind(model, "beer")


def soda(model: Model, allowed: range) -> Sum:
    return _of_kind(model, "soda")


def lemonade(model: Model, allowed: range) -> Sum:
    return _of_kind(model, "lemonade")


def apartments(model: Model, allowed: range) -> Sum:
    return model.placement.total(
        lambda face: sum(bool(h.squares & squares_of(face.grid, "A")) for h in houses_of(face))
    )


def houses_without_drinks(model: Model, allowed: range) -> Sum:
    return model.roads.cut_off(houses_of, drinks_of)


def drinks_without_houses(model: Model, allowed: range) -> Sum:
    return model.roads.cut_off(drinks_of, houses_of)


def radio_reach(model: Model, allowed: range) -> Sum:
    return _fullest(model.placement, _radio_windows(model.placement), allowed)


def airplane_reach(model: Model, allowed: range) -> Sum:
    return _fullest(model.placement, list(_airplane_windows(model.placement)), allowed)


def _of_kind(model: Model, kind: str) -> Sum:
    return model.placement.total(lambda face: face.number_of(kind))


def _on_each_system(model: Model, sites_of: SitesOf, allowed: range) -> PerPart:
    each = model.roads.systems.tally(model.roads.sites(sites_of), allowed.stop - 1)
    held = model.placement.total(lambda face: sum(bool(site.exits) for site in sites_of(face)))
    return PerPart(each, model.roads.number, held, disjoint=False)


def _large_neighborhoods(model: Model, size: Callable[[Region], int], least: int, allowed: range) -> Sum:
    if _one_tile_settles(model, lambda face: any(size(region) >= least for region in face.regions), allowed):
        return [(1, TRUE)]
    return _how_many_reach(model, model.neighborhoods.tally(size, least, MANY), least)


def _one_tile_settles(model: Model, has_one: Feature, allowed: range) -> bool:
    """Whether any number but 0 will do, and every choice of tiles has such a part within one tile."""
    return allowed == ANY[1:] and model.placement.span(has_one)[0] > 0


def _how_many_reach(model: Model, tally: Tally, least: int) -> Sum:
    formula = model.formula
    return how_many(formula.all_of(exists, formula.at_least(size, least)) for exists, size in tally)


Window = dict[int, Feature]  # by cell, how many of its houses are covered
_ROWS, _COLUMNS = 0, 1


@cache
def _houses_on(axis: int, lines: range) -> Feature:
    """The houses with a square on these of a tile's rows, or columns."""
    return lambda face: sum(
        any(square[axis] in lines for square in positions(house.squares)) for house in houses_of(face)
    )


_ALL_HOUSES = _houses_on(_ROWS, range(SIZE))


def _radio_windows(placement: Placement) -> list[Window]:
    """A tile and the eight around it. A block that lies within another is left out."""
    places = {cell: divmod(cell, placement.columns) for cell in placement.cells}
    blocks = dict.fromkeys(
        frozenset(cell for cell, (r, c) in places.items() if abs(r - row) <= 1 and abs(c - column) <= 1)
        for row, column in places.values()
    )
    return [
        dict.fromkeys(sorted(block), _ALL_HOUSES) for block in blocks if not any(map(block.__lt__, blocks))
    ]


def _airplane_windows(placement: Placement) -> Iterator[Window]:
    """Five rows, or columns, of squares."""
    for axis, tiles in (_ROWS, placement.rows), (_COLUMNS, placement.columns):
        for first in range(SIZE * (tiles - 1) + 1):
            starts = {cell: first - SIZE * divmod(cell, placement.columns)[axis] for cell in placement.cells}
            lines = {cell: range(max(start, 0), min(start + SIZE, SIZE)) for cell, start in starts.items()}
            yield {
                cell: _ALL_HOUSES if len(each) == SIZE else _houses_on(axis, each)
                for cell, each in lines.items()
                if each
            }


def _fullest(placement: Placement, windows: Sequence[Window], allowed: range) -> Sum:
    """The most houses in any one window. Only the steps that bear on `allowed` are built."""
    formula = placement.formula
    counts = [
        formula.total([term for cell, feature in window.items() for term in placement.amount(cell, feature)])
        for window in windows
    ]
    top = min(allowed.stop, max((formula.span(count)[1] for count in counts), default=0))
    first = max(allowed.start, 1)
    most = [
        (first if step == first else 1, formula.any_of(formula.at_least(count, step) for count in counts))
        for step in range(first, top + 1)
    ]
    # Implied, but a pigeonhole problem: a few windows cover the board, and must hold every house.
    formula.require(
        [*times(_enough_to_cover(placement, windows), most), *times(-1, placement.total(_ALL_HOUSES))], low=0
    )
    return most


def _enough_to_cover(placement: Placement, windows: Sequence[Window]) -> int:
    whole = [{cell for cell, feature in window.items() if feature is _ALL_HOUSES} for window in windows]
    left, needed = set(placement.cells), 0
    while left:
        left -= max((cells & left for cells in whole), key=len)
        needed += 1
    return needed
