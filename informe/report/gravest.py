"""A report's gravest finding in plain text, for pages that list or link to reports."""

from dataclasses import dataclass

from informe.report.outline.findings import Finding, Gravity, findings
from informe.report.outline.lineup import printable_names
from informe.results import Results
from informe.wording.templating import plain_macro


@dataclass(frozen=True)
class GravestFinding:
    """The finding at the top of a report's list. The sentence holds users' text, and is not escaped."""

    code: str
    gravity: Gravity
    sentence: str


def gravest_finding(results: Results) -> GravestFinding | None:
    """Word the gravest finding as page one does, or return None if none needs attention."""
    finding = next((each for each in findings(results) if each.needs_attention), None)
    return GravestFinding(finding.code, finding.gravity, claim_of(finding, results)) if finding else None


def claim_of(finding: Finding, results: Results) -> str:
    """Word a finding's claim as one sentence of plain text."""
    settings = results.settings.model_copy(update={"templates": None})  # stored results name no folder to run
    return plain_macro(
        settings, "text/terminal.j2", "claim", results, finding, names=printable_names(results)
    )
