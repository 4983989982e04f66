"""A map has one oriented tile, or a hole, in each cell. A layout leaves some cells to the search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import FilePath, load_tiles
from fcm_maps.maps.codes import CELL_PAIRS, Slot, cell_name, read_slots
from fcm_maps.maps.grid import STANDARD_BOARDS
from fcm_maps.tiles import HOLE, TileSet, oriented, tile_of, turned_by, turns_of
from fcm_maps.tiles.bitboard import SIZE


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Map:
    """An immutable map; `str(map)` is its code. Make one with `Map.parse`.

    `cells` holds `4 * tile + turns` in reading order, where A is tile 0, and -1 for a hole.
    """

    columns: int
    cells: tuple[int, ...]
    tiles: TileSet

    @classmethod
    def parse(cls, text: str, tiles: FilePath | TileSet | None = None) -> Map:
        """Reads a map code. `tiles` is needed only if it names custom tiles."""
        known = load_tiles(tiles)
        columns, slots = read_slots(text, known)
        cells = []
        for cell, (tile, turns) in enumerate(slots):
            if tile == HOLE:
                cells.append(HOLE)
            elif tile is None or turns is None:
                missing = "a tile" if tile is None else f"the turns of tile {known[tile].name}, 0 to 3"
                raise InputError(f"{cell_name(cell, columns)}: a map needs {missing}")
            else:
                cells.append(oriented(tile, turns))
        return cls(columns, tuple(cells), known)

    @property
    def rows(self) -> int:
        return len(self.cells) // self.columns

    def __str__(self) -> str:
        names = self.tiles.cell_codes
        words = [names[cell] for cell in self.cells]
        return "/".join("-".join(words[at : at + self.columns]) for at in range(0, len(words), self.columns))

    def __repr__(self) -> str:
        return f"Map.parse({str(self)!r})"

    def _repr_svg_(self) -> str:
        from fcm_maps.drawing.picture import draw

        return draw(self).svg()

    def _spelling(self) -> object:
        cells = (None if cell == HOLE else (self.tiles[tile_of(cell)], turns_of(cell)) for cell in self.cells)
        return self.columns, tuple(cells)

    def __eq__(self, other: object) -> bool:
        """The same tiles in the same cells with the same turns. See also `canonical`."""
        return isinstance(other, Map) and self._spelling() == other._spelling()

    def __hash__(self) -> int:
        return hash(str(self))

    def turned(self, quarters: int = 1) -> Map:
        """The whole board turned clockwise."""
        board = self
        for _ in range(quarters % 4):
            columns = (board.cells[first :: board.columns] for first in range(board.columns))
            moved = (cell for column in columns for cell in column[::-1])
            cells = tuple(HOLE if cell == HOLE else turned_by(cell, 1) for cell in moved)
            board = Map(board.rows, cells, board.tiles)
        return board

    def canonical(self) -> Map:
        """One spelling for all maps that are the same but for turning the board or a symmetric tile."""
        boards = (self.turned(quarters) for quarters in range(4))
        plain = (Map(b.columns, tuple(map(self.tiles.turned, b.cells)), self.tiles) for b in boards)
        return min(plain, key=lambda board: (board.rows, str(board)))

    def squares(self) -> tuple[str, ...]:
        """Each row of squares, in the symbols of a tile file; a hole's are spaces."""
        grids = [(" " * SIZE,) * SIZE if cell == HOLE else self.tiles.faces[cell].grid for cell in self.cells]
        return tuple(
            "".join(grid[line] for grid in grids[at : at + self.columns])
            for at in range(0, len(grids), self.columns)
            for line in range(SIZE)
        )


@dataclass(frozen=True)
class Layout:
    columns: int
    slots: tuple[Slot, ...]  # in reading order
    tiles: TileSet

    @classmethod
    def parse(cls, text: str, tiles: FilePath | TileSet | None = None) -> Layout:
        known = load_tiles(tiles)
        return cls(*read_slots(text, known), known)

    @classmethod
    def free(cls, rows: int, columns: int, tiles: TileSet) -> Layout:
        return cls(columns, (Slot(),) * (rows * columns), tiles)

    @property
    def rows(self) -> int:
        return len(self.slots) // self.columns

    @property
    def free_cells(self) -> list[int]:
        """Those whose tile it leaves to the search."""
        return [cell for cell, slot in enumerate(self.slots) if slot.tile is None]

    @property
    def turnable_cells(self) -> list[int]:
        return [cell for cell, slot in enumerate(self.slots) if slot.tile != HOLE and slot.turns is None]

    def slot_code(self, cell: int) -> str:
        tile, turns = self.slots[cell]
        if tile is None or tile == HOLE:
            return "_" if tile is None else "."
        return self.tiles[tile].name + ("" if turns is None else str(turns))

    def __str__(self) -> str:
        starts = range(0, len(self.slots), self.columns)
        return "/".join("-".join(map(self.slot_code, range(at, at + self.columns))) for at in starts)


class HoldsMap(Protocol):
    """Such as a `Best` or a `Repair`."""

    @property
    def map(self) -> Map: ...


class HoldsMaps(Protocol):
    """Such as a `Series`."""

    @property
    def maps(self) -> Sequence[Map]: ...


MapLike: TypeAlias = Map | str | HoldsMap
GivenMaps: TypeAlias = MapLike | FilePath | HoldsMaps | Iterable["GivenMaps"]  # text may name a file too


def as_map(board: MapLike, tiles: FilePath | TileSet | None = None) -> Map:
    """A Map that has no custom tiles of its own takes on `tiles`, so that a search can bring those in."""
    if isinstance(board, str):
        return Map.parse(board, tiles)
    if not isinstance(held := getattr(board, "map", board), Map):
        raise InputError(f"expected a Map or a map code, not {quoted(board)}")
    return held if tiles is None or held.tiles.custom else replace(held, tiles=load_tiles(tiles))


def check_fits_obg(rows: int, columns: int, used: Iterable[int], tiles: TileSet) -> None:
    """Refuses a board size, or any of the tiles with these indexes, that OBG does not have."""
    if (min(rows, columns), max(rows, columns)) not in STANDARD_BOARDS.values():
        raise InputError(f"OBG has no board of {columns}×{rows} tiles, only the five standard ones")
    for tile in sorted(used):
        if tile in tiles.custom:
            raise InputError(f"OBG has no id for the custom tile {tiles[tile].name}")


def to_obg(board: MapLike) -> str:
    """The map as an OBG list. A tall board is first turned clockwise, to lie wide side across."""
    board = as_map(board)
    check_fits_obg(board.rows, board.columns, (tile_of(c) for c in board.cells if c != HOLE), board.tiles)
    wide = board.turned() if board.rows > board.columns else board
    return ",".join(CELL_PAIRS[cell] for cell in wide.cells)
