"""One map as a file, a link or a JSON object gives it, with what its record says about how to judge it."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Any, NamedTuple, cast

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import load_tiles
from fcm_maps.core.ranges import split_setting
from fcm_maps.maps.codes import link_parameters, split_label
from fcm_maps.maps.grid import PLAYER_COUNTS, players_for
from fcm_maps.maps.map import Map
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.presets import RuleOptions, RuleSource, preset_of, rule_sources, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import TileError, TileSet, add_tiles, official_tiles
from fcm_maps.tiles.reader import with_custom

MAP_FIELDS = ("code", "map code", "map", "startingmap")  # the first that a record has holds its map
# The fields that say how a map is judged, and what a CSV cell holds where one does not apply.
TERMS = {"ketchup": False, "preset": None}
READ_FIELDS = ("players", *TERMS, "label")

_SWITCH = {  # spreadsheets translate true and false
    **dict.fromkeys(("true", "yes", "y", "x", "on", "1", "wahr", "vrai", "verdadero", "waar"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "falsch", "faux", "falso", "onwaar"), False),
    **dict.fromkeys(("", "none", "-"), None),
}

_JSON_START = re.compile(r"[\s\[,\ufeff]*(?=\{)")
_BETWEEN_OBJECTS = re.compile(r"[\s\[\],\ufeff]*")


class MapRecord(NamedTuple):
    """A map of a file. `score(record.map, record.players, **record.options)` judges it as it was made."""

    map: Map
    label: str | None
    players: int | None  # None leaves it to the board's size
    options: RuleOptions

    @property
    def rules(self) -> Rules:
        return rules_for(players_for(self.map.rows, self.map.columns, self.players), **self.options)


@dataclass(frozen=True, eq=False)  # records that are alike share one, so identity groups them quickly
class Terms:
    """What a record states. None is silence."""

    players: int | None = None
    ketchup: bool | None = None
    preset: str | None = None
    rules: RuleSource | None = None
    tiles: TileSet | None = None

    def tiles_with(self, given: TileSet) -> TileSet:
        """The given tiles, and those of the record that have other names."""
        if self.tiles is None or not given.custom:
            return self.tiles or given
        own = [self.tiles[index] for index in self.tiles.custom if given.find(self.tiles[index].name) is None]
        return with_custom(tuple(map(astuple, [*(given[index] for index in given.custom), *own])))

    def under(self, players: int | None, options: RuleOptions) -> RuleOptions:
        """A given preset replaces the record's rules, and given rules are laid over them."""
        sources = rule_sources(options)
        other_game = players not in (None, self.players) or (options.get("ketchup") and not self.ketchup)
        # A series holds every range, derived for its own player count and pool.
        if self.rules and not (options.get("preset") or (other_game and isinstance(self.rules, RulesFile))):
            sources.insert(0, self.rules)
        merged: dict[str, Any] = {
            "preset": options.get("preset") or self.preset or "balanced",
            "rules": sources,
            "ketchup": bool(options.get("ketchup") or self.ketchup),
            "tiles": self.tiles_with(load_tiles(options.get("tiles"))),
        }
        return cast(RuleOptions, merged)


NO_TERMS = Terms()


class Entry(NamedTuple):
    """The text of one map, or why its line gave none."""

    line: int
    text: str
    terms: Terms = NO_TERMS
    label: str | None = None
    error: str | None = None

    def map(self, tiles: TileSet) -> Map:
        if self.error:
            raise InputError(self.error)
        return Map.parse(self.text, self.terms.tiles_with(tiles))

    def record(self, players: int | None, options: RuleOptions) -> MapRecord:
        board = self.map(load_tiles(options.get("tiles")))
        return MapRecord(board, self.label, players or self.terms.players, self.terms.under(players, options))


def player_count(text: str) -> int | None:
    """None for anything else, as a column of that name may well hold the players' names."""
    with contextlib.suppress(ValueError):
        if float(text) in PLAYER_COUNTS:
            return int(float(text))
    return None


