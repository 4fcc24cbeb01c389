"""Findings on what should have reached an audit and has not: outcomes, or the rows of some days."""

from collections.abc import Iterator
from statistics import median_low

from informe.metrics.bounds import DROPPED_WORTH_SAYING, TOO_FEW_CASES, TOO_MANY_DROPPED
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results
from informe.results.audit import Milestone
from informe.results.data import last_day_of

_WEEK = 7  # days that a month's data may lack at its end, as with weekly dates or holidays
_MOST_OF_A_MONTH = 21  # days


def missing_outcomes(results: Results) -> Iterator[Finding]:
    """Yield that outcomes are overdue, or all of one class. With a positive class, that is an alarm."""
    data = results.data
    if data.one_class and not data.is_binary:
        yield Finding("one_class", Gravity.WARNING)
    elif data.maturity and data.maturity.overdue and not data.one_class:
        yield Finding("outcomes_overdue", Gravity.WARNING)


def missing_rows(results: Results) -> Iterator[Finding]:
    """Yield that the export stops short, and that more rows have fallen behind the days already judged."""
    if not results.history or "same_data" in results.doubts:
        return
    if _is_cut_short(results.milestone(), results.history):
        yield Finding("cut_short", Gravity.WARNING)
    judged = next((past.n for past in reversed(results.history) if past.judged_until), None)
    if (now := results.data.maturity) and judged:
        before = results.history[-1].maturity
        cases = now.never_judged - (before.never_judged if before else 0)
        if (share := cases / (max(cases, 0) + judged)) > DROPPED_WORTH_SAYING:
            gravity = Gravity.WARNING if share > TOO_MANY_DROPPED else Gravity.CAVEAT
            yield Finding("never_judged", gravity, {"cases": cases})


def _is_cut_short(report: Milestone, history: tuple[Milestone, ...]) -> bool:
    """Tell whether the data stop well before the end of a month that is over, in a chain of whole months."""
    dated = [(past, past.feed) for past in history if past.last_day and past.feed and past.feed.days]
    if report.last_day is None or not dated:
        return False
    lacking = _days_to_month_end(report)
    usual_rate = median_low(feed.cases / (feed.days or 1) for _, feed in dated)
    return (
        median_low(feed.days or 0 for _, feed in dated) >= _MOST_OF_A_MONTH
        and median_low(_days_to_month_end(past) for past, _ in dated) <= _WEEK
        and _WEEK < lacking < (report.date - report.last_day).days
        and lacking * usual_rate >= TOO_FEW_CASES
    )


def _days_to_month_end(report: Milestone) -> int:
    day = report.last_day
    assert day is not None
    return (last_day_of(f"{day.year}-{day.month:02}") - day).days
