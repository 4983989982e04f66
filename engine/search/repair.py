"""`repair`: the balanced map that is fewest changes from a given one.

Listing the maps a few changes away, and then the solver, raise a floor under the cost. A beam search and the
annealer bring the best known cost down to meet it.
"""

import math
import random
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Annotated, Unpack

import numpy as np

from fcm_maps.core.errors import Cancelled, InputError, LimitReached, within
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.cpsat.formula import FALSE, how_many, times
from fcm_maps.cpsat.placement import Placement
from fcm_maps.cpsat.solve import Cells
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.codes import Slot, find_tiles
from fcm_maps.maps.map import Layout, Map, MapLike, as_map
from fcm_maps.play.fair import with_fair_starts
from fcm_maps.problem.conditions import Pin, named_tiles, tile_text
from fcm_maps.problem.options import Among, MoreTileOptions, TileGroups, TileNames, checked_call, deal_options
from fcm_maps.problem.problem import Problem, make_problem, meets
from fcm_maps.rules.presets import under_record
from fcm_maps.search import budgets
from fcm_maps.search.ask import Answer, ask, gave_up
from fcm_maps.search.budgets import Budget
from fcm_maps.search.conflict import no_such_map
from fcm_maps.search.nearby import Beam, Cost, Nearby, Step, changed_cells, cost_of, steps_between
from fcm_maps.search.shortage import shortage
from fcm_maps.tiles import HOLE, tile_of, turns_of


