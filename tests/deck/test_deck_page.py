import functools
import http.server
import re
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import fcm_maps
from tests.support.serving import PATIENCE, chromium

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
MAPS = 4
M2 = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
TITLE = "</title><script>fail()</script> $seed"
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied'); }})"


@pytest.fixture(scope="module")
def deck():
    return fcm_maps.make_deck(count=MAPS, seed=1, title=TITLE)


@pytest.fixture(scope="module")
def path(deck, tmp_path_factory):
    file = tmp_path_factory.mktemp("deck") / "maps.html"
    file.write_text(deck.html(), encoding="utf-8")
    return file


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def hosted(path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=path.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{path.name}"
        server.shutdown()


@pytest.fixture
def visit(browser, path):
    """Opens the deck on a new phone. A script error, or a request for any other file, fails the test."""
    contexts, faults = [], []

    def open_deck(address=None, script=""):
        address = address or path.as_uri()
        own = (address.partition("#")[0], "data:")
        contexts.append(context := browser.new_context(**PHONE))
        context.set_default_timeout(1000 * PATIENCE)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.add_init_script(script)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_deck
    for context in contexts:
        context.close()
    assert faults == []


def codes(deck, players, ketchup=False):
    (pile,) = (pile for pile in deck.piles if (pile.players, pile.ketchup) == (players, ketchup))
    return set(map(str, pile.maps))


def tap(page, name):
    page.get_by_role("radio" if name.isdigit() else "button", name=name, exact=True).tap()
    return page.locator("#code").text_content()


def mark_lost(page, name):
    page.locator("#mark-lost").tap()
    page.locator(f"[data-tile={name}]").tap()
    tap(page, "Done")


def test_two_taps_give_a_map_with_its_seats_and_its_key(visit, deck):
    page = visit()
    assert page.title() == page.locator("h1").text_content() == TITLE
    assert f"{9 * MAPS} maps that fcm-maps" in page.locator("body > footer").text_content()
    tap(page, "6")
    code = tap(page, "New map")
    assert code in codes(deck, 6, ketchup=True)
    expect(page.locator("#map")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    cells = re.split("[-/]", code)
    assert (
        page.locator("#map .tag").all_text_contents() == page.locator("#rows b").all_text_contents() == cells
    )
    turns = ["not turned", "1 quarter turn clockwise", *(f"{n} quarter turns clockwise" for n in (2, 3))]
    assert page.locator("#rows small").all_text_contents() == [turns[int(cell[1])] for cell in cells]
    spare = {tile.name for tile in fcm_maps.list_tiles()} - {cell[0] for cell in cells}
    assert set(page.locator("#box b").all_text_contents()) == spare
    assert page.locator("#facts dd").all_text_contents() == ["$300", "3", "none"]
    starts = fcm_maps.place_starts(code, draft=True).starts
    shown = [int(text.split()[1][:-1]) for text in page.locator("#seat-values li").all_text_contents()]
    assert shown == pytest.approx([start.percent_of_mean for start in starts], abs=0.51)
    expect(page.locator(".player-1 .restaurant")).to_be_hidden()
    page.locator("#show-starts").tap()
    expect(page.locator(".player-1 .restaurant")).to_be_visible()


@pytest.mark.parametrize("storage", [True, False])
def test_no_map_repeats_until_the_deck_is_spent(visit, deck, storage):
    page = visit(script="" if storage else NO_STORAGE)
    seen = [tap(page, "3"), tap(page, "New map")]
    if storage:
        page.reload()
        expect(page.locator("#code")).to_have_text(seen[-1])
    seen += [tap(page, "New map") for _ in range(MAPS - 2)]
    assert sorted(seen) == sorted(codes(deck, 3))
    assert tap(page, "New map") == seen[-1]
    expect(page.locator("#notice")).to_contain_text(f"you have seen all {MAPS}")
    assert tap(page, "Shuffle and start again") in seen[:-1]
    page.go_back()
    expect(page.locator("#code")).to_have_text(seen[-1])


def test_a_lost_tile_is_never_dealt_and_is_remembered(visit, deck):
    page = visit()
    first = tap(page, "2")
    lost = min(re.findall("[A-Z]", first), key="".join(codes(deck, 2)).count)
    fitting = {code for code in codes(deck, 2) if lost not in code}
    mark_lost(page, lost)
    expect(page.locator("#code")).to_have_text(first)
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    expect(page.locator("#map [data-lost] .tag")).to_contain_text(lost)
    expect(page.locator("#rows li:has([data-lost]) b")).to_contain_text(lost)
    assert tap(page, "Deal another") != first
    page.reload()
    expect(page.locator("#mark-lost")).to_have_text("1 lost tile")
    assert {page.locator("#code").text_content(), *(tap(page, "New map") for _ in range(MAPS))} == fitting

    tap(page, "5")
    expect(page.locator("#notice")).to_contain_text("No map is left for 5 players")
    expect(page.locator("#left")).to_have_text("No map fits.")
    expect(page.locator("#map")).to_be_hidden()
    page.locator("#mark-lost").tap()
    tap(page, "Clear")
    tap(page, "Done")
    expect(page.locator("#map")).to_be_visible()


def test_a_hosted_deck_shares_a_link_and_a_file_does_not(visit, hosted, deck):
    page = visit()
    code = tap(page, "4")
    expect(page.locator("#share")).to_be_hidden()
    tap(page, "Copy code")
    expect(page.locator("#left")).to_have_text("Code copied.")
    assert page.evaluate("navigator.clipboard.readText()") == code

    page = visit(hosted, "delete Navigator.prototype.share")
    page.locator("#ketchup").tap()
    code = tap(page, "3")
    assert code in codes(deck, 3, ketchup=True)
    tap(page, "Share link")
    expect(page.locator("#left")).to_have_text("Link copied.")
    friend = visit(page.evaluate("navigator.clipboard.readText()") + ".")
    expect(friend.locator("#code")).to_have_text(code)
    expect(friend.locator("#verdict")).to_contain_text("3 players with Ketchup · Lively")


def test_a_link_from_elsewhere_is_not_passed_off_as_the_decks(visit, path):
    page = visit(f"{path.as_uri()}#map=k3-C0-D2/G2-N0-M1/R3-F2-O1")
    expect(page.locator("#code")).to_have_text("K3-C0-D2/G2-N0-M1/R3-F2-O1")
    expect(page.locator("#notice")).to_contain_text("not in this deck")
    expect(page.locator("#seats")).to_be_hidden()
    expect(page.locator("#verdict")).to_contain_text("2 players")
    assert page.locator("#facts dd").all_text_contents() == ["$100", "1", "12, 15, 16"]
    page.goto(f"{path.as_uri()}#map=K3-<b>x</b>")
    expect(page.locator("#notice")).to_contain_text("is not a tile")
    expect(page.locator("#map")).to_be_hidden()


def test_a_map_prints_on_one_page(visit):
    page = visit()
    page.locator("#ketchup").tap()
    for players in "246":
        tap(page, players)
        for paper, landscape in (("A4", True), ("Letter", False)):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper, landscape=landscape))) == 1


