"""The tally: one model's cases, sorted once and accumulated.

A *cut* k flags the cases with the k highest distinct scores, so equal scores are never split.
Cut 0 flags nobody and the last cut flags everybody. Every matrix, curve and optimum is read off
the cumulative sums at the cuts.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints, Mass, Masses
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.sampling import ROUNDING, Sampling

# MERGED: The upper convex hull of points in ROC space (Provost and Fawcett, 2001). Counts give it exactly.


def upper_hull(fp: Masses, tp: Masses) -> Ints:
    """Positions of the hull's corners, among distinct points sorted by (fp, tp).

    Points on a side of the hull are not corners. The first and last points always are.
    """
    kept = _without_dents(fp, tp)
    x, y = fp[kept].tolist(), tp[kept].tolist()
    margin = 1 if fp.dtype.kind == "i" else 1 + ROUNDING
    chain: list[int] = []
    for c in range(len(kept)):  # Andrew's monotone chain
        while len(chain) > 1:
            a, b = chain[-2:]
            if (y[b] - y[a]) * (x[c] - x[b]) > (y[c] - y[b]) * (x[b] - x[a]) * margin:
                break
            chain.pop()
        chain.append(c)
    return kept[chain]


def _without_dents(fp: Masses, tp: Masses) -> Ints:
    """Drop in bulk the points at or under the line between their neighbours, while that pays."""
    kept = np.arange(len(fp))
    if fp.dtype.kind == "i" and int(fp[-1]) * int(tp[-1]) >= 2**63:
        return kept  # the products below would overflow
    while len(kept) > 64:
        dx, dy = np.diff(fp), np.diff(tp)
        bulges = np.flatnonzero(np.concatenate(([True], dy[:-1] * dx[1:] > dy[1:] * dx[:-1], [True])))
        if len(bulges) > 0.9 * len(kept):
            break
        kept, fp, tp = kept[bulges], fp[bulges], tp[bulges]
    return kept


Number = TypeVar("Number", np.int64, np.float64)
Pull = Callable[[Floats], Floats]  # of scores


@dataclass(frozen=True, eq=False)
class Stakes:
    """Where costs differ by case: the sum, over the cases flagged at each cut, of what an error adds."""

    tp: Floats
    fp: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows behind a tally, from the highest score down. Under a design, variances need them."""

    scores: Floats
    positive: Flags
    sampling: Sampling

    @cached_property
    def by_class(self) -> tuple[Floats, Floats, Sampling]:
        """The positives' scores, the negatives', and the sampling of the rows in that order."""
        positives, negatives = np.flatnonzero(self.positive), np.flatnonzero(~self.positive)
        return (
            self.scores[positives],
            self.scores[negatives],
            self.sampling.take(np.append(positives, negatives)),
        )

    @cached_property
    def skews(self) -> Floats:
        """Of the positives and of the negatives."""
        return self.sampling.skews((~self.positive).astype(np.int64), 2)

    @cached_property
    def _negated(self) -> Floats:
        return -self.scores

    def inverted(self) -> "Sample":
        return Sample(-self.scores[::-1], self.positive[::-1], self.sampling.take(slice(None, None, -1)))

    def levels(self, floors: Floats) -> Ints:
        """For each row, the position of the first of these descending scores that it reaches."""
        ends = np.searchsorted(self._negated, -floors, side="right")
        return np.arange(len(floors) + 1).repeat(np.diff(ends, prepend=0, append=len(self.scores)))


