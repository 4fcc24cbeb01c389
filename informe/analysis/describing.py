"""Rules and curves as the results state them: by the model's name, and on its own scale."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from informe.cases import BinaryCases
from informe.decision.costs import Costs
from informe.decision.optimum import cost_of
from informe.decision.rules import Candidate, Rule
from informe.metrics.frequencies import natural_frequencies
from informe.metrics.hull import upper_hull
from informe.results.models import Curve, Optimum
from informe.results.rules import RuleResult

CURVE_POINTS = 200


@dataclass(frozen=True)
class Describer:
    cases: BinaryCases
    costs: Costs | None

    def flags_low(self, candidate: Candidate) -> bool:
        return self.cases.models[candidate.model].lower_is_positive != candidate.inverted

    def threshold(self, rule: Rule) -> float | None:
        if rule.candidate.is_label or (threshold := rule.threshold) is None:
            return None
        return 0.0 - threshold if self.flags_low(rule.candidate) else threshold

    def rule(self, rule: Rule) -> RuleResult:
        """A rule that flags nobody or everybody is named as that, whichever model it came from."""
        if rule.action == "model":
            return self.model_rule(rule)
        return self.model_rule(rule).model_copy(
            update={
                "action": rule.action,
                "model": None,
                "inverted": False,
                "threshold": None,
                "flags_low": False,
            }
        )

    def model_rule(self, rule: Rule) -> RuleResult:
        cost = cost_of(rule, self.costs) if self.costs else None
        return RuleResult(
            action="model",
            model=self.cases.models[rule.candidate.model].name,
            inverted=rule.candidate.inverted,
            threshold=self.threshold(rule),
            flags_low=self.flags_low(rule.candidate),
            confusion=rule.confusion,
            frequencies=natural_frequencies(rule.confusion),
            cost_per_case=cost,
            total_cost=None if cost is None else cost * rule.confusion.n,
        )

    def optimum(self, rule: Rule | None) -> Optimum | None:
        if rule is None or self.costs is None or rule.candidate.is_label:
            return None
        cost = cost_of(rule, self.costs)
        return Optimum(threshold=self.threshold(rule), confusion=rule.confusion, cost_per_case=cost)

    def curve(self, candidate: Candidate, named: Iterable[Rule | None]) -> Curve:
        """The hull, the cuts that the report names, and others evenly spaced along the ROC curve."""
        tally = candidate.tally
        spaced = np.arange(tally.last_cut + 1)
        if tally.last_cut > CURVE_POINTS:
            travelled = tally.tp / tally.positives + tally.fp / tally.negatives
            spaced = np.searchsorted(travelled, np.linspace(0, 2, CURVE_POINTS))
        cuts = np.unique([*spaced, *upper_hull(tally.fp, tally.tp), *(rule.cut for rule in named if rule)])
        return Curve(
            thresholds=tuple(self.threshold(Rule(candidate, cut)) for cut in cuts.tolist()),
            tp=tally.tp[cuts].tolist(),
            fp=tally.fp[cuts].tolist(),
            cost_per_case=self.costs.per_case(tally, cuts).tolist() if self.costs else (),
        )
