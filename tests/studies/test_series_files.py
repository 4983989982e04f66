import csv
import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fcm_maps
from fcm_maps.core.errors import InputError
from fcm_maps.core.store import locked
from fcm_maps.studies.series.series import Series, make_series
from tests.conftest import posix_only
from tests.support import reference

DATA = Path(__file__).parent.parent / "data"
FORMAT_1 = DATA / "series-format-1.json"
GRIDS = reference.GRIDS | reference.read_grids((DATA / "tiles-format-1.toml").read_text())


@pytest.fixture
def saved(tmp_path):
    return Path(shutil.copy(FORMAT_1, tmp_path / "league.json"))


def test_a_format_1_series_opens_and_extends():
    written, series = json.loads(FORMAT_1.read_text()), Series.load(FORMAT_1)
    assert series.to_dict()["maps"] == written["maps"]
    assert (series.players, series.measure, series.seed) == (2, "room", 7)
    codes = [str(board) for board in series.extend(10).maps]
    assert codes[:4] == [entry["code"] for entry in written["maps"]]
    assert len(set(map(reference.identity, codes))) == 14
    for code in codes:
        names = [word[:-1] for word in code.replace("/", "-").split("-")]
        assert (code[:6], code[-2:], "U" in names, "A" in names) == ("Mall1-", "-.", True, False)
        assert reference.is_balanced(code, 2, {"houses": "5..7", "road_systems": "..4"}, GRIDS)


def test_a_saved_series_needs_no_other_file(tmp_path):
    tiles = shutil.copy(DATA / "tiles-format-1.toml", tmp_path)
    rules = shutil.copy(DATA / "rules-format-1.toml", tmp_path)
    series = make_series(2, 3, seed=1, preset="intro", ketchup=True, rules=rules, tiles=tiles, include="Pond")
    series.save(tmp_path / "league.json")
    Path(tiles).unlink()
    Path(rules).unlink()
    assert Series.load(tmp_path / "league.json") == series
    assert Series.load(tmp_path / "league.json").extend(2) == series.extend(2)


@pytest.mark.parametrize(("players", "band"), [(2, "90..110"), (4, "95..105")])  # common, and rare
def test_a_fair_series_stays_fair(tmp_path, cli, players, band):
    make_series(players, 3, seed=1, fair=band).save(tmp_path / "fair.json")
    maps = Series.load(tmp_path / "fair.json").extend(3).maps
    assert cli("check", "--fair", band, *maps).exit_code == 0


