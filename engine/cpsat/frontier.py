"""Every number of road systems, or of neighborhoods, that each mix of tiles can make.

Clause learning is poor at such counts. A pass over the cells finds them exactly, as it need only remember how
the open ends along its frontier are joined, and how many tiles of each family of patterns it has used.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, product
from operator import mul
from typing import Any, NamedTuple

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.formula import MANY, TRUE, Lit
from fcm_maps.cpsat.model import ANY, Model
from fcm_maps.cpsat.placement import Offer, Placement
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import find_measure
from fcm_maps.tiles import HOLE, OrientedTile, oriented, tile_of

Ends = tuple[int, ...]  # for each place where a part could cross a border: which part does, from 1, or 0


class Pattern(NamedTuple):
    parts: int
    ends: Ends  # as many on each side: north, west, south, east

    def mirrored(self) -> "Pattern":
        """With rows for columns."""
        width = len(self.ends) // 4
        ends = (self.ends[side * width + at] for side in (1, 0, 3, 2) for at in range(width))
        return Pattern(self.parts, _renamed(ends))


def _renamed(ends: Iterable[int]) -> Ends:
    names = {0: 0}
    return tuple([names.setdefault(end, len(names)) for end in ends])


def _pattern(masks: list[int], places: Iterable[int]) -> Pattern:
    ends = (next((part for part, mask in enumerate(masks, 1) if mask >> at & 1), 0) for at in places)
    return Pattern(len(masks), _renamed(ends))


def _road_pattern(face: OrientedTile) -> Pattern:
    return _pattern([piece.exits for piece in face.pieces], (0, 3, 2, 1))


def _neighborhood_pattern(face: OrientedTile) -> Pattern:
    return _pattern([region.corners for region in face.regions], (0, 1, 0, 3, 3, 2, 1, 2))


# For each stage, the measure that counts its parts, and a tile's pattern.
STAGES = {"roads": ("road_systems", _road_pattern), "neighborhoods": ("neighborhoods", _neighborhood_pattern)}


def lay(frontier: Ends, pattern: Pattern, south: bool, east: bool) -> tuple[Ends, int]:
    """The next frontier, and the change in the number of parts.

    A frontier has the ends that face the next cell from the west, and then the ends that face south, those
    above that cell first. `south` and `east` say whether the cell has a neighbor there.
    """
    width, shift, change = len(pattern.ends) // 4, len(frontier), pattern.parts
    ends = [*frontier, *[end and end + shift for end in pattern.ends]]
    for place in range(width):
        for outer, inner in (width + place, shift + place), (place, shift + width + place):
            kept, merged = ends[outer], ends[inner]
            if kept and merged and kept != merged:
                ends, change = [kept if end == merged else end for end in ends], change - 1
    closed = [0] * width
    facing_south = ends[-2 * width : -width] if south else closed
    facing_east = ends[-width:] if east else closed
    return _renamed([*facing_east, *ends[2 * width : shift], *facing_south]), change


_STEP_WORK, _BITS_A_UNIT = 8, 20_000  # a unit of work takes about a microsecond
_MOST_BITS = 1 << 22
_SAMPLE = 16  # enough to meet any range that holds a map's quartiles

# One integer holds a set of outcomes: a bit's index has a digit for the number, and one for each family.
Layer = dict[Ends, int]


class Mix(NamedTuple):
    used: tuple[int, ...]  # tiles of each family
    numbers: list[int]  # of parts, that the board can then have


class Move(NamedTuple):
    """The cell's tile is one of `choices`, which are all alike to the pass."""

    before: Hashable
    choices: frozenset[int]
    after: Hashable


Plans = dict[int, list[Move]]  # by cell, in the order of the pass: a graph whose paths are ways to lay them


