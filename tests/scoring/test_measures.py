"""Every measure in the table, against its twin in the reference."""

import random
from pkgutil import resolve_name

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.ranges import Range
from fcm_maps.rules.measures import MEASURE_INDEX, MEASURES, Plugged
from fcm_maps.scoring.evaluate import breaks
from fcm_maps.scoring.places import rule_places
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles

SIZES = reference.published(2)["sizes"]
CHEAP = [measure for measure in MEASURES if measure.cost < 10]  # tests/play judges those of the draft
NAMES = [measure.name for measure in CHEAP]


def twins(code, grids=reference.GRIDS):
    return reference.rule_values(reference.measure(code, grids), SIZES, NAMES)


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
def test_every_part_of_a_declaration_exists(measure):
    named = [
        measure.model,
        measure.bounds,
        measure.marks,
        *(measure.kernel[:2] if isinstance(measure.kernel, Plugged) else ()),
    ]
    assert all(resolve_name(name) for name in named if isinstance(name, str))
    assert measure not in CHEAP or measure.name in twins("A0")


@pytest.mark.parametrize("seed", range(6))
def test_values_agree_with_the_reference(seed, tmp_path):
    rng = random.Random(seed)
    grids = reference.GRIDS | write_random_tiles(rng, tmp_path / "tiles.toml", 8)
    tiles = fcm_maps.load_tiles(tmp_path / "tiles.toml")
    for rows, columns in (1, 1), (1, 6), (3, 3), (6, 4), (4, 6), (5, 5), (2, 3):
        names = grids if seed % 2 else reference.OFFICIAL
        code = reference.deal(rng, rows, columns, names, holes=rng.randrange(min(rows * columns, 5)))
        expected = twins(code, grids)
        for place in rule_places(fcm_maps.Map.parse(code, tiles), fcm_maps.rules_for(2), CHEAP):
            name = place.rule.name
            assert sorted(place.values) == sorted(expected[name]), (code, name)


@pytest.mark.parametrize("name", NAMES)
def test_a_rule_on_any_measure_is_kept_by_the_search_and_judged_rightly(name):
    """The rule is as tight as the median deal allows, so it must reject some."""
    rng = random.Random(name)
    deals = [reference.deal(rng, 3, 3, reference.OFFICIAL[:25]) for _ in range(21)]
    values = [reference.rule_values(reference.measure(code), SIZES, [name])[name] for code in deals]
    highest = sorted(max(each) for each in values)
    limits = Range(high=highest[10]) if highest[10] < highest[-1] else Range(low=highest[10])
    options = {
        "preset": "random",
        "ketchup": True,
        "rules": fcm_maps.rules_for(2, preset="random", rules={name: limits}),
    }

    scores = fcm_maps.score_many([fcm_maps.Map.parse(code).cells for code in deals], **options)
    broken = [not all(value in limits for value in each) for each in values]
    assert 0 < sum(broken) < len(deals)
    assert breaks(scores, name).tolist() == broken == (~scores.balanced).tolist()
    assert scores.broken.tolist() == (np.array(broken) << min(MEASURE_INDEX[name], 15)).tolist()

    for board in list(fcm_maps.generate(2, 600, seed=1, **options))[::20]:
        found = reference.rule_values(reference.measure(str(board)), SIZES, [name])[name]
        assert all(value in limits for value in found), board