@posix_only
def test_saving_replaces_only_the_beginning_of_the_same_series(saved, tmp_path):
    series, notes = Series.load(saved), tmp_path / "notes.txt"
    notes.write_text("mine")
    saved.chmod(0o640)
    (tmp_path / "link.json").symlink_to(saved)
    series.extend(2).save(tmp_path / "link.json")
    for other, path in (
        (series, saved),
        (make_series(2, 8, seed=1), saved),
        (series, notes),
        (series, tmp_path),
    ):
        with pytest.raises(fcm_maps.InputError, match="already exists"):
            other.save(path)
    with pytest.raises(fcm_maps.InputError, match="cannot write"):
        series.save(tmp_path / "nowhere" / "league.json")
    assert (len(Series.load(saved).maps), saved.stat().st_mode & 0o777, notes.read_text()) == (
        6,
        0o640,
        "mine",
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["league.json", "link.json", "notes.txt"]


def test_of_two_threads_that_save_at_once_one_is_refused(saved):
    series, ready = Series.load(saved), threading.Barrier(2)
    rivals = series.extend(2, band="5..9"), series.extend(2, band="-9..-5")

    def save(rival):
        ready.wait()
        try:
            rival.save(saved)
        except fcm_maps.InputError:
            return None
        return rival

    with ThreadPoolExecutor(2) as threads:
        for _ in range(10):
            shutil.copy(FORMAT_1, saved)
            assert list(filter(None, threads.map(save, rivals))) == [Series.load(saved)]
    assert list(saved.parent.iterdir()) == [saved]


def test_the_time_limit_ends_a_wait_for_another_command(cli, saved):
    with locked(str(saved)), ThreadPoolExecutor() as pool:
        result = pool.submit(cli, "series", saved, "--extend", 1, "--time-limit", 0.1).result()
    assert result.exit_code == 4
    assert "time limit" in result.stderr


@pytest.mark.slow
def test_two_commands_that_extend_at_once_both_keep_their_maps(saved):
    command = [sys.executable, "-m", "fcm_maps", "series", saved, "--extend", "2", "--format", "code"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    shorter, longer = sorted((process.communicate()[0].split() for process in running), key=len)
    assert (len(shorter), len(longer), longer[:6]) == (6, 8, shorter)
    assert list(map(str, Series.load(saved).maps)) == longer


@pytest.mark.parametrize(
    "path", sorted(DATA.parent.glob("release/1.0.0/series-*.json")), ids=lambda path: path.stem
)
def test_a_series_of_the_first_release_is_written_back_as_it_was(path):
    assert Series.load(path).to_dict() == json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "options",
    [
        {"among": "X,Y=1"},
        {"together": "A,B"},
        {"apart": "A,B,C"},
        {"differ": 3},
        {"avoid": "K3-C0-D2/G2-N0-M1/R3-F2-O1"},
        {"where": bool},
        {"measure": "radio_reach"},
        {"rules": {"beer": "2.."}},
        {"rules": {"starts": {"garden": 3}}},
    ],
)
def test_what_the_first_release_does_not_know_makes_format_2(options, tmp_path):
    series = make_series(2, 2, seed=1, **options)
    series.save(tmp_path / "league.json")
    assert (series.to_dict()["format"], Series.load(tmp_path / "league.json")) == (2, series)


def test_extending_keeps_the_conditions_on_tiles(tmp_path):
    make_series(3, 2, seed=1, among="V,W=1", together="A,B", apart="C,D,E").save(tmp_path / "league.json")
    for board in Series.load(tmp_path / "league.json").extend(10).maps:
        rows = [row.split("-") for row in str(board).split("/")]
        places = {cell[0]: (r, c) for r, row in enumerate(rows) for c, cell in enumerate(row)}
        touching = {a + b for a in places for b in places if places[b] in reference.touching(places[a])}
        assert len(places.keys() & set("VW")) == 1
        assert touching & {"AB", "CD", "CE", "DE"} == {"AB"}


def difference(first, second):
    ways = [second]
    for _ in range(3):
        ways.append(reference.turn_code(ways[-1]))
    return min(sum(a != b for a, b in zip(first[::3], way[::3], strict=True)) for way in ways)


def test_extending_keeps_to_the_difference_from_maps_whose_file_is_gone(cli, tmp_path):
    last_year = list(map(str, fcm_maps.generate(2, 30, seed=1)))
    (tmp_path / "old.txt").write_text("\n".join(last_year))
    path, options = tmp_path / "league.json", ("--avoid", tmp_path / "old.txt", "--differ", 8)
    assert cli("series", "-p", 2, "-n", 2, "--seed", 1, *options, "--save", path).exit_code == 0
    (tmp_path / "old.txt").unlink()
    codes = list(map(str, Series.load(path).extend(4).maps))
    assert (
        min(difference(code, other) for at, code in enumerate(codes) for other in last_year + codes[:at]) == 8
    )


def test_a_search_goes_on_where_the_sample_has_no_map_that_differs_enough():
    codes = list(map(str, make_series(4, 4, seed=1, differ=16, band=1000, preset="random").maps))
    assert {difference(code, other) for at, code in enumerate(codes) for other in codes[:at]} == {16}


def test_too_few_maps_to_avoid_and_differ_end_as_a_search_does():
    small = {"preset": "random", "layout": "A-B0/C0-D", "band": 1000}
    with pytest.raises(fcm_maps.NotEnoughMaps, match="no series of 16"):
        make_series(2, 16, avoid="A0-B0/C0-D0", **small)
    with pytest.raises(fcm_maps.LimitReached, match="no series of 2"):
        make_series(2, 2, differ=1, **small)


def test_a_function_must_be_given_again_to_extend_a_saved_series(tmp_path):
    def has_k(board):
        return "K" in str(board)

    series = make_series(2, 2, seed=1, where=has_k)
    series.save(tmp_path / "league.json")
    with pytest.raises(fcm_maps.InputError, match="made with a function"):
        Series.load(tmp_path / "league.json").extend(1)
    longer = Series.load(tmp_path / "league.json").extend(6, where=has_k)
    assert longer == series.extend(6)
    assert all(map(has_k, longer.maps))


def test_a_table_has_a_row_for_each_map(cli, tmp_path):
    arguments = "series", "-p", 2, "-n", 3, "--ketchup", "--seed", 1, "-o"
    entries = make_series(2, 3, ketchup=True, seed=1).entries
    for name, read in (("s.csv", csv.DictReader), ("s.jsonl", lambda lines: map(json.loads, lines))):
        assert cli(*arguments, tmp_path / name).exit_code == 0
        rows = read((tmp_path / name).read_text().splitlines())
        assert [(row["code"], float(row["sum"])) for row in rows] == [(str(e.map), e.sum) for e in entries]
        assert cli("check", tmp_path / name).exit_code == 0


def test_a_full_disk_leaves_the_saved_series_whole(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    longer = Series.load(saved).extend(1)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(fcm_maps.InputError, match="No space left"):
        longer.save(saved)
    assert saved.read_bytes() == FORMAT_1.read_bytes()
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 4', "format 4 is not one this version reads"),
        ("fcm-maps series", "recipes", "is not a saved series"),
        ('"kind"', "kind", "not valid JSON"),
        ('"seed"', '"sead"', '"seed" is missing'),
        ('"code": "Mall1', '"code": "Mall7', "map 1: row 1, column 1"),
        ('"layout": "', '"layout": "_-_-_/', "map 1: it is not on the series' board"),
        ("##+##", "##+#", "tile 'Mall': grid row 3"),
        ('"5..7"', '"7..5"', "rule houses"),
    ],
)
def test_a_damaged_file_is_refused_by_name(saved, old, new, message):
    saved.write_text(saved.read_text().replace(old, new, 1))
    with pytest.raises(fcm_maps.InputError) as caught:
        Series.load(saved)
    assert str(caught.value).startswith(str(saved))
    assert message in str(caught.value)


