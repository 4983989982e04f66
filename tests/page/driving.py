"""Finds things on the page, and does what a hand does."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.support.serving import wait_until

MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
FOUR = "H0-N3-B2-I0/S0-C0-P1-A0/F2-T1-Q1-G2/L1-J3-E0-M2"
PHONE = {"viewport": {"width": 320, "height": 680}, "has_touch": True, "is_mobile": True}
LARGE_PHONE = PHONE | {"viewport": {"width": 390, "height": 844}}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def radio(page, name):
    return page.get_by_role("radio", name=name, exact=True)


def switch(page, name):
    return page.get_by_role("switch", name=name, exact=True)


def tab(page, name):
    return page.get_by_role("tab", name=name)


def tile(page, cell):
    return page.locator("#board .tile").nth(cell)


def spare(page, name):
    return page.get_by_role("button", name=f"spare tile {name}")


def rule(page, name):
    return page.locator(f"[data-rule={name}]")


def mark(page, marking, names):
    radio(page, marking).tap()
    for name in names:
        page.locator(f"[data-tile={name}]").tap()


def printed(page):
    page.context.add_init_script("window.print = () => (document.body.dataset.printed = 'yes')")
    with page.expect_popup() as opened:
        button(page, "Print set-up sheet").click()
    expect(opened.value.locator("body")).to_have_attribute("data-printed", "yes")
    return opened.value


def set_range(page, name, text):
    field = rule(page, name).get_by_role("textbox")
    field.fill(text)
    field.press("Enter")
    return field


def settled(page):
    """The code on the page, once it is judged and nothing is pending."""
    pending = "#busy:not([hidden]), #verdict[aria-busy], [role=tabpanel]:not([hidden]) [aria-busy]"
    page.wait_for_selector(f"body:has(#board .tile):not(:has({pending}))")
    code = page.locator("#code").input_value()
    tags = page.locator("#board .tag").all_text_contents()
    assert tags == re.findall(r"\w+", code)
    return code


def names_in(code):
    return re.findall(r"[A-Z]+", code)


def query_of(address):
    return parse_qs(urlsplit(address).query)


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def clipboard_with(page, part):
    wait_until(lambda: part in page.evaluate("navigator.clipboard.readText()"))
    return page.evaluate("navigator.clipboard.readText()")


def middle(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def square_on_screen(page, square):
    """The x and y of the middle of a [row, column]."""
    first = tile(page, 0).bounding_box()
    down, across = ((index + 0.5) * first["width"] / 5 for index in square)
    return first["x"] + across, first["y"] + down


def touch(page, *paths, steps=6):
    """Moves one finger along each (start, end) at once, and lifts them."""
    screen = page.context.new_cdp_session(page)
    for step in range(steps + 1):
        points = [{axis: a[axis] + (b[axis] - a[axis]) * step / steps for axis in "xy"} for a, b in paths]
        screen.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        )
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    screen.detach()


def is_uncovered(locator):
    """Whether its middle is on the screen with nothing over it."""
    return locator.evaluate("""(node) => {
        const {x, y, width, height} = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def hold_answers(page, count):
    """Holds back answers that have already arrived, where aborting the request cannot stop them."""
    page.evaluate(
        """(count) => {
            const read = Response.prototype.json;
            window.held = [];
            Response.prototype.json = async function () {
                const body = await read.call(this);
                if (held.length < count) await new Promise((release) => held.push(release));
                return body;
            };
        }""",
        count,
    )


def release_answers(page):
    page.evaluate("async () => { held.forEach((release) => release()); await new Promise(setTimeout) }")


def page_count(pdf):
    return len(re.findall(rb"/Type /Page\b", pdf))
