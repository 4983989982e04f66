"""The commands, run in this process. Signals, pipes and terminals are in test_cli_process.py."""

import csv
import json
import os
import random
import re
import shlex
import stat
import tomllib

import pytest

import fcm_maps
from fcm_maps.cli.group import COMMANDS
from fcm_maps.rules.measures import MEASURES
from tests.conftest import posix_only
from tests.support import reference

GOOD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
BAD = "K3-C0-D2/G2-N0-M1/R3-F2-A1"
FEW = "K3-C0-D2/G2-N0-M1/R3-F2-_"
IMPOSSIBLE = ("-p", 2, "--preset", "random", "--rule", "houses=9", "--rule", "drinks=5..7")
ODD_TILES = '[tiles.Café]\ngrid = """\n..#..\n..#..\n#####\nHH#..\nHH#..\n"""\n'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_version(cli):
    assert cli("--version").stdout == f"fcm-maps {fcm_maps.__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(cli, name):
    assert re.search(rf"Examples:\n.*fcm-maps {name}", cli(name, "--help").stdout, re.DOTALL)


@pytest.mark.parametrize("name", ["score", "check", "repair", "rules"])
def test_the_examples_in_the_help_run(cli, name):
    for example in cli(name, "--help").stdout.partition("Examples:")[2].strip().splitlines():
        piped = None
        for step in example.partition("&&")[0].split("|"):
            result = cli(*shlex.split(step)[1:], stdin=piped)
            assert result.exit_code in ((0, 1) if "--fair" in step and name == "check" else (0,)), example
            piped = result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate", "player count"),
        ("generate -p 7", "-p: the player count must be a whole number from 2 to 6, not 7"),
        ("generate -p four", "not 'four'"),
        ("generate -p 2 -n 0", "-n: the count must be"),
        ("generate -p 2 -n 1.5", "-n: the count must be"),
        ("generate -p 2 --seed -1", "--seed: the seed must be"),
        ("generate -p 2 --threads 0", "--threads"),
        ("generate -p 2 --time-limit nan", "--time-limit"),
        ("generate -p 2 --format xml", "'xml'"),
        ("generate -p 2 --rule huoses=4", "did you mean houses?"),
        ("generate -p 2 --rule houses", "NAME=RANGE"),
        ("generate -p 2 --rule houses:5", "NAME=RANGE"),
        ("generate -p 2 --rule houses=4,drinks=5", "give each its own --rule"),
        ("generate -p 2 --rule mine.toml", "a file goes with --rules"),
        ("generate -p 2 --rules houses=5", "one rule goes with --rule"),
        ("generate -p 2 -o mine.toml", "writes no .toml files"),
        ("generate -p 2 --rule houses=6..4", "is empty"),
        ("generate -p 2 --preset balance", "did you mean balanced?"),
        ("generate -p 2 --rules none.toml", "cannot read none.toml"),
        ("generate -p 2 --include 0", "did you mean O?"),
        ("generate -p 2 --fair --at 1", "ROW,COL"),
        ("generate --from _-_/_-_", "give the player count"),
        ("generate -p 2 --from _-_/_-_ --format obg", "OBG has no board of 2×2"),
        ("generate -p 2 -o missing/maps.txt", "cannot write missing/maps.txt"),
        ("generate -p 2 -o .", "cannot write ."),
        ("generate -p 2 -n 99 -o maps.svg", "at most"),
        ("generate -p 2 --format csv -o maps.svg", "picture"),
        ("generate -p 2 -o maps.pdf", "writes no .pdf files"),
        ("score K4 --format json", "row 1, column 1"),
        ("score maps.txt", "cannot read maps.txt"),
        ("score -", "standard input holds no map"),
        ("score K3 C0 D2 G2 N0 M1 R3 F2 O1", "in quotes"),
        (f"repair {GOOD} --keep A", "tile A is not on the map"),
        ("genrate", "did you mean generate?"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, line, message):
    result = cli(*line.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not os.listdir()


def test_generate_writes_the_maps_of_the_api_and_names_its_seed(cli):
    result = cli("generate", "-p", 3, "-n", "1,000")
    seed = int(re.fullmatch(r"seed: (\d+)\n", result.stderr)[1])
    assert result.stdout.split() == [str(board) for board in fcm_maps.generate(3, 1000, seed=seed)]


@pytest.mark.parametrize("form", ["json", "jsonl", "csv", "obg"])
def test_what_generate_writes_reads_back(cli, form):
    request = ("generate", "-p", 2, "-n", 2500, "--seed", 1)
    written = cli(*request, "--format", form).stdout
    assert cli(*request, "-o", f"maps.{form}").stdout == ""
    with open(f"maps.{form}") as file:
        assert file.read() == written
    scores = json.loads(cli("score", f"maps.{form}", "--format", "json").stdout)
    assert [score["code"] for score in scores] == cli(*request).stdout.split()
    if form == "json":
        assert json.loads(written) == scores


def test_custom_tiles_read_back_and_have_no_obg_form(cli, tmp_path):
    (tmp_path / "tiles.toml").write_text(ODD_TILES, encoding="utf-8")
    request = ("generate", "-p", 2, "--tiles", "tiles.toml", "--include", "café", "--format")
    for form in ("code", "csv", "json"):
        result = cli("check", "--tiles", "tiles.toml", stdin=cli(*request, form).stdout)
        assert (result.exit_code, "Café" in result.stdout) == (0, True)
    assert "custom tile Café" in cli(*request, "obg").stderr


def test_text_draws_each_map_above_its_code(cli):
    request = ("generate", "-p", 2, "-n", 2, "--seed", 1)
    text = cli(*request, "--format", "text").stdout
    assert [line for line in text.splitlines() if line.count("-") == 6] == cli(*request).stdout.split()
    assert text.count("\n") > 30
    assert "\x1b" not in text


@pytest.mark.parametrize(("suffix", "mark"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("html", b"<html")])
def test_the_suffix_of_o_makes_a_picture(cli, tmp_path, suffix, mark):
    assert cli("generate", "-p", 2, "-o", f"map.{suffix}").exit_code == 0
    assert mark in (tmp_path / f"map.{suffix}").read_bytes()[:200]


def test_when_fewer_exist_all_are_written_with_exit_3(cli, tmp_path):
    expected = {code for code in reference.completions(FEW) if reference.is_balanced(code, 2)}
    result = cli("generate", "--from", FEW, "-n", 1000, "-o", "maps.json")
    assert result.exit_code == 3
    assert f"only {len(expected)} " in result.stderr
    assert {score["code"] for score in json.loads((tmp_path / "maps.json").read_text())} == expected
    result = cli("generate", "--from", FEW, "-n", "all")
    assert (result.exit_code, set(result.stdout.split())) == (0, expected)


def test_when_none_exists_json_is_an_empty_array(cli):
    result = cli("generate", *IMPOSSIBLE, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (3, [])
    assert "houses" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("generate", *IMPOSSIBLE), 3),
        (("generate", "-p", 5, "--time-limit", "1e-9"), 4),
        (("generate", "-p", 2, "--exclude", "what"), 2),
        (("score", "K4"), 2),
    ],
)
def test_a_file_stays_as_it_was_when_nothing_is_found(cli, tmp_path, arguments, code):
    (tmp_path / "maps.csv").write_text("precious")
    assert cli(*arguments, "-o", "maps.csv").exit_code == code
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"maps.csv": "precious"}


