"""Moved."""

from fcm_maps.problem.options import DEFAULT_ERROR as DEFAULT_ERROR
from fcm_maps.problem.options import MAX_BEST as MAX_BEST
from fcm_maps.problem.options import MAX_COUNT as MAX_COUNT
from fcm_maps.problem.options import MAX_EFFORT as MAX_EFFORT
from fcm_maps.problem.options import MAX_SEED as MAX_SEED
from fcm_maps.problem.options import MAX_THREADS as MAX_THREADS
from fcm_maps.problem.options import choose_seed as choose_seed
