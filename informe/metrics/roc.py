"""The ROC curve of a tally: its area and that area's intervals, Youden's point, and enclosure."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from informe.arrays import Floats, Ints
from informe.metrics.intervals import NO_VARIANCE, TAIL, Estimate, IntervalKind, Z, logit_wald, wald, widest
from informe.metrics.sampling import allowance
from informe.metrics.tally import Tally

# Under a design a variance takes a pass over the rows, and several parts of the analysis ask for it.
_AREAS: WeakKeyDictionary[Tally, tuple[float, float | None]] = WeakKeyDictionary()


def auc(tally: Tally, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate the area under the ROC curve. It is undefined unless both classes have cases."""
    if not (tally.positives and tally.negatives):
        return Estimate()
    return auc_interval(*auc_and_variance(tally), tally.sizes, tally.skews, interval)


def auc_and_variance(tally: Tally) -> tuple[float, float | None]:
    """Return AUC = mean(V10) and DeLong's variance, var(V10)/m + var(V01)/n.

    With subjects the variance is Obuchowski's (1997). It needs two cases of each class.
    """
    if tally not in _AREAS:
        curve = tally.simplified
        v10, v01 = placements(curve)
        area = min(1.0, float(np.sum(np.diff(curve.tp) * v10) / curve.positives))
        _AREAS[tally] = area, curve.variance_of_means(v10, v01, area)
    return _AREAS[tally]


def placements(tally: Tally) -> tuple[Floats, Floats]:
    """Return, at each score, the share of negatives below it and the share of positives above it.

    Ties count half. These are the components V10 and V01 of DeLong, DeLong and
    Clarke-Pearson (1988).
    """
    return (
        1 - (tally.fp[:-1] + tally.fp[1:]) / (2 * tally.negatives),
        (tally.tp[:-1] + tally.tp[1:]) / (2 * tally.positives),
    )


def auc_interval(
    area: float,
    variance: float | None,
    sizes: Sequence[float],
    skews: Floats | None = None,
    interval: IntervalKind = "ordinary",
) -> Estimate:
    """Return an AUC of two or more classes with its interval, given its variance and the classes' sizes.

    The ordinary interval is Wald's. A design, which has `skews`, has a less certain variance and gets a
    wider one on the logit scale. The cautious interval is the widest of several, since each is too short
    for some shape of the scores. A perfect or constant score gets it too: no variance is not certainty.
    """
    if variance is None:
        return Estimate(area)
    plain = ordinary = wald(area, variance, floor=0.0, cap=1.0)
    if skews is not None and variance >= NO_VARIANCE:
        # What one more case of each class would add by being of the heaviest, and not a typical one.
        heavy = sum((skew**2 - 1) / size**2 for skew, size in zip(skews.tolist(), sizes, strict=True))
        widened = variance * allowance(min(sizes)) + heavy * area * (1 - area) * (2 / len(sizes)) ** 2
        ordinary = widest(logit_wald(area, widened), _with_unseen_cases(area, sizes))
    if interval == "ordinary" and variance >= NO_VARIANCE:
        return ordinary
    others = (logit_wald(area, variance), score_interval(area, sizes), _with_unseen_cases(area, sizes))
    return widest(plain, ordinary, *others)


def score_interval(area: float, sizes: Sequence[float]) -> Estimate:
    """Return the AUCs θ within 1.96 of their own standard errors of the area (Newcombe, 2006, method 5).

    With classes of m and n cases, and g = (1 − θ) / (2 − θ) + θ / (1 + θ), the variance is
    θ (1 − θ) (1 + ((m + n) / 2 − 1) g) / mn. With K classes, each takes part in 2 / K of the pairs.
    """
    by_case = (2 / len(sizes)) ** 2 * sum(1 / size for size in sizes) / 2
    pairs = [1 / (m * n) for m, n in combinations(sizes, 2)]
    by_pair = fmean(pairs) / len(pairs)

    def is_plausible(theta: float) -> bool:
        g = (1 - theta) / (2 - theta) + theta / (1 + theta)
        return (area - theta) ** 2 <= Z**2 * theta * (1 - theta) * (g * by_case + (1 - g) * by_pair)

    return Estimate(area, _bisect(is_plausible, area, 0.0), _bisect(is_plausible, area, 1.0))


def _bisect(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Find the point nearest to `outside` at which a condition that is true at `inside` still holds."""
    for _ in range(52):  # the bits of a float
        middle = (inside + outside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside


def _with_unseen_cases(area: float, sizes: Sequence[float]) -> Estimate:
    """Return the AUC's range if the sample missed some of its smallest class, ranked at random."""
    missed = (1 - TAIL ** (1 / min(sizes))) * 2 / len(sizes)
    diluted = area + missed * (0.5 - area)
    return Estimate(area, min(area, diluted), max(area, diluted))


def tied_share(tally: Tally, scores: Floats) -> float:
    """Return the share of the pairs of a positive and a negative that tie at one of these scores."""
    pairs = np.diff(tally.tp) / tally.positives * np.diff(tally.fp) / tally.negatives
    return float(pairs[np.isin(tally.scores, scores)].sum())


def youden_cut(tally: Tally) -> int:
    """Return the cut with the highest sensitivity + specificity; among equals, the one that flags fewest."""
    index = tally.simplified.tp / tally.positives - tally.simplified.fp / tally.negatives
    return int(tally.bends[np.argmax(index >= index.max() - 1e-15 - tally.rounding)])


def spaced_cuts(tally: Tally, most: int) -> Ints:
    """Return at most this many cuts, evenly spaced along the curve, from the first to the last."""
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
    """Return 1 if a's curve encloses b's, -1 for the reverse, 0 if they coincide and None if they cross.

    A curve has vertical runs, but the positives found are a true function of the cases flagged,
    and one curve lies above another exactly where that function does.
    """
    a, b = a.simplified, b.simplified
    flagged_a, flagged_b = (np.add(each.tp, each.fp, dtype=np.float64) for each in (a, b))
    lead = np.append(
        a.tp - np.interp(flagged_a, flagged_b, b.tp), np.interp(flagged_b, flagged_a, a.tp) - b.tp
    )
    rounding = (1e-14 + a.rounding) * a.positives
    above, below = bool(lead.max() > rounding), bool(lead.min() < -rounding)
    return None if above and below else above - below
