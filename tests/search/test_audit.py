"""`check` by all that `generate` takes, and the maps to avoid."""

import json
import random
import threading

import numpy as np
import pytest

import fcm_maps
from fcm_maps.drawing import picture
from fcm_maps.kernels.waiting import clock
from fcm_maps.problem.problem import make_problem
from fcm_maps.search import spread
from tests.support import reference

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
LAYOUT = "K3-C0-D2/G2-N0-M1/R3-_-_"


def difference(one, other):
    """By the definition: the fewest cells with another tile, over the turns that keep the shape."""
    counts = []
    for _ in range(4):
        if one.count("/") == other.count("/") and len(one) == len(other):
            counts.append(sum(a != b for a, b in zip(one[::3], other[::3], strict=True)))
        other = reference.turn_code(other)
    return min(counts, default=99)


@pytest.mark.parametrize(
    ("options", "unmet"),
    [
        ({"include": "K,A", "exclude": "C,B"}, ["include A", "exclude C"]),
        ({"together": ["K,C", "K,N"], "apart": ["K,O", "N,F"]}, ["together K,N", "apart F,N"]),
        ({"among": {"K@top-left": 0, "N@centre": 1, "A,K": 1}}, ["among K@top-left=0"]),
        ({"apart": ["K,O=4", "K,F=4"]}, ["apart F,K=4"]),
        ({"layout": "K3-C-_/_-N1-_/_-_-."}, ["a hole in row 3, column 3", "N1 in row 2, column 2"]),
        ({"layout": "_-_-_-_/_-_-_-_/_-_-_-_"}, ["the layout's board of 4×3 tiles"]),
        ({"avoid": reference.turn_code(CODE)}, ["it is a map to avoid"]),
        ({"avoid": CODE.replace("O1", "O2"), "layout": LAYOUT, "only": "K,C,D,G,N,M,R,F,O"}, []),
        ({"at": [(0, 2)]}, ["room for everyone with starts at 0,2"]),
        ({"at": [(6, 1)]}, []),
        ({"where": lambda board: board.rows == 4}, ["the function given as where"]),
    ],
)
def test_a_verdict_names_just_what_the_map_fails(options, unmet):
    (verdict,) = fcm_maps.check(f"Final: {CODE}", **options)
    assert [each.text for each in verdict.unmet] == unmet
    assert (verdict.passes, verdict.score.label) == (not unmet, "Final")


def test_the_command_names_the_map_and_what_it_breaks(cli):
    pack = f"One: {CODE}\nTwo: {CODE.replace('K3-C0', 'C0-K3')}\n"
    options = "--preset", "random", "--among", "C@corners=0", "--differ", 3
    result = cli("check", *options, stdin=pack)
    unmet = ["among C@corners=0", "it differs from One in 2 cells (needs 3)"]
    assert result.exit_code == 1
    assert [line.split("  ")[1] for line in result.stdout.splitlines()] == [
        "balanced; conditions hold",
        f"balanced; fails: {'; '.join(unmet)}",
    ]
    assert [
        each["unmet"] for each in json.loads(cli("check", *options, "--format", "json", stdin=pack).stdout)
    ] == [[], unmet]
    assert cli("check", "-q", *options, stdin=pack).exit_code == 1
    assert cli("check", "-q", *options, CODE).exit_code == 0


def test_a_map_fails_to_differ_just_if_an_earlier_or_an_avoided_one_is_too_alike(cli, tmp_path):
    rng = random.Random(1)
    shapes = [(3, 3), (3, 4), (4, 3)]
    codes = [reference.deal(rng, *rng.choice(shapes), "ABCDEFGHIJKL") for _ in range(70)]
    old, new = codes[:10], codes[10:]
    (tmp_path / "old.txt").write_text("\n".join(old))
    earliest = [
        next((o for o in codes[: 10 + at] if difference(code, o) < 8), None) for at, code in enumerate(new)
    ]
    assert 10 < sum(map(bool, earliest)) < 50
    words = "--differ", 8, "--avoid", tmp_path / "old.txt", "--format", "json"
    printed = [each["unmet"] for each in json.loads(cli("check", *words, stdin="\n".join(new)).stdout)]
    returned = [list(map(str, each.unmet)) for each in fcm_maps.check(new, differ=8, avoid=old)]
    for found in (printed, returned):
        assert list(map(bool, found)) == list(map(bool, earliest))
        for code, (text,) in ((code, unmet) for code, unmet in zip(new, found, strict=True) if unmet):
            other = text.split()[3].rstrip(",")
            assert (other in old) == ("to avoid" in text)
            assert f"in {difference(code, other)} cells (needs 8)" in text


