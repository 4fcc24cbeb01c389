"""Tests and intervals that compare figures, and the corrections for making many comparisons at once.

Tests are two-sided unless they say otherwise.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist
from typing import TypeVar

import numpy as np

from informe.arrays import Flags, Floats
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.indicators import INDICATORS
from informe.metrics.intervals import (
    NO_VARIANCE,
    TAIL,
    Estimate,
    ExtremeCase,
    Z,
    difference,
    p_of_zero,
    padded_wald,
    wald,
    wilson_bounds,
)
from informe.metrics.roc import auc_and_variance
from informe.metrics.sampling import Sampling
from informe.metrics.tally import Tally

_Key = TypeVar("_Key")

_FAR_TAIL = 200  # a count this far above three times its mean has no probability to speak of

# A figure's interval when it is one of so many tests, which share the chance of a miss (Bonferroni).
IntervalByTests = Callable[[int], Estimate]


def z_test(difference: float, variance: float | None) -> float | None:
    """Return the p-value of a normal difference. With no variance, only a difference of zero has one."""
    if variance is None or (variance < 1e-30 and abs(difference) > 1e-15):
        return None
    return math.erfc(abs(difference / math.sqrt(variance)) / math.sqrt(2)) if variance >= 1e-30 else 1.0


def delong(
    tallies: Sequence[Tally], scores: Sequence[Floats], positive: Flags, sampling: Sampling
) -> list[tuple[Estimate, float | None]]:
    """Return the difference of AUCs and its p-value for each pair of models (DeLong et al., 1988).

    With weights or subjects the variance is Obuchowski's (1997), with the allowance of the smaller class.
    """
    pairs = list(combinations(range(len(tallies)), 2))
    areas = [auc_and_variance(tally)[0] for tally in tallies]
    gaps = [areas[a] - areas[b] for a, b in pairs]
    sizes = np.array(tallies[0].sizes)
    if sizes.min() <= 1:
        return [(Estimate(gap), None) for gap in gaps]
    by_class = np.sqrt(sizes / (sizes - 1)) / (tallies[0].positives, tallies[0].negatives)
    allowance = sampling.allowance(float(sizes.min()))
    variances = [0.0] * len(pairs)
    for rows in sampling.independent_blocks():  # so that no array need be as long as the data
        block, factors = sampling.take(rows), np.where(positive[rows], *by_class)
        placed = [
            row_placements(t, own[rows], positive[rows]) for t, own in zip(tallies, scores, strict=True)
        ]
        for k, (a, b) in enumerate(pairs):
            variances[k] += allowance * block.sum_of_squares((placed[a] - placed[b] - gaps[k]) * factors)
    # Two models that place every case alike show no variance, which is not certainty.
    return [
        (wald(gap, variance if variance > NO_VARIANCE else None, floor=-1.0, cap=1.0), z_test(gap, variance))
        for gap, variance in zip(gaps, variances, strict=True)
    ]


def padded_auc_gap(gap: Estimate, smallest_class: float) -> Estimate:
    """Widen DeLong's paired interval for unseen cases that one model ranks rightly and one at random."""
    if gap.value is None or smallest_class <= 1:
        return Estimate(gap.value)
    arm = 0.0 if gap.low is None or gap.high is None else max(gap.value - gap.low, gap.high - gap.value)
    step = 0.5 / smallest_class
    return padded_wald(gap.value, (arm / Z) ** 2, ExtremeCase(step, step), floor=-1.0, cap=1.0)


def row_placements(tally: Tally, scores: Floats, positive: Flags) -> Floats:
    """Return each row's DeLong component: V10 for a positive, V01 for a negative."""
    simplified, order, cut = tally.simplified, np.argsort(scores), np.empty(len(scores), dtype=np.int64)
    # In order, each search starts where the last one ended.
    cut[order] = simplified.last_cut - np.searchsorted(simplified.scores[::-1], scores[order], side="right")
    v10: Floats = 1 - (simplified.fp[cut] + simplified.fp[cut + 1]) / (2 * tally.negatives)
    return np.where(positive, v10, (simplified.tp[cut] + simplified.tp[cut + 1]) / (2 * tally.positives))


