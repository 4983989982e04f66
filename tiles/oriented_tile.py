"""Moved to `tile.py`."""

from fcm_maps.tiles.tile import DRINK_SYMBOLS, ROAD_SYMBOLS, OrientedTile, Region, Site

__all__ = ["DRINK_SYMBOLS", "ROAD_SYMBOLS", "OrientedTile", "Region", "Site"]
