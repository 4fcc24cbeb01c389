"""How far apart two cuts of a tally must be, so that their difference describes no handful of cases."""

from bisect import bisect, insort
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from informe.arrays import Flags, Floats, Ints, blocks
from informe.metrics.sampling import Sampling
from informe.metrics.tally import Tally, tally
from informe.records import Record


class Headcount(Record, eq=False):
    """The cases of one kind that each cut flags, whatever they weigh."""

    flagged: Callable[[int], int]  # cases at a cut; with subjects, rows
    total: int
    subjects: Ints | None  # of those rows, from the highest score down
    floor: int

    def allows(self, start: int, stop: int) -> bool:
        """Tell whether two cuts differ by none of these cases, by all of them, or by the floor at least."""
        first, last = self.flagged(start), self.flagged(stop)
        if last - first in (0, self.total):
            return True
        if self.subjects is None or last - first < self.floor:
            return last - first >= self.floor
        rows = self.subjects[first:last]
        # The first few rows are nearly always enough.
        return len(set(rows[: 2 * self.floor].tolist())) >= self.floor or self._has_enough(rows)

    def _has_enough(self, subjects: Ints) -> bool:
        """Tell whether some rows have the floor of subjects, reading no more of them than it takes."""
        seen = set()
        for block in blocks(len(subjects), 16 * self.floor):
            seen.update(subjects[block].tolist())
            if len(seen) >= self.floor:
                return True
        return False


class Spacing(Record, eq=False):
    """The floor on what lies between two cuts of a tally: cases, or subjects if there are any.

    It holds for all the cases, and for each kind whose weights or amounts are summed apart.
    """

    tally: Tally
    scores: Floats  # of each row
    sampling: Sampling
    floor: int
    kinds: tuple[Flags, ...] = ()  # the rows of each

    def thinned(self, wanted: Iterable[int], kept: Iterable[int] = (), avoided: Iterable[int] = ()) -> Ints:
        """Return both ends, the `kept` cuts, and each wanted one that is far enough from those before it.

        `avoided` are cuts whose counts are known from elsewhere, so the others stay away from them too.
        """
        cuts = sorted({0, self.tally.last_cut, *kept})
        if self.floor == 1:
            return np.unique([*cuts, *wanted])
        known = sorted({*cuts, *avoided})
        for cut in wanted:
            if _contains(cuts, cut) or not self._fits(cut, cuts):
                continue
            if _neighbours(known, cut) == _neighbours(cuts, cut) or self._fits(cut, known):
                insort(cuts, cut)
                insort(known, cut)
        return np.array(cuts)

    def _fits(self, cut: int, others: Sequence[int]) -> bool:
        """Tell whether a cut is one of some sorted others, or far enough from its neighbours among them."""
        if _contains(others, cut):
            return True
        before, after = _neighbours(others, cut)
        return all(each.allows(before, cut) and each.allows(cut, after) for each in self._heads)

    @cached_property
    def _heads(self) -> list[Headcount]:
        heads, kinds = [], self.kinds
        if self.sampling.has_design:
            kinds = (np.ones(len(self.scores), dtype=np.bool_), *kinds)
        else:  # the tally has the counts of all the cases
            tp, fp = self.tally.tp, self.tally.fp
            heads.append(
                Headcount(lambda k: int(tp.item(k) + fp.item(k)), int(tp[-1] + fp[-1]), None, self.floor)
            )
        if not kinds:
            return heads
        is_sorted = (self.scores[1:] <= self.scores[:-1]).all()
        order = slice(None) if is_sorted else np.argsort(-self.scores)
        scores, sampling = self.scores[order], self.sampling.take(order)
        counts, subjects = (sampling.counts, None) if sampling.subjects is None else (None, sampling.subjects)
        for rows in (kind[order] for kind in kinds):
            running = tally(scores, rows, counts).tp
            own = None if subjects is None else subjects[np.flatnonzero(rows)]
            heads.append(Headcount(running.item, running.item(-1), own, self.floor))
        return heads


def has_unequal_weights(sampling: Sampling) -> bool:
    """Tell whether a sum of weights says more than how many cases it has."""
    return sampling.weights is not None and bool(sampling.weights.min() != sampling.weights.max())


def _neighbours(cuts: Sequence[int], cut: int) -> Sequence[int]:
    """Return the last of some sorted cuts that is not past a cut, and the first that is."""
    k = bisect(cuts, cut)
    return cuts[k - 1 : k + 1]


def _contains(cuts: Sequence[int], cut: int) -> bool:
    return cuts[bisect(cuts, cut) - 1] == cut
