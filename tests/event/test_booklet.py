"""The booklet, printed by a real browser."""

import pytest

import fcm_maps
from tests.page.driving import page_count
from tests.support.serving import chromium

pytestmark = pytest.mark.browser

NAME = "<img src=x> & " + "Wide Words " * 6


def test_each_sheet_fills_one_page_and_names_stay_text():
    boxes = [{"name": f"{number}{NAME}", "ketchup": True} for number in range(3)]
    rounds = [{"name": NAME, "tables": [6, 4, 2], "preset": "random", "rules": {"fairness": "1.."}}]
    event = fcm_maps.make_event({"title": NAME, "seed": 1, "match": 100, "boxes": boxes, "rounds": rounds})
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 700, "height": 1000})
        page.set_content(event.html())
        assert page.locator("img").count() == 0
        for table, sheet in zip(event.tables, page.locator("section").all()[1:], strict=True):
            text = sheet.inner_text()
            assert all(part in text for part in (table.round, table.box, table.code, "random"))
            assert text.count("Result") == table.players
        for paper in ("A4", "Letter"):
            assert [page_count(page.pdf(format=paper, landscape=way)) for way in (False, True)] == [4, 4]
        page.emulate_media(media="print")
        fits = "all => all.map(sheet => sheet.scrollHeight <= sheet.clientHeight + 1)"
        assert page.locator("section").evaluate_all(fits) == [True] * 4
        assert min(figure.bounding_box()["height"] for figure in page.locator("figure").all()) > 250
