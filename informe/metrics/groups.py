"""Cautious intervals for figures that are judged together, such as one for each group."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist

from informe.arrays import Flags
from informe.metrics.bounds import CONFIDENCE
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.indicators import INDICATORS
from informe.metrics.intervals import TAIL, Estimate, Influence, Z, padded, wilson_bounds

# MERGED: A rate in one group over the same rate in another.


def ratio(a: Estimate, b: Estimate) -> Estimate:
    """a / b for independent figures that are not negative, by MOVER-R (Donner and Zou, 2012).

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
    """The root of their quadratic, written so that it holds when the leading term vanishes."""
    constant, leading = a_low * (2 * a - a_low), b_high * (2 * b - b_high)
    if constant <= 0:
        return 0.0
    return constant / (a * b + math.sqrt(max((a * b) ** 2 - constant * leading, 0)))


def rate_ratio(counts: Confusion, confidence: float = CONFIDENCE) -> Estimate:
    """Of counts as `ratio_counts` gives them, from Wilson's intervals. `confidence` is two-sided."""
    if not (counts.positives and counts.negatives):
        return Estimate()
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    own, other = (
        Estimate(events / trials, *wilson_bounds(events, trials, z))
        for events, trials in ((counts.tp, counts.positives), (counts.fp, counts.negatives))
    )
    return ratio(own, other)


def ratio_counts(table: Crosstab, own: Flags, other: Flags, events: Flags, among: Flags | bool) -> Confusion:
    """Effective events and non-events, one's own above, that allow for subjects who are on both sides.

    `own` and `other` pick rows of the table; `events` and `among`, columns.
    """
    return INDICATORS["lr_positive"].effective(table.merged(own, events, (own | other) & among))


# A figure's interval when it is one of so many tests, which share the chance of a miss (Bonferroni).
Intervals = Callable[[int], Estimate]


def stretched(found: Estimate, tests: int) -> Estimate:
    """With each arm as much longer as a normal one would be. For figures with no exact interval."""
    if found.value is None or found.low is None or found.high is None:
        return found
    extra = NormalDist().inv_cdf(1 - TAIL / tests) / Z - 1
    below, above = found.value - found.low, found.high - found.value
    return Estimate(found.value, found.low - extra * below, found.high + extra * above)


def unbounded_ratio(a: Estimate, b: Estimate) -> Estimate:
    """a / b. Over a rate of zero it is infinite, and still has a lower end; 0 / 0 is undefined."""
    if b.value:
        return ratio(a, b)
    inverse = ratio(b, a)
    return Estimate(math.inf, 1 / inverse.high, math.inf) if inverse.high else Estimate()


def cautious_auc_gap(gap: Estimate, smallest_class: float) -> Estimate:
    """DeLong's paired interval, allowing for unseen cases that one model ranks rightly and one at random."""
    if gap.value is None or smallest_class <= 1:
        return Estimate(gap.value)
    arm = 0.0 if gap.low is None or gap.high is None else max(gap.value - gap.low, gap.high - gap.value)
    step = 0.5 / smallest_class
    return padded(gap.value, (arm / Z) ** 2, Influence(step, step), floor=-1.0, cap=1.0)


def least(figures: Sequence[Estimate]) -> Estimate:
    """The least of these. It is over a bar only if all are, but under it if any is, which takes more."""
    values = [each.value for each in figures if each.value is not None]
    lows = [each.low for each in figures if each.low is not None]
    highs = [high for each in figures if (high := stretched(each, len(figures)).high) is not None]
    if len(lows) < len(figures):
        return Estimate(min(values, default=None))
    return Estimate(min(values), min(lows), min(highs))


def rejected_by_holm(family: Mapping[str, Intervals], rejects: Callable[[Estimate], bool]) -> list[str]:
    """Holm's (1979) steps, with intervals for tests: each rejection leaves fewer to share the chance."""
    left = list(family)
    while found := {name for name in left if rejects(family[name](len(left)))}:
        left = [name for name in left if name not in found]
    return [name for name in family if name not in left]
