"""Tiles, what each one contributes to a map in each of its turns, and which tiles are alike.

An *oriented tile* is a tile in one of its four turns. Maps hold it as the number `4 * tile + turns`, and
`faces[number]` describes it. Masks of sides have bits N, E, S, W from the lowest; masks of corners NW, NE,
SE, SW.
"""

import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from fcm_maps.tiles import bitboard

BASE_TILES = range(20)  # A to T
KETCHUP_TILES = range(20, 25)  # U to Y; Z belongs to the Lobbyists module
OFFICIAL_COUNT = 26
HOLE = -1  # no tile; `tile_of` leaves it so

ROAD_SYMBOLS = "#+"
HOUSE_SYMBOLS = "HGA"
DRINK_SYMBOLS = {"beer": "B", "soda": "S", "lemonade": "L"}
DRINK_TYPES = tuple(DRINK_SYMBOLS)
SYMBOLS = "." + ROAD_SYMBOLS + HOUSE_SYMBOLS + "".join(DRINK_SYMBOLS.values()) + "P"

Rims = tuple[int, ...]  # for each side, five bits: which squares of that rim are covered


class Piece(NamedTuple):
    """A road system cut at the tile's borders."""

    squares: int
    exits: int  # the sides whose midpoint it covers

    @property
    def routes(self) -> int:
        exits = self.exits.bit_count()
        return exits * (exits - 1) // 2


class Site(NamedTuple):
    """A house or a drink location."""

    kind: str  # "house", "beer", "soda" or "lemonade"
    squares: int
    exits: int  # of all the tile's own pieces that it touches
    rims: Rims  # where it can touch the next tile's road
    label: str  # a house's printed number, if any
    apartment: bool

    @property
    def on_road(self) -> list[bool]:
        """By side: whether it is on the road that crosses there, be that this tile's or the next one's.

        Any road along an edge covers its midpoint, so a site at the midpoint touches it.
        """
        return [bool((self.exits >> side | rim >> 2) & 1) for side, rim in enumerate(self.rims)]


class Region(NamedTuple):
    """A neighborhood cut at the tile's borders. With no corners it is closed inside the tile."""

    squares: int
    corners: int
    spaces: int
    empty: int
    houses: int


class OrientedTile(NamedTuple):
    """One tile in one rotation."""

    grid: tuple[str, ...]
    road: int  # bridges included
    bridges: int
    empty: int
    road_rims: Rims
    pieces: tuple[Piece, ...]
    sites: tuple[Site, ...]
    regions: tuple[Region, ...]

    def number_of(self, kind: str) -> int:
        return sum(site.kind == kind for site in self.sites)

    @property
    def joins(self) -> list[tuple[int, int]]:
        """Enough pairs of corners to join all those of each region."""
        return [pair for region in self.regions for pair in pairwise(members(region.corners))]


def members(mask: int) -> list[int]:
    """The sides, or the corners, in a mask."""
    return [index for index in range(4) if mask >> index & 1]


def road_pattern(face: OrientedTile) -> tuple[int, int]:
    """Oriented tiles have *the same roads* if this is equal: it decides all systems and neighborhoods."""
    return face.road, face.bridges


def _rims(squares: int) -> Rims:
    return tuple(bitboard.covered(rim, squares) for rim in bitboard.RIMS)


def _derive(grid: tuple[str, ...], labels: dict[int, str]) -> OrientedTile:
    """`labels` maps one square of each numbered house to its number."""
    road, bridges, empty = (bitboard.squares_of(grid, symbols) for symbols in (ROAD_SYMBOLS, "+", "."))
    pieces = tuple(
        Piece(squares, bitboard.covered(bitboard.MIDPOINTS, squares))
        for squares in bitboard.road_groups(road, bridges)
    )

    def site(kind: str, squares: int) -> Site:
        exits = sum(piece.exits for piece in pieces if piece.squares & bitboard.around(squares))
        label = next((text for square, text in labels.items() if square & squares), "")
        return Site(
            kind, squares, exits, _rims(squares), label, bool(squares & bitboard.squares_of(grid, "A"))
        )

    houses = [site("house", squares) for squares in bitboard.groups(bitboard.squares_of(grid, HOUSE_SYMBOLS))]
    drinks = [
        site(kind, bitboard.bit(*position))
        for kind, symbol in DRINK_SYMBOLS.items()
        for position in bitboard.positions(bitboard.squares_of(grid, symbol))
    ]
    regions = tuple(
        Region(
            squares,
            bitboard.covered(bitboard.CORNERS, squares),
            squares.bit_count(),
            (squares & empty).bit_count(),
            sum(bool(house.squares & squares) for house in houses),
        )
        for squares in bitboard.groups(bitboard.ALL & ~road)
    )
    return OrientedTile(grid, road, bridges, empty, _rims(road), pieces, (*houses, *drinks), regions)


