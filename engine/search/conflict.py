"""Says why a problem has no map: a minimal conflict, and ranges that would end it."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, groupby

import numpy as np

from fcm_maps.core.conflict import Conflict, Suggestion
from fcm_maps.core.endings import LimitReached
from fcm_maps.core.ranges import Number, Range
from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.efforts import USUAL, Efforts
from fcm_maps.cpsat.solve import Answer, Solver
from fcm_maps.problem.conditions import AnyCondition, InRange, in_range
from fcm_maps.problem.judge import unmet
from fcm_maps.problem.request import Problem
from fcm_maps.scoring.evaluate import fields_of, measure_maps, rule_values
from fcm_maps.search.annealing import Annealer
from fcm_maps.search.shortage import shortage


class Questions:
    """Answers until its effort is spent."""

    def __init__(self, effort: float, stop: Stop, efforts: Efforts) -> None:
        self.left, self._stop, self._efforts = effort, stop, efforts

    def ask(self, problem: Problem, effort: float) -> Answer:
        efforts, stop = self._efforts, self._stop
        if shortage(problem) is not None:
            return Answer(None, True, 0)
        answer = Answer(None, False, 0)
        for seed, share in enumerate((efforts.least, effort) if self.left > 0 else ()):
            maps, _ = Annealer(problem).find((seed,), min(share, 0.5) * efforts.annealing, 1, stop)
            if len(maps):
                return Answer(tuple(maps[0].tolist()), True, 0)
            answer = Solver(problem, efforts, stop=stop).attempt(seed, stop, share)
            self.left -= answer.effort
            if answer.settled:
                break
        return answer


def explain(problem: Problem, stop: Stop, efforts: Efforts = USUAL) -> Conflict:
    """For a problem that is proved to have no map. The time limit cuts the explanation short, no more."""
    if (conflict := shortage(problem)) is not None:
        return conflict
    shrinker = ConflictShrinker(problem, stop, efforts)
    suggestions: dict[str, Suggestion] = {}
    with suppress(LimitReached):
        shrinker.shrink()
        for rule in (each for each in shrinker.core if isinstance(each, InRange)):
            for limits in _ever_nearer_ranges(problem, rule, stop, efforts):
                suggestions[rule.name] = Suggestion(rule.name, limits)
    return Conflict(tuple(shrinker.core), shrinker.minimal, tuple(suggestions.values()))


def _ever_nearer_ranges(problem: Problem, rule: InRange, stop: Stop, efforts: Efforts) -> Iterator[Range]:
    """Widenings of one rule's range, each shown by a map to make the whole problem feasible."""
    asked, questions = rule.limits, Questions(efforts.suggesting, stop, efforts)

    def widened(limits: Range, effort: float) -> Range | None:
        cells = questions.ask(problem.with_more(in_range(rule.measure, limits)), effort).cells
        if cells is None:
            return None
        (scored,) = measure_maps(
            np.array([cells], np.int16), problem.board.columns, problem.tiles, problem.rules
        )
        values = rule_values(rule.measure, fields_of(scored))
        return _stretched(asked, values) if values else None  # a map with no value fails any range

    def distance(limits: Range) -> int:
        return math.ceil(max(asked.miss(end) for end in (limits.low, limits.high) if end is not None))

    best, too_near = widened(Range(), efforts.suggesting), 0
    while best is not None:
        yield best
        if distance(best) <= too_near + 1:
            return
        slack = (too_near + distance(best)) // 2
        low = None if asked.low is None else max(0, asked.low - slack)
        nearer = widened(Range(low, None if asked.high is None else asked.high + slack), efforts.nearer_range)
        best, too_near = (best, slack) if nearer is None else (nearer, too_near)


def _stretched(limits: Range, values: tuple[Number, ...]) -> Range:
    """The range with its ends moved out, by whole steps, just far enough to hold the values."""
    low, high = limits.low, limits.high
    for value in values:
        if low is not None and value < low:
            low = max(0, low - math.ceil(low - value))
        if high is not None and value > high:
            high += math.ceil(value - high)
    return Range(low, high)


_LARGEST_FIRST = ("roads", "neighborhoods", "board", "tiles")


def _family(condition: AnyCondition) -> tuple[int, str]:
    """Conditions that are often spare together. Those that make the model large sort first."""
    stage = condition.measure.stage if isinstance(condition, InRange) else "tiles"
    return _LARGEST_FIRST.index(stage), condition.kind


class ConflictShrinker:
    """`core` is proved to conflict at all times, so `shrink` may be cut short."""

    def __init__(self, problem: Problem, stop: Stop, efforts: Efforts = USUAL) -> None:
        self._problem, self._stop, self._efforts = problem, stop, efforts
        # By each map met so far: every conflict has one of each set.
        self._unmet: list[set[AnyCondition]] = []
        self.core = list(problem.conditions)

    @property
    def minimal(self) -> bool:
        """Whether each condition is the only one of them that some map fails. A lone one is never spare."""
        failed = [each.intersection(self.core) for each in self._unmet]
        return len(self.core) == 1 or all({condition} in failed for condition in self.core)

    def shrink(self) -> None:
        efforts = self._efforts
        questions = Questions(efforts.dropping, self._stop, efforts)
        is_easy = self._settle(self.core, questions, 2 * efforts.question)
        if is_easy:
            self._drop_spares(questions)
        self._gather(
            Questions(efforts.gathering if is_easy else efforts.gathering_a_hard_proof, self._stop, efforts)
        )

    def _settle(self, conditions: list[AnyCondition], questions: Questions, effort: float) -> bool:
        """Whether it became known if these conflict. If they do, they are the core from now on."""
        if not all(each.intersection(conditions) for each in self._unmet):
            return True
        answer = questions.ask(self._problem.with_only(conditions), effort)
        if answer.cells is not None:
            (failed,) = unmet(self._problem, np.array([answer.cells], np.int16))
            self._unmet.append(set(compress(self._problem.conditions, failed)))
        elif answer.settled:
            self.core = conditions
        return answer.settled

    def _drop_spares(self, questions: Questions) -> None:
        """From the top down, with a proof for each step: best where proofs are cheap."""
        families = [list(family) for _, family in groupby(sorted(self.core, key=_family), _family)]
        for spare in *families, *([condition] for condition in self.core):
            if (rest := [condition for condition in self.core if condition not in spare]) != self.core:
                self._settle(rest, questions, self._efforts.question)

    def _gather(self, questions: Questions) -> None:
        """From the bottom up: tries the few conditions that rule out every map met so far.

        Either a new map meets them, or they conflict with none spare. So it takes one proof only.
        """
        undecided: list[set[AnyCondition]] = []  # what each try that was too hard left out
        while questions.left > 0 and not self.minimal:
            few = self._one_of_each(self._unmet + undecided)
            if few is None or few == self.core:
                return
            if not self._settle(few, questions, questions.left / 2):
                undecided.append(set(self.core) - set(few))

    def _one_of_each(self, groups: list[set[AnyCondition]]) -> list[AnyCondition] | None:
        """Conditions of the core that meet every group, with none spare. None if there are no such."""
        groups = [group.intersection(self.core) for group in groups]
        if not all(groups):
            return None
        chosen: list[AnyCondition] = []
        while missed := [group for group in groups if group.isdisjoint(chosen)]:
            votes = Counter(condition for group in missed for condition in group)
            chosen.append(max(self.core, key=votes.__getitem__))
        for condition in chosen[::-1]:
            rest = [other for other in chosen if other != condition]
            if not any(group.isdisjoint(rest) for group in groups):
                chosen = rest
        return [condition for condition in self.core if condition in chosen]
