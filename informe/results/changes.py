"""What has changed since earlier reports, as a pure function of the results.

A change is significant if chance does not explain it, and it matters if it is large enough to act on: if
it reaches its bound, one of those named `*_THAT_MATTERS` in metrics/bounds.py.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from informe.metrics.bounds import (
    AUC_FALL_THAT_MATTERS,
    COST_CHANGE_THAT_MATTERS,
    MISCALIBRATION_THAT_MATTERS,
    PSI_THAT_MATTERS,
    RATE_CHANGE_THAT_MATTERS,
    SIGNIFICANT,
    TOO_FEW_CASES,
    UNANSWERED_RISE_THAT_MATTERS,
    VOLUME_FALL_THAT_MATTERS,
)
from informe.metrics.comparisons import holm
from informe.metrics.intervals import Estimate, difference, p_of_zero, proportion
from informe.metrics.stability import p_of_psi
from informe.records import Record
from informe.results import Results
from informe.results.audit import Alarm, Followed, Milestone
from informe.results.baselines import SHARES, comparable_baselines, followed_figures
from informe.results.data import Feed, Period
from informe.results.features import Direction
from informe.results.models import ModelResult
from informe.results.trends import FeatureTrend, trend_of

# "last" is the latest report that had the figure, where the previous one did not. "usual" is the one of
# median volume.
Against = Literal["previous", "last", "first", "usual"]

_NEUTRAL_FIGURES = ("prevalence", "psi", "feature_psi", "volume", *SHARES)
_WATCHED_FIGURES = ("psi", "feature_psi", "volume", "unanswered", *SHARES)  # they need no outcome
_CAUSES = ("volume", "unanswered", "auc", "observed_expected")  # the other figures follow from these


class Movement(Record):
    """One figure of a model, of one of its groups or of an input, in an earlier report and in this one."""

    model: str
    figure: str
    before: float  # 0 for the PSI, which is itself a distance
    now: float
    against: Against
    since: Milestone
    p: float  # not corrected for multiple tests
    group: str | None = None
    column: str | None = None  # of the group, or the input itself
    is_daily: bool = False  # a volume in cases per day
    trend: FeatureTrend | None = None  # of an input
    noise: float = 0  # the part of an input's PSI that chance alone gives

    @property
    def direction(self) -> Direction | None:
        """Which way an input has moved."""
        return self.trend.direction if self.trend else None

    is_return: bool = False  # it undoes an alarm: the figure is again as in the first report

    @property
    def key(self) -> tuple[str | None, ...]:
        """What identifies the figure from one report to the next."""
        return self.model, self.figure, self.column, self.group

    @property
    def earlier_period(self) -> Period | None:
        """The period of the rows on which the earlier report measured this figure."""
        return self.since.watched_period if self.figure in _WATCHED_FIGURES else self.since.outcome_period

    @property
    def is_a_cause(self) -> bool:
        """Whether the overall errors and costs follow from this figure."""
        return self.figure in _CAUSES or self.group is not None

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
        if self.figure in ("psi", "feature_psi"):
            return (size - self.noise) / PSI_THAT_MATTERS
        if self.figure == "cost_per_case":
            return size / abs(self.before) / COST_CHANGE_THAT_MATTERS if self.before else math.inf
        if self.figure == "unanswered":
            return size / UNANSWERED_RISE_THAT_MATTERS
        factor = fold_change(self.now, self.before)
        if self.figure == "volume":
            return factor / VOLUME_FALL_THAT_MATTERS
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
        """Whether the change matters, and is neither an improvement nor a return to normal."""
        return self.matters and not (self.is_improvement or self.is_return)


def significant_changes(results: Results) -> tuple[Movement, ...]:
    """Return the significant changes since earlier reports, the gravest first."""
    return significant_among(movements(results))


def significant_among(tested: tuple[Movement, ...]) -> tuple[Movement, ...]:
    """Keep the movements that are significant after Holm's correction over all of them, gravest first.

    Each figure is kept once, against the report that shows it worst.
    """
    adjusted = holm([each.p for each in tested])
    significant = [
        each for each, p in zip(tested, adjusted, strict=True) if p is not None and p < SIGNIFICANT
    ]
    worst: dict[tuple[str | None, ...], Movement] = {}
    for each in sorted(significant, key=_priority):
        worst.setdefault(each.key, each)
    return tuple(worst.values())


def movements(results: Results) -> tuple[Movement, ...]:
    """Test every figure that an earlier report also has. Cases that were already judged allow no test."""
    audited = [model for model in results.models if model.drift]
    if not audited or "same_data" in results.doubts:
        return ()
    tested = [
        each
        for model in audited
        for each in (*_figure_movements(model, results), *_psi_movements(model, results))
    ]
    # The volume, the inputs and the prevalence are the data's, so they are tested once, with the first model.
    tested += _falls_in_volume(audited[0], results)
    tested += _feature_movements(audited[0], results)
    tested = [each for each in tested if each.figure != "prevalence" or each.model == audited[0].name]
    return _with_returns_marked(tested, results.previous.alarms if results.previous else ())


def _with_returns_marked(tested: Sequence[Movement], alarms: Sequence[Alarm]) -> tuple[Movement, ...]:
    """Mark the changes that undo an earlier shift in the data, or mending a fault would raise an alarm.

    They are those of the shift itself and of the errors that follow from it.
    """
    shifted = {each.model for each in alarms if each.figure in ("prevalence", "psi", *SHARES)}
    returned = {
        each.key
        for each in tested
        if each.against == "first" and not (each.matters or each.is_a_cause) and shifted & {None, each.model}
    }
    return tuple(replace(each, is_return=True) if each.key in returned else each for each in tested)


def fold_change(a: float, b: float) -> float:
    """Divide the larger of two figures by the smaller. The result is infinite if only one is zero."""
    if a == b:
        return 1.0
    return max(a, b) / min(a, b) if min(a, b) > 0 else math.inf


def _priority(change: Movement) -> tuple[float, ...]:
    """Return a sort key: alarms first, the model before its inputs, causes before effects, new before old."""
    is_old = change.against in ("first", "usual")
    kind = (change.figure == "feature_psi", not change.is_a_cause, is_old)
    return not change.is_alarm, not change.matters, *kind, -change.gravity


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
                column=now.column,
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


def _feature_movements(model: ModelResult, results: Results) -> Iterator[Movement]:
    """Test each input against the first report that had it, given enough cases."""
    for feature in results.features:
        if (shift := feature.shift) and shift.report is not None and shift.p is not None:
            yield Movement(
                model=model.name,
                figure="feature_psi",
                before=0.0,
                now=feature.psi.value or 0.0,
                against="previous" if shift.report == len(results.history) - 1 else "first",
                since=results.history[shift.report],
                p=shift.p,
                column=feature.name,
                trend=trend_of(feature),
                noise=shift.typical,
            )


def _falls_in_volume(model: ModelResult, results: Results) -> Iterator[Movement]:
    """Test a fall in the cases received, by day if both reports have dates.

    Volume moves by more than chance for ordinary reasons, so only a fall past its bound is a movement. At a
    steady rate, this report's share of the cases of both is binomial, around its share of their days.
    """
    if (now := results.data.feed) is None:
        return
    for report, against in _volume_references(results.history, now).items():
        if (before := results.history[report].feed) is None:
            continue
        days_before, days_now = (before.days, now.days) if before.days and now.days else (1.0, 1.0)
        if now.cases * days_before * VOLUME_FALL_THAT_MATTERS >= before.cases * days_now:
            continue
        share = proportion(now.cases, now.cases + before.cases)
        yield Movement(
            model=model.name,
            figure="volume",
            before=before.cases / days_before,
            now=now.cases / days_now,
            against=against,
            since=results.history[report],
            p=p_of_zero(share.plus(-days_now / (days_now + days_before))),
            is_daily=bool(before.days and now.days),
        )


def _volume_references(history: Sequence[Milestone], now: Feed) -> dict[int, Against]:
    """Choose the reports that a volume is set against, by their place in the history.

    The one of median volume keeps a lasting fall in view. The first counts only by day, since it is often a
    validation sample of a longer period.
    """
    feeds = {report: past.feed for report, past in enumerate(history) if past.feed}
    daily = {report: feed.cases / feed.days for report, feed in feeds.items() if feed.days and now.days}
    volumes = daily or {report: float(feed.cases) for report, feed in feeds.items()}
    references: dict[int, Against] = {}
    if volumes:
        references[sorted(volumes, key=volumes.__getitem__)[(len(volumes) - 1) // 2]] = "usual"
    if 0 in daily:
        references[0] = "first"
    return references | {len(history) - 1: "previous"}
