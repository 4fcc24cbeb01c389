"""The tally: one model's cases, sorted once and accumulated.

A *cut* k flags the cases with the k highest distinct scores, so equal scores are never split.
Cut 0 flags nobody and the last cut flags everybody. Every matrix, curve and optimum is read off
the cumulative sums at the cuts.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints, Mass, Masses
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.sampling import ROUNDING, Sampling
from informe.records import Record

Number = TypeVar("Number", np.int64, np.float64)
OfScores = Callable[[Floats], Floats]  # gives a value for each of some scores


class Stakes(Record, eq=False):
    """The extra cost of an error, summed over the cases flagged at each cut, where costs differ by case."""

    tp: Floats
    fp: Floats


class TalliedRows(Record, eq=False):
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
        """The skews of the positives' and the negatives' weights, as `Sampling.skews` defines them."""
        return self.sampling.skews((~self.positive).astype(np.int64), 2)

    @cached_property
    def _negated(self) -> Floats:
        return -self.scores

    def inverted(self) -> "TalliedRows":
        """Return the same rows with their scores negated."""
        return TalliedRows(-self.scores[::-1], self.positive[::-1], self.sampling.take(slice(None, None, -1)))

    def levels(self, floors: Floats) -> Ints:
        """Return, for each row, the position of the first of these descending scores that it reaches."""
        ends = np.searchsorted(self._negated, -floors, side="right")
        return np.arange(len(floors) + 1).repeat(np.diff(ends, prepend=0, append=len(self.scores)))


class Tally(Record, eq=False):
    """One model's distinct scores, with the running mass of positives and negatives at each cut."""

    scores: Floats  # distinct and descending; higher means more positive
    tp: Masses  # positives flagged at each cut; one longer than `scores`
    fp: Masses  # negatives flagged at each cut
    stakes: Stakes | None = None
    units: tuple[Mass, Mass] = (1, 1)  # the mass of an effective positive and negative (Kish's)
    rounding: float = 0.0  # shares of the cases that differ by less than this are equal
    sample: TalliedRows | None = None  # None for independent, counted cases

    @cached_property
    def positives(self) -> Mass:
        return cast(Mass, self.tp[-1].item())

    @cached_property
    def negatives(self) -> Mass:
        return cast(Mass, self.fp[-1].item())

    @property
    def sizes(self) -> tuple[float, float]:
        """The effective numbers of positives and of negatives."""
        return round(self.positives / self.units[0], 6), round(self.negatives / self.units[1], 6)

    @property
    def is_simple(self) -> bool:
        return self.sample is None or self.sample.sampling.is_simple

    @property
    def skews(self) -> Floats | None:
        """Each class's heaviest weight over Σw²/Σw. None if the cases are independent and equally heavy."""
        return None if self.sample is None or self.is_simple else self.sample.skews

    @property
    def last_cut(self) -> int:
        return len(self.scores)

    @cached_property
    def bends(self) -> Ints:
        """The cuts at which the ROC curve may turn. Between two, the cases are of one class or one score."""
        positives, negatives = self.tp[1:] != self.tp[:-1], self.fp[1:] != self.fp[:-1]
        return _with_both_ends((positives[1:] | positives[:-1]) & (negatives[1:] | negatives[:-1]))

    @cached_property
    def simplified(self) -> "Tally":
        """The tally with only the cuts at its bends, which has the same areas, placements and hull."""
        return self.merged(self.bends)

    @cached_property
    def hull(self) -> Ints:
        """The cuts at the corners of the curve's convex hull."""
        return self.bends[upper_hull(self.simplified.fp, self.simplified.tp)]

    def beside_positives(self) -> Ints:
        """Return all cuts but those within a run of negatives, where no rule is ever the best."""
        positives = self.tp[1:] != self.tp[:-1]
        return _with_both_ends(positives[1:] | positives[:-1])

    def merged(self, cuts: Ints) -> "Tally":
        """Keep only these cuts, which start at 0. The cases between two take their lowest score."""
        stakes = self.stakes and Stakes(self.stakes.tp[cuts], self.stakes.fp[cuts])
        return replace(
            self, scores=self.scores[cuts[1:] - 1], tp=self.tp[cuts], fp=self.fp[cuts], stakes=stakes
        )

    def occupied(self) -> "Tally":
        """Drop the scores that no case has."""
        return self.merged(np.flatnonzero(np.diff(self.tp + self.fp, prepend=-1) != 0))

    def crosstab(self, cuts: Ints) -> Crosstab:
        """Tabulate the positives and negatives between these cuts, which include the first and last."""
        masses = np.diff([self.tp[cuts], self.fp[cuts]])
        if (sample := self.sample) is None:
            return Crosstab(masses)
        floors = np.where(cuts[1:-1] > 0, self.scores[cuts[1:-1] - 1], np.inf)
        cells = sample.levels(floors) + masses.shape[1] * ~sample.positive
        return Crosstab(masses, sample.sampling.products(cells, masses.size), self.is_simple, sample.skews)

    def answers(self, cut: int) -> Crosstab:
        """Return the 2×2 table at a cut, with what its intervals need."""
        return self.crosstab(np.array([0, cut, self.last_cut]))

    def unit(self, if_positive: OfScores, if_negative: OfScores) -> Mass:
        """Return the mass worth one independent case, given a case's influence by class and score."""
        if (sample := self.sample) is None:
            return max(self.units)
        positives, negatives, sampling = sample.by_class
        return sampling.unit(np.append(if_positive(positives), if_negative(negatives)))

    def variance_of_means(self, if_positive: Floats, if_negative: Floats, mean: float) -> float | None:
        """Return the variance of the sum of two class means that both equal `mean`.

        The terms are given for each of the tally's scores. It is None unless each class has two cases.
        """
        if sample := self.sample:
            levels = sample.levels(self.scores)
            terms = np.where(sample.positive, if_positive[levels], if_negative[levels])
            return sample.sampling.variance_of_means(terms, sample.positive.astype(np.int64))
        if min(self.sizes) <= 1:
            return None
        classes = zip((self.tp, self.fp), (if_positive, if_negative), self.units, self.sizes, strict=True)
        return sum(
            float(np.sum(np.diff(running) * (terms - mean) ** 2) / unit / (size - 1) / size)
            for running, terms, unit, size in classes
        )

    def at_scores(self, values: Floats) -> OfScores:
        """Return the function that maps each of the tally's scores to its entry in `values`."""
        return lambda scores: values[np.searchsorted(-self.scores, -scores)]

    def cuts_at(self, thresholds: Floats) -> Ints:
        """Return the cut that each of these thresholds makes."""
        return self.last_cut - np.searchsorted(self.scores[::-1], thresholds)

    def cut_at(self, threshold: float) -> int:
        """Return the cut that flags every score >= threshold. An inverted tally's scores are negated."""
        return self.last_cut - int(np.searchsorted(self.scores[::-1], threshold))

    def confusion(self, cut: int) -> Confusion:
        """Return the confusion matrix at a cut."""
        tp, fp = self.tp[cut].item(), self.fp[cut].item()
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def without(self, part: "Tally") -> "Tally":
        """Subtract the tally of some of these cases. Every cut is kept, even if it then adds no case."""
        cuts = np.append(0, part.cuts_at(self.scores))
        stakes = None
        if self.stakes and part.stakes:
            stakes = Stakes(self.stakes.tp - part.stakes.tp[cuts], self.stakes.fp - part.stakes.fp[cuts])
        return Tally(
            self.scores, self.tp - part.tp[cuts], self.fp - part.fp[cuts], stakes, self.units, self.rounding
        )

    def inverted(self) -> "Tally":
        """Return the tally of the negated scores."""
        stakes = self.stakes and Stakes(_from_the_end(self.stakes.tp), _from_the_end(self.stakes.fp))
        tp, fp = _from_the_end(self.tp), _from_the_end(self.fp)
        sample = self.sample and self.sample.inverted()
        return replace(self, scores=-self.scores[::-1], tp=tp, fp=fp, stakes=stakes, sample=sample)


