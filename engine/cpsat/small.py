"""Small models, which prove at once what the full model cannot.

A small model holds every condition, but sees little of a tile: rules on road systems and neighborhoods give
way to their bounds, and the cells hold classes of tiles. It loses no map, so if it has no solution, neither
has the problem. If it has one, that meets all the other conditions, and is a start for the search.
"""

import random

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.efforts import USUAL, Efforts
from fcm_maps.cpsat.model import SMALL
from fcm_maps.cpsat.solve import Answer, Runs
from fcm_maps.problem.conditions import AnyCondition
from fcm_maps.problem.problem import Problem


def small_models(problem: Problem, stop: Stop, seed: int = 0, efforts: Efforts = USUAL) -> Answer:
    """Settled only by a proof that there is no map. Its cells are a start, if it saw where tiles lie."""
    answer = Runs(problem.modelled, stop, SMALL).settle(random.Random(seed), stop, efforts.small)
    return answer._replace(settled=answer.is_refuted)


def small_conflict(problem: Problem, stop: Stop, efforts: Efforts = USUAL) -> list[AnyCondition] | None:
    """Few conditions that the small model refutes, or None if it does not refute them all."""

    def conflict(conditions: list[AnyCondition]) -> bool:
        return small_models(problem.with_only(conditions), stop, efforts=efforts).settled

    core = list(problem.modelled.conditions)
    if not conflict(core):
        return None
    for spare in reversed(core):
        if conflict(rest := [each for each in core if each != spare]):
            core = rest
    return core
