import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fcm_maps
from fcm_maps.rules.measures import MEASURES
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles

SCORED = [
    json.loads(line) for line in (Path(__file__).parent.parent / "data/scored.jsonl").read_text().splitlines()
]


def measured(score):
    return {
        "houses": score.houses,
        "drinks": dict(score.drinks),
        "neighborhoods": [hood[:3] for hood in score.neighborhoods],
        "road_systems": [system[:3] for system in score.road_systems],
    }


def test_known_maps_score_as_written():
    assert len(SCORED) == 240
    for expected in SCORED:
        found = fcm_maps.score(expected["code"]).to_dict()
        found["violations"] = [{"rule": violation["rule"]} for violation in found["violations"]]
        assert found == expected


def test_the_reference_scorer_agrees_with_the_known_maps():
    for expected in SCORED:
        rules = reference.published(expected["players"])
        broken = reference.violations(reference.measure(expected["code"]), rules["rules"], rules["sizes"])
        assert list(broken) == [violation["rule"] for violation in expected["violations"]]


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_kernels_agree_with_the_reference(players):
    rng, rules = random.Random(players), reference.published(players)
    for _ in range(600):
        code = reference.deal(
            rng, *reference.BOARDS[players], rng.choice([reference.BASE, reference.OFFICIAL])
        )
        score, expected = fcm_maps.score(code), reference.measure(code)
        assert measured(score) == expected, code
        broken = reference.violations(expected, rules["rules"], rules["sizes"])
        assert [(v.rule, v.value) for v in score.violations] == [(n, float(v)) for n, v in broken.items()]


@pytest.mark.parametrize("seed", range(6))
def test_kernels_agree_on_any_board_with_holes_and_custom_tiles(seed, tmp_path):
    rng = random.Random(seed)
    grids = reference.GRIDS | write_random_tiles(rng, tmp_path / "tiles.toml")
    tiles = fcm_maps.load_tiles(tmp_path / "tiles.toml")
    shapes = [(r, c) for r in range(1, 7) for c in range(1, 7) if r * c <= 25]
    for rows, columns in shapes * 5:
        holes = rng.choice([0, 0, rng.randrange(rows * columns + 1)])
        code = reference.deal(rng, rows, columns, list(grids)[rng.choice([0, 17]) :], holes)
        assert measured(fcm_maps.score(code, 4, tiles=tiles)) == reference.measure(code, grids), code


def test_turning_the_board_changes_no_measure():
    rng = random.Random(1)
    for _ in range(300):
        board = fcm_maps.Map.parse(
            reference.deal(rng, *reference.BOARDS[rng.randrange(2, 6)], reference.OFFICIAL)
        )
        assert str(board.turned()) == reference.turn_code(str(board))
        scores = [fcm_maps.score(board.turned(quarters)).to_dict() | {"code": ""} for quarters in range(4)]
        assert scores == scores[:1] * 4


def test_a_violation_says_by_how_much():
    score = fcm_maps.score(
        "K3-C0-D2/G2-N0-M1/R3-F2-O1", preset="random", rules={"houses": "8..", "drinks": 5}
    )
    assert [(*violation, violation.miss) for violation in score.violations] == [("houses", 5, "8..", 3)]


def test_random_deals_reproduce_the_articles_counts():
    rng, deals = random.Random(7), 5000
    counts = Counter()
    for _ in range(deals):
        score = fcm_maps.score(reference.deal(rng, 3, 3))
        counts["6 drinks"] += sum(score.drinks.values()) == 6
        counts["11 neighborhoods"] += len(score.neighborhoods) == 11
        counts["2 systems"] += len(score.road_systems) == 2
        counts["4 spaces"] += sum(hood.spaces == 4 for hood in score.neighborhoods)
        counts["4 empty"] += sum(hood.empty == 4 for hood in score.neighborhoods)
        counts["medium neighborhoods"] += sum(hood.size == "medium" for hood in score.neighborhoods)
        counts["1 route"] += sum(system.routes == 1 for system in score.road_systems)
        counts["medium systems"] += sum(system.size == "medium" for system in score.road_systems)
    per_2000 = [464, 523, 843, 8141, 6575, 10057, 1131, 2109]
    for (name, count), expected in zip(counts.items(), per_2000, strict=True):
        assert abs(count * 2000 / deals - expected) < 3 * expected**0.5, name


def test_score_many_matches_score():
    boards = [fcm_maps.Map.parse(line["code"]) for line in SCORED if line["players"] == 3]
    flat = np.array([board.cells for board in boards])
    for maps in (flat, flat.reshape(-1, 3, 4).astype(np.uint8), np.asfortranarray(flat)):
        for board, row in zip(boards, fcm_maps.score_many(maps), strict=True):
            score = fcm_maps.score(board)
            assert (row.balanced, row.houses, row.soda) == (score.balanced, score.houses, score.drinks.soda)
            assert row.max_drinks_per_road_system == max(system.drinks for system in score.road_systems)
            broken = [rule.name for bit, rule in enumerate(MEASURES) if row.broken >> bit & 1]
            assert broken == [violation.rule for violation in score.violations]
    assert len(fcm_maps.score_many(np.empty((0, 4, 4), int))) == 0


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ([[[0, 4, 1]]], "map 0, row 1, column 3: tile A is used twice"),
        ([[[0, 4]], [[8, 104]]], "map 1, row 1, column 2: 104 is no oriented tile"),
        ([[[0, 65540]]], "65540 is no oriented tile"),
        ([[[0, -2]]], "-2 is no oriented tile"),
        ([[[0.5]]], "array of integers"),
        ([0, 4], "not one of shape"),
        (np.zeros((1, 6, 6), int), "limit is 6×4 or 5×5"),
    ],
)
def test_score_many_refuses_bad_arrays(maps, message):
    with pytest.raises(fcm_maps.InputError, match=message):
        fcm_maps.score_many(maps, 2)
