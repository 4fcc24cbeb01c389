"""How rules are chosen: the cheapest of those that meet the limits, or else the nearest to meeting them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import field, replace
from typing import Generic, Literal

import numpy as np

from informe.arrays import Floats, Ints, Masses, blocks
from informe.decision.costs import Costs, first_cheapest, share_above
from informe.decision.rules import BinaryRule, Candidate, RuleT, as_tally, trivial_rules
from informe.metrics.bounds import NEARLY_AS_CHEAP
from informe.metrics.tally import Tally
from informe.records import Record

Limit = Literal["capacity", "min_sensitivity", "min_specificity", "review_capacity"]
CEILINGS: tuple[Limit, ...] = ("capacity", "review_capacity")  # the others are floors
_ROUNDING = 1e-13  # 97 of 100 meets 0.97, whatever the floats say


class Limits(Record):
    """The bounds that a rule for two classes must meet to be recommended."""

    bounds: dict[Limit, float]
    prevalence: float | None = None

    def without(self, limit: Limit) -> "Limits":
        """Return the same limits, less one."""
        return replace(self, bounds={key: bound for key, bound in self.bounds.items() if key != limit})

    def figure(self, limit: Limit, tally: Tally, cuts: Ints, review_cuts: Ints | None = None) -> Floats:
        """Return the share that a limit bounds, at each cut. Review goes from a cut to its review cut."""
        ends = cuts if review_cuts is None else review_cuts
        if limit == "min_sensitivity":
            return tally.tp[ends] / (tally.positives or 1)
        if limit == "min_specificity":
            return 1 - tally.fp[cuts] / (tally.negatives or 1)
        flagged = share_above(tally, cuts, self.prevalence)
        return flagged if limit == "capacity" else share_above(tally, ends, self.prevalence) - flagged

    def shortfall(self, tally: Tally, cuts: Ints, review_cuts: Ints | None = None) -> Floats:
        """Return by how much each cut misses the limits, added up, or zero where it meets them all."""
        total = np.zeros(len(cuts))
        for limit, bound in self.bounds.items():
            excess = (self.figure(limit, tally, cuts, review_cuts) - bound) * (1 if limit in CEILINGS else -1)
            total += np.where(excess > slack(tally), excess, 0)
        return total

    def in_place_of_costs(self, positives: float, negatives: float, lightest: float) -> Costs:
        """Return costs for when none are given, which minimise the error that no limit bounds.

        The other error only breaks ties: all of it counts for less than the lightest case of the first. With
        both bounded, Youden's index decides.
        """
        if "min_sensitivity" not in self.bounds:
            return Costs(fp=lightest / (negatives + lightest), fn=1)
        if len(self.bounds) == 1:
            return Costs(fp=1, fn=lightest / (positives + lightest))
        return Costs(fp=1 / negatives, fn=1 / positives)


def slack(tally: Tally) -> float:
    """Return by how much a figure may pass its limit through rounding alone."""
    return _ROUNDING + tally.rounding


class Chooser(ABC, Generic[RuleT]):
    """How rules that were fitted on the same cases are compared, for any number of classes."""

    @abstractmethod
    def cost(self, rule: RuleT) -> float:
        """Return the rule's cost per case, its use included, on the cases on which it was fitted."""

    @abstractmethod
    def use_cost(self, rule: RuleT) -> float:
        """Return what it costs to run the rule's model on one case, or zero if it needs no model."""

    @abstractmethod
    def price(self, matrix: Masses) -> float:
        """Return the cost per case of a `decision_matrix`, at the mean cost of each cell."""

    @abstractmethod
    def unavoidable_cost(self, rule: RuleT) -> float:
        """Return the cost per case of answering all those cases rightly."""

    @abstractmethod
    def shortfall(self, rule: RuleT) -> float:
        """Return by how much the rule misses the limits, or zero if it meets them."""

    @abstractmethod
    def rounding(self, rule: RuleT) -> float:
        """Return the share by which sums over those cases may differ through rounding alone."""

    @abstractmethod
    def trivial(self, like: RuleT) -> list[RuleT]:
        """Return the rules that give every case one answer, counted on the same cases as this one."""

    def avoidable_cost(self, rule: RuleT) -> float:
        """Return what the rule's errors, reviews and use add to the cost per case."""
        return self.cost(rule) - self.unavoidable_cost(rule)

    def allows(self, rule: RuleT) -> bool:
        """Tell whether the rule meets every limit."""
        return self.shortfall(rule) == 0

    def best(self, rules: Sequence[RuleT]) -> RuleT:
        """Return the cheapest rule that meets the limits, or else the nearest. The earliest wins a tie."""
        shortfalls = np.array([self.shortfall(rule) for rule in rules])
        nearest = [rules[int(k)] for k in nearest_to_limits(shortfalls, self.rounding(rules[0]))]
        return nearest[self.first_cheapest(np.array([self.cost(rule) for rule in nearest]), rules[0])]

    def beats(self, rule: RuleT, other: RuleT) -> bool:
        """Tell whether a rule is strictly better than another."""
        return self.best([other, rule]) is not other

    def choose(self, optima: Sequence[RuleT]) -> RuleT:
        """Return the best of the candidates' optima and the trivial rules, which win a tie."""
        return self.best([*self.trivial(optima[0]), *optima])

    def first_cheapest(self, costs: Floats, like: RuleT) -> int:
        """Return the position of the first least cost, within the rounding of this rule's cases."""
        return first_cheapest(costs, self.rounding(like), self.unavoidable_cost(like))


