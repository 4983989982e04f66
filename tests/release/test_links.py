"""A link that a release's page or deck wrote opens, with all that it holds, in every later one."""

from urllib.parse import parse_qs, urlsplit

import pytest

import fcm_maps
from tests.release.library import BOARD
from tests.support.serving import PATIENCE, chromium, server_process

pytestmark = pytest.mark.browser

LINKS = {
    "1.0.0": f"map={BOARD}&players=2&preset=random&ketchup=true&rule=houses=4..5",
    "1.1.0": f"map={BOARD}&players=2&preset=islands&ketchup=true&rule=houses=4..5&rule=radio_reach=..4"
    "&fair=80..125&among=X,Y=..1&together=K,C&apart=A,B,E&include=C&exclude=H,I&lock=K,N&at=6,1&at=11,5",
}


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        opened = browser.new_page()
        opened.set_default_timeout(1000 * PATIENCE)
        yield opened


def test_the_page_keeps_every_parameter_of_a_link(page):
    """The page rewrites its address from what it has read, so a parameter that it ignored would be gone."""
    with server_process() as (_, home):
        for query in LINKS.values():
            page.goto(f"{home}?{query}&unheard_of=1")
            page.wait_for_url(lambda address: "unheard_of" not in address)
            assert parse_qs(query).items() <= parse_qs(urlsplit(page.url).query).items()


def test_a_new_deck_draws_the_map_of_an_old_link(page, tmp_path):
    path = tmp_path / "maps.html"
    path.write_text(fcm_maps.make_deck(players=2, count=1, preset="random", seed=1).html(), encoding="utf-8")
    page.goto(f"{path.as_uri()}#map={BOARD}")
    page.get_by_text(BOARD, exact=True).wait_for()
