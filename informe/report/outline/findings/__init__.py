"""The one list of findings, gravest first. Page one and the terminal both read it from the top."""

from informe.report.outline.findings import (
    data,
    decision,
    estimates,
    features,
    feed,
    models,
    segments,
    standing,
)
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results

__all__ = ["Finding", "Gravity", "findings"]

# Each yields the findings on one subject. Findings of equal gravity keep this order.
_SOURCES = (
    models.misread_scores,
    feed.missing_outcomes,
    data.doubts,
    data.gaps,
    models.alarms,
    standing.verdict,
    standing.alarms,
    feed.missing_rows,
    models.falls_between_partitions,
    decision.criteria,
    decision.warning_criteria,
    decision.limits,
    estimates.worse,
    models.unequal_errors,
    features.drift,
    segments.weak_segment,
    models.probabilities,
    models.poor_answers,
    decision.cheaper_rule,
    data.scope,
    decision.assumptions,
)


def findings(results: Results) -> tuple[Finding, ...]:
    """List everything that the reader should know before acting on these results, the gravest first."""
    found = (finding for source in _SOURCES for finding in source(results))
    return tuple(sorted(found, key=lambda finding: -finding.gravity))
