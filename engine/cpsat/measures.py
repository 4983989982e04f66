"""Each count as an expression, for the table of measures to name.

`allowed` is what the rules leave of the count. To be smaller, an expression may give any value within it for
a count within it, and it may forbid a count outside.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from operator import attrgetter

from fcm_maps.cpsat.connectivity import SitesOf, Tally, drinks_of, houses_of
from fcm_maps.cpsat.formula import FALSE, MANY, TRUE, Lit, Sum, how_many, times
from fcm_maps.cpsat.model import ANY, Model, PerPart
from fcm_maps.cpsat.placement import Feature, Placement
from fcm_maps.rules.measures import find_measure
from fcm_maps.tiles import DRINK_TYPES
from fcm_maps.tiles.bitboard import SIZE, positions
from fcm_maps.tiles.tile import OrientedTile, Region, Site, road_pattern

_COMMON = 3  # where a deal has that many such tiles on average, at most 1 in 20 has none


def houses(model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: len(houses_of(face)))


def drinks(model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: len(drinks_of(face)))


def drinks_of_each_type(model: Model, allowed: range) -> PerPart:
    each = [(TRUE, _of_kind(kind, model, allowed)) for kind in DRINK_TYPES]
    return PerPart(each, [(len(each), TRUE)], drinks(model, allowed), drinks(model, allowed))


def houses_per_neighborhood(model: Model, allowed: range) -> PerPart:
    each = model.neighborhoods.tally(attrgetter("houses"), MANY, allowed.stop - 1)
    return PerPart(each, model.neighborhoods.number, houses(model, allowed), houses(model, allowed))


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


def apartments(model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: sum(house.apartment for house in houses_of(face)))


def houses_without_drinks(model: Model, allowed: range) -> Sum:
    return model.roads.cut_off(houses_of, drinks_of)


def drinks_without_houses(model: Model, allowed: range) -> Sum:
    return model.roads.cut_off(drinks_of, houses_of)


def radio_reach(model: Model, allowed: range) -> Sum:
    return _fullest(model.placement, _radio_windows(model.placement), allowed)


def airplane_reach(model: Model, allowed: range) -> Sum:
    return _fullest(model.placement, list(_airplane_windows(model.placement)), allowed)


def towns(model: Model, allowed: range) -> Sum:
    formula, roads = model.formula, model.roads
    has_drink = roads.has_site(drinks_of)
    houses_on = zip(roads.systems.roots, roads.systems.tally(roads.sites(houses_of), MANY), strict=True)
    return how_many(
        formula.all_of(exists, has_drink[edge], formula.at_least(count, 2))
        for edge, (exists, count) in houses_on
    )


def asymmetry(model: Model, allowed: range) -> Sum:
    """All the cells, less those whose roads are the opposite cell's turned half round."""
    formula, placement = model.formula, model.placement
    last, families = placement.rows * placement.columns - 1, placement.tile_set.families(placement.used)
    family_of = {
        _roads(face): n for n, tiles in enumerate(families) for face in placement.tile_set[tiles[0]].faces
    }
    matches: list[list[Lit]] = [[] for _ in families]
    is_alike: list[Lit] = []
    for cell in (each for each in placement.cells if 2 * each < last):
        ways = {
            roads: (
                placement.holds(cell, _roads, roads.__eq__),
                placement.holds(last - cell, _half_turned, roads.__eq__),
            )
            for roads in placement.values(cell, _roads)
        }
        is_alike.append(formula.any_of(formula.all_of(*both) for both in ways.values()))
        for roads, (here, there) in ways.items():
            matches[family_of[roads]].append(formula.all_of(here, there))
            formula.require_any([~is_alike[-1], ~here, there])  # implied, as is the next
            formula.require_any([~is_alike[-1], here, ~there])
    # Implied, but a parity argument: a pair takes two tiles of one family, so an odd one is left over.
    pairs = [formula.total(how_many(each)) for each in matches]
    for count, tiles in zip(pairs, families, strict=True):
        formula.require_at_most(times(2, count), placement.how_many_of(tiles))
    formula.require([*chain(*pairs), *times(-1, how_many(is_alike))], 0, 0)
    middle = FALSE if last % 2 else placement.holds(last // 2, _is_symmetric)
    return [(len(placement.cells), TRUE), *times(-2, how_many(is_alike)), (-1, middle)]


def _roads(face: OrientedTile) -> int:
    road, bridges = road_pattern(face)
    return road << SIZE * SIZE | bridges


def _half_turned(face: OrientedTile) -> int:
    """A half turn reverses the order of the squares."""
    road, bridges = (int(f"{squares:0{SIZE * SIZE}b}"[::-1], 2) for squares in road_pattern(face))
    return road << SIZE * SIZE | bridges


def _is_symmetric(face: OrientedTile) -> bool:
    return _roads(face) == _half_turned(face)


def _of_kind(kind: str, model: Model, allowed: range) -> Sum:
    return model.placement.total(lambda face: face.number_of(kind))


beer, soda, lemonade = (partial(_of_kind, kind) for kind in DRINK_TYPES)


def _on_each_system(sites_of: SitesOf, model: Model, allowed: range) -> PerPart:
    if model.form.colours:
        each = [(TRUE, count) for count in model.roads.coloured_sites(sites_of, model.form.colours)]
    else:
        each = model.roads.systems.tally(model.roads.sites(sites_of), allowed.stop - 1)
    return per_road_system(model, sites_of, each)


houses_per_road_system = partial(_on_each_system, houses_of)
drinks_per_road_system = partial(_on_each_system, drinks_of)


def per_road_system(model: Model, sites_of: SitesOf, each: Tally) -> PerPart:
    def most_systems(face: OrientedTile, site: Site) -> int:
        """The tile's own pieces of road that it touches, and the next tiles' that do not join those."""
        beyond = sum(bool(rim) and not site.exits >> side & 1 for side, rim in enumerate(site.rims))
        return beyond + sum(bool(piece.exits & site.exits) for piece in face.pieces)

    held = model.placement.total(lambda face: sum(bool(site.exits) for site in sites_of(face)))
    room = model.placement.total(lambda face: sum(most_systems(face, site) for site in sites_of(face)))
    colours = model.form.colours
    number = [(colours, TRUE)] if colours else model.total(find_measure("road_systems"))
    return PerPart(each, number, held, room)


def _large_neighborhoods(model: Model, size: Callable[[Region], int], least: int, allowed: range) -> Sum:
    if _one_tile_settles(model, lambda face: any(size(region) >= least for region in face.regions), allowed):
        return [(1, TRUE)]
    return _how_many_reach(model, model.neighborhoods.tally(size, least, MANY), least)


def _one_tile_settles(model: Model, has_one: Feature, allowed: range) -> bool:
    """Whether any number but 0 will do, and every choice of tiles has such a part within one tile.

    A model that may lose maps insists on such a tile, if few deals lack one.
    """
    placement = model.placement
    if allowed != ANY[1:]:
        return False
    with_one = sum(has_one(face) for face, _ in placement.tiles())
    if model.form.colours and with_one * len(placement.cells) >= _COMMON * len(placement.used):
        model.formula.require(placement.total(has_one), low=1)
        return True
    return placement.span(has_one)[0] > 0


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
    largest = (block for block in blocks if not any(map(block.__lt__, blocks)))
    return [dict.fromkeys(sorted(block), _ALL_HOUSES) for block in largest]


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
    """The most houses in any one window: none may have too many, and some must have enough."""
    formula, in_all = placement.formula, placement.total(_ALL_HOUSES)
    counts = [
        [term for cell, feature in window.items() for term in placement.amount(cell, feature)]
        for window in windows
    ]
    for count in counts:
        formula.require(count, high=allowed.stop - 1)
    # Implied, but pigeonhole problems: a few windows cover the board, and none has more houses than it.
    formula.require(in_all, allowed.start, _enough_to_cover(placement, windows) * (allowed.stop - 1))
    return [(allowed.start, formula.any_of(formula.at_least(count, allowed.start) for count in counts))]


def _enough_to_cover(placement: Placement, windows: Sequence[Window]) -> int:
    whole = [{cell for cell, feature in window.items() if feature is _ALL_HOUSES} for window in windows]
    left, needed = set(placement.cells), 0
    while left:
        left -= max((cells & left for cells in whole), key=len)
        needed += 1
    return needed
