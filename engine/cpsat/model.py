"""The CP-SAT model of a problem: a placement, an expression for each measure, and each condition's bounds."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pkgutil import resolve_name
from typing import NamedTuple

from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.connectivity import NeighborhoodGraph, RoadGraph, Tally
from fcm_maps.cpsat.formula import MANY, Forkable, Formula, Sum
from fcm_maps.cpsat.placement import ClassesTooCoarse, Offer, Placement
from fcm_maps.cpsat.program import Program
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import MEASURES, Measure, find_measure
from fcm_maps.rules.ruleset import Rules

Addition = Callable[["Model"], None]

ANY = range(MANY + 1)
NUMBER_OF = {"road_system": "road_systems", "neighborhood": "neighborhoods"}
_SLACK = 1.1  # whole systems seldom fill the colours to the brim
_MOST_COLOURS = 4  # more are slower than the exact counts


class PerPart(NamedTuple):
    """A count in every part."""

    each: Tally
    number: Sum  # of the parts that exist
    held: Sum  # the things that are sure to be in some part
    room: Sum  # the most that the counts can add up to, as a thing may be in several parts


class Form(NamedTuple):
    """Which model of a problem is built. With none of these, its solutions are the maps, one for one."""

    by_class: bool = False  # a solution stands for all the maps that the model cannot tell apart
    colours: int = 0  # caps on road systems are met by colouring the roads. This may lose maps
    stripes: int = 0  # how many of the colours every map needs
    small: bool = False  # costly measures give way to their bounds. This may let in maps that fail


EXACT, CLASSES, SMALL = Form(), Form(by_class=True), Form(by_class=True, small=True)


class Model(Forkable):
    """Holds those conditions of a problem that have a model.

    The graphs of roads and of neighborhoods are built when an expression first uses them.
    """

    rules: Rules

    def __init__(self, offer: Offer, form: Form, stop: Stop) -> None:
        self.form = form
        self.formula = Formula(stop)
        self.placement = Placement(self.formula, offer, form.by_class)
        self.roads, self.neighborhoods = RoadGraph(self.placement), NeighborhoodGraph(self.placement)
        self.capped: dict[str | None, bool] = {}  # a count and its share need one cap between them
        self._expressions: dict[str, Sum | PerPart] = {}
        self._program: Program | None = None

    @staticmethod
    def of(problem: Problem, stop: Stop, form: Form = EXACT, more: Sequence[Addition] = ()) -> "Model":
        """`more` adds constraints of the caller's own."""
        stop.check()
        if form.small:
            return Model(Offer.of(problem), form, stop)._completed(problem, stop, more)
        costly = _costly_measures(problem.rules, form)
        base = _Base(Offer.of(problem), Form(form.by_class, form.colours), costly, stop)
        if form.by_class and not more:
            with suppress(ClassesTooCoarse):  # most problems ask nothing more of a tile than the base does
                return _base_model(replace(base, has_classes=True)).fork()._completed(problem, stop, more)
        return _base_model(base).fork()._completed(problem, stop, more)

    def _completed(self, problem: Problem, stop: Stop, more: Sequence[Addition]) -> "Model":
        self.rules, self.formula.stop = problem.rules, stop
        for condition in problem.modelled.conditions:
            resolve_name(f"fcm_maps.cpsat.conditions:{condition.model}")(self, condition)
        for add in more:
            add(self)
        if not self.placement.placed and (self.placement.sees_cells or not self.form.small):
            self.placement.lay_classes()
        return self

    def fix_way_up(self, problem: Problem) -> None:
        """Spares a proof the repeats in a map's other turnings, if any turning is as good as another."""
        if len(set(problem.choices)) == 1 and self.placement.cells and not problem.modelled.minds_turning:
            self.placement.fix_way_up()

    def program(self) -> Program:
        """With all that was added to the formula so far."""
        self._program = Program(self.formula.take_text(), self._program)
        return self._program

    def expression(self, measure: Measure, allowed: range) -> Sum | PerPart:
        if measure.model is None:
            raise ValueError(f"{measure.name} is declared to have no model")
        if measure.model not in self._expressions:
            name = measure.bounds if self.form.small and measure.bounds else measure.model
            self._expressions[measure.model] = resolve_name(name)(self, allowed)
        return self._expressions[measure.model]

    def total(self, measure: Measure) -> Sum:
        """How many the map has of what a measure counts."""
        total = self.expression(find_measure(measure.counted), ANY)
        assert not isinstance(total, PerPart)
        return total


