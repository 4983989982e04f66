"""The conditions that a problem can have, their conflicts, and how the options on tiles are read into them.

Every engine obeys them all. Each names its kernel in `check`, and its constraint in `model`: a function
in `cpsat/conditions.py`.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import numpy as np

from fcm_maps.core.errors import InputError, quoted, within
from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range, split_setting
from fcm_maps.maps.codes import Slot, find_tiles, is_kind, tile_words
from fcm_maps.maps.grid import find_cells
from fcm_maps.maps.map import Layout
from fcm_maps.problem.options import TILE_CONDITIONS
from fcm_maps.rules.measures import Measure, Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.tables import Check, Table, measure_check
from fcm_maps.tiles import TileSet, oriented

NONE, ONE = Range(0, 0), Range(1, 1)
MAX_CONDITIONS = 100  # of each option
BARRING = ("only", "exclude")  # the options that take tiles out of the pool
_COUNT_PAIRS = Plugged("fcm_maps.kernels.board.conditions:count_pairs", f"{__name__}:tile_list")

Pairs = list[tuple[int, int]]  # of cells
Kind = Literal[
    "rule",
    "include",
    "exclude",
    "only",
    "layout",
    "start",
    "among",
    "together",
    "apart",
    "fair",
    "differ",
    "avoid",
    "where",
]


@dataclass(frozen=True)
class Condition:
    """One thing that was asked for."""

    kind: Annotated[Kind, "What sort of thing it is."]
    name: Annotated[str, "The rule's or the tiles', and otherwise empty."]
    text: Annotated[str, "The condition in words."]

    def __str__(self) -> str:
        return self.text


def in_words(condition: Condition) -> Condition:
    """As users get it, without what the engines know of it."""
    return Condition(condition.kind, condition.name, condition.text)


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
    also: Annotated[tuple[Condition, ...], "Further conditions that deepen the shortage."] = ()
    to_drop: Annotated[tuple[Condition, ...], "In a shortage: without all these, there is a map."] = ()

    def __post_init__(self) -> None:
        for name in ("conditions", "also", "to_drop"):
            object.__setattr__(self, name, tuple(map(in_words, getattr(self, name))))

    def __str__(self) -> str:
        named = "; ".join(map(str, self.conditions + self.also))
        if self.shortage is not None:
            text = f"{self.shortage} ({named})" if named else self.shortage
        elif len(self.conditions) == 1:
            text = f"this cannot hold with these tiles on this board: {named}"
        else:
            text = f"these conditions conflict: {named}"
        # In brackets, as a full stop after a range such as 5.. would read as part of it.
        if self.suggestions:
            text += f" (there is a map with {' or with '.join(map(str, self.suggestions))})"
        if self.to_drop:
            text += f" (there is a map without {' and without '.join(map(str, self.to_drop))})"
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
    """One that an option asks for. Its `kind` is the option's name."""

    tiles: frozenset[int]
    limits: Range
    saved: str = field(default="", kw_only=True, compare=False)  # what to give the option for this

    minds_turning = False  # whether a map may meet it one way up and fail it another


@dataclass(frozen=True)
class PairCount(OnTiles):
    """That many of some pairs of cells hold two of these tiles. The walk judges such a one at no cost."""

    def pairs(self, rows: int, columns: int) -> Pairs:
        """The lower cell first. A cell that counts alone is a pair with itself."""
        raise NotImplementedError

    def check(self) -> Check:
        listed = frozenset(oriented(tile, turns) for tile in self.tiles for turns in range(4))
        return Check(_COUNT_PAIRS, self.limits, (listed, self))


@dataclass(frozen=True)
class TileCount(PairCount):
    """That many of these tiles are on the map."""

    model = "tile_count"

    def pairs(self, rows: int, columns: int) -> Pairs:
        return [(cell, cell) for cell in range(rows * columns)]


@dataclass(frozen=True)
class PlacedCount(PairCount):
    """That many of these tiles are in these cells."""

    cells: frozenset[int]

    model = "placed_count"
    minds_turning = True

    def pairs(self, rows: int, columns: int) -> Pairs:
        return [(cell, cell) for cell in sorted(self.cells)]


@dataclass(frozen=True)
class ClosePairs(PairCount):
    """That many pairs of these tiles are fewer than `steps` steps apart. At 2, they share a side."""

    steps: int = 2

    model = "close_pairs"

    def pairs(self, rows: int, columns: int) -> Pairs:
        """A step may cross a hole."""
        return [
            (first, second)
            for first, second in combinations(range(rows * columns), 2)
            if second // columns - first // columns + abs(second % columns - first % columns) < self.steps
        ]


@dataclass(frozen=True)
class CellHolds(Condition):
    """The cell holds one of these oriented tiles."""

    cell: int
    allowed: frozenset[int]

    model = "cell_holds"

    def pairs(self, rows: int, columns: int) -> Pairs:
        return [(self.cell, self.cell)]

    def check(self) -> Check:
        return Check(_COUNT_PAIRS, ONE, (self.allowed, self))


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


