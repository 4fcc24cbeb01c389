"""The 2×2 confusion matrix, and its natural frequencies: whole cases out of a round number."""

from dataclasses import dataclass

import numpy as np

from informe.arrays import Mass, Masses

FEWEST_OF_A_CLASS = 10  # in natural frequencies, so that its split into hits and errors means something


@dataclass(frozen=True)
class Confusion:
    """A 2×2 matrix of sums of weights or of counts (Python integers, so that products cannot overflow)."""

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
        """Return the matrix of the opposite answers."""
        return Confusion(tp=self.fn, fp=self.tn, fn=self.tp, tn=self.fp)

    def as_matrix(self) -> Masses:
        """Return the cells as an array, with the real classes in rows and the positive one first."""
        return np.array([[self.tp, self.fn], [self.fp, self.tn]])


def natural_frequencies(m: Confusion, prevalence: float | None = None, finer: int = 1) -> Confusion:
    """Scale a matrix to 1000 whole cases, or to 10 000 or more where a class is rare.

    See Gigerenzer and Hoffrage (1995). The cells add up, and `finer` multiplies their total.
    """
    share = m.positives / m.n if prevalence is None else prevalence
    base = 1000
    while whole_cases(base * min(share, 1 - share)) < FEWEST_OF_A_CLASS:
        base *= 10
    base *= finer
    positives = whole_cases(base * share)
    fn, fp = scaled_count(m.fn, m.positives, positives), scaled_count(m.fp, m.negatives, base - positives)
    return Confusion(positives - fn, fp, fn, base - positives - fp)


def scaled_count(part: float, whole: float, to: int) -> int:
    """Express part / whole as a count out of `to`, never rounding a few to none nor nearly all to all."""
    if not (part and to):
        return 0
    return min(max(whole_cases(part * to / whole), 1), to - int(part < whole))


def whole_cases(cases: float) -> int:
    """Round to whole cases, in two steps so that a half goes the same way at any scale of the weights."""
    return round(round(cases, 6))
