"""Everything that a report says. Its JSON is the stored format, described in docs/results.md."""

import datetime
from typing import Final, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from informe.pooling import AND_OTHERS
from informe.results.audit import Alarm, Earlier, Milestone
from informe.results.base import Frozen
from informe.results.criteria import Doubt as Doubt
from informe.results.criteria import Judgement, MeasuredVerdict, State, worst_state
from informe.results.data import Data, period_of
from informe.results.features import FeatureResult
from informe.results.models import Comparison, Curve, ModelResult, Trivial
from informe.results.recommendation import Band, EqualCost, LimitsResult, Recommendation, Scenario, Sweep
from informe.settings.validation import Settings

SCHEMA_VERSION: Final = 3


class Notice(Frozen):
    """Something that the reader must be told about the data, or about one model."""

    code: str
    model: str | None
    text: str


class Provenance(Frozen):
    """When the report was made, and with which programs and templates."""

    date: datetime.date
    versions: dict[str, str]
    own_templates: bool = False
    stock_notices: bool = False  # there are own templates, but none of them words the notices
    wording_checksum: str | None  # of the sentences that the id leaves out; None if it leaves out none
    figures_checksum: str | None = None  # of the figures, whose last digits the id then leaves out


class Findings(Frozen):
    """What follows from the cases and the costs."""

    models: tuple[ModelResult, ...]
    trivial: Trivial | None = None
    comparisons: tuple[Comparison, ...] = ()
    hull: Curve = Curve()
    by_cost_ratio: tuple[Band, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    equal_cost: EqualCost | None = None
    cost_curves: Sweep | None = None
    decision_curve: Sweep | None = None
    recommendation: Recommendation | None = None
    limits: LimitsResult | None = None


class Heading(Frozen):
    """What a person who opens the JSON should meet first."""

    schema_version: Literal[3] = SCHEMA_VERSION
    report_id: str = ""
    provenance: Provenance
    settings: Settings
    data: Data
    notices: tuple[Notice, ...]
    doubts: tuple[Doubt, ...]


class Acceptance(Frozen):
    """How the models fare against the criteria, and what an audit keeps of the earlier reports."""

    criteria: tuple[Judgement, ...] = Field((), validate_default=True)
    verdict: State | None = None
    # At the recommended rule, where its model is shown at another. They play no part in the verdict.
    recommended_criteria: tuple[Judgement, ...] = ()
    warning_criteria: tuple[Judgement, ...] = Field((), validate_default=True)  # nor do these
    alarms: tuple[Alarm, ...] = ()  # the gravest first, and last those that stand from earlier reports
    features: tuple[FeatureResult, ...] = ()
    history: tuple[Milestone, ...] = ()
    previous: Earlier | None = None
    changed_settings: tuple[str, ...] = ()


class Results(Acceptance, Findings, Heading):
    """The whole of a report's facts, from which every page is printed."""

    logo: str | None = Field(None, pattern=r"^data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+$")

    @field_validator("settings")
    @classmethod
    def _names_no_file(cls, settings: Settings) -> Settings:
        """Reject settings that name a file to open, since stored results are untrusted."""
        if isinstance(settings.cost_matrix, str) or settings.templates is not None:
            raise ValueError("a file's name in place of its contents")
        return settings

    @field_validator("criteria", "warning_criteria")
    @classmethod
    def _judges_every_criterion(
        cls, judged: tuple[Judgement, ...], info: ValidationInfo
    ) -> tuple[Judgement, ...]:
        """Reject results in which a criterion of the settings has no judgement."""
        asked = getattr(info.data.get("settings"), str(info.field_name), ())
        if not set(asked) <= {each.rule for each in judged}:
            raise ValueError("a criterion with no judgement")
        return judged

    @model_validator(mode="after")
    def _cites_its_history(self) -> Self:
        """Reject results that refer to a report that the history lacks."""
        alarms = (*self.alarms, *(self.previous.alarms if self.previous else ()))
        cited = [each.raised_in for each in alarms if each.raised_in is not None]
        if self.previous and self.previous.measured:
            cited.append(self.previous.measured.report)
        for earlier in (model.drift.earlier for model in self.models if model.drift):
            cited += [earlier.origin.report, *(each.report for each in earlier.baselines)]
        cited += [each.report for each in (self.previous.features if self.previous else ())]
        shifts = (each.shift for each in self.features if each.shift)
        cited += [each.report for each in shifts if each.report is not None]
        if not all(0 <= report < len(self.history) for report in cited):
            raise ValueError("an earlier report that is not in the history")
        return self

    @property
    def standing_verdict(self) -> MeasuredVerdict | None:
        """The last measured verdict, if this report has no outcomes to measure it again.

        A failure also outlasts outcomes that are too few or too young to settle it. Any verdict lapses with
        its model, and a pass lapses if the criteria change, since it was not of these.
        """
        measured = self.previous.measured if self.previous else None
        if measured is None or all(model.name != measured.model for model in self.models):
            return None
        if not self.data.lacks_outcomes:
            is_weak = not {"few_cases", "immature_outcomes"}.isdisjoint(self.doubts)
            stands = is_weak and (measured.verdict, self.verdict) == ("not_met", "inconclusive")
            return measured if stands else None
        is_outdated = "criteria" in self.changed_settings or measured.model != self.models[0].name
        return None if is_outdated and measured.verdict == "met" else measured

    @property
    def verdict_in_force(self) -> State | None:
        """The verdict or, if an earlier one stands, the worst of that and of what could be measured now."""
        if (standing := self.standing_verdict) is None:
            return self.verdict
        own = (each for each in self.criteria if each.model == self.models[0].name)
        return worst_state([standing.verdict, *(each.state for each in own if each.basis != "undefined")])

    @property
    def is_infeasible(self) -> bool:
        """Whether no rule meets the limits given."""
        return self.limits is not None and self.limits.state == "infeasible"

    def milestone(self) -> Milestone:
        """Summarise this report as an entry of a later one's history."""
        first = self.models[0]
        judged = period_of([part.name.removesuffix(AND_OTHERS) for part in first.periods])
        period = self.data.period or judged
        return Milestone(
            date=self.provenance.date,
            report_id=self.report_id,
            model=first.name,
            n=self.data.n,
            positives=self.data.positives,
            auc=first.auc,
            psi=first.drift.psi.value if first.drift else None,
            verdict=self.verdict,
            period=period,
            fingerprint=self.data.fingerprint,
            core=self.data.core,
            lacks_outcomes=self.data.lacks_outcomes,
            judged_period=None if judged == period else judged,
            last_day=self.data.last_day,
            last_judged_day=self.data.last_judged_day,
            feed=self.data.feed,
            maturity=self.data.maturity,
            is_immature="immature_outcomes" in self.doubts,
        )

    def model(self, name: str) -> ModelResult:
        """Return the model with this name."""
        return next(model for model in self.models if model.name == name)

    def notices_with_code(self, code: str) -> list[Notice]:
        """Return the notices with this code."""
        return [notice for notice in self.notices if notice.code == code]
