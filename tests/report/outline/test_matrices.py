"""Many classes: what the pages pick, and how the matrix is shown."""

from collections import Counter

import numpy as np
import pytest
from bs4 import BeautifulSoup
from kinds import report_of
from samples import class_probabilities, text, undrawn

import informe
from informe.report.outline import outline
from informe.report.outline.matrices import clearly_least_distinct, confusions, hardest


def with_misses(classes, **options):
    """`classes` gives each name its cases, and how many of them are taken for the next class."""
    names, rows = list(classes), []
    for k, (name, (cases, missed)) in enumerate(classes.items()):
        rows += [(name, name, cases - missed), (name, names[(k + 1) % len(names)], missed)]
    data = dict(zip(("real", "m", "n"), zip(*rows, strict=True), strict=True))
    return informe.evaluate(data, models="m", count="n", **options)


def matrix_of(report):
    ((matrix,),) = outline(report.results).matrices.lines
    return matrix


@pytest.mark.parametrize(
    ("name", "count", "cases", "form"),
    [
        ("transferencia_no_recibida_{}", 3, 50, "table"),
        ("clase {}", 6, 50, "table"),
        ("transferencia_no_recibida_{}", 6, 50, "counted_map"),
        ("{}", 15, 50, "table"),
        ("{}", 15, 5_000_000, "map"),
        ("{}", 16, 50, "map"),
    ],
)
def test_a_matrix_is_a_table_while_its_names_and_counts_fit(name, count, cases, form):
    assert matrix_of(with_misses({name.format(k): (cases, 3) for k in range(count)})).form == form


def test_digits_head_their_own_columns_in_the_order_of_numbers():
    report = with_misses({str(k): (50, 3) for k in reversed(range(12))})
    heads = BeautifulSoup(undrawn(report), "html.parser").select(".matrix thead th[scope=col]")
    assert [head.text for head in heads] == ["Clase real", *map(str, range(12)), "Total"]


def test_the_commonest_confusions_are_those_of_a_plain_count():
    random = np.random.default_rng(0)
    real, said = random.integers(0, 20, (2, 900)).astype(str).tolist()
    counted = Counter(pair for pair in zip(real, said, strict=True) if pair[0] != pair[1])
    found = confusions(informe.evaluate({"real": real, "m": said}, models="m").results.models[0], 8)
    sizes = [cases for _, cases in counted.most_common()]
    assert [counted[each.real, each.predicted] for each in found.items] == sizes[:8]
    assert found.tied == sizes[8:].count(sizes[7]) > 0
    first = found.items[0]
    assert first.share_of_class == sizes[0] / real.count(first.real)
    assert first.share_of_errors == sizes[0] / counted.total()


def test_a_class_of_two_cases_is_not_given_as_the_worst():
    classes = {f"c{k}": (100, 20 + k) for k in range(14)} | {"rara": (2, 2), "suelta": (2, 1)}
    report = with_misses(classes)
    picked = hardest(report.results, report.results.models[0], 6).items
    assert [each.name for each in picked] == ["c13", "c12", "c11", "c10", "c9", "rara"]
    assert "rara †" in text(report, "#summary")
    assert "Menos de 30 casos" in text(report)


def test_classes_and_confusions_that_tie_with_those_shown_are_counted():
    report = with_misses({f"c{k}": (100, 10) for k in range(20)})
    assert "otras 14 empatan" in text(report, "#summary")
    assert "Otros 17 errores son igual de frecuentes" in text(report, "#summary")
    assert "8 de 20, que reúnen el 40 % de sus errores. Otras 12 empatan" in text(report, "#matrices")


def test_a_model_that_never_fails_has_no_worst_class():
    report = with_misses({f"c{k}": (40, 0) for k in range(40)})
    assert "no tiene ningún error" in text(report, "#matrices")
    assert "no falla en ninguna clase" in text(report)
    assert "peor" not in text(report, "#summary")


def test_a_class_is_the_least_distinct_only_beyond_doubt():
    data = class_probabilities(3)
    results = informe.evaluate(data, probabilities="p_{clase}").results
    assert clearly_least_distinct(results, results.models[0]) is None
    noise = np.random.default_rng(1).uniform(0.2, 0.4, 500)
    first = np.where(data["real"] == 0, 0.99, np.where(data["real"] == 1, 0.01, 0.5))
    data |= {"p_0": (1 - noise) * first, "p_1": (1 - noise) * (1 - first), "p_2": noise}
    results = informe.evaluate(data, probabilities="p_{clase}").results
    assert clearly_least_distinct(results, results.models[0]).name == "2"


@pytest.mark.slow
def test_no_table_grows_with_a_hundred_classes_and_the_page_says_where_the_rest_is():
    report = report_of("a hundred classes")
    page = BeautifulSoup(report.to_html(), "html.parser")
    assert max(len(table.select("tr")) for table in page.select("table")) <= 11
    assert len(page.select("#matrices figure")) == 1
    for sheet in ("Datos", "Matriz de costes", "Matrices", "Clases"):
        assert f"la hoja «{sheet}» del libro de Excel" in text(report)
