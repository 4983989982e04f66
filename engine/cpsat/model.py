"""The CP-SAT model of a problem: a placement, an expression for each measure, and each condition's bounds."""

from dataclasses import dataclass, field
from functools import lru_cache
from pkgutil import resolve_name
from typing import NamedTuple

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.connectivity import NeighborhoodGraph, RoadGraph, Tally
from fcm_maps.cpsat.formula import MANY, Forkable, Formula, Sum
from fcm_maps.cpsat.placement import Offer, Placement
from fcm_maps.cpsat.program import Program
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import MEASURES, Measure, find_measure
from fcm_maps.rules.ruleset import Rules

ANY = range(MANY + 1)
NUMBER_OF = {"road_system": "road_systems", "neighborhood": "neighborhoods"}


class PerPart(NamedTuple):
    """A count in every part."""

    each: Tally
    number: Sum  # of the parts that exist
    held: Sum  # the things that are sure to be in some part
    disjoint: bool  # whether each thing is in exactly one part


class Model(Forkable):
    """Its solutions are, one for one, the maps that meet those conditions that have a model.

    The graphs of roads and of neighborhoods are built when an expression first uses them.
    """

    rules: Rules

    def __init__(self, offer: Offer, stop: Stop) -> None:
        self.formula = Formula(stop)
        self.placement = Placement(self.formula, offer)
        self.roads, self.neighborhoods = RoadGraph(self.placement), NeighborhoodGraph(self.placement)
        self.capped: dict[str | None, bool] = {}  # a count and its share need one cap between them
        self._expressions: dict[str, Sum | PerPart] = {}
        self._program: Program | None = None

    @staticmethod
    def of(problem: Problem, stop: Stop) -> "Model":
        stop.check()
        model = _base_model(_Base(Offer.of(problem), _costly_measures(problem.rules), stop)).fork()
        model.rules, model.formula.stop = problem.rules, stop
        for condition in problem.modelled.conditions:
            resolve_name(f"fcm_maps.cpsat.conditions:{condition.model}")(model, condition)
        return model

    def program(self) -> Program:
        """With all that was added to the formula so far."""
        self._program = Program(self.formula.take_text(), self._program)
        return self._program

    def expression(self, measure: Measure, allowed: range) -> Sum | PerPart:
        if measure.model is None:
            raise ValueError(f"{measure.name} is declared to have no model")
        if measure.model not in self._expressions:
            self._expressions[measure.model] = resolve_name(measure.model)(self, allowed)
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


@dataclass(frozen=True)
class _Base:
    """What decides the part of a model that is slow to build. It is kept for other ranges."""

    offer: Offer
    measures: tuple[tuple[Measure, bool], ...]  # and whether no count may be above 1, which makes it smaller
    stop: Stop = field(compare=False)


def _costly_measures(rules: Rules) -> tuple[tuple[Measure, bool], ...]:
    """Named so that a count and its share, whatever their ranges, come to the same."""
    bound = [measure for measure, _ in rules.binding() if measure.model]
    tallied = {measure.model for measure in bound if measure.per in NUMBER_OF}
    numbered = {NUMBER_OF.get(each.per or "", each.name) for each in bound} & {*NUMBER_OF.values()}
    return tuple(
        (measure, bool(measure.per) and cap_on_parts(rules, measure, MANY) <= 1)
        for measure in MEASURES
        if measure.name in numbered or (measure.model in tallied and not measure.share)
    )


@lru_cache(maxsize=12)
def _base_model(base: _Base) -> Model:
    model = Model(base.offer, base.stop)
    for measure, at_most_one in base.measures:
        most = 1 if at_most_one else model.formula.span(model.total(measure))[1] if measure.per else MANY
        model.expression(measure, range(most + 1))
    model.program()
    return model
