"""Chromium, the scripts that any browser is asked about the explorer, and the page that they are asked on."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

import informe

# What each control holds, and all that is said and drawn.
ON_SCREEN = """JSON.stringify([
    [...document.querySelectorAll("#explorer :is(input, select)")].map((control) => control.value),
    document.querySelector("#explorer").innerText,
    document.querySelector("#explorer-line").outerHTML,
])"""
# The page has loaded, and done what it left for just after.
SETTLED = """new Promise(function check(done) {
    setTimeout(document.readyState === "complete" ? done : () => check(done), 50);
})"""


@contextmanager
def chromium():
    """Yield a browser. The headless shell has no windows to build, so it opens a page in a third of the time.

    With none on the path, it is the one that `playwright install chromium` fetches.
    """
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
            args=["--enable-bfcache"],  # going back works as it does for a reader
            ignore_default_args=["--disable-back-forward-cache"],
        )


def with_little_else(report):
    """The page without the sections that draw figures, which are most of the time that it takes."""
    omit = ("annex", "roc", "other_costs", "decision_curve", "grades", "indicators")
    settings = report.results.settings.model_copy(update={"omit": omit})
    return informe.Report(report.results.model_copy(update={"settings": settings})).to_html()
