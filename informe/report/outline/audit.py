"""The audit's headline, and what its section says of each model."""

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
from informe.results.baselines import SHARES, comparable, first_report, followed
from informe.results.data import months_in
from informe.results.models import ModelResult

# MERGED: What has changed since the last report and since the first: beyond chance, and enough to act on.

# "last" is the latest report that had the figure, where the previous one did not.
Against = Literal["previous", "last", "first"]

_NO_BETTER_WAY = ("prevalence", "psi", *SHARES)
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
    p: float  # before any correction
    group: str | None = None

    @property
    def is_higher(self) -> bool:
        return self.now > self.before

    @property
    def exceeds_forecast(self) -> bool:
        return self.figure == "observed_expected" and self.now > 1

    @property
    def gravity(self) -> float:
        """How many times over it reaches the least change that matters."""
        size = abs(self.now - self.before)
        if self.figure == "auc":
            return size / AUC_FALL_THAT_MATTERS
        if self.figure == "psi":
            return size / PSI_THAT_MATTERS
        if self.figure == "cost_per_case":
            return size / abs(self.before) / COST_CHANGE_THAT_MATTERS if self.before else math.inf
        factor = times(self.now, self.before)
        if self.figure == "observed_expected":
            return (factor - 1) / MISCALIBRATION_THAT_MATTERS
        # Where a rate is already high, what can move by a quarter is its complement.
        return (max(factor, times(1 - self.now, 1 - self.before)) - 1) / RATE_CHANGE_THAT_MATTERS

    @property
    def matters(self) -> bool:
        return self.gravity >= 1

    @property
    def is_for_the_better(self) -> bool:
        if self.figure == "observed_expected":
            off = times(self.now, 1)
            overshoots = (self.now > 1) != (self.before > 1) and off >= 1 + MISCALIBRATION_THAT_MATTERS
            return off < times(self.before, 1) and not overshoots
        return self.figure not in _NO_BETTER_WAY and self.is_higher == (self.figure == "auc")

    @property
    def is_alarm(self) -> bool:
        return self.matters and not self.is_for_the_better


def changes(results: Results) -> tuple[Movement, ...]:
    return beyond_chance(movements(results))


def beyond_chance(made: tuple[Movement, ...]) -> tuple[Movement, ...]:
    """Those that chance does not explain, after Holm's correction over every test. The gravest first.

    Each figure is there once, against the report that shows it worst.
    """
    adjusted = holm([each.p for each in made])
    real = [each for each, p in zip(made, adjusted, strict=True) if p is not None and p < SIGNIFICANT]
    found: dict[tuple[str | None, ...], Movement] = {}
    for each in sorted(real, key=_rank):
        found.setdefault((each.model, each.figure, each.group), each)
    return tuple(found.values())


def movements(results: Results) -> tuple[Movement, ...]:
    """Every test that the report allows. The same cases twice allow none."""
    if "same_data" in results.doubts:
        return ()
    audited = [model for model in results.models if model.drift]
    found = [
        each for model in audited for each in (*_of_figures(model, results), *_of_scores(model, results))
    ]
    # The prevalence is the data's, and is tested once.
    return tuple(each for each in found if each.figure != "prevalence" or each.model == audited[0].name)


def times(a: float, b: float) -> float:
    """The larger over the smaller."""
    if a == b:
        return 1.0
    return max(a, b) / min(a, b) if min(a, b) > 0 else math.inf


def _rank(change: Movement) -> tuple[bool, bool, bool, bool, float]:
    """Alarms first. A fault of the model goes before the errors and costs it brings, and news before old."""
    is_a_cause = change.figure in _FAULTS_OF_THE_MODEL or change.group is not None
    return not change.is_alarm, not change.matters, not is_a_cause, change.against == "first", -change.gravity


def _of_figures(model: ModelResult, results: Results) -> Iterator[Movement]:
    earlier: dict[tuple[str | None, ...], list[tuple[int, Followed]]] = {}
    for baseline in comparable(model, results):
        for each in baseline.figures:
            earlier.setdefault(each.key, []).append((baseline.report, each))
    for now in followed(model, results):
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
                p=_p_of_group(model, before, now) if now.gap else _p(before, now),
                group=now.group,
            )


def _p(before: Followed, now: Followed) -> float:
    ends = (now.tested, before.tested)
    if now.figure == "observed_expected" and all(each.is_above(0) for each in ends):
        ends = (_logarithm(now.tested), _logarithm(before.tested))
    return p_of_zero(difference(*ends))


def _logarithm(ratio: Estimate) -> Estimate:
    return Estimate(*(math.log(each or 1) for each in (ratio.value, ratio.low, ratio.high)))


def _p_of_group(model: ModelResult, before: Followed, now: Followed) -> float:
    """A group newly fails if it stands out for the worse, and both its rate and its gap have grown."""
    part = next(each for each in model.groups if (each.column, each.name) == (now.column, now.group))
    gap, old_gap = now.tested.value or 0, before.tested.value or 0
    has_grown = gap > max(old_gap, 0) and (now.estimate.value or 0) > (before.estimate.value or 0)
    return _p(before, now) if has_grown and now.figure in part.stands_out else 1.0


def _of_scores(model: ModelResult, results: Results) -> Iterator[Movement]:
    assert model.drift is not None
    drift, first, previous = model.drift, first_report(model, results), results.history[-1]
    if model.scored.effective_cases < TOO_FEW_CASES:
        return
    if drift.earlier.origin.scored.effective_cases >= TOO_FEW_CASES:
        psi = drift.psi.value or 0.0
        p = p_of_psi(psi, drift.psi_typical or 0.0, len(drift.shares))
        against: Against = "previous" if first == len(results.history) - 1 else "first"
        yield Movement(model.name, "psi", 0.0, psi, against, results.history[first], p)
    if recent := drift.psi_since_previous:
        yield Movement(model.name, "psi", 0.0, recent.value, "previous", previous, recent.p)


