"""`fcm-maps routes`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress
from fcm_maps.cli.options import Typed, map_argument, rule_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.playing import Answer, answer_options
from fcm_maps.core.errors import InputError
from fcm_maps.problem.values import SQUARE, Whole
from fcm_maps.rules.weights import MAX_RANGE

if TYPE_CHECKING:
    from fcm_maps.maps.map import Map
    from fcm_maps.play.results import OrderPlan, Route, Square
    from fcm_maps.rules.presets import RuleOptions

_MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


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
@click.option(
    "--range",
    "reach",
    type=Typed(Whole(noun="the range", low=0, high=MAX_RANGE)),
    help=f"Another range, up to {MAX_RANGE}.",
)
@click.option("--milestone", is_flag=True, help="Add 1 to every range.")
@click.option("--errand-milestone", is_flag=True, help="Take one more drink from each source.")
@click.option("--order", metavar="DRINKS", help="Cover the most of this order, like beer=4,soda=2.")
@answer_options
@rule_options
def command(
    board: str | None,
    entrance: Square | None,
    buyers: tuple[str, ...],
    reach: int | None,
    milestone: bool,
    errand_milestone: bool,
    order: str | None,
    form: str | None,
    path: str | None,
    time_limit: float | None,
    players: int | None,
    options: RuleOptions,
) -> None:
    """Find the drink route with the most sources, exactly, and draw it on the map."""
    names = ",".join(re.findall(r"[^\s,;+]+", " ".join(buyers))) if buyers else "cart"
    if order is None and "," in names:
        raise InputError("several buyers need an order to share: add --order, like --order beer=4,soda=2")

    from fcm_maps.formats.play_text import routes_text

    answer = Answer(board, form, path, players, options)
    with Output(path) as output:
        with Progress("routes"):
            found = _find(
                answer.board,
                entrance,
                names,
                order,
                range=reach,
                milestone=milestone,
                errand_milestone=errand_milestone,
                time_limit=time_limit,
            )
        data = [each.to_dict() for each in found] if entrance is None else found[0].to_dict()
        drawn = [route for best in found[:1] for route in getattr(best, "routes", [best])]
        answer.write(output, data, routes_text(found, ranked=entrance is None), route=drawn or None)


def _find(
    board: Map, entrance: Square | None, buyers: Any, order: str | None, **settings: Any
) -> Sequence[Route] | Sequence[OrderPlan]:
    from fcm_maps.play.orders import plan_order, rank_plans
    from fcm_maps.play.routes import best_route, rank_routes

    if order is None:
        if entrance is None:
            return rank_routes(board, buyers, **settings)
        return [best_route(board, entrance, buyers, **settings)]
    if entrance is None:
        return rank_plans(board, order, buyers, **settings)
    return [plan_order(board, entrance, order, buyers, **settings)]
