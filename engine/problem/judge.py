"""Judges maps by all of a problem's conditions."""

import math

import numpy as np
from numpy.typing import NDArray

from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps, for_kernels
from fcm_maps.problem.conditions import InRange
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.evaluate import breaks, measure_maps
from fcm_maps.scoring.tables import face_table, grid_table, limits_table


def misses(problem: Problem, maps: Maps, ceiling: float = math.inf) -> NDArray[np.float64]:
    """How far each map is from meeting them: 0 only if it does. Figures above `ceiling` may be too low."""
    from fcm_maps.kernels.board.energy import energies

    layout, out = problem.layout, np.empty(len(maps))
    faces, plugins = face_table(problem.tiles, layout.columns), problem.plugins(problem.conditions)
    tables = faces, grid_table(layout.rows, layout.columns), limits_table(problem.rules), plugins.table
    scratch = records.new_board(faces), records.new_records(1, records.BOARD_STATE)
    energies(for_kernels(maps), float(ceiling), *tables, *scratch, out)
    return out


def meets(problem: Problem, maps: Maps) -> NDArray[np.bool_]:
    return np.asarray(misses(problem, maps, 0) == 0)


def unmet(problem: Problem, maps: Maps) -> NDArray[np.bool_]:
    """`[map, condition]`: whether the map fails it."""
    scored = measure_maps(maps, problem.layout.columns, problem.tiles, problem.rules)
    failed = np.empty((len(maps), len(problem.conditions)), np.bool_)
    for index, condition in enumerate(problem.conditions):
        if isinstance(condition, InRange):
            failed[:, index] = breaks(scored, condition.name)
        else:
            failed[:, index] = ~meets(problem.with_only([condition]), maps)
    return failed
