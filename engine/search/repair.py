"""`repair`: the balanced map that is fewest changes from a given one."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, Unpack

import numpy as np

from fcm_maps.core.endings import Cancelled, LimitReached
from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import CancelEvent, Stop
from fcm_maps.cpsat.efforts import USUAL, Efforts
from fcm_maps.cpsat.formula import FALSE, how_many, times
from fcm_maps.cpsat.placement import Placement
from fcm_maps.cpsat.solve import Answer, Cells, Solver
from fcm_maps.maps.codes import Slot
from fcm_maps.maps.map import Layout, Map, as_map
from fcm_maps.problem.conditions import Pin
from fcm_maps.problem.judge import meets
from fcm_maps.problem.options import Among, DealOptions, TileGroups, TileNames
from fcm_maps.problem.request import Problem, make_problem
from fcm_maps.problem.tile_options import read_tile_list
from fcm_maps.rules.presets import RuleOptions, refuse_unknown
from fcm_maps.search.annealing import Annealer
from fcm_maps.search.ask import find_map
from fcm_maps.search.budgets import SearchParameters
from fcm_maps.search.nearby import Beam, Cost, Nearby, Step, changed_cells, cost_of, steps_between
from fcm_maps.search.shortage import shortage
from fcm_maps.search.stream import no_such_map
from fcm_maps.tiles import HOLE, tile_of, turns_of


def require_cheaper(
    given: Cells, problem: Problem, fewest_changed: int, cost: Cost, placement: Placement
) -> None:
    """`Cost(n, 0, 0)` asks for fewer than n cells; any other cost for no more cells, done more simply."""
    formula, on_board = placement.formula, set(map(tile_of, given))
    free = {
        cell: placed for cell, placed in placement.placed.items() if problem.layout.slots[cell].turns is None
    }
    changed = how_many(~placed.get(given[cell], FALSE) for cell, placed in free.items())
    spares = how_many(used for tile, used in placement.used.items() if tile not in on_board)
    most = cost.changed - (not cost.replaced)
    formula.require(changed, fewest_changed, most)
    formula.require(spares, high=most)  # implied
    if cost.replaced:
        replaced = how_many(
            placement.among(cell, frozenset(each for each in placed if tile_of(each) != tile_of(given[cell])))
            for cell, placed in free.items()
        )
        scale = cost.changed + 1
        formula.require([*times(scale, replaced), *spares], high=scale * cost.replaced + cost.spares - 1)


def ever_nearer(board: Map, repaired: Map, problem: Problem, work: int, stop: Stop) -> Iterator[list[int]]:
    """For each changed cell in turn: holds it and the unchanged ones as given, and anneals the rest."""
    pins = {
        cell: Pin("layout", "", "", cell, frozenset([given]), Slot(tile_of(given), turns_of(given)))
        for cell, given in enumerate(map(board.tiles.turned, board.cells))
        if problem.layout.slots[cell].turns is None and given >= 0 and given in problem.choices[cell]
    }
    for cell in random.Random(0).sample(sorted(pins), len(pins) if work else 0):
        changed = changed_cells(board, repaired)
        held = problem.with_more(*(pin for at, pin in pins.items() if at == cell or at not in changed))
        if cell in changed and shortage(held) is None:
            for cells in Annealer(held).find((cell,), work, 1, stop)[0].tolist():
                repaired = problem.map_of(cells)
                yield cells


_RANKED_A_LEVEL = 500  # of the beam's maps
_JUDGED_AT_ONCE = 2048  # with fairness, some tens of milliseconds


class RepairSearch:
    """`best` and `proved` are up to date at all times, so `search` may be cut short."""

    def __init__(self, board: Map, problem: Problem, stop: Stop, efforts: Efforts = USUAL) -> None:
        self._board, self._problem, self._stop, self._efforts = board, problem, stop, efforts
        self._plain = tuple(map(board.tiles.turned, board.cells))
        self._nearby = Nearby(board, problem)
        self._blocks = self._nearby.blocks(0)
        self._floor = Cost(0, 0, 0)  # proved: nothing acceptable is cheaper
        self._seeds = count()
        self.best: Map | None = None
        self.impossible = False  # proved: no map meets the conditions

    @property
    def proved(self) -> bool:
        """Whether no acceptable map changes fewer cells than `best`."""
        return self.best is not None and self._cost().changed <= self._floor.changed

    def _cost(self) -> Cost:
        assert self.best is not None
        return cost_of(self._board, self.best)

    def _is_done(self) -> bool:
        return self.impossible or (self.best is not None and self._cost() <= self._floor)

    def search(self, prove: bool) -> None:
        """Ends with `best` or `impossible`. With `prove`, it goes beyond its effort until `proved`."""
        efforts = self._efforts
        self._list_nearby(efforts.quick_listing)
        if self.best is None and not self.impossible:
            self._find_any(math.inf if prove else efforts.proving)
        if self.impossible:
            return
        if efforts.beam_level and not self.proved:
            self._follow_beam()
        if not self.proved:
            self._restore_cells()
        self._raise_floor(efforts.proving)
        self._list_nearby(efforts.quick_listing if self.proved else efforts.patient_listing)
        if prove:
            self._raise_floor(math.inf)
        self._polish()

    def _list_nearby(self, work: int) -> None:
        problem = self._problem
        while work > 0 and not self._is_done():
            self._stop.check()
            if (block := next(self._blocks, None)) is None:
                self.impossible = self.best is None and self._nearby.lists_all
                return
            self._floor, work = block.cost, work - block.work
            maps = block.maps[meets(problem.modelled, block.maps)]
            for start in range(0, len(maps), _JUDGED_AT_ONCE):
                self._stop.check()
                some = maps[start : start + _JUDGED_AT_ONCE]
                work -= len(some) * problem.cost
                if len(passed := some[meets(problem, some)]):
                    self._take(passed[0].tolist())
                    break

    def _find_any(self, listing_effort: float) -> None:
        start, parameters = (
            np.array([self._plain], np.int16),
            SearchParameters(tries=self._efforts.repair_tries),
        )
        try:
            maps = find_map(self._problem, 0, self._stop, parameters=parameters, hint=start).maps
        except LimitReached:
            # The annealer gave up on a condition that has no model. Only a listing can settle it.
            self._stop.check()
            answer = self._solve(None, listing_effort)
            if not answer.settled:
                raise
            self.impossible = answer.cells is None
            return
        self.impossible = not len(maps)
        for cells in maps.tolist():
            self._take(cells)

    def _follow_beam(self) -> None:
        for changed, maps in Beam(self._board, self._problem, self._stop).acceptable(
            self._efforts.beam_level
        ):
            for cells in maps[:: len(maps) // _RANKED_A_LEVEL + 1].tolist():
                self._take(cells)
            if self._cost().changed <= changed:
                return

    def _restore_cells(self) -> None:
        assert self.best is not None
        for cells in ever_nearer(self._board, self.best, self._problem, self._efforts.restoring, self._stop):
            self._take(cells)

    def _take(self, cells: Sequence[int]) -> None:
        """Keeps the map if it is the best yet. Cells that look as they did keep their spelling."""
        spelt = (
            old if new == plain else new
            for new, old, plain in zip(cells, self._board.cells, self._plain, strict=True)
        )
        found = self._problem.map_of(spelt)
        if self.best is None or cost_of(self._board, found) < self._cost():
            self.best = found

    def _solve(self, cheaper_than: Cost | None, effort: float) -> Answer:
        """One attempt, starting at the given map. Takes what it finds."""
        narrow = cheaper_than and partial(
            require_cheaper, self._plain, self._problem, self._floor.changed, cheaper_than
        )
        solver = Solver(self._problem, self._efforts, narrow, self._stop)
        answer = solver.attempt(next(self._seeds), self._stop, effort, self._plain)
        if answer.cells is not None:
            self._take(answer.cells)
        return answer

    def _raise_floor(self, effort: float) -> None:
        while effort > 0 and not self.proved:
            one_more = Cost(self._floor.changed + 1, 0, 0)
            answer = self._solve(one_more, effort)
            effort -= answer.effort
            if not answer.settled:
                return
            if answer.cells is None:
                self._floor, self._blocks = one_more, self._nearby.blocks(one_more.changed)

    def _polish(self) -> None:
        """As many cells, but turned rather than moved, and moved rather than replaced."""
        effort = self._efforts.polishing
        while effort > 0 and not self._is_done() and self._cost().replaced:
            answer = self._solve(self._cost(), effort)
            effort -= answer.effort
            if answer.cells is None:
                return


@dataclass(frozen=True)
class Repair(Result):
    """A balanced map, and how to get it from the given one. A balanced map needs no steps."""

    map: Map
    steps: tuple[Step, ...]
    changed: tuple[tuple[int, int], ...]  # the cells, as (row, column) from 0
    proved: bool  # that no repair changes fewer cells

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        del fields["map"]
        return {"code": str(self.map), **fields}


def repair(
    board: Map | str,
    players: int | None = None,
    *,
    keep: TileNames = (),
    include: TileNames = (),
    exclude: TileNames = (),
    among: Among = (),
    together: TileGroups = (),
    apart: TileGroups = (),
    turn_only: bool = False,
    fair: bool | str | Range | None = None,
    prove: bool = False,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[RuleOptions],
) -> Repair:
    """Changes the fewest cells; among equals it turns before it moves, and moves before it uses spares.

    Tiles in `keep` hold their place and turn, and with `turn_only` all hold their place. The effort is
    bounded, so `proved` may be False, unless `prove` lets it take as long as the proof needs. At the time
    limit it returns the best repair so far; `Cancelled` carries that as `best`. Raises `NotEnoughMaps` if no
    balanced map is possible, and `LimitReached` if a limit came before any repair was found.
    """
    stop = Stop(time_limit, cancel)
    refuse_unknown(options)
    if not isinstance(turn_only, bool):
        raise InputError(f"turn_only must be True or False, not {quoted(turn_only)}")
    board = as_map(board, options.get("tiles"))
    # An iterator can be read only once.
    excluded = [board.tiles[tile].name for tile in read_tile_list("exclude", exclude, board.tiles)]
    layout = _lifted(board, keep, excluded, turn_only)
    named: DealOptions = {
        "include": include,
        "exclude": excluded,
        "among": among,
        "together": together,
        "apart": apart,
    }
    problem = make_problem(players, {**options, **named, "layout": layout})
    # The map's own tiles stay in the pool, dealt or not.
    problem = replace(problem, pool=problem.pool | set(map(tile_of, board.cells)) - {HOLE})
    if fair is not None:
        from fcm_maps.play.fair import with_fair_starts

        problem = with_fair_starts(problem, fair)
    if shortage(problem) is None and (found := _nearest(board, problem, prove, stop)) is not None:
        return found
    raise no_such_map(problem, stop, SearchParameters())


def _lifted(board: Map, keep: TileNames, excluded: list[str], turn_only: bool) -> Layout:
    """What stays of the board."""
    tiles, kept = board.tiles, read_tile_list("keep", keep, board.tiles)
    for tile in sorted(kept - set(map(tile_of, board.cells))):
        raise InputError(f"keep: tile {tiles[tile].name} is not on the map")

    def slot(cell: int) -> Slot:
        if (tile := tile_of(cell)) == HOLE:
            return Slot(HOLE)
        if tile not in kept and not turn_only:
            return Slot()
        if tiles[tile].name in excluded:
            clash = "both kept and excluded" if tile in kept else "excluded, but turning cannot take it off"
            raise InputError(f"tile {tiles[tile].name} is {clash}")
        return Slot(tile, turns_of(cell) if tile in kept else None)

    return Layout(board.columns, tuple(map(slot, board.cells)), tiles)


def _nearest(board: Map, problem: Problem, prove: bool, stop: Stop) -> Repair | None:
    """None if it is proved that there is none."""
    search = RepairSearch(board, problem, stop)

    def so_far() -> Repair | None:
        if search.best is None:
            return None
        changed = tuple(divmod(cell, board.columns) for cell in changed_cells(board, search.best))
        return Repair(search.best, tuple(steps_between(board, search.best)), changed, search.proved)

    try:
        search.search(prove)
    except LimitReached:
        if search.best is None:
            raise
    except Cancelled as cancelled:
        cancelled.best = so_far()
        raise
    return so_far()
