"""The recommendation for two classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.groups import binary_slices
from informe.analysis.problem import DecisionProblem
from informe.decision.advice import Advice
from informe.decision.costs import class_weights
from informe.decision.cross_validation import Ledger, is_concentrated
from informe.decision.policy import CEILINGS, Limit, Policy
from informe.decision.rules import Rule
from informe.metrics.intervals import Estimate
from informe.metrics.means import Events, Groups, mean
from informe.metrics.thresholds import Answers
from informe.results.groups import Slice
from informe.results.recommendation import (
    Band,
    BillLine,
    Challenger,
    LimitResult,
    LimitsResult,
    Range,
    Recommendation,
    RuleResult,
)


def recommendation(
    advice: Advice, optima: Sequence[Rule], policy: Policy, problem: DecisionProblem, bands: Sequence[Band]
) -> Recommendation:
    chosen, seen, models = advice.recommended, advice.cheapest_seen, problem.cases.models
    baseline = _baseline(advice.baseline, problem)
    rule = _recommended_rule(advice, baseline, problem)
    has_fixed_costs = problem.cases.cost_if_wrong is None

    holds_for = nearly_as_cheap = None
    if has_fixed_costs and not policy.limits.bounds and problem.kind is None and rule.is_one_threshold:
        holds_for = _holds(rule, policy.costs.ratio, bands, 1e-12 + problem.cases.sampling.rounding)
    is_threshold = (
        seen.rule.action == "model" and seen.rule.is_one_threshold and not seen.rule.candidate.is_label
    )
    if is_threshold and rule.action != "infeasible":
        nearly_as_cheap = _thresholds(policy.nearly_as_cheap(seen.rule), problem)
    return Recommendation(
        **dict(rule),
        expected_cost_per_case=chosen.expected_cost,
        baseline=baseline,
        saving_per_case=chosen.saving,
        baseline_cost_per_case=advice.baseline_cost,
        held_out=advice.held_out.outright(chosen.answers),
        held_out_review=problem.review(*advice.held_out.reviewed(chosen.answers)),
        costs_are_concentrated=is_concentrated(advice.held_out.cases, policy.costs, chosen.answers),
        evidence="clear" if advice.is_clear and rule.meets_limits else "inconclusive",
        tied_with=tuple(models[k].name for k in advice.tied_with),
        challenger=_challenger(advice, policy, problem),
        mean_costs={cell: getattr(policy.costs, cell) for cell in ("tp", "fn", "fp", "tn")},
        cost_ratio=policy.costs.ratio,
        holds_for_cost_ratio=holds_for,
        nearly_as_cheap=nearly_as_cheap,
        implied_threshold=policy.costs.implied_threshold
        if has_fixed_costs and rule.is_one_threshold
        else None,
        groups=_groups(chosen.rule, problem) if rule.action == "model" else (),
        bill=_bill(chosen.rule, advice),
        options=_options(optima, policy.trivial(seen.rule), problem),
    )


def _recommended_rule(advice: Advice, baseline: RuleResult | None, problem: DecisionProblem) -> RuleResult:
    if baseline and advice.recommended.rule is advice.baseline:
        return baseline.model_copy(update={"action": "keep"}) if baseline.model else baseline
    rule = problem.rule_result(advice.recommended.rule)
    return rule if rule.meets_limits else rule.model_copy(update={"action": "infeasible"})


def _challenger(advice: Advice, policy: Policy, problem: DecisionProblem) -> Challenger | None:
    """A rule that was cheaper on these cases, on evidence too weak to recommend it."""
    chosen, seen = advice.recommended, advice.cheapest_seen
    if seen is chosen or policy.best([chosen.rule, seen.rule]) is not seen.rule:
        return None
    return Challenger(
        rule=problem.rule_result(seen.rule),
        expected_cost_per_case=seen.expected_cost,
        saving_per_case=seen.saving,
    )


def rule_by_case(
    advice: Advice, optima: Sequence[Rule], policy: Policy, problem: DecisionProblem
) -> Challenger | None:
    """What `--regla por-caso` would bring, if it was not asked for and clearly saves over the advice."""
    chosen, held_out = advice.recommended, advice.held_out
    if (by_case := held_out.by_case) is None:
        return None
    table = policy.choice([by_case.search.improved(single) for single in optima])
    if table.is_one_threshold or not policy.allows(table) or policy.best([chosen.rule, table]) is not table:
        return None
    saving = held_out.saving(by_case.by_choice, chosen.answers)
    if not saving.is_above(0):
        return None
    return Challenger(
        rule=problem.rule_result(table),
        expected_cost_per_case=held_out.cost(by_case.by_choice),
        saving_per_case=saving,
    )


def _options(
    optima: Sequence[Rule], trivial: Sequence[Rule], problem: DecisionProblem
) -> tuple[RuleResult, ...]:
    """All that competed: first those that meet the limits, from the cheapest."""
    options = [problem.rule_result(rule) for rule in trivial]
    options += [problem.model_rule_result(rule) for rule in optima]
    return tuple(sorted(options, key=lambda option: (not option.meets_limits, option.cost_per_case)))


def _baseline(rule: Rule | None, problem: DecisionProblem) -> RuleResult | None:
    if rule is None:
        return None
    return problem.rule_result(rule) if rule.stated is None else problem.model_rule_result(rule)


def _groups(rule: Rule, problem: DecisionProblem) -> list[Slice]:
    """A check of the rule in use says nothing of the one that would replace it."""
    cases, k = problem.cases, rule.candidate.model
    is_given = cases.models[k].threshold is not None or cases.models[k].inherited is not None
    if not cases.groups or not (is_given or rule.candidate.inverted):
        return []
    answers = rule.answers(cases)
    return [part for each in cases.groups for part in binary_slices(cases, k, answers, each, problem.costs)]


def _holds(rule: RuleResult, ratio: float | None, bands: Sequence[Band], rounding: float) -> Range | None:
    """The band of cost ratios around the user's, if the recommended option is the one that wins it."""
    at = np.inf if ratio is None else ratio
    for band in bands:
        same_model = (band.model, band.inverted) == (rule.model, rule.inverted)
        is_its = same_model and (band.model or band.action == rule.action)
        if is_its and band.low * (1 - rounding) <= at <= (band.high or np.inf) * (1 + rounding):
            return Range(low=band.low, high=band.high)
    return None