@dataclass(frozen=True, eq=False)
class Tally:
    scores: Floats  # distinct and descending; higher means more positive
    tp: Masses  # positives flagged at each cut; one longer than `scores`
    fp: Masses  # negatives flagged at each cut
    stakes: Stakes | None = None
    units: tuple[Mass, Mass] = (1, 1)  # what an effective positive weighs, and a negative (Kish's)
    rounding: float = 0.0  # shares of the cases that differ by less than this are equal
    sample: Sample | None = None  # None for independent, counted cases

    @property
    def positives(self) -> Mass:
        return cast(Mass, self.tp[-1].item())

    @property
    def negatives(self) -> Mass:
        return cast(Mass, self.fp[-1].item())

    @property
    def sizes(self) -> tuple[float, float]:
        """The effective positives and negatives."""
        return round(self.positives / self.units[0], 6), round(self.negatives / self.units[1], 6)

    @property
    def is_simple(self) -> bool:
        return self.sample is None or self.sample.sampling.is_simple

    @property
    def last_cut(self) -> int:
        return len(self.scores)

    @cached_property
    def bends(self) -> Ints:
        """The cuts at which the ROC curve may turn. Between two, the cases are of one class or one score."""
        positives, negatives = self.tp[1:] != self.tp[:-1], self.fp[1:] != self.fp[:-1]
        return _with_both_ends((positives[1:] | positives[:-1]) & (negatives[1:] | negatives[:-1]))

    @cached_property
    def outline(self) -> "Tally":
        """The same curve with fewer cuts, and so the same areas, placements and hull."""
        return self.merged(self.bends)

    @cached_property
    def hull(self) -> Ints:
        """The cuts at the corners of the curve's convex hull."""
        return self.bends[upper_hull(self.outline.fp, self.outline.tp)]

    def beside_positives(self) -> Ints:
        """All cuts but those within a run of negatives, where no rule is ever the best."""
        positives = self.tp[1:] != self.tp[:-1]
        return _with_both_ends(positives[1:] | positives[:-1])

    def merged(self, cuts: Ints) -> "Tally":
        """With only these cuts, which start at 0. The cases between two take their lowest score."""
        stakes = self.stakes and Stakes(self.stakes.tp[cuts], self.stakes.fp[cuts])
        return replace(
            self, scores=self.scores[cuts[1:] - 1], tp=self.tp[cuts], fp=self.fp[cuts], stakes=stakes
        )

    def occupied(self) -> "Tally":
        """Without the scores that no case has."""
        return self.merged(np.flatnonzero(np.diff(self.tp + self.fp, prepend=-1) != 0))

    def crosstab(self, cuts: Ints) -> Crosstab:
        """The positives and the negatives between these cuts, which go from the first to the last."""
        masses = np.diff([self.tp[cuts], self.fp[cuts]])
        if (sample := self.sample) is None:
            return Crosstab(masses)
        floors = np.where(cuts[1:-1] > 0, self.scores[cuts[1:-1] - 1], np.inf)
        cells = sample.levels(floors) + masses.shape[1] * ~sample.positive
        return Crosstab(masses, sample.sampling.products(cells, masses.size), self.is_simple, sample.skews)

    def answers(self, cut: int) -> Crosstab:
        """The matrix at a cut, with what its intervals need."""
        return self.crosstab(np.array([0, cut, self.last_cut]))

    def unit(self, if_positive: Pull, if_negative: Pull) -> Mass:
        """What an effective case weighs, for a figure that a case of each score moves by so much."""
        if (sample := self.sample) is None:
            return max(self.units)
        positives, negatives, sampling = sample.by_class
        return sampling.unit(np.append(if_positive(positives), if_negative(negatives)))

    def at_scores(self, values: Floats) -> Pull:
        """The function that gives these values, one for each of the tally's scores."""
        return lambda scores: values[np.searchsorted(-self.scores, -scores)]

    def cuts_at(self, thresholds: Floats) -> Ints:
        return self.last_cut - np.searchsorted(self.scores[::-1], thresholds)

    def cut_at(self, threshold: float) -> int:
        """The cut that flags every score >= threshold."""
        return self.last_cut - int(np.searchsorted(self.scores[::-1], threshold))

    def confusion(self, cut: int) -> Confusion:
        tp, fp = self.tp[cut].item(), self.fp[cut].item()
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def without(self, part: "Tally") -> "Tally":
        """Less some of its cases. Cuts that then flag the same ones remain."""
        cuts = np.append(0, part.cuts_at(self.scores))
        stakes = None
        if self.stakes and part.stakes:
            stakes = Stakes(self.stakes.tp - part.stakes.tp[cuts], self.stakes.fp - part.stakes.fp[cuts])
        return Tally(
            self.scores, self.tp - part.tp[cuts], self.fp - part.fp[cuts], stakes, self.units, self.rounding
        )

    def inverted(self) -> "Tally":
        """The tally of the negated scores."""
        stakes = self.stakes and Stakes(_from_the_end(self.stakes.tp), _from_the_end(self.stakes.fp))
        tp, fp = _from_the_end(self.tp), _from_the_end(self.fp)
        sample = self.sample and self.sample.inverted()
        return replace(self, scores=-self.scores[::-1], tp=tp, fp=fp, stakes=stakes, sample=sample)


