"""Reads and checks the plan of an event: its boxes, its rounds, and what each table asks of its map."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fcm_maps.core.errors import InputError, likely_or_all, quoted, within
from fcm_maps.core.files import FilePath, load_tiles, read_text, read_toml
from fcm_maps.formats.entries import terms_fields
from fcm_maps.maps.codes import find_tiles
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.problem.conditions import tile_text
from fcm_maps.problem.options import checked, options_of, rule_options
from fcm_maps.problem.values import SEED, Flag, Value, Whole
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.presets import RuleOptions
from fcm_maps.search.request import Request, request_of

FORMAT = 1
MAX_PLAYERS = 2000  # in a round
MAX_ROUNDS = 50
MAX_BOXES = 1000
MAX_NAME = 80  # characters, so that a sheet's heading fits its page
USUAL_FAIRNESS = "80.."

_SEATS = Whole(noun="the players at a table", low=PLAYER_COUNTS[0], high=PLAYER_COUNTS[-1])
_PLAYERS = Whole(noun="players", low=PLAYER_COUNTS[0], high=MAX_PLAYERS)
# What a round takes from the plan unless it sets its own: these, with their defaults, and the options.
_SEATING = {
    "table_size": (Whole(noun="table_size", low=_SEATS.low, high=_SEATS.high), 4),
    "same_map": (Flag(noun="same_map"), True),
    "match": (Whole(noun="match", low=0, high=100), 3),
}
_OPTIONS = {name: each for name, each in options_of("generate", "saved").items() if name != "players"}
_SPELLINGS = {flag[2:]: name for name, each in _OPTIONS.items() for flag in each.flags}  # `from` is `layout`
_LAYERED = "rules", "avoid"  # a round's are added to the plan's
_FILE_NAME = re.compile(r"\.[a-zA-Z]\w{1,4}$")
_SLASHES = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})


class Box(NamedTuple):
    name: str
    ketchup: bool
    lost: frozenset[str]


class Wish(NamedTuple):
    """What a round asks of the map for one size of table."""

    request: Request
    options: RuleOptions
    terms: dict[str, Any]  # the same, as a record states them
    differ: int


class Round(NamedTuple):
    name: str
    sizes: tuple[int, ...]  # the players at each table
    same_map: bool
    match: int
    wishes: Mapping[int, Wish]  # by size
    seed: int | None  # if it has its own


class Plan(NamedTuple):
    title: str
    seed: int | None
    boxes: tuple[Box, ...]
    rounds: tuple[Round, ...]
    files: tuple[str, ...]  # that it names


def read_plan(source: FilePath | Mapping[str, Any], **limits: Any) -> Plan:
    """`limits` are the `threads`, `time_limit` and `cancel` of its requests."""
    if isinstance(source, Mapping):
        return _Reader("", limits).plan(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a plan is a file's path or a mapping, not {quoted(source)}")
    document = read_toml(source)
    with within(os.fspath(source)):
        return _Reader(os.path.dirname(source), limits).plan(document)


def _keyed(table: Mapping[str, Any], own: Collection[str], shared: Collection[str] = ()) -> dict[str, Any]:
    """With each key in its own spelling, however its case and its dashes were typed."""
    known, keyed = [*own, *shared], dict[str, Any]()
    for typed, value in table.items():
        key = re.sub(r"[-\s]+", "_", str(typed).strip().casefold())
        key = _SPELLINGS.get(key, key)
        if key not in known:
            hint = likely_or_all(key, known, "keys")
            if key in {"title", "format", *_SEATING, *_OPTIONS}:  # TOML gives it to the last table
                hint = "; it belongs above the first box and round"
            elif key in {"players", "tables"}:
                hint = "; it belongs under [[rounds]]"
            elif any(key == measure.name for measure in MEASURES):
                hint = f'; a rule is written rules = {{ {key} = "RANGE" }}'
            raise InputError(f"unknown key {quoted(typed)}{hint}")
        if key in keyed:
            raise InputError(f"{key} is given twice")
        keyed[key] = value
    return keyed


def _name(value: object, key: str) -> str:
    """A number or a date is a name too."""
    text = " ".join(str(value).split())
    if isinstance(value, Mapping | list | bool) or not 0 < len(text) <= MAX_NAME:
        raise InputError(f"{key} must be a text of 1 to {MAX_NAME} characters, not {quoted(value)}")
    return text


def _typed(value: Any, kind: Value) -> Any:
    """People put numbers and flags in quotes, too."""
    return kind.parse(value.strip()) if isinstance(value, str) else kind.check(value)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | Iterator) else [] if value is None else [value]


def _named_tables(
    document: Mapping[str, Any], key: str, noun: str, most: int
) -> dict[str, Mapping[str, Any]]:
    """The `[[boxes]]` or the `[[rounds]]`, by name. One with no name is called by its number."""
    tables = _listed(document.get(key))
    if len(tables) > most:
        raise InputError(f"{len(tables):,} {key} are too many; the limit is {most:,}")
    names = []
    for number, table in enumerate(tables, 1):
        if not isinstance(table, Mapping):
            raise InputError(f"each of the {key} is a table that begins with [[{key}]], not {quoted(table)}")
        given = next((value for typed, value in table.items() if str(typed).casefold() == "name"), None)
        with within(f"{noun} {number}"):
            names.append(f"{noun} {number}" if given is None else _name(given, "name"))
    for name, count in Counter(map(str.casefold, names)).items():
        if count > 1:
            raise InputError(f"{count} {key} have the name {quoted(name)}; give each its own")
    return dict(zip(names, tables, strict=True))


def _table_sizes(players: int, most: int) -> tuple[int, ...]:
    """The fewest tables, as even as can be, the larger ones first."""
    tables = -(-players // most)
    size, larger = divmod(players, tables)
    if size < _SEATS.low:
        raise InputError(
            f"{players} players at tables of {most} leave one alone; set table_size = {most + 1}"
        )
    return (size + 1,) * larger + (size,) * (tables - larger)


def _sizes(table: Mapping[str, Any], table_size: int) -> tuple[int, ...]:
    players = _typed(table["players"], _PLAYERS) if "players" in table else None
    if "tables" not in table:
        if players is None:
            raise InputError("give its players, such as players = 11, or its tables, such as tables = [4, 3]")
        return _table_sizes(players, table_size)
    if not (isinstance(table["tables"], list | tuple) and table["tables"]):
        raise InputError(f"tables lists the players at each, such as [4, 3], not {quoted(table['tables'])}")
    sizes = tuple(_typed(size, _SEATS) for size in table["tables"])
    if players not in (None, _PLAYERS.check(sum(sizes))):
        raise InputError(f"its tables seat {sum(sizes)}, but players is {players}")
    return sizes


class _Reader:
    """Paths are relative to `folder`. Rounds that ask the same share their wishes, so a file is read once."""

    def __init__(self, folder: str, limits: Mapping[str, Any]) -> None:
        self._folder, self._limits, self._files = folder, limits, dict[str, None]()
        self._wishes: dict[tuple[int, object, str], Wish] = {}

    def plan(self, document: Mapping[str, Any]) -> Plan:
        if (version := document.get("format", FORMAT)) != FORMAT:
            raise InputError(f"it has format {quoted(version)}, and this release reads format {FORMAT}")
        top = _keyed(document, ("format", "title", "boxes", "rounds"), (*_SEATING, *_OPTIONS))
        shared, boxes, rounds = self._settings(top), [], []
        tiles = load_tiles(shared.get("tiles"))
        for name, table in _named_tables(top, "boxes", "Box", MAX_BOXES).items():
            with within(name):
                box = _keyed(table, ("name", "ketchup", "exclude"))
                listed = find_tiles(tile_text(box.get("exclude")), tiles)
                lost = frozenset(tiles[tile].name for tile in listed)
                boxes.append(Box(name, _typed(box.get("ketchup", False), Flag(noun="ketchup")), lost))
        for name, table in _named_tables(top, "rounds", "Round", MAX_ROUNDS).items():
            with within(name):
                rounds.append(self._round(name, table, shared))
        if not rounds:
            raise InputError("it has no [[rounds]]; `fcm-maps event --example` prints a plan")
        title = _name(top["title"], "title") if top.get("title", "") != "" else ""
        return Plan(title, shared.get("seed"), tuple(boxes), tuple(rounds), tuple(self._files))

    def _path(self, value: Any) -> Any:
        """A text that is no file's name is left alone: it may be a code or a rule."""
        if not isinstance(value, str | os.PathLike):
            return value
        path = os.path.join(self._folder, value)
        if not (os.path.exists(path) or _FILE_NAME.search(path)):
            return value
        if not os.path.exists(path):  # as typed on Windows, where TOML makes an escape of a backslash
            path = os.path.join(self._folder, os.fspath(value).translate(_SLASHES))
        self._files[path] = None
        return Path(path)

    def _read(self, value: Any, read: Callable[[Path], object]) -> Any:
        return value if (path := self._path(value)) is value else read(path)

    def _settings(self, table: Mapping[str, Any]) -> dict[str, Any]:
        settings = {key: _typed(table[key], kind) for key, (kind, _) in _SEATING.items() if key in table}
        for key in _OPTIONS.keys() & table.keys():
            value, option = table[key], _OPTIONS[key]
            if key == "rules":
                value = [self._read(each, RulesFile.read) for each in _listed(value)]
            elif key == "avoid":
                value = list(map(self._path, _listed(value)))
            elif key == "tiles":
                value = load_tiles(self._path(value))
            elif key == "layout":
                value = self._read(value, read_text)
            elif key == "seed":
                value = SEED.parse(str(value))  # a date will do
            elif isinstance(option.value, Whole | Flag):
                value = _typed(value, option.value)
            settings[key] = value
        return settings

    def _round(self, name: str, given: Mapping[str, Any], shared: Mapping[str, Any]) -> Round:
        table = _keyed(given, ("name", "players", "tables"), (*_SEATING, *_OPTIONS))
        own = self._settings(table)
        layers = {key: [*shared.get(key, ()), *own.get(key, ())] for key in _LAYERED}
        settings = {**shared, **own, **layers, "seed": 0}
        table_size, same_map, match = (settings.pop(key, default) for key, (_, default) in _SEATING.items())
        sizes = _sizes(table, table_size)
        wishes = {size: self._wish(size, settings) for size in dict.fromkeys(sizes)}
        return Round(name, sizes, same_map, match, wishes, own.get("seed"))

    def _wish(self, players: int, settings: Mapping[str, Any]) -> Wish:
        if (key := (players, settings.get("tiles"), repr(sorted(settings.items())))) not in self._wishes:
            rules = [{"fairness": USUAL_FAIRNESS}, *settings["rules"]]
            asked = checked("generate", {**settings, **self._limits, "players": players, "rules": rules})
            request, options = request_of(asked | {"differ": None}), rule_options(asked)
            free = sum(slot.tile is None for slot in request.problem.layout.slots)
            differ = -(-free // 2) if asked["differ"] is None else asked["differ"]
            self._wishes[key] = Wish(request, options, terms_fields(request.problem.rules, options), differ)
        return self._wishes[key]
