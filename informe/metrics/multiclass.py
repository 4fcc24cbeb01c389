"""Figures of N classes: summaries of the N×N matrix, the quadratic kappa, two losses and the AUC.

A matrix has the real classes in rows. Each summary is a function of three vectors of shares (the diagonal,
the row sums and the column sums), and gets its interval by the delta method.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Floats, Ints, Masses
from informe.metrics.crosstab import Crosstab, as_crosstab
from informe.metrics.intervals import (
    NO_VARIANCE,
    Base,
    Estimate,
    ExtremeCase,
    IntervalKind,
    padded_wald,
    proportion,
    wald,
)
from informe.metrics.sampling import Sampling
from informe.records import Record

CLASS_INDICATORS = ("sensitivity", "specificity", "ppv", "npv", "f1")
_STEP = 1e-40  # imaginary, to take derivatives


Shares = NDArray[Any]  # real, or complex while a derivative is taken
Statistic = Callable[[Shares, Shares, Shares], Any]
Table = Crosstab | Masses  # a bare matrix is taken to count independent cases


def accuracy(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate the share of the cases that are answered rightly."""
    hits = as_crosstab(table).share(np.eye(len(as_crosstab(table).masses), dtype=np.bool_))
    return proportion(hits.events, hits.trials, interval)


