"""Squares as users name them, and what makes one an entrance."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.maps.features import Square, tile_at, touching
from fcm_maps.maps.map import Map
from fcm_maps.tiles import HOLE
from fcm_maps.tiles.bitboard import SIZE
from fcm_maps.tiles.tile import ROAD_SYMBOLS

SquareLike = str | Iterable[int]
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # N, E, S, W

_PAIR = re.compile(r"[\[(]?\s*(-?\d{1,9})\s*[,\s]\s*(-?\d{1,9})\s*[\])]?")
_WHAT = {"#": "a road", "+": "a road", "G": "a garden", "P": "a park", "H": "a house", "A": "a house"}


def square_name(square: Square) -> str:
    return f"{square[0]},{square[1]}"


def read_square(name: str, value: object) -> Square:
    """Reads `3,7` or a pair of integers."""
    parts: list[object] = []
    if isinstance(value, str):
        parts = list(map(int, match.groups())) if (match := _PAIR.fullmatch(value.strip())) else []
    elif isinstance(value, Iterable):
        parts = [part for part, _ in zip(value, range(3), strict=False)]
    numbers = [part.__index__() for part in parts if hasattr(part, "__index__") and type(part) is not bool]
    if len(parts) != 2 or len(numbers) != 2:
        raise InputError(f"{name} must be a square's row and column, like 3,7, not {quoted(value)}")
    return numbers[0], numbers[1]


def check_on_board(name: str, square: Square, rows: int, columns: int) -> Square:
    """Of a board of that many tiles."""
    row, column = square
    if not (0 <= row < SIZE * rows and 0 <= column < SIZE * columns):
        raise InputError(
            f"{name} {quoted(row)},{quoted(column)} is off the board: "
            f"rows are 0 to {SIZE * rows - 1} and columns 0 to {SIZE * columns - 1}"
        )
    return row, column


def read_starts(at: object, players: int) -> tuple[Square, ...]:
    """Reads entrances chosen by hand: a list of squares, or text such as `1,1 8,3`."""
    squares: list[Square] = []
    if at is not None and not isinstance(at, Iterable):
        raise InputError(f"at must be a list of squares, like [(1, 1), (8, 3)], not {quoted(at)}")
    for item in [at] if isinstance(at, str) else at or ():
        several = isinstance(item, str) and not re.sub(r"[\s,;/\[\]]", "", _PAIR.sub("", item))
        for value in ([found[0] for found in _PAIR.finditer(item)] or [item]) if several else [item]:
            square = read_square("start", value)
            if len(squares) == players:
                raise InputError(f"there are more starts than the {players} players")
            for other in squares:
                if tile_at(other) == tile_at(square):
                    raise InputError(
                        f"starts {square_name(other)} and {square_name(square)} are on one tile: "
                        "each entrance needs its own"
                    )
            squares.append(square)
    return tuple(squares)


def cell_of(square: Square, columns: int) -> int:
    return square[0] // SIZE * columns + square[1] // SIZE


def block_at(row: int, column: int) -> tuple[Square, ...]:
    return (row, column), (row, column + 1), (row + 1, column), (row + 1, column + 1)


def blocks_around(square: Square) -> Iterator[tuple[Square, ...]]:
    """The four 2×2 blocks that hold a square."""
    return (block_at(*corner) for corner in block_at(square[0] - 1, square[1] - 1))


def symbol_at(board: Map, square: Square) -> str:
    """A space off the board and in a hole."""
    row, column = square
    if not (0 <= row < SIZE * board.rows and 0 <= column < SIZE * board.columns):
        return " "
    cell = board.cells[cell_of(square, board.columns)]
    return " " if cell == HOLE else board.tiles.faces[cell].grid[row % SIZE][column % SIZE]


def entrance_fault(board: Map, square: Square) -> str | None:
    """Why no restaurant can have its entrance here, if none can."""
    if (symbol := symbol_at(board, square)) != ".":
        return f"it is {'in a hole' if symbol == ' ' else _WHAT.get(symbol, 'a drink source')}"
    if not any(symbol_at(board, near) in ROAD_SYMBOLS for near in touching(square)):
        return "it touches no road"
    if not any(all(symbol_at(board, at) == "." for at in block) for block in blocks_around(square)):
        return "no 2×2 block of empty squares holds it"
    return None


def check_entrance(board: Map, square: Square) -> Square:
    if fault := entrance_fault(board, square):
        raise InputError(f"square {square_name(square)} can be no restaurant's entrance: {fault}")
    return square


def read_entrance(board: Map, value: object) -> Square:
    square = read_square("the entrance", value)
    return check_entrance(board, check_on_board("the entrance", square, board.rows, board.columns))


def all_entrances(board: Map) -> list[Square]:
    """In reading order."""
    squares = product(range(SIZE * board.rows), range(SIZE * board.columns))
    return [square for square in squares if entrance_fault(board, square) is None]


def turned_square(square: Square, rows: int, columns: int, quarters: int) -> Square:
    """Where a square goes when a board of that many tiles is turned clockwise."""
    row, column = square
    for _ in range(quarters % 4):
        row, column, rows, columns = column, SIZE * rows - 1 - row, columns, rows
    return row, column
