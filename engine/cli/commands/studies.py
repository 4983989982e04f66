"""The commands that work on many maps at once: `stats`, `series` and `deck`."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from fcm_maps.cli import formats
from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import FORMATS, PICTURE_FORMATS, chosen_format
from fcm_maps.cli.options import Typed, announce, recommend_lively, table_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful
from fcm_maps.core.errors import InputError, LimitReached
from fcm_maps.core.stop import Stop
from fcm_maps.core.store import json_text, locked
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import to_obg
from fcm_maps.problem.options import choose_seed, deal_options, options_of
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import THEMES, Theme
from fcm_maps.studies.series.parts import DEFAULT_MEASURE, read_measure, read_waypoints

if TYPE_CHECKING:
    from fcm_maps.studies.stats.study import Stats, Tally

_STATS_FORMATS = ("text", "json", "toml")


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
@formats.format_option(*_STATS_FORMATS, default=None, help="toml is a rules file. [default: text, or by -o]")
@formats.output_with(
    "Write to this file: .toml is a rules file of the ideal ranges, .json the numbers, "
    "and .svg, .png or .html the histograms."
)
def stats_command(
    asked: dict[str, Any], all_players: bool, theme: Theme | None, form: str | None, path: str | None
) -> None:
    """Deal random maps, whatever the rules say. Show each measure's histogram and quartiles and how
    often each rule holds, and derive ideal ranges for this pool and board."""
    form = chosen_format(form, path, _STATS_FORMATS + PICTURE_FORMATS) or ("toml" if theme else "text")
    if theme and form != "toml":
        raise InputError("--theme writes a rules file, so it goes with no other format")
    if all_players and (asked["players"] or asked["layout"] or form in PICTURE_FORMATS):
        raise InputError("--all-players goes with neither -p, --from nor a picture")

    from fcm_maps.problem.problem import make_problem
    from fcm_maps.studies.stats.report import formatted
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
            output.write(formatted(results, form, all_players))
        if ending:
            raise ending
    if form in ("toml", *PICTURE_FORMATS) and path not in (None, "-", "/dev/stdout"):
        with Output() as screen:
            screen.write(formatted(results, "text", all_players))
    for each in results:
        for tile in each.shut_out:
            note(f"warning: the rules in force shut tile {tile} out of every {each.players}-player map")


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


_FOR_A_SAVED_SERIES = ("file", "extend", "band", "save", "form", "path", "time_limit")
_COUNT = Typed(options_of("series")["count"].value)


@new_command(
    "fcm-maps series -p 4 -n 8 --save league.json",
    "fcm-maps series league.json --extend 4",
    "fcm-maps series league.json -o sheets.html",
    "fcm-maps series -p 3 -n 12 --measure drinks --band 0..1 --band 3..4 --band -1..0",
)
@click.argument("file", metavar="[SAVED.json]", required=False)
@table_options("series", time_limit="Give up after this many seconds, and exit 4.")
@click.option(
    "--measure",
    default=DEFAULT_MEASURE,
    show_default=True,
    metavar="NAME",
    help="What to even out: any measure of the whole map. room is house_sites, and reach is cart_links.",
)
@click.option(
    "--band",
    multiple=True,
    metavar="LOW..HIGH",
    help="Where to hold the sum, in the measure's units; 2 is short for -2..2. Repeat it for a band that "
    "moves. [default: the measure's standard deviation]",
)
@click.option("--save", metavar="FILE.json", help="Save the series as a new file, to show or extend later.")
@click.option("--extend", type=_COUNT, metavar="N", help="Add N maps to the saved series, and save it again.")
@formats.format_option(*formats.MAP_FORMATS, default=None, help="[default: text, or by -o]")
@formats.output_with("Write to this file: .html is a set-up sheet for each map, .svg or .png a picture.")
def series_command(
    file: str | None,
    asked: dict[str, Any],
    measure: str,
    band: tuple[str, ...],
    save: str | None,
    extend: int | None,
    form: str | None,
    path: str | None,
) -> None:
    """Make balanced maps for a league or a run of game nights, or show or extend a saved series.

    A map's weight is how far it is above or below the typical balanced map in one measure. While the
    running sum of weights is inside the band the next map is free; outside, it pulls the sum back.
    """
    bands, measure = read_waypoints(band), read_measure(measure)
    _check_usage(file, extend, band)
    _protect_files(save, path)
    chosen_format(form, path, tuple(FORMATS), 1 if file else asked["count"])  # fails before the search
    from fcm_maps.studies.series.series import Series, make_series, records_of

    target = save or (file if extend else None)
    stop = Stop(asked["time_limit"])
    # Held from the reading on, so that of two who extend at once the second extends the first's.
    with Output(path) as output, locked(target, stop) if target else contextlib.nullcontext():
        with Progress("the series"):
            if file is None:
                series = make_series(measure=measure, band=bands, **asked)
            else:
                series = Series.load(file)
                if extend:
                    series = series.extend(extend, band=bands, time_limit=asked["time_limit"])
        form = chosen_format(form, path, tuple(FORMATS), len(series.maps)) or "text"
        for board in series.maps if form == "obg" else ():
            to_obg(board)  # refuses a map that OBG cannot hold, before anything is saved
        if file is None:
            announce(series.seed, series.players, asked)
            recommend_lively(series.maps[0], series.rules, asked)
        if target:
            series.save(target)
            note(f"saved {target}")
        if form in ("text", "json"):  # these tell of the series as a whole
            output.write(json_text(series.to_dict()) if form == "json" else f"{series}\n")
        else:
            records = records_of(series)
            formats.Writer(output, form, records.csv_header()).write(records)


def _check_usage(file: str | None, extend: int | None, band: tuple[str, ...]) -> None:
    if file is None:
        if extend:
            raise InputError("--extend needs a saved series: fcm-maps series SAVED.json --extend N")
        return
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name not in _FOR_A_SAVED_SERIES:
            hint = "--extend N adds maps" if option.name == "count" else "it keeps its own settings"
            raise InputError(f"{option.opts[0]} does not go with a saved series: {hint}")
    if band and not extend:
        raise InputError("--band is for new maps: with a saved series it needs --extend N")


def _protect_files(save: str | None, path: str | None) -> None:
    if save is not None and os.path.exists(save):
        raise InputError(f"--save: {save} already exists; choose another name, or remove it first")
    if save is not None and path and os.path.realpath(save) == os.path.realpath(path):
        raise InputError(f"--save and -o both name {save}")


@new_command(
    "fcm-maps deck -o maps.html",
    "fcm-maps deck -p 4 -n 200 --rule houses_without_drinks=0 --title 'Club night' -o club.html",
)
@click.option("-o", "--output", "path", metavar="FILE.html", required=True, help="The page to write.")
@click.option("--title", metavar="TEXT", help="The page's heading.")
@table_options(
    "deck",
    differ="The fewest cells in which any two maps differ. [default: half]",
    time_limit="Search for this long at most, in all. [default: 30 s for each player count and pool]",
)
def deck_command(path: str, title: str | None, asked: dict[str, Any]) -> None:
    """Write a page of fair and lively maps that works on a phone, with no server and no network.

    It holds maps for every player count, with and without Ketchup. -p keeps one count, and --ketchup
    that pool alone. With a preset, a rule, a layout or a condition on tiles, the maps meet just those.

    If some count has fewer maps than were asked for, the deck is still written, and the exit code is 3
    or 4.
    """
    if path != "-" and not path.casefold().endswith((".html", ".htm")):
        raise InputError("-o: a deck is a web page, so its name must end in .html")
    if click.get_current_context().get_parameter_source("preset") is ParameterSource.DEFAULT:
        del asked["preset"]  # the plain deck is lively, and `--preset balanced` is not
    seed = asked["seed"] = choose_seed(asked["seed"])
    with Output(path) as output, Progress("piles") as bar, graceful() as cancel:
        from fcm_maps.deck.make import make_deck

        def progress(done: int, total: int) -> None:
            bar.count(done, total)
            if not done:
                note(f"seed: {seed}")

        deck = make_deck(title=title, cancel=cancel, progress=progress, **asked)
        page = deck.html().encode()
        output.write(page)
        note(f"maps in the deck: {sum(len(pile.maps) for pile in deck.piles):,}, in {len(page) / 1e6:.2f} MB")
        if deck.ending:
            raise deck.ending