def sampled_tally(scores: Floats, positive: Flags, sampling: Sampling, stakes: Floats | None = None) -> Tally:
    """A tally of masses, whose intervals follow the way in which the rows were sampled."""
    if not sampling.has_design:
        return tally(scores, positive, sampling.counts, stakes)
    if not (scores[1:] <= scores[:-1]).all():
        order = np.argsort(-scores)
        scores, positive, sampling = scores[order], positive[order], sampling.take(order)
        stakes = None if stakes is None else stakes[order]
    found = tally(scores, positive, sampling.masses, stakes)
    squares = sampling.products((~positive).astype(np.int64), 2).diagonal().tolist()
    masses = (found.positives, found.negatives)
    units = [square / mass if mass else sampling.unit() for square, mass in zip(squares, masses, strict=True)]
    sample = Sample(scores, positive, sampling)
    return replace(found, units=(units[0], units[1]), rounding=sampling.rounding, sample=sample)


def tally(
    scores: Floats, positive: Flags, counts: Masses | None = None, stakes: Floats | None = None
) -> Tally:
    """Tally rows that each stand for one case, or for `counts` of them (all above zero)."""
    order: slice | Ints = slice(None)
    if not (scores[1:] <= scores[:-1]).all():
        if counts is None and stakes is None:
            scores, positive = _ranked(scores, positive)
        else:
            order = np.argsort(scores)[::-1]
    distinct, cuts = _levels(scores[order])

    def at_cuts(values: NDArray[Number]) -> NDArray[Number]:
        weighted: Masses = values if counts is None else values * counts
        running = _running(weighted[order])
        return running if len(cuts) == len(running) else running[cuts]

    tp = at_cuts(positive.astype(np.int64))
    fp = cuts - tp if counts is None else at_cuts((~positive).astype(np.int64))
    summed = None if stakes is None else Stakes(at_cuts(stakes * positive), at_cuts(stakes * ~positive))
    return Tally(distinct, tp, fp, summed)


def _ranked(scores: Floats, positive: Flags) -> tuple[Floats, Flags]:
    """Both, from the highest score down. Sorting values is several times faster than sorting rows."""
    if scores.min() >= 0:
        sizes, classes = _by_size(scores, positive)
        return sizes[::-1], classes[::-1]
    sides = (np.flatnonzero(scores >= 0), np.flatnonzero(scores < 0))
    (above, its_classes), (below, their_classes) = (_by_size(scores[rows], positive[rows]) for rows in sides)
    return np.concatenate((above[::-1], -below)), np.concatenate((its_classes[::-1], their_classes))


def _by_size(scores: Floats, positive: Flags) -> tuple[Floats, Flags]:
    """A float's bits sort as its size does. Shifting the sign out leaves a bit to carry the class."""
    keys = scores.astype(np.float64, copy=False).view(np.uint64) << 1
    keys |= positive
    keys.sort()
    classes = (keys.astype(np.uint8) & 1).view(np.bool_)
    keys >>= 1
    return keys.view(np.float64), classes


def _levels(ranked: Floats) -> tuple[Floats, Ints]:
    """The distinct scores, and how many rows each cut flags."""
    differs = ranked[1:] != ranked[:-1]
    # Adding zero turns -0.0 into 0.0, which would otherwise depend on the order of the rows.
    if differs.all():
        return ranked + 0.0, np.arange(len(ranked) + 1)
    cuts = _with_both_ends(differs)
    return ranked[cuts[:-1]] + 0.0, cuts


def _with_both_ends(is_inner_cut: Flags) -> Ints:
    return np.flatnonzero(np.concatenate(([True], is_inner_cut, [True])))


def _from_the_end(running: NDArray[Number]) -> NDArray[Number]:
    return np.asarray(running[-1] - running[::-1])


def _running(values: NDArray[Number]) -> NDArray[Number]:
    """Cumulative sums that start at zero."""
    sums = np.zeros(len(values) + 1, dtype=values.dtype)
    np.cumsum(values, out=sums[1:])
    return sums