def _thresholds(ends: tuple[Rule, Rule], problem: DecisionProblem) -> Range:
    low, high = sorted(problem.threshold(rule) or 0.0 for rule in ends)
    return Range(low=low, high=high)


def _bill(rule: Rule, advice: Advice) -> tuple[BillLine, ...]:
    """The cost seen, cell by cell, so that a reader can add it up. Review adds only its fee."""
    costs, answers = advice.held_out.costs, rule.answers(advice.held_out.cases)
    ledger = Ledger.of(advice.held_out.cases, costs, answers)
    erred = ledger.answers[0].erred(ledger.positive)
    cell = 2 * ~ledger.positive + erred  # tp, fn, tn, fp
    paid = np.where(erred, ledger.wrong, ledger.right)
    weights = class_weights(rule.candidate.tally, costs.prevalence)
    sizes, masses = advice.held_out.confusion(answers), ledger.sampling.masses
    totals = np.bincount(cell, paid if masses is None else masses * paid, 4)
    lines = [
        BillLine(cell=name, cases=getattr(sizes, name), total=totals[k], weight=weights[k // 2])
        for k, name in enumerate(("tp", "fn", "tn", "fp"))
    ]
    if answers.reviews:
        positives, negatives = advice.held_out.reviewed(answers)
        n = positives + negatives
        weight = (weights[0] * positives + weights[1] * negatives) / n
        lines.append(BillLine(cell="review", cases=n, total=n * ledger.review_fee, weight=weight))
    return tuple(lines)


# MERGED: How the chosen rule stands against the limits, here and on new cases, and what each limit costs.


def limits_result(
    advice: Advice, optima: Sequence[Rule], policy: Policy, problem: DecisionProblem
) -> LimitsResult:
    subject = advice.recommended if problem.costs else advice.cheapest_seen
    rule, is_feasible = subject.rule, policy.allows(subject.rule)

    def price(limit: Limit) -> float:
        freer = replace(policy, limits=policy.limits.without(limit))
        without_it = freer.choice(problem.improved([freer.optimum(each.candidate) for each in optima], freer))
        return policy.cost(advice.cheapest_seen.rule) - freer.cost(without_it)

    return LimitsResult(
        state="met" if is_feasible else "infeasible",
        rule=problem.rule_result(rule),
        held_out=advice.held_out.confusion(subject.answers),
        items=tuple(
            LimitResult(
                name=limit,
                bound=bound,
                seen=policy.limits.figure(limit, rule.tally, *rule.cuts)[0],
                on_new_cases=_held_out(limit, subject.answers, advice, problem.prevalence),
                cost_per_case=price(limit) if problem.costs and is_feasible else None,
            )
            for limit, bound in policy.limits.bounds.items()
        ),
    )


def _held_out(limit: Limit, answers: Answers, advice: Advice, prevalence: float | None) -> Estimate:
    cases, is_first = advice.held_out.cases, np.array([True, False])  # positive, and flagged
    if limit in CEILINGS:
        taken = answers.flagged if limit == "capacity" else answers.reviewed
        if prevalence is None:
            return cases.crosstab(taken).share(is_first).estimate
        ledger = Ledger.of(cases, advice.held_out.costs, Answers.outright(taken))
        events = Events(np.ones(len(ledger.positive)), ledger.answers[0].flagged)
        return mean([events], Groups(ledger.classes.codes, prevalence), ledger.sampling)
    table = cases.crosstab(answers.counted_right(cases.positive))
    is_right = is_first if limit == "min_sensitivity" else ~is_first
    return table.share(is_right, among=is_right[:, None]).estimate
