"""How the solver searches, and how long. Effort is CP-SAT's deterministic time, so a seed repeats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Efforts:
    draw: float = 0.04  # most maps come within this, and a new deal is the best cure for the rest
    draws: int = 16  # that begin a search with no limit
    short_round: float = 0.25  # up to this, a round only looks for a map
    frontier_work: int = 4_000_000  # for each unit of effort; not charged, as the result is kept
    least: float = 0.03  # charged for any solve, as building and loading are not free
    few_maps: int = 1000  # no more than these are listed, not drawn one by one

    # A conflict: one question, then all those of a stage.
    annealing: int = 2_000_000  # passes over a map, before each unit of the solver's effort
    question: float = 0.3  # above `short_round`, so that it may use a pass over the frontier
    dropping: float = 4.0
    gathering: float = 8.0
    gathering_a_hard_proof: float = 40.0
    suggesting: float = 3.0  # for one rule
    nearer_range: float = 0.25

    # A repair. The first four count maps scored.
    quick_listing: int = 800_000
    patient_listing: int = 2_000_000
    beam_level: int = 250_000
    restoring: int = 100_000  # for each cell
    repair_tries: int = 3000  # for a first map, where no proof can come
    proving: float = 1.75
    polishing: float = 0.4


USUAL = Efforts()
