"""Figures of N classes that are no summary of their matrix alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Floats, Ints, Masses
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import (
    NO_VARIANCE,
    Base,
    Estimate,
    Influence,
    cautious_proportion,
    padded,
    proportion,
    wald,
)
from informe.metrics.sampling import Sampling

# MERGED: Summaries of an N×N matrix (real classes in rows), with delta-method intervals.
# MERGED:
# MERGED: Each is a function of three vectors of shares: the diagonal, the row sums and the column sums.

Shares = NDArray[Any]  # real, or complex while a derivative is taken
Statistic = Callable[[Shares, Shares, Shares], Any]
Table = Crosstab | Masses  # a bare matrix is taken to count independent cases

_STEP = 1e-40


def accuracy(table: Table, cautious: bool = False) -> Estimate:
    interval = cautious_proportion if cautious else proportion
    hits = _crosstab(table).share(np.eye(len(_crosstab(table).masses), dtype=np.bool_))
    return interval(hits.events, hits.trials)


def kappa(table: Table, cautious: bool = False) -> Estimate:
    """Cohen (1960). The variance is that of Fleiss, Cohen and Everitt (1969)."""
    matrix = _crosstab(table).masses
    if matrix.diagonal().max() == matrix.sum():
        return Estimate()
    return _estimate(
        lambda hits, real, said: (hits.sum() - real @ said) / (1 - real @ said), table, cautious, floor=-1.0
    )


def mcc(table: Table, cautious: bool = False) -> Estimate:
    """Matthews' correlation, as Gorodkin (2004) extends it. Undefined if either side is constant."""
    matrix = _crosstab(table).masses
    if min(np.count_nonzero(matrix.sum(axis=side)) for side in (0, 1)) < 2:
        return Estimate()
    return _estimate(
        lambda hits, real, said: (hits.sum() - real @ said) / np.sqrt((1 - real @ real) * (1 - said @ said)),
        table,
        cautious,
        floor=-1.0,
    )


def balanced_accuracy(table: Table, cautious: bool = False) -> Estimate:
    """The mean sensitivity of the classes that occur."""
    occurs = _crosstab(table).masses.sum(axis=1) > 0
    return _estimate(lambda hits, real, _: np.mean(hits[occurs] / real[occurs]), table, cautious)


def f1_macro(table: Table, cautious: bool = False) -> Estimate:
    """The mean F1 of the classes that occur or are predicted."""
    matrix = _crosstab(table).masses
    seen = matrix.sum(axis=0) + matrix.sum(axis=1) > 0
    return _estimate(lambda hits, real, said: np.mean(2 * hits[seen] / (real + said)[seen]), table, cautious)


def f1_weighted(table: Table, cautious: bool = False) -> Estimate:
    """The mean F1, weighted by each class's real cases."""
    occurs = _crosstab(table).masses.sum(axis=1) > 0
    return _estimate(
        lambda hits, real, said: real[occurs] @ (2 * hits[occurs] / (real + said)[occurs]), table, cautious
    )


@dataclass(frozen=True)
class Summary:
    estimate: Callable[[Table, bool], Estimate]
    base: Base

    def __call__(self, table: Table, cautious: bool = False) -> Estimate:
        return self.estimate(table, cautious)


SUMMARIES = {
    "accuracy": Summary(accuracy, "all"),
    "balanced_accuracy": Summary(balanced_accuracy, "smallest_class"),
    "kappa": Summary(kappa, "outside_largest_class"),
    "mcc": Summary(mcc, "outside_largest_class"),
    "f1_macro": Summary(f1_macro, "smallest_class"),
    "f1_weighted": Summary(f1_weighted, "all"),
}


def _crosstab(table: Table) -> Crosstab:
    return table if isinstance(table, Crosstab) else Crosstab(table)


def _estimate(statistic: Statistic, table: Table, cautious: bool, floor: float = 0.0) -> Estimate:
    """The statistic with the multinomial variance of its effective cases.

    Derivatives come from the complex step (Squire and Trapp, 1998), exact to rounding. A matrix
    with no variance, such as a perfect one, gets only a cautious interval: no width would claim certainty.
    """
    matrix = _crosstab(table).masses
    n = matrix.sum()
    margins = np.array([matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)]) / n
    slopes = np.empty_like(margins)
    for position in np.ndindex(margins.shape):
        nudged = margins.astype(complex)
        nudged[position] += _STEP * 1j
        slopes[position] = statistic(*nudged).imag / _STEP
    by_cell = np.diag(slopes[0]) + slopes[1][:, None] + slopes[2][None, :]
    shares = matrix / n
    by_cell = (by_cell - np.sum(shares * by_cell)) * (margins[1] > 0)[:, None]
    pulls = by_cell[margins[1] > 0]  # of a case in each cell of a real class
    n = n / _crosstab(table).unit(by_cell)
    spread = float(np.sum(shares[margins[1] > 0] * pulls**2))
    value = float(np.clip(statistic(*margins), floor, 1.0))
    if cautious and np.ptp(pulls) ** 2 > NO_VARIANCE:
        one = Influence(fall=float(-pulls.min() / n), rise=float(pulls.max() / n))
        return padded(value, spread / float(n), one, floor, cap=1.0)
    return wald(value, spread / float(n) if spread > NO_VARIANCE else None, floor, cap=1.0)


