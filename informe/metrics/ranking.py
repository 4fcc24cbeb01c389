"""How well a score puts the positives first. `weights` bring the classes to another prevalence."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from informe.arrays import Flags, Floats, Ints, Mass, Masses, dot
from informe.metrics.bounds import PARTIAL_AUC_FPR
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.intervals import (
    TAIL,
    Estimate,
    IntervalKind,
    log_wald,
    logit_wald,
    wald,
    widest,
    wilson_bounds,
)
from informe.metrics.means import moments
from informe.metrics.tally import Tally
from informe.records import Record

BAND_STEP = 5  # cuts of the ROC band between two at which the unit is computed

Weights = tuple[float, float]  # of a positive and of a negative


def ks(tally: Tally, interval: IntervalKind = "ordinary") -> Estimate:
    """Return the Kolmogorov-Smirnov distance between the two classes' scores.

    Its only interval is the cautious one: Kolmogorov's band, which holds at every cut, the best included.
    """
    tally = tally.simplified
    value = float(np.abs(tally.tp / tally.positives - tally.fp / tally.negatives).max())
    if interval == "ordinary":
        return Estimate(value)
    margin = math.sqrt(math.log(2 / TAIL) / 2 * sum(1 / size for size in tally.sizes))
    return Estimate(value, max(0.0, value - margin), min(1.0, value + margin))


def partial_auc(tally: Tally, interval: IntervalKind = "ordinary") -> Estimate:
    """Return the raw area under the ROC curve up to PARTIAL_AUC_FPR. It has only a cautious interval."""
    tally, end = tally.simplified, PARTIAL_AUC_FPR * tally.negatives
    past = int(np.searchsorted(tally.fp, end, side="right"))
    height = np.interp(end, tally.fp[past - 1 : past + 1], tally.tp[past - 1 : past + 1])
    area = np.trapezoid(np.append(tally.tp[:past], height), np.append(tally.fp[:past], end))
    estimate = Estimate(float(area / tally.positives / tally.negatives))
    if interval == "ordinary":
        return estimate
    return widest(estimate, _with_extreme_cases(_mean_sensitivity, tally).rescaled(PARTIAL_AUC_FPR))


def precision(tally: Tally, cuts: Ints, weights: Weights) -> Floats:
    """Return the positive predictive value at each of these cuts, which must flag somebody."""
    hits = weights[0] * tally.tp[cuts]
    return np.asarray(hits / (hits + weights[1] * tally.fp[cuts]))


def average_precision(
    tally: Tally, weights: Weights, is_prevalence_given: bool, interval: IntervalKind = "ordinary"
) -> Estimate:
    """Estimate the average precision, with Boyd's interval widened where the negatives' variance matters.

    Boyd's leaves that variance out, though it dominates where each negative stands for many. So a design
    adds the delta method's interval, and the cautious kind adds that one with extreme cases.
    """
    if tally.is_simple and interval == "ordinary":
        return boyd_average_precision(tally, weights, tally.units[0])
    tally = tally.merged(tally.beside_positives())
    linearise = partial(
        _linearised_average_precision, weights=weights, is_prevalence_given=is_prevalence_given
    )
    if interval == "cautious":
        ordinary = average_precision(tally, weights, is_prevalence_given)
        return widest(ordinary, _with_extreme_cases(linearise, tally))
    linearised = linearise(_Levels.of(tally))
    unit = linearised.unit(tally)
    boyd = boyd_average_precision(tally, weights, unit)
    return (
        boyd
        if boyd.low is None
        else widest(boyd, _share_interval(linearised.value, linearised.variance * unit))
    )


def boyd_average_precision(tally: Tally, weights: Weights, unit: Mass = 1) -> Estimate:
    """Return the average precision with Boyd, Eng and Page's (2013) interval. A positive weighs `unit`."""
    cuts = np.flatnonzero(tally.tp[1:] != tally.tp[:-1]) + 1
    steps = tally.tp[cuts] - tally.tp[cuts - 1]
    area = float(np.sum(steps * precision(tally, cuts, weights)) / tally.positives)
    if area >= 1 - tally.rounding:
        return Estimate(1.0)
    odds = log_wald(area / (1 - area), min(unit / (tally.positives * area * (1 - area)), 1e4))
    return Estimate(area, *(bound / (1 + bound) for bound in (odds.low or 0, odds.high or math.inf)))


def share_flagged(tally: Tally, cuts: Ints, weights: Weights) -> Floats:
    """Return the share of all the cases that each of these cuts flags."""
    return (weights[0] * tally.tp[cuts] + weights[1] * tally.fp[cuts]) / (tally.positives + tally.negatives)


def gain(tally: Tally, reviewed: Floats, weights: Weights) -> Floats:
    """Return the share of the positives found in each top share of the cases, taking ties at random."""
    return (
        np.interp(reviewed, share_flagged(tally, tally.bends, weights), tally.simplified.tp) / tally.positives
    )


