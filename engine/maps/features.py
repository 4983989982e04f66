"""Where things are on a map, square by square: what pictures and the web page point at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heappop, heappush
from typing import Any, NamedTuple

from fcm_maps.core.files import FilePath
from fcm_maps.maps.map import Map, MapLike, as_map
from fcm_maps.tiles import DRINK_TYPES, HOLE, TileSet, bitboard
from fcm_maps.tiles.bitboard import SIZE

Square = tuple[int, int]  # row and column from the top left of the board, from 0
Squares = tuple[Square, ...]  # in reading order

_ANY_HEADING = -1


class Site(NamedTuple):
    """A house or a drink location."""

    kind: str  # "house", "beer", "soda" or "lemonade"
    label: str  # a house's printed number, if any
    squares: Squares
    apartment: bool = False


class Area(NamedTuple):
    """A neighborhood."""

    squares: Squares
    empty: int
    houses: tuple[Site, ...]

    @property
    def spaces(self) -> int:
        return len(self.squares)


class Roads(NamedTuple):
    """A road system. A bridge may belong to two."""

    squares: Squares
    upright: frozenset[Square]  # where it can go on north or south
    level: frozenset[Square]  # east or west; the two differ only at bridges
    routes: int
    houses: tuple[Site, ...]
    drinks: tuple[Site, ...]


@dataclass(frozen=True)
class MapFeatures:
    """Neighborhoods and road systems are in the order that a `Score` lists them."""

    houses: tuple[Site, ...]
    drinks: tuple[Site, ...]
    neighborhoods: tuple[Area, ...]
    road_systems: tuple[Roads, ...]
    grid: tuple[str, ...] = field(default=(), repr=False, compare=False, kw_only=True)  # as `Map.squares`

    @property
    def drinks_by_type(self) -> dict[str, tuple[Site, ...]]:
        return {kind: tuple(site for site in self.drinks if site.kind == kind) for kind in DRINK_TYPES}

    def road_systems_of(self, site: Site) -> tuple[Roads, ...]:
        """Those that a house or a drink location is on: it may be two, or none."""
        return tuple(roads for roads in self.road_systems if site in roads.houses or site in roads.drinks)

    def neighborhood_of(self, site: Site) -> Area:
        return next(area for area in self.neighborhoods if site.squares[0] in area.squares)

    @cached_property
    def distances(self) -> Mapping[Site, Mapping[Site, int]]:
        """`distances[house][drink]`: the fewest tile borders crossed by road from one onto the other.

        Every house and drink location has an entry, with all the others that a road joins it to.
        """
        sites = (*self.houses, *self.drinks)
        site_at = {square: site for site in sites for square in site.squares}
        symbols = symbols_of(self.grid)
        return {site: _distances_from(site, site_at, symbols) for site in sites}

    def distance(self, one: Site, other: Site) -> int | None:
        """As in `distances`. None if no road joins them."""
        return 0 if one == other else self.distances[one].get(other)


def _distances_from(
    start: Site, site_at: Mapping[Square, Site], symbols: Mapping[Square, str]
) -> dict[Site, int]:
    """Dijkstra's search. A bridge is two roads, so it is visited once for each heading."""
    found: dict[Site, int] = {}
    visited: dict[tuple[Square, int], int] = {}
    queue = [(0, square, _ANY_HEADING) for square in start.squares]
    while queue:
        crossed, square, only = heappop(queue)
        for heading, near in enumerate(touching(square)):
            if only not in (_ANY_HEADING, heading):
                continue
            further = crossed + (tile_at(near) != tile_at(square))
            if symbols.get(near) in ("#", "+"):
                state = near, heading if symbols[near] == "+" else _ANY_HEADING
                if further < visited.get(state, further + 1):
                    visited[state] = further
                    heappush(queue, (further, *state))
            elif square not in site_at and (site := site_at.get(near, start)) is not start:
                found[site] = min(further, found.get(site, further))
    return found


def tile_at(square: Square) -> tuple[int, int]:
    """Its tile's row and column."""
    return square[0] // SIZE, square[1] // SIZE


