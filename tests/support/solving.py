"""The solver's entry points, with the efforts that the search gives them."""

from functools import partial

from fcm_maps.cpsat import small, solve, stream
from fcm_maps.search.budgets import SOLVER

Solver = partial(solve.Solver, efforts=SOLVER)
solver_maps = partial(stream.solver_maps, efforts=SOLVER)
small_models = partial(small.small_models, efforts=SOLVER)
small_conflict = partial(small.small_conflict, efforts=SOLVER)
