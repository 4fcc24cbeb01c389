"""The evidence of a column's role: what its name suggests, and what its values show.

Every test of values takes time in proportion to the rows, and none depends on their order. A test that must
hold in every row is first tried on a few, where nearly every pair of columns fails it.
"""

import math
import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from itertools import pairwise

import numpy as np

from informe.arrays import Flags, Floats, Ints, taken
from informe.maxima import MOST_COLUMNS
from informe.reading.table import normalised_name
from informe.reading.values.labels import Labels
from informe.records import Record

# Usual names of the truth that some tools give to a prediction, or to whether it was right.
AMBIGUOUS_NAMES = frozenset(
    {"label", "class", "clase", "etiqueta", "outcome", "y", "target", "objetivo", "truth", "verdad"}
)
USUAL_NAMES = AMBIGUOUS_NAMES | frozenset(
    {"real", "clase real", "valor real", "etiqueta real", "y real", "observado", "observada"}
    | {"y true", "ytrue", "y test", "ground truth", "true label", "actual", "observed", "obs"}
)
FEW_ROWS = 20  # in fewer, any pattern may be chance
SIGNIFICANT_Z = 3.0  # the standard errors from which an association is not put down to chance
_FIRST_THEN_ALL = (slice(500), slice(None))
_ROUNDING = 0.011  # how far rounding to two decimals may move a sum of two numbers


class NameHint(Enum):
    """A role that a name may suggest, as a regular expression over its words, without case or accents."""

    TRUTH = r"\b(real|actual|true|truth|verdad|verdadera|obs|observed|observad[oa]|gold|reference)\b"
    PREDICTION = "pred|pronost|model|clasif|classif|estimad|y ?hat|scored"
    SCORE = (
        "prob|score|puntua|logis|logit|"
        r"\b(p|pd|riesgo|risk|rf|bosque|forest|arbol|tree|svm|knn|lr|glm|gbm|xgb|xgboost|lgbm|red|"
        r"nn|baseline)\b"
    )
    HIT = r"\b(acierto|acierta|acertad[oa]|correct[oa]?|hit|match|coincide|ok|error|fallo|wrong)\b"
    MODEL_NAME = (
        "model|algorit|clasificador|classifier|estimator|learner|wflow|"
        r"\b(algo|clf|metodo|method|version|experiment|experimento|run|sistema|system)\b"
    )
    LOGIT = "logit"
    RANK = r"\b(top|rank|puesto)\b"
    WEIGHT = r"\b(pesos?|weights?|wt|wgt|w|pweight|ponderacion|ponderador|elevacion|expansion)\b"
    COUNT = r"\b(casos|cases|count|counts|recuento|n|freq|frequency|frecuencia|total)\b"
    ROW_NUMBER = r"\b(idx|index|rowindex|rownum|row|fila|inst|unnamed)\b"
    ID = r"\b(id|rowid|uuid|caso|case|expediente|dni|nif|nhc)\b"
    CODE = r"\b(num|numero|codigo|indice)\b"  # of a case, or of anything else
    CATEGORY_CODE = r"\b(cod|codigo|code|cp|zip|postal)\b"
    DATE = r"\b(fecha|fec|date|datetime|timestamp)\b"
    TEXT = (
        r"\b(texto?|comentarios?|comments?|observaciones|notas|notes|descripcion|description|nombre|name)\b"
    )


@lru_cache(maxsize=4 * MOST_COLUMNS)
def name_suggests(name: str, *roles: NameHint) -> bool:
    """Tell whether a column's name suggests any of these roles."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", normalised_name(spaced)))
    return any(re.search(role.value, words) for role in roles)


class Association(Record):
    """The correlation between a column and a yes/no flag, with the number of cases behind it."""

    correlation: float
    cases: float

    @property
    def z(self) -> float:
        """The correlation in standard errors from zero."""
        return self.correlation * math.sqrt(self.cases)


def association(values: Floats, flags: Flags, weights: Floats) -> Association:
    """Compute the weighted Pearson correlation, over the rows that have a value and some weight."""
    rows = (weights > 0) & ~np.isnan(values)
    values, flags, weights = (taken(each, rows) for each in (values, flags, weights))
    cases = float(weights.sum())
    if not cases or values.min() == values.max() or flags.min() == flags.max():
        return Association(0.0, cases)
    values = values / np.abs(values).max()  # so that no square overflows
    centred = values - (weights * values).sum() / cases
    share = weights[flags].sum() / cases
    spread = math.sqrt((weights * centred**2).sum() * cases * share * (1 - share))
    return Association(float((weights * centred)[flags].sum() / spread) if spread else 0.0, cases)


def _is_split_by_threshold(flags: Flags, known: Flags, scores: Floats) -> bool:
    """Tell whether some threshold on the scores gives the flags, in either direction.

    Rounding may leave a few cases of both sides exactly on the threshold.
    """
    for rows in _FIRST_THEN_ALL:
        usable = known[rows] & ~np.isnan(scores[rows])
        above, below = scores[rows][usable & flags[rows]], scores[rows][usable & ~flags[rows]]
        has_both = bool(len(above) and len(below))
        if has_both and above.min() < below.max() and below.min() < above.max():
            return False
    if not has_both:
        return False
    on_the_cut = 0
    if above.min() == below.max() or below.min() == above.max():
        cut = max(above.min(), below.min())
        on_the_cut = min(int((above == cut).sum()), int((below == cut).sum()))
    return on_the_cut <= 0.1 * min(len(above), len(below))


def follows_threshold(labels: Labels, scores: Floats) -> bool:
    """Tell whether some threshold on the scores separates the first label, or the last, from the rest."""
    ends = {0, len(labels.keys) - 1} if len(labels.keys) > 2 else {0}
    return any(_is_split_by_threshold(labels.codes == end, labels.codes >= 0, scores) for end in ends)


def is_argmax(labels: Labels, scores: Floats) -> bool:
    """Tell whether each row's label is the class with the highest score, given a column for each class."""
    rows = (labels.codes >= 0) & ~np.isnan(scores).any(axis=1)
    own = scores[rows, labels.codes[rows]]
    return bool(rows.any() and (own == scores[rows].max(axis=1)).all())


