"""The `series` command."""

import contextlib
import os
from typing import Any

import click
from click.core import ParameterSource

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import FORMATS, MAP_FORMATS, Writer, chosen_format, format_option
from fcm_maps.cli.options import Typed, announce, recommend_lively, table_options
from fcm_maps.cli.output import Output
from fcm_maps.core.errors import InputError
from fcm_maps.problem.options import options_of
from fcm_maps.studies.series.settings import DEFAULT_MEASURE, read_measure, read_waypoints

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
@format_option(*MAP_FORMATS, default=None, help="[default: text, or by -o]")
@click.option(
    "-o",
    "--output",
    "path",
    metavar="FILE",
    help="Write to this file: .html is a set-up sheet for each map, .svg or .png a picture.",
)
def command(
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

    from fcm_maps.core.store import PATIENCE, json_text, locked
    from fcm_maps.maps.map import to_obg
    from fcm_maps.studies.series.series import Series, make_series, records_of

    target = save or (file if extend else None)
    patience = min(PATIENCE, asked["time_limit"] or PATIENCE)
    # Held from the reading on, so that of two who extend at once the second extends the first's.
    with Output(path) as output, locked(target, patience) if target else contextlib.nullcontext():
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
            Writer(output, form, records.csv_header()).write(records)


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
