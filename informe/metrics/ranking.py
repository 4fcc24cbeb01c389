"""How well a score puts the positives first. `weights` bring the classes to another prevalence."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from informe.arrays import Flags, Floats, Ints, Mass, Masses
from informe.metrics.bounds import PARTIAL_AUC_FPR
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.intervals import TAIL, Estimate, log_wald, logit_wald, wald, widest, wilson_bounds
from informe.metrics.means import moments
from informe.metrics.tally import Tally

Weights = tuple[float, float]

BAND_STEP = 5


def ks(tally: Tally) -> Estimate:
    """The Kolmogorov-Smirnov distance between the two classes' scores."""
    tally = tally.outline
    return Estimate(float(np.abs(tally.tp / tally.positives - tally.fp / tally.negatives).max()))


def partial_auc(tally: Tally) -> Estimate:
    """The raw area under the curve up to the false positive rate PARTIAL_AUC_FPR."""
    tally, end = tally.outline, PARTIAL_AUC_FPR * tally.negatives
    past = int(np.searchsorted(tally.fp, end, side="right"))
    height = np.interp(end, tally.fp[past - 1 : past + 1], tally.tp[past - 1 : past + 1])
    area = np.trapezoid(np.append(tally.tp[:past], height), np.append(tally.fp[:past], end))
    return Estimate(float(area / tally.positives / tally.negatives))


def precision(tally: Tally, cuts: Ints, weights: Weights) -> Floats:
    """At cuts that flag somebody."""
    found = weights[0] * tally.tp[cuts]
    return np.asarray(found / (found + weights[1] * tally.fp[cuts]))


def boyd_average_precision(tally: Tally, weights: Weights, unit: Mass = 1) -> Estimate:
    """The step sum, with the logit interval of Boyd, Eng and Page (2013) for positives of `unit` each."""
    cuts = np.flatnonzero(tally.tp[1:] != tally.tp[:-1]) + 1
    steps = tally.tp[cuts] - tally.tp[cuts - 1]
    area = float(np.sum(steps * precision(tally, cuts, weights)) / tally.positives)
    if area >= 1 - tally.rounding:
        return Estimate(1.0)
    odds = log_wald(area / (1 - area), min(unit / (tally.positives * area * (1 - area)), 1e4))
    return Estimate(area, *(bound / (1 + bound) for bound in (odds.low or 0, odds.high or math.inf)))


def share_flagged(tally: Tally, cuts: Ints, weights: Weights) -> Floats:
    return (weights[0] * tally.tp[cuts] + weights[1] * tally.fp[cuts]) / (tally.positives + tally.negatives)


def gain(tally: Tally, reviewed: Floats, weights: Weights) -> Floats:
    """The share of the positives among these shares of the cases; tied ones are taken at random."""
    return np.interp(reviewed, share_flagged(tally, tally.bends, weights), tally.outline.tp) / tally.positives


def roc_band(tally: Tally, cuts: Ints) -> tuple[Floats, Floats]:
    """The lower and upper edges, as rows of (FPR, TPR): the corners of each cut's Wilson intervals."""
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


# MERGED: Cautious intervals for KS, the partial AUC and the average precision, and the last one's under a design.


@dataclass(frozen=True, eq=False)
class _Levels:
    """The cases of each class at each score, from the highest down."""

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, tally: Tally) -> "_Levels":
        return cls(np.diff(tally.tp).astype(np.float64), np.diff(tally.fp).astype(np.float64))

    def between(self, top: tuple[float, float], bottom: tuple[float, float]) -> "_Levels":
        """With these positives and negatives above all the others, and these below."""
        return _Levels(
            np.concatenate(([top[0]], self.positives, [bottom[0]])),
            np.concatenate(([top[1]], self.negatives, [bottom[1]])),
        )


@dataclass(frozen=True, eq=False)
class _Linearised:
    """A figure, and how far more weight of each class at each score would move it."""

    value: float
    variance: float  # if the masses were counts
    by_positive: Floats
    by_negative: Floats

    def unit(self, tally: Tally, levels: slice = slice(None)) -> Mass:
        return tally.unit(
            tally.at_scores(self.by_positive[levels]), tally.at_scores(self.by_negative[levels])
        )


