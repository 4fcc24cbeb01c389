"""The paired comparison of each two models on the same cases."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np

from informe.arrays import Flags, Mass
from informe.cases import BinaryCases, Cases
from informe.metrics import roc
from informe.metrics.comparisons import delong, holm, mcnemar
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.results.models import Comparison


class _Disagreement(Record):
    """The cases that just one of two models gets right."""

    only_a_right: Mass
    only_b_right: Mass
    mcnemar_p: float


class _CurveComparison(Record):
    """The relation between two ROC curves and their areas. All is None with more than two classes."""

    relation: Literal["enclose", "cross", "coincide"] | None = None
    dominant: str | None = None
    auc_difference: Estimate | None = None
    delong_p: float | None = None


def comparisons(cases: Cases, right: Sequence[Flags]) -> tuple[Comparison, ...]:
    """Compare each pair of models. `right` marks the rows that each model gets right as it is shown."""
    pairs = list(combinations(range(len(cases.models)), 2))
    if not pairs:
        return ()
    answers = [_disagreement(cases, right[a], right[b]) for a, b in pairs]
    curves = (
        _compare_curves(cases, pairs) if isinstance(cases, BinaryCases) else [_CurveComparison()] * len(pairs)
    )
    mcnemar_adjusted = holm([each.mcnemar_p for each in answers])
    delong_adjusted = holm([each.delong_p for each in curves])
    return tuple(
        Comparison(
            a=cases.models[a].name,
            b=cases.models[b].name,
            only_a_right=answers[k].only_a_right,
            only_b_right=answers[k].only_b_right,
            mcnemar_p=answers[k].mcnemar_p,
            mcnemar_p_holm=mcnemar_adjusted[k],
            curves=curves[k].relation,
            dominant=curves[k].dominant,
            auc_difference=curves[k].auc_difference,
            delong_p=curves[k].delong_p,
            delong_p_holm=delong_adjusted[k],
        )
        for k, (a, b) in enumerate(pairs)
    )


def _disagreement(cases: Cases, a_is_right: Flags, b_is_right: Flags) -> _Disagreement:
    """Count the cases that only one of two models gets right, and apply McNemar's test to them."""
    differing = np.flatnonzero(a_is_right != b_is_right)
    if not len(differing):
        return _Disagreement(0, 0, 1.0)
    table = Crosstab.of(cases.sampling.take(differing), b_is_right[differing].astype(np.int64), (1, 2))
    # The few cases that differ may look equal and independent when the sample is not.
    effective = replace(table, is_simple=cases.sampling.is_simple).effective(np.array([[1.0, -1.0]]))
    (only_a, only_b), p = table.masses[0].tolist(), mcnemar(*effective.masses[0].tolist())
    return _Disagreement(only_a, only_b, p)


def _compare_curves(cases: BinaryCases, pairs: Sequence[tuple[int, int]]) -> list[_CurveComparison]:
    """Apply DeLong's test to each pair of models, and find whether one curve encloses the other."""
    tests = delong(cases.tallies, [model.scores for model in cases.models], cases.positive, cases.sampling)
    compared = []
    for (a, b), (difference, p) in zip(pairs, tests, strict=True):
        side = roc.enclosure(cases.tallies[a], cases.tallies[b])
        if side is None:
            compared.append(_CurveComparison("cross", None, difference, p))
        elif side == 0:
            compared.append(_CurveComparison("coincide", None, difference, p))
        else:
            dominant = cases.models[a if side > 0 else b]
            compared.append(_CurveComparison("enclose", dominant.name, difference, p))
    return compared