MOST_MILESTONES = 12  # in the table, besides the first
MOST_CHANGES = 12
LEAST_CHARTED = 3

Scope = Literal["errors", "auc", "scores", "nothing"]


@dataclass(frozen=True)
class Audited:
    """A model that the previous report had too."""

    model: ModelResult
    drift: Drift
    changes: tuple[Movement, ...]
    tested: frozenset[str]  # figures of all its cases

    def has_moved(self, figure: str) -> bool:
        """Enough to act on, since the report that its table shows beside this one."""
        recent = (each for each in self.changes if each.against != "first" and each.group is None)
        return any(each.figure == figure and each.matters for each in recent)

    @property
    def has_shifted(self) -> bool:
        return any(each.figure == "psi" and each.matters for each in self.changes)

    @property
    def has_errors_tested(self) -> bool:
        return not self.tested.isdisjoint(("fnr", "error_rate"))

    @property
    def has_auc(self) -> bool:
        return self.model.auc.value is not None or self.drift.earlier.auc.value is not None

    @property
    def flagged(self) -> Change | None:
        """The share flagged, if both reports have it."""
        return self._measured("flagged")

    @property
    def reviewed(self) -> Change | None:
        """The same, of the share sent to review."""
        return self._measured("review_share")

    def _measured(self, figure: str) -> Change | None:
        change = self.drift.changes.get(figure)
        return change if change and change.change.value is not None else None


@dataclass(frozen=True)
class Audit:
    previous: Milestone
    main: Audited
    rest: tuple[Audited, ...]
    changes: tuple[Movement, ...]  # the gravest first
    last_with_outcomes: Milestone | None  # where the previous report had none
    is_out_of_order: bool  # its period is not later than the previous report's
    has_other_threshold: bool
    has_other_rule: bool  # than the earlier one, where either is more than a threshold
    keeps_rule: bool  # the earlier one, which is more than a threshold
    has_other_prices: bool  # so the costs are not compared
    new_models: tuple[str, ...]
    gone_models: tuple[str, ...]
    same_cases_as: Milestone | None
    series: tuple[Milestone, ...]  # it ends with this report

    @property
    def models(self) -> tuple[Audited, ...]:
        return (self.main, *self.rest)

    @property
    def detailed(self) -> tuple[Audited, ...]:
        return self.models[:MOST_FEATURED]

    @property
    def has_shifted(self) -> bool:
        return any(each.has_shifted for each in self.models)

    @property
    def headline(self) -> Movement | None:
        return next((each for each in self.changes if each.matters), None)

    @property
    def is_alarm(self) -> bool:
        return self.same_cases_as is not None or any(each.is_alarm for each in self.changes)

    @property
    def other_alarms(self) -> int:
        return sum(each.is_alarm for each in self.changes[1:])

    @property
    def listed(self) -> tuple[Movement, ...]:
        """After the headline."""
        return tuple(each for each in self.changes if each is not self.headline)[:MOST_CHANGES]

    @property
    def unlisted(self) -> int:
        return len(self.changes) - len(self.listed) - (self.headline is not None)

    @property
    def scope(self) -> Scope:
        """What could be tested in every model, and so what a lack of changes speaks of."""
        if all(each.has_errors_tested for each in self.models):
            return "errors"
        if all("auc" in each.tested for each in self.models):
            return "auc"
        return "scores" if all("psi" in each.tested for each in self.models) else "nothing"

    @property
    def history(self) -> tuple[Milestone, ...]:
        """The reports that the table has room for."""
        first, *later = self.series
        return (first, *later[-MOST_MILESTONES:])

    @property
    def is_history_cut(self) -> bool:
        return len(self.history) < len(self.series)

    @property
    def charted(self) -> tuple[Milestone, ...]:
        """The first model's reports with a period and an AUC, if they are enough to show a trend."""
        own = (each for each in self.series if each.model == self.main.model.name)
        found = tuple(each for each in own if each.period and each.auc.value is not None)
        return found if len({each.period for each in found}) >= LEAST_CHARTED else ()

    @property
    def has_periods(self) -> bool:
        return any(each.period for each in self.history)


def audit(results: Results) -> Audit | None:
    if results.previous is None or not any(model.drift for model in results.models):
        return None
    made = movements(results)
    found = beyond_chance(made)
    models = [_audited(model, model.drift, made, found) for model in results.models if model.drift]
    model, drift = models[0].model, models[0].drift
    earlier, previous = drift.earlier, results.history[-1]
    with_outcomes = [past for past in results.history if not past.lacks_outcomes]
    had_cost = model.cost_per_case is not None and "cost_per_case" in earlier.rates
    is_inherited = model.threshold_source == "previous"
    return Audit(
        previous=previous,
        main=models[0],
        rest=tuple(models[1:]),
        changes=found,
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
    if previous.period is None or this.period is None:
        return False
    if previous.period == this.period and previous.lacks_outcomes and not this.lacks_outcomes:
        return False  # its outcomes have arrived
    return months_in(this.period).stop <= months_in(previous.period).stop


def _audited(
    model: ModelResult, drift: Drift, made: tuple[Movement, ...], found: tuple[Movement, ...]
) -> Audited:
    own = tuple(each for each in found if each.model == model.name)
    tested = frozenset(each.figure for each in made if each.model == model.name and each.group is None)
    return Audited(model, drift, own, tested)