@pytest.mark.parametrize("wrong", [None, "x", -1, 1.5, float("nan"), [[]], {"x": 1}])
def test_a_wrong_value_anywhere_is_an_input_error(saved, wrong):
    document = json.loads(saved.read_text())
    derived = {"value", "weight", "sum", "pulled"}
    for table in (document, document["settings"], document["maps"][0]):
        for key in sorted(table.keys() - derived):
            if (key, wrong) in [("fair", None), ("fair", 1.5), ("typical", 1.5)]:
                continue
            right, table[key] = table[key], wrong
            saved.write_text(json.dumps(document))
            with pytest.raises(fcm_maps.InputError):
                Series.load(saved)
            table[key] = right


def test_the_command_makes_saves_shows_and_extends(cli, tmp_path):
    path = tmp_path / "league.json"
    made = cli(
        "series", "-p", 2, "-n", 4, "--measure", "drinks", "--band", "-1..2", "--seed", 1, "--save", path
    )
    series = make_series(2, 4, measure="drinks", band=(-1, 2), seed=1)
    assert (made.exit_code, made.stdout) == (0, f"{series}\n")
    assert cli("series", path).stdout == made.stdout
    assert cli("series", path, "--format", "json").stdout == path.read_text()
    assert json.loads(path.read_text()) == series.to_dict()

    longer = series.extend(3, band=["0..1", "1..2"])
    result = cli("series", path, "--extend", 3, "--band", "0..1", "--band", "1..2", "--format", "code")
    assert result.stdout.split() == list(map(str, longer.maps))
    assert Series.load(path) == longer
    assert cli("series", path, "--extend", 1, "--save", tmp_path / "copy.json").exit_code == 0
    assert (Series.load(path), Series.load(tmp_path / "copy.json")) == (longer, longer.extend(1))
    assert cli("series", path, "-o", tmp_path / "other.json").exit_code == 0
    assert Series.load(tmp_path / "other.json") == longer


