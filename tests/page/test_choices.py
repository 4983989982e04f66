"""Asking for a kind of map: themes, fairness, tiles, and the shortlist."""

import itertools
import re

import pytest
from playwright.sync_api import expect

import fcm_maps
from tests.page.driving import (
    MAP,
    PHONE,
    button,
    is_uncovered,
    mark,
    names_in,
    query_of,
    radio,
    settled,
    spare,
    switch,
    tab,
    tile,
)
from tests.support import reference

pytestmark = pytest.mark.browser


def fairness(page, code):
    return page.request.post("api/v1/score", data={"map": code, "measures": ["fairness"]}).json()["measures"][
        "fairness"
    ]


def test_a_dealt_map_follows_the_preset_and_the_expansion(visit):
    page = visit("?players=2")
    presets = page.get_by_role("combobox", name="Preset")
    assert {"Rich", "Scarce", "Islands", "Quiet"} < set(presets.get_by_role("option").all_text_contents())
    presets.select_option("connected")
    page.get_by_role("switch", name="Ketchup").check()
    assert len(reference.find_road_systems(reference.lay_out(settled(page)))) == 1
    assert "preset=connected&ketchup=true" in page.url
    expect(spare(page, "Z")).to_be_attached()


def test_fair_and_fairest(visit):
    uneven = "R3-G0-D2-K3/H0-Q0-I2-N0/A0-O2-P1-M2/J3-T1-L2-B2"
    page = visit(f"?map={uneven}", **PHONE)
    styles = fcm_maps.place_starts(uneven, draft=True).draft._asdict()
    style, seats = next((name, own) for name, own in styles.items() if min(own) < 82 or max(own) > 122)
    spread = f"{int(min(seats) + 0.5)}–{int(max(seats) + 0.5)}% in a {style} game"
    verdict, detail = page.locator("#fairness-title"), page.locator("#fairness-detail")
    expect(verdict).to_have_text("Uneven")
    expect(detail).to_have_text(f"Seats {spread} · fairness {fairness(page, uneven)}")

    switch(page, "Fair").tap()
    expect(button(page, "Repair")).to_be_visible()
    for name in ("Repair", "New map", "Fairest"):
        before = settled(page)
        button(page, name).tap()
        code = settled(page)
        assert code != before
        assert reference.is_balanced(code, 4)
        assert verdict.text_content() == "Fair"
    assert fairness(page, code) >= 90
    page.get_by_role("switch", name="Ketchup").tap()
    assert settled(page) == code

    button(page, "New map").tap()
    dealt = settled(page)
    for _ in ("off", "on"):
        switch(page, "Fair").tap()
        assert settled(page) == dealt


def test_lost_and_required_tiles_bind_repair_new_map_and_the_link(visit):
    page = visit(f"?map={MAP}&lock=K", **PHONE)
    tab(page, "Tiles").tap()
    mark(page, "Lost", "KB")
    mark(page, "Required", "A")
    expect(page.locator("#verdict-detail")).to_have_text("Tile K is lost · Tile A is required")
    expect(spare(page, "B")).to_have_count(0)
    tile(page, 0).press("l")
    expect(page.locator("#note")).to_have_text("Tile K is lost, so it cannot be locked.")
    friend = visit(page.url, **PHONE)
    for user, name in [(page, "Repair"), (page, "New map"), (friend, "New map")]:
        button(user, name).tap()
        code = settled(user)
        assert reference.is_balanced(code, 2)
        assert set(names_in(code)) & set("ABK") == {"A"}


def test_too_few_tiles_offer_the_expansion(visit):
    page = visit(f"?map={MAP}&exclude=A")
    radio(page, "5").click()
    button(page, "Add the Ketchup tiles").click()
    names = names_in(settled(page))
    assert len(names) == 20
    assert "A" not in names


def test_conditions_on_a_group_of_tiles(visit):
    page = visit(f"?map={MAP}&preset=random", **PHONE)
    tab(page, "Tiles").tap()
    for names, action in [("AB", "Side by side"), ("KC", "Apart"), ("XY", "Of these")]:
        mark(page, "A group", names)
        button(page, action).tap()
    expect(page.locator(".condition.bad")).to_have_count(3)
    assert "together=A,B&apart=C,K&among=X,Y=1." in page.url

    page.goto(page.url.replace("&players=2", ""))  # read from the link, not from the history
    settled(page)
    button(page, "New map").tap()
    cells = {name: divmod(at, 3) for at, name in enumerate(names_in(settled(page)))}

    def touching(one, other):
        return {one, other} <= cells.keys() and sum(
            abs(a - b) for a, b in zip(cells[one], cells[other], strict=True)
        ) == 1

    assert touching("A", "B")
    assert not touching("C", "K")
    assert cells.keys() & set("XY")
    expect(page.locator(".condition.good")).to_have_count(3)


