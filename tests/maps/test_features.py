import random

import pytest

from fcm_maps import Map, load_tiles, rules_for, score
from fcm_maps.maps.features import features
from fcm_maps.rules.measures import MEASURES
from fcm_maps.scoring.places import rule_places
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles
from tests.support.play_reference import crosses, road_distances

SHAPES = [(1, 1), (1, 6), (6, 1), (2, 3), (3, 3), (4, 4), (4, 6), (6, 4), (5, 5)]


def as_set(groups):
    return {frozenset(group) for group in groups}


def assert_surveyed(code, tiles=None, grids=reference.GRIDS):
    board, squares = Map.parse(code, tiles), reference.lay_out(code, grids)
    found, measured = features(board), reference.measure(code, grids)
    assert as_set(house.squares for house in found.houses) == as_set(reference.find_houses(squares))
    drinks = {(at,): reference.DRINKS[symbol] for at, symbol in squares.items() if symbol in reference.DRINKS}
    assert {drink.squares: drink.kind for drink in found.drinks} == drinks
    assert as_set(area.squares for area in found.neighborhoods) == as_set(
        reference.find_neighborhoods(squares)
    )
    lanes = [
        [(*at, "#") for at in roads.squares if squares[at] == "#"]
        + [(*at, "|") for at in roads.upright if squares[at] == "+"]
        + [(*at, "-") for at in roads.level if squares[at] == "+"]
        for roads in found.road_systems
    ]
    assert as_set(lanes) == as_set(reference.find_road_systems(squares))

    scored = score(board, 4)
    areas = [(area.spaces, area.empty, len(area.houses)) for area in found.neighborhoods]
    systems = [(roads.routes, len(roads.houses), len(roads.drinks)) for roads in found.road_systems]
    assert areas == measured["neighborhoods"] == [part[:3] for part in scored.neighborhoods]
    assert systems == measured["road_systems"] == [part[:3] for part in scored.road_systems]


@pytest.mark.parametrize(("rows", "columns"), SHAPES)
def test_the_flood_fill_finds_the_reference_squares_in_score_order(rows, columns):
    rng = random.Random(rows * 10 + columns)
    for _ in range(30):
        holes = rng.randrange(rows * columns // 3 + 1)
        assert_surveyed(reference.deal(rng, rows, columns, reference.OFFICIAL, holes))


@pytest.mark.parametrize("seed", range(4))
def test_custom_tiles(seed, tmp_path):
    rng = random.Random(seed)
    grids = write_random_tiles(rng, tmp_path / "tiles.toml")
    tiles = load_tiles(tmp_path / "tiles.toml")
    for _ in range(25):
        assert_surveyed(reference.deal(rng, 3, 4, grids, rng.randrange(3)), tiles, grids)


@pytest.mark.parametrize("players", range(2, 6))
def test_rule_places_agree_with_the_reference_and_the_score(players):
    rng, published = random.Random(players), reference.published(players)
    for _ in range(40):
        changes = {
            rule.name: f"{rng.randrange(3)}..{rng.randrange(3, 40)}" for rule in rng.sample(MEASURES[:14], 3)
        }
        code = reference.deal(rng, *reference.BOARDS[players])
        places = rule_places(Map.parse(code), rules_for(players, rules=changes), MEASURES[:14])
        values = reference.rule_values(reference.measure(code), published["sizes"])
        assert {place.rule.name: list(place.values) for place in places} == values
        broken = [(place.rule.name, float(place.value)) for place in places if not place.holds]
        assert broken == [violation[:2] for violation in score(code, rules=changes).violations]


def test_a_broken_rule_points_at_the_parts_that_break_it():
    code = "K3-C0-D2-E1/G2-N0-M1-J0/R3-F2-O1-P0/A0-B1-S2-H3"
    squares = reference.lay_out(code)
    houses = reference.find_houses(squares)
    crowded = [hood for hood in reference.find_neighborhoods(squares) if sum(h <= hood for h in houses) > 1]
    places = {place.rule.name: place for place in rule_places(Map.parse(code), rules_for(4))}
    assert len(crowded) == 2
    assert as_set(places["house_share_per_neighborhood"].parts) == as_set(crowded)
    assert as_set(places["houses"].parts) == as_set(houses)
    assert {squares[at] for at in places["drinks_of_each_type"].squares} == {"L"}


def test_features_say_which_is_on_which():
    code = "X0-C0-D2/G2-N0-M1/W3-F2-O1"
    found, squares = features(code), reference.lay_out(code)
    roadsides = [
        {near for node in s for near in reference.touching(node)}
        for s in reference.find_road_systems(squares)
    ]
    for site in (*found.houses, *found.drinks):
        assert len(found.road_systems_of(site)) == sum(bool(side & set(site.squares)) for side in roadsides)
        assert set(found.neighborhood_of(site).squares) in reference.find_neighborhoods(squares)
        assert set(site.squares) <= set(found.neighborhood_of(site).squares)
    assert [house.label for house in found.houses if house.apartment] == ["π"]


@pytest.mark.parametrize("shape", SHAPES)
def test_distances_are_the_borders_that_the_plain_walker_crosses(shape):
    code = reference.deal(random.Random(str(shape)), *shape, reference.OFFICIAL, holes=shape[0] // 3)
    squares, found = reference.lay_out(code), features(code)
    sites = (*found.houses, *found.drinks)
    for one in sites:
        roads = [each for square in one.squares for each in road_distances(squares, square).items()]
        for other in sites:
            ends = [(at, near) for at in other.squares for near in reference.touching(at)]
            crossed = [borders + crosses(*end) for road, borders in roads for end in ends if road == end[1]]
            assert found.distance(one, other) == (0 if one == other else min(crossed, default=None))
