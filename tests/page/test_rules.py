"""The rule rows, their ranges, and conflicts between them."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.driving import (
    FOUR,
    MAP,
    PHONE,
    button,
    clipboard_with,
    is_uncovered,
    query_of,
    rule,
    set_range,
    settled,
    spare,
    tile,
)
from tests.support import reference

pytestmark = pytest.mark.browser


def test_the_rows_are_the_catalogs_rules(visit):
    page = visit(f"?map={MAP}")
    shown = page.locator(".rule:visible")
    expect(shown).to_have_count(13)
    page.get_by_role("button", name="more measure").click()
    catalog = page.request.get("api/v1/catalog").json()
    names = shown.evaluate_all("rows => rows.map(row => row.dataset.rule)")
    assert names == [each["name"] for each in catalog["rules"]]
    assert all(shown.locator(".value").all_text_contents())


def test_a_rule_lights_up_its_place(visit):
    page = visit(f"?map={MAP}")

    def lit():
        windows = re.findall(r"M(\d+) (\d+)h1v1", page.locator("#spotlight .veil").get_attribute("d"))
        return {(int(row), int(column)) for column, row in windows}

    squares = reference.lay_out(MAP)
    rule(page, "drinks").hover()
    assert lit() == {at for at, symbol in squares.items() if symbol in "BSL"}
    expect(rule(page, "drinks").locator(".value")).to_have_text(str(len(lit())))
    page.mouse.move(0, 0)
    expect(page.locator("#spotlight *")).to_have_count(0)
    page.get_by_role("tab", name="Rules").press("Tab")
    assert lit() == {at for at, symbol in squares.items() if symbol == "H"}


def test_ranges_are_obeyed_and_reset(visit):
    page = visit(f"?map={MAP}&preset=random")
    houses = rule(page, "houses").get_by_role("textbox")
    houses.fill("7..")
    button(page, "New map").click()
    assert len(reference.find_houses(reference.lay_out(settled(page)))) >= 7
    button(page, "Reset ranges").click()
    expect(houses).to_have_value("..")


def test_a_mistyped_range_is_flagged_and_the_rows_follow_the_map(visit):
    page = visit(f"?map={MAP}&lock=K&rule=drinks=..9")
    houses = set_range(page, "houses", "<b>")
    spare(page, "A").drag_to(tile(page, 4))
    for reloaded in (False, True):
        if reloaded:
            page.reload()
        code = settled(page)
        assert code == MAP.replace("N0", "A0")
        expect(houses).to_have_value("<b>")
        expect(houses).to_have_attribute("aria-invalid", "true")
        expect(houses).to_have_accessible_description(re.compile("'<b>' is not a range"))
        expect(page.locator("#verdict-title")).to_contain_text("Not scored")
        assert "good" not in rule(page, "houses").get_attribute("class")
        drinks = sum(symbol in "BSL" for symbol in reference.lay_out(code).values())
        expect(rule(page, "drinks").locator(".value")).to_have_text(str(drinks))
    assert query_of(page.url) | {"rule": ["drinks=..9", "houses=<b>"], "lock": ["K"]} == query_of(page.url)


def test_with_the_server_down_no_row_keeps_an_old_verdict(visit):
    page = visit(f"?map={MAP}")
    page.route("**/api/**", lambda route: route.abort())
    tile(page, 0).click()
    expect(page.locator("#verdict-detail")).to_contain_text("does not answer")
    expect(page.locator(".rule:is(.good, .bad), .gauge *")).to_have_count(0)
    assert not any(page.locator(".rule .value").all_text_contents())
    page.unroute("**/api/**")
    button(page, "Try again").click()
    expect(rule(page, "houses").locator(".value")).to_have_text("5")


def test_a_conflict_names_its_rows_and_offers_a_way_out(visit):
    page = visit(f"?map={FOUR}&rule=road_systems=1&rule=drinks_per_road_system=..11", **PHONE)
    button(page, "New map").tap()
    notice = page.get_by_role("region", name="Notice")
    expect(notice.get_by_role("listitem")).to_have_text(
        ["House share per road system: ..70", "Road systems: 1"]
    )
    assert not re.search("_|lock", notice.inner_text())
    marked = page.locator(".at-fault").evaluate_all("rows => rows.map(row => row.dataset.rule)")
    assert marked == ["house_share_per_road_system", "road_systems"]
    assert is_uncovered(button(page, "Undo"))

    suggestion = notice.get_by_role("button", name="Set Road systems to")
    widened = suggestion.inner_text().split()[-1]
    suggestion.tap()
    assert settled(page) != FOUR
    expect(rule(page, "road_systems").get_by_role("textbox")).to_have_value(widened)
    expect(page.locator("#verdict-title")).to_have_text("Meets the rules")
    expect(page.locator(".at-fault")).to_have_count(0)

    for name in ("Undo", "New map"):
        button(page, name).tap()
    # With no limit on the share, one system would still have too many houses.
    ways = page.locator("#notice:not([aria-busy]) #notice-actions button")
    expect(ways).to_have_text([f"Set Road systems to {widened}", "No limit on Road systems"])
    ways.last.tap()
    expect(rule(page, "road_systems").get_by_role("textbox")).to_have_value("..")
    expect(page.locator("#verdict-title")).to_have_text("Meets the rules")


def test_a_conflict_with_a_lock_offers_to_unlock_it(visit):
    page = visit(f"?map={MAP}&preset=random&rule=houses=0&lock=K,N")
    button(page, "Redraw").click()
    expect(page.get_by_role("alert")).to_contain_text("Locked: K3 in row 1, column 1")
    button(page, "Unlock K").click()
    code = settled(page)
    assert not reference.find_houses(reference.lay_out(code))
    assert code[12:14] == "N0"


def test_a_click_that_ends_a_range_still_lands(visit):
    page = visit(f"?map={MAP}&rule=houses=abc&nonsense=1")  # a notice and a fault, both about to go
    rule(page, "houses").get_by_role("textbox").fill("4..6")
    button(page, "Copy link").click(delay=300)
    assert query_of(clipboard_with(page, MAP))["rule"] == ["houses=4..6"]


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desk", "phone"])
def test_a_long_range_shows_whole(visit, device):
    page = visit(f"?map={MAP}&rule=house_share_per_road_system=12.5..62.5", **device)
    field = rule(page, "house_share_per_road_system").get_by_role("textbox")
    expect(field).to_have_value("12.5..62.5")
    assert field.evaluate("field => field.scrollWidth <= field.clientWidth")