class Policy(Record, Chooser[BinaryRule]):
    """The costs and the limits by which rules for two classes are chosen."""

    costs: Costs
    limits: Limits = field(default_factory=lambda: Limits({}))

    def cost(self, rule: BinaryRule) -> float:
        """Return the cost per case at the rule's cuts, plus that of its use."""
        return float(self.costs.per_case(rule.tally, *rule.cuts)[0]) + self.use_cost(rule)

    def use_cost(self, rule: BinaryRule) -> float:
        """Return that of the rule's model, which its inverse pays too."""
        return self.costs.use_of(rule.model) if rule.runs_model else 0.0

    def price(self, matrix: Masses) -> float:
        """Return the cost per case of a matrix, at the prevalence where the model will work."""
        return float(self.costs.per_case(*as_tally(matrix))[0])

    def unavoidable_cost(self, rule: BinaryRule) -> float:
        """Return the cost per case of true positives and true negatives alone."""
        return self.costs.unavoidable(rule.tally)

    def shortfall(self, rule: BinaryRule) -> float:
        """Return the sum of the amounts by which it misses each limit."""
        return float(self.limits.shortfall(rule.tally, *rule.cuts)[0])

    def rounding(self, rule: BinaryRule) -> float:
        """Return that of the rule's tally."""
        return rule.tally.rounding

    def cuts_to_try(self, tally: Tally) -> Ints:
        """Return the cuts that can be the best, on these cases or on any part of them."""
        return tally.beside_positives() if self.limits.bounds or tally.stakes else tally.bends

    def optimum(self, candidate: Candidate) -> BinaryRule:
        """Return a candidate's best threshold; of equals, the highest. A label model has only its labels."""
        if candidate.is_label:
            return BinaryRule(candidate, candidate.label_cut)
        tally = candidate.tally
        cuts = self.cuts_to_try(tally)
        if self.limits.bounds:
            cuts = cuts[nearest_to_limits(self.limits.shortfall(tally, cuts), tally.rounding)]
        best = self.first_cheapest(self.costs.per_case(tally, cuts), BinaryRule(candidate, 0))
        return BinaryRule(candidate, int(cuts[best]))

    def trivial(self, like: BinaryRule) -> list[BinaryRule]:
        """Return the rules that flag nobody, flag everybody and, if review has a fee, review everybody."""
        candidate = replace(like.candidate, tally=like.tally)
        rules = trivial_rules(candidate)
        if self.costs.review is not None:
            rules.append(BinaryRule(candidate, 0, reviewed_scores=like.tally.last_cut, runs_model=False))
        return rules

    def nearly_as_cheap(self, best: BinaryRule) -> tuple[BinaryRule, BinaryRule]:
        """Return the ends of the unbroken run of allowed thresholds that are nearly as cheap as the best."""
        tally, best = best.candidate.tally, replace(best, runs_model=False)  # no threshold changes the use
        ceiling = near_optimal_ceiling(self.cost(best), self.costs.unavoidable(tally))
        ceiling += tally.rounding * abs(self.avoidable_cost(best))

        def end_of_run(outward: range) -> BinaryRule:
            for block in blocks(len(outward)):
                cuts = np.arange(outward[block].start, outward[block].stop, outward.step)
                dearer = self.costs.per_case(tally, cuts) > ceiling
                if len(out := cuts[dearer | (self.limits.shortfall(tally, cuts) > 0)]):
                    return BinaryRule(best.candidate, int(out[0]) - outward.step)
            return BinaryRule(best.candidate, outward.stop - outward.step)

        return end_of_run(range(best.cut - 1, 0, -1)), end_of_run(range(best.cut + 1, tally.last_cut + 1))


def near_optimal_ceiling(least: float, unavoidable: float) -> float:
    """Return the highest cost that is nearly as cheap as the least. Only what errors add is compared."""
    rounding = 1e-13 * max(abs(least), abs(unavoidable))
    return least + NEARLY_AS_CHEAP * abs(least - unavoidable) + rounding


def nearest_to_limits(shortfalls: Floats, rounding: float) -> Ints:
    """Return the positions of the least shortfall, within rounding."""
    least = shortfalls.min()
    return np.flatnonzero(shortfalls <= least * (1 + 1e-12) + rounding * (least > 0))
