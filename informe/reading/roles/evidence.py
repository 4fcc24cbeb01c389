"""What the values of some columns show about their roles. What their names say is in `names`.

Every test takes time in proportion to the rows, and none depends on their order. One that must hold
in every row is tried on the first few beforehand, where nearly every pair of columns fails it.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.reading.table import loose
from informe.reading.values.labels import Labels

# MERGED: What a column's name says about its role. What its values show is in `evidence`.

# Usual names of the truth that some tools give to a prediction, or to whether it was right.
EQUIVOCAL_NAMES = frozenset(
    {"label", "class", "clase", "etiqueta", "outcome", "y", "target", "objetivo", "truth", "verdad"}
)
USUAL_NAMES = EQUIVOCAL_NAMES | frozenset(
    {"real", "clase real", "valor real", "etiqueta real", "y real", "observado", "observada"}
    | {"y true", "ytrue", "y test", "ground truth", "true label", "actual", "observed", "obs"}
)


def _words(*choices: str) -> str:
    return rf"\b({'|'.join(choices)})\b"


class Says(Enum):
    """Each is searched for among the words of a name, which have no case or accents."""

    TRUTH = _words("real|actual|true|truth|verdad|verdadera|obs|observed|observad[oa]|gold|reference")
    PREDICTION = "pred|pronost|model|clasif|classif|estimad|y ?hat|scored"
    SCORE = "prob|score|puntua|logis|logit|" + _words(
        "p|pd|riesgo|risk|rf|bosque|forest|arbol|tree|svm|knn|lr|glm|gbm|xgb|xgboost|lgbm|red|nn|baseline"
    )
    HIT = _words("acierto|acierta|acertad[oa]|correct[oa]?|hit|match|coincide|ok|error|fallo|wrong")
    LOGIT = "logit"
    RANK = _words("top|rank|puesto")
    WEIGHT = _words("pesos?|weights?|wt|wgt|w|pweight|ponderacion|ponderador|elevacion|expansion")
    COUNT = _words("casos|cases|count|counts|recuento|n|freq|frequency|frecuencia|total")
    ROW_NUMBER = _words("idx|index|rowindex|rownum|row|fila|inst|unnamed")
    ID = _words("id|rowid|uuid|caso|case|expediente|dni|nif|nhc")
    CODE = _words("num|numero|codigo|indice")  # of a case, or of anything else


def says(name: str, *roles: Says) -> bool:
    """Whether the name suggests any of these roles."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", loose(apart)))
    return any(re.search(role.value, words) for role in roles)


FEW_ROWS = 20  # in fewer, any pattern may be chance
CLEAR = 3.0  # standard errors
_FIRST_THEN_ALL = (slice(500), slice(None))
_ROUNDING = 0.011  # of two numbers with two decimals


@dataclass(frozen=True)
class Association:
    correlation: float
    cases: float

    @property
    def z(self) -> float:
        """In standard errors from none."""
        return self.correlation * math.sqrt(self.cases)


def association(values: Floats, flags: Flags, weights: Floats) -> Association:
    """Pearson's correlation, over the rows that have a value and some weight."""
    rows = (weights > 0) & ~np.isnan(values)
    values, flags, weights = values[rows], flags[rows], weights[rows]
    cases = float(weights.sum())
    if not cases or values.min() == values.max() or flags.min() == flags.max():
        return Association(0.0, cases)
    values = values / np.abs(values).max()  # so that no square overflows
    centred = values - (weights * values).sum() / cases
    share = weights[flags].sum() / cases
    spread = math.sqrt((weights * centred**2).sum() * cases * share * (1 - share))
    return Association(float((weights * centred)[flags].sum() / spread) if spread else 0.0, cases)


def is_cut_from(flags: Flags, known: Flags, scores: Floats) -> bool:
    """Some threshold gives the flags, either way round. Rounding may leave both sides on it."""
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


def follows_from(labels: Labels, scores: Floats) -> bool:
    """The first class, or the last, is a threshold on the scores."""
    ends = {0, len(labels.keys) - 1} if len(labels.keys) > 2 else {0}
    return any(is_cut_from(labels.codes == end, labels.codes >= 0, scores) for end in ends)


