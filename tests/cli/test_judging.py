"""What `score` and `check` make of records, and what they add to them."""

import csv
import json
import os
import random
from pathlib import Path

import pytest

import fcm_maps
from fcm_maps.rules.measures import MEASURES
from fcm_maps.scoring.results import CSV_COLUMNS
from tests.support import reference

GOOD, BAD = "K3-C0-D2/G2-N0-M1/R3-F2-O1", "A0-B0-C0/D0-E0-L0/M0-N0-O0"
KETCHUP = "K3-C0-D2/G2-N0-M1/R3-F2-X1"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines()))


def test_a_row_that_begins_like_a_comment_is_judged(cli):
    result = cli("check", stdin=f"game,code\n#1,{BAD}\nfinal,{GOOD}\n")
    assert (result.exit_code, [line.split()[0] for line in result.stdout.splitlines()]) == (1, [BAD, GOOD])


@pytest.mark.parametrize("name", ["k.json", "k.jsonl", "k.csv"])
def test_ketchup_maps_pass_as_they_were_made(cli, name):
    cli("generate", "-p", 4, "--ketchup", "-n", 20, "--seed", 1, "-o", name)
    result = cli("check", name)
    assert (result.exit_code, result.stderr) == (0, "")
    bare = cli("check", stdin="\n".join(map(str, fcm_maps.read_maps(name))))
    assert (bare.exit_code, bare.stderr.count("--ketchup")) == (1, 1)


@pytest.mark.parametrize("option", ["--ketchup", "--preset=random", "--players=6", "--quiet"])
def test_the_ketchup_hint_is_given_only_where_it_helps(cli, option):
    assert cli("check", KETCHUP).stderr == cli("check", KETCHUP, "--preset=rich").stderr != ""
    assert cli("check", KETCHUP, option).stderr == cli("check", GOOD).stderr == ""


def test_a_saved_series_is_judged_by_its_own_rules_and_tiles(cli):
    series = reference.ROOT / "tests/release/1.0.0/series-custom.json"
    result = cli("check", series)
    assert (result.exit_code, result.stdout.count("Mall1"), result.stderr) == (0, 3, "")
    assert cli("check", series, "--preset", "balanced").exit_code == 1


def test_the_ketchup_column_is_there_if_any_record_needs_it(cli):
    Path("k.json").write_text(json.dumps({"code": KETCHUP, "ketchup": True}))
    assert list(rows(cli("score", GOOD, "--format", "csv"))[0]) == list(CSV_COLUMNS)
    assert [row["ketchup"] for row in rows(cli("score", GOOD, "k.json", "--format", "csv"))] == [
        "false",
        "true",
    ]
    scores = json.loads(cli("score", GOOD, "k.json", "--format", "json").stdout)
    assert [score.get("ketchup") for score in scores] == [None, True]


def test_a_link_to_the_page_is_a_map_with_its_rules(cli):
    link = f"http://localhost:8000/?map={BAD}&players=2"
    assert cli("check", link).exit_code == 1
    assert cli("check", f"https://x.example/maps.html#map={GOOD}").stdout == f"{GOOD}  balanced\n"
    assert cli("check", link + "&preset=random").stdout == f"{BAD}  balanced\n"
    assert cli("generate", "--from", link, "--preset", "random").stdout == f"{BAD}\n"


def test_rows_that_make_one_map_stay_small_boards_with_a_hint(cli):
    typed = "K3 C0 D2\nG2 N0 M1\nR3 F2 O1\n"
    result = cli("score", "-p", 2, "--format", "csv", stdin=typed)
    assert [row["code"] for row in rows(result)] == GOOD.split("/")
    assert result.stderr.endswith(f"join them with /: {GOOD}\n")
    assert GOOD in cli("repair", stdin=typed).stderr
    assert cli("score", "-p", 2, stdin=typed.replace("O1", "K1")).stderr == ""


@pytest.mark.parametrize(
    ("name", "text", "lost"),
    [
        ("n.csv", f"code,winner\n{GOOD},Ann\n", "'winner'"),
        ("n.csv", f"{GOOD}  # the final\n", "notes"),
        ("n.csv", f"Week 1: {GOOD}\n", "notes"),
        ("n.csv", f"{GOOD}\nK4\n", "bad lines"),
        ("n.json", json.dumps({"code": GOOD, "note": "final"}), "'note'"),
        ("n.txt", GOOD, "maps"),
    ],
)
def test_o_does_not_replace_an_input_that_holds_more(cli, name, text, lost):
    Path(name).write_text(text)
    result = cli("score", name, "-o", f"./{name}")
    assert (result.exit_code, f"its {lost} would be lost" in result.stderr) == (2, True)
    assert (os.listdir(), Path(name).read_text()) == ([name], text)


def test_other_commands_spare_their_input_too(cli):
    Path("n.csv").write_text(f"code,winner\n{BAD},Ann\n")
    assert "'winner' would be lost" in cli("repair", "n.csv", "-o", "n.csv").stderr
    assert Path("n.csv").read_text().endswith("Ann\n")


@pytest.mark.parametrize("name", ["n.csv", "n.json"])
def test_our_own_scores_may_be_scored_again_in_place(cli, name):
    cli("score", GOOD, BAD, "--ketchup", "-o", name)
    assert cli("score", name, "--preset", "random", "-o", name).exit_code == 0
    assert Path(name).read_text().count("true") == 4  # each is balanced, and still a Ketchup map


