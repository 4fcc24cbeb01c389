"""The ROC curve of a tally: its area, Youden's point, and whether it encloses another."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from informe.arrays import Floats, Ints
from informe.metrics.intervals import NO_VARIANCE, TAIL, Estimate, Z, logit_wald, wald, widest
from informe.metrics.sampling import allowance
from informe.metrics.tally import Tally

# MERGED: The intervals of an AUC, from its value, its variance and the size of each class, be they two or more.


def auc_interval(
    area: float, variance: float | None, sizes: Sequence[float], skews: Floats | None = None
) -> Estimate:
    """Wald's, or under a design, whose variance is less sure, a wider one on the logit scale.

    `skews` are those of `Sampling`, and None for independent and equal cases. A perfect or a constant
    score shows no variance, which is not certainty.
    """
    if variance is not None and variance < NO_VARIANCE:
        return cautious_auc(area, variance, sizes)
    if skews is None or variance is None:
        return wald(area, variance, floor=0.0, cap=1.0)
    # What one more case of each class would add by being of the heaviest, and not a typical one.
    heavy = sum((skew**2 - 1) / size**2 for skew, size in zip(skews.tolist(), sizes, strict=True))
    variance = variance * allowance(min(sizes)) + heavy * area * (1 - area) * (2 / len(sizes)) ** 2
    return widest(logit_wald(area, variance), _with_unseen_cases(area, sizes))


def cautious_auc(area: float, variance: float | None, sizes: Sequence[float]) -> Estimate:
    """The widest of four intervals, since each is too short for some shape of the scores."""
    if variance is None:
        return Estimate(area)
    return widest(
        wald(area, variance, floor=0.0, cap=1.0),
        logit_wald(area, variance),
        score_interval(area, sizes),
        _with_unseen_cases(area, sizes),
    )


def score_interval(area: float, sizes: Sequence[float]) -> Estimate:
    """Newcombe's (2006) method 5: the AUCs θ that lie within 1.96 of their own standard errors.

    With classes of m and n cases, and g = (1 − θ) / (2 − θ) + θ / (1 + θ), the variance is
    θ (1 − θ) (1 + ((m + n) / 2 − 1) g) / mn. With K classes, each takes part in 2 / K of the pairs.
    """
    by_case = (2 / len(sizes)) ** 2 * sum(1 / size for size in sizes) / 2
    pairs = [1 / (m * n) for m, n in combinations(sizes, 2)]
    by_pair = fmean(pairs) / len(pairs)

    def is_plausible(theta: float) -> bool:
        g = (1 - theta) / (2 - theta) + theta / (1 + theta)
        return (area - theta) ** 2 <= Z**2 * theta * (1 - theta) * (g * by_case + (1 - g) * by_pair)

    return Estimate(area, _furthest(is_plausible, area, 0.0), _furthest(is_plausible, area, 1.0))


def _furthest(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(52):  # the bits of a float
        middle = (inside + outside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside


def _with_unseen_cases(area: float, sizes: Sequence[float]) -> Estimate:
    """The sample may have missed a share of its smallest class that the model ranks at random."""
    missed = (1 - TAIL ** (1 / min(sizes))) * 2 / len(sizes)
    diluted = area + missed * (0.5 - area)
    return Estimate(area, min(area, diluted), max(area, diluted))


# Under a design a variance takes a pass over the rows, and several parts of the analysis ask for it.
_AREAS: WeakKeyDictionary[Tally, tuple[float, float | None]] = WeakKeyDictionary()


def placements(tally: Tally) -> tuple[Floats, Floats]:
    """At each score, the share of negatives below a positive, and of positives above a negative.

    Ties count half. These are the components V10 and V01 of DeLong, DeLong and
    Clarke-Pearson (1988).
    """
    return (
        1 - (tally.fp[:-1] + tally.fp[1:]) / (2 * tally.negatives),
        (tally.tp[:-1] + tally.tp[1:]) / (2 * tally.positives),
    )


def auc_and_variance(tally: Tally) -> tuple[float, float | None]:
    """AUC = mean(V10), with DeLong's variance var(V10)/m + var(V01)/n.

    With subjects the variance is Obuchowski's (1997). It needs two cases of each class.
    """
    if tally not in _AREAS:
        _AREAS[tally] = _auc_and_variance(tally.outline)
    return _AREAS[tally]


def _auc_and_variance(tally: Tally) -> tuple[float, float | None]:
    positives, negatives = np.diff(tally.tp), np.diff(tally.fp)
    v10, v01 = placements(tally)
    area = min(1.0, float(np.sum(positives * v10) / tally.positives))
    if sample := tally.sample:
        levels = sample.levels(tally.scores)
        terms = np.where(sample.positive, v10[levels], v01[levels])
        return area, sample.sampling.variance_of_means(terms, sample.positive.astype(np.int64))
    m, n = tally.sizes
    if min(m, n) <= 1:
        return area, None
    s10 = np.sum(positives * (v10 - area) ** 2) / tally.units[0] / (m - 1)
    s01 = np.sum(negatives * (v01 - area) ** 2) / tally.units[1] / (n - 1)
    return area, float(s10 / m + s01 / n)


def auc(tally: Tally) -> Estimate:
    if not (tally.positives and tally.negatives):
        return Estimate()
    skews = None if tally.sample is None or tally.is_simple else tally.sample.skews
    return auc_interval(*auc_and_variance(tally), tally.sizes, skews)


def tied_share(tally: Tally, scores: Floats) -> float:
    """The share of the pairs of a positive and a negative that tie at one of these scores."""
    pairs = np.diff(tally.tp) / tally.positives * np.diff(tally.fp) / tally.negatives
    return float(pairs[np.isin(tally.scores, scores)].sum())


def youden_cut(tally: Tally) -> int:
    """The cut with the highest sensitivity + specificity; among equals, the one that flags fewest."""
    index = tally.outline.tp / tally.positives - tally.outline.fp / tally.negatives
    return int(tally.bends[np.argmax(index >= index.max() - 1e-15 - tally.rounding)])


def spaced_cuts(tally: Tally, most: int) -> Ints:
    """At most this many cuts, evenly spaced along the curve, from the first to the last."""
    if tally.last_cut < most:
        return np.arange(tally.last_cut + 1)
    stops = np.append(np.linspace(0, 2, most)[:-1] - tally.rounding, 2)
    low, high = np.zeros(most, dtype=np.int64), np.full(most, tally.last_cut)
    while (low < high).any():  # by bisection, so that no array is as long as the tally
        middle = (low + high) // 2
        is_short = tally.tp[middle] / tally.positives + tally.fp[middle] / tally.negatives < stops
        low, high = np.where(is_short, middle + 1, low), np.where(is_short, high, middle)
    return np.unique(low)


def enclosure(a: Tally, b: Tally) -> int | None:
    """1 if a's curve encloses b's, -1 for the reverse, 0 if they coincide, None if they cross.

    A curve has vertical runs, but the positives found are a true function of the cases flagged,
    and one curve lies above another exactly where that function does.
    """
    a, b = a.outline, b.outline
    flagged_a, flagged_b = (np.add(each.tp, each.fp, dtype=np.float64) for each in (a, b))
    ahead = _extremes(a.tp - np.interp(flagged_a, flagged_b, b.tp))
    lead = np.array([*ahead, *_extremes(np.interp(flagged_b, flagged_a, a.tp) - b.tp)])
    rounding = (1e-14 + a.rounding) * a.positives
    above, below = bool(lead.max() > rounding), bool(lead.min() < -rounding)
    return None if above and below else above - below


def _extremes(values: Floats) -> tuple[float, float]:
    return values.min(), values.max()