TileCondition = TileCount | PlacedCount | ClosePairs
AnyCondition = InRange | TileCondition | CellHolds | Checked


def in_range(measure: Measure, limits: Range) -> InRange:
    return InRange("rule", measure.name, f"{measure.name}={limits}", measure, limits)


def tile_list(
    tiles: TileSet,
    rows: int,
    columns: int,
    rules: Rules,
    listed: frozenset[int],
    counted: PairCount | CellHolds,
) -> Table:
    from fcm_maps.kernels.board.conditions import TILE_LIST

    settings = np.zeros(1, TILE_LIST)
    settings["listed"][0, list(listed)] = 1
    for first, second in counted.pairs(rows, columns):
        settings["partners"][0, first] |= np.uint64(1 << second)
    return settings


class Deal(NamedTuple):
    """What the words of an option stand for."""

    board: Layout
    pool: frozenset[int]  # a kind stands for tiles of it

    def read(self, text: str) -> tuple[str, frozenset[int]]:
        """A list of tiles in its plainest spelling, in which kinds stay words, and its tiles."""
        tiles = self.board.tiles
        kinds = [word.casefold() for word in tile_words(text) if is_kind(word, tiles)]
        names = [tiles[tile].name for tile in sorted(named_tiles(text, tiles))]
        return ",".join([*names, *sorted(set(kinds))]), frozenset(find_tiles(text, tiles, self.pool))


def named_tiles(text: str, tiles: TileSet) -> frozenset[int]:
    """Those of a list that are not there just for their kind."""
    names = (word for word in tile_words(text) if not is_kind(word, tiles))
    return frozenset(find_tiles(",".join(names), tiles))


def tile_text(names: object) -> str:
    """`A,K,U`, from that or from a list of names or house numbers."""
    if isinstance(names, str) or type(names) is int:
        return str(names)
    if names is not None and not isinstance(names, Iterable):
        raise InputError(f"it must be tile names, like A,K,U, not {quoted(names)}")
    return ",".join(map(str, names or ()))


def tile_conditions(
    options: Mapping[str, Any], board: Layout, dealt: Iterable[int]
) -> tuple[list[TileCondition], frozenset[int]]:
    """The conditions that the options ask for, and the pool: the tiles `dealt`, and those that they name."""
    texts, pool = {}, set(dealt)
    for name in TILE_CONDITIONS:
        with within(name):
            texts[name] = _texts(name, options.get(name))
            for text in texts[name] if name not in ("exclude", "apart") else ():
                pool |= named_tiles(re.split("[@=<>≤≥]", text)[0], board.tiles)
    found: dict[str, list[TileCondition]] = {}
    deal = Deal(board, frozenset(pool))
    for name in dict.fromkeys((*BARRING, *texts)):  # a barred tile is of no kind for those that follow
        with within(name):
            found[name] = list(globals()[TILE_CONDITIONS[name].conditions](name, texts[name], deal))
        if name in BARRING:
            deal = Deal(board, deal.pool.difference(*(each.tiles for each in found[name])))
    conditions = list(dict.fromkeys(each for name in texts for each in found[name]))
    for pair in combinations(conditions, 2):
        _refuse_contradiction(*pair)
    return conditions, frozenset(pool)


def _texts(option: str, given: object) -> list[str]:
    """Whatever Python or JSON gave, as it would be typed: one text for each time that the option is given."""
    if option in ("include", *BARRING):
        return [text] if tile_words(text := tile_text(given)) else []
    if given is None or isinstance(given, str):
        return [given] if given else []
    if not isinstance(given, Iterable):
        raise InputError(f"it must be text or a list, not {quoted(given)}")
    items = list(given.items() if isinstance(given, Mapping) else given)
    if len(items) > MAX_CONDITIONS:
        raise InputError(f"{len(items):,} conditions are too many; the limit is {MAX_CONDITIONS}")
    in_pairs = option == "among" or isinstance(given, Mapping)
    return [
        f"{tile_text(item[0])}={Range.parse(item[1], whole=True)}"
        if in_pairs and isinstance(item, list | tuple) and len(item) == 2
        else tile_text(item)
        for item in items
    ]


def one_tile(kind: Kind, tile: int, tiles: TileSet) -> TileCount:
    """To include it or to exclude it."""
    name, limits = tiles[tile].name, ONE if kind == "include" else NONE
    return TileCount(kind, name, f"{kind} {name}", frozenset([tile]), limits, saved=name)


def read_each_tile(kind: Kind, texts: list[str], deal: Deal) -> Iterator[TileCount]:
    return (one_tile(kind, tile, deal.board.tiles) for text in texts for tile in sorted(deal.read(text)[1]))


