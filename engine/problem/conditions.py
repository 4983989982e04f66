"""The conditions that a problem can have, their conflicts, and how the options on tiles are read into them.

Every engine obeys them all. Each names its kernel in `check`, and its constraint in `model`: a function
in `cpsat/conditions.py`.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range, split_setting
from fcm_maps.maps.codes import Slot, find_tiles
from fcm_maps.problem.options import TILE_CONDITIONS
from fcm_maps.rules.measures import Measure, Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Check, Table, measure_check
from fcm_maps.tiles import TileSet, oriented

NONE, ONE = Range(0, 0), Range(1, 1)
MAX_CONDITIONS = 100  # of each option

Kind = Literal[
    "rule", "include", "exclude", "layout", "start", "among", "together", "apart", "fair", "differ"
]


@dataclass(frozen=True)
class Condition:
    """One thing that was asked for."""

    kind: Annotated[Kind, "What sort of thing it is."]
    name: Annotated[str, "The rule's or the tiles', and otherwise empty."]
    text: Annotated[str, "The condition in words."]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Suggestion:
    """With this one range changed, the whole request has a map."""

    rule: Annotated[str, "The rule to change."]
    range: Annotated[Range, "Its new range."]

    def __str__(self) -> str:
        return f"{self.rule}={self.range}"


@dataclass(frozen=True)
class Conflict(Result):
    """Conditions that are proved not to hold together on this board with these tiles."""

    conditions: Annotated[tuple[Condition, ...], "Those that conflict."]
    minimal: Annotated[bool, "Proved too: without any one of them, the others can hold."] = True
    suggestions: Annotated[tuple[Suggestion, ...], "Changes of one rule that give a map."] = ()
    shortage: Annotated[
        str | None, "The cause in words, if plain counting shows it, as with too few tiles."
    ] = None

    def __post_init__(self) -> None:
        """Users get the words of each condition, without what the engines know of it."""
        object.__setattr__(
            self, "conditions", tuple(Condition(c.kind, c.name, c.text) for c in self.conditions)
        )

    def __str__(self) -> str:
        named = "; ".join(map(str, self.conditions))
        if self.shortage is not None:
            text = f"{self.shortage} ({named})" if named else self.shortage
        elif len(self.conditions) == 1:
            text = f"this cannot hold with these tiles on this board: {named}"
        else:
            text = f"these conditions conflict: {named}"
        # In brackets, as a full stop after a range such as 5.. would read as part of it.
        if self.suggestions:
            text += f" (there is a map with {' or with '.join(map(str, self.suggestions))})"
        if not self.minimal:
            text += " (the search for a shorter list was cut short, so some may be spare)"
        return f"no such map exists: {text}"


@dataclass(frozen=True)
class InRange(Condition):
    """A rule."""

    measure: Measure
    limits: Range

    @property
    def model(self) -> str | None:
        return self.measure.model and "in_range"

    def check(self) -> Check | None:
        return measure_check(self.measure, self.limits)


@dataclass(frozen=True)
class OnTiles(Condition):
    """One that an option asks for. `kind` is the option's name, and `saved` what to give it for this."""

    tiles: frozenset[int]
    limits: Range

    @property
    def saved(self) -> str:
        return self.name


@dataclass(frozen=True)
class TileCount(OnTiles):
    """That many of these tiles are on the map."""

    model = "tile_count"

    @property
    def saved(self) -> str:
        return f"{self.name}={self.limits}" if self.kind == "among" else self.name

    def check(self) -> Check:
        return _list_check("on_the_board", _all_turns(self.tiles), self.limits)


@dataclass(frozen=True)
class Touching(OnTiles):
    """That many pairs of cells share a side and hold two of these tiles."""

    model = "touching"

    def check(self) -> Check:
        return _list_check("touching_pairs", _all_turns(self.tiles), self.limits)


@dataclass(frozen=True)
class CellHolds(Condition):
    """The cell holds one of these oriented tiles."""

    cell: int
    allowed: frozenset[int]

    model = "cell_holds"

    def check(self) -> Check:
        return _list_check("in_the_cell", self.allowed, ONE, self.cell)


@dataclass(frozen=True)
class Pin(CellHolds):
    """A tile that the layout names."""

    slot: Slot


@dataclass(frozen=True)
class Checked(Condition):
    """A plugin gives 0, or else how far off the map is. The model knows nothing of it."""

    kernel: Plugged
    arguments: tuple[Hashable, ...]  # for its settings, after (tiles, rows, columns, rules)
    cost: int = 0  # as a measure's

    model = None

    def check(self) -> Check:
        return Check(self.kernel, NONE, self.arguments, self.cost)


AnyCondition = InRange | TileCount | Touching | CellHolds | Checked


def has_model(condition: AnyCondition) -> bool:
    return condition.model is not None


def in_range(measure: Measure, limits: Range) -> InRange:
    return InRange("rule", measure.name, f"{measure.name}={limits}", measure, limits)


def _all_turns(tiles: Iterable[int]) -> frozenset[int]:
    return frozenset(oriented(tile, turns) for tile in tiles for turns in range(4))


def _list_check(function: str, listed: frozenset[int], limits: Range, cell: int = 0) -> Check:
    kernel = Plugged(f"fcm_maps.kernels.board.conditions:{function}", f"{__name__}:tile_list")
    return Check(kernel, limits, (listed, cell))


