"""The decisions: which oriented tile lies in each cell. Everything else in the model follows from them."""

import random
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from fcm_maps.cpsat.formula import FALSE, TRUE, Forkable, Formula, Lit, Sum, how_many, less
from fcm_maps.problem.problem import Problem
from fcm_maps.tiles import HOLE, OrientedTile, TileSet, oriented, tile_of

Feature = Callable[[OrientedTile], int]


def _shape(face: OrientedTile) -> Hashable:
    """All that decides the components of roads and of neighborhoods."""
    exits = sorted(piece.exits for piece in face.pieces)
    return tuple(exits), tuple(sorted(region.corners for region in face.regions if region.corners))


def _exits(face: OrientedTile) -> Hashable:
    return frozenset(piece.exits for piece in face.pieces)


def _grouped(numbers: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for number in numbers:
        groups.setdefault(key(number), []).append(number)
    return list(groups.values())


class Offer(NamedTuple):
    """What each cell may hold."""

    tiles: TileSet
    columns: int
    choices: tuple[tuple[int, ...], ...]
    certain: frozenset[int | None]  # tiles that are sure to be on the map

    @classmethod
    def of(cls, problem: Problem) -> "Offer":
        certain = problem.include | {slot.tile for slot in problem.layout.slots}
        return cls(problem.tiles, problem.board.columns, problem.choices, certain)


class ClassesTooCoarse(Exception):
    """A new question came after the classes were laid, and might tell the members of one apart."""


class Placement(Forkable):
    """A literal for each cell and oriented tile, or else for each cell and *class* of them.

    A class holds those that nothing in the model tells apart. So they are known only when the model is
    complete: until `lay_classes`, each question about a cell gets a free literal.
    """

    def __init__(self, formula: Formula, offer: Offer, by_class: bool) -> None:
        self.formula, self._by_class = formula, by_class
        self.rows, self.columns = len(offer.choices) // offer.columns, offer.columns
        self.tile_set, self._faces = offer.tiles, offer.tiles.faces
        self._choices = {cell: each for cell, each in enumerate(offer.choices) if each != (HOLE,)}
        self.cells = list(self._choices)  # holes left out
        self.placed: dict[int, dict[int, Lit]] = {}  # by cell and choice; those of a class share a literal
        self._patterns: dict[int, list[tuple[frozenset[int], Lit]]] = {}  # by cell, grouped by roads
        self._literals: dict[tuple[int, frozenset[int]], Lit] = {}
        self._subsets: dict[tuple[tuple[int, ...], Feature], dict[int, frozenset[int]]] = {}
        self._totals: dict[tuple[int, ...], Sum] = {}
        offered = sorted({tile_of(choice) for choice in set().union(*self._choices.values())})
        self.used = {tile: TRUE if tile in offer.certain else formula.new_variable() for tile in offered}
        # Implied, but without it "too few tiles" is a pigeonhole problem, which clause learning cannot do.
        formula.require(how_many(self.used.values()), len(self.cells), len(self.cells))
        if not by_class:
            self._lay([[tile] for tile in offered], lambda cell, choice: choice)

    @property
    def sees_cells(self) -> bool:
        """Whether anything in the model depends on where a tile lies."""
        return bool(self._literals)

    def lay_classes(self) -> None:
        """Tiles are of one family if, turned to suit, they give the same answer to every question so far.

        A solution says how many cells hold each family, and which tiles are used. Any of those will then
        do for any of those cells, so no map is lost and none is gained.
        """
        questions = [*{choices for _, choices in self._literals}, *map(frozenset, {*self._choices.values()})]
        families: dict[frozenset[Hashable], list[int]] = {}
        for tile in self.used:
            answers = [tuple(oriented(tile, turns) in each for each in questions) for turns in range(4)]
            families.setdefault(frozenset(each for each in answers if any(each)), []).append(tile)
        asked = {cell: [choices for at, choices in self._literals if at == cell] for cell in self.cells}
        pending = list(self._literals)
        self._lay(list(families.values()), lambda cell, choice: tuple(choice in each for each in asked[cell]))
        for cell, choices in pending:
            self._define(cell, choices)

    def _lay(self, families: list[list[int]], view: Callable[[int, int], Hashable]) -> None:
        """Gives each cell one class: a family, and what the model sees of the tile there."""
        formula = self.formula
        family_of = {tile: index for index, tiles in enumerate(families) for tile in tiles}
        places: list[list[Lit]] = [[] for _ in families]
        for cell, choices in self._choices.items():
            classes = _grouped(choices, lambda choice: (family_of[tile_of(choice)], view(cell, choice)))  # noqa: B023
            placed = self.placed[cell] = {}
            for members, literal in zip(classes, formula.one_of(len(classes)), strict=True):
                placed |= dict.fromkeys(members, literal)
                places[family_of[tile_of(members[0])]].append(literal)
            # Most questions are about roads, and are shorter when put to whole groups of classes.
            groups = _grouped((members[0] for members in classes), lambda choice: _shape(self._faces[choice]))
            self._patterns[cell] = [
                (frozenset(group), formula.exactly_one_of([placed[choice] for choice in group]))
                for group in groups
            ]
            formula.require_one(literal for _, literal in self._patterns[cell])
        for tiles, literals in zip(families, places, strict=True):
            if len(tiles) == 1:
                formula.require_one([~self.used[tiles[0]], *literals])
            else:
                formula.require(less(how_many(literals), self.how_many_of(tiles)), 0, 0)

    def count_shapes(self) -> None:
        """Implied: as many cells have a shape as tiles of it are used. Proofs can then ignore which."""
        for tiles in self.tile_set.families(self.used, _exits):
            self.cells_with(tiles)

    def fix_way_up(self) -> None:
        """Of a map's turnings, keeps those with the rarest roads in the top left corner."""
        last = self.rows * self.columns - 1
        corners = (last, self.columns - 1, last + 1 - self.columns) if self.rows == self.columns else (last,)
        rarer: set[int] = set()
        for tiles in sorted(self.tile_set.families(self.used, _shape), key=len):
            rarer.update(tiles)
            choices = frozenset(choice for choice in self._choices[0] if tile_of(choice) in rarer)
            for corner in corners:
                self.formula.require_any([self.among(0, choices), ~self.among(corner, choices)])

    def cells_with(self, tiles: Collection[int]) -> dict[int, Lit]:
        """Whether each cell holds one of these tiles."""
        laid = {
            cell: self.among(cell, frozenset(choice for choice in choices if tile_of(choice) in tiles))
            for cell, choices in self._choices.items()
        }
        self.formula.require(less(how_many(laid.values()), self.how_many_of(tiles)), 0, 0)  # implied
        return laid

    def how_many_of(self, tiles: Collection[int]) -> Sum:
        return how_many(self.used.get(tile, FALSE) for tile in sorted(tiles))

    def next_to(self, cell: int, side: int) -> int:
        """The cell to the north, east, south or west, or -1 beyond the board."""
        row, column = cell // self.columns + (-1, 0, 1, 0)[side], cell % self.columns + (0, 1, 0, -1)[side]
        return row * self.columns + column if 0 <= row < self.rows and 0 <= column < self.columns else -1

    def read(self, values: Sequence[int], rng: random.Random, start: Sequence[int] | None) -> tuple[int, ...]:
        """The map in a solution. Within a class, the tile and its turn are the start's, or else random."""
        cells = [HOLE] * (self.rows * self.columns)
        left = {tile for tile, used in self.used.items() if values[used]}
        for cell, placed in self.placed.items():
            fitting = [
                choice for choice, literal in placed.items() if values[literal] and tile_of(choice) in left
            ]
            cells[cell] = start[cell] if start and start[cell] in fitting else rng.choice(fitting)
            left.remove(tile_of(cells[cell]))
        return tuple(cells)

    def literals_of(self, cells: Sequence[int]) -> list[Lit]:
        """Those of a map's placements that are allowed."""
        return [placed[cells[cell]] for cell, placed in self.placed.items() if cells[cell] in placed]

    def deal(self, rng: random.Random, wanted: Mapping[int, Collection[int]]) -> tuple[int, ...]:
        """A random one. Some cells take only `wanted` choices, and a cell with no tile left gets none."""
        choices, cells = {**self._choices, **wanted}, [HOLE] * (self.rows * self.columns)
        taken: set[int] = set()
        for cell in sorted(choices, key=lambda cell: (len(choices[cell]), rng.random())):
            if left := [choice for choice in choices[cell] if choice not in taken]:
                cells[cell] = rng.choice(left)
                taken.update(oriented(tile_of(cells[cell]), turns) for turns in range(4))
        return tuple(cells)

    def among(self, cell: int, choices: frozenset[int]) -> Lit:
        """Whether the cell holds one of these of its choices."""
        if len(choices) in (0, len(self._choices[cell])):
            return TRUE if choices else FALSE
        if (cell, choices) not in self._literals:
            if self._by_class and self.placed:
                raise ClassesTooCoarse
            if whole := [literal for group, literal in self._patterns.get(cell, ()) if group == choices]:
                return whole[0]
            self._literals[cell, choices] = self.formula.new_variable()
            if self.placed:
                self._define(cell, choices)
        return self._literals[cell, choices]

    def _define(self, cell: int, choices: frozenset[int]) -> None:
        inside: list[Lit] = []
        outside: list[Lit] = []
        for group, pattern in self._patterns[cell]:
            if group <= choices or group.isdisjoint(choices):
                (inside if group <= choices else outside).append(pattern)
            else:
                for choice in sorted(group):
                    (inside if choice in choices else outside).append(self.placed[cell][choice])
        self.formula.require_one([~self._literals[cell, choices], *inside])
        if len(inside) > 1:  # else it is that class, which rules out the others already
            self.formula.require_one([self._literals[cell, choices], *outside])

    def _by_value(self, cell: int, feature: Feature) -> dict[int, frozenset[int]]:
        """The cell's choices by their feature, lowest first. Most cells have the same choices."""
        key = self._choices.get(cell, ()), feature
        if key not in self._subsets:
            groups: dict[int, list[int]] = {}
            for choice in key[0]:
                groups.setdefault(feature(self._faces[choice]), []).append(choice)
            self._subsets[key] = {value: frozenset(groups[value]) for value in sorted(groups)}
        return self._subsets[key]

    def values(self, cell: int, feature: Feature) -> Iterable[int]:
        """What the feature can be in a cell. A hole, or a cell off the board, has no values."""
        return self._by_value(cell, feature).keys()

    def choices_with(self, cell: int, test: Feature) -> frozenset[int]:
        return self._by_value(cell, test).get(True, frozenset())

    def holds(self, cell: int, feature: Feature, test: Callable[[int], object] = bool) -> Lit:
        """Whether the cell holds a tile whose feature passes the test."""
        groups = [group for value, group in self._by_value(cell, feature).items() if test(value)]
        return self.among(cell, frozenset().union(*groups)) if groups else FALSE

    def amount(self, cell: int, feature: Feature) -> Sum:
        """The feature of the cell's tile."""
        steps = pairwise([0, *filter(None, self.values(cell, feature))])
        return [(high - low, self.holds(cell, feature, high.__le__)) for low, high in steps]

    def tiles(self) -> list[tuple[OrientedTile, Lit]]:
        """Each tile that may be on the board, unturned, and whether it is."""
        return [(self.tile_set[tile].faces[0], used) for tile, used in self.used.items()]

    def total(self, feature: Feature) -> Sum:
        """The board's total of something that turning a tile does not change."""
        values = tuple(feature(face) for face, _ in self.tiles())
        if values not in self._totals:
            # The number of tiles is fixed, so the total can be counted from any base. From the commonest
            # value, bounds on the terms say the most.
            base = max(values, key=values.count, default=0)
            terms = [(value - base, used) for value, used in zip(values, self.used.values(), strict=True)]
            total = self.formula.new_variable(*self._span(values))
            self.formula.require([(base * len(self.cells), TRUE), *terms, (-1, total)], 0, 0)
            self._totals[values] = [(1, total)]
        return self._totals[values]

    def span(self, feature: Feature) -> tuple[int, int]:
        """The least and the most of such a total that the tiles on offer can make."""
        return self._span([feature(face) for face, _ in self.tiles()])

    def _span(self, values: Sequence[int]) -> tuple[int, int]:
        by_tile = list(zip(values, self.used.values(), strict=True))
        certain = [value for value, used in by_tile if used == TRUE]
        spare = sorted(value for value, used in by_tile if used != TRUE)
        free = max(0, len(self.cells) - len(certain))
        return sum(certain + spare[:free]), sum(certain + spare[::-1][:free])
