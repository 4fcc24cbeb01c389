"""The figures of one model of two classes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.calibration import calibration_of
from informe.analysis.cost_ratios import decision_thresholds
from informe.analysis.curves import curve, ranking_of, roc_shape, round_cuts
from informe.analysis.groups import binary_slices
from informe.analysis.histograms import safe_histogram
from informe.analysis.problem import BinaryProblem
from informe.analysis.safe_cuts import SafeCuts, safe_cuts
from informe.analysis.unanswered import unanswered_of
from informe.arrays import Flags
from informe.cases import BinaryCases, Grouping
from informe.decision.costs import class_weights
from informe.decision.ledger import cost_of_answers
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics import ranking, roc
from informe.metrics.calibration import Forecasts
from informe.metrics.confusion import Confusion
from informe.metrics.histogram import (
    Histogram,
    Scale,
    StretchedHistogram,
    histogram,
    histogram_of_part,
    stretched_histogram,
)
from informe.metrics.indicators import at_prevalence, indicators
from informe.metrics.ranking import average_precision
from informe.metrics.tally import sampled_tally
from informe.metrics.thresholds import Answers
from informe.results.groups import Slice
from informe.results.models import Inverse, ModelResult, ThresholdSource
from informe.results.recommendation import RuleResult


def safe_cuts_of_models(
    competing: Sequence[Candidate],
    optima: Sequence[BinaryRule],
    bests: Sequence[BinaryRule],
    examples: Sequence[BinaryRule],
    problem: BinaryProblem,
) -> list[SafeCuts]:
    """Choose each model's safe cuts, around the rules that `model_result` names and these examples."""
    chosen = []
    for k in range(len(problem.cases.models)):
        own = [each for each in competing if each.model == k]
        shown, _ = _shown_rule(own[0], problem, _rules_by_inversion(bests, own[0]).get(False))
        chosen.append(
            safe_cuts(own, [shown, *optima, *bests], examples, problem, decision_thresholds(problem))
        )
    return chosen


def model_result(
    candidate: Candidate,
    optima: Sequence[BinaryRule],
    bests: Sequence[BinaryRule],
    problem: BinaryProblem,
    possibly_optimal: bool,
    safe: SafeCuts,
) -> tuple[ModelResult, Flags]:
    """Compute a model's figures, and return them with the rows that it gets right as it is shown.

    `optima` are the candidates' best thresholds, and `bests` their best rules of the kind asked for.
    """
    model = problem.cases.models[candidate.model]
    own_optima = _rules_by_inversion(optima, candidate)
    best = own_optima.get(False)
    rule, source = _shown_rule(candidate, problem, _rules_by_inversion(bests, candidate).get(False))
    tally, cases, shown = candidate.tally, problem.cases, problem.model_rule_result(rule)
    predicted = rule.answers(cases) if model.answers is None else Answers.outright(model.answers)
    flagged = predicted.counted_right(cases.positive)
    answers = rule.tally.answers(rule.cut) if rule.is_one_threshold else cases.crosstab(flagged)
    area, variance = roc.auc(tally), roc.auc_and_variance(tally)[1]
    weights = class_weights(tally, problem.prevalence)
    on_curve = rule if rule.candidate is candidate else None
    parts = () if rule.is_one_threshold else _rows_by_answer(predicted)
    linear, stretched = _histograms(candidate, _histogram_edge(on_curve), parts, problem, safe)
    bars = stretched.bars if stretched else linear
    prevalence, costs = problem.prevalence, problem.costs
    is_inverted = area.is_below(0.5) and candidate.is_below_chance

    def histogram_of_rows(rows: Flags) -> Histogram | None:
        if bars is None or rule.is_one_threshold:
            return None
        counted = histogram_of_part(bars, model.scores[rows], cases.positive[rows], cases.sampling.take(rows))
        return model.direction.oriented_histogram(counted)

    def slices(grouping: Grouping) -> list[Slice]:
        return binary_slices(cases, candidate.model, predicted, grouping, costs)

    result = ModelResult(
        name=model.name,
        kind=model.kind,
        unanswered=unanswered_of(cases, candidate.model),
        auc=area,
        auc_variance=variance,
        cost=cost_of_answers(cases, costs, predicted).plus(costs.use_of(candidate.model)) if costs else None,
        indicators=indicators(answers),
        cost_per_case=shown.cost_per_case,
        lower_is_positive=model.lower_is_positive,
        threshold=shown.threshold,
        unit=model.unit,
        threshold_source=source,
        confusion=rule.confusion,
        shown=shown,
        at_prevalence=at_prevalence(answers, prevalence) if prevalence else None,
        distance_to_diagonal=_distance_to_diagonal(rule.confusion),
        optimum=problem.optimum(best),
        possibly_optimal=possibly_optimal,
        curve=curve(candidate, [on_curve if rule.is_one_threshold else None, best], problem, safe),
        round_cuts=round_cuts(candidate, problem, safe),
        roc_shape=roc_shape(candidate, safe),
        histogram=linear and model.direction.oriented_histogram(linear),
        stretched=stretched and replace(stretched, bars=model.direction.oriented_histogram(stretched.bars)),
        flagged_scores=histogram_of_rows(predicted.flagged),
        reviewed_scores=histogram_of_rows(predicted.reviewed) if rule.reviewed_scores else None,
        inverse=_inverse(candidate, shown, own_optima.get(True), problem, safe) if is_inverted else None,
        gini=area.rescaled(2, -1),
        ks=ranking.ks(tally),
        partial_auc=ranking.partial_auc(tally),
        average_precision=average_precision(tally, weights, prevalence is not None),
        ranking=None if candidate.is_label else ranking_of(candidate, safe, weights, model.direction),
        calibration=calibration_of(Forecasts(tally, weights), safe) if model.estimates_risk else None,
        groups=[each for grouping in cases.groups for each in slices(grouping)],
        periods=slices(cases.periods) if cases.periods else (),
    )
    return result, flagged == cases.positive


