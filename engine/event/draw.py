"""Finds the maps of an event's rounds, after keeping those of the last run that the plan still allows."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from fcm_maps.core.errors import InputError, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.plain import count_of
from fcm_maps.core.ranges import Range
from fcm_maps.core.stop import Stop
from fcm_maps.event.boxes import Boxes, Group
from fcm_maps.event.plan import Plan, Round, Wish
from fcm_maps.event.result import Record
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import in_range
from fcm_maps.problem.problem import Problem, unmet
from fcm_maps.rules.measures import find_measure
from fcm_maps.scoring.evaluate import measure_values
from fcm_maps.search import budgets
from fcm_maps.search.generate import blocks_for
from fcm_maps.search.shortage import shortage
from fcm_maps.search.spread import Spread, read_avoided
from fcm_maps.tiles import HOLE, tile_of

_FAIRNESS = find_measure("fairness")


def _cells(board: Map) -> Maps:
    return np.array([board.cells], np.int16)


def _fairness(problem: Problem, maps: Maps) -> list[int | None]:
    values = measure_values(_FAIRNESS, problem.scored(maps, _FAIRNESS))
    return [None if value is None else int(value) for value in values]


def _all_allow(spreads: Iterable[Spread], board: Map) -> bool:
    return all(each.allows(_cells(board))[0] for each in spreads)


def _fault(problem: Problem, board: Map) -> str | None:
    """Why the map does not meet the problem."""
    holes = [slot.tile == HOLE for slot in problem.board.slots]
    if board.columns != problem.board.columns or [cell == HOLE for cell in board.cells] != holes:
        return "is for another board"
    if strays := {tile_of(cell) for cell in board.cells if cell != HOLE} - problem.pool:
        return f"has tile {problem.tiles[min(strays)].name}, which the round no longer deals"
    broken = ", ".join(map(str, compress(problem.conditions, unmet(problem, _cells(board))[0])))
    return f"breaks {broken}" if broken else None


class Draw:
    """`groups` has each round's maps, as far as they are known. `faults` says why an old map had to go."""

    def __init__(self, plan: Plan, seed: int, stop: Stop) -> None:
        self._plan, self._seed, self._stop = plan, seed, stop
        self._boxes = Boxes(plan.boxes, stop)
        self._redrawn: dict[str, list[str]] = {}  # the codes that a round had
        self.groups: dict[str, list[Group]] = {}
        self.faults: dict[tuple[str, str], str] = {}  # by round and code
        self._refuse_too_much_difference()

    def _refuse_too_much_difference(self) -> None:
        on_board = defaultdict[tuple[int, int], list[tuple[str, Wish]]](list)
        for round in self._plan.rounds:
            for size, tables in _groupings(round):
                board = round.wishes[size].request.problem.board
                on_board[board.rows, board.columns].append((_place(round, tables), round.wishes[size]))
        for alike in on_board.values():
            for place, wish in alike:
                layout = wish.request.problem.layout
                is_shared = all(other.request.problem.layout == layout for _, other in alike)
                is_fixed = is_shared and not len(wish.request.avoided)
                cells = sum(slot.tile is None if is_fixed else slot.tile != HOLE for slot in layout.slots)
                if wish.differ > cells and (alike[1:] or len(wish.request.avoided)):
                    raise NotEnoughMaps(
                        f"{place}: no map can differ from another in {wish.differ} cells, as its board has "
                        f"{count_of(cells, 'free cell')}. Set differ to {-(-cells // 2)}, or at most {cells}"
                    )

    def _others(self) -> Iterator[Group]:
        return (group for groups in self.groups.values() for group in groups if group.map)

    def _avoided(self, wish: Wish, more: Iterable[Map] = ()) -> Maps:
        others = read_avoided([*(group.map for group in self._others()), *more], wish.request.problem)
        return np.concatenate([wish.request.avoided, others])

    def _stricter(self, wish: Wish) -> list[Spread]:
        """Of two maps, the one whose round asks for the larger difference decides it."""
        maps = defaultdict[int, list[Map | None]](list)
        for group in (group for group in self._others() if group.wish.differ > wish.differ):
            maps[group.wish.differ].append(group.map)
        problem = wish.request.problem
        return [Spread(problem, differ, read_avoided(each, problem)) for differ, each in maps.items()]

    def keep(self, round: Round, old: Mapping[int, Record], redraw: bool) -> None:
        """Takes over the round's old maps and boxes, as far as the plan allows, and shares out the boxes."""
        unheld = {box.name: box for box in self._plan.boxes}
        groups = self.groups[round.name] = [
            Group(
                round.wishes[size],
                {table: unheld.pop(old.get(table, {}).get("box", ""), None) for table in tables},
            )
            for size, tables in _groupings(round)
        ]
        if redraw:
            self._redrawn[round.name] = list(dict.fromkeys(record["code"] for record in old.values()))
            self.faults |= {(round.name, code): "was redrawn" for code in self._redrawn[round.name]}
        elif old:
            for size in round.wishes:
                self._keep_maps(round, [group for group in groups if group.players == size], old)
            self._keep_matching(round, groups)
        self._share_out(round)

    def _keep_maps(self, round: Round, groups: Sequence[Group], old: Mapping[int, Record]) -> None:
        """A table has the first claim to its own map. Then come those of other tables of its size."""
        wish, problem = groups[0].wish, groups[0].problem
        stricter, own = self._stricter(wish), Spread(problem, wish.differ, self._avoided(wish))
        had = {
            table: record["code"] for table, record in old.items() if record["players"] == groups[0].players
        }
        untried = dict.fromkeys(had.values())

        def take(group: Group, code: str) -> bool:
            self._stop.check()
            del untried[code]
            try:
                board = Map.parse(code, problem.tiles)
            except InputError:
                self.faults[round.name, code] = "has a custom tile that the plan no longer has"
                return False
            fault = _fault(problem, board)
            if not fault and not (_all_allow(stricter, board) and own.admit(_cells(board))[0]):
                fault = "is too like another map of the event, or one to avoid"
            if fault:
                self.faults[round.name, code] = fault
                return False
            group.map, (group.fairness,) = board, _fairness(problem, _cells(board))
            return True

        for group in groups:
            any(had.get(table) in untried and take(group, had[table]) for table in group.boxes)
        for group in (group for group in groups if not group.map):
            any(take(group, code) for code in list(untried))

    def _keep_matching(self, round: Round, groups: Sequence[Group]) -> None:
        """Keeps the window of fairness that holds the most tables."""
        valued = [(group.fairness, group) for group in groups if group.fairness is not None]

        def outside(low: int) -> list[Group]:
            return [group for value, group in valued if not low <= value <= low + round.match]

        windows = map(outside, sorted({value for value, _ in valued}))
        for group in min(windows, key=lambda left: sum(len(each.boxes) for each in left), default=[]):
            self._drop(round, group, f"is not within {round.match} points of fairness of the round's others")

    def _drop(self, round: Round, group: Group, fault: str) -> None:
        self.faults[round.name, str(group.map)] = fault
        group.map = group.fairness = None

    def _share_out(self, round: Round) -> None:
        self._boxes.share_out(round, self.groups[round.name])
        for group in self.groups[round.name]:
            if group.tiles and (lacked := group.tiles & group.missing):
                self._drop(round, group, f"has tile {group.names(lacked)[0]}, which too many boxes lack")

    def fill(self, round: Round) -> None:
        """Finds the round's missing maps. If it fails, the round is left with those that it kept."""
        groups = self.groups[round.name]
        kept = [group for group in groups if group.map]
        # Whether the others can match it depends on the first map, so a new round has several tries.
        tries = 1 if any(group.fairness for group in kept) or len(groups) == 1 else budgets.FIRST_MAPS
        attempt = 0
        while batch := _next_batch(groups):
            window = _window(round, groups, len(batch), is_modest=attempt == 0)
            if not any(group.fairness for group in groups):
                batch = batch[:1]
            try:
                self._search(round, batch, window, attempt)
            except (NotEnoughMaps, LimitReached) as ending:
                conflict = ending.conflict if isinstance(ending, NotEnoughMaps) else None
                spares_fairness = conflict and all(each.name != "fairness" for each in conflict.conditions)
                in_window = window is not None and not spares_fairness
                failure = self._failure(round, batch, ending, window if in_window else None, bool(kept))
                for group in (group for group in groups if not any(group is each for each in kept)):
                    group.map = group.fairness = None
                if not in_window and self._boxes.learn(batch[0], conflict):
                    self._share_out(round)
                elif not in_window or (attempt := attempt + 1) == tries or not self._stop.seconds_left:
                    raise failure from None

    def _search(self, round: Round, batch: Sequence[Group], window: Range | None, attempt: int) -> None:
        """After a drop-out another table may join a shared map, so it first tries one that all can lay."""
        group, groups = batch[0], self.groups[round.name] if round.same_map else ()
        lost = group.missing.union(*(group.lacked_by(box) for each in groups for box in each.boxes.values()))
        if lost != group.missing and 2 * len(lost) <= group.spare and not shortage(group.without(lost)):
            with suppress(NotEnoughMaps, LimitReached):
                return self._search_in(group.without(lost), round, batch, window, attempt)
        return self._search_in(group.without(group.missing), round, batch, window, attempt)

    def _search_in(
        self, problem: Problem, round: Round, batch: Sequence[Group], window: Range | None, attempt: int
    ) -> None:
        wish, old = batch[0].wish, self._redrawn.get(round.name, [])
        if window is not None:
            problem = problem.with_more(in_range(_FAIRNESS, window))
        seed = self._seed if round.seed is None else round.seed
        salt = seed, list(self.groups).index(round.name), min(batch[0].boxes), attempt, old
        for spread in (stricter := self._stricter(wish)):
            problem = spread.steered(problem)
        request = replace(
            wish.request,
            problem=problem,
            seed=int.from_bytes(hashlib.sha256(repr(salt).encode()).digest()[:8]),
            differ=wish.differ,
            avoided=self._avoided(wish, _readable(old, problem)),
            where=partial(_all_allow, stricter) if stricter else None,
        )
        waiting = iter(batch)
        for maps in blocks_for(request, len(batch), self._stop):
            for cells, fairness, group in zip(maps.tolist(), _fairness(problem, maps), waiting, strict=False):
                group.map, group.fairness = problem.map_of(cells), fairness

    def _failure(
        self, round: Round, batch: Sequence[Group], ending: SearchEnded, window: Range | None, has_kept: bool
    ) -> SearchEnded:
        """An ending is a proof about the plan only if none of the search's own choices had a part in it."""
        group = next(group for group in batch if not group.map)
        place, conflict = _place(round, group.boxes), getattr(ending, "conflict", None)
        rivals = [each for each in self._others() if _shape(each) == _shape(group)]
        is_alone = not group.missing and round.name not in self._redrawn
        differ = max(each.wish.differ for each in (group, *rivals))
        if (
            window is None
            and not (conflict and any(each.kind == "differ" for each in conflict.conditions))
            and isinstance(ending, NotEnoughMaps)
            and (conflict or (is_alone and all(each.problem == group.problem for each in rivals)))
        ):
            others = f"; the event has {count_of(len(rivals), 'map')} on this board already" * (not conflict)
            proved = NotEnoughMaps(f"{place}: {ending}{others}. Loosen what the round asks for")
            proved.conflict = ending.conflict
            return proved
        must_match = window is not None and any(each.map for each in self.groups[round.name])
        mends = [
            not self._stop.seconds_left and "allow more time",
            must_match and f"raise match, which leaves it a fairness of {window}",
            must_match and has_kept and f'make the whole round anew with --redraw "{round.name}"',
            differ and (rivals or len(group.wish.request.avoided)) and f"lower differ from {differ}",
            group.missing and f"find it boxes that have {', '.join(group.names(group.missing))}",
            "loosen the rules",
        ]
        return LimitReached(
            f"{place}: the search ran out, which does not prove that the plan is impossible ({ending}). "
            f"To mend it, {', or '.join(mend for mend in mends if isinstance(mend, str))}"
        )


