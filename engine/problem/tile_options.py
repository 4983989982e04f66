"""Moved."""

from fcm_maps.problem.conditions import read_tile_list as read_tile_list
from fcm_maps.problem.conditions import tile_conditions as tile_conditions
