"""Every kind of report, checked for the faults that any page could have."""

import io
import logging
import re
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
import pdfplumber
import pypdf
import pytest
from bs4 import BeautifulSoup
from samples import IRIS_COSTS, SAMPLES, class_probabilities, from_matrix, generated, sample, text

import informe

COSTS = {"cost_fp": 1, "cost_fn": 4}
MARGIN = 20 / 25.4 * 72  # points


def many_classes(count, size=3000, **options):
    random = np.random.default_rng(count)
    real = random.integers(0, count, size)
    said = np.where(random.random(size) < 0.7, real, random.integers(0, count, size))
    columns = {"real": real, "m": said}
    return informe.evaluate({k: [f"categoría {c}" for c in v] for k, v in columns.items()}, **options)


TWELVE = {f"modelo de nombre bastante largo {k}": k / 4 - 0.75 for k in range(12)}
ODD_NAMES = [
    "<script>alert(1)</script>",
    "{{ 7*7 }}",
    "$x^2$ \\frac",
    "_a",
    "=1+1",
    "αβγ Жук 模型",
    "W" * 200,
]


def odd_names():
    data = generated(**dict.fromkeys(ODD_NAMES, 1.2))
    data["real"] = np.where(data["real"], "</style><b>sí", "M" * 200)
    return informe.evaluate(data, positive="</style><b>sí", **COSTS)


def audited(data, **options):
    with TemporaryDirectory() as folder:
        informe.evaluate(generated(m=2, viejo=1), **COSTS).save(f"{folder}/antes.json")
        options |= {"criteria": ["auc>=0,9", "fnr<50%", "coste<=9", "psi<0,1"], "cost_fp": 1, "cost_fn": 6}
        options |= {"title": "Título muy largo " * 11, "organisation": "Riesgos", "signers": ["A", "B", "C"]}
        return informe.evaluate(
            data, previous_report=f"{folder}/antes.json", conclusions="Ninguna.", **options
        )


KINDS = {name: lambda name=name: sample(name) for name in SAMPLES} | {
    "twelve models": lambda: informe.evaluate(generated(**TWELVE), **COSTS),
    "twelve cases": lambda: informe.evaluate({"real": [0] * 6 + [1] * 6, "m": range(20, 44, 2)}, **COSTS),
    "constant": lambda: informe.evaluate({"real": [0, 1, 0], "m": [0.4] * 3}, **COSTS),
    "backwards": lambda: informe.evaluate(generated(m=-2), sample="entrenamiento", **COSTS),
    "noise": lambda: informe.evaluate(generated(a=0, b=0)),
    "never flags": lambda: from_matrix(0, 0, 5, 49_995),
    "billions": lambda: from_matrix(3 * 10**10, 9 * 10**9, 10**9, 8 * 10**11, currency="EUR", **COSTS),
    "keep": lambda: sample("fraud", threshold=0.05, volume=250_000),
    "change": lambda: sample("fraud", threshold=0.5, cost_fn="importe", prevalence="0,1%", capacity="1%"),
    "gains": lambda: sample("cancer", cost_tp=-30, cost_tn=0.5, min_sensitivity=0.99, min_specificity=0.5),
    "infeasible": lambda: sample("fraud", capacity=0.01, min_sensitivity=0.99),
    "limit alone": lambda: sample("pressure", min_sensitivity="95%", threshold=140),
    "cost matrix": lambda: sample("iris", cost_matrix=IRIS_COSTS),
    "groups and months": lambda: sample("fraud", groups="region", date="fecha"),
    "odd groups": lambda: informe.evaluate(
        generated(60) | {"g": [*ODD_NAMES, None, "x", "x"] * 6, "f": ["ene-26"] * 60}, groups="g", date="f"
    ),
    "class probabilities": lambda: informe.evaluate(
        class_probabilities(10), groups="g", date="f", period="año"
    ),
    "odd names": odd_names,
    "audit": lambda: audited(generated(seed=1, prevalence=0.5, m=0.8, nuevo=1), models=["m", "nuevo"]),
    "no outcomes": lambda: audited(generated(seed=1) | {"real": [None] * 400}, models="m"),
    "odd classes": lambda: informe.evaluate({"real": ODD_NAMES * 2, "<i>m": sorted(ODD_NAMES * 2)}),
    "thirty classes": lambda: many_classes(30),
}


@cache
def report_of(kind):
    return KINDS[kind]()


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_sound(kind, caplog):
    report = report_of(kind)
    page = BeautifulSoup(report.to_html(), "html.parser")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"][1:] for link in page.select("body [href]")} <= set(ids)
    assert not re.search(r"https?:", report.to_html())
    words = text(report, "main p, main li, main dd, main figcaption, main caption, main td")
    assert re.findall(r".{0,30}(?:\b(?:None|nan|inf)\b| [,.;)]|\( |\.\.|\b1 casos).{0,30}", words) == []

    with caplog.at_level(logging.WARNING):
        content = report.to_pdf()
    assert caplog.messages == []
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        assert "Índice" in pdf.pages[1].extract_text()[:150], "the summary must fit on page one"
        for number, sheet in enumerate(pdf.pages, 1):
            assert (round(sheet.width), round(sheet.height)) == (595, 842)
            assert f"página {number} de {len(pdf.pages)}" in sheet.extract_text()
            assert sheet.images == []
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
