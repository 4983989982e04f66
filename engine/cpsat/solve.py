"""Finds one map, or every map, that meets a problem, or proves that there is none."""

import math
import random
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import count
from typing import NamedTuple

import numpy as np

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.efforts import USUAL, Efforts
from fcm_maps.cpsat.formula import Lit
from fcm_maps.cpsat.frontier import QUICK_PASS, STAGES, Implied, implied_by_pass
from fcm_maps.cpsat.model import Model
from fcm_maps.cpsat.placement import Placement
from fcm_maps.cpsat.program import OutOfEffort, Program
from fcm_maps.problem.conditions import InRange, has_model
from fcm_maps.problem.problem import Problem, meets
from fcm_maps.tiles import HOLE, tile_of

Cells = tuple[int, ...]
Narrowing = Callable[[Placement], None]

_LISTING_A_MAP = 0.001  # the effort charged for it

# CP-SAT's parameters. The model is nearly all clauses, and maps are many, so what pays is to skip all
# preparation and to restart often.
_AT_ONCE = (
    "cp_model_presolve:false linearization_level:0 cp_model_probing_level:0 symmetry_level:0 "
    "use_sat_inprocessing:false new_linear_propagation:false auto_detect_greater_than_at_least_one_of:false"
)
QUICK = f"{_AT_ONCE} restart_algorithms:LUBY_RESTART restart_period:10 hint_conflict_limit:100"
_DRAWING = f"{_AT_ONCE} restart_algorithms:LUBY_RESTART restart_period:50 hint_conflict_limit:1000"
# Presolve and the usual restarts are slow to start, but end a hard proof up to several times sooner.
_THOROUGH = "linearization_level:0"


class Answer(NamedTuple):
    cells: Cells | None
    settled: bool  # with no cells: proved that there are none
    effort: float


def judge_beyond_model(problem: Problem) -> Callable[[Cells], bool] | None:
    """A test of the other conditions, if there are any."""
    others = problem.with_only(each for each in problem.conditions if not has_model(each))
    return (lambda cells: bool(meets(others, np.array([cells], np.int16))[0])) if others.conditions else None