def cap_on_parts(rules: Rules, measure: Measure, most_in_all: int) -> int:
    """The most that the rules let one part hold."""
    total = rules.count_limits(measure.counted, None, most_in_all)[1]
    return rules.count_limits(measure.counted, measure.per, total, total)[1]


def coloured(problem: Problem) -> tuple[Problem, Form]:
    """A form with enough colours to lose hardly any maps, and the problem less a rule that the caps imply."""
    rules, model = problem.rules, Model(Offer.of(problem), SMALL, Stop())
    fewest = colours = 0
    for measure, limits in rules.binding():
        if measure.per == "road_system" and measure.model:
            in_all, parts = model.total(measure), model.expression(measure, ANY)
            assert isinstance(parts, PerPart)
            least, most = model.formula.span(parts.held)[0], model.formula.span(in_all)[1]
            low, high = rules.count_limits(measure.counted, None, most)
            if limits.low or not (cap := cap_on_parts(rules, measure, most)):
                return problem, CLASSES  # a floor on each system needs the exact counts
            on_roads = max(least, low) if parts.held == in_all else least
            fewest = max(fewest, math.ceil(on_roads / cap))
            colours = max(colours, 2, math.ceil(_SLACK * high / cap))
    if not (colours and fewest <= colours <= _MOST_COLOURS):
        return problem, CLASSES
    number = find_measure("road_systems")
    most = model.formula.span(model.total(number))[1]
    low, high = rules[number.name].counts(most)
    if low <= fewest and high == most:
        problem = problem.with_more(in_range(number, Range()))
    return problem, Form(by_class=True, colours=colours, stripes=fewest)


@dataclass(frozen=True)
class _Base:
    """What decides the part of a model that is slow to build. It is kept for other ranges."""

    offer: Offer
    form: Form
    measures: tuple[tuple[Measure, bool], ...]  # and whether no count may be above 1, which makes it smaller
    stop: Stop = field(compare=False)
    has_classes: bool = False


def _costly_measures(rules: Rules, form: Form) -> tuple[tuple[Measure, bool], ...]:
    """Named so that a count and its share, whatever their ranges, come to the same."""
    bound = [measure for measure, _ in rules.binding() if measure.model]
    tallied = {measure.model for measure in bound if measure.per in NUMBER_OF}
    counted = (each for each in bound if not (form.colours and each.per == "road_system"))
    numbered = {NUMBER_OF.get(each.per or "", each.name) for each in counted} & {*NUMBER_OF.values()}
    return tuple(
        (measure, bool(measure.per) and cap_on_parts(rules, measure, MANY) <= 1)
        for measure in MEASURES
        if measure.name in numbered or (measure.model in tallied and not measure.share)
    )


@lru_cache(maxsize=24)
def _base_model(base: _Base) -> Model:
    model = Model(base.offer, base.form, base.stop)
    for measure, at_most_one in base.measures:
        most = 1 if at_most_one else model.formula.span(model.total(measure))[1] if measure.per else MANY
        model.expression(measure, range(most + 1))
    if not base.form.colours and any(measure.stage == "roads" for measure, _ in base.measures):
        model.placement.count_shapes()  # it shortens proofs about roads, but not about neighborhoods
    if base.has_classes:
        model.placement.lay_classes()
    model.program()
    return model
