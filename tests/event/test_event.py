"""Events: the plan, the boxes, the maps, and keeping them from run to run."""

import csv
import io
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise
from pathlib import Path

import pytest

import fcm_maps
from fcm_maps import InputError, LimitReached, NotEnoughMaps, make_event
from fcm_maps.core.store import locked
from fcm_maps.event.plan import read_plan
from tests.support import play_reference, reference

PLAN = """
title = "Winter Open"
seed = "winter"

[[boxes]]
name = "Club 1"
ketchup = true
[[boxes]]
name = "Club 2"
exclude = "K"
[[boxes]]
name = "Club 3"

[[rounds]]
name = "Round 1"
players = 11
[[rounds]]
name = "Round 2"
players = 7
same_map = false
table_size = 3
[[rounds]]
name = "Final"
tables = [4]
ketchup = true
"""
LOOSE = {"seed": 1, "preset": "random", "rules": {"fairness": "20.."}, "match": 80}


def rows_of(code):
    return [[cell[:-1] for cell in row.split("-")] for row in code.split("/")]


def names_in(code):
    return {name for row in rows_of(code) for name in row}


def difference(one, other):
    rows, turned, counts = rows_of(one), rows_of(other), []
    for _ in range(4):
        turned = [list(row) for row in zip(*turned[::-1], strict=True)]
        if (len(rows), len(rows[0])) == (len(turned), len(turned[0])):
            pairs = (pair for both in zip(rows, turned, strict=True) for pair in zip(*both, strict=True))
            counts.append(sum(mine != theirs for mine, theirs in pairs))
    return min(counts, default=99)


def seating(event):
    return {(table.round, table.table): (table.players, table.box, table.code) for table in event.tables}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("event") / "plan.toml"
    path.write_text(PLAN)
    return path.parent, make_event(path)


@pytest.fixture
def event(first_run):
    return first_run[1]


@pytest.fixture
def plan(first_run, tmp_path):
    """A plan that has been run."""
    return Path(shutil.copytree(first_run[0], tmp_path / "event")) / "plan.toml"


def kept(plan):
    return plan.with_name("plan.maps.json")


def rerun(plan, *edits, **options):
    text = plan.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    plan.write_text(text)
    return make_event(plan, **options)


def changed(before, after):
    old, new = seating(before), seating(after)
    return {place for place in old.keys() | new.keys() if old.get(place) != new.get(place)}


def test_the_tables_their_boxes_and_their_maps(event):
    rounds = {name: [t for t in event.tables if t.round == name] for name in ("Round 1", "Round 2", "Final")}
    assert [[table.players for table in each] for each in rounds.values()] == [[4, 4, 3], [3, 2, 2], [4]]
    assert [len({table.code for table in each}) for each in rounds.values()] == [2, 3, 1]
    for tables in rounds.values():
        assert len({table.box for table in tables}) == len(tables)
        values = [play_reference.fairness(table.code, table.players) for table in tables]
        assert values == [table.fairness for table in tables]
        assert 80 <= min(values) <= max(values) <= min(values) + 3
    for table in event.tables[:-1]:
        assert reference.is_balanced(table.code, table.players)
        assert table.box != "Club 2" or "K" not in names_in(table.code)
    assert event.tables[-1].box == "Club 1"
    for one, other in combinations({table.code for table in event.tables}, 2):
        assert 2 * difference(one, other) >= len(names_in(one))


@pytest.mark.parametrize(
    ("players", "size", "tables"),
    [(2, 4, [2]), (5, 4, [3, 2]), (9, 4, [3, 3, 3]), (22, 4, [4, 4, 4, 4, 3, 3]), (11, 6, [6, 5])],
)
def test_players_sit_at_the_fewest_tables_and_evenly(players, size, tables):
    event = make_event(LOOSE | {"table_size": size, "rounds": [{"players": players}]})
    assert [(table.players, table.box) for table in event.tables] == [(each, None) for each in tables]


