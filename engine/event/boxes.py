"""Gives each table of a round a box of its own that can lay its map."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fcm_maps.core.errors import LimitReached, NotEnoughMaps
from fcm_maps.core.stop import Stop
from fcm_maps.event.plan import Box, Round, Wish
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import Conflict, one_tile
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.presets import deals_ketchup
from fcm_maps.search import budgets
from fcm_maps.search.shortage import shortage
from fcm_maps.tiles import BASE_TILES, HOLE, tile_of


@dataclass
class Group:
    """The tables of a round that play one map."""

    wish: Wish
    boxes: dict[int, Box | None]  # by the table's number; at first, those of the last run
    map: Map | None = None
    fairness: int | None = None

    @property
    def problem(self) -> Problem:
        return self.wish.request.problem

    @property
    def players(self) -> int:
        return self.problem.rules.players

    @property
    def tiles(self) -> frozenset[int] | None:
        return frozenset(tile_of(cell) for cell in self.map.cells if cell != HOLE) if self.map else None

    def lacked_by(self, box: Box | None) -> frozenset[int]:
        """Of the tiles that its map could have. Every box comes with the plan's custom tiles."""
        tiles, pool = self.problem.tiles, self.problem.pool - self.problem.exclude
        owned = {*BASE_TILES, *tiles.custom}
        return frozenset(
            t for t in pool if box and (tiles[t].name in box.lost or not (box.ketchup or t in owned))
        )

    @property
    def missing(self) -> frozenset[int]:
        return frozenset[int]().union(*map(self.lacked_by, set(self.boxes.values())))

    def names(self, tiles: frozenset[int]) -> list[str]:
        return [self.problem.tiles[tile].name for tile in sorted(tiles)]

    @property
    def spare(self) -> int:
        problem = self.problem
        return len(problem.pool - problem.exclude) - sum(slot.tile != HOLE for slot in problem.board.slots)

    def without(self, tiles: frozenset[int]) -> Problem:
        return self.problem.with_more(
            *(one_tile("exclude", tile, self.problem.tiles) for tile in sorted(tiles))
        )


class Boxes:
    """It learns which tiles a map cannot do without, from each conflict that a choice of boxes runs into."""

    def __init__(self, boxes: Sequence[Box], stop: Stop) -> None:
        self._boxes, self._stop = boxes, stop
        kinds = defaultdict[tuple[bool, frozenset[str]], list[Box]](list)
        for box in boxes:
            kinds[box.ketchup, box.lost].append(box)
        # Those that have lost tiles go to the first tables, which a drop-out changes last.
        self._kinds = sorted(kinds.values(), key=lambda alike: -len(alike[0].lost))
        self._kind_of = {box: kind for kind, alike in enumerate(self._kinds) for box in alike}
        self._needs = defaultdict[Problem, list[frozenset[int]]](list)

    def learn(self, group: Group, conflict: Conflict | None) -> bool:
        """Whether the conflict is due to the group's boxes, so that others may do."""
        named = {each.name for each in conflict.conditions if each.kind == "exclude"} if conflict else set()
        if needed := frozenset(tile for tile in group.missing if group.problem.tiles[tile].name in named):
            self._needs[group.problem].append(needed)
        return bool(needed)

    def share_out(self, round: Round, groups: Sequence[Group]) -> None:
        """Sets the groups' boxes. It spoils as few of their maps as it can, and then moves as few boxes."""
        if not self._boxes:
            return
        if (short := len(round.sizes) - len(self._boxes)) > 0:
            boxes = len(self._boxes)
            raise NotEnoughMaps(
                f"{round.name}, table {boxes + 1} has no box: the plan has {boxes} for {len(round.sizes)} "
                f"tables. Add {short} box{'es' * (short > 1)}, or raise table_size"
            )
        if all(self._stays(group) for group in groups):
            return
        while True:
            self._solve(round, groups)
            short_of_tiles = (group for group in groups if group.missing and not group.map)
            if not any(self.learn(group, shortage(group.without(group.missing))) for group in short_of_tiles):
                return

    def _stays(self, group: Group) -> bool:
        suits = all(box and self._may_serve(box, group) for box in group.boxes.values())
        return suits and group.tiles is not None and not group.tiles & group.missing

    @staticmethod
    def _may_serve(box: Box, group: Group) -> bool:
        return box.ketchup or not deals_ketchup(group.players, group.wish.options)

    def _solve(self, round: Round, groups: Sequence[Group]) -> None:
        from fcm_maps.cpsat.boxes import Demand, share_out

        def demand(group: Group) -> Demand:
            samples = ((kind, alike[0]) for kind, alike in enumerate(self._kinds))
            lacks = {kind: group.lacked_by(box) for kind, box in samples if self._may_serve(box, group)}
            had = Counter(self._kind_of[box] for box in group.boxes.values() if box)
            needs = self._needs[group.problem]
            return Demand(len(group.boxes), group.players, lacks, group.spare, needs, group.tiles, had)

        effort = budgets.BOXES / budgets.SOLVER_SECOND
        shares, is_best = share_out(
            list(map(demand, groups)), list(map(len, self._kinds)), self._stop, effort
        )
        free = self._hand_out(groups, shares)
        for group in groups:
            for table in (table for table, box in group.boxes.items() if box is None):
                if not is_best:
                    raise LimitReached(f"{round.name}, table {table}: the search for its box ran out")
                raise NotEnoughMaps(f"{round.name}, table {table} {self._why_unserved(group, free)}")

    def _hand_out(self, groups: Sequence[Group], shares: Sequence[dict[int, int]]) -> list[Box]:
        """A table keeps its box if its group still has one of that kind. Returns the boxes left over."""
        for group, share in zip(groups, shares, strict=True):
            for table, box in group.boxes.items():
                if box and share.get(self._kind_of[box]):
                    share[self._kind_of[box]] -= 1
                else:
                    group.boxes[table] = None
        held = {box for group in groups for box in group.boxes.values()}
        free = [[box for box in reversed(alike) if box not in held] for alike in self._kinds]
        for group, share in zip(groups, shares, strict=True):
            given = [free[kind].pop() for kind in Counter(share).elements()]
            given.sort(key=lambda box: (-len(box.lost), self._boxes.index(box)))
            unserved = [table for table, box in group.boxes.items() if not box]
            group.boxes.update(zip(unserved, given, strict=False))
        return [alike[-1] for alike in free if alike]

    def _why_unserved(self, group: Group, free: Sequence[Box]) -> str:
        def lack(box: Box) -> str:
            lost = group.names(group.lacked_by(box))
            return f"{box.name} lacks {', '.join(lost) if self._may_serve(box, group) else 'Ketchup'}"

        mends = ["add a box that has those tiles"]
        if not all(self._may_serve(box, group) for box in free):
            other_way = "seat fewer at that table" if group.players == 6 else "play the round without it"
            mends = ["add a box with ketchup = true", other_way]
        elif len(group.boxes) > 1 and group.missing:
            mends.append("set same_map = false, as the tables that share its map lack other tiles")
        if self._needs[group.problem]:
            mends.append("loosen what the round asks for")
        if group.players == 5 and not group.wish.options.get("ketchup") and any(box.ketchup for box in free):
            mends.append("set ketchup = true in the round")
        return (
            f"({group.players} players) has no box that can lay its map: {'; '.join(map(lack, free))}. "
            f"To mend it, {', or '.join(mends)}"
        )
