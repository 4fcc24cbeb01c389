"""A criterion may set the PSI or the AUC against the first report of a chain, or against the previous one."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from informe import evaluate, load

RULES = ["psi<0,1", "psi_anterior<0,1", "auc_change>=-0,1", "cambio_del_auc_primero>=-0,1"]
BASE = {"truth": "real", "models": "p"}


def month(seed, separation, shift, n=1500):
    rng = np.random.default_rng(seed)
    real = rng.integers(0, 2, n)
    return {"real": real, "p": rng.normal(shift + separation * real, 1)}


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Return two months and the report of each. The model changed between them."""
    months, paths = [month(1, 2, 0), month(2, 0.8, 2)], []
    for data in months:
        path = tmp_path_factory.mktemp("chain") / "informe.json"
        evaluate(data, **BASE, previous_report=paths[-1] if paths else None).save(path)
        paths.append(path)
    return months, paths


@pytest.mark.slow
def test_each_criterion_is_set_against_its_own_report(chain):
    (first, second), paths = chain
    now = month(3, 0.8, 2)
    report = evaluate(now, **BASE, criteria=RULES, warning_criteria=RULES, previous_report=paths[1])
    judged = report.results.criteria
    assert [each.state for each in judged] == ["not_met", "met", "met", "not_met"]
    assert report.results.warning_criteria == judged
    areas = [roc_auc_score(data["real"], data["p"]) for data in (first, second, now)]
    changes = [each.estimate.value for each in judged[2:]]
    assert changes == pytest.approx([areas[2] - areas[1], areas[2] - areas[0]])
    edges = [-np.inf, *load(paths[1]).results.models[0].scored.spread.edges, np.inf]
    a, b = (np.histogram(data["p"], edges)[0] / 1500 for data in (second, now))
    assert judged[1].estimate.value == pytest.approx(((a - b) * np.log(a / b)).sum())
    page = " ".join(report.to_html().split())
    for figure in ("PSI", "Cambio del AUC"):
        assert f"{figure} frente al primer informe" in page
        assert f"{figure} frente al informe anterior" in page


def test_in_a_first_audit_both_reports_are_the_same(chain):
    rules = [*RULES[:2], "auc_change>=-0,03", "cambio_del_auc_primero>=-0,03"]
    judged = evaluate(
        month(4, 2.2, 0, 150), **BASE, criteria=rules, previous_report=chain[1][0]
    ).results.criteria
    assert judged[0].estimate == judged[1].estimate
    assert judged[2].estimate == judged[3].estimate
    assert judged[2].cases_needed == judged[3].cases_needed
    assert judged[3].cases_needed > 150


def test_a_first_report_cannot_measure_them():
    judged = evaluate(month(1, 2, 0, 100), **BASE, criteria=RULES).results.criteria
    assert all(each.reason.startswith("No se puede medir") for each in judged)
