"""The HTML in real Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from kinds import report_of
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_with_scripts_off_the_report_is_whole_and_has_no_dead_controls(visit):
    html = report_of("fraud").to_html()
    assert len(re.search("<script>(.*)</script>", html, re.DOTALL)[1].encode()) < 30_000
    page = visit(html, java_script_enabled=False)
    assert [part.get_attribute("id") for part in page.locator("section").all() if part.is_hidden()] == [
        "explorer"
    ]
    expect(page.get_by_role("link", name="Explorador")).to_have_count(0)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_contents_follow_the_reader_and_terms_lead_to_the_glossary(width, visit):
    page = visit(report_of("fraud").to_html(), width)
    page.locator("nav").get_by_role("link", name="Curvas ROC y AUC").click()
    expect(page.locator("nav [aria-current]")).to_contain_text("Curvas ROC y AUC")
    page.get_by_role("link", name="Gini").first.click()
    expect(page.locator("#term-gini")).to_be_in_viewport()
    expect(page.locator("nav [aria-current]")).to_contain_text("Glosario")
    expect(page.locator("nav [aria-current]")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("kind", "width"),
    [("audit", 1280), ("odd classes", 375)],
)
def test_it_is_accessible_and_never_wider_than_the_screen(kind, width, visit):
    page = visit(report_of(kind).to_html(), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    for alternative in page.locator("figure .chart").evaluate_all("(all) => all.map((svg) => svg.ariaLabel)"):
        assert re.search(r"\d|«", alternative)


def test_in_a_notebook_it_works_and_keeps_its_styles_to_itself(visit):
    page = visit(f"<meta charset='utf-8'><h1>Cuaderno</h1>{report_of('three')._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Explorador").click()
    expect(frame.locator("#explorer-tp")).to_have_text("76")
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")
