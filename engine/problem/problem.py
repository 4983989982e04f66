"""A problem is a board, a pool of tiles and conditions: all that the engines need to know."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, quoted, within
from fcm_maps.core.files import load_tiles
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps, for_kernels
from fcm_maps.maps.codes import Slot, cell_name
from fcm_maps.maps.grid import STANDARD_BOARDS, check_players, players_for
from fcm_maps.maps.map import Layout, Map, as_map
from fcm_maps.problem import conditions
from fcm_maps.problem.conditions import AnyCondition, CellHolds, InRange, OnTiles, Pin, TileCount
from fcm_maps.problem.options import DealOptions, rule_options
from fcm_maps.rules.measures import Measure
from fcm_maps.rules.presets import LIVELY, deals_ketchup, refuse_unknown, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.evaluate import breaks, measure_maps
from fcm_maps.scoring.tables import Plugins, Table, cost_of, face_table, grid_table, limits_table, plugins_for
from fcm_maps.tiles import BASE_TILES, HOLE, KETCHUP_TILES, TileSet, oriented

_DEALT = "include", *conditions.BARRING, "layout"


@dataclass(frozen=True)
class Problem:
    """Hashable, so that work which depends on it alone can be kept. Tiles are given by index."""

    board: Layout  # its size and holes; the tiles that a layout names are conditions
    rules: Rules
    pool: frozenset[int]  # the deal, and every tile asked for by name; `exclude` is not yet taken out
    others: tuple[AnyCondition, ...] = ()  # the conditions that are not rules

    @property
    def tiles(self) -> TileSet:
        return self.board.tiles

    @cached_property
    def conditions(self) -> tuple[AnyCondition, ...]:
        return (*(conditions.in_range(*rule) for rule in self.rules.binding()), *self.others)

    def with_only(self, conditions: Iterable[AnyCondition]) -> Problem:
        """The board's shape and the pool stay."""
        return replace(self, rules=replace(self.rules, ranges=()), others=()).with_more(*conditions)

    def with_more(self, *conditions: AnyCondition) -> Problem:
        """A rule takes the place of the one on its measure."""
        rules = self.rules.with_ranges({c.name: c.limits for c in conditions if isinstance(c, InRange)})
        others = (each for each in conditions if not isinstance(each, InRange))
        return replace(self, rules=rules, others=(*self.others, *others))

    @cached_property
    def layout(self) -> Layout:
        pins = {pin.cell: pin.slot for pin in self.others if isinstance(pin, Pin)}
        return replace(self.board, slots=tuple(pins.get(*place) for place in enumerate(self.board.slots)))

    def _named(self, *kinds: str) -> frozenset[int]:
        counts = (each for each in self.others if isinstance(each, TileCount) and each.kind in kinds)
        return frozenset().union(*(each.tiles for each in counts))

    @cached_property
    def include(self) -> frozenset[int]:
        return self._named("include")

    @cached_property
    def exclude(self) -> frozenset[int]:
        return self._named(*conditions.BARRING)

    @cached_property
    def spare(self) -> frozenset[int]:
        """The tiles that a free cell may take."""
        return self.pool - self.exclude - {slot.tile for slot in self.layout.slots}

    @cached_property
    def choices(self) -> tuple[tuple[int, ...], ...]:
        """For each cell, the oriented tiles it may hold, no two alike. A hole has only `HOLE`."""

        def held(tile: int, turns: int | None = None) -> list[int]:
            if tile == HOLE:
                return [HOLE]
            ways = range(self.tiles[tile].distinct_turns) if turns is None else [turns]
            return [oriented(tile, way) for way in ways]

        spare = [choice for tile in sorted(self.spare) for choice in held(tile)]
        choices = [spare if tile is None else held(tile, turns) for tile, turns in self.layout.slots]
        for each in self.others:
            if isinstance(each, CellHolds):
                choices[each.cell] = [choice for choice in choices[each.cell] if choice in each.allowed]
        return tuple(map(tuple, choices))

    @cached_property
    def dealing(self) -> Problem:
        """With only the conditions that every deal and every move obeys."""
        return _shared(self.with_only(each for each in self.others if each.kind in _DEALT))

    @cached_property
    def placing(self) -> Problem:
        """With only the conditions that decide `choices`."""
        on_cells = (each for each in self.searched if isinstance(each, CellHolds))
        return _shared(self.dealing.with_more(*on_cells))

    @cached_property
    def searched(self) -> tuple[AnyCondition, ...]:
        """Those that a kernel must check, as a deal may fail them."""
        return tuple(each for each in self.conditions if each.kind not in _DEALT)

    @cached_property
    def modelled(self) -> Problem:
        """With only the conditions that the solver's model holds."""
        kept = [each for each in self.conditions if each.model is not None]
        return self if len(kept) == len(self.conditions) else self.with_only(kept)

    @cached_property
    def minds_turning(self) -> bool:
        """Whether a map may meet it one way up and fail it another, for more than what `choices` allow."""
        on_tiles = (each for each in self.others if isinstance(each, OnTiles))
        return bool(self.rules.at) or any(each.minds_turning for each in on_tiles)

    @cached_property
    def cost(self) -> int:
        """The time to judge a map that meets the problem, in passes over it."""
        return 1 + cost_of(check for each in self.conditions if (check := each.check()))

    def plugins(self, conditions: Iterable[AnyCondition]) -> Plugins:
        """For the calling thread, the cheapest first."""
        checks = sorted(filter(None, (each.check() for each in conditions)), key=lambda check: check.cost)
        return plugins_for(tuple(checks), self.tiles, self.board.rows, self.board.columns, self.rules)

    def saved_conditions(self) -> dict[str, list[str]]:
        """The options on tiles that give these conditions back, as plain JSON."""
        saved: dict[str, list[str]] = {}
        for each in self.others:
            if isinstance(each, OnTiles):
                saved.setdefault(each.kind, []).append(each.saved)
        return saved

    def scored(self, maps: Maps, *measures: Measure) -> Table:
        """Each map's record by the rules, with these measures too."""
        return measure_maps(maps, self.board.columns, self.tiles, self.rules, measures=measures)

    def array_of(self, maps: Iterable[Map]) -> Maps:
        return np.array([board.cells for board in maps], np.int16).reshape(-1, len(self.board.slots))

    def map_of(self, cells: Iterable[int]) -> Map:
        return Map(self.layout.columns, tuple(cells), self.tiles)


