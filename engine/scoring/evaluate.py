"""Scores maps: one as objects, or many as arrays."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fcm_maps.core.errors import InputError
from fcm_maps.core.files import load_tiles
from fcm_maps.core.ranges import Range
from fcm_maps.kernels.board import records
from fcm_maps.maps.batch import Maps, for_kernels
from fcm_maps.maps.codes import cell_name, split_label
from fcm_maps.maps.grid import STANDARD_BOARDS, check_players, check_size, players_for
from fcm_maps.maps.map import Map, MapLike
from fcm_maps.maps.squares import check_on_board
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES, Measure, find_measures
from fcm_maps.rules.presets import RuleOptions, map_and_rules, rules_for
from fcm_maps.rules.ruleset import Rules, Sizes
from fcm_maps.scoring.results import ALWAYS, Drinks, Neighborhood, RoadSystem, Score, Violation
from fcm_maps.scoring.tables import Table, bounds_by_total, face_table, grid_table, measure_check, plugins_for
from fcm_maps.tiles import DRINK_TYPES, HOLE, TileSet, tile_of

CHUNK = 4096  # maps a kernel call: the results stay in the processor's cache, and Ctrl-C is seen
_LATER_RULE = 1 << 15  # the bit of `broken` that stands for every rule from there on
# Plain words, 64 rules to each: a data frame or JSON would take no field of arrays.
_RULE_WORDS = [f"broken_rules{first or ''}" for first in range(0, len(MEASURES), 64)]
_COUNTS_BYTES = np.dtype((np.void, records.COUNTS.itemsize))


class Parts(NamedTuple):
    """Row i is valid up to map i's count of them, in no set order."""

    neighborhoods: NDArray[np.int16]  # [map, i]: spaces, empty, houses
    road_systems: NDArray[np.int16]  # [map, i]: routes, houses, drinks


def new_parts(count: int) -> Parts:
    sizes = records.MAX_NEIGHBORHOODS, records.MAX_SYSTEMS
    return Parts(*(np.empty((count, most, 3), np.int16) for most in sizes))


@lru_cache(maxsize=64)
def _record(plugged: tuple[Measure, ...]) -> np.dtype[Any]:
    """The kernel's counts, a bit for each rule, and the fields of these measures."""
    counts = [(name, records.COUNTS[name]) for name in records.COUNTS.names or ()]
    more = dict.fromkeys(field for measure in plugged for field in measure.fields)
    words = [(name, np.uint64) for name in _RULE_WORDS]
    return np.dtype([*counts, *words, *((field, np.int16) for field in more)], align=True)


def _judge(scored: Table, rules: Rules) -> None:
    words = np.zeros((len(_RULE_WORDS), len(scored)), np.uint64)
    for measure, limits in rules.binding():
        lowest, highest = (scored[field] for field in measure.fields)
        by_total = bounds_by_total(limits, measure.share).astype(np.int16).T
        low, high = by_total.take(scored[measure.counted], axis=1) if measure.share else by_total[:, 0]
        word, bit = divmod(MEASURE_INDEX[measure.name], 64)
        # -1 is no part at all, which breaks no rule, or a map with no value, which breaks any.
        outside = (highest > high) | ((lowest < low) & (lowest >= 0) if measure.per else lowest < low)
        words[word] |= outside * np.uint64(1 << bit)
    later = (words[0] >= _LATER_RULE) | words[1:].any(axis=0)
    scored["broken"] = words[0] & _LATER_RULE - 1 | later * np.uint16(_LATER_RULE)
    scored["balanced"] = ~words.any(axis=0)
    for name, values in zip(_RULE_WORDS, words, strict=True):
        scored[name] = values


def breaks(scored: Any, name: str) -> Any:
    """Whether one record, or each of many, breaks the rule on this measure."""
    word, bit = divmod(MEASURE_INDEX[name], 64)
    return scored[_RULE_WORDS[word]] >> bit & 1 == 1


