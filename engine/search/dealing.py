"""Random deals, as the rulebook makes them."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps, board_turns
from fcm_maps.problem.problem import Problem
from fcm_maps.scoring.tables import Table, face_table
from fcm_maps.search.packed import pack_problem, random_words
from fcm_maps.tiles import HOLE, oriented, tile_of


@lru_cache(maxsize=32)
def _undealt(problem: Problem) -> tuple[Table, Table]:
    """A dealer's state, and the board with the layout's own tiles."""
    slots = problem.layout.slots
    included = sorted(problem.spare & problem.include)
    tiles = included + sorted(problem.spare - problem.include)
    free = problem.layout.free_cells
    if len(tiles) < len(free):
        raise InputError(f"there are only {len(tiles)} tiles to deal into {len(free)} free cells")
    if len(included) > len(free):
        raise InputError(f"{len(included)} included tiles do not fit into {len(free)} free cells")

    dealers = np.zeros(1, records.DEAL_STATE)
    board = records.new_board(face_table(problem.tiles, problem.layout.columns, problem.include))
    dealer = dealers[0]
    dealer["free_count"], dealer["tile_count"] = len(free), len(tiles)
    dealer["included_count"] = len(included)
    dealer["free"][: len(free)], dealer["tiles"][: len(tiles)] = free, oriented(np.array(tiles))
    for cell, (tile, turns) in enumerate(slots):
        if tile != HOLE:
            board[cell] = oriented(tile or 0, turns or 0)
            dealer["turnable"][cell] = 3 if turns is None else 0
    return dealers, board


class Dealer:
    """Fills a problem's layout from its pool, uniformly at random. For one thread at a time."""

    def __init__(self, problem: Problem, seed: int | tuple[int, ...]) -> None:
        self._problem = problem
        self._faces = face_table(problem.tiles, problem.layout.columns, problem.include)
        self._dealers, self._board = (each.copy() for each in _undealt(problem.dealing))
        self._dealers["rng"] = random_words(seed, 1)

    def deal(self, count: int) -> Maps:
        """`count` deals, whatever the rules say."""
        from fcm_maps.kernels.search.deal import deal

        maps = np.empty((count, len(self._problem.choices)), np.int16)
        deal(self._dealers, self._faces, self._board, maps)
        return maps

    def deal_fitting(self, count: int, deals: int) -> tuple[Maps, int]:
        """The first `count` maps that meet the problem within `deals` deals, and the deals it took."""
        from fcm_maps.kernels.search.deal import deal_fitting

        packed, plugins = pack_problem(self._problem), self._problem.plugins(self._problem.searched)
        maps = np.empty((count, len(self._problem.choices)), np.int16)
        tables = packed.faces, packed.grid, packed.limits, packed.tile_moves, plugins.table
        scratch = self._board, records.new_records(1, records.BOARD_STATE)
        found, dealt = deal_fitting(deals, self._dealers, *tables, *scratch, maps)
        return maps[:found], dealt


def few_deals(problem: Problem, seed: tuple[int, ...], count: int) -> Maps:
    """Slower than a `Dealer`, but with no kernel to compile. Symmetric tiles lie as in `Problem.choices`."""
    (dealer,), board = _undealt(problem.dealing)
    tiles, free = dealer["tiles"][: dealer["tile_count"]], dealer["free"][: dealer["free_count"]]
    layout, cells = problem.layout, len(problem.choices)
    words = random_words(seed, count * (2 * cells + len(tiles))).reshape(count, -1)
    turns, places, drawn = words[:, :cells], words[:, cells : cells + len(free)], words[:, 2 * cells :]
    drawn[:, : dealer["included_count"]] = 0  # so that these sort first
    maps = np.tile(board[:cells].astype(np.int16), (count, 1))
    maps[:, [slot.tile == HOLE for slot in layout.slots]] = HOLE
    maps[:, free] = tiles[np.take_along_axis(drawn.argsort(kind="stable"), places.argsort(), axis=1)]
    plain = board_turns(layout.tiles, layout.rows, layout.columns)[0][1]
    maps[:, layout.turnable_cells] = plain[maps | turns.astype(np.int16) & 3][:, layout.turnable_cells]
    return maps


def deals_per_map(problem: Problem, maps: Maps) -> NDArray[np.int64]:
    """How many deals lay each map: more than one if it has a symmetric tile."""
    ways = np.array([*(4 // tile.distinct_turns for tile in problem.tiles.tiles), 1])
    return np.asarray(ways[tile_of(maps[:, problem.layout.turnable_cells])].prod(axis=1))


def possible_deals(problem: Problem) -> int:
    free = sum(slot.tile is None for slot in problem.layout.slots)
    included = len(problem.spare & problem.include)
    sets = math.comb(len(problem.spare) - included, free - included)
    return sets * math.factorial(free) << 2 * len(problem.layout.turnable_cells)
