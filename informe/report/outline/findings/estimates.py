"""Findings on estimates: that the cases that wait look worse, or that their outcomes were."""

from collections.abc import Iterator

from informe.report.outline.estimates import estimates
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results


def worse(results: Results) -> Iterator[Finding]:
    """Yield the first figure that came much worse than estimated, and the first that is expected to.

    Neither is a failure: the one adds no outcome to those that the audit judges, and the other has none.
    The audit has already tested those outcomes, so they warn only beside an alarm that it raises.
    A report with no outcomes and no such warning gives one estimate instead.
    """
    if (section := estimates(results)) is None:
        return
    # An interval is about its own cases, so other rows of the same period cannot refute it.
    same = [e for e in section.models if e.model.estimate_check and e.model.estimate_check.match != "period"]
    came = [(each.model, pair) for each in same for pair in each.checked if pair.came_worse]
    expected = [(each.model, pair) for each in section.models for pair in each.expected if pair.expects_worse]
    for model, pair in came[:1]:
        raises_alarm = any(not alarm.is_standing for alarm in results.alarms)
        gravity = Gravity.WARNING if raises_alarm else Gravity.CAVEAT
        yield Finding("worse_than_estimated", gravity, {"model": model, "pair": pair})
    for model, pair in expected[:1]:
        yield Finding("estimated_worse", Gravity.WARNING, {"model": model, "pair": pair})
    if results.data.lacks_outcomes and section.estimating and not expected:
        first = section.estimating[0]
        plainest = min(first.expected, key=lambda pair: pair.figure == "auc")
        yield Finding("estimated", Gravity.CAVEAT, {"model": first.model, "pair": plainest})
