import json
import random

import pytest

from fcm_maps import InputError, Map
from fcm_maps.maps.map import Layout, to_obg
from tests.support import reference

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
OBG = "11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1"
ROWS = [row.split("-") for row in CODE.split("/")]
CELLS = [cell for row in ROWS for cell in row]
OBG_IDS = "L0 P1 R2 I3 H4 E5 O6 C7 J8 D9 G10 K11 N12 F13 T14 A15 B16 M17 S18 Q19 W20 V21 U22 X23 Y24 Z25"


@pytest.fixture
def tile_file(tmp_path):
    path = tmp_path / "tiles.toml"
    grid = '"""\n..#..\n..#..\n#####\nHH#..\nHH#..\n"""'
    text = "".join(f'[tiles."{name}"]\ngrid = {grid}\n' for name in ("Marketplaces", "Café", "KO"))
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        CODE.lower(),
        f"  {CODE}/\r\n",
        f"\ufeff{CODE}\u200b  # last Friday",
        f"“{CODE}”",
        f"`{CODE}`",
        f"* **{CODE}**",
        f"*{CODE}*",
        f"```text\n{CODE}\n```",
        f"{CODE}.",
        f'"{CODE}",',
        *(CODE.replace("-", dash) for dash in ("–", "—", "−", "\u2011", " ", ", ", " - ", "\xa0", "\t", "")),
        *(CODE.replace("/", mark) for mark in ("\n", "\r\n", " /\n", "\n\n", " | ", ";", "\\/", "-", " ")),
        CODE.replace("N0-", "N0-\n"),
        CODE.replace("-", " ").replace("N0 ", "N0\n"),
        *(separator.join(CELLS) for separator in (" ", ",", "\n", ";", "")),
        *(json.dumps(value, indent=indent) for value in (CELLS, ROWS, [CODE]) for indent in (None, 2)),
        json.dumps(CODE.split("/")),
        repr(ROWS),
        OBG,
        f"[{OBG}]",
        f'"{OBG}"\n',
        OBG.replace(",", " "),
        json.dumps(OBG.split(","), indent=1),
    ],
)
def test_a_map_is_read_as_people_paste_it(text):
    assert str(Map.parse(text)) == CODE


@pytest.mark.parametrize(("rows", "columns"), reference.BOARDS.values())
def test_without_row_marks_the_board_is_the_standard_one(rows, columns):
    code = reference.deal(random.Random(rows * columns), rows, columns, reference.OFFICIAL, holes=1)
    assert str(Map.parse(code.replace("/", " ").replace("-", " "))) == code


