import csv
import json
import random

import numpy as np
import pytest

from fcm_maps import Map, load_tiles, rules_for, score
from fcm_maps.formats.write import Records
from fcm_maps.maps.map import to_obg
from fcm_maps.scoring.results import CSV_COLUMNS
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles


def dealt(rows, columns, names=reference.OFFICIAL, tiles=None):
    rng = random.Random(rows * columns)
    holes = [0] * 40 + [1, 2, rows * columns - 1, rows * columns]
    boards = [Map.parse(reference.deal(rng, rows, columns, names, count), tiles) for count in holes]
    return boards, np.array([board.cells for board in boards], np.int16)


@pytest.mark.parametrize("players", [2, 5])
def test_csv_rows_match_the_plain_scorer(players):
    boards, maps = dealt(*reference.BOARDS[players])
    published = reference.published(players)
    lines = (
        Records(maps, boards[0].columns, load_tiles(), rules_for(players)).csv_lines().decode().splitlines()
    )
    for board, row in zip(boards, csv.DictReader(lines, CSV_COLUMNS), strict=True):
        measured = reference.measure(str(board))
        values = reference.rule_values(measured, published["sizes"])
        broken = reference.violations(measured, published["rules"], published["sizes"])
        counts = {name: max(values.get(name.removeprefix("max_")) or [0]) for name in CSV_COLUMNS[3:-1]}
        assert row == {
            "code": str(board),
            "players": str(players),
            "balanced": "false" if broken else "true",
            **{name: str(count) for name, count in (counts | measured["drinks"]).items()},
            "violations": " ".join(broken),
        }


@pytest.mark.parametrize("custom", [False, True])
def test_json_lines_are_the_scores_of_the_api(custom, tmp_path):
    path = tmp_path / "tiles.toml"
    names = [*reference.OFFICIAL, *write_random_tiles(random.Random(1), path)] if custom else reference.BASE
    tiles = load_tiles(path if custom else None)
    boards, maps = dealt(4, 4, names, tiles)
    rules = rules_for(4, rules={"drink_share_per_road_system": "10..60.5"})
    stated = {"rules": {"drink_share_per_road_system": "10..60.5"}}
    expected = [json.dumps(score(board, rules=rules).to_dict() | stated) for board in boards]
    assert Records(maps, 4, tiles, rules).json_lines().decode().splitlines() == expected
    assert list(map(json.dumps, Records(maps, 4, tiles, rules).objects())) == expected
    assert Records(maps[-1:], 4, tiles, rules).json_lines().decode().splitlines() == expected[-1:]


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (4, 5), (5, 4), (6, 4)])
def test_obg_lines_are_each_maps_list(rows, columns):
    boards, maps = dealt(rows, columns)
    assert Records(maps, columns, load_tiles(), rules_for(2)).obg_lines().decode().splitlines() == [
        to_obg(board) for board in boards
    ]
