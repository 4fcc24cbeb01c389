"""A model's figures in each partition of the data, such as development and validation."""

from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.results.base import Frozen

COMPARED = ("auc", "fnr", "fpr", "error_rate", "observed_expected")  # between partitions


class Partition(Frozen):
    """The rows with one value of the partition column, at the rule that the judged ones show."""

    name: str
    is_judged: bool
    n: int
    positives: int | None = None
    is_small: bool = False
    withheld: int | None = None  # on the judged one: how many others are under the floor, and so left out
    auc: Estimate = Estimate()
    confusion: Confusion | None = None
    indicators: dict[str, Estimate] = {}
    observed_expected: Estimate | None = None  # with more than two classes, of the likeliest one's hits
    brier: Estimate | None = None
    psi: Estimate  # against the judged partition
    p_holm: dict[str, float] = {}  # of each figure's difference from the judged one's, if it was tested

    def figure(self, key: str) -> Estimate:
        """Return the figure with this key, or an undefined estimate if there is none."""
        estimate: Estimate | None = self.indicators.get(key) or getattr(self, key, None)
        return estimate or Estimate()
