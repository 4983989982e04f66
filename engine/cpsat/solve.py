"""Finds one map, or every map, that meets a problem, or proves that there is none."""

import math
import random
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.efforts import Efforts
from fcm_maps.cpsat.formula import Lit
from fcm_maps.cpsat.frontier import QUICK_PASS, STAGES, Implied, implied_by_pass
from fcm_maps.cpsat.model import CLASSES, EXACT, SMALL, Addition, Form, Model, coloured
from fcm_maps.cpsat.placement import Placement
from fcm_maps.cpsat.program import OutOfEffort, Program
from fcm_maps.problem.conditions import InRange
from fcm_maps.problem.problem import Problem, meets
from fcm_maps.tiles import HOLE

Cells = tuple[int, ...]
Narrowing = Callable[[Placement], None]

_LISTING_A_MAP = 0.001  # the effort charged for it

# CP-SAT's parameters. The model is nearly all clauses, and maps are many, so what pays is to skip all
# preparation and to restart often.
_UNPREPARED = (
    "cp_model_presolve:false cp_model_probing_level:0 symmetry_level:0 use_sat_inprocessing:false "
    "new_linear_propagation:false auto_detect_greater_than_at_least_one_of:false"
)
_AT_ONCE = f"{_UNPREPARED} linearization_level:0"
QUICK = f"{_AT_ONCE} restart_algorithms:LUBY_RESTART restart_period:40 hint_conflict_limit:50"
# A linear relaxation settles counting arguments, which clause learning cannot. Only small models repay it.
_COUNTING = f"{_UNPREPARED} linearization_level:1"
# Presolve and the usual restarts are slow to start, but end a hard proof up to several times sooner. The step
# that looks for one constraint within another is off: in OR-Tools 9.15 it is reported to lose solutions.
_THOROUGH = "linearization_level:0 presolve_inclusion_work_limit:0"


class Answer(NamedTuple):
    cells: Cells | None
    settled: bool  # with no cells: proved that there are none
    effort: float

    @property
    def is_refuted(self) -> bool:
        return self.settled and self.cells is None


def judge_beyond_model(problem: Problem) -> Callable[[Cells], bool] | None:
    """A test of the other conditions, if there are any."""
    others = problem.with_only(each for each in problem.conditions if each.model is None)
    return (lambda cells: bool(meets(others, np.array([cells], np.int16))[0])) if others.conditions else None


