"""Moved."""

from fcm_maps.search.spread import read_avoided as read_avoided
