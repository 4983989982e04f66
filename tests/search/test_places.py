"""Kinds of tile, places on the board, distances and `only`, against brute force."""

import json
import random
from functools import cache
from itertools import combinations, permutations, product

import pytest

import fcm_maps
from fcm_maps import InputError, NotEnoughMaps, generate
from fcm_maps.problem.problem import make_problem
from tests.search.listings import tiles_of
from tests.support import reference, serving

ENGINES = ["auto", "cpsat", "anneal"]
BOARD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


def having(symbols, names=reference.BASE):
    return {name for name in names if set(symbols) & set("".join(reference.GRIDS[name]))}


BEER, SODA, GARDENS = having("B"), having("S"), having("G", "UVWXY")


def spots(code, names):
    return [(r, c) for r, row in enumerate(tiles_of(code)) for c, name in enumerate(row) if name in names]


def nearest(code, names):
    pairs = combinations(spots(code, names), 2)
    return min((abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairs), default=99)


def codes(*arguments, **options):
    return [str(board) for board in generate(*arguments, **{"seed": 1} | options)]


def names_of(problem, tiles):
    return {problem.tiles[tile].name for tile in tiles}


@pytest.mark.parametrize(
    ("kind", "symbols"),
    {"houses": "HGA", "gardens": "G", "apartments": "A", "drinks": "BSL", "Beer": "B", "soda": "S"}.items(),
)
def test_a_kind_is_the_tiles_of_the_pool_that_have_one(kind, symbols):
    problem = make_problem(6, {"include": kind})
    assert names_of(problem, problem.include) == having(symbols, [*reference.BASE, *"UVWXY"])
    assert problem.pool == make_problem(6, {}).pool


def test_a_kind_follows_the_pool():
    def among(**options):
        problem = make_problem(2, {"among": "beer=1..", **options})
        return names_of(problem, next(each for each in problem.others if each.kind == "among").tiles)

    first, second, *_ = sorted(BEER)
    assert among() == BEER
    assert among(exclude=first) == BEER - {first}
    assert among(only=[first, second, "houses"]) == {first, second} | BEER & having("H")
    assert make_problem(2, {"include": "X", "apart": "apartments"}).others[-1].tiles == {23}


def test_a_custom_tile_of_a_kinds_name_wins(tmp_path):
    (path := tmp_path / "own.toml").write_text(
        '[tiles.Beer]\ngrid = [".....",".....","#####",".....","....."]'
    )
    problem = make_problem(2, {"include": "beer", "tiles": path})
    assert names_of(problem, problem.include) == {"Beer"}


@pytest.mark.parametrize(
    ("places", "picture"),
    {
        "rim": "##### #...# #...# #####",
        "center": "..... .###. .###. .....",
        "corners": "#...# ..... ..... #...#",
        "top": "##### ##### ..... .....",
        "right": "...## ...## ...## ...##",
        "Bottom Left, R1C3": "..#.. ..... ##... ##...",
    }.items(),
)
def test_the_cells_of_a_place(places, picture):
    (condition,) = make_problem(5, {"among": {f"A@{places}": 1}}).others
    assert condition.cells == {cell for cell, sign in enumerate(picture.replace(" ", "")) if sign == "#"}


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_keeps_places_and_distances(engine):
    only = sorted(set(reference.BASE) - {"C", "Q"} | {"U"})
    wishes = {"among": {"beer@top-left,r3c4": 0, "18@centre": 1}, "apart": ["soda", "A,B,D=3"], "only": only}
    (eighteen,) = (entry.name for entry in fcm_maps.list_tiles(18))
    found = codes(3, 3 if engine == "cpsat" else 2000, engine=engine, **wishes)
    for code in found:
        assert not {(0, 0), (0, 1), (2, 3)} & set(spots(code, having("B", only)))
        assert spots(code, eighteen) in ([(1, 1)], [(1, 2)])
        assert nearest(code, having("S", only)) >= 2
        assert nearest(code, "ABD") >= 3
        assert len(spots(code, only)) == 12
    assert all(reference.is_balanced(code, 3) for code in found[::100])
    assert len(set(map(reference.identity, found))) == len(found)


@cache
def all_boards(rows, columns, names):
    """Every way to lay these tiles, each way up, with its identity."""
    boards = {}
    for order in permutations(names, rows * columns):
        for turns in product(range(4), repeat=len(order)):
            words = [f"{name}{turn}" for name, turn in zip(order, turns, strict=True)]
            code = "/".join("-".join(words[row * columns : (row + 1) * columns]) for row in range(rows))
            boards[code] = reference.identity(code)
    return boards