def another_tab(page, address):
    tab = page.context.new_page()
    tab.goto(address)
    return tab


def test_tabs_share_one_box(visit, hosted, deck):
    first = visit(hosted)
    second = another_tab(first, hosted)
    tap(second, "2")
    lost = min("ABCDEFGHIJKLMNOPQRST", key=lambda name: "".join(codes(deck, 2)).count(name) or 9)
    mark_lost(first, lost)
    expect(second.locator("#mark-lost")).to_have_text("1 lost tile")
    mark_lost(second, other := "B" if lost == "A" else "A")
    expect(first.locator("#mark-lost")).to_have_text("2 lost tiles")
    mark_lost(first, other)
    tap(second, "New map")
    assert lost not in "".join(second.locator("#map:visible .tag").all_text_contents())


def test_only_the_switch_changes_ketchup_and_clear_spares_what_it_hides(visit, path, deck):
    page = visit()
    tap(page, "6")
    page.reload()
    assert tap(page, "4") in codes(deck, 4)
    page.goto(f"{path.as_uri()}#map={min(codes(deck, 3, ketchup=True))}")
    expect(page.locator("#verdict")).to_contain_text("3 players with Ketchup")
    assert tap(page, "New map") in codes(deck, 3)

    page.locator("#ketchup").tap()
    mark_lost(page, "U")
    page.locator("#ketchup").tap()
    page.locator("#mark-lost").tap()
    expect(page.locator("[data-tile=U]")).to_have_count(0)
    tap(page, "Clear")
    tap(page, "Done")
    page.locator("#ketchup").tap()
    page.goto(f"{path.as_uri()}#map={M2}")
    page.reload()
    expect(page.locator("#ketchup")).to_be_checked()
    expect(page.locator("#mark-lost")).to_have_text("1 lost tile")


def test_it_reopens_on_the_last_map_and_lists_those_before(visit, hosted):
    page = visit(hosted)
    dealt = [tap(page, "2"), tap(page, "3"), tap(page, "New map")]
    page = another_tab(page, hosted)
    expect(page.locator("#code")).to_have_text(dealt[-1])
    page.locator("#mark-lost").tap()
    assert tap(page, "Done") == dealt[-1]
    recent = page.locator("#recent button")
    assert [button.get_attribute("title") for button in recent.all()] == dealt[1::-1]
    recent.last.tap()
    expect(page.locator("#code")).to_have_text(dealt[0])
    expect(page.get_by_role("radio", name="2")).to_be_checked()
    expect(page.locator("#map")).to_be_in_viewport(ratio=1)


