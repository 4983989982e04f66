"""Histograms with the ideal range shaded, and the plot of a trade-off between two goals."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fcm_maps.core.ranges import Range
from fcm_maps.drawing import svg
from fcm_maps.drawing.artwork import HALF
from fcm_maps.drawing.palette import CONCRETE, FAINT, IDEAL, INK, LEAVES, MUTED, PAPER
from fcm_maps.drawing.picture import MARGIN, Picture, read_title
from fcm_maps.maps.map import Map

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
    limits = (end for end in (ideal.low, ideal.high) if end is not None)
    ends = [round(end) for end in limits if low - reach <= end <= high + reach]
    return range(min([low, *ends]), max([high, *ends]) + 1)


def _panel(panel: Histogram) -> Iterator[svg.Shape]:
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
    share = f" ({inside:.1f}% inside)" if total else ""
    verdict = "no limit" if ideal.is_open else f"ideal {ideal}{share}"
    yield svg.words(_LEFT, 9, panel.title, 12, anchor="start", bold=True, room=_PLOT_WIDTH)
    yield svg.words(_LEFT, 26, verdict, 10, MUTED, "start", room=_PLOT_WIDTH)
    if not ideal.is_open and (shaded := [value for value in axis if value in ideal]):
        yield svg.rect(x(shaded[0]), _TOP - 4, slot * len(shaded), _PLOT_HEIGHT + 4, IDEAL, role="ideal")
    for tick in range(0, ceiling + 1, rise):
        yield svg.strokes((((_LEFT, y(tick)), (x(axis.stop), y(tick))),), FAINT, 0.7)
        yield svg.words(_LEFT - 4, y(tick), f"{tick}%", 9, MUTED, "end")
    for value, percent in percents.items():
        height, width = max(base - y(percent), 1), min(0.8 * slot, 36)  # the rarest still shows
        fill = LEAVES if value in ideal else CONCRETE
        yield svg.rect(x(value + 0.5) - width / 2, base - height, width, height, fill, role="bar")
    yield svg.strokes((((_LEFT, base), (x(axis.stop), base)),), INK)
    every = _round_step(len(axis) / 14)
    yield from (svg.words(x(value + 0.5), base + 10, str(value), 9) for value in axis if value % every == 0)


def histograms_picture(panels: Iterable[Histogram], title: str | None = None) -> Picture:
    panels, title = list(panels), read_title(title)
    across = min(max(len(panels), 1), _ACROSS)
    column = svg.Column(MARGIN, MARGIN, across * _WIDTH)
    column.paragraph(title, 18, bold=True, role="title")
    good, bad = (svg.rect(HALF - 5, 4, 10, svg.SQUARE - 4, fill) for fill in (LEAVES, CONCRETE))
    shaded = svg.Entry((svg.rect(0, 0, svg.SQUARE, svg.SQUARE, IDEAL), good), "in the ideal range")
    column.section(svg.Section("", [shaded, svg.Entry((bad,), "outside it")], aligned=False))
    top = round(column.y) + 10
    for index, panel in enumerate(panels):
        row, place = divmod(index, across)
        corner = MARGIN + place * _WIDTH, top + row * _HEIGHT
        column.shapes.append(svg.group(*corner, _panel(panel), role="panel"))
    width, height = column.width + 2 * MARGIN, top + math.ceil(len(panels) / across) * _HEIGHT
    return Picture(column.scene(width, height, title or "Histograms"))


def _ticks(values: Collection[float]) -> list[float]:
    """Round numbers that span the values. Whole values get whole ticks."""
    low, high = min(values), max(values)
    step: float = _round_step((high - low) / 8)
    if any(value % 1 for value in values) and high > low:
        unit = 10 ** math.floor(math.log10((high - low) / 8))
        step = _round_step((high - low) / 8 / unit) * unit
    return [step * tick for tick in range(math.floor(low / step), math.ceil(high / step) + 1)]


def trade_off_picture(
    goals: Sequence[str], front: Sequence[tuple[Map, float, float]], found: Iterable[tuple[float, float]] = ()
) -> Picture:
    """A scatter plot of the pairs of values `found`, with the maps of the front numbered in their order.

    `goals` are the words for the two axes.
    """
    width, height, inset = 520, 300, 18
    best = [(first, second) for _, first, second in front]
    others = set(found) - set(best)
    across, up = (_ticks(values) for values in zip(*best, *others, strict=True))

    def share(value: float, ticks: list[float]) -> float:
        return (value - ticks[0]) / (ticks[-1] - ticks[0]) if ticks[1:] else 0.5

    def place(first: float, second: float) -> svg.Point:
        x, y = share(first, across) * (width - 2 * inset), share(second, up) * (height - 2 * inset)
        return inset + x, height - inset - y

    shapes = [svg.words(width / 2, height + 30, goals[0], 12, bold=True, room=width)]
    shapes.append(svg.words(0, -14, goals[1], 12, anchor="start", bold=True, room=width))
    for tick in across:
        x, _ = place(tick, up[0])
        shapes.append(svg.strokes((((x, 0), (x, height)),), FAINT, 0.7))
        shapes.append(svg.words(x, height + 11, f"{tick:g}", 10, MUTED))
    for tick in up:
        _, y = place(across[0], tick)
        shapes.append(svg.strokes((((0, y), (width, y)),), FAINT, 0.7))
        shapes.append(svg.words(-5, y, f"{tick:g}", 10, MUTED, "end", room=40))
    shapes.append(svg.strokes((((0, 0), (0, height), (width, height)),), INK))
    shapes += (svg.disc(*place(*pair), 3, CONCRETE, role="beaten") for pair in sorted(others))
    shapes.append(svg.strokes((tuple(place(*pair) for pair in best),), LEAVES, 1.2))
    entries = []
    for number, (board, first, second) in enumerate(front, 1):
        numeral = svg.words(HALF, HALF, str(number), 11, PAPER, bold=True, room=15)
        mark = svg.disc(HALF, HALF, 9.5, LEAVES, PAPER, 1.2), numeral
        x, y = place(first, second)
        shapes.append(svg.group(x - HALF, y - HALF, mark, role="front"))
        entries.append(svg.Entry(mark, f"{first:.4g} and {second:.4g}: {board}"))
    if others:
        entries.append(svg.Entry((svg.disc(HALF, HALF, 4, CONCRETE),), "other maps that were found"))
    column = svg.Column(MARGIN, MARGIN + height + 66, width + 44)
    column.shapes.append(svg.group(MARGIN + 44, MARGIN + 24, shapes, role="plot"))
    column.section(svg.Section("The front: no map found beats these on both goals", entries))
    description = f"The trade-off between {goals[0]} and {goals[1]}"
    return Picture(column.scene(column.width + 2 * MARGIN, math.ceil(column.y) + MARGIN, description))
