"""Moved."""

from fcm_maps.rules.presets import PRESETS as PRESETS
from fcm_maps.rules.presets import THEMES as THEMES
from fcm_maps.rules.presets import Preset as Preset
from fcm_maps.rules.presets import Theme as Theme
