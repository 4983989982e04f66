"""Keeps maps apart, from each other and from those to avoid.

The difference of two maps is the number of cells that hold another tile, with the second board turned the
way that makes it least.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.kernels.search.distinct import MAX_ROWS, OTHERS, ROW, keep_apart
from fcm_maps.maps.batch import Maps, board_turns, for_kernels
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import Checked
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Table
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.tiles import HOLE, TileSet, oriented, tile_of, turns_of

MAX_AVOIDED = 1_000_000

_TOO_ALIKE = Plugged("fcm_maps.kernels.search.distinct:too_alike", f"{__name__}:others")
_ROWS_A_PASS = 100  # as many are compared in the time of one pass over a map
_ROWS_A_CALL = 20_000_000


def read_avoided(sources: object, problem: Problem) -> Maps:
    """Those of the board's shape, turned to lie as it does. A tile unknown here gets a new number."""
    board, tiles = problem.board, problem.tiles
    maps = list(islice(_maps_of(sources, tiles), MAX_AVOIDED + 1))
    if len(maps) > MAX_AVOIDED:
        raise InputError(f"there are too many maps to avoid: the limit is {MAX_AVOIDED:,}")
    lying = (each if each.columns == board.columns else each.turned() for each in maps)
    cells = [
        _in_terms_of(tiles, each)
        for each in lying
        if (each.rows, each.columns) == (board.rows, board.columns)
    ]
    return np.array(cells, np.int16).reshape(-1, len(board.slots))


def _maps_of(source: object, tiles: TileSet) -> Iterator[Map]:
    if isinstance(held := getattr(source, "map", source), Map):  # a record or a result holds one
        yield held
    elif isinstance(held := getattr(source, "maps", None), tuple):  # a series
        yield from _maps_of(held, tiles)
    elif isinstance(source, str) and not (
        os.path.exists(source) or re.search(r"\w\.[a-zA-Z]\w{1,4}$", source)
    ):
        try:
            yield Map.parse(source, tiles)
        except InputError as error:
            raise InputError(f"avoid: {quoted(source)} is no file, and no map: {error}") from None
    elif isinstance(source, str | os.PathLike):
        from fcm_maps.formats.read import read_maps

        yield from read_maps(source, tiles)
    elif isinstance(source, Iterable):
        for each in source:
            yield from _maps_of(each, tiles)
    elif source is not None:
        raise InputError(f"avoid takes files of maps, maps or codes, not {quoted(source)}")


def _in_terms_of(tiles: TileSet, board: Map) -> tuple[int, ...]:
    def renumbered(cell: int) -> int:
        index = tiles.find(board.tiles[tile_of(cell)].name)
        return int(oriented(len(tiles) if index is None else index, turns_of(cell)))

    if board.tiles is tiles or not board.tiles.custom:
        return board.cells
    return tuple(HOLE if cell == HOLE else renumbered(cell) for cell in board.cells)


class Spread:
    """With `differ` 0, only the same map is refused."""

    def __init__(self, problem: Problem, differ: int, avoided: Maps) -> None:
        self._problem, self._differ = problem, differ
        self._seen, self._rows, self._count = SeenSet(), np.empty((0, ROW), np.uint8), 0
        if differ:
            self._rows = self._ways(avoided).reshape(-1, ROW)
            self._count = len(self._rows)
        else:
            self.admit(avoided[(avoided < len(problem.tiles.faces)).all(axis=1)])

    @property
    def step(self) -> int:
        """How many maps to offer at a time."""
        return min(max(_ROWS_A_CALL // (self._count + 1), 1), 256) if self._differ else 1 << 16

    def _ways(self, maps: Maps) -> NDArray[np.uint8]:
        board = self._problem.board
        turns = board_turns(board.tiles, board.rows, board.columns)
        ways = np.zeros((len(maps), len(turns), ROW), np.uint8)
        ways[:, :, : maps.shape[1]] = (tile_of(maps) + 1)[:, np.array([sources for sources, _ in turns])]
        return ways

    def admit(self, maps: Maps) -> NDArray[np.bool_]:
        """Which of them are kept, each in its turn."""
        if not self._differ:
            return self._seen.add(fingerprints(for_kernels(maps), self._problem))
        ways, kept = self._ways(maps), np.empty(len(maps), np.bool_)
        if len(self._rows) < (needed := self._count + ways.shape[0] * ways.shape[1]):
            self._rows = np.resize(self._rows, (2 * needed, ROW))
        self._count = keep_apart(ways, self._differ, self._rows, self._count, True, kept)
        return kept

    def allows(self, maps: Maps) -> NDArray[np.bool_]:
        """Which of them would be kept, each on its own."""
        if not self._differ:
            return self._seen.lacks(fingerprints(for_kernels(maps), self._problem))
        kept = np.empty(len(maps), np.bool_)
        keep_apart(self._ways(maps), self._differ, self._rows, self._count, False, kept)
        return kept

    def steered(self, problem: Problem) -> Problem:
        """With the difference from the maps so far as a condition, unless they are too many for one."""
        if not 0 < self._count <= MAX_ROWS:
            return problem
        arguments = self._rows[: self._count].tobytes(), self._differ
        text = f"a difference of {self._differ} cells"
        return problem.with_more(
            Checked("differ", "", text, _TOO_ALIKE, arguments, self._count // _ROWS_A_PASS)
        )


def others(tiles: TileSet, rows: int, columns: int, rules: Rules, packed: bytes, differ: int) -> Table:
    settings, count = np.zeros(1, OTHERS), len(packed) // ROW
    settings["count"], settings["differ"] = count, differ
    settings["rows"][0, :count] = np.frombuffer(packed, np.uint8).reshape(count, ROW)
    return settings
