"""The 2×2 confusion matrix."""

from dataclasses import dataclass

import numpy as np

from informe.arrays import Mass, Masses


@dataclass(frozen=True)
class Confusion:
    """Counts, as Python integers so that their products cannot overflow, or sums of weights."""

    tp: Mass
    fp: Mass
    fn: Mass
    tn: Mass

    @property
    def positives(self) -> Mass:
        return self.tp + self.fn

    @property
    def negatives(self) -> Mass:
        return self.fp + self.tn

    @property
    def flagged(self) -> Mass:
        return self.tp + self.fp

    @property
    def cleared(self) -> Mass:
        return self.fn + self.tn

    @property
    def n(self) -> Mass:
        return self.positives + self.negatives

    def inverted(self) -> "Confusion":
        """The matrix of the opposite answers."""
        return Confusion(tp=self.fn, fp=self.tn, fn=self.tp, tn=self.fp)

    def as_matrix(self) -> Masses:
        """Real classes in rows, the positive one first."""
        return np.array([[self.tp, self.fn], [self.fp, self.tn]])


# MERGED: A matrix as natural frequencies: whole cases out of a round number (Gigerenzer and Hoffrage, 1995).

FEWEST = 10  # of the rarer class, so that its split into hits and errors means something


def natural_frequencies(m: Confusion, prevalence: float | None = None, finer: int = 1) -> Confusion:
    """The matrix of 1000 cases, or of 10 000 or more where a class is rare. Its cells add up.

    `finer` multiplies that number of cases.
    """
    share = m.positives / m.n if prevalence is None else prevalence
    base = 1000
    while _whole(base * min(share, 1 - share)) < FEWEST:
        base *= 10
    base *= finer
    positives = _whole(base * share)
    fn, fp = scaled(m.fn, m.positives, positives), scaled(m.fp, m.negatives, base - positives)
    return Confusion(positives - fn, fp, fn, base - positives - fp)


def scaled(part: float, whole: float, to: int) -> int:
    """Rounding never turns "a few" into "none", nor "nearly all" into "all"."""
    if not (part and to):
        return 0
    return min(max(_whole(part * to / whole), 1), to - int(part < whole))


def _whole(cases: float) -> int:
    """Rounded twice, so that a half goes the same way whatever the scale of the weights."""
    return round(round(cases, 6))