# Some maps meet these one way up, and some two ways or more. X looks the same when it is turned.
SMALL = [
    (2, 2, "ABCX", {"among": "A,B@top=1"}, lambda code: sum(r == 0 for r, _ in spots(code, "AB")) == 1),
    (2, 2, "ABCX", {"among": "A,X@r1c2=0"}, lambda code: (0, 1) not in spots(code, "AX")),
    (
        2,
        2,
        "ABCX",
        {"among": "A,B,C@left=2", "apart": "A,X"},
        lambda code: spots(code, "X")[0][1] == 1 and nearest(code, "AX") == 2,
    ),
    (1, 3, "ABCX", {"among": "A,B@left=1"}, lambda code: (0, 0) in spots(code, "AB")),
]


@pytest.mark.parametrize(("rows", "columns", "names", "wishes", "holds"), SMALL)
def test_no_map_comes_twice_and_none_is_missed(rows, columns, names, wishes, holds):
    expected = {identity for code, identity in all_boards(rows, columns, names).items() if holds(code)}
    layout = "/".join(["-".join("_" * columns)] * rows)
    options = {"layout": layout, "preset": "random", "only": list(names), **wishes}
    for engine in ("auto", "cpsat") if rows == 1 else ("auto",):
        found = codes(2, None, engine=engine, **options)
        assert all(map(holds, found))
        assert sorted(map(reference.identity, found)) == sorted(expected)
    counted = fcm_maps.count(2, **options)
    assert (counted.maps, counted.exact) == (len(expected), True)


def test_an_estimate_counts_a_map_once_if_any_turning_fits():
    """Every map with A on a corner can be turned to have it on the first one."""
    options = {"preset": "intro", "include": "A", "seed": 1, "error": 5}
    first, any_of = (fcm_maps.count(2, among=f"A@{at}=1", **options) for at in ("r1c1", "corners"))
    top = fcm_maps.count(2, among="A@r1c1,r1c3=1", **options)
    assert not first.exact
    assert first.maps == pytest.approx(any_of.maps, rel=0.1) == top.maps
    assert first.one_in == pytest.approx(4 * any_of.one_in, rel=0.1)


def planted(seed):
    """A player count, and tight conditions that some balanced map meets."""
    rng = random.Random(seed)
    players = rng.choice([2, 3, 4, 5])
    (code,) = codes(players, seed=seed)
    grid, wishes = tiles_of(code), {"among": [], "apart": []}
    cells = list(product(range(len(grid)), range(len(grid[0]))))
    for kind, symbols in rng.sample([("beer", "B"), ("soda", "S"), ("houses", "H"), ("drinks", "BSL")], 3):
        chosen = rng.sample(cells, rng.randint(1, 6))
        places = ",".join(f"r{row + 1}c{column + 1}" for row, column in chosen)
        wishes["among"].append(f"{kind}@{places}={len(set(chosen) & set(spots(code, having(symbols))))}")
    names = rng.sample([name for row in grid for name in row], 3)
    wishes["apart"] = [f"{','.join(names)}={nearest(code, names)}", f"beer={min(nearest(code, BEER), 9)}"]
    return players, wishes


@pytest.mark.parametrize("seed", range(6))
def test_conditions_that_a_map_meets_are_never_refuted(seed):
    players, wishes = planted(seed)
    (code,) = codes(players, **wishes)
    assert reference.is_balanced(code, players)
    assert nearest(code, BEER) >= int(wishes["apart"][1][-1])


def test_best_equals_brute_force():
    layout, wishes = "K3-_-D2/G2-N0-M1/R3-F2-_", {"among": "houses@r1c2=0", "apart": "drinks,houses=1"}
    fitting = [code for code in reference.completions(layout) if (0, 1) not in spots(code, having("H"))]
    most = max(reference.measure(code)["houses"] for code in fitting[::16])  # one turning of each pair
    (found,) = fcm_maps.best(layout=layout, maximize="houses", preset="random", seed=1, **wishes)
    assert (found.value, found.proved) == (most, True)
    assert str(found.map) in fitting


def test_repair_judges_a_map_as_it_is_written():
    assert not fcm_maps.repair(BOARD, among="K@top-left=1").changed
    moved = fcm_maps.repair(BOARD, among="K@bottom-right=1", preset="random")
    assert (spots(str(moved.map), "K"), len(moved.changed), moved.proved) == ([(2, 2)], 2, True)


def test_repair_takes_kinds_and_only():
    only = sorted(set(reference.BASE) - {"N"})
    found = str(fcm_maps.repair(BOARD, only=only, keep="beer", preset="intro").map)
    assert len(spots(found, only)) == 9
    assert set(spots(BOARD, BEER - {"N"})) <= set(spots(found, BEER))
    apartment = BOARD.replace("N0", "X0")  # not dealt, but on the map
    assert "X" not in str(fcm_maps.repair(apartment, exclude="apartments", preset="random").map)


