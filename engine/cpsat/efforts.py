"""How the solver searches, and how long. Effort is CP-SAT's deterministic time, so a seed repeats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Efforts:
    draw: float = 0.04  # most maps come within this, and a new deal is the best cure for the rest
    draws: int = 16  # that begin a search with no limit
    short_round: float = 0.25  # up to this, a round only looks for a map
    frontier_work: int = 4_000_000  # for each unit of effort; not charged, as the result is kept
    least: float = 0.03  # charged for any solve, as building and loading are not free
    small: float = 0.2  # for a small model: one that takes longer is no longer small
    small_pass: int = 300_000  # of frontier work: enough for the roads of up to five players
    few_maps: int = 1000  # no more than these are listed, not drawn one by one


USUAL = Efforts()
