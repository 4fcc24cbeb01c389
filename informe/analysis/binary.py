"""The findings for two classes."""

from collections.abc import Sequence
from itertools import combinations

from informe.analysis.describing import Describer
from informe.analysis.recommending import recommendation
from informe.analysis.scorers import model_result
from informe.cases import BinaryCases
from informe.decision.costs import Costs
from informe.decision.frontier import Corner, frontier, possibly_optimal, reigns
from informe.decision.optimum import cheapest
from informe.decision.rules import Candidate, candidates, trivial_rules
from informe.metrics import roc
from informe.metrics.indicators import indicators
from informe.results import Findings
from informe.results.models import Comparison, Curve, Trivial
from informe.results.rules import Band, Scenario
from informe.settings import Settings

ROUND_COST_RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


def binary_findings(cases: BinaryCases, settings: Settings) -> Findings:
    costs = Costs(settings.cost_fp, settings.cost_fn) if settings.cost_fp and settings.cost_fn else None
    describer, competing = Describer(cases, costs), candidates(cases)
    corners = frontier(competing)
    on_hull = possibly_optimal(corners)
    matrices = [corner.rules[0].confusion for corner in corners]
    return Findings(
        models=tuple(model_result(c, describer, c.model in on_hull) for c in competing if not c.inverted),
        trivial=_commonest_answer(competing[0]),
        comparisons=tuple(_comparison(cases, a, b) for a, b in combinations(range(len(cases.models)), 2)),
        hull=Curve(tp=tuple(m.tp for m in matrices), fp=tuple(m.fp for m in matrices)),
        by_cost_ratio=tuple(_band(reign, describer) for reign in reigns(corners)),
        scenarios=() if costs else tuple(_scenario(r, corners, describer) for r in ROUND_COST_RATIOS),
        recommendation=recommendation(competing, costs, describer) if costs else None,
    )


def _commonest_answer(candidate: Candidate) -> Trivial:
    nobody, everybody = trivial_rules(candidate)
    if candidate.tally.positives > candidate.tally.negatives:
        return Trivial(action="flag_all", indicators=indicators(everybody.confusion))
    return Trivial(action="flag_none", indicators=indicators(nobody.confusion))


def _comparison(cases: BinaryCases, first: int, second: int) -> Comparison:
    a, b = cases.models[first].name, cases.models[second].name
    side = roc.enclosure(cases.tallies[first], cases.tallies[second])
    if side:
        return Comparison(a=a, b=b, curves="enclose", dominant=a if side > 0 else b)
    return Comparison(a=a, b=b, curves="cross" if side is None else "coincide", dominant=None)


def _band(reign: Sequence[Corner], describer: Describer) -> Band:
    rule = describer.rule(reign[0].rules[0])
    return Band(
        low=reign[0].low or 0.0,
        high=reign[-1].high,
        action=rule.action,
        model=rule.model,
        inverted=rule.inverted,
    )


def _scenario(ratio: float, corners: Sequence[Corner], describer: Describer) -> Scenario:
    rules = sorted(
        (corner.rules[0] for corner in corners),
        key=lambda rule: (rule.action == "model", rule.candidate.model),
    )
    return Scenario(cost_ratio=ratio, rule=describer.rule(cheapest(rules, Costs(1, ratio))))
