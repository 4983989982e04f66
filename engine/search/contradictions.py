"""Conditions that no map can meet because of what they mean. Most have no model to prove it."""

import math
from collections.abc import Iterator
from itertools import combinations

from fcm_maps.core.ranges import Number, Range
from fcm_maps.play.fair import band_in_tenths
from fcm_maps.problem.conditions import Conflict
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import DRAFT
from fcm_maps.tiles import HOLE
from fcm_maps.tiles.bitboard import SIZE


def contradiction(problem: Problem) -> Conflict | None:
    """With only the conditions that its reason needs."""
    if (reason := next(_reasons(problem), None)) is None:
        return None
    core = list(problem.conditions)
    for spare in reversed(core):
        rest = [each for each in core if each != spare]
        if simpler := next(_reasons(problem.with_only(rest)), None):
            core, reason = rest, simpler
    return Conflict(tuple(core), shortage=reason)


def _reasons(problem: Problem) -> Iterator[str]:
    fair = next((each for each in problem.others if each.kind == "fair"), None)
    rules, players, columns = problem.rules, problem.rules.players, problem.board.columns
    cells = [divmod(cell, columns) for cell, slot in enumerate(problem.board.slots) if slot.tile != HOLE]

    def low(name: str) -> Number:
        return rules[name].low or 0

    def high(name: str) -> Number | float:
        limit = rules[name].high
        return math.inf if limit is None else limit

    def in_all(name: str) -> Number | float:
        """The most houses, or drinks, that the rules and the pool allow."""
        tiles = (problem.tiles[tile].faces[0].sites for tile in problem.pool)
        counts = sorted(sum((site.kind == "house") == (name == "houses") for site in own) for own in tiles)
        return min(high(name), sum(counts[::-1][: len(cells)]))

    if high("asymmetry") < len(cells):
        pairs = sum(len(family) // 2 for family in problem.tiles.families(problem.pool))
        if high("asymmetry") < (left := len(cells) - 2 * pairs - len(problem.board.slots) % 2):
            reason = f"the {len(problem.pool)} tiles make only {pairs} pairs with the same roads"
            yield f"{reason}, so {left} cells or more cannot match their opposites"
    unmodelled = [measure for measure, _ in rules.binding() if measure.model is None]
    if len(cells) < players and (fair or any(each.kernel[0] == DRAFT.function for each in unmodelled)):
        yield f"{players} restaurants need a tile each, and the board has {len(cells)}"
    if fair:
        least, most = band_in_tenths(Range.parse(fair.name))
        if not least <= 1000 <= most:
            yield "the seats' percentages of the mean average 100, so a band must include 100"
        elif (assured := 100 * (2 * least - 1) // (2 * most + 1)) > high("fairness"):
            yield f"seats within that band have a fairness of at least {assured}"
    if not unmodelled:
        return
    near = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) <= 2 for a, b in combinations(cells, 2))
    # Each way up, a site is known by its top left square.
    ceilings = {"lone_seats": players, "cart_links": near, "house_sites": 2 * SIZE**2 * len(cells)}
    for measure in unmodelled:
        if low(measure.name) > (ceiling := ceilings.get(measure.name, measure.most)):
            yield f"{measure.name} cannot be above {ceiling}"
    if low("lone_seats") == high("lone_seats") == players - 1:
        yield "a seat with a rival is that rival's rival, so all but one cannot be lone"
    if high("lone_seats") < players and not high("contested_houses"):
        yield "with no contested house every seat is lone"
    if low("lone_seats") >= players - 1 and low("contested_houses"):
        yield "a contested house leaves two seats that are not lone"
    if low("seat_drinks") and not high("seat_drink_kinds"):
        yield "a cart that reaches a source reaches a kind of drink"
    if low("seat_drink_kinds") and not high("seat_drinks"):
        yield "a cart that reaches a kind of drink reaches a source"
    for total, needed in (
        ("houses", low("contested_houses") + low("unreached_houses")),
        ("drinks", max(low("seat_drinks"), low("seat_drink_kinds"))),
    ):
        if needed and needed > in_all(total):
            yield f"the map has at most {in_all(total)} {total}"
