import itertools
import random
import string
import threading

import pytest

from fcm_maps import Cancelled, InputError, Map, load_tiles
from fcm_maps.core.stop import Stop
from fcm_maps.play import buyers
from fcm_maps.play.routes import best_route, plan_order, rank_plans, rank_routes, read_order
from tests.support import custom_tiles, play_reference, reference
from tests.support.play_reference import BUYERS, all_hauls, check_route, count_drinks, entrances, write_tiles

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


def random_cases(seed, tmp_path, count, custom):
    """(map, its squares, an entrance)"""
    rng, grids, tiles = random.Random(seed), reference.GRIDS, None
    if custom:
        grids = custom_tiles.write_random_tiles(rng, tmp_path / "tiles.toml") | {
            n: grids[n] for n in "CGMPUY"
        }
        tiles = load_tiles(tmp_path / "tiles.toml")
    for _ in range(count):
        code = reference.deal(rng, rng.randint(2, 4), rng.randint(2, 4), grids, holes=rng.randrange(3))
        squares = reference.lay_out(code, grids)
        found = entrances(squares)
        for entrance in rng.sample(found, min(3, len(found))):
            yield Map.parse(code, tiles), squares, entrance


@pytest.mark.parametrize("custom", [False, True])
@pytest.mark.parametrize("buyer", BUYERS)
def test_routes_are_the_shortest_with_the_most_sources(buyer, custom, tmp_path):
    ranges = itertools.cycle([None, 0, 1, None, 4, 5 if custom else 7, None])
    for board, squares, entrance in random_cases(buyer, tmp_path, 60, custom):
        reach = next(ranges)
        route = best_route(board, entrance, buyer, range=reach)
        assert route.range == (BUYERS[buyer][0] if reach is None else reach)
        check_route(squares, route.to_dict())
        hauls = all_hauls(squares, entrance, buyer, route.range)
        assert (len(route.sources), -len(route.path)) == max((len(s), -n) for s, n in hauls.items()), board


def test_the_longest_range_is_exact():
    rng = random.Random(3)
    for buyer in ["cart"] * 6 + ["zeppelin"]:
        code = reference.deal(rng, 3, 4, "ACEGLMNOPQRSTUY")
        squares = reference.lay_out(code)
        entrance = rng.choice(entrances(squares))
        route = best_route(code, entrance, buyer, range=12)
        check_route(squares, route.to_dict())
        assert len(route.sources) == max(map(len, all_hauls(squares, entrance, buyer, 12)))


def test_routes_are_legal_and_exact_when_the_search_for_a_short_path_is_cut_off(tmp_path):
    truck = buyers.BUYERS["truck"]
    for board, squares, entrance in random_cases(5, tmp_path, 40, custom=True):
        route = buyers.RouteFinder(board, truck, Stop(), steps=3).best(truck, entrance)
        check_route(squares, route.to_dict())
        assert len(route.sources) == max(map(len, all_hauls(squares, entrance, "truck", 3)))


def test_more_sources_than_one_word_holds(tmp_path):
    names = ["q" + letter for letter in string.ascii_lowercase[:25]]
    grids = write_tiles(tmp_path / "t.toml", dict.fromkeys(names, "..#B. .S#L. ##### .B#.. .S#.."))
    code = "/".join("-".join(name + "0" for name in names[at : at + 5]) for at in range(0, 25, 5))
    board, squares = Map.parse(code, tmp_path / "t.toml"), reference.lay_out(code, grids)
    for buyer in BUYERS:
        route = best_route(board, (13, 13), buyer)
        check_route(squares, route.to_dict())
        assert len(route.sources) == max(map(len, all_hauls(squares, (13, 13), buyer, route.range)))
        check_route(squares, best_route(board, (13, 13), buyer, range=12).to_dict())
    assert len(best_route(board, (13, 13), "zeppelin", range=12).sources) == 5 * 13


@pytest.mark.parametrize(
    ("grids", "entrance", "reach", "sources"),
    [
        (["..#.. B.#.. ##+## ..#.. ..#.."], (3, 3), 2, 1),  # on two roads: either may be taken
        (["..#.. B.#.. ##+## ..#.. ..#.."], (4, 3), 2, 0),  # no turning at a bridge
        (["..... .B..S ##### ..... ....."], (1, 3), 2, 1),  # no stepping straight back
        (["..... .B..S ##### ##... ....."], (1, 3), 2, 2),  # but a loop turns a cart round
        (["..... ..... ##### ..... .....", "..... ..... B.... ..... ....."], (1, 1), 0, 1),  # across a border
        (["..... ..... ..... ..... .....", "..... .B... ##### ..... ....."], (2, 4), 1, 1),
        (["..... ..... ..... ..... .....", "..... .B... ##### ..... ....."], (2, 4), 0, 0),  # the first step
    ],
)
def test_the_rules_of_the_road(grids, entrance, reach, sources, tmp_path):
    named = dict(zip(["west", "east"], grids, strict=False))
    code = "-".join(f"{name}0" for name in named)
    squares = reference.lay_out(code, write_tiles(tmp_path / "t.toml", named))
    route = best_route(code, entrance, range=reach, tiles=tmp_path / "t.toml")
    check_route(squares, route.to_dict())
    assert len(route.sources) == sources


