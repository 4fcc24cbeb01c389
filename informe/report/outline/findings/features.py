"""Findings on the model's inputs, besides the alarms that an audit raises for them."""

from collections.abc import Iterator

from informe.report.outline.features import features
from informe.report.outline.findings.finding import Finding, Gravity
from informe.results import Results


def drift(results: Results) -> Iterator[Finding]:
    """Yield the inputs that have moved with no alarm, as between partitions, are gone or change type."""
    if (section := features(results)) is None:
        return
    alarmed = {each.column for each in results.alarms if each.figure == "feature_psi"}
    if moved := [each for each in section.moved if each.name not in alarmed]:
        yield Finding("features_moved", Gravity.WARNING, {"first": moved[0], "others": moved[1:]})
    if section.gone:
        yield Finding("features_gone", Gravity.WARNING, {"names": section.gone})
    if section.retyped:
        yield Finding("features_retyped", Gravity.CAVEAT, {"names": section.retyped})
