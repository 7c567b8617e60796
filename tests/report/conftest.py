import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True},
}


# Playwright's event loop would get in the way of other tests if it outlived the module.
@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def open_page(browser):
    """Open a file offline. The test fails on any error, request or script of a team's name."""
    opened, faults = [], []

    def open_(path, screen="desktop"):
        page = browser.new_page(offline=True, **SCREENS[screen])
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        page.wait_for_function(
            "() => Bokeh.documents.length == document.querySelectorAll('.chart').length"
            " && Bokeh.documents.every((chart) => chart.is_idle)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        opened.append(page)
        return page

    yield open_
    for page in opened:
        assert page.evaluate("window.ran") is None
        assert page.locator("img").count() == 0
        page.close()
    assert not faults


@pytest.fixture
def tooltip_at(screen):
    """Point at, or touch, a value on the first chart's x axis, and return the tooltip's text."""

    def point(page, x):
        chart = page.locator(".chart").first
        chart.scroll_into_view_if_needed()
        across = page.evaluate(
            "(x) => Bokeh.index.get_one(Bokeh.documents[0].roots()[0]).frame.x_scale.compute(x)",
            x,
        )
        (chart.tap if screen == "phone" else chart.hover)(position={"x": across, "y": 120})
        tooltip = page.locator(".bk-tooltip-content:visible")
        box = tooltip.bounding_box(timeout=10_000)
        assert 0 <= box["x"] <= page.viewport_size["width"] - box["width"]
        return tooltip.inner_text()

    return point
