"""Outline the audit section: what has changed since the previous report and since the first."""

from typing import Literal

from informe.records import Record
from informe.report.outline.lineup import MOST_FEATURED, names
from informe.results import Results
from informe.results.audit import Alarm, Change, Drift, Milestone
from informe.results.changes import Movement, movements, significant_among
from informe.results.data import months_in
from informe.results.models import ModelResult

# The most that could be tested in every model.
Scope = Literal["errors", "auc", "scores", "nothing"]

MOST_MILESTONES = 12  # reports in the history table, besides the first
MOST_CHANGES = 12  # listed after the headline
LEAST_CHARTED = 3  # periods that it takes to show a trend


class AuditedModel(Record):
    """A model that the previous report had too, with its significant changes."""

    model: ModelResult
    drift: Drift
    changes: tuple[Movement, ...]
    tested: frozenset[str]  # the overall figures that could be compared

    def has_moved(self, figure: str) -> bool:
        """Tell whether an overall figure has changed by its bound or more since the latest report with it."""
        recent = (each for each in self.changes if each.against != "first" and each.group is None)
        return any(each.figure == figure and each.matters for each in recent)

    @property
    def has_shifted(self) -> bool:
        """Whether the distribution of its predictions has changed, with a PSI of `PSI_THAT_MATTERS`."""
        return any(each.figure == "psi" and each.matters for each in self.changes)

    @property
    def has_errors_tested(self) -> bool:
        """Whether its error rates could be compared with earlier ones."""
        return not self.tested.isdisjoint(("fnr", "error_rate"))

    @property
    def has_auc(self) -> bool:
        """Whether either report has its AUC."""
        return self.model.auc.value is not None or self.drift.earlier.auc.value is not None

    @property
    def flagged(self) -> Change | None:
        """The change in the share flagged, if both reports have it."""
        return self._measured("flagged")

    @property
    def reviewed(self) -> Change | None:
        """The change in the share sent to review, if both reports have it."""
        return self._measured("review_share")

    def _measured(self, figure: str) -> Change | None:
        change = self.drift.changes.get(figure)
        return change if change and change.change.value is not None else None


class AuditSection(Record):
    """How this report compares with the earlier ones of its chain."""

    previous: Milestone
    main: AuditedModel
    rest: tuple[AuditedModel, ...]
    changes: tuple[Movement, ...]  # the gravest first
    alarms: tuple[Alarm, ...]  # those that this report raises
    last_with_outcomes: Milestone | None  # where the previous report had none
    is_out_of_order: bool  # its period is not later than the previous report's
    has_other_threshold: bool
    has_other_rule: bool  # the rule has changed, and it is or was a compound one
    keeps_rule: bool  # the earlier compound rule is still followed
    has_other_prices: bool  # so the costs are not compared
    new_models: tuple[str, ...]
    gone_models: tuple[str, ...]
    same_cases_as: Milestone | None
    series: tuple[Milestone, ...]  # it ends with this report

    @property
    def models(self) -> tuple[AuditedModel, ...]:
        """Every audited model, the main one first."""
        return (self.main, *self.rest)

    @property
    def detailed(self) -> tuple[AuditedModel, ...]:
        """The models that get a table of their own."""
        return self.models[:MOST_FEATURED]

    @property
    def has_shifted(self) -> bool:
        """Whether the predictions of any model have shifted by `PSI_THAT_MATTERS` or more."""
        return any(each.has_shifted for each in self.models)

    @property
    def headline(self) -> Movement | None:
        """The gravest change that matters, if any does."""
        return next((each for each in self.changes if each.matters), None)

    @property
    def is_alarm(self) -> bool:
        """Whether some change is an alarm, or these cases were already judged."""
        return self.same_cases_as is not None or bool(self.alarms)

    @property
    def other_alarms(self) -> int:
        """The number of alarms besides the headline."""
        return len(self.alarms[1:])

    @property
    def listed(self) -> tuple[Movement, ...]:
        """The changes that are listed after the headline."""
        return tuple(each for each in self.changes if each is not self.headline)[:MOST_CHANGES]

    @property
    def unlisted(self) -> int:
        """The number of changes that the list has no room for."""
        return len(self.changes) - len(self.listed) - (self.headline is not None)

    @property
    def scope(self) -> Scope:
        """What could be tested in every model, which is all that «no change» can vouch for."""
        if all(each.has_errors_tested for each in self.models):
            return "errors"
        if all("auc" in each.tested for each in self.models):
            return "auc"
        return "scores" if all("psi" in each.tested for each in self.models) else "nothing"

    @property
    def history(self) -> tuple[Milestone, ...]:
        """The reports that the history table has room for: the first and the latest ones."""
        first, *later = self.series
        return (first, *later[-MOST_MILESTONES:])

    @property
    def is_history_cut(self) -> bool:
        """Whether the history table leaves reports out."""
        return len(self.history) < len(self.series)

    @property
    def charted(self) -> tuple[Milestone, ...]:
        """The first model's reports with a period and an AUC, if they are enough to show a trend."""
        own = (each for each in self.series if each.model == self.main.model.name)
        dated = tuple(each for each in own if each.period and each.auc.value is not None)
        return dated if len({each.period for each in dated}) >= LEAST_CHARTED else ()

    @property
    def has_periods(self) -> bool:
        """Whether any report of the history table knows the period of its data."""
        return any(each.period for each in self.history)


