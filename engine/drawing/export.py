"""Maps as the bytes of a picture file, chosen by its suffix."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.drawing import MAX_PAGES
from fcm_maps.drawing.picture import (
    MARGIN,
    Boards,
    Picture,
    Shown,
    Subject,
    layers_for,
    map_scene,
    read_boards,
    require_png,
)
from fcm_maps.drawing.sheet import sheets_html
from fcm_maps.drawing.svg import Column, Scene, group
from fcm_maps.rules.presets import RuleOptions

if TYPE_CHECKING:
    from fcm_maps.play.results import Route, Spots, Starts

MAX_PICTURE_MAPS = 12
MAX_MAPS = {"svg": MAX_PICTURE_MAPS, "png": MAX_PICTURE_MAPS, "html": MAX_PAGES}


def check_export(suffix: str, count: int = 1) -> str:
    """The kind of file. Raises if `count` maps cannot be written so: ask before searching for them."""
    kind = suffix.casefold().removeprefix(".")
    kind = "html" if kind == "htm" else kind
    if kind not in MAX_MAPS:
        raise InputError(f"a picture's file name must end in .svg, .png or .html, not {quoted(suffix)}")
    if count > MAX_MAPS[kind]:
        hint = "" if kind == "html" else f"; an .html file holds {MAX_PAGES}, a page each"
        raise InputError(f"one .{kind} file holds at most {MAX_MAPS[kind]} maps{hint}")
    if kind == "png":
        require_png()
    return kind


def _side_by_side(scenes: Sequence[Scene], title: str) -> Scene:
    across = len(scenes) if len(scenes) <= 3 else math.ceil(math.sqrt(len(scenes)))
    step = max(scene.width for scene in scenes)
    column = Column(2 * MARGIN, MARGIN if title else 0, across * step - 3 * MARGIN)
    column.paragraph(title, 24, bold=True, role="title")
    for first in range(0, len(scenes), across):
        row = scenes[first : first + across]
        column.shapes += [group(index * step, column.y, scene.shapes) for index, scene in enumerate(row)]
        column.y += max(scene.height for scene in row)
    description = title or f"{len(scenes)} Food Chain Magnate maps"
    return column.scene(across * step, math.ceil(column.y), description)


def picture_file(subjects: Sequence[Subject], suffix: str, shown: Shown, title: str) -> bytes:
    """Several maps are a page each in HTML, and side by side in a picture."""
    kind = check_export(suffix, len(subjects))
    if kind == "html":
        return sheets_html(subjects, shown, title).encode()
    if len(subjects) == 1:
        scene = map_scene(layers_for(subjects[0], shown), subjects[0].heading(title))
    else:
        scenes = [map_scene(layers_for(s, shown), s.label or f"Map {n}") for n, s in enumerate(subjects, 1)]
        scene = _side_by_side(scenes, title)
    return Picture(scene).png() if kind == "png" else scene.svg().encode()


def render(
    boards: Boards,
    suffix: str,
    players: int | None = None,
    *,
    route: Route | Sequence[Route] | None = None,
    starts: Starts | None = None,
    spots: Spots | None = None,
    **options: Unpack[RuleOptions],
) -> bytes:
    """A command's result as a picture file. The keywords are `draw`'s."""
    return picture_file(read_boards(boards, players, options), suffix, Shown((), route, starts, spots), "")
