"""The calibration of probabilities of two or more classes, and whether it is off by enough to say so."""

import math

import numpy as np

from informe.analysis.curves import rounded_points
from informe.analysis.grades import back_test_grades
from informe.analysis.safe_cuts import SafeCuts
from informe.arrays import Floats, Ints
from informe.cases import BinaryCases, Classifier, Grouping, MulticlassCases, Scorer
from informe.metrics.bounds import MISCALIBRATION_THAT_MATTERS, SIGNIFICANT, TOO_FEW_CASES
from informe.metrics.calibration import Forecasts
from informe.metrics.crosstab import FIRST_ROW
from informe.metrics.intervals import Estimate, IntervalKind, Z
from informe.metrics.multiclass import brier, log_loss
from informe.metrics.roc import spaced_cuts
from informe.metrics.sampling import Sampling
from informe.metrics.spacing import Spacing
from informe.metrics.tally import Tally
from informe.metrics.thresholds import threshold_of
from informe.results.grades import Grade
from informe.results.models import Calibration, CalibrationBin, ClassCalibration, Points

BINS = 10
BEYOND_CHANCE = 2.576  # standard errors: 1 % each, since three things are tested
LOG_MISCALIBRATION = math.log(1 + MISCALIBRATION_THAT_MATTERS)
PROBABILITY_ROUNDING = 0.005  # of each probability, if it was written with two decimals
MOST_ROUNDING = 0.05  # of their sum
LOSSES = {"brier": brier, "log_loss": log_loss}


def calibration_of(forecasts: Forecasts, safe: SafeCuts) -> Calibration:
    """Measure the calibration of two classes, and judge whether it is off both clearly and by much."""
    intercept, slope = forecasts.intercept_and_slope()
    ratio, z = forecasts.observed_expected(), forecasts.spiegelhalter_z()
    cuts = _bin_cuts(forecasts.tally)
    low, high = math.exp(-LOG_MISCALIBRATION), math.exp(LOG_MISCALIBRATION)
    is_miscalibrated = (
        _is_off(intercept, 0, -LOG_MISCALIBRATION, LOG_MISCALIBRATION)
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
        bins=_bins(forecasts, safe.bins(cuts)),
        isotonic=_isotonic(forecasts, safe),
    )


def _bin_cuts(tally: Tally) -> Ints:
    """Choose the cuts of 3 to 10 bins: one for every five effective cases of the rarer class."""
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
    """Tell whether the bins' mean gap between forecast and outcome is large for the rarer class's share."""
    shares, observed = forecasts.in_bins(cuts)
    rarer = min(shares @ observed, 1 - shares @ observed)
    return bool(shares @ np.abs(observed - forecasts.mean_forecasts(cuts)) > LOG_MISCALIBRATION * rarer)


def _isotonic(forecasts: Forecasts, safe: SafeCuts) -> Points:
    """Return the isotonic fit, which is the ROC hull: each side pools the scores between two corners.

    Under a floor it is the fit to the safe cuts, and a side runs between thresholds, not between two cases.
    """
    tally = forecasts.tally
    if safe.is_exact:
        corners = tally.hull
        ends = tally.scores[np.column_stack((corners[:-1], corners[1:] - 1)).ravel()]
    else:
        cuts = safe.bins(safe.cuts)
        corners = cuts[tally.merged(cuts).hull]
        inner = [threshold_of(tally, cut) or 0.0 for cut in corners[1:-1].tolist()]
        ends = np.array([min(safe.thresholds[-1], 1), *np.repeat(inner, 2), safe.thresholds[0]])
    _, observed = forecasts.in_bins(corners)
    return rounded_points(ends, np.repeat(observed, 2))


def _is_off(estimate: Estimate, ideal: float, low: float, high: float) -> bool:
    """Tell whether an estimate both differs from its ideal beyond chance and lies outside low to high."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return False
    error = (estimate.high - estimate.value if estimate.value < ideal else estimate.value - estimate.low) / Z
    return abs(estimate.value - ideal) > BEYOND_CHANCE * error and not low <= estimate.value <= high


def _observed(share: Estimate, forecasts: Forecasts) -> Estimate:
    """Move a bin's share of positives, and its interval, to the prevalence that was given."""
    positive, negative = forecasts.weights
    bounds = (share.value or 0, share.low or 0, share.high or 0)
    return Estimate(*(positive * p / (positive * p + negative * (1 - p)) for p in bounds))


