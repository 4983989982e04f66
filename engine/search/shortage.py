"""Conflicts that counting tiles shows, with no search."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fcm_maps.core.plain import count_of
from fcm_maps.problem.conditions import Conflict, Pin, TileCount
from fcm_maps.problem.problem import Problem
from fcm_maps.search.contradictions import contradiction
from fcm_maps.tiles import HOLE, tile_of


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
    if conflict := contradiction(problem):
        return conflict
    cells = sum(slot.tile != HOLE for slot in problem.board.slots)
    board = _Quota(problem.pool, cells, cells)
    quotas = [_quota(each, problem) for each in problem.others if isinstance(each, TileCount | Pin)]
    if (words := _why_short(board, quotas)) is None:
        return None
    # The words count by the whole request, though fewer conditions may be enough for a shortage.
    counted = _fewest(quotas, lambda rest: _why_short(board, rest) == words)
    enough = _fewest(counted, lambda rest: _why_short(board, rest) is not None)
    conditions = tuple(quota.condition for quota in enough if quota.condition)
    also = tuple(quota.condition for quota in counted if quota.condition and quota not in enough)
    return Conflict(conditions, shortage=words, also=also)


def _fewest(quotas: list[_Quota], still_holds: Callable[[list[_Quota]], bool]) -> list[_Quota]:
    for spare in reversed(quotas):
        if still_holds(rest := [quota for quota in quotas if quota is not spare]):
            quotas = rest
    return quotas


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
