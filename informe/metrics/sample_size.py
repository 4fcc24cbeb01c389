"""How much larger a sample must be for its intervals to clear a bar, if its estimates are the truth."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.intervals import Estimate, Z
from informe.records import Record

POWER = 0.8  # four times in five
_MOST_DOUBLINGS = 20  # an estimate that needs a million times the cases is as good as on the bar


class Lead(Record):
    """An estimate on the passing side of a bar, with the arm of its interval that faces the bar.

    In a sample k times as large that arm is taken to be Z·error/√k + skew/k, as that of Wilson's interval
    nearly is. The geometric mean of the two arms gives the standard error, and the rest is the skew.
    """

    gap: float  # from the estimate to the bar
    error: float
    skew: float
    size: float  # the effective cases behind the estimate
    fixed: float = 0.0  # the arm that comes from another sample, which does not grow

    @classmethod
    def of(
        cls, estimate: Estimate, bar: float, is_floor: bool, size: float, growing: Estimate | None = None
    ) -> "Lead | None":
        """Measure an estimate's lead over a bar. Return None if it has none, or no interval on that side.

        If the estimate is a difference between two samples, `growing` is the term whose sample can grow.
        """
        if estimate.value is None or (gap := estimate.value - bar if is_floor else bar - estimate.value) <= 0:
            return None
        whole, _ = _arms(estimate, is_floor)
        near, far = _arms(growing or estimate, is_floor)
        if not math.isfinite(whole + near):
            return None
        margin = math.sqrt(max(near * far, 0)) if math.isfinite(far) else near
        return cls(gap, margin / Z, near - margin, size, math.sqrt(max(whole**2 - near**2, 0)))

    def power(self, growth: float) -> float:
        """Return the chance that a sample this many times as large clears the bar, and has enough cases."""
        error = self.error / math.sqrt(growth)
        room = self.gap - math.hypot(Z * error + self.skew / growth, self.fixed)
        clears = NormalDist().cdf(room / error) if error else float(room > 0)
        cases = self.size * growth
        return clears * NormalDist().cdf((cases - TOO_FEW_CASES + 0.5) / math.sqrt(cases))


def _arms(estimate: Estimate, is_floor: bool) -> tuple[float, float]:
    """Return the arm of an interval that faces the bar, and then the other. A missing one is infinite."""
    below, above = (
        math.inf if end is None or estimate.value is None else abs(end - estimate.value)
        for end in (estimate.low, estimate.high)
    )
    return (below, above) if is_floor else (above, below)


def growth_needed(leads: Sequence[Lead]) -> float | None:
    """Return the factor by which a sample must grow for all these independent leads to hold, at `POWER`."""

    def is_enough(doublings: float) -> bool:
        return math.prod(lead.power(2**doublings) for lead in leads) >= POWER

    short, enough = 0.0, float(_MOST_DOUBLINGS)
    if not is_enough(enough):
        return None
    while enough - short > 1e-4:
        middle = (short + enough) / 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return float(2**enough)


def rounded_up(cases: float) -> int:
    """Round a number of cases up to two significant digits, since it is only a guide."""
    step: int = 10 ** max(len(str(int(cases))) - 2, 0)
    return math.ceil(cases / step) * step
