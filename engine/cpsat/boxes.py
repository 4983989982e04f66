"""The model that shares out an event's boxes. Boxes that hold the same tiles are of one *kind*."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.formula import Formula, Term, how_many
from fcm_maps.cpsat.program import Program


class Demand(NamedTuple):
    """Tables that play one map, which can only use the tiles that all their boxes have."""

    tables: int
    players: int
    lacks: Mapping[int, frozenset[int]]  # by each kind that can serve it: the tiles of its pool that it lacks
    spare: int  # how many of those it can do without
    needs: Sequence[frozenset[int]]  # sets of tiles of which it needs at least one
    kept: frozenset[int] | None  # the tiles of the map that it has
    had: Mapping[int, int]  # how many boxes of each kind


def share_out(
    demands: Sequence[Demand], stock: Sequence[int], stop: Stop, effort: float
) -> tuple[list[dict[int, int]], bool]:
    """For each demand the number of boxes of each kind, and whether no sharing is better.

    Better is, in this order: more players served, more maps kept, more boxes kept, and fewer tiles missing.
    """
    formula, taken = Formula(stop), []
    served: list[Term] = []
    maps_kept: list[Term] = []
    boxes_kept: list[Term] = []
    tiles_missed: list[Term] = []
    for demand in demands:
        counts = {kind: formula.new_variable(0, min(demand.tables, stock[kind])) for kind in demand.lacks}
        formula.require(how_many(counts.values()), high=demand.tables)
        taken.append(counts)
        served += [(demand.players, count) for count in counts.values()]
        missing = {
            tile: formula.at_least(how_many(counts[kind] for kind in counts if tile in demand.lacks[kind]), 1)
            for tile in sorted(frozenset[int]().union(*demand.lacks.values()))
        }
        formula.require(how_many(missing.values()), high=max(demand.spare, 0))
        for tiles in demand.needs:
            if tiles <= missing.keys():
                formula.require_any([~missing[tile] for tile in sorted(tiles)])
        # A smaller board misses a tile less, and after a drop-out any box can then join its tables.
        tiles_missed += [(-demand.players, literal) for literal in missing.values()]
        if demand.kept is not None:
            is_spoilt = formula.any_of(literal for tile, literal in missing.items() if tile in demand.kept)
            maps_kept.append((demand.tables, ~is_spoilt))
        for kind in counts.keys() & demand.had.keys():
            same = formula.new_variable(0, demand.had[kind])
            formula.require([(1, counts[kind]), (-1, same)], low=0)
            boxes_kept.append((1, same))
    for kind, boxes in enumerate(stock):
        formula.require(how_many(counts[kind] for counts in taken if kind in counts), high=boxes)
    objective = formula.objective(served, maps_kept, boxes_kept, tiles_missed)
    values, is_best, _ = Program(formula.take_text() + objective).solve("", stop, effort, ())
    return [{kind: values[count] for kind, count in counts.items() if values} for counts in taken], is_best