def test_a_series_keeps_them(tmp_path):
    wishes = {"among": "beer@top=0", "apart": "soda=3", "only": "houses,drinks", "preset": "intro"}
    fcm_maps.make_series(2, 2, seed=1, measure="houses", **wishes).save(tmp_path / "league.json")
    assert json.loads((tmp_path / "league.json").read_text())["format"] > 1
    for code in map(str, fcm_maps.Series.load(tmp_path / "league.json").extend(4).maps):
        assert all(row > 0 for row, _ in spots(code, BEER))
        assert nearest(code, SODA) >= 3
        assert len(spots(code, having("HBSL"))) == 9


def test_a_deck_keeps_them():
    deck = fcm_maps.make_deck(2, 3, seed=1, ketchup=True, among="gardens@rim=0", apart="A,B,C=3")
    for code in map(str, deck.piles[0].maps):
        assert spots(code, GARDENS) in ([], [(1, 1)])
        assert nearest(code, "ABC") >= 3


@pytest.mark.parametrize(
    ("wishes", "conflict"),
    [
        ({"among": ["A,B@centre=2", "C@rim=1"]}, {"among A,B@centre=2"}),
        (
            {"among": ["A@r1c1=1", "B@top=1", "C=1"], "apart": "B,A=3"},
            {"among A@r1c1=1", "among B@top=1", "apart A,B=3"},
        ),
        ({"only": "A,B,C", "apart": "A,B"}, {"only A,B,C"}),
        ({"layout": "_-_/_-_", "only": "A,B,C,D", "apart": "A,B=3"}, {"only A,B,C,D", "apart A,B=3"}),
    ],
)
def test_they_take_part_in_conflicts(wishes, conflict):
    with pytest.raises(NotEnoughMaps) as ending:
        codes(2, preset="random", **wishes)
    assert set(map(str, ending.value.conflict.conditions)) == conflict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"apart": "bear"}, "did you mean beer.*houses, gardens, apartments, drinks, beer, soda, lemonade"),
        ({"exclude": "wine"}, "unknown tile 'wine'.*the kinds are houses"),
        ({"include": "apartments"}, "no tile of the pool has apartments; the tiles that do are X,Y"),
        ({"among": "A@middle=1"}, "unknown place 'middle'.*rim, centre, corners, top.*r2c3"),
        ({"among": "A@=1"}, "unknown place ''"),
        ({"among": "A@r4c1=1"}, "r4c1 is outside the board, whose cells are r1c1 to r3c3"),
        ({"among": "A@r0c1=1"}, "outside the board"),
        ({"among": "A@centre=1", "layout": "_-_/_-_"}, "centre is outside the board"),
        ({"among": "A@centre"}, "is not TILES=RANGE"),
        ({"apart": "A,B=0"}, "steps must be a whole number"),
        ({"apart": "A,B=..3"}, "steps must be a whole number"),
        ({"together": "A,beer"}, "no kind"),
        ({"only": "A,B", "include": "C"}, "include C contradicts only A,B"),
        ({"only": "A,B", "among": "C@top=1"}, "only A,B contradicts among C@top=1"),
        ({"only": "A,B", "together": "A,C"}, "only A,B contradicts together A,C"),
        ({"only": "A,B", "layout": "K-_"}, "tile K is both left out by only A,B and in the layout"),
    ],
)
def test_mistakes_are_refused_with_the_right_words(options, message):
    with pytest.raises(InputError, match=message):
        generate(2, **options)


def test_a_kind_of_one_tile_is_always_apart():
    assert "X" in codes(2, include="X", apart="apartments=9", preset="random")[0]


def test_the_command_line_takes_them(cli):
    words = (
        "generate -p 2 --seed 1 --only houses --only drinks --apart beer --apart soda=3 --among beer@top=0"
    )
    wishes = {"only": "houses,drinks", "apart": {"beer": 2, "soda": 3}, "among": {"beer@top": 0}}
    assert cli(*words.split()).stdout.split() == codes(2, **wishes)


def test_the_json_api_takes_them():
    wishes = {"only": ["houses", "drinks"], "apart": ["beer=3"], "among": {"soda@top": "0"}}
    wishes |= {"preset": "intro,lively", "seed": "winter open"}
    with serving.server_thread() as api:
        answer = serving.ask(api, "generate", players=2, **wishes)
        refusal = serving.error_of(api.post("generate", json={"players": 2, "among": {"A@mid": 1}}), 422)
    assert [(each["code"], each["preset"]) for each in answer["maps"]] == [
        (*codes(2, **wishes), "intro,lively")
    ]
    assert "the places are rim, centre" in refusal["message"]
