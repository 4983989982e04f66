"""Writes a CP-SAT model as the text of a `CpModelProto`.

Plain integers and strings build several times faster than `cp_model`'s objects, and spare the import
of pandas. Constants are folded, so a layout that is mostly pinned makes a small model.
"""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self

from fcm_maps.core.stop import Stop

Var = int  # an index into the model's variables
Lit = int  # a Boolean variable, or `~variable` for its negation
Term = tuple[int, int]  # a factor, and a Var or a Lit
Sum = Sequence[Term]

TRUE: Lit = 0  # variable 0 is the constant 1
FALSE: Lit = ~TRUE
MANY = 9999  # above every count
_VARIABLES_A_CHECK = 256


def how_many(literals: Iterable[Lit]) -> Sum:
    return [(1, literal) for literal in literals if literal != FALSE]


def times(factor: int, terms: Sum) -> Sum:
    return [(factor * weight, variable) for weight, variable in terms]


def less(terms: Sum, taken: Sum) -> Sum:
    return [*terms, *times(-1, taken)]


class Forkable:
    """A builder that can be copied cheaply, as it never changes what is in its lists and dicts."""

    def fork(self, twins: dict[int, Any] | None = None) -> Self:
        """A copy that can be added to. The builders that it refers to are forked with it."""
        twins = {} if twins is None else twins
        twin = twins[id(self)] = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, Forkable):
                setattr(twin, name, twins.get(id(value)) or value.fork(twins))
            elif isinstance(value, list | dict):
                setattr(twin, name, value.copy())
        return twin