class FrontierPass:
    def __init__(self, offer: Offer, stage: str) -> None:
        columns, rows = offer.columns, len(offer.choices) // offer.columns
        patterns, self._cells = list(map(STAGES[stage][1], offer.tiles.faces)), list(range(rows * columns))
        if columns > rows:  # so that the frontier is short
            self._cells.sort(key=lambda cell: cell % columns)
            patterns = [pattern.mirrored() for pattern in patterns]
        width, self._across = len(patterns[0].ends) // 4, min(rows, columns)
        self._start = {(0,) * width * (self._across + 1): 1}

        offered = {tile_of(choice) for each in offer.choices for choice in each} - {HOLE}
        self.families = offer.tiles.families(offered, STAGES[stage][1])
        family_of = {tile: index for index, tiles in enumerate(self.families) for tile in tiles}
        parts = sorted(patterns[oriented(tile)].parts for tile in family_of)
        self._numbers = 1 + sum(parts[-rows * columns :])
        radices = (len(each) + 1 for each in self.families)
        *self._strides, self._bits = accumulate(radices, mul, initial=self._numbers)

        patterns.append(Pattern(0, (0,) * 4 * width))  # a hole's, which is of no family
        self._options: list[dict[tuple[int | None, Pattern], list[int]]] = []
        for cell in self._cells:
            self._options.append(defaultdict(list))
            for choice in offer.choices[cell]:
                self._options[-1][family_of.get(tile_of(choice)), patterns[choice]].append(choice)
        self.work = 0  # that the pass is known to need
        self._mixes: list[Mix] | None = None

    @cached_property
    def usual_numbers(self) -> set[int]:
        """Those of a few boards of patterns drawn at random, as if no tile could run out."""
        rng, numbers = random.Random(0), set()
        for _ in range(_SAMPLE if all(self._options) else 0):
            (frontier,), number = self._start, 0
            for step, options in enumerate(self._options):
                ((_, pattern),) = rng.choices(list(options), list(map(len, options.values())))
                frontier, change = lay(frontier, pattern, *self._has_neighbors(step))
                number += change
            numbers.add(number)
        return numbers

    def _has_neighbors(self, step: int) -> tuple[bool, bool]:
        """To the south, and to the east."""
        return step + self._across < len(self._cells), (step + 1) % self._across > 0

    def mixes(self, most_work: float, stop: Stop) -> list[Mix] | None:
        """None if it looks like more work than that."""
        if self._bits > _MOST_BITS or self.work > most_work:
            return None
        if self._mixes is not None:
            return self._mixes
        layer, done = self._start, 0
        for step, options in enumerate(self._options):
            # Judged by the cells to come too, so as to give up early.
            rate = len(layer) * len(options) * (_STEP_WORK + self._bits // _BITS_A_UNIT)
            self.work = max(self.work, done + rate * max(1, (len(self._cells) - step) // 2))
            done += rate
            if self.work > most_work:
                return None
            layer = self._next(layer, step, stop)
        digits, mixes = f"{sum(layer.values()):b}"[::-1], []
        for used in product(*(range(len(tiles) + 1) for tiles in self.families)):
            start = sum(map(mul, used, self._strides))
            own = digits[start : start + self._numbers]
            if numbers := [number for number, digit in enumerate(own) if digit == "1"]:
                mixes.append(Mix(used, numbers))
        self._mixes = mixes
        return mixes

    def plans(self, allowed: range, most_moves: int, stop: Stop) -> Plans | None:
        """All the ways to an allowed number. None if they have more moves than that."""
        layers = [self._start]
        for step in range(len(self._cells)):
            layers.append(self._next(layers[-1], step, stop))
        one_mix = "".join("01"[number in allowed] for number in reversed(range(self._numbers)))
        wanted = dict.fromkeys(layers.pop(), int(one_mix * (self._bits // self._numbers), 2))
        plans: Plans = {}
        for step, layer in reversed(list(enumerate(layers))):
            earlier: Layer = defaultdict(int)
            moves = plans[self._cells[step]] = []
            for frontier, outcomes, choices, following, shift in self._moves(layer, step, stop):
                useful = outcomes & wanted.get(following, 0) >> shift
                earlier[frontier] |= useful
                if (most_moves := most_moves - useful.bit_count()) < 0:
                    return None
                while useful:
                    bit = useful.bit_length() - 1
                    moves.append(Move((frontier, bit), frozenset(choices), (following, bit + shift)))
                    useful ^= 1 << bit
            wanted = earlier
        return dict(reversed(plans.items()))

    def narrowed(self, plans: Plans, allowed: range, most_moves: int, stop: Stop) -> Plans | None:
        """Those of another stage's plans that give an allowed number in this one too."""
        layer: set[Any] = {(move.before, *self._start, 0) for move in next(iter(plans.values()))}
        narrow: Plans = {}
        for step, (cell, moves) in enumerate(plans.items()):
            ways, later, narrow[cell] = defaultdict(list), set(), []
            for move, (option, choices) in product(moves, self._options[step].items()):
                if common := move.choices.intersection(choices):
                    ways[move.before].append((move.after, common, *option))
            for state in sorted(layer):
                stop.check()
                node, frontier, outcome = state
                for after, common, family, pattern in ways[node]:
                    if family is None or self._has_spare(outcome, family):
                        following, shift = self._lay(frontier, family, pattern, step)
                        later.add(reached := (after, following, outcome + shift))
                        narrow[cell].append(Move(state, common, reached))
                if len(narrow[cell]) > most_moves:
                    return None
            layer = later
        wanted = {state for state in layer if state[2] % self._numbers in allowed}
        for cell in reversed(narrow):
            narrow[cell] = [move for move in narrow[cell] if move.after in wanted]
            wanted = {move.before for move in narrow[cell]}
        return narrow

    def _has_spare(self, outcome: int, family: int) -> bool:
        supply = len(self.families[family])
        return outcome // self._strides[family] % (supply + 1) < supply

    def _lay(self, frontier: Ends, family: int | None, pattern: Pattern, step: int) -> tuple[Ends, int]:
        """The next frontier, and how far each outcome's bit moves."""
        following, change = lay(frontier, pattern, *self._has_neighbors(step))
        return following, 0 if family is None else self._strides[family] + change

    def _next(self, layer: Layer, step: int, stop: Stop) -> Layer:
        later: Layer = defaultdict(int)
        for _, outcomes, _, following, shift in self._moves(layer, step, stop):
            later[following] |= outcomes << shift
        return later

    def _moves(self, layer: Layer, step: int, stop: Stop) -> Iterator[tuple[Ends, int, list[int], Ends, int]]:
        """A frontier, its outcomes that have a tile left for some choices, and where those lead."""
        for frontier, reached in layer.items():
            stop.check()
            for (family, pattern), choices in self._options[step].items():
                if outcomes := reached if family is None else reached & self._not_used_up[family]:
                    yield frontier, outcomes, choices, *self._lay(frontier, family, pattern, step)

    @cached_property
    def _not_used_up(self) -> list[int]:
        return [
            int(("0" * stride + "1" * stride * len(tiles)) * (self._bits // stride // (len(tiles) + 1)), 2)
            for tiles, stride in zip(self.families, self._strides, strict=True)
        ]


QUICK_PASS = 1_000_000  # in units of work; the layers of a longer one would fill the memory
_MOST_MOVES = 5000  # more than these slow the solver more than they guide it


class Implied(NamedTuple):
    measure: str  # the number of road systems or of neighborhoods
    families: list[list[int]]
    mixes: list[Mix]
    plans: Plans | None  # if few patterns give a number in range

    def add_to(self, model: Model) -> None:
        formula, number = model.formula, model.total(find_measure(self.measure))
        used = [formula.total(model.placement.how_many_of(tiles)) for tiles in self.families]
        for mix, chosen in zip(self.mixes, formula.one_of(len(self.mixes)), strict=True):
            formula.require(number, mix.numbers[0], mix.numbers[-1], when=chosen)
            for count, wanted in zip(used, mix.used, strict=True):
                formula.require(count, wanted, wanted, when=chosen)
        if self.plans is not None:
            _follow(model.placement, self.plans)


frontier_pass = lru_cache(maxsize=32)(FrontierPass)


def bounds_by_pass(problem: Problem, stage: str, most_work: float, stop: Stop) -> Implied | None:
    """None if the pass looks like more work than that. Having it kept changes nothing but the time."""
    frontier = frontier_pass(Offer.of(problem), stage)
    mixes = frontier.mixes(most_work, stop)
    return None if mixes is None else Implied(STAGES[stage][0], frontier.families, mixes, None)


def implied_by_pass(problem: Problem, stage: str, most_work: float, stop: Stop) -> Implied | None:
    """As `bounds_by_pass`, with the plans."""
    if (bounds := bounds_by_pass(problem, stage, most_work, stop)) is None:
        return None
    offer = Offer.of(problem)
    limits = {each: problem.rules[measure].counts(MANY) for each, (measure, _) in STAGES.items()}
    plans = _kept(offer, stage, *limits.values())
    if not plans:
        allowed = {each: range(low, high + 1) for each, (low, high) in limits.items()}
        plans.append(_plans(frontier_pass(offer, stage), offer, allowed.pop(stage), allowed, stop))
    return bounds._replace(plans=plans[0])


@lru_cache(maxsize=32)
def _kept(*key: Hashable) -> list[Any]:
    """A place for one result, which is empty until a search has run to its end."""
    return []


def _plans(
    frontier: FrontierPass, offer: Offer, allowed: range, others: dict[str, range], stop: Stop
) -> Plans | None:
    plans = frontier.plans(allowed, _MOST_MOVES, stop) if frontier.work <= QUICK_PASS else None
    for stage, numbers in others.items():
        if plans is not None and numbers != ANY:
            fewer = frontier_pass(offer, stage).narrowed(plans, numbers, 4 * _MOST_MOVES, stop)
            plans = fewer if fewer and sum(map(len, fewer.values())) <= _MOST_MOVES else plans
    return plans


def _follow(placement: Placement, plans: Plans) -> None:
    """The map is one path through the graph."""
    formula = placement.formula
    arriving: dict[Hashable, list[Lit]] = {}
    for cell, moves in plans.items():
        leaving, by_choices, arrived = defaultdict(list), defaultdict(list), defaultdict(list)
        for move, taken in zip(moves, formula.one_of(len(moves)), strict=True):
            leaving[move.before].append(taken)
            by_choices[move.choices].append(taken)
            arrived[move.after].append(taken)
        for node, ways_in in arriving.items():
            formula.require_one([~formula.any_of(ways_in), *leaving[node]])
        for choices, ways in by_choices.items():
            is_laid = placement.among(cell, choices) if cell in placement.cells else TRUE
            formula.require_one([~is_laid, *ways])
        arriving = arrived
