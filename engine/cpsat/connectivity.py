"""Road systems and neighborhoods, as the connected components of graphs whose nodes and links are literals.

Components are found by vertex elimination. Nodes are taken out one by one. Each hands its connections on to
the nodes that are left, so a node that goes with no connection is the last of its component: its *root*.
Grids are narrow, which keeps this small. There are no colours to run out of, and every variable is
determined by the tiles.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import combinations, product

from fcm_maps.cpsat.formula import FALSE, TRUE, Forkable, Formula, Lit, Sum, Term, how_many
from fcm_maps.cpsat.placement import Feature, Placement
from fcm_maps.tiles.tile import OrientedTile, Region, Site, members

Pair = tuple[int, int]  # two nodes, the lower first
# For each part that there could be: whether it exists, and its count. One that does not exist has a
# count of 0, or a piece of another's.
Tally = list[tuple[Lit, Sum]]


def _pair(first: int, second: int) -> Pair:
    return (first, second) if first < second else (second, first)


class Components(Forkable):
    def __init__(self, formula: Formula, exists: Mapping[int, Lit], links: Mapping[Pair, Lit]) -> None:
        """A link implies that both its nodes exist. `together` may be asked about any pair in `links`."""
        self._formula = formula
        near: dict[int, set[int]] = {node: set() for node in exists}
        ways: dict[Pair, list[Lit]] = defaultdict(list)
        for (first, second), link in links.items():
            near[first].add(second)
            near[second].add(first)
            ways[first, second].append(link)

        # For each node, the later nodes that it reaches directly or through earlier ones.
        reaches: dict[int, dict[int, Lit]] = {}
        while near:
            node = min(near, key=lambda node: (len(near[node]), node))
            later = near.pop(node)
            reach = reaches[node] = {other: formula.any_of(ways[_pair(node, other)]) for other in later}
            for first, second in combinations(sorted(later), 2):
                ways[first, second].append(formula.all_of(reach[first], reach[second]))
            for other in later:
                near[other] = (near[other] | later) - {node, other}
        self._rank = {node: rank for rank, node in enumerate(reaches)}
        self._reaches = {
            node: {other: reach[other] for other in sorted(reach, key=self._rank.__getitem__)}
            for node, reach in reaches.items()
        }
        self.roots = {
            node: formula.all_of(exists[node], *(~link for link in reach.values()))
            for node, reach in self._reaches.items()
        }
        self._together: dict[Pair, Lit] = {}

    def together(self, first: int, second: int) -> Lit:
        """Whether two nodes are in one component."""
        if first == second:
            return TRUE
        pair = _pair(first, second)
        if pair not in self._together:
            early, late = sorted(pair, key=self._rank.__getitem__)
            self._together[pair] = self._formula.any_of(
                self._formula.all_of(link, self.together(other, late))
                for other, link in self._reaches[early].items()
                if link != FALSE
            )
        return self._together[pair]

    def spread(self, marked: Mapping[int, Sequence[Lit]]) -> dict[int, Lit]:
        """For each node, whether a literal holds at some node of its component."""
        formula = self._formula
        heard = {node: list(marked.get(node, ())) for node in self.roots}
        known: dict[int, Lit] = {}
        for node, reach in self._reaches.items():  # towards the roots
            known[node] = formula.any_of(heard[node])
            for other, link in reach.items():
                heard[other].append(formula.all_of(link, known[node]))
        for node, reach in reversed(self._reaches.items()):  # and back
            from_later = (formula.all_of(link, known[other]) for other, link in reach.items())
            known[node] = formula.any_of([known[node], *from_later])
        return known

    def tally(self, weights: Mapping[int, Sum], most: int) -> Tally:
        """For each node, whether it is a root, and its component's total weight if so.

        Requires that no total exceeds `most`. Each node passes what it has to the first one it reaches.
        """
        formula = self._formula
        received = {node: list(weights.get(node, ())) for node in self.roots}
        totals = []
        for node, reach in self._reaches.items():
            total = formula.total(received[node], most)
            passed_over: list[Lit] = []
            for other, link in reach.items():
                if total:
                    received[other] += formula.only_if(formula.all_of(link, *passed_over), total)
                passed_over.append(~link)
            totals.append((self.roots[node], total))
        return totals


SIDES = range(4)  # N, E, S, W
_OWN_ROAD = -1  # in place of a rim
# How far a cut strays from a straight line, in tiles, times the number of cells. Straight cuts are the
# easiest, but a small board has few of them, and its maps would be too alike.
_RAGGED = 5.5


SitesOf = Callable[[OrientedTile], list[Site]]


def houses_of(face: OrientedTile) -> list[Site]:
    return [site for site in face.sites if site.kind == "house"]


def drinks_of(face: OrientedTile) -> list[Site]:
    return [site for site in face.sites if site.kind != "house"]


@cache
def _road_joins(*sides: int) -> Feature:
    """Whether one piece of road covers all these sides."""
    mask = sum(1 << side for side in sides)
    return lambda face: any(piece.exits & mask == mask for piece in face.pieces)


@cache
def _keeps_apart(colours: tuple[int, ...]) -> Feature:
    """Whether no piece of road joins sides of different colours."""
    return lambda face: all(len({colours[side] for side in members(p.exits)}) == 1 for p in face.pieces)


@cache
def _road_rim(side: int) -> Feature:
    return lambda face: face.road_rims[side]


@cache
def _site_count(sites_of: SitesOf) -> Feature:
    return lambda face: len(sites_of(face))


@cache
def _contact(sites_of: SitesOf, index: int, side: int) -> Feature:
    """How a tile's site meets a side: by the tile's own road, or with some squares of the rim."""

    def contact(face: OrientedTile) -> int:
        sites = sites_of(face)
        if index >= len(sites):
            return 0
        return _OWN_ROAD if sites[index].exits >> side & 1 else sites[index].rims[side]

    return contact


class RoadGraph(Forkable):
    """Its nodes are the edges between cells."""

    def __init__(self, placement: Placement) -> None:
        self._placement, self._formula = placement, placement.formula
        self._colours: dict[int, list[Lit]] = {}  # by edge

    def _edge(self, cell: int, side: int) -> int:
        columns = self._placement.columns
        return cell + cell // columns * (columns + 1) + (0, columns + 1, 2 * columns + 1, columns)[side]

    @cached_property
    def _links(self) -> dict[tuple[int, int], Lit]:
        """Each is one route."""
        return {
            (self._edge(cell, first), self._edge(cell, second)): self._placement.holds(
                cell, _road_joins(first, second)
            )
            for cell in self._placement.cells
            for first, second in combinations((0, 3, 1, 2), 2)  # in the order of their edges
        }

    @cached_property
    def systems(self) -> Components:
        exits = defaultdict(list)
        for cell in self._placement.cells:
            for side in SIDES:
                exits[self._edge(cell, side)].append(self._placement.holds(cell, _road_joins(side)))
        exists = {edge: self._formula.any_of(literals) for edge, literals in exits.items()}
        return Components(self._formula, exists, self._links)

    @cached_property
    def number(self) -> Sum:
        return self._formula.total(how_many(self.systems.roots.values()))

    def routes(self) -> dict[int, list[Term]]:
        """By edge, each route counted at one of its two."""
        weights: dict[int, list[Term]] = defaultdict(list)
        for (edge, _), link in self._links.items():
            weights[edge].append((1, link))
        return weights

    def sites(self, sites_of: SitesOf) -> dict[int, list[Term]]:
        """By edge, each house or drink counted once for each system that it is on."""
        formula = self._formula
        weights: dict[int, list[Term]] = defaultdict(list)
        for _, _, touched in self._each_site(sites_of):
            for index, (edge, touches) in enumerate(touched):
                repeats = (formula.all_of(t, self.systems.together(e, edge)) for e, t in touched[:index])
                weights[edge].append((1, formula.all_of(touches, *(~r for r in repeats))))
        return weights

    def coloured_sites(self, sites_of: SitesOf, count: int) -> list[Sum]:
        """For each colour, at least the houses or drinks on the roads of that colour.

        Linked edges have one colour, so a cap on each colour is a cap on each system. That takes a fraction
        of the variables of `sites`, but loses the maps whose systems do not fit into so few colours.
        """
        formula = self._formula
        if not self._colours:
            for edges, link in self._links.items():
                for edge in edges:
                    if edge not in self._colours:
                        self._colours[edge] = formula.one_of(count)
                for first, second in zip(*map(self._colours.__getitem__, edges), strict=True):
                    formula.require_any([~link, ~first, second])
                    if count > 2:
                        formula.require_any([~link, first, ~second])
        totals: list[list[Term]] = [[] for _ in range(count)]
        for _, _, touched in self._each_site(sites_of):
            for colour, total in enumerate(totals):
                total.append((1, counted := formula.new_variable()))
                for edge, touches in touched:
                    formula.require_any([~touches, ~self._colours[edge][colour], counted])
        return list(totals)

    def stripes(self, count: int, rng: random.Random) -> tuple[list[Lit], dict[int, frozenset[int]]]:
        """Colours that cut the board into stripes at a random slant, and the choices that keep them apart.

        Clause learning is slow to come upon a cut, but quick to lay tiles along one, or to bend it.
        """
        placement = self._placement
        # Short cuts are favoured, as few tiles can keep roads apart.
        down, across = (rng.gauss(0, length**3) for length in (placement.rows, placement.columns))
        heights = {
            self._edge(cell, side): (cell // placement.columns + (-0.5, 0, 0.5, 0)[side]) * down
            + (cell % placement.columns + (0, 0.5, 0, -0.5)[side]) * across
            + rng.gauss(0, _RAGGED * math.hypot(down, across) / len(placement.cells))
            for cell, side in product(placement.cells, SIDES)
        }
        edges = sorted(heights, key=heights.__getitem__)
        stripe = {edge: rank * count // len(edges) for rank, edge in enumerate(edges)}
        fitting = {}
        for cell in placement.cells:
            if len(set(sides := tuple(stripe[self._edge(cell, side)] for side in SIDES))) > 1:
                fitting[cell] = placement.choices_with(cell, _keeps_apart(sides))
        return [self._colours[edge][stripe[edge]] for edge in edges], fitting

    def has_site(self, sites_of: SitesOf) -> dict[int, Lit]:
        """By edge, whether such a site is on its system."""
        on_edge = defaultdict(list)
        for _, _, touched in self._each_site(sites_of):
            for edge, touches in touched:
                on_edge[edge].append(touches)
        return self.systems.spread(on_edge)

    def cut_off(self, sites_of: SitesOf, others_of: SitesOf) -> Sum:
        """The sites of one kind that are on no system with a site of the other."""
        formula, has_other = self._formula, self.has_site(others_of)
        return how_many(
            formula.all_of(
                self._placement.holds(cell, _site_count(sites_of), index.__lt__),
                *(~formula.all_of(touches, has_other[edge]) for edge, touches in touched),
            )
            for cell, index, touched in self._each_site(sites_of)
        )

    def _each_site(self, sites_of: SitesOf) -> Iterator[tuple[int, int, list[tuple[int, Lit]]]]:
        """A cell, the index of a site it could hold, and whether that is on the road through each edge."""
        placement, count = self._placement, _site_count(sites_of)
        for cell in placement.cells:
            for index in range(max(placement.values(cell, count), default=0)):
                touched = [
                    (self._edge(cell, side), self._touches(cell, sites_of, index, side)) for side in SIDES
                ]
                yield cell, index, touched

    def _touches(self, cell: int, sites_of: SitesOf, index: int, side: int) -> Lit:
        """Whether a site is on the road that runs through one of its cell's edges."""
        placement, contact = self._placement, _contact(sites_of, index, side)
        neighbor, facing = placement.next_to(cell, side), _road_rim((side + 2) % 4)
        ways = [placement.holds(cell, contact, _OWN_ROAD.__eq__)]
        for rim in placement.values(cell, contact):
            if rim > 0 and any(rim & road for road in placement.values(neighbor, facing)):
                here = placement.holds(cell, contact, rim.__eq__)
                there = placement.holds(neighbor, facing, rim.__and__)
                ways.append(self._formula.all_of(here, there))
        return self._formula.any_of(ways)


