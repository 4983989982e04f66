"""Audits given maps by all that a search for them could have been asked."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Unpack, cast

import numpy as np

from fcm_maps.core.errors import InputError
from fcm_maps.core.files import load_tiles
from fcm_maps.core.plain import Result, count_of, printable
from fcm_maps.core.stop import Stop
from fcm_maps.formats.entries import AT_TABLE, MapRecord, as_record
from fcm_maps.formats.read import each_given, names_file, read_records
from fcm_maps.formats.write import Records
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.codes import cell_name
from fcm_maps.maps.map import GivenMaps, Layout, Map, MapLike
from fcm_maps.maps.squares import square_name
from fcm_maps.play.fair import read_band
from fcm_maps.problem.conditions import Condition, in_words
from fcm_maps.problem.options import TILE_CONDITIONS, DealOptions, JudgingOptions, checked_call, rule_options
from fcm_maps.problem.problem import Problem, make_problem, read_layout, unmet
from fcm_maps.scoring.evaluate import score
from fcm_maps.scoring.results import Score
from fcm_maps.search.spread import Block, MapSet, Spread, avoided_blocks
from fcm_maps.tiles import BASE_TILES, HOLE, tile_of
from fcm_maps.tiles.tile import OFFICIAL_COUNT

Faults = Iterator[tuple[int, Condition]]  # a map's place in its block, and a condition that it fails


class Audit:
    """Takes the options of `check` that are not rules. Maps come in blocks, in their order."""

    def __init__(self, asked: Mapping[str, Any]) -> None:
        tiles = load_tiles(asked.get("tiles"))
        self._on_tiles = {name: asked[name] for name in TILE_CONDITIONS if asked.get(name)}
        self._layout = read_layout(asked["layout"], None, tiles) if asked.get("layout") else None
        self._fair, self._differ, self._where = map(asked.get, ("fair", "differ", "where"))
        self._at = asked.get("at")
        self._blocks = list(avoided_blocks(asked.get("avoid"), tiles, Stop()))  # later, the maps so far too
        self._avoided = len(self._blocks)
        self._others: dict[Layout, _Others] = {}
        self._sets = lru_cache(16)(self._avoided_set)
        self.problem = lru_cache(256)(self._problem)
        conditions = *TILE_CONDITIONS, "layout", "at", "avoid", "differ", "where"
        self.has_conditions = any(map(asked.get, conditions))

    def unmet(self, records: Records) -> dict[int, list[Condition]]:
        """The conditions that each map fails, by its place. One that meets them all is left out."""
        found = defaultdict(list)
        for faults in (self._of_tiles, self._of_seats, self._of_others, self._of_function):
            for at, condition in faults(records):
                found[at].append(in_words(condition))
        return dict(found)

    def _problem(self, board: Layout, players: int, ketchup: bool, laid: frozenset[int]) -> Problem:
        """With the conditions on tiles alone. A kind of tile covers those `laid` from outside the pool."""
        options = {**self._on_tiles, "layout": board, "ketchup": ketchup, "tiles": board.tiles}
        problem = make_problem(players, cast(DealOptions, options), laid=laid)
        return problem.with_only(problem.others)

    def _of_tiles(self, records: Records) -> Faults:
        maps, board = records.maps, _board_of(records)
        if (layout := self._layout) and (layout.rows, layout.columns) != (board.rows, board.columns):
            text = f"the layout's board of {layout.columns}×{layout.rows} tiles"
            yield from ((at, Condition("layout", "", text)) for at in range(len(maps)))
        elif layout:
            board = Layout.parse(str(layout), board.tiles)
            holes = np.array([slot.tile == HOLE for slot in board.slots])
            for at, cell in np.argwhere((maps == HOLE) != holes).tolist():
                text = f"{'a hole' if holes[cell] else 'a tile'} in {cell_name(cell, board.columns)}"
                yield at, Condition("layout", "", text)
        if not (self._on_tiles or layout):
            return
        expansion = range(len(BASE_TILES), OFFICIAL_COUNT)
        uses = sum((tile_of(maps) == tile).any(axis=1) << bit for bit, tile in enumerate(expansion))
        for used in np.unique(uses).tolist():
            laid = frozenset(tile for bit, tile in enumerate(expansion) if used >> bit & 1)
            problem = self.problem(board, records.rules.players, bool(records.options.get("ketchup")), laid)
            places = np.flatnonzero(uses == used)
            for at, index in np.argwhere(unmet(problem, maps[places])).tolist():
                yield int(places[at]), problem.conditions[index]

    def _of_seats(self, records: Records) -> Faults:
        if self._at:
            text = f"room for everyone with starts at {' '.join(map(square_name, records.rules.at))}"
            for at in np.flatnonzero(records.draft.fairness < 0).tolist():
                yield at, Condition("start", "", text)
        if self._fair and (band := read_band(self._fair, records.rules.players)):
            for at in np.flatnonzero(~records.draft.holds(band)).tolist():
                yield at, Condition("fair", str(band), records.draft.fault(at, band))

    def _of_function(self, records: Records) -> Faults:
        for at, board in enumerate(records.boards() if self._where else ()):
            if self._where and not self._where(board):
                yield at, Condition("where", "", "the function given as where")

    def _avoided_set(self, board: Layout) -> MapSet:
        maps = np.concatenate([block.lying_as(board) for block in self._blocks])
        return MapSet(make_problem(2, {"layout": board}), maps)

    def _of_others(self, records: Records) -> Faults:
        board = _board_of(records)
        if not self._differ:
            held = self._sets(board).holds(records.maps) if self._avoided else np.False_
            for at in np.flatnonzero(held).tolist():
                yield at, Condition("avoid", "", "it is a map to avoid")
            return
        if board not in self._others:
            self._others[board] = _Others(make_problem(2, {"layout": board}), self._differ)
        others = self._others[board]
        others.catch_up(self._blocks)
        block = Block(records.maps, records.columns, records.tiles, records.labels)
        self._blocks.append(block)
        for at, number, place, cells in others.compare(block):
            other, is_avoided = self._blocks[number], number < self._avoided
            # The tables of an event's round may well play one map.
            own_round = _round_of(block, at)
            if is_avoided or cells or own_round is None or own_round != _round_of(other, place):
                name = _name_of(other, place) + (", a map to avoid," if is_avoided else "")
                text = f"it differs from {name} in {count_of(cells, 'cell')} (needs {self._differ})"
                yield at, Condition("differ", "", text)


class _Others:
    """The maps that those of one board must differ from, and the block that each came in."""

    def __init__(self, problem: Problem, differ: int) -> None:
        none: Maps = np.empty((0, len(problem.board.slots)), np.int16)
        self._board, self._spread, self._starts = problem.board, Spread(problem, differ, none), [0]

    def catch_up(self, blocks: Sequence[Block]) -> None:
        for block in blocks[len(self._starts) - 1 :]:
            self._spread.add(maps := block.lying_as(self._board))
            self._starts.append(self._starts[-1] + len(maps))

    def compare(self, block: Block) -> Iterator[tuple[int, int, int, int]]:
        """Of each map too like an earlier one: its place, that one's block and place, their difference."""
        self._starts.append(self._starts[-1] + len(block.maps))
        for at, cells in enumerate(block.maps):
            if alike := self._spread.first_alike(cells):
                number = bisect_right(self._starts, alike[0]) - 1
                yield at, number, alike[0] - self._starts[number], alike[1]
            self._spread.add(cells[None])


