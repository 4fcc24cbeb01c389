"""Summaries of an N×N matrix (real classes in rows), with delta-method intervals.

Each is a function of three vectors of shares: the diagonal, the row sums and the column sums.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Ints
from informe.metrics.intervals import Estimate, proportion, wald

Shares = NDArray[Any]  # real, or complex while a derivative is taken
Statistic = Callable[[Shares, Shares, Shares], Any]

_STEP = 1e-40


def accuracy(matrix: Ints) -> Estimate:
    return proportion(int(matrix.trace()), int(matrix.sum()))


def kappa(matrix: Ints) -> Estimate:
    """Cohen (1960). The variance is that of Fleiss, Cohen and Everitt (1969)."""
    if matrix.diagonal().max() == matrix.sum():
        return Estimate()
    return _estimate(
        lambda hits, real, said: (hits.sum() - real @ said) / (1 - real @ said), matrix, floor=-1.0
    )


def mcc(matrix: Ints) -> Estimate:
    """Matthews' correlation, as Gorodkin (2004) extends it. Undefined if either side is constant."""
    if matrix.sum() in (matrix.sum(axis=0).max(), matrix.sum(axis=1).max()):
        return Estimate()
    return _estimate(
        lambda hits, real, said: (hits.sum() - real @ said) / np.sqrt((1 - real @ real) * (1 - said @ said)),
        matrix,
        floor=-1.0,
    )


def balanced_accuracy(matrix: Ints) -> Estimate:
    """The mean sensitivity of the classes that occur."""
    occurs = matrix.sum(axis=1) > 0
    return _estimate(lambda hits, real, _: np.mean(hits[occurs] / real[occurs]), matrix)


def f1_macro(matrix: Ints) -> Estimate:
    """The mean F1 of the classes that occur or are predicted."""
    seen = matrix.sum(axis=0) + matrix.sum(axis=1) > 0
    return _estimate(lambda hits, real, said: np.mean(2 * hits[seen] / (real + said)[seen]), matrix)


def f1_weighted(matrix: Ints) -> Estimate:
    """The mean F1, weighted by each class's real cases."""
    occurs = matrix.sum(axis=1) > 0
    return _estimate(
        lambda hits, real, said: real[occurs] @ (2 * hits[occurs] / (real + said)[occurs]), matrix
    )


SUMMARIES: dict[str, Callable[[Ints], Estimate]] = {
    summary.__name__: summary for summary in (accuracy, balanced_accuracy, kappa, mcc, f1_macro, f1_weighted)
}


def _estimate(statistic: Statistic, matrix: Ints, floor: float = 0.0) -> Estimate:
    """The statistic with its multinomial variance.

    Derivatives come from the complex step (Squire and Trapp, 1998), exact to rounding. A matrix
    with no variance, such as a perfect one, gets no interval: one of no width would claim certainty.
    """
    n = matrix.sum()
    margins = np.array([matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)]) / n
    slopes = np.empty_like(margins)
    for position in np.ndindex(margins.shape):
        nudged = margins.astype(complex)
        nudged[position] += _STEP * 1j
        slopes[position] = statistic(*nudged).imag / _STEP
    by_cell = np.diag(slopes[0]) + slopes[1][:, None] + slopes[2][None, :]
    shares = matrix / n
    spread = float(np.sum(shares * (by_cell - np.sum(shares * by_cell)) ** 2))
    value = float(np.clip(statistic(*margins), floor, 1.0))
    return wald(value, spread / float(n) if spread > 1e-24 else None, floor, cap=1.0)