def test_lively_and_symmetric_maps_and_themes_that_combine(visit):
    page = visit("?players=2", **PHONE)
    switch(page, "Lively").tap()
    settled(page)
    button(page, "Themes").tap()
    assert is_uncovered(switch(page, "Fairest looks for lively maps"))
    switch(page, "Islands").tap()
    code = settled(page)
    assert query_of(page.url)["preset"] == ["lively,islands"]
    assert fcm_maps.score(code, preset="lively,islands").balanced
    friend = visit(page.url)
    expect(friend.get_by_role("combobox", name="Preset")).to_have_value("lively,islands")
    tab(friend, "Starts").click()
    contested = fcm_maps.score(code, measures="contested_houses").measures["contested_houses"]
    expect(friend.locator("#forecast .contested")).to_have_count(contested)

    page.get_by_role("combobox", name="Preset").select_option("balanced")
    switch(page, "Symmetric").tap()
    radio(page, "4").tap()
    assert fcm_maps.score(settled(page), rules={"asymmetry": 0}).balanced


def test_tiles_and_kinds_are_held_to_the_cells_tapped(visit):
    page = visit(f"?map={MAP}", **PHONE)
    tab(page, "Tiles").tap()
    mark(page, "A place", "K")
    tile(page, 4).tap()
    button(page, "Hold there").tap()
    button(page, "Beer").tap()
    for cell in (0, 1, 2):
        tile(page, cell).tap()
    button(page, "Keep away").tap()
    assert settled(page) == MAP
    assert query_of(page.url)["among"] == ["K@r2c2=1", "beer@r1c1,r1c2,r1c3=0"]
    expect(page.locator(".condition.bad .name")).to_have_text(["K in r2c2: 1, broken"])
    expect(page.locator("#note")).to_have_text("Added “Beer in r1c1, r1c2, r1c3: none”.")
    button(page, "Repair").tap()
    expect(page.locator("#repaired .outline").first).to_be_visible()
    button(page, "Undo").tap()

    friend = visit(page.url)
    button(friend, "New map").click()
    code = settled(friend)
    assert names_in(code)[4] == "K"
    assert not [at for at, symbol in reference.lay_out(code).items() if symbol == "B" and at[0] < 5]
    expect(friend.locator(".condition.good")).to_have_count(2)


def test_a_kind_in_a_link_is_judged_and_dropped_as_one(visit):
    page = visit(f"?map={MAP}&exclude=beer")
    expect(page.locator("#verdict-detail")).to_have_text("No tile with beer")
    expect(page.locator(".condition.bad")).to_have_count(1)
    button(page, "New map").click()
    button(page, "Drop “No tile with beer”").click()
    assert reference.is_balanced(settled(page), 2)


def test_the_shortlist_holds_different_maps_to_pick_from(visit):
    page = visit(f"?map={MAP}&exclude=A&lock=N", **PHONE)
    tab(page, "Shortlist").tap()
    cards = page.locator(".cards > button")
    expect(cards).to_have_count(6)
    codes = []
    for card in cards.all():
        card.tap()
        codes.append(code := settled(page))
        assert card.locator(".tag").all_text_contents() == re.findall(r"\w+", code)
        expect(card).to_have_attribute("aria-pressed", "true")
        expect(card).to_contain_text(f"Fairness {fairness(page, code)}")
        assert reference.is_balanced(code, 2)
        assert "A" not in code
        assert code[12:14] == "N0"
    for one, other in itertools.combinations(map(names_in, codes), 2):
        assert sum(a != b for a, b in zip(one, other, strict=True)) >= 4
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="Fairness"))
    expect(row.get_by_role("cell")).to_have_text([str(fairness(page, code)) for code in codes])

    radio(page, "The fairest").tap()
    settled(page)
    cards.first.tap()
    picked = settled(page)
    assert fairness(page, picked) >= max(fairness(page, code) for code in codes)
    page.get_by_role("combobox", name="Preset").select_option("random")
    assert settled(page) == picked

    page.goto(f"?map={MAP}&preset=random&exclude=A,B,E,H,I,J,L,P,Q,S,T&lock=K,C,D,G,N,M,R,F")
    tab(page, "Shortlist").tap()
    expect(page.locator("#shortlist-result")).to_contain_text(re.compile("Only [1-4] maps? found"))
    tile(page, 8).press("l")
    expect(page.locator("#shortlist-result")).to_have_text(
        "Every tile is locked. Unlock some to see other maps."
    )