def sampled_tally(scores: Floats, positive: Flags, sampling: Sampling, stakes: Floats | None = None) -> Tally:
    """Tally the rows' masses, keeping what intervals need in order to follow the sampling."""
    if not sampling.has_design:
        return tally(scores, positive, sampling.counts, stakes)
    if not (scores[1:] <= scores[:-1]).all():
        order = np.argsort(-scores)
        scores, positive, sampling = scores[order], positive[order], sampling.take(order)
        stakes = None if stakes is None else stakes[order]
    counted = tally(scores, positive, sampling.masses, stakes)
    squares = sampling.products((~positive).astype(np.int64), 2).diagonal().tolist()
    masses = (counted.positives, counted.negatives)
    units = [square / mass if mass else sampling.unit() for square, mass in zip(squares, masses, strict=True)]
    sample = TalliedRows(scores, positive, sampling)
    return replace(counted, units=(units[0], units[1]), rounding=sampling.rounding, sample=sample)


def tally(
    scores: Floats, positive: Flags, counts: Masses | None = None, stakes: Floats | None = None
) -> Tally:
    """Tally rows that each stand for one case, or for `counts` of them (all above zero)."""
    order: slice | Ints = slice(None)
    if not (scores[1:] <= scores[:-1]).all():
        if counts is None and stakes is None:
            scores, positive = _by_score(scores, positive)
        else:
            order = np.argsort(scores)[::-1]
    distinct, cuts = _distinct_scores(scores[order])

    def at_cuts(values: Masses) -> Masses:
        weighted = values if counts is None else values * counts
        running = _running_sums(weighted[order])
        return running if len(cuts) == len(running) else running[cuts]

    summed = None if stakes is None else Stakes(at_cuts(stakes * positive), at_cuts(stakes * ~positive))
    tp = at_cuts(positive)
    fp = np.subtract(cuts, tp, out=cuts) if counts is None else at_cuts(~positive)  # the cuts' last use
    return Tally(distinct, tp, fp, summed)


