"""The commands that take given maps: `score`, `check` and `show`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

import fcm_maps
from fcm_maps.cli import formats
from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import note
from fcm_maps.cli.formats import PICTURE_FORMATS, SCORE_FORMATS
from fcm_maps.cli.options import Typed, table_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import BAD_INPUT, NOT_BALANCED
from fcm_maps.core.errors import InputError, quoted
from fcm_maps.drawing import MAX_PAGES
from fcm_maps.problem.options import rule_options
from fcm_maps.problem.values import SQUARE, Whole
from fcm_maps.rules.presets import rules_for

if TYPE_CHECKING:
    from fcm_maps.drawing.picture import Shown
    from fcm_maps.formats.entries import MapRecord
    from fcm_maps.maps.features import Square
    from fcm_maps.play.results import BuyerName

_MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
_RANGE = Whole(noun="the range", low=0, high=999)


@new_command(
    "fcm-maps score K3-C0-D2/G2-N0-M1/R3-F2-O1",
    "fcm-maps score K3-C0-D2/G2-N0-M1/R3-F2-O1 --measure all",
    'fcm-maps score "k3 c0 d2 g2 n0 m1 r3 f2 o1" --format json',
    "fcm-maps score 11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1 --rule houses=5..",
    "fcm-maps generate -p 4 -n 1000 | fcm-maps score - --format csv",
)
@click.argument("maps", metavar="[MAP...|-]", nargs=-1)
@table_options("score")
@formats.format_option(*SCORE_FORMATS, default=None, help="By default what the suffix of -o says, else text.")
@formats.output_option
def score(maps: tuple[str, ...], asked: dict[str, Any], form: str | None, path: str | None) -> None:
    """Measure maps and judge them by each rule.

    A MAP is a code, an OnlineBoardGamers list, a link to the web page, a file of maps, or - for standard
    input. A map from a json or csv file, or a series, is judged as its record says, unless options say
    otherwise. A bad line is reported with its number, the rest are still scored, and the exit code is 2.
    """
    from fcm_maps.cli.judging import Judge

    judge = Judge(formats.chosen_format(form, path, SCORE_FORMATS) or "text", asked)
    judge.run(maps, path)
    if judge.bad_input:
        sys.exit(BAD_INPUT)


@new_command(
    "fcm-maps check K3-C0-D2/G2-N0-M1/R3-F2-O1",
    "fcm-maps check K3-C0-D2/G2-N0-M1/R3-F2-O1 --fair 80..125",
    "fcm-maps generate -p 4 -n 8 --differ 8 --exclude K | fcm-maps check - --differ 8 --exclude K",
    "fcm-maps generate -p 4 -n 1000 | fcm-maps check -q - && echo all balanced",
)
@click.argument("maps", metavar="[MAP...|-]", nargs=-1)
@table_options(
    "check",
    layout="A layout that each map must complete.",
    avoid="Maps that must not be among these.",
    fair="The draft must leave every player within this band of percentages of the mean, such as 80..125.",
)
@formats.format_option(*SCORE_FORMATS, help="text is one line a map; the others are those of score.")
@click.option("-q", "--quiet", is_flag=True, help="Only the exit code, and any errors.")
def check(maps: tuple[str, ...], asked: dict[str, Any], form: str, quiet: bool) -> None:
    """Say whether maps are balanced and meet all else that generate takes, and what each breaks.

    The exit code is 0 if all pass, 1 if some map does not, and 2 if some input was bad.
    A MAP is all that score takes: a code, a file of maps, or - for standard input.
    """
    from fcm_maps.cli.judging import Judge

    judge = Judge("quiet" if quiet else "verdict" if form == "text" else form, asked, audits=True)
    judge.run(maps, None)
    if judge.bad_input or judge.failed:
        sys.exit(BAD_INPUT if judge.bad_input else NOT_BALANCED)


def _as_text(record: MapRecord, shown: Shown, color: bool) -> str:
    from fcm_maps.drawing.overlays import route_caption, start_caption
    from fcm_maps.drawing.picture import heading_of
    from fcm_maps.drawing.terminal import terminal_map

    lines = [heading_of(record)] if record.label else []
    drawn = terminal_map(record.map, color=color, route=shown.route, starts=shown.starts, spots=shown.spots)
    lines += [drawn, "", str(record.map)]
    lines += map(start_caption, shown.starts.starts) if shown.starts else []
    lines += map(route_caption, shown.routes)
    return "\n".join(lines)


@new_command(
    f"fcm-maps show {_MAP}",
    f"fcm-maps show {_MAP} -o map.svg --overlay roads,violations",
    f"fcm-maps show {_MAP} -o route.png --entrance 6,8 --buyer truck",
    "fcm-maps generate -p 4 -n 6 | fcm-maps show - -o league.html --title 'Spring league'",
)
@click.argument("maps", metavar="MAP...", nargs=-1)
@formats.output_with("A .svg or .png picture, or a .html set-up sheet.")
@click.option(
    "--overlay",
    "overlays",
    multiple=True,
    metavar="NAMES",
    help="Any of roads, neighborhoods, violations, starts and spots, with commas between. "
    "The first three need -o.",
)
@click.option("--title", metavar="TEXT", help="A heading above the map.")
@click.option("--entrance", type=Typed(SQUARE), help="Draw the best drink route from this square.")
@click.option("--buyer", metavar="NAME", help="For --entrance: cart, truck or zeppelin. [default: cart]")
@click.option("--range", "reach", type=Typed(_RANGE), help="For --entrance: another range.")
@click.option("--draft", is_flag=True, help="Draw the starts that a draft gives, instead of the fairest.")
@table_options("show")
def show(
    maps: tuple[str, ...],
    path: str | None,
    overlays: tuple[str, ...],
    title: str | None,
    entrance: Square | None,
    buyer: BuyerName | None,
    reach: int | None,
    draft: bool,
    asked: dict[str, Any],
) -> None:
    """Draw a map in the terminal, as a picture, or as a set-up sheet to print.

    MAP is a code, a file of maps, or - for standard input. Up to 12 maps go side by side in a picture,
    and up to 500 in a set-up sheet, a page each. A file's label column titles each map, and each is
    judged by its own record.
    """
    if entrance is None and (buyer is not None or reach is not None):
        raise InputError("--buyer and --range describe a route: give its --entrance ROW,COL too")

    from fcm_maps.cli.sources import first_records
    from fcm_maps.drawing.picture import Shown, completed, heading_of, read_overlays, read_title, unmet_texts

    options, at = rule_options(asked), asked["at"]
    rules_for(2, preset=options["preset"])  # a misspelt preset is an error even where nothing is judged
    chosen, title = read_overlays(overlays), read_title(title)
    if path not in (None, "-") and formats.suffix_of(path) not in PICTURE_FORMATS:
        raise InputError(f"a picture's file name must end in .svg, .png or .html, not {quoted(path)}")
    kind = formats.chosen_format(None, path, PICTURE_FORMATS)
    if kind is None and (pictured := sorted(chosen - {"starts", "spots"})):
        raise InputError(f"--overlay {pictured[0]} needs a picture: add -o map.svg")
    records = first_records(maps, asked["players"], options, MAX_PAGES + 1)
    if kind is None and len(records) > MAX_PAGES:
        raise InputError(f"show draws at most {MAX_PAGES} maps at a time")
    if len(records) > 1 and (entrance is not None or at or draft):
        raise InputError("--entrance, --at and --draft are about one map, but there are several")

    with Output(path) as output:
        shown, board = Shown(chosen, asked=asked), records[0].map
        if entrance is not None:
            shown = shown._replace(route=fcm_maps.best_route(board, entrance, buyer or "cart", range=reach))
        if draft:
            shown = shown._replace(starts=fcm_maps.place_starts(records[0], draft=True))
        for record in () if kind == "html" else records:  # a sheet has a verdict of its own
            for text in unmet_texts(record, shown):
                note(f"note: {heading_of(record) or record.map}: {text}")
        if kind:
            output.write(formats.picture_file(records, kind, shown, title))
            return
        if title:
            output.line(title)
        for number, record in enumerate(records):
            output.line(("\n" if number else "") + _as_text(record, completed(record, shown), output.color))
