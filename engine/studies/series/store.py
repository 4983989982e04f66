"""The JSON form of a series: it holds its rules, tiles and layout, and names no other file.

A series is written in the oldest format that can say it: 1 is release 1.0.0's, and 2 is 1.1.0's. A release
refuses a later format, as it would extend the series without the settings that it does not know.
"""

import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, cast

from fcm_maps.core.errors import InputError, quoted, within
from fcm_maps.core.files import FilePath
from fcm_maps.core.plain import plain
from fcm_maps.core.ranges import Range
from fcm_maps.core.store import kind_stored, locked, path_text, read_json, saved_field, write_json
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import MAX_SERIES, checked, deal_options, saved
from fcm_maps.problem.problem import Problem, make_problem
from fcm_maps.rules.files import RulesFile, rules_file_text
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES
from fcm_maps.rules.presets import preset_of, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.rules.weights import FIRST_DEFAULTS, StartWeights
from fcm_maps.studies.series import parts
from fcm_maps.studies.series.parts import Band, SeriesEntry, SeriesSettings
from fcm_maps.tiles import TileError, add_tiles, official_tiles

KIND = "fcm-maps series"
FORMATS = (1, 2, 3)
_FIRST_RULES = {measure.name for measure in MEASURES[:14]}
_FIRST_MEASURES = {"houses", "drinks", *parts.FIRST_NAMES}
# Every file has these settings, and `fair`. The others are written only where they apply.
_FIRST_SETTINGS = {
    "layout": str,
    "include": list,
    "exclude": list,
    "ketchup": bool,
    "rules": dict,
    "tiles": dict,
}
_SECOND_SETTINGS = "fair", "among", "together", "apart", "avoid", "differ", "where"


def _rules_document(rules: Rules) -> tuple[dict[str, Any], bool]:
    """A rules file as JSON, and whether format 1 can say it."""
    whole = tomllib.loads(rules_file_text([rules]))
    sections = whole["players"][str(rules.players)]
    kept = _FIRST_RULES | {measure.name for measure, _ in rules.binding()}
    sections["rules"] = {name: limits for name, limits in sections["rules"].items() if name in kept}
    for weights in (plain(FIRST_DEFAULTS), {key: sections["starts"][key] for key in FIRST_DEFAULTS}):
        if StartWeights().updated(weights) == rules.starts:
            sections["starts"] = weights
            return whole, kept == _FIRST_RULES
    return whole, False


def _implied_preset(rules: Rules, ketchup: bool) -> str:
    return preset_of(rules, ketchup) or "balanced"


def _figures(entry: SeriesEntry) -> dict[str, Any]:
    return dict(zip(entry._fields[1:], entry[1:], strict=True)) | {"band": list(entry.band)}


def _fits_format_2(settings: SeriesSettings, table: Mapping[str, Any]) -> bool:
    """It has no measure after `fairness`, and no kinds, places or distances."""
    problem = settings.problem
    measures = {settings.measure, *(measure.name for measure, _ in problem.rules.binding())}
    lists = [*(text.partition("=")[0] for text in table.get("among", ())), *table.get("apart", ())]
    return (
        table.keys() <= {*_FIRST_SETTINGS, *_SECOND_SETTINGS}
        and all(MEASURE_INDEX.get(name, 0) <= MEASURE_INDEX["fairness"] for name in measures)
        and all(problem.tiles.find(word) is not None for text in lists for word in text.split(","))
    )


def document(settings: SeriesSettings, typical: float, entries: Sequence[SeriesEntry]) -> dict[str, Any]:
    problem = settings.problem
    custom = [problem.tiles[index] for index in problem.tiles.custom]
    rules, first_rules = _rules_document(problem.rules)
    table: dict[str, Any] = {
        "layout": str(problem.layout),
        "include": [],
        "exclude": [],
        **problem.saved_conditions(),
        "ketchup": settings.ketchup,
        "fair": None,
        "rules": rules,
        "tiles": {tile.name: {"grid": list(tile.grid), "houses": list(tile.houses)} for tile in custom},
    }
    table |= saved("series", settings.search) | ({"where": True} if settings.filtered else {})
    first = first_rules and settings.measure in _FIRST_MEASURES and table.keys() == {"fair", *_FIRST_SETTINGS}
    version = 1 if first else 2 if _fits_format_2(settings, table) else 3
    if settings.preset != _implied_preset(problem.rules, settings.ketchup):
        table["preset"] = settings.preset  # only a name for the rules, so any release may pass over it
    return {
        "kind": KIND,
        "format": version,
        "players": problem.rules.players,
        "measure": settings.measure,
        "typical": typical,
        "seed": settings.seed,
        "maps": [{"code": str(entry.map), **_figures(entry)} for entry in entries],
        "settings": table,
    }