def roc_band(tally: Tally, cuts: Ints) -> tuple[Floats, Floats]:
    """Return the ROC band's lower and upper edges: rows of (FPR, TPR) at the Wilson intervals' corners."""
    # A unit changes slowly along the curve, so it is found at a few cuts and interpolated.
    anchors = np.union1d(cuts[::BAND_STEP], cuts[-1:])
    table, stretches = tally.crosstab(anchors), np.arange(len(anchors) - 1)

    def bounds(side: Flags, flagged: Masses) -> Floats:
        trials = [table.share(stretches < k, side).trials for k in range(len(anchors))]
        units = np.interp(cuts, anchors, flagged[-1] / np.array(trials))
        return np.array(
            [wilson_bounds(*each) for each in zip(flagged[cuts] / units, flagged[-1] / units, strict=True)]
        )

    tpr, fpr = bounds(FIRST_ROW, tally.tp), bounds(~FIRST_ROW, tally.fp)
    return np.column_stack((fpr[:, 1], tpr[:, 0])), np.column_stack((fpr[:, 0], tpr[:, 1]))


class _Levels(Record, eq=False):
    """The cases of each class at each score, from the highest down."""

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, tally: Tally) -> "_Levels":
        return cls(np.diff(tally.tp).astype(np.float64), np.diff(tally.fp).astype(np.float64))

    def with_cases_added(self, top: tuple[float, float], bottom: tuple[float, float]) -> "_Levels":
        """Add so many positives and negatives above all the scores, and so many below them."""
        return _Levels(
            np.concatenate(([top[0]], self.positives, [bottom[0]])),
            np.concatenate(([top[1]], self.negatives, [bottom[1]])),
        )


class _Linearised(Record, eq=False):
    """A figure, with its variance and the influence of a case of each class at each score."""

    value: float
    variance: float  # if the masses were counts
    by_positive: Floats
    by_negative: Floats

    def unit(self, tally: Tally, levels: slice = slice(None)) -> Mass:
        return tally.unit(
            tally.at_scores(self.by_positive[levels]), tally.at_scores(self.by_negative[levels])
        )


def _with_extreme_cases(figure: Callable[[_Levels], _Linearised], tally: Tally) -> Estimate:
    """Bound a figure as if each class had one more effective case, ranked worst or ranked best."""
    levels, (positive, negative) = _Levels.of(tally), tally.units

    def estimate(padded: _Levels) -> Estimate:
        linearised, ends = figure(padded), [0, -1]
        unit = linearised.unit(tally, slice(1, -1))
        added = np.append(padded.positives[ends], padded.negatives[ends])
        influence = np.append(linearised.by_positive[ends], linearised.by_negative[ends])
        # An added case is its own unit.
        return _share_interval(
            linearised.value, linearised.variance * unit + float(added * (added - unit) @ influence**2)
        )

    worst = estimate(levels.with_cases_added(top=(0, negative), bottom=(positive, 0)))
    best = estimate(levels.with_cases_added(top=(positive, 0), bottom=(0, negative)))
    return Estimate(None, worst.low, 1.0 if best.high is None else best.high)


def _mean_sensitivity(levels: _Levels) -> _Linearised:
    """Linearise the mean sensitivity up to PARTIAL_AUC_FPR by its placements (Dodd and Pepe, 2003)."""
    m, n, end = levels.positives.sum(), levels.negatives.sum(), PARTIAL_AUC_FPR
    fpr, tpr = np.append(0, levels.negatives.cumsum()) / n, np.append(0, levels.positives.cumsum()) / m
    # The part of each side of the curve that comes before the end.
    inside = np.divide(end - fpr[:-1], np.diff(fpr), out=1.0 * (fpr[:-1] < end), where=levels.negatives > 0)
    inside = inside.clip(0, 1)
    height = float(inside @ np.diff(tpr))
    v10 = inside * (end - fpr[:-1] - inside * np.diff(fpr) / 2)
    v01 = inside * (height - tpr[:-1] - inside * np.diff(tpr) / 2)
    positives, negatives = moments(v10 / end, levels.positives), moments(v01 / end, levels.negatives)
    variance = float(positives.squares / m**2 + negatives.squares / n**2)
    return _Linearised(
        positives.mean, variance, (v10 / end - positives.mean) / m, (v01 / end - negatives.mean) / n
    )


def _linearised_average_precision(
    levels: _Levels, weights: Weights, is_prevalence_given: bool
) -> _Linearised:
    """Linearise the average precision, by its derivative for one more case at each score."""
    added = weights[0] * levels.positives
    hits, alarms = added.cumsum(), weights[1] * levels.negatives.cumsum()
    steps, flagged = added / hits[-1], hits + alarms
    area = dot(steps, hits / flagged)

    def from_here_down(terms: Floats) -> Floats:
        return np.asarray((steps * terms / flagged**2)[::-1].cumsum()[::-1])

    by_positive = weights[0] * ((hits / flagged - area) / hits[-1] + from_here_down(alarms))
    by_negative = -weights[1] * from_here_down(hits)
    sides = (moments(by_positive, levels.positives), moments(by_negative, levels.negatives))
    if is_prevalence_given:
        variance = sum(side.squares for side in sides)
        return _Linearised(area, variance, by_positive - sides[0].mean, by_negative - sides[1].mean)
    return _Linearised(area, sum(side.squares_about(0) for side in sides), by_positive, by_negative)


def _share_interval(value: float, variance: float) -> Estimate:
    """Return Wald's interval of a share on the logit scale, or on its own scale if too near 0 or 1."""
    if math.sqrt(variance) < 2 * value * (1 - value):
        return logit_wald(value, variance)
    return wald(min(value, 1.0), variance, floor=0.0, cap=1.0)
