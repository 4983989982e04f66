"""Moved."""

from fcm_maps.problem.conditions import read_tile_list as read_tile_list
