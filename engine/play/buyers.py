"""The three buyers, the steps that each can take on a map, and the search for its routes."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, likely_or_all, quoted, whole_number
from fcm_maps.core.stop import Stop
from fcm_maps.kernels.play import routes as drive
from fcm_maps.kernels.play.routes import NODE, link_roads
from fcm_maps.maps.map import Map
from fcm_maps.maps.squares import STEPS
from fcm_maps.play.results import BuyerName, Route, Square
from fcm_maps.rules.weights import MAX_RANGE
from fcm_maps.scoring.results import Drinks
from fcm_maps.tiles import HOLE, TileSet
from fcm_maps.tiles.bitboard import SIZE
from fcm_maps.tiles.tile import DRINK_SYMBOLS

_SOURCE_SETS = np.array([divmod(1 << source, 1 << 64)[::-1] for source in range(128)], np.uint64)
_DRINK_OF = np.full(128, -1)
_DRINK_OF[[ord(symbol) for symbol in DRINK_SYMBOLS.values()]] = range(len(DRINK_SYMBOLS))


@lru_cache(maxsize=64)
def _cells(rows: int, columns: int, size: int) -> NDArray[Any]:
    """Each place's cell in a flattened grid with a frame round it; -1 in the frame."""
    cells = np.arange(rows * columns).reshape(rows, columns).repeat(size, axis=0).repeat(size, axis=1)
    return np.pad(cells, 1, constant_values=-1).ravel()


@lru_cache(maxsize=32)
def _grids(tiles: TileSet) -> NDArray[np.uint8]:
    """The symbols of each oriented tile, and then a hole's."""
    text = "".join(line for face in tiles.faces for line in face.grid) + " " * SIZE**2
    return np.frombuffer(text.encode(), np.uint8).reshape(-1, SIZE, SIZE)


def _symbols(board: Map) -> NDArray[np.uint8]:
    """The board's squares as a flattened grid with a frame round it."""
    rows, columns = board.rows, board.columns
    grids = _grids(board.tiles).take(board.cells, axis=0).reshape(rows, columns, SIZE, SIZE)
    framed = np.zeros((SIZE * rows + 2, SIZE * columns + 2), np.uint8)
    framed[1:-1, 1:-1] = grids.swapaxes(1, 2).reshape(SIZE * rows, -1)
    return framed.ravel()


def _bits(words: Iterable[int]) -> int:
    low, high = words
    return low | high << 64


