"""Says why a problem has no map: a minimal conflict, and ranges that would end it.

A conflict is an unsatisfiable core. It is shrunk by deletion where proofs are cheap, and else built up as a
hitting set: of the conditions that any one map fails, every conflict holds at least one.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress, groupby

from fcm_maps.core.errors import LimitReached, NotEnoughMaps
from fcm_maps.core.ranges import Number, Range
from fcm_maps.core.stop import Stop
from fcm_maps.problem.conditions import AnyCondition, Conflict, InRange, Suggestion, in_range, without_spares
from fcm_maps.problem.problem import Problem, unmet
from fcm_maps.scoring.evaluate import fields_of, rule_values
from fcm_maps.search import budgets
from fcm_maps.search.ask import Answer, ask
from fcm_maps.search.shortage import shortage


@lru_cache(maxsize=64)
def _kept(problem: Problem) -> list[Conflict]:
    return []


def no_such_map(problem: Problem, stop: Stop) -> NotEnoughMaps:
    """For a problem that is proved to have none. The reason is kept, unless a time limit cut it short."""
    kept = _kept(problem)
    conflict = kept[0] if kept else explain(problem, stop)
    with suppress(LimitReached):
        stop.check()
        kept[:] = [conflict]
    error = NotEnoughMaps(str(conflict))
    error.conflict = conflict
    return error


class _Questions:
    """Those of one stage of an explanation, which share the solver's work."""

    def __init__(self, work: float, stop: Stop) -> None:
        self.left, self._stop = work, stop

    def ask(self, problem: Problem, work: float) -> Answer:
        budget = budgets.question(work, problem.modelled is problem) if self.left > 0 else budgets.Budget()
        answer = ask(problem, budget, stop=self._stop)
        self.left -= answer.spent.solving + answer.spent.listing
        return answer


def explain(problem: Problem, stop: Stop) -> Conflict:
    """For a problem that is proved to have no map. The time limit cuts the explanation short, no more."""
    if (conflict := shortage(problem)) is not None:
        with suppress(LimitReached):
            return replace(conflict, to_drop=_to_drop(problem, conflict, stop))
        return conflict
    shrinker = ConflictShrinker(problem, stop)
    suggestions: dict[str, Suggestion] = {}
    with suppress(LimitReached):
        shrinker.shrink()
        for rule in (each for each in shrinker.core if isinstance(each, InRange)):
            for limits in _ever_nearer_ranges(problem, rule, stop):
                suggestions[rule.name] = Suggestion(rule.name, limits)
    return Conflict(tuple(shrinker.core), shrinker.minimal, tuple(suggestions.values()))


def _to_drop(problem: Problem, conflict: Conflict, stop: Stop) -> tuple[AnyCondition, ...]:
    """Few of a shortage's conditions, without which a map is found for all the rest. Else none."""

    def has_map_without(dropped: list[AnyCondition]) -> bool:
        rest = problem.with_only(each for each in problem.conditions if each not in dropped)
        return bool(len(ask(rest, budgets.MENDING, stop=stop).maps))

    named = {each.text for each in conflict.conditions + conflict.also}
    dropped = [each for each in problem.others if each.text in named]
    return tuple(without_spares(dropped, has_map_without)) if dropped and has_map_without(dropped) else ()


def _ever_nearer_ranges(problem: Problem, rule: InRange, stop: Stop) -> Iterator[Range]:
    """Widenings of one rule's range, each shown by a map to make the whole problem feasible."""
    asked = rule.limits

    def widened(limits: Range) -> Range | None:
        maps = ask(problem.with_more(in_range(rule.measure, limits)), budgets.SUGGESTION, stop=stop).maps
        if not len(maps):
            return None
        (scored,) = problem.scored(maps)
        values = rule_values(rule.measure, fields_of(scored))
        return _stretched(asked, values) if values else None  # a map with no value fails any range

    def distance(limits: Range) -> int:
        return math.ceil(max(asked.miss(end) for end in (limits.low, limits.high) if end is not None))

    best, too_near = widened(Range()), 0
    while best is not None:
        yield best
        if distance(best) <= too_near + 1:
            return
        slack = (too_near + distance(best)) // 2
        low = None if asked.low is None else max(0, asked.low - slack)
        nearer = widened(Range(low, None if asked.high is None else asked.high + slack))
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

    def __init__(self, problem: Problem, stop: Stop) -> None:
        self._problem, self._stop = problem, stop
        # By each map met so far: every conflict has one of each set.
        self._unmet: list[set[AnyCondition]] = []
        self.core = list(problem.conditions)

    @property
    def minimal(self) -> bool:
        """Whether each condition is the only one of them that some map fails. A lone one is never spare."""
        failed = [each.intersection(self.core) for each in self._unmet]
        return len(self.core) == 1 or all({condition} in failed for condition in self.core)

    def shrink(self) -> None:
        from fcm_maps.cpsat.small import small_conflict

        questions = _Questions(budgets.DROPPING, self._stop)
        if counted := small_conflict(self._problem, self._stop, budgets.SOLVER):
            # It came at once and is short already, so no hard proof is worth the wait for a shorter one.
            self.core = counted
            self._drop_spares(questions, 0)
            return
        is_easy = self._settle(self.core, questions, 2 * budgets.QUESTION)
        if is_easy:
            self._drop_spares(questions, budgets.QUESTION)
        self._gather(_Questions(budgets.GATHERING if is_easy else budgets.GATHERING_A_HARD_PROOF, self._stop))

    def _settle(self, conditions: list[AnyCondition], questions: _Questions, work: float) -> bool:
        """Whether it became known if these conflict. If they do, they are the core from now on."""
        if not all(each.intersection(conditions) for each in self._unmet):
            return True
        answer = questions.ask(self._problem.with_only(conditions), work)
        if len(answer.maps):
            (failed,) = unmet(self._problem, answer.maps[:1])  # a listing may give many
            self._unmet.append(set(compress(self._problem.conditions, failed)))
        elif answer.complete:
            self.core = conditions
        return not answer.is_unknown

    def _drop_spares(self, questions: _Questions, work: float) -> None:
        """From the top down, with a proof for each step: best where proofs are cheap."""
        families = [list(family) for _, family in groupby(sorted(self.core, key=_family), _family)]
        for spare in *families, *([condition] for condition in self.core):
            if (rest := [condition for condition in self.core if condition not in spare]) != self.core:
                self._settle(rest, questions, work)

    def _gather(self, questions: _Questions) -> None:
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
        chosen = without_spares(
            chosen, lambda rest: all(g.intersection(rest) for g in groups), last_first=True
        )
        return [condition for condition in self.core if condition in chosen]