def mcnemar(only_a: float, only_b: float) -> float:
    """Return McNemar's exact p-value, given the effective cases that just one of two models gets right."""
    if abs(only_a - only_b) <= 1:
        return 1.0
    return min(1.0, 2 * _beta_cdf(0.5, max(only_a, only_b), min(only_a, only_b) + 1))


def jeffreys(events: float, trials: float, expected_share: float) -> float:
    """Return the probability, under Jeffreys' prior, that the true share is at most the expected one.

    This is the one-sided p-value of banks' back-tests: small when the risk was underestimated.
    """
    return _beta_cdf(expected_share, events + 0.5, trials - events + 0.5)


def two_proportions(a: int, of_a: int, b: int, of_b: int) -> float | None:
    """Return the p-value of the pooled z test that a / of_a equals b / of_b."""
    pooled = (a + b) / (of_a + of_b)
    return z_test(a / of_a - b / of_b, pooled * (1 - pooled) * (1 / of_a + 1 / of_b))


def fisher(a: int, of_a: int, b: int, of_b: int) -> float:
    """Return Fisher's exact p-value: the probability, given the margins, of tables no likelier than this."""
    # Counted in the cell of the smaller row and column, which can be 0 and is expected to be least.
    total = of_a + of_b
    if 2 * (a + b) > total:
        a, b = of_a - a, of_b - b
    events = a + b
    observed, size = (a, of_a) if of_a <= of_b else (b, of_b)
    last = min(size, events, 3 * size * events // total + _FAR_TAIL)
    if observed > last:
        return 0.0
    k = np.arange(last, dtype=np.float64)
    ratios = (size - k) * (events - k) / ((k + 1) * (total - size - events + k + 1))
    logs = np.append(0.0, np.cumsum(np.log(ratios)))
    weights = np.exp(logs - logs.max())
    return float(weights[logs <= logs[observed] + 1e-9].sum() / weights.sum())


def least_fisher_p(a: int, of_a: int, b: int, of_b: int) -> float:
    """Return the least p-value that any outcome on the smaller side would give, with the larger as it is."""
    by_side = []
    if of_a <= of_b:
        by_side += [fisher(extreme, of_a, b, of_b) for extreme in (0, of_a)]
    if of_b <= of_a:
        by_side += [fisher(a, of_a, extreme, of_b) for extreme in (0, of_b)]
    return min(by_side)


def _beta_cdf(x: float, a: float, b: float) -> float:
    from scipy.special import betainc  # slow to import, and one model alone has no use for it

    return float(betainc(a, b, x))


def difference_p(a: Estimate, b: Estimate) -> float | None:
    """Return the p-value that two independent estimates are equal, from their intervals alone.

    It is under 5 % exactly when Newcombe's interval of their difference leaves zero out.
    """
    gap = difference(a, b)
    if gap.value is None or gap.low is None:
        return None
    has_no_arm = gap.value == (gap.low if gap.value > 0 else gap.high)
    return None if gap.value and has_no_arm else p_of_zero(gap)


def ratio(a: Estimate, b: Estimate) -> Estimate:
    """Estimate a / b for independent figures that are not negative, by MOVER-R (Donner and Zou, 2012).

    Each end is the r at which the square-and-add interval of a − r·b touches zero, so it has the confidence
    of the two that are given. It leaves 1 out exactly when that of their difference leaves 0 out.
    """
    if a.value is None or not b.value:
        return Estimate()
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(a.value / b.value)
    low = _lower_end(a.value, a.low, b.value, b.high)
    inverse = _lower_end(b.value, b.low, a.value, a.high)
    return Estimate(a.value / b.value, low, 1 / inverse if inverse else None)


def _lower_end(a: float, a_low: float, b: float, b_high: float) -> float:
    """Return MOVER-R's lower end: the root of its quadratic, in a form that allows a zero leading term."""
    constant, leading = a_low * (2 * a - a_low), b_high * (2 * b - b_high)
    if constant <= 0:
        return 0.0
    return constant / (a * b + math.sqrt(max((a * b) ** 2 - constant * leading, 0)))


def unbounded_ratio(a: Estimate, b: Estimate) -> Estimate:
    """Estimate a / b, which over a rate of zero is infinite but has a lower end. 0 / 0 is undefined."""
    if b.value:
        return ratio(a, b)
    inverse = ratio(b, a)
    return Estimate(math.inf, 1 / inverse.high, math.inf) if inverse.high else Estimate()


def rate_ratio(counts: Confusion) -> Estimate:
    """Estimate the ratio of two rates from their Wilson intervals, given the counts of `ratio_counts`."""
    if not (counts.positives and counts.negatives):
        return Estimate()
    own, other = (
        Estimate(events / trials, *wilson_bounds(events, trials))
        for events, trials in ((counts.tp, counts.positives), (counts.fp, counts.negatives))
    )
    return ratio(own, other)


def ratio_counts(table: Crosstab, own: Flags, other: Flags, events: Flags, among: Flags | bool) -> Confusion:
    """Return two groups' effective events and non-events, allowing for subjects who are in both.

    `own` and `other` pick rows of the table; `events` and `among`, columns.
    """
    return INDICATORS["lr_positive"].effective(table.merged(own, events, (own | other) & among))


def worth_testing(least_p_values: Sequence[float], level: float) -> list[bool]:
    """Tell which tests could be significant once adjusted; the rest only blunt them (Tarone, 1990)."""
    family = 1
    while sum(p < level / family for p in least_p_values) > family:
        family += 1
    return [p < level / family for p in least_p_values]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values by Holm's (1979) method. None stands for a test that was not made."""
    made = sorted((p, k) for k, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, k) in enumerate(made):
        adjusted[k] = highest = max(highest, min(1.0, (len(made) - rank) * p))
    return adjusted


def holm_by_key(p_values: Mapping[_Key, float | None]) -> dict[_Key, float]:
    """Adjust a family of named p-values by Holm's method, and leave out the tests that were not made."""
    adjusted = zip(p_values, holm(list(p_values.values())), strict=True)
    return {key: p for key, p in adjusted if p is not None}


def rejected_by_holm(family: Mapping[str, IntervalByTests], rejects: Callable[[Estimate], bool]) -> list[str]:
    """Return the names that Holm's (1979) steps reject, testing each by its interval."""
    left = list(family)
    while rejected := {name for name in left if rejects(family[name](len(left)))}:
        left = [name for name in left if name not in rejected]
    return [name for name in family if name not in left]


def bonferroni(estimate: Estimate, tests: int) -> Estimate:
    """Lengthen each arm as a normal interval's would be if it shared its error rate among these tests."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate
    extra = NormalDist().inv_cdf(1 - TAIL / tests) / Z - 1
    below, above = estimate.value - estimate.low, estimate.high - estimate.value
    return Estimate(estimate.value, estimate.low - extra * below, estimate.high + extra * above)


def minimum(figures: Sequence[Estimate]) -> Estimate:
    """Estimate the least of some figures.

    It is over a bar only if all are, but under it if any is, so only its upper end is corrected.
    """
    values = [each.value for each in figures if each.value is not None]
    lows = [each.low for each in figures if each.low is not None]
    highs = [high for each in figures if (high := bonferroni(each, len(figures)).high) is not None]
    if len(lows) < len(figures):
        return Estimate(min(values, default=None))
    return Estimate(min(values), min(lows), min(highs))
