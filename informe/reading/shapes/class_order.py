"""The order of the classes in a vector or in numbered columns, checked against the outcomes."""

import math
from collections.abc import Sequence

import numpy as np

from informe.arrays import Floats, Ints
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.questions import ask
from informe.reading.roles.evidence import FEW_ROWS, SIGNIFICANT_Z
from informe.reading.values.labels import Labels, label_key
from informe.settings.validation import Settings

_LEAST_GAIN = 0.2  # in accuracy, among the cases of the classes that move, for an order to fit far better


def question_class_order(
    name: str, values: Floats, truth: Labels, classes: Sequence[str], settings: Settings
) -> None:
    """Ask whether `classes` are those of the columns of `values`, if the outcomes speak against it."""
    keys = list(map(label_key, classes))
    # A truth of indexes takes its classes from `--clases` too, so no other order would change the fit.
    is_indexed = not truth.spellings.keys() <= set(keys)
    real = truth.positions_in(list(map(str, range(len(keys)))) if is_indexed else keys)
    if order := better_order(values, real, classes):
        choices = [] if is_indexed else [Choice({"class_order": order}, Message("classes_follow_best_order"))]
        ask(InputError("class_order_misfits", choices, column=name, classes=classes), settings.confirmed)
    elif _are_sorted_in_each_row(values, real):
        ask(InputError("vectors_sorted_in_each_row", column=name), settings.confirmed)


def better_order(values: Floats, real: Ints, classes: Sequence[str]) -> list[str] | None:
    """Return the order of the classes that fits the outcomes far better than the given one, if any does.

    `real` is each row's position in `classes`. The best order gives each class the column with the highest
    mean among its cases. Every class weighs the same, so a model that favours one class suggests no change.
    The best of k! orders gains about √(k ln k) standard errors by chance, which are added to the usual bar.
    """
    values, real = _complete_rows(values, real)
    sizes = np.bincount(real, minlength=len(classes))
    if np.count_nonzero(sizes) < 2:
        return None
    means = np.array([np.bincount(real, column, len(classes)) for column in values.T]).T
    means = (means - means.mean(axis=1, keepdims=True)) / np.maximum(sizes, 1)[:, np.newaxis]
    means[sizes > 0] -= means[sizes > 0].mean(axis=0)
    if (means.diagonal() >= means.max(axis=1)).all():
        return None
    from scipy.optimize import linear_sum_assignment  # slow to import

    column_of = linear_sum_assignment(means + 1e-12 * np.eye(len(classes)), maximize=True)[1]
    moves = (column_of != np.arange(len(classes))) & (sizes > 0)
    if not moves.any():
        return None
    values, real = values[moves[real]], real[moves[real]]
    rows = np.arange(len(real))
    gains = values[rows, column_of[real]] - values[rows, real]
    gain = (means[np.arange(len(classes)), column_of] - means.diagonal())[moves].sum()
    deviations = gains - (np.bincount(real, gains) / np.maximum(np.bincount(real), 1))[real]
    variance = (deviations**2).sum() / max(len(real) - moves.sum(), 1) * (1 / sizes[moves]).sum()
    chance = SIGNIFICANT_Z + math.sqrt(moves.sum() * math.log(moves.sum()))
    answers = values.argmax(axis=1)
    more_hits = (answers == column_of[real]).mean() - (answers == real).mean()
    if len(real) < FEW_ROWS or gain <= chance * math.sqrt(variance) or more_hits < _LEAST_GAIN:
        return None
    return [classes[k] for k in np.argsort(column_of)]


def _complete_rows(values: Floats, real: Ints) -> tuple[Floats, Ints]:
    rows = (real >= 0) & (np.abs(values) < 1e100).all(axis=1)  # so that no square overflows
    return (values, real) if rows.all() else (values[rows], real[rows])


def _are_sorted_in_each_row(values: Floats, real: Ints) -> bool:
    """Tell whether every row is in falling order, though the first class is not the usual outcome."""
    if (np.diff(values[: 10 * FEW_ROWS]) > 0).any():
        return False
    values, real = _complete_rows(values, real)
    if len(real) < FEW_ROWS or (np.diff(values) > 0).any() or (values == values[0]).all():
        return False
    return bool((real == 0).mean() < min(values[:, 0].mean(), 1) - _LEAST_GAIN)
