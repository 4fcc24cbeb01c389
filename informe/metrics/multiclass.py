"""The N×N confusion matrix."""

import numpy as np

from informe.arrays import Ints
from informe.metrics.confusion import Confusion

CLASS_INDICATORS = ("sensitivity", "specificity", "ppv", "npv", "f1")


def confusion_matrix(real: Ints, predicted: Ints, size: int, counts: Ints | None = None) -> Ints:
    """Real classes in rows; classes are numbered from 0 to size − 1."""
    cells = np.bincount(real * size + predicted, counts, minlength=size * size)
    return cells.astype(np.int64).reshape(size, size)


def against_the_rest(matrix: Ints, k: int) -> Confusion:
    tp, real, said = int(matrix[k, k]), int(matrix[k].sum()), int(matrix[:, k].sum())
    return Confusion(tp, said - tp, real - tp, int(matrix.sum()) - real - said + tp)


def commonest_answer(matrix: Ints) -> Ints:
    """The matrix of always answering the commonest class; on a tie, the first."""
    trivial = np.zeros_like(matrix)
    real = matrix.sum(axis=1)
    trivial[:, real.argmax()] = real
    return trivial