@pytest.mark.parametrize(
    "line", ["generate -p 2", "stats -p 2 -n 10", f"score {GOOD}", f"repair {GOOD}", "rules"]
)
def test_o_never_replaces_a_saved_series(cli, tmp_path, line):
    saved = (reference.ROOT / "tests/data/series-format-1.json").read_bytes()
    (tmp_path / "league.json").write_bytes(saved)
    result = cli(*line.split(), "-o", "league.json")
    assert result.exit_code == 2
    assert "holds a saved series" in result.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"league.json": saved}


@posix_only
def test_o_follows_a_link_and_keeps_the_files_mode(cli, tmp_path):
    (tmp_path / "real.txt").touch(0o600)
    (tmp_path / "link.txt").symlink_to("real.txt")
    cli("generate", "--from", GOOD, "-o", "link.txt")
    assert (tmp_path / "link.txt").is_symlink()
    assert (tmp_path / "real.txt").read_text() == GOOD + "\n"
    assert stat.S_IMODE((tmp_path / "real.txt").stat().st_mode) == 0o600


def test_score_gives_the_recorded_scores(cli):
    path = reference.ROOT / "tests/data/scored.jsonl"
    scores = [json.loads(line) for line in cli("score", path, "--format", "jsonl").stdout.splitlines()]
    for score, line in zip(scores, path.read_text().splitlines(), strict=True):
        score["violations"] = [{"rule": violation["rule"]} for violation in score["violations"]]
        assert score == json.loads(line)


def test_score_text_sets_each_rule_beside_its_range(cli):
    result = cli("score", GOOD, "--rule", "houses=7..", "--rule", "house_share_per_road_system=..50")
    assert result.exit_code == 0
    assert all(f"\n{rule.name} " in result.stdout for rule in MEASURES[:14])
    assert re.search(r"\nhouses +5 +7\.\. +too low by 2\n", result.stdout)
    assert re.search(r"\nhouse_share_per_road_system +60% +\.\.50 +too high by 10 points\n", result.stdout)
    assert result.stdout.endswith("not balanced: 2 rules broken\n")


@pytest.mark.parametrize("form", ["text", "json", "jsonl", "csv"])
def test_a_batch_keeps_its_order_past_bad_lines_and_mixed_sizes(cli, form):
    rng = random.Random(1)
    codes = [reference.deal(rng, *reference.BOARDS[rng.choice([2, 3, 5])]) for _ in range(12)]
    lines = [*codes[:5], "K3-K3", "# a comment", codes[5].replace("-", " "), *codes[6:]]
    result = cli("score", "-", "--format", form, stdin="\n".join(lines))
    assert re.findall(r"(?:[A-T]\d[-/])+[A-T]\d", result.stdout) == codes
    assert result.exit_code == 2
    assert re.fullmatch(r"error: line 6: row 1, column 2: tile K is used twice.*\n", result.stderr)


