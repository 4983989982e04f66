"""The presets, and the rules in force once files and single ranges are laid over one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, cast

from fcm_maps.core.errors import InputError, did_you_mean, likely_or_all, quoted
from fcm_maps.core.files import FilePath
from fcm_maps.core.ranges import Range
from fcm_maps.maps.grid import check_players
from fcm_maps.maps.squares import SquareLike, read_starts
from fcm_maps.rules.files import BLANK_SIZES, RulesFile
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.ruleset import Rules

if TYPE_CHECKING:
    from fcm_maps.tiles import TileSet

Theme = Literal["rich", "scarce", "islands", "quiet"]
Preset = Literal["balanced", "random", "intro", "connected", Theme]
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

RuleSource = FilePath | Mapping[str, str | int | Range | Mapping[str, object]] | Rules | RulesFile


class RuleOptions(TypedDict, total=False):
    """How a map is judged."""

    preset: Preset
    rules: RuleSource | Sequence[RuleSource] | None  # over the preset; later ones win
    ketchup: bool
    tiles: FilePath | TileSet | None
    at: str | Iterable[SquareLike] | None  # the first players' entrances, which the draft begins from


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
def _preset_rules(players: int, ketchup: bool, preset: str) -> Rules:
    balanced = _shipped("ketchup" if ketchup else "published").apply(Rules(players, BLANK_SIZES))
    if preset in THEMES:
        return _shipped(f"{preset}-ketchup" if ketchup else preset).apply(balanced)
    unruled = Rules(players, balanced.sizes)
    # The only road system serves the whole map, so no cap on one system can hold.
    per_system = {rule.name: ".." for rule in MEASURES if rule.per == "road_system"}
    return {
        "balanced": balanced,
        "random": unruled,
        "intro": unruled.with_ranges({"drinks_of_each_type": "1.."}),
        "connected": balanced.with_ranges({**per_system, "road_systems": 1}),
    }[preset]


def _read_preset(options: RuleOptions) -> str:
    preset = str(options.get("preset") or "balanced").strip().casefold()
    if preset not in PRESETS:
        raise InputError(f"unknown preset {quoted(preset)}{likely_or_all(preset, PRESETS, 'presets')}")
    return preset


def preset_to_record(options: RuleOptions) -> str | None:
    """`balanced` goes without saying, and random deals are made to be judged by other rules."""
    preset = _read_preset(options)
    return None if preset in ("balanced", "random") else preset


def preset_of(rules: Rules, ketchup: bool) -> Preset | None:
    """The one with just these ranges. A saved series has its ranges, but not their name."""
    ketchup = deals_ketchup(rules.players, {"ketchup": ketchup})
    alike = (name for name in PRESETS if _preset_rules(rules.players, ketchup, name).ranges == rules.ranges)
    return cast(Preset | None, next(alike, None))


def preset_remark(players: int, options: RuleOptions) -> str | None:
    """What to tell someone whose theme changes nothing."""
    preset, ketchup = _read_preset(options), deals_ketchup(players, options)
    if preset not in THEMES or _preset_rules(players, ketchup, preset) != _preset_rules(
        players, ketchup, "balanced"
    ):
        return None
    return (
        f"{players} players use all the base tiles, which leaves no choice of houses or drinks: "
        f"{preset} is the same as balanced, unless the Ketchup tiles are dealt too"
    )


def rule_sources(options: RuleOptions) -> list[RuleSource]:
    given: Any = options.get("rules")
    sources = given if isinstance(given, list | tuple) else [given]
    return [source for source in sources if source is not None]


def rules_for(players: int, **options: Unpack[RuleOptions]) -> Rules:
    """The rules in force for a player count under these options."""
    refuse_unknown(options)
    players = check_players(players)
    rules = _preset_rules(players, deals_ketchup(players, options), _read_preset(options))
    for source in rule_sources(options):
        rules = _overlay(rules, source)
    at = read_starts(options.get("at"), players) or read_starts(rules.at, players)
    return replace(rules, at=at) if at else rules


def _overlay(rules: Rules, source: object) -> Rules:
    if isinstance(source, Rules):
        return replace(source, players=rules.players)
    if isinstance(source, Mapping):
        return rules.with_ranges(source)
    if isinstance(source, str | os.PathLike):
        source = RulesFile.read(source)
    if isinstance(source, RulesFile):
        return source.apply(rules)
    raise InputError(f"rules must be a mapping, a rules file's path or a Rules object, not {quoted(source)}")
