"""A probability model's calibration, and whether it is off by enough to say so."""

import math

import numpy as np

from informe.analysis.curves import points
from informe.analysis.grades import graded
from informe.arrays import Floats, Ints
from informe.cases import BinaryCases, Classifier, Grouping, MulticlassCases, Scorer
from informe.metrics.bounds import MISCALIBRATION_THAT_MATTERS, SIGNIFICANT, TOO_FEW_CASES
from informe.metrics.calibration import Forecasts
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.intervals import Estimate, Z
from informe.metrics.multiclass import brier, log_loss
from informe.metrics.roc import spaced_cuts
from informe.metrics.tally import Tally
from informe.results.grades import Grade
from informe.results.models import Calibration, CalibrationBin, ClassCalibration, Points

BINS = 10
BEYOND_CHANCE = 2.576  # standard errors: 1 % each, since three things are tested
MATTERS = math.log(1 + MISCALIBRATION_THAT_MATTERS)


def calibration_of(forecasts: Forecasts) -> Calibration:
    intercept, slope = forecasts.intercept_and_slope()
    ratio, z = forecasts.observed_expected(), forecasts.spiegelhalter_z()
    cuts = _bin_cuts(forecasts.tally)
    low, high = math.exp(-MATTERS), math.exp(MATTERS)
    is_miscalibrated = (
        _is_off(intercept, 0, -MATTERS, MATTERS)
        or _is_off(slope, 1, low, high)
        or (intercept.value is None and _is_off(ratio, 1, low, high))
        or (abs(z.value or 0) > BEYOND_CHANCE and _bins_are_far(forecasts, cuts))
    )
    return Calibration(
        brier=forecasts.brier(),
        log_loss=forecasts.log_loss(),
        observed_expected=ratio,
        intercept=intercept,
        slope=slope,
        spiegelhalter_z=z,
        obstacle=forecasts.obstacle(),
        is_miscalibrated=is_miscalibrated,
        bins=_bins(forecasts, cuts),
        isotonic=_isotonic(forecasts),
    )


def _bin_cuts(tally: Tally) -> Ints:
    """A bin for every five effective cases of the rarer class, and at least three."""
    rarer = int(min(tally.sizes))
    return spaced_cuts(tally, min(BINS, max(3, rarer // 5)) + 1)


def _bins(forecasts: Forecasts, cuts: Ints) -> tuple[CalibrationBin, ...]:
    table, bins = forecasts.tally.crosstab(cuts), np.arange(len(cuts) - 1)
    return tuple(
        CalibrationBin(
            predicted=mean, observed=_observed(table.share(FIRST_ROW, bins == k).estimate, forecasts)
        )
        for k, mean in enumerate(forecasts.mean_forecasts(cuts))
    )


def _bins_are_far(forecasts: Forecasts, cuts: Ints) -> bool:
    """The mean gap between forecast and outcome, against the share of the rarer class."""
    shares, observed = forecasts.in_bins(cuts)
    rarer = min(shares @ observed, 1 - shares @ observed)
    return bool(shares @ np.abs(observed - forecasts.mean_forecasts(cuts)) > MATTERS * rarer)


def _isotonic(forecasts: Forecasts) -> Points:
    """The isotonic fit is the hull: each side pools the scores between two corners."""
    corners = forecasts.tally.hull
    ends = forecasts.tally.scores[np.column_stack((corners[:-1], corners[1:] - 1)).ravel()]
    _, observed = forecasts.in_bins(corners)
    return points(ends, np.repeat(observed, 2))


def _is_off(found: Estimate, ideal: float, low: float, high: float) -> bool:
    if found.value is None or found.low is None or found.high is None:
        return False
    error = (found.high - found.value if found.value < ideal else found.value - found.low) / Z
    return abs(found.value - ideal) > BEYOND_CHANCE * error and not low <= found.value <= high


def _observed(share: Estimate, forecasts: Forecasts) -> Estimate:
    """Wilson's interval, with its odds moved to the prevalence."""
    positive, negative = forecasts.weights
    bounds = (share.value or 0, share.low or 0, share.high or 0)
    return Estimate(*(positive * p / (positive * p + negative * (1 - p)) for p in bounds))


# MERGED: Whether the probabilities of several classes come true.

LOSSES = {"brier": brier, "log_loss": log_loss}
ROUNDING = 0.005  # of each probability, if it was written with two decimals
MOST_ROUNDING = 0.05  # of their sum


def class_calibration(model: Classifier, cases: MulticlassCases) -> ClassCalibration | None:
    """None for labels, and for numbers that do not add up to 1: inflated, they would lose less."""
    probabilities = model.probabilities
    if probabilities is None or not _are_shares(probabilities):
        return None
    likeliest = _likeliest(probabilities, cases)
    confidence, masses = likeliest.models[0].scores, cases.sampling.masses
    (whole,) = graded(likeliest, _bins_2(confidence, 1, masses))
    count = int(np.clip(cases.sampling.effective_size() // TOO_FEW_CASES, 1, BINS))
    bins = graded(likeliest, _bins_2(confidence, count, masses))
    return ClassCalibration(
        brier=brier(cases.classes, probabilities, cases.sampling),
        log_loss=log_loss(cases.classes, probabilities, cases.sampling),
        confidence=whole.forecast,
        hits=whole.observed,
        observed_expected=whole.observed.rescaled(1 / whole.forecast),
        is_miscalibrated=_is_off_2(whole, bins),
        bins=[CalibrationBin(predicted=each.forecast, observed=each.observed) for each in bins],
    )


def cautious_loss(key: str, model: Classifier, cases: MulticlassCases) -> Estimate:
    """One of LOSSES, for a criterion."""
    if model.probabilities is None or not _are_shares(model.probabilities):
        return Estimate()
    return LOSSES[key](cases.classes, model.probabilities, cases.sampling, cautious=True)


def _are_shares(probabilities: Floats) -> bool:
    slack = min(ROUNDING * probabilities.shape[1], MOST_ROUNDING) + 1e-9
    is_in_range = probabilities.min() >= 0 and probabilities.max() <= 1
    return bool(is_in_range and np.abs(probabilities.sum(axis=1) - 1).max() <= slack)


def _likeliest(probabilities: Floats, cases: MulticlassCases) -> BinaryCases:
    """A problem of two classes: whether the likeliest class is the real one, with its probability."""
    return BinaryCases(
        positive=probabilities.argmax(axis=1) == cases.classes,
        models=(Scorer("", "probability", probabilities.max(axis=1)),),
        counts=cases.counts,
        weights=cases.weights,
        subjects=cases.subjects,
    )


def _bins_2(confidence: Floats, count: int, masses: Floats | Ints | None) -> Grouping:
    """Of about as many cases each. Equal probabilities stay together."""
    shares = np.arange(1, count) / count
    edges = np.quantile(confidence, shares, weights=masses, method="inverted_cdf")
    return Grouping("", tuple(map(str, range(count))), np.searchsorted(edges, confidence))


def _is_off_2(whole: Grade, bins: list[Grade]) -> bool:
    """By more than chance, on the whole or in a bin; and by a large share of the rarer of hits and errors."""
    hits = whole.observed.value or 0
    mean_gap = sum(each.share * abs((each.observed.value or 0) - each.forecast) for each in bins)
    # Each of the two tests gets half of the level.
    least_p = min(whole.jeffreys_p, len(bins) * min(each.jeffreys_p for each in bins))
    return least_p < SIGNIFICANT / 2 and mean_gap > MATTERS * min(hits, 1 - hits)
