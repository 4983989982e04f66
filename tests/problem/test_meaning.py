"""Presets that combine, seeds and ranges in other forms, and the notes that say what would be lost."""

import hashlib
import json
from fractions import Fraction
from pathlib import Path

import click
import pytest

import fcm_maps
from fcm_maps import InputError, Range, generate, rules_for
from fcm_maps.cli.group import COMMANDS
from fcm_maps.cli.group import cli as group
from fcm_maps.rules.measures import MEASURES

GOOD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
LIVELY = {"unreached_houses": "0", "lone_seats": "0", "seat_drinks": "1.."}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("ketchup", [False, True])
@pytest.mark.parametrize("players", range(2, 7))
def test_lively_adds_three_rules_to_any_preset(players, ketchup):
    assert rules_for(players, preset="lively", ketchup=ketchup) == rules_for(
        players, rules=LIVELY, ketchup=ketchup
    )
    for first in ("random", "intro", "connected", "islands"):
        both = rules_for(players, preset=f"{first},lively", ketchup=ketchup)
        assert both == rules_for(players, preset=first, rules=LIVELY, ketchup=ketchup)


def test_each_preset_lays_only_its_changes_over_those_before():
    balanced, islands, quiet = (rules_for(3, preset=name) for name in ("balanced", "islands", "quiet"))
    both = rules_for(3, preset=["Islands", "quiet", "balanced"])
    for rule in MEASURES:
        changed = [each[rule.name] for each in (islands, quiet) if each[rule.name] != balanced[rule.name]]
        assert [both[rule.name]] == (changed or [balanced[rule.name]])
    assert str(rules_for(3, preset="islands, connected")["road_systems"]) == "1"
    assert rules_for(3, preset="connected,islands")["road_systems"] == islands["road_systems"]


def test_a_saved_series_keeps_a_combination():
    made = fcm_maps.make_series(2, 1, preset="intro,lively", rules="houses=4..", measure="houses", seed=1)
    made.save("league.json")
    assert [each.options["preset"] for each in fcm_maps.read_records("league.json")] == ["intro,lively"]
    assert json.loads(fcm_maps.Series.load("league.json").to_jsonl())["preset"] == "intro,lively"


@pytest.mark.parametrize(
    ("preset", "message"),
    [("lively,random", "can only come first"), ("balanced,intro", "first"), ("quiet,livly", "mean lively")],
)
def test_bad_combinations(preset, message):
    with pytest.raises(InputError, match=message):
        rules_for(2, preset=preset)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("command", ["generate", "series --measure houses"])
def test_a_record_keeps_a_combination(cli, command, form):
    made = cli(*command.split(), "-p2", "-n2", "--seed=1", "--preset=Islands, lively", "-o", f"maps.{form}")
    assert made.exit_code == 0
    assert [each.options["preset"] for each in fcm_maps.read_records(f"maps.{form}")] == [
        "islands,lively"
    ] * 2
    assert cli("check", f"maps.{form}").exit_code == 0
    assert cli("check", f"maps.{form}", "--preset=connected").exit_code == 1


def test_a_file_that_undoes_a_preset_is_named(cli):
    cli("rules", "-p2", "-o", "mine.toml")
    for command in (["generate", "-p2"], ["check", GOOD], ["rules", "-p2"]):
        said = cli(*command, "--preset=islands,quiet", "--rules=mine.toml").stderr
        assert "mine.toml undoes the preset islands: its road_systems=2..99 replaces 5.." in said
        assert "undoes the preset quiet" in said


@pytest.mark.parametrize(
    ("text", "more"),
    [("houses = 6", []), ('road_systems = "6..7"', []), ('road_systems = ".."', ["--rule=road_systems=5.."])],
)
def test_a_file_that_leaves_a_preset_in_force_is_not(cli, text, more):
    Path("mine.toml").write_text(text)
    assert cli("rules", "-p2", "--preset=islands", "--rules=mine.toml", *more).stderr == ""


def single_valued():
    for name in COMMANDS:
        for option in group.get_command(None, name).params:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                yield name, option


def test_every_option_of_one_value_names_the_one_that_it_drops(capsys):
    typical = {"SECONDS": "5", "ROW,COL": "1,1", "MEASURE": "houses"}
    for name, option in single_valued():
        choices = getattr(option.type, "choices", None)
        last = choices[0] if choices else typical.get(option.type.name, "2")
        needed = ["-o", "deck.html"] * (name == "deck" and option.name != "path") + ["plan"] * (
            name == "event"
        )
        words = [*needed, f"{option.opts[-1]}=first", option.opts[0], last]
        group.get_command(None, name).make_context(name, words)
        assert f"so '{last}' replaces 'first'" in capsys.readouterr().err, (name, option.name)


