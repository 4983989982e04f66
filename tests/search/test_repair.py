"""`repair` against brute force, and its steps against a plain table."""

import itertools
import json
import random
import threading
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from fcm_maps import Cancelled, InputError, LimitReached, Map, NotEnoughMaps, generate, rules_for, score_many
from fcm_maps.core.stop import Stop
from fcm_maps.play.fair import read_band, with_fair_starts
from fcm_maps.play.forecast import Seats
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import budgets
from fcm_maps.search.budgets import Budget
from fcm_maps.search.repair import Bounds, repair, tighten
from tests.support import reference
from tests.support.solving import Solver

UNBALANCED = "A0-B0-C0/D0-E0-F0/G0-H0-I0"


def words_of(code):
    return str(code).replace("/", "-").split("-")


def cost(before, after):
    """Changed cells, those with another tile, and those with a spare."""
    pairs = [(old, new) for old, new in zip(words_of(before), words_of(after), strict=True) if old != new]
    return len(pairs), sum(o[0] != n[0] for o, n in pairs), sum(n[0] not in before for _, n in pairs)


def after_steps(code, steps):
    table = [row.split("-") for row in code.split("/")]
    for step in steps:
        (row, column), (other_row, other_column) = step.cells[0], step.cells[-1]
        here = table[row][column]
        assert here[0] == step.tiles[0]
        assert f"{here[0]} (row {row + 1}, column {column + 1})" in str(step)
        if step.action == "swap":
            table[row][column], table[other_row][other_column] = table[other_row][other_column], here
        elif step.action == "replace":
            assert step.tiles[1] not in str(table)
            table[row][column] = f"{step.tiles[1]}{step.turns}"
        else:
            table[row][column] = f"{here[0]}{(int(here[1]) + step.turns) % 4}"
    return "/".join(map("-".join, table))


