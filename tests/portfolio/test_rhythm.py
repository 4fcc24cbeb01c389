import datetime

import pytest

from informe.metrics.intervals import Estimate
from informe.portfolio.rhythm import rhythm
from informe.results.audit import Milestone

MONTHLY = ["2026-01-01", "2026-02-01", "2026-03-01", "2026-04-01"]
CAUGHT_UP = ["2026-03-30", "2026-03-31", "2026-04-01"]


def rhythm_on(today, runs, periods=None):
    rest = {"report_id": "", "model": "m", "n": 1, "positives": 1, "psi": None, "verdict": None}
    history = [
        Milestone(date=run, period=period, auc=Estimate(), **rest)
        for run, period in zip(runs, periods or [None] * len(runs), strict=True)
    ]
    return rhythm(history, datetime.date.fromisoformat(today))


@pytest.mark.parametrize(
    ("runs", "periods", "last_day_in_time"),
    [
        (MONTHLY, None, "2026-05-17"),  # 31 days and half of them
        (MONTHLY, ["2024-12", "2025-01", "2025-02", "2025-03"], "2026-05-17"),  # outcomes take a year
        (["2024-01-01", *MONTHLY], None, "2026-05-17"),  # the first report is far older
        (CAUGHT_UP, ["2026-01", "2026-02", "2026-03"], "2026-05-16"),
        (CAUGHT_UP[-1:] * 3, ["2025-T3", "2025-T4", "2026-T1"], "2026-08-15"),
        (CAUGHT_UP, None, "2026-04-05"),  # daily, with a long weekend
        (["2026-03-11", "2026-03-18", "2026-03-25"], ["2026-03"] * 3, "2026-04-04"),  # weekly
    ],
)
def test_a_chain_is_overdue_once_it_is_late_by_half_its_usual_gap(runs, periods, last_day_in_time):
    next_day = datetime.date.fromisoformat(last_day_in_time) + datetime.timedelta(1)
    assert not rhythm_on(last_day_in_time, runs, periods).is_overdue
    assert rhythm_on(next_day.isoformat(), runs, periods).is_overdue


@pytest.mark.parametrize("runs", [MONTHLY[:1], MONTHLY[:2], MONTHLY[:1] * 5])
def test_too_few_runs_show_no_rhythm(runs):
    assert rhythm_on("2030-01-01", runs) is None
