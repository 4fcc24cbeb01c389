import runpy

import pytest
from samples import ROOT
from sklearn.metrics import roc_auc_score


@pytest.mark.slow
def test_each_fault_of_the_synthetic_year_is_named_in_the_first_month_that_can_show_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/monthly-audit")
    portfolios = runpy.run_path(ROOT / "examples/monthly-audit/year.py")["play_year"](tmp_path / "year")
    first_named, needed_attention = {}, {"consumo": [], "nominas": [], "tarjetas": []}
    for month, portfolio in portfolios.items():
        for chain in portfolio["chains"]:
            model = chain["title"].split()[0]
            for fault in [alarm["figure"] for alarm in chain["alarms"]] + ["overdue"] * chain["overdue"]:
                first_named.setdefault((model, fault), month)
            if chain["needs_attention"]:
                needed_attention[model].append(month)
    planted = {
        ("consumo", "auc"): 4 + 2,  # it waits for the outcomes
        ("consumo", "psi"): 10,
        ("tarjetas", "unanswered"): 2,
        ("tarjetas", "volume"): 6,
        ("tarjetas", "overdue"): 11,
    }
    assert {fault: first_named.get(fault) for fault in planted} == planted
    assert needed_attention["consumo"] == list(range(6, 13))
    assert needed_attention["nominas"] == []
    # The loans of a damaged month may be too few to pass when they mature, two months later.
    assert set(needed_attention["tarjetas"]) - {4, 8} == {2, 6, 11, 12}
    assert [len(list(folder.glob("*.json"))) for folder in sorted(tmp_path.glob("*/historial/*"))] == [
        12,
        12,
        10,
    ]


@pytest.mark.slow
def test_the_scikit_learn_example_reports_the_auc_of_its_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = runpy.run_path(ROOT / "examples/scikit-learn/report.py")
    malignant = [diagnosis == "maligno" for diagnosis in ran["y_test"]]
    expected = roc_auc_score(malignant, ran["logistic"].decision_function(ran["x_test"]))
    assert ran["metrics"]["models.logistica.auc"] == pytest.approx(expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["informe.html", "informe.xlsx"]