@cache
def brute_force(code):
    """The least cost of a balanced map within two changes, by trying every tile in every pair of cells."""
    board = Map.parse(code)
    maps = []
    for pair in itertools.combinations(range(len(board.cells)), 2):
        taken = {cell // 4 for at, cell in enumerate(board.cells) if at not in pair}
        free = [cell for cell in range(80) if cell // 4 not in taken]
        fillings = [(one, two) for one in free for two in free if one // 4 != two // 4]
        maps.append(np.tile(board.cells, (len(fillings), 1)))
        maps[-1][:, pair] = fillings
    maps = np.concatenate(maps)
    balanced = maps[score_many(maps).balanced].tolist()
    return min(cost(code, Map(board.columns, tuple(cells), board.tiles)) for cells in balanced)


@cache
def spoiled(players, changes, seed):
    rng, problem = random.Random(seed), make_problem(players, {})
    balanced = Solver(problem).find(seed, Stop())
    while True:
        cells = list(balanced)
        places = rng.sample(range(len(cells)), changes)
        left = sorted(set(range(20)) - {cell // 4 for at, cell in enumerate(cells) if at not in places})
        for at, tile in zip(places, rng.sample(left, changes), strict=True):
            cells[at] = 4 * tile + rng.randrange(4)
        if not reference.is_balanced(code := str(problem.map_of(cells)), players):
            return code


@pytest.fixture
def unlisted(tune):
    tune(QUICK_NEARBY=0, PATIENT_NEARBY=0)


def searched(code, prove=False):
    search = Bounds(Map.parse(code), make_problem(2, {}), Stop())
    tighten(search, prove)
    assert reference.is_balanced(str(search.best), 2)
    return search


def check(code, result, players):
    assert reference.is_balanced(str(result.map), players)
    assert after_steps(code, result.steps) == str(result.map)
    assert len(result.changed) == cost(code, result.map)[0]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("changes", [1, 2])
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_matches_brute_force(players, changes, seed):
    code = spoiled(players, changes, seed)
    result = repair(code)
    check(code, result, players)
    assert result.proved
    assert cost(code, result.map) == brute_force(code)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("beam", [True, False])
def test_the_beam_and_the_solver_match_brute_force_without_the_list(seed, beam, unlisted, tune, monkeypatch):
    if not beam:
        monkeypatch.setattr(Bounds, "follow_beam", lambda _: None)
    tune(RESTORING=Budget(), POLISHING=Budget(solving=100_000_000))
    code = spoiled(2, 2, seed)
    search = searched(code)
    assert search.proved
    assert cost(code, search.best) == brute_force(code)


def test_prove_goes_on_beyond_the_fixed_effort(unlisted, tune):
    tune(REPAIR_PROOF=Budget())
    code = spoiled(2, 2, 0)
    assert not searched(code).proved
    search = searched(code, prove=True)
    assert search.proved
    assert cost(code, search.best)[0] == brute_force(code)[0]


@pytest.mark.parametrize("players", [4, 5])
def test_a_random_deal(players):
    code = reference.deal(random.Random(2), *reference.BOARDS[players])
    result = repair(code)
    check(code, result, players)
    assert len(result.changed) <= 5


def test_a_balanced_map_needs_nothing():
    code = str(repair(UNBALANCED).map)
    assert json.loads(json.dumps(repair(code).to_dict())) == {
        "code": code,
        "steps": [],
        "changed": [],
        "proved": True,
    }


def test_kept_included_and_excluded_tiles():
    result = repair(UNBALANCED, keep="a, E", include="T", exclude=["B"])
    check(UNBALANCED, result, 2)
    words = words_of(result.map)
    assert (words[0], words[4]) == ("A0", "E0")
    assert "T" in str(result.map)
    assert "B" not in str(result.map)


def test_holes_stay_and_a_symmetric_tile_keeps_its_spelling():
    result = repair("X3-.-Z2/A0-B0-C0", 2, preset="random", rules={"drinks": 1, "houses": "..3"}, keep="Z")
    assert (len(result.changed), result.proved) == (1, True)
    assert words_of(result.map)[1:3] == [".", "Z2"]
    result = repair("X3-A0", 2, preset="random", exclude="A")
    assert (words_of(result.map)[0], result.changed) == ("X3", ((0, 1),))


def test_an_impossible_repair_names_the_kept_tiles():
    with pytest.raises(NotEnoughMaps) as caught:
        repair(UNBALANCED, keep="A,B,C,D,E,F,G")
    assert {condition.name for condition in caught.value.conflict.conditions} == {"houses", *"ABCDEFG"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keep": "T"}, "tile T is not on the map"),
        ({"keep": "A", "exclude": "A"}, "both kept and excluded"),
        ({"keep": "??"}, "keep: unknown tile"),
        ({"turn_only": True, "exclude": "A"}, "turning cannot take it off"),
        ({"turn_only": "no"}, "True or False"),
        ({"layout": "_"}, "unknown option"),
        ({"fair": "wide"}, "fair"),
        ({"time_limit": 0}, "time limit"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(InputError, match=words):
        repair(UNBALANCED, **options)


def test_the_time_limit_gives_the_best_so_far_unproved(unlisted):
    class AfterTheFirstMap(Stop):
        def check(self):
            if search.best is not None:
                raise LimitReached

    search = Bounds(Map.parse(UNBALANCED), make_problem(2, {}), AfterTheFirstMap())
    with pytest.raises(LimitReached):
        tighten(search, prove=True)
    assert reference.is_balanced(str(search.best), 2)
    assert not search.proved
    with pytest.raises(LimitReached):
        repair(UNBALANCED, time_limit=1e-9)


def test_cancelling():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        repair(UNBALANCED, cancel=cancel)


def test_a_fair_repair_passes_the_draft():
    code = spoiled(2, 1, 0)
    result = repair(code, fair=True)
    check(code, result, 2)
    maps = np.array([result.map.cells], np.int16)
    assert Seats(maps, 3, result.map.tiles, rules_for(2)).holds(read_band(True, 2)).all()
    assert cost(code, result.map) >= brute_force(code)


def test_an_unreachable_band_is_a_limit_and_not_a_proof(unlisted, tune):
    tune(FIRST_REPAIR=replace(budgets.FIRST_REPAIR, tries=50), REPAIR_PROOF=Budget(solving=1_000_000))
    problem = with_fair_starts(make_problem(6, {"layout": "_-_-_/_-_-_/_-_-_", "preset": "random"}), "100")
    search = Bounds(Map.parse(UNBALANCED), problem, Stop())
    with pytest.raises(LimitReached, match="seats within 100"):
        tighten(search, prove=False)
    assert not search.impossible


def test_a_listing_of_every_repair_proves_a_band_unreachable():
    with pytest.raises(NotEnoughMaps) as caught:
        repair("A0-B0/C0-D0", 3, preset="random", fair="100", turn_only=True, time_limit=3)
    assert "fair" in {condition.kind for condition in caught.value.conflict.conditions}


@pytest.mark.parametrize("seed", range(4))
def test_turn_only_matches_trying_every_turn(seed, tune):
    rng = random.Random(seed)
    board = Map.parse(spoiled(2, 1, seed))
    tiles = np.array(Solver(make_problem(2, {})).find(seed, Stop())) // 4
    code = str(Map(3, tuple(4 * int(tile) + rng.randrange(4) for tile in tiles), board.tiles))
    maps = 4 * tiles + np.indices([4] * 9).reshape(9, -1).T
    fewest = (maps[score_many(maps).balanced] != Map.parse(code).cells).sum(axis=1).min()

    result = repair(code, turn_only=True)
    check(code, result, 2)
    assert (cost(code, result.map), result.proved) == ((fewest, 0, 0), True)
    tune(QUICK_NEARBY=0, PATIENT_NEARBY=0)
    layout = "".join(letter for letter in code if not letter.isdigit())
    search = Bounds(Map.parse(code), make_problem(2, {"layout": layout}), Stop())
    tighten(search, prove=True)
    assert cost(code, search.best) == (fewest, 0, 0)


def test_turn_only_names_the_tiles_that_no_turn_can_mend(cli):
    result = cli("repair", UNBALANCED, "--turn-only")
    assert result.exit_code == 3
    assert "these conditions conflict" in result.stderr
    assert "A in row 1, column 1" in result.stderr


def test_conditions_on_tiles(cli):
    code = str(repair(UNBALANCED).map)
    words = [word[0] for word in words_of(code)]
    spare = next(name for name in "TSRQPON" if name not in words)
    options = (
        "--together",
        f"{words[0]},{words[8]}",
        "--apart",
        f"{words[3]},{words[4]}",
        "--among",
        f"{spare},U=1..",
    )
    (record,) = json.loads(cli("repair", code, *options, "--format", "json").stdout)
    places = {word[0]: divmod(at, 3) for at, word in enumerate(words_of(record["code"]))}
    assert reference.is_balanced(record["code"], 2)
    assert places[words[0]] in reference.touching(places[words[8]])
    assert places.get(words[3]) not in reference.touching(places.get(words[4], (9, 9)))
    assert spare in places or "U" in places
    assert len(record["changed"]) == cost(code, record["code"])[0]


def test_a_rule_with_no_model():
    code = str(repair(UNBALANCED).map)
    sites = reference.house_sites(reference.lay_out(code)) + 8
    result = repair(code, rules={"house_sites": f"{sites}.."})
    check(code, result, 2)
    assert result.proved
    assert reference.house_sites(reference.lay_out(str(result.map))) >= sites


FAR = "A0-B0-C0-D0/E0-F0-G0-H0/I0-J0-K0-L0/M0-N0-O0-P0"  # from seven road systems: no proof comes soon


def test_restoring_cells_brings_a_far_repair_nearer():
    problem = make_problem(4, {"rules": {"road_systems": 7}})
    far = next(generate(4, seed=1, rules={"road_systems": 7}))
    bounds = Bounds(Map.parse(FAR), problem, Stop())
    bounds.take(np.array([far.cells], np.int16))
    bounds.restore_cells()
    near = str(bounds.best)
    assert reference.is_balanced(near, 4, reference.published(4)["rules"] | {"road_systems": 7})
    assert cost(FAR, near)[0] <= cost(FAR, far)[0] - 3


def test_cancelled_carries_the_repair_so_far():
    class AfterManyChecks:
        checks = itertools.count()

        def is_set(self):
            return next(self.checks) > 600

    with pytest.raises(Cancelled) as caught:
        repair(FAR, rules={"road_systems": 7}, prove=True, cancel=AfterManyChecks())
    so_far = caught.value.best
    assert len(reference.measure(str(so_far.map))["road_systems"]) == 7
    assert after_steps(FAR, so_far.steps) == str(so_far.map)
    assert not so_far.proved
