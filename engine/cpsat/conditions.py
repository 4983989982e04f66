"""The constraints of each kind of condition, for the condition to name as its `model`."""

from itertools import groupby

from fcm_maps.cpsat.connectivity import SIDES
from fcm_maps.cpsat.formula import FALSE, MANY, TRUE, how_many, times
from fcm_maps.cpsat.model import Model, PerPart, cap_on_parts
from fcm_maps.problem.conditions import CellHolds, ClosePairs, InRange, PlacedCount, TileCount


def tile_count(model: Model, condition: TileCount) -> None:
    model.formula.require(model.placement.how_many_of(condition.tiles), *condition.limits.counts(MANY))


def placed_count(model: Model, condition: PlacedCount) -> None:
    holds = model.placement.cells_with(condition.tiles)
    inside = how_many(holds.get(cell, FALSE) for cell in sorted(condition.cells))
    model.formula.require(inside, *condition.limits.counts(MANY))


def close_pairs(model: Model, condition: ClosePairs) -> None:
    placement, formula = model.placement, model.formula
    holds = placement.cells_with(condition.tiles)
    pairs = (
        formula.all_of(holds.get(first, FALSE), holds.get(second, FALSE))
        for first, second in condition.pairs(placement.rows, placement.columns)
    )
    formula.require(how_many(pairs), *condition.limits.counts(MANY))
    if condition.limits.low:
        formula.require(placement.how_many_of(condition.tiles), low=2)  # implied
        if len(condition.tiles) == 2 and condition.steps == 2:
            _imply_neighbors(model, condition.tiles)


def _imply_neighbors(model: Model, pair: frozenset[int]) -> None:
    """Each lies beside the other. So on a chessboard just one is on black, which refutes any odd ring."""
    placement, formula = model.placement, model.formula
    first, second = (placement.cells_with([tile]) for tile in sorted(pair))
    for one, other in (first, second), (second, first):
        for cell, holds in one.items():
            formula.require_any(
                [~holds, *(other.get(placement.next_to(cell, side), FALSE) for side in SIDES)]
            )
    black = [cell for cell in placement.cells if sum(divmod(cell, placement.columns)) % 2]
    formula.require_one(formula.any_of(holds[cell] for cell in black) for holds in (first, second))


def cell_holds(model: Model, condition: CellHolds) -> None:
    """It has already narrowed the cell's choices."""


def in_range(model: Model, rule: InRange) -> None:
    if rule.measure.per:
        _in_every_part(model, rule)
        return
    low, high = rule.limits.counts(MANY)
    count = model.expression(rule.measure, range(low, high + 1))
    assert not isinstance(count, PerPart)
    model.formula.require(count, low, high)


def _in_every_part(model: Model, rule: InRange) -> None:
    """A share allows other counts for each total that the map could have."""
    formula, measure = model.formula, rule.measure
    in_all = model.total(measure)
    least, most = formula.span(in_all)
    fewest, most = model.rules.count_limits(measure.counted, None, most)
    cap = cap_on_parts(model.rules, measure, most)
    parts = model.expression(measure, range(cap + 1))
    assert isinstance(parts, PerPart)
    if measure.model not in model.capped:
        model.capped[measure.model] = True
        for _, count in parts.each:
            formula.require(count, high=cap)

    by_counts = groupby(
        range(max(least, fewest), most + 1),
        lambda total: rule.limits.counts(MANY, total if measure.share else None),
    )
    cases = [(counts, list(totals)) for counts, totals in by_counts]
    for ((low, high), totals), when in zip(cases, formula.one_of(len(cases)), strict=True):
        formula.require(in_all, totals[0], totals[-1], when)
        if low or high < cap:
            for exists, count in parts.each:
                if low or formula.span(count)[1] > high:
                    formula.require(count, low, high, formula.all_of(when, exists if low else TRUE))
        # Implied: the parts have room for all there is, and there is enough to go round.
        if high < formula.span(parts.held)[1]:
            formula.require_at_most(parts.held, times(high, parts.number), when)
        formula.require_at_most(times(low, parts.number), parts.room, when)
