"""The HTML in real Firefox, which restores forms and handles touch in its own ways. It is launched once."""

import gc
import shutil
import warnings

import pytest
from browsing import ON_SCREEN, SETTLED
from kinds import report_of
from marionette_driver import By, Wait
from marionette_driver.errors import JavascriptException
from marionette_driver.marionette import Marionette

pytestmark = [pytest.mark.slow, pytest.mark.peers]
PATIENCE = 30  # seconds
PREFERENCES = {
    "dom.w3c_touch_events.enabled": 1,
    "network.dns.disabled": True,  # so that none of its own services goes out
}
# WebDriver's touches skip the part of Firefox that scrolls, so these are sent as the screen's own.
TOUCH = """
const [points, done] = arguments;
const utils = window.windowUtils;
(async () => {
    for (const [k, [x, y]] of points.entries()) {
        const state = k < points.length - 1 ? utils.TOUCH_CONTACT : utils.TOUCH_REMOVE;
        utils.sendNativeTouchPoint(0, state, x, y, 1, 90, null);
        await new Promise((next) => window.setTimeout(next, 30));
    }
})().then(done);
"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    files = {"workspace": str(folder), "gecko_log": str(folder / "log")}
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        driver = Marionette(bin=program, port=0, headless=True, prefs=PREFERENCES, **files)
        driver.start_session()
        gc.collect()  # the driver leaves open each socket with which it waited for the browser
    with driver.using_context("chrome"):  # its window cannot be as narrow as a phone
        driver.execute_script("gBrowser.selectedBrowser.style.maxWidth = '390px'")
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


@pytest.fixture
def page(firefox, site, tmp_path):
    (tmp_path / "informe.html").write_text(report_of("keep").to_html(), encoding="utf-8")
    firefox.navigate(f"{site}/informe.html")
    return firefox


def value(page, script):
    return page.execute_script(f"return {script}")


def part(page, name):
    return page.find_element(By.ID, f"explorer-{name}")


def test_nothing_is_wider_than_a_phone(page):
    assert value(page, "window.innerWidth") == 390
    assert value(page, "document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    assert int(part(page, "tp").text) == report_of("keep").results.recommendation.confusion.tp


def test_on_coming_back_the_controls_name_what_is_shown(page, site):
    opening = value(page, ON_SCREEN)

    def changed():
        page.find_element(By.CSS_SELECTOR, "#explorer option:not(:checked)").click()
        part(page, "given-threshold").send_keys("0,3")
        part(page, "given-fp").send_keys("0")
        left = value(page, ON_SCREEN)
        assert left != opening
        return left

    def comes_back_from_the_cache():
        left = changed()
        value(page, "document.title = 'kept'")
        page.navigate(f"{site}/otra.html")
        page.go_back()
        value(page, SETTLED)
        is_kept = page.title == "kept"
        assert value(page, ON_SCREEN) == (left if is_kept else opening)
        return is_kept

    # Now and then Firefox drops a page that it could have kept.
    assert any(comes_back_from_the_cache() for _ in range(5))
    value(page, "window.location.reload()")
    # While it reloads, the page has no controls to read.
    Wait(page, PATIENCE, ignored_exceptions=JavascriptException).until(
        lambda _: value(page, ON_SCREEN) == opening
    )
    # A page that holds a lock is not kept in the cache.
    value(page, "new Promise((held) => navigator.locks.request('a', () => new Promise(held)))")
    assert not comes_back_from_the_cache()


@pytest.mark.parametrize("name", ["histogram", "track"])
def test_a_finger_that_scrolls_moves_nothing_and_a_sideways_drag_does(name, page):
    def swipe(across, down):
        x, y, scrolled = page.execute_script(
            """arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            const [x, y] = [box.x + 0.8 * box.width, box.y + box.height / 2];
            return [window.mozInnerScreenX + x, window.mozInnerScreenY + y, window.scrollY];""",
            [part(page, name)],
        )
        value(page, "new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))")
        points = [(round(x + across * k / 8), round(y + down * k / 8)) for k in (*range(9), 8, 8, 8)]
        with page.using_context("chrome"):
            page.execute_async_script(TOUCH, [points])
        return scrolled

    opening = part(page, "threshold").text
    swipe(-90, 6)
    Wait(page, PATIENCE).until(lambda _: part(page, "threshold").text != opening)
    value(page, SETTLED)
    dragged, scrolled = part(page, "threshold").text, swipe(-20, -160)
    Wait(page, PATIENCE).until(lambda _: value(page, "window.scrollY") > scrolled + 50)
    assert part(page, "threshold").text == dragged
