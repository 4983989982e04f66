"""A problem as the arrays that the search kernels take."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.kernels.board import records
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import Table, face_table, grid_table, limits_table
from fcm_maps.search import budgets
from fcm_maps.tiles import oriented


class Packed(NamedTuple):
    """In the order of the kernels' arguments."""

    faces: Table
    grid: Table
    limits: Table
    cell_choices: Table
    tile_moves: Table


def random_words(seed: int | tuple[int, ...], count: int) -> NDArray[np.uint64]:
    """NumPy keeps a bit generator's raw stream the same in every version, unlike its distributions."""
    return np.random.PCG64(seed).random_raw(count)


@lru_cache(maxsize=32)
def pack_problem(problem: Problem) -> Packed:
    layout = problem.layout
    faces = face_table(problem.tiles, layout.columns, problem.include)
    tile_moves = _tile_moves(problem)
    all_choices = np.zeros(1, records.CELL_CHOICES)
    row = all_choices[0]
    for cell, choices in enumerate(problem.choices):
        options = sorted(
            (choice % len(faces) for choice in choices), key=tile_moves["pattern"].tolist().__getitem__
        )
        row["choice_count"][cell], row["choices"][cell, : len(options)] = len(options), options
        tile_moves["cells"][options] |= 1 << cell
    movable = [cell for cell, choices in enumerate(problem.choices) if len(choices) > 1]
    row["movable_count"], row["movable"][: len(movable)] = len(movable), movable
    same_roads = _arrange_same_roads(problem, tile_moves)
    row["same_roads"][: len(same_roads)] = same_roads
    row["most_alike"] = (tile_moves["same_roads_count"] + tile_moves["own_count"]).max()
    grid = grid_table(layout.rows, layout.columns)
    return Packed(faces, grid, limits_table(problem.rules, len(problem.include)), all_choices, tile_moves)


def paired_moves(problem: Problem) -> tuple[int, list[int]]:
    """Their odds out of 256; and for each cell the one opposite, if that is just as free, or else itself."""
    most = problem.rules["asymmetry"].high
    is_limited = most is not None and 2 * most <= len(problem.choices)
    freedom = [
        (slot.tile is None, len(each) > 1)
        for slot, each in zip(problem.layout.slots, problem.choices, strict=True)
    ]
    opposites = enumerate(reversed(range(len(freedom))))
    cells = [opposite if freedom[cell] == freedom[opposite] else cell for cell, opposite in opposites]
    return round(256 * budgets.PAIRED_SHARE * is_limited), cells


def _tile_moves(problem: Problem) -> Table:
    tiles = problem.tiles
    tile_moves = np.zeros(len(tiles.road_patterns), records.TILE_MOVES)
    tile_moves["pattern"] = tiles.road_patterns
    for number, family in enumerate(tiles.families(range(len(tiles))), 1):  # the hole's is 0
        for tile in family:
            turns = tile_moves[oriented(tile) : oriented(tile + 1)]
            turns["family"], turns["period"] = number, tiles[tile].period()
            turns["cells"] = (tile not in problem.include) << records.OFF_BOARD
    return tile_moves


def _arrange_same_roads(problem: Problem, tile_moves: Table) -> list[int]:
    """Groups the oriented tiles that can take each other's place without changing a road.

    All four turns are listed, even of a symmetric tile: equal counts keep the moves reversible.
    """
    placed = {slot.tile for slot in problem.layout.slots}
    groups: defaultdict[tuple[int, int | None], list[int]] = defaultdict(list)
    for tile in sorted(problem.pool - problem.exclude):
        for number in range(oriented(tile), oriented(tile + 1)):
            groups[int(tile_moves["pattern"][number]), tile if tile in placed else None].append(number)
    same_roads: list[int] = []
    for group in groups.values():
        own = 4 // int(tile_moves["period"][group[0]])
        if len(group) <= 2 * own:  # a lone tile can only turn, and two would swap back and forth
            own = 0
        tile_moves["same_roads_start"][group] = len(same_roads)
        tile_moves["same_roads_count"][group] = len(group) - own
        tile_moves["own_at"][group] = [at - at % max(own, 1) for at in range(len(group))]
        tile_moves["own_count"][group] = own
        same_roads += group
    return same_roads
