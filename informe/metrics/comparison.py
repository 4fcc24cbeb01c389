"""Tests of whether a difference is more than chance. All are two-sided."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from informe.arrays import Flags, Floats, Ints, blocks
from informe.metrics.intervals import Estimate, wald
from informe.metrics.moments import Moments, moments, together
from informe.metrics.tally import Tally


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
    v10 = 1 - (outline.fp[cut] + outline.fp[cut + 1]) / (2 * tally.negatives)
    return np.where(positive, v10, (outline.tp[cut] + outline.tp[cut + 1]) / (2 * tally.positives))


def delong(
    tallies: Sequence[Tally], scores: Sequence[Floats], positive: Flags, counts: Ints | None
) -> list[tuple[Estimate, float | None]]:
    """For each pair of models, the first's AUC minus the second's, and its p-value (DeLong et al., 1988)."""
    pairs = list(combinations(range(len(tallies)), 2))
    gaps: list[tuple[list[Moments], list[Moments]]] = [([], []) for _ in pairs]
    for rows in blocks(len(positive), 2**17):
        placed = [
            row_placements(t, own[rows], positive[rows]) for t, own in zip(tallies, scores, strict=True)
        ]
        cases = 1 if counts is None else counts[rows]
        weights = [(side * cases).astype(np.float64) for side in (positive[rows], ~positive[rows])]
        for (a, b), by_class in zip(pairs, gaps, strict=True):
            for parts, own in zip(by_class, weights, strict=True):
                parts.append(moments(placed[a] - placed[b], own))
    return [_gap_test(together(positives), together(negatives)) for positives, negatives in gaps]


def _gap_test(positives: Moments, negatives: Moments) -> tuple[Estimate, float | None]:
    gap, variance = positives.mean, None
    if min(positives.cases, negatives.cases) > 1:
        variance = sum(side.squares / (side.cases - 1) / side.cases for side in (positives, negatives))
    return wald(gap, variance, floor=-1.0, cap=1.0), z_test(gap, variance)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact binomial test, on the cases that just one of two models gets right."""
    if abs(only_a - only_b) <= 1:
        return 1.0
    return min(1.0, 2 * _beta_cdf(0.5, max(only_a, only_b), min(only_a, only_b) + 1))


def jeffreys(events: int, trials: int, expected_share: float) -> float:
    """The probability, under Jeffreys' prior, that the true share is at most the expected one.

    This is the one-sided p-value of banks' back-tests: small when the risk was underestimated.
    """
    return _beta_cdf(expected_share, events + 0.5, trials - events + 0.5)


def two_proportions(a: int, of_a: int, b: int, of_b: int) -> float | None:
    """The pooled z test."""
    pooled = (a + b) / (of_a + of_b)
    return z_test(a / of_a - b / of_b, pooled * (1 - pooled) * (1 / of_a + 1 / of_b))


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
