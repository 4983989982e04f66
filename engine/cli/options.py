"""Makes click's options from the table of options, and hands a command their values as keywords."""

import contextlib
import functools
import os
from typing import Any

import click

from fcm_maps.cli.command import Decorator, Function
from fcm_maps.cli.console import note
from fcm_maps.cli.output import protect
from fcm_maps.core.errors import InputError
from fcm_maps.core.files import load_tiles
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import Command, Option, options_of, rule_options
from fcm_maps.problem.values import Choice, Value
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.presets import RuleOptions, preset_remark, presets_in, rule_sources, undone_presets
from fcm_maps.rules.ruleset import Rules

# What only the command line can take, as it may read files.
_MORE_HELP = {
    "rules": "A rules file, as the command `rules` writes.",
    "layout": "A file or a link will do too.",
    "avoid": "Any file of maps, or a code.",
}


class Typed(click.ParamType):  # type: ignore[type-arg]  # generic only in the newest click
    """A type of value from the table, for click. It raises `InputError`, as the library would."""

    def __init__(self, value: Value) -> None:
        self._value, self.name = value, value.metavar

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._value.parse(value.strip()) if isinstance(value, str) else value
        except InputError as error:
            raise InputError(f"{param.opts[0]}: {error}" if param else str(error)) from None

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name


def _for_click(option: Option, help: str | None = None) -> Decorator:
    settings: dict[str, Any] = {}
    words = [help or option.help, _MORE_HELP.get(option.name), "Repeatable." * option.repeats]
    if option.value.shape == "flag":
        settings["is_flag"] = True
    elif isinstance(option.value, Choice):
        settings["type"] = click.Choice(option.value.names, case_sensitive=False)
    else:
        settings |= {"type": Typed(option.value), "multiple": option.repeats}
    if option.default:
        settings |= {"default": option.default, "show_default": True}
    return click.option(*option.flags, option.name, help=" ".join(filter(None, words)), **settings)


def _keywords(typed: dict[str, Any], rewrites_rules: bool) -> dict[str, Any]:
    """Reads the files that the options name, once, as they may be pipes. `-o` may then not replace them."""
    for path in () if rewrites_rules else typed["rules"]:
        protect(path, "its rules")
    for path in typed.get("avoid", ()):
        protect(path)
    protect(typed["tiles"] or "", "its tiles")
    last = {name: limits for rule in typed["rule"] for name, limits in rule.items()}
    for name, limits in (each for rule in typed["rule"] for each in rule.items() if each not in last.items()):
        note(f"note: a rule takes one range, so {name}={last[name]} replaces {limits}")
    typed["rules"] = [*map(RulesFile.read, typed["rules"]), *typed.pop("rule")]
    typed["tiles"] = load_tiles(typed["tiles"])
    if "at" in typed:
        typed["at"] = typed["at"] or None
    if (layout := typed.get("layout")) and ("map=" in layout or os.path.isfile(layout)):
        from fcm_maps.cli.sources import as_typed, layout_entry

        entry = layout_entry(layout, typed["tiles"])
        stated = entry.terms.under(typed["players"], as_typed(rule_options(typed)))
        typed |= {"layout": entry.text, **stated}
        typed["players"] = typed["players"] or entry.terms.players
    _name_undone_presets(typed["players"], rule_options(typed))
    return typed


def _name_undone_presets(players: int | None, options: RuleOptions) -> None:
    """With no player count given, it goes by the first for which there is something to say."""
    if not any(isinstance(source, RulesFile) for source in rule_sources(options)):
        return
    for count in [players] if players else PLAYER_COUNTS:
        with contextlib.suppress(InputError):  # a file need not cover every count
            if remarks := list(undone_presets(count, options)):
                note(f"note: {'' if players else f'for {count} players, '}{'; '.join(remarks)}")
                return


def table_options(command: Command, rewrites_rules: bool = False, **helps: str) -> Decorator:
    """All that the table gives a command, passed as `asked`: the keywords of its Python function.

    `helps` words some options for this command. One that `rewrites_rules` judges for itself whether -o may
    replace a file of --rules.
    """
    options = options_of(command, "cli")

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def with_options(**values: Any) -> Any:
            typed = {name: values.pop(name) for name in options}
            return function(asked=_keywords(typed, rewrites_rules), **values)

        decorated: Function = with_options
        for option in reversed(list(options.values())):
            decorated = _for_click(option, helps.get(option.name))(decorated)
        return decorated

    return decorate


def option(name: str, help: str | None = None) -> Decorator:
    """One of `generate`'s options, for a command that has no more use for the table."""
    return _for_click(options_of("generate", "cli")[name], help)


def announce(seed: int, players: int, asked: dict[str, Any]) -> None:
    """What a person needs to know before a search."""
    note(f"seed: {seed}")
    if remark := preset_remark(players, rule_options(asked)):
        note(f"note: {remark}")


def recommend_lively(board: Map, rules: Rules, asked: dict[str, Any]) -> None:
    """For the first map of a search for fairness, which is most easily had by keeping the players apart."""
    if not (asked["fair"] or asked.get("maximize") == "fairness"):
        return
    from fcm_maps.problem.problem import why_not_lively

    if faults := why_not_lively(board, rules):
        names = dict.fromkeys([*presets_in(rule_options(asked)), "lively"])
        preset = ",".join(name for name in names if name != "balanced")
        note(f"note: the first map is not lively: {', and '.join(faults)}; try --preset {preset}")


map_argument = click.argument("board", metavar="MAP", required=False)
