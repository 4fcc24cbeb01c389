from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import rivals, rows

from informe.cases import BinaryCases, Scorer
from informe.decision.costs import Costs
from informe.decision.frontier import frontier, possibly_optimal
from informe.decision.policy import Limits, Policy
from informe.decision.rules import candidates

tenths = st.integers(1, 30).map(lambda k: Fraction(k, 10))
MEETS = {
    "capacity": lambda tpr, fpr, prevalence, bound: prevalence * tpr + (1 - prevalence) * fpr <= bound,
    "min_sensitivity": lambda tpr, fpr, prevalence, bound: tpr >= bound,
    "min_specificity": lambda tpr, fpr, prevalence, bound: 1 - fpr >= bound,
}


def as_given(cases):
    return [each for each in candidates(cases) if not each.inverted]


def candidates_of(*models):
    scorers = tuple(Scorer(str(k), "score", model.scores) for k, model in enumerate(models))
    return as_given(BinaryCases(models[0].positive, scorers, models[0].counts))


@given(rows(), tenths, tenths)
@pytest.mark.slow
def test_the_optimum_is_the_cheapest_threshold_that_flags_fewest(data, fp, fn):
    expected = min(data.every_confusion(), key=lambda m: (fp * m.fp + fn * m.fn, m.flagged))
    assert Policy(Costs(float(fp), float(fn))).optimum(candidates_of(data)[0]).confusion == expected


@pytest.mark.slow
@given(rivals(), tenths, tenths)
def test_a_trivial_rule_wins_a_tie_and_then_the_earlier_model(models, fp, fn):
    def rank(entry):
        model, m = entry
        return fp * m.fp + fn * m.fn, -1 if m.flagged in (0, m.n) else model, m.flagged

    model, expected = min(((k, m) for k, each in enumerate(models) for m in each.every_confusion()), key=rank)
    policy = Policy(Costs(float(fp), float(fn)))
    found = policy.choose([policy.optimum(each) for each in candidates_of(*models)])
    assert (found.candidate.model, found.confusion) == (model, expected)


@given(rivals())
@pytest.mark.slow
def test_each_corner_is_the_cheapest_rule_inside_its_range_of_cost_ratios(models):
    matrices = [m for model in models for m in model.every_confusion()]
    winners = [corner for corner in frontier(candidates_of(*models)) if corner.wins_somewhere]
    assert [corner.low for corner in winners] == [0, *(corner.high for corner in winners[:-1])]
    assert winners[-1].high is None
    for corner in winners:
        for ratio in (corner.low, corner.high or corner.low + 1000):
            m = corner.rules[0].confusion
            assert m.fp + ratio * m.fn == pytest.approx(min(m.fp + ratio * m.fn for m in matrices))


@given(rows())
@pytest.mark.slow
def test_twin_models_are_both_possibly_optimal_or_neither(data):
    assert possibly_optimal(frontier(candidates_of(data, data))) in (set(), {0, 1})


shares = st.integers(1, 19).map(lambda k: Fraction(k, 20))


@given(rows(), tenths, tenths, tenths, shares, st.dictionaries(st.sampled_from(list(MEETS)), shares))
@pytest.mark.slow
def test_gains_a_prevalence_and_limits_match_brute_force(data, fp, fn, gain, prevalence, bounds):
    def rates(m):
        return Fraction(m.tp, m.positives), Fraction(m.fp, m.negatives)

    def cost(m):
        tpr, fpr = rates(m)
        return prevalence * (fn * (1 - tpr) - gain * tpr) + (1 - prevalence) * fp * fpr

    allowed = [
        m
        for m in data.every_confusion()
        if all(MEETS[k](*rates(m), prevalence, b) for k, b in bounds.items())
    ]
    limits = Limits({key: float(bound) for key, bound in bounds.items()}, float(prevalence))
    policy = Policy(Costs(float(fp), float(fn), -float(gain), 0, float(prevalence)), limits)
    found = policy.optimum(candidates_of(data)[0])
    assert policy.allows(found) == bool(allowed)
    if allowed:
        assert found.confusion == min(allowed, key=lambda m: (cost(m), m.flagged))
        assert policy.cost(found) == pytest.approx(float(cost(found.confusion)))


@given(rows(), tenths, tenths)
@pytest.mark.slow
def test_every_threshold_in_the_near_range_costs_within_five_percent(data, fp, fn):
    policy, costs = (
        Policy(Costs(float(fp), float(fn))),
        [fp * m.fp + fn * m.fn for m in data.every_confusion()],
    )
    best = policy.optimum(candidates_of(data)[0])
    if best.cut:
        first, last = (rule.cut for rule in policy.nearly_as_cheap(best))
        near = [cut > 0 and cost <= min(costs) * Fraction(21, 20) for cut, cost in enumerate(costs)]
        assert [*near, False][first - 1 : last + 2] == [False, *[True] * (last - first + 1), False]
