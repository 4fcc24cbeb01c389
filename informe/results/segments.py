"""The segments in which the first model fails, and how large a one the search could have missed."""

from informe.metrics.segments import Fault
from informe.results.base import Frozen


class Condition(Frozen):
    """A test of one input: `low <= x < high` for a number, one of `values` for a label, or being missing."""

    column: str
    low: float | None = None
    high: float | None = None
    values: tuple[str, ...] = ()
    is_missing: bool = False


class WeakSegment(Frozen):
    """The cases that meet every condition, against their peers: the other cases with the same scores.

    Rates are of positives or, for a model of labels or of many classes, of errors. Rates, shares and costs
    are weighted. Counts are not, and an expected count is `n` times its rate.
    """

    conditions: tuple[Condition, ...]
    fault: Fault
    n: int
    share: float  # of all the cases
    rate: float
    peer_rate: float
    confirmation_p: float  # one-sided, on the cases that played no part in finding it
    positives: int | None = None  # with two classes
    forecast: float | None = None  # the mean probability, if the model gives one
    expected_positives: float | None = None  # by that forecast, or else by the peers; only for a score
    errors: int | None = None  # for a model of labels or of many classes
    auc: float | None = None  # where the scores are flat
    peer_auc: float | None = None
    error_cost: float | None = None  # over that of answering rightly, at the rule shown
    error_cost_share: float | None = None  # of the cost of all the model's errors


class SegmentSearch(Frozen):
    """What the search for weak segments looked at, and what it was able to see."""

    inputs: int
    counts_errors: bool  # and not positives
    # The share of the cases from which a segment at twice the odds is likely to be found. None if none is.
    detectable_share: float | None
