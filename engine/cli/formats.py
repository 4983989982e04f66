"""The one registry of the formats that maps are written in. A new one is a row of `FORMATS`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from fcm_maps.cli.command import Decorator
from fcm_maps.core.errors import InputError
from fcm_maps.drawing import MAX_PAGES

if TYPE_CHECKING:  # even --help imports this module
    from fcm_maps.cli.output import Output
    from fcm_maps.drawing.picture import Shown
    from fcm_maps.formats.entries import MapRecord
    from fcm_maps.formats.write import Records

_FOREIGN_SUFFIXES = ("pdf", "jpg", "jpeg", "gif", "webp", "xlsx", "xls", "docx", "gz", "zip", "toml")
_SUFFIX_SPELLINGS = {"ndjson": "jsonl", "htm": "html"}


class LineFormat(NamedTuple):
    """It is written as the maps come."""

    lines: Callable[[Records, Writer], bytes]
    # Maps a write: few enough that the slow formats show at once, and the fast ones stay in the cache.
    step: int = 8192
    has_scores: bool = False  # so `score` and `check` offer it too
    has_header: bool = False
    is_array: bool = False  # of JSON, with an item for each line
    gap: bytes = b""  # between two writes


class PictureFormat(NamedTuple):
    """It is drawn once all the maps are there."""

    draw: Callable[[Iterable[MapRecord], Shown, str], bytes]  # the maps, what to show on them, and a title
    most: int = 12  # maps


def _text(records: Records, writer: Writer) -> bytes:
    from fcm_maps.formats.score_text import measures_texts

    text = writer.drawing(records.each()[0])
    if records.measures:
        text += measures_texts(records.measures, records.scored)[0] + "\n"
    return writer.output.encode(text)


def _drawn(form: str, maps: Iterable[MapRecord], shown: Shown, title: str) -> bytes:
    from fcm_maps.drawing.picture import picture_of

    picture = picture_of(maps, shown, title)
    return picture.png() if form == "png" else picture.svg().encode()


def _html(maps: Iterable[MapRecord], shown: Shown, title: str) -> bytes:
    from fcm_maps.drawing.sheet import sheets_html

    return sheets_html(maps, shown, title).encode()


FORMATS: dict[str, LineFormat | PictureFormat] = {
    "code": LineFormat(lambda records, _: records.code_lines()),
    "text": LineFormat(_text, step=1, has_scores=True, gap=b"\n"),
    "json": LineFormat(lambda records, _: records.json_lines(), step=2048, has_scores=True, is_array=True),
    "jsonl": LineFormat(lambda records, _: records.json_lines(), step=2048, has_scores=True),
    "csv": LineFormat(lambda records, to: records.csv_lines(to.header), has_scores=True, has_header=True),
    "obg": LineFormat(lambda records, _: records.obg_lines()),
    "svg": PictureFormat(partial(_drawn, "svg")),
    "png": PictureFormat(partial(_drawn, "png")),
    "html": PictureFormat(_html, MAX_PAGES),
}
LINES = {name: each for name, each in FORMATS.items() if isinstance(each, LineFormat)}
PICTURES = {name: each for name, each in FORMATS.items() if isinstance(each, PictureFormat)}
MAP_FORMATS, PICTURE_FORMATS = tuple(LINES), tuple(PICTURES)
SCORE_FORMATS = tuple(name for name, each in LINES.items() if each.has_scores)


class Writer:
    """Writes records in a format, and puts around them what it needs: a header, brackets, blank lines."""

    def __init__(self, output: Output, form: str, header: Sequence[str] = ()) -> None:
        """`header` has the columns of CSV."""
        self.output, self.form, self._is_empty = output, form, True
        self.header: Sequence[str] = header
        self._format = FORMATS[form]
        if isinstance(self._format, LineFormat):
            self._opening = ",".join(header).encode() + b"\n" if self._format.has_header else b""
            output.joint = b",\n" if self._format.is_array else b""
            output.end_with(b"[]\n" if self._format.is_array else self._opening)

    def step_for(self, records: Records) -> int:
        """Maps a write: fewer if they have a costly measure, so that a limit is soon seen."""
        cost = sum(each.cost for each in (*records.measures, *(rule for rule, _ in records.rules.binding())))
        return max(LINES[self.form].step // (1 + cost // 64), 1)

    def write(self, records: Records) -> None:
        """A picture takes all its maps in one call."""
        if isinstance(self._format, LineFormat):
            for start in range(0, len(records.maps), self._format.step):
                self.write_lines(self._format.lines(records.part(start, start + self._format.step), self))
        elif len(records.maps):
            self.draw(records.each())

    def draw(self, maps: Iterable[MapRecord]) -> None:
        """A sheet is drawn as its map comes, so that a search's limit covers the drawing too."""
        from fcm_maps.drawing.picture import Shown

        self.output.write(picture_file(maps, self.form, Shown()))

    def write_lines(self, lines: bytes) -> None:
        """Whole lines. In json each is one object; in text they are a paragraph, already encoded."""
        if not lines:
            return
        if LINES[self.form].is_array:
            before = b"[\n" if self._is_empty else b",\n"
            self.output.write(before + lines[:-1].replace(b"\n", b",\n"), ending=b"\n]\n")
        else:
            before = self._opening if self._is_empty else LINES[self.form].gap
            self.output.write(before + lines, ending=b"")
        self._is_empty = False

    def drawing(self, record: MapRecord) -> str:
        """The map to set a table from, and its code."""
        from fcm_maps.drawing.terminal import terminal_map
        from fcm_maps.formats.score_text import labelled

        code = labelled(str(record.map), record.label)
        code = click.style(code, bold=True) if self.output.color else code
        return f"{terminal_map(record.map, color=self.output.color)}\n\n{code}\n"