class Runs:
    """One model of a problem, to run from any threads. It has the form asked for, where that is of use."""

    def __init__(
        self,
        problem: Problem,
        stop: Stop,
        form: Form = EXACT,
        narrow: Narrowing | None = None,
        more: Sequence[Addition] = (),
    ) -> None:
        self._passes = judge_beyond_model(problem)
        self.form = EXACT if self._passes or narrow else form  # these two tell all tiles apart
        model = Model.of(problem, stop, self.form, [*more, lambda m: narrow(m.placement)] if narrow else more)
        self._choices, self._roads, self._placement = problem.choices, model.roads, model.placement
        self._program = model.program()

    def first(
        self, rng: random.Random, parameters: str, stop: Stop, effort: float, start: Cells | None = None
    ) -> Answer:
        """Looks for one map, trying first the tiles of `start`, or of a random deal."""
        placement, parameters = self._placement, f"{parameters} random_seed:{rng.getrandbits(31)}"
        colours, fitting = self._roads.stripes(self.form.stripes, rng) if self.form.stripes > 1 else ([], {})
        hint = [*colours, *placement.literals_of(start or placement.deal(rng, fitting))]
        outcome = self._program.solve(parameters, stop, effort, hint)
        cells = None if outcome.values is None else placement.read(outcome.values, rng, start)
        if cells is None or self._passes is None or self._passes(cells):
            return Answer(cells, outcome.settled, outcome.effort)

        # Only a listing that comes to its end can prove that none passes.
        listing = self._listing(parameters, stop, effort, placement.literals_of(cells))
        with closing(listing), suppress(OutOfEffort):
            spent = outcome.effort
            for cells in listing:
                spent += _LISTING_A_MAP
                if self._passes(cells):
                    return Answer(cells, True, spent)
                if spent >= effort:
                    raise OutOfEffort
            return Answer(None, True, spent)
        return Answer(None, False, effort)

    def settle(self, rng: random.Random, stop: Stop, counting: float, effort: float) -> Answer:
        """For a small model: a short run with a linear relaxation, which slows a search, then one without."""
        if not self._placement.placed:  # it only chooses tiles, so a solution is no start
            outcome = self._program.solve(_COUNTING, stop, counting + effort, ())
            return Answer(None, outcome.settled and outcome.values is None, outcome.effort)
        counted = self.first(rng, _COUNTING, stop, counting)
        if counted.settled:
            return counted
        answer = self.first(rng, _AT_ONCE, stop, effort)
        return answer._replace(effort=counted.effort + answer.effort)

    def every(self, parameters: str, stop: Stop) -> Generator[Cells, None, None]:
        with closing(self._listing(parameters, stop, math.inf, ())) as listing:
            yield from filter(self._passes, listing)

    def _listing(
        self, parameters: str, stop: Stop, effort: float, hint: Sequence[Lit]
    ) -> Generator[Cells, None, None]:
        # A call into CP-SAT for each literal would cost more than the search: read one number a cell.
        formula, numbers = self._placement.formula.fork(), {}
        formula.stop = stop
        for cell, placed in self._placement.placed.items():
            if len(placed) > 1:
                numbers[cell] = formula.new_variable(min(placed), max(placed))
                formula.require([*placed.items(), (-1, numbers[cell])], 0, 0)
        program = Program(formula.take_text(), self._program)
        cells = [each[0] if each else HOLE for each in self._choices]
        with closing(program.solutions(parameters, stop, list(numbers.values()), effort, hint)) as found:
            for values in found:
                for cell, value in zip(numbers, values, strict=True):
                    cells[cell] = value
                yield tuple(cells)


