"""The tiles in words and pictures. The real ones bear no letters, so each is known by what is on it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from fcm_maps.core.errors import within
from fcm_maps.core.files import FilePath, load_tiles
from fcm_maps.core.plain import Result, count_of, table_lines
from fcm_maps.drawing.artwork import TILE, tile_art
from fcm_maps.drawing.palette import INK
from fcm_maps.drawing.picture import MARGIN, Picture, symbol_key, tile_svg
from fcm_maps.drawing.svg import Column, group, rect
from fcm_maps.drawing.terminal import terminal_tiles
from fcm_maps.maps.codes import find_tiles
from fcm_maps.maps.map import Map
from fcm_maps.tiles import BASE_TILES, DRINK_TYPES, HOLE, Tile, TileSet, bitboard, oriented

TileOrigin = Literal["base", "ketchup", "custom"]
_LONGEST_DESCRIPTION = 60
_CROSS = bitboard.squares_of(("..#..", "..#..", "#####", "..#..", "..#.."), "#")
_JUNCTIONS = {_CROSS: "crossroads", _CROSS & ~bitboard.bit(3, 2) & ~bitboard.bit(4, 2): "T junction"}
_ACROSS = 5
_GAP = 16
_HEADINGS = {"base": "The base game", "ketchup": "The Ketchup expansion", "custom": "Your own tiles"}


def describe(tile: Tile) -> str:
    """What to look for on the tile. No two official ones are described alike."""
    face = tile.faces[0]
    things = []
    if houses := face.number_of("house"):
        kind = "apartment" if set("".join(tile.grid)) & set("AH") == {"A"} else "house"
        numbers = " & ".join(tile.houses)
        things.append(f"{kind}{'s' if houses > 1 else ''} {numbers}" if numbers else count_of(houses, kind))
    counts = ((drink, face.number_of(drink)) for drink in DRINK_TYPES)
    things += [f"{count} {drink}" if count > 1 else drink for drink, count in counts if count]
    extras = {"G": "garden", "P": "park", "+": "bridge"}
    things += [name for symbol, name in extras.items() if symbol in "".join(tile.grid)]
    if not houses and not face.bridges:  # nothing else tells L from T, N from O or Q from R
        things += [_JUNCTIONS[face.road]] if face.road in _JUNCTIONS else []
    text = ", ".join(things) or ("roads only" if face.road else "blank")
    return text if len(text) <= _LONGEST_DESCRIPTION else text[: _LONGEST_DESCRIPTION - 1] + "…"


@dataclass(frozen=True)
class TileEntry(Result):
    """One tile of the catalog. `grid` is the tile unturned, in the symbols of a tile file."""

    name: str
    set: TileOrigin
    description: str
    houses: tuple[str, ...]  # the printed numbers
    grid: tuple[str, ...]


def _entry(tiles: TileSet, index: int) -> TileEntry:
    tile = tiles[index]
    kind: TileOrigin = "base" if index in BASE_TILES else "custom" if index in tiles.custom else "ketchup"
    return TileEntry(tile.name, kind, describe(tile), tile.houses, tile.grid)


def _chosen(names: str | Iterable[str] | None, tiles: TileSet) -> Sequence[int]:
    if not names:
        return range(len(tiles))
    from fcm_maps.problem.conditions import tile_text  # loads Numba

    with within("tiles"):
        return sorted(set(find_tiles(tile_text(names), tiles))) or range(len(tiles))


def list_tiles(
    names: str | Iterable[str] | None = None, *, tiles: FilePath | TileSet | None = None
) -> tuple[TileEntry, ...]:
    """Every tile, or those in `names`, which takes letters and house numbers."""
    known = load_tiles(tiles)
    return tuple(_entry(known, index) for index in _chosen(names, known))


def draw_tiles(
    names: str | Iterable[str] | None = None, *, tiles: FilePath | TileSet | None = None
) -> Picture:
    """The tiles of `list_tiles` as one picture, each unturned above its name and what is on it."""
    known = load_tiles(tiles)
    entries = {index: _entry(known, index) for index in _chosen(names, known)}
    page = Column(MARGIN, MARGIN, min(max(len(entries), 3), _ACROSS) * (TILE + _GAP) - _GAP)
    for kind, heading in _HEADINGS.items():
        of_kind = [index for index, entry in entries.items() if entry.set == kind]
        page.paragraph(heading if of_kind else "", 16, bold=True)
        for first in range(0, len(of_kind), _ACROSS):
            top = page.y + 4
            for place, index in enumerate(of_kind[first : first + _ACROSS]):
                caption = Column(MARGIN + place * (TILE + _GAP), top + TILE + 2, TILE)
                caption.paragraph(entries[index].name, 14, bold=True, role="name")
                caption.paragraph(entries[index].description, 10)
                art = *tile_art(known[index].faces[0]), rect(0, 0, TILE, TILE, "", INK, 1.4)
                page.shapes += [group(caption.left, top, art, role="tile"), *caption.shapes]
                page.y = max(page.y, caption.y + 10)
    page.section(symbol_key("".join(line for entry in entries.values() for line in entry.grid)))
    width, height = page.width + 2 * MARGIN, math.ceil(page.y) + MARGIN
    return Picture(page.scene(width, height, "Food Chain Magnate tiles"))


def tiles_text(names: str | Iterable[str] | None, tiles: TileSet, color: bool) -> str:
    """The tiles drawn for a terminal, then a line about each."""
    chosen = _chosen(names, tiles)
    across = min(len(chosen), _ACROSS)
    board = Map(across, (*map(oriented, chosen), *[HOLE] * (-len(chosen) % across)), tiles)
    entries = (_entry(tiles, index) for index in chosen)
    rows = [("tile", "set", "what is on it"), *((e.name, e.set, e.description) for e in entries)]
    return "\n".join([terminal_tiles(board, color), "", *table_lines(rows, "<<<")])


def tiles_for_pages(tiles: TileSet) -> list[dict[str, Any]]:
    """What a browser needs of each tile: `faces` has its picture after 0 to 3 turns."""
    return [
        {
            "name": entry.name,
            "set": entry.set,
            "description": entry.description,
            "faces": [tile_svg(tiles, oriented(index, turns), named=True) for turns in range(4)],
        }
        for index, entry in enumerate(list_tiles(tiles=tiles))
    ]
