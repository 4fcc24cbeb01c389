"""Every kind of report, checked for the faults that any page could have."""

import io
import logging
import re
from functools import cache

import pypdf
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from kinds import EVERY_PAGE, KINDS, ODD_NAMES, html_of, page_of, report_of
from printed import check_printed, check_sheet
from references import check_references
from samples import from_matrix, sample, text, undrawn

from informe.report.pdf import print_page
from informe.report.typeface import font_faces, text_width
from informe.settings.validation import Settings
from informe.wording.templating import environment

PROSE = "section:not(#explorer) :is(p, li, dd, figcaption, caption, td)"
SLIP = r"\b(?:None|nan|inf)\b| [,.;)]|\( |\.\.|\b1 casos"

# With the demo, they have every section. EVERY_PAGE=1 prints all the kinds whole, which takes minutes.
PRINTED_WHOLE = ("committee", "credit", "audit", "odd classes", "class costs", "thirty classes")
if EVERY_PAGE:
    PRINTED_WHOLE = tuple(KINDS)


@cache
def pdf_of(kind):
    return report_of(kind).to_pdf()


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_sound(kind):
    html, page = html_of(kind), page_of(kind)
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids)) > 0
    check_references(page)
    assert not re.search(r"https?:", html)
    words = " ".join(part.get_text() for part in page.select(PROSE))
    words = re.sub(r"\s+", " ", words)
    slips = [words[max(slip.start() - 30, 0) : slip.end() + 30] for slip in re.finditer(SLIP, words)]
    assert slips == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in PRINTED_WHOLE])
def test_page_one_fits_its_sheet(kind, caplog):
    html = html_of(kind)
    with caplog.at_level(logging.WARNING):
        content = print_page(re.sub('href="#[^"]*"', "", html[: html.index("<nav")])).content
    assert caplog.messages == []
    with pypdfium2.PdfDocument(content) as pdf:
        (sheet,) = pdf
        check_sheet(sheet, 1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", PRINTED_WHOLE)
def test_the_printed_pages_are_sound(kind, caplog):
    with caplog.at_level(logging.WARNING):
        content = pdf_of(kind)
    assert caplog.messages == []
    check_printed(content, report_of(kind).to_html())


@pytest.mark.slow
def test_the_body_ends_in_the_verdict_and_the_signatures_within_eight_pages():
    with pypdfium2.PdfDocument(pdf_of("committee")) as pdf:
        marks = [(mark.get_title(), mark.get_dest().get_index()) for mark in pdf.get_toc() if mark.level == 1]
        opening = next(k for k, (title, _) in enumerate(marks) if title.startswith("Anexo A "))
        (criteria, _), (signatures, _), (_, body_pages) = marks[opening - 2 : opening + 1]
        assert criteria.endswith("Criterios de aceptación")
        assert signatures.endswith("Conclusiones y firmas")
        assert body_pages <= 8
        assert "Estas firmas" in pdf[body_pages - 1].get_textpage().get_text_range()


@pytest.mark.slow
def test_the_contents_and_the_bookmarks_point_at_the_sections():
    pdf = pypdf.PdfReader(io.BytesIO(pdf_of("committee")))
    contents = re.findall(r"(\w+) +([^\d.\n]+?) *\.{3,} *(\d+)", pdf.pages[1].extract_text())
    marks = [mark for mark in pdf.outline[1] if not isinstance(mark, list)]
    assert {"1", "A"} <= {number for number, _, _ in contents}
    assert [(f"{number} {title}", page) for number, title, page in contents] == [
        (mark.title.removeprefix("Anexo "), str(pdf.get_destination_page_number(mark) + 1)) for mark in marks
    ]


@pytest.mark.slow
@pytest.mark.parametrize("after", ["<em>siguiente</em>", ""])
def test_words_that_just_fill_a_line_stay_on_it(after):
    words = "Estas palabras llenan la línea justo hasta el margen"
    width = 20 * text_width(words)
    paragraphs = "".join(f'<p style="width: {width + k}px">{words} {after}</p>' for k in range(-8, 9))
    style = f'<style>{font_faces("")} p {{ font: 20px "Source Sans Pro"; margin: 0 }}</style>'
    content = print_page(f'<html lang="es"><title>t</title>{style}{paragraphs}').content
    lines = pypdf.PdfReader(io.BytesIO(content)).pages[0].extract_text().splitlines()
    assert sum(line.startswith("Estas palabras llenan") for line in lines) == 17


@pytest.mark.slow
def test_the_signatures_never_stand_alone_on_a_page():
    style = environment(Settings(), html=True).get_template("print.css").render()
    page = f"""<html lang="es"><title>t</title><style>{font_faces("")}{style}</style>
        <section><div style="height: 225mm"></div><p>Lo último que dice.</p></section>
        <section id="signatures"><h2>Firmas</h2><div class="signing" style="height: 60mm"></div></section>"""
    _, last = pypdf.PdfReader(io.BytesIO(print_page(page).content)).pages
    assert "Lo último que dice." in last.extract_text()


def test_the_matrix_has_real_classes_in_rows_and_its_totals():
    page = BeautifulSoup(undrawn(from_matrix(tp=11, fp=22, fn=33, tn=44)), "html.parser")
    rows = [re.findall(r"\d+", row.get_text(" ")) for row in page.select(".matrix tbody tr")]
    assert rows == [["11", "33", "44"], ["22", "44", "66"], ["33", "77", "110"]]


def test_an_undefined_figure_is_given_with_its_reason():
    assert "no definidono se señala ningún caso" in text(report_of("never flags"), "#indicators")


@pytest.mark.slow
def test_the_accuracy_trap_reaches_page_one_only_if_the_model_is_of_no_use():
    assert "respuesta más frecuente" in text(report_of("never flags"), "#summary")
    assert "respuesta más frecuente" not in text(report_of("fraud"), "#summary")
    assert "no supera la de la regla trivial" in text(report_of("fraud"), "#indicators")


def test_with_no_costs_the_report_says_how_to_give_them():
    assert "repita el informe indicando cuánto cuesta" in text(report_of("pressure"), "#other_costs")
    assert page_of("pressure").select("#recommendation, #cost_details") == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pressure", "pressure in its words"])
def test_a_measurement_is_never_said_to_be_trained(kind):
    assert "entren" not in text(report_of(kind), "main", drawn=True)


@pytest.mark.slow
def test_a_backwards_model_opens_page_one_and_has_its_remedy_among_the_notices():
    assert "peor que el azar" in text(report_of("backwards"), "#summary > h2 + p")
    assert "lower_is_positive=['m']" in text(report_of("backwards"), "#data")
    assert "datos de entrenamiento" in text(report_of("backwards"), "#summary")


@pytest.mark.slow
def test_the_callers_matplotlib_style_neither_reaches_the_report_nor_is_changed():
    import matplotlib

    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert sample("three").to_html() == report_of("three").to_html()
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["odd names", "odd classes"])
def test_users_text_stays_text(kind):
    page = page_of(kind)
    assert page.select("main script, main b, main i") == []
    assert [name for name in ODD_NAMES[:-1] if name not in page.get_text()] == []


@pytest.mark.slow
def test_odd_names_are_written_as_they_are_in_the_figures():
    drawn = text(report_of("odd names"), "#roc svg", drawn=True)
    assert [name for name in ODD_NAMES[1:-1] if name not in drawn] == []
