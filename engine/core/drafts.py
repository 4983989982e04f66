"""Moved."""

from fcm_maps.core.files import Draft as Draft
from fcm_maps.core.files import write_whole as write_whole
from fcm_maps.core.files import writing as writing