def marks_agreement(hit: Labels, first: Ints, second: Ints) -> bool:
    """Tell whether one label of `hit` marks just the rows where two columns of codes agree."""
    if len(hit.keys) != 2:
        return False
    for rows in _FIRST_THEN_ALL:
        known = (hit.codes[rows] >= 0) & (first[rows] >= 0) & (second[rows] >= 0)
        marked = ((first[rows] == second[rows]) == (hit.codes[rows] == 1))[known]
        if marked.any() and not marked.all():
            return False
    return bool(known.any())


def is_confidence(values: Floats, predicted: Labels, truth: Labels, weights: Floats) -> bool:
    """Tell whether the values are the confidence in the predicted label, and not a class's probability.

    A confidence rises with the label's being right, whichever class it names. A class's probability does the
    opposite wherever the label names another class.
    """
    rows_by_label = [predicted.codes == code for code in range(len(predicted.keys))]
    rows_by_label = [rows for rows in rows_by_label if (rows & ~np.isnan(values)).any()]
    if len(rows_by_label) < 2 or follows_threshold(predicted, values):
        return False
    right = predicted.positions_in(truth.keys) == truth.codes
    z_scores = [association(values[rows], right[rows], weights[rows]).z for rows in rows_by_label]
    if min(z_scores) > 0 and sum(z_scores) > SIGNIFICANT_Z * math.sqrt(len(z_scores)):
        return True
    # Of two classes cut at t, one is predicted with t or more, and the other with 1 − t. Of K, with 1/K.
    floors = [np.nanmin(values[rows]) for rows in rows_by_label]
    has_the_range = np.mean(floors) >= 1 / max(len(truth.keys), 2) - _ROUNDING and np.nanmax(values) <= 1
    return bool(has_the_range and min(z_scores) > -SIGNIFICANT_Z)


def descend_in_every_row(columns: Sequence[Floats]) -> bool:
    """Tell whether, in every row, no column is greater than the one before it."""
    for rows in _FIRST_THEN_ALL:
        if any((left[rows] < right[rows]).any() for left, right in pairwise(columns)):
            return False
    return True


def sum_to_at_most_one(columns: Sequence[Floats]) -> bool:
    """Tell whether no row sums to more than 1, as with the probabilities of some of a case's classes."""
    return not (np.sum(columns, axis=0) > 1 + _ROUNDING * len(columns)).any()


def never_agree(first: Ints, second: Ints) -> bool:
    """Tell whether two columns of codes differ in every row, with too many rows for it to be chance."""
    return len(first) >= FEW_ROWS and not ((first == second) & (first >= 0)).any()


def are_whole(values: Floats) -> bool:
    """Tell whether every value that is present is a whole number."""
    return not any((values[rows] % 1 > 0).any() for rows in _FIRST_THEN_ALL)


def are_row_numbers(values: Floats) -> bool:
    """Tell whether each whole number from the least value to the greatest occurs exactly once."""
    values = values[~np.isnan(values)]
    if len(values) <= 2 or not are_whole(values) or values.max() - values.min() != len(values) - 1:
        return False
    if len(values) < FEW_ROWS:  # a short list of points may have no gap either
        return bool((np.diff(values) == 1).all())
    return bool(np.bincount((values - values.min()).astype(np.int64)).all())


def are_sampling_weights(values: Floats, truth: Labels) -> bool:
    """Tell whether the values are positive, and either sum to 1 or are constant within each class."""
    if len(values) < FEW_ROWS or not (values > 0).all():
        return False
    if abs(values.sum() - 1) < 1e-6:
        return True
    if values.max() <= 1:
        return False
    of_class = np.zeros(len(truth.keys) + 1)
    of_class[truth.codes] = values
    return bool((of_class[truth.codes] == values).all())


def are_min_max_scaled(values: Floats) -> bool:
    """Tell whether the values look scaled by their range: some exactly 0 and 1, and few near either."""
    at_the_ends = (values == 0).any() and (values == 1).any()
    return bool(at_the_ends and np.mean((values < 0.02) | (values > 0.98)) < 0.02)


def cross_table_occupancy(columns: Sequence[Labels]) -> float:
    """Return the share of the columns' cross table that the rows fill, or 0 if two rows share a cell."""
    rows, cells = len(columns[0].codes), math.prod(max(len(column.keys), 1) for column in columns)
    if rows > cells or len(np.unique([column.codes for column in columns], axis=1).T) < rows:
        return 0.0
    return rows / cells
