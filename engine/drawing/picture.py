"""A map as a picture.

Geometry, in the SVG's units (a PNG has two pixels to the unit): a square is 24 and a tile 120. The
board is the group of class `board`, and inside it square (row, column) has its top left corner at
x = 24 * column, y = 24 * row. Each tile is a group of class `tile`, in reading order; a hole has none.
The title and the code lie above the board, and the legend below. `tile_svg` is one tile alone, with
the viewBox `0 0 120 120`.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Unpack, cast

from fcm_maps.core.errors import InputError, MissingExtra, likely_or_all, quoted, whole_number
from fcm_maps.core.plain import printable
from fcm_maps.drawing import MAX_PAGES, overlays
from fcm_maps.drawing.artwork import KINDS, TILE, code_example, legend_icon, tile_art, tile_tags
from fcm_maps.drawing.overlays import Layers
from fcm_maps.drawing.palette import INK, MUTED
from fcm_maps.drawing.svg import SQUARE, Column, Entry, Scene, Section, Shape, group, rect, words
from fcm_maps.formats.entries import MapRecord, as_record
from fcm_maps.formats.read import each_given
from fcm_maps.maps.features import laid_tiles, symbols_of
from fcm_maps.maps.map import GivenMaps, Map, MapLike
from fcm_maps.play.results import Route, Spots, Starts
from fcm_maps.problem.options import JudgingOptions, checked, rule_options
from fcm_maps.rules.presets import RuleOptions
from fcm_maps.tiles import TileSet

OVERLAYS = ("roads", "neighborhoods", "violations", "starts", "spots")
MAX_TITLE_LENGTH = 200
_RULES_ALONE = {"players", *RuleOptions.__annotations__}


MARGIN = 14
_RULER = 16
_NARROWEST = 3 * TILE  # the legend's, under a smaller board


class Shown(NamedTuple):
    """What is drawn over a map."""

    overlays: Collection[str] = ()
    route: Route | Sequence[Route] | None = None
    starts: Starts | None = None
    spots: Spots | None = None
    asked: Mapping[str, Any] | None = None  # what a verdict covers beyond the rules, as options of `check`

    @property
    def routes(self) -> list[Route]:
        return list(self.route) if isinstance(self.route, Sequence) else [self.route] if self.route else []


def read_title(title: object) -> str:
    if title is not None and not (isinstance(title, str) and len(title) <= MAX_TITLE_LENGTH):
        raise InputError(f"a title is text of at most {MAX_TITLE_LENGTH} characters, not {quoted(title)}")
    return printable(title or "")


def read_overlays(names: str | Iterable[str]) -> set[str]:
    """Takes a list of names, and names joined by commas."""
    if not isinstance(names, Iterable):
        raise InputError(f"overlays must be a list of names, not {quoted(names)}")
    chosen = set()
    for name in ",".join([names] if isinstance(names, str) else map(str, names)).replace(",", " ").split():
        key = name.casefold().replace("neighbour", "neighbor")
        if key not in OVERLAYS:
            raise InputError(f"unknown overlay {quoted(name)}{likely_or_all(key, OVERLAYS, 'overlays')}")
        chosen.add(key)
    return chosen


def heading_of(record: MapRecord, title: str = "") -> str:
    """The title and the map's label, on one line."""
    label = printable(record.label or "")
    label = label if len(label) <= MAX_TITLE_LENGTH else label[: MAX_TITLE_LENGTH - 1] + "…"
    return ": ".join(filter(None, (title, label)))


def read_boards(boards: GivenMaps, players: int | None, options: Mapping[str, Any]) -> list[MapRecord]:
    """One map or several. It stops reading once there are too many for any file."""
    taken = list(islice(each_given(boards, "a picture"), MAX_PAGES + 1))
    if not taken:
        raise InputError("there is no map to draw")
    stated = rule_options(options)
    return [as_record(cast(MapLike, board), players, stated, keep_rules=True) for board in taken]