def touching(square: Square) -> tuple[Square, ...]:
    """The squares to the north, east, south and west."""
    row, column = square
    return (row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)


def joined(parts: Iterable[Iterable[Square]]) -> Squares:
    return tuple(sorted({square for part in parts for square in part}))


def laid_tiles(board: Map) -> list[tuple[tuple[int, int], int]]:
    """The row and column of each cell that is no hole, and its oriented tile."""
    return [(divmod(cell, board.columns), held) for cell, held in enumerate(board.cells) if held != HOLE]


def symbols_of(grid: Iterable[str]) -> dict[Square, str]:
    return {(row, column): symbol for row, line in enumerate(grid) for column, symbol in enumerate(line)}


def _on_board(cell: int, columns: int, squares: int) -> Squares:
    top, left = divmod(cell, columns)
    return tuple((SIZE * top + row, SIZE * left + column) for row, column in bitboard.positions(squares))


def sites_of(board: Map) -> list[Site]:
    """Every house and drink location, tile by tile. Unlike `features`, this needs no compiled code."""
    return [
        Site(site.kind, site.label, _on_board(cell, board.columns, site.squares), site.apartment)
        for cell, oriented in enumerate(board.cells)
        if oriented != HOLE
        for site in board.tiles.faces[oriented].sites
    ]


def _flood(passable: Sequence[int], bridges: Sequence[int], columns: int) -> Any:
    """For each group its two layers, each a bitboard a cell."""
    import numpy as np

    from fcm_maps.kernels.board.counts import MAX_GROUPS_A_CELL, flood

    groups = np.zeros((MAX_GROUPS_A_CELL * len(passable), 2, len(passable)), np.int64)
    count = flood(np.array(passable, np.int64), np.array(bridges, np.int64), columns, groups)
    return groups[:count].tolist()


def features(board: MapLike, tiles: FilePath | TileSet | None = None) -> MapFeatures:
    """The squares of every house, drink location, neighborhood and road system, and which is on which."""
    board = as_map(board, tiles)
    faces = [None if oriented == HOLE else board.tiles.faces[oriented] for oriented in board.cells]
    sites, grid = sites_of(board), board.squares()
    houses = tuple(site for site in sites if site.kind == "house")
    drinks = tuple(site for site in sites if site.kind != "house")
    beside = {site: {near for square in site.squares for near in touching(square)} for site in sites}

    def squares_in(layer: list[int]) -> Squares:
        return joined(_on_board(cell, board.columns, bits) for cell, bits in enumerate(layer) if bits)

    def area(layer: list[int]) -> Area:
        squares = squares_in(layer)
        empty = sum(grid[row][column] == "." for row, column in squares)
        return Area(squares, empty, tuple(house for house in houses if house.squares[0] in squares))

    def roads(upright: list[int], level: list[int]) -> Roads:
        layers = frozenset(squares_in(upright)), frozenset(squares_in(level))
        squares = joined(layers)
        routes = sum(
            piece.routes
            for face, bits in zip(faces, upright, strict=True)
            if face
            for piece in face.pieces
            if piece.squares & bits & ~face.bridges
        )
        served = (tuple(s for s in kind if not beside[s].isdisjoint(squares)) for kind in (houses, drinks))
        return Roads(squares, *layers, routes, next(served), next(served))

    road = [face.road if face else 0 for face in faces]
    land = [bitboard.ALL & ~face.road if face else 0 for face in faces]
    bridges = [face.bridges if face else 0 for face in faces]
    areas = [area(layer) for layer, _ in _flood(land, [0] * len(land), board.columns)]
    systems = [roads(*layers) for layers in _flood(road, bridges, board.columns)]
    areas.sort(key=lambda part: (part.spaces, part.empty, len(part.houses)), reverse=True)
    systems.sort(key=lambda part: (part.routes, len(part.houses), len(part.drinks)), reverse=True)
    return MapFeatures(houses, drinks, tuple(areas), tuple(systems), grid=grid)
