"""How much larger a sample must be for its intervals to clear a bar, if its estimates are the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.intervals import Estimate, Z

POWER = 0.8  # four times in five
_MOST_DOUBLINGS = 20  # an estimate that needs a million times the cases is as good as on the bar


@dataclass(frozen=True)
class Lead:
    """An estimate on the passing side of a bar, with the arm of its interval that faces the bar.

    In a sample k times as large that arm is taken to be Z·error/√k + skew/k, as that of Wilson's interval
    nearly is. The geometric mean of the two arms gives the standard error, and the rest is the skew.
    """

    gap: float  # from the estimate to the bar
    error: float
    skew: float
    size: float  # the effective cases behind the estimate

    @classmethod
    def of(cls, estimate: Estimate, bar: float, is_floor: bool, size: float) -> "Lead | None":
        """Measure an estimate's lead over a bar. Return None if it has none, or no interval on that side."""
        facing = estimate.rescaled(1, -bar) if is_floor else estimate.rescaled(-1, bar)
        gap, low, high = facing.value, facing.low, facing.high
        if gap is None or low is None or gap <= 0 or not math.isfinite(near := gap - low):
            return None
        far = high - gap if high is not None and math.isfinite(high) else near
        margin = math.sqrt(max(near * far, 0))
        return cls(gap, margin / Z, near - margin, size)

    def power(self, growth: float) -> float:
        """Return the chance that a sample this many times as large clears the bar, and has enough cases."""
        room, error = self.gap - self.skew / growth, self.error / math.sqrt(growth)
        clears = NormalDist().cdf(room / error - Z) if error else float(room > 0)
        cases = self.size * growth
        return clears * NormalDist().cdf((cases - TOO_FEW_CASES + 0.5) / math.sqrt(cases))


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
