"""The list of findings, and the pages that read it from the top."""

import re

import numpy as np
import pytest
from kinds import CREDIT, report_of
from samples import DATA, from_matrix, generated, text
from sklearn.metrics import roc_auc_score

import informe
from informe.cli.summary import summary
from informe.report.dom import parse_html
from informe.report.fitting import fit_page_one
from informe.report.gravest import gravest_finding
from informe.report.outline.findings import findings


def page_one(report, part="#summary"):
    return text(informe.Report(report.results, summary_only=True), part)


def codes(report):
    return [finding.code for finding in findings(report.results)]


def in_groups(*misses):
    """Return a report of groups of 200 positives and 200 negatives, with that many misses in each."""
    said = [[0] * n + [1] * (200 - n) + [0] * 180 + [1] * 20 for n in misses]
    groups = np.repeat([f"g{k}" for k in range(len(misses))], 400)
    real = ([1] * 200 + [0] * 200) * len(misses)
    return informe.evaluate({"real": real, "m": np.concatenate(said), "g": groups}, models="m", groups="g")


@pytest.mark.slow
def test_a_fall_opens_the_page_and_the_terminal_with_its_figures():
    rows = np.genfromtxt(
        DATA / "credito_sintetico.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
    now, before = (
        round(100 * roc_auc_score(part["impago"], part["pd"], sample_weight=part["peso"]))
        for part in (rows[rows["muestra"] == name] for name in ("posterior", "desarrollo"))
    )
    report = report_of("credit")
    gravest, opening = gravest_finding(report.results), page_one(report, "#summary > h2 + p")
    assert gravest.code == "fall"
    assert opening.strip().startswith(gravest.sentence)
    assert f"{now} de cada 100 veces, frente a {before}" in opening
    assert summary(report.results, [], None).startswith(gravest.sentence)


@pytest.mark.slow
def test_a_rule_by_amount_that_clearly_saves_is_not_denied():
    options = CREDIT | {"threshold": 0.1, "cost_fp": 600, "cost_fn": "importe", "currency": "EUR"}
    report = informe.evaluate(DATA / "credito_sintetico.csv", **options)
    words, advice = page_one(report), report.results.recommendation
    saving = re.search(r"según «importe» ahorraría ([\d ]+) € por cada 1000", words)[1].replace(" ", "")
    assert int(saving) == pytest.approx(1000 * advice.by_case.saving_per_case.value, abs=1000)
    assert "«regla por-caso»" in words
    assert "Ningún cambio" not in words


def test_a_group_with_more_errors_is_told_with_both_rates():
    words = page_one(in_groups(100, 20, 20))
    assert "en «g0»: el 50,0 % de los positivos, frente al 10,0 % en el resto" in words


def test_a_group_with_fewer_errors_is_no_finding():
    report = in_groups(5, *[40] * 9)
    assert report.results.models[0].groups[0].stands_out
    assert "unequal_groups" not in codes(report)


def test_a_sound_report_has_no_gravest_finding_and_names_the_criterion_that_it_meets():
    report = from_matrix(900, 100, 100, 900, criteria="sensibilidad>=80%")
    assert gravest_finding(report.results) is None
    assert "Sensibilidad: se pide al menos 80 % y se obtiene 90,0 %" in page_one(report)


def test_doubtful_data_outrank_a_failed_criterion_and_that_a_warning():
    criteria = {"criteria": "sensibilidad>=99%", "warning_criteria": "especificidad>=99%"}
    report = from_matrix(900, 100, 100, 900, sample="entrenamiento", **criteria)
    assert codes(report)[:3] == ["training_data", "criteria_not_met", "warning_criteria"]
    assert "Especificidad: se pide al menos 99 %" in page_one(report)


def test_the_gravest_finding_keeps_a_name_as_plain_text():
    report = informe.evaluate(generated(**{"<b>&": -2}))
    assert gravest_finding(report.results).sentence == "El modelo «<b>&» lo hace peor que el azar."


def test_with_no_costs_the_model_that_the_headline_calls_best_is_detailed():
    words = page_one(informe.evaluate(generated(flojo=0.5, bueno=2.5), models=["flojo", "bueno"]))
    assert "El modelo «bueno» distingue mejor" in words
    assert "(«bueno» con umbral" in words


@pytest.mark.parametrize(
    ("caveats", "kept"),
    [(10, ["dibujo", "nota"]), (40, ["nota"]), (60, [])],
    ids=["roomy", "full", "crowded"],
)
def test_the_drawing_goes_first_then_the_notes_and_never_a_caveat(caveats, kept):
    items = "<li>aviso</li>" * caveats + '<li data-spare="2">nota</li>'
    drawing = '<div data-spare="1"><div class="icons">dibujo</div></div>'
    body = parse_html(f'<section id="summary">{drawing}<ul>{items}</ul></section>').body
    fit_page_one(body)
    assert list(body.itertext()) == [*kept[:-1], *["aviso"] * caveats, *kept[-1:]]
