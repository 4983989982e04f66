"""`starts` and `routes`. They answer as text under the map, as JSON, or as a picture."""

import json
import re
from collections.abc import Iterable
from typing import Any, cast

import click

import fcm_maps
from fcm_maps.cli.command import Function, new_command
from fcm_maps.cli.console import Progress
from fcm_maps.cli.formats import PICTURE_FORMATS, chosen_format, format_option, output_with, picture_file
from fcm_maps.cli.options import Typed, map_argument, option, table_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.sources import one_record
from fcm_maps.core.errors import InputError
from fcm_maps.core.plain import printable
from fcm_maps.formats.play_text import draft_text, routes_text, spots_text, starts_text
from fcm_maps.maps.features import Square
from fcm_maps.problem.options import rule_options
from fcm_maps.problem.values import SQUARE, Whole
from fcm_maps.rules.weights import MAX_RANGE

_MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
_RANGE = Whole(noun="the range", low=0, high=MAX_RANGE)


def _answer_options(function: Function) -> Function:
    """--format, -o and --time-limit, passed as `form`, `path` and `time_limit`."""
    limit = option("time_limit", "Give up after this long, and exit 4.")
    path = output_with("Write to this file. One that ends in .svg, .png or .html gets a picture.")
    form = format_option("text", "json", default=None, help="[default: text, or json for -o FILE.json]")
    return form(path(limit(function)))


class _Answer:
    """Make it before the search, so that a picture that cannot be drawn is refused at once."""

    def __init__(
        self, argument: str | None, form: str | None, path: str | None, asked: dict[str, Any]
    ) -> None:
        self._record = one_record(argument, asked["players"], rule_options(asked))
        self.board, _, self.players, self.options = self._record
        self._form = chosen_format(form, path, ("text", "json", *PICTURE_FORMATS)) or "text"

    def write(
        self,
        output: Output,
        data: dict[str, Any] | list[dict[str, Any]],
        lines: Iterable[str],
        lead: Iterable[str] = (),
        **marks: Any,
    ) -> None:
        """Text has `lead` above the map and `lines` below. `marks` is what to draw on it."""
        label = self._record.label
        if self._form == "json":
            named = {"label": label} if label else {}
            labelled = [each | named for each in data] if isinstance(data, list) else data | named
            output.line(json.dumps(labelled))
        elif self._form == "text":
            from fcm_maps.drawing.terminal import terminal_map

            lead = [printable(label), *lead] if label else lead
            output.line("\n".join([*lead, terminal_map(self.board, color=output.color, **marks), "", *lines]))
        else:
            from fcm_maps.drawing.picture import Shown

            output.write(picture_file([self._record], self._form, Shown(**marks)))


@new_command(
    f"fcm-maps starts {_MAP}",
    f"fcm-maps starts {_MAP} --draft",
    f"fcm-maps starts {_MAP} --at 11,5 --at 6,1 --format json",
    f"fcm-maps starts {_MAP} --spots --at 11,5 -o spots.svg",
)
@map_argument
@option("at")
@click.option("--draft", is_flag=True, help="Let each player, last seat first, take the best spot left.")
@click.option("--spots", is_flag=True, help="Rate every entrance for the next player, after those of --at.")
@_answer_options
@table_options("judge")
def starts(
    board: str | None,
    at: tuple[Square, ...],
    draft: bool,
    spots: bool,
    form: str | None,
    path: str | None,
    time_limit: float | None,
    asked: dict[str, Any],
) -> None:
    """Forecast what the draft gives each seat, and place the first restaurants.

    They are the fairest legal set of good spots, unless --draft is given. --at places the first players by
    hand, in turn order. The forecast predicts where players build, not who wins. A map with no room for
    all exits 3.
    """
    if spots and draft:
        raise InputError("--spots rates one pick and --draft makes them all: give one of the two")
    answer = _Answer(board, form, path, asked)
    at = at or cast("tuple[Square, ...]", answer.options.get("at", ()))  # else those of its record
    asked = {**answer.options, "at": at, "time_limit": time_limit}
    with Output(path) as output:
        if spots:
            with Progress("starts"):
                rated = fcm_maps.rate_spots(answer.board, answer.players, **asked)
            answer.write(output, rated.to_dict(), spots_text(rated), spots=rated)
        else:
            with Progress("starts"):
                found = fcm_maps.place_starts(answer.board, answer.players, draft=draft, **asked)
            lead = draft_text(found, len(at))
            answer.write(output, found.to_dict(), starts_text(found), lead, starts=found)


@new_command(
    f"fcm-maps routes {_MAP} --entrance 6,1 --buyer truck",
    f"fcm-maps routes {_MAP} --buyer zeppelin --milestone",
    f"fcm-maps routes {_MAP} --entrance 6,1 --buyer cart,cart --order beer=4,soda=2",
    f"fcm-maps routes {_MAP} --entrance 6,1 -o route.svg",
)
@map_argument
@click.option(
    "--entrance", type=Typed(SQUARE), help="The restaurant's entrance, from 0. Without it, all are ranked."
)
@click.option(
    "--buyer",
    "buyers",
    multiple=True,
    metavar="NAME",
    help="cart (range 2), truck (3) or zeppelin (4). An order takes several: cart,truck. [default: cart]",
)
@click.option("--range", type=Typed(_RANGE), help=f"Another range, up to {MAX_RANGE}.")
@click.option("--milestone", is_flag=True, help="Add 1 to every range.")
@click.option("--errand-milestone", is_flag=True, help="Take one more drink from each source.")
@click.option("--order", metavar="DRINKS", help="Cover the most of this order, like beer=4,soda=2.")
@_answer_options
@table_options("judge")
def routes(
    board: str | None,
    entrance: Square | None,
    buyers: tuple[str, ...],
    order: str | None,
    form: str | None,
    path: str | None,
    asked: dict[str, Any],
    **settings: Any,
) -> None:
    """Find the drink route with the most sources, exactly, and draw it on the map."""
    names = ",".join(re.findall(r"[^\s,;+]+", " ".join(buyers))) if buyers else "cart"
    if order is None and "," in names:
        raise InputError("several buyers need an order to share: add --order, like --order beer=4,soda=2")
    answer = _Answer(board, form, path, asked)
    wanted = [names] if order is None else [order, names]
    one: Any = fcm_maps.best_route if order is None else fcm_maps.plan_order
    every: Any = fcm_maps.rank_routes if order is None else fcm_maps.rank_plans
    with Output(path) as output:
        with Progress("routes"):
            if entrance is None:
                found = every(answer.board, *wanted, **settings)
            else:
                found = [one(answer.board, entrance, *wanted, **settings)]
        data = [each.to_dict() for each in found] if entrance is None else found[0].to_dict()
        drawn = [route for best in found[:1] for route in getattr(best, "routes", [best])]
        answer.write(output, data, routes_text(found, ranked=entrance is None), route=drawn or None)