def measure_maps(
    maps: Maps,
    columns: int,
    tiles: TileSet,
    rules: Rules,
    parts: Parts | None = None,
    measures: Sequence[Measure] = (),
) -> Table:
    """A record for each of `maps`, which must be valid. Fills `parts` if given.

    A record has the fused counts, the verdict, and the plugged measures that are bound or among `measures`.
    """
    from fcm_maps.kernels.board.counts import measure

    maps, rows = for_kernels(maps), maps.shape[1] // columns
    for square in rules.at:
        check_on_board("start", square, rows, columns)
    wanted = {*measures, *(rule for rule, _ in rules.binding())}
    checks = {each: check for each in MEASURES if each in wanted and (check := measure_check(each, Range()))}
    faces = face_table(tiles, columns)
    plugins = plugins_for(tuple(checks.values()), tiles, rows, columns, rules)
    mediums = np.array(list(rules.sizes.mediums().values()), np.int64)
    tables = faces, grid_table(rows, columns), mediums, plugins.table
    scratch = records.new_board(faces), records.new_records(1, records.BOARD_STATE)
    scored = np.zeros(len(maps), _record(tuple(checks)))
    step = CHUNK // (1 + sum(m.cost for m in checks) // 64)
    for start in range(0, len(maps), step):
        chunk, size = slice(start, start + step), len(maps[start : start + step])
        counts, plugged = np.zeros(size, records.COUNTS), np.empty((size, len(checks), 2), np.int16)
        listed = (each[chunk] for each in parts or new_parts(0))
        measure(maps[chunk], *tables, *scratch, counts, plugged, *listed)
        scored[chunk].getfield(_COUNTS_BYTES)[:] = counts.view(_COUNTS_BYTES)  # field by field is far slower
        for index, each in enumerate(checks):
            for end, field in enumerate(each.fields):
                scored[field][chunk] = plugged[:, index, end]
        _judge(scored[chunk], rules)
    return scored


def fields_of(record: Any) -> dict[str, Any]:
    return dict(zip(record.dtype.names, record.tolist(), strict=True))


def values_of(measure: Measure, scored: Table, lowest: bool = False) -> NDArray[np.float64]:
    """One value a map, or NaN. For a measure of every part it is the largest, or the `lowest`."""
    counts = scored[measure.fields[not lowest]]
    values = np.where(counts < 0, np.nan, counts)
    if not measure.share:
        return values
    return np.asarray(100 * values / np.where(scored[measure.counted] > 0, scored[measure.counted], np.nan))


def measure_values(measure: Measure, scored: Table) -> list[float | None]:
    """The same as plain numbers, or None."""
    values = values_of(measure, scored).tolist()
    return [None if math.isnan(value) else value if measure.share else int(value) for value in values]


def rule_values(rule: Measure, measures: dict[str, int]) -> tuple[int | Fraction, ...]:
    """A rule's lowest and highest value on one map; none if there is nothing to count."""
    counts = tuple(measures[field] for field in rule.fields)
    if counts[0] < 0 or (rule.share and not measures[rule.counted]):
        return ()
    return tuple(Fraction(100 * count, measures[rule.counted]) for count in counts) if rule.share else counts


def violation_of(rule: Measure, limits: Range, measures: dict[str, int]) -> Violation:
    """Of a rule that the map breaks."""
    value = max(rule_values(rule, measures), key=limits.miss, default=None)
    shown = None if value is None else float(value) if rule.share else int(value)
    return Violation(rule.name, shown, str(limits))


class Spelling(NamedTuple):
    """What the values of a score are turned into, such as plain objects or their JSON."""

    one: Callable[[Any], Any]
    several: Callable[[list[Any]], Any]


def _each_spelt(values: list[Any], spell: Callable[[Any], Any]) -> list[Any]:
    """Maps share most of their values, so each is spelt only once."""
    return list(map({value: spell(value) for value in set(values)}.__getitem__, values))


