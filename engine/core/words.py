"""Moved."""

from fcm_maps.core.plain import count_of as count_of
from fcm_maps.core.plain import table_lines as table_lines
