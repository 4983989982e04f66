"""The commands that print what is in force: `rules` and `tiles`."""

import json
import os
import re
from typing import Any

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.formats import chosen_format, format_option, output_option
from fcm_maps.cli.options import option, table_options
from fcm_maps.cli.output import Output, protect
from fcm_maps.core.errors import InputError
from fcm_maps.core.files import load_tiles, read_text
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.problem.options import rule_options
from fcm_maps.rules.files import RulesFile, rules_file_text
from fcm_maps.rules.presets import rule_sources, rules_for


@new_command(
    "fcm-maps rules -p 4",
    "fcm-maps rules -p 3 --preset connected --rule houses=7.. -o mine.toml",
    "fcm-maps generate -p 3 --rules mine.toml",
)
@table_options("judge", rewrites_rules=True)
@output_option
def rules(asked: dict[str, Any], path: str | None) -> None:
    """Print the rules in force, as a file to edit and pass to --rules.

    Without -p it holds the rules of every player count.
    """
    players, options = asked["players"], rule_options(asked)
    found, errors = [], []
    for count in PLAYER_COUNTS if players is None else [players]:
        try:
            found.append(rules_for(count, **options))
        except InputError as error:  # a rules file need not cover every count
            errors.append(error)
    if not found:
        raise errors[0]
    text = rules_file_text(found, "Rules for fcm-maps. Edit them, and pass this file to --rules.")
    for source in rule_sources(options) if path else ():
        if isinstance(source, RulesFile) and os.path.isfile(source.name):
            _protect_what_is_not_rewritten(source, players, text)
    with Output(path) as output:
        output.write(text)


def _protect_what_is_not_rewritten(file: RulesFile, players: int | None, text: str) -> None:
    if players and (file.shared or set(file.by_players) != {players}):
        protect(file.name, "its rules for other player counts")
    # Release 1.0.0 worded its own comment on the distances differently.
    notes = re.findall(r"(?m)^(?!distance )[^#\n]*(#.*)", read_text(file.name))
    if any(note.strip() not in text for note in notes):
        protect(file.name, "its comments")


@new_command("fcm-maps tiles", "fcm-maps tiles 18,K", "fcm-maps tiles -o tiles.png")
@click.argument("names", metavar="[TILES]", nargs=-1)
@option("tiles", "Your own tiles, listed after the official ones.")
@format_option("text", "json", default=None, help="By default what the suffix of -o says, else text.")
@output_option
def tiles(names: tuple[str, ...], tiles: str | None, form: str | None, path: str | None) -> None:
    """Show which tile has which letter.

    TILES picks some, by letter or by house number. -o FILE.svg or .png makes a picture.
    """
    form = chosen_format(form, path, ("text", "json", "svg", "png"))

    from fcm_maps.drawing.catalog import draw_tiles, list_tiles, tiles_text

    known = load_tiles(tiles)
    with Output(path) as output:
        if form == "json":
            output.line(json.dumps([entry.to_dict() for entry in list_tiles(names, tiles=known)]))
        elif form in ("svg", "png"):
            picture = draw_tiles(names, tiles=known)
            output.write(picture.png() if form == "png" else picture.svg().encode())
        else:
            output.line(tiles_text(names, known, output.color))