def _read_settings(series: Mapping[str, Any]) -> SeriesSettings:
    table: dict[str, Any] = {"avoid": [], "where": False} | saved_field(series, "settings", dict)
    for key, kind in (_FIRST_SETTINGS | {"avoid": list, "where": bool}).items():
        saved_field(table, key, kind)
    tiles = add_tiles(official_tiles(), {"tiles": table["tiles"]}) if table["tiles"] else official_tiles()
    filtered, preset = table.pop("where"), table.pop("preset", None)
    table |= {key: saved_field(series, key, int) for key in ("players", "seed")}
    # As text, the library would take these for the names of other files.
    table |= {"tiles": tiles, "rules": RulesFile.from_document("rules", table["rules"])}
    table["avoid"] = tuple(Map.parse(str(code), tiles) for code in table["avoid"])
    table["fair"] = None if table.get("fair") is None else Range.parse(table["fair"])
    asked = checked("series", table, "saved")
    problem = make_problem(asked["players"], deal_options(asked))
    measure = saved_field(series, "measure", str)
    kept = parts.kept_for_the_search(asked)
    preset = preset or _implied_preset(problem.rules, asked["ketchup"])
    rules_for(problem.rules.players, preset=cast(Any, preset))  # refuses an unknown name
    ketchup, seed = asked["ketchup"], asked["seed"]
    return SeriesSettings(problem, ketchup, preset, parts.read_measure(measure), seed, kept, filtered)


def _read_entry(number: int, entry: object, problem: Problem) -> tuple[Map, Band]:
    """Values, weights and sums are not read: they follow from the codes."""
    with within(f"map {number}"):
        if not isinstance(entry, dict):
            raise InputError(f"expected an object, not {quoted(entry)}")
        board, layout = Map.parse(saved_field(entry, "code", str), problem.tiles), problem.layout
        if (board.rows, board.columns) != (layout.rows, layout.columns):
            raise InputError(f"it is not on the series' board of {layout.columns}×{layout.rows} tiles")
        return board, parts.read_band(saved_field(entry, "band", list))


def load(path: FilePath) -> tuple[SeriesSettings, float, tuple[Map, ...], tuple[Band, ...]]:
    name, found = path_text(path), read_json(path, "a saved series")
    if found.get("kind") != KIND:
        raise InputError(f"{name} is not a saved series")
    with within(name, TileError):
        if (version := saved_field(found, "format", int)) not in FORMATS:
            raise InputError(f"format {quoted(version)} is not one this version reads (it reads 1 to 3)")
        settings = _read_settings(found)
        typical = found.get("typical")
        entries = saved_field(found, "maps", list)
        if not (isinstance(typical, int | float) and 0 <= typical <= 10**6):
            raise InputError(f'"typical" must be a number from 0 up, not {quoted(typical)}')
        if not 1 <= len(entries) <= MAX_SERIES:
            raise InputError(f"a series has 1 to {MAX_SERIES:,} maps, not {len(entries):,}")
        pairs = [_read_entry(number, entry, settings.problem) for number, entry in enumerate(entries, 1)]
    return settings, float(typical), tuple(board for board, _ in pairs), tuple(band for _, band in pairs)


def _continues(series: Mapping[str, Any], path: str) -> bool:
    """Whether the file holds the beginning of `series`, so that replacing it loses no map."""
    if kind_stored(path) != "series":
        return False
    codes = [str(board) for board in load(path)[2]]
    return codes == [entry["code"] for entry in series["maps"][: len(codes)]]


def save(series: Mapping[str, Any], path: FilePath) -> None:
    name = path_text(path)
    taken = InputError(f"{name} already exists and is not the beginning of this series: choose another name")
    if os.path.isdir(name):
        raise taken
    with locked(name):
        if os.path.exists(name) and not _continues(series, name):
            raise taken
        write_json(name, series)