class Runs:
    """For any threads."""

    def __init__(
        self, problem: Problem, stop: Stop, narrow: Narrowing | None = None, known: Sequence[Implied] = ()
    ) -> None:
        model = Model.of(problem, stop)
        for implied in known:
            implied.add_to(model)
        if narrow is not None:
            narrow(model.placement)
        self._choices, self._placement, self._program = problem.choices, model.placement, model.program()
        self._passes = judge_beyond_model(problem)

    def first(self, start: Cells, seed: int, parameters: str, stop: Stop, effort: float) -> Answer:
        """Looks for one map, trying the tiles of `start` first."""
        hint, parameters = self._placement.literals_of(start), f"{parameters} random_seed:{seed}"
        random.Random(seed).shuffle(hint)
        outcome = self._program.solve(parameters, stop, effort, hint)
        cells = None if outcome.values is None else self._placement.read(outcome.values)
        if cells is None or self._passes is None or self._passes(cells):
            return Answer(cells, outcome.settled, outcome.effort)

        # Only a listing that comes to its end can prove that none passes.
        listing = self._listing(parameters, stop, effort, self._placement.literals_of(cells))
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
    """One problem's model, to solve any number of times from any threads.

    `narrow` adds constraints of the caller's own. `stop` can end the building, which is slow with many
    custom tiles.
    """

    def __init__(
        self,
        problem: Problem,
        efforts: Efforts = USUAL,
        narrow: Narrowing | None = None,
        stop: Stop | None = None,
    ) -> None:
        self._problem, self._efforts, self._narrow = problem, efforts, narrow
        self._runs = Runs(problem, stop or Stop(), narrow)

    def find(self, seed: int, stop: Stop) -> Cells | None:
        """A map that depends on the seed alone, or None if it is proved that there is none."""
        return self.attempt(seed, stop).cells

    def attempt(self, seed: int, stop: Stop, effort: float = math.inf, start: Cells | None = None) -> Answer:
        """Like `find`, but gives up after about this much effort. It begins at `start`, or at random deals.

        An effort is spent as one round, so a caller that doubles it from call to call loses nothing.
        """
        tries = _Tries(self._problem, self._efforts, random.Random(seed), start, stop)
        answers = self._answers(tries, effort, start)
        return next((each for each in answers if each.settled), Answer(None, False, 0))._replace(
            effort=tries.spent
        )

    def accepts(self, cells: Cells, stop: Stop) -> bool:
        """Whether the model holds this very map. With the tiles fixed there is little to load."""
        tries = _Tries(self._problem, self._efforts, random.Random(0), cells, stop)
        fixed = f"{QUICK} fix_variables_to_their_hinted_value:true"
        return tries.run(self._runs, fixed, math.inf).cells is not None

    def _answers(self, tries: "_Tries", effort: float, start: Cells | None) -> Iterator[Answer]:
        efforts = self._efforts
        if effort < math.inf:
            yield self._round(tries, effort)
            return
        for _ in range(0 if start else efforts.draws):
            yield tries.run(self._runs, _DRAWING, efforts.draw)
        for round_ in count():
            yield self._round(tries, efforts.short_round * 2**round_)

    def _round(self, tries: "_Tries", effort: float) -> Answer:
        efforts, end, stop = self._efforts, tries.spent + effort, tries.stop
        if effort <= efforts.short_round:
            return tries.run(self._runs, QUICK, effort)
        alone, work = {} if self._narrow else _by_stage(self._problem), efforts.frontier_work * effort

        # Where few road plans give a number in range, search along them.
        roads = (
            implied_by_pass(self._problem, "roads", min(work, QUICK_PASS), stop) if "roads" in alone else None
        )
        known = {} if roads is None else {"roads": roads}
        if roads is not None and roads.plans is not None:
            return self._prove(tries, self._problem, [roads], effort)

        if (answer := tries.run(self._runs, QUICK, effort / 8)).settled:
            return answer

        # A proof comes sooner among the rules of one stage, where the others cannot distract it.
        for stage, fewer in alone.items():
            if tries.run(Runs(fewer, stop), QUICK, min(effort / 16, efforts.short_round)).cells is not None:
                continue
            if implied := implied_by_pass(self._problem, stage, work, stop):
                known[stage] = implied
            if len(alone) > 1:
                answer = self._prove(tries, fewer, [implied] if implied else [], (end - tries.spent) / 2)
                if answer.settled and answer.cells is None:
                    return answer
        return self._prove(tries, self._problem, list(known.values()), end - tries.spent)

    def _prove(self, tries: "_Tries", problem: Problem, known: list[Implied], effort: float) -> Answer:
        is_guided = any(implied.plans is not None for implied in known)
        runs = Runs(problem, tries.stop, self._narrow, known)
        return tries.run(runs, _AT_ONCE if is_guided else _THOROUGH, effort)

    def enumerate(self, stop: Stop) -> Generator[Cells, None, None]:
        """Every way to fill the cells that meets the problem, once each. Turned twins are not removed."""
        return self._runs.every(QUICK, stop)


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


class _Tries:
    """The runs of one attempt. Each begins anew, as a few starts are dead ends."""

    def __init__(
        self, problem: Problem, efforts: Efforts, rng: random.Random, start: Cells | None, stop: Stop
    ) -> None:
        self._choices, self._least, self._rng, self._start = problem.choices, efforts.least, rng, start
        self.stop, self.spent = stop, 0.0

    def run(self, runs: Runs, parameters: str, effort: float) -> Answer:
        start, seed = self._start or self._deal(), self._rng.getrandbits(31)
        answer = runs.first(start, seed, parameters, self.stop, max(effort, self._least / 10))
        self.spent += max(answer.effort, self._least)
        return answer

    def _deal(self) -> Cells:
        choices, rng = self._choices, self._rng
        cells, taken = [HOLE] * len(choices), set()
        for cell in sorted(range(len(choices)), key=lambda cell: (len(choices[cell]), rng.random())):
            if left := [choice for choice in choices[cell] if tile_of(choice) not in taken]:
                cells[cell] = rng.choice(left)
                taken.add(tile_of(cells[cell]))
        return tuple(cells)
