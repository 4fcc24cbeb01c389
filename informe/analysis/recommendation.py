"""The recommendation for two classes, and how the chosen rule stands against the limits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.groups import binary_slices
from informe.analysis.problem import BinaryProblem
from informe.arrays import Masses
from informe.cases import BinaryCases
from informe.decision.advice import Advice
from informe.decision.binary import BinaryContest
from informe.decision.costs import class_weights
from informe.decision.ledger import is_concentrated, pool_rows
from informe.decision.policy import CEILINGS, Limit
from informe.decision.rules import REVIEW, BinaryRule, as_tally, decision_matrix, decode
from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.metrics.means import ClassStrata, Events, mean
from informe.metrics.thresholds import Answers
from informe.results.groups import Slice
from informe.results.recommendation import (
    Band,
    BillLine,
    LimitResult,
    LimitsResult,
    Range,
    Recommendation,
    RuleResult,
)


def recommendation(
    advice: Advice[BinaryRule],
    contest: BinaryContest,
    problem: BinaryProblem,
    bands: Sequence[Band],
    worst_case_saving: Estimate | None,
) -> Recommendation:
    """State the advice, with what only two classes have: cost ratios, thresholds, groups and the bill."""
    chosen, cheapest, upgrade = advice.recommended, advice.cheapest_seen.rule, advice.upgrade
    rule, policy, costs = problem.recommended_rule(advice), contest.policy, contest.policy.costs
    is_fixed_threshold = problem.cases.cost_if_wrong is None and rule.is_one_threshold

    holds_for = nearly_as_cheap = None
    if is_fixed_threshold and not policy.limits.bounds and problem.fitter is None:
        holds_for = _winning_band(rule, costs.ratio, bands, 1e-12 + problem.cases.sampling.rounding)
    is_threshold = cheapest.is_one_threshold and not (cheapest.is_trivial or cheapest.candidate.is_label)
    if is_threshold and rule.action != "infeasible":
        low, high = sorted(problem.threshold(end) or 0.0 for end in policy.nearly_as_cheap(cheapest))
        nearly_as_cheap = Range(low=low, high=high)
    return problem.recommendation(
        advice,
        [
            *map(problem.rule_result, policy.trivial(cheapest)),
            *map(problem.model_rule_result, contest.optima),
        ],
        held_out=_confusion(chosen.matrix, with_reviews=False),
        forecast=_confusion(chosen.forecast, with_reviews=False),
        by_case=problem.challenger(upgrade) if upgrade and not upgrade.rule.is_one_threshold else None,
        costs_are_concentrated=is_concentrated(contest.folds.cases, costs, decode(chosen.decisions)),
        mean_costs={cell: getattr(costs, cell) for cell in ("tp", "fn", "fp", "tn")},
        worst_case_saving=worst_case_saving,
        cost_ratio=costs.ratio,
        holds_for_cost_ratio=holds_for,
        nearly_as_cheap=nearly_as_cheap,
        implied_threshold=costs.implied_threshold if is_fixed_threshold else None,
        groups=_groups(chosen.rule, problem) if rule.action == "model" else (),
        bill=_bill(chosen.rule, contest),
    )


def _confusion(matrix: Masses, with_reviews: bool) -> Confusion:
    """Read a confusion matrix off a `decision_matrix`. Reviewed cases count as right, or are left out."""
    (tn, fp, negatives), (fn, tp, positives) = matrix.tolist()
    return Confusion(tp=tp + positives * with_reviews, fp=fp, fn=fn, tn=tn + negatives * with_reviews)


def _groups(rule: BinaryRule, problem: BinaryProblem) -> list[Slice]:
    """Break the recommended rule down by group, unless it is the rule at which its model is shown."""
    cases, k = problem.cases, rule.model
    is_given = cases.models[k].threshold is not None or cases.models[k].inherited is not None
    if not cases.groups or not (is_given or rule.candidate.inverted):
        return []
    answers = rule.answers(cases)
    return [part for each in cases.groups for part in binary_slices(cases, k, answers, each, problem.costs)]


def _winning_band(
    rule: RuleResult, ratio: float | None, bands: Sequence[Band], rounding: float
) -> Range | None:
    """Return the band of cost ratios around the user's, if the recommended option wins it."""
    at = np.inf if ratio is None else ratio
    for band in bands:
        same_model = (band.model, band.inverted) == (rule.model, rule.inverted)
        is_same_option = same_model and (band.model or band.action == rule.action)
        if is_same_option and band.low * (1 - rounding) <= at <= (band.high or np.inf) * (1 + rounding):
            return Range(low=band.low, high=band.high)
    return None