def kappa(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate Cohen's (1960) kappa, with the variance of Fleiss, Cohen and Everitt (1969)."""
    matrix = as_crosstab(table).masses
    if matrix.diagonal().max() == matrix.sum():
        return Estimate()
    return _delta_method(
        lambda hits, real, predicted: (hits.sum() - real @ predicted) / (1 - real @ predicted),
        table,
        interval,
        floor=-1.0,
    )


def mcc(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate Matthews' correlation (Gorodkin, 2004). It is undefined if truth or answer is constant."""
    matrix = as_crosstab(table).masses
    if min(np.count_nonzero(matrix.sum(axis=side)) for side in (0, 1)) < 2:
        return Estimate()
    return _delta_method(
        lambda hits, real, predicted: (
            (hits.sum() - real @ predicted) / np.sqrt((1 - real @ real) * (1 - predicted @ predicted))
        ),
        table,
        interval,
        floor=-1.0,
    )


def balanced_accuracy(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate the mean sensitivity of the classes that occur."""
    occurs = as_crosstab(table).masses.sum(axis=1) > 0
    return _delta_method(lambda hits, real, _: np.mean(hits[occurs] / real[occurs]), table, interval)


def f1_macro(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate the mean F1 of the classes that occur or are predicted. An invented answer is no class."""
    matrix = as_crosstab(table).masses
    seen = matrix.sum(axis=0) + matrix.sum(axis=1) > 0
    seen[list(as_crosstab(table).non_classes)] = False
    return _delta_method(
        lambda hits, real, predicted: np.mean(2 * hits[seen] / (real + predicted)[seen]), table, interval
    )


def f1_weighted(table: Table, interval: IntervalKind = "ordinary") -> Estimate:
    """Estimate the mean F1, weighted by each class's real cases."""
    occurs = as_crosstab(table).masses.sum(axis=1) > 0
    return _delta_method(
        lambda hits, real, predicted: real[occurs] @ (2 * hits[occurs] / (real + predicted)[occurs]),
        table,
        interval,
    )


class MatrixSummary(Record):
    """A figure of the whole matrix, and the cases that it rests on."""

    estimate: Callable[[Table, IntervalKind], Estimate]
    base: Base

    def __call__(self, table: Table, interval: IntervalKind = "ordinary") -> Estimate:
        return self.estimate(table, interval)


SUMMARIES = {
    "accuracy": MatrixSummary(accuracy, "all"),
    "balanced_accuracy": MatrixSummary(balanced_accuracy, "smallest_class"),
    "kappa": MatrixSummary(kappa, "outside_largest_class"),
    "mcc": MatrixSummary(mcc, "outside_largest_class"),
    "f1_macro": MatrixSummary(f1_macro, "smallest_class"),
    "f1_weighted": MatrixSummary(f1_weighted, "all"),
}


def _delta_method(statistic: Statistic, table: Table, interval: IntervalKind, floor: float = 0.0) -> Estimate:
    """Estimate a statistic of the matrix, with the multinomial variance of its effective cases.

    Derivatives come from the complex step (Squire and Trapp, 1998), exact to rounding. A matrix
    with no variance, such as a perfect one, gets only a cautious interval: no width would claim certainty.
    """
    matrix = as_crosstab(table).masses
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
    influence = by_cell[margins[1] > 0]  # of a case in each cell of a real class
    n = n / as_crosstab(table).unit(by_cell)
    spread = float(np.sum(shares[margins[1] > 0] * influence**2))
    value = float(np.clip(statistic(*margins), floor, 1.0))
    if interval == "cautious" and np.ptp(influence) ** 2 > NO_VARIANCE:
        extreme = ExtremeCase(fall=float(-influence.min() / n), rise=float(influence.max() / n))
        return padded_wald(value, spread / float(n), extreme, floor, cap=1.0)
    return wald(value, spread / float(n) if spread > NO_VARIANCE else None, floor, cap=1.0)


def quadratic_kappa(
    real: Ints, predicted: Ints, size: int, sampling: Sampling, interval: IntervalKind = "ordinary"
) -> Estimate:
    """Estimate Cohen's (1968) kappa: 1 − the mean squared distance between ranks, over that of chance.

    The variance, by linearisation, is that of Fleiss, Cohen and Everitt (1969).
    """
    cells = sampling.totals(real * size + predicted, size * size).reshape(size, size)
    shares = cells / cells.sum()
    distances = np.subtract.outer(np.arange(size), np.arange(size)) ** 2.0
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    observed, by_chance = float(np.sum(shares * distances)), float(rows @ distances @ columns)
    if not by_chance:
        return Estimate()
    chance_influence = np.add.outer(distances @ columns, rows @ distances) - 2 * by_chance
    influence = (
        observed * chance_influence / by_chance - (distances - observed)
    ) / by_chance  # of a case in each cell
    possible = influence[rows > 0]
    value, variance = 1 - observed / by_chance, sampling.variance(influence[real, predicted])
    if interval == "cautious" and variance is not None:
        n = sampling.effective_size()
        return padded_wald(value, variance, ExtremeCase(-possible.min() / n, possible.max() / n), -1.0, 1.0)
    return wald(value, variance if (variance or 0) > NO_VARIANCE else None, floor=-1.0, cap=1.0)


def brier(
    real: Ints, probabilities: Floats, sampling: Sampling, interval: IntervalKind = "ordinary"
) -> Estimate:
    """Estimate Brier's (1950) score: the squared errors of all the classes added up, from 0 to 2."""
    squares = np.einsum("ij,ij->i", probabilities, probabilities) + 1
    losses = np.maximum(squares - 2 * _of_the_real_class(real, probabilities), 0)
    worst = float(np.max(squares - 2 * probabilities.min(axis=1)))
    return _mean_loss(losses, worst, sampling, interval, cap=2.0)


def log_loss(
    real: Ints, probabilities: Floats, sampling: Sampling, interval: IntervalKind = "ordinary"
) -> Estimate:
    """Estimate the log loss. It is undefined if a real class had probability 0, since it is not clipped."""
    given = _of_the_real_class(real, probabilities)
    if not given.all():
        return Estimate()
    worst = -math.log(probabilities.min(where=probabilities > 0, initial=1.0))
    return _mean_loss(0.0 - np.log(given), worst, sampling, interval, cap=math.inf)


def _of_the_real_class(real: Ints, probabilities: Floats) -> Floats:
    return probabilities[np.arange(len(real)), real]


def _mean_loss(
    losses: Floats, worst: float, sampling: Sampling, interval: IntervalKind, cap: float
) -> Estimate:
    """Estimate a mean loss. The cautious interval allows for `worst` errors that the sample missed."""
    mean, variance = sampling.mean(losses), sampling.variance(losses)
    if variance is None or worst <= 0:
        return Estimate(mean)
    if interval == "ordinary" and variance > NO_VARIANCE:
        return wald(mean, variance, floor=0.0, cap=cap)
    n = sampling.effective_size()
    return padded_wald(mean, variance, ExtremeCase(mean / n, max(worst - mean, 0.0) / n), floor=0.0, cap=cap)


def padded_mean(table: Crosstab, values: Floats) -> Estimate:
    """Estimate the mean of a value of each cell, such as its cost, allowing for unseen extreme cases."""
    occurs = table.masses.sum(axis=1) > 0
    influence = (values - np.average(values, weights=table.masses)) * occurs[:, None]
    matrix = table.effective(influence).masses
    n, possible = float(matrix.sum()), values[occurs]
    mean = float(np.sum(matrix * values)) / n
    variance = float(np.sum(matrix * (values - mean) ** 2)) / n**2
    least, most = float(possible.min()), float(possible.max())
    return padded_wald(mean, variance, ExtremeCase((mean - least) / n, (most - mean) / n), least, most)


def hand_till(real: Ints, probabilities: Floats, sampling: Sampling) -> tuple[float, float | None]:
    """Return Hand and Till's (2001) M, the mean AUC over pairs of classes that occur, and its variance.

    The variance extends DeLong's: each case's component adds up its placements in every pair
    that its class is part of.
    """
    occurs = np.bincount(real) > 0
    real, columns = (np.cumsum(occurs) - 1)[real], np.flatnonzero(occurs)
    weights = sampling.weighted(np.ones(len(real)))
    sizes = np.bincount(real, weights)
    shares, components = weights / sizes[real], np.zeros(len(real))
    for k, column in enumerate(columns):
        level, is_own = np.unique(probabilities[:, column], return_inverse=True)[1], real == k
        own, others = (np.bincount(level, shares * rows) for rows in (is_own, ~is_own))
        others_below, own_above = np.cumsum(others) - others / 2, 1 - np.cumsum(own) + own / 2
        components += np.where(is_own, others_below[level], own_above[level])
    components /= len(sizes) * (len(sizes) - 1)
    area = float(np.bincount(real, shares * components).sum() / 2)  # each pair was met from both sides
    return min(1.0, area), sampling.variance_of_means(components, real)
