"""Moved."""

from fcm_maps.drawing.sheet import setup_facts as setup_facts
from fcm_maps.drawing.sheet import tiles_in_the_box as tiles_in_the_box
