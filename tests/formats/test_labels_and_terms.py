"""What a file says about a map outlives every command that reads it and writes about it."""

import csv
import io
import json
from html import unescape

import pytest

import fcm_maps

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"  # balanced, with five houses
BROKEN = "K3-C0-D2/G2-N0-M1/R3-F2-A1"
LARGER = "K0-M2-T2-G2/S1-B1-E3-Q2/D1-J0-N3-F1/O1-A3-L3-R1"
ODD_LABELS = ['=SUM(A1), "x"', "'@home", "-1; <b>&é 100%s", "+"]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def lines(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        f"Round 1: {CODE}\n{LARGER}\nFinal: {BROKEN}\n",
        f"label,code\nRound 1,{CODE}\n,{LARGER}\nFinal,{BROKEN}\n",
        json.dumps([{"code": CODE, "label": "Round 1"}, {"code": LARGER}, {"map": f"Final: {BROKEN}"}]),
    ],
)
def test_score_and_check_keep_each_label_with_its_map(cli, text):
    names = [f"Round 1: {CODE}", LARGER, f"Final: {BROKEN}"]
    assert [line.split("  ")[0] for line in cli("check", stdin=text).stdout.splitlines()] == names
    assert [
        line for line in cli("score", stdin=text).stdout.splitlines() if line.endswith(tuple(names))
    ] == names
    for command in ("score", "check"):
        written = lines(cli(command, "--format", "jsonl", stdin=text).stdout)
        assert [record.get("label") for record in written] == ["Round 1", None, "Final"]
        table = rows(cli(command, "--format", "csv", stdin=text).stdout)
        assert [(row["label"], row["code"]) for row in table] == [
            ("Round 1", CODE),
            ("", LARGER),
            ("Final", BROKEN),
        ]


@pytest.mark.parametrize("command", [["repair"], ["starts"], ["routes"], ["show"]])
def test_a_command_on_one_map_keeps_its_label(cli, tmp_path, command):
    given = json.dumps({"code": CODE, "label": "Round <1>"})
    text = ["--format", "text"] if command == ["repair"] else []
    assert "Round <1>" in cli(*command, given, *text).stdout
    for suffix in ("svg", "html"):
        cli(*command, given, "-o", tmp_path / f"map.{suffix}")
        written = (tmp_path / f"map.{suffix}").read_text("utf-8")
        assert "Round <1>" in unescape(written)
        assert "<1>" not in written
    if command != ["show"]:
        assert '"label": "Round <1>"' in cli(*command, given, "--format", "json").stdout


def test_python_keeps_a_label():
    assert fcm_maps.score(f"Round 1: {CODE}").to_dict()["label"] == "Round 1"
    assert "label" not in fcm_maps.score(CODE).to_dict()
    assert "Round 1" in fcm_maps.draw(f"Round 1: {CODE}").svg()


def test_a_label_is_never_a_formula_and_reads_back_as_it_was(cli):
    given = "".join(json.dumps({"code": CODE, "label": label}) + "\n" for label in ODD_LABELS)
    table = cli("score", "--format", "csv", stdin=given).stdout
    assert [row["label"] for row in rows(table)] == [f"'{label}" for label in ODD_LABELS]
    assert [
        each["label"] for each in lines(cli("score", "--format", "jsonl", stdin=table).stdout)
    ] == ODD_LABELS


def test_a_label_cannot_break_a_line_or_steer_a_terminal(cli):
    given = json.dumps({"code": CODE, "label": "a\nb\x1b[2J\ud800"})
    assert cli("check", stdin=given).stdout == f"a b\ufffd[2J\ufffd: {CODE}  balanced\n"
    assert len(cli("check", "--format", "csv", stdin=given).stdout.splitlines()) == 2


@pytest.mark.parametrize("form", ["csv", "json", "jsonl"])
def test_a_record_is_judged_by_its_own_ranges_unless_others_are_given(cli, form):
    written = cli("score", CODE, "--rule", "houses=7", "--rule", "drinks=1..", "--format", form).stdout

    def broken(*options):
        (record,) = lines(cli("check", "--format", "jsonl", *options, stdin=written).stdout)
        return [(each["rule"], each["range"]) for each in record["violations"]], record.get("rules")

    assert broken() == ([("houses", "7")], {"houses": "7", "drinks": "1.."})
    assert broken("--rule", "houses=5") == ([], {"houses": "5", "drinks": "1.."})
    assert broken("--preset", "balanced") == ([], None)


