"""Small models, which prove at once what the full model cannot.

A small model holds every condition, but sees little of a tile: rules on road systems and neighborhoods give
way to their bounds, and the cells hold classes of tiles. It loses no map, so if it has no solution, neither
has the problem. If it has one, that meets all the other conditions, and is a start for the search.
"""

import random

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.efforts import Efforts
from fcm_maps.cpsat.frontier import QUICK_PASS, STAGES, bounds_by_pass, frontier_pass
from fcm_maps.cpsat.model import SMALL
from fcm_maps.cpsat.placement import Offer
from fcm_maps.cpsat.solve import Answer, Runs
from fcm_maps.problem.conditions import AnyCondition, without_spares
from fcm_maps.problem.problem import Problem


def small_conflict(problem: Problem, stop: Stop, efforts: Efforts) -> list[AnyCondition] | None:
    """For a problem with no map: few conditions that the small model refutes, if it refutes them all."""
    patient = efforts._replace(small_pass=QUICK_PASS)

    def conflict(conditions: list[AnyCondition]) -> bool:
        return small_models(problem.with_only(conditions), stop, patient).settled

    conditions = list(problem.modelled.conditions)
    return without_spares(conditions, conflict) if conflict(conditions) else None


def small_models(problem: Problem, stop: Stop, efforts: Efforts, seed: int = 0) -> Answer:
    """Settled only by a proof that there is no map. Its cells are a start, if it saw where tiles lie."""
    # Only an unusual number of road systems, or of neighborhoods, is worth a pass over the frontier.
    offer, more = Offer.of(problem), []
    for stage, (measure, _) in STAGES.items():
        limits = problem.rules[measure]
        if limits.is_open or not all(map(limits.miss, frontier_pass(offer, stage).usual_numbers)):
            continue
        if bounds := bounds_by_pass(problem, stage, efforts.small_pass, stop):
            more.append(bounds.add_to)
    runs = Runs(problem.modelled, stop, SMALL, more=more)
    answer = runs.settle(random.Random(seed), stop, efforts.counting, efforts.small)
    return answer._replace(settled=answer.is_refuted)