def test_a_mapping_writes_nothing_and_a_seed_repeats_for_any_threads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = LOOSE | {"rounds": [{"players": 7}, {"players": 7}]}
    assert make_event(plan, threads=1) == make_event(plan, threads=2) != make_event(plan | {"seed": 2})
    assert not list(tmp_path.iterdir())


def test_options_hold_in_the_plan_and_in_a_round(tmp_path):
    old = next(fcm_maps.generate(2, seed=1))
    (tmp_path / "old.txt").write_text(f"{old}\n")
    (tmp_path / "mine.toml").write_text('[rules]\nhouses = "6"\n')
    (tmp_path / "plan.toml").write_text(
        'seed = 1\npreset = "random"\nRules = "mine.toml"\navoid = "old.txt"\ninclude = 18\n'
        'same-map = "no"\nmatch = 50\n'
        '[[rounds]]\ntables = [2, 2]\ndiffer = 9\nrules = { fairness = "10.." }\n'
        '[[rounds]]\ntables = [2]\nfrom = "_-_-_/_-N-_/_-_-_"\nrules = { fairness = "10..", drinks = 4 }\n'
    )
    one, two, three = (table.code for table in make_event(tmp_path / "plan.toml").tables)
    assert [len(reference.find_houses(reference.lay_out(code))) for code in (one, two, three)] == [6, 6, 6]
    assert all("K" in names_in(code) for code in (one, two, three))
    assert (rows_of(three)[1][1], sum(fcm_maps.score(three).to_dict()["drinks"].values())) == ("N", 4)
    assert {
        difference(code, other) for code in (one, two) for other in {one, two, three, str(old)} - {code}
    } == {9}


@pytest.mark.parametrize("path", [r"old\new.txt", r".\old\new.txt"])
def test_a_plan_is_read_as_it_was_typed(path, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "new.txt").write_text("K3-C0-D2/G2-N0-M1/R3-F2-O1\n")
    (plan := tmp_path / "plan.toml").write_text(f'avoid = "{path}"\n[[rounds]]\nplayers = 2\n')
    assert len(read_plan(plan).rounds[0].wishes[2].request.avoided) == 1
    plan.write_text(
        "title = Bob's Open  # 2027\n[boxes]\nname = Club 1\nketchup = True\nexclude = K, L\n"
        "[rounds]\nname = Round one\nplayers = 2\nsame_map = false\n[rounds]\nplayers = 3\n"
    )
    read = read_plan(plan)
    assert (read.title, read.boxes) == ("Bob's Open", (("Club 1", True, {"K", "L"}),))
    assert [each[:3] for each in read.rounds] == [("Round one", (2,), False), ("Round 2", (3,), True)]
    plan.write_text("[[rounds]]\nname = Heat #1\nplayers = 2\n")
    with pytest.raises(InputError, match=r'line 2.*"any text"'):
        read_plan(plan)


def test_each_round_has_its_own_tiles_and_all_the_maps_to_avoid(tmp_path):
    for name in ("Mall", "Park"):
        (tmp_path / name).write_text(f'[tiles.{name}]\ngrid = """\n..#..\n..#..\n#####\n..#..\n..#.."""\n')
    rounds = [{"tables": [2], "tiles": tmp_path / name} for name in ("Mall", "Park")]
    plan = read_plan({"rounds": rounds, "avoid": fcm_maps.generate(2, 3, seed=1)})
    requests = [each.wishes[2].request for each in plan.rounds]
    assert [(each.problem.tiles[-1].name, len(each.avoided)) for each in requests] == [
        ("Mall", 3),
        ("Park", 3),
    ]


