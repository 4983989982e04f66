"""Each rule on one map: its values, and the squares that it is about."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from fcm_maps.core.ranges import Number, Range
from fcm_maps.maps.features import Squares, features, joined, tile_at, touching
from fcm_maps.maps.map import Map
from fcm_maps.rules.measures import MEASURES, Mark, Measure, Patch, Scene
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.evaluate import breaks, fields_of, measure_maps, rule_values
from fcm_maps.tiles import HOLE
from fcm_maps.tiles.bitboard import SIZE
from fcm_maps.tiles.tile import ROAD_SYMBOLS


class RulePlace(NamedTuple):
    """One rule on one map."""

    rule: Measure
    range: Range
    values: tuple[Number, ...]  # the map's one, or one for each neighborhood, road system or drink
    holds: bool
    value: Number | None  # the furthest outside the range, or the nearest to its limit; None if no values
    parts: tuple[Squares, ...]  # what to point at: the parts out of range, else those that set `value`

    @property
    def squares(self) -> Squares:
        return joined(self.parts)


def rule_places(board: Map, rules: Rules, measures: Sequence[Measure] = MEASURES) -> tuple[RulePlace, ...]:
    """For each of these measures: its values, whether its rule holds, and the squares it is about."""
    scene = Scene(**vars(features(board)), board=board, medium=rules.sizes.mediums())
    (record,) = measure_maps(np.array([board.cells]), board.columns, board.tiles, rules, measures=measures)
    scored = fields_of(record)

    def place(measure: Measure) -> RulePlace:
        limits, find = rules[measure.name], measure.marks
        marks = resolve_name(find)(scene, rules) if isinstance(find, str) else find(scene)
        holds = not breaks(scored, measure.name)
        if measure.per is None:
            values = rule_values(measure, scored)[:1]
            parts = tuple(thing.squares for mark in marks for thing in mark.counted)
            return RulePlace(measure, limits, values, holds, next(iter(values), None), parts)
        total = scored[measure.counted] if measure.share else None
        measured = [
            (
                len(counted) if total is None else Fraction(100 * len(counted), total),
                joined(thing.squares for thing in (*counted, part) if thing),
            )
            for counted, part in (() if total == 0 else marks)
        ]
        values = tuple(value for value, _ in measured)
        if not holds:
            outside = tuple(squares for value, squares in measured if value not in limits)
            return RulePlace(measure, limits, values, False, max(sorted(values), key=limits.miss), outside)
        # Where only a floor is in force, the smallest value is the nearest to breaking it.
        telling = (min if limits.low and limits.high is None else max)(values, default=None)
        parts = tuple(squares for value, squares in measured if value == telling or measure.per == "type")
        return RulePlace(measure, limits, values, True, telling, parts)

    return tuple(map(place, measures))


def radio_reach(found: Scene, _: Rules) -> list[Mark]:
    board = found.board
    radios = (divmod(cell, board.columns) for cell, face in enumerate(board.cells) if face != HOLE)
    reached = ([h for h in found.houses if math.dist(tile_at(h.squares[0]), radio) < 2] for radio in radios)
    return [Mark(max(reached, key=len, default=()))]


def airplane_reach(found: Scene, _: Rules) -> list[Mark]:
    flights = sorted({line for house in found.houses for at in house.squares for line in enumerate(at)})
    reached = (
        [house for house in found.houses if any(0 <= at[axis] - first < 5 for at in house.squares)]
        for axis, first in flights
    )
    return [Mark(max(reached, key=len, default=()))]


def house_sites(found: Scene, _: Rules) -> list[Mark]:
    """Sites overlap, so those of one neighborhood are marked as one."""
    grid = {(r, c): symbol for r, line in enumerate(found.board.squares()) for c, symbol in enumerate(line)}
    empty = {at for at, symbol in grid.items() if symbol == "."}
    roadside = {near for at, symbol in grid.items() if symbol in ROAD_SYMBOLS for near in touching(at)}
    blocks = (
        set(product(range(top, top + height), range(left, left + width)))
        for top, left in empty
        for height, width in ((2, 3), (3, 2))
    )
    covered = set().union(*(block for block in blocks if block <= empty and block & roadside))
    patches = (Patch(joined([covered.intersection(area.squares)])) for area in found.neighborhoods)
    return [Mark([patch for patch in patches if patch.squares])]


def cart_links(found: Scene, _: Rules) -> list[Mark]:
    """The roads that make the links."""
    return [Mark([roads for roads in found.road_systems if len(set(map(tile_at, roads.squares))) > 1])]


def asymmetry(found: Scene, _: Rules) -> list[Mark]:
    board, patterns = found.board, found.board.tiles.road_patterns
    changed = (
        divmod(cell, board.columns)
        for cell, (face, turned) in enumerate(zip(board.cells, board.turned(2).cells, strict=True))
        if face != HOLE and patterns[face] != patterns[turned]
    )
    tiles = (product(range(SIZE * r, SIZE * r + SIZE), range(SIZE * c, SIZE * c + SIZE)) for r, c in changed)
    return [Mark([Patch(tuple(squares)) for squares in tiles])]
