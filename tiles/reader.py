"""Reads tile files and checks what the scorer and the model rely on."""

import copyreg
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import astuple
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from fcm_maps.tiles import bitboard
from fcm_maps.tiles.tile import DRINK_SYMBOLS, SYMBOLS, OrientedTile, Tile, TileSet, name_key

FORMAT = 1
MAX_CUSTOM_TILES = 200
MAX_NAME_LENGTH = 12
MAX_LABEL_LENGTH = 40
MAX_CELLS = 25
MAX_SITES = 127  # houses, and drinks, on one map: the kernels count them in seven bits
SIDE_NAMES = ("top", "right", "bottom", "left")


class TileError(ValueError):
    """A tile file that cannot be used."""


@cache
def official_tiles() -> TileSet:
    tiles = TileSet(())
    for name in ("base.toml", "ketchup.toml"):
        document = tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        tiles = add_tiles(tiles, document)
    return tiles


@lru_cache(maxsize=8)
def with_custom(custom: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...]) -> TileSet:
    """The official tiles, then these checked ones, each given by its fields."""
    return TileSet((*official_tiles().tiles, *(Tile(*fields) for fields in custom)))


def _pickled(tiles: TileSet) -> tuple[Any, ...]:
    """The custom tiles alone, or every pickled Map would carry all the official ones."""
    return with_custom, (tuple(astuple(tiles[tile]) for tile in tiles.custom),)


copyreg.pickle(TileSet, _pickled)


def add_tiles(known: TileSet, document: Mapping[str, object]) -> TileSet:
    """`known` followed by the tiles of a parsed tile file."""
    if document.get("format", FORMAT) != FORMAT:
        raise TileError(
            f"format {document['format']!r:.40} is not one this version reads (it reads {FORMAT})"
        )
    _refuse_unknown_keys(document, ("format", "tiles"))
    entries = document.get("tiles")
    if not isinstance(entries, dict) or not entries:
        raise TileError("no tiles in it: each needs a [tiles.NAME] section with a grid")
    if len(known.custom) + len(entries) > MAX_CUSTOM_TILES:
        raise TileError(f"{len(entries)} tiles are too many: the limit is {MAX_CUSTOM_TILES} custom tiles")
    tiles = {name_key(tile.name): tile for tile in known.tiles}
    for name, entry in entries.items():
        try:
            if name_key(name) in tiles:
                raise TileError("that name is already in use (upper and lower case count as one)")
            tiles[name_key(name)] = _read_tile(unicodedata.normalize("NFC", name), entry)
        except TileError as error:
            raise TileError(f"tile {name[:40]!r}: {error}") from None
    _check_site_totals(list(tiles.values()))
    return TileSet(tuple(tiles.values()))


def _refuse_unknown_keys(table: Mapping[str, object], keys: tuple[str, ...]) -> None:
    for key in table:
        if key not in keys:
            raise TileError(f"unknown key {key[:40]!r}: expected {' or '.join(keys)}")


_kept_tile = lru_cache(maxsize=256)(Tile)  # working out its faces is most of the time to read a file again


def _read_tile(name: str, entry: object) -> Tile:
    if not name.isalpha() or len(name) > MAX_NAME_LENGTH:
        raise TileError(f"a name is 1 to {MAX_NAME_LENGTH} letters")
    if not isinstance(entry, dict) or "grid" not in entry:
        raise TileError("it needs a grid")
    _refuse_unknown_keys(entry, ("grid", "houses"))
    tile = _kept_tile(name, _read_grid(entry["grid"]), _read_labels(entry.get("houses", [])))
    face = tile.faces[0]
    _check_roads(face)
    if tile.houses and len(tile.houses) != face.number_of("house"):
        raise TileError(
            f"houses lists {len(tile.houses)} numbers, but the grid has {face.number_of('house')}"
        )
    return tile


def _read_grid(value: object) -> tuple[str, ...]:
    if isinstance(value, list) and all(isinstance(row, str) for row in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        raise TileError("the grid must be text, one row a line")
    lines = value.replace("…", "...").upper().splitlines()
    rows = tuple("".join(line.split()) for line in lines if line.strip())
    if len(rows) != bitboard.SIZE:
        raise TileError(f"the grid has {len(rows)} rows, not {bitboard.SIZE}")
    for number, row in enumerate(rows, 1):
        if len(row) != bitboard.SIZE:
            raise TileError(f"grid row {number} has {len(row)} squares, not {bitboard.SIZE}")
        for symbol in row:
            if symbol not in SYMBOLS:
                raise TileError(f"grid row {number} has {symbol!r}; a square is one of {' '.join(SYMBOLS)}")
    return rows


def _read_labels(value: object) -> tuple[str, ...]:
    labels = value if isinstance(value, list) else [value]
    if not all(type(label) in (str, int, float) for label in labels):
        raise TileError('houses must be a list of printed numbers, such as ["2"]')
    texts = tuple(str(label) for label in labels)
    if not all(len(text) <= MAX_LABEL_LENGTH and text.isprintable() for text in texts):
        raise TileError(f"a house number is at most {MAX_LABEL_LENGTH} printable characters")
    return texts


def _check_roads(face: OrientedTile) -> None:
    for side, rim in zip(SIDE_NAMES, face.road_rims, strict=True):
        if rim and (not rim >> bitboard.SIZE // 2 & 1 or "0" in f"{rim:b}".strip("0")):
            raise TileError(f"the road along the {side} edge must be one unbroken run through its midpoint")
    for row, column in bitboard.positions(face.bridges):
        if (bitboard.around(bitboard.bit(row, column)) & face.road).bit_count() != 4:
            raise TileError(f"the bridge in row {row + 1}, column {column + 1} needs road on all four sides")
    for piece in face.pieces:
        if not piece.exits:
            row, column = bitboard.positions(piece.squares)[0]
            raise TileError(f"the road in row {row + 1}, column {column + 1} does not reach an edge")


def _check_site_totals(tiles: list[Tile]) -> None:
    for what, kinds in (("houses", ["house"]), ("drinks", list(DRINK_SYMBOLS))):
        counts = sorted(sum(map(tile.faces[0].number_of, kinds)) for tile in tiles)
        if (most := sum(counts[-MAX_CELLS:])) > MAX_SITES:
            raise TileError(f"one map of these tiles could hold {most} {what}; the limit is {MAX_SITES}")
