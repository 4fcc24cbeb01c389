"""Real browsers, for the tests of the HTML."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from browsing import chromium


# Not for the whole run: while Playwright is open, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it asks for anything else or logs an error."""
    faults, contexts = [], []

    def opened(html, width=1280, **options):
        (tmp_path / "informe.html").write_text(html, encoding="utf-8")
        address = (tmp_path / "informe.html").as_uri()
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options)
        )
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def site(tmp_path):
    """The address of `tmp_path` on the loopback, with a page to leave for. Back does not cache a file."""
    (tmp_path / "otra.html").write_text("<!DOCTYPE html><title>Otra</title>")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