def _by_map(items: list[Any], counts: NDArray[Any], spelling: Spelling) -> list[Any]:
    ends = [0, *np.cumsum(counts).tolist()]
    return [spelling.several(items[start:end]) for start, end in pairwise(ends)]


def violations_of(scored: Table, rules: Rules, spelling: Spelling) -> list[Any]:
    """For each map, the rules that it breaks."""
    owners, items = [np.empty(0, np.intp)], list[Any]()
    broken = {word: np.bitwise_or.reduce(scored[word]) for word in _RULE_WORDS}
    for rule, limits in rules.binding():
        if breaks(broken, rule.name):
            owners.append(np.flatnonzero(breaks(scored, rule.name)))
            names = list(dict.fromkeys([*rule.fields, rule.counted] if rule.share else rule.fields))
            counts = list(zip(*(scored[name][owners[-1]].tolist() for name in names), strict=True))
            spelt = {
                each: spelling.one(violation_of(rule, limits, dict(zip(names, each, strict=True))))
                for each in set(counts)
            }
            items += map(spelt.__getitem__, counts)
    owner = np.concatenate(owners)
    in_order = list(map(items.__getitem__, np.argsort(owner, kind="stable").tolist()))
    return _by_map(in_order, np.bincount(owner, minlength=len(scored)), spelling)


@lru_cache(maxsize=1 << 14)
def _part(kind: str, sizes: Sizes, first: int, second: int, third: int) -> Neighborhood | RoadSystem:
    if kind == "road_systems":
        return RoadSystem(first, second, third, sizes.routes.size_of(first))
    return Neighborhood(first, second, third, sizes.spaces.size_of(first), sizes.empty.size_of(second))


def _parts_of(kind: str, parts: Parts, scored: Table, sizes: Sizes, spelling: Spelling) -> list[Any]:
    """For each map its neighborhoods or its road systems, largest first."""
    counts = scored[kind]
    values = getattr(parts, kind)[:, : counts.max(initial=0)].astype(np.int64)
    valid = np.arange(values.shape[1]) < counts[:, None]
    keys = np.where(valid, values[..., 0] << 20 | values[..., 1] << 10 | values[..., 2], -1)

    def spell(key: int) -> Any:
        return spelling.one(_part(kind, sizes, key >> 20, key >> 10 & 1023, key & 1023))

    return _by_map(_each_spelt((-np.sort(-keys))[valid].tolist(), spell), counts, spelling)


def score_columns(
    codes: list[str], scored: Table, parts: Parts, rules: Rules, spelling: Spelling
) -> list[list[Any]]:
    """For each field that every score has, its value for each map."""

    def column(name: str) -> list[Any]:
        if name == "code":
            return codes
        if name == "players":
            return [spelling.one(rules.players)] * len(codes)
        if name == "drinks":
            return _each_spelt(scored[list(DRINK_TYPES)].tolist(), lambda each: spelling.one(Drinks(*each)))
        if name == "violations":
            return violations_of(scored, rules, spelling)
        if name in Parts._fields:
            return _parts_of(name, parts, scored, rules.sizes, spelling)
        return _each_spelt(scored[name].tolist(), spelling.one)

    return list(map(column, ALWAYS))


def score_maps(
    maps: Maps, columns: int, tiles: TileSet, rules: Rules, asked: Sequence[Measure] = ()
) -> Iterator[Score]:
    """A full score for each of `maps`, which must be valid. For one map this is faster than columns are."""
    for start in range(0, len(maps), CHUNK):
        chunk = maps[start : start + CHUNK]
        parts = new_parts(len(chunk))
        scored = measure_maps(chunk, columns, tiles, rules, parts, asked)
        values = {measure.name: measure_values(measure, scored) for measure in asked}
        for at, counts in enumerate(map(fields_of, scored)):
            broken = (each for each in rules.binding() if counts["broken"] and breaks(counts, each[0].name))
            own: dict[str, Any] = {
                "code": str(Map(columns, tuple(chunk[at].tolist()), tiles)),
                "players": rules.players,
                "drinks": Drinks(*(counts[drink] for drink in DRINK_TYPES)),
                "violations": tuple(violation_of(*each, counts) for each in broken),
            }
            for kind, rows in zip(Parts._fields, parts, strict=True):
                largest_first = sorted(rows[at, : counts[kind]].tolist(), reverse=True)
                own[kind] = tuple(_part(kind, rules.sizes, *part) for part in largest_first)
            own |= {name: counts[name] for name in ALWAYS if name not in own}
            yield Score(**own, measures={name: each[at] for name, each in values.items()})


