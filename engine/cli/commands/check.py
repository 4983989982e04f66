"""`fcm-maps check`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.formats import SCORE_FORMATS, format_option
from fcm_maps.cli.options import fair_option, measure_option, rule_options
from fcm_maps.cli.process import BAD_INPUT, NOT_BALANCED
from fcm_maps.core.ranges import Range
from fcm_maps.rules.measures import Measure

if TYPE_CHECKING:
    from fcm_maps.rules.presets import RuleOptions


@new_command(
    "fcm-maps check K3-C0-D2/G2-N0-M1/R3-F2-O1",
    "fcm-maps check K3-C0-D2/G2-N0-M1/R3-F2-O1 --fair 80..125",
    "fcm-maps generate -p 4 -n 1000 | fcm-maps check -q - && echo all balanced",
)
@click.argument("maps", metavar="[MAP...|-]", nargs=-1)
@rule_options
@measure_option
@fair_option
@format_option(*SCORE_FORMATS, help="text is one line a map; the others are those of score.")
@click.option("-q", "--quiet", is_flag=True, help="Only the exit code, and any errors.")
def command(
    maps: tuple[str, ...],
    players: int | None,
    options: RuleOptions,
    measures: tuple[Measure, ...],
    fair: Range | bool | None,
    form: str,
    quiet: bool,
) -> None:
    """Say whether maps are balanced, and which rules they break.

    The exit code is 0 if all pass, 1 if some map does not, and 2 if some input was bad.
    A MAP is all that score takes: a code, a file of maps, or - for standard input.
    """
    from fcm_maps.cli.judging import Judge

    judge = Judge(
        "quiet" if quiet else "verdict" if form == "text" else form, players, options, measures, fair
    )
    judge.run(maps, None)
    if judge.bad_input or judge.failed:
        sys.exit(BAD_INPUT if judge.bad_input else NOT_BALANCED)
