"""Tells maps apart, given that turning the board or a symmetric tile makes no new map.

A stream goes by fingerprints. A listing is exact: it goes by *twins*, the other ways up that a map's board
can lie, where those meet the problem too.
"""

from collections.abc import Generator, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from fcm_maps.kernels.search.distinct import fingerprint, look_up
from fcm_maps.maps.batch import Maps, board_turns
from fcm_maps.problem.problem import Problem, meets
from fcm_maps.search.packed import random_words
from fcm_maps.tiles import TileSet

Blocks = Generator[Maps, None, None]  # distinct maps, some at a time
Fingerprints = NDArray[np.uint64]  # Zobrist hashes, the same however the board is turned

_MAX_LOAD = 0.8  # just after it has doubled, the set takes 20 bytes a map
_SMALL = 1 << 18  # slots: up to here memory matters less than time, and it grows fourfold
_MOVE_CHUNK = 1 << 16


@lru_cache(maxsize=32)
def _keys(tiles: TileSet, rows: int, columns: int) -> Fingerprints:
    plain = random_words(0, rows * columns * (len(tiles.faces) + 1)).reshape(rows * columns, -1)
    turned = [plain[np.argsort(source)][:, becomes] for source, becomes in board_turns(tiles, rows, columns)]
    return np.ascontiguousarray(np.stack((turned * 2)[:4], axis=-1))


def zobrist_keys(problem: Problem) -> Fingerprints:
    return _keys(problem.tiles, problem.layout.rows, problem.layout.columns)


def fingerprints(maps: Maps, problem: Problem) -> Fingerprints:
    hashes = np.empty(len(maps), np.uint64)
    fingerprint(maps, zobrist_keys(problem), hashes)
    return hashes


class SeenSet:
    """A growing set of fingerprints."""

    def __init__(self) -> None:
        self._table = np.zeros(1 << 10, np.uint64)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, hashes: Fingerprints) -> NDArray[np.bool_]:
        """Adds them, and says which were new."""
        while self._count + len(hashes) > _MAX_LOAD * len(self._table):
            self._grow()
        fresh = np.empty(len(hashes), bool)
        self._count += look_up(hashes, self._table, True, fresh)
        return fresh

    def lacks(self, hashes: Fingerprints) -> NDArray[np.bool_]:
        fresh = np.empty(len(hashes), bool)
        look_up(hashes, self._table, False, fresh)
        return fresh

    def _grow(self) -> None:
        """In place, so that two tables never take memory at once.

        A fingerprint's slot at least doubles. So, from the top down, each lands where all others have left.
        """
        table, size = self._table, len(self._table)
        table.resize(size * (4 if size <= _SMALL else 2), refcheck=False)

        def take_out(start: int) -> Fingerprints:
            chunk = table[start : start + _MOVE_CHUNK]
            hashes = chunk.compress(chunk != 0)
            chunk[:] = 0
            return hashes

        lowest = take_out(0)  # with those that ran over the end
        for hashes in chain(map(take_out, range(size - _MOVE_CHUNK, 0, -_MOVE_CHUNK)), [lowest]):
            look_up(hashes, table, True, np.empty(len(hashes), bool))


def _comparisons(maps: Maps, problem: Problem) -> Iterator[tuple[Maps, NDArray[np.bool_], NDArray[np.int16]]]:
    """For each turn of the board: the turned map, if it meets the problem, and if it sorts after the map."""
    (_, plain), *turns = board_turns(problem.tiles, problem.board.rows, problem.board.columns)
    cells = np.arange(maps.shape[1])
    allowed = np.zeros((len(cells), len(plain)), bool)
    for cell, choices in enumerate(problem.choices):
        allowed[cell, plain[list(choices)]] = True
    for source, becomes in turns:
        turned = becomes[maps[:, source]]
        fits = np.asarray(allowed[cells, turned].all(axis=1))
        if problem.minds_turning:
            fits[fits] = meets(problem, turned[fits])
        difference = turned - plain[maps]
        yield turned, fits, difference[np.arange(len(maps)), (difference != 0).argmax(axis=1)]


def without_twins(maps: Maps, problem: Problem) -> Maps:
    """Of a full list of a problem's solutions, keeps one of each set of twins, exactly and with no memory."""
    kept = np.ones(len(maps), bool)
    for _, fits, order in _comparisons(maps, problem):
        kept &= ~fits | (order >= 0)
    return maps[kept]


def each_way_to_score(maps: Maps, problem: Problem) -> Maps:
    """A listing has each map one way up, but a draft from given starts may score its twins otherwise."""
    turns = _comparisons(maps, problem) if problem.rules.at else ()
    return np.concatenate([maps, *(turned[fits] for turned, fits, _ in turns)])


def twin_counts(maps: Maps, problem: Problem) -> NDArray[np.int64]:
    """How many twins each map has, itself included."""
    ways, same = np.ones(len(maps), np.int64), np.ones(len(maps), np.int64)
    for _, fits, order in _comparisons(maps, problem):
        ways, same = ways + fits, same + (order == 0)
    return ways // same