def test_measures_are_those_of_the_plain_scorer_and_no_column_stands_twice(cli):
    rng, sizes = random.Random(1), reference.published(3)["sizes"]
    codes = [reference.deal(rng, 3, 4) for _ in range(8)]
    asked = ["radio_reach", "houses", "house_share_per_road_system", "houses_without_drinks"]
    words = ("score", *codes, "--measure", ",".join(asked), "--measure", "houses", "--format")
    table = rows(cli(*words, "csv"))
    assert list(table[0]) == [*CSV_COLUMNS, asked[0], *asked[2:]]
    for code, row, score in zip(codes, table, json.loads(cli(*words, "json").stdout), strict=True):
        values = reference.rule_values(reference.measure(code), sizes, asked)
        expected = pytest.approx({name: float(max(values[name])) for name in asked})
        assert score["measures"] == expected
        assert {name: float(row[name]) for name in asked} == expected


def test_later_measures_are_shown_when_asked_for_or_bound(cli):
    assert "radio_reach" not in cli("score", GOOD).stdout
    assert "radio_reach" in cli("score", GOOD, "--rule", "radio_reach=..9").stdout
    assert all(f"\n{each.name} " in cli("score", GOOD, "--measure", "all").stdout for each in MEASURES[-2:])
    assert cli("check", GOOD, "--measure", "houses").stdout == f"{GOOD}  balanced; houses 5\n"
    (row,) = rows(cli("score", GOOD, "--rule", "radio_reach=0", "--rule", "houses=0", "--format", "csv"))
    assert row["violations"] == "houses radio_reach"
    assert "did you mean radio_reach?" in cli("score", GOOD, "--measure", "radio_reech").stderr


@pytest.mark.parametrize("option", [("--fair", "0.."), ("--measure", "fairness")])
def test_the_seats_are_those_of_the_draft(cli, option):
    seats = [start.percent_of_mean for start in fcm_maps.place_starts(GOOD, draft=True).starts]
    (score,) = json.loads(cli("check", GOOD, *option, "--format", "json").stdout)
    (row,) = rows(cli("check", GOOD, *option, "--format", "csv"))
    assert score["seats"] == [float(row["seat_1"]), float(row["seat_2"])] == pytest.approx(seats, abs=0.06)
    assert row["seat_3"] == ""
    (score,) = json.loads(cli("check", ".-./.-.", "-p", 2, *option, "--format", "json").stdout)
    assert score["seats"] is None


@pytest.mark.parametrize("name", ["m.json", "m.csv"])
@pytest.mark.parametrize("preset", ["connected", "islands"])
def test_a_preset_is_recorded_and_judges_its_maps(cli, name, preset):
    cli("generate", "-p", 3, "--preset", preset, "-n", 3, "--seed", 1, "-o", name)
    assert (cli("check", name).exit_code, cli("check", name, "--preset=balanced").exit_code) == (0, 1)
    mixed = rows(cli("score", GOOD, name, "--format=csv"))
    assert [row["preset"] for row in mixed] == ["", *[preset] * 3]
    assert cli("score", name, "-o", name).exit_code == cli("check", name).exit_code == 0


def test_random_deals_are_judged_as_any_map(cli):
    cli("generate", "-p", 4, "--preset=random", "-n", 3, "--seed", 1, "-o", "r.csv")
    assert cli("check", "r.csv").exit_code == 1


def test_a_series_keeps_its_preset_in_a_table(cli):
    cli("series", "-p", 2, "-n", 2, "--preset=connected", "--seed", 1, "--save", "s.json")
    cli("series", "s.json", "-o", "a.csv")
    cli("score", "s.json", "-o", "b.jsonl")
    assert cli("check", "a.csv", "b.jsonl").exit_code == 0


@pytest.mark.parametrize(
    "odd", [f"{GOOD},3,false", f"{GOOD},2,true", f"{GOOD},2,maybe", "K3,2,false", "# note"]
)
def test_a_long_table_reads_as_its_rows_do(cli, odd):
    """Past its first block a table is read in bulk, where the rows are alike."""
    header, usual = "code,players,ketchup\n", f"{BAD},2,false\n"
    Path("long.csv").write_text(header + usual * 30_000 + odd + "\n" + usual)
    Path("short.csv").write_text(header + odd + "\n" + usual)
    long, short = cli("check", "long.csv", "--format=csv"), cli("check", "short.csv", "--format=csv")
    assert (long.exit_code, rows(long)[30_000:]) == (short.exit_code, rows(short))
    assert long.stderr == short.stderr.replace("short.csv, line 2", "long.csv, line 30002")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("--rule houses=>5", "--rule houses=6.."),
        ("--rule houses=<5", "--rule houses=..4"),
        ("--rule houses=6 - 7", "--rule houses=6..7"),
        ("--rule houses=6 to 7 --fair 50 TO 200", "--rule houses=6..7 --fair 50..200"),
    ],
)
def test_ranges_are_read_as_typed_on_the_command_line(cli, typed, plain):
    got, wanted = cli("check", GOOD, *typed.split()), cli("check", GOOD, *plain.split())
    assert (got.exit_code, got.stdout, got.stderr) == (1, wanted.stdout, "")
