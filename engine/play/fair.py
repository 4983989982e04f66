"""The conditions that a map be fair, and that it suit starts chosen first."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from fcm_maps.core.errors import InputError, within
from fcm_maps.core.ranges import Range
from fcm_maps.kernels.play.records import BAND_MISS, LEGAL
from fcm_maps.maps.features import touching
from fcm_maps.maps.squares import blocks_around, cell_of, check_on_board, square_name
from fcm_maps.play.results import Square
from fcm_maps.problem.conditions import CellHolds, Checked
from fcm_maps.problem.problem import Problem
from fcm_maps.rules.measures import DRAFT, find_measure
from fcm_maps.tiles import HOLE
from fcm_maps.tiles.bitboard import SIZE
from fcm_maps.tiles.tile import ROAD_SYMBOLS

# By player count. About a quarter of balanced maps pass: benchmarks/test_forecast.py derives them.
DEFAULT_BANDS = {
    2: Range(90, 111),
    3: Range(85, 118),
    4: Range(82, 122),
    5: Range(82, 122),
    6: Range(79, 127),
}
_MOST_TENTHS = 10_000  # more than any seat can have
_FIT_COST = 5  # of seeing that the starts are legal, with no draft


def read_band(fair: object, players: int) -> Range | None:
    """The percentages of the mean that `fair` allows: True for the default, or a range."""
    if fair is None or isinstance(fair, bool):
        return DEFAULT_BANDS[players] if fair else None
    with within("fair"):
        return Range.parse(fair)


def band_in_tenths(band: Range) -> tuple[int, int]:
    """Seats are held to a band as they are shown: to one decimal."""
    low, high = 10 * (band.low or 0), _MOST_TENTHS if band.high is None else 10 * band.high
    return min(math.ceil(low), _MOST_TENTHS), min(math.floor(high), _MOST_TENTHS)


def with_fair_starts(problem: Problem, fair: object) -> Problem:
    """Adds that the rules' given starts are legal with room for all, and that the draft keeps to a band."""
    band, given = read_band(fair, problem.rules.players), problem.rules.at
    if given:
        _check_space(problem, given)
        problem = problem.with_more(*(_restriction(problem, square) for square in given))
    if band is not None:
        text, cost = f"seats within {band} percent of the mean", find_measure("fairness").cost
        return problem.with_more(Checked("fair", str(band), text, DRAFT, (BAND_MISS, band), cost))
    if given:
        text = f"room for everyone with starts at {' '.join(map(square_name, given))}"
        return problem.with_more(Checked("start", "", text, DRAFT, (LEGAL,), _FIT_COST))
    return problem


def _on_a_tile(problem: Problem, square: Square) -> bool:
    layout = problem.layout
    inside = 0 <= square[0] < SIZE * layout.rows and 0 <= square[1] < SIZE * layout.columns
    return inside and layout.slots[cell_of(square, layout.columns)].tile != HOLE


def _check_space(problem: Problem, given: Sequence[Square]) -> None:
    """Refuses starts that no tiles could make legal, rather than trying map after map."""
    choices = []
    for square in given:
        check_on_board("start", square, problem.board.rows, problem.board.columns)
        if not _on_a_tile(problem, square):
            raise InputError(f"start {square_name(square)} is in a hole")
        choices.append(list(_placements(problem, square)))
        if not choices[-1]:
            raise InputError(f"start {square_name(square)} leaves no space for a restaurant and a road")
        for chosen in product(*choices):
            built = {at for block, _ in chosen for at in block}
            if len(built) == 4 * len(chosen) and all(set(roads) - built for _, roads in chosen):
                break
        else:
            raise InputError(f"start {square_name(square)} is too close to an earlier one for both to fit")


def _placements(problem: Problem, square: Square) -> Iterator[tuple[Sequence[Square], list[Square]]]:
    """Each block that a restaurant with this entrance could cover, and where its road could be."""
    for block in blocks_around(square):
        roads = [at for at in touching(square) if at not in block and _on_a_tile(problem, at)]
        if roads and all(_on_a_tile(problem, at) for at in block):
            yield block, roads


def _restriction(problem: Problem, square: Square) -> CellHolds:
    """The tiles on which this square can be an entrance, if the neighbors suit."""
    columns, faces = problem.layout.columns, problem.tiles.faces
    cell = cell_of(square, columns)

    def can_be(symbols: str, at: Square, oriented: int) -> bool:
        return cell_of(at, columns) != cell or faces[oriented].grid[at[0] % SIZE][at[1] % SIZE] in symbols

    allowed = frozenset(
        oriented
        for block, roads in _placements(problem, square)
        for oriented in range(len(faces))
        if all(can_be(".", at, oriented) for at in block)
        and any(can_be(ROAD_SYMBOLS, at, oriented) for at in roads)
    )
    return CellHolds("start", "", f"a start at {square_name(square)}", cell, allowed)
