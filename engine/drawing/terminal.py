"""The map as text: two characters a square, so that a six-player board fits 80 columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fcm_maps.drawing.artwork import code_example
from fcm_maps.drawing.overlays import percents_of_best, shade_of
from fcm_maps.drawing.svg import columns_of
from fcm_maps.maps.features import Square, sites_of, symbols_of
from fcm_maps.maps.map import Map
from fcm_maps.play.results import Route, Spots, Start, Starts
from fcm_maps.tiles import HOLE, tile_of
from fcm_maps.tiles.bitboard import SIZE

WIDTH = 80
_TILE_WIDTH = 2 * SIZE
_RULER = " " * 3
_JOINTS = " ╵╶└╷│┌├╴┘─┴┐┤┬┼"  # by the lines that meet: bits north, east, south, west


class Look(NamedTuple):
    name: str
    plain: str  # with no colour
    colored: str
    style: str  # from the fixed part of the 256-colour palette, so that themes do not change it


def _style(ink: int, paper: int) -> str:
    return f"38;5;{ink};48;5;{paper}"


_LOOKS = {
    ".": Look("", ". ", "· ", _style(144, 230)),
    "#": Look("road", "##", "  ", _style(231, 242)),
    "+": Look("bridge", "][", "][", _style(231, 242)),
    "H": Look("house", "HH", "  ", _style(231, 91)),
    "G": Look("garden", "gg", "gg", _style(22, 151)),
    "A": Look("apartment", "AA", "::", _style(231, 25)),
    "P": Look("park", "pp", "pp", _style(22, 114)),
    "B": Look("beer", "B ", "B ", _style(231, 28)),
    "S": Look("soda", "S ", "S ", _style(231, 160)),
    "L": Look("lemonade", "L ", "L ", _style(16, 220)),
    " ": Look("", "  ", "  ", ""),
}
_PATH = Look("route", "**", "**", _style(16, 51))
_ENTRANCE = Look("entrance", "E ", "E ", _style(16, 208))
_RESTAURANT = Look("restaurant", "R ", "R ", _style(16, 216))
_HEAT = [Look("", "", "", _style(*pair)) for pair in ((16, 229), (16, 222), (16, 215), (231, 166), (231, 88))]
_HEADING = "1"


def _paint(text: str, style: str, color: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if color and style else text


class _Canvas:
    """The look of each square, and the notes for what does not fit on the map."""

    def __init__(self, board: Map, color: bool) -> None:
        self.board, self.color, self.grid = board, color, board.squares()
        self.looks = {square: _LOOKS[symbol] for square, symbol in symbols_of(self.grid).items()}
        symbols = "".join(self.grid)
        self.keys = [self.key(look) for symbol, look in _LOOKS.items() if look.name and symbol in symbols]
        self.notes: list[str] = []

    def text(self, look: Look) -> str:
        return _paint(look.colored if self.color else look.plain, look.style, self.color)

    def key(self, look: Look, meaning: str = "", sign: str = "") -> tuple[str, int]:
        """An entry of the legend, and its width. `sign` is shown in place of the look's own text."""
        look = look._replace(plain=sign, colored=sign) if sign else look
        meaning = meaning or look.name
        return f"{self.text(look)} {meaning}", columns_of(look.plain) + 1 + columns_of(meaning)

    def write(self, square: Square, text: str, look: Look | None = None) -> None:
        self.looks[square] = (look or self.looks[square])._replace(plain=text, colored=text)

    def note(self, text: str) -> str:
        """Puts `text` below the map, and returns a mark for it that fits a square."""
        first, second = divmod(len(self.notes), 26)
        mark = ("^" + "abcdefghijklmnopqrstuvwxyz")[first % 27] + chr(ord("a") + second)
        self.notes.append(f"{mark} {text}")
        return mark

    def number_houses(self) -> None:
        for site in sites_of(self.board):
            if site.label:
                built = [(row, column) for row, column in site.squares if self.grid[row][column] != "G"]
                square = built[len(built) // 2 if len(built) % 2 else 0] if built else site.squares[0]
                room = 2 - columns_of(site.label)
                self.write(square, site.label + " " * room if room >= 0 else self.note(f"house {site.label}"))

    def mark_routes(self, routes: Sequence[Route]) -> None:
        for route in routes:
            for row, column in route.path:
                middle = SIZE * row + SIZE // 2, SIZE * column + SIZE // 2
                if route.buyer != "zeppelin":
                    self.write((row, column), "**" if self.grid[row][column] == "#" else "][", _PATH)
                elif self.grid[middle[0]][middle[1]] in "#.":
                    self.looks[middle] = _PATH
            if route.buyer == "zeppelin":
                tiles = (self.board.cells[row * self.board.columns + column] for row, column in route.path)
                self.notes.append("zeppelin: " + " > ".join(self.board.tiles[tile_of(t)].name for t in tiles))
            for row, column in route.sources:
                self.write((row, column), self.grid[row][column] + "*")
            self.looks[route.entrance] = _ENTRANCE
        self.keys += [self.key(_ENTRANCE), self.key(_PATH), self.key(Look("collected", " *", " *", ""))]

    def mark_spots(self, spots: Spots) -> None:
        for square, percent in percents_of_best(spots).items():
            self.write(square, "++" if percent == 100 else f"+{percent // 10}", _HEAT[shade_of(percent)])
        if spots.spots:
            self.keys.append(self.key(_HEAT[-1], "the best entrance", "++"))
            self.keys.append(self.key(_HEAT[3], "worth 70 to 79% of it", "+7"))

    def mark_starts(self, starts: Sequence[Start]) -> None:
        for start in starts:
            for square in start.squares:
                look = _ENTRANCE if square == start.entrance else _RESTAURANT
                self.write(square, f"{look.plain[0]}{start.player}", look)
        self.keys.append(self.key(_RESTAURANT, "player 1's restaurant", "R1"))
        self.keys.append(self.key(_ENTRANCE, "its entrance", "E1"))

    def has_tile(self, row: int, column: int) -> bool:
        board = self.board
        inside = 0 <= row < board.rows and 0 <= column < board.columns
        return inside and board.cells[row * board.columns + column] != HOLE

    def border(self, row: int) -> str:
        """The line above a row of tiles, which carries their names and turns."""
        line = _RULER
        for column in range(self.board.columns + 1):
            nw, ne = self.has_tile(row - 1, column - 1), self.has_tile(row - 1, column)
            sw, se = self.has_tile(row, column - 1), self.has_tile(row, column)
            line += _JOINTS[(nw | ne) | (ne | se) << 1 | (se | sw) << 2 | (sw | nw) << 3]
            if se:
                code = self.board.tiles.cell_codes[self.board.cells[row * self.board.columns + column]]
                code = code if columns_of(code) <= _TILE_WIDTH else self.note(f"tile {code}")
                code = f" {code} " if columns_of(code) <= _TILE_WIDTH - 2 else code
                line += _paint(code, _HEADING, self.color) + "─" * (_TILE_WIDTH - columns_of(code))
            else:
                line += ("─" if ne else " ") * _TILE_WIDTH
        return line

    def squares_line(self, row: int) -> str:
        line = f"{row % 100:>2} "
        for left in range(self.board.columns + 1):
            line += "│" if self.has_tile(row // SIZE, left - 1) or self.has_tile(row // SIZE, left) else " "
            if left < self.board.columns:
                line += "".join(self.text(self.looks[row, SIZE * left + step]) for step in range(SIZE))
        return line

    def ruler(self) -> Iterator[str]:
        """Column numbers, written downwards."""
        lefts = range(0, SIZE * self.board.columns, SIZE)
        if len(lefts) * SIZE > 10:
            yield _RULER + "".join(" " + f"{left // 10 or ' '} " * SIZE for left in lefts)
        units = ("".join(f"{(left + step) % 10} " for step in range(SIZE)) for left in lefts)
        yield f"{_RULER} {' '.join(units)}"

    def board_lines(self) -> Iterator[str]:
        for row in range(SIZE * self.board.rows):
            if row % SIZE == 0:
                yield self.border(row // SIZE)
            yield self.squares_line(row)
        yield self.border(self.board.rows)

    def lines(self) -> Iterator[str]:
        yield from self.ruler()
        yield from self.board_lines()
        yield from _flow(self.keys)
        yield from (_RULER + note for note in (*code_example(self.board), *self.notes))


def _flow(entries: list[tuple[str, int]]) -> Iterator[str]:
    line, used = "", 0
    for text, width in entries:
        if used + len(_RULER) + width >= WIDTH:
            yield line
            line, used = "", 0
        line, used = line + _RULER + text, used + len(_RULER) + width
    if line:
        yield line


def terminal_map(
    board: Map,
    *,
    color: bool,
    route: Route | Sequence[Route] | None = None,
    starts: Starts | None = None,
    spots: Spots | None = None,
) -> str:
    """The map with its rulers and legend; no code, and no line break at the end."""
    canvas = _Canvas(board, color)
    canvas.number_houses()
    if route:
        canvas.mark_routes(route if isinstance(route, Sequence) else [route])
    if spots:
        canvas.mark_spots(spots)
    if built := (starts.starts if starts else spots.placed if spots else ()):
        canvas.mark_starts(built)
    return "\n".join(line.rstrip() for line in canvas.lines())


def terminal_tiles(board: Map, color: bool) -> str:
    """Tiles that make no map, and so have no rulers."""
    canvas = _Canvas(board, color)
    canvas.number_houses()
    lines = (line[len(_RULER) :] for line in (*canvas.board_lines(), *_flow(canvas.keys)))
    return "\n".join(line.rstrip() for line in (*lines, *canvas.notes))
