import itertools
import random
import re
from html.parser import HTMLParser

import pytest

from fcm_maps import (
    InputError,
    Map,
    MapRecord,
    draw,
    generate,
    list_tiles,
    place_starts,
    read_records,
    rules_for,
    score,
)
from fcm_maps.drawing.picture import Shown
from fcm_maps.drawing.sheet import html_document, setup_sheets, sheet_page
from fcm_maps.formats.play_text import play_lines
from tests.support import reference
from tests.support.serving import PATIENCE, chromium
from tests.support.svg_reader import Drawn

CODE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts += filter(None, [data.strip()])

    def after(self, text):
        return self.texts[self.texts.index(text) + 1]


def deal(players):
    names = reference.OFFICIAL if players == 6 else reference.BASE
    return reference.deal(random.Random(players), *reference.BOARDS[players], names)


@pytest.mark.parametrize(
    ("players", "facts"),
    [
        (2, ["$100", "1", "12, 15, 16"]),
        (3, ["$150", "1", "15, 16"]),
        (4, ["$200", "2", "16"]),
        (5, ["$250", "3", "none"]),
        (6, ["$300", "3", "none"]),
    ],
)
def test_the_sheet_has_the_map_its_code_its_tiles_and_the_set_up(players, facts):
    code = deal(players)
    html = setup_sheets([code])
    page = Page(html)
    names = "Bank", "Copies of each 1x employee", "Billboards to remove, by number"
    assert list(map(page.after, names)) == facts
    assert code in page.texts
    assert Drawn(re.search("<svg.*</svg>", html, re.DOTALL)[0]).squares() == reference.lay_out(code)
    listed = re.findall(r"<b>(\w)</b>.*row (\d), column (\d) · (\d) turn", html)
    assert [name for name, *_ in listed] == sorted(re.findall("[A-Z]", code))
    cells = [row.split("-") for row in code.split("/")]
    assert all(cells[int(row) - 1][int(column) - 1] == name + turns for name, row, column, turns in listed)


def test_the_introductory_game_has_a_larger_bank():
    assert Page(setup_sheets(deal(3), preset="intro", rules={"houses": "2.."})).after("Bank") == "$225"
    assert Page(setup_sheets(deal(3), rules=rules_for(3, preset="intro"))).after("Bank") == "$225"


@pytest.mark.parametrize(
    ("players", "options", "box"),
    [(2, {}, reference.BASE), (2, {"ketchup": True}, reference.OFFICIAL), (6, {}, reference.OFFICIAL)],
)
def test_every_tile_to_leave_in_the_box_is_described(players, options, box):
    code = deal(players)
    left = Page(setup_sheets(code, **options)).after("Leave in the box:")
    spare = [tile for tile in list_tiles(list(box)) if tile.name not in code]
    assert left == ", ".join(f"{tile.name} ({tile.description})" for tile in spare)


def test_a_pack_titles_and_judges_each_page_by_its_own_record(cli, tmp_path):
    plain = next(generate(2, seed=1))
    ketchup = next(board for board in generate(4, None, seed=1, ketchup=True) if not score(board).balanced)
    labels = ["#1 <b>Heat</b>", "=Final & é", "W" * 300]
    path = tmp_path / "rounds.csv"
    rows = zip(labels, (plain, ketchup, ketchup), ("false", "true", "false"), strict=True)
    path.write_text("label,code,ketchup\n" + "".join("{},{},{}\n".format(*row) for row in rows), "utf-8")
    assert cli("show", path, "--title", "League", "-o", tmp_path / "pack.html").exit_code == 0
    html = (tmp_path / "pack.html").read_text("utf-8")
    assert html == setup_sheets(read_records(path), title="League")
    pages = list(map(Page, html.split("<section>")[1:]))
    assert [page.texts[0] for page in pages] == [*labels[:2], "W" * 199 + "…"]
    assert pages[1].texts[1] == "League · Map 2 of 3 · 4 players"
    assert ["Every rule holds." in page.texts for page in pages] == [True, True, False]
    assert setup_sheets(read_records(path), rules={"houses": 0}).count("Out of range") == 3
    assert cli("show", path).stdout.splitlines()[0] == labels[0]


