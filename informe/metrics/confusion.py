"""The 2×2 confusion matrix, and its natural frequencies: whole cases out of a round number."""

import numpy as np

from informe.arrays import Mass, Masses
from informe.records import Record

MOST_PLACES = 12  # of a fraction of a case
FEWEST_OF_A_CLASS = 10  # in natural frequencies, so that its split into hits and errors means something


class Confusion(Record):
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


def scaled_count(part: float, whole: float, to: float) -> float:
    """Express part / whole as whole cases out of `to`.

    Where that would make a few into none, or nearly all into all, keep the decimals that show the first
    digit of the few. The explorer's script does the same.
    """
    if not (part and to):
        return 0
    if part >= whole:
        return to
    exact, few = part * to / whole, min(part, whole - part) * to / whole
    if whole_cases(few):
        return whole_cases(exact)
    return round(exact, min(-int(f"{few:.0e}".partition("e")[2]), MOST_PLACES))


def whole_cases(cases: float) -> int:
    """Round to whole cases, in two steps so that a half goes the same way at any scale of the weights."""
    return round(round(cases, 6))
