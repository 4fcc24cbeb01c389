"""Each pair of models, on the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from informe.arrays import Flags, Mass
from informe.cases import BinaryCases, Cases
from informe.metrics import roc
from informe.metrics.comparisons import delong, holm, mcnemar
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import Estimate
from informe.results.models import Comparison


@dataclass(frozen=True)
class _Answers:
    """The cases that just one of two models gets right."""

    only_a_right: Mass
    only_b_right: Mass
    mcnemar_p: float


@dataclass(frozen=True)
class _Curves:
    """How two ROC curves stand. All is None with more than two classes."""

    relation: Literal["enclose", "cross", "coincide"] | None = None
    dominant: str | None = None
    auc_difference: Estimate | None = None
    delong_p: float | None = None


def comparisons(cases: Cases, right: Sequence[Flags]) -> tuple[Comparison, ...]:
    """`right` says which rows each model gets right, as it is shown."""
    pairs = list(combinations(range(len(cases.models)), 2))
    if not pairs:
        return ()
    answers = [_answers(cases, right[a], right[b]) for a, b in pairs]
    curves = _curves(cases, pairs) if isinstance(cases, BinaryCases) else [_Curves()] * len(pairs)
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


def _answers(cases: Cases, a_is_right: Flags, b_is_right: Flags) -> _Answers:
    differing = np.flatnonzero(a_is_right != b_is_right)
    if not len(differing):
        return _Answers(0, 0, 1.0)
    table = Crosstab.of(cases.sampling.take(differing), b_is_right[differing].astype(np.int64), (1, 2))
    # The few cases that differ may look equal and independent when the sample is not.
    effective = replace(table, is_simple=cases.sampling.is_simple).effective(np.array([[1.0, -1.0]]))
    (only_a, only_b), p = table.masses[0].tolist(), mcnemar(*effective.masses[0].tolist())
    return _Answers(only_a, only_b, p)


def _curves(cases: BinaryCases, pairs: Sequence[tuple[int, int]]) -> list[_Curves]:
    tests = delong(cases.tallies, [model.scores for model in cases.models], cases.positive, cases.sampling)
    found = []
    for (a, b), (difference, p) in zip(pairs, tests, strict=True):
        side = roc.enclosure(cases.tallies[a], cases.tallies[b])
        if side is None:
            found.append(_Curves("cross", None, difference, p))
        elif side == 0:
            found.append(_Curves("coincide", None, difference, p))
        else:
            dominant = cases.models[a if side > 0 else b]
            found.append(_Curves("enclose", dominant.name, difference, p))
    return found
