"""`fcm-maps starts`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress
from fcm_maps.cli.options import map_argument, option, rule_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.playing import Answer, answer_options
from fcm_maps.core.errors import InputError

if TYPE_CHECKING:
    from fcm_maps.play.results import Square
    from fcm_maps.rules.presets import RuleOptions

_MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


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
@answer_options
@rule_options
def command(
    board: str | None,
    at: tuple[Square, ...],
    draft: bool,
    spots: bool,
    form: str | None,
    path: str | None,
    time_limit: float | None,
    players: int | None,
    options: RuleOptions,
) -> None:
    """Forecast what the draft gives each seat, and place the first restaurants.

    They are the fairest legal set of good spots, unless --draft is given. --at places the first players by
    hand, in turn order. The forecast predicts where players build, not who wins. A map with no room for
    all exits 3.
    """
    if spots and draft:
        raise InputError("--spots rates one pick and --draft makes them all: give one of the two")

    from fcm_maps.formats.play_text import draft_text, spots_text, starts_text
    from fcm_maps.play.starts import place_starts, rate_spots

    answer = Answer(board, form, path, players, options)
    with Output(path) as output:
        if spots:
            with Progress("starts"):
                rated = rate_spots(
                    answer.board, answer.players, at=at, time_limit=time_limit, **answer.options
                )
            answer.write(output, rated.to_dict(), spots_text(rated), spots=rated)
        else:
            with Progress("starts"):
                found = place_starts(
                    answer.board, answer.players, at=at, draft=draft, time_limit=time_limit, **answer.options
                )
            answer.write(
                output, found.to_dict(), starts_text(found), draft_text(found, len(at)), starts=found
            )
