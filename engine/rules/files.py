"""Rules files: sections for any player count, and `[players.N.…]` ones for one count."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fcm_maps.core.errors import InputError, did_you_mean, quoted, within
from fcm_maps.core.files import FilePath, read_toml
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.ruleset import Rules, Scale, Sizes

FORMAT = 1
_SECTIONS = ("rules", "sizes", "starts")
BLANK_SIZES = Sizes(*[Scale(0, 0, 0, 0)] * 3)


@dataclass(frozen=True)
class RulesFile:
    """A checked rules file. What it does not mention stays as it was."""

    name: str
    shared: Mapping[str, Any]
    by_players: Mapping[int, Mapping[str, Any]]

    @classmethod
    def read(cls, path: FilePath) -> RulesFile:
        return cls.from_document(os.fspath(path), read_toml(path))

    @classmethod
    def from_document(cls, name: str, document: Mapping[str, Any]) -> RulesFile:
        """Checks a parsed file. Messages begin with `name`."""
        shared = dict(document)
        with within(name):
            if (version := shared.pop("format", FORMAT)) != FORMAT:
                raise InputError(
                    f"format {quoted(version)} is not one this version reads (it reads {FORMAT})"
                )
            by_players = {
                _player_count(key): _table(f"players.{key}", sections)
                for key, sections in _table("players", shared.pop("players", {})).items()
            }
            _apply(Rules(0, BLANK_SIZES), shared)
            for players, sections in by_players.items():
                with within(f"[players.{players}]"):
                    _apply(Rules(0, BLANK_SIZES), sections)
        return cls(name, shared, by_players)

    def apply(self, rules: Rules) -> Rules:
        if self.by_players and not self.shared and rules.players not in self.by_players:
            counts = ", ".join(map(str, self.by_players))
            raise InputError(f"{self.name} has rules for {counts} players, but none for {rules.players}")
        return _apply(_apply(rules, self.shared), self.by_players.get(rules.players, {}))


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a section, like [{name}], not {quoted(value)}")
    return value


def _player_count(key: str) -> int:
    if key not in map(str, PLAYER_COUNTS):
        raise InputError(f"{quoted(key)} under [players] is no player count from 2 to 6")
    return int(key)


def _apply(rules: Rules, sections: Mapping[str, Any]) -> Rules:
    for name, content in sections.items():
        if name == "rules":
            rules = rules.with_ranges(_table(name, content))
        elif name == "sizes":
            scales = {key: _scale(key, value) for key, value in _table(name, content).items()}
            rules = replace(rules, sizes=rules.sizes._replace(**scales))
        elif name == "starts":
            rules = replace(rules, starts=rules.starts.updated(_table(name, content)))
        elif isinstance(content, dict):
            raise InputError(f"unknown section {quoted(name)}{did_you_mean(name, (*_SECTIONS, 'players'))}")
        else:  # a rule typed with no [rules] line above it
            rules = rules.with_ranges({name: content})
    return rules


def _scale(name: str, value: object) -> Scale:
    if name not in Sizes._fields:
        raise InputError(f"unknown size scale {quoted(name)}{did_you_mean(name, Sizes._fields)}")
    if not (
        isinstance(value, list)
        and len(value) == len(Scale._fields)
        and all(type(start) is int and 0 <= start <= 9999 for start in value)
        and value == sorted(value)
    ):
        raise InputError(f"sizes.{name} must be four rising whole numbers up to 9999, not {quoted(value)}")
    return Scale(*value)


def rules_file_text(all_rules: Iterable[Rules], comment: str = "", starts: bool = True) -> str:
    """A file that gives these rules back, whatever preset lies under it."""
    lines = [f"# {line}".rstrip() for line in comment.splitlines()]
    lines += ['# A range is inclusive: "4..6", "..2", "1..", one number, or ".." for no limit.']
    lines += [f"format = {FORMAT}"]
    for rules in all_rules:
        lines += ["", f"[players.{rules.players}.rules]"]
        for rule, limits in zip(MEASURES, rules.ranges, strict=True):
            setting = f'{rule.name} = "{limits}"'
            lines.append(f"{setting:<40} # {rule.meaning}")
        lines += ["", f"[players.{rules.players}.sizes]  # the smallest small, medium, large and huge"]
        lines += [f"{name} = {list(scale)}" for name, scale in rules.sizes._asdict().items()]
        if starts:
            lines += ["", f"[players.{rules.players}.starts]", *rules.starts.toml_lines()]
    return "\n".join(lines) + "\n"
