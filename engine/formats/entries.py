"""One map as a file, a link or a JSON object gives it, with what its record says about how to judge it."""

import contextlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

from fcm_maps.core.errors import InputError, did_you_mean, quoted
from fcm_maps.core.files import load_tiles
from fcm_maps.core.plain import plain
from fcm_maps.core.ranges import split_setting
from fcm_maps.maps.codes import link_parameters, split_label
from fcm_maps.maps.grid import PLAYER_COUNTS, check_players, players_for
from fcm_maps.maps.map import Map, MapLike, as_map
from fcm_maps.rules import presets
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES
from fcm_maps.rules.presets import RuleOptions, RuleSource
from fcm_maps.rules.ruleset import Rules, Sizes
from fcm_maps.rules.weights import StartWeights
from fcm_maps.tiles import TileError, TileSet, add_tiles, official_tiles
from fcm_maps.tiles.reader import with_custom

MAP_FIELDS = ("code", "map code", "map", "startingmap")  # the first that a record has holds its map
# The fields that say how a map is judged, and what a CSV cell holds where one does not apply.
TERMS = {"ketchup": False, "preset": None, "rules": None, "sizes": None, "weights": None, "at": None}
LABEL_FIELDS = ("label", "round", "table")  # an event's tables have the last two
READ_FIELDS = ("players", *TERMS, *LABEL_FIELDS)
AT_TABLE = ", table "  # in a label, between an event's round and the table's number
# A spreadsheet takes a cell that begins so for a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@]")
_SETTING_START = re.compile(r"[\s,;]+(?=[^\W\d]+\s*[=<>≤≥])")
_SQUARE = re.compile(r"(\d\d?)(?:\.0)?[,;] ?(\d\d?)(?:\.0)?")
_SQUARES = re.compile(rf"(?:[\s;\[(]*+{_SQUARE.pattern}[\s,\])]*+)++")

_SWITCH = {  # spreadsheets translate true and false
    **dict.fromkeys(("true", "yes", "y", "x", "on", "1", "wahr", "vrai", "verdadero", "waar"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "falsch", "faux", "falso", "onwaar"), False),
    **dict.fromkeys(("", "none", "-"), None),
}

_JSON_START = re.compile(r"[\s\[,\ufeff]*(?=\{)")
_BETWEEN_OBJECTS = re.compile(r"[\s\[\],\ufeff]*")


class MapRecord(NamedTuple):
    """A map of a file. `score(record)` judges it as it was made."""

    map: Map
    label: str | None
    players: int | None  # None leaves it to the board's size
    options: RuleOptions

    @property
    def rules(self) -> Rules:
        return presets.rules_for(players_for(self.map.rows, self.map.columns, self.players), **self.options)


@dataclass(frozen=True, eq=False)  # records that are alike share one, so identity groups them quickly
class Terms:
    """What a record states. None is silence."""

    players: int | None = None
    ketchup: bool | None = None
    preset: str | None = None
    rules: RuleSource | None = None
    tiles: TileSet | None = None
    at: tuple[tuple[int, int], ...] = ()

    def tiles_with(self, given: TileSet) -> TileSet:
        """The given tiles, and those of the record that have other names."""
        if self.tiles is None or not given.custom:
            return self.tiles or given
        own = [self.tiles[index] for index in self.tiles.custom if given.find(self.tiles[index].name) is None]
        return with_custom(tuple(map(astuple, [*(given[index] for index in given.custom), *own])))

    def under(self, players: int | None, options: RuleOptions) -> RuleOptions:
        """A given preset replaces the record's rules, and given rules are laid over them."""
        sources = presets.rule_sources(options)
        other_count = None not in (players, self.players) and players != self.players
        other_game = other_count or (options.get("ketchup") and not self.ketchup)
        # A series holds every range, derived for its own player count and pool.
        if self.rules and not (options.get("preset") or (other_game and isinstance(self.rules, RulesFile))):
            sources.insert(0, self.rules)
        merged: dict[str, Any] = {
            "preset": options.get("preset") or self.preset or "balanced",
            "rules": sources,
            "ketchup": bool(options.get("ketchup") or self.ketchup),
            "tiles": self.tiles_with(load_tiles(options.get("tiles"))),
        }
        at = options.get("at") or self.at
        return cast(RuleOptions, merged | {"at": at} if at else merged)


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