def is_the_likeliest(labels: Labels, scores: Floats) -> bool:
    """Each label is that of the highest of the scores, which have a column for each class."""
    rows = (labels.codes >= 0) & ~np.isnan(scores).any(axis=1)
    own = scores[rows, labels.codes[rows]]
    return bool(rows.any() and (own == scores[rows].max(axis=1)).all())


def tells_agreement(hit: Labels, first: Ints, second: Ints) -> bool:
    """One label of `hit` marks the rows where two columns, coded alike, agree; the other, the rest."""
    if len(hit.keys) != 2:
        return False
    for rows in _FIRST_THEN_ALL:
        known = (hit.codes[rows] >= 0) & (first[rows] >= 0) & (second[rows] >= 0)
        marked = ((first[rows] == second[rows]) == (hit.codes[rows] == 1))[known]
        if marked.any() and not marked.all():
            return False
    return bool(known.any())


def is_confidence(values: Floats, said: Labels, truth: Labels, weights: Floats) -> bool:
    """The number rises with the label's being right, whichever class it names.

    A class's probability does the opposite wherever the label names another class.
    """
    answers = [said.codes == code for code in range(len(said.keys))]
    answers = [rows for rows in answers if (rows & ~np.isnan(values)).any()]
    if len(answers) < 2 or follows_from(said, values):
        return False
    right = said.positions_in(truth.keys) == truth.codes
    rises = [association(values[rows], right[rows], weights[rows]).z for rows in answers]
    if min(rises) > 0 and sum(rises) > CLEAR * math.sqrt(len(rises)):
        return True
    # Of two classes cut at t, one is said with t at least, and the other with 1 − t. Of K, with 1/K.
    floors = [np.nanmin(values[rows]) for rows in answers]
    has_the_range = np.mean(floors) >= 1 / max(len(truth.keys), 2) - _ROUNDING and np.nanmax(values) <= 1
    return bool(has_the_range and min(rises) > -CLEAR)


def fall_in_every_row(columns: Sequence[Floats]) -> bool:
    for rows in _FIRST_THEN_ALL:
        if any((left[rows] < right[rows]).any() for left, right in pairwise(columns)):
            return False
    return True


def share_one_whole(columns: Sequence[Floats]) -> bool:
    """They could be the probabilities of some of a case's classes."""
    return not (np.sum(columns, axis=0) > 1 + _ROUNDING * len(columns)).any()


def never_agree(first: Ints, second: Ints) -> bool:
    return len(first) >= FEW_ROWS and not ((first == second) & (first >= 0)).any()


def are_whole(values: Floats) -> bool:
    return not any((values[rows] % 1 > 0).any() for rows in _FIRST_THEN_ALL)


def count_the_rows(values: Floats) -> bool:
    """Each whole number from the least to the greatest comes once."""
    values = values[~np.isnan(values)]
    if len(values) <= 2 or not are_whole(values) or values.max() - values.min() != len(values) - 1:
        return False
    if len(values) < FEW_ROWS:  # a short list of points may have no gap either
        return bool((np.diff(values) == 1).all())
    return bool(np.bincount((values - values.min()).astype(np.int64)).all())


def are_sampling_weights(values: Floats, truth: Labels) -> bool:
    """Positive, and either shares of the whole sample or the same throughout each class."""
    if len(values) < FEW_ROWS or not (values > 0).all():
        return False
    if abs(values.sum() - 1) < 1e-6:
        return True
    of_class = np.zeros(len(truth.keys) + 1)
    of_class[truth.codes] = values
    return bool(values.max() > 1 and (of_class[truth.codes] == values).all())


def are_stretched(values: Floats) -> bool:
    """Scaling by the range leaves a case or two at exactly 0 and at exactly 1, and none crowding them."""
    at_the_ends = (values == 0).any() and (values == 1).any()
    return bool(at_the_ends and np.mean((values < 0.02) | (values > 0.98)) < 0.02)


def share_of_cells(columns: Sequence[Labels]) -> float:
    """How much of the columns' cross table the rows fill, one to a cell; 0 if two share a cell."""
    rows, cells = len(columns[0].codes), math.prod(max(len(column.keys), 1) for column in columns)
    if rows > cells or len(np.unique([column.codes for column in columns], axis=1).T) < rows:
        return 0.0
    return rows / cells
