"""How the rows were sampled: what each one stands for, and which ones are not independent.

A row's *mass* is its count times its weight. A sample has a *design* if it has weights or subjects. It is
*simple* if its cases are independent and equally heavy. Formulas take their sums, means and variances from
`Sampling`, and so hold with or without one.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from informe.arrays import Codes, Flags, Floats, Ints, Mass, Masses, blocks, count_rows, dot, occurrences
from informe.records import Record

ROUNDING = 1e-9  # sums of weights that differ by less than this share are taken as equal
_BLOCK_ROWS = 2**17  # taken at once, to bound the memory of a pass over the rows


class Sampling(Record, eq=False):
    """The counts, weights and subjects of some rows. By default each row is one independent case."""

    size: int  # rows
    counts: Ints | None = None  # of identical cases
    weights: Floats | None = None  # of each of those cases, above zero
    subjects: Ints | None = None

    @cached_property
    def masses(self) -> Masses | None:
        """The mass that each row adds to a matrix, or None if every row adds 1."""
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.counts * self.weights

    @property
    def has_design(self) -> bool:
        """Whether the rows were given weights or subjects."""
        return self.weights is not None or self.subjects is not None

    @cached_property
    def is_simple(self) -> bool:
        """Whether the cases are independent and equally heavy, even if given weights or subjects."""
        if self.weights is not None and self.weights.min() != self.weights.max():
            return False
        return self._draws == self.cases()

    @property
    def rounding(self) -> float:
        """The relative difference under which two sums of masses count as equal."""
        return 0.0 if self.is_simple else ROUNDING

    @property
    def lightest(self) -> float:
        """The weight of the lightest case."""
        return 1.0 if self.weights is None else float(self.weights.min())

    def take(self, rows: Ints | Flags | slice) -> "Sampling":
        """Return the sampling of these rows."""
        return Sampling(
            count_rows(rows, self.size),
            None if self.counts is None else self.counts[rows],
            None if self.weights is None else self.weights[rows],
            None if self.subjects is None else self.subjects[rows],
        )

    def reweighted(self, factors: Floats) -> "Sampling":
        """Return this sampling with each row's weight multiplied by its factor."""
        return replace(self, weights=factors if self.weights is None else factors * self.weights)

    def independent_blocks(self) -> Iterator[slice]:
        """Yield slices of rows that share no subject, so that their sums of squares can be added up."""
        return blocks(self.size, _BLOCK_ROWS if self.subjects is None else self.size)

    def cases(self, rows: Flags | None = None) -> int:
        """Count the cases, in all the rows or in these, whatever they weigh."""
        if self.counts is None:
            return self.size if rows is None else int(np.count_nonzero(rows))
        return int(self.counts.sum() if rows is None else self.counts[rows].sum())

    def totals(self, cells: Codes, size: int) -> Masses:
        """Return the mass in each of `size` cells, given each row's cell."""
        if self.masses is None:
            return occurrences(cells, size)
        sums = np.bincount(cells, self.masses, size)
        return sums.astype(np.int64) if self.weights is None else sums

    def weighted(self, terms: Floats) -> Floats:
        """Multiply a term of each row by the row's mass."""
        return terms if self.masses is None else terms * self.masses

    def total(self, terms: Floats) -> float:
        """Return the weighted sum of a term of each case."""
        return float(np.sum(self.weighted(terms)))

    def total_of_squares(self, terms: Floats) -> float:
        """Return the weighted sum of the square of a term of each case."""
        return dot(self.weighted(terms), terms)

    def mean(self, terms: Floats) -> float:
        """Return the weighted mean of a term of each case."""
        return self.total(terms) / self._mass

    def sums(self, terms: Floats, cells: Codes, size: int = 0) -> Floats:
        """Return the weighted sum of a term in each cell, given each row's cell."""
        return np.asarray(np.bincount(cells, self.weighted(terms), size), dtype=np.float64)

    def quantiles(self, values: Floats, shares: Floats) -> Floats:
        """Return the weighted quantiles of a value of each case."""
        return np.quantile(values, shares, weights=self.masses, method="inverted_cdf")

    def by_subject(self, terms: Floats) -> Floats:
        """Return each subject's weighted total of a term; with no subjects, one case's for each row."""
        if self.subjects is None:
            return terms if self.weights is None else terms * self.weights
        return self.sums(terms, self.subjects)[np.bincount(self.subjects) > 0]

    @property
    def repeats(self) -> Ints | None:
        """The number of independent cases behind each total of `by_subject`, or None if it is one."""
        return self.counts if self.subjects is None else None

    def sum_of_squares(self, terms: Floats) -> float:
        """Return the sum, over independent draws, of the square of each one's weighted total."""
        totals = self.weighted(terms)
        if self.subjects is not None:
            return float(np.sum(np.bincount(self.subjects, totals) ** 2))
        return float(np.sum(totals**2 if self.counts is None else totals**2 / self.counts))

    def cross_products(self, terms: Sequence[Floats]) -> Floats:
        """Return, for each two terms, the sum over subjects of the product of their weighted totals."""
        totals = np.array([self.by_subject(each) for each in terms])
        return np.asarray((totals if self.repeats is None else totals * self.repeats) @ totals.T)

    def products(self, cells: Ints, size: int) -> Any:
        """Return the cells' masses multiplied two by two and summed over subjects; None if no design."""
        if not self.has_design:
            return None
        from scipy import sparse  # slow to import

        masses = np.ones(self.size) if self.masses is None else self.masses.astype(np.float64, copy=False)
        if self.subjects is None:
            squares = masses * self.weights if self.weights is not None else masses
            return sparse.diags_array(np.bincount(cells, squares, size)).tocsr()
        subjects = int(self.subjects.max()) + 1
        if subjects * size <= 12 * self.size:
            totals = np.bincount(self.subjects * size + cells, masses, subjects * size).reshape(-1, size)
            return totals.T @ totals
        by_subject = sparse.csr_array((masses, (self.subjects, cells)), shape=(subjects, size))
        return (by_subject.T @ by_subject).tocsr()

    def unit(self, influence: Floats | None = None) -> Mass:
        """Return the mass worth one independent case, for a figure on which rows have this influence.

        It is the design's variance over the one that takes masses for counts. With no influence, or one that
        shows no variance, it is Kish's. Influences add up to zero, so a very few subjects show too little of
        their variance: the unit is therefore at least Kish's over the effective size.
        """
        if not self.has_design:
            return 1
        kish = self._mass / self._effective_size
        if influence is None or not (independent := self.total_of_squares(influence)):
            return kish
        design = self.allowance(self._effective_size) * self.sum_of_squares(influence)
        return max(design / independent, kish / self._effective_size)

    def effective_size(self, rows: Flags | None = None) -> float:
        """Return how many independent, equal cases the rows are worth (Kish, 1965, over subjects)."""
        return self._effective_size if rows is None else self._kish_size(rows.astype(np.float64))

    def _kish_size(self, ones: Floats) -> float:
        squares = self.sum_of_squares(ones)
        return self.total(ones) ** 2 / squares if squares else 0.0

    def effective_sizes(self, classes: Ints, size: int) -> tuple[Mass, ...]:
        """Return each class's effective size, rounded so that the weights' scale crosses no bound."""
        if not self.has_design:
            return tuple(self.totals(classes, size).tolist())
        masses, squares = self.totals(classes, size), self.products(classes, size).diagonal()
        sizes = np.divide(np.square(masses, dtype=np.float64), squares, out=np.zeros(size), where=masses > 0)
        return tuple(sizes.round(6).tolist())

    def skews(self, classes: Ints, size: int) -> Floats:
        """Return each class's heaviest weight over the one that Kish's size takes as typical.

        A case that the sample happened to miss may be of the heaviest (Fay and Feuer, 1997).
        """
        if self.weights is None or self.is_simple:
            return np.ones(size)
        if size == 1:
            return np.array([self.weights.max() * self._mass / self.total(self.weights)])
        heaviest = np.zeros(size)
        np.maximum.at(heaviest, classes, self.weights)
        squares = self.sums(self.weights, classes, size)
        return np.divide(heaviest * self.totals(classes, size), squares, out=np.ones(size), where=squares > 0)

    def variance_of_means(self, terms: Floats, classes: Ints) -> float | None:
        """Return the variance of the sum of the classes' mean terms; None if a class has one subject.

        With placements for terms it is DeLong's variance of the AUC, and with subjects Obuchowski's (1997).
        """
        masses = np.bincount(classes, self.masses)
        sizes = np.array(self.effective_sizes(classes, len(masses)))
        if sizes.min() <= 1:
            return None
        means = self.sums(terms, classes) / masses
        factors = np.sqrt(sizes / (sizes - 1)) / masses
        return self.sum_of_squares((terms - means[classes]) * factors[classes])

    def variance(self, terms: Floats) -> float | None:
        """Return the linearised variance of a term's weighted mean, or None with a single subject."""
        if (draws := self._draws) < 2:
            return None
        return self.sum_of_squares(terms - self.mean(terms)) / self._mass**2 * draws / (draws - 1)

    def heaviest(self, rows: Flags) -> float:
        """Return the weight of the heaviest case in these rows."""
        return 1.0 if self.weights is None else float(self.weights[rows].max())

    def mean_weight(self, rows: Flags) -> float:
        """Return the mean weight of the cases in these rows."""
        return 1.0 if self.weights is None else self.total(rows.astype(np.float64)) / self.cases(rows)

    def allowance(self, effective_size: float) -> float:
        """Return the factor that widens a variance resting on so many independent cases; 1 if simple."""
        return 1 if self.is_simple else allowance(effective_size)

    def pooled(self, cells: Codes, size: int) -> tuple[Ints, "Sampling"]:
        """Pool each cell's rows into one, and return the occupied cells with their sampling."""
        counts = Sampling(self.size, self.counts).totals(cells, size)
        used = np.flatnonzero(counts)
        if not self.has_design:
            return used, Sampling(len(used), counts[used])
        weights = self.totals(cells, size)[used] / counts[used]
        cells = cells.astype(np.int64, copy=False)
        return used, _PooledSampling(len(used), counts[used], weights, source=self, cells=cells, used=used)

    @cached_property
    def _mass(self) -> float:
        return float(self.size if self.masses is None else self.masses.sum())

    @cached_property
    def _effective_size(self) -> float:
        return self._kish_size(np.ones(self.size))

    @cached_property
    def _draws(self) -> int:
        """The number of independent draws: the subjects, or else the cases."""
        if self.subjects is not None:
            return int(np.count_nonzero(np.bincount(self.subjects)))
        return self.cases()