def _check_play(board: Map, routes: Sequence[Route], starts: Starts | None, spots: Spots | None) -> None:
    if not all(isinstance(route, Route) for route in routes):
        raise InputError("route must be a Route from best_route, or a list of them")
    if starts is not None and not isinstance(starts, Starts):
        raise InputError(f"starts must come from place_starts, not {quoted(starts)}")
    if spots is not None and not isinstance(spots, Spots):
        raise InputError(f"spots must come from rate_spots, not {quoted(spots)}")
    built = (*(starts.starts if starts else ()), *(spots.placed if spots else ()))
    wanted = [(at, ".") for start in built for at in start.squares]
    wanted += [(spot.entrance, ".") for spot in (spots.spots if spots else ())]
    for route in routes:
        wanted += [(route.entrance, "."), *((at, "BSL") for at in route.sources)]
        wanted += [(at, "#+") for at in route.path if route.buyer != "zeppelin"]
    grid = symbols_of(board.squares())
    for (row, column), symbols in wanted:
        if grid.get((row, column), " ") not in symbols:
            raise InputError(f"square {row},{column} does not fit: the route or the starts are another map's")


def completed(record: MapRecord, shown: Shown) -> Shown:
    """With the starts and the spots that its overlays ask for. Starts that were given are always shown."""
    are_given = record.options.get("at") and not (shown.spots or "spots" in shown.overlays)
    if shown.starts is None and (are_given or "starts" in shown.overlays):
        from fcm_maps.play.starts import place_starts

        shown = shown._replace(starts=place_starts(record))
    if shown.spots is None and "spots" in shown.overlays:
        from fcm_maps.play.starts import rate_spots

        shown = shown._replace(spots=rate_spots(record))
    return shown


def unmet_texts(record: MapRecord, shown: Shown) -> list[str]:
    """What the map fails of the request, apart from its rules, in words for a player."""
    if not any(value for name, value in (shown.asked or {}).items() if name not in _RULES_ALONE):
        return []
    from fcm_maps.formats.write import Records
    from fcm_maps.search.audit import Audit

    unmet = Audit({**(shown.asked or {}), "tiles": record.map.tiles}).unmet(Records.of(record)).get(0, [])
    words = {"fair": "Uneven: {0.text}", "exclude": "It needs tile {0.name}, which is left out"}
    return [words.get(each.kind, "Not met: {0.text}").format(each) for each in unmet]


def layers_for(record: MapRecord, shown: Shown) -> Layers:
    (chosen, _, starts, spots, _), routes = completed(record, shown), shown.routes
    if routes or starts is not None or spots is not None:
        _check_play(record.map, routes, starts, spots)

    layers = Layers(record.map)
    if starts:  # first, because restaurants and routes cannot make way for a badge
        overlays.restaurants(layers, starts)
    elif spots and spots.placed:
        overlays.placed_restaurants(layers, spots.placed)
    if routes:
        overlays.drink_routes(layers, routes)
    if spots:
        overlays.heat_map(layers, spots)
    if "neighborhoods" in chosen:
        overlays.neighborhoods(layers)
    if "roads" in chosen:
        overlays.road_systems(layers)
    if "violations" in chosen:
        overlays.violations(layers, record.rules, unmet_texts(record, shown))
    return layers


