"""Findings that stand from earlier reports, because this one cannot measure them again."""

from collections.abc import Iterator

from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results


def verdict(results: Results) -> Iterator[Finding]:
    """Yield the last measured verdict, with the report that gave it."""
    if measured := results.standing_verdict:
        facts = {"measured": measured, "since": results.history[measured.report]}
        if measured.verdict == "not_met":
            yield Finding("standing_failure", Gravity.FAILURE, facts)
        else:
            yield Finding("standing_verdict", Gravity.CAVEAT, facts)


def alarms(results: Results) -> Iterator[Finding]:
    """Yield the first of the alarms that still stand, with the report that raised it."""
    if standing := [each for each in results.alarms if each.is_standing]:
        first, *others = standing
        facts = {"alarm": first, "since": results.history[first.raised_in or 0], "others": len(others)}
        yield Finding("standing_alarm", Gravity.FAILURE, facts)
