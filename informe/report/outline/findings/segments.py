"""The finding on the segments in which the first model fails."""

from collections.abc import Iterator

from informe.report.outline.findings.finding import Finding, Gravity
from informe.report.outline.segments import segments
from informe.results import Results


def weak_segment(results: Results) -> Iterator[Finding]:
    """Yield the gravest weak segment, with the others to be counted."""
    if (section := segments(results)) and section.segments:
        first, *others = section.segments
        gravity = Gravity.WARNING if first.is_grave else Gravity.CAVEAT
        yield Finding("weak_segment", gravity, {"told": first, "others": others})