def test_the_verdict_follows_the_rules_given():
    assert "Every rule holds." in Page(setup_sheets(CODE, preset="intro")).texts
    assert Page(setup_sheets(CODE, preset="random", rules={"houses": 1})).after("Out of range:") == "houses."


def test_markup_stays_text(tmp_path):
    path = tmp_path / "tiles.toml"
    path.write_text(
        '[tiles.Mine]\nhouses = ["<img src=x>"]\ngrid = [".....", ".....", "#####", "HH...", "HH..."]'
    )
    title = "=</title><script>alert(1)</script>"
    page = Page(setup_sheets("Mine0-A0", 2, title=title, tiles=path))
    assert {title, "house <img src=x>"} <= set(page.texts)
    assert not {"script", "img"} & set(page.tags)


@pytest.mark.parametrize(
    ("boards", "message"), [([], "no map"), (itertools.repeat(CODE), "at most 500"), ("A0", "player count")]
)
def test_bad_input(boards, message):
    with pytest.raises(InputError, match=message):
        setup_sheets(boards)


@pytest.mark.browser
@pytest.mark.parametrize("kind", ["starts", "faults", "signed"])
def test_each_map_prints_whole_on_one_page(kind):
    codes = [*map(deal, range(2, 7)), reference.turn_code(deal(6))]
    records = [MapRecord(Map.parse(code), "A label. " * 22, None, {"ketchup": True}) for code in codes]
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        title, asked = "A long title. " * 14, {"fair": "99..101", "exclude": "A,B,C,D,E,F,G,H"}
        sheets = {
            "starts": lambda: setup_sheets(records, title=title, preset="intro", overlays="starts"),
            "faults": lambda: setup_sheets(records, title=title, preset="intro", **asked),
            "signed": lambda: html_document(
                "",
                [
                    sheet_page(each._replace(label="Final, table 1"), Shown(), "Open", ["Box 1"], True)
                    for each in records
                ],
            ),
        }
        page.set_content(sheets[kind]())
        page.emulate_media(media="print")
        # The shorter paper each way, and the narrower one inside its margins.
        for paper, width, height in (("Letter", 703, 1000), ("A4", 964, 703)):
            pdf = page.pdf(format=paper, landscape=width > height)
            assert len(re.findall(rb"/Type\s*/Page\b", pdf)) == len(codes)
            page.set_viewport_size({"width": width, "height": height})
            sections, figures = page.locator("section"), page.locator("figure")
            assert set(sections.evaluate_all("all => all.map(s => s.scrollHeight - s.clientHeight)")) == {0}
            assert min(figures.evaluate_all("all => all.map(f => f.clientHeight)")) > 300


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fair": "99..101"}, "Uneven: in a usual game"),
        ({"exclude": "K,A"}, "It needs tile K, which is left out"),
        ({"apart": "K,C"}, "Not met: apart C,K"),
    ],
)
def test_the_verdict_tells_of_the_whole_request(options, words):
    for drawn in (setup_sheets(CODE, **options), draw(CODE, overlays="violations", **options).svg()):
        assert words in drawn
        assert "Every rule holds" not in drawn


def test_a_lost_tile_is_not_left_in_the_box():
    page = Page(setup_sheets(CODE, exclude="A", fair="1.."))
    assert "Every rule holds." in page.texts
    assert page.after("Leave in the box:").startswith("B (")


def test_the_sheet_tells_of_the_fights_and_of_each_seats_drinks():
    code = "K0-M2-T2-G2/S1-B1-E3-Q2/D1-J0-N3-F1/O1-A3-L3-R1"
    starts, text = place_starts(code, draft=True), " ".join(Page(setup_sheets(code)).texts)
    assert starts.contested
    assert all(sentence in text for sentence in play_lines(starts))
    row, column = starts.starts[0].entrance
    assert f"player 1 on tile {code.split('/')[row // 5][column // 5 * 3]}" in text
    given = place_starts(code, at=[(3, 4), (16, 16)])
    assert play_lines(given)[0] in " ".join(Page(setup_sheets(code, at=[(3, 4), (16, 16)])).texts)
