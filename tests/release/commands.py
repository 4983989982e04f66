"""Describes the commands: their flags, and the columns and fields that they write."""

import json

import click
from click.testing import CliRunner

from tests.conftest import group as cli
from tests.release.compare import DEMANDS, shape, unordered
from tests.release.library import BOARD, TILES

_REPAIR = f"repair {BOARD} --preset random --exclude K"
_TABLES = {
    "generate": "generate -p 2 --seed 1 --preset random",
    "score": f"score {BOARD} --rule houses=7..",
    "check": f"check {BOARD} --rule houses=7..",
    "check --fair": f"check {BOARD} --fair",
    "repair": _REPAIR,
    "best": "best -p 2 --seed 1 --preset random --maximize houses",
    "generate --fair": "generate -p 2 --seed 1 --preset quiet --ketchup --fair --measure all",
    "score --measure": f"score {BOARD} --preset islands --ketchup --measure all",
}
_REPORTS = {
    "stats": "stats -p 2 -n 2000 --seed 1",
    "stats --all-players": "stats --all-players -n 500 --seed 1",
    "starts": f"starts {BOARD}",
    "starts --draft": f"starts {BOARD} --draft",
    "starts --at": f"starts {BOARD} --at 11,5 --at 6,1",
    "starts --spots": f"starts {BOARD} --spots --at 6,1",
    "stats --measure": "stats -p 2 -n 2000 --seed 1 --measure beer",
    "count": "count --from K3-C0-D2/G2-N0-M1/R3-F2-_ --preset random",
    "tiles": "tiles A,K,X",
    "routes": f"routes {BOARD}",
    "routes --order": f"routes {BOARD} --order beer=1",
}


def run(*words, stdin=None):
    """What the command prints. Exit 1 is a verdict on a map, and no failure."""
    done = CliRunner().invoke(cli, list(map(str, words)), input=stdin, catch_exceptions=False)
    assert done.exit_code in (0, 1), done.stderr
    return done.stdout


def _parameter(parameter):
    facts = parameter.to_info_dict()
    described = {
        "choices": unordered(getattr(parameter.type, "choices", ())),
        "stands alone": bool(facts.get("is_flag")),
    }
    if parameter.multiple or parameter.nargs == -1:
        described["repeats"] = True
    if isinstance(facts["default"], str | int | float):
        described["default"] = facts["default"]
    return described


def _command(command):
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    return {
        "arguments": [_parameter(argument) for argument in arguments],
        "flags": {
            flag: _parameter(option) for option in options for flag in (*option.opts, *option.secondary_opts)
        },
        DEMANDS: [option.opts[-1] for option in options if option.required]
        + [f"argument {index}" for index, argument in enumerate(arguments) if argument.required],
    }


def flags():
    context = click.Context(cli)
    commands = {name: cli.get_command(context, name) for name in cli.list_commands(context)}
    return {name: _command(command) for name, command in {"fcm-maps": cli, **commands}.items()}


def columns():
    """Where a later measure adds a column in the middle, only the names are held, and not their order."""
    lines = {name: line.split() for name, line in _TABLES.items()}
    lines["series"] = ["series", TILES.with_name("series-room.json")]
    found = {name: run(*words, "--format", "csv").splitlines()[0].split(",") for name, words in lines.items()}
    return {name: unordered(row) if "all" in lines[name] else row for name, row in found.items()}


def fields():
    lines = {name: line.split() for name, line in (_TABLES | _REPORTS).items()}
    lines["series"] = ["series", TILES.with_name("series-custom.json")]
    lines["series, format 2"] = ["series", TILES.parent.with_name("1.1.0") / "series-conditions.json"]
    found = {name: shape(json.loads(run(*words, "--format", "json"))) for name, words in lines.items()}
    for name in _TABLES:
        found[f"{name}, jsonl"] = shape(json.loads(run(*lines[name], "--format", "jsonl")))
    return found
