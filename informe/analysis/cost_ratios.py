"""Who wins as the costs change: bands and round examples of the cost ratio, and the curves along it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.problem import BinaryProblem
from informe.analysis.safe_cuts import SafeCuts
from informe.arrays import Floats
from informe.decision.costs import Costs, class_weights, net_benefit, relative_costs
from informe.decision.frontier import Corner, frontier, is_thin, winning_runs
from informe.decision.policy import Policy
from informe.decision.rules import BinaryRule, Candidate
from informe.results.models import Curve
from informe.results.recommendation import Band, EqualCost, Scenario, Sweep

ROUND_COST_RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
STEPS = 100


def _with_handicaps(competing: Sequence[Candidate], problem: BinaryProblem) -> Sequence[Candidate]:
    """Count each candidate's cost of use in false alarms, whose cost stays fixed as that of a miss varies."""
    costs, tally = problem.costs, problem.cases.tallies[0]
    if costs is None or not costs.use:
        return competing
    alarm = (costs.fp - costs.tn) * class_weights(tally, problem.prevalence)[1]

    def handicap(model: int) -> float:
        total = costs.use_of(model) * (tally.positives + tally.negatives)
        if not total:
            return 0
        # No more than all the false alarms are needed to rule a model out, even if they are free.
        return total / alarm if total < alarm * tally.negatives else tally.negatives

    return [replace(each, handicap=handicap(each.model)) for each in competing]


def bands(
    corners: Sequence[Corner], competing: Sequence[Candidate], problem: BinaryProblem
) -> tuple[Band, ...]:
    """Return the ranges of the cost ratio that each model or trivial rule wins, with the costs of use."""
    if problem.costs and problem.costs.use:
        competing = _with_handicaps(competing, problem)
        corners = frontier(competing)
    positive, negative = class_weights(problem.cases.tallies[0], problem.prevalence)
    results = []
    for run in winning_runs(corners):
        rule, low, high = problem.rule_result(run[0].rules[0]), run[0].low or 0.0, run[-1].high
        scale = negative / positive
        results.append(
            Band(
                low=low * scale,
                high=high and high * scale,
                action=rule.action,
                model=rule.model,
                inverted=rule.inverted,
                is_thin=is_thin(
                    [corner.rules[0] for corner in run], competing, low, high, problem.case_weights
                ),
            )
        )
    return tuple(results)


def scenarios(
    corners: Sequence[Corner], competing: Sequence[Candidate], problem: BinaryProblem
) -> tuple[Scenario, ...]:
    """Return the cheapest rule at each of some round cost ratios."""
    positive, negative = class_weights(problem.cases.tallies[0], problem.prevalence)
    results = []
    for ratio, winner in zip(ROUND_COST_RATIOS, scenario_rules(corners, problem), strict=True):
        in_sample = ratio * positive / negative
        thin = is_thin([winner], competing, in_sample, in_sample, problem.case_weights)
        results.append(Scenario(cost_ratio=ratio, rule=problem.rule_result(winner), is_thin=thin))
    return tuple(results)


def scenario_rules(corners: Sequence[Corner], problem: BinaryProblem) -> list[BinaryRule]:
    """Return the rule that wins at each of ROUND_COST_RATIOS."""
    rules = sorted(
        (corner.rules[0] for corner in corners),
        key=lambda rule: (rule.action == "model", rule.candidate.model),
    )
    return [Policy(Costs(1, ratio, prevalence=problem.prevalence)).best(rules) for ratio in ROUND_COST_RATIOS]


def hull(competing: Sequence[Candidate]) -> Curve:
    """Return the corners of the convex hull of all the candidates' ROC curves."""
    matrices = [corner.rules[0].confusion for corner in frontier(competing)]
    return Curve(tp=tuple(m.tp for m in matrices), fp=tuple(m.fp for m in matrices))


def cost_curves(competing: Sequence[Candidate], problem: BinaryProblem) -> Sweep:
    """Trace each model's relative cost, around the user's ratio and that at which trivial rules tie."""
    share = _share_of_positives(problem)
    centres = [(1 - share) / share]
    if problem.costs and problem.costs.ratio:
        centres.append(problem.costs.ratio)
    rounding = problem.cases.sampling.rounding
    lowest, highest = math.log10(min(centres)) + rounding, math.log10(max(centres)) - rounding
    ratios = np.logspace(math.floor(lowest - 1), math.ceil(highest + 1), STEPS)
    ratios = np.unique([*ratios, *centres])
    by_model = {}
    for candidate in _with_handicaps(competing, problem):  # an inverse comes after its model, and replaces it
        name = problem.cases.models[candidate.model].name
        by_model[name] = relative_costs(
            candidate.tally, ratios, problem.prevalence, candidate.handicap
        ).tolist()
    return Sweep(along=ratios.tolist(), by_model=by_model)


def equal_cost(corners: Sequence[Corner], problem: BinaryProblem) -> EqualCost | None:
    """Return the iso-cost line that touches the ROC hull. It needs fixed costs, free models and no limits."""
    costs, share = problem.costs, _share_of_positives(problem)
    if costs is None or not costs.ratio or costs.use:
        return None
    if problem.limits.bounds or problem.cases.cost_if_wrong is not None:
        return None
    cheapest = Policy(costs).best([corner.rules[0] for corner in corners])
    return EqualCost(through=cheapest.confusion, slope=(1 - share) / (share * costs.ratio))


def decision_thresholds(problem: BinaryProblem) -> Floats:
    """Return the probabilities along which the decision curve runs."""
    implied = problem.costs.implied_threshold if problem.costs else 0
    return np.linspace(0, min(0.95, max(10 * _share_of_positives(problem), 2 * implied)), STEPS)


def decision_curve(problem: BinaryProblem, safe: Sequence[SafeCuts]) -> Sweep | None:
    """Trace the net benefit of each model that estimates a risk, or return None if none does."""
    cases, prevalence, thresholds = problem.cases, problem.prevalence, decision_thresholds(problem)
    by_model = {
        model.name: _safe_net_benefit(cuts, thresholds, prevalence).tolist()
        for model, cuts in zip(cases.models, safe, strict=True)
        if model.estimates_risk
    }
    if not by_model:
        return None
    flag_all = net_benefit(cases.tallies[0], thresholds, prevalence, everybody=True)
    return Sweep(along=thresholds.tolist(), by_model=by_model, flag_all=flag_all.tolist())


def _safe_net_benefit(safe: SafeCuts, thresholds: Floats, prevalence: float | None) -> Floats:
    """Return the net benefit at each threshold. Where its cut is not safe, interpolate the safe counts."""
    tally = safe.spacing.tally
    exact = net_benefit(tally, thresholds, prevalence)
    if safe.is_exact:
        return exact
    cuts, (positive, negative) = tally.cuts_at(safe.thresholds), class_weights(tally, prevalence)
    tp, fp = (np.interp(thresholds, safe.thresholds, flagged[cuts]) for flagged in (tally.tp, tally.fp))
    gain = positive * tp - negative * fp * thresholds / (1 - thresholds)
    is_safe = np.isin(tally.cuts_at(thresholds), safe.cuts[1:-1])
    return np.where(is_safe, exact, gain / (tally.positives + tally.negatives))


def _share_of_positives(problem: BinaryProblem) -> float:
    tally = problem.cases.tallies[0]
    return problem.prevalence or tally.positives / (tally.positives + tally.negatives)