def test_boxes_are_chosen_for_what_the_rules_need():
    """Any box has tiles enough for two players, but only the last has any beer."""
    boxes = [{"exclude": "beer"}, {"exclude": "beer"}, {"name": "Whole", "exclude": "A,B,C,D,F,G,H"}]
    plan = LOOSE | {"boxes": boxes, "preset": "intro", "rounds": [{"tables": [2]}]}
    assert make_event(plan).tables[0].box == "Whole"
    with pytest.raises(NotEnoughMaps, match=r"Round 1, table \d .* Box \d lacks E, N"):
        make_event(plan | {"rounds": [{"tables": [2, 2]}]})


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"boxes": [{}], "rounds": [{"players": 9}]}, "Round 1, table 2 has no box.*Add 2 boxes"),
        ({"boxes": [{}, {}], "rounds": [{"tables": [4, 6]}]}, "Round 1, table 2 .* lacks Ketchup"),
        (
            {"boxes": [{"exclude": "K"}], "rounds": [{"tables": [4]}, {"tables": [5]}]},
            "Round 2.*Box 1 lacks K",
        ),
        ({"boxes": [{"exclude": "K"}], "include": "K", "rounds": [{"tables": [2]}]}, "Box 1 lacks K"),
        ({"differ": 10, "rounds": [{"tables": [2]}, {"tables": [2]}]}, "Round 1, table 1.*at most 9"),
        (
            {"rounds": [{"name": "Odd", "tables": [2], "rules": {"fairness": "101.."}}]},
            "Odd, table 1: no such",
        ),
        ({"rules": "fairness=101..", "rounds": [{"tables": [4, 3]}]}, "table 1: .* cannot be above 100"),
        (
            {"boxes": [{"ketchup": True}, {"exclude": "K"}], "rounds": [{"tables": [6, 5]}]},
            "Round 1, table 2 .* Box 2 lacks K.",
        ),
    ],
)
def test_an_impossible_plan_says_where_and_what_would_mend_it(plan, words):
    with pytest.raises(NotEnoughMaps, match=words):
        make_event(plan)


