import random
import tomllib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from fcm_maps import InputError, Range, rules_for
from fcm_maps.problem.problem import make_problem
from fcm_maps.rules.files import rules_file_text
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.presets import PRESETS
from tests.support import reference

DATA = Path(__file__).parent.parent / "data"
NAMES = [rule.name for rule in MEASURES]


@pytest.fixture
def write(tmp_path):
    def write(text, name="rules.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def binding(rules):
    return {rule.name: str(limits) for rule, limits in rules.binding()}


def refusal(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    message = str(caught.value)
    assert "\n" not in message
    assert len(message) < 400
    return message


@pytest.mark.parametrize(
    ("value", "low", "high", "text"),
    [
        ("4..6", 4, 6, "4..6"),
        ("..2", None, 2, "..2"),
        ("10..", 10, None, "10.."),
        ("11", 11, 11, "11"),
        ("0", 0, 0, "0"),
        ("..0", None, 0, "..0"),
        ("..", None, None, ".."),
        (" 4 .. 6 ", 4, 6, "4..6"),
        ("4–6", 4, 6, "4..6"),
        ("4…6", 4, 6, "4..6"),
        ("..62.5%", None, Fraction(125, 2), "..62.5"),
        (100, 100, 100, "100"),
        (np.int16(7), 7, 7, "7"),
        (12.5, Fraction(25, 2), Fraction(25, 2), "12.5"),
    ],
)
def test_ranges_read_and_print(value, low, high, text):
    assert Range.parse(value) == Range(low, high) == Range.parse(text)
    assert str(Range.parse(value)) == text


@pytest.mark.parametrize(
    "value",
    ["", "many", "-1", "-1..3", "1..2..3", "1...3", "1e3", "9" * 50, None, True, [4, 5, 6], float("nan")],
)
def test_what_is_no_range_is_refused(value):
    assert "is not a range; write it like 4..6" in refusal(Range.parse, value)


def test_a_long_run_of_spaces_is_refused_at_once():
    assert "is not a range" in refusal(Range.parse, "1" + " " * 1_000_000 + "x")


def test_empty_and_negative_ranges_are_refused():
    assert "6..4 is empty" in refusal(Range.parse, "6..4")
    assert "from 0 up" in refusal(Range, -1, 3)


def test_a_range_read_back_still_holds_its_ends():
    for end in (Fraction(100, 3), Fraction(200, 3)):
        assert end in Range.parse(str(Range(end, end)))


def test_a_range_gives_the_counts_whose_share_is_inside():
    rng = random.Random(1)
    for _ in range(300):
        low, high = sorted(Fraction(rng.randrange(240), 2) for _ in range(2))
        total = rng.randrange(1, 15)
        first, last = Range(low, high).counts(20, total)
        inside = [count for count in range(21) if low <= Fraction(100 * count, total) <= high]
        assert list(range(first, last + 1)) == inside
    assert Range(50, 60).counts(20, share_of=0) == (0, 20)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_default_is_the_published_ranges(players):
    rules, published = rules_for(players), reference.published(players)
    assert binding(rules) == published["rules"]
    assert {name: list(scale) for name, scale in rules.sizes._asdict().items()} == published["sizes"]


def test_presets():
    assert binding(rules_for(4, preset="random")) == {}
    assert binding(rules_for(4, preset=" Intro")) == {"drinks_of_each_type": "1.."}
    kept = {name: text for name, text in binding(rules_for(4)).items() if "per_road_system" not in name}
    assert binding(rules_for(4, preset="connected")) == kept | {"road_systems": "1"}
    assert {rules_for(4, preset=name).sizes for name in PRESETS} == {rules_for(4).sizes}


def test_ketchup_and_six_players_switch_the_ranges():
    shipped = tomllib.loads((reference.ROOT / "engine/rules/data/ketchup.toml").read_text())["players"]
    for players in reference.BOARDS:
        rules = rules_for(players, ketchup=True)
        assert {name: str(rules[name]) for name in NAMES} == dict.fromkeys(NAMES, "..") | shipped[
            str(players)
        ]["rules"]
    assert rules_for(6) == rules_for(6, ketchup=True)


def test_later_sources_win(write):
    first = write('[rules]\nhouses = "1..2"\ndrinks = "3"\nneighborhoods = "4"', "first.toml")
    second = write('drinks = "5.."\nneighborhoods = "6"', "second.toml")
    rules = rules_for(3, preset="intro", rules=[first, str(second), {"neighborhoods": 7}])
    assert binding(rules) == {
        "houses": "1..2",
        "drinks": "5..",
        "drinks_of_each_type": "1..",
        "neighborhoods": "7",
    }
    assert rules_for(3, rules=[{"drinks": 9}, first])["drinks"] == Range(3, 3)
    assert rules_for(3, rules=[first, rules_for(3)]) == rules_for(3)


def test_rule_names_are_read_generously():
    assert rules_for(2, rules={"Houses-per neighbourhood": 1})["houses_per_neighborhood"] == Range(1, 1)


def test_a_format_1_rules_file_opens():
    path = DATA / "rules-format-1.toml"
    shared = {"house_share_per_road_system": "..62.5", "drinks": "7", "road_systems": "..4"}
    two, four = rules_for(2, preset="random", rules=path), rules_for(4, preset="random", rules=path)
    assert binding(two) == shared | {"houses": "3..12"}
    assert binding(four) == shared | {"houses": "9.."}
    assert four.sizes == ((3, 6, 20, 90), (1, 5, 25, 89), (2, 4, 30, 50))
    assert two.starts.distance == (1, 0.5, 0.25)
    assert rules_for(4, rules=path)["neighborhoods"].is_open
    assert rules_for(2, rules=path)["neighborhoods"] == Range(10, 12)


def test_written_rules_come_back_over_any_preset(write):
    rng = random.Random(2)
    for preset in PRESETS:
        written = []
        for players in reference.BOARDS:
            ranges = {name: rng.choice(["..", "..0", "3", "2..", "1..9"]) for name in NAMES}
            rules = rules_for(
                players, ketchup=True, rules=[ranges, {"drink_share_per_road_system": "0.5..66.67"}]
            )
            written.append(replace(rules, starts=rules.starts.updated({"distance": [2, 0.125]})))
        path = write(rules_file_text(written, "two\nlines"))
        assert tomllib.loads(path.read_text())["format"] == 1
        assert [rules_for(players, preset=preset, rules=path) for players in reference.BOARDS] == written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\nnovelty = 1", "format 2 is not one this version reads"),
        ("[rules", "is not valid TOML"),
        ('[rules]\nhuses = "4"', "unknown rule 'huses'; did you mean houses?"),
        ('[rules]\nhouses = "lots"', "rule houses: 'lots' is not a range"),
        ('[rules]\nhouses = "6..4"', "rule houses: the range 6..4 is empty"),
        ('[rules]\nhouses = "4.5.."', "must be in whole numbers"),
        ('[rule]\nhouses = "4"', "unknown section 'rule'; did you mean rules?"),
        ("rules = 3", "rules must be a section"),
        ("players = 4", "players must be a section"),
        ("[players]\n4 = 1", "players.4 must be a section"),
        ("[players.7.rules]", "'7' under [players] is no player count from 2 to 6"),
        ('[players.5.rules]\nhouses = "x"', "[players.5]: rule houses: 'x' is not a range"),
        ('[players.3.rules]\nhouses = "4"', "has rules for 3 players, but none for 2"),
        ("[sizes]\nspace = [1, 2, 3, 4]", "unknown size scale 'space'; did you mean spaces?"),
        ("[sizes]\nspaces = [4, 3, 2, 1]", "sizes.spaces must be four rising whole numbers"),
        ("[sizes]\nempty = [1, 2, 3]", "sizes.empty must be four rising whole numbers"),
        ("[sizes]\nroutes = [1, 2, 3, 10000]", "up to 9999"),
        ("[starts]\ndistanse = [1]", "unknown weight 'distanse'"),
        pytest.param("#" * (1 << 20) + "\n", "is too large", id="large"),
    ],
)
def test_a_bad_rules_file_is_refused_by_name(write, text, message):
    path = write(text)
    found = refusal(rules_for, 2, rules=path)
    assert message in found
    assert str(path) in found


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (7, {}, "the player count must be a whole number from 2 to 6, not 7"),
        (2, {"preset": "conected"}, "unknown preset 'conected'; did you mean connected?"),
        (2, {"preset": "x"}, "the presets are balanced, random, intro, connected"),
        (2, {"rule": {}}, "unknown option 'rule'; did you mean rules?"),
        (2, {"rules": 5}, "rules must be a mapping"),
        (2, {"rules": "no-such-file.toml"}, "cannot read no-such-file.toml"),
        (None, {}, "give the player count or a layout"),
        (None, {"layout": "_-_"}, "is no standard size"),
        (2, {"layout": 5}, "a layout is a code"),
        (2, {"layout": "A-A"}, "layout: row 1, column 2"),
        (2, {"include": "A,Nope"}, "include: unknown tile 'Nope'"),
        (2, {"exclude": 5.5}, "exclude: it must be tile names"),
        (2, {"include": "A", "exclude": "a"}, "tile A is both excluded and included"),
        (2, {"layout": "B-_", "exclude": ["B"]}, "tile B is both excluded and in the layout"),
    ],
)
def test_bad_options_are_refused(players, options, message):
    assert message in refusal(make_problem, players, options)


def offered(problem):
    return [{problem.tiles.cell_codes[face] for face in faces} for faces in problem.choices]


def test_the_pool():
    def pool(players, **options):
        return {code[:-1] for code in offered(make_problem(players, options))[-1]}

    base = set(reference.BASE)
    assert pool(5) == base
    assert pool(2, ketchup=True) == pool(6) == base | set("UVWXY")
    assert pool(2, include="z, u", exclude=["A", "b"]) == base - set("AB") | set("UZ")
    assert pool(2, tiles=DATA / "tiles-format-1.toml") == base | {"Mall", "Pond"}


def test_a_layout_limits_each_cell():
    problem = make_problem(2, {"layout": "A1-B-X/Z-.-_"})
    *named, free = offered(problem)
    assert named == [{"A1"}, {"B0", "B1", "B2", "B3"}, {"X0"}, {"Z0", "Z1"}, {"."}]
    assert free == {f"{name}{turns}" for name in reference.BASE[2:] for turns in range(4)}
    assert make_problem(None, {"layout": "/".join(["_-_-_"] * 4)}).rules == rules_for(3)
    assert hash(problem) == hash(make_problem(2, {"layout": "a1-b-x/z-.-_"}))
