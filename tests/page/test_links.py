"""Links, pasted maps, reloads and the Back button."""

import re

import pytest
from playwright.sync_api import expect

import fcm_maps
from tests.page.driving import (
    FOUR,
    MAP,
    PHONE,
    button,
    clipboard_with,
    names_in,
    paste,
    query_of,
    radio,
    rule,
    settled,
    switch,
    tile,
)
from tests.support import reference

pytestmark = pytest.mark.browser

OBG = "11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1"


def test_a_link_opened_or_pasted_brings_everything(visit):
    page = visit(f"?map={MAP}&preset=Random&lock=k,n&exclude=2&include=c&fair=1&rule=Road-systems=2..")
    expected = {"map": [MAP], "players": ["2"], "preset": ["random"], "rule": ["road_systems=2.."]}
    expected |= {"fair": ["true"], "include": ["C"], "exclude": ["A"], "lock": ["K,N"]}
    expect(page.locator("#notice")).to_be_hidden()
    button(page, "Copy link").click()
    link = clipboard_with(page, MAP)
    assert query_of(link) == expected

    page.goto(f"?map={FOUR}")
    settled(page)
    paste(page, f"Tonight ({link}).")
    page.wait_for_url(link)
    assert settled(page) == MAP
    expect(switch(page, "Fair")).to_be_checked()
    expect(page.get_by_role("combobox", name="Preset")).to_have_value("random")

    paste(page, f"https://example.org/maps.html#map={FOUR}.")  # a deck's, which is a bare map
    expect(page.locator("#code")).to_have_value(FOUR)
    assert query_of(page.url)["exclude"] == ["A"]
    paste(page, f"localhost:8000/?map={MAP}&exclude=B")
    expect(page.locator("#code")).to_have_value(MAP)
    assert query_of(page.url)["exclude"] == ["B"]
    paste(page, "https://example.org/?page=2")
    expect(page.get_by_role("alert")).to_contain_text("holds no map")
    paste(page, "https://example.org/?players=3")
    expect(radio(page, "3")).to_be_checked()
    assert reference.is_balanced(settled(page), 3)
    button(page, "Undo").click()
    assert settled(page) == MAP


def test_a_full_stop_after_a_link_changes_nothing(visit):
    page = visit(f"?map={MAP}.")
    assert settled(page) == MAP
    endings = {"players=2.": "2", "lock=K.": "K", "ketchup=true.": "true", "rule=houses=4..5.": "houses=4..5"}
    endings |= {
        "rule=houses=4..": "houses=4..",
        "rule=houses=3...": "houses=3..",
        "rule=houses=2.%2E.": "houses=2..",
    }
    for ending, value in endings.items():
        paste(page, f"https://example.org/?map={MAP}&{ending}")
        assert settled(page) == MAP
        assert query_of(page.url)[ending.partition("=")[0]] == [value]
        expect(page.locator("#notice")).to_be_hidden()


def test_a_faulty_link_keeps_what_is_valid_and_names_the_rest(visit):
    faults = ["players=9", "preset=wild", "ketchup=maybe", "rule=hoses=4", "exclude=AA", "sed=3"]
    faults += ["rule=drinks=2", "include=C", "lock=A", "lock=C", "seed=3"]
    page = visit(f"?map={MAP}&exclude=C&rule=drinks=..9&{'&'.join(faults)}&lock=K&rule=houses=abc")
    points = page.locator("#notice li").all_text_contents()
    assert [point.partition(":")[0] for point in points] == faults
    expect(rule(page, "houses").get_by_role("textbox")).to_have_attribute("aria-invalid", "true")
    assert query_of(page.url) == {
        "map": [MAP],
        "players": ["2"],
        "exclude": ["C"],
        "lock": ["K"],
        "rule": ["drinks=..9", "houses=abc"],
    }


def test_a_link_with_a_bad_map_deals_one_under_its_other_parts(visit):
    page = visit("?map=<img src=x>&players=2&exclude=K&rule=houses=abc")
    expect(page.get_by_role("alert")).to_contain_text("map=<img src=x>")
    code = settled(page)
    assert reference.is_balanced(code, 2)
    assert "K" not in code
    expect(rule(page, "houses").get_by_role("textbox")).to_have_value("abc")


def test_a_failed_request_leaves_the_link_to_try_again(visit):
    page = visit(f"?map={FOUR}")
    page.route("**/api/v1/catalog", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#verdict-title")).to_have_text("No map yet")
    page.route("**/api/v1/score", lambda route: route.abort(), times=1)
    page.goto(f"?map={MAP}&lock=K")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    assert query_of(page.url) == {"map": [MAP], "lock": ["K"]}
    button(page, "Try again").click()
    assert settled(page) == MAP
    expect(tile(page, 0)).to_have_accessible_name(re.compile("locked$"))


def test_back_returns_to_the_last_map_and_undo_outlasts_a_reload(visit):
    page = visit(f"?map={MAP}", **PHONE)
    for target in (radio(page, "Turn"), tile(page, 0)):
        target.tap()
    turned = settled(page)
    button(page, "New map").tap()
    dealt = settled(page)
    assert len({MAP, turned, dealt}) == 3
    for move, code in [(page.go_back, turned), (page.go_forward, dealt), (page.reload, dealt)]:
        move()
        expect(page.locator("#code")).to_have_value(code)
    for code in (turned, MAP):
        button(page, "Undo").tap()
        assert settled(page) == code
    page.reload()
    button(page, "Redo").tap()
    assert settled(page) == turned


def test_a_pasted_map_brings_its_pool_and_its_ranges_and_stays(visit):
    boards = map(str, fcm_maps.generate(4, 200, seed=1, ketchup=True))
    code = next(code for code in boards if not reference.is_balanced(code, 4))
    page = visit(f"?map={MAP}&rule=houses=4..5")
    paste(page, code)
    assert settled(page) == code
    expect(page.locator("#verdict-title")).to_have_text("Balanced")
    ketchup = page.get_by_role("switch", name="Ketchup")
    ketchup.uncheck()
    assert settled(visit(page.url)) == settled(page) == code
    expect(page.locator("#verdict-title")).to_contain_text("Breaks")
    ketchup.check()
    assert settled(page) == code


def test_a_cut_off_code_is_flagged_and_new_map_still_works(visit):
    page = visit(f"?map={FOUR}")
    paste(page, "A0-B0-C0/D0-E0-L0")
    expect(page.get_by_role("alert")).to_contain_text("cut off")
    button(page, "New map").click()
    code = settled(page)
    assert len(names_in(code)) == 16
    assert reference.is_balanced(code, 4)


def test_each_paste_in_the_field_replaces_the_last(visit):
    page = visit("?map=A0-./B1-C2&players=3")
    assert settled(page) == "A0-./B1-C2"
    field = page.locator("#code")
    field.click()
    for text, shown in [(FOUR, FOUR), ("K3-K0", "K3-K0"), (f"[{OBG}]", MAP)]:
        field.press("End")
        paste(page, text)
        expect(field).to_have_value(shown)
        if text == "K3-K0":
            expect(page.get_by_role("alert")).to_contain_text("used twice")
    assert settled(page) == MAP
    expect(radio(page, "2")).to_be_checked()


def test_copying(visit):
    page = visit(f"?map={MAP}")
    button(page, "Copy OBG list").click()
    assert clipboard_with(page, OBG) == OBG
    page.evaluate("() => { navigator.clipboard.writeText = undefined }")  # as over plain HTTP
    button(page, "Copy code").click()
    assert clipboard_with(page, MAP) == MAP
