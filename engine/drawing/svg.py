"""Shapes and text as SVG. It has no ids, styles or scripts, so any number of pictures can sit in one page.

Colours are `#rrggbb`, or `#rrggbbaa` to let what lies below show; an empty one draws nothing.
A `role` becomes the shape's class. Text is measured and broken with no font at hand.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Literal, NamedTuple

from fcm_maps.core.plain import printable
from fcm_maps.drawing.palette import INK, PAPER

_WIDTHS = {"ijl.,:;'|!/ ftI": 0.29, "r-()[]": 0.35, "mwM%": 0.87, "W@": 0.98, "¾": 0.84, "π": 0.69}

FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_BASELINE = 0.36  # how far below the middle of a capital its baseline lies, in font sizes

SQUARE = 24  # square (row, column) of a map spans this many units from (column, row) * SQUARE

Shape = str
Point = tuple[float, float]
Paths = tuple[tuple[Point, ...], ...]

_SIZE = 11
_ICON = 18
_GAP = 12


def columns_of(text: str) -> int:
    """The width in a terminal."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


@lru_cache(maxsize=1024)
def _advance(char: str) -> float:
    if (columns := columns_of(char)) != 1:
        return columns / 2
    usual = 0.72 if char.isupper() else 0.56 if char.isascii() else 0.64
    return next((width for chars, width in _WIDTHS.items() if char in chars), usual)


def text_width(text: str, size: float, bold: bool = False) -> float:
    """A slight overestimate for Helvetica and its look-alikes."""
    return sum(map(_advance, text)) * size * (1.07 if bold else 1)


def wrapped(text: str, width: float, size: float, bold: bool = False) -> Iterator[str]:
    """Lines no wider than `width`, broken after a space or a slash where there is one."""
    while text_width(text, size, bold) > width:
        used, end = 0.0, 0
        while (used := used + text_width(text[end], size, bold)) <= width and end < len(text) - 1:
            end += 1
        end = max(text.rfind(" ", 0, end + 1), text.rfind("/", 0, end)) + 1 or max(end, 1)
        yield text[:end].rstrip()
        text = text[end:]
    if text:
        yield text


def _n(value: float) -> str:
    return f"{round(value, 2):g}"


def _color(name: str, color: str) -> str:
    opacity = f' {name}-opacity="{_n(int(color[7:], 16) / 255)}"' if color[7:] else ""
    return f' {name}="{color[:7] or "none"}"{opacity}'


def _class(role: str) -> str:
    return f' class="{role}"' if role else ""


def _look(role: str, fill: str, stroke: str = "", pen: float = 1) -> str:
    outline = f'{_color("stroke", stroke)} stroke-width="{_n(pen)}"' if stroke else ""
    return _class(role) + _color("fill", fill) + outline


def _path(paths: Paths, close: str, look: str) -> Shape:
    steps = "".join("M" + " ".join(f"{_n(x)},{_n(y)}" for x, y in path) + close for path in paths)
    return f'<path d="{steps}"{look}/>' if steps else ""


def rect(
    x: float,
    y: float,
    width: float,
    height: float,
    fill: str,
    stroke: str = "",
    pen: float = 1,
    radius: float = 0,
    role: str = "",
) -> Shape:
    box = f'x="{_n(x)}" y="{_n(y)}" width="{_n(width)}" height="{_n(height)}"'
    rounded = f' rx="{_n(radius)}"' if radius else ""
    return f"<rect {box}{rounded}{_look(role, fill, stroke, pen)}/>"


def disc(x: float, y: float, r: float, fill: str, stroke: str = "", pen: float = 1, role: str = "") -> Shape:
    return f'<circle cx="{_n(x)}" cy="{_n(y)}" r="{_n(r)}"{_look(role, fill, stroke, pen)}/>'


def polygons(outlines: Paths, fill: str, stroke: str = "", pen: float = 1, role: str = "") -> Shape:
    """Filled as one, so that no seam shows where two meet."""
    return _path(outlines, "z", _look(role, fill, stroke, pen))


