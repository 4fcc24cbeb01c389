import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from samples import ROOT, generated
from sklearn.metrics import roc_auc_score

import informe
from informe.report.outline.audit import audit


@pytest.mark.slow
def test_the_monthly_audit_carries_its_history_and_exits_with_its_verdict(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    example = shutil.copytree(ROOT / "examples/monthly-audit", tmp_path / "example")
    with (example / "informe.toml").open("a") as settings:
        settings.write('omitir = ["Anexo"]\n')  # half the time
    statuses = []
    for month, separation in enumerate((2, 2, 0.6), 1):
        frame = pd.DataFrame(generated(3000, month, 0.05, bosque=separation))
        frame.rename(columns={"real": "fraude"}).to_csv(
            tmp_path / f"2026-0{month}.csv", index_label="operacion"
        )
        line = [example / "audit.sh", f"2026-0{month}.csv", "informes"]
        done = subprocess.run(line, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True)
        assert done.stderr == b""
        assert b"\x1b" not in done.stdout
        statuses.append(done.returncode)
    assert statuses == [4, 0, 3]  # the first month has nothing to measure PSI against
    (last,) = tmp_path.glob("informes/2026-03-emitido-2*.pdf")
    assert [past.verdict for past in informe.load(last).results.history] == ["inconclusive", "met"]


@pytest.mark.slow
def test_each_change_planted_in_the_synthetic_year_leads_page_one_in_its_month(tmp_path):
    runpy.run_path(ROOT / "examples/monthly-audit/year.py")["audit_year"](tmp_path)
    for name, words in {
        "consumo/2026-05": "Desde el informe anterior (2026-04), «consumo» sobrestima el riesgo",
        "hipotecas/2026-11": "Desde el primer informe (2026-01), «hipotecas» distingue peor",
        "tarjetas/2026-04": "Faltan resultados para saber si se acierta igual",
        "tarjetas/2026-09": "(2026-08), «tarjetas» deja pasar más impagos en «Islas»",
    }.items():
        page = BeautifulSoup((tmp_path / f"{name}.html").read_text(encoding="utf-8"), "html.parser")
        assert words in " ".join(page.select_one("#summary .news").get_text().split())
    for quiet in [*tmp_path.glob("consumo/*-0[2-4].json"), *tmp_path.glob("tarjetas/*-0[2-8].json")]:
        assert not audit(informe.load(quiet).results).is_alarm


@pytest.mark.slow
def test_the_scikit_learn_example_reports_the_auc_of_its_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = runpy.run_path(ROOT / "examples/scikit-learn/report.py")
    malignant = [diagnosis == "maligno" for diagnosis in ran["y_test"]]
    expected = roc_auc_score(malignant, ran["logistic"].decision_function(ran["x_test"]))
    assert ran["metrics"]["models.logistica.auc"] == pytest.approx(expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["informe.html", "informe.xlsx"]
