"""The rule to recommend, for any number of classes, and how far the evidence for it goes."""

import math
from dataclasses import replace
from typing import Any, Generic

from informe.arrays import Masses
from informe.decision.cross_validation import HeldOut, RuleContest, cross_validate, inflation
from informe.decision.forecast import Performance, forecast
from informe.decision.rules import DecisionCodes, RuleT, decision_matrix
from informe.metrics.intervals import Estimate
from informe.metrics.means import FeasibleRange, value_and_bounds
from informe.records import Record


class Prospect(Record, Generic[RuleT], eq=False):
    """A rule, with what it should do on new cases."""

    rule: RuleT
    decisions: DecisionCodes  # for the rows of the folds: held out, or a baseline's own
    use: float  # the cost per case of running the models that made them
    matrix: Masses  # their `decision_matrix`
    forecast: Masses  # the rule's own matrix, less the luck of having been chosen on these cases
    expected_cost: Estimate
    saving: Estimate  # over the baseline


class Advice(Record, Generic[RuleT], eq=False):
    """The recommended rule, and the rules that it was compared with."""

    recommended: Prospect[RuleT]
    cheapest_seen: Prospect[RuleT]  # the recommended one, unless the baseline is kept
    baseline: RuleT | None = None  # None if no rule is in use and the limits forbid the trivial ones
    baseline_cost: Estimate | None = None
    is_clear: bool = False  # a change is recommended, and it surely saves
    tied_with: tuple[int, ...] = ()  # the models that may be as cheap as the winner
    challenger: Prospect[RuleT] | None = None  # cheaper on these cases, on evidence too weak for a change
    upgrade: Prospect[RuleT] | None = None  # of a kind not asked for; its saving is over the recommended rule


def advise(
    contest: RuleContest[Any, RuleT],
    in_use: RuleT | None = None,
    doubtful: bool = False,
    wider: RuleContest[Any, RuleT] | None = None,
) -> Advice[RuleT]:
    """Choose between the contest's winner and the baseline: the rule in use, or else the best trivial one.

    `doubtful` data never give clear evidence. `wider` is the same contest with a kind of rule that was not
    asked for. Its winner is never recommended, but is offered as an upgrade if it clearly saves.
    """
    held_out, *of_wider = cross_validate(contest, *filter(None, [wider]))
    advice = _against_baseline(contest, held_out, in_use, doubtful)
    if advice.recommended is advice.cheapest_seen:
        advice = replace(advice, tied_with=_ties(contest, advice.recommended.rule, held_out))
    if wider is None or doubtful:
        return advice
    rule, decisions, chosen = wider.policy.choose(wider.optima), of_wider[0].by_choice, advice.recommended
    if not (contest.policy.allows(rule) and contest.policy.beats(rule, chosen.rule)):
        return advice
    saving = (
        contest.ledger(decisions, chosen.decisions).saving(inflation()).plus(chosen.use - of_wider[0].use)
    )
    if not saving.is_above(0):
        return advice
    cost = contest.ledger(decisions).cost(inflation(len(contest.cases.models))).plus(of_wider[0].use)
    upgrade = _prospect(contest, rule, of_wider[0], cost, saving)
    gain = value_and_bounds(chosen.expected_cost)[0] - value_and_bounds(upgrade.expected_cost)[0]
    return replace(advice, upgrade=replace(upgrade, saving=saving.with_value(gain))) if gain > 0 else advice


