"""Starts and routes: on the map, in saved pictures and in print."""

import re

import pytest
from playwright.sync_api import expect

import fcm_maps
from tests.page.driving import (
    MAP,
    PHONE,
    button,
    is_uncovered,
    middle,
    page_count,
    printed,
    query_of,
    radio,
    settled,
    square_on_screen,
    tab,
)

pytestmark = pytest.mark.browser


def saved(page, kind):
    with page.expect_download() as download:
        button(page, f"Download {kind}").click()
    assert download.value.suggested_filename.endswith(kind.lower())
    return download.value.path().read_bytes()


def spots_after(page, placed):
    """Each free entrance's worth."""
    answer = page.request.post("api/v1/spots", data={"map": MAP, "at": placed}).json()
    return {tuple(spot["entrance"]): spot["worth"] for spot in answer["spots"]}


def test_routes_keep_the_chosen_entrance_and_show_the_result_by_the_map(visit):
    page = visit(f"?map={MAP}", **PHONE)
    best, *_, worst = fcm_maps.rank_routes(MAP, "cart")
    tab(page, "Routes").tap()
    chosen = page.locator("#routes-result:not([aria-busy]) [aria-pressed=true]")
    expect(chosen).to_have_text("{}, {}".format(*best.entrance))
    page.touchscreen.tap(*square_on_screen(page, worst.entrance))
    radio(page, "Truck").tap()
    page.get_by_role("switch", name="+1 range").tap()

    row, column = worst.entrance
    sources = len(fcm_maps.best_route(MAP, worst.entrance, "truck", milestone=True).sources)
    caption = page.locator("#caption")
    expect(caption).to_contain_text(
        re.compile(f"Truck from row {row}, column {column}: .* from {sources} source")
    )
    expect(chosen).to_have_text(f"{row}, {column}")
    assert is_uncovered(caption)
    down, across = page.locator("#rulers .marked").all()
    assert (down.text_content(), across.text_content()) == (str(row), str(column))
    assert (middle(across)["x"], middle(down)["y"]) == pytest.approx(
        square_on_screen(page, worst.entrance), abs=1
    )
    assert settled(page) == MAP


def test_the_starts_on_show_are_saved_and_printed_in_the_same_colours(visit):
    page = visit("?players=6")
    tab(page, "Starts").click()
    code = settled(page)
    percents = [
        f"{int(start.percent_of_mean + 0.5)}%" for start in fcm_maps.place_starts(code, draft=True).starts
    ]
    expect(page.locator("#starts-result strong")).to_have_text(percents)

    fills = "shapes => shapes.map(shape => getComputedStyle(shape).fill)"
    colours = page.locator("#forecast .restaurant").evaluate_all(fills)
    assert len(set(colours)) == 6
    assert saved(page, "PNG").startswith(b"\x89PNG")
    picture = page.context.new_page()
    picture.set_content(saved(page, "SVG").decode())
    sheet = printed(page)
    for copy in (picture, sheet):
        assert copy.locator(".restaurant").evaluate_all(fills) == colours
    for paper in (sheet, page):
        assert [page_count(paper.pdf(landscape=sideways)) for sideways in (False, True)] == [1, 1]


def test_the_route_on_show_is_printed(visit):
    page = visit(f"?map={MAP}")
    tab(page, "Routes").click()
    radio(page, "Zeppelin").check()
    settled(page)
    page.locator("#routes-result tbody button").nth(2).click()
    row, column = page.locator("#routes-result [aria-pressed=true]").text_content().split(", ")
    expect(printed(page).locator("body")).to_contain_text(re.compile(rf"Zeppelin from \D*{row}\D+{column}\b"))


def test_a_tap_places_a_restaurant_and_shows_its_worth(visit):
    page = visit(f"?map={MAP}", **PHONE)
    tab(page, "Starts").tap()
    settled(page)
    worths = spots_after(page, [])
    heat = page.locator(".heat rect").evaluate_all(
        "spots => spots.map(spot => ['y', 'x', 'opacity'].map(name => Number(spot.getAttribute(name))))"
    )
    shades = {(int(y), int(x)): opacity for y, x, opacity in heat}
    assert shades.keys() == worths.keys()
    ranked = sorted(worths, key=worths.get)
    assert [shades[spot] for spot in ranked] == sorted(shades.values())
    assert shades[ranked[0]] < shades[ranked[-1]]

    row, column = first = ranked[len(ranked) // 2]
    page.touchscreen.tap(*square_on_screen(page, first))
    expect(page.locator("#caption")).to_contain_text(
        f"row {row}, column {column} is worth {worths[first]:.2f}"
    )
    expect(page.locator(".heat rect")).to_have_count(len(spots_after(page, [first])))
    expect(page.locator("#starts-result tbody tr").last).to_contain_text(f"2{row}, {column}placed")
    second = next(iter(spots_after(page, [first])))
    page.touchscreen.tap(*square_on_screen(page, second))
    expect(page.locator("#starts-result").get_by_text("placed")).to_have_count(2)

    friend = visit(page.url)
    expect(friend.locator("#starts-result").get_by_text("placed")).to_have_count(2)
    expect(printed(friend).locator("body")).to_contain_text(re.compile(rf"Player 2 at \D*{row}\D+{column}\b"))
    page.touchscreen.tap(*square_on_screen(page, first))
    assert settled(page) == MAP
    assert query_of(page.url)["at"] == ["{},{}".format(*second)]
