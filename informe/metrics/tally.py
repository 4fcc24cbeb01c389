"""The tally: one model's cases, sorted once and accumulated.

A *cut* k flags the cases with the k highest distinct scores, so equal scores are never split.
Cut 0 flags nobody and the last cut flags everybody. Every matrix, curve and optimum is read off
the cumulative sums at the cuts.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints
from informe.metrics.confusion import Confusion

Number = TypeVar("Number", np.int64, np.float64)


@dataclass(frozen=True, eq=False)
class Stakes:
    """Where costs differ by case: the sum, over the cases flagged at each cut, of what an error adds."""

    tp: Floats
    fp: Floats


@dataclass(frozen=True, eq=False)
class Tally:
    scores: Floats  # distinct and descending; higher means more positive
    tp: Ints  # positives flagged at each cut; one longer than `scores`
    fp: Ints  # negatives flagged at each cut
    stakes: Stakes | None = None

    @property
    def positives(self) -> int:
        return int(self.tp[-1])

    @property
    def negatives(self) -> int:
        return int(self.fp[-1])

    @property
    def last_cut(self) -> int:
        return len(self.scores)

    @cached_property
    def travelled(self) -> Floats:
        """How far along the ROC curve each cut lies, from 0 to 2."""
        return self.tp / self.positives + self.fp / self.negatives

    def cut_at(self, threshold: float) -> int:
        """The cut that flags every score >= threshold."""
        return self.last_cut - int(np.searchsorted(self.scores[::-1], threshold))

    def confusion(self, cut: int) -> Confusion:
        tp, fp = int(self.tp[cut]), int(self.fp[cut])
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def inverted(self) -> "Tally":
        """The tally of the negated scores."""
        stakes = self.stakes and Stakes(_from_the_end(self.stakes.tp), _from_the_end(self.stakes.fp))
        return Tally(-self.scores[::-1], _from_the_end(self.tp), _from_the_end(self.fp), stakes)


def tally(scores: Floats, positive: Flags, counts: Ints | None = None, stakes: Floats | None = None) -> Tally:
    """Tally rows that each stand for one case, or for `counts` of them (all above zero)."""
    order = slice(None) if (scores[1:] <= scores[:-1]).all() else np.argsort(scores)[::-1]
    ranked = scores[order]
    cuts = np.flatnonzero(np.concatenate(([True], ranked[1:] != ranked[:-1], [True])))

    def at_cuts(values: NDArray[Number]) -> NDArray[Number]:
        weighted: NDArray[Any] = values if counts is None else values * counts
        return _running(weighted[order])[cuts]

    tp = at_cuts(positive.astype(np.int64))
    flagged = cuts if counts is None else _running(counts[order])[cuts]
    summed = None if stakes is None else Stakes(at_cuts(stakes * positive), at_cuts(stakes * ~positive))
    # Adding zero turns -0.0 into 0.0, which would otherwise depend on the order of the rows.
    return Tally(ranked[cuts[:-1]] + 0.0, tp, flagged - tp, summed)


def _from_the_end(running: NDArray[Number]) -> NDArray[Number]:
    return np.asarray(running[-1] - running[::-1])


def _running(values: NDArray[Number]) -> NDArray[Number]:
    """Cumulative sums that start at zero."""
    sums = np.zeros(len(values) + 1, dtype=values.dtype)
    np.cumsum(values, out=sums[1:])
    return sums