def _rules_by_inversion(rules: Sequence[BinaryRule], model: Candidate) -> dict[bool, BinaryRule]:
    """Return the rules that use this model, keyed by whether they invert it."""
    return {rule.candidate.inverted: rule for rule in rules if rule.candidate.model == model.model}


def _shown_rule(
    candidate: Candidate, problem: BinaryProblem, best: BinaryRule | None
) -> tuple[BinaryRule, ThresholdSource | None]:
    """Choose the rule at which a model is shown, and say where it comes from. The first that applies wins."""
    model = problem.cases.models[candidate.model]
    if candidate.is_label:
        return BinaryRule(candidate, candidate.label_cut), None
    if given := problem.given_rule(candidate):
        return given, "previous" if model.inherits_threshold else "user"
    if model.answers is not None:
        return _rule_of_labels(candidate, model.answers, problem.cases), "labels"
    if best is not None:
        return best, "cost" if problem.optimum(best) else "limit"
    if model.kind == "probability":
        return BinaryRule.at(candidate, model.direction.oriented(0.5)), "half"
    return BinaryRule(candidate, roc.youden_cut(candidate.tally)), "youden"


def _rule_of_labels(candidate: Candidate, answers: Flags, cases: BinaryCases) -> BinaryRule:
    """Find a threshold that gives the model's own labels (0.5 if it does), or else use them as a model."""
    scores = cases.models[candidate.model].scores
    if np.array_equal(scores >= 0.5, answers):
        return BinaryRule.at(candidate, 0.5)
    lowest = float(scores.min(where=answers, initial=np.inf))
    if np.array_equal(scores >= lowest, answers):
        return BinaryRule(candidate, candidate.tally.cut_at(lowest))
    tally = sampled_tally(answers.astype(np.float64), cases.positive, cases.sampling)
    labels = Candidate(candidate.model, tally, is_label=True)
    return BinaryRule(labels, labels.label_cut)


def _distance_to_diagonal(m: Confusion) -> float:
    """Return the signed distance of a matrix's ROC point from the diagonal of chance."""
    return (m.tp / m.positives - m.fp / m.negatives) / math.sqrt(2)


def _rows_by_answer(answers: Answers) -> tuple[Flags, ...]:
    """Return the rows that a rule flags, those that it reviews, and the rest."""
    return answers.flagged, answers.reviewed, ~(answers.flagged | answers.reviewed)


def _histograms(
    candidate: Candidate, edge: float | None, parts: Sequence[Flags], problem: BinaryProblem, safe: SafeCuts
) -> tuple[Histogram | None, StretchedHistogram | None]:
    """Return a scored model's histogram, and another on a stretched axis if its scores pile up."""
    if candidate.is_label:
        return None, None
    model, even = problem.cases.models[candidate.model], histogram(candidate.tally, edge)
    stretched = stretched_histogram(candidate.tally, edge, even, model.lower_is_positive)
    if stretched:
        bars = safe_histogram(stretched.bars, stretched.scale, model, safe, edge, parts)
        stretched = replace(stretched, bars=bars)
    return safe_histogram(even, Scale(), model, safe, edge, parts), stretched


def _histogram_edge(rule: BinaryRule | None) -> float | None:
    """Return the score at which a bar of the histogram should start."""
    if rule is None:
        return None
    return rule.review_threshold if rule.threshold is None else rule.threshold


def _inverse(
    model: Candidate, shown: RuleResult, best: BinaryRule | None, problem: BinaryProblem, safe: SafeCuts
) -> Inverse:
    """Compute the figures of the model with its answers reversed, for one that does worse than chance."""
    assert shown.confusion is not None
    candidate, opposite = model.inverse(), shown.confusion.inverted()
    if shown.review:
        opposite = shown.review.counted_right(opposite)
    has_blanks = model.for_inverse is not None
    if has_blanks:
        opposite = BinaryRule(candidate, candidate.label_cut).confusion
    return Inverse(
        auc=roc.auc(candidate.tally),
        confusion=opposite,
        distance_to_diagonal=_distance_to_diagonal(opposite)
        if shown.reviews or has_blanks
        else -_distance_to_diagonal(shown.confusion),
        optimum=problem.optimum(best),
        curve=curve(candidate, [best], problem, safe),
        round_cuts=round_cuts(candidate, problem, safe),
        roc_shape=roc_shape(candidate, safe),
    )
