"""What the report says: which sections appear, and what each one concludes.

The outline is a pure function of the results. The pages, the terminal and the workbook all read it, so
they cannot disagree; the templates only word it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

from informe.report.outline.annex import (
    DecisionCurve,
    Glossary,
    Others,
    decision_curve,
    glossary,
    other_models,
    thresholds,
)
from informe.report.outline.audit import Audit, audit
from informe.report.outline.contents import Contents, contents
from informe.report.outline.criteria import Criteria, criteria
from informe.report.outline.data import Account, account
from informe.report.outline.discrimination import (
    ClassCurves,
    Comparisons,
    Ranking,
    Roc,
    class_curves,
    comparisons,
    ranking,
    roc,
)
from informe.report.outline.grades import Grades, grades
from informe.report.outline.groups import Groups, Periods, groups, periods
from informe.report.outline.lineup import Lineup, Models, lineup, names_in
from informe.report.outline.matrices import Matrices, matrices
from informe.report.outline.partitions import Partitions, partitions
from informe.report.outline.performance import (
    Calibration,
    Indicators,
    Scores,
    calibration,
    class_calibration,
    indicators,
    scores,
)
from informe.report.outline.recommendation import Choice, choice
from informe.report.outline.summary import Summary, summary
from informe.report.signature_fields import signature_fields
from informe.results import Results
from informe.settings.validation import Settings
from informe.wording.names import Names
from informe.wording.templating import words_for
from informe.wording.terms import terms


@dataclass(frozen=True)
class Declared:
    """What the validator says of the model."""

    version: str | None
    intended_use: str | None
    limitations: str | None


@dataclass(frozen=True)
class Signatures:
    conclusions: str | None
    signers: tuple[str, ...]

    @property
    def boxes(self) -> list[tuple[str, str]]:
        return [(field.name, field.role) for field in signature_fields(self.signers)]


@dataclass(frozen=True)
class Outline:
    """What there is to say, or None where there is nothing. It is whole, whatever `contents` leaves out."""

    settings: Settings
    lineup: Lineup
    names: Names
    summary: Summary
    model: Declared | None
    data: Account
    audit: Audit | None
    recommendation: Choice | None
    matrices: Matrices | None
    indicators: Indicators | None
    scores: Scores | None
    roc: Roc | None
    class_curves: ClassCurves | None
    ranking: Ranking | None
    comparison: Comparisons | None
    calibration: Calibration | None
    class_calibration: Calibration | None
    grades: Grades | None
    partitions: Partitions | None
    groups: Groups | None
    periods: Periods | None
    criteria: Criteria | None
    signatures: Signatures | None
    others: Others | None
    thresholds: Models
    decision_curve: DecisionCurve | None
    glossary: Glossary

    @cached_property
    def contents(self) -> Contents:
        leading = words_for(self.settings).leads
        if self.recommendation and not self.recommendation.options:
            leading += ("other_costs",)  # with no costs, it is all the advice that there is
        return contents(self._parts(), self._titles(self.signatures), leading, self.settings.omit)

    @cached_property
    def brief(self) -> Contents:
        """That of --solo-resumen, which keeps the whole conclusion and can be signed."""
        closing, conclusion = self.signatures, self.summary.conclusion
        if closing and (conclusion is None or conclusion.is_whole):
            closing = replace(closing, conclusions=None) if closing.signers else None
        parts = dict.fromkeys(self._parts()) | {"summary": self.summary, "signatures": closing}
        return contents(parts, self._titles(closing), (), ())

    def _parts(self) -> dict[str, object]:
        """By section. One that only details another reads the same part."""
        advice = self.recommendation
        return vars(self) | {
            "explorer": self.summary.practice,
            "reading": self.data,
            "stability": self.audit,
            "cost_details": advice if advice and advice.options else None,
            "other_costs": advice and advice.other_costs,
            "other_indicators": self.indicators and self.indicators.others,
            "hull": self.roc if self.roc and self.roc.has_details else None,
            "group_details": self.groups,
            "other_criteria": self.criteria and self.criteria.others,
            "method": self.data,
            "provenance": self.data,
        }

    def _titles(self, closing: Signatures | None) -> dict[str, str]:
        titles, other = dict(terms()["sections"]), terms()["other_titles"]
        if len(self.lineup.all) == 1:
            titles["matrices"] = other["matrices"]["one"]
        if closing and closing.conclusions:
            titles["signatures"] = other["signatures"]["signed" if closing.signers else "unsigned"]
        return titles


def outline(results: Results) -> Outline:
    models, settings = lineup(results), results.settings
    declared = (settings.model_version, settings.intended_use, settings.limitations)
    is_signed_off = settings.conclusions or settings.signers
    return Outline(
        settings=settings,
        lineup=models,
        names=names_in(results),
        summary=summary(results, models),
        model=Declared(*declared) if any(declared) else None,
        data=account(results),
        audit=audit(results),
        recommendation=choice(results, models),
        matrices=matrices(results, models),
        indicators=indicators(results),
        scores=scores(models),
        roc=roc(results, models),
        class_curves=class_curves(results),
        ranking=ranking(models),
        comparison=comparisons(results, models),
        calibration=calibration(results, models),
        class_calibration=class_calibration(results, models),
        grades=grades(results),
        partitions=partitions(results, models),
        groups=groups(results, models),
        periods=periods(models),
        criteria=criteria(results, models),
        signatures=Signatures(settings.conclusions, settings.signers) if is_signed_off else None,
        others=other_models(results, models),
        thresholds=thresholds(models),
        decision_curve=decision_curve(results),
        glossary=glossary(results),
    )