def terms_fields(rules: Rules, options: RuleOptions) -> dict[str, Any]:
    """What a record must state, as JSON, for a reader to judge its map by `rules`, which `options` gave."""
    preset, ketchup = options.get("preset") or "balanced", bool(options.get("ketchup"))
    usual = presets.rules_for(rules.players, preset=preset, ketchup=ketchup)

    def changed(names: Iterable[str], own: Iterable[Any], others: Iterable[Any]) -> dict[str, Any]:
        return {name: value for name, value, other in zip(names, own, others, strict=True) if value != other}

    weights = changed(vars(rules.starts), astuple(rules.starts), astuple(usual.starts))
    if "distance" in weights:  # which else would read as a list with no decay
        weights["decay"] = rules.starts.decay
    changes = {
        "rules": changed((measure.name for measure in MEASURES), rules.ranges, usual.ranges),
        "sizes": changed(rules.sizes._fields, map(list, rules.sizes), map(list, usual.sizes)),
        "weights": weights,
    }
    # Plain random deals are left for other rules to judge. With ranges of their own they need their preset.
    named = presets.preset_name(options) if any(changes.values()) else presets.preset_to_record(options)
    terms = {"ketchup": ketchup, "preset": named != "balanced" and named, **changes, "at": rules.at}
    return {name: plain(value) for name, value in terms.items() if value}


