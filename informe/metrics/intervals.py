"""Estimates and their 95 % intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from informe.metrics.bounds import CONFIDENCE

TAIL = round((1 - CONFIDENCE) / 2, 12)  # left out on each side; rounded, since 1 − 0.95 is not 0.05 in floats
Z = NormalDist().inv_cdf(1 - TAIL)
NO_VARIANCE = 1e-24  # what is under this is rounding


@dataclass(frozen=True)
class Estimate:
    """A figure and its interval. An undefined figure, or a missing interval, is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def rescaled(self, slope: float, offset: float = 0.0) -> "Estimate":
        """The estimate of slope · x + offset."""
        value, low, high = (
            None if x is None else slope * x + offset for x in (self.value, self.low, self.high)
        )
        return Estimate(value, low, high) if slope >= 0 else Estimate(value, high, low)

    def is_above(self, bar: float) -> bool:
        return self.low is not None and self.low > bar

    def is_below(self, bar: float) -> bool:
        return self.high is not None and self.high < bar


def wilson_bounds(events: float, trials: float, z: float = Z) -> tuple[float, float]:
    """Wilson (1927), without continuity correction."""
    centre = (events + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(max(events * (1 - events / trials), 0) + z**2 / 4) / (trials + z**2)
    # Rounding would leave the exact bounds 0 and 1 a hair away.
    return (centre - margin if events > 0 else 0.0, centre + margin if events < trials else 1.0)


def proportion(events: float, trials: float) -> Estimate:
    return Estimate(events / trials, *wilson_bounds(events, trials)) if trials else Estimate()


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b for independent estimates, by Newcombe's (1998) square-and-add method."""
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
    """Two-sided, by a z test whose standard error is read off the interval, on the side that faces zero."""
    if not estimate.value or estimate.low is None or estimate.high is None:
        return 1.0
    margin = estimate.value - estimate.low if estimate.value > 0 else estimate.high - estimate.value
    return math.erfc(Z * abs(estimate.value) / margin / math.sqrt(2)) if margin > 0 else 0.0


def wald(value: float, variance: float | None, floor: float = -math.inf, cap: float = math.inf) -> Estimate:
    """value ± 1.96 standard errors, clipped to the figure's range."""
    if variance is None:
        return Estimate(value)
    margin = Z * math.sqrt(variance)
    return Estimate(value, max(floor, value - margin), min(cap, value + margin))


def log_wald(value: float, log_variance: float) -> Estimate:
    """The interval of a ratio, built on its logarithm."""
    factor = math.exp(min(Z * math.sqrt(log_variance), 200))
    return Estimate(value, value / factor, value * factor)


def logit_wald(share: float, variance: float) -> Estimate:
    """The interval of a figure between 0 and 1, built on its log odds. There is none at either end."""
    if not 0 < share < 1:
        return Estimate(share)
    spread = share * (1 - share)
    factor = math.exp(min(Z * math.sqrt(variance) / spread, 200))
    return Estimate(share, share / (share + (1 - share) * factor), share / (share + (1 - share) / factor))


# MERGED: What cautious intervals are made of. They decide criteria, so each end must hold on its own.
# MERGED:
# MERGED: The usual intervals cover about 95 % of the time, but their misses fall mostly on one side when few
# MERGED: errors were seen. benchmarks/criteria.py measures how often each end of a cautious one is wrong.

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

EXACT_TAIL = 0.04  # under 5 %, so that a figure made of two proportions stays within it too
UNSEEN = 1.5  # extreme cases: with none seen, `padded` then allows for 3.9, as Wilson's bound does for 3.8


@dataclass(frozen=True)
class Influence:
    """How far a figure would fall with one more case of the worst kind, and rise with one of the best."""

    fall: float
    rise: float


def widest(first: Estimate, *others: Estimate) -> Estimate:
    """The first one's value, with an interval that holds all of theirs."""
    if first.value is None:
        return first
    lows = [each.low for each in (first, *others) if each.low is not None]
    highs = [each.high for each in (first, *others) if each.high is not None]
    return Estimate(first.value, min(lows, default=None), max(highs, default=None))


def cautious_proportion(events: float, trials: float, tests: int = 1) -> Estimate:
    """Wilson's interval, stretched where need be to Clopper and Pearson's (1934) exact bounds.

    As one of several `tests`, it has only its share of their tail.
    """
    from scipy.special import betaincinv  # slow to import

    if not trials:
        return Estimate()
    others = trials - events
    low = float(betaincinv(events, others + 1, EXACT_TAIL / tests)) if events > 0 else 0.0
    high = 1 - float(betaincinv(others, events + 1, EXACT_TAIL / tests)) if others > 0 else 1.0
    return widest(proportion(events, trials), Estimate(None, low, high))


def padded(value: float, variance: float, one: Influence, floor: float, cap: float = math.inf) -> Estimate:
    """Wald's interval, with each end reckoned as if the sample had UNSEEN more cases that pull that way."""

    def margin(step: float) -> float:
        return UNSEEN * step + Z * math.sqrt(variance + UNSEEN * step**2)

    return Estimate(value, max(floor, value - margin(one.fall)), min(cap, value + margin(one.rise)))


def cautious_cost(cost: Estimate) -> Estimate:
    """An interval made of Wilson's leans upwards, and with few errors its lower end is too high.

    The geometric mean of its two arms is Wald's margin, which errs the other way.
    """
    if cost.value is None or cost.low is None or cost.high is None:
        return cost
    margin = math.sqrt(max((cost.value - cost.low) * (cost.high - cost.value), 0))
    floor = 0.0 if cost.low >= 0 else -math.inf
    return widest(cost, Estimate(None, max(floor, cost.value - margin), cost.value + margin))
