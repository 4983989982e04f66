"""Moved."""

from fcm_maps.problem.conditions import Condition as Condition
from fcm_maps.problem.conditions import Conflict as Conflict
from fcm_maps.problem.conditions import Suggestion as Suggestion
