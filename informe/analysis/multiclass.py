"""The findings for more than two classes."""

from collections.abc import Sequence

import numpy as np

from informe.analysis.calibration import class_calibration
from informe.analysis.comparisons import comparisons
from informe.analysis.groups import multiclass_slices
from informe.analysis.problem import ClassProblem
from informe.analysis.rare_classes import rests_on_rare_classes
from informe.analysis.segments import with_weak_segments
from informe.analysis.unanswered import unanswered_of
from informe.analysis.unscored import advise_despite_gaps
from informe.arrays import Flags, Ints, Mass, Masses
from informe.cases import Classifier, MulticlassCases
from informe.decision.class_review import counted_right
from informe.decision.multiclass import cost_of_answers, cost_of_likeliest
from informe.metrics import roc
from informe.metrics.crosstab import Crosstab
from informe.metrics.indicators import indicators
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import (
    CLASS_INDICATORS,
    SUMMARIES,
    hand_till,
    quadratic_kappa,
)
from informe.metrics.roc import auc_interval
from informe.metrics.spacing import Spacing, has_unequal_weights
from informe.metrics.tally import sampled_tally
from informe.reading.unscored import Dropped
from informe.results import Findings
from informe.results.models import ClassResult, Curve, Mistake, ModelResult, Trivial
from informe.results.recommendation import Recommendation
from informe.settings.validation import Settings

MISTAKES_NAMED = 3
CLASS_CURVE_POINTS = 80


def multiclass_findings(
    cases: MulticlassCases, settings: Settings, doubtful: bool, dropped: Dropped
) -> Findings:
    """Evaluate and compare the models, and recommend a rule if there is a cost matrix."""
    masses = cases.sampling.totals(cases.classes, len(cases.labels))
    commonest = int(np.argmax(masses >= masses.max() * (1 - cases.sampling.rounding)))
    problem = ClassProblem.of(cases, settings)
    decisions = [rule.decide(cases) for rule in problem.shown_rules]
    trivial = _summaries(cases.crosstab(np.full(len(cases.classes), commonest)))
    if cases.is_ordered:  # a constant answer agrees exactly as much as chance
        trivial["kappa_quadratic"] = Estimate(0.0)
    models = [_model_result(k, own, problem) for k, own in enumerate(decisions)]
    if cases.features:
        losses = None
        if cases.cost_matrix:
            costs, real = np.array(cases.cost_matrix), cases.classes
            losses = costs[real, counted_right(decisions[0], cases)] - costs[real, real]
        models[0] = with_weak_segments(models[0], cases, losses, settings.min_cell)
    return Findings(
        models=tuple(models),
        trivial=Trivial(action="always_class", predicted_class=cases.labels[commonest], indicators=trivial),
        comparisons=comparisons(cases, [counted_right(own, cases) == cases.classes for own in decisions]),
        recommendation=_recommendation(problem, doubtful, dropped) if cases.cost_matrix else None,
    )


def _recommendation(problem: ClassProblem, doubtful: bool, dropped: Dropped) -> Recommendation:
    """Recommend a rule and list its rivals. A saving that rests on rare classes is treated as doubtful."""
    contest, cases = problem.contest, problem.cases
    advice, worst_saving = advise_despite_gaps(contest, problem.in_use, doubtful, dropped)
    if advice.is_clear and rests_on_rare_classes(advice, contest):
        advice, worst_saving = advise_despite_gaps(contest, problem.in_use, True, dropped)
    rule, baseline = advice.recommended.rule, advice.baseline
    assert baseline is not None  # always answering one class breaks no limit
    rivals = [each for each in (*contest.policy.trivial(rule), *contest.optima) if each != baseline]
    likeliest = None
    if rule is not baseline and rule.model is not None:
        likeliest = cost_of_likeliest(cases, cases.models[rule.model], contest.policy.use_cost(rule))
    options = [problem.baseline_result(baseline), *map(problem.rule_result, rivals)]
    return problem.recommendation(
        advice,
        options,
        likeliest_cost_per_case=likeliest,
        worst_case_saving=worst_saving,
        forecast_by_class=_named_cells(advice.recommended.forecast, cases.labels),
    )


def _named_cells(matrix: Masses, labels: Sequence[str]) -> dict[str, dict[str, Mass]]:
    """Name the cells of a `decision_matrix` that have cases, leaving out the reviewed ones."""
    return {
        real: {answer: mass for answer, mass in zip(labels, row[:-1].tolist(), strict=True) if mass}
        for real, row in zip(labels, matrix, strict=True)
        if row.any()
    }