def test_the_milestone_adds_one_to_every_range():
    assert [best_route(CODE, "6,1", buyer, milestone=True).range for buyer in BUYERS] == [3, 4, 5]
    assert best_route(CODE, "6,1", range=12, milestone=True).range == 13


@pytest.mark.parametrize("buyer", BUYERS)
def test_the_errand_milestone_takes_one_more_drink_from_each_source(buyer):
    plain, more = (best_route(CODE, "6,1", buyer, errand_milestone=has) for has in (False, True))
    assert (more.sources, more.range) == (plain.sources, plain.range)
    assert sum(more.drinks.values()) == (BUYERS[buyer][1] + 1) * len(plain.sources) > 0
    assert plan_order(CODE, "6,1", more.drinks, buyer, errand_milestone=True).covered == more.drinks
    assert plan_order(CODE, "6,1", more.drinks, buyer).covered != more.drinks


def test_ranking_lists_every_entrance_best_first():
    ranked = rank_routes(CODE, "truck")
    assert sorted(route.entrance for route in ranked) == entrances(reference.lay_out(CODE))
    assert all(route == best_route(CODE, route.entrance, "truck") for route in ranked)
    counts = [len(route.sources) for route in ranked]
    assert counts == sorted(counts, reverse=True)
    plans = rank_plans(CODE, "4 beer 2 soda", "cart,cart")
    assert plans[0] == plan_order(CODE, plans[0].entrance, "4 beer 2 soda", "cart,cart")
    covered = [sum(plan.covered.values()) for plan in plans]
    assert len(plans) == len(ranked)
    assert covered == sorted(covered, reverse=True)


@pytest.mark.parametrize("custom", [False, True])
def test_orders_cover_as_much_as_any_choice_of_routes(custom, tmp_path):
    rng = random.Random(8)
    for board, squares, entrance in random_cases(9, tmp_path, 40, custom):
        order = {"beer": rng.randint(1, 12), "soda": rng.randrange(9), "lemonade": rng.randrange(9)}
        team = rng.choices(list(BUYERS), [3, 2, 1], k=rng.randint(1, 3))

        def covered(loads, order=order):
            return {drink: min(count, sum(load[drink] for load in loads)) for drink, count in order.items()}

        plan = plan_order(board, entrance, order, team)
        assert [route.buyer for route in plan.routes] == team
        for route in plan.routes:
            check_route(squares, route.to_dict())
        assert dict(plan.covered) == covered([route.drinks for route in plan.routes])
        choices = []
        for buyer in team:
            hauls = play_reference.all_hauls(squares, entrance, buyer, BUYERS[buyer][0])
            choices.append(map(dict, {tuple(count_drinks(squares, haul, buyer).items()) for haul in hauls}))
        best = max(sum(covered(loads).values()) for loads in itertools.product(*choices))
        assert sum(plan.covered.values()) == best


@pytest.mark.parametrize(
    "order",
    ["beer=4,soda=2", "4 beer and 2 soda", "4 Beers, 2 sodas", "soda:2 beer:4", {"beer": 4, "soda": 2}],
)
def test_orders_are_read_as_people_write_them(order):
    assert dict(read_order(order)) == {"beer": 4, "soda": 2, "lemonade": 0}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: best_route(CODE, (7, 1)), "7,1 can be no restaurant's entrance: it is a road"),
        (lambda: best_route(CODE, (1, 1)), "it is a house"),
        (lambda: best_route("A0-B0", (0, 0), "zeppelin"), "touches no road"),
        (lambda: best_route(CODE, (3, 6)), "no 2×2 block"),
        (lambda: best_route("A0-./B0-C0", (1, 6)), "in a hole"),
        (lambda: best_route(CODE, (-1, 3)), "-1,3 is off the board"),
        (lambda: best_route(CODE, (1.0, 3)), "row and column"),
        (lambda: best_route(CODE, "6"), "row and column"),
        (lambda: best_route(CODE, (6, 1), "zepelin"), "did you mean zeppelin"),
        (lambda: best_route(CODE, (6, 1), range=13), "from 0 to 12"),
        (lambda: plan_order(CODE, (6, 1), "4 bear"), "did you mean beer"),
        (lambda: plan_order(CODE, (6, 1), "beer"), "not an order"),
        (lambda: plan_order(CODE, (6, 1), {"beer": 0}), "empty"),
        (lambda: plan_order(CODE, (6, 1), {"beer": 61}), "from 0 to 60"),
        (lambda: plan_order(CODE, (6, 1), "1 beer", []), "1 to 12 buyers"),
        (lambda: plan_order(CODE, (6, 1), "1 beer", ["cart"] * 13), "1 to 12 buyers"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_a_search_can_be_cancelled():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        rank_routes(CODE, cancel=cancel)
