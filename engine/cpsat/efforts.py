"""What the solver is told of how long to try. The values, with their reasons, are in `search/budgets.py`."""

from typing import NamedTuple


class Efforts(NamedTuple):
    """Effort is CP-SAT's deterministic time, so a seed repeats."""

    least: float  # charged for any run
    draw: float  # for a run from one deal
    draws: int  # such runs that begin a search with no limit
    short_round: float  # up to this, a round only looks for a map
    small: float  # for a small model
    counting: float  # for its linear relaxation
    small_pass: int  # steps of the pass over the frontier, for a small model
    frontier_work: int  # such steps for each unit of a round's effort
    few_maps: int  # no more than these are listed, not drawn one by one
