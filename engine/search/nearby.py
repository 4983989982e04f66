"""The maps near a given one: what a change costs, the steps that make it, and two ways to go through them.

For a few changes, listing them all is far quicker than a proof by the solver. Further out, a beam search
finds a near one without listing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product
from typing import Annotated, Literal, NamedTuple

import numpy as np

from fcm_maps.core.plain import Result
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.codes import cell_name
from fcm_maps.maps.map import Map
from fcm_maps.problem.conditions import InRange, TileCount
from fcm_maps.problem.problem import Problem, meets, misses
from fcm_maps.search import budgets
from fcm_maps.tiles import oriented, tile_of, turns_of

_TURNS = ("", "a quarter turn clockwise", "a half turn", "a quarter turn anticlockwise")


class Cost(NamedTuple):
    """Compared in this order: so turning comes before moving, and moving before bringing in spares."""

    changed: int  # cells
    replaced: int  # of those, cells with another tile
    spares: int  # of those, cells with a tile that was not on the board


def changed_cells(before: Map, after: Map) -> list[int]:
    plain = before.tiles.turned
    pairs = zip(before.cells, after.cells, strict=True)
    return [cell for cell, (old, new) in enumerate(pairs) if plain(old) != plain(new)]


def cost_of(before: Map, after: Map) -> Cost:
    changed = changed_cells(before, after)
    old, new = list(map(tile_of, before.cells)), list(map(tile_of, after.cells))
    arrived = [new[cell] for cell in changed if new[cell] != old[cell]]
    return Cost(len(changed), len(arrived), len(set(arrived) - set(old)))


@dataclass(frozen=True)
class Step(Result):
    """One thing to do on the table.

    A "swap" exchanges two tiles without turning them. A "replace" takes out the first tile and lays
    the second, a spare, with `turns` quarter turns clockwise. A "turn" turns a tile by `turns` more.
    """

    action: Annotated[Literal["swap", "replace", "turn"], "The kind of step."]
    tiles: Annotated[tuple[str, ...], "The names of the tiles that it concerns."]
    cells: Annotated[tuple[tuple[int, int], ...], "Where they lie, as (row, column) from 0."]
    turns: Annotated[int, "Quarter turns clockwise."]
    text: Annotated[str, "The step in words."]

    def __str__(self) -> str:
        return self.text


def steps_between(before: Map, after: Map) -> Iterator[Step]:
    """Swaps, then replacements, then turns. Each step names tiles where they lie by then."""
    tiles, columns, table = before.tiles, before.columns, list(before.cells)
    changed, codes = changed_cells(before, after), tiles.cell_codes

    def name(oriented: int) -> str:
        return tiles[tile_of(oriented)].name

    def lying(cell: int) -> str:
        return f"{name(table[cell])} ({cell_name(cell, columns)})"

    for cell in changed:
        source = next((other for other in changed if name(table[other]) == name(after.cells[cell])), cell)
        if source != cell:
            places = divmod(cell, columns), divmod(source, columns)
            text = f"Swap {lying(cell)} and {lying(source)}, without turning them."
            yield Step("swap", (name(table[cell]), name(table[source])), places, 0, text)
            table[cell], table[source] = table[source], table[cell]
    for cell in changed:
        if name(table[cell]) != name(wanted := after.cells[cell]):
            turns = turns_of(wanted)
            way = f"after {_TURNS[turns]}" if turns else "upright"
            text = f"Replace {lying(cell)} with spare tile {name(wanted)}, {way} ({codes[wanted]})."
            yield Step("replace", (name(table[cell]), name(wanted)), (divmod(cell, columns),), turns, text)
            table[cell] = wanted
    for cell in changed:
        wanted = after.cells[cell]
        if turns := (wanted - table[cell]) % tiles[tile_of(wanted)].distinct_turns:
            text = f"Give {lying(cell)} {_TURNS[turns]}, to {codes[wanted]}."
            yield Step("turn", (name(wanted),), (divmod(cell, columns),), turns, text)


_BLOCK = 1 << 14  # maps
_MOST_CHANGED = 7  # beyond this, the turns of a single plan outgrow a block

Plan = tuple[int, ...]  # the cells that change, then the tile that each gets


class Block(NamedTuple):
    cost: Cost  # of every map in it
    maps: Maps  # may be empty
    work: int  # since the last block, in maps scored


class Nearby:
    """Leaves out only maps that do not fit the layout or whose tiles, however laid, break a rule."""

    def __init__(self, board: Map, problem: Problem) -> None:
        self._board, self._problem = board, problem
        self._tile_in = list(map(tile_of, board.cells))
        self._movable, self._turnable = problem.layout.free_cells, problem.layout.turnable_cells
        self.lists_all = len(self._turnable) <= _MOST_CHANGED
        self._spares = sorted(problem.pool - problem.exclude - set(self._tile_in))
        self._is_change = np.zeros((len(board.cells), len(problem.tiles.faces)), bool)
        for cell in self._turnable:
            self._is_change[cell, list(problem.choices[cell])] = True
            self._is_change[cell, problem.tiles.turned(board.cells[cell])] = False
        self._of_tiles = problem.with_only(
            each
            for each in problem.conditions
            if isinstance(each, TileCount) or (isinstance(each, InRange) and each.measure.stage == "tiles")
        )

    def _arrivals(self, leaving: tuple[int, ...]) -> Iterator[tuple[int, ...] | None]:
        """The spares that could take these cells, as far as counting tiles can tell. None for the others."""
        offers = combinations(self._spares, len(leaving))
        while batch := list(islice(offers, _BLOCK)):
            maps = np.tile(np.array(self._board.cells, np.int16), (len(batch), 1))
            maps[:, leaving] = oriented(np.array(batch))
            fitting = meets(self._of_tiles, maps)
            yield from (offer if fits else None for offer, fits in zip(batch, fitting, strict=True))

    def blocks(self, fewest_changed: int) -> Iterator[Block]:
        """Each cost has at least one block, so a block shows that all cheaper maps have come."""
        for changed in range(fewest_changed, min(len(self._turnable), _MOST_CHANGED) + 1):
            turns = np.array(list(product(range(4), repeat=changed)), np.int16)
            for replaced in range(changed + 1):
                for spares in range(replaced + 1):
                    cost = Cost(changed, replaced, spares)
                    yield Block(cost, np.empty((0, len(self._tile_in)), np.int16), 0)
                    plans = self._plans(cost)
                    while batch := list(islice(plans, max(1, _BLOCK >> 2 * changed))):
                        maps = self._turned([plan for plan in batch if plan is not None], turns)
                        yield Block(cost, maps, len(maps) + budgets.NEARBY_PLAN * len(batch))

    def _plans(self, cost: Cost) -> Iterator[Plan | None]:
        """None stands for work that led nowhere, so that the caller can count it."""
        tile_in = self._tile_in
        for leaving in combinations(self._movable, cost.spares):
            staying = [cell for cell in self._movable if cell not in leaving]
            for arriving in self._arrivals(leaving):
                yield None
                if arriving is None:
                    continue
                for moving in combinations(staying, cost.replaced - cost.spares):
                    cells = leaving + moving
                    others = [cell for cell in self._turnable if cell not in cells]
                    for tiles in permutations((*arriving, *(tile_in[cell] for cell in moving))):
                        if any(tile_in[cell] == tile for cell, tile in zip(cells, tiles, strict=True)):
                            continue
                        for turning in combinations(others, cost.changed - cost.replaced):
                            yield *cells, *turning, *tiles, *(tile_in[cell] for cell in turning)

    def _turned(self, plans: list[Plan], turns: Maps) -> Maps:
        """Each plan with every way to turn its tiles that changes all its cells."""
        changed = turns.shape[1]
        table = np.array(plans, np.int16).reshape(len(plans), 2, changed)
        cells, laid = table[:, 0], oriented(table[:, 1, np.newaxis], turns)
        plan, way = np.nonzero(self._is_change[cells[:, np.newaxis], laid].all(axis=2))
        maps = np.tile(np.array(self._board.cells, np.int16), (len(plan), 1))
        np.put_along_axis(maps, cells[plan], laid[plan, way], axis=1)
        return maps


class Beam:
    """Of the maps with each number of changes, goes on from those that come closest to the rules."""

    def __init__(self, board: Map, problem: Problem, stop: Stop) -> None:
        self._problem, self._stop = problem, stop
        self._plain = np.array([board.tiles.turned(cell) for cell in range(len(board.tiles.faces))], np.int16)
        self._start = np.array([board.tiles.turned(cell) for cell in board.cells], np.int16)
        self._movable, self._turnable = problem.layout.free_cells, problem.layout.turnable_cells
        for cell in set(range(len(board.cells))) - set(self._turnable):
            self._start[cell] = board.cells[cell]
        pairs = combinations(self._movable, 2)
        swaps = [(*pair, *turns) for pair in pairs for turns in product(range(4), repeat=2)]
        self._swaps = np.array(swaps, np.int16).reshape(-1, 4).T
        self._offered = sorted(problem.pool - problem.exclude)

    def acceptable(self, work_a_level: int) -> Iterator[tuple[int, Maps]]:
        """For 1, 2, … changed cells: that number, and the maps with it that were seen to meet the problem."""
        rng, problem = np.random.default_rng(0), self._problem
        width = max(1, work_a_level // max(budgets.BEAM_PARENT, len(self._moves(self._start))))
        parents, maps, far = self._start[np.newaxis], self._start[np.newaxis][:0], np.empty(0)
        for changed in range(1, len(self._turnable) + 1):
            met, their_misses, costly_work = [maps], [far], 0
            for parent in parents:
                self._stop.check()
                children = self._moves(parent)
                met.append(children[(children != self._start).sum(axis=1) >= changed])
                their_misses.append(misses(problem.modelled, met[-1]))
                # The costly conditions only tell apart the maps that meet all others.
                near = np.flatnonzero(their_misses[-1] == 0)
                if problem.modelled is not problem:
                    their_misses[-1][near] = np.tanh(misses(problem, met[-1][near]))
                    if (costly_work := costly_work + len(near) * problem.cost) > 4 * work_a_level:
                        break
            maps, far = np.concatenate(met), np.concatenate(their_misses)
            now = (maps != self._start).sum(axis=1) == changed  # a swap may have gone one further
            yield changed, np.unique(maps[now & (far == 0)], axis=0)
            ranked = np.flatnonzero(now)[np.argsort(far[now] + rng.random(now.sum()))]
            parents = self._varied(maps[ranked[: 50 * width]], width)
            maps, far = maps[~now], far[~now]

    def _varied(self, ranked: Maps, count: int) -> Maps:
        """The best few, but one only of those that change the same cells."""
        _, firsts = np.unique(ranked != self._start, axis=0, return_index=True)
        return ranked[np.sort(firsts)[:count]]

    def _moves(self, parent: Maps) -> Maps:
        """The map after each turn, replacement and swap. All cells that can turn can move, or none."""
        tiles = tile_of(parent)
        spares = sorted(set(self._offered) - set(tiles.tolist())) if self._movable else []
        cells = np.repeat(self._turnable, 4 * (len(spares) + 1)).astype(np.intp)
        arriving = np.array([(tiles[cell], *spares) for cell in self._turnable], np.int16).reshape(-1, 1)
        singles = np.tile(parent, (len(cells), 1))
        singles[np.arange(len(cells)), cells] = self._plain[oriented(arriving, np.arange(4)).ravel()]

        first, second, first_turns, second_turns = self._swaps
        swapped, each = np.tile(parent, (len(first), 1)), np.arange(len(first))
        swapped[each, first] = self._plain[oriented(tiles[second], first_turns)]
        swapped[each, second] = self._plain[oriented(tiles[first], second_turns)]
        return np.concatenate([singles, swapped])