def average_precision(tally: Tally, weights: Weights, is_prevalence_given: bool) -> Estimate:
    """Under a design a negative may stand for many, so Boyd's interval is widened to the delta method's."""
    if tally.is_simple:
        return boyd_average_precision(tally, weights, tally.units[0])
    tally = tally.merged(tally.beside_positives())
    found = _average_precision(_Levels.of(tally), weights, is_prevalence_given)
    unit = found.unit(tally)
    boyd = boyd_average_precision(tally, weights, unit)
    return boyd if boyd.low is None else widest(boyd, _share(found.value, found.variance * unit))


def cautious_ks(tally: Tally) -> Estimate:
    """Kolmogorov's band holds at every cut at once, and so at the one picked for being the best."""
    value = ks(tally).value or 0.0
    margin = math.sqrt(math.log(2 / TAIL) / 2 * sum(1 / size for size in tally.sizes))
    return Estimate(value, max(0.0, value - margin), min(1.0, value + margin))


def cautious_partial_auc(tally: Tally) -> Estimate:
    mean_sensitivity = _with_extreme_cases(_mean_sensitivity, tally.outline)
    return widest(partial_auc(tally), mean_sensitivity.rescaled(PARTIAL_AUC_FPR))


def cautious_average_precision(tally: Tally, weights: Weights, is_prevalence_given: bool) -> Estimate:
    """Boyd's interval leaves out the negatives' variance, which rules where each stands for many."""
    found = _with_extreme_cases(
        lambda levels: _average_precision(levels, weights, is_prevalence_given),
        tally.merged(tally.beside_positives()),
    )
    return widest(average_precision(tally, weights, is_prevalence_given), found)


def _with_extreme_cases(figure: Callable[[_Levels], _Linearised], tally: Tally) -> Estimate:
    """Each end as if each class had one more effective case, ranked as badly or as well as can be."""
    levels, (positive, negative) = _Levels.of(tally), tally.units

    def estimate(padded: _Levels) -> Estimate:
        found, ends = figure(padded), [0, -1]
        unit = found.unit(tally, slice(1, -1))
        added = np.append(padded.positives[ends], padded.negatives[ends])
        pulls = np.append(found.by_positive[ends], found.by_negative[ends])
        # An added case is its own unit.
        return _share(found.value, found.variance * unit + float(added * (added - unit) @ pulls**2))

    worst = estimate(levels.between(top=(0, negative), bottom=(positive, 0)))
    best = estimate(levels.between(top=(positive, 0), bottom=(0, negative)))
    return Estimate(None, worst.low, 1.0 if best.high is None else best.high)


def _mean_sensitivity(levels: _Levels) -> _Linearised:
    """Up to PARTIAL_AUC_FPR, with the variance of its placements (Dodd and Pepe, 2003)."""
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


def _average_precision(levels: _Levels, weights: Weights, is_prevalence_given: bool) -> _Linearised:
    """With the variance of the delta method, from the derivative for one more case at each score."""
    added = weights[0] * levels.positives
    found, alarms = added.cumsum(), weights[1] * levels.negatives.cumsum()
    steps, flagged = added / found[-1], found + alarms
    area = float(steps @ (found / flagged))

    def from_here_down(terms: Floats) -> Floats:
        return np.asarray((steps * terms / flagged**2)[::-1].cumsum()[::-1])

    by_positive = weights[0] * ((found / flagged - area) / found[-1] + from_here_down(alarms))
    by_negative = -weights[1] * from_here_down(found)
    sides = (moments(by_positive, levels.positives), moments(by_negative, levels.negatives))
    if is_prevalence_given:
        variance = sum(side.squares for side in sides)
        return _Linearised(area, variance, by_positive - sides[0].mean, by_negative - sides[1].mean)
    return _Linearised(area, sum(side.squares_about(0) for side in sides), by_positive, by_negative)


def _share(value: float, variance: float) -> Estimate:
    """On the logit scale, or on its own where it is too near 0 or 1 for the logit to mean anything."""
    if math.sqrt(variance) < 2 * value * (1 - value):
        return logit_wald(value, variance)
    return wald(min(value, 1.0), variance, floor=0.0, cap=1.0)
