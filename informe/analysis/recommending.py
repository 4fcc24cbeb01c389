"""The recommendation for two classes."""

from collections.abc import Sequence

from informe.analysis.describing import Describer
from informe.decision.costs import Costs
from informe.decision.optimum import cheapest, cheapest_of_all, optimum
from informe.decision.rules import Candidate, Rule, trivial_rules
from informe.results.rules import Recommendation


def recommendation(competing: Sequence[Candidate], costs: Costs, describer: Describer) -> Recommendation:
    trivial, in_use = trivial_rules(competing[0]), describer.cases.models[0].threshold
    options = [*map(describer.rule, trivial), *(describer.model_rule(optimum(c, costs)) for c in competing)]
    return Recommendation(
        **dict(describer.rule(cheapest_of_all(competing, costs))),
        baseline=describer.rule(cheapest(trivial, costs))
        if in_use is None
        else describer.model_rule(Rule.at(competing[0], in_use)),
        options=tuple(sorted(options, key=lambda option: option.cost_per_case or 0.0)),
    )