def test_a_search_that_runs_out_proves_nothing():
    plan = LOOSE | {"layout": "K3-C0-D2/G2-N0-M1/R3-F2-_", "differ": 1, "same_map": False}
    with pytest.raises(LimitReached, match=r"Round 1, table \d+: the search ran out.*lower differ"):
        make_event(plan | {"rounds": [{"tables": [2] * 13}]})  # twelve tiles are left for the free cell


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"round": []}, "unknown key 'round'; did you mean rounds"),
        ({"rounds": [{"plyers": 4}]}, "Round 1: unknown key 'plyers'; did you mean players"),
        ({"boxes": [{"preset": "lively"}]}, "Box 1: .* belongs above"),
        ({"players": 8}, "belongs under ..rounds"),
        ({"fairness": "88.."}, "a rule is written rules = { fairness ="),
        ({"rounds": []}, "no ..rounds"),
        ({"rounds": [{"players": 2001}]}, "2 to 2,000"),
        ({"rounds": [{"tables": [4] * 501}]}, "2 to 2,000"),
        ({"rounds": [{"players": 4}] * 51}, "the limit is 50"),
        ({"rounds": [{"players": 3, "table_size": 2}]}, "leave one alone"),
        ({"rounds": [{"players": 8, "tables": [4, 3]}]}, "seat 7, but players is 8"),
        ({"rounds": [{"tables": 3}]}, "lists the players at each"),
        ({"rounds": [{"name": "A", "players": 4}, {"name": "a", "players": 4}]}, "give each its own"),
        ({"format": 2}, "reads format 1"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(plan, words):
    with pytest.raises(InputError, match=words):
        make_event({"rounds": [{"players": 4}]} | plan)


def test_new_names_and_a_new_seed_redraw_nothing(plan, event):
    edits = [("Winter Open", "Spring"), ('"Round 2"', '"Semi"'), ("Club 2", "Mine"), ('"winter"', '"other"')]
    again = rerun(plan, *edits)
    assert [table.code for table in again.tables] == [table.code for table in event.tables]
    assert [table.box for table in again.tables] == [t.box.replace("Club 2", "Mine") for t in event.tables]
    assert again.changes == ("the seed is new, but that redraws no map by itself; --redraw ROUND does",)


def test_a_round_put_in_front_leaves_the_others(plan, event):
    again = rerun(plan, ("[[rounds]]", '[[rounds]]\nname = "Warm-up"\nplayers = 2\n[[rounds]]'))
    assert changed(event, again) == {("Warm-up", 1)}


def test_a_drop_out_changes_one_table(plan, event):
    again = rerun(plan, ("players = 11", "players = 10"))
    assert changed(event, again) == {("Round 1", 2)}
    assert again.changes == ("Round 1, table 2 has another map, as it seats 3 and no longer 4",)
    assert again.tables[1].code == again.tables[2].code


@pytest.mark.parametrize("counts", [(12, 11, 10, 9), (9, 10, 11, 12)])
@pytest.mark.parametrize("seed", [1, 2])
def test_each_drop_out_or_late_arrival_changes_one_table_though_a_box_lacks_a_tile(counts, seed, tmp_path):
    (plan := tmp_path / "plan.toml").write_text(f"seed = {seed}\nboxes = [{{}}, {{exclude = 'K'}}, {{}}]\n")
    start, events = plan.read_text(), []
    for players in counts:
        plan.write_text(f"{start}[[rounds]]\nplayers = {players}\n")
        events.append(make_event(plan))
    assert [len(changed(*pair)) for pair in pairwise(events)] == [1, 1, 1]


def test_a_tile_that_is_lost_redraws_only_the_maps_that_need_it(plan, event):
    final = event.tables[-1].code
    name = min(names_in(final) - names_in(event.tables[0].code))
    again = rerun(plan, ("ketchup = true", f'ketchup = true\nexclude = "{name}"'))
    redrawn = {old.code for old, new in zip(event.tables, again.tables, strict=True) if old.code != new.code}
    assert final in redrawn
    assert all(name in names_in(code) for code in redrawn)
    assert all(name not in names_in(table.code) for table in again.tables if table.box == "Club 1")
    assert f"Final, table 1 has another map, as {final} has tile {name}" in "".join(again.changes)


def test_a_new_rule_and_redraw_change_their_rounds_alone(plan, event):
    name = min(names_in(event.tables[-1].code))
    again = rerun(plan, ("tables = [4]", f'tables = [4]\nexclude = "{name}"'))
    assert changed(event, again) == {("Final", 1)}
    assert again.changes[0].endswith(f"breaks exclude {name}")
    last = make_event(plan, redraw="round 2")
    assert changed(again, last) == {("Round 2", table) for table in (1, 2, 3)}
    assert make_event(plan).tables == last.tables


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:200],
        lambda text: "",
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"code": "', '"code": "A7-', 1),
        lambda text: text.replace('"table": 2', '"table": 1', 1),
        lambda text: text.replace('"players": 4', '"players": "four"', 1),
    ],
)
def test_a_damaged_file_is_refused_and_left(plan, damage):
    kept(plan).write_text(text := damage(kept(plan).read_text()))
    with pytest.raises(InputError, match=r"plan\.maps\.json"):
        make_event(plan)
    assert kept(plan).read_text() == text


def test_a_cancel_keeps_the_finished_rounds_and_the_old_maps_of_the_others(plan, event):
    cancel = threading.Event()
    with pytest.raises(fcm_maps.Cancelled) as ending:
        make_event(plan, redraw=[1, 2], cancel=cancel, progress=lambda done, _: done and cancel.set())
    again = make_event(plan)
    assert ending.value.best.tables == again.tables[:3]
    assert {name for name, _ in changed(event, again)} == {"Round 1"}


def test_a_strict_round_does_not_hold_the_maps_of_another_apart(tmp_path):
    (plan := tmp_path / "plan.toml").write_text(
        'seed = 1\npreset = "random"\nrules = "fairness=20.."\nmatch = 80\nsame_map = false\n'
        "[[rounds]]\ntables = [2]\ndiffer = 8\n[[rounds]]\ntables = [2, 2, 2]\ndiffer = 1\n"
        'layout = "K3-C0-D2/G2-N0-M1/_-_-_"\n'
    )
    assert make_event(plan) == make_event(plan)