def _against_baseline(
    contest: RuleContest[Any, RuleT], held_out: HeldOut, in_use: RuleT | None, doubtful: bool
) -> Advice[RuleT]:
    """Recommend the winner if the evidence is enough to replace the baseline, and else keep that."""
    policy, for_choice = contest.policy, inflation(len(contest.cases.models))
    winner, decisions = policy.choose(contest.optima), held_out.by_choice
    cost = contest.ledger(decisions).cost(for_choice).plus(held_out.use)
    baseline = in_use or policy.best(policy.trivial(winner))
    if in_use is None and not policy.allows(baseline):
        only = _prospect(contest, winner, held_out, cost, Estimate())
        return Advice(only, only)

    usual, usual_use = baseline.decide(contest.folds.cases), policy.use_cost(baseline)
    ledger = contest.ledger(usual)
    saving = contest.ledger(decisions, usual).saving(inflation()).plus(usual_use - held_out.use)
    seen = _prospect(contest, winner, held_out, cost, saving)
    # The use is paid whatever the answers, so it is set aside while the intervals are fitted.
    use = held_out.use
    before, after, saving = reconcile(
        before=ledger.cost(is_constant=in_use is None),
        after=seen.expected_cost.plus(-use),
        saving=seen.saving.plus(use - usual_use),
        possible=ledger.possible,
    )
    before, after, saving = before.plus(usual_use), after.plus(use), saving.plus(usual_use - use)
    seen, is_cheaper = replace(seen, expected_cost=after, saving=saving), policy.beats(winner, baseline)
    is_clear = saving.is_above(0) and not doubtful
    # A rule in use has a stronger claim than a trivial one, which nobody chose.
    saves = is_clear if in_use else (saving.value or 0) > 1e-12 * policy.avoidable_cost(baseline)
    if (is_cheaper and saves) or not policy.allows(baseline):
        return Advice(seen, seen, baseline, before, is_clear)
    # A trivial rule that stays was itself chosen on these cases.
    cost = ledger.cost().plus(usual_use) if in_use else ledger.cost(for_choice, is_constant=True)
    kept = Prospect(
        baseline, usual, usual_use, baseline.matrix, baseline.matrix, cost, Estimate(0.0, 0.0, 0.0)
    )
    return Advice(kept, seen, baseline, cost, challenger=seen if is_cheaper else None)


def _prospect(
    contest: RuleContest[Any, RuleT], rule: RuleT, held_out: HeldOut, cost: Estimate, saving: Estimate
) -> Prospect[RuleT]:
    """Forecast a chosen rule from the held-out cost and saving, which give it their intervals."""
    policy, decisions = contest.policy, held_out.by_choice
    tried = Performance(decision_matrix(contest.folds.cases, decisions), value_and_bounds(cost)[0])
    expected = forecast(rule, tried, held_out.trained, policy)
    # No cost is under that of the right answers, unless the rule has already done better than those.
    value = max(
        expected.cost,
        min(policy.unavoidable_cost(rule) + policy.use_cost(rule), policy.cost(rule), tried.cost),
    )
    if not math.isclose(value, tried.cost, rel_tol=1e-12 + policy.rounding(rule)):
        cost = cost.with_value(value)
        saving = saving if saving.value is None else saving.with_value(saving.value + tried.cost - value)
    return Prospect(rule, decisions, held_out.use, tried.matrix, expected.matrix, cost, saving)


def reconcile(
    before: Estimate, after: Estimate, saving: Estimate, possible: FeasibleRange
) -> tuple[Estimate, Estimate, Estimate]:
    """Fit the intervals of two costs and of the saving between them, each within what the other two allow.

    The three are built apart. That of the cost before gives way, since nothing is decided by it. The other
    two widen only if it runs into the `possible` costs of a rule.
    """
    reach = possible.most - possible.least
    cost, cost_low, cost_high = value_and_bounds(after)
    saved, saved_low, saved_high = value_and_bounds(FeasibleRange(-reach, reach).clipped(saving))
    value, low, high = value_and_bounds(
        FeasibleRange(cost_low + saved_low, cost_high + saved_high).clipped(before)
    )
    needed = (cost_low + saved_high, cost_high + saved_low)
    before = possible.clipped(Estimate(value, min(low, *needed), max(high, *needed)))
    _, low, high = value_and_bounds(before)
    return (
        before,
        Estimate(cost, min(cost_low, high - saved_high), max(cost_high, low - saved_low)),
        Estimate(saved, min(saved_low, high - cost_high), max(saved_high, low - cost_low)),
    )


def _ties(contest: RuleContest[Any, RuleT], winner: RuleT, held_out: HeldOut) -> tuple[int, ...]:
    """Return the other models whose held-out cost may be no higher than that of the winner's."""
    if winner.model is None or winner.is_trivial:
        return ()
    rivals = {rule.model for rule in contest.optima if contest.policy.allows(rule)} - {winner.model}
    own, use_cost = held_out.by_model[winner.model], contest.policy.use_cost
    extra_use = {rule.model: use_cost(winner) - use_cost(rule) for rule in contest.optima}
    return tuple(
        model
        for model, theirs in enumerate(held_out.by_model)
        if model in rivals and not contest.ledger(own, theirs).saving(inflation()).is_above(extra_use[model])
    )
