"""Cases by real class and answer, with the effective counts that stand for them in any interval.

The usual formulas take counts of independent, equal cases. Dividing the sums of weights by a figure's
*unit* gives the counts at which such a formula has the design's variance (Korn and Graubard, 1998).
"""

from functools import cached_property
from typing import Any

import numpy as np

from informe.arrays import Flags, Floats, Ints, Mass, Masses
from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate, proportion
from informe.metrics.sampling import ROUNDING, Sampling, allowance
from informe.records import Record

FIRST_COLUMN = np.array([True, False])  # of a 2×2 table: the flagged cases
FIRST_ROW = FIRST_COLUMN[:, None]  # the positives
LEAST_PRIOR = 0.25  # of a subject: so that a few subjects who happen to agree do not pass for many


class Share(Record):
    """A proportion as effective counts, which need not be whole."""

    events: Mass
    trials: Mass

    @property
    def estimate(self) -> Estimate:
        return proportion(self.events, self.trials)


class Crosstab(Record, eq=False):
    """A table of masses, with what its variances need to know of the `Sampling` that it came from."""

    masses: Masses  # real classes in rows
    products: Any = None  # as `Sampling.products` gives them; None for counts of independent cases
    is_simple: bool = True  # as `Sampling.is_simple`
    skews: Floats | float = 1.0  # of each row, as `Sampling.skews`
    non_classes: tuple[int, ...] = ()  # the columns of answers that are no class, and so enter no average

    @classmethod
    def of(cls, sampling: Sampling, cells: Ints, shape: tuple[int, int]) -> "Crosstab":
        """Tabulate the rows, given the position of each in the flattened table."""
        size = shape[0] * shape[1]
        masses, products = sampling.totals(cells, size).reshape(shape), sampling.products(cells, size)
        if sampling.is_simple:
            return cls(masses, products)
        return cls(masses, products, False, sampling.skews(cells // shape[1], shape[0]))

    @property
    def confusion(self) -> Confusion:
        (tp, fn), (fp, tn) = self.masses.tolist()
        return Confusion(tp, fp, fn, tn)

    def merged(self, first_row: Flags, first_column: Flags, among: Flags | bool = True) -> "Crosstab":
        """Collapse the cells `among` these into a 2×2 table. Each mask is broadcast over this table."""
        rows, columns = (first_row, ~first_row), (first_column, ~first_column)
        masks = [np.broadcast_to(r & c & among, self.masses.shape).ravel() for r in rows for c in columns]
        masses = np.array([self.masses.ravel()[mask].sum() for mask in masks]).reshape(2, 2)
        if self.products is None:
            return Crosstab(masses)
        members = np.array(masks, dtype=np.float64)
        has_row = members.reshape(2, 2, *self.masses.shape).max(axis=(1, 3))
        skews = np.maximum((has_row * self.skews).max(axis=1), 1)
        return Crosstab(masses, members @ (self.products @ members.T), self.is_simple, skews)

    def against_the_rest(self, k: int) -> "Crosstab":
        """Return the 2×2 table of class k against all the others."""
        is_own = np.arange(len(self.masses)) == k
        return self.merged(is_own[:, None], is_own)

    def effective_size(self, among: Flags) -> Mass:
        """Return Kish's effective size, over subjects, of the cases in these cells."""
        cells = np.broadcast_to(among, self.masses.shape).ravel()
        mass: Mass = self.masses.ravel()[cells].sum().item()
        if self.products is None or not mass:
            return mass
        return round(mass**2 / float(cells @ (self.products @ cells.astype(np.float64))), 6)

    def unit(self, influence: Floats) -> Mass:
        """Return the mass worth one independent case, for a figure on which cells have this influence.

        It is the design's variance over that of independent cases. With few events that ratio is unreliable,
        and with none it is 0 / 0. So each class adds one case in its most influential cell, as heavy as its
        heaviest, and at Kish's unit, which takes a subject's rows to be all alike.
        """
        if self.products is None:
            return 1
        if not (reach := np.abs(influence).max()) > 0:
            return float(self._class_units.max())
        # The cells of a perfect matrix have only rounding errors for influence, whose ratio means nothing.
        influence = np.where(np.abs(influence) > ROUNDING * reach, influence / reach, 0.0)
        design = max(float(influence.ravel() @ (self.products @ influence.ravel())), 0.0)
        if not self.is_simple:
            design *= allowance(self.effective_size(influence != 0))
        independent = float(np.sum(self.masses * influence**2))
        observed_unit = design / independent if independent else 0.0
        prior = np.maximum(observed_unit, LEAST_PRIOR * self._class_units) * (influence**2).max(axis=1)
        return float((design + prior @ (self._class_units * self.skews)) / (independent + prior.sum()))

    def effective(self, influence: Floats) -> "Crosstab":
        """Return the counts of independent cases that give the same variance, for this influence."""
        return self if self.products is None else Crosstab(self.masses / self.unit(influence))

    def share(self, events: Flags, among: Flags | bool = True) -> Share:
        """Return the share of `events` in the cells `among` these. Masks are broadcast over the table."""
        happened = np.sum(self.masses * (events & among)).item()
        trials = happened + np.sum(self.masses * (~events & among)).item()
        if self.products is None or not trials:
            return Share(happened, trials)
        unit = self.unit(np.broadcast_to((events - happened / trials) * among, self.masses.shape))
        return Share(happened / unit, trials / unit)

    def by_class(self) -> "Crosstab":
        """Rescale each row of a 2×2 table to the effective counts of its own rate."""
        if self.products is None:
            return self
        trials = [self.share(FIRST_COLUMN, row).trials for row in (FIRST_ROW, ~FIRST_ROW)]
        sums = self.masses.sum(axis=1)
        factors = np.divide(trials, sums, out=np.zeros(2), where=sums > 0).repeat(2)
        products = factors[:, None] * (self.products @ np.diag(factors))
        return Crosstab(self.masses * factors.reshape(2, 2), products, self.is_simple, self.skews)

    @cached_property
    def _class_units(self) -> Floats:
        """Kish's unit of each class, over subjects. A class with no cases takes the largest."""
        width, sums = self.masses.shape[1], self.masses.sum(axis=1)
        blocks = (slice(k * width, (k + 1) * width) for k in range(len(sums)))
        squares = np.array([self.products[block, block].sum() for block in blocks])
        units = np.divide(squares, sums, out=np.zeros(len(sums)), where=sums > 0)
        return np.where(sums > 0, units, units.max() or 1.0)


def as_crosstab(table: Crosstab | Confusion | Masses) -> Crosstab:
    """Return the table as a crosstab, taking a bare matrix to count independent cases."""
    if isinstance(table, Crosstab):
        return table
    return Crosstab(table.as_matrix() if isinstance(table, Confusion) else table)


def answers_table(sampling: Sampling, positive: Flags, flagged: Flags) -> Crosstab:
    """Tabulate the real classes against the answers, for two classes."""
    return Crosstab.of(sampling, 2 * ~positive + ~flagged, (2, 2))


def share_of(sampling: Sampling, events: Flags) -> Share:
    """Return the share of the cases in which an event happened."""
    return Crosstab.of(sampling, events.astype(np.int64), (1, 2)).share(~FIRST_COLUMN)
