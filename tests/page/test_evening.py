"""An evening on one phone: the box outlasts it, every view tells of one state, and nothing is dropped."""

import re

import pytest
from playwright.sync_api import expect

import fcm_maps
from tests.page.driving import (
    LARGE_PHONE,
    MAP,
    button,
    hold_answers,
    is_uncovered,
    mark,
    middle,
    names_in,
    paste,
    printed,
    query_of,
    release_answers,
    set_range,
    settled,
    square_on_screen,
    switch,
    tab,
    tile,
)
from tests.support import reference

pytestmark = pytest.mark.browser

FOUR = "K0-M2-T2-G2/S1-B1-E3-Q2/D1-J0-N3-F1/O1-A3-L3-R1"
WITH_Y = "C2-D1-E0/Y2-M2-G1/T1-H2-N2"
FAIR_BUT_DULL = "F2-A2-P3/N0-M1-L2/Q3-B3-H2"


def test_the_box_outlasts_links_back_reloads_and_other_tabs(visit):
    page = visit(f"?map={MAP}", **LARGE_PHONE)
    other = page.context.new_page()
    other.goto(f"?map={FOUR}&exclude=A")
    settled(other)
    button(page, "New map").tap()
    settled(page)
    tab(page, "Tiles").tap()
    mark(page, "Lost", "K")
    expect(other.locator("#verdict-detail")).to_have_text("Tile K is lost · Tile A is lost")
    switch(other, "Ketchup").tap()

    for move in (page.go_back, page.reload, lambda: page.goto(f"?map={MAP}&include=K")):
        move()
        expect(page.locator("#code")).to_have_value(MAP)
        expect(page.locator("#board [data-lost] .tag")).to_have_text(["K3"])
        expect(page.locator("#caption")).to_contain_text("Tile K is lost")
        assert query_of(page.url)["exclude"] == ["K"]
    expect(page.get_by_role("alert")).to_contain_text("include=K: that tile is lost")

    page.goto(f"?map={MAP}&ketchup=false")
    settled(page)
    expect(switch(page, "Ketchup")).not_to_be_checked()
    button(page, "New map").tap()
    assert "K" not in settled(page)
    expect(switch(page, "Ketchup")).to_be_checked()
    expect(page.locator("#note")).to_contain_text("Ketchup is on")


def test_undo_finds_a_lost_tile_and_a_link_gives_no_ketchup(visit):
    page = visit(f"?map={MAP}&ketchup=true", **LARGE_PHONE)
    tab(page, "Tiles").tap()
    mark(page, "Lost", "KC")
    for name, lost in [("Undo", ["K3"]), ("Undo", []), ("Redo", ["K3"])]:
        button(page, name).tap()
        expect(page.locator("#board [data-lost] .tag")).to_have_text(lost)
    page.goto("?players=2")
    settled(page)
    assert query_of(page.url).keys() == {"map", "players", "exclude"}
    assert query_of(page.url)["exclude"] == ["K"]


def test_without_ketchup_its_tiles_are_flagged_and_repaired(visit):
    page = visit(f"?map={WITH_Y}")
    switch(page, "Ketchup").uncheck()
    expect(page.locator("#verdict-detail")).to_contain_text("Tile Y needs Ketchup")
    button(page, "Repair").click()
    code = settled(page)
    assert "Y" not in code
    assert reference.is_balanced(code, 2)


@pytest.mark.parametrize(("asked", "fault"), [("fair=true", "Uneven"), ("exclude=K", r"\bK\b")])
def test_the_sheet_gives_the_pages_verdict(visit, asked, fault):
    sheet = printed(visit(f"?map={MAP}&{asked}")).locator("body")
    expect(sheet).not_to_contain_text("Every rule holds")
    expect(sheet).to_contain_text(re.compile(fault))


def test_restaurants_placed_count_in_every_view_and_outlast_an_edit(visit):
    page = visit(f"?map={FOUR}&at=0,0&at=3,4&at=16,16")
    expect(page.get_by_role("alert")).to_contain_text("at=0,0")
    fairness = fcm_maps.score(FOUR, measures="fairness", at=[(3, 4), (16, 16)]).measures["fairness"]
    assert fairness != fcm_maps.score(FOUR, measures="fairness").measures["fairness"]
    expect(page.locator("#fairness-detail")).to_contain_text(f"fairness {fairness}, with 2 restaurants")

    tab(page, "Routes").click()
    expect(page.locator("#routes-result button:has(.seat)")).to_have_text(["43, 4", "316, 16"])
    expect(page.locator("#forecast .restaurant")).to_have_count(2)

    tile(page, 6).press("r")
    settled(page)
    assert query_of(page.url)["at"] == ["3,4", "16,16"]
    tile(page, 0).press("r")
    tile(page, 0).press("Shift+ArrowDown")
    expect(page.locator("#note")).to_contain_text("3, 4 no longer fits. The one at 16, 16 is now player 4’s")

    page.goto(f"?map={FOUR}&at=3,4&at=16,16")
    settled(page)
    page.mouse.click(*square_on_screen(page, (3, 4)))
    expect(page.locator("#note")).to_contain_text("The one at 16, 16 is now player 4’s")


