"""Outcomes that arrive late: what a whole export judges and watches, and the doubt of judging too soon."""

import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from informe import InputError, Report, evaluate
from informe.pipeline import analyse
from informe.reading.maturity import last_mature_day
from informe.report.gravest import gravest_finding
from informe.report.outline.audit import audit
from informe.report.outline.findings import findings
from informe.report.outline.flow import flow
from informe.settings.validation import validated

EACH = 300  # rows in a month
PLAIN: dict[str, Any] = {"truth": "real", "models": "p", "positive": "1", "date": "fecha", "threshold": 0.3}
LATE = PLAIN | {"maturity": "2m"}


def loans(months: int = 8) -> pd.DataFrame:
    """Draw synthetic loans, each with its final outcome."""
    rng = np.random.default_rng(5)
    month = np.repeat(np.arange(1, months + 1), EACH)
    p = rng.beta(2, 5, len(month)).round(3)
    dates = [f"2026-{each:02}-15" for each in month]
    real = (rng.random(len(month)) < p).astype(int).astype(str)
    return pd.DataFrame({"id": np.arange(len(month)), "mes": month, "fecha": dates, "p": p, "real": real})


def export(month: int, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return the loans as they are known in a month, when those of the last two have no outcome."""
    rows = loans() if rows is None else rows
    rows = rows[rows.mes <= month]
    return rows.assign(real=rows.real.where(rows.mes <= month - 2, "pendiente"))


def saved(report: Report, folder: Path) -> Path:
    path = folder / f"{report.results.report_id}.json"
    report.save(path)
    return path


def excluded(report: Report) -> dict[str, int | None]:
    return {each.cause: each.rows for each in report.results.data.exclusions}


@pytest.fixture(scope="module")
def may(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return saved(evaluate(export(5), **LATE), tmp_path_factory.mktemp("chain"))


@pytest.mark.parametrize(
    ("latest", "maturity", "last"),
    [
        ("2026-12-15", "12m", "2025-12-15"),
        ("2026-02-28", "2m", "2025-12-31"),
        ("2026-03-30", "1m", "2026-02-28"),
        ("2024-03-01", "30d", "2024-01-31"),
    ],
)
def test_maturity_is_counted_on_the_calendar(latest: str, maturity: str, last: str) -> None:
    assert last_mature_day(datetime.date.fromisoformat(latest), maturity).isoformat() == last


@pytest.mark.slow
def test_each_month_is_judged_once_and_the_history_stays_in_order(tmp_path: Path) -> None:
    rows, previous = loans(), None
    for month in range(1, 6):
        report = evaluate(export(month), **LATE, previous_report=previous)
        previous, results = saved(report, tmp_path), report.results
        assert (results.data.n, results.data.dropped, results.models[0].scored.n) == (EACH, 0, EACH)
        assert results.data.lacks_outcomes == (month <= 2)
        assert flow(results.data).stages[0].count == month * EACH
        if section := audit(results):
            assert (section.is_out_of_order, section.is_alarm) == (False, False)
        if month > 2:
            due = rows[rows.mes == month - 2]
            assert results.models[0].auc.value == pytest.approx(roc_auc_score(due.real == "1", due.p))
    assert excluded(report) == {"already_judged": 2 * EACH, "waiting": 2 * EACH}
    assert results.milestone().outcome_period == "2026-03"


def test_a_shift_in_the_latest_month_is_seen_that_month(may: Path) -> None:
    rows = export(6)
    rows.loc[rows.mes == 6, "p"] **= 0.6
    section = audit(evaluate(rows, **LATE, previous_report=may).results)
    assert section
    assert section.has_shifted
    assert {each.earlier_period for each in section.changes if each.figure == "psi"} == {"2026-01/2026-05"}


@pytest.mark.parametrize("figure", ["volume", "unanswered"])
@pytest.mark.slow
def test_a_fault_of_the_feed_is_not_diluted_by_earlier_months(may: Path, figure: str) -> None:
    rows = export(6)
    if figure == "volume":
        rows = rows[(rows.mes < 6) | (rows.id % 4 == 0)]
    else:
        rows.loc[(rows.mes == 6) & (rows.id % 6 == 0), "p"] = None
    assert [each.figure for each in evaluate(rows, **LATE, previous_report=may).results.alarms] == [figure]


def test_an_export_that_has_not_moved_is_a_doubt(may: Path) -> None:
    results = evaluate(export(5), **LATE, previous_report=may).results
    assert results.data.lacks_outcomes
    assert "same_data" in results.doubts


def test_overdue_outcomes_are_named_and_judged_when_they_come(may: Path, tmp_path: Path) -> None:
    rows = export(6)
    rows.loc[rows.mes == 4, "real"] = None
    june = evaluate(rows, **LATE, previous_report=may)
    finding = gravest_finding(june.results)
    assert finding
    assert finding.code == "outcomes_overdue"
    assert evaluate(export(7), **LATE, previous_report=saved(june, tmp_path)).results.data.n == 2 * EACH


def test_a_report_without_the_option_counts_as_judged_only_where_it_had_outcomes(tmp_path: Path) -> None:
    first = saved(evaluate(export(5), **PLAIN, missing="pendiente"), tmp_path)
    assert excluded(evaluate(export(6), **LATE, previous_report=first))["already_judged"] == 3 * EACH


def test_a_report_without_the_option_has_not_judged_the_rest_of_its_last_month(tmp_path: Path) -> None:
    rows = export(6)
    rows.loc[(rows.mes == 3) & (rows.id % 3 == 0), "fecha"] = "2026-03-05"
    first = saved(evaluate(rows[rows.fecha < "2026-03-10"], **PLAIN), tmp_path)
    assert evaluate(rows, **LATE, previous_report=first).results.data.n == 2 * EACH - EACH // 3


def test_rows_that_come_after_their_day_was_judged_are_counted_and_named_once(tmp_path: Path) -> None:
    rows = export(4)
    april = saved(evaluate(rows[rows.id % 2 == 0], **LATE), tmp_path)
    may = evaluate(export(5), **LATE, previous_report=april)
    finding = gravest_finding(may.results)
    assert finding
    assert finding.sentence.startswith(f"Ningún informe ha evaluado {EACH} casos")
    june = evaluate(export(6), **LATE, previous_report=saved(may, tmp_path)).results
    assert june.data.maturity
    assert june.data.maturity.never_judged == EACH
    assert "never_judged" not in [each.code for each in findings(june)]


def test_a_month_with_no_score_is_still_later_than_the_last(may: Path) -> None:
    rows = export(6)
    rows.loc[rows.mes == 6, "p"] = None
    section = audit(evaluate(rows, **LATE, previous_report=may).results)
    assert section
    assert (section.is_alarm, section.is_out_of_order) == (True, False)


@pytest.mark.parametrize("design", [{"weight": "w"}, {"count": "w"}, {"subject": "cliente"}])
@pytest.mark.slow
def test_the_judged_figures_are_those_of_the_mature_rows_alone(design: dict[str, Any]) -> None:
    rows = export(4)
    rows = rows.assign(w=1 + rows.id % 3, cliente=rows.id % 250).drop(columns="id")
    late, cut = evaluate(rows, **LATE, **design), evaluate(rows[rows.mes <= 2], **PLAIN, **design)
    for figure in ("auc", "confusion", "periods"):
        assert getattr(late.results.models[0], figure) == getattr(cut.results.models[0], figure)


def test_no_partition_reads_a_young_outcome() -> None:
    rows = export(4)
    rows = rows.assign(muestra=np.where(rows.id % 3, "prueba", "ajuste"))
    report = evaluate(rows, **LATE, partition="muestra=prueba")
    assert {part.name: part.n for part in report.results.models[0].partitions} == {
        "ajuste": 200,
        "prueba": 400,
    }
    assert excluded(report) == {"other_partition": 400, "waiting": 400}


def test_a_truth_file_may_hold_anything_for_a_waiting_row(tmp_path: Path) -> None:
    rows = export(4)
    pd.concat([rows, rows.tail(9).assign(real="1")])[["id", "real"]].to_csv(
        tmp_path / "real.csv", index=False
    )
    data = evaluate(rows.drop(columns="real"), **LATE, id="id", truth_file=tmp_path / "real.csv").results.data
    assert data.join
    assert (data.n, data.dropped, data.join.without_outcome, data.join.without_prediction) == (600, 0, 0, 0)


def test_the_scores_that_wait_are_kept_for_later_estimates() -> None:
    rows = export(4)
    reading, _ = analyse(rows, validated(LATE), None, None)
    assert reading.waiting
    assert reading.waiting.cases
    assert sorted(reading.waiting.cases.contents()[0]) == sorted(rows.p[rows.mes > 2])


def test_drift_is_not_measured_on_fewer_rows_than_the_floor(may: Path) -> None:
    results = evaluate(export(6).head(5 * EACH + 3), **LATE, previous_report=may).results
    assert results.models[0].scored.n == EACH + 3


@pytest.mark.parametrize(
    ("date", "options", "code"),
    [
        (None, {}, "faulty_cell"),
        ("2062-01-15", {}, "latest_date_is_stray"),
        ("2026-01-15", {"maturity": "12m", "positive": None}, "nothing_is_mature"),
        ("2026-01-15", {"date": None}, "maturity_needs_date"),
        ("2026-01-15", {"maturity": "12"}, "invalid_option"),
    ],
)
def test_rows_whose_age_is_in_doubt_are_refused(date: str | None, options: dict[str, Any], code: str) -> None:
    rows = export(4)
    rows.loc[0, "fecha"] = date
    with pytest.raises(InputError) as refusal:
        evaluate(rows, **(LATE | options))
    assert refusal.value.code == code
    assert str(refusal.value)


def test_an_outcome_that_collapses_withholds_passes_until_it_is_confirmed() -> None:
    rows = loans()
    rows.loc[rows.mes > 6, "real"] = "0"
    options = PLAIN | {"criteria": "auc>=0,55", "cost_fp": 1, "cost_fn": 9}
    results = evaluate(rows, **options).results
    finding = gravest_finding(results)
    assert finding
    assert results.data.collapse
    assert results.recommendation
    assert (finding.code, results.data.collapse.period) == ("immature_outcomes", "2026-07/2026-08")
    assert (results.verdict, results.milestone().judged_until) == ("inconclusive", None)
    assert results.recommendation.evidence != "clear"
    assert evaluate(rows, **options, confirmed="immature_outcomes").results.verdict == "met"


def test_a_fall_that_the_model_forecasts_is_no_doubt() -> None:
    rows = loans()
    rows.loc[rows.mes > 6, ["real", "p"]] = ["0", 0.002]
    assert not evaluate(rows, **PLAIN).results.doubts
