"""The rule to recommend for two classes, and how far the evidence for it goes."""

from collections.abc import Sequence
from dataclasses import dataclass

from informe.cases import BinaryCases
from informe.decision.cross_validation import HeldOut, Ledger, cross_validate
from informe.decision.kinds import Kind
from informe.decision.policy import Policy
from informe.decision.rules import Rule
from informe.metrics.intervals import Estimate
from informe.metrics.means import Span, figures
from informe.metrics.thresholds import Answers

# MERGED: The cost before, the cost after and the saving, with intervals that do not contradict each other.


@dataclass(frozen=True)
class Balance:
    before: Estimate
    after: Estimate
    saving: Estimate

    def reconciled(self, possible: Span) -> "Balance":
        """Each interval lies within what the other two allow. `possible` is what any rule can cost.

        The three are built apart, with different allowances. That of the cost before gives way,
        since nothing is decided by it; the others widen only if it runs into what is possible.
        """
        reach = possible.most - possible.least
        after, after_low, after_high = figures(self.after)
        saving, saving_low, saving_high = figures(Span(-reach, reach).clipped(self.saving))
        before = Span(after_low + saving_low, after_high + saving_high).clipped(self.before)
        value, low, high = figures(before)
        needed = (after_low + saving_high, after_high + saving_low)
        before = possible.clipped(Estimate(value, min(low, *needed), max(high, *needed)))
        _, low, high = figures(before)
        return Balance(
            before,
            Estimate(after, min(after_low, high - saving_high), max(after_high, low - saving_low)),
            Estimate(saving, min(saving_low, high - after_high), max(saving_high, low - after_low)),
        )


@dataclass(frozen=True, eq=False)
class Prospect:
    """A rule, with what it should do on new cases."""

    rule: Rule
    answers: Answers
    expected_cost: Estimate
    saving: Estimate  # over the baseline


@dataclass(frozen=True, eq=False)
class Advice:
    recommended: Prospect
    cheapest_seen: Prospect  # the recommended one, unless its case is too weak
    baseline: Rule | None  # None if no rule is in use and the limits forbid the trivial ones
    baseline_cost: Estimate | None
    is_clear: bool
    tied_with: tuple[int, ...]
    held_out: HeldOut


def advise(
    cases: BinaryCases,
    optima: Sequence[Rule],
    policy: Policy,
    in_use: Rule | None,
    doubtful: bool,
    kind: Kind | None = None,
) -> Advice:
    """`optima` are the candidates' best rules: single thresholds, or those of the `kind` given."""
    held_out, best = cross_validate(cases, policy, kind), policy.choice(optima)
    trivial = policy.best(policy.trivial(best))
    baseline = in_use or (trivial if policy.allows(trivial) else None)
    if baseline is None:
        only = Prospect(best, held_out.by_choice, held_out.cost(held_out.by_choice), Estimate())
        return Advice(only, only, None, None, False, _ties(best, optima, policy, held_out), held_out)

    usual = baseline.answers(held_out.cases)
    balance = Balance(
        before=held_out.cost(usual, is_chosen=False, is_constant=in_use is None),
        after=held_out.cost(held_out.by_choice),
        saving=held_out.saving(held_out.by_choice, usual),
    ).reconciled(Ledger.of(cases, policy.costs).possible)
    saving = balance.saving
    seen = Prospect(best, held_out.by_choice, balance.after, saving)
    is_clear = saving.is_above(0) and not doubtful
    if not policy.allows(baseline):
        changes = True
    elif policy.best([baseline, best]) is baseline:
        changes = False
    else:  # a rule in use has a stronger claim than a trivial one, which nobody chose
        changes = is_clear if in_use else (saving.value or 0) > 1e-12 * policy.avoidable_cost(baseline)
    if changes:
        ties = _ties(best, optima, policy, held_out)
        return Advice(seen, seen, baseline, balance.before, is_clear, ties, held_out)
    expected = held_out.cost(usual, is_chosen=in_use is None, is_constant=in_use is None)
    return Advice(
        Prospect(baseline, usual, expected, Estimate(0.0, 0.0, 0.0)),
        seen,
        baseline,
        expected,
        False,
        (),
        held_out,
    )


def _ties(winner: Rule, optima: Sequence[Rule], policy: Policy, held_out: HeldOut) -> tuple[int, ...]:
    """The other models whose held-out cost may be no higher than the winner's."""
    if winner.action != "model":
        return ()
    rivals = {rule.candidate.model for rule in optima if policy.allows(rule)} - {winner.candidate.model}
    own = held_out.by_model[winner.candidate.model]
    return tuple(k for k in sorted(rivals) if not held_out.saving(own, held_out.by_model[k]).is_above(0))
