"""Find what has changed since the previous report and since the first, and outline the audit section.

A change is significant if chance does not explain it, and it matters if it is large enough to act on: if
it reaches its bound, one of those named `*_THAT_MATTERS` in metrics/bounds.py.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from informe.metrics.bounds import (
    AUC_FALL_THAT_MATTERS,
    COST_CHANGE_THAT_MATTERS,
    MISCALIBRATION_THAT_MATTERS,
    PSI_THAT_MATTERS,
    RATE_CHANGE_THAT_MATTERS,
    SIGNIFICANT,
    TOO_FEW_CASES,
)
from informe.metrics.comparisons import holm
from informe.metrics.intervals import Estimate, difference, p_of_zero
from informe.metrics.stability import p_of_psi
from informe.report.outline.lineup import MOST_FEATURED, names
from informe.results import Results
from informe.results.audit import Change, Drift, Followed, Milestone
from informe.results.baselines import SHARES, comparable_baselines, followed_figures
from informe.results.data import months_in
from informe.results.models import ModelResult

# "last" is the latest report that had the figure, where the previous one did not.
Against = Literal["previous", "last", "first"]
# The most that could be tested in every model.
Scope = Literal["errors", "auc", "scores", "nothing"]

MOST_MILESTONES = 12  # reports in the history table, besides the first
MOST_CHANGES = 12  # listed after the headline
LEAST_CHARTED = 3  # periods that it takes to show a trend
_NEUTRAL_FIGURES = ("prevalence", "psi", *SHARES)
_FAULTS_OF_THE_MODEL = ("auc", "observed_expected")


@dataclass(frozen=True)
class Movement:
    """One figure of a model, or of one of its groups, in an earlier report and in this one."""

    model: str
    figure: str
    before: float  # 0 for the PSI, which is itself a distance
    now: float
    against: Against
    since: Milestone
    p: float  # not corrected for multiple tests
    group: str | None = None

    @property
    def is_higher(self) -> bool:
        """Whether the figure has risen."""
        return self.now > self.before

    @property
    def exceeds_forecast(self) -> bool:
        """Whether this is an observed/expected ratio that is now above 1."""
        return self.figure == "observed_expected" and self.now > 1

    @property
    def gravity(self) -> float:
        """The size of the change, as a multiple of the smallest change that matters."""
        size = abs(self.now - self.before)
        if self.figure == "auc":
            return size / AUC_FALL_THAT_MATTERS
        if self.figure == "psi":
            return size / PSI_THAT_MATTERS
        if self.figure == "cost_per_case":
            return size / abs(self.before) / COST_CHANGE_THAT_MATTERS if self.before else math.inf
        factor = fold_change(self.now, self.before)
        if self.figure == "observed_expected":
            return (factor - 1) / MISCALIBRATION_THAT_MATTERS
        # Where a rate is already high, what can move by a quarter is its complement.
        return (max(factor, fold_change(1 - self.now, 1 - self.before)) - 1) / RATE_CHANGE_THAT_MATTERS

    @property
    def matters(self) -> bool:
        """Whether the change reaches the bound of its figure, such as `PSI_THAT_MATTERS`."""
        return self.gravity >= 1

    @property
    def is_improvement(self) -> bool:
        """Whether the model has improved. A neutral figure, such as the prevalence, never improves."""
        if self.figure == "observed_expected":
            off = fold_change(self.now, 1)
            overshoots = (self.now > 1) != (self.before > 1) and off >= 1 + MISCALIBRATION_THAT_MATTERS
            return off < fold_change(self.before, 1) and not overshoots
        return self.figure not in _NEUTRAL_FIGURES and self.is_higher == (self.figure == "auc")

    @property
    def is_alarm(self) -> bool:
        """Whether the change matters and is not an improvement."""
        return self.matters and not self.is_improvement


@dataclass(frozen=True)
class AuditedModel:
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


@dataclass(frozen=True)
class AuditSection:
    """How this report compares with the earlier ones of its chain."""

    previous: Milestone
    main: AuditedModel
    rest: tuple[AuditedModel, ...]
    changes: tuple[Movement, ...]  # the gravest first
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
        return self.same_cases_as is not None or any(each.is_alarm for each in self.changes)

    @property
    def other_alarms(self) -> int:
        """The number of alarms besides the headline."""
        return sum(each.is_alarm for each in self.changes[1:])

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
    significant = _significant(tested)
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
        last_with_outcomes=with_outcomes[-1] if previous.lacks_outcomes and with_outcomes else None,
        is_out_of_order=_is_out_of_order(previous, results.milestone()),
        has_other_threshold=not earlier.rule and earlier.threshold not in (None, model.threshold),
        has_other_rule=not is_inherited and bool(earlier.rule or model.compound_rule),
        keeps_rule=is_inherited and earlier.rule is not None,
        has_other_prices=had_cost and "cost_per_case" not in drift.changes,
        new_models=names(each for each in results.models if not each.drift),
        gone_models=tuple(m.name for m in results.previous.models if m.name not in names(results.models)),
        same_cases_as=results.previous.with_cases(results.data.fingerprint),
        series=(*results.history, results.milestone()),
    )


def _is_out_of_order(previous: Milestone, this: Milestone) -> bool:
    """Tell whether this report's period ends no later than the previous one's."""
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


def significant_changes(results: Results) -> tuple[Movement, ...]:
    """Return the significant changes since earlier reports, the gravest first."""
    return _significant(movements(results))


def _significant(tested: tuple[Movement, ...]) -> tuple[Movement, ...]:
    """Keep the movements that are significant after Holm's correction over all of them, gravest first.

    Each figure is kept once, against the report that shows it worst.
    """
    adjusted = holm([each.p for each in tested])
    significant = [
        each for each, p in zip(tested, adjusted, strict=True) if p is not None and p < SIGNIFICANT
    ]
    worst: dict[tuple[str | None, ...], Movement] = {}
    for each in sorted(significant, key=_priority):
        worst.setdefault((each.model, each.figure, each.group), each)
    return tuple(worst.values())


def movements(results: Results) -> tuple[Movement, ...]:
    """Test every figure that an earlier report also has. Cases that were already judged allow no test."""
    if "same_data" in results.doubts:
        return ()
    audited = [model for model in results.models if model.drift]
    tested = [
        each
        for model in audited
        for each in (*_figure_movements(model, results), *_psi_movements(model, results))
    ]
    # The prevalence is the data's, and is tested once.
    return tuple(each for each in tested if each.figure != "prevalence" or each.model == audited[0].name)


def fold_change(a: float, b: float) -> float:
    """Divide the larger of two figures by the smaller. The result is infinite if only one is zero."""
    if a == b:
        return 1.0
    return max(a, b) / min(a, b) if min(a, b) > 0 else math.inf


def _priority(change: Movement) -> tuple[bool, bool, bool, bool, float]:
    """Return a sort key: alarms first, a model's faults before their effects, and recent before old."""
    is_a_cause = change.figure in _FAULTS_OF_THE_MODEL or change.group is not None
    return not change.is_alarm, not change.matters, not is_a_cause, change.against == "first", -change.gravity


