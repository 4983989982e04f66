"""Moved."""

from fcm_maps.problem.problem import meets as meets
from fcm_maps.problem.problem import misses as misses
from fcm_maps.problem.problem import unmet as unmet
