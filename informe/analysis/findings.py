"""The findings that the cases allow: for two classes, for more, or with no outcomes to judge by yet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis import cost_ratios
from informe.analysis.comparisons import comparisons
from informe.analysis.grades import grades_of
from informe.analysis.models import model_result, safe_cuts_of_models
from informe.analysis.multiclass import multiclass_findings
from informe.analysis.partitions import partitions_of
from informe.analysis.problem import BinaryProblem
from informe.analysis.recommendation import limits_result, recommendation
from informe.analysis.segments import with_weak_segments
from informe.analysis.unanswered import unanswered_of
from informe.analysis.unscored import advise_despite_gaps
from informe.cases import BinaryCases, Cases, Classifier, Scorer
from informe.decision.binary import BinaryContest
from informe.decision.by_case import TableFitter
from informe.decision.frontier import frontier, possibly_optimal
from informe.decision.rules import candidates
from informe.metrics.indicators import INDICATORS, indicators
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import SUMMARIES
from informe.pooling import Pooling, pool_groups, pool_neighbours
from informe.reading.assembly import Reading
from informe.reading.roles.groups import refuse_small_references
from informe.reading.unscored import Dropped
from informe.results import Findings
from informe.results.data import Rounded
from informe.results.groups import Slice
from informe.results.models import ModelResult, ThresholdSource, Trivial
from informe.results.recommendation import Band, LimitsResult, Recommendation
from informe.settings.validation import Settings


def findings_of(reading: Reading, doubtful: bool) -> Findings:
    """Compute all that the cases allow. `doubtful` data never give a clear recommendation.

    Dropped rows are weighed here, since how much they matter depends on the model that is recommended.
    """
    floor = reading.settings.min_cell
    if reading.data.lacks_outcomes:
        findings = _pending_findings(reading.cases)
    else:
        findings = _findings_with_pools(reading, doubtful)
    models = tuple(
        model.model_copy(update={"partitions": partitions_of(model, k, reading.partitions, floor)})
        for k, model in enumerate(findings.models)
    )
    return findings.model_copy(update={"models": models})


def _findings_with_pools(reading: Reading, doubtful: bool) -> Findings:
    """Compute the findings with the groups and periods under the floor pooled, and mark the pools."""
    cases, floor = reading.cases, reading.settings.min_cell
    refuse_small_references(cases, floor)
    groups = [pool_groups(each, cases.sampling, floor) for each in cases.groups]
    periods = [pool_neighbours(each, cases.sampling, floor) for each in filter(None, [cases.periods])]
    if any(each.small or each.pooled_names for each in (*groups, *periods)):  # a copy tallies anew
        dated = next((each.grouping for each in periods if each.pools), None)
        cases = replace(cases, groups=tuple(each.grouping for each in groups), periods=dated)
    if isinstance(cases, BinaryCases):
        findings = _binary_with_grades(cases, reading, doubtful)
    else:
        findings = multiclass_findings(cases, reading.settings, doubtful, reading.dropped)
    models = tuple(
        each.model_copy(
            update={"groups": _marked(each.groups, groups), "periods": _marked(each.periods, periods)}
        )
        for each in findings.models
    )
    advice = findings.recommendation
    advice = advice and advice.model_copy(update={"groups": _marked(advice.groups, groups)})
    return findings.model_copy(update={"models": models, "recommendation": advice})


def _marked(slices: Sequence[Slice], poolings: Sequence[Pooling]) -> tuple[Slice, ...]:
    """Mark the slices that are pools."""
    pools = {(each.exact.column, name) for each in poolings for name in each.pooled_names}
    return tuple(part.model_copy(update={"is_pooled": (part.column, part.name) in pools}) for part in slices)


def _binary_with_grades(cases: BinaryCases, reading: Reading, doubtful: bool) -> Findings:
    findings = binary_findings(cases, reading.settings, doubtful, reading.data.rounded, reading.dropped)
    if cases.grades is None:
        return findings
    is_ordered = cases.grades.column in reading.settings.order
    grades = grades_of(cases, cases.grades, is_ordered, reading.settings.min_cell)
    first, *others = findings.models
    return findings.model_copy(update={"models": (first.model_copy(update={"grades": grades}), *others)})


def binary_findings(
    cases: BinaryCases,
    settings: Settings,
    doubtful: bool,
    rounded: Sequence[Rounded] = (),
    dropped: Dropped | None = None,
) -> Findings:
    """Evaluate and compare models of two classes, and choose a rule if there are costs or limits."""
    problem = BinaryProblem.of(cases, settings, rounded)
    competing = candidates(cases)
    policy = problem.policy
    contest = BinaryContest.of(cases, policy, problem.fitter, competing) if policy else None
    thresholds, optima = (contest.thresholds, contest.optima) if contest else ([], [])
    corners = frontier(competing)
    bands = cost_ratios.bands(corners, competing, problem)
    advised, limits = _advise(contest, problem, bands, doubtful, dropped) if contest else (None, None)

    examples = [] if problem.costs else cost_ratios.scenario_rules(corners, problem)
    safe = safe_cuts_of_models(competing, thresholds, optima, examples, problem)
    shapes = [safe[each.model].shape(each) for each in competing]
    on_hull = possibly_optimal(corners)
    models, right = [], []
    for candidate in competing:
        if not candidate.inverted:
            k = candidate.model
            model, is_right = model_result(candidate, thresholds, optima, problem, k in on_hull, safe[k])
            models.append(model)
            right.append(is_right)
    if cases.features:
        losses = None
        if problem.costs:
            if_right, if_wrong = problem.costs.per_row(cases)
            losses = np.where(right[0], 0.0, if_wrong - if_right)
        models[0] = with_weak_segments(models[0], cases, losses, settings.min_cell)
    return Findings(
        models=tuple(models),
        trivial=_commonest_answer(cases),
        comparisons=comparisons(cases, right),
        hull=cost_ratios.hull(shapes),
        by_cost_ratio=bands,
        scenarios=() if problem.costs else cost_ratios.scenarios(corners, competing, problem),
        equal_cost=cost_ratios.equal_cost(corners, problem),
        cost_curves=cost_ratios.cost_curves(shapes, problem),
        decision_curve=cost_ratios.decision_curve(problem, safe),
        recommendation=advised,
        limits=limits,
    )


def _advise(
    contest: BinaryContest,
    problem: BinaryProblem,
    bands: Sequence[Band],
    doubtful: bool,
    dropped: Dropped | None,
) -> tuple[Recommendation | None, LimitsResult | None]:
    """Return the recommendation if there are costs, and the state of the limits if there are any."""
    offers_table = problem.fitter is None and problem.cases.exposure is not None and not doubtful
    wider = replace(contest, fitter=TableFitter) if offers_table else None
    in_use = problem.given_rule(contest.optima[0].candidate)
    advice, worst_saving = advise_despite_gaps(contest, in_use, doubtful, dropped, wider)
    return (
        recommendation(advice, contest, problem, bands, worst_saving) if problem.costs else None,
        limits_result(advice, contest, problem) if problem.limits.bounds else None,
    )


def _commonest_answer(cases: BinaryCases) -> Trivial:
    """Evaluate the rule that always answers the commoner class."""
    tally = cases.tallies[0]
    flags_all = tally.positives > tally.negatives * (1 + tally.rounding)
    answers = tally.answers(tally.last_cut if flags_all else 0)
    return Trivial(action="flag_all" if flags_all else "flag_none", indicators=indicators(answers))


def _pending_findings(cases: Cases) -> Findings:
    """List the models with every figure undefined, for cases that have no outcomes yet."""
    if isinstance(cases, BinaryCases):
        models = map(_pending_scorer, cases.models)
    else:
        models = map(_pending_classifier, cases.models)
    counted = (
        each.model_copy(update={"unanswered": unanswered_of(cases, k)}) for k, each in enumerate(models)
    )
    return Findings(models=tuple(counted))


def _pending_scorer(model: Scorer) -> ModelResult:
    """Describe a model whose cases have no outcomes yet: it has no figures, but may have a threshold."""
    threshold: float | None = None
    source: ThresholdSource | None = None
    if model.threshold is not None or model.inherits_threshold:
        threshold = None if model.threshold is None else model.direction.oriented(model.threshold)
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
