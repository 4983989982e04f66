"""`fcm-maps repair`."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import MAP_FORMATS, PICTURE_FORMATS, chosen_format, map_format_option, output_option
from fcm_maps.cli.options import fair_option, map_argument, tile_options, time_limit_option
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful, limited_to
from fcm_maps.core.endings import Cancelled, LimitReached
from fcm_maps.core.ranges import Range
from fcm_maps.maps.grid import players_for
from fcm_maps.problem.options import DealOptions, rule_options
from fcm_maps.rules.presets import RuleOptions, rules_for

if TYPE_CHECKING:
    from fcm_maps.search.repair import Repair


@new_command(
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-A1",
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-A1 --keep A,K --format json",
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-O1 --fair",
)
@map_argument
@click.option("--keep", multiple=True, metavar="TILES", help="Tiles that hold their place and turn: A,K,U.")
@click.option("--turn-only", is_flag=True, help="Turn tiles where they lie, and move none.")
@tile_options
@fair_option
@map_format_option
@output_option
@time_limit_option
def command(
    board: str | None,
    keep: tuple[str, ...],
    turn_only: bool,
    players: int | None,
    options: DealOptions,
    fair: Range | bool | None,
    form: str | None,
    path: str | None,
    time_limit: float | None,
) -> None:
    """Find the balanced map that differs from MAP in the fewest cells, and the steps to it.

    It turns tiles before it moves them, and may bring in spare ones. The steps are part of the text,
    json and jsonl formats; with any other they go to standard error. With --time-limit it goes on
    until the repair is proved fewest or the time is up. Ctrl-C writes the best so far.
    """
    from fcm_maps.cli.sources import one_record
    from fcm_maps.formats.obg import check_fits_obg

    form = chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS)
    record = one_record(board, players, rule_options(options), in_place=True)
    given = record.map
    players = players_for(given.rows, given.columns, record.players)
    if form == "obg":
        check_fits_obg(given.rows, given.columns, (), given.tiles)
    with Output(path) as output:
        from fcm_maps.search.repair import repair

        form, start = form or ("text" if output.is_terminal else "code"), time.monotonic()
        asked: dict[str, Any] = {
            **options,
            **record.options,
            "keep": keep,
            "turn_only": turn_only,
            "fair": fair,
        }
        with graceful() as cancel:
            try:
                with Progress("the repair"), limited_to(time_limit):
                    found = repair(
                        given,
                        players,
                        time_limit=time_limit,
                        prove=time_limit is not None,
                        cancel=cancel,
                        **asked,
                    )
            except Cancelled as cancelled:
                if cancelled.best is not None:
                    _write(cancelled.best, players, record.options, bool(fair), form, output)
                raise
            timed_out = time_limit is not None and time.monotonic() - start >= time_limit
            _write(found, players, record.options, bool(fair), form, output)
        if timed_out and not found.proved:
            raise LimitReached(f"the time limit of {time_limit:g} s came first: a shorter repair may exist")


def _steps_text(found: Repair) -> str:
    if not found.changed:
        return "The map passes as it is: nothing to change."
    cells = "1 cell changes" if len(found.changed) == 1 else f"{len(found.changed)} cells change"
    proof = "proved to be the fewest" if found.proved else "the fewest found, but not proved to be"
    steps = (f"{number:>3}. {step}" for number, step in enumerate(found.steps, 1))
    return "\n".join([f"{cells}, {proof}:", *steps])


def _write(found: Repair, players: int, options: RuleOptions, fair: bool, form: str, output: Output) -> None:
    import numpy as np

    from fcm_maps.cli.writer import Writer
    from fcm_maps.formats.extras import Extras, stated_by

    board, is_json = found.map, form in ("json", "jsonl")
    fields = {name: [value] for name, value in found.to_dict().items() if is_json and name != "code"}
    writer = Writer(output, form, Extras(players, stated_by(options), seats=fair, fields=tuple(fields)))
    if form == "text":
        output.write(f"{writer.drawing(board)}\n{_steps_text(found)}\n")
        return
    if form in PICTURE_FORMATS:
        from fcm_maps.drawing.export import render

        output.write(render([board], form, players, **options))
    else:
        cells = np.array([board.cells], np.int16)
        writer.write_maps(cells, board.columns, board.tiles, rules_for(players, **options), fields)
    if not is_json:
        note(_steps_text(found))
