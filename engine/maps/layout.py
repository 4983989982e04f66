"""Moved."""

from fcm_maps.maps.map import Layout as Layout