def strokes(paths: Paths, stroke: str, pen: float = 1, role: str = "") -> Shape:
    """Open paths with round ends and joints."""
    return _path(paths, "", _look(role, "", stroke, pen))


def words(
    x: float,
    y: float,
    text: str,
    size: float,
    fill: str = INK,
    anchor: Literal["start", "middle", "end"] = "middle",
    bold: bool = False,
    role: str = "",
    room: float = 0,
) -> Shape:
    """One line, with the middle of its capitals at `y`. With `room`, it is shrunk to be no wider."""
    style = "" if anchor == "start" else f' text-anchor="{anchor}"'
    style += ' font-weight="bold"' if bold else ""
    if 0 < room < (width := text_width(text, size, bold)):
        size = size * room / width
        style += f' textLength="{_n(room)}" lengthAdjust="spacingAndGlyphs"'  # whatever font the viewer has
    place = f'x="{_n(x)}" y="{_n(y + _BASELINE * size)}" font-size="{_n(size)}"'
    return f"<text {place}{style}{_look(role, fill)}>{escape(printable(text))}</text>"


def group(x: float, y: float, shapes: Iterable[Shape], scale: float = 1, role: str = "") -> Shape:
    """Shapes whose origin lies at (x, y)."""
    scaled = f" scale({_n(scale)})" if scale != 1 else ""
    return f'<g{_class(role)} transform="translate({_n(x)},{_n(y)}){scaled}">{"".join(shapes)}</g>\n'


class Scene(NamedTuple):
    width: float
    height: float
    shapes: tuple[Shape, ...]
    description: str  # for screen readers

    def svg(self) -> str:
        width, height = _n(self.width), _n(self.height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}" role="img" font-family="{FONTS}" '
            'stroke-linecap="round" stroke-linejoin="round">'
            f"<title>{escape(printable(self.description))}</title>\n{''.join(self.shapes)}</svg>\n"
        )


class Entry(NamedTuple):
    icon: tuple[Shape, ...]  # drawn for one square; may be empty
    text: str


class Section(NamedTuple):
    heading: str
    entries: Sequence[Entry]
    aligned: bool = True  # in columns; otherwise each entry takes the room it needs


class Column:
    """Stacks things from the top; `y` is how far it has come."""

    def __init__(self, left: float, top: float, width: float) -> None:
        self.left, self.y, self.width = left, top, width
        self.shapes: list[Shape] = []

    def paragraph(self, text: str, size: float, fill: str = INK, bold: bool = False, role: str = "") -> None:
        for line in wrapped(text, self.width, size, bold):
            self.shapes.append(words(self.left, self.y + 0.7 * size, line, size, fill, "start", bold, role))
            self.y += 1.4 * size

    def section(self, section: Section) -> None:
        if section.heading:
            self.y += 8
            self.paragraph(section.heading, 12, bold=True)
        indents = [_ICON + 5 if entry.icon else 0 for entry in section.entries]
        widths = [i + text_width(e.text, _SIZE) + _GAP for i, e in zip(indents, section.entries, strict=True)]
        if section.aligned and widths:
            widths = [max(widths)] * len(widths)
        x, bottom = 0.0, self.y
        for entry, indent, width in zip(section.entries, indents, widths, strict=True):
            if x and x + width - _GAP > self.width:
                x, self.y = 0, bottom
            if entry.icon:
                self.shapes.append(group(self.left + x, self.y + 1, entry.icon, _ICON / SQUARE))
            y = self.y + 1 + _ICON / 2
            for line in wrapped(entry.text, self.width - indent, _SIZE):
                self.shapes.append(words(self.left + x + indent, y, line, _SIZE, anchor="start"))
                y += 1.3 * _SIZE
            x, bottom = x + width, max(bottom, y - 3)
        self.y = bottom

    def scene(self, width: float, height: float, description: str) -> Scene:
        """All that has been stacked, on white paper."""
        return Scene(width, height, (rect(0, 0, width, height, PAPER), *self.shapes), description)