# MERGED: Figures of several classes that weigh an error by its size: the quadratic kappa, and two losses.


def quadratic_kappa(
    real: Ints, said: Ints, size: int, sampling: Sampling, cautious: bool = False
) -> Estimate:
    """Cohen (1968): 1 − the mean squared distance between ranks, over the one that chance would give.

    The variance, by linearisation, is that of Fleiss, Cohen and Everitt (1969).
    """
    cells = np.bincount(real * size + said, sampling.masses, size * size).reshape(size, size)
    shares = cells / cells.sum()
    distances = np.subtract.outer(np.arange(size), np.arange(size)) ** 2.0
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    seen, by_chance = float(np.sum(shares * distances)), float(rows @ distances @ columns)
    if not by_chance:
        return Estimate()
    chance_pulls = np.add.outer(distances @ columns, rows @ distances) - 2 * by_chance
    pulls = (seen * chance_pulls / by_chance - (distances - seen)) / by_chance  # of a case in each cell
    possible = pulls[rows > 0]
    value, variance = 1 - seen / by_chance, sampling.variance(pulls[real, said])
    if cautious and variance is not None:
        n = sampling.effective_size()
        return padded(value, variance, Influence(-possible.min() / n, possible.max() / n), -1.0, 1.0)
    return wald(value, variance if (variance or 0) > NO_VARIANCE else None, floor=-1.0, cap=1.0)


def brier(real: Ints, probabilities: Floats, sampling: Sampling, cautious: bool = False) -> Estimate:
    """Brier's (1950) own: the squared errors of all the classes, added up. It runs from 0 to 2."""
    squares = np.einsum("ij,ij->i", probabilities, probabilities) + 1
    losses = np.maximum(squares - 2 * _of_the_real_class(real, probabilities), 0)
    worst = float(np.max(squares - 2 * probabilities.min(axis=1)))
    return _mean_loss(losses, worst, sampling, cautious, cap=2.0)


def log_loss(real: Ints, probabilities: Floats, sampling: Sampling, cautious: bool = False) -> Estimate:
    """Undefined if something that was given no chance happened: clipping would invent a number."""
    given = _of_the_real_class(real, probabilities)
    if not given.all():
        return Estimate()
    worst = -math.log(probabilities.min(where=probabilities > 0, initial=1.0))
    return _mean_loss(0.0 - np.log(given), worst, sampling, cautious, cap=math.inf)


def _of_the_real_class(real: Ints, probabilities: Floats) -> Floats:
    return probabilities[np.arange(len(real)), real]


def _mean_loss(losses: Floats, worst: float, sampling: Sampling, cautious: bool, cap: float) -> Estimate:
    """A few confident errors carry much of a loss, and a sample may have none of them."""
    mean, variance = float(np.average(losses, weights=sampling.masses)), sampling.variance(losses)
    if variance is None or worst <= 0:
        return Estimate(mean)
    if not cautious and variance > NO_VARIANCE:
        return wald(mean, variance, floor=0.0, cap=cap)
    n = sampling.effective_size()
    return padded(mean, variance, Influence(mean / n, max(worst - mean, 0.0) / n), floor=0.0, cap=cap)


CLASS_INDICATORS = ("sensitivity", "specificity", "ppv", "npv", "f1")


def cautious_class_cost(table: Crosstab, prices: Floats) -> Estimate:
    """The mean cost, allowing for the dearest error even if only cheap ones were seen."""
    occurs = table.masses.sum(axis=1) > 0
    pulls = (prices - np.average(prices, weights=table.masses)) * occurs[:, None]
    matrix = table.effective(pulls).masses
    n, possible = float(matrix.sum()), prices[occurs]
    mean = float(np.sum(matrix * prices)) / n
    variance = float(np.sum(matrix * (prices - mean) ** 2)) / n**2
    least, most = float(possible.min()), float(possible.max())
    return padded(mean, variance, Influence((mean - least) / n, (most - mean) / n), least, most)


def hand_till(real: Ints, probabilities: Floats, sampling: Sampling) -> tuple[float, float | None]:
    """Hand and Till's (2001) M, the mean AUC over ordered pairs of the classes that occur, and its variance.

    The variance extends DeLong's: each case's component adds up its placements in every pair
    that its class is part of.
    """
    occurs = np.bincount(real) > 0
    real, columns = (np.cumsum(occurs) - 1)[real], np.flatnonzero(occurs)
    weights = np.ones(len(real)) if sampling.masses is None else sampling.masses
    sizes = np.bincount(real, weights)
    shares, components = weights / sizes[real], np.zeros(len(real))
    for k, column in enumerate(columns):
        level, is_own = np.unique(probabilities[:, column], return_inverse=True)[1], real == k
        own, others = (np.bincount(level, shares * rows) for rows in (is_own, ~is_own))
        others_below, own_above = np.cumsum(others) - others / 2, 1 - np.cumsum(own) + own / 2
        components += np.where(is_own, others_below[level], own_above[level])
    components /= len(sizes) * (len(sizes) - 1)
    means = np.bincount(real, shares * components)
    area = min(1.0, float(means.sum() / 2))  # each pair was met from both sides
    if sampling.has_design:
        return area, sampling.variance_of_means(components, real)
    squares = np.bincount(real, shares * (components - means[real]) ** 2)
    return area, float(np.sum(squares / (sizes - 1))) if sizes.min() > 1 else None