def test_a_repairs_steps_go_with_the_request_that_they_met(visit):
    page = visit(f"?map={MAP}&exclude=K", **LARGE_PHONE)
    button(page, "Repair").tap()
    brought = set(names_in(settled(page))) - set(names_in(MAP))
    expect(page.locator("#steps li").last).to_be_in_viewport(ratio=0.99)
    switch(page, "Fair").tap()
    expect(page.locator("#steps li")).to_have_count(0)
    switch(page, "Fair").tap()
    expect(page.locator("#steps li").first).to_be_visible()

    tab(page, "Tiles").tap()
    mark(page, "Lost", brought)
    expect(page.locator("#steps li")).to_have_count(0)
    button(page, "Repair the first map anew").tap()
    assert not {"K", *brought} & set(names_in(settled(page)))
    expect(page.locator("#steps")).to_contain_text(re.compile(r"\bK\b"))


@pytest.mark.parametrize("slow", ["**/static/main.js", "**/api/v1/catalog", "**/api/v1/score"])
def test_taps_wait_for_a_link_that_is_loading(visit, slow):
    page, held = visit("api/docs", wait=False, **LARGE_PHONE), []
    page.route(slow, lambda route: held.append(route), times=1)
    with page.expect_request(slow):
        page.goto(f"?map={MAP}&players=2&exclude=A", wait_until="commit")
    switch(page, "Fair").tap()
    tab(page, "Starts").tap()
    expect(page.locator("#taps-wait")).to_be_visible()
    held[0].continue_()
    expect(tab(page, "Starts")).to_have_attribute("aria-selected", "true")
    assert settled(page) == MAP
    assert query_of(page.url) == {"map": [MAP], "players": ["2"], "fair": ["true"], "exclude": ["A"]}


def test_a_change_of_options_puts_a_search_anew(visit):
    page = visit(f"?map={MAP}&preset=random", **LARGE_PHONE)
    tab(page, "Tiles").tap()
    hold_answers(page, 1)
    button(page, "New map").tap()
    page.wait_for_function("() => held.length === 1")
    mark(page, "Required", "X")
    release_answers(page)
    assert "X" in settled(page)


def test_fairest_survives_a_second_tap_and_gives_up_fairness_only_for_a_lively_map(visit):
    page = visit(f"?map={FAIR_BUT_DULL}", **LARGE_PHONE)
    button(page, "Themes").tap()
    switch(page, "Fairest looks for lively maps").tap()
    button(page, "Fairest").evaluate("node => node.scrollIntoView({block: 'end'})")
    finger = middle(button(page, "Fairest"))
    hold_answers(page, 1)
    page.touchscreen.tap(**finger)
    expect(button(page, "Stop")).to_be_visible()
    assert abs(middle(button(page, "Stop"))["y"] - finger["y"]) > 200
    page.touchscreen.tap(**finger)
    page.wait_for_function("() => held.length === 1")
    release_answers(page)
    expect(page.locator("#note")).to_contain_text("yours stays. Its fairness is 100")
    assert settled(page) == FAIR_BUT_DULL

    page.goto(f"?map={FAIR_BUT_DULL}&lock=F,P,N,M,Q,H")
    button(page, "Fairest").tap()
    expect(page.get_by_role("alert")).to_contain_text("The last had 100, but was not lively")
    assert fcm_maps.score(settled(page), preset="lively").balanced
    button(page, "Take the last map back").tap()
    assert settled(page) == FAIR_BUT_DULL


