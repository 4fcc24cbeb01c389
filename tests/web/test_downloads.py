"""The page hands over the command's own files, and verifies those that it receives."""

import io
import json
import zipfile

import pytest
from bs4 import BeautifulSoup
from samples import DATA, sample

from informe.web.downloads import report_of

IRIS = DATA / "iris.csv"
OPTIONS = {"count": "casos", "omit": ["Anexo"]}


@pytest.fixture
def work(workspace):
    work = workspace.new_work([IRIS])
    work.options = OPTIONS
    return work


@pytest.fixture
def fetch(client, access, work):
    return lambda path: client.get(f"/{access.key}/{work.id}/{path}")


@pytest.fixture
def verify(client, access):
    def verify(report, *data, name="informe.json"):
        files = {"report": (io.BytesIO(report), name), "data": [(io.BytesIO(d), "iris.csv") for d in data]}
        answer = client.post(f"/{access.key}/verificar", data=files, follow_redirects=True)
        return BeautifulSoup(answer.text, "lxml").main

    return verify


@pytest.mark.slow
def test_each_download_is_what_the_library_writes_and_the_pdf_verifies(fetch, work, verify, tmp_path):
    assert "sandbox" in fetch("informe.html").headers["Content-Security-Policy"]
    assert list(work.folder.rglob("*.pdf")) == []
    names = [f"informe.{suffix}" for suffix in ("html", "json", "docx", "xlsx")]
    sample("iris", **OPTIONS).save(*(tmp_path / name for name in names), figures=tmp_path / "figuras")
    for name in names:
        answer = fetch(f"descargas/{name.partition('.')[2]}")
        assert answer.headers["Content-Disposition"] == f"attachment; filename={name}"
        assert answer.data == (tmp_path / name).read_bytes(), name
    with zipfile.ZipFile(io.BytesIO(fetch("descargas/zip").data)) as figures:
        zipped = {name: figures.read(name) for name in figures.namelist()}
    assert zipped == {path.name: path.read_bytes() for path in (tmp_path / "figuras").iterdir()}
    verified = verify(fetch("descargas/pdf").data, IRIS.read_bytes(), name="recibido.pdf")
    assert verified.h1.text == "El informe se corresponde con los datos."


@pytest.mark.slow
def test_without_pango_every_other_format_is_offered_with_the_reason(fetch, work, no_pango):
    assert report_of(work).formats == ("docx", "html", "xlsx", "zip", "json")
    assert "Pango" in report_of(work).no_pdf
    assert fetch("descargas/xlsx").status_code == 200
    assert (fetch("descargas/pdf").status_code, "Pango" in fetch("descargas/pdf").text) == (422, True)


def test_a_tab_is_never_handed_another_report_than_the_one_it_shows(client, fetch, work):
    link = BeautifulSoup(fetch("informe").text, "lxml").select_one("a[href*='descargas/html']")["href"]
    assert client.get(link).status_code == 200
    work.options = OPTIONS | {"title": "Cambiado en otra pestaña"}
    assert "El informe ha cambiado desde que se mostró" in client.get(link).text


def test_a_received_report_is_judged_with_its_data_without_them_and_with_others(verify):
    report, data = sample("iris").to_json().encode(), IRIS.read_bytes()
    assert verify(report, data).h1.text == "El informe se corresponde con los datos."
    assert "no se ha podido comprobar todo" in verify(report).h1.text
    assert "NO supera" in verify(report, data + data.splitlines(keepends=True)[-1]).h1.text


def test_a_received_report_cannot_make_the_page_read_a_file(verify):
    document = json.loads(sample("iris").to_json())
    document["settings"]["truth_file"] = document["data"]["files"][0]["name"] = str(IRIS)
    page = verify(json.dumps(document).encode())
    assert "NO supera" in page.h1.text
    assert "mismos" not in page.text


def test_a_file_that_is_no_report_is_asked_for_again_and_its_name_stays_text(verify, workspace):
    page = verify(b"hola", name="a&amp;b.pdf")
    assert "«a&amp;b.pdf»" in page.select_one("p[role=alert]").text
    assert page.select("input[name=report]")
