"""The stream of maps: right, distinct, reproducible, and well behaved in a host."""

import itertools
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import code_lines
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import stream as streams
from fcm_maps.search.budgets import UNLIMITED
from fcm_maps.search.distinct import SeenSet
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles


class CancelOnceSolving:
    """Becomes set when it is asked while CP-SAT is at work."""

    solving = False

    def is_set(self):
        self.solving |= any(thread.name == "fcm-maps-cpsat" for thread in threading.enumerate())
        return self.solving


def codes(*args, **options):
    return [str(board) for board in fcm_maps.generate(*args, **options)]


def array(*args, **options):
    return np.concatenate(list(fcm_maps.generate(*args, **options).arrays()))


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_maps_are_balanced_and_distinct(players):
    found = codes(players, 20_000, seed=players)
    assert len({reference.identity(code) for code in found}) == 20_000
    for code in found[:20] + found[::100]:
        words = code.replace("/", "-").split("-")
        assert len({word[0] for word in words} & set(reference.BASE)) == len(words)
        assert reference.is_balanced(code, players), code


@pytest.mark.parametrize("players", [3, 6])
def test_ketchup_deals_u_to_y_but_never_z(players):
    maps = array(players, 3000, seed=1, ketchup=players == 3)
    assert set((maps // 4).ravel()) == set(range(25))
    assert fcm_maps.score_many(maps, ketchup=True).balanced.all()


def test_included_tiles_appear_and_excluded_ones_do_not():
    for code in codes(2, 2000, seed=1, include="A,z", exclude=["K", "T"]):
        assert {"A", "Z"} <= set(code)
        assert not {"K", "T"} & set(code)


@pytest.mark.parametrize("seed", range(4))
def test_the_walk_keeps_any_rules_with_custom_tiles_and_holes(seed, tmp_path):
    rng = random.Random(seed)
    grids = reference.GRIDS | write_random_tiles(rng, tmp_path / "tiles.toml", 8)
    names = [*reference.BASE, *list(grids)[26:]]
    model = reference.deal(rng, 3, 4, names, holes=1)
    values = reference.rule_values(reference.measure(model, grids), reference.published(3)["sizes"])
    rules = {name: f"{int(min(seen))}..{int(max(seen)) + 1}" for name, seen in values.items() if seen}
    layout = "/".join("-".join("." if w == "." else "_" for w in row.split("-")) for row in model.split("/"))
    options = {"layout": layout, "preset": "random", "rules": rules, "tiles": tmp_path / "tiles.toml"}
    for code in codes(None, 6000, seed=seed, **options)[::20]:
        assert reference.is_balanced(code, 3, rules, grids), code


def test_the_walk_keeps_rules_on_more_than_eight_road_systems():
    rules = {"road_systems": "9..", "houses_per_road_system": "..2", "drinks_per_road_system": "..3"}
    layout = "_-.-_-.-_/_-_-_-_-_/_-.-_-.-_/_-_-.-_-_"
    for code in codes(5, 3000, seed=1, layout=layout, preset="random", rules=rules)[::15]:
        assert reference.is_balanced(code, 5, rules), code


def test_a_seed_gives_one_sequence_on_any_threads_and_for_any_count():
    longest = array(2, 120_000, seed=5, threads=1)
    for count, threads in [(1, 2), (300, 1), (70_000, 2), (120_000, 3), (120_000, 256)]:
        assert np.array_equal(array(2, count, seed=5, threads=threads), longest[:count])
    assert not np.array_equal(array(2, 1, seed=6), longest[:1])


def test_an_unseeded_stream_tells_its_seed():
    stream = fcm_maps.generate(2, 3)
    assert [str(board) for board in stream] == codes(2, 3, seed=stream.seed)


def test_maps_and_arrays_can_be_mixed():
    stream = fcm_maps.generate(2, 600, seed=1)
    first = [board.cells for board in itertools.islice(stream, 300)]
    rest = np.concatenate(list(stream.arrays())).reshape(-1, 9)
    assert np.array_equal(np.concatenate([first, rest]), array(2, 600, seed=1).reshape(-1, 9))


def test_eight_threads_get_what_each_gets_alone():
    requests = [
        {"players": 2 + index % 2, "count": 3000, "seed": index, "exclude": "ABOR"[index // 2]}
        for index in range(8)
    ]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda request: codes(**request), requests))
    streams._kept.cache_clear()
    assert together == [codes(**request) for request in requests]


def test_threads_with_one_new_problem_share_its_plan():
    problem = make_problem(3, {"rules": {"houses": "6..70"}})
    with ThreadPoolExecutor(6) as pool:
        plans = list(pool.map(lambda _: streams.plan_for(problem, UNLIMITED, 1, Stop()), range(6)))
    assert len(set(map(id, plans))) == 1


@pytest.mark.parametrize("engine", ["auto", "cpsat"])
def test_a_cancelled_solve_leaves_no_thread_and_the_hosts_handler(engine):
    """The request has no map and a long proof, so the solver is sure to be running."""
    threads, handler = set(threading.enumerate()), signal.getsignal(signal.SIGINT)
    with pytest.raises(fcm_maps.Cancelled):
        codes(5, 1000, engine=engine, cancel=CancelOnceSolving(), rules={"neighborhoods": "..12"})
    assert set(threading.enumerate()) == threads
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_cancelled_walk_stops_at_once_and_counts_what_it_gave():
    threads, cancel = set(threading.enumerate()), threading.Event()
    stream = fcm_maps.generate(2, None, threads=2, cancel=cancel)
    assert len(list(itertools.islice(stream, 50_000))) == 50_000
    cancel.set()
    with pytest.raises(fcm_maps.Cancelled) as ended:
        next(stream)
    assert ended.value.found == 50_000
    assert set(threading.enumerate()) == threads


def test_threads_end_with_the_last_map_or_on_close():
    threads = set(threading.enumerate())
    stream = fcm_maps.generate(2, 50_000, threads=2)
    assert len(list(itertools.islice(stream, 50_000))) == 50_000
    assert set(threading.enumerate()) == threads
    with fcm_maps.generate(2, None, threads=2) as stream:
        list(itertools.islice(stream, 50_000))
        assert set(threading.enumerate()) != threads
    assert set(threading.enumerate()) == threads


def test_a_time_limit_is_no_proof():
    with pytest.raises(fcm_maps.LimitReached, match=r"time limit of 0\.2 s"):
        array(5, None, time_limit=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 7}, "player count must be a whole number from 2 to 6, not 7"),
        ({"players": None}, "player count"),
        ({"count": 0}, "count must be"),
        ({"count": 1.5}, "count must be"),
        ({"seed": -1}, "seed must be"),
        ({"seed": 2**64}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"engine": "fast"}, "unknown engine 'fast'"),
        ({"time_limit": float("nan")}, "time limit must be"),
        ({"cancel": True}, "cancel must be an event"),
        ({"exlude": "A"}, "did you mean exclude"),
    ],
)
def test_bad_requests_are_refused_before_any_search(options, message):
    with pytest.raises(fcm_maps.InputError, match=message):
        fcm_maps.generate(**{"players": 2} | options)


def test_bulk_codes_match_single_ones(tmp_path):
    (tmp_path / "tiles.toml").write_text(
        '[tiles."Café"]\ngrid = """\n' + ".....\n" * 5 + '"""', encoding="utf-8"
    )
    for tiles, code in [(None, "A1-.-Z3/.-T0-B2"), (tmp_path / "tiles.toml", "Café2-./A0-B1")]:
        board = fcm_maps.Map.parse(code, tiles)
        assert (
            code_lines(np.array([board.cells] * 2, np.int16), board.columns, board.tiles).decode()
            == f"{code}\n" * 2
        )


def test_the_seen_set_matches_a_python_set_as_it_grows():
    rng, seen, known = np.random.default_rng(1), SeenSet(), set()
    values = np.append(
        rng.integers(1, 2**64, 20_000, np.uint64), np.uint64(2**64 - 1) - np.arange(50, dtype=np.uint64)
    )
    for _ in range(30):
        prints = rng.choice(values, 1500)
        assert seen.lacks(prints).tolist() == [value not in known for value in prints.tolist()]
        assert seen.add(prints).tolist() == [
            value not in known and not known.add(value) for value in prints.tolist()
        ]
    assert len(seen) == len(known)