def test_load_keeps_what_still_applies_and_names_the_rest(visit):
    page = visit(f"?map={MAP}&lock=K,C&rule=houses=4..5&include=N&fair=true", **LARGE_PHONE)
    kept = {"include": ["N"], "fair": ["true"], "rule": ["houses=4..5"], "lock": ["C"]}
    page.locator("#code").fill(f"https://example.org/?map={WITH_Y}&players=2")
    button(page, "Load").tap()
    expect(page.locator("#note")).to_contain_text("Dropped: the lock on K. Undo")
    assert settled(page) == WITH_Y
    assert kept.items() <= query_of(page.url).items()
    assert is_uncovered(page.locator("#verdict-title"))

    paste(page, FOUR)
    expect(page.locator("#note")).to_contain_text("the lock on C, your range for Houses")
    button(page, "Undo").tap()
    assert kept.items() <= query_of(page.url).items()

    page.locator("#code").fill("K3-K0")
    button(page, "Load").tap()
    expect(page.get_by_role("alert")).to_contain_text("used twice")
    assert is_uncovered(page.get_by_role("alert"))
    assert is_uncovered(page.locator("#code"))


def test_the_shortlist_keeps_the_maps_that_still_apply(visit):
    page = visit(f"?map={MAP}")

    def listed():
        tab(page, "Shortlist").click()
        settled(page)
        return [card.locator(".tag").all_text_contents() for card in page.locator(".cards > button").all()]

    first = listed()
    page.reload()
    assert listed() == first
    tab(page, "Rules").click()
    set_range(page, "houses", "4..7")
    assert listed() == first

    gone = next(name for name in "ABCDEFGH" if 0 < sum(name in "".join(cells) for cells in first) < 6)
    tab(page, "Tiles").click()
    page.locator(f"[data-tile={gone}]").click()
    kept, second = [cells for cells in first if gone not in "".join(cells)], listed()
    assert (second[: len(kept)], len(second)) == (kept, 6)
    assert gone not in str(second)
    expect(page.locator("#shortlist-result")).to_contain_text(f"{6 - len(kept)} map")
    button(page, "Undo").click()
    assert listed() == first
    button(page, "Others").click()
    assert not [cells for cells in listed() if cells in first]


@pytest.mark.parametrize("asked", ["players=2&include=A,B,C,D,L,M,N,O,P,Q", "players=6&exclude=A,B,C"])
def test_every_way_out_leads_to_a_map(visit, asked):
    page = visit(f"?{asked}", wait=False)
    ways = page.locator("#notice:not([aria-busy]) #notice-actions button")
    expect(ways.first).to_be_visible()
    assert "Add the Ketchup tiles" not in ways.all_text_contents()
    assert "23" not in page.get_by_role("alert").inner_text()
    ways.first.click()
    settled(page)
    expect(page.locator("#verdict")).to_have_class("verdict good")


def test_a_way_out_drops_a_links_lost_tiles_before_those_of_the_box(visit):
    page = visit(f"?map={MAP}", **LARGE_PHONE)
    tab(page, "Tiles").tap()
    mark(page, "Lost", "K")
    page.goto("?players=6&exclude=A,B")
    page.locator("#notice-actions button").first.tap()
    assert "K" not in settled(page)
    assert query_of(page.url)["exclude"] == ["K"]
    expect(page.locator("#note")).to_have_text("Dropped: “Tile A is lost”, “Tile B is lost”.")  # with no Undo


def test_a_search_that_runs_out_offers_the_nearest_map(visit):
    page = visit(f"?map={MAP}&rule=cart_links=26", **LARGE_PHONE)  # no model holds it, so no proof
    page.route(
        "**/generate",
        lambda route: route.continue_(post_data=route.request.post_data_json | {"time_limit": 2}),
    )
    button(page, "New map").click()
    expect(button(page, "Show the nearest map")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("the nearest map misses")
    expect(page.get_by_role("button", name="Loosen")).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Loosen").click()
    assert settled(page) != MAP
    expect(page.locator("#verdict-title")).to_have_text("Meets the rules")


def test_a_phone_shows_broken_rules_whole_and_every_control_fits_a_finger(visit):
    page = visit("?map=A0-B0-C0/D0-E0-F0/G0-H0-I0&at=0,3", **LARGE_PHONE)
    assert page.locator("#verdict-detail").evaluate("text => text.scrollWidth <= text.clientWidth")
    for name in ("Rules", "Shortlist", "Starts", "Routes", "Tiles"):
        tab(page, name).tap()
        settled(page)
        controls = page.locator(":is(button, select, .switch, .segments input, .rule input):visible")
        small = "all => all.filter(e => e.offsetHeight < 44 && !e.matches('.lock')).map(e => e.outerHTML)"
        assert controls.evaluate_all(small) == []
    mark(page, "Required", "Z")
    expect(page.locator("#verdict-detail")).to_contain_text("Tile Z is required")
    assert is_uncovered(page.locator("#verdict-title"))
    assert is_uncovered(page.locator("[data-tile=Z]"))
