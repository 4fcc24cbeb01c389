"""Findings on the model's inputs."""

from collections.abc import Iterator

from informe.report.outline.audit import audit
from informe.report.outline.features import features
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results


def drift(results: Results) -> Iterator[Finding]:
    """Yield the inputs that have moved, are gone or change type. An audit's headline is not told again."""
    if (section := features(results)) is None:
        return
    changes = audit(results)
    headline = changes.headline if changes else None
    told = headline.column if headline and headline.figure == "feature_psi" else None
    if moved := [each for each in section.moved if each.name != told]:
        yield Finding("features_moved", Gravity.WARNING, {"first": moved[0], "others": moved[1:]})
    if section.gone:
        yield Finding("features_gone", Gravity.WARNING, {"names": section.gone})
    if section.retyped:
        yield Finding("features_retyped", Gravity.CAVEAT, {"names": section.retyped})