def _require_cheaper(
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


_JUDGED_AT_ONCE = 2048  # maps: with fairness, some tens of milliseconds


class Bounds:
    """The cheapest repair so far, and a proved floor. Always up to date, so a search may be cut short."""

    def __init__(self, board: Map, problem: Problem, stop: Stop) -> None:
        self.board, self.problem, self.stop = board, problem, stop
        self._given = tuple(map(board.tiles.turned, board.cells))
        self._nearby = Nearby(board, problem)
        self._blocks, self._seeds = self._nearby.blocks(0), count()
        self.floor = Cost(0, 0, 0)  # no repair is cheaper
        self.best: Map | None = None
        self.cost = Cost(len(board.cells) + 1, 0, 0)  # of the best
        self.impossible = False  # proved: no map meets the conditions

    @property
    def proved(self) -> bool:
        """Whether no repair changes fewer cells than `best`."""
        return self.cost.changed <= self.floor.changed

    @property
    def have_met(self) -> bool:
        return self.impossible or self.cost <= self.floor

    def take(self, maps: Maps) -> None:
        """Keeps the cheapest map. A symmetric tile that looks as it did keeps the turn that it had."""
        for cells in maps.tolist():
            triples = zip(cells, self.board.cells, self._given, strict=True)
            found = self.problem.map_of(old if new == plain else new for new, old, plain in triples)
            if (cost := cost_of(self.board, found)) < self.cost:
                self.best, self.cost = found, cost

    def ask(self, budget: Budget, cheaper_than: Cost | None = None) -> Answer:
        """Begins at the given map, and takes what it finds."""
        problem, near = self.problem, np.array([self._given], np.int16)
        require_cheaper = partial(_require_cheaper, self._given, problem, self.floor.changed)
        narrow = cheaper_than and partial(require_cheaper, cheaper_than)
        answer = ask(problem, budget, near, stop=self.stop, seed=(next(self._seeds),), narrow=narrow)
        self.take(answer.maps)
        self.impossible = answer.complete and self.best is None
        return answer

    def list_nearby(self, work: int) -> None:
        problem = self.problem
        while work > 0 and not self.have_met:
            self.stop.check()
            if (block := next(self._blocks, None)) is None:
                self.impossible = self.best is None and self._nearby.lists_all
                return
            self.floor, work = block.cost, work - block.work
            maps = block.maps[meets(problem.modelled, block.maps)]
            for start in range(0, len(maps), _JUDGED_AT_ONCE):
                self.stop.check()
                some = maps[start : start + _JUDGED_AT_ONCE]
                work -= len(some) * problem.cost
                if len(passed := some[meets(problem, some)]):
                    self.take(passed[:1])
                    break

    def follow_beam(self) -> None:
        for changed, maps in Beam(self.board, self.problem, self.stop).acceptable(budgets.BEAM_LEVEL):
            self.take(maps[:: len(maps) // budgets.BEAM_RANKED + 1])
            if self.cost.changed <= changed:
                return

    def restore_cells(self) -> None:
        """For conditions too rare for the beam: holds one more cell as given, and anneals the others."""
        problem = self.problem
        pins = {
            cell: Pin("layout", "", "", cell, frozenset([given]), Slot(tile_of(given), turns_of(given)))
            for cell, given in enumerate(self._given)
            if problem.layout.slots[cell].turns is None and given >= 0 and given in problem.choices[cell]
        }
        for cell in random.Random(0).sample(sorted(pins), len(pins)):
            if self.best and cell in (changed := changed_cells(self.board, self.best)):
                held = (pin for at, pin in pins.items() if at == cell or at not in changed)
                self.take(ask(problem.with_more(*held), budgets.RESTORING, stop=self.stop, seed=(cell,)).maps)

    def raise_floor(self, budget: Budget) -> None:
        while budget and not self.proved:
            one_more = Cost(self.floor.changed + 1, 0, 0)
            answer = self.ask(budget, one_more)
            budget = budget.less(answer.spent)
            if not answer.complete:
                return
            self.floor, self._blocks = one_more, self._nearby.blocks(one_more.changed)

    def polish(self, budget: Budget) -> None:
        """As many cells, but turned rather than moved, and moved rather than replaced."""
        while not self.have_met and self.cost.replaced and len((answer := self.ask(budget, self.cost)).maps):
            budget = budget.less(answer.spent)


def tighten(bounds: Bounds, prove: bool) -> None:
    """Ends with a `best` map, or `impossible`. With `prove` it goes beyond its budgets until `proved`."""
    proof = Budget(solving=math.inf) if prove else budgets.REPAIR_PROOF
    bounds.list_nearby(budgets.QUICK_NEARBY)
    if bounds.best is None and not bounds.impossible:
        answer = bounds.ask(budgets.FIRST_REPAIR)
        # If the annealer gave up on a condition with no model, only the solver's listing can settle it.
        if answer.is_unknown and bounds.ask(proof).is_unknown:
            raise gave_up(bounds.problem, budgets.FIRST_REPAIR, answer)
    if bounds.impossible:
        return
    if not bounds.proved:
        bounds.follow_beam()
    if not bounds.proved:
        bounds.restore_cells()
    bounds.raise_floor(budgets.REPAIR_PROOF)
    bounds.list_nearby(budgets.QUICK_NEARBY if bounds.proved else budgets.PATIENT_NEARBY)
    if prove:
        bounds.raise_floor(proof)
    bounds.polish(budgets.POLISHING)


@dataclass(frozen=True)
class Repair(Result):
    """A balanced map, and how to get it from the given one. A balanced map needs no steps."""

    map: Map
    steps: Annotated[tuple[Step, ...], "What to do on the table, in order."]
    changed: Annotated[tuple[tuple[int, int], ...], "The cells that change, as (row, column) from 0."]
    proved: Annotated[bool, "Whether it is proved that no repair changes fewer cells."]


@cancellable
def repair(
    board: MapLike,
    players: int | None = None,
    *,
    keep: TileNames = (),
    include: TileNames = (),
    exclude: TileNames = (),
    among: Among = (),
    together: TileGroups = (),
    apart: TileGroups = (),
    turn_only: bool = False,
    fair: bool | RangeLike | None = None,
    prove: bool = False,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[MoreTileOptions],
) -> Repair:
    """Changes the fewest cells; among equals it turns before it moves, and moves before it uses spares.

    Tiles in `keep` hold their place and turn, and with `turn_only` all hold their place. The effort is
    bounded, so `proved` may be False, unless `prove` lets it take as long as the proof needs. At the time
    limit it returns the best repair so far; `Cancelled` carries that as `best`. Raises `NotEnoughMaps` if no
    balanced map is possible, and `LimitReached` if a limit came before any repair was found.
    """
    board, players, options = under_record(board, players, options)
    asked = checked_call("repair", locals())
    board, stop = as_map(board, asked["tiles"]), Stop(time_limit, cancel)
    # The map's own tiles stay in the pool, dealt or not.
    laid, dealing = set(map(tile_of, board.cells)), deal_options(asked)
    slots = tuple(Slot(HOLE if cell == HOLE else None) for cell in board.cells)
    free = make_problem(players, {**dealing, "layout": Layout(board.columns, slots, board.tiles)}, laid)
    layout = _lifted(board, asked["keep"], free, turn_only)
    problem = with_fair_starts(make_problem(players, {**dealing, "layout": layout}, laid), fair)
    if shortage(problem) is None and (found := _nearest(board, problem, prove, stop)) is not None:
        return found
    raise no_such_map(problem, stop)


def _lifted(board: Map, keep: TileNames, problem: Problem, turn_only: bool) -> Layout:
    """What stays of the board. A kind to keep stands for those of its tiles that are on the map."""
    tiles, laid = board.tiles, set(map(tile_of, board.cells))
    with within("keep"):
        named = named_tiles(text := tile_text(keep), tiles)
        kept = find_tiles(text, tiles, problem.pool - problem.exclude)
    for tile in sorted(named - laid):
        raise InputError(f"keep: tile {tiles[tile].name} is not on the map")

    def slot(cell: int) -> Slot:
        if (tile := tile_of(cell)) == HOLE:
            return Slot(HOLE)
        if tile not in kept and not turn_only:
            return Slot()
        if tile in problem.exclude:
            clash = "both kept and excluded" if tile in kept else "excluded, but turning cannot take it off"
            raise InputError(f"tile {tiles[tile].name} is {clash}")
        return Slot(tile, turns_of(cell) if tile in kept else None)

    return Layout(board.columns, tuple(map(slot, board.cells)), tiles)


def _nearest(board: Map, problem: Problem, prove: bool, stop: Stop) -> Repair | None:
    """None if it is proved that there is none."""
    bounds = Bounds(board, problem, stop)

    def so_far() -> Repair | None:
        if bounds.best is None:
            return None
        changed = tuple(divmod(cell, board.columns) for cell in changed_cells(board, bounds.best))
        return Repair(bounds.best, tuple(steps_between(board, bounds.best)), changed, bounds.proved)

    try:
        tighten(bounds, prove)
    except LimitReached:
        if bounds.best is None:
            raise
    except Cancelled as cancelled:
        cancelled.best = so_far()
        raise
    return so_far()
