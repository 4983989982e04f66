"""`fcm-maps deck`."""

from typing import Any

import click
from click.core import ParameterSource

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.options import table_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful
from fcm_maps.core.errors import InputError
from fcm_maps.problem.options import choose_seed


@new_command(
    "fcm-maps deck -o maps.html",
    "fcm-maps deck -p 4 -n 200 --rule houses_without_drinks=0 --title 'Club night' -o club.html",
)
@click.option("-o", "--output", "path", metavar="FILE.html", required=True, help="The page to write.")
@click.option("--title", metavar="TEXT", help="The page's heading.")
@table_options(
    "deck",
    differ="The fewest cells in which any two maps differ. [default: half]",
    time_limit="Search for this long at most, in all. [default: 30 s for each player count and pool]",
)
def command(path: str, title: str | None, asked: dict[str, Any]) -> None:
    """Write a page of fair and lively maps that works on a phone, with no server and no network.

    It holds maps for every player count, with and without Ketchup. -p keeps one count, and --ketchup
    that pool alone. With a preset, a rule, a layout or a condition on tiles, the maps meet just those.

    If some count has fewer maps than were asked for, the deck is still written, and the exit code is 3
    or 4.
    """
    if path != "-" and not path.casefold().endswith((".html", ".htm")):
        raise InputError("-o: a deck is a web page, so its name must end in .html")
    if click.get_current_context().get_parameter_source("preset") is ParameterSource.DEFAULT:
        del asked["preset"]  # the plain deck is lively, and `--preset balanced` is not
    seed = asked["seed"] = choose_seed(asked["seed"])
    with Output(path) as output, Progress("piles") as bar, graceful() as cancel:
        from fcm_maps.deck.make import make_deck

        def progress(done: int, total: int) -> None:
            bar.done, bar.total = done, total
            if not done:
                note(f"seed: {seed}")

        deck = make_deck(title=title, cancel=cancel, progress=progress, **asked)
        page = deck.html().encode()
        output.write(page)
        note(f"maps in the deck: {sum(len(pile.maps) for pile in deck.piles):,}, in {len(page) / 1e6:.2f} MB")
        if deck.ending:
            raise deck.ending
