"""What searches and pictures take on trust from the table of measures: stage, symmetry and marks.

Each check is also run on wrong declarations, to show that it can fail.
"""

import itertools
import random
from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import fcm_maps
from fcm_maps import Map, Range
from fcm_maps.kernels.board.plugins import plugin
from fcm_maps.rules.measures import MEASURES, Mark, Patch, Plugged, find_measure
from fcm_maps.scoring import evaluate
from fcm_maps.scoring.places import rule_places
from tests.support import play_reference, reference
from tests.support.custom_tiles import write_random_tiles

RULES, SIZES = fcm_maps.rules_for(2, preset="random"), reference.published(2)["sizes"]
OVERLAPPING = "house_sites", "cart_links"  # their things overlap, and are marked together
every_measure = pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)


def values(measure, boards):
    """Of each map, the lowest and the highest."""
    cells = np.array([board.cells for board in boards], np.int16)
    scored = evaluate.measure_maps(cells, boards[0].columns, boards[0].tiles, RULES, measures=[measure])
    return list(zip(*(scored[field].tolist() for field in measure.fields), strict=True))


@pytest.fixture(scope="module")
def deals(tmp_path_factory):
    """Maps of many shapes, with holes and made-up tiles, and the tiles' grids."""
    rng, path = random.Random(1), tmp_path_factory.mktemp("deals") / "tiles.toml"
    grids = reference.GRIDS | write_random_tiles(rng, path, 8)
    codes = [
        reference.deal(rng, rows, columns, names, holes=rng.randrange(min(rows * columns, 3)))
        for rows, columns in [(1, 1), (1, 6), (2, 3), (3, 3), (3, 3), (4, 3), (3, 5), (4, 4)]
        for names in (grids, reference.OFFICIAL)
    ]
    return [Map.parse(code, path) for code in codes], grids


def seen_by_stage(code):
    """What a measure of each stage may depend on, besides which tiles are dealt."""
    squares, names = reference.lay_out(code), [row.split("-") for row in code.split("/")]

    def name_of(site):
        row, column = reference.tile_of(min(site))
        return names[row][column][0], len(site), min(map(squares.get, site))

    sites = reference.find_houses(squares) + reference.find_drinks(squares)
    systems = frozenset(
        (frozenset(system), *sorted(name_of(site) for site in sites if site & reference.roadside(system)))
        for system in reference.find_road_systems(squares)
    )
    return {"tiles": (), "roads": systems, "neighborhoods": tuple(reference.measure(code)["neighborhoods"])}


def one_move_from(board):
    """With a tile turned, or two exchanged."""
    pairs = itertools.combinations_with_replacement(range(len(board.cells)), 2)
    for (one, other), turns in itertools.product(pairs, range(16)):
        cells = list(board.cells)
        cells[one], cells[other] = cells[other] & ~3 | turns % 4, cells[one] & ~3 | turns // 4
        yield Map(board.columns, tuple(cells), board.tiles)


@cache
def rearrangements():
    """By stage, groups of maps that it cannot tell apart."""
    rng, groups = random.Random(2), defaultdict(lambda: defaultdict(list))
    for deal in range(32):
        board = Map.parse(reference.deal(rng, 2, 4, reference.OFFICIAL))
        near = list(dict.fromkeys(one_move_from(board)))  # the first is the deal itself
        # The reference is slow, so most of the maps that it gets are ones that are likely to match the deal.
        chosen = {board, *rng.sample(near, 3)}
        for looks in (
            [[board.tiles.faces[cell].road for cell in each.cells] for each in near],
            values(find_measure("neighborhoods"), near),
        ):
            chosen.update(rng.choices(near, [look == looks[0] for look in looks], k=8))
        for each in chosen:
            for stage, seen in seen_by_stage(str(each)).items():
                groups[stage][deal, seen].append(each)
    return groups


def follows_from(stage, measure):
    groups = [group for group in rearrangements()[stage].values() if len(group) > 1]
    found = iter(values(measure, list(itertools.chain(*groups))) if groups else ())
    return all(len(set(itertools.islice(found, len(group)))) == 1 for group in groups)


@every_measure
def test_the_stage_is_the_first_that_decides_the_value(measure):
    """A stage that is too early makes false proofs. No other stage would pass in the declared one's place."""
    first = next(
        stage for stage in ("tiles", "neighborhoods", "roads", "board") if follows_from(stage, measure)
    )
    assert measure.stage == first


def ignores_turning(measure, boards):
    def ways_to_lay(board):
        yield from map(board.turned, range(4))
        yield Map.parse(str(board).replace("X0", "X1").replace("Z0", "Z2").replace("Z1", "Z3"), board.tiles)

    return all(len({values(measure, [way])[0] for way in ways_to_lay(board)}) == 1 for board in boards)


@every_measure
def test_the_value_is_the_same_whichever_way_up_the_board_lies(measure, deals):
    """Searches keep one turning of each map, so any other value would lose maps."""
    assert ignores_turning(measure, deals[0])


@plugin(reads="tiles")
def houses_on_top(board, faces, grid, state, settings):
    count = 0
    for cell in range(grid.columns):
        count += np.int64(faces[board[cell]].totals) & 0xFF
    return count


def test_a_kernel_that_knows_up_from_down_is_caught(deals, monkeypatch):
    trial = find_measure("apartments")._replace(
        name="houses_on_top", kernel=Plugged(f"{__name__}:houses_on_top")
    )
    monkeypatch.setattr(evaluate, "MEASURES", (*MEASURES, trial))
    assert not ignores_turning(trial, deals[0])
    assert not follows_from(trial.stage, trial)


@pytest.fixture(scope="module")
def right_marks(deals):
    boards, grids = deals
    return {
        board: reference.marks(reference.lay_out(str(board), grids), SIZES)
        | play_reference.marks(str(board), RULES.players, grids)
        for board in boards
    }


def marks_rightly(measure, right_marks):
    def shape(things):
        return set().union(*things) if measure.name in OVERLAPPING else sorted(map(sorted, things))

    rules = RULES.with_ranges({measure.name: Range(999)})  # which every part breaks, so all are shown
    return all(
        shape(rule_places(board, rules, [measure])[0].parts) in map(shape, right[measure.name])
        for board, right in right_marks.items()
    )


@every_measure
def test_marks_are_on_the_squares_counted(measure, right_marks):
    assert marks_rightly(measure, right_marks)


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("houses", lambda found: [Mark([Patch(house.squares[:1]) for house in found.houses])]),
        ("beer", lambda found: [Mark(found.drinks[: len(found.drinks_by_type["beer"])])]),
        ("drinks_per_road_system", lambda found: [Mark(roads.drinks) for roads in found.road_systems]),
        ("house_sites", lambda found: [Mark([area for area in found.neighborhoods if area.empty >= 6])]),
        ("cart_links", lambda found: [Mark(found.road_systems)]),
        ("fairness", lambda found: []),
    ],
)
def test_marks_on_other_squares_are_caught(name, marks, right_marks):
    assert not marks_rightly(find_measure(name)._replace(marks=marks), right_marks)