def _by_score(scores: Floats, positive: Flags) -> tuple[Floats, Flags]:
    """Return the scores from the highest down, each with its class.

    Each class is sorted alone, and a stable sort merges the two in one pass.
    """
    parts = [scores.compress(rows) for rows in (~positive, positive)]
    for part in parts:
        part.sort()
    classes, negatives = np.concatenate(parts), len(parts[0])
    order = np.argsort(classes, kind="stable")
    return classes.take(order)[::-1], (order >= negatives)[::-1]


def upper_hull(fp: Masses, tp: Masses) -> Ints:
    """Return the positions of the upper convex hull's corners, among distinct points sorted by (fp, tp).

    See Provost and Fawcett (2001). It is exact for counts. Points on a side of the hull are not corners, and
    the first and last points always are.
    """
    kept = _hull_candidates(fp, tp)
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


def _hull_candidates(fp: Masses, tp: Masses) -> Ints:
    """Return the points left after dropping, in bulk, those not above the line between their neighbours."""
    kept = np.arange(len(fp))
    if fp.dtype.kind == "i" and int(fp[-1]) * int(tp[-1]) >= 2**63:
        return kept  # the products below would overflow
    while len(kept) > 64:
        dx, dy = np.diff(fp), np.diff(tp)
        convex = np.flatnonzero(np.concatenate(([True], dy[:-1] * dx[1:] > dy[1:] * dx[:-1], [True])))
        if len(convex) > 0.9 * len(kept):
            break
        kept, fp, tp = kept[convex], fp[convex], tp[convex]
    return kept


def _distinct_scores(ranked: Floats) -> tuple[Floats, Ints]:
    """Return the distinct values of sorted scores, and how many rows each cut flags."""
    differs = ranked[1:] != ranked[:-1]
    # Adding zero turns -0.0 into 0.0, which would otherwise depend on the order of the rows.
    if differs.all():
        return ranked + 0.0, np.arange(len(ranked) + 1)
    cuts = _with_both_ends(differs)
    return ranked[cuts[:-1]] + 0.0, cuts


def _with_both_ends(is_inner_cut: Flags) -> Ints:
    """Return the first cut, the inner cuts that are marked, and the last cut."""
    return np.flatnonzero(np.concatenate(([True], is_inner_cut, [True])))


def _from_the_end(running: NDArray[Number]) -> NDArray[Number]:
    """Turn running sums into those that accumulate from the other end."""
    return np.asarray(running[-1] - running[::-1])


def _running_sums(values: Masses) -> Masses:
    """Return cumulative sums that start at zero. Flags count as whole numbers."""
    sums = np.empty(len(values) + 1, dtype=np.result_type(values, np.int64))
    sums[0], sums[1:] = 0, values
    np.cumsum(sums[1:], out=sums[1:])
    return sums