def test_the_last_value_wins_and_a_repeated_one_is_no_news(cli):
    twice = cli("rules", "-p2", "--preset=islands", "--preset", "quiet", "--players=2")
    assert twice.stdout == cli("rules", "-p2", "--preset=quiet").stdout
    assert len(twice.stderr.splitlines()) == 1
    assert "'quiet' replaces 'islands'; to combine presets, join them with commas" in twice.stderr


def seed_of(seed):
    return generate(2, seed=seed).seed


def test_a_text_seed_is_hashed_and_a_number_is_not():
    assert seed_of("winter open") == int(hashlib.sha256(b"winter open").hexdigest()[:12], 16)
    assert [seed_of(text) for text in ("7", " 007", "1e3", str(2**64 - 1))] == [7, 7, 1000, 2**64 - 1]
    assert seed_of("cafe\u0301") == seed_of("caf\xe9 ")
    assert len({seed_of(text) for text in ("a", "A", "1.5", str(2**64), "\udc80")}) == 5


@pytest.mark.parametrize("seed", ["-1", "--fair", " ", -1, 2**64, 1.5, True])
def test_bad_seeds(seed):
    with pytest.raises(InputError, match="the seed must be"):
        seed_of(seed)


def test_a_text_seed_works_wherever_a_number_does(cli):
    number = seed_of("winter open")
    for command in ("generate", "stats -n 50", "series -n 2 --measure houses --format json"):
        text, plain = (cli(*command.split(), "-p2", "--seed", seed) for seed in ("winter open", number))
        assert (text.exit_code, text.stdout) == (0, plain.stdout)
    assert json.loads(text.stdout)["seed"] == number
    assert fcm_maps.make_deck(2, 1, ketchup=True, preset="intro", seed="winter open").seed == number


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ((8, 9), "8..9"),
        ([None, 2], "..2"),
        ((1, None), "1.."),
        (range(8, 10), "8..9"),
        (range(9, 7, -1), "8..9"),
        ((12.5, Fraction(50)), "12.5..50"),
    ],
)
def test_ranges_as_python_has_them(given, text):
    assert str(Range.parse(given)) == text


@pytest.mark.parametrize(
    "given", [(9, 8), (1, 2, 3), range(0), range(1, 9, 2), (-1, 2), (True, 2), ((1, 2), 3)]
)
def test_what_is_no_range(given):
    with pytest.raises(InputError):
        rules_for(2, rules={"houses": given})


def test_rules_as_text():
    expected = rules_for(2, rules={"houses": 7, "drinks": (5, None)})
    for text in ("houses=7, drinks>=5", ["houses = 7", "drinks=5.."]):
        assert rules_for(2, rules=text) == expected
    Path("houses=7").write_text("houses = 4")
    assert str(rules_for(2, rules="houses=7")["houses"]) == "4"  # a file of that name wins
    with pytest.raises(InputError, match="did you mean houses"):
        rules_for(2, rules="house=7")


TOWNS = "F2-A2-P3/N0-M1-L2/Q3-B3-H2"  # its two players never meet


@pytest.mark.parametrize(
    "command",
    [
        ["generate", "--fair", "--from", TOWNS],
        ["generate", "--fair", "--from", TOWNS, "-o", "map.svg"],
        ["best", "--maximize=fairness", "--from", TOWNS],
        ["repair", "--fair", TOWNS],
    ],
)
def test_a_fair_map_that_is_not_lively_gets_one_line(cli, command):
    (line,) = (line for line in cli(*command).stderr.splitlines() if "lively" in line)
    assert "a seat has no rival" in line
    assert line.endswith("--preset lively")


def test_the_hint_keeps_the_preset_and_is_only_for_dull_fair_maps(cli):
    assert "--preset intro,lively" in cli("generate", "--fair", "--preset=intro", "--from", TOWNS).stderr
    assert "lively" not in cli("generate", "--from", TOWNS).stderr
    lively = cli("generate", "-p2", "--seed=1", "--fair", "--preset=lively").stdout.strip()
    assert "lively" not in cli("generate", "--fair", "--from", lively).stderr
