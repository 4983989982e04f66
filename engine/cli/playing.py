"""How `routes` and `starts` answer: as text under the map, as JSON, or as a picture."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli.command import Function
from fcm_maps.cli.formats import PICTURE_FORMATS, chosen_format, format_option, picture_file
from fcm_maps.cli.options import option
from fcm_maps.cli.output import Output

if TYPE_CHECKING:
    from fcm_maps.rules.presets import RuleOptions


def answer_options(function: Function) -> Function:
    """--format, -o and --time-limit, passed as `form`, `path` and `time_limit`."""
    for decorate in (
        option("time_limit", "Give up after this long, and exit 4."),
        click.option(
            "-o",
            "--output",
            "path",
            metavar="FILE",
            help="Write to this file. One that ends in .svg, .png or .html gets a picture.",
        ),
        format_option("text", "json", default=None, help="[default: text, or json for -o FILE.json]"),
    ):
        function = decorate(function)
    return function


class Answer:
    """Make it before the search, so that a picture that cannot be drawn is refused at once."""

    def __init__(
        self,
        argument: str | None,
        form: str | None,
        path: str | None,
        players: int | None,
        options: RuleOptions,
    ) -> None:
        from fcm_maps.cli.sources import one_record

        self._record = one_record(argument, players, options)
        self.board, _, self.players, self.options = self._record
        self._form = chosen_format(form, path, ("text", "json", *PICTURE_FORMATS)) or "text"

    def write(
        self, output: Output, data: object, lines: Iterable[str], lead: Iterable[str] = (), **marks: Any
    ) -> None:
        """Text has `lead` above the map and `lines` below. `marks` is what to draw on it."""
        if self._form == "json":
            output.line(json.dumps(data))
        elif self._form == "text":
            from fcm_maps.drawing.terminal import terminal_map

            output.line("\n".join([*lead, terminal_map(self.board, color=output.color, **marks), "", *lines]))
        else:
            from fcm_maps.drawing.picture import Shown

            output.write(picture_file([self._record], self._form, Shown(**marks)))