class Formula(Forkable):
    """Every method that returns a variable defines it fully: it has one value for each of its inputs'."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop
        self._bounds = [(1, 1)]
        self._variables_taken = 0
        self._constraints: list[str] = []
        self._disjunctions: dict[frozenset[Lit], Lit] = {}

    def take_text(self) -> str:
        """All that is new since the last call."""
        variables = [
            f"variables{{domain:[{low},{high}]}}" for low, high in self._bounds[self._variables_taken :]
        ]
        constraints = [f"constraints{{{text}}}" for text in self._constraints]
        self._variables_taken, self._constraints = len(self._bounds), []
        return "".join(variables + constraints)

    def new_variable(self, low: int = 0, high: int = 1) -> Var:
        """A free one, for the caller to constrain."""
        if len(self._bounds) % _VARIABLES_A_CHECK == 0:
            self.stop.check()
        self._bounds.append((low, high))
        return len(self._bounds) - 1

    def one_of(self, count: int) -> list[Lit]:
        """Free literals, of which exactly one holds."""
        literals = [TRUE] if count == 1 else [self.new_variable() for _ in range(count)]
        self.require_one(literals)
        return literals

    def require_any(self, literals: Iterable[Lit]) -> None:
        clause = [literal for literal in literals if literal != FALSE]
        if TRUE not in clause:
            self._constraints.append(f"bool_or{{literals:{clause}}}")

    def require_one(self, literals: Iterable[Lit]) -> None:
        self._constraints.append(f"exactly_one{{literals:{list(literals)}}}")

    def require(self, terms: Sum, low: int | None = None, high: int | None = None, when: Lit = TRUE) -> None:
        """The sum is from `low` to `high` whenever `when` holds."""
        if when == FALSE:
            return
        constant, factors = self._collect(terms)
        least, most = self._span(constant, factors)
        low, high = least if low is None else max(low, least), most if high is None else min(high, most)
        if low > high:
            self.require_any([~when])
        elif (low, high) != (least, most):
            condition = "" if when == TRUE else f"enforcement_literal:{when} "
            self._constraints.append(
                f"{condition}linear{{vars:{list(factors)} coeffs:{list(factors.values())} "
                f"domain:[{low - constant},{high - constant}]}}"
            )

    def require_at_most(self, smaller: Sum, larger: Sum, when: Lit = TRUE) -> None:
        self.require(less(larger, smaller), low=0, when=when)

    def objective(self, *goals: Sum) -> str:
        """To be put after the model's text. It raises each sum, and a later one only breaks ties."""
        ranked: Sum = []
        for goal in reversed(goals):
            least, most = self.span(ranked)
            ranked = [*times(most - least + 1, goal), *ranked]
        _, factors = self._collect(times(-1, ranked))
        return f"objective{{vars:{list(factors)} coeffs:{list(factors.values())}}}"

    def any_of(self, literals: Iterable[Lit]) -> Lit:
        parts = frozenset(literals) - {FALSE}
        if TRUE in parts:
            return TRUE
        if len(parts) < 2:
            return next(iter(parts), FALSE)
        if parts not in self._disjunctions:
            whole = self._disjunctions[parts] = self.new_variable()
            ordered = sorted(parts)
            self._constraints += (
                f"bool_or{{literals:{[~whole, *ordered]}}}",
                f"enforcement_literal:{~whole} bool_and{{literals:{[~part for part in ordered]}}}",
            )
        return self._disjunctions[parts]

    def exactly_one_of(self, exclusive: Sequence[Lit]) -> Lit:
        """As `any_of`, but shorter, for literals of which no two can hold."""
        if len(exclusive) == 1:
            return exclusive[0]
        whole = self.new_variable()
        self.require_one([~whole, *exclusive])
        return whole

    def all_of(self, *literals: Lit) -> Lit:
        return FALSE if FALSE in literals else ~self.any_of([~literal for literal in literals])

    def at_least(self, terms: Sum, threshold: int) -> Lit:
        least, most = self.span(terms)
        if not least < threshold <= most:
            return TRUE if threshold <= least else FALSE
        reached = self.new_variable()
        self.require(terms, low=threshold, when=reached)
        self.require(terms, high=threshold - 1, when=~reached)
        return reached

    def total(self, terms: Sum, high: int | None = None) -> Sum:
        """The sum as one term, which is required to be at most `high`."""
        least, most = self.span(terms)
        high = most if high is None else high
        if len(terms) < 2 or least >= min(most, high):
            self.require(terms, high=high)
            return terms if len(terms) < 2 else [(least, TRUE)] * bool(least)
        variable = self.new_variable(least, min(most, high))
        self.require([*terms, (-1, variable)], 0, 0)
        return [(1, variable)]

    def only_if(self, condition: Lit, terms: Sum) -> Sum:
        """The sum, which is never negative, if the condition holds; else 0."""
        least, most = self.span(terms)
        if condition == FALSE or most == 0:
            return []
        if condition == TRUE:
            return terms
        if least == most:
            return [(most, condition)]
        if len(terms) == 1 and terms[0][0] == most:
            return [(most, self.all_of(condition, terms[0][1]))]
        variable = self.new_variable(0, most)
        self.require([*terms, (-1, variable)], low=0)
        self.require([*terms, (-1, variable)], high=0, when=condition)
        self.require([(1, variable)], high=0, when=~condition)
        return [(1, variable)]

    def span(self, terms: Sum) -> tuple[int, int]:
        """Bounds on a sum, from those of its variables."""
        return self._span(*self._collect(terms))

    def _span(self, constant: int, factors: dict[Var, int]) -> tuple[int, int]:
        least = most = constant
        for variable, factor in factors.items():
            low, high = self._bounds[variable]
            least += factor * (low if factor > 0 else high)
            most += factor * (high if factor > 0 else low)
        return least, most

    @staticmethod
    def _collect(terms: Sum) -> tuple[int, dict[Var, int]]:
        factors = {TRUE: 0}
        for factor, variable in terms:
            if variable < 0:
                factors[TRUE] += factor
                factor, variable = -factor, ~variable
            factors[variable] = factors.get(variable, 0) + factor
        return factors.pop(TRUE), {variable: factor for variable, factor in factors.items() if factor}
