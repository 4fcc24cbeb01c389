"""Whether two independent figures differ, from their intervals alone, however the rows were sampled."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from informe.arrays import Flags, Floats, blocks
from informe.metrics.intervals import NO_VARIANCE, Estimate, Z, difference, wald
from informe.metrics.means import Moments, moments, together
from informe.metrics.sampling import Sampling
from informe.metrics.tally import Tally

# MERGED: Tests of whether a difference is more than chance. All are two-sided.

_FAR_TAIL = 200  # a count this far above three times its mean has no probability to speak of


def normal_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def z_test(difference: float, variance: float | None) -> float | None:
    """With no variance, only a difference of zero has a p-value."""
    if variance is None or (variance < 1e-30 and abs(difference) > 1e-15):
        return None
    return normal_p(difference / math.sqrt(variance)) if variance >= 1e-30 else 1.0


def row_placements(tally: Tally, scores: Floats, positive: Flags) -> Floats:
    """Each row's DeLong component: V10 for a positive, V01 for a negative."""
    outline, order, cut = tally.outline, np.argsort(scores), np.empty(len(scores), dtype=np.int64)
    # In order, each search starts where the last one ended.
    cut[order] = outline.last_cut - np.searchsorted(outline.scores[::-1], scores[order], side="right")
    v10: Floats = 1 - (outline.fp[cut] + outline.fp[cut + 1]) / (2 * tally.negatives)
    return np.where(positive, v10, (outline.tp[cut] + outline.tp[cut + 1]) / (2 * tally.positives))


def delong(
    tallies: Sequence[Tally], scores: Sequence[Floats], positive: Flags, sampling: Sampling
) -> list[tuple[Estimate, float | None]]:
    """For each pair of models, the first's AUC minus the second's, and its p-value (DeLong et al., 1988)."""
    pairs = list(combinations(range(len(tallies)), 2))
    if sampling.has_design:
        placed = [row_placements(t, own, positive) for t, own in zip(tallies, scores, strict=True)]
        return [_sampled_gap_test(placed[a] - placed[b], positive, sampling) for a, b in pairs]
    # Independent cases can be taken in blocks, which needs no array as long as the data.
    gaps: list[tuple[list[Moments], list[Moments]]] = [([], []) for _ in pairs]
    for rows in blocks(len(positive), 2**17):
        placed = [
            row_placements(t, own[rows], positive[rows]) for t, own in zip(tallies, scores, strict=True)
        ]
        cases = 1 if sampling.counts is None else sampling.counts[rows]
        weights = [(side * cases).astype(np.float64) for side in (positive[rows], ~positive[rows])]
        for (a, b), by_class in zip(pairs, gaps, strict=True):
            for parts, own in zip(by_class, weights, strict=True):
                parts.append(moments(placed[a] - placed[b], own))
    return [_counted_gap_test(together(positives), together(negatives)) for positives, negatives in gaps]


def _sampled_gap_test(gaps: Floats, positive: Flags, sampling: Sampling) -> tuple[Estimate, float | None]:
    gap = float(np.average(gaps[positive], weights=sampling.take(positive).masses))
    return _gap_test(gap, sampling.variance_of_means(gaps, positive.astype(np.int64)))


def _counted_gap_test(positives: Moments, negatives: Moments) -> tuple[Estimate, float | None]:
    gap, variance = positives.mean, None
    if min(positives.cases, negatives.cases) > 1:
        variance = sum(side.squares / (side.cases - 1) / side.cases for side in (positives, negatives))
    return _gap_test(gap, variance)


def _gap_test(gap: float, variance: float | None) -> tuple[Estimate, float | None]:
    # Two models that place every case alike show no variance, which is not certainty.
    shown = variance if variance and variance > NO_VARIANCE else None
    return wald(gap, shown, floor=-1.0, cap=1.0), z_test(gap, variance)


def mcnemar(only_a: float, only_b: float) -> float:
    """The exact binomial test, on the effective cases that just one of two models gets right."""
    if abs(only_a - only_b) <= 1:
        return 1.0
    return min(1.0, 2 * _beta_cdf(0.5, max(only_a, only_b), min(only_a, only_b) + 1))


def jeffreys(events: float, trials: float, expected_share: float) -> float:
    """The probability, under Jeffreys' prior, that the true share is at most the expected one.

    This is the one-sided p-value of banks' back-tests: small when the risk was underestimated.
    """
    return _beta_cdf(expected_share, events + 0.5, trials - events + 0.5)


def two_proportions(a: int, of_a: int, b: int, of_b: int) -> float | None:
    """The pooled z test."""
    pooled = (a + b) / (of_a + of_b)
    return z_test(a / of_a - b / of_b, pooled * (1 - pooled) * (1 / of_a + 1 / of_b))


def fisher(a: int, of_a: int, b: int, of_b: int) -> float:
    """Fisher's exact test: given the margins, the probability of the tables no likelier than this one."""
    # Counted in the cell of the smaller row and column, which can be 0 and is expected to be least.
    total = of_a + of_b
    if 2 * (a + b) > total:
        a, b = of_a - a, of_b - b
    events = a + b
    seen, size = (a, of_a) if of_a <= of_b else (b, of_b)
    last = min(size, events, 3 * size * events // total + _FAR_TAIL)
    if seen > last:
        return 0.0
    k = np.arange(last, dtype=np.float64)
    ratios = (size - k) * (events - k) / ((k + 1) * (total - size - events + k + 1))
    logs = np.append(0.0, np.cumsum(np.log(ratios)))
    weights = np.exp(logs - logs.max())
    return float(weights[logs <= logs[seen] + 1e-9].sum() / weights.sum())


def least_fisher(a: int, of_a: int, b: int, of_b: int) -> float:
    """The least p-value that any outcome on the smaller side would give, with the larger one as it is."""
    by_side = []
    if of_a <= of_b:
        by_side += [fisher(extreme, of_a, b, of_b) for extreme in (0, of_a)]
    if of_b <= of_a:
        by_side += [fisher(a, of_a, extreme, of_b) for extreme in (0, of_b)]
    return min(by_side)


def worth_testing(least_p_values: Sequence[float], level: float) -> list[bool]:
    """Which tests could be significant once adjusted; the rest would only blunt them (Tarone, 1990)."""
    family = 1
    while sum(p < level / family for p in least_p_values) > family:
        family += 1
    return [p < level / family for p in least_p_values]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) adjustment for making all these tests. None is a test that was not made."""
    made = sorted((p, k) for k, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, k) in enumerate(made):
        adjusted[k] = highest = max(highest, min(1.0, (len(made) - rank) * p))
    return adjusted


def _beta_cdf(x: float, a: float, b: float) -> float:
    from scipy.special import betainc  # slow to import, and one model alone has no use for it

    return float(betainc(a, b, x))


def gap_p(a: Estimate, b: Estimate) -> float | None:
    """Two-sided. The standard error is that of the arm of Newcombe's interval which points to zero.

    So the p-value is under 5 % exactly when that interval leaves zero out.
    """
    gap = difference(a, b)
    if gap.value is None or gap.low is None or gap.high is None:
        return None
    arm = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    if not gap.value:
        return 1.0
    return normal_p(Z * gap.value / arm) if arm else None
