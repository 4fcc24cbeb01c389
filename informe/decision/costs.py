"""What each outcome costs, and so what each rule costs."""

from dataclasses import dataclass

import numpy as np

from informe.arrays import Floats, Ints
from informe.metrics.tally import Tally


@dataclass(frozen=True)
class Costs:
    fp: float
    fn: float

    def per_case(self, tally: Tally, cuts: Ints) -> Floats:
        """The mean cost at each of these cuts."""
        total = self.fp * tally.fp[cuts].astype(np.float64) + self.fn * (tally.positives - tally.tp[cuts])
        return total / (tally.positives + tally.negatives)


def first_cheapest(costs: Floats) -> int:
    """The position of the first minimum. Costs that differ only by rounding are equal."""
    least = costs.min()
    return int(np.argmax(costs <= least + 1e-13 * abs(least)))