def _figure_movements(model: ModelResult, results: Results) -> Iterator[Movement]:
    """Compare each figure with its value in the first and in the latest comparable report."""
    earlier: dict[tuple[str | None, ...], list[tuple[int, Followed]]] = {}
    for baseline in comparable_baselines(model, results):
        for each in baseline.figures:
            earlier.setdefault(each.key, []).append((baseline.report, each))
    for now in followed_figures(model, results):
        if not (known := earlier.get(now.key)):
            continue
        for report, before in dict([known[0], known[-1]]).items():
            against: Against = "last" if report == known[-1][0] else "first"
            yield Movement(
                model=model.name,
                figure=now.figure,
                before=before.estimate.value or 0.0,
                now=now.estimate.value or 0.0,
                against="previous" if report == len(results.history) - 1 else against,
                since=results.history[report],
                p=_p_of_group(model, before, now) if now.gap else _p_of_change(before, now),
                group=now.group,
            )


def _p_of_change(before: Followed, now: Followed) -> float:
    """Return the p-value of the difference. Observed/expected ratios are compared on the log scale."""
    ends = (now.tested, before.tested)
    if now.figure == "observed_expected" and all(each.is_above(0) for each in ends):
        ends = (_logarithm(now.tested), _logarithm(before.tested))
    return p_of_zero(difference(*ends))


def _logarithm(ratio: Estimate) -> Estimate:
    return Estimate(*(math.log(each or 1) for each in (ratio.value, ratio.low, ratio.high)))


def _p_of_group(model: ModelResult, before: Followed, now: Followed) -> float:
    """Return the p-value that a group newly fails.

    It is 1 unless the group stands out for the worse and both its rate and its gap have grown.
    """
    part = next(each for each in model.groups if (each.column, each.name) == (now.column, now.group))
    gap, old_gap = now.tested.value or 0, before.tested.value or 0
    has_grown = gap > max(old_gap, 0) and (now.estimate.value or 0) > (before.estimate.value or 0)
    return _p_of_change(before, now) if has_grown and now.figure in part.stands_out else 1.0


def _psi_movements(model: ModelResult, results: Results) -> Iterator[Movement]:
    """Test the PSI of the scores against the first and the previous report, given enough cases."""
    assert model.drift is not None
    drift, first, previous = model.drift, model.drift.earlier.origin.report, results.history[-1]
    if model.scored.effective_cases < TOO_FEW_CASES:
        return
    if drift.earlier.origin.scored.effective_cases >= TOO_FEW_CASES:
        psi = drift.psi.value or 0.0
        p = p_of_psi(psi, drift.psi_typical or 0.0, drift.psi_bins or len(drift.shares))
        against: Against = "previous" if first == len(results.history) - 1 else "first"
        yield Movement(model.name, "psi", 0.0, psi, against, results.history[first], p)
    if recent := drift.psi_since_previous:
        yield Movement(model.name, "psi", 0.0, recent.value, "previous", previous, recent.p)
