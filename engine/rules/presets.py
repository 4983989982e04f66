"""The presets, and the rules in force once files and single ranges are laid over one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack, cast

from fcm_maps.core.errors import InputError, did_you_mean, likely_or_all, quoted
from fcm_maps.core.files import FilePath
from fcm_maps.core.ranges import Range, RangeLike, split_setting
from fcm_maps.maps.grid import check_players, players_for
from fcm_maps.maps.map import Map, MapLike, as_map
from fcm_maps.maps.squares import SquareLike, read_starts
from fcm_maps.rules.files import BLANK_SIZES, RulesFile
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import TileSet

Theme = Literal["rich", "scarce", "islands", "quiet"]
THEMES: dict[Theme, str] = {
    "rich": "many houses and many drinks, as far as the tiles leave a choice",
    "scarce": "few houses and few drinks, as far as the tiles leave a choice",
    "islands": "many road systems",
    "quiet": "balanced, with little reach for a radio or an airplane, and no house without a drink",
}
PRESETS: dict[str, str] = {
    "balanced": "every measure in its ideal range",
    "random": "the rulebook's deal, with no rules",
    "intro": "all three drinks, and no other rule",
    "connected": "one road system, otherwise balanced",
} | {str(theme): meaning for theme, meaning in THEMES.items()}
PRESETS["lively"] = (
    "balanced, and after the draft every house is reached and every seat has a rival and a drink"
)
LIVELY = {  # each rule's range, and what is wrong with a map outside it
    "unreached_houses": ("0", "no seat reaches one of its houses"),
    "lone_seats": ("0", "a seat has no rival"),
    "seat_drinks": ("1..", "a seat can fetch no drink"),
}
_UNBALANCED = ("random", "intro")  # these drop the rules that the others build on

Preset = str  # a name, or several joined by commas
RuleSource = FilePath | Mapping[str, RangeLike | Mapping[str, object]] | Rules | RulesFile


class RuleOptions(TypedDict, total=False):
    """How a map is judged."""

    preset: Preset | Sequence[Preset]
    rules: RuleSource | Sequence[RuleSource] | None  # over the preset; later ones win
    ketchup: bool
    tiles: FilePath | TileSet | None
    at: str | Iterable[SquareLike] | None  # the first players' entrances, which the draft begins from


_Options = TypeVar("_Options", bound=RuleOptions)


def under_record(
    board: MapLike, players: int | None, options: _Options, keep_rules: bool = False
) -> tuple[MapLike, int | None, _Options]:
    """If the board is a `MapRecord`: its map, and what the caller states laid over what it does.

    A given preset replaces the record's rules, as it does when a file is read, unless told to `keep_rules`.
    """
    if not hasattr(board, "options"):
        return board, players, options
    held, _, own_players, own = cast(Any, board)
    kept = rule_sources(own) if keep_rules or not options.get("preset") else []
    layered = {**own, **options, "rules": [*kept, *rule_sources(options)]}
    return held, own_players if players is None else players, cast(_Options, layered)


def refuse_unknown(options: Mapping[str, object], kind: type = RuleOptions) -> None:
    for name in options:
        if name not in kind.__annotations__:
            raise InputError(f"unknown option {quoted(name)}{did_you_mean(name, kind.__annotations__)}")


def deals_ketchup(players: int, options: RuleOptions) -> bool:
    return players == 6 or bool(options.get("ketchup"))


@cache
def _shipped(name: str) -> RulesFile:
    import tomllib

    path = Path(__file__).with_name("data") / f"{name}.toml"
    return RulesFile.from_document(path.name, tomllib.loads(path.read_text("utf-8")))


@cache
def _one_preset(players: int, ketchup: bool, preset: str) -> Rules:
    balanced = _shipped("ketchup" if ketchup else "published").apply(Rules(players, BLANK_SIZES))
    if preset in THEMES:
        return _shipped(f"{preset}-ketchup" if ketchup else preset).apply(balanced)
    if preset == "lively":
        return balanced.with_ranges({name: limits for name, (limits, _) in LIVELY.items()})
    unruled = Rules(players, balanced.sizes)
    # The only road system serves the whole map, so no cap on one system can hold.
    per_system = {rule.name: ".." for rule in MEASURES if rule.per == "road_system"}
    return {
        "balanced": balanced,
        "random": unruled,
        "intro": unruled.with_ranges({"drinks_of_each_type": "1.."}),
        "connected": balanced.with_ranges({**per_system, "road_systems": 1}),
    }[preset]


@cache
def _changes(players: int, ketchup: bool, preset: str) -> dict[str, Range]:
    """The ranges in which a preset differs from `balanced`."""
    own, balanced = (_one_preset(players, ketchup, name).ranges for name in (preset, "balanced"))
    return {rule.name: new for rule, new, old in zip(MEASURES, own, balanced, strict=True) if new != old}


@lru_cache(maxsize=256)
def _preset_rules(players: int, ketchup: bool, names: tuple[str, ...]) -> Rules:
    rules = _one_preset(players, ketchup, names[0])
    for name in names[1:]:
        rules = rules.with_ranges(_changes(players, ketchup, name))
    return rules


def presets_in(options: RuleOptions) -> tuple[str, ...]:
    """In the order that they are laid on, each once. `balanced` is among them only if it is alone."""
    given = options.get("preset")
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given or "")
    names = re.findall(r"[^\s,;+]+", text.casefold())
    for place, name in enumerate(names):
        if name not in PRESETS:
            raise InputError(f"unknown preset {quoted(name)}{likely_or_all(name, PRESETS, 'presets')}")
        if place and name in _UNBALANCED:
            raise InputError(f"the preset {name} drops the rules before it, so it can only come first")
    last_first = dict.fromkeys(name for name in reversed(names) if name != "balanced")
    return tuple(reversed(last_first)) or ("balanced",)


def preset_name(options: RuleOptions) -> Preset:
    return ",".join(presets_in(options))


def is_unbalanced(options: RuleOptions) -> bool:
    """Whether the preset has none of the balanced ranges."""
    return presets_in(options)[0] in _UNBALANCED


def preset_to_record(options: RuleOptions) -> Preset | None:
    """`balanced` goes without saying, and random deals are made to be judged by other rules."""
    preset = preset_name(options)
    return None if preset in ("balanced", "random") else preset


def preset_of(rules: Rules, ketchup: bool) -> Preset | None:
    """The one with just these ranges. A saved series names its preset only if this would miss it."""
    ketchup = deals_ketchup(rules.players, {"ketchup": ketchup})
    alike = (name for name in PRESETS if _one_preset(rules.players, ketchup, name).ranges == rules.ranges)
    return next(alike, None)


def preset_remark(players: int, options: RuleOptions) -> str | None:
    """What to tell someone whose theme changes nothing."""
    ketchup = deals_ketchup(players, options)
    idle = [name for name in presets_in(options) if name in THEMES and not _changes(players, ketchup, name)]
    if not idle:
        return None
    return (
        f"{players} players use all the base tiles, which leaves no choice of houses or drinks: "
        f"{idle[0]} is the same as balanced, unless the Ketchup tiles are dealt too"
    )


def undone_presets(players: int, options: RuleOptions) -> Iterator[str]:
    """Says where a rules file allows what a named preset forbids. A range that it narrows is no news."""
    ketchup, names = deals_ketchup(players, options), presets_in(options)
    intended = rules = _preset_rules(players, ketchup, names)
    last_set_by: dict[str, object] = {}
    for source in rule_sources(options):
        before, rules = rules, _overlay(rules, source)
        last_set_by |= {rule.name: source for rule in MEASURES if rules[rule.name] != before[rule.name]}
    for name in names:
        for rule, limits in _changes(players, ketchup, name).items():
            file = last_set_by.get(rule)
            if isinstance(file, RulesFile) and limits == intended[rule] and not limits.covers(rules[rule]):
                yield f"{file.name} undoes the preset {name}: its {rule}={rules[rule]} replaces {limits}"


def rule_sources(options: RuleOptions) -> list[RuleSource]:
    given: Any = options.get("rules")
    sources = given if isinstance(given, list | tuple) else [given]
    return [source for source in sources if source is not None]


def rules_for(players: int, **options: Unpack[RuleOptions]) -> Rules:
    """The rules in force for a player count under these options."""
    refuse_unknown(options)
    players = check_players(players)
    rules = _preset_rules(players, deals_ketchup(players, options), presets_in(options))
    for source in rule_sources(options):
        rules = _overlay(rules, source)
    at = read_starts(options.get("at"), players) or read_starts(rules.at, players)
    return replace(rules, at=at) if at else rules


def map_and_rules(board: MapLike, players: int | None, options: RuleOptions) -> tuple[Map, Rules]:
    """The player count follows from a record, or from the board's size, unless given."""
    board, players, options = under_record(board, players, options)
    board = as_map(board, options.get("tiles"))
    return board, rules_for(players_for(board.rows, board.columns, players), **options)


def _overlay(rules: Rules, source: object) -> Rules:
    if isinstance(source, Rules):
        return replace(source, players=rules.players)
    if isinstance(source, Mapping):
        return rules.with_ranges(source)
    if (
        isinstance(source, str)
        and re.match(r"[\w -]+[=<>≤≥][^/\\]*$", source)
        and not source.endswith(".toml")
        and not os.path.exists(source)
    ):
        return rules.with_ranges(dict(map(split_setting, filter(str.strip, re.split("[,;]", source)))))
    if isinstance(source, str | os.PathLike):
        source = RulesFile.read(source)
    if isinstance(source, RulesFile):
        return source.apply(rules)
    raise InputError(
        f"rules must be a mapping, NAME=RANGE, a file's path or a Rules object, not {quoted(source)}"
    )
