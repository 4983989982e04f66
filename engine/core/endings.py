"""Moved."""

from fcm_maps.core.errors import Cancelled as Cancelled
from fcm_maps.core.errors import LimitReached as LimitReached
from fcm_maps.core.errors import NotEnoughMaps as NotEnoughMaps
from fcm_maps.core.errors import SearchEnded as SearchEnded
