"""Estimates and their 95 % intervals, which are of two kinds.

An *ordinary* interval covers about 95 % of the time, but its misses fall mostly on one side when few errors
were seen. A criterion depends on one end alone, so it takes a *cautious* interval, which contains the
ordinary one. benchmarks/criteria.py measures how often each end of a cautious interval is wrong.
"""

import math
from statistics import NormalDist
from typing import Literal

from informe.metrics.bounds import CONFIDENCE
from informe.records import Record

TAIL = round((1 - CONFIDENCE) / 2, 12)  # left out on each side; rounded, since 1 − 0.95 is not 0.05 in floats
Z = NormalDist().inv_cdf(1 - TAIL)
NO_VARIANCE = 1e-24  # a variance under this is rounding error
EXACT_TAIL = 0.04  # under 5 %, so that a figure made of two proportions stays within it too
# Extreme cases that `padded_wald` adds. With none seen it then allows for 3.9, as Wilson's does for 3.8.
UNSEEN = 1.5

IntervalKind = Literal["ordinary", "cautious"]

# The cases that a figure rests on. With too few of them, it proves nothing.
Base = Literal[
    "all",
    "positives",
    "negatives",
    "flagged",
    "cleared",
    "positive_or_flagged",
    "smallest_class",
    "outside_largest_class",
    "earlier_smallest_class",
    "scored",
]


class Estimate(Record):
    """A figure and its interval. An undefined figure, or a missing interval, is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def with_value(self, value: float) -> "Estimate":
        """Swap the value for a better estimate of it. The interval widens only if it must to hold it."""
        if self.low is None or self.high is None:
            return Estimate(value)
        return Estimate(value, min(self.low, value), max(self.high, value))

    def rescaled(self, slope: float, offset: float = 0.0) -> "Estimate":
        """Return the estimate of slope · x + offset."""
        value, low, high = (
            None if x is None else slope * x + offset for x in (self.value, self.low, self.high)
        )
        return Estimate(value, low, high) if slope >= 0 else Estimate(value, high, low)

    def plus(self, constant: float) -> "Estimate":
        """Return the estimate of x + constant."""
        return self.rescaled(1, constant)

    def is_above(self, bar: float) -> bool:
        """Tell whether the whole interval lies above the bar."""
        return self.low is not None and self.low > bar

    def is_below(self, bar: float) -> bool:
        """Tell whether the whole interval lies below the bar."""
        return self.high is not None and self.high < bar


class ExtremeCase(Record):
    """How far a figure would fall with one more case of the worst kind, and rise with one of the best."""

    fall: float
    rise: float


def wilson_bounds(events: float, trials: float) -> tuple[float, float]:
    """Return the ends of Wilson's (1927) interval for a proportion, without continuity correction."""
    centre = (events + Z**2 / 2) / (trials + Z**2)
    margin = Z * math.sqrt(max(events * (1 - events / trials), 0) + Z**2 / 4) / (trials + Z**2)
    # Rounding would leave the exact bounds 0 and 1 a hair away.
    return (centre - margin if events > 0 else 0.0, centre + margin if events < trials else 1.0)


def proportion(events: float, trials: float, interval: IntervalKind = "ordinary", tests: int = 1) -> Estimate:
    """Estimate events / trials, with Wilson's interval.

    The cautious interval also reaches Clopper and Pearson's (1934) exact bounds, whose tail is divided
    among the `tests` that are made together.
    """
    if not trials:
        return Estimate()
    wilson = Estimate(events / trials, *wilson_bounds(events, trials))
    if interval == "ordinary":
        return wilson
    from scipy.special import betaincinv  # slow to import

    others = trials - events
    low = float(betaincinv(events, others + 1, EXACT_TAIL / tests)) if events > 0 else 0.0
    high = 1 - float(betaincinv(others, events + 1, EXACT_TAIL / tests)) if others > 0 else 1.0
    return widest(wilson, Estimate(None, low, high))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """Estimate a − b for independent estimates, by Newcombe's (1998) square-and-add method."""
    if a.value is None or b.value is None:
        return Estimate()
    value = a.value - b.value
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(value)
    return Estimate(
        value,
        value - math.hypot(a.value - a.low, b.high - b.value),
        value + math.hypot(a.high - a.value, b.value - b.low),
    )


def p_of_zero(estimate: Estimate) -> float:
    """Return the two-sided p-value that a figure is zero, by a z test on the arm that faces zero."""
    if not estimate.value or estimate.low is None or estimate.high is None:
        return 1.0
    margin = estimate.value - estimate.low if estimate.value > 0 else estimate.high - estimate.value
    return math.erfc(Z * abs(estimate.value) / margin / math.sqrt(2)) if margin > 0 else 0.0


def wald(value: float, variance: float | None, floor: float = -math.inf, cap: float = math.inf) -> Estimate:
    """Return value ± 1.96 standard errors, clipped to the figure's range."""
    if variance is None:
        return Estimate(value)
    margin = Z * math.sqrt(variance)
    return Estimate(value, max(floor, value - margin), min(cap, value + margin))


def log_wald(value: float, log_variance: float) -> Estimate:
    """Return a ratio with Wald's interval on its logarithm."""
    factor = math.exp(min(Z * math.sqrt(log_variance), 200))
    return Estimate(value, value / factor, value * factor)


def logit_wald(share: float, variance: float) -> Estimate:
    """Return a share with Wald's interval on its log odds. A share of 0 or 1 gets no interval."""
    if not 0 < share < 1:
        return Estimate(share)
    spread = share * (1 - share)
    factor = math.exp(min(Z * math.sqrt(variance) / spread, 200))
    return Estimate(share, share / (share + (1 - share) * factor), share / (share + (1 - share) / factor))


def padded_wald(
    value: float, variance: float, extreme: ExtremeCase, floor: float, cap: float = math.inf
) -> Estimate:
    """Return Wald's interval, with each end moved as if UNSEEN more extreme cases had been seen."""

    def margin(step: float) -> float:
        return UNSEEN * step + Z * math.sqrt(variance + UNSEEN * step**2)

    return Estimate(value, max(floor, value - margin(extreme.fall)), min(cap, value + margin(extreme.rise)))


def with_wald_margin(cost: Estimate) -> Estimate:
    """Widen the interval of a mean cost to at least Wald's, which makes it cautious.

    An interval made of Wilson's leans upwards, so with few errors its lower end is too high. The geometric
    mean of its two arms is Wald's margin, which errs the other way.
    """
    if cost.value is None or cost.low is None or cost.high is None:
        return cost
    margin = math.sqrt(max((cost.value - cost.low) * (cost.high - cost.value), 0))
    floor = 0.0 if cost.low >= 0 else -math.inf
    return widest(cost, Estimate(None, max(floor, cost.value - margin), cost.value + margin))


def widest(first: Estimate, *others: Estimate) -> Estimate:
    """Return the first estimate's value, with an interval that contains the intervals of them all."""
    if first.value is None:
        return first
    lows = [each.low for each in (first, *others) if each.low is not None]
    highs = [each.high for each in (first, *others) if each.high is not None]
    return Estimate(first.value, min(lows, default=None), max(highs, default=None))
