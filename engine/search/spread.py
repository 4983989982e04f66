"""Keeps maps apart, from each other and from those to avoid.

The difference of two maps is the number of cells that hold another tile, with the second board turned the
way that makes it least.
"""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import reading
from fcm_maps.core.stop import Stop
from fcm_maps.formats.bulk import Batch, batch_of, read_batches
from fcm_maps.formats.entries import text_entry
from fcm_maps.formats.read import Scanner, each_given, names_file
from fcm_maps.kernels.search.distinct import MAX_ROWS, OTHERS, ROW, keep_apart
from fcm_maps.maps.batch import Maps, board_turns, for_kernels, turned_maps
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import Layout
from fcm_maps.problem.conditions import Checked
from fcm_maps.problem.problem import Problem
from fcm_maps.problem.values import MAX_AVOIDED
from fcm_maps.rules.measures import Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Table
from fcm_maps.search.distinct import SeenSet, fingerprints
from fcm_maps.tiles import HOLE, TileSet, oriented, tile_of

_MAPS_A_BLOCK = 1 << 14  # of those that a program gives one by one

_TOO_ALIKE = Plugged("fcm_maps.kernels.search.distinct:too_alike", f"{__name__}:others")
_ROWS_A_PASS = 100  # as many are compared in the time of one pass over a map
_ROWS_A_CALL = 20_000_000


class Block(NamedTuple):
    """Given maps of one size."""

    maps: Maps
    columns: int
    tiles: TileSet
    labels: Sequence[str | None] = ()

    def lying_as(self, board: Layout) -> Maps:
        """Turned to lie as the board does, or none if they cannot. A tile unknown there gets a new number."""
        maps, columns = self.maps, self.columns
        if columns != board.columns:
            maps, columns = turned_maps(maps, columns, 1)
        if (maps.shape[1], columns) != (len(board.slots), board.columns):
            return np.empty((0, len(board.slots)), np.int16)
        if self.tiles is board.tiles or not self.tiles.custom:
            return maps
        found = (board.tiles.find(tile.name) for tile in self.tiles.tiles)
        indexes = (len(board.tiles) if at is None else at for at in found)
        numbers = [oriented(tile, turns) for tile in indexes for turns in range(4)]
        return np.array([*numbers, HOLE], np.int16)[maps]


def read_avoided(sources: object, problem: Problem, stop: Stop | None = None) -> Maps:
    """Those of the board's shape, lying as it does."""
    blocks = avoided_blocks(sources, problem.tiles, stop or Stop())
    lying = (block.lying_as(problem.board) for block in blocks)
    return np.concatenate([np.empty((0, len(problem.board.slots)), np.int16), *lying])


def avoided_blocks(sources: object, tiles: TileSet, stop: Stop) -> Iterator[Block]:
    given, count = each_given(sources, "avoid"), 0
    while some := list(islice(given, _MAPS_A_BLOCK)):
        for block in _blocks_of(some, tiles, stop):
            if (count := count + len(block.maps)) > MAX_AVOIDED:
                raise InputError(f"there are too many maps to avoid: the limit is {MAX_AVOIDED:,}")
            yield block


def _blocks_of(given: list[Any], tiles: TileSet, stop: Stop) -> Iterator[Block]:
    codes, boards = [], defaultdict(list)
    any_size = PLAYER_COUNTS[0]  # with a player count, a board need not be a standard one

    def checked(batch: Batch, place: Callable[[int], str]) -> Iterator[Block]:
        stop.check()
        for line, message in batch.errors:
            raise InputError(f"{place(line)}: {message}")
        return (Block(group.maps, group.columns, group.tiles, group.labels) for group in batch.groups)

    for each in given:
        if names_file(each):
            path = os.fspath(each)
            for batch in _file_batches(path, tiles, any_size):
                yield from checked(batch, partial("{}, line {}".format, path))
        elif isinstance(each, str):
            codes.append(each)
        else:
            board = getattr(each, "map", each)
            boards[board.columns, len(board.cells), board.tiles].append(board.cells)
    batch = batch_of([text_entry(*each) for each in enumerate(codes)], tiles, any_size)
    yield from checked(batch, lambda at: f"avoid: {quoted(codes[at])} is no file, and no map")
    yield from (Block(np.array(cells, np.int16), columns, own) for (columns, _, own), cells in boards.items())


def _file_batches(path: str, tiles: TileSet, players: int) -> Iterator[Batch]:
    with reading(path), open(path, "rb") as file:
        yield from read_batches(file, Scanner(), tiles, players)


