"""Moved."""

from fcm_maps.maps.map import check_fits_obg as check_fits_obg
from fcm_maps.maps.map import to_obg as to_obg
