"""A score as text for a person."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

import click

from fcm_maps.core.plain import count_of, printable, table_lines
from fcm_maps.core.ranges import Range
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES, Measure
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.evaluate import fields_of, measure_values, rule_values
from fcm_maps.scoring.results import Score, Violation
from fcm_maps.scoring.tables import Table

_WIDTH = 79
_ALWAYS_SHOWN = MEASURES[: MEASURE_INDEX["medium_road_systems"] + 1]  # the published method


def paint(text: str, good: bool, color: bool) -> str:
    return click.style(text, fg="green" if good else "red", bold=not good) if color else text


def labelled(code: str, label: str | None) -> str:
    return f"{printable(label)}: {code}" if label else code


def _value_text(rule: Measure, value: float | None) -> str:
    if value is None:
        return "none"
    return f"{value:.1f}".removesuffix(".0") + "%" if rule.share else str(int(value))


def violation_text(violation: Violation) -> str:
    value = _value_text(MEASURES[MEASURE_INDEX[violation.rule]], violation.value)
    return f"{violation.rule} {value} (needs {violation.range})"


def measures_texts(measures: Sequence[Measure], scored: Table) -> list[str]:
    """For each map, these measures on one line. No lines if there are none."""
    columns = (
        [f"{each.name} {_value_text(each, value)}" for value in measure_values(each, scored)]
        for each in measures
    )
    return [", ".join(words) for words in zip(*columns, strict=True)]


def _list_lines(title: str, parts: Sequence[Sequence[object]]) -> list[str]:
    """Alike parts, which are next to each other, are given once."""
    runs = [("/".join(map(str, part[:3])), len(list(run))) for part, run in groupby(parts)]
    words = " ".join(part if count == 1 else f"{part}(×{count})" for part, count in runs)
    return [title, *textwrap.wrap(words, _WIDTH, initial_indent="  ", subsequent_indent="  ")]


def _rule_lines(
    score: Score, measures: dict[str, int], rules: Rules, color: bool, asked: Sequence[Measure]
) -> list[str]:
    broken = {violation.rule: violation for violation in score.violations}
    rows = [("rule", "value", "range", "")]
    for rule, limits in zip(MEASURES, rules.ranges, strict=True):
        if rule in _ALWAYS_SHOWN or rule in asked or not limits.is_open:
            values = dict.fromkeys(_value_text(rule, float(value)) for value in rule_values(rule, measures))
            verdict = _miss_text(rule, limits, broken[rule.name]) if rule.name in broken else "ok"
            painted = "" if limits.is_open else paint(verdict, rule.name not in broken, color)
            rows.append((rule.name, " to ".join(values) or "none", str(limits), painted))
    return table_lines(rows, "<<<<")


def _miss_text(rule: Measure, limits: Range, violation: Violation) -> str:
    if violation.value is None:
        return "it has none"
    side = "high" if limits.high is not None and violation.value > limits.high else "low"
    return f"too {side} by " + (f"{violation.miss:.3g} points" if rule.share else f"{violation.miss:g}")


def score_text(score: Score, record: Table, rules: Rules, color: bool, asked: Sequence[Measure] = ()) -> str:
    """The measures, each rule's value beside its range, and the verdict. `record` is the map's measures."""
    measures = fields_of(record)
    drinks = ", ".join(f"{count} {drink}" for drink, count in score.drinks.items())
    broken = count_of(len(score.violations), "rule")
    verdict = "balanced" if score.balanced else f"not balanced: {broken} broken"
    name = labelled(score.code, score.label)
    hoods, systems = score.neighborhoods, score.road_systems
    lines = [
        click.style(name, bold=True) if color else name,
        f"{score.players} players, {count_of(score.houses, 'house')}, "
        f"{count_of(measures['drinks'], 'drink')} ({drinks})",
        *_list_lines(f"{count_of(len(hoods), 'neighborhood')} (spaces/empty/houses)", hoods),
        *_list_lines(f"{count_of(len(systems), 'road system')} (routes/houses/drinks)", systems),
        "",
        *_rule_lines(score, measures, rules, color, asked),
        "",
        paint(verdict, score.balanced, color),
    ]
    return "\n".join(lines) + "\n"
