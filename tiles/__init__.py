"""Tile files, their reader, and the bitboards of every oriented tile."""

from fcm_maps.tiles.reader import TileError as TileError
from fcm_maps.tiles.reader import add_tiles as add_tiles
from fcm_maps.tiles.reader import official_tiles as official_tiles
from fcm_maps.tiles.tile import BASE_TILES as BASE_TILES
from fcm_maps.tiles.tile import DRINK_TYPES as DRINK_TYPES
from fcm_maps.tiles.tile import HOLE as HOLE
from fcm_maps.tiles.tile import KETCHUP_TILES as KETCHUP_TILES
from fcm_maps.tiles.tile import OrientedTile as OrientedTile
from fcm_maps.tiles.tile import Tile as Tile
from fcm_maps.tiles.tile import TileSet as TileSet
from fcm_maps.tiles.tile import oriented as oriented
from fcm_maps.tiles.tile import tile_of as tile_of
from fcm_maps.tiles.tile import turned_by as turned_by
from fcm_maps.tiles.tile import turns_of as turns_of
