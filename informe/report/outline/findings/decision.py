"""Findings on the decision: criteria and limits that are not met, a cheaper rule, and what is assumed."""

from collections.abc import Iterator

from informe.report.outline.criteria import verdict, warnings
from informe.report.outline.findings.finding import Finding, Gravity
from informe.report.outline.money import ROUND_NUMBER, balance
from informe.report.outline.practice import has_criterion_on, practice
from informe.results import Results


def criteria(results: Results) -> Iterator[Finding]:
    """Yield the verdict on the model under validation, unless it meets every criterion."""
    ruling = verdict(results)
    if ruling and ruling.state == "not_met":
        own = (each for each in results.criteria if each.model == results.models[0].name)
        for_alarms = all(each.figure == "alarms" for each in own if each.state == "not_met")
        yield Finding("criteria_not_met", Gravity.FAILURE, {"verdict": ruling, "for_alarms": for_alarms})
    elif ruling and ruling.state == "inconclusive":
        # Waiting for outcomes is no warning while the last measured pass stands.
        gravity = Gravity.CAVEAT if results.verdict_in_force == "met" else Gravity.WARNING
        yield Finding("criteria_inconclusive", gravity, {"verdict": ruling})


def warning_criteria(results: Results) -> Iterator[Finding]:
    """Yield that some warning criteria are not met, or cannot be confirmed."""
    if (amber := warnings(results)) and amber.named:
        yield Finding(
            "warning_criteria", Gravity.WARNING if amber.raised else Gravity.CAVEAT, {"warnings": amber}
        )


def limits(results: Results) -> Iterator[Finding]:
    """Yield that no rule meets the limits, or the first limit that new cases may break."""
    if results.limits is None or results.data.lacks_outcomes:
        return
    at_risk = [item for item in results.limits.items if item.is_at_risk]
    if results.is_infeasible:
        yield Finding("infeasible", Gravity.FAILURE)
    elif at_risk and results.limits.rule.model is not None:
        has_other_interval = has_criterion_on(results, "sensitivity", "fnr", "specificity", "fpr")
        yield Finding(
            "limit_at_risk", Gravity.CAVEAT, {"limit": at_risk[0], "has_range": not has_other_interval}
        )


def cheaper_rule(results: Results) -> Iterator[Finding]:
    """Yield what a threshold for each amount would save over the recommended rule, if it clearly would."""
    advice = results.recommendation
    if advice is None or (other := advice.by_case) is None:
        return
    example = practice(results, results.models[0])  # the other sums of page one are for as many cases
    cases = results.settings.volume or (round(example.after.counts.n) if example else ROUND_NUMBER)
    sums = balance(other.expected_cost_per_case, other.saving_per_case, advice.expected_cost_per_case, cases)
    if sums.saving:
        yield Finding(
            "rule_by_case", Gravity.CAVEAT, {"rule": other.rule, "saving": sums.saving, "cases": cases}
        )


def assumptions(results: Results) -> Iterator[Finding]:
    """Yield what the figures take for granted about reviewers, training and the future."""
    if results.data.lacks_outcomes:
        return
    advice = results.recommendation
    if any(rule and rule.reviews for rule in (advice, advice and advice.baseline, results.models[0].shown)):
        yield Finding("reviewer", Gravity.CAVEAT)
    is_measurement = all(model.unit for model in results.models)  # which nobody trains
    if results.settings.sample is None and not is_measurement:
        may_be_measured = all(model.kind == "score" for model in results.models)
        yield Finding("sample_unknown", Gravity.NOTE, {"may_be_measured": may_be_measured})
    yield Finding("same_population", Gravity.NOTE)
