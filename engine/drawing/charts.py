"""Histograms, with the ideal range shaded."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from fcm_maps.core.ranges import Range
from fcm_maps.drawing.artwork import HALF
from fcm_maps.drawing.palette import CONCRETE, FAINT, IDEAL, INK, LEAVES, MUTED
from fcm_maps.drawing.picture import MARGIN, Picture, read_title
from fcm_maps.drawing.svg import SQUARE, Column, Entry, Section, Shape, group, rect, strokes, words

_ACROSS = 3
_WIDTH, _HEIGHT = 310, 190  # of a panel
_LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 34, 40, 256, 116


class Histogram(NamedTuple):
    title: str
    counts: Mapping[int, int]  # how often each value came up
    ideal: Range


def _round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20, … that is no less."""
    power = 1
    while 5 * power < least:
        power *= 10
    return next(step for step in (power, 2 * power, 5 * power) if step >= least)


def _axis(values: Collection[int], ideal: Range) -> range:
    """The values, and the ideal's ends unless they lie far off (as the 99 of `2..99` does)."""
    low, high = min(values, default=0), max(values, default=0)
    reach = max(3, high - low)
    ends = [
        round(end)
        for end in (ideal.low, ideal.high)
        if end is not None and low - reach <= end <= high + reach
    ]
    return range(min([low, *ends]), max([high, *ends]) + 1)


def _panel(panel: Histogram) -> Iterator[Shape]:
    total, ideal = sum(panel.counts.values()), panel.ideal
    percents = {value: 100 * times / total for value, times in panel.counts.items() if times}
    axis = _axis(percents, ideal)
    slot, base = _PLOT_WIDTH / len(axis), _TOP + _PLOT_HEIGHT
    tallest = max(percents.values(), default=100)
    rise = _round_step(tallest / 4)
    ceiling = rise * math.ceil(tallest / rise)

    def x(value: float) -> float:
        return _LEFT + (value - axis.start) * slot

    def y(percent: float) -> float:
        return base - _PLOT_HEIGHT * percent / ceiling

    inside = sum(percent for value, percent in percents.items() if value in ideal)
    verdict = (
        "no limit" if ideal.is_open else f"ideal {ideal}" + (f" ({inside:.1f}% inside)" if total else "")
    )
    yield words(_LEFT, 9, panel.title, 12, anchor="start", bold=True, room=_PLOT_WIDTH)
    yield words(_LEFT, 26, verdict, 10, MUTED, "start", room=_PLOT_WIDTH)
    if not ideal.is_open and (shaded := [value for value in axis if value in ideal]):
        yield rect(x(shaded[0]), _TOP - 4, slot * len(shaded), _PLOT_HEIGHT + 4, IDEAL, role="ideal")
    for tick in range(0, ceiling + 1, rise):
        yield strokes((((_LEFT, y(tick)), (x(axis.stop), y(tick))),), FAINT, 0.7)
        yield words(_LEFT - 4, y(tick), f"{tick}%", 9, MUTED, "end")
    for value, percent in percents.items():
        height, width = max(base - y(percent), 1), min(0.8 * slot, 36)  # the rarest still shows
        fill = LEAVES if value in ideal else CONCRETE
        yield rect(x(value + 0.5) - width / 2, base - height, width, height, fill, role="bar")
    yield strokes((((_LEFT, base), (x(axis.stop), base)),), INK)
    every = _round_step(len(axis) / 14)
    yield from (words(x(value + 0.5), base + 10, str(value), 9) for value in axis if value % every == 0)


def histograms_picture(panels: Iterable[Histogram], title: str | None = None) -> Picture:
    panels, title = list(panels), read_title(title)
    across = min(max(len(panels), 1), _ACROSS)
    column = Column(MARGIN, MARGIN, across * _WIDTH)
    column.paragraph(title, 18, bold=True, role="title")
    good, bad = (rect(HALF - 5, 4, 10, SQUARE - 4, fill) for fill in (LEAVES, CONCRETE))
    key = [
        Entry((rect(0, 0, SQUARE, SQUARE, IDEAL), good), "in the ideal range"),
        Entry((bad,), "outside it"),
    ]
    column.section(Section("", key, aligned=False))
    top = round(column.y) + 10
    for index, panel in enumerate(panels):
        row, place = divmod(index, across)
        column.shapes.append(group(MARGIN + place * _WIDTH, top + row * _HEIGHT, _panel(panel), role="panel"))
    width, height = column.width + 2 * MARGIN, top + math.ceil(len(panels) / across) * _HEIGHT
    return Picture(column.scene(width, height, title or "Histograms"))
