"""The cheapest threshold of a model, and the cheapest rule of all."""

from collections.abc import Sequence

import numpy as np

from informe.decision.costs import Costs, first_cheapest
from informe.decision.rules import Candidate, Rule, trivial_rules


def cost_of(rule: Rule, costs: Costs) -> float:
    return float(costs.per_case(rule.candidate.tally, np.array([rule.cut]))[0])


def optimum(candidate: Candidate, costs: Costs) -> Rule:
    """Among equally cheap cuts, the one that flags fewest. A label model has only its own."""
    if candidate.is_label:
        return Rule(candidate, candidate.label_cut)
    cuts = np.arange(candidate.tally.last_cut + 1)
    return Rule(candidate, first_cheapest(costs.per_case(candidate.tally, cuts)))


def cheapest(rules: Sequence[Rule], costs: Costs) -> Rule:
    """The earliest wins a tie."""
    return rules[first_cheapest(np.array([cost_of(rule, costs) for rule in rules]))]


def cheapest_of_all(candidates: Sequence[Candidate], costs: Costs) -> Rule:
    """A trivial rule wins a tie with a model, and an earlier model with a later one."""
    return cheapest([*trivial_rules(candidates[0]), *(optimum(each, costs) for each in candidates)], costs)