def test_a_plan_cannot_avoid_its_own_maps(plan):
    with pytest.raises(InputError, match="names its own"):
        rerun(plan, ("seed", 'avoid = "plan.maps.json"\nseed'))


def test_the_time_limit_names_the_table_and_ends_a_wait_for_another_run(plan):
    with pytest.raises(LimitReached, match=r"Round 1, table 1: .*time limit.* allow more time, or loosen"):
        make_event({"seed": 1, "rules": "fairness=100", "rounds": [{"tables": [6, 5]}]}, time_limit=0.2)
    with locked(str(kept(plan))), ThreadPoolExecutor() as pool, pytest.raises(LimitReached):
        pool.submit(make_event, plan, time_limit=0.1).result()


def test_runs_at_once_lose_nothing(plan, event):
    with ThreadPoolExecutor() as pool:
        first, final = pool.map(lambda name: make_event(plan, redraw=name), ["Round 1", "Final"])
    last = make_event(plan)
    assert (last.tables[:3], last.tables[-1]) == (first.tables[:3], final.tables[-1])
    assert {name for name, _ in changed(event, last)} == {"Round 1", "Final"}


def test_the_files_of_format_1_keep_their_maps(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "data" / "event-format-1", tmp_path, dirs_exist_ok=True)
    stored = json.loads(kept(tmp_path / "plan.toml").read_text())["tables"]
    event = make_event(tmp_path / "plan.toml")
    assert [(t.box, t.code) for t in event.tables] == [(each["box"], each["code"]) for each in stored]
    assert event.changes == ()


def test_every_output_reads_back_under_its_own_rules(cli, plan, event):
    plan.write_text(plan.read_text().replace("Club 3", "=1+1, <b>"))
    for name in ("maps.csv", "maps.json", "plan.maps.json"):
        path = plan.with_name(name)
        assert cli("event", plan, "-o", path).exit_code == (2 if path == kept(plan) else 0)
        assert cli("check", path).exit_code == 0
        records = list(fcm_maps.read_records(path))
        assert [(str(each.map), each.rules) for each in records] == [(str(e.map), e.rules) for e in event]
        assert records[-1].label == "Final, table 1"
    rows = list(csv.DictReader(io.StringIO(plan.with_name("maps.csv").read_text())))
    assert list(rows[0])[:6] == ["round", "table", "players", "box", "code", "fairness"]
    assert "'=1+1, <b>" in {row["box"] for row in rows}
    assert cli("generate", "-p", 2, "-o", kept(plan)).exit_code == 2


def test_files_of_rules_and_layouts_and_what_they_undo(cli, tmp_path):
    rules = cli("rules", "-p", 2, "--rule", "houses=4", "--rule", "houses=4..6", "-o", tmp_path / "mine.toml")
    assert "houses=4..6 replaces 4\n" in rules.stderr
    (tmp_path / "centre.txt").write_text("_-_-_/_-N0-_/_-_-_\n")
    (plan := tmp_path / "plan.toml").write_text(
        'preset = "islands"\nrules = "mine.toml"\nlayout = "centre.txt"\n[[rounds]]\nplayers = 2\n'
    )
    result = cli("event", plan)
    assert "-N0-" in result.stdout
    assert "mine.toml undoes the preset islands" in result.stderr
    assert "maps may be unfair" in result.stderr
    plan.write_text(plan.read_text().replace('"mine.toml"', '["mine.toml", "fairness=80.."]'))
    assert "unfair" not in cli("event", plan).stderr


def test_the_example_runs_as_it_is(cli, tmp_path):
    path = tmp_path / "plan.toml"
    assert cli("event", "--example", "-o", path).exit_code == 0
    assert cli("event", "--example", "-o", path).exit_code == 2
    result = cli("event", path)
    assert result.exit_code == 0
    assert all(table.code in result.stdout for table in make_event(path).tables)