def _bill(rule: BinaryRule, contest: BinaryContest) -> tuple[BillLine, ...]:
    """Itemise the cost seen, cell by cell, so that a reader can add it up. Review adds only its fee."""
    decisions = rule.decide(contest.folds.cases)
    ledger, matrix = contest.ledger(decisions), decision_matrix(contest.folds.cases, decisions)
    (entry,), sizes = ledger.entries, _confusion(matrix, with_reviews=True)
    cell = 2 * (1 - ledger.groups.codes) + entry.erred  # tp, fn, tn, fp
    totals = ledger.sampling.sums(np.where(entry.erred, entry.wrong, ledger.right), cell, 4)
    weights = class_weights(rule.candidate.tally, contest.policy.costs.prevalence)
    lines = [
        BillLine(cell=name, cases=getattr(sizes, name), total=totals[k], weight=weights[k // 2])
        for k, name in enumerate(("tp", "fn", "tn", "fp"))
    ]
    negatives, positives = matrix[:, REVIEW].tolist()
    if n := positives + negatives:
        weight = (weights[0] * positives + weights[1] * negatives) / n
        lines.append(BillLine(cell="review", cases=n, total=n * ledger.review_fee, weight=weight))
    if use := contest.policy.use_cost(rule):
        n = matrix.sum().item()
        lines.append(BillLine(cell="use", cases=n, total=n * use, weight=1.0))
    return tuple(lines)


def limits_result(advice: Advice[BinaryRule], contest: BinaryContest, problem: BinaryProblem) -> LimitsResult:
    """State how the chosen rule stands against each limit, here and on new cases, and what each costs."""
    chosen, policy = advice.recommended if problem.costs else advice.cheapest_seen, contest.policy
    rule, is_feasible = chosen.rule, policy.allows(chosen.rule)

    def saving_if_lifted(limit: Limit) -> float:
        freer = replace(policy, limits=policy.limits.without(limit))
        competing = [each.candidate for each in contest.optima]
        best = freer.choose(BinaryContest.of(contest.cases, freer, contest.fitter, competing).optima)
        return policy.cost(advice.cheapest_seen.rule) - freer.cost(best)

    return LimitsResult(
        state="met" if is_feasible else "infeasible",
        rule=problem.rule_result(rule),
        held_out=_confusion(chosen.matrix, with_reviews=True),
        forecast=_confusion(chosen.forecast, with_reviews=True),
        items=tuple(
            LimitResult(
                name=limit,
                bound=bound,
                seen=policy.limits.figure(limit, rule.tally, *rule.cuts)[0],
                on_new_cases=_limited_share(
                    limit, contest.folds.cases, decode(chosen.decisions), problem.prevalence
                ).with_value(policy.limits.figure(limit, *as_tally(chosen.forecast)).item()),
                cost_per_case=saving_if_lifted(limit) if problem.costs and is_feasible else None,
            )
            for limit, bound in policy.limits.bounds.items()
        ),
    )


def _limited_share(limit: Limit, cases: BinaryCases, answers: Answers, prevalence: float | None) -> Estimate:
    """Estimate the share that a limit bounds, from these answers."""
    is_first = np.array([True, False])  # positive, and flagged
    if limit in CEILINGS:
        taken = answers.flagged if limit == "capacity" else answers.reviewed
        if prevalence is None:
            return cases.crosstab(taken).share(is_first).estimate
        positive, (pooled,), sampling = pool_rows(cases.positive, (taken.view(np.int8),), cases.sampling)
        events = Events(np.ones(len(positive)), pooled == 1)
        return mean([events], ClassStrata(positive.astype(np.int64), prevalence), sampling)
    table = cases.crosstab(answers.counted_right(cases.positive))
    is_right = is_first if limit == "min_sensitivity" else ~is_first
    return table.share(is_right, among=is_right[:, None]).estimate