def test_an_argument_is_one_map_in_any_form(cli):
    holed = "-1,0,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1"
    result = cli("score", GOOD.replace("/", "\n"), holed, json.dumps({"code": BAD}), "--format", "csv")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["code"] for row in rows] == [GOOD, GOOD.replace("K3", "."), BAD]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_check_answers_by_its_exit_code(cli):
    assert cli("check", GOOD).exit_code == 0
    result = cli("check", GOOD, BAD, "--preset", "random", "--rule", "houses=5")
    assert result.exit_code == 1
    assert result.stdout == f"{GOOD}  balanced\n{BAD}  not balanced: houses 6 (needs 5)\n"
    assert cli("check", BAD, "K4").exit_code == 2
    result = cli("check", "-q", stdin=BAD)
    assert (result.exit_code, result.stdout) == (1, "")


def test_fair_takes_a_band_or_none_and_generate_agrees_with_check(cli):
    plain = cli("generate", "-p", 2, "-n", 30, "--seed", 1).stdout
    fair = cli("generate", "-p", 2, "--fair", "-n", 30, "--seed", 1).stdout
    assert cli("check", "--fair", "-", stdin=fair).exit_code == 0
    assert cli("check", "--fair", fair.split()[0]).exit_code == 0
    assert cli("check", "--fair", "0..", stdin=plain).exit_code == 0
    result = cli("check", "--fair", stdin=plain)
    assert result.exit_code == 1
    assert re.search(r"not fair: in a (usual|short|long) game the draft gives", result.stdout)
    verdicts = [line.endswith("; fair") for line in result.stdout.splitlines()]
    scores = json.loads(cli("check", "--fair", "--format", "json", stdin=plain).stdout)
    rows = csv.DictReader(cli("check", "--fair", "--format", "csv", stdin=plain).stdout.splitlines())
    assert [score["fair"] for score in scores] == [row["fair"] == "true" for row in rows] == verdicts


def test_running_out_of_tries_is_exit_4(cli):
    assert cli("generate", "-p", 6, "--fair", "100", "--tries", 50).exit_code == 4


def test_a_limit_says_how_many_maps_were_written(cli):
    result = cli("generate", "--from", FEW, "-n", 5, "--differ", 2)
    written = len(result.stdout.split())
    assert (result.exit_code, written > 0) == (4, True)
    assert result.stderr.endswith(f"maps written: {written}\n")


def test_at_takes_several_squares_after_one_flag(cli):
    request = ("generate", "-p", 2, "--seed", 1, "--at", "1,1")
    code = cli(*request, "8,8").stdout
    assert code == cli(*request, "--at", "8,8").stdout
    squares = reference.lay_out(code.strip())
    assert squares[1, 1] == squares[8, 8] == "."


def test_printed_rules_give_the_same_rules_back_and_later_options_win(cli, tmp_path):
    assert cli("rules", "--preset", "connected", "--rule", "houses=7..", "-o", "mine.toml").exit_code == 0
    text = (tmp_path / "mine.toml").read_text()
    assert list(tomllib.loads(text)["players"]) == list("23456")
    assert cli("rules", "--preset", "random", "--rules", "mine.toml").stdout == text
    changed = cli("rules", "-p", 3, "--rule", "houses=1", "--rule", "houses=2", "--rules", "mine.toml").stdout
    rules = tomllib.loads(changed)["players"]["3"]["rules"]
    assert (rules["houses"], rules["road_systems"]) == ("2", "1")


def test_repair_writes_the_map_and_tells_the_steps(cli):
    result = cli("repair", BAD)
    code = result.stdout.strip()
    assert result.exit_code == 0
    assert reference.is_balanced(code, 2)
    assert result.stderr.startswith("1 cell changes, proved to be the fewest:\n  1. ")
    (record,) = json.loads(cli("repair", "-", "--format", "json", stdin=BAD).stdout)
    assert (record["code"], record["balanced"], record["proved"], len(record["steps"])) == (
        code,
        True,
        True,
        1,
    )
    assert cli("repair", BAD, "--format", "text").stdout.endswith(f"{code}\n\n{result.stderr}")
    assert str(fcm_maps.Map.parse(cli("repair", BAD, "--format", "obg").stdout)) == code
    assert cli("repair", BAD, "--keep", "A,K").stdout.endswith("A1\n")
    assert cli("repair", BAD, "--keep", "K,C,D,G,N,M,R,F,A").exit_code == 3
    assert "nothing to change" in cli("repair", GOOD).stderr
    assert "more than one map" in cli("repair", stdin=f"{GOOD}\n{BAD}").stderr