NW, NE, SE, SW = CORNERS = range(4)


@cache
def _region_joins(*corners: int) -> Feature:
    """Whether one region covers all these corners."""
    mask = sum(1 << corner for corner in corners)
    return lambda face: any(region.corners & mask == mask for region in face.regions)


class NeighborhoodGraph(Forkable):
    """Its nodes are the points where tile corners meet. A region that reaches none is closed inside its tile.

    Each point is two nodes, for the corners left and right of it, because corners that meet only diagonally
    do not touch.
    """

    def __init__(self, placement: Placement) -> None:
        self._placement, self._formula = placement, placement.formula

    def _node(self, cell: int, corner: int) -> int:
        row, column = divmod(cell, self._placement.columns)
        return (2 * column + (corner in (NE, SE))) * (self._placement.rows + 1) + row + (corner in (SE, SW))

    @cached_property
    def open(self) -> Components:
        """The neighborhoods that reach a tile's corner."""
        placement, formula = self._placement, self._formula
        corners, ways = defaultdict(list), defaultdict(list)
        for cell in placement.cells:
            for corner in CORNERS:
                corners[self._node(cell, corner)].append(placement.holds(cell, _region_joins(corner)))
            for first, second in combinations((NW, SW, NE, SE), 2):  # in the order of their nodes
                pair = self._node(cell, first), self._node(cell, second)
                ways[pair].append(placement.holds(cell, _region_joins(first, second)))
            if (cell + 1) % placement.columns and cell + 1 in placement.cells:
                for left, right in (NE, NW), (SE, SW):
                    here = placement.holds(cell, _region_joins(left))
                    both = formula.all_of(here, placement.holds(cell + 1, _region_joins(right)))
                    ways[self._node(cell, left), self._node(cell + 1, right)].append(both)
        exists = {node: formula.any_of(literals) for node, literals in corners.items()}
        return Components(formula, exists, {pair: formula.any_of(each) for pair, each in ways.items()})

    def closed(self) -> list[tuple[Lit, Region]]:
        """The others, and whether each is on the board."""
        tiles = self._placement.tiles()
        return [(used, region) for face, used in tiles for region in face.regions if not region.corners]

    @cached_property
    def number(self) -> Sum:
        closed = (used for used, _ in self.closed())
        return self._formula.total(how_many([*self.open.roots.values(), *closed]))

    def tally(self, size: Callable[[Region], int], enough: int, most: int) -> Tally:
        """Each neighborhood's size, in which no region counts for more than `enough`."""

        def weight(corner: int, face: OrientedTile) -> int:
            """A region is counted at its first corner."""
            return sum(min(size(r), enough) for r in face.regions if r.corners & -r.corners == 1 << corner)

        weights: dict[int, list[Term]] = defaultdict(list)
        features = [partial(weight, corner) for corner in CORNERS]
        for cell, (corner, feature) in product(self._placement.cells, enumerate(features)):
            weights[self._node(cell, corner)] += self._placement.amount(cell, feature)
        return self.open.tally(weights, most) + [(used, [(size(r), used)]) for used, r in self.closed()]
