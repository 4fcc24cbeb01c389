"""The findings that the cases allow: for two classes, for more, or with no outcomes to judge by yet."""

from collections.abc import Sequence

import numpy as np

from informe.analysis import cost_ratios
from informe.analysis.comparisons import comparisons
from informe.analysis.grades import grades_of
from informe.analysis.models import model_result
from informe.analysis.multiclass import multiclass_findings
from informe.analysis.partitions import partitions_of
from informe.analysis.problem import DecisionProblem
from informe.analysis.recommendation import limits_result, recommendation, rule_by_case
from informe.cases import BinaryCases, Cases, Classifier, Scorer
from informe.decision.advice import advise
from informe.decision.frontier import frontier, possibly_optimal
from informe.decision.rules import Rule, candidates
from informe.metrics.indicators import INDICATORS, indicators
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import SUMMARIES
from informe.reading.assembly import Reading
from informe.results import Findings
from informe.results.data import Rounded
from informe.results.models import Curve, ModelResult, ThresholdSource, Trivial
from informe.results.recommendation import Band, LimitsResult, Recommendation
from informe.settings.validation import Settings

# MERGED: The findings for two classes.


def binary_findings(
    cases: BinaryCases, settings: Settings, doubtful: bool, rounded: Sequence[Rounded] = ()
) -> Findings:
    problem = DecisionProblem.of(cases, settings, rounded)
    competing = candidates(cases)
    policy = problem.policy
    optima = [policy.optimum(candidate) for candidate in competing] if policy else []
    bests = problem.improved(optima, policy) if policy else []
    corners = frontier(competing)
    bands = cost_ratios.bands(corners, competing, problem)
    advised, limits = _decision(bests, problem, bands, doubtful)

    on_hull = possibly_optimal(corners)
    models, right = [], []
    for candidate in competing:
        if not candidate.inverted:
            model, is_right = model_result(candidate, optima, bests, problem, candidate.model in on_hull)
            models.append(model)
            right.append(is_right)
    matrices = [corner.rules[0].confusion for corner in corners]
    return Findings(
        models=tuple(models),
        trivial=_commonest_answer(cases),
        comparisons=comparisons(cases, right),
        hull=Curve(tp=tuple(m.tp for m in matrices), fp=tuple(m.fp for m in matrices)),
        by_cost_ratio=bands,
        scenarios=() if problem.costs else cost_ratios.scenarios(corners, competing, problem),
        equal_cost=cost_ratios.equal_cost(corners, problem),
        cost_curves=cost_ratios.cost_curves(competing, problem),
        decision_curve=cost_ratios.decision_curve(problem),
        recommendation=advised,
        limits=limits,
    )


def _decision(
    optima: Sequence[Rule], problem: DecisionProblem, bands: Sequence[Band], doubtful: bool
) -> tuple[Recommendation | None, LimitsResult | None]:
    if (policy := problem.policy) is None:
        return None, None
    in_use = problem.given_rule(optima[0].candidate)
    advice = advise(problem.cases, optima, policy, in_use, doubtful, problem.kind)
    advised = recommendation(advice, optima, policy, problem, bands) if problem.costs else None
    if advised and not doubtful:
        advised = advised.model_copy(update={"by_case": rule_by_case(advice, optima, policy, problem)})
    return advised, limits_result(advice, optima, policy, problem) if policy.limits.bounds else None


def _commonest_answer(cases: BinaryCases) -> Trivial:
    tally = cases.tallies[0]
    flags_all = tally.positives > tally.negatives * (1 + tally.rounding)
    answers = cases.crosstab(np.full(len(cases.positive), flags_all))
    return Trivial(action="flag_all" if flags_all else "flag_none", indicators=indicators(answers))


def findings_of(reading: Reading, doubtful: bool) -> Findings:
    """`doubtful` data never give a clear recommendation."""
    if reading.data.lacks_outcomes:
        found = _pending_findings(reading.cases)
    elif isinstance(reading.cases, BinaryCases):
        found = _of_two_classes(reading.cases, reading, doubtful)
    else:
        found = multiclass_findings(reading.cases, reading.settings, doubtful)
    models = tuple(
        model.model_copy(update={"partitions": partitions_of(model, k, reading.partitions)})
        for k, model in enumerate(found.models)
    )
    return found.model_copy(update={"models": models})


def _of_two_classes(cases: BinaryCases, reading: Reading, doubtful: bool) -> Findings:
    found = binary_findings(cases, reading.settings, doubtful, reading.data.rounded)
    if cases.grades is None:
        return found
    grades = grades_of(cases, cases.grades, is_ordered=cases.grades.column in reading.settings.order)
    first, *others = found.models
    return found.model_copy(update={"models": (first.model_copy(update={"grades": grades}), *others)})


def _pending_findings(cases: Cases) -> Findings:
    """The models, with every figure undefined."""
    if isinstance(cases, BinaryCases):
        return Findings(models=tuple(map(_pending_scorer, cases.models)))
    return Findings(models=tuple(map(_pending_classifier, cases.models)))


def _pending_scorer(model: Scorer) -> ModelResult:
    threshold: float | None = None
    source: ThresholdSource | None = None
    if model.threshold is not None or model.inherits_threshold:
        threshold = None if model.threshold is None else model.direction.turned(model.threshold)
        source = "previous" if model.inherits_threshold else "user"
    elif model.answers is not None:
        source = "labels"
    elif model.kind == "probability":
        threshold, source = 0.5, "half"
    return ModelResult(
        name=model.name,
        kind=model.kind,
        indicators=dict.fromkeys(INDICATORS, Estimate()),
        lower_is_positive=model.lower_is_positive,
        threshold=threshold,
        unit=model.unit,
        threshold_source=source,
    )


def _pending_classifier(model: Classifier) -> ModelResult:
    return ModelResult(
        name=model.name,
        kind="label" if model.probabilities is None else "probability",
        indicators=dict.fromkeys(SUMMARIES, Estimate()),
        threshold_source="previous" if model.inherits_rule else None,
    )