def test_a_saved_series_prints_a_sheet_for_each_map(cli, saved, tmp_path):
    assert cli("series", saved, "-o", tmp_path / "sheets.html").exit_code == 0
    page = (tmp_path / "sheets.html").read_text(encoding="utf-8")
    places = [page.index(str(board)) for board in Series.load(saved).maps]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("-p 2 --save league.json", 2, "league.json already exists"),
        ("-p 2 -o league.json", 2, "holds a saved series"),
        ("league.json -o ./league.json", 2, "holds a saved series"),
        ("-p 2 --save new.json -o new.json", 2, "--save and -o both name"),
        ("league.json -n 3", 2, "--extend N adds maps"),
        ("league.json --extend 1 --rule houses=3", 2, "--rule does not go with a saved series"),
        ("league.json --band 3", 2, "needs --extend"),
        ("league.json --extend 997", 2, "at most 1,000 maps"),
        ("league.json --extend 2 --band 900..901", 2, "at map 6 is out of reach"),
        ("league.json --extend 2 -o nowhere/x.html", 2, "cannot write"),
        ("league.json --extend 2 --time-limit 1e-9", 4, "time limit"),
        ("-p 4 --rule road_systems=10 --save nowhere/new.json", 2, "cannot write nowhere/new.json"),
        ("league.json -o table.xlsx", 2, "writes no .xlsx"),
        ("-p 2 --extend 2", 2, "--extend needs a saved series"),
        ("missing.json", 2, "cannot read missing.json"),
        ("-p 2 --preset random --from A-B0 --save new.json", 3, "only 4"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(cli, saved, monkeypatch, arguments, code, message):
    monkeypatch.chdir(saved.parent)
    result = cli("series", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert message in result.stderr
    assert saved.read_bytes() == FORMAT_1.read_bytes()
    assert list(saved.parent.iterdir()) == [saved]


def test_presets_kinds_places_and_a_text_seed_are_saved_and_kept_to(tmp_path):
    path = tmp_path / "league.json"
    options = {"preset": "islands,lively", "rules": {"houses": "5"}, "among": {"beer@top": 0}}
    options |= {"apart": "K,C,D=3", "only": list("ABCDEFGHIJKLMNOPQRS")}
    made = make_series(2, 2, seed="winter open", **options)
    made.save(path)
    assert json.loads(path.read_text())["format"] == 3
    loaded = Series.load(path)
    assert (loaded, loaded.seed) == (made, fcm_maps.generate(2, seed="winter open").seed)
    longer = loaded.extend(3)
    assert [each.passes for each in fcm_maps.check(longer.maps, **options)] == [True] * 5
    assert {json.loads(line)["preset"] for line in longer.to_jsonl().splitlines()} == {"islands,lively"}


def test_a_setting_that_this_release_does_not_know_is_refused(saved):
    saved.write_text(saved.read_text().replace('"settings": {', '"settings": {"spin": true,'))
    with pytest.raises(InputError, match="unknown option 'spin'"):
        Series.load(saved)


@pytest.mark.parametrize(
    ("options", "version"),
    [
        ({"among": "A,B=1..", "apart": "C,D"}, 2),
        ({"preset": "lively"}, 3),
        ({"among": "K@centre=0"}, 3),
        ({"apart": "beer"}, 3),
        ({"apart": "C,D=3"}, 3),
    ],
)
def test_what_format_2_cannot_say_is_format_3(options, version):
    assert fcm_maps.make_series(2, 1, seed=1, **options).to_dict()["format"] == version
