"""The `stats` command."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import PICTURE_FORMATS, chosen_format, format_option
from fcm_maps.cli.options import table_options
from fcm_maps.cli.output import Output
from fcm_maps.core.errors import InputError, LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.problem.options import choose_seed, deal_options
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import THEMES, Theme

if TYPE_CHECKING:
    from fcm_maps.studies.stats.study import Stats, Tally

_FORMATS = ("text", "json", "toml")


@new_command(
    "fcm-maps stats -p 4",
    "fcm-maps stats -p 3 -n 10,000,000 --format json",
    "fcm-maps stats -p 4 --exclude G,P -o ideal.toml    # then: generate --rules ideal.toml",
    "fcm-maps stats -p 2 -o histograms.svg",
)
@table_options("stats")
@click.option("--all-players", is_flag=True, help="In place of -p: 2 to 5 players, and 6 with --ketchup.")
@click.option(
    "--theme",
    type=click.Choice(list(THEMES), case_sensitive=False),
    help="Derive this theme's ranges for the pool and board, as a rules file to lay over the rules in force.",
)
@format_option(*_FORMATS, default=None, help="toml is a rules file. [default: text, or by -o]")
@click.option(
    "-o",
    "--output",
    "path",
    metavar="FILE",
    help="Write to this file: .toml is a rules file of the ideal ranges, .json the numbers, "
    "and .svg, .png or .html the histograms.",
)
def command(
    asked: dict[str, Any], all_players: bool, theme: Theme | None, form: str | None, path: str | None
) -> None:
    """Deal random maps, whatever the rules say. Show each measure's histogram and quartiles and how
    often each rule holds, and derive ideal ranges for this pool and board."""
    form = chosen_format(form, path, _FORMATS + PICTURE_FORMATS) or ("toml" if theme else "text")
    if theme and form != "toml":
        raise InputError("--theme writes a rules file, so it goes with no other format")
    if all_players and (asked["players"] or asked["layout"] or form in PICTURE_FORMATS):
        raise InputError("--all-players goes with neither -p, --from nor a picture")

    from fcm_maps.problem.problem import make_problem
    from fcm_maps.studies.stats.study import Tally, theme_rules_file

    every = [count for count in PLAYER_COUNTS if count < 6 or asked["ketchup"]]
    counts = every if all_players else [asked["players"]]
    problems = [make_problem(count, deal_options(asked)) for count in counts]
    seed, stop = choose_seed(asked["seed"]), Stop(asked["time_limit"])
    tallies = [Tally(problem, seed, find_measures(asked["measures"])) for problem in problems]
    with Output(path) as output:
        note(f"seed: {seed}")
        if theme:
            output.write(theme_rules_file(theme, problems, seed, stop))
            return
        results, ending = _study(tallies, asked["deals"], stop)
        if results:
            output.write(_formatted(results, form, all_players))
        if ending:
            raise ending
    if form in ("toml", *PICTURE_FORMATS) and path not in (None, "-", "/dev/stdout"):
        with Output() as screen:
            screen.write(_formatted(results, "text", all_players))
    for stats in results:
        for tile in stats.shut_out:
            note(f"warning: the rules in force shut tile {tile} out of every {stats.players}-player map")


def _study(tallies: list[Tally], deals: int, stop: Stop) -> tuple[list[Stats], LimitReached | None]:
    from fcm_maps.studies.stats.study import completed

    with Progress("deals", deals * len(tallies)) as progress:
        try:
            for tally in tallies:
                for dealt in tally.deal(deals, stop):
                    progress.done += dealt
            return [completed(tally, stop) for tally in tallies], None
        except LimitReached as limit:
            ending = LimitReached(f"{limit}, after {progress.done:,} deals")
            return [tally.stats() for tally in tallies if tally.deals], ending


def _formatted(results: list[Stats], form: str, all_players: bool) -> str | bytes:
    from fcm_maps.studies.stats.report import picture_file, report
    from fcm_maps.studies.stats.study import ideal_rules_file

    if form == "text":
        return "\n".join(map(report, results))
    if form == "toml":
        return ideal_rules_file(results)
    if form == "json":
        documents = [stats.to_dict() for stats in results]
        return json.dumps(documents if all_players else documents[0], indent=2) + "\n"
    return picture_file(results[0], form)
