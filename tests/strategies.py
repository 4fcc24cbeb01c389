"""Generated data for property-based tests: small, full of ties, with and without counts."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from informe.metrics.confusion import Confusion
from informe.metrics.tally import tally


@dataclass
class Rows:
    scores: np.ndarray
    positive: np.ndarray
    counts: np.ndarray

    def tally(self):
        return tally(self.scores, self.positive, self.counts)

    def expanded(self):
        """One row for each case."""
        return np.repeat(self.scores, self.counts), np.repeat(self.positive, self.counts)

    def confusion(self, flagged):
        """The matrix by plain counting."""
        real = self.positive
        cells = (flagged & real, flagged & ~real, ~flagged & real, ~flagged & ~real)
        return Confusion(*(int(self.counts[cell].sum()) for cell in cells))

    def every_confusion(self):
        """One matrix for each threshold, from flagging nobody to flagging everybody."""
        return [self.confusion(self.scores >= t) for t in [np.inf, *sorted(set(self.scores), reverse=True)]]


scores = st.one_of(st.integers(-3, 6).map(float), st.floats(-50, 50).map(lambda x: round(x, 3)))


@st.composite
def rows(draw, size=None):
    size = size or draw(st.integers(4, 30))
    positive = [
        True,
        True,
        False,
        False,
        *draw(st.lists(st.booleans(), min_size=size - 4, max_size=size - 4)),
    ]
    return Rows(
        np.array(draw(st.lists(scores, min_size=size, max_size=size))),
        np.array(positive),
        np.array(draw(st.lists(st.integers(1, 4), min_size=size, max_size=size))),
    )


@st.composite
def rivals(draw, most=3):
    """Several models on the same rows."""
    first = draw(rows())
    column = st.lists(scores, min_size=len(first.scores), max_size=len(first.scores))
    others = draw(st.lists(column, min_size=1, max_size=most - 1))
    return [first, *(Rows(np.array(other), first.positive, first.counts) for other in others)]


def confusions(least=0):
    cell = st.integers(least, 60)
    return st.builds(Confusion, cell, cell, cell, cell).filter(lambda m: m.positives and m.negatives)