def score(
    board: MapLike,
    players: int | None = None,
    *,
    measures: str | Iterable[str] = (),
    **options: Unpack[RuleOptions],
) -> Score:
    """Measures one map and judges it. The player count follows from the board's size unless given."""
    label = split_label(board)[0] if isinstance(board, str) else getattr(board, "label", None)
    board, rules = map_and_rules(board, players, options)
    cells = np.array([board.cells], np.int16)
    found = next(score_maps(cells, board.columns, board.tiles, rules, find_measures(measures)))
    return replace(found, label=label) if label else found


def score_many(
    maps: ArrayLike,
    players: int | None = None,
    *,
    measures: str | Iterable[str] = (),
    **options: Unpack[RuleOptions],
) -> np.recarray[Any, Any]:
    """Scores an integer array `[map, row, column]` of `4 * tile + turns`; A is tile 0 and -1 a hole.

    An array `[map, cell]` is read as standard boards. Returns one record a map, with its counts,
    `balanced`, `broken_rules` with a bit for each rule, and `broken` with a bit for each of the first 15
    and one for any later rule. Later measures have a field if they are among `measures` or have a range.
    """
    array = _as_boards(maps, players)
    count, rows, columns = array.shape
    rules = rules_for(players_for(rows, columns, players), **options)
    tiles = load_tiles(options.get("tiles"))
    cells = _checked_cells(array.reshape(count, rows * columns), columns, tiles)
    return measure_maps(cells, columns, tiles, rules, measures=find_measures(measures)).view(np.recarray)


def _as_boards(maps: ArrayLike, players: int | None) -> NDArray[Any]:
    try:
        array = np.asarray(maps)
    except ValueError:
        raise InputError("the maps must all have one shape") from None
    if array.dtype.kind not in "iu":
        raise InputError(f"score_many takes an array of integers (4 * tile + turns), not of {array.dtype}")
    if array.ndim == 2:
        shapes = STANDARD_BOARDS.values() if players is None else [STANDARD_BOARDS[check_players(players)]]
        shape = next((shape for shape in shapes if shape[0] * shape[1] == array.shape[1]), array.shape[1:])
        array = array.reshape(len(array), *shape)
    if array.ndim != 3:
        raise InputError(f"score_many takes an array [map, row, column], not one of shape {array.shape}")
    check_size(*array.shape[1:])
    return array


def _checked_cells(maps: NDArray[Any], columns: int, tiles: TileSet) -> Maps:
    from fcm_maps.kernels.board.counts import first_repeat

    def place(index: int) -> str:
        return f"map {index // maps.shape[1]}, {cell_name(index % maps.shape[1], columns)}"

    if maps.size and not (maps.min() >= HOLE and maps.max() < len(tiles.faces)):
        index = int(np.argmax((maps < HOLE) | (maps >= len(tiles.faces))))
        raise InputError(
            f"{place(index)}: {maps.flat[index]} is no oriented tile (0 to {len(tiles.faces) - 1})"
        )
    cells = for_kernels(maps)
    if (index := first_repeat(cells, np.full(len(tiles), -1, np.int64))) >= 0:
        raise InputError(f"{place(index)}: tile {tiles[tile_of(int(cells.flat[index]))].name} is used twice")
    return cells
