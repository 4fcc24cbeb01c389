"""What an organisation adds to a report, and what makes it reproducible."""

import os
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from samples import DATA, ROOT, from_matrix, text

import informe
from informe.cli import main
from informe.wording.typesetting import legible

SETTINGS = """
titulo = "Validación <b>2026</b>"
organizacion = "Dirección de {{ Riesgos }}"
logo = "logo.svg"
color = "#FC0"
version_modelo = 2.10
uso_previsto = "Priorizar revisiones."
origen_datos = "Pagos de enero."
limitaciones = ["No cubre divisas.", "Ni pagos aplazados."]
conclusiones = "Procede usarlo."
firmante = ["Validación", "Auditoría interna"]
"""


def test_the_settings_file_fills_in_the_document(tmp_path):
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')
    (tmp_path / "informe.toml").write_text(SETTINGS, encoding="utf-8")
    line = f"--recuento casos --config {tmp_path}/informe.toml -o {tmp_path}/{{fecha}}.json"
    assert main(["generar", str(DATA / "iris.csv"), *line.split()]) == 0
    (tmp_path / "logo.svg").unlink()
    (stored,) = tmp_path.glob("2???-??-??.json")
    report = informe.load(stored)
    page = text(report)
    for words in (
        "<b>2026</b>",
        "{{ Riesgos }}",
        "versión 2.10",
        "Priorizar",
        "de enero",
        "Ni pagos",
        "Procede",
        "interna",
    ):
        assert words in page
    assert BeautifulSoup(report.to_html(), "html.parser").img["src"].startswith("data:image/svg+xml")
    assert "--brand: #ffcc00" in report.to_html()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"accent": "red;}"}, "hexadecimal"),
        ({"logo": DATA / "iris.csv"}, "no es una imagen"),
        ({"title": "a" * 201}, "el máximo es 200"),
        ({"templates": DATA}, "no es una carpeta con alguna plantilla"),
    ],
)
def test_a_bad_field_is_refused(options, cause):
    with pytest.raises(informe.InputError, match=cause):
        from_matrix(1, 2, 3, 4, **options)


def test_a_pale_colour_is_darkened_for_text_and_a_dark_one_is_kept():
    assert legible("#12395b") == "#12395b"
    assert legible("#ffffff") < "#767676"  # the palest grey that WCAG allows on white


@pytest.mark.slow
def test_an_organisations_templates_replace_or_extend_the_stock_ones(tmp_path):
    (tmp_path / "style.css").write_text('{% include "stock/style.css" %} h1 { color: teal }')
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections" / "method.html").write_text("<p>Norma interna; {{ r.data.n }} casos.</p>")
    report = from_matrix(1, 2, 3, 4, templates=tmp_path)
    assert "Norma interna; 10 casos." in text(report)
    assert ".glossary" in report.to_html()
    assert "teal" in report.to_html()

    report.save(tmp_path / "i.json")
    assert "Norma interna" not in text(informe.load(tmp_path / "i.json"))
    assert informe.load(tmp_path / "i.json", templates=tmp_path).to_html() == report.to_html()


@pytest.mark.parametrize(
    ("name", "namesake"),
    [
        ("summary.html", "sections/summary.html"),
        ("header.html", "sections/header.html"),
        ("notices.j2", "text/notices.j2"),
        ("explorer.js", "scripts/explorer.js"),
    ],
)
@pytest.mark.slow
def test_a_template_that_replaces_nothing_is_named_with_its_namesake(name, namesake, tmp_path, caplog):
    (tmp_path / name).write_text("{{ featured }}")
    (tmp_path / "print.css").write_text("h1 { color: teal }")
    from_matrix(1, 2, 3, 4, templates=tmp_path)
    (warning,) = caplog.messages
    assert f"«{name}» no sustituye" in warning
    assert f"«{namesake}»" in warning
    assert (ROOT / "templates" / namesake).exists()


@pytest.mark.slow
def test_pages_from_an_organisations_templates_are_left_unchecked(tmp_path):
    (tmp_path / "style.css").write_text("h1 { color: teal }")
    from_matrix(1, 2, 3, 4, templates=tmp_path, omit="anexo").save(tmp_path / "i.pdf")
    found = informe.verify(tmp_path / "i.pdf", {"real": [1, 0, 1, 0], "m": [1, 1, 0, 0], "n": [1, 2, 3, 4]})
    assert (found.failed, "plantillas propias" in found.unchecked[0]) == ((), True)


@pytest.mark.parametrize("fault", ["{% if %}", "{{ r.nada }}"])
@pytest.mark.slow
def test_a_faulty_template_is_named_with_its_line(fault, tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections" / "method.html").write_text(f"<p>\n{fault}")
    with pytest.raises(informe.InputError, match=r"«sections/method\.html», línea 2"):
        from_matrix(1, 2, 3, 4, templates=tmp_path).to_html()


def test_the_id_follows_the_results_and_not_the_date(monkeypatch):
    today = from_matrix(1, 2, 3, 4).results
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    then = from_matrix(1, 2, 3, 4).results
    assert (str(then.provenance.date), then.report_id) == ("1970-01-02", today.report_id)
    assert from_matrix(1, 2, 3, 5).results.report_id != today.report_id


def test_counted_rows_have_the_fingerprint_of_the_same_rows_written_out():
    rows = informe.evaluate({"real": ["sí", "no", "no", "sí", "no"], "m": ["sí", "sí", "no", "no", "sí"]})
    assert rows.results.data.fingerprint == from_matrix(1, 2, 1, 1).results.data.fingerprint
    assert rows.results.data.fingerprint != from_matrix(1, 1, 1, 2).results.data.fingerprint


@pytest.mark.slow
def test_two_runs_at_once_give_the_same_bytes_and_no_broken_file(tmp_path):
    def run(name):
        line = [sys.executable, "-m", "informe", "generar", DATA / "tres_clasificadores.csv"]
        line += ["--modelo", "A", "--firmante", "Validación"]
        for output in (f"{name}.pdf", f"{name}.html", f"{name}.xlsx", "ambos.html"):
            line += ["-o", tmp_path / output]
        fixed = os.environ | {"SOURCE_DATE_EPOCH": "1750000000", "PYTHONHASHSEED": name}
        return subprocess.Popen(line, env=fixed, stdout=subprocess.DEVNULL)

    assert [process.wait() for process in [run("1"), run("2")]] == [0, 0]
    for a, b in (("1.pdf", "2.pdf"), ("1.html", "ambos.html"), ("1.html", "2.html"), ("1.xlsx", "2.xlsx")):
        assert (tmp_path / a).read_bytes() == (tmp_path / b).read_bytes(), b
    assert len(list(tmp_path.iterdir())) == 7
