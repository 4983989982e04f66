"""The decisions: which oriented tile lies in each cell. Everything else in the model follows from them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fcm_maps.cpsat.formula import FALSE, TRUE, Forkable, Formula, Lit, Sum, how_many, times
from fcm_maps.problem.problem import Problem
from fcm_maps.tiles import HOLE, OrientedTile, TileSet, tile_of

Feature = Callable[[OrientedTile], int]


def _shape(face: OrientedTile) -> Hashable:
    """All that decides the components of roads and of neighborhoods."""
    exits = sorted(piece.exits for piece in face.pieces)
    return tuple(exits), tuple(sorted(region.corners for region in face.regions if region.corners))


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


class Placement(Forkable):
    def __init__(self, formula: Formula, offer: Offer) -> None:
        self.formula = formula
        self.rows, self.columns = len(offer.choices) // offer.columns, offer.columns
        self._tiles, self._faces = offer.tiles, offer.tiles.faces
        self._choices = {cell: each for cell, each in enumerate(offer.choices) if each != (HOLE,)}
        self.cells = list(self._choices)  # holes left out
        self.placed = {
            cell: dict(zip(choices, self.formula.one_of(len(choices)), strict=True))
            for cell, choices in self._choices.items()
        }
        self._literals: dict[tuple[int, frozenset[int]], Lit] = {}
        self._subsets: dict[tuple[tuple[int, ...], Feature], dict[int, frozenset[int]]] = {}
        self._totals: dict[tuple[int, ...], Sum] = {}
        self._shapes = {cell: self._group_by_shape(cell) for cell in self.cells}

        places: dict[int, list[Lit]] = {}
        for placed in self.placed.values():
            for choice, literal in placed.items():
                places.setdefault(tile_of(choice), []).append(literal)
        self.used = {tile: TRUE if tile in offer.certain else formula.new_variable() for tile in places}
        for tile, literals in places.items():
            formula.require_one([~self.used[tile], *literals])
        # Implied, but without it "too few tiles" is a pigeonhole problem, which clause learning cannot do.
        formula.require(how_many(self.used.values()), len(self.cells), len(self.cells))

    def count_shapes(self) -> None:
        """Implied: as many cells have a shape as tiles of it are used. Proofs can then ignore which."""
        for tiles in self._tiles.families(self.used, _shape):
            self.cells_with(tiles)

    def cells_with(self, tiles: Collection[int]) -> dict[int, Lit]:
        """Whether each cell holds one of these tiles."""
        laid = {
            cell: self.among(cell, frozenset(choice for choice in choices if tile_of(choice) in tiles))
            for cell, choices in self._choices.items()
        }
        self.formula.require([*how_many(laid.values()), *times(-1, self.how_many_of(tiles))], 0, 0)  # implied
        return laid

    def how_many_of(self, tiles: Collection[int]) -> Sum:
        return how_many(self.used.get(tile, FALSE) for tile in sorted(tiles))

    def next_to(self, cell: int, side: int) -> int:
        """The cell to the north, east, south or west, or -1 beyond the board."""
        row, column = cell // self.columns + (-1, 0, 1, 0)[side], cell % self.columns + (0, 1, 0, -1)[side]
        return row * self.columns + column if 0 <= row < self.rows and 0 <= column < self.columns else -1

    def _group_by_shape(self, cell: int) -> dict[frozenset[int], Lit]:
        groups: dict[Hashable, list[int]] = {}
        for choice in self._choices[cell]:
            groups.setdefault(_shape(self._faces[choice]), []).append(choice)
        shapes = dict(zip(map(frozenset, groups.values()), self.formula.one_of(len(groups)), strict=True))
        for group, literal in shapes.items():
            self._literals[cell, group] = literal
            self.formula.require_one([~literal, *(self.placed[cell][choice] for choice in sorted(group))])
        return shapes

    def read(self, values: Sequence[int]) -> tuple[int, ...]:
        """The map in a solution."""
        cells = [HOLE] * (self.rows * self.columns)
        for cell, placed in self.placed.items():
            cells[cell] = next(choice for choice, literal in placed.items() if values[literal])
        return tuple(cells)

    def literals_of(self, cells: Sequence[int]) -> list[Lit]:
        """Those of a map's placements that are allowed."""
        return [placed[cells[cell]] for cell, placed in self.placed.items() if cells[cell] in placed]

    def among(self, cell: int, choices: frozenset[int]) -> Lit:
        """Whether the cell holds one of these of its choices."""
        placed = self.placed[cell]
        if len(choices) in (0, len(placed)):
            return TRUE if choices else FALSE
        if (cell, choices) not in self._literals:
            inside: list[Lit] = []
            outside: list[Lit] = []
            for group, shape in self._shapes[cell].items():
                if group <= choices or group.isdisjoint(choices):
                    (inside if group <= choices else outside).append(shape)
                else:
                    for choice in sorted(group):
                        (inside if choice in choices else outside).append(placed[choice])
            literal = self._literals[cell, choices] = self.formula.new_variable()
            self.formula.require_one([~literal, *inside])
            self.formula.require_one([literal, *outside])
        return self._literals[cell, choices]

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
        return [(self._tiles[tile].faces[0], used) for tile, used in self.used.items()]

    def total(self, feature: Feature) -> Sum:
        """The board's total of something that turning a tile does not change."""
        values = tuple(feature(face) for face, _ in self.tiles())
        if values not in self._totals:
            # The number of tiles is fixed, so the total can be counted from any base. From the commonest
            # value, bounds on the terms say the most.
            base = max(values, key=values.count, default=0)
            terms = [(value - base, used) for value, used in zip(values, self.used.values(), strict=True)]
            total = self.formula.new_variable(*self.span(feature))
            self.formula.require([(base * len(self.cells), TRUE), *terms, (-1, total)], 0, 0)
            self._totals[values] = [(1, total)]
        return self._totals[values]

    def span(self, feature: Feature) -> tuple[int, int]:
        """The least and the most of such a total that the tiles on offer can make."""
        certain = [feature(face) for face, used in self.tiles() if used == TRUE]
        spare = sorted(feature(face) for face, used in self.tiles() if used != TRUE)
        free = max(0, len(self.cells) - len(certain))
        return sum(certain + spare[:free]), sum(certain + spare[::-1][:free])
