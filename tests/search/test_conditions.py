"""`among`, `together`, `apart`, `avoid`, `differ` and `where`."""

import threading
from itertools import combinations

import pytest

import fcm_maps
from fcm_maps import InputError, LimitReached, NotEnoughMaps, generate
from fcm_maps.problem.problem import make_problem
from tests.search.listings import TWO_FREE, balanced_completions, difference, tiles_of
from tests.support import reference

ENGINES = ["auto", "cpsat", "anneal"]


def codes(*arguments, **options):
    return [str(board) for board in generate(*arguments, **{"seed": 1} | options)]


def places(code, names):
    return [(r, c) for r, row in enumerate(tiles_of(code)) for c, name in enumerate(row) if name in names]


def touching(code, names):
    return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in combinations(places(code, names), 2))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_keeps_the_tile_conditions(engine):
    wishes = {"among": {"X,Y": "1..", "L,M,N": "..1"}, "together": ["A,B", "B,K"], "apart": "C,D,E,A"}
    found = codes(3, 3 if engine == "cpsat" else 500, engine=engine, **wishes)
    for code in found:
        assert places(code, "XY")
        assert len(places(code, "LMN")) <= 1
        assert (touching(code, "AB"), touching(code, "BK"), touching(code, "CDEA")) == (1, 1, 0)
    assert all(reference.is_balanced(code, 3) for code in found[::25])


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
def test_conditions_leave_exactly_the_maps_that_meet_them(engine):
    every = balanced_completions(TWO_FREE)
    expected = [code for code in every if len(places(code, "LNQT")) == 1 and not touching(code, "NFQ")]
    assert 0 < len(expected) < len(every)
    found = codes(count=None, layout=TWO_FREE, among="L,N,Q,T=1", apart=["N", "F", "Q"], engine=engine)
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"among": "X,Y=3.."}, "more tiles than the 2"),
        ({"among": "X,Y"}, "is not TILES=RANGE"),
        ({"among": "X,ZZ=1"}, "unknown tile"),
        ({"among": "A,B=0.5.."}, "whole numbers"),
        ({"among": "A,B=2", "exclude": "B"}, "exclude B contradicts among A,B=2"),
        ({"among": ["A,B=2", "A,B,C=..1"]}, "contradicts"),
        ({"together": "A,A"}, "two different tiles"),
        ({"together": "A,B,C"}, "two different tiles"),
        ({"together": "A,B", "apart": "A,B,C"}, "together A,B contradicts apart A,B,C"),
        ({"together": "A,B", "exclude": "A"}, "contradicts"),
        ({"apart": "A"}, "two or more"),
        ({"apart": 5}, "must be text or a list"),
        ({"differ": 10}, "from 0 to 9"),
        ({"avoid": "nowhere.txt"}, "cannot read"),
        ({"avoid": [3]}, "avoid takes"),
        ({"where": "houses"}, "must be a function"),
    ],
)
def test_bad_wishes_are_refused_before_any_search(options, message):
    with pytest.raises(InputError, match=message):
        generate(2, **options)


def test_avoid_forbids_the_same_map_however_it_lies(tmp_path):
    every = balanced_completions(TWO_FREE)
    (tmp_path / "old.txt").write_text(
        "\n".join(map(reference.turn_code, every[2:])) + "\nA0-B0-C0-D0/E0-F0-G0-H0/I0-J0-K0-L0"
    )
    assert codes(count=None, layout=TWO_FREE, avoid=[tmp_path / "old.txt", every[0]]) == [every[1]]
    with pytest.raises(NotEnoughMaps, match=f"apart from the {len(every)} to avoid"):
        codes(layout=TWO_FREE, avoid=every)


@pytest.mark.parametrize(("players", "differ", "count"), [(4, 11, 24), (3, 10, 8), (4, 16, 3)])
def test_maps_differ_from_each_other_and_from_those_to_avoid(players, differ, count):
    old = [reference.turn_code(code) for code in codes(players, 40 if differ < 16 else 1, seed=2)]
    found = codes(players, count, differ=differ, avoid=old, tries=1000)
    assert min(difference(new, other) for at, new in enumerate(found) for other in found[:at] + old) >= differ
    assert codes(players, count - 1, differ=differ, avoid=old, tries=1000, threads=1) == found[:-1]


def test_running_dry_under_differ_proves_nothing():
    with pytest.raises(LimitReached) as ended:
        codes(count=None, layout=TWO_FREE, differ=3)
    assert ended.value.found == 1
    with pytest.raises(LimitReached, match="differs by 9 cells"):
        codes(2, 30, differ=9, tries=100)


def test_a_users_function_sees_maps_only_as_they_are_wanted():
    asked = []

    def has_a_lone_house(board):
        asked.append(board)
        return any(len(roads.houses) == 1 for roads in fcm_maps.features(board).road_systems)

    found = codes(2, 40, where=has_a_lone_house)
    assert str(asked[-1]) == found[-1]
    assert all(1 in [system[1] for system in reference.measure(code)["road_systems"]] for code in found)
    assert len(asked) > 40


def test_a_users_function_can_fail_and_be_stopped_but_proves_nothing():
    with pytest.raises(ZeroDivisionError):
        codes(2, where=lambda _: 1 / 0)
    for options in {"layout": TWO_FREE}, {"tries": 50}, {"tries": 10**9, "time_limit": 0.2}:
        with pytest.raises(LimitReached):
            codes(2, where=lambda _: False, **options)
    cancel = threading.Event()
    with pytest.raises(fcm_maps.Cancelled):
        codes(2, where=lambda _: cancel.set(), cancel=cancel)


def test_records_results_and_a_series_can_be_avoided(tmp_path):
    every = balanced_completions(TWO_FREE)
    (tmp_path / "maps.txt").write_text("\n".join(every[:2]))
    records = list(fcm_maps.read_records(tmp_path / "maps.txt"))
    top, series = fcm_maps.best(layout=TWO_FREE, maximize="beer"), fcm_maps.make_series(2, 2, layout=TWO_FREE)
    left = fcm_maps.generate(layout=TWO_FREE, count=None, avoid=[records, top, series])
    assert set(map(str, left)) == set(every) - {*every[:2], str(top[0]), *map(str, series.maps)}


def test_a_house_number_alone_names_its_tile():
    assert make_problem(2, {"exclude": 18}) == make_problem(2, {"exclude": [18]}) != make_problem(2, {})
    with pytest.raises(fcm_maps.InputError, match=r"^among"):
        make_problem(2, {"among": "A,B=>4"})