def test_a_second_kind_of_separator_ends_the_rows_of_a_tall_board():
    code = reference.deal(random.Random(1), 4, 3)
    assert str(Map.parse(code.replace("/", " "))) == code
    assert str(Map.parse(code.replace("-", " ").replace("/", ", "))) == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CODE.replace("N0", "N4"), "row 2, column 2: 'N4' has 4 turns, but turns are 0 to 3"),
        (CODE.replace("N0", "N10"), "row 2, column 2: 'N10' has 10 turns"),
        (CODE.replace("F2", "k1"), "row 3, column 2: tile K is used twice (first in row 1, column 1)"),
        (CODE.replace("F2", "Fox2"), "row 3, column 2: unknown tile 'Fox'"),
        (CODE.replace("O1", "01"), "row 3, column 3: unknown tile in '01'; did you mean O1?"),
        (CODE.replace("K3", "13"), "row 1, column 1: unknown tile in '13'; did you mean I3?"),
        (CODE.replace("C0", "CO"), "did you mean C0?"),
        (CODE.replace("M1", "Ml"), "did you mean M1?"),
        (CODE.replace("K3", "3K"), "did you mean K3?"),
        (CODE.replace("M1", "M?"), "row 2, column 3: 'M?' is not a tile"),
        (CODE.replace("-C0", ""), "ragged rows: row 1 has 2 cells, but row 2 has 3"),
        (CODE.replace("-M1", "").replace("/", "\n"), "ragged rows: row 2 has 2 cells"),
        (CODE.replace("M1", "M"), "row 2, column 3: a map needs the turns of tile M"),
        (CODE.replace("M1", "_"), "row 2, column 3: a map needs a tile"),
        (" ".join(CELLS[:8]), "8 cells in one row"),
        ("/".join(CELLS[:7]), "1×7 tiles is not supported"),
        (" \n", "the map is empty"),
        ("A0-" * 5000, "the limit is 10,000"),
        (OBG + ",1", "18, 24, 32, 40 or 48 numbers, not 19"),
        (OBG.replace("7,0", "31,0", 1), "item 3 of the OBG list: tile 31 is a fan tile"),
        (OBG.replace("7,0", "26,0", 1), "item 3 of the OBG list: unknown tile 26"),
        (OBG.replace("7,0", "7,4", 1), "item 4 of the OBG list: turns are 0 to 3, not 4"),
        (OBG.replace("7,0", "7.5,0", 1), "item 3 of the OBG list, '7.5'"),
        (OBG.replace("7,0", "11,0", 1), "row 1, column 2: tile K is used twice"),
        (None, "a map is text"),
    ],
)
def test_a_bad_code_gets_its_cause_and_place(text, message):
    with pytest.raises(InputError) as raised:
        Map.parse(text)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_any_text_gives_a_map_or_an_input_error():
    rng = random.Random(1)
    outcomes = set()
    for _ in range(4000):
        letters = list(rng.choice([CODE, OBG, json.dumps(ROWS)]))
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(letters))
            letters[at : at + rng.randrange(3)] = rng.choice("-/,. \n[]#_019Aa\0²٣é\udc80")
        try:
            board = Map.parse("".join(letters))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert Map.parse(str(board)) == board
    assert outcomes == {"read", "refused"}


def test_layouts_have_free_cells_free_turns_and_holes():
    assert str(Layout.parse("k3 _ _ . n _ _ _ .")) == "K3-_-_/.-N-_/_-_-."
    assert str(Layout.parse("___/_K3_/__.")) == "_-_-_/_-K3-_/_-_-."
    assert str(Layout.parse("-1,0,11,3" + ",-2,0" * 7)) == ".-K3-_/_-_-_/_-_-_"


@pytest.mark.parametrize("dash", ["-", " ", ", "])
@pytest.mark.parametrize("wildcard", "*?")
def test_another_wildcard_is_refused_and_never_dropped(wildcard, dash):
    with pytest.raises(InputError, match=r"row 1, column 2: .* _ for any tile"):
        Layout.parse("K3-*-D2/G2-*-M1/R3-*-O1".replace("*", wildcard).replace("-", dash))


def test_custom_names_are_read_in_any_case_and_spelling(tile_file):
    assert str(Map.parse("MARKETPLACES1 cafe\u03012/ko0 a0", tile_file)) == "Marketplaces1-Café2/KO0-A0"
    with pytest.raises(InputError, match=r"unknown tile 'Marketplace'; did you mean Marketplaces\?"):
        Map.parse("Marketplace1-A0", tile_file)


@pytest.mark.parametrize(("rows", "columns"), reference.BOARDS.values())
def test_obg_lists_go_out_and_come_back(rows, columns):
    ids = {word[0]: word[1:] for word in OBG_IDS.split()}
    rng = random.Random(columns)
    for holes in (0, 0, 2):
        code = reference.deal(rng, rows, columns, reference.OFFICIAL, holes)
        cells = code.replace("/", "-").split("-")
        expected = ",".join("-1,0" if cell == "." else f"{ids[cell[0]]},{cell[1]}" for cell in cells)
        assert to_obg(Map.parse(code)) == to_obg(code) == expected
        assert str(Map.parse(expected)) == code


def test_a_tall_board_is_turned_for_obg():
    code = reference.deal(random.Random(2), 4, 3)
    assert str(Map.parse(to_obg(Map.parse(code)))) == reference.turn_code(code)


def test_what_obg_cannot_hold_is_refused(tile_file):
    with pytest.raises(InputError, match="OBG has no board of 6×2"):
        to_obg(Map.parse(reference.deal(random.Random(2), 2, 6)))
    with pytest.raises(InputError, match="custom tile Café"):
        to_obg(Map.parse(CODE.replace("K3", "Café3"), tile_file))
