"""Moved: see `cli.formats.Writer`."""

from typing import Any

from fcm_maps.drawing.picture import Shown, picture_of, read_boards
from fcm_maps.drawing.sheet import setup_sheets

MAX_MAPS = {"svg": 12, "png": 12, "html": 500}


def render(boards: Any, form: str, players: int, **options: Any) -> bytes:
    if form == "html":
        return setup_sheets(boards, players, **options).encode()
    picture = picture_of(read_boards(boards, players, options), Shown(), "")  # type: ignore[arg-type]
    return picture.png() if form == "png" else picture.svg().encode()
