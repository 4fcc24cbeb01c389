"""A model's figures in each group and each period."""

from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.results.base import Frozen


class BackTest(Frozen):
    """A test of the positives that the probabilities forecast against those that occurred."""

    # The slice's `n` times its mean forecast: with a stated prevalence, allowing for how they were drawn.
    expected_positives: float
    jeffreys_p: float
    jeffreys_p_underestimate: float  # one-sided, as banks report it
    fails: bool  # after Holm's correction


class Slice(Frozen):
    """A group or a period, at the threshold that all share."""

    column: str
    name: str
    n: int  # rows or counted cases, as is `positives`, whatever they weigh
    positives: int | None = None
    auc: Estimate = Estimate()
    confusion: Confusion | None = None
    indicators: dict[str, Estimate]
    cost_per_case: Estimate | None = None
    is_small: bool
    is_pooled: bool = False  # it holds slices that are under the floor on small cells
    gaps: dict[str, Estimate] = {}  # its error rates minus those of all the other cases
    compared: tuple[str, ...] = ()  # the rates put to a test that could have found a difference
    stands_out: tuple[str, ...] = ()  # the rates whose gap holds after Holm's correction
    back_test: BackTest | None = None
    is_reference: bool = False  # the group that the others of its column are set against
    ratios: dict[str, Estimate] = {}  # its rates over those of that group
    unlike_reference: tuple[str, ...] = ()  # the rates whose ratio is not 1, after Holm's correction

    @property
    def expected_in_matrix(self) -> float | None:
        """The positives expected, on the scale of the matrix: with weights, that of their sums."""
        if self.back_test is None or self.confusion is None:
            return None
        return self.back_test.expected_positives * (self.confusion.n / self.n)
