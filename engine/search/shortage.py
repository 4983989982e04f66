"""Conflicts that need no search: those that counting tiles shows, and those in what the conditions mean."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from fcm_maps.core.plain import count_of
from fcm_maps.core.ranges import Number, Range
from fcm_maps.play.fair import band_in_tenths
from fcm_maps.problem.conditions import Conflict, Pin, TileCount, without_spares
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import DRAFT
from fcm_maps.tiles import HOLE, tile_of
from fcm_maps.tiles.bitboard import SIZE


class _Quota(NamedTuple):
    """From `low` to `high` of these tiles are on the map. The board's own has no condition."""

    tiles: frozenset[int]
    low: int
    high: int
    condition: TileCount | Pin | None = None


class _Short(Exception):
    """The message says of what."""


def shortage(problem: Problem) -> Conflict | None:
    """Finds any among lists of tiles that nest or are apart. Other overlaps may need the solver."""
    if any(_contradictions(problem)):
        core = without_spares(
            problem.conditions, lambda rest: any(_contradictions(problem.with_only(rest))), last_first=True
        )
        return Conflict(tuple(core), shortage=next(_contradictions(problem.with_only(core))))
    cells = sum(slot.tile != HOLE for slot in problem.board.slots)
    board = _Quota(problem.pool, cells, cells)
    quotas = [_quota(each, problem) for each in problem.others if isinstance(each, TileCount | Pin)]
    if (words := _why_short(board, quotas)) is None:
        return None
    # The words count by the whole request, though fewer conditions may be enough for a shortage.
    counted = without_spares(quotas, lambda rest: _why_short(board, rest) == words, last_first=True)
    enough = without_spares(counted, lambda rest: _why_short(board, rest), last_first=True)
    conditions = tuple(quota.condition for quota in enough if quota.condition)
    also = tuple(quota.condition for quota in counted if quota.condition and quota not in enough)
    return Conflict(conditions, shortage=words, also=also)


def _quota(condition: TileCount | Pin, problem: Problem) -> _Quota:
    if isinstance(condition, Pin):
        return _Quota(frozenset(map(tile_of, condition.allowed)), 1, 1, condition)
    low, high = condition.limits.low or 0, condition.limits.high
    most = len(problem.pool) if high is None else high
    return _Quota(condition.tiles & problem.pool, int(low), int(most), condition)


def _why_short(board: _Quota, quotas: Sequence[_Quota]) -> str | None:
    try:
        _bounds(board, sorted(quotas, key=lambda quota: -len(quota.tiles)))
    except _Short as short:
        return str(short)
    return None


def _bounds(quota: _Quota, largest_first: Sequence[_Quota]) -> tuple[int, int]:
    """The fewest and the most of a quota's tiles that it and the quotas within it allow."""
    least = most = 0
    left = set(quota.tiles)
    for index, inner in enumerate(largest_first):
        if inner.tiles <= left:
            within = [each for each in largest_first[index + 1 :] if each.tiles and each.tiles <= inner.tiles]
            low, high = _bounds(inner, within)
            least, most, left = least + low, most + high, left - inner.tiles
    most += len(left)
    asker = quota.condition or "the board"
    if most < quota.low:
        verb = "is" if most == 1 else "are"
        raise _Short(f"{asker} needs {count_of(quota.low, 'tile')}, and there {verb} only {most}")
    if least > quota.high:
        raise _Short(f"{asker} has room for {count_of(quota.high, 'tile')}, and {least} must be placed")
    return max(least, quota.low), min(most, quota.high)


def _contradictions(problem: Problem) -> Iterator[str]:
    """Why no map can meet it, by what its conditions mean. Most of these have no model to prove it."""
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
        usable = problem.pool - problem.exclude
        pairs = sum(len(family) // 2 for family in problem.tiles.families(usable))
        if high("asymmetry") < (left := len(cells) - 2 * pairs - len(problem.board.slots) % 2):
            reason = f"the {len(usable)} tiles make only {pairs} pairs with the same roads"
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