def test_the_tables_of_a_round_may_share_a_map_but_two_rounds_may_not(cli):
    table = "round,table,code\n" + "".join(f"{row},{CODE}\n" for row in ("A,1", "A,2", "B,1"))
    verdicts = cli("check", "--differ", 5, stdin=table).stdout.splitlines()
    assert ["fails" in line for line in verdicts] == [False, False, True]


def test_a_shared_fingerprint_alone_avoids_no_map(monkeypatch):
    everything = {str(board) for board in fcm_maps.generate(layout=LAYOUT, count=None)}
    avoided = [reference.turn_code(code) for code in sorted(everything)[::2]]
    monkeypatch.setattr(spread, "fingerprints", lambda maps, _: np.ones(len(maps), np.uint64))
    left = {str(board) for board in fcm_maps.generate(layout=LAYOUT, count=None, avoid=avoided)}
    assert left == set(sorted(everything)[1::2]) != set()


def test_results_records_and_series_are_taken_for_their_maps(tmp_path):
    repaired = fcm_maps.repair(CODE)
    best = fcm_maps.Best(repaired.map, 5, False, False)
    series = fcm_maps.make_series(2, 2, seed=1, rules={"houses": 7}, measure="drinks")
    (tmp_path / "old.csv").write_text(f"label,code\nx,{CODE}\n")
    for result in (best, repaired):
        assert fcm_maps.score(result).code == str(fcm_maps.repair(result).map) == CODE
        assert fcm_maps.to_obg(result) == fcm_maps.to_obg(CODE)
        assert fcm_maps.features(result) == fcm_maps.features(CODE)
        assert fcm_maps.draw(result).svg() == fcm_maps.draw(CODE).svg()
        assert fcm_maps.place_starts(result) == fcm_maps.place_starts(CODE)
        assert str(next(fcm_maps.generate(layout=result))) == CODE
    given = [
        best,
        [repaired],
        series,
        fcm_maps.read_records(tmp_path / "old.csv"),
        tmp_path / "old.csv",
        CODE,
    ]
    assert len(spread.read_avoided(given, make_problem(2, {}))) == 7
    assert [verdict.passes for verdict in fcm_maps.check([series, best])] == [True] * 3


def test_reading_the_maps_to_avoid_sees_the_cancel():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(fcm_maps.Cancelled):
        fcm_maps.generate(2, avoid=[CODE] * 100_000 + ["no map"], cancel=cancel)


def test_score_and_show_tell_of_uneven_starts_too(cli):
    assert "balanced; not fair: in a usual game" in cli("score", CODE, "--fair", "99..101").stdout
    assert json.loads(cli("score", CODE, "--fair", "1..", "--format", "jsonl").stdout)["fair"] is True
    assert f"{CODE}: Uneven" in cli("show", CODE, "--fair", "99..101").stderr


def test_a_limit_is_seen_between_two_sheets_and_those_drawn_are_written(cli, tmp_path, monkeypatch):
    drawn, draw = [], picture.map_scene
    monkeypatch.setattr(picture, "map_scene", lambda *a, **k: drawn.append(1) or draw(*a, **k))
    monkeypatch.setattr(type(clock), "now", lambda _: 400.0 * len(drawn))
    result = cli("generate", "-p", 2, "-n", 50, "--time-limit", 1000, "-o", tmp_path / "maps.html")
    assert result.exit_code == 4
    assert "Map 3 of 3" in (tmp_path / "maps.html").read_text("utf-8")
