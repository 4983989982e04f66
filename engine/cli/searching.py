"""What `generate`, `best` and `count` share: the options of a search, and the writing of its maps."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli.command import Function
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.options import at_option, fair_option
from fcm_maps.cli.output import Output, protect
from fcm_maps.cli.values import WholeNumber
from fcm_maps.core.arguments import MAX_COUNT, MAX_THREADS
from fcm_maps.core.errors import InputError
from fcm_maps.rules.measures import Measure

if TYPE_CHECKING:
    from fcm_maps.cli.writer import Writer
    from fcm_maps.maps.map import Map
    from fcm_maps.problem.options import DealOptions
    from fcm_maps.problem.request import Problem


def _protected(_context: object, _option: object, paths: tuple[str, ...]) -> tuple[str, ...]:
    for path in paths:
        protect(path)
    return paths


threads_option = click.option(
    "--threads",
    type=WholeNumber("the number of threads", 1, MAX_THREADS),
    help="All cores by default. The result is the same for any number.",
)
avoid_option = click.option(
    "--avoid",
    multiple=True,
    metavar="FILE",
    callback=_protected,
    help="Make none of this file's maps. A code will do too. Repeatable.",
)
differ_option = click.option(
    "--differ",
    type=WholeNumber("the cells to differ in", 0, 25),
    metavar="CELLS",
    help="Each map has another tile in this many cells than every other, and than those of --avoid.",
)
_SEARCH_OPTIONS = {
    "fair": fair_option,
    "at": at_option,
    "tries": click.option(
        "--tries",
        type=WholeNumber("the limit on tries", 1, MAX_COUNT),
        help="Where nothing can be proved, as with --fair, give up after this many tries and exit 4.",
    ),
    "avoid": avoid_option,
    "differ": differ_option,
    "engine": click.option(
        "--engine",
        type=click.Choice(["auto", "cpsat", "anneal"], case_sensitive=False),
        default="auto",
        show_default=True,
        help="cpsat is the solver alone, and far slower. anneal does without it, and proves nothing.",
    ),
    "threads": threads_option,
}


def search_options(function: Function) -> Function:
    """--fair, --at, --tries, --avoid, --differ, --engine and --threads, as the keywords `search`."""

    @functools.wraps(function)
    def with_search(**values: Any) -> Any:
        search = {name: values.pop(name) for name in _SEARCH_OPTIONS}
        return function(search=search | {"at": search["at"] or None}, **values)

    decorated: Function = with_search
    for option in reversed(_SEARCH_OPTIONS.values()):
        decorated = option(decorated)
    return decorated


def check_board(players: int | None, options: DealOptions) -> None:
    if players is None and options.get("layout") is None:
        raise InputError("give the player count (-p 4) or a layout (--from)")


def announce(problem: Problem, seed: int, options: DealOptions) -> None:
    from fcm_maps.rules.presets import preset_remark

    note(f"seed: {seed}")
    if remark := preset_remark(problem.rules.players, options):
        note(f"note: {remark}")


def teller(progress: Progress, time_limit: float | None) -> Callable[[str], None]:
    """Shows a search's news. The way out is a line of its own, as the status line is cut to the terminal."""
    from fcm_maps.search.ask import NEAREST

    def tell(status: str) -> None:
        if not time_limit and status.startswith(NEAREST) and not progress.status.startswith(NEAREST):
            note("no map yet, and there may be none; --time-limit SECONDS ends a search with the nearest")
        progress.tell(status)

    return tell


def new_writer(
    output: Output,
    form: str,
    problem: Problem,
    options: DealOptions,
    search: dict[str, Any],
    measures: tuple[Measure, ...],
    fields: tuple[str, ...] = (),
) -> Writer:
    from fcm_maps.cli.writer import Writer
    from fcm_maps.formats.extras import Extras, stated_by
    from fcm_maps.formats.obg import check_fits_obg
    from fcm_maps.tiles import tile_of

    if form == "obg":
        usable = {tile_of(choice) for choices in problem.choices for choice in choices}
        check_fits_obg(problem.board.rows, problem.board.columns, usable, problem.tiles)
    stated, seats = stated_by(options), bool(search["fair"])
    return Writer(
        output, form, Extras(problem.rules.players, stated, measures, seats, search["at"] or (), fields)
    )


def draw_maps(
    boards: Sequence[Map], form: str, output: Output, problem: Problem, options: DealOptions
) -> None:
    from fcm_maps.drawing.export import render
    from fcm_maps.problem.options import rule_options

    if boards:
        output.write(render(boards, form, problem.rules.players, **rule_options(options)))