def _model_result(position: int, decisions: Ints, problem: ClassProblem) -> ModelResult:
    """Compute one model's figures at these decisions. Reviewed cases count as right."""
    cases = problem.cases
    model, labels, answers = cases.models[position], cases.labels, counted_right(decisions, cases)
    table = cases.crosstab(answers)
    matrix = table.masses
    real = np.flatnonzero(matrix.sum(axis=1)).tolist()
    seen = np.flatnonzero(matrix.sum(axis=1) + matrix.sum(axis=0)).tolist()
    classes = [_class_result(model, problem, table, answers == k, k) for k in real]
    right, summaries = answers == cases.classes, _summaries(table)
    if cases.is_ordered:
        ranks = cases.ranks(answers)
        summaries["kappa_quadratic"] = quadratic_kappa(cases.classes, ranks, len(labels), cases.sampling)
    area = variance = None
    if model.probabilities is not None:
        area, variance = hand_till(cases.classes, model.probabilities, cases.sampling)
    source, rule = problem.source(position), problem.shown_rules[position]
    fee = problem.reviewer.fee if problem.reviewer else None
    return ModelResult(
        name=model.name,
        kind="label" if model.probabilities is None else "probability",
        shown=problem.rule_result(rule) if source else None,
        threshold_source=source,
        unanswered=unanswered_of(cases, position),
        indicators=summaries,
        cost_per_case=problem.contest.policy.cost(rule) if cases.cost_matrix else None,
        cost=cost_of_answers(cases, decisions, fee).plus(problem.contest.policy.use_cost(rule))
        if cases.cost_matrix
        else None,
        matrix={labels[i]: {labels[j]: matrix[i, j].item() for j in seen} for i in real},
        auc=Estimate() if area is None else auc_interval(area, variance, cases.effective_sizes, cases.skews),
        auc_variance=variance,
        classes=classes,
        averages={
            "macro": _averages(classes, None),
            "weighted": _averages(classes, [each.confusion.positives for each in classes]),
        },
        groups=[part for each in cases.groups for part in multiclass_slices(cases, right, each)],
        periods=multiclass_slices(cases, right, cases.periods) if cases.periods else (),
        commonest_mistakes=_commonest_mistakes(matrix, labels),
        class_calibration=class_calibration(model, cases, problem.min_cell),
    )


def _summaries(table: Crosstab) -> dict[str, Estimate]:
    return {key: summary(table) for key, summary in SUMMARIES.items()}


def _class_result(
    model: Classifier, problem: ClassProblem, table: Crosstab, answered: Flags, k: int
) -> ClassResult:
    """Compute the figures of the kth class against the rest. `answered` are the rows given that class."""
    cases = problem.cases
    answers, area, curve = table.against_the_rest(k), Estimate(), Curve()
    if model.probabilities is not None:
        scores, positive, sampling = model.probabilities[:, k], cases.classes == k, cases.sampling
        tally = sampled_tally(scores, positive, sampling)
        cuts = roc.spaced_cuts(tally, CLASS_CURVE_POINTS)
        if has_unequal_weights(sampling):  # or else it is a bare shape, which may stay exact
            # By cell of the class's matrix, since its sums could be subtracted from the curve's.
            cells = tuple(real & given for real in (positive, ~positive) for given in (answered, ~answered))
            cuts = Spacing(tally, scores, sampling, problem.min_cell, cells).thinned(cuts.tolist())
        area, curve = roc.auc(tally), Curve(tp=tally.tp[cuts].tolist(), fp=tally.fp[cuts].tolist())
    figures = indicators(answers, CLASS_INDICATORS)
    return ClassResult(
        name=cases.labels[k], confusion=answers.confusion, indicators=figures, auc=area, curve=curve
    )


def _averages(classes: Sequence[ClassResult], weights: Sequence[float] | None) -> dict[str, Estimate]:
    """Average each figure over the classes. One that a class lacks is undefined, so as not to flatter."""
    columns = {key: [each.indicators[key].value for each in classes] for key in CLASS_INDICATORS}
    columns["auc"] = [each.auc.value for each in classes]
    return {
        key: Estimate() if None in values else Estimate(float(np.average(np.array(values), weights=weights)))
        for key, values in columns.items()
    }


def _commonest_mistakes(matrix: Masses, labels: Sequence[str]) -> tuple[Mistake, ...]:
    """Return the largest cells off the diagonal, the largest first."""
    errors = matrix - np.diag(matrix.diagonal())
    # As rounded shares, so that ties stay ties whatever the scale of the weights.
    worst = np.argsort(-(errors / (errors.max() or 1)).round(9), axis=None, kind="stable")[:MISTAKES_NAMED]
    return tuple(
        Mistake(real=labels[i], predicted=labels[j], cases=errors[i, j].item())
        for i, j in zip(*np.unravel_index(worst, errors.shape), strict=True)
        if errors[i, j]
    )