@lru_cache(maxsize=256)
def terms_of(players: str, ketchup: str, preset: str | None = None, rules: tuple[str, ...] = ()) -> Terms:
    if (switch := ketchup.strip().casefold()) not in _SWITCH:
        raise InputError(f"ketchup must be true or false, not {quoted(ketchup)}")
    # The plus of a link's `4+` arrives as a space.
    ranges: dict[str, str] = {}
    for name, limits in (split_setting(re.sub(r"(?<=\d) $", "+", rule)) for rule in rules):
        if ranges.setdefault(name, limits) != limits:
            raise InputError(f"rule {quoted(name)} is given twice")
    terms = Terms(player_count(players), _SWITCH[switch], preset, ranges or None)
    if preset or ranges:
        rules_for(2, **terms.under(None, {}))  # refuses what is wrong with them
    return terms


def text_entry(line: int, text: str, terms: Terms = NO_TERMS, label: str | None = None) -> Entry:
    """Of a map that may follow a label, and may be a link to the web page or to a deck."""
    own_label, text = split_label(text)
    if link := link_parameters(text):
        named = dict(link)
        rules = tuple(value for name, value in link if name == "rule")
        ketchup = named.get("ketchup", "-") or "true"
        try:
            text, terms = (
                named["map"],
                terms_of(named.get("players", ""), ketchup, named.get("preset"), rules),
            )
        except InputError as error:
            return Entry(line, "", error=f"in the link: {error}")
    # Without its comment it can be read in bulk.
    return Entry(line, text if "\n" in text else text.partition(" #")[0], terms, label or own_label)


def record_terms(record: Mapping[str, object]) -> Terms:
    preset = str(record.get("preset") or "").strip() or None
    return terms_of(str(record.get("players")), str(record.get("ketchup")), preset)


def record_entry(line: int, text: str, record: Mapping[str, object], terms: Terms | None = None) -> Entry:
    """Of a table's row or a JSON object."""
    try:
        terms = terms or record_terms(record)
    except InputError as error:
        return Entry(line, "", error=str(error))
    label = None if record.get("label") is None else str(record["label"]).strip() or None
    return text_entry(line, text, terms, label) if ":" in text else Entry(line, text, terms, label)


def is_json(text: str) -> bool:
    """Whether it is an object, or an array of them."""
    return _JSON_START.match(text) is not None


def json_entries(text: str, line: int, fields: set[str]) -> list[Entry]:
    """The maps in a run of JSON objects that begins on this line. Their keys are added to `fields`."""
    entries: list[Entry] = []
    start = end = 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if text.startswith("{\\rtf", start):  # as TextEdit saves by default
                return [Entry(line, "", error="the file is rich text; save it as plain text")]
            cause = getattr(error, "msg", "it is too large or too deep").removesuffix(" at")
            return [*entries, Entry(line, "", error=f"not valid JSON: {cause[0].lower()}{cause[1:]}")]
        record = value if isinstance(value, dict) else {"code": value}
        if len(fields) < 1000:
            fields.update(record)
        entries += (
            _list_entries(line, record) if isinstance(record.get("maps"), list) else [_entry(line, record)]
        )
    return entries


def _entry(line: int, record: Mapping[str, Any], terms: Terms | None = None) -> Entry:
    for name in ("startingMap", *MAP_FIELDS):
        if isinstance(text := record.get(name), str | list):
            return record_entry(line, text if isinstance(text, str) else json.dumps(text), record, terms)
    return Entry(line, "", error='the JSON object has no "code"')


def _list_entries(line: int, whole: Mapping[str, Any]) -> list[Entry]:
    """Of an object with `maps`, such as a series. What it states holds for each map that does not say."""
    shared = {name: whole.get(name) for name in ("players", "ketchup", "preset")}
    try:
        terms = _series_terms(whole) if whole.get("kind") == "fcm-maps series" else None
    except (InputError, TileError) as error:
        return [Entry(line, "", error=f"the series' settings: {error}")]
    records = (record if isinstance(record, dict) else {"code": record} for record in whole["maps"])
    return [_entry(line, shared | record, terms) for record in records]


def _series_terms(series: Mapping[str, Any]) -> Terms:
    settings = series.get("settings")
    if not (isinstance(settings, dict) and isinstance(settings.get("rules"), dict)):
        raise InputError("they hold no rules")
    players, ketchup = player_count(str(series.get("players"))), settings.get("ketchup") is True
    rules = RulesFile.from_document("rules", settings["rules"])
    return Terms(
        players=players,
        ketchup=ketchup,
        preset=preset_of(rules_for(players, rules=rules, ketchup=ketchup), ketchup) if players else None,
        rules=rules,
        tiles=add_tiles(official_tiles(), {"tiles": settings["tiles"]}) if settings.get("tiles") else None,
    )
