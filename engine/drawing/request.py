"""Moved."""

from fcm_maps.drawing.picture import read_title as read_title
