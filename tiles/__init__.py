"""Tile files, their reader, and the bitboards of every oriented tile."""

from fcm_maps.tiles.reader import TileError, add_tiles, official_tiles
from fcm_maps.tiles.tile import (
    BASE_TILES,
    DRINK_TYPES,
    HOLE,
    KETCHUP_TILES,
    OrientedTile,
    Tile,
    TileSet,
    oriented,
    tile_of,
    turned_by,
    turns_of,
)

__all__ = [
    "BASE_TILES",
    "DRINK_TYPES",
    "HOLE",
    "KETCHUP_TILES",
    "OrientedTile",
    "Tile",
    "TileError",
    "TileSet",
    "add_tiles",
    "official_tiles",
    "oriented",
    "tile_of",
    "turned_by",
    "turns_of",
]