@lru_cache(maxsize=64)
def _shared(problem: Problem) -> Problem:
    """The first of equal problems, which has its properties worked out already."""
    return problem


def read_layout(layout: object, players: int | None, tiles: TileSet) -> Layout:
    if layout is None:
        if players is None:
            raise InputError("give the player count or a layout")
        return Layout.free(*STANDARD_BOARDS[check_players(players)], tiles)
    if isinstance(layout, Layout):
        return layout
    layout = getattr(layout, "map", layout)  # of a result
    if not isinstance(layout, str | Map):
        raise InputError(f"a layout is a code such as K3-_-_/_-N-_/_-_-_, not {quoted(layout)}")
    with within("layout"):
        return Layout.parse(str(layout), as_map(layout, tiles).tiles if isinstance(layout, Map) else tiles)


def _pins(layout: Layout) -> Iterator[Pin]:
    tiles = layout.tiles
    for cell, slot in enumerate(layout.slots):
        if slot.tile is not None and slot.tile != HOLE:
            period = 1 if slot.turns is None else tiles[slot.tile].distinct_turns
            ways = range((slot.turns or 0) % period, 4, period)
            alike = frozenset(oriented(slot.tile, turns) for turns in ways)
            text = f"{layout.slot_code(cell)} in {cell_name(cell, layout.columns)}"
            yield Pin("layout", tiles[slot.tile].name, text, cell, alike, slot)


def make_problem(players: int | None, options: DealOptions, laid: Iterable[int] = ()) -> Problem:
    """`laid` are the tiles of a map to judge or to repair, which are in the pool whether dealt or not."""
    refuse_unknown(options, DealOptions)
    layout = read_layout(options.get("layout"), players, load_tiles(options.get("tiles")))
    tiles = layout.tiles
    players = players_for(layout.rows, layout.columns, players)
    pins = list(_pins(layout))
    placed = {pin.slot.tile for pin in pins if pin.slot.tile is not None}
    expansion = KETCHUP_TILES if deals_ketchup(players, options) else ()
    dealt = {*BASE_TILES, *expansion, *tiles.custom, *placed, *laid} - {HOLE}
    named, pool = conditions.tile_conditions(options, layout, dealt)
    for each in named:
        if each.kind in conditions.BARRING and (barred := each.tiles & placed):
            why = "excluded" if each.kind == "exclude" else f"left out by {each}"
            raise InputError(f"tile {tiles[min(barred)].name} is both {why} and in the layout")
    board = replace(layout, slots=tuple(slot if slot.tile == HOLE else Slot() for slot in layout.slots))
    return Problem(board, rules_for(players, **rule_options(options)), pool, (*named, *pins))


def misses(problem: Problem, maps: Maps, ceiling: float = math.inf) -> NDArray[np.float64]:
    """How far each map is from meeting them: 0 only if it does. Figures above `ceiling` may be too low."""
    from fcm_maps.kernels.board.limits import energies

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
    scored, failed = problem.scored(maps), np.empty((len(maps), len(problem.conditions)), np.bool_)
    for index, condition in enumerate(problem.conditions):
        if isinstance(condition, InRange):
            failed[:, index] = breaks(scored, condition.name)
        else:
            failed[:, index] = ~meets(problem.with_only([condition]), maps)
    return failed


def why_not_lively(board: Map, rules: Rules) -> list[str]:
    """By the draft of these rules. It runs the search's own judge, so that no more has to be compiled."""
    free = Layout.free(board.rows, board.columns, board.tiles)
    empty = Problem(free, replace(rules, ranges=()), frozenset())
    maps = np.array([board.cells], np.int16)
    return [
        fault
        for name, (limits, fault) in LIVELY.items()
        if not meets(replace(empty, rules=empty.rules.with_ranges({name: limits})), maps)[0]
    ]
