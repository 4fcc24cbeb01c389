import pytest
from samples import generated, text

import informe
from informe.cli import main

OPTIONS = {"models": "m", "threshold": 0.3}


@pytest.fixture(scope="module")
def report():
    return informe.evaluate(
        generated(), criteria="auc>=0,7", warning_criteria=["gini>=0,95", "auc>=0,6"], **OPTIONS
    )


def test_a_warning_is_judged_as_a_criterion_is_and_leaves_the_verdict(report):
    strict = informe.evaluate(generated(), criteria=["gini>=0,95", "auc>=0,6"], **OPTIONS).results
    assert report.results.warning_criteria == strict.criteria
    assert (report.results.verdict, strict.verdict) == ("met", "not_met")
    assert "no cumple 1 de los 2 criterios de aviso" in text(report, "#criteria")


def test_warnings_alone_give_no_verdict_and_still_have_their_section():
    alone = informe.evaluate(generated(), warning_criteria="gini>=0,95", **OPTIONS)
    assert alone.results.verdict is None
    assert "no cumple el criterio de aviso" in text(alone, "#criteria")


def test_an_audit_tells_a_change_of_warnings_from_one_of_criteria(report, tmp_path):
    report.save(tmp_path / "a.json")
    options = OPTIONS | {"criteria": "AUC ≥ 70 %", "previous_report": tmp_path / "a.json"}
    audit = informe.evaluate(generated(seed=1), warning_criteria="gini>=0,5", **options)
    assert audit.results.changed_settings == ("warning_criteria",)
    assert "Han cambiado los criterios de aviso" in text(audit, "#audit")


def test_warnings_are_verified_and_reach_the_portfolio_without_failing_it(report, tmp_path, capsys):
    report.save(tmp_path / "a.json")
    assert informe.verify(tmp_path / "a.json", generated()).holds
    assert main(["cartera", str(tmp_path / "a.json"), "-o", str(tmp_path / "c.xlsx")]) == 0
    assert "No cumple 1 criterio de aviso" in " ".join(capsys.readouterr().out.split())
