"""`fcm-maps event`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import chosen_format, format_option, output_option
from fcm_maps.cli.options import option
from fcm_maps.cli.output import Output, protect
from fcm_maps.cli.process import graceful
from fcm_maps.core.errors import InputError, SearchEnded
from fcm_maps.core.stop import Stop
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.presets import rule_sources, undone_presets

if TYPE_CHECKING:
    from fcm_maps.event.plan import Plan
    from fcm_maps.event.result import Event

_FORMATS = "text", "csv", "json"


@new_command(
    "fcm-maps event --example > plan.toml",
    "fcm-maps event plan.toml -o booklet.html",
    "fcm-maps event plan.toml --redraw Final",
)
@click.argument("source", metavar="PLAN.toml", required=False)
@click.option("--example", is_flag=True, help="Print a plan with comments, to edit.")
@click.option("--redraw", multiple=True, metavar="ROUND", help="Make this round anew. Repeatable.")
@format_option(*_FORMATS, default=None, help="By default what the suffix of -o says, else text.")
@output_option
@option("threads")
@option("time_limit", "Stop after this many seconds, and keep the rounds that are finished.")
def command(
    source: str | None,
    example: bool,
    redraw: tuple[str, ...],
    form: str | None,
    path: str | None,
    threads: int | None,
    time_limit: float | None,
) -> None:
    """Make all the maps of a tournament or a club evening, and give each table a box.

    The maps are kept in PLAN.maps.json, and a later run changes only the tables that the plan no longer
    allows. -o FILE.html makes a booklet to print. A plan that is proved impossible exits 3.
    """
    if example == (source is not None):
        raise InputError("give either a plan's file or --example, which prints one")
    if source is None:
        if path and os.path.isfile(path):
            raise InputError(f"-o {path} exists, and a plan in it would be lost: choose another name")
        with Output(path) as output:
            return output.write((files("fcm_maps.event") / "static" / "example.toml").read_text("utf-8"))
    from fcm_maps.event.make import event_for, path_beside
    from fcm_maps.event.plan import read_plan
    from fcm_maps.event.result import check_sheets

    form, kept = chosen_format(form, path, (*_FORMATS, "html")) or "text", path_beside(source)
    if path and path.casefold().endswith(".maps.json"):
        raise InputError(
            f"-o {path}: such a name is for the maps that are kept beside a plan; choose another"
        )
    protect(source, "the plan")
    with Output(path) as output, graceful() as cancel, Progress("rounds") as bar:
        stop = Stop(time_limit, cancel)
        plan = read_plan(source, threads=threads, time_limit=time_limit, cancel=cancel)
        for named in plan.files:
            protect(named, "what it holds")
        for remark in dict.fromkeys(_remarks(plan)):
            note(f"note: {remark}")
        if form == "html":
            check_sheets(sum(len(each.sizes) for each in plan.rounds))

        try:
            _write(event_for(plan, source, redraw, stop, bar.count), form, output, kept)
        except SearchEnded as ending:
            if ending.found:
                _write(ending.best, form, output, kept)
            raise


def _remarks(plan: Plan) -> Iterator[str]:
    """A file that `rules` wrote states every rule, and so undoes more than its author may know."""
    for size, wish in (each for round in plan.rounds for each in round.wishes.items()):
        yield from undone_presets(size, wish.options)
        has_file = any(isinstance(source, RulesFile) for source in rule_sources(wish.options))
        if has_file and not wish.request.problem.rules["fairness"].low:
            yield 'with its rules file, maps may be unfair; add "fairness=80.." to the list of rules'


def _write(event: Event, form: str, output: Output, kept: str) -> None:
    from fcm_maps.event.result import event_csv, event_text

    for change in event.changes:
        note(change)
    note(f"the maps of {len(event.tables):,} table{'s' * (len(event.tables) > 1)} are kept in {kept}")
    if form == "text":
        output.write(event_text(event))
    elif form == "json":
        output.write(json.dumps(event.to_dict(), indent=2) + "\n")
    else:  # in UTF-8, whatever the terminal has
        output.write((event.html() if form == "html" else event_csv(event)).encode())