def read_only(kind: Kind, texts: list[str], deal: Deal) -> Iterator[TileCount]:
    for names, listed in map(deal.read, texts):
        others = frozenset(range(len(deal.board.tiles))) - listed
        yield TileCount(kind, names, f"only {names}", others, NONE, saved=names)


def read_among(kind: Kind, texts: list[str], deal: Deal) -> Iterator[TileCount | PlacedCount]:
    for text in texts:
        subject, wanted = split_setting(text) if re.search("[<>=≤≥]", text) else ("", "")
        words, at, places = subject.partition("@")
        names, listed = deal.read(words)
        if not listed:
            raise InputError(f"{quoted(text)} is not TILES=RANGE, such as X,Y=1.. or beer@centre=0")
        limits = Range.parse(wanted, whole=True)
        if any(end is not None and end % 1 for end in (limits.low, limits.high)):
            raise InputError(f"{names}={limits} must be in whole numbers")
        if (limits.low or 0) > len(listed):
            raise InputError(f"{names}={limits} asks for more tiles than the {len(listed)} that it names")
        if at:
            places, cells = find_cells(places, deal.board.rows, deal.board.columns)
            name, saved = f"{names}@{places}", f"{names}@{places}={limits}"
            yield PlacedCount(kind, name, f"among {saved}", listed, limits, cells, saved=saved)
        else:
            yield TileCount(kind, names, f"among {names}={limits}", listed, limits, saved=f"{names}={limits}")


def _groups(texts: list[str], tiles: TileSet) -> list[str]:
    """A list of single names is one group."""
    single = (len(tile_words(t)) == 1 and "=" not in t and not is_kind(t.strip(), tiles) for t in texts)
    return [",".join(texts)] if texts and all(single) else texts


def read_together(kind: Kind, texts: list[str], deal: Deal) -> Iterator[ClosePairs]:
    for text in _groups(texts, deal.board.tiles):
        has_kind = any(is_kind(word, deal.board.tiles) for word in tile_words(text))
        if has_kind or len(pair := named_tiles(text, deal.board.tiles)) != 2:
            raise InputError(
                f"it takes two different tiles{' and no kind' * has_kind}, like A,B, not {quoted(text)}"
            )
        names = deal.read(text)[0]
        yield ClosePairs(kind, names, f"together {names}", pair, ONE, saved=names)


def read_apart(kind: Kind, texts: list[str], deal: Deal) -> Iterator[ClosePairs]:
    for text in _groups(texts, deal.board.tiles):
        words, wanted = split_setting(text) if re.search("[<>=≤≥]", text) else (text, "2")
        least = re.fullmatch(r"(?:>=|≥)? ?([1-9]\d?) ?(?:\.\.|\+)?", wanted)
        if least is None:
            raise InputError(f"the steps must be a whole number from 1 to 99, not {quoted(wanted)}")
        (names, listed), steps = deal.read(words), int(least[1])
        if len(listed) < 2 and not any(is_kind(word, deal.board.tiles) for word in tile_words(words)):
            raise InputError(
                f"it takes a kind, or two or more different tiles like A,B,C, not {quoted(text)}"
            )
        saved = names if steps == 2 else f"{names}={steps}"
        yield ClosePairs(kind, names, f"apart {saved}", listed, NONE, steps, saved=saved)


def _refuse_contradiction(first: TileCondition, second: TileCondition) -> None:
    """The plain ones. The solver finds the rest, and names them in a conflict."""
    kinds, shared = (first.kind, second.kind), first.tiles & second.tiles
    if kinds == ("include", "exclude") and shared:
        raise InputError(f"tile {first.name} is both excluded and included")
    if kinds == ("together", "apart"):
        clash = len(shared) == 2 and isinstance(second, ClosePairs) and second.steps > 1
    elif second.kind == "together":
        clash = first.kind in BARRING and bool(shared)
    else:
        clash = bool(shared) and (_too_many(first, second) or _too_many(second, first))
    if clash:
        raise InputError(f"{first} contradicts {second}")


def _too_many(needed: TileCondition, capped: TileCondition) -> bool:
    """Whether the tiles that one condition needs are more than the other allows on the map."""
    return (
        isinstance(needed, TileCount | PlacedCount)
        and isinstance(capped, TileCount)
        and capped.limits.high is not None
        and (needed.limits.low or 0) - len(needed.tiles - capped.tiles) > capped.limits.high
    )


_Item = TypeVar("_Item")


def without_spares(
    items: Sequence[_Item], are_enough: Callable[[list[_Item]], object], last_first: bool = False
) -> list[_Item]:
    """Drops each in its turn, if the rest are enough. This is how a conflict is shrunk by deletion."""
    kept = list(items)
    for spare in reversed(items) if last_first else items:
        if are_enough(rest := [each for each in kept if each is not spare]):
            kept = rest
    return kept