@pytest.mark.parametrize("options", ["--rule houses=7", "--preset random --rule houses=8"])
def test_generated_maps_pass_by_their_records(cli, tmp_path, options):
    cli("generate", "-p", 2, "-n", 3, "--seed", 1, *options.split(), "-o", tmp_path / "maps.csv")
    assert cli("check", tmp_path / "maps.csv").exit_code == 0
    assert cli("check", tmp_path / "maps.csv", "--preset", "balanced").exit_code == 1


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_record_keeps_sizes_weights_and_given_starts(cli, tmp_path, form):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        "[sizes]\nspaces = [2, 90, 95, 99]\n[starts]\ndistance = [1, 0.9]\ndecay = 0.5\nfar = 1\n"
    )
    path, at = tmp_path / f"map.{form}", [(6, 1), (11, 5)]
    cli("score", CODE, "--rules", rules, "--at", "6,1", "--at", "11,5", "-o", path)
    (record,) = fcm_maps.read_records(path)
    assert record.rules == fcm_maps.rules_for(2, rules=rules, at=at) != fcm_maps.rules_for(2, rules=rules)
    (again,) = lines(cli("score", path, "--format", "jsonl", "--measure", "fairness").stdout)
    assert again["measures"]["fairness"] == fcm_maps.place_starts(CODE, at=at, rules=rules).fairness
    assert lines(cli("score", path, "--format", "jsonl", "--at", "11,5").stdout)[0]["at"] == [[11, 5]]


@pytest.mark.parametrize(
    "cell", ["houses = 7; drinks >= 1", "houses=7 to 7, drinks=1+", "Houses=7 drinks=1.."]
)
def test_ranges_as_people_type_them_in_a_cell(cli, cell):
    (record,) = lines(cli("score", "--format", "jsonl", stdin=f'code,rules\n{CODE},"{cell}"\n').stdout)
    assert record["rules"] == {"houses": "7", "drinks": "1.."}


def test_a_users_own_columns_of_those_names_state_nothing_and_a_slip_is_named(cli):
    table = f"code,rules,at,sizes,round\n{CODE},no milestones,19:30,big,1\n{CODE},bank=50,Ann's,,2\n"
    assert cli("check", stdin=table).stdout == f"{CODE}  balanced\n" * 2
    slip = cli("check", stdin=f"code,rules\n{CODE},housse=7\n")
    assert (slip.exit_code, "did you mean houses" in slip.stderr) == (2, True)


def test_an_events_files_read_back_with_each_tables_own_rules(cli):
    tables = [
        {"round": "Round 1", "table": 1, "players": 2, "box": "Club", "code": CODE, "fairness": 1},
        {"round": "Final", "table": 1, "players": 2, "box": None, "code": CODE, "rules": {"houses": "7"}},
    ]
    table = "round,table,players,box,code,fairness,rules\n"
    table += f"Round 1,1,2,Club,{CODE},1,\nFinal,1,2,,{CODE},1,houses=7\n"
    expected = (
        f"Round 1, table 1: {CODE}  balanced\nFinal, table 1: {CODE}  not balanced: houses 5 (needs 7)\n"
    )
    for text in (
        json.dumps({"title": "x", "tables": tables}),
        json.dumps({"format": 1, "tables": tables}, indent=2),
        table,
    ):
        assert cli("check", stdin=text).stdout == expected
    assert "format 2" in cli("check", stdin=json.dumps({"format": 2, "tables": tables})).stderr


def test_starts_and_show_begin_from_a_records_own_starts(cli):
    record = json.dumps({"code": CODE, "at": [[6, 1]]})
    for words, entrance in (([], [6, 1]), (["--at", "11,5"], [11, 5])):
        assert (
            json.loads(cli("starts", record, "--format", "json", *words).stdout)["starts"][0]["entrance"]
            == entrance
        )
        assert "Player 1 at {},{}".format(*entrance) in cli("show", record, *words).stdout


@pytest.mark.parametrize(
    "at", [[[6.0, 1.0], [11, 5]], [["6", "1"], ["11", "5"]], "6,1 11,5", "(6, 1); (11, 5)"]
)
def test_terms_hold_however_the_starts_are_spelt_and_with_no_player_count(cli, at):
    record = {"code": CODE, "at": at, "rules": {"houses": 7}, "weights": {"far": 0.5}}
    (again,) = lines(cli("score", json.dumps(record), "--format", "jsonl").stdout)
    assert (again["at"], again["rules"], again["weights"]) == (
        [[6, 1], [11, 5]],
        {"houses": "7"},
        {"far": 0.5},
    )
    assert "at must list squares" in cli("score", json.dumps(record | {"at": [[6, 1], [11]]})).stderr


def test_python_judges_a_record_by_its_own_rules():
    board = fcm_maps.Map.parse("K3-C0-D2/G2-N0-M1/R3-F2-O1")
    record = fcm_maps.MapRecord(board, "Final", 3, {"preset": "random", "rules": [{"houses": "..1"}]})
    score = fcm_maps.score(record)
    assert (score.label, score.players, [each.rule for each in score.violations]) == ("Final", 3, ["houses"])
    assert fcm_maps.score(record, preset="random").balanced
    assert fcm_maps.check(record, preset="random")[0].passes
    assert len(fcm_maps.place_starts(record, draft=True).starts) == 3
    # A picture keeps them under any preset, as it did in release 1.1.0.
    assert "1 rule broken" in fcm_maps.draw(record, overlays="violations", preset="random").svg()
    assert "Out of range:</b> houses." in fcm_maps.setup_sheets(record, preset="random")
    unruled = record._replace(options={"preset": "random", "rules": [{"houses": score.houses - 1}]})
    assert fcm_maps.score(fcm_maps.repair(unruled)).houses == score.houses - 1
