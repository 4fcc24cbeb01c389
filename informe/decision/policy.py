"""How rules are chosen: the cheapest among those that meet the limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from informe.arrays import Floats, Ints, blocks
from informe.decision.costs import Costs, first_cheapest, share_above
from informe.decision.rules import Candidate, Rule, trivial_rules
from informe.metrics.bounds import NEARLY_AS_CHEAP
from informe.metrics.tally import Tally

# MERGED: Limits on the rules that may be recommended.

Limit = Literal["capacity", "min_sensitivity", "min_specificity", "review_capacity"]
CEILINGS: tuple[Limit, ...] = ("capacity", "review_capacity")  # the others are floors
_ROUNDING = 1e-13  # 97 of 100 meets 0.97, whatever the floats say


@dataclass(frozen=True)
class Limits:
    bounds: dict[Limit, float]
    prevalence: float | None = None

    def without(self, limit: Limit) -> "Limits":
        return replace(self, bounds={key: bound for key, bound in self.bounds.items() if key != limit})

    def figure(self, limit: Limit, tally: Tally, cuts: Ints, review_cuts: Ints | None = None) -> Floats:
        """What the limit bounds, at each cut. Review takes the cases from there to its own cut."""
        ends = cuts if review_cuts is None else review_cuts
        if limit == "min_sensitivity":
            return tally.tp[ends] / (tally.positives or 1)
        if limit == "min_specificity":
            return 1 - tally.fp[cuts] / (tally.negatives or 1)
        flagged = share_above(tally, cuts, self.prevalence)
        return flagged if limit == "capacity" else share_above(tally, ends, self.prevalence) - flagged

    def shortfall(self, tally: Tally, cuts: Ints, review_cuts: Ints | None = None) -> Floats:
        """By how much each cut misses the limits, added up; zero where it meets them all."""
        total = np.zeros(len(cuts))
        for limit, bound in self.bounds.items():
            excess = (self.figure(limit, tally, cuts, review_cuts) - bound) * (1 if limit in CEILINGS else -1)
            total += np.where(excess > slack(tally), excess, 0)
        return total

    def in_place_of_costs(self, positives: float, negatives: float, lightest: float) -> Costs:
        """With no costs, the error that no limit bounds is made as small as can be.

        The other error only breaks ties: all of it counts for less than the lightest case of the first.
        With both bounded, Youden's index decides.
        """
        if "min_sensitivity" not in self.bounds:
            return Costs(fp=lightest / (negatives + lightest), fn=1)
        if len(self.bounds) == 1:
            return Costs(fp=1, fn=lightest / (positives + lightest))
        return Costs(fp=1 / negatives, fn=1 / positives)


def slack(tally: Tally) -> float:
    """By how much a figure may pass its limit through rounding alone."""
    return _ROUNDING + tally.rounding


@dataclass(frozen=True)
class Policy:
    """Where no rule meets the limits, each choice gives the nearest; `allows` tells the two apart."""

    costs: Costs
    limits: Limits = field(default_factory=lambda: Limits({}))

    def cost(self, rule: Rule) -> float:
        return float(self.costs.per_case(rule.tally, *rule.cuts)[0])

    def avoidable_cost(self, rule: Rule) -> float:
        """What its errors add."""
        return self.cost(rule) - self.costs.unavoidable(rule.tally)

    def shortfall(self, rule: Rule) -> float:
        return float(self.limits.shortfall(rule.tally, *rule.cuts)[0])

    def allows(self, rule: Rule) -> bool:
        return self.shortfall(rule) == 0

    def worth_trying(self, tally: Tally) -> Ints:
        """The cuts that can be the best, on these cases or on any part of them."""
        return tally.beside_positives() if self.limits.bounds or tally.stakes else tally.bends

    def optimum(self, candidate: Candidate) -> Rule:
        """Among equally cheap cuts, the one that flags fewest. A label model has only its own."""
        if candidate.is_label:
            return Rule(candidate, candidate.label_cut)
        tally = candidate.tally
        cuts = self.worth_trying(tally)
        if self.limits.bounds:
            cuts = cuts[least_short(self.limits.shortfall(tally, cuts), tally)]
        return Rule(candidate, int(cuts[self._first_cheapest(self.costs.per_case(tally, cuts), tally)]))

    def best(self, rules: Sequence[Rule]) -> Rule:
        """The earliest wins a tie."""
        tally = rules[0].tally
        nearest = [
            rules[int(k)] for k in least_short(np.array([self.shortfall(rule) for rule in rules]), tally)
        ]
        return nearest[self._first_cheapest(np.array([self.cost(rule) for rule in nearest]), tally)]

    def _first_cheapest(self, costs: Floats, tally: Tally) -> int:
        return first_cheapest(costs, tally.rounding, self.costs.unavoidable(tally))

    def choice(self, optima: Sequence[Rule]) -> Rule:
        """The best of the candidates' optima and the trivial rules, which win a tie."""
        return self.best([*self.trivial(optima[0]), *optima])

    def trivial(self, like: Rule) -> list[Rule]:
        """On the same cases: flag nobody, flag everybody and, if it has a price, review everybody."""
        candidate = replace(like.candidate, tally=like.tally)
        rules = trivial_rules(candidate)
        if self.costs.review is not None:
            rules.append(Rule(candidate, 0, reviewed_scores=like.tally.last_cut))
        return rules

    def nearly_as_cheap(self, best: Rule) -> tuple[Rule, Rule]:
        """The ends of the unbroken run of allowed thresholds that cost nearly as little as the best."""
        tally = best.candidate.tally
        ceiling = most_nearly_as_cheap(self.cost(best), self.costs.unavoidable(tally))
        ceiling += tally.rounding * abs(self.avoidable_cost(best))

        def end_of_run(outward: range) -> Rule:
            for block in blocks(len(outward)):
                cuts = np.arange(outward[block].start, outward[block].stop, outward.step)
                dearer = self.costs.per_case(tally, cuts) > ceiling
                if len(out := cuts[dearer | (self.limits.shortfall(tally, cuts) > 0)]):
                    return Rule(best.candidate, int(out[0]) - outward.step)
            return Rule(best.candidate, outward.stop - outward.step)

        return end_of_run(range(best.cut - 1, 0, -1)), end_of_run(range(best.cut + 1, tally.last_cut + 1))


def most_nearly_as_cheap(least: float, unavoidable: float) -> float:
    """The highest cost that is still nearly as cheap as the least. Only what errors add is compared."""
    rounding = 1e-13 * max(abs(least), abs(unavoidable))
    return least + NEARLY_AS_CHEAP * abs(least - unavoidable) + rounding


def least_short(shortfalls: Floats, tally: Tally) -> Ints:
    return np.flatnonzero(
        shortfalls <= shortfalls.min() * (1 + 1e-12) + tally.rounding * (shortfalls.min() > 0)
    )