def tile_list(
    tiles: TileSet, rows: int, columns: int, rules: Rules, listed: frozenset[int], cell: int
) -> Table:
    from fcm_maps.kernels.board.conditions import TILE_LIST

    settings = np.zeros(1, TILE_LIST)
    settings["cell"], settings["listed"][0, list(listed)] = cell, 1
    return settings


def read_tile_list(option: str, names: object, tiles: TileSet) -> frozenset[int]:
    """Reads `A,K,U`, or a list of names."""
    names = [names] if type(names) is int else names  # a house number
    if names is not None and not isinstance(names, Iterable):
        raise InputError(f"{option} must be tile names, like A,K,U, not {quoted(names)}")
    try:
        return frozenset(
            find_tiles(names if isinstance(names, str) else ",".join(map(str, names or ())), tiles)
        )
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def tile_conditions(options: Mapping[str, Any], tiles: TileSet) -> list[TileCount | Touching]:
    found: list[TileCount | Touching] = []
    for name, option in TILE_CONDITIONS.items():
        found += globals()[option.conditions](name, options.get(name), tiles)
    conditions = list(dict.fromkeys(found))
    for pair in combinations(conditions, 2):
        _refuse_contradiction(*pair)
    return conditions


def _names(listed: frozenset[int], tiles: TileSet) -> str:
    return ",".join(tiles[tile].name for tile in sorted(listed))


def _items(option: str, given: object) -> list[object]:
    if given is None or isinstance(given, str):
        return [given] if given else []
    if not isinstance(given, Iterable):
        raise InputError(f"{option} must be text or a list, not {quoted(given)}")
    items = list(given.items() if isinstance(given, Mapping) else given)
    if len(items) > MAX_CONDITIONS:
        raise InputError(f"{option}: {len(items):,} conditions are too many; the limit is {MAX_CONDITIONS}")
    return items


def read_each_tile(kind: Kind, names: object, tiles: TileSet) -> Iterator[TileCount]:
    for tile in sorted(read_tile_list(kind, names, tiles)):
        name = tiles[tile].name
        yield TileCount(kind, name, f"{kind} {name}", frozenset([tile]), ONE if kind == "include" else NONE)


def read_among(kind: Kind, given: object, tiles: TileSet) -> Iterator[TileCount]:
    return (_among(item, tiles) for item in _items(kind, given))


def _among(item: object, tiles: TileSet) -> TileCount:
    try:
        pair = split_setting(item) if isinstance(item, str) and re.search("[<>=≤≥]", item) else item
    except InputError as error:
        raise InputError(f"among: {error}") from None
    if not (
        isinstance(pair, list | tuple)
        and len(pair) == 2
        and (listed := read_tile_list("among", pair[0], tiles))
    ):
        raise InputError(f"among: {quoted(item)} is not TILES=RANGE, such as X,Y=1..")
    names = _names(listed, tiles)
    try:
        limits = Range.parse(pair[1], whole=True)
    except InputError as error:
        raise InputError(f"among {names}: {error}") from None
    if any(end is not None and end % 1 for end in (limits.low, limits.high)):
        raise InputError(f"among {names}: {quoted(str(limits))} must be in whole numbers")
    if (limits.low or 0) > len(listed):
        raise InputError(f"among {names}={limits} asks for more tiles than the {len(listed)} that it names")
    return TileCount("among", names, f"among {names}={limits}", listed, limits)


def read_touching(kind: Kind, given: object, tiles: TileSet) -> Iterator[Touching]:
    items = _items(kind, given)
    groups = [read_tile_list(kind, item, tiles) for item in items]
    if len(groups) > 1 and all(len(group) == 1 for group in groups):  # a list of names is one group
        items, groups = [given], [frozenset().union(*groups)]
    for item, group in zip(items, groups, strict=True):
        if len(group) < 2 or (kind == "together" and len(group) > 2):
            needed = (
                "two different tiles, like A,B"
                if kind == "together"
                else "two or more different tiles, like A,B,C"
            )
            raise InputError(f"{kind} takes {needed}, not {quoted(item)}")
        names = _names(group, tiles)
        yield Touching(kind, names, f"{kind} {names}", group, ONE if kind == "together" else NONE)


def _refuse_contradiction(first: TileCount | Touching, second: TileCount | Touching) -> None:
    """The plain ones. The solver finds the rest, and names them in a conflict."""
    kinds, shared = (first.kind, second.kind), first.tiles & second.tiles
    if kinds == ("include", "exclude") and shared:
        raise InputError(f"tile {first.name} is both excluded and included")
    if isinstance(first, TileCount) and isinstance(second, TileCount) and shared:
        clash = _too_many(first, second) or _too_many(second, first)
    else:
        clash = (kinds == ("exclude", "together") and bool(shared)) or (
            kinds == ("together", "apart") and len(shared) == 2
        )
    if clash:
        raise InputError(f"{first} contradicts {second}")


def _too_many(needed: TileCount, capped: TileCount) -> bool:
    """Whether the tiles that one condition needs are more than the other allows."""
    return (
        capped.limits.high is not None
        and (needed.limits.low or 0) - len(needed.tiles - capped.tiles) > capped.limits.high
    )
