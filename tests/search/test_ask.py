"""The driver: a map, a proof that there is none, or unknown."""

import numpy as np
import pytest

from fcm_maps import Map
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import budgets
from fcm_maps.search.ask import ask
from fcm_maps.search.budgets import Budget
from tests.search.listings import TWO_FREE, balanced_completions
from tests.support import reference

ENGINES = {"cpsat": Budget(solving=10_000_000), "anneal": Budget(annealing=1_000_000)}


def asked(budget, near=None, **options):
    problem = make_problem(2, options)
    near = near and np.array([Map.parse(near).cells], np.int16)
    answer = ask(problem, budget, near, stop=Stop())
    return answer, [str(problem.map_of(cells)) for cells in answer.maps.tolist()]


@pytest.mark.parametrize("engine", ENGINES)
def test_only_an_engine_with_a_budget_answers(engine):
    answer, (code,) = asked(ENGINES[engine])
    assert reference.is_balanced(code, 2)
    assert (answer.origin, answer.complete) == (engine, False)
    assert not answer.spent.for_engine("anneal" if engine == "cpsat" else "cpsat")


def test_a_small_set_is_listed_whole():
    answer, codes = asked(budgets.UNLIMITED, layout=TWO_FREE)
    assert (answer.origin, answer.complete) == ("listing", True)
    assert sorted(codes) == sorted(balanced_completions(TWO_FREE))


def test_the_solver_proves_what_the_annealer_leaves_unknown():
    proof, codes = asked(ENGINES["cpsat"], rules={"houses": 9})
    assert proof.complete
    assert not codes
    unknown, _ = asked(Budget(annealing=20_000), rules={"houses": 9})
    assert unknown.is_unknown
    assert len(unknown.nearest) == 1
    assert 20_000 <= unknown.spent.annealing < 40_000


def test_counting_tiles_needs_no_budget():
    assert asked(Budget(), exclude=list(reference.BASE[:12]))[0].complete
    assert asked(Budget())[0].is_unknown


@pytest.mark.parametrize("engine", ENGINES)
def test_a_start_that_breaks_the_deal_is_not_passed_on(engine):
    balanced = asked(ENGINES["anneal"])[1][0]
    _, (code,) = asked(ENGINES[engine], balanced, exclude=balanced[0])
    assert balanced[0] not in code
    assert reference.is_balanced(code, 2)