def require_png() -> None:
    """Raises unless PNGs can be drawn, so that a caller can find out before it searches."""
    if not find_spec("resvg_py"):
        raise MissingExtra(
            'a PNG needs the png extra: run pip install ".[png]" in the checkout, or write an SVG'
        )


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing, which Jupyter shows by itself."""

    _scene: Scene

    def svg(self) -> str:
        return self._scene.svg()

    def png(self) -> bytes:
        """Needs the `png` extra."""
        require_png()
        from resvg_py import svg_to_bytes

        # With no font of its own, a bare server would leave out every letter.
        fonts = [str(Path(__file__).with_name("data"))]
        return svg_to_bytes(self.svg(), zoom=2, font_dirs=fonts, sans_serif_family="Roboto")

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Picture {self._scene.description!r}>"


@cache
def _rulers(rows: int, columns: int, by_tile: bool) -> Shape:
    """Numbers the rows and columns: of squares from 0, as options name them, or of tiles from 1."""
    step, first, size = (TILE, 1, 12) if by_tile else (SQUARE, 0, 9)
    numbers = [((at + 0.5) * step, str(first + at)) for at in range(max(rows, columns) * TILE // step)]
    across = (words(x, -9, text, size, MUTED) for x, text in numbers if x < columns * TILE)
    down = (words(-5, y, text, size, MUTED, "end") for y, text in numbers if y < rows * TILE)
    return group(0, 0, (*across, *down), role="rulers")


def symbol_key(symbols: str, notes: Sequence[str] = ()) -> Section:
    """What the squares of these kinds look like."""
    icons = [Entry(legend_icon(symbol), kind) for symbol, kind in KINDS.items() if symbol in symbols]
    return Section("", [*icons, *(Entry((), text) for text in notes)], aligned=False)


def map_scene(layers: Layers, title: str = "", on_sheet: bool = False) -> Scene:
    """The whole picture: heading, board and legend. A set-up sheet prints the code itself."""
    board = layers.board
    places = [(column * TILE, row * TILE, oriented) for (row, column), oriented in laid_tiles(board)]
    tiles = (group(x, y, tile_art(board.tiles.faces[oriented]), role="tile") for x, y, oriented in places)
    borders = (rect(x, y, TILE, TILE, "", INK, 1.4) for x, y, _ in places)
    tags, notes = tile_tags(board, layers.taken | layers.crowded)
    shapes = (*tiles, *layers.washes, *borders, *layers.marks, *tags, *layers.badges)

    column = Column(MARGIN + _RULER, MARGIN, max(board.columns * TILE, _NARROWEST))
    column.paragraph(title, 18, bold=True, role="title")
    if not on_sheet:
        column.paragraph(str(board), 12, MUTED, role="code")
    top = round(column.y) + _RULER + 4
    rulers = _rulers(board.rows, board.columns, by_tile=on_sheet and not layers.legend)
    column.shapes.append(group(column.left, top, (rulers, *shapes), role="board"))
    column.y = top + board.rows * TILE + 10
    for section in (symbol_key("".join(board.squares()), [*code_example(board), *notes]), *layers.legend):
        column.section(section)
    width, height = column.left + column.width + MARGIN, round(column.y) + MARGIN
    return column.scene(width, height, f"{title or 'Food Chain Magnate map'}: {board}")


def picture_of(maps: Iterable[MapRecord], shown: Shown, title: str) -> Picture:
    """One map, or several side by side."""
    records = list(maps)
    if len(records) == 1:
        return Picture(map_scene(layers_for(records[0], shown), heading_of(records[0], title)))
    scenes = [map_scene(layers_for(s, shown), heading_of(s) or f"Map {n}") for n, s in enumerate(records, 1)]
    across = len(scenes) if len(scenes) <= 3 else math.ceil(math.sqrt(len(scenes)))
    step = max(scene.width for scene in scenes)
    column = Column(2 * MARGIN, MARGIN if title else 0, across * step - 3 * MARGIN)
    column.paragraph(title, 24, bold=True, role="title")
    for first in range(0, len(scenes), across):
        row = scenes[first : first + across]
        column.shapes += [group(index * step, column.y, scene.shapes) for index, scene in enumerate(row)]
        column.y += max(scene.height for scene in row)
    description = title or f"{len(scenes)} Food Chain Magnate maps"
    return Picture(column.scene(across * step, math.ceil(column.y), description))


def draw(
    board: MapLike,
    players: int | None = None,
    *,
    overlays: str | Iterable[str] = (),
    route: Route | Sequence[Route] | None = None,
    starts: Starts | None = None,
    spots: Spots | None = None,
    title: str | None = None,
    **options: Unpack[JudgingOptions],
) -> Picture:
    """A picture of a map. `overlays` are any of "roads", "neighborhoods", "violations", "starts", "spots".

    Only the last three need a player count, which follows from a standard board's size. "starts" shows
    the fairest set and "spots" the first pick's heat map, unless `starts` or `spots` give others.
    "violations" covers `fair`, the layout and the conditions on tiles too.
    """
    shown = Shown(read_overlays(overlays), route, starts, spots, checked("show", options))
    record = as_record(board, players, rule_options(options), keep_rules=True)
    return picture_of([record], shown, read_title(title))


def tile_svg(tiles: TileSet, oriented: int, *, named: bool = False) -> str:
    """One oriented tile with no border or margin. `named` adds its name and turns where they hide nothing."""
    oriented = whole_number("an oriented tile", oriented, 0, len(tiles.faces) - 1)
    shapes: list[Shape] = [group(0, 0, tile_art(tiles.faces[oriented]), role="tile")]
    if named:
        shapes += tile_tags(Map(1, (oriented,), tiles), (), footnotes=False)[0]
    return Scene(TILE, TILE, tuple(shapes), f"Tile {tiles.cell_codes[oriented]}").svg()