def test_a_damaged_link_says_what_is_wrong(visit, path, deck):
    page, whole = visit(), min(codes(deck, 4))
    for code, cause in [
        (M2.rpartition("/")[0], "cut short"),
        (M2[:-3], "row 3 has 2 tiles"),
        (M2.replace("O1", "K1"), "tile K twice"),
        (M2.replace("N0", "N4"), "“N4” is not a tile"),
        (whole.rpartition("/")[0], "cut off"),  # what is left has the size of a 3-player map
    ]:
        page.goto(f"{path.as_uri()}#map={code}")
        expect(page.locator("#notice")).to_contain_text(cause)
        expect(page.locator("#map")).to_be_hidden()
    assert tap(page, "Show the whole map") == whole
    page.goto(f"{path.as_uri()}#map=K0-M2-T2-G2/S1-B1-E3-Q2/D1-J0-N3-F1")  # of no deck, so it may be whole
    expect(page.locator("#notice")).to_contain_text("for 3 players: if you expected more")
    page.goto(f"{path.as_uri()}#MAP={M2}")
    expect(page.locator("#code")).to_have_text(M2)


def test_a_pasted_code_or_link_is_shown_with_its_set_up(visit, deck):
    page, own = visit(), min(codes(deck, 5))
    for text in [
        f"Round 1: “{M2.lower().replace('-', '–')}”.",
        f"http://localhost:8000/?players=2&map={M2.replace('/', '%2F')}&fair=1",
        M2.replace("/", "\n").replace("-", " "),
        f"[{fcm_maps.to_obg(M2)}]",
    ]:
        tap(page, "4")
        page.locator("#pasted").fill(text)
        assert tap(page, "Show") == M2
        expect(page.get_by_role("radio", name="2")).to_be_checked()
    page.locator("#pasted").fill("K3-C0")
    assert tap(page, "Show") == M2
    for part in ("#paste-notice", "#pasted"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.locator("#pasted").fill(f"https://example.org/maps.html#map={own}")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("5 players · ")
    expect(page.locator("#seat-values li")).to_have_count(5)


def test_the_map_and_its_key_fit_a_phone_either_way_up(visit):
    page = visit()
    for width, height in ((390, 844), (844, 390)):
        page.set_viewport_size({"width": width, "height": height})
        for players in "246":
            tap(page, players)
            expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)
            assert page.evaluate("document.documentElement.scrollWidth") == width
            row = page.locator("#rows .parts").last
            assert len({item.bounding_box()["y"] for item in row.locator("li").all()}) == 1
            row.evaluate("row => row.scrollIntoView({block: 'end'})")
            expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)
            key, board = row.bounding_box(), page.locator("#map").bounding_box()
            assert key["y"] >= board["y"] + board["height"] or key["x"] >= board["x"] + board["width"]
    assert min(button.bounding_box()["height"] for button in page.locator("button:visible").all()) >= 44


def test_the_phones_share_sheet_gets_the_link(visit, hosted):
    page = visit(hosted, "navigator.share = async (data) => { window.shared = data; }")
    code = tap(page, "4")
    tap(page, "Share link")
    assert page.evaluate("window.shared") == {"title": TITLE, "url": f"{hosted}#map={code}"}


def test_the_card_tells_who_fights_over_what_and_who_reaches_which_drinks(visit):
    page = visit()
    for players in "256":
        draft = fcm_maps.place_starts(tap(page, players), draft=True)
        assert draft.contested
        assert page.locator("#contested li").all_text_contents() == [
            f"House {house.number}{''.join(map(str, house.players))}" for house in draft.contested
        ]
        assert page.locator("#seat-drinks li").all_text_contents() == [
            f"{start.player}{', '.join(start.drink_kinds).capitalize()}" for start in draft.starts
        ]
        expect(page.locator("#not-lively")).to_be_hidden()


def test_a_map_that_fills_up_says_so_and_comes_last(visit, deck, tmp_path):
    dull = fcm_maps.Map.parse("F2-A2-P3/N0-M1-L2/Q3-B3-H2")  # the two players never meet
    pile = deck.piles[0]
    pile = replace(pile, maps=(dull, *pile.maps), lively=(False, *pile.lively))
    (path := tmp_path / "maps.html").write_text(replace(deck, piles=(pile,)).html(), encoding="utf-8")
    page = visit(path.as_uri())
    assert [tap(page, "New map") for _ in pile.maps][-1] == str(dull)
    expect(page.locator("#verdict")).to_contain_text("Balanced, not lively")
    expect(page.locator("#not-lively")).to_contain_text("player 1 has no rival")