def _board_of(records: Records) -> Layout:
    return Layout.free(records.maps.shape[1] // records.columns, records.columns, records.tiles)


def _name_of(block: Block, at: int) -> str:
    label = block.labels[at] if block.labels else None
    return printable(label) if label else str(Map(block.columns, tuple(block.maps[at].tolist()), block.tiles))


def _round_of(block: Block, at: int) -> str | None:
    label = block.labels[at] if block.labels else None
    return (label or "").rpartition(AT_TABLE)[0] or None


@dataclass(frozen=True)
class Verdict(Result):
    """How one map stands with all that was asked."""

    map: Map
    score: Annotated[Score, "Its label, its measures, and the rules that it breaks."]
    unmet: Annotated[tuple[Condition, ...], "The other conditions that it fails."]

    @property
    def passes(self) -> bool:
        return self.score.balanced and not self.unmet

    def to_dict(self) -> dict[str, Any]:
        """The score's JSON form, with the words of each condition that is `unmet`."""
        return self.score.to_dict() | {"unmet": list(map(str, self.unmet))}


def check(
    maps: GivenMaps,
    players: int | None = None,
    *,
    avoid: GivenMaps | None = None,
    differ: int | None = None,
    where: Callable[[Map], object] | None = None,
    **options: Unpack[JudgingOptions],
) -> tuple[Verdict, ...]:
    """A verdict for each of the maps, codes, records and files, by all the options that `generate` takes.

    A record is judged by its own rules, unless options say otherwise. With `differ`, a map fails if it is
    too like an earlier one.
    """
    asked = checked_call("check", locals())
    asked["tiles"] = load_tiles(asked["tiles"])
    stated, audit = rule_options({name: asked[name] for name in (*options, "tiles")}), Audit(asked)
    verdicts = []
    for given in each_given(maps, "check"):
        if names_file(given):
            records: Iterator[MapRecord] = read_records(given, players, **stated)
        else:
            records = iter([as_record(cast(MapLike, given), players, stated, keep_rules=False)])
        for record in records:
            failed = audit.unmet(Records.of(record)).get(0, ())
            verdicts.append(Verdict(record.map, score(record), tuple(failed)))
    if not verdicts:
        raise InputError("there is no map to check")
    return tuple(verdicts)