# These four work on integers and on arrays of them alike.
def oriented(tile: Any, turns: Any = 0) -> Any:
    return 4 * tile + turns


def tile_of(number: Any) -> Any:
    return number >> 2


def turns_of(number: Any) -> Any:
    return number & 3


def turned_by(number: Any, quarters: int) -> Any:
    """The same tile after more quarter turns clockwise."""
    return number & ~3 | (number + quarters) & 3


def name_key(name: str) -> str:
    """Names that differ only in case or in Unicode spelling are one name."""
    return unicodedata.normalize("NFC", name).casefold()


@dataclass(frozen=True)
class Tile:
    """A map tile, unturned. `houses` holds the printed numbers in reading order."""

    name: str
    grid: tuple[str, ...]
    houses: tuple[str, ...] = ()

    @cached_property
    def faces(self) -> tuple[OrientedTile, ...]:
        """The tile after 0, 1, 2 and 3 quarter turns clockwise."""
        last = bitboard.SIZE - 1
        grid = self.grid
        houses = bitboard.groups(bitboard.squares_of(grid, HOUSE_SYMBOLS))
        labels = {
            bitboard.positions(house)[0]: text for house, text in zip(houses, self.houses, strict=False)
        }
        faces = []
        for _ in range(4):
            faces.append(_derive(grid, {bitboard.bit(*at): text for at, text in labels.items()}))
            grid = tuple("".join(column) for column in zip(*reversed(grid), strict=True))
            labels = {(column, last - row): text for (row, column), text in labels.items()}
        return tuple(faces)

    @cached_property
    def distinct_turns(self) -> int:
        """1, 2 or 4: after this many turns the tile looks the same, house numbers included."""
        return self.period(lambda face: face)

    def period(self, view: Callable[[OrientedTile], object] = road_pattern) -> int:
        """1, 2 or 4: after this many turns `view` sees the same again."""
        return next(turns for turns in (1, 2, 4) if view(self.faces[turns % 4]) == view(self.faces[0]))


@dataclass(frozen=True)
class TileSet:
    """The official tiles A to Z, then any custom ones."""

    tiles: tuple[Tile, ...]

    def __len__(self) -> int:
        return len(self.tiles)

    def __getitem__(self, index: int) -> Tile:
        return self.tiles[index]

    def __hash__(self) -> int:
        return hash(self.tiles[OFFICIAL_COUNT:])

    def __repr__(self) -> str:
        return f"<TileSet of {len(self)} tiles>"

    @property
    def custom(self) -> range:
        return range(OFFICIAL_COUNT, len(self))

    def find(self, name: str) -> int | None:
        """The index of the tile with this name, in any case."""
        return self._indexes.get(name_key(name))

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {name_key(tile.name): index for index, tile in enumerate(self.tiles)}

    @cached_property
    def faces(self) -> tuple[OrientedTile, ...]:
        """By oriented tile."""
        return tuple(face for tile in self.tiles for face in tile.faces)

    @cached_property
    def cell_codes(self) -> tuple[str, ...]:
        """By oriented tile; the last one is the hole's, so `HOLE` indexes it too."""
        return (*(f"{tile.name}{turns}" for tile in self.tiles for turns in range(4)), ".")

    @cached_property
    def road_patterns(self) -> tuple[int, ...]:
        """By oriented tile, the hole last: a number that is equal for those with the same roads."""
        numbers: dict[object, int] = {}
        return tuple(numbers.setdefault(key, len(numbers)) for key in (*map(road_pattern, self.faces), HOLE))

    def families(
        self, among: Iterable[int], view: Callable[[OrientedTile], Hashable] = road_pattern
    ) -> list[list[int]]:
        """Groups the tiles that `view` cannot tell apart, if turned to suit. All is in the tiles' order."""
        groups: dict[frozenset[Hashable], list[int]] = {}
        for tile in sorted(among):
            groups.setdefault(frozenset(map(view, self.tiles[tile].faces)), []).append(tile)
        return list(groups.values())

    def turned(self, oriented: int, quarters: int = 0) -> int:
        """An oriented tile after more turns, with the fewest turns that look the same."""
        if oriented == HOLE:
            return HOLE
        turns = turns_of(oriented)
        return int(oriented - turns + (turns + quarters) % self.tiles[tile_of(oriented)].distinct_turns)
