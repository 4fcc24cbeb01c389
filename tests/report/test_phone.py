"""The HTML on a narrow screen, and under dark colours, in real Chromium."""

import io
from pathlib import Path

import numpy as np
import pytest
from browsing import with_little_else
from kinds import report_of
from PIL import Image

import informe
from informe.cli import main

pytestmark = pytest.mark.slow
FAULTS = Path(__file__).with_name("phone.js").read_text(encoding="utf-8")
FORCED = {"forced_colors": "active", "color_scheme": "dark"}


@pytest.mark.parametrize(
    ("kind", "width"),
    [("groups and months", 390), ("class probabilities", 390), ("by case", 320), ("audit", 700)],
)
def test_every_number_can_be_read_whole_and_none_is_shown_cut(kind, width, visit):
    assert visit(report_of(kind).to_html(), width).evaluate(FAULTS) == []


def test_the_bodys_tables_fit_and_the_wide_ones_of_the_annex_scroll(visit):
    page = visit(report_of("fraud").to_html(), 390)
    page.locator("#thresholds .scrolls").first.wait_for()
    assert page.locator(".body .scrolls").count() == 0


def test_page_one_alone_shows_a_rule_by_case_whole_with_no_script(visit):
    page = visit(informe.Report(report_of("by case").results, summary_only=True).to_html(), 320)
    assert page.evaluate(FAULTS) == []
    amounts, thresholds = (
        [cell.bounding_box()["y"] for cell in row.locator("td").all()]
        for row in page.locator(".steps tr").all()
    )
    assert amounts == thresholds == sorted(set(amounts))


@pytest.mark.parametrize("count", [12, 30])
def test_class_names_stay_whole_and_a_heat_map_can_be_read(count, visit):
    names = np.array([f"Reclamaciones {k}" for k in range(count)])
    real, said = np.random.default_rng(0).integers(0, count, (2, 900))
    page = visit(with_little_else(informe.evaluate({"real": names[real], "m": names[said]})), 360)
    assert page.evaluate(FAULTS) == []
    zoom = page.locator("#matrices .panel").first.evaluate("(panel) => panel.getScreenCTM().a")
    sizes = page.locator("#matrices text").evaluate_all(
        "(texts) => texts.map((text) => parseFloat(getComputedStyle(text).fontSize))"
    )
    assert zoom * min(sizes) >= 8.95


def test_the_portfolio_fits(visit, tmp_path):
    report_of("audit").save(tmp_path / "a.json")
    main(["cartera", str(tmp_path / "a.json"), "-o", str(tmp_path / "cartera.html")])
    assert visit((tmp_path / "cartera.html").read_text(encoding="utf-8"), 320).evaluate(FAULTS) == []


def greys(part):
    """The grey levels of an element, without the outer pixels, which may belong to the page."""
    return np.asarray(Image.open(io.BytesIO(part.screenshot())).convert("L"), dtype=float)[1:-1, 1:-1]


@pytest.mark.parametrize(
    ("kind", "parts"),
    [("fraud", [".icons li.tp", ".drawing", ".matrix tbody"]), ("iris", [".bar div"]), ("audit", [".state"])],
)
def test_under_a_forced_dark_palette_what_is_drawn_in_colour_keeps_its_own(kind, parts, visit):
    light, dark = (visit(report_of(kind).to_html(), 390, **options) for options in ({}, FORCED))
    assert np.median(greys(dark.locator("h1"))) == 0
    for part in parts:
        before, after = (
            np.percentile(greys(page.locator(part).first), [2, 50, 80]) for page in (light, dark)
        )
        assert after == pytest.approx(before, abs=40), part  # black text passes for the page's ink


def test_under_a_forced_dark_palette_every_marked_cell_can_be_read(visit):
    page = visit(report_of("groups and months").to_html(), **FORCED)
    for standing in ("worse", "more"):
        assert np.ptp(greys(page.locator(f".stands-out.{standing}").first.locator(".standing"))) > 150


def test_it_declines_the_automatic_dark_mode_that_darkens_other_pages(visit):
    def background(html):
        page = visit(html, 390, color_scheme="dark")
        page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})
        return np.median(greys(page))

    assert background("<p>Otra") < 50
    assert background(report_of("fraud").to_html()) == 255