class Network:
    """`sources` lists the map's drink squares, and `drinks` the kind of each."""

    def __init__(self, board: Map, flying: bool) -> None:
        self.flying = flying
        width = SIZE * board.columns + 2
        symbols = _symbols(board)
        places = np.flatnonzero(_DRINK_OF.take(symbols) >= 0)
        self.sources: list[Square] = [(at // width - 1, at % width - 1) for at in places.tolist()]
        self.drinks = _DRINK_OF[symbols[places]]
        if flying:
            self._link_tiles(board)
        else:
            self._link_roads(board, symbols, places)

    def _number(self, places: NDArray[Any], count: int, width: int) -> None:
        """Numbers these of a framed grid's `count` places."""
        self._places, self._width, self._index = places, width, np.full(count, -1)
        self._index[places] = np.arange(len(places))

    def _link_tiles(self, board: Map) -> None:
        cells, width = _cells(board.rows, board.columns, 1), board.columns + 2
        places = np.flatnonzero(cells >= 0)[np.array(board.cells) != HOLE]
        self._number(places, len(cells), width)
        self.nodes = np.zeros(len(places), NODE)
        self.nodes["ahead"] = self._index[np.add.outer(places, (-width, 1, width, -1))]
        self.nodes["crossed"] = 1
        tiles = [self._node_at(row // SIZE, column // SIZE) for row, column in self.sources]
        np.bitwise_or.at(self.nodes["touched"], tiles, _SOURCE_SETS[: len(tiles)])

    def _link_roads(self, board: Map, symbols: NDArray[Any], sources: NDArray[Any]) -> None:
        cells = _cells(board.rows, board.columns, SIZE)
        roads = np.flatnonzero((symbols == ord("#")) | (symbols == ord("+")))
        self._number(roads, len(cells), SIZE * board.columns + 2)
        self.nodes = np.zeros(4 * len(roads), NODE)
        link_roads(symbols, self._width, cells, roads, sources, self._index, self.nodes)

    def _node_at(self, row: int, column: int) -> int:
        return int(self._index[(row + 1) * self._width + column + 1])

    def first_steps(self, entrance: Square) -> list[int]:
        """Four nodes, or -1."""
        row, column = entrance
        if self.flying:
            return [self._node_at(row // SIZE, column // SIZE), -1, -1, -1]
        roads = (self._node_at(row + down, column + right) for down, right in STEPS)
        return [max(4 * road + heading, -1) for heading, road in enumerate(roads)]

    def source_sets(self, kind_of: NDArray[Any]) -> NDArray[np.uint64]:
        """The sources of each of three kinds."""
        sets = np.zeros((3, 2), np.uint64)
        np.bitwise_or.at(sets, kind_of, _SOURCE_SETS[: len(kind_of)])
        return sets

    def places(self, path: list[int]) -> tuple[Square, ...]:
        """A walk's squares, or tiles."""
        places = self._places[path if self.flying else [node // 4 for node in path]]
        return tuple((at // self._width - 1, at % self._width - 1) for at in places.tolist())

    def collected(self, path: list[int]) -> list[int]:
        """A walk's sources, in the order it finds them."""
        found: list[int] = []
        seen = 0
        for touched in map(_bits, self.nodes["touched"][path].tolist()):
            while new := touched & ~seen:
                found.append((new & -new).bit_length() - 1)
                seen |= new & -new
        return found

    def with_loops(self, path: list[int]) -> list[int]:
        """The walk with the round trips that it takes to touch the sources of the loops it enters."""
        missing = _bits(np.bitwise_or.reduce(self.nodes["looped"][path]).tolist())
        missing &= ~_bits(np.bitwise_or.reduce(self.nodes["touched"][path]).tolist())
        if not missing:
            return path
        touched, looped = (list(map(_bits, self.nodes[name].tolist())) for name in ("touched", "looped"))
        walk: list[int] = []
        for node, following in zip(path, [*path[1:], None], strict=True):
            walk.append(node)
            while wanted := missing & looped[node]:
                detour = self._in_loop(walk[-1], [bool(sources & wanted) for sources in touched].__getitem__)
                missing &= ~touched[detour[-1]]
                walk += detour
            if following is not None:
                walk += self._in_loop(walk[-1], node.__eq__)
        return walk

    def _in_loop(self, start: int, is_goal: Callable[[int], bool]) -> list[int]:
        """The fewest steps to a goal, without leaving the start's loop."""
        ahead, loops, ways = self.nodes["ahead"], self.nodes["loop"], {start: list[int]()}
        queue = deque([start])
        while not is_goal(here := queue.popleft()):
            for node in ahead[here].tolist():
                if node >= 0 and node not in ways and loops[node] == loops[start]:
                    ways[node] = [*ways[here], node]
                    queue.append(node)
        return ways[here]


_STEPS = 500_000  # a kernel call, and all that is spent on shortening a path


class Buyer(NamedTuple):
    name: BuyerName
    range: int
    load: int  # drinks from each source

    @property
    def flies(self) -> bool:
        return self.name == "zeppelin"

    @property
    def tolls(self) -> int:
        """The steps onto another tile that it can pay for. A zeppelin's own tile is such a step too."""
        return self.range + self.flies


BUYERS: dict[str, Buyer] = {
    buyer.name: buyer for buyer in (Buyer("cart", 2, 2), Buyer("truck", 3, 3), Buyer("zeppelin", 4, 2))
}


def read_buyer(name: object, range: object, milestone: bool, errand_milestone: bool = False) -> Buyer:
    key = str(name).strip().casefold()
    if key not in BUYERS:
        raise InputError(f"unknown buyer {quoted(name)}{likely_or_all(key, BUYERS, 'buyers')}")
    buyer = BUYERS[key]
    base = buyer.range if range is None else whole_number("the range", range, 0, MAX_RANGE)
    return buyer._replace(range=base + bool(milestone), load=buyer.load + bool(errand_milestone))


def maximal(possible: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The indexes of a 3-D table's true entries that no other true entry matches on every axis."""
    backwards = possible[::-1, ::-1, ::-1]
    for axis in range(3):
        backwards = np.logical_or.accumulate(backwards, axis)
    possible = backwards[::-1, ::-1, ::-1]
    tops = possible.copy()
    tops[:-1] &= ~possible[1:]
    tops[:, :-1] &= ~possible[:, 1:]
    tops[:, :, :-1] &= ~possible[:, :, 1:]
    return np.array(tops.nonzero()).T


class RouteFinder:
    """Finds routes on one map, for the buyer `furthest` and any that move like it with no more range.

    A *haul* is a count of sources: of each drink if `by_drink`, else of all of them and then two zeros.
    """

    def __init__(
        self, board: Map, furthest: Buyer, stop: Stop, by_drink: bool = False, steps: int = _STEPS
    ) -> None:
        self._stop, self._steps = stop, steps
        network = self._network = Network(board, furthest.flies)
        kinds = network.drinks * by_drink
        self._totals = np.bincount(kinds, minlength=drive.KINDS)
        shape = furthest.tolls + 1, len(network.nodes)
        self._outlooks, self._visits = np.zeros(shape, drive.OUTLOOK), np.empty(shape, drive.VISITS)
        self._walks = np.empty(1, drive.WALK)
        self._walks["kinds"], self._walks["flying"] = (sets := network.source_sets(kinds)), network.flying
        drive.look_ahead(network.nodes, sets, self._outlooks, np.zeros((5, len(network.nodes)), np.int64))

    def in_range(self, buyer: Buyer, entrance: Square) -> list[Square]:
        """The sources that any of its routes passes."""
        nodes, reach = self._network.nodes, 0
        for first in (nodes[index] for index in self._network.first_steps(entrance) if index >= 0):
            if (left := buyer.tolls - first["crossed"]) >= 0:
                reach |= _bits(self._outlooks[left, first["loop"]]["reach"].tolist())
        return [square for source, square in enumerate(self._network.sources) if reach >> source & 1]

    def hauls(self, buyer: Buyer, entrance: Square, enough: Sequence[int]) -> NDArray[np.intp]:
        """The hauls that no other route beats, counting no further than `enough`."""
        lengths = np.full(np.minimum(self._totals, enough) + 1, drive.NEVER, np.int16)
        self._search(buyer, entrance, lengths, exact=False)
        lengths[0, 0, 0] = 0  # even with no first step in range
        return maximal(lengths == 0)

    def best(self, buyer: Buyer, entrance: Square) -> Route:
        lengths = np.full(self._totals + 1, drive.NEVER, np.int16)
        path = self._search(buyer, entrance, lengths, exact=False)
        most = max(lengths.size - int(np.count_nonzero(lengths)) - 1, 0)
        return self._shortened(buyer, entrance, path, (most, 0, 0))

    def route(self, buyer: Buyer, entrance: Square, haul: Sequence[int]) -> Route:
        """A route with at least this haul, which must be possible."""
        path = self._search(buyer, entrance, _only(haul, drive.NEVER), exact=False)
        return self._shortened(buyer, entrance, path, haul)

    def _shortened(self, buyer: Buyer, entrance: Square, path: list[int], haul: Sequence[int]) -> Route:
        path = self._network.with_loops(path)
        shorter = self._search(buyer, entrance, _only(haul, min(len(path), drive.NEVER)), exact=True)
        return route_along(self._network, buyer, entrance, shorter or path)

    def _search(self, buyer: Buyer, entrance: Square, lengths: NDArray[Any], exact: bool) -> list[int]:
        """The last walk that bettered `lengths`. Only the search for a shorter path may end early."""
        walk, network = self._walks[0], self._network
        outlooks, visits = self._outlooks[: buyer.tolls + 1], self._visits[: buyer.tolls + 1]
        walk["exact"], walk["top"], walk["length"] = exact, -1, 0
        visits["count"] = 0
        walk["firsts"] = network.first_steps(entrance)
        while walk["top"]:
            self._stop.check()
            drive.drive(network.nodes, outlooks, self._walks, visits, lengths, self._steps)
            if exact:
                break
        path: list[int] = walk["best"][: walk["length"]].tolist()
        return path


def route_along(network: Network, buyer: Buyer, entrance: Square, path: list[int]) -> Route:
    found = network.collected(path)
    drinks = network.drinks[found].tolist()
    taken = Drinks(*(buyer.load * drinks.count(kind) for kind in range(drive.KINDS)))
    sources = tuple(network.sources[source] for source in found)
    return Route(buyer.name, entrance, buyer.range, sources, taken, network.places(path))


def _only(haul: Sequence[int], length: int) -> NDArray[np.int16]:
    """A table of lengths in which nothing but this haul can be bettered."""
    lengths = np.zeros([count + 1 for count in haul], np.int16)
    lengths[-1, -1, -1] = length
    return lengths
