"""Decide what the report says: which sections appear, and what each one concludes.

The outline is a pure function of the results. The pages, the terminal and the workbook all read it, so they
cannot disagree; the templates only word it.
"""

from dataclasses import replace
from functools import cached_property

from informe.records import Record
from informe.report.outline.annex import (
    DecisionCurveSection,
    OtherModelsSection,
    decision_curve,
    glossary,
    other_models,
    thresholds,
)
from informe.report.outline.audit import AuditSection, audit
from informe.report.outline.contents import Contents, contents
from informe.report.outline.criteria import CriteriaSection, criteria
from informe.report.outline.data import DataSection, data_section
from informe.report.outline.discrimination import (
    ClassCurvesSection,
    ComparisonSection,
    RankingSection,
    RocSection,
    class_curves,
    comparisons,
    ranking,
    roc,
)
from informe.report.outline.estimates import EstimatesSection, estimates
from informe.report.outline.features import FeaturesSection, features
from informe.report.outline.grades import GradesSection, grades
from informe.report.outline.groups import Breakdown, GroupsSection, groups, periods
from informe.report.outline.lineup import Lineup, Models, lineup, printable_names
from informe.report.outline.matrices import MatricesSection, matrices
from informe.report.outline.partitions import PartitionsSection, partitions
from informe.report.outline.performance import (
    CalibrationSection,
    IndicatorsSection,
    ScoresSection,
    calibration,
    class_calibration,
    indicators,
    scores,
)
from informe.report.outline.recommendation import RecommendationSection, recommendation_section
from informe.report.outline.segments import SegmentsSection, segments
from informe.report.outline.summary import SummarySection, summary
from informe.report.signature_fields import signature_fields
from informe.results import Results
from informe.settings.validation import Settings
from informe.wording.names import Names
from informe.wording.templating import vocabulary_for
from informe.wording.terms import Definition, terms


class ModelSection(Record):
    """What the validator declares about the model."""

    version: str | None
    intended_use: str | None
    limitations: str | None


class SignaturesSection(Record):
    """The validator's conclusions, and the roles of those who sign."""

    conclusions: str | None
    signers: tuple[str, ...]

    @property
    def boxes(self) -> list[tuple[str, str]]:
        """The PDF field name and the signer's role of each signature box."""
        return [(field.name, field.role) for field in signature_fields(self.signers)]


class Outline(Record):
    """The content of every section, which is None or empty where there is nothing to say.

    It is complete even if the user omits sections: `contents` says which ones are printed.
    """

    settings: Settings
    lineup: Lineup
    names: Names
    summary: SummarySection
    model: ModelSection | None
    data: DataSection
    audit: AuditSection | None
    estimates: EstimatesSection | None
    recommendation: RecommendationSection | None
    matrices: MatricesSection | None
    indicators: IndicatorsSection | None
    scores: ScoresSection | None
    roc: RocSection | None
    class_curves: ClassCurvesSection | None
    ranking: RankingSection | None
    comparison: ComparisonSection | None
    calibration: CalibrationSection | None
    class_calibration: CalibrationSection | None
    grades: GradesSection | None
    partitions: PartitionsSection | None
    features: FeaturesSection | None
    groups: GroupsSection | None
    segments: SegmentsSection | None
    periods: tuple[Breakdown, ...]
    criteria: CriteriaSection | None
    signatures: SignaturesSection | None
    others: OtherModelsSection | None
    thresholds: Models
    decision_curve: DecisionCurveSection | None
    glossary: tuple[Definition, ...]

    @cached_property
    def contents(self) -> Contents:
        """The sections of the full report."""
        leading = vocabulary_for(self.settings).leads
        if self.recommendation and not self.recommendation.options:
            leading += ("other_costs",)  # with no costs, it is all the advice that there is
        return contents(self._parts(), self._titles(self.signatures), leading, self.settings.omit)

    @cached_property
    def brief(self) -> Contents:
        """The sections of the summary-only report, which keeps the whole conclusion and can be signed."""
        signatures, conclusion = self.signatures, self.summary.conclusion
        if signatures and (conclusion is None or conclusion.is_whole):
            signatures = replace(signatures, conclusions=None) if signatures.signers else None
        parts = dict.fromkeys(self._parts()) | {"summary": self.summary, "signatures": signatures}
        return contents(parts, self._titles(signatures), (), ())

    def _parts(self) -> dict[str, object]:
        """Map each section's id to its content. A section that details another may share its content."""
        advice = self.recommendation
        return vars(self) | {
            "explorer": self.summary.practice,
            "reading": self.data,
            "stability": self.audit,
            "recommendation": advice if advice and advice.options else None,
            "cost_details": advice if advice and advice.options else None,
            "other_costs": advice and advice.other_costs,
            "other_indicators": self.indicators and self.indicators.others,
            "hull": self.roc if self.roc and self.roc.has_details else None,
            "group_details": self.groups,
            "other_criteria": self.criteria and self.criteria.others,
            "method": self.data,
            "provenance": self.data,
        }

    def _titles(self, signatures: SignaturesSection | None) -> dict[str, str]:
        """Map each section's id to its heading, in the variant that fits this report."""
        titles, variants = dict(terms()["sections"]), terms()["other_titles"]
        if len(self.lineup.all) == 1 and not self.lineup.judged.inverse:
            titles["matrices"] = variants["matrices"]["one"]
        if signatures and signatures.conclusions:
            titles["signatures"] = variants["signatures"]["signed" if signatures.signers else "unsigned"]
        return titles


def outline(results: Results) -> Outline:
    """Draw every section's conclusions from the results."""
    models, settings = lineup(results), results.settings
    declared = (settings.model_version, settings.intended_use, settings.limitations)
    is_signed_off = settings.conclusions or settings.signers
    return Outline(
        settings=settings,
        lineup=models,
        names=printable_names(results),
        summary=summary(results, models),
        model=ModelSection(*declared) if any(declared) else None,
        data=data_section(results),
        audit=audit(results),
        estimates=estimates(results),
        recommendation=recommendation_section(results, models),
        matrices=matrices(results, models),
        indicators=indicators(results),
        scores=scores(models),
        roc=roc(results, models),
        class_curves=class_curves(results),
        ranking=ranking(models),
        comparison=comparisons(results, models),
        calibration=calibration(results, models),
        class_calibration=class_calibration(results),
        grades=grades(results),
        partitions=partitions(results, models),
        features=features(results),
        groups=groups(results, models),
        segments=segments(results),
        periods=periods(models),
        criteria=criteria(results, models),
        signatures=SignaturesSection(settings.conclusions, settings.signers) if is_signed_off else None,
        others=other_models(results, models),
        thresholds=thresholds(models),
        decision_curve=decision_curve(results),
        glossary=glossary(results),
    )
