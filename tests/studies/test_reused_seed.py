"""Using a seed again, with its own maps to avoid, is ordinary."""

import pytest

import fcm_maps

SEARCHES = {
    "deck": lambda **options: [
        each for pile in fcm_maps.make_deck(2, 10, **options).piles for each in pile.maps
    ],
    "series": lambda **options: fcm_maps.make_series(2, 20, differ=1, **options).maps,
    "generate": lambda **options: list(fcm_maps.generate(2, 20, differ=1, tries=100, **options)),
    "best": lambda **options: [
        each.map
        for each in fcm_maps.best(2, 20, maximize=lambda _: 0, effort=0.01, differ=1, tries=100, **options)
    ],
}


@pytest.fixture(scope="module")
def old():
    return list(fcm_maps.generate(2, 5000, seed=1))


@pytest.mark.parametrize("name", SEARCHES)
def test_it_finds_all_that_was_asked_for(old, name):
    found = SEARCHES[name](seed=1, avoid=old)
    assert len(found) == 20
    assert not set(found) & set(old)
