"""The recommendation for more than two classes."""

from informe.cases import MulticlassCases
from informe.decision.classes import advise_classes
from informe.metrics.intervals import Estimate
from informe.results.rules import Challenger, Recommendation, RuleResult


def class_recommendation(cases: MulticlassCases, doubtful: bool) -> Recommendation:
    advice, constant = advise_classes(cases), len(cases.labels)
    options = [
        RuleResult(action="always_class", predicted_class=cases.labels[k], cost_per_case=cost)
        if k < constant
        else RuleResult(action="model", model=cases.models[k - constant].name, cost_per_case=cost)
        for k, cost in enumerate(advice.costs)
    ]
    seen, baseline = options[advice.cheapest_seen], options[advice.baseline]
    pays = seen is not baseline and (advice.saving.value or 0) > 0
    challenger = Challenger(
        rule=seen, expected_cost_per_case=advice.expected_cost, saving_per_case=advice.saving
    )
    return Recommendation(
        **dict(seen if pays else baseline),
        expected_cost_per_case=advice.expected_cost if pays else advice.baseline_cost,
        baseline=baseline,
        saving_per_case=advice.saving if pays else Estimate(0.0, 0.0, 0.0),
        evidence="clear" if pays and advice.saving.is_above(0) and not doubtful else "inconclusive",
        tied_with=tuple(cases.models[k - constant].name for k in advice.tied_with) if pays else (),
        challenger=None if pays or seen is baseline else challenger,
        options=tuple(sorted((baseline, *options[constant:]), key=lambda option: option.cost_per_case or 0)),
    )