def field_text(value: object) -> str:
    """A field's JSON value as the text of a table's cell, such as `houses=7 drinks=4..` or `[1,6] [13,8]`."""
    if isinstance(value, dict):
        return " ".join(f"{name}={field_text(each).replace(' ', '')}" for name, each in value.items())
    if isinstance(value, list):
        if all(isinstance(each, int | float) for each in value):
            return json.dumps(value, separators=(",", ":"))
        return ("; " if isinstance(value[0], str) else " ").join(map(field_text, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _settings_in(text: str, names: Iterable[str]) -> list[str]:
    """Each NAME=VALUE of a cell. None if it names no such thing: a column of that name may be anyone's."""
    settings = _SETTING_START.split(text.strip())
    begun = (match[1] for each in settings[:5] if (match := re.match(r"(\w+)\s*[=<>≤≥]", each)))
    return settings if any(did_you_mean(name, names) for name in begun) else []


def _numbers_in(text: str, names: Iterable[str]) -> dict[str, Any]:
    try:
        return {name: json.loads(value) for name, value in map(split_setting, _settings_in(text, names))}
    except (ValueError, RecursionError):
        raise InputError(f"{quoted(text)} must give each name a number, or a list such as [1,2]") from None


@lru_cache(maxsize=256)
def _cell_terms(
    players: str, ketchup: str, preset: str, rules: str, sizes: str, weights: str, at: str
) -> Terms:
    ranges = tuple(_settings_in(rules, list(MEASURE_INDEX)))
    terms = terms_of(players, ketchup, preset.strip() or None, ranges)
    sections = {
        "sizes": _numbers_in(sizes, Sizes._fields),
        "starts": _numbers_in(weights, vars(StartWeights())),
    }
    if any(sections.values()):
        document = {"rules": terms.rules or {}, **sections}
        terms = replace(terms, rules=RulesFile.from_document("the record", document))
    if _SQUARES.fullmatch(at):
        terms = replace(terms, at=tuple((int(r), int(c)) for r, c in _SQUARE.findall(at)))
    elif re.match(r"\s*\[\d", at):
        raise InputError(f"at must list squares, such as [1,6] [13,8], not {quoted(at)}")
    return terms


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
        presets.rules_for(2, **terms.under(None, {}))  # refuses what is wrong with them
    return terms


def text_entry(line: int, text: str, terms: Terms = NO_TERMS, label: str | None = None) -> Entry:
    """Of a map that may follow a label, and may be a link to the web page or to a deck."""
    own_label, text = split_label(text)
    if link := link_parameters(text):
        named = dict(link)
        rules = tuple(value for name, value in link if name == "rule")
        ketchup = named.get("ketchup", "-") or "true"
        try:
            text = named["map"]
            terms = terms_of(named.get("players", ""), ketchup, named.get("preset"), rules)
        except InputError as error:
            return Entry(line, "", error=f"in the link: {error}")
    # Without its comment it can be read in bulk.
    return Entry(line, text if "\n" in text else text.partition(" #")[0], terms, label or own_label)


def record_terms(record: Mapping[str, object]) -> Terms:
    return _cell_terms(*[field_text(record[name]) if name in record else "" for name in ("players", *TERMS)])


def _record_label(record: Mapping[str, object]) -> str | None:
    label, round_name, table = (field_text(record.get(name)).strip() or None for name in LABEL_FIELDS)
    return label or (round_name and table and f"{round_name}{AT_TABLE}{table}")


def as_record(board: MapLike, players: int | None, options: RuleOptions, keep_rules: bool) -> MapRecord:
    """Any map as a record. The arguments are those of `under_record`."""
    presets.refuse_unknown(options)
    if players is not None:
        check_players(players)
    label = split_label(board)[0] if isinstance(board, str) else getattr(board, "label", None)
    board, players, options = presets.under_record(board, players, options, keep_rules)
    return MapRecord(as_map(board, options.get("tiles")), label, players, options)


def record_entry(line: int, text: str, record: Mapping[str, object], terms: Terms | None = None) -> Entry:
    """Of a table's row or a JSON object."""
    try:
        terms = terms or record_terms(record)
    except InputError as error:
        return Entry(line, "", error=str(error))
    label = _record_label(record) if "label" in record or "round" in record else None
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
        key = next((key for key in ("maps", "tables") if isinstance(record.get(key), list)), None)
        entries += _list_entries(line, record, key) if key else [_entry(line, record)]
    return entries


def _entry(line: int, record: Mapping[str, Any], terms: Terms | None = None) -> Entry:
    for name in ("startingMap", *MAP_FIELDS):
        if isinstance(text := record.get(name), str | list):
            return record_entry(line, text if isinstance(text, str) else json.dumps(text), record, terms)
    return Entry(line, "", error='the JSON object has no "code"')


def _list_entries(line: int, whole: Mapping[str, Any], key: str) -> list[Entry]:
    """Of a series' `maps` or an event's `tables`. What the whole states holds for each that does not say."""
    if key == "tables" and whole.get("format", 1) != 1:
        cause = f"the event is in format {quoted(whole['format'])}; this version reads 1"
        return [Entry(line, "", error=cause)]
    shared = {name: whole[name] for name in ("players", *TERMS) if name in whole}
    try:
        terms = _series_terms(whole) if whole.get("kind") == "fcm-maps series" else None
    except (InputError, TileError) as error:
        return [Entry(line, "", error=f"the series' settings: {error}")]
    records = (record if isinstance(record, dict) else {"code": record} for record in whole[key])
    return [_entry(line, shared | record, terms) for record in records]


def _series_terms(series: Mapping[str, Any]) -> Terms:
    settings = series.get("settings")
    if not (isinstance(settings, dict) and isinstance(settings.get("rules"), dict)):
        raise InputError("they hold no rules")
    players, ketchup = player_count(str(series.get("players"))), settings.get("ketchup") is True
    rules = RulesFile.from_document("rules", settings["rules"])
    implied = players and presets.preset_of(presets.rules_for(players, rules=rules, ketchup=ketchup), ketchup)
    return Terms(
        players=players,
        ketchup=ketchup,
        preset=str(settings.get("preset") or implied or "") or None,
        rules=rules,
        tiles=add_tiles(official_tiles(), {"tiles": settings["tiles"]}) if settings.get("tiles") else None,
    )
