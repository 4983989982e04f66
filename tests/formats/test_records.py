import json

import pytest

from fcm_maps import InputError, Map, Series, read_maps, read_records, rules_for
from fcm_maps.maps.codes import find_tiles
from fcm_maps.maps.map import Layout
from tests.support import reference

A, B = "A0-B0-C0/D0-E0-L0/M0-N0-O0", "K3-C0-D2/G2-N0-M1/R3-F2-O1"
OBG = "11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1"
PAGE = "http://127.0.0.1:8000/"
SERIES = reference.ROOT / "tests/release/1.0.0/series-custom.json"


@pytest.fixture
def read(tmp_path):
    def read(text, *players, **options):
        (tmp_path / "maps.txt").write_text(text, encoding="utf-8")
        return list(read_records(tmp_path / "maps.txt", *players, **options))

    return read


def rules_of(record):
    return rules_for(record.players, **record.options)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (f"game,code\n#1,{A}\nfinal,{B}\n", [None, None]),
        (f"#,code,note\n1,{A},\n# moved, see {B} below\n#2,{B},close\n", [None, None]),
        (f"code,label\n{A},#1\n#{A},dropped\n# a comment\n{B}, Final \n", ["#1", "Final"]),
        (f"# name, code, note\n{A}\n{OBG}\n", [None, None]),
        (f"Label;Map\n=1+1;{A}\n;{B}\n", ["=1+1", None]),
        (f"map,code\n1,{A}\n2,{B}\n", [None, None]),
        (f'note,code\n"two\n\nlines, {A}",{A}\n5" board,{B}\n', [None, None]),
        (f"| Label | **Map** |\n|:--|---|\n| one | `{A}` |\n| two | {B} |\n", ["one", "two"]),
        (f"Week 1 - {A}\n• 12/03/2026\t{B} # rain\n", ["Week 1", "12/03/2026"]),
        (f"Group A,{A}\n3. Final {B}\n", ["Group A", "Final"]),
        (f"• {A}\n10 {B}\n", [None, "10"]),
        (f"1. {A}\n2) {OBG}\n", ["1", "2"]),
        (
            f"Week 1: {A}  # winner: Ann\n- Game #2, 12/03 19:30: {B.replace('-', ' ')}",
            ["Week 1", "Game #2, 12/03 19:30"],
        ),
        (
            f"{PAGE}?map={A}&players=2\nFinal: <{PAGE}?players=2&amp;map={B.replace('/', '%2F')}>.\n",
            [None, "Final"],
        ),
        (
            f"localhost:8000/maps.html#map={A}\nFinal: https://x.example/~ann/a%20b.html?v=2#map={B}.\n",
            [None, "Final"],
        ),
        (
            f'{{"map": "{A}", "label": 7}}\n{{"id": 5, "startingMap": [{OBG}], "players": [{{}}]}}',
            ["7", None],
        ),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_lists_are_read_as_people_keep_them(read, text, labels):
    assert [(str(record.map), record.label) for record in read(text)] == list(
        zip([A, B], labels, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"game,code\n#1,{A.replace('B0', 'B7')}\n", "line 2: row 1, column 2: 'B7' has 7 turns"),
        ("{\\rtf1\\ansi\n" + A + "}", "line 1: the file is rich text"),
        (f"code,ketchup\n{A},perhaps\n", "line 2: ketchup must be true or false"),
        (f'code,note\n{A},"open\n{B},\n', "line 2: a quoted cell begins here and never ends"),
        (f"{PAGE}?map={A}&rule=huoses=4", "line 1: in the link: unknown rule 'huoses'"),
        (f"{PAGE}?players=3&fair=true", "line 1: the link holds no map"),
        (f"{PAGE}?map={A}&rule=houses=4..&rule=houses=9", "in the link: rule 'houses' is given twice"),
        (json.dumps({"kind": "fcm-maps series", "maps": [A]}), "line 1: the series' settings"),
    ],
)
def test_a_bad_record_is_named_and_not_skipped(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text", [f"Week 1: {B}", f"3. {B}", f"({PAGE}?map={B}&players=2).", f'{{"a": 1, "startingMap": [{OBG}]}}']
)
def test_one_pasted_map_may_come_in_those_forms_too(text):
    assert str(Map.parse(text)) == B


def test_obg_tiles_that_are_dealt_but_not_turned_are_a_layout():
    dealt = "11,-2,7,-2,9,2" + ",-2,-2" * 6
    assert str(Layout.parse(dealt)) == "K-C-D2/_-_-_/_-_-_"
    with pytest.raises(InputError, match="needs the turns of tile K"):
        Map.parse(dealt)


def test_a_link_states_its_rules(read):
    (record,) = read(f"{PAGE}?map={B}&players=3&preset=intro&ketchup=true&rule=houses=4+&rule=drinks=2..")
    assert rules_of(record) == rules_for(
        3, preset="intro", ketchup=True, rules={"houses": "4..", "drinks": "2.."}
    )


def test_a_row_states_its_players_and_pool_unless_options_do(read):
    table = f"code,players,ketchup\n{A},3.00,TRUE\n{B},2,\n"
    assert list(map(rules_of, read(table))) == [rules_for(3, ketchup=True), rules_for(2)]
    assert list(map(rules_of, read(table, 4, ketchup=True))) == [rules_for(4, ketchup=True)] * 2


def test_a_series_states_its_rules_and_tiles_unless_options_do():
    series = Series.load(SERIES)
    assert tuple(read_maps(SERIES)) == series.maps

    def first(*players, **options):
        return rules_of(next(read_records(SERIES, *players, **options)))

    assert first() == first(2, ketchup=True) == series.rules
    assert first(rules={"drinks": 3}) == series.rules.with_ranges({"drinks": 3})
    assert first(preset="balanced") == rules_for(2, ketchup=True)
    assert first(3) == rules_for(3, ketchup=True)
    assert tuple(read_maps(SERIES, reference.ROOT / "tests/data/tiles-format-1.toml")) == series.maps


def test_a_list_of_tiles_takes_house_numbers(tmp_path):
    tiles = Map.parse(A).tiles
    assert [tiles[tile].name for tile in find_tiles("18, a;#5 21 22 pi 9¾", tiles)] == list("KACVVXY")
    with pytest.raises(InputError, match="no tile has house '3'"):
        find_tiles("3", tiles)
    (tmp_path / "tiles.toml").write_text(
        '[tiles.Inn]\nhouses = [18]\ngrid = ["HH#..", "HH#..", "..#..", "..#..", "..#.."]'
    )
    with pytest.raises(InputError, match="house 18 is on the tiles K and Inn"):
        find_tiles("18", Map.parse(A, tmp_path / "tiles.toml").tiles)


@pytest.mark.parametrize("before", ["S0", "S0 T1 Q2", "S T _", "S0-T1-Q2", "final S0,"])
def test_what_could_be_a_cell_is_never_taken_for_a_label(before):
    with pytest.raises(InputError, match="row"):
        Layout.parse(f"{before} {B}")


def test_a_layouts_first_row_is_no_label():
    tiles = next(read_records(SERIES)).map.tiles
    name = tiles[tiles.custom[0]].name
    assert Layout.parse(f"{name} _ _\n{B}", tiles).rows == 4
