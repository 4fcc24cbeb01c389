"""The 2×2 confusion matrix."""

from dataclasses import dataclass

import numpy as np

from informe.arrays import Ints


@dataclass(frozen=True)
class Confusion:
    """Counts are Python integers, so their products cannot overflow."""

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.fp + self.tn

    @property
    def flagged(self) -> int:
        return self.tp + self.fp

    @property
    def cleared(self) -> int:
        return self.fn + self.tn

    @property
    def n(self) -> int:
        return self.positives + self.negatives

    def inverted(self) -> "Confusion":
        """The matrix of the opposite answers."""
        return Confusion(tp=self.fn, fp=self.tn, fn=self.tp, tn=self.fp)

    def as_matrix(self) -> Ints:
        """Real classes in rows, the positive one first."""
        return np.array([[self.tp, self.fn], [self.fp, self.tn]], dtype=np.int64)
