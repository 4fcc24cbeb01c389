"""The findings for more than two classes."""

from collections.abc import Sequence

import numpy as np

from informe.arrays import Ints
from informe.cases import Labeller, MulticlassCases
from informe.decision.classes import advise_classes
from informe.metrics.agreement import SUMMARIES
from informe.metrics.indicators import indicators
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import CLASS_INDICATORS, against_the_rest, commonest_answer, confusion_matrix
from informe.results import Findings
from informe.results.models import ClassResult, Mistake, ModelResult, Trivial
from informe.results.rules import Challenger, Recommendation, RuleResult

MISTAKES_NAMED = 3


def multiclass_findings(cases: MulticlassCases, doubtful: bool) -> Findings:
    trivial = commonest_answer(
        confusion_matrix(cases.classes, cases.classes, len(cases.labels), cases.counts)
    )
    return Findings(
        models=tuple(_model_result(model, cases) for model in cases.models),
        trivial=Trivial(
            action="always_class",
            predicted_class=cases.labels[trivial.sum(axis=0).argmax()],
            indicators=_summaries(trivial),
        ),
        recommendation=_recommendation(cases, doubtful) if cases.cost_matrix else None,
    )


def _recommendation(cases: MulticlassCases, doubtful: bool) -> Recommendation:
    advice, constant = advise_classes(cases), len(cases.labels)
    options = [
        RuleResult(action="always_class", predicted_class=cases.labels[k], cost_per_case=cost)
        if k < constant
        else RuleResult(action="model", model=cases.models[k - constant].name, cost_per_case=cost)
        for k, cost in enumerate(advice.costs)
    ]
    seen, baseline = options[advice.cheapest_seen], options[advice.baseline]
    pays = seen is not baseline and (advice.saving.value or 0) > 0
    challenger = Challenger(
        rule=seen, expected_cost_per_case=advice.expected_cost, saving_per_case=advice.saving
    )
    return Recommendation(
        **dict(seen if pays else baseline),
        expected_cost_per_case=advice.expected_cost if pays else advice.baseline_cost,
        baseline=baseline,
        saving_per_case=advice.saving if pays else Estimate(0.0, 0.0, 0.0),
        evidence="clear" if pays and advice.saving.is_above(0) and not doubtful else "inconclusive",
        tied_with=tuple(cases.models[k - constant].name for k in advice.tied_with) if pays else (),
        challenger=None if pays or seen is baseline else challenger,
        options=tuple(sorted((baseline, *options[constant:]), key=lambda option: option.cost_per_case or 0)),
    )


def _model_result(model: Labeller, cases: MulticlassCases) -> ModelResult:
    labels = cases.labels
    matrix = confusion_matrix(cases.classes, model.predicted, len(labels), cases.counts)
    real = np.flatnonzero(matrix.sum(axis=1)).tolist()
    seen = np.flatnonzero(matrix.sum(axis=1) + matrix.sum(axis=0)).tolist()
    return ModelResult(
        name=model.name,
        kind="label" if model.probabilities is None else "probability",
        indicators=_summaries(matrix),
        cost_per_case=(matrix * np.array(cases.cost_matrix)).sum() / matrix.sum()
        if cases.cost_matrix
        else None,
        matrix={labels[i]: {labels[j]: int(matrix[i, j]) for j in seen} for i in real},
        classes=tuple(_class_result(matrix, k, labels[k]) for k in real),
        commonest_mistakes=_commonest_mistakes(matrix, labels),
    )


def _summaries(matrix: Ints) -> dict[str, Estimate]:
    return {key: summary(matrix) for key, summary in SUMMARIES.items()}


def _class_result(matrix: Ints, k: int, name: str) -> ClassResult:
    confusion = against_the_rest(matrix, k)
    return ClassResult(name=name, confusion=confusion, indicators=indicators(confusion, CLASS_INDICATORS))


def _commonest_mistakes(matrix: Ints, labels: Sequence[str]) -> tuple[Mistake, ...]:
    errors = matrix - np.diag(matrix.diagonal())
    worst = np.argsort(-errors, axis=None, kind="stable")[:MISTAKES_NAMED]
    return tuple(
        Mistake(real=labels[i], predicted=labels[j], cases=int(errors[i, j]))
        for i, j in zip(*np.unravel_index(worst, errors.shape), strict=True)
        if errors[i, j]
    )