def _readable(codes: Iterable[str], problem: Problem) -> Iterator[Map]:
    """Leaves out those with a custom tile that the plan no longer has."""
    for code in codes:
        with suppress(InputError):
            yield Map.parse(code, problem.tiles)


def _groupings(round: Round) -> list[tuple[int, list[int]]]:
    """The players and the numbers of the tables that share each map."""
    tables = list(enumerate(round.sizes, 1))
    if not round.same_map:
        return [(size, [table]) for table, size in tables]
    return [(size, [table for table, own in tables if own == size]) for size in round.wishes]


def _shape(group: Group) -> set[int]:
    return {group.problem.board.rows, group.problem.board.columns}


def _place(round: Round, tables: Iterable[int]) -> str:
    return f"{round.name}, table {min(tables)}"


def _next_batch(groups: Sequence[Group]) -> list[Group]:
    """Groups with no map that ask the same. The largest board is first, as it is seldom very fair."""
    waiting = [((group.players, sorted(group.missing)), group) for group in groups if not group.map]
    first = max((key for key, _ in waiting), default=None)
    return [group for key, group in waiting if key == first]


def _window(round: Round, groups: Sequence[Group], count: int, is_modest: bool) -> Range | None:
    """The fairness at which `count` more maps match the round's and each other; None if any will do."""
    rule = groups[0].problem.rules["fairness"]
    low, high = int(rule.low or 0), int(100 if rule.high is None else rule.high)
    if values := [group.fairness for group in groups if group.fairness is not None]:
        low = max(low, max(values) - round.match)
        return Range(low, min(high, (min(values) if count == 1 else low) + round.match))
    if is_modest and groups[1:] and low < high:  # a first map of outstanding fairness would be hard to match
        return Range(low, min(high, max(low, budgets.COMMON_FAIRNESS) + 2 * round.match))
    return None