class MapSet:
    """A fixed set of maps. Fingerprints find a match, and the cells confirm it, so proofs can rest on it."""

    def __init__(self, problem: Problem, maps: Maps) -> None:
        known = len(problem.tiles.faces)
        self._problem = problem
        self._maps = maps[(maps < known).all(axis=1)] if maps.max(initial=0) >= known else maps
        self._fingerprints, self._seen = fingerprints(for_kernels(self._maps), problem), SeenSet()
        self._seen.add(self._fingerprints)

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        order = np.argsort(self._fingerprints)
        return self._fingerprints[order], order

    def holds(self, maps: Maps) -> NDArray[np.bool_]:
        board, held = self._problem.board, np.zeros(len(maps), np.bool_)
        prints = fingerprints(for_kernels(maps), self._problem)
        turns = board_turns(board.tiles, board.rows, board.columns)
        if not len(asked := np.flatnonzero(~self._seen.lacks(prints))):
            return held
        (known, order), plainest = self._sorted, turns[0][1]
        at, end = (np.searchsorted(known, prints[asked], side) for side in ("left", "right"))
        while len(asked):  # a second time only if different maps share a fingerprint
            own, other = maps[asked], plainest[self._maps[order[at]]]
            for source, becomes in turns:
                held[asked] |= (becomes[own[:, source]] == other).all(axis=1)
            goes_on = ~held[asked] & (at + 1 < end)
            asked, at, end = asked[goes_on], at[goes_on] + 1, end[goes_on]
        return held


class Spread:
    """With `differ` 0, only the same map is refused."""

    def __init__(self, problem: Problem, differ: int, avoided: Maps) -> None:
        self._problem, self._differ = problem, differ
        self._seen, self._rows, self._count = SeenSet(), np.empty((0, ROW), np.uint8), 0
        self._avoided = MapSet(problem, avoided[:0] if differ else avoided)
        if differ:
            self.add(avoided)

    @property
    def step(self) -> int:
        """How many maps to offer at a time."""
        return min(max(_ROWS_A_CALL // (self._count + 1), 1), 256) if self._differ else 1 << 16

    def _ways(self, maps: Maps) -> NDArray[np.uint8]:
        board, tiles = self._problem.board, (tile_of(maps) + 1).astype(np.uint8)
        turns = board_turns(board.tiles, board.rows, board.columns)
        ways = np.zeros((len(maps), len(turns), ROW), np.uint8)
        for way, (source, _) in enumerate(turns):
            ways[:, way, : maps.shape[1]] = tiles[:, source]
        return ways

    def _make_room(self, more: int) -> None:
        if len(self._rows) < (needed := self._count + more):
            rows, self._rows = self._rows, np.empty((2 * needed, ROW), np.uint8)
            self._rows[: self._count] = rows[: self._count]

    def add(self, maps: Maps) -> None:
        """Makes them maps to differ from, however alike they are."""
        self._make_room(4 * len(maps))
        for start in range(0, len(maps), _MAPS_A_BLOCK):
            rows = self._ways(maps[start : start + _MAPS_A_BLOCK]).reshape(-1, ROW)
            self._rows[self._count : self._count + len(rows)] = rows
            self._count += len(rows)

    def first_alike(self, cells: Maps) -> tuple[int, int] | None:
        """The number of the first map here from which this one does not differ enough, and by how much."""
        ways, kept = self._ways(cells[None]), np.empty(1, np.bool_)

        def fails_among(maps: int) -> bool:
            keep_apart(ways, self._differ, self._rows, maps * ways.shape[1], False, kept)
            return not kept[0]

        if not fails_among(count := self._count // ways.shape[1]):
            return None
        first = bisect_left(range(1, count + 1), True, key=fails_among)
        return first, int((ways[0] != self._rows[first * ways.shape[1]]).sum(axis=1).min())

    def admit(self, maps: Maps) -> NDArray[np.bool_]:
        """Which of them are kept, each in its turn."""
        if not self._differ:
            return self._seen.add(fingerprints(for_kernels(maps), self._problem)) & ~self._avoided.holds(maps)
        ways, kept = self._ways(maps), np.empty(len(maps), np.bool_)
        self._make_room(ways.shape[0] * ways.shape[1])
        self._count = keep_apart(ways, self._differ, self._rows, self._count, True, kept)
        return kept

    def allows(self, maps: Maps) -> NDArray[np.bool_]:
        """Which of them would be kept, each on its own."""
        if not self._differ:
            unseen = self._seen.lacks(fingerprints(for_kernels(maps), self._problem))
            return unseen & ~self._avoided.holds(maps)
        kept = np.empty(len(maps), np.bool_)
        keep_apart(self._ways(maps), self._differ, self._rows, self._count, False, kept)
        return kept

    def steered(self, problem: Problem) -> Problem:
        """With the difference from the maps so far as a condition, unless they are too many for one."""
        if not 0 < self._count <= MAX_ROWS:
            return problem
        arguments = self._rows[: self._count].tobytes(), self._differ
        text = f"a difference of {self._differ} cells"
        cost = self._count // _ROWS_A_PASS
        return problem.with_more(Checked("differ", "", text, _TOO_ALIKE, arguments, cost))


def others(tiles: TileSet, rows: int, columns: int, rules: Rules, packed: bytes, differ: int) -> Table:
    settings, count = np.zeros(1, OTHERS), len(packed) // ROW
    settings["count"], settings["differ"] = count, differ
    settings["rows"][0, :count] = np.frombuffer(packed, np.uint8).reshape(count, ROW)
    return settings
