"""A report's gravest finding in plain text, for pages that list or link to reports."""

from informe.records import Record
from informe.report.outline.findings import Finding, Gravity, findings
from informe.report.outline.lineup import printable_names
from informe.results import Results
from informe.wording.templating import plain_macro


class GravestFinding(Record):
    """The finding at the top of a report's list. Its sentences hold users' text, and are not escaped."""

    code: str
    gravity: Gravity
    sentence: str
    size: str  # in the reader's terms; it may be empty, and so may the step
    step: str

    @property
    def text(self) -> str:
        """The claim and its size."""
        return f"{self.sentence} {self.size}".strip()


def gravest_finding(results: Results) -> GravestFinding | None:
    """Word the gravest finding as page one does, or return None if none needs attention."""
    finding = next((each for each in findings(results) if each.needs_attention), None)
    if finding is None:
        return None
    parts = (word_finding(finding, results, part) for part in ("claim", "size", "step"))
    return GravestFinding(finding.code, finding.gravity, *parts)


def word_finding(finding: Finding, results: Results, part: str) -> str:
    """Word one part of a finding as plain text: its claim, its size or the step to take."""
    settings = results.settings.model_copy(update={"templates": None})  # stored results name no folder to run
    return plain_macro(
        settings, "text/gravest.j2", "part", results, finding, part, names=printable_names(results)
    )
