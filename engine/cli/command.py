'''Makes a command. Each has a line in `group.py`, and looks like this:

    @new_command("fcm-maps show MAP -o map.svg")        # the examples that end its --help
    @map_argument                                       # board: str | None
    @table_options("judge")                             # asked: dict[str, Any]
    @output_option                                      # path: str | None
    def show(board: str | None, asked: dict[str, Any], path: str | None) -> None:
        """Its help."""
        from fcm_maps.scoring.evaluate import score     # heavy imports only in here

        record = one_record(board, asked["players"], rule_options(asked))
        with Output(path) as output:
            output.line(str(score(record)))

A command lets the library's errors pass: the group turns them into messages and exit codes.
'''

import copy
import re
from collections.abc import Callable
from typing import Any

import click

from fcm_maps.cli.console import note
from fcm_maps.core.errors import quoted
from fcm_maps.problem.values import DEFAULT_BAND
from fcm_maps.rules.measures import MEASURES

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

_BAND = r"(?i)(?!-$)(?:[\d.…%–—−+<>=≤≥ -]|to)+"
_SPACED_RANGE = r"(?i)--(?:rule|among|fair|band)\0[^\0]*[\d%]\0(?:to|[-–]|\.\.)\0-?\d[\d.]*%?"


def _with_ranges_joined(args: list[str]) -> list[str]:
    """Typed with no quotes, `--rule houses=4 to 6` arrives in pieces."""
    joined: list[str] = []
    for word in args:
        joined.append(word)
        if len(joined) > 3 and re.fullmatch(_SPACED_RANGE, "\0".join(joined[-4:])):
            joined[-3:] = [" ".join(joined[-3:])]
    return joined


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Spells out for click what it cannot tell by itself."""
        args = _with_ranges_joined(args)
        plain: list[str] = []
        for index, word in enumerate(args):
            if word == "--":
                plain += args[index:]
                break
            if word == "--fair" and not re.fullmatch(_BAND, "".join(args[index + 1 :][:1])):
                word = f"--fair={DEFAULT_BAND}"  # what follows is no band
            elif re.match(r"-\d+\s*,", word):
                word = f" {word}"  # no option: an OnlineBoardGamers list that begins with a hole
            elif plain[-2:-1] == ["--at"] and re.fullmatch(r"\d+, ?\d+", word):
                plain.append("--at")
            plain.append(word)
        rest = super().parse_args(ctx, list(plain))
        if not ctx.resilient_parsing:
            self._name_dropped_values(ctx, plain)
        return rest

    def _name_dropped_values(self, ctx: click.Context, args: list[str]) -> None:
        """Click keeps an option's last value. A second reading, in which all repeat, finds the others."""
        options = [copy.copy(param) for param in self.params if isinstance(param, click.Option)]
        single = [option for option in options if not (option.multiple or option.is_flag)]
        for option in single:
            option.multiple = True
        reader = click.Command(None, params=[*options, click.Argument(["_words"], nargs=-1)])
        given = reader.make_parser(ctx).parse_args(args)[0]
        for option in single:
            *earlier, last = given.get(option.name or "") or [""]
            if dropped := [quoted(value) for value in dict.fromkeys(earlier) if value != last]:
                flag = max(option.opts, key=len)
                hint = "; to combine presets, join them with commas" if flag == "--preset" else ""
                note(f"note: {flag} takes one value, so {quoted(last)} replaces {', '.join(dropped)}{hint}")

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if any(param.name == "rule" for param in self.params):
            with formatter.section("Rules"):
                formatter.write_dl([(rule.name, rule.meaning) for rule in MEASURES])
        formatter.dedent()  # in line with the other headings
        super().format_epilog(ctx, formatter)
        formatter.indent()


def new_command(*examples: str, epilog: str = "") -> Callable[[Function], click.Command]:
    """Makes a command whose help ends with these example lines."""
    lines = "".join(f"  {example}\n" for example in examples)
    return click.command(cls=_Command, epilog=f"{epilog}\n\n\b\nExamples:\n{lines}".lstrip("\n"))
