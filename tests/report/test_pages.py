"""Every kind of report, checked for the faults that any page could have."""

import io
import logging
import re

import pdfplumber
import pypdf
import pytest
from bs4 import BeautifulSoup
from kinds import KINDS, ODD_NAMES, report_of
from samples import from_matrix, sample, text

MARGIN = 20 / 25.4 * 72  # points


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_sound(kind, caplog):
    report = report_of(kind)
    page = BeautifulSoup(report.to_html(), "html.parser")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"][1:] for link in page.select("body [href]")} <= set(ids)
    assert not re.search(r"https?:", report.to_html())
    words = text(report, "section:not(#explorer) :is(p, li, dd, figcaption, caption, td)")
    assert re.findall(r".{0,30}(?:\b(?:None|nan|inf)\b| [,.;)]|\( |\.\.|\b1 casos).{0,30}", words) == []

    with caplog.at_level(logging.WARNING):
        content = report.to_pdf()
    assert caplog.messages == []
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        assert len(pdf.pages[0].extract_text().split()) < 250
        assert "Índice" in pdf.pages[1].extract_text()[:150], "the summary must fit on page one"
        for number, sheet in enumerate(pdf.pages, 1):
            assert (round(sheet.width), round(sheet.height)) == (595, 842)
            assert f"página {number} de {len(pdf.pages)}" in sheet.extract_text()
            assert sheet.images == []
            borrowed = {c["text"] for c in sheet.chars if "Source-Sans-Pro" not in c["fontname"]}
            assert borrowed <= set("αβγ Жук"), "only users' text may depend on the machine's fonts"
            outside = [c for c in sheet.chars if c["x0"] < MARGIN - 2 or c["x1"] > sheet.width - MARGIN + 2]
            assert "".join(c["text"] for c in outside).strip() == "", f"page {number} overflows"


def test_the_contents_and_the_bookmarks_point_at_the_sections():
    pdf = pypdf.PdfReader(io.BytesIO(report_of("cancer").to_pdf()))
    contents = re.findall(r"\d+ +([^\d.\n]+?) *\.{5,} *(\d+)", pdf.pages[1].extract_text())
    marks = [mark for mark in pdf.outline[1] if not isinstance(mark, list)]
    assert len(contents) >= 8
    assert contents == [
        (mark.title.split(maxsplit=1)[1], str(pdf.get_destination_page_number(mark) + 1)) for mark in marks
    ]


def test_the_matrix_has_real_classes_in_rows_and_its_totals():
    page = BeautifulSoup(from_matrix(tp=11, fp=22, fn=33, tn=44).to_html(), "html.parser")
    rows = [re.findall(r"\d+", row.get_text(" ")) for row in page.select(".matrix tbody tr")]
    assert rows == [["11", "33", "44"], ["22", "44", "66"], ["33", "77", "110"]]


def test_an_undefined_figure_is_given_with_its_reason():
    assert "no definidono se señala ningún caso" in text(report_of("never flags"), "#indicators")


def test_the_accuracy_trap_reaches_page_one_only_if_the_model_is_of_no_use():
    assert "respuesta más frecuente" in text(report_of("never flags"), "#summary")
    assert "respuesta más frecuente" not in text(report_of("fraud"), "#summary")
    assert "no supera la de la regla trivial" in text(report_of("fraud"), "#indicators")


def test_with_no_costs_the_report_says_how_to_give_them():
    assert "--coste-fp" in text(report_of("pressure"), "#recommendation")


def test_a_backwards_model_opens_page_one_with_its_remedy():
    assert "--menor-es-positivo m" in text(report_of("backwards"), "#summary > h2 + p")
    assert "datos de entrenamiento" in text(report_of("backwards"), "#summary")


def test_the_callers_matplotlib_style_neither_reaches_the_report_nor_is_changed():
    import matplotlib

    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert sample("three").to_html() == report_of("three").to_html()
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize("kind", ["odd names", "odd classes"])
def test_users_text_stays_text(kind):
    page = BeautifulSoup(report_of(kind).to_html(), "html.parser")
    assert page.select("main script, main b, main i") == []
    assert [name for name in ODD_NAMES[:-1] if name not in page.get_text()] == []


def test_odd_names_are_written_as_they_are_in_the_figures():
    drawn = text(report_of("odd names"), "#roc svg")
    assert [name for name in ODD_NAMES[1:-1] if name not in drawn] == []
