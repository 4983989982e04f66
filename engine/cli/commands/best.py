"""`fcm-maps best`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli import searching
from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import MAP_FORMATS, PICTURE_FORMATS, chosen_format, map_format_option, output_option
from fcm_maps.cli.options import deal_options, measure_option, seed_option
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful, limited_to
from fcm_maps.cli.values import Positive, Seconds, WholeNumber
from fcm_maps.core.arguments import MAX_BEST, MAX_EFFORT
from fcm_maps.core.endings import SearchEnded
from fcm_maps.core.errors import InputError
from fcm_maps.rules.measures import Measure, find_measure

if TYPE_CHECKING:
    from fcm_maps.problem.options import DealOptions
    from fcm_maps.search.best import Best


@new_command(
    "fcm-maps best -p 4 --maximize fairness",
    "fcm-maps best -p 2 --maximize road_systems",
    "fcm-maps best -p 3 --minimize radio_reach -n 3 --format json",
)
@click.option("--maximize", metavar="MEASURE", help="The measure to raise; of every part, the smallest.")
@click.option("--minimize", metavar="MEASURE", help="The measure to lower; of every part, the largest.")
@click.option(
    "-n",
    "--count",
    type=WholeNumber("the count", 1, MAX_BEST),
    default=1,
    show_default=True,
    help="How many maps. Without --differ they differ in half the free cells.",
)
@click.option(
    "--effort",
    type=Positive("the effort", MAX_EFFORT),
    default=1,
    show_default=True,
    help="Work, at about 2 s each.",
)
@deal_options
@seed_option
@map_format_option
@output_option
@measure_option
@searching.search_options
@click.option("--time-limit", type=Seconds(), help="Search on until the best is proved, or for this long.")
def command(
    maximize: str | None,
    minimize: str | None,
    count: int,
    effort: float,
    players: int | None,
    options: DealOptions,
    seed: int | None,
    form: str | None,
    path: str | None,
    measures: tuple[Measure, ...],
    search: dict[str, Any],
    time_limit: float | None,
) -> None:
    """Find the maps that meet every rule and go furthest in one measure, best first.

    Any of the rules below is a measure. Its own range stays in force: open it with --rule NAME=..
    Ctrl-C writes the best so far.
    """
    if (maximize is None) == (minimize is None):
        raise InputError("give either --maximize MEASURE or --minimize MEASURE")
    name = find_measure(maximize if minimize is None else minimize, "measure").name
    searching.check_board(players, options)
    form = chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS, count)
    with Output(path) as output:
        import numpy as np

        from fcm_maps.problem.request import make_problem
        from fcm_maps.search.best import best_for
        from fcm_maps.search.goals import read_goal
        from fcm_maps.search.request import make_request

        form, progress = form or ("text" if output.is_terminal else "code"), Progress(name)
        tell, ending = searching.teller(progress, time_limit), None
        with graceful() as cancel:
            search |= {"time_limit": time_limit, "cancel": cancel, "progress": tell}
            request = make_request(make_problem(players, options), seed=seed, **search)
            problem = request.problem
            writer = searching.new_writer(
                output, form, problem, options, search, measures, ("value", "proved")
            )
            searching.announce(problem, request.seed, options)
            try:
                with progress, limited_to(time_limit):
                    found = best_for(
                        request, read_goal(maximize, minimize), count, effort, time_limit is not None
                    )
            except SearchEnded as error:
                found, ending = error.best or (), error
            if form in PICTURE_FORMATS:
                searching.draw_maps([each.map for each in found], form, output, problem, options)
            elif found:
                maps = np.array([each.map.cells for each in found], np.int16)
                fields: dict[str, list[Any]] = {
                    "value": [each.value for each in found],
                    "proved": [each.proved for each in found],
                }
                writer.write_maps(maps, problem.board.columns, problem.tiles, problem.rules, fields)
        if found:
            note(_verdict(name, found, str(problem.rules[name])))
        if ending:
            raise ending


def _verdict(name: str, found: tuple[Best, ...], limits: str) -> str:
    values = ", ".join("none" if each.value is None else f"{each.value:.4g}" for each in found)
    if found[0].at_range_end:
        return f"{name}: {values}; that is the end of its range, {limits}, which --rule {name}=.. opens"
    return f"{name}: {values}; " + (
        "no map is better" if found[0].proved else "the best found, but not proved to be"
    )