def picture_file(maps: Iterable[MapRecord], form: str, shown: Shown, title: str = "") -> bytes:
    def counted() -> Iterator[MapRecord]:
        for count, record in enumerate(maps, 1):
            _check_picture(form, count)
            yield record

    return PICTURES[form].draw(counted(), shown, title)


def _check_picture(form: str, count: int) -> None:
    if count > PICTURES[form].most:
        hint = "" if form == "html" else f"; an .html file holds {MAX_PAGES}, a page each"
        raise InputError(f"one .{form} file holds at most {PICTURES[form].most} maps{hint}")
    if form == "png":
        from fcm_maps.drawing.picture import require_png

        require_png()


def suffix_of(path: str | None) -> str:
    suffix = os.path.splitext(path or "")[1][1:].casefold()
    return _SUFFIX_SPELLINGS.get(suffix, suffix)


def chosen_format(form: str | None, path: str | None, formats: tuple[str, ...], count: int = 1) -> str | None:
    """That of --format, else the one of `formats` that the suffix of -o names.

    Ask before the search: a picture of `count` maps that cannot be drawn is refused.
    """
    suffix = suffix_of(path)
    if suffix in PICTURES and (form or suffix not in formats):
        cause = "leave out --format" if suffix in formats else "this command writes text"
        raise InputError(f"a .{suffix} file is a picture: {cause}")
    if suffix in PICTURES:
        _check_picture(suffix, count)
    if suffix in _FOREIGN_SUFFIXES and suffix not in formats:
        known = ", ".join(f".{name}" for name in formats if name not in ("code", "text"))
        raise InputError(f"-o: this command writes no .{suffix} files; it writes .txt, {known}")
    return form or (suffix if suffix in formats else None)


def format_option(*formats: str, default: str | None = "text", help: str | None = None) -> Decorator:
    """--format, passed as `form`."""
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, show_default=True, help=help)


map_format_option = format_option(
    *MAP_FORMATS,
    default=None,
    help="By default what the suffix of -o says, else text on a terminal, else code.",
)


def output_with(help: str) -> Decorator:
    """-o, passed as `path`."""
    return click.option("-o", "--output", "path", metavar="FILE", help=help)


output_option = output_with("Write to this file.")