class _PooledSampling(Sampling, eq=False, kw_only=True):
    """A sampling whose rows are the cells of another. It keeps that one's sums of squares."""

    source: Sampling
    cells: Ints
    used: Ints

    @cached_property
    def is_simple(self) -> bool:
        return self.source.is_simple

    def heaviest(self, rows: Flags) -> float:
        return float(self._heaviest[self.used[rows]].max())

    @cached_property
    def _heaviest(self) -> Floats:
        by_cell = np.zeros(self.used[-1] + 1)
        np.maximum.at(by_cell, self.cells, 1.0 if self.source.weights is None else self.source.weights)
        return by_cell

    def cross_products(self, terms: Sequence[Floats]) -> Floats:
        by_cell = np.zeros((len(terms), self.used[-1] + 1))
        by_cell[:, self.used] = terms
        return np.asarray(by_cell @ (self._products @ by_cell.T))

    def sum_of_squares(self, terms: Floats) -> float:
        return float(self.cross_products([terms])[0, 0])

    @cached_property
    def _draws(self) -> int:
        return self.source._draws

    @cached_property
    def _products(self) -> Any:
        return self.source.products(self.cells, int(self.used[-1]) + 1)


def allowance(effective_size: float) -> float:
    """Return the factor that widens a design's variance for being an estimate, as Student's t would.

    It was set by simulation, with few subjects and weights that depend on the errors.
    """
    return 1 + 10 / (effective_size + 10)


def round_for_exact_sums(weights: Floats, counts: Ints | None) -> Floats:
    """Round weights at the last bit of their total, so that every sum of them is exact in any order."""
    total = float(np.sum(weights if counts is None else weights * counts))
    step = 2 * math.ulp(total * (1 + ROUNDING))
    return np.maximum(np.rint(weights / step), 1) * step
