"""The distribution of each of the model's inputs, and how far it has moved from its reference."""

from typing import Literal, Self

from pydantic import model_validator

from informe.metrics.intervals import Estimate
from informe.results.base import Frozen

Direction = Literal[
    "higher", "lower", "narrower", "wider", "other_levels", "new_values", "more_missing", "fewer_missing"
]
Shares = tuple[float | None, ...]

REST, MISSING = -2, -1  # the places of the last two bins


class Bins(Frozen):
    """The bins of an input: its ranges or its levels, then any other value, and last the missing ones."""

    is_numeric: bool = False
    edges: tuple[float, ...] = ()  # a value at an edge is in the range above it
    levels: tuple[str, ...] = ()  # the commonest first

    @property
    def count(self) -> int:
        """The number of bins."""
        return (len(self.edges) + 1 if self.is_numeric else len(self.levels)) + 2


class Distribution(Frozen):
    """The share of the cases in each bin.

    A bin under the floor on small cells has None, even if it is empty. If all such bins together are under
    the floor too, their cases count in the largest bin.
    """

    bins: Bins
    shares: Shares
    effective_size: float  # the independent cases that the shares are worth
    sizes: tuple[int, ...] = ()  # as the floor counts them, and 0 if under it. Only for a later audit
    size: int  # of the whole, counted likewise
    has_subjects: bool = False  # and so those sizes are of subjects
    floor: int

    @model_validator(mode="after")
    def _fills_its_bins(self) -> Self:
        """Reject a distribution that has more or fewer figures than bins."""
        if len(self.shares) != self.bins.count or len(self.sizes) not in (0, self.bins.count):
            raise ValueError("a distribution that does not fit its bins")
        return self

    @property
    def most_hidden(self) -> float:
        """About the largest share that a bin under the floor can have."""
        return (self.floor - 1) / max(min(self.size, self.effective_size), 1)


class FeatureOrigin(Frozen):
    """An input in the first report of the chain that had enough cases of it."""

    name: str
    report: int  # its place in the history
    distribution: Distribution
    is_absent: bool = False  # from the previous report


class Shift(Frozen):
    """An input's reference, which is an earlier report or another partition, and the test against it."""

    report: int | None = None  # its place in the history
    partition: str | None = None
    before: Shares  # in the bins of the input's own distribution
    typical: float  # the mean PSI that chance alone gives
    p: float | None  # not corrected for the number of inputs; None with too few cases
    new_levels: tuple[str, ...] = ()  # common now, and absent or rare in the reference
    is_retyped: bool = False  # numbers have become labels, or labels numbers


class FeatureResult(Frozen):
    """One input of the model, on the cases that are watched. An audit keeps the bins of its origin."""

    name: str
    psi: Estimate = Estimate()
    distribution: Distribution
    shift: Shift | None = None

    @model_validator(mode="after")
    def _shares_its_bins(self) -> Self:
        """Reject a reference that has other bins."""
        if self.shift and len(self.shift.before) != self.distribution.bins.count:
            raise ValueError("a reference that does not fit the bins")
        return self

    @property
    def excess(self) -> float:
        """The PSI, less what chance alone gives on average. It is what must reach `PSI_THAT_MATTERS`."""
        return (self.psi.value or 0.0) - (self.shift.typical if self.shift else 0.0)