class Solver:
    """Solves one problem any number of times, from any threads. Each model is built when first needed.

    `narrow` adds constraints of the caller's own. `stop` can end the building, which is slow with many
    custom tiles.
    """

    def __init__(
        self, problem: Problem, efforts: Efforts, narrow: Narrowing | None = None, stop: Stop | None = None
    ) -> None:
        self._problem, self._efforts, self._narrow, self._stop = problem, efforts, narrow, stop or Stop()
        self._built: dict[Form, Runs] = {}

    def find(self, seed: int, stop: Stop) -> Cells | None:
        """A map that depends on the seed alone, or None if it is proved that there is none."""
        return self.attempt(seed, stop).cells

    def attempt(self, seed: int, stop: Stop, effort: float = math.inf, start: Cells | None = None) -> Answer:
        """Like `find`, but gives up after about this much effort. It begins at `start`, or at random deals.

        An effort is spent as one round, so a caller that doubles it from call to call loses nothing.
        """
        efforts, tries = self._efforts, _Tries(self._efforts, random.Random(seed), start, stop)
        if effort < math.inf:
            answer = self._round(tries, effort)
        else:
            first = self._look(tries, efforts.draws * efforts.draw)
            rounds = (self._round(tries, efforts.short_round * 2**number) for number in count(1))
            answer = next(each for each in chain([first], rounds) if each.settled)
        return answer._replace(effort=tries.spent)

    def enumerate(self, stop: Stop) -> Generator[Cells, None, None]:
        """Every way to fill the cells that meets the problem, once each. Turned twins are not removed."""
        return self._runs(EXACT).every(QUICK, stop)

    def _runs(self, form: Form) -> Runs:
        if form not in self._built:
            self._built[form] = Runs(self._problem, self._stop, form, self._narrow)
        return self._built[form]

    @cached_property
    def _coloured(self) -> Runs:
        if self._narrow or self._problem.modelled is not self._problem:
            return self._runs(EXACT)
        problem, form = coloured(self._problem)
        return Runs(problem, self._stop, form) if form.colours else self._runs(form)

    def _look(self, tries: "_Tries", effort: float) -> Answer:
        """Short runs from one deal after another, as a few deals are dead ends. A start gets one long run."""
        if tries.start is not None:
            return tries.run(self._runs(EXACT), QUICK, effort)
        end, answer = tries.spent + effort, Answer(None, False, 0)
        runs = self._coloured
        while not answer.settled and tries.spent < end:
            answer = tries.run(runs, QUICK, min(self._efforts.draw, end - tries.spent))
            if answer.is_refuted and runs.form.colours:  # that proves nothing
                return tries.run(self._runs(CLASSES), QUICK, max(end - tries.spent, effort / 2))
        return answer

    def _round(self, tries: "_Tries", effort: float) -> Answer:
        efforts, end, stop = self._efforts, tries.spent + effort, tries.stop
        if effort <= efforts.short_round:
            return self._look(tries, effort)
        alone, work = {} if self._narrow else _by_stage(self._problem), efforts.frontier_work * effort

        # Where few road plans give a number in range, search along them.
        roads = (
            implied_by_pass(self._problem, "roads", min(work, QUICK_PASS), stop) if "roads" in alone else None
        )
        known = {} if roads is None else {"roads": roads}
        if roads is not None and roads.plans is not None:
            return self._prove(tries, self._problem, [roads], effort)

        if (answer := self._look(tries, effort / 8)).settled:
            return answer

        # A proof comes sooner among the rules of one stage, where the others cannot distract it.
        for stage, fewer in alone.items():
            if tries.run(Runs(fewer, stop, CLASSES), QUICK, min(effort / 16, efforts.short_round)).cells:
                continue
            if implied := implied_by_pass(self._problem, stage, work, stop):
                known[stage] = implied
            if len(alone) > 1:
                answer = self._prove(tries, fewer, [implied] if implied else [], (end - tries.spent) / 2)
                if answer.is_refuted:
                    return answer
        return self._prove(tries, self._problem, list(known.values()), end - tries.spent)

    def _prove(self, tries: "_Tries", problem: Problem, known: list[Implied], effort: float) -> Answer:
        more = [implied.add_to for implied in known]
        small = Runs(problem.modelled, tries.stop, SMALL, more=more)
        answer = tries.charge(small.settle(tries.rng, tries.stop, self._efforts.counting, max(effort, 0) / 4))
        if answer.is_refuted:
            return answer
        if self._narrow is None and problem.modelled is problem:
            more.append(lambda model: model.fix_way_up(problem))
        runs = Runs(problem, tries.stop, CLASSES, self._narrow, more)
        return tries.run(runs, _AT_ONCE if known else _THOROUGH, effort)


def _by_stage(problem: Problem) -> dict[str, Problem]:
    """For roads and for neighborhoods, if they have rules: only those, and the conditions on tiles."""
    stages = {
        each: each.measure.stage if isinstance(each, InRange) else "tiles"
        for each in problem.modelled.conditions
    }
    return {
        stage: problem.with_only(each for each in stages if stages[each] in (stage, "tiles"))
        for stage in STAGES
        if stage in stages.values()
    }


@dataclass
class _Tries:
    """The runs of one attempt, and the effort that they have taken."""

    efforts: Efforts
    rng: random.Random
    start: Cells | None
    stop: Stop
    spent: float = 0

    def run(self, runs: Runs, parameters: str, effort: float) -> Answer:
        effort = max(effort, self.efforts.least / 10)
        return self.charge(runs.first(self.rng, parameters, self.stop, effort, self.start))

    def charge(self, answer: Answer) -> Answer:
        self.spent += max(answer.effort, self.efforts.least)
        return answer
