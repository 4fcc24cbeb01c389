import runpy

import pytest
from samples import ROOT
from sklearn.metrics import roc_auc_score


@pytest.mark.slow
def test_the_scikit_learn_example_reports_the_auc_of_its_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = runpy.run_path(ROOT / "examples/scikit-learn/report.py")
    malignant = [diagnosis == "maligno" for diagnosis in ran["y_test"]]
    expected = roc_auc_score(malignant, ran["logistic"].decision_function(ran["x_test"]))
    assert ran["metrics"]["models.logistica.auc"] == pytest.approx(expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["informe.html", "informe.xlsx"]
