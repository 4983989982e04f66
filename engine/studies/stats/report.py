"""`Stats` for people: histograms and a table of the rules, as text or as a picture."""

import html
import json
import math
from collections import Counter
from collections.abc import Iterator

from fcm_maps.core.plain import table_lines
from fcm_maps.core.ranges import Range
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.ruleset import SIZE_NAMES
from fcm_maps.studies.stats.ranges import SIZED_BY, Distribution
from fcm_maps.studies.stats.study import Stats, ideal_rules_file

_BAR_WIDTH = 40
_MOST_BARS = 16
_RARE_TAIL = 99.5  # the percentile past which a wide measure gets one last bar
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>svg {{ max-width: 100%; height: auto }} pre {{ margin: 14px; overflow-x: auto }}</style>
{svg}
<pre>{table}</pre>
</html>
"""
_TITLES = {rule.name: rule.meaning for rule in MEASURES} | {
    "spaces_per_neighborhood": "spaces in every neighborhood",
    "empty_per_neighborhood": "empty spaces in every neighborhood",
    "routes_per_road_system": "routes of every road system",
}


def _panels(stats: Stats) -> Iterator[tuple[str, Distribution, Range]]:
    """The name, distribution and ideal range of each measure that is drawn."""
    ideal = stats.ideal
    for name in _TITLES:
        yield name, stats.measures[name], Range() if name in SIZED_BY.values() else ideal[name]


def _percent(count: int, total: int) -> str:
    """Only none is 0% and only all is 100%."""
    if count in (0, total):
        return "100%" if count else "0%"
    text = f"{count / total:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)


def _bars(measure: Distribution) -> Iterator[tuple[Range, int]]:
    first, last = min(measure.counts), max(measure.counts)
    end = last if last - first < _MOST_BARS else measure.percentile(_RARE_TAIL) or first
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200) if end // step - first // step < _MOST_BARS)
    counts: Counter[int] = Counter()
    for value, count in measure.counts.items():
        counts[min(value, end) // step] += count
    for bar in range(first // step, end // step + 1):
        high = last if bar == end // step else (bar + 1) * step - 1
        yield Range(max(first, bar * step), high), counts[bar]


def _histogram(name: str, measure: Distribution, sample: int | None) -> Iterator[str]:
    yield f"{name}: {_TITLES[name]}" + (f" (the first {sample:,} deals)" if sample else "")
    if not measure.counts:
        yield "  nothing to count"
        return
    yield f"  quartiles {', '.join(map(str, measure.quartiles))}; mean {measure.mean:.2f}"
    bars = list(_bars(measure))
    tallest = max(count for _, count in bars)
    for values, count in bars:
        bar = "#" * round(_BAR_WIDTH * count / tallest)
        yield f"  {values!s:>8} {_percent(count, measure.total):>6} {bar}".rstrip()


def _rules_table(stats: Stats) -> Iterator[str]:
    ideal, rows = stats.ideal, [["rule", "quartiles", "in force", "holds", "ideal"]]
    for name, count in stats.holds.items():
        measure = stats.measures[name]
        quartiles = ", ".join(map(str, measure.quartiles)) if measure.counts else "-"
        rows.append([name, quartiles, str(stats.rules[name]), _percent(count, stats.deals), str(ideal[name])])
    sizes = [(name, *scale) for name, scale in ideal.sizes._asdict().items()]
    yield from [*table_lines(rows, "<<<><"), ""]
    yield from [*table_lines([("ideal sizes start at", *SIZE_NAMES[1:]), *sizes], "<>>>>"), ""]


def _odds(stats: Stats) -> str:
    met = f"Deals that meet all the rules in force: {stats.balanced:,} of {stats.deals:,}"
    if stats.one_in is None:
        return f"{met}. Such maps {'exist' if stats.tiles else 'may still exist'}."
    if stats.one_in == math.inf:
        return f"{met}. No such map exists."
    one_in = float(f"{stats.one_in:.2g}") if stats.estimated else stats.one_in
    odds = f"1 in {one_in:,.0f}" if one_in >= 10 else f"{1 / one_in:.1%}"
    return f"{met}. By a count of the maps, about {odds} does." if stats.estimated else f"{met}, {odds}."


def _summary(stats: Stats) -> Iterator[str]:
    if stats.tiles:
        yield "Each tile's share of the maps that meet the rules in force:"
        shares = [f"{name} {_percent(round(100 * share), 10_000):>6}" for name, share in stats.tiles.items()]
        yield from ("  " + "   ".join(shares[first : first + 7]) for first in range(0, len(shares), 7))
        yield ""
    yield from _rules_table(stats)
    yield _odds(stats)


def _heading(stats: Stats) -> str:
    return f"{stats.players} players, {stats.deals:,} random deals, seed {stats.seed}"


def picture_file(stats: Stats, kind: str) -> str | bytes:
    """The histograms as svg, png or html, with the derived ranges shaded. The page has the table too."""
    from fcm_maps.drawing.charts import Histogram, histograms_picture

    panels = [Histogram(name, measure.counts, ideal) for name, measure, ideal in _panels(stats)]
    picture = histograms_picture(panels, _heading(stats))
    if kind == "html":
        table = html.escape("\n".join(_summary(stats)))
        return _PAGE.format(title=_heading(stats), svg=picture.svg(), table=table)
    return picture.png() if kind == "png" else picture.svg()


def formatted(results: list[Stats], form: str, as_list: bool) -> str | bytes:
    """JSON is of the first alone unless it is to be a list, and so is a picture."""
    if form == "json":
        documents = [each.to_dict() for each in results]
        return json.dumps(documents if as_list else documents[0], indent=2) + "\n"
    if form == "text":
        return "\n".join(map(report, results))
    return ideal_rules_file(results) if form == "toml" else picture_file(results[0], form)


def report(stats: Stats) -> str:
    """The table comes last, so that it is what stays on the screen."""
    lines = [_heading(stats), ""]
    for name, measure, _ in _panels(stats):
        lines += [*_histogram(name, measure, stats.sampled.get(name)), ""]
    return "\n".join([*lines, *_summary(stats)]) + "\n"
