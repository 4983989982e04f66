"""The group of commands, and the one place where errors become messages and exit codes."""

import sys
from pkgutil import resolve_name
from typing import Any, NoReturn

import click

from fcm_maps import __version__
from fcm_maps.cli.console import note
from fcm_maps.cli.output import ReaderGone
from fcm_maps.cli.process import BAD_INPUT, INTERRUPTED, LIMIT_REACHED, NOT_ENOUGH
from fcm_maps.core.errors import Cancelled, FcmMapsError, LimitReached, NotEnoughMaps, likely_or_all, quoted

# Where each is in `commands/`, to be imported only when it is run, and what it does.
COMMANDS = {
    "generate": ("search:generate", "Make distinct balanced maps."),
    "best": ("search:best", "Find the maps that go furthest in one measure."),
    "count": ("search:count", "Count the maps that meet the rules."),
    "score": ("given:score", "Measure maps and judge them by each rule."),
    "check": ("given:check", "Say by the exit code whether maps are balanced."),
    "repair": ("search:repair", "Balance a map with the fewest changes."),
    "rules": ("reference:rules", "Print the rules in force, as a file to edit."),
    "stats": ("studies:stats_command", "Measure random deals and derive ideal ranges."),
    "show": ("given:show", "Draw a map, or a set-up sheet to print."),
    "tiles": ("reference:tiles", "Show which tile has which letter."),
    "starts": ("play:starts", "Place and compare the first restaurants."),
    "routes": ("play:routes", "Find the best drink routes."),
    "series": ("studies:series_command", "Make a season of maps that evens out."),
    "event": ("event:command", "Make all the maps of a tournament from a plan."),
    "deck": ("studies:deck_command", "Write a page of fair maps for a phone."),
    "serve": ("serve:command", "Start the web page and the JSON API."),
    "compile": ("compile:command", "Compile every kernel now, so that nothing waits later."),
}

_EPILOG = """
Examples:
  fcm-maps generate -p 4
  fcm-maps generate -p 4 -n 100000 -o maps.txt
  fcm-maps score K3-C0-D2/G2-N0-M1/R3-F2-O1
  fcm-maps generate --help

Exit codes:
  0    done
  1    check: some map is not balanced
  2    bad input
  3    no such map exists, or fewer than asked for (those are written)
  4    the limit on time or tries came first (what was found is written)
  130  interrupted (what was found is written)
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = resolve_name(f"fcm_maps.cli.commands.{COMMANDS[cmd_name][0]}")
            command.name = cmd_name
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        hint = likely_or_all(cmd_name, COMMANDS, "commands")
        raise click.UsageError(f"unknown command {quoted(cmd_name)}{hint}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(_EPILOG)

    def main(self, *args: Any, **settings: Any) -> NoReturn:
        try:
            code = super().main(*args, **{**settings, "standalone_mode": False})
        except ReaderGone:
            code = 0
        except (click.Abort, Cancelled):
            code = INTERRUPTED
        except (NotEnoughMaps, LimitReached) as ending:
            note(str(ending))
            code = NOT_ENOUGH if isinstance(ending, NotEnoughMaps) else LIMIT_REACHED
        except (click.ClickException, FcmMapsError, OSError, MemoryError) as error:
            note(f"error: {_message(error)}")
            code = BAD_INPUT
        sys.exit(code if isinstance(code, int) else 0)


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    text = error.format_message() if isinstance(error, click.ClickException) else str(error)
    return " ".join(line.strip() for line in text.splitlines())


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="fcm-maps %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Balanced maps for Food Chain Magnate."""
    if context.invoked_subcommand is None:
        note(context.get_help())
        context.exit(BAD_INPUT)
