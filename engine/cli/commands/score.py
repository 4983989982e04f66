"""`fcm-maps score`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.formats import SCORE_FORMATS, chosen_format, format_option, output_option
from fcm_maps.cli.options import measure_option, rule_options
from fcm_maps.cli.process import BAD_INPUT
from fcm_maps.rules.measures import Measure

if TYPE_CHECKING:
    from fcm_maps.rules.presets import RuleOptions


@new_command(
    "fcm-maps score K3-C0-D2/G2-N0-M1/R3-F2-O1",
    "fcm-maps score K3-C0-D2/G2-N0-M1/R3-F2-O1 --measure all",
    'fcm-maps score "k3 c0 d2 g2 n0 m1 r3 f2 o1" --format json',
    "fcm-maps score 11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1 --rule houses=5..",
    "fcm-maps generate -p 4 -n 1000 | fcm-maps score - --format csv",
)
@click.argument("maps", metavar="[MAP...|-]", nargs=-1)
@rule_options
@measure_option
@format_option(*SCORE_FORMATS, default=None, help="By default what the suffix of -o says, else text.")
@output_option
def command(
    maps: tuple[str, ...],
    players: int | None,
    options: RuleOptions,
    measures: tuple[Measure, ...],
    form: str | None,
    path: str | None,
) -> None:
    """Measure maps and judge them by each rule.

    A MAP is a code, an OnlineBoardGamers list, a link to the web page, a file of maps, or - for standard
    input. A map from a json or csv file, or a series, is judged as its record says, unless options say
    otherwise. A bad line is reported with its number, the rest are still scored, and the exit code is 2.
    """
    from fcm_maps.cli.judging import Judge

    judge = Judge(chosen_format(form, path, SCORE_FORMATS) or "text", players, options, measures)
    judge.run(maps, path)
    if judge.bad_input:
        sys.exit(BAD_INPUT)
