"""Moved."""

from fcm_maps.formats.play_text import draft_text as draft_text
from fcm_maps.formats.play_text import spots_text as spots_text
from fcm_maps.formats.play_text import starts_text as starts_text
