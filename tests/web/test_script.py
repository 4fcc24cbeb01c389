"""What the page's script adds in a browser: progress, cancelling, the size limit and a lost server."""

import threading
from types import SimpleNamespace

import pytest
from browsing import chromium
from flask import render_template_string
from playwright.sync_api import expect
from werkzeug.serving import make_server

from informe.messages import Message
from informe.web import downloads, works
from informe.web.app import create_app
from informe.web.guard import Access
from informe.web.jobs import Job

pytestmark = pytest.mark.slow
SCREEN = """{% extends "base.html" %}{% block main %}<h1>{{ heading }}</h1>
<p><a data-download href="{{ url_for('downloads.download', work=own, suffix='pdf') }}">PDF</a></p>
{% endblock %}"""


class HeldWorkers(list):
    """Its jobs run until the test ends them."""

    def start(self, *_):
        self.append(Job())
        return self[-1]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def site(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(works, "PATIENCE", 0.01)
    monkeypatch.setattr(downloads, "report_of", lambda work: SimpleNamespace(folder=work.folder))
    jobs, server = HeldWorkers(), make_server("127.0.0.1", 0, None, threaded=True)
    workspace, access = works.Workspace(tmp_path, jobs), Access(server.port)
    work, server.app = workspace.new_work(), create_app(workspace, access)
    server.app.jinja_env.globals["most_bytes"] = 10

    @server.app.get("/<any(lenta,lista):speed>")
    def screen(speed):
        return render_template_string(SCREEN, own=work, heading=speed == "lista" or work.compute(str))

    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()

    def stop():
        server.shutdown()
        thread.join()

    with browser.new_page(base_url=access.address) as page:
        yield SimpleNamespace(page=page, jobs=jobs, access=access, stop=stop)
    stop()


def test_a_slow_screen_shows_its_step_can_be_cancelled_and_appears_when_it_is_done(site):
    site.page.goto("lenta")
    site.jobs[0].step = Message("step_computing")
    expect(site.page.get_by_role("status")).to_contain_text(str(site.jobs[0].step))
    site.page.get_by_role("button", name="Cancelar").click()
    site.page.get_by_role("link", name="Calcular de nuevo").click()
    expect(site.page.get_by_role("button", name="Cancelar")).to_be_visible()
    assert [job.outcome.cancelled() for job in site.jobs] == [True, False]
    site.jobs[1].outcome.set_result("Hecho")
    expect(site.page.locator("h1")).to_have_text("Hecho")


def test_a_slow_download_is_followed_and_cancelled_without_leaving_the_report(site, tmp_path):
    page, cancel = site.page, site.page.get_by_role("button", name="Cancelar")
    page.goto("lista")
    page.get_by_role("link", name="PDF").click()
    with page.expect_response("**/cancelar"):
        cancel.click()
    expect(cancel).to_have_count(0)
    page.get_by_role("link", name="PDF").click()
    expect(cancel).to_be_visible()
    assert [job.outcome.cancelled() for job in site.jobs] == [True, False]
    (tmp_path / "informe.pdf").write_bytes(b"%PDF")
    site.jobs[1].warnings.append("No es PDF/A: falta «字».")
    with page.expect_download() as download:
        site.jobs[1].outcome.set_result(tmp_path / "informe.pdf")
    assert download.value.path().read_bytes() == b"%PDF"
    expect(page.get_by_role("status")).to_have_text("No es PDF/A: falta «字».")


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_lost_server_is_explained_on_the_screen_that_was_open(site, is_restarted):
    site.page.goto("lista")
    if is_restarted:
        site.access.key = Access(0).key
    else:
        site.stop()
    site.page.get_by_role("link", name="PDF").click()
    expect(site.page.locator("#notices")).to_contain_text("se ha cerrado o se ha vuelto a iniciar")


def test_a_server_lost_during_a_job_ends_the_wait(site):
    site.page.goto("lenta")
    site.stop()
    expect(site.page.locator("#notices")).to_contain_text("se ha cerrado")
    expect(site.page.get_by_role("button", name="Cancelar")).to_have_count(0)


def test_a_file_over_the_limit_is_not_sent(site, tmp_path):
    site.page.goto("verificar")
    site.page.set_input_files("#report", {"name": "a.pdf", "mimeType": "text/plain", "buffer": b"x" * 11})
    site.page.get_by_role("button", name="Verificar").click()
    expect(site.page.locator("#notices")).to_contain_text("admite hasta")
    assert list(tmp_path.rglob("a.pdf")) == []