def class_calibration(model: Classifier, cases: MulticlassCases, floor: int = 1) -> ClassCalibration | None:
    """Measure the calibration of a model of several classes, by its confidence in the likeliest one.

    It is None for labels, and for numbers that do not add up to 1, since inflated ones would lose less.
    """
    probabilities = model.probabilities
    if probabilities is None or not _add_up_to_one(probabilities):
        return None
    likeliest = _likeliest(probabilities, cases)
    confidence = likeliest.models[0].scores
    (whole,) = back_test_grades(likeliest, _confidence_bins(confidence, 1, cases.sampling))
    count = int(np.clip(cases.sampling.effective_size() // TOO_FEW_CASES, 1, BINS))
    grouping = _confidence_bins(confidence, count, cases.sampling)
    bins = back_test_grades(likeliest, grouping)
    shown = back_test_grades(likeliest, _merged_to_floor(grouping, likeliest, floor))
    return ClassCalibration(
        brier=brier(cases.classes, probabilities, cases.sampling),
        log_loss=log_loss(cases.classes, probabilities, cases.sampling),
        confidence=whole.forecast,
        hits=whole.observed,
        observed_expected=whole.observed.rescaled(1 / whole.forecast),
        is_miscalibrated=_is_confidence_off(whole, bins),
        bins=[CalibrationBin(predicted=each.forecast, observed=each.observed) for each in shown],
    )


def class_loss(key: str, model: Classifier, cases: MulticlassCases, interval: IntervalKind) -> Estimate:
    """Estimate one of LOSSES. It is undefined unless the model gives probabilities that add up to 1."""
    if model.probabilities is None or not _add_up_to_one(model.probabilities):
        return Estimate()
    return LOSSES[key](cases.classes, model.probabilities, cases.sampling, interval)


def _add_up_to_one(probabilities: Floats) -> bool:
    slack = min(PROBABILITY_ROUNDING * probabilities.shape[1], MOST_ROUNDING) + 1e-9
    is_in_range = probabilities.min() >= 0 and probabilities.max() <= 1
    return bool(is_in_range and np.abs(probabilities.sum(axis=1) - 1).max() <= slack)


def _likeliest(probabilities: Floats, cases: MulticlassCases) -> BinaryCases:
    """Recast the cases as two classes: whether the likeliest class is the real one, with its probability."""
    return BinaryCases(
        positive=probabilities.argmax(axis=1) == cases.classes,
        models=(Scorer("", "probability", probabilities.max(axis=1)),),
        counts=cases.counts,
        weights=cases.weights,
        subjects=cases.subjects,
    )


def _confidence_bins(confidence: Floats, count: int, sampling: Sampling) -> Grouping:
    """Split the cases into bins of about equal mass, keeping equal probabilities together."""
    edges = sampling.quantiles(confidence, np.arange(1, count) / count)
    return Grouping("", tuple(map(str, range(count))), np.searchsorted(edges, confidence))


def _merged_to_floor(bins: Grouping, cases: BinaryCases, floor: int) -> Grouping:
    """Merge each bin that has too few cases into a neighbour."""
    levels = bins.codes.astype(np.float64)
    tally = cases.tally_of(levels)
    cuts = Spacing(tally, levels, cases.sampling, floor).thinned(range(tally.last_cut))
    starts = tally.scores[cuts[1:] - 1][::-1]
    return Grouping("", bins.names[: len(starts)], np.searchsorted(starts, levels, side="right") - 1)


def _is_confidence_off(whole: Grade, bins: list[Grade]) -> bool:
    """Tell whether confidence misses the hit rate beyond chance (overall or in a bin) and by much."""
    hits = whole.observed.value or 0
    mean_gap = sum(each.share * abs((each.observed.value or 0) - each.forecast) for each in bins)
    # Each of the two tests gets half of the level.
    least_p = min(whole.jeffreys_p, len(bins) * min(each.jeffreys_p for each in bins))
    return least_p < SIGNIFICANT / 2 and mean_gap > LOG_MISCALIBRATION * min(hits, 1 - hits)
