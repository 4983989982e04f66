"""Moved."""

from fcm_maps.problem.problem import Problem as Problem
from fcm_maps.problem.problem import make_problem as make_problem