def audit(results: Results) -> AuditSection | None:
    """Outline the audit, or return None if no model was in the previous report."""
    if results.previous is None or not any(model.drift for model in results.models):
        return None
    tested = movements(results)
    significant = significant_among(tested)
    models = [_audited(model, model.drift, tested, significant) for model in results.models if model.drift]
    model, drift = models[0].model, models[0].drift
    earlier, previous = drift.earlier, results.history[-1]
    with_outcomes = [past for past in results.history if not past.lacks_outcomes]
    had_cost = model.cost_per_case is not None and "cost_per_case" in earlier.rates
    is_inherited = model.threshold_source == "previous"
    return AuditSection(
        previous=previous,
        main=models[0],
        rest=tuple(models[1:]),
        changes=significant,
        alarms=tuple(each for each in results.alarms if not each.is_standing),
        last_with_outcomes=with_outcomes[-1] if previous.lacks_outcomes and with_outcomes else None,
        is_out_of_order=_is_out_of_order(previous, results.milestone()),
        has_other_threshold=not earlier.rule and earlier.threshold not in (None, model.threshold),
        has_other_rule=not is_inherited and bool(earlier.rule or model.compound_rule),
        keeps_rule=is_inherited and earlier.rule is not None,
        has_other_prices=had_cost and "cost_per_case" not in drift.changes,
        new_models=names(each for each in results.models if not each.drift),
        gone_models=tuple(m.name for m in results.previous.models if m.name not in names(results.models)),
        same_cases_as=results.previous.repeated_by(results.data),
        series=(*results.history, results.milestone()),
    )


def _is_out_of_order(previous: Milestone, this: Milestone) -> bool:
    """Tell whether this report's period ends no later than the previous one's."""
    if previous.maturity and this.maturity:
        return this.maturity.latest <= previous.maturity.latest
    if previous.period is None or this.period is None:
        return False
    if previous.period == this.period and previous.lacks_outcomes and not this.lacks_outcomes:
        return False  # its outcomes have arrived
    return months_in(this.period).stop <= months_in(previous.period).stop


def _audited(
    model: ModelResult, drift: Drift, tested: tuple[Movement, ...], significant: tuple[Movement, ...]
) -> AuditedModel:
    """Gather the changes and the tested figures that belong to one model."""
    own = tuple(each for each in significant if each.model == model.name)
    figures = frozenset(each.figure for each in tested if each.model == model.name and each.group is None)
    return AuditedModel(model, drift, own, figures)
