from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from contests import held_out, split

from informe.cases import BinaryCases, Scorer
from informe.decision.binary import BinaryContest
from informe.decision.costs import Costs
from informe.decision.ledger import Ledger, cost_of_answers
from informe.decision.policy import Limits, Policy
from informe.decision.review import ReviewFitter, cheapest_pair
from informe.decision.rules import BinaryRule, as_given, candidates, encode
from informe.metrics.thresholds import Answers

LIMITS = {
    "capacity": (0.05, 0.5),
    "review_capacity": (0.02, 0.5),
    "min_sensitivity": (0.5, 1),
    "min_specificity": (0.6, 1),
}


def problem(seed, n=50, models=1, digits=0):
    """Ties, counts, weights, a cost column, a prevalence and each limit come and go with the seed."""
    rng = np.random.default_rng(seed)
    positive = np.arange(n) % 3 == 0
    scorers = tuple(
        Scorer(
            str(k), "score", (rng.normal(size=n) + rng.choice([-2, 1, 2]) * positive).round(digits + seed % 3)
        )
        for k in range(models)
    )
    design = [{}, {"counts": rng.integers(1, 5, n)}, {"weights": rng.uniform(0.5, 3, n)}][rng.integers(3)]
    prevalence = rng.choice([None, 0.15])
    cases = BinaryCases(positive, scorers, prevalence=prevalence, **design)
    costs = Costs(3, 8, 0.5, 0.1, prevalence, review=rng.choice([0, 0.3, 1, 2, 4]))
    if rng.random() < 0.4:
        wrong = np.where(positive, 0.5 + rng.lognormal(1.5, 1, n), 3)
        cases = replace(cases, cost_if_right=np.where(positive, 0.5, 0.1), cost_if_wrong=wrong)
    bounds = {name: round(rng.uniform(*span), 2) for name, span in LIMITS.items() if rng.random() < 0.45}
    return cases.in_order(), Policy(costs, Limits(bounds, prevalence))


def by_hand(cases, policy, answers):
    """The cost, row by row, and whether the limits are met."""
    positive, (flagged, reviewed) = cases.positive, (answers.flagged, answers.reviewed)
    mass = np.ones(len(positive)) if cases.sampling.masses is None else cases.sampling.masses * 1.0
    if (share := cases.prevalence) is not None:
        mass = mass * np.where(positive, share / mass[positive].sum(), (1 - share) / mass[~positive].sum())
    right, wrong = policy.costs.per_row(cases)
    paid = np.where(reviewed, right + policy.costs.review, np.where(flagged == positive, right, wrong))
    figures = {
        "capacity": np.average(flagged, weights=mass),
        "review_capacity": np.average(reviewed, weights=mass),
        "min_sensitivity": np.average(flagged | reviewed, weights=mass * positive),
        "min_specificity": np.average(~flagged, weights=mass * ~positive),
    }
    meets = all(
        figures[name] >= bound - 1e-9 if name.startswith("min") else figures[name] <= bound + 1e-9
        for name, bound in policy.limits.bounds.items()
    )
    return np.average(paid, weights=mass), meets


def best_rules(cases, policy, competing):
    return BinaryContest.of(cases, policy, ReviewFitter, competing).optima


def check_against_every_pair(seed):
    cases, policy = problem(seed)
    candidate = candidates(cases)[-1]
    scores = cases.models[0].scores * (-1 if candidate.inverted else 1)
    pairs = combinations_with_replacement([*np.unique(scores), np.inf], 2)
    tried = [
        by_hand(cases, policy, Answers(scores >= high, (scores >= low) & (scores < high)))
        for low, high in pairs
    ]
    allowed = [cost for cost, meets in tried if meets]
    (rule,) = best_rules(cases, policy, [candidate])
    cost, meets = by_hand(cases, policy, rule.answers(cases))
    assert policy.allows(rule) == meets == bool(allowed)
    assert policy.cost(rule) == pytest.approx(cost)
    assert cost == pytest.approx(min(allowed, default=cost))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_the_band_is_the_cheapest_of_all_the_pairs_that_meet_the_limits(seed):
    check_against_every_pair(seed)


@pytest.mark.parametrize("seed", range(20))
def test_among_many_scores_the_short_cut_finds_the_pair_that_trying_all_does(seed):
    cases, policy = problem(seed, 6000, digits=4)
    is_held = np.arange(6000) % 7 == 0
    fold = cases.take(is_held)
    fitter = ReviewFitter(cases, candidates(cases)[-1], policy)
    for left_out, rest in ((None, cases), (fold, cases.take(~is_held))):
        candidate = candidates(rest)[-1]
        cut, end = cheapest_pair(candidate.tally, policy)
        found, expected = (
            fitter.fit(policy.optimum(candidate), left_out),
            BinaryRule(candidate, cut, reviewed_scores=end - cut),
        )
        assert found.cutoffs == expected.cutoffs or not (found.reviewed_scores or expected.reviewed_scores)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_each_fold_is_answered_by_the_choice_made_afresh_on_the_other_nine(seed):
    cases, policy = problem(seed, 120, models=2)
    found, (cases, folds) = held_out(cases, policy, ReviewFitter), split(cases)
    for fold in range(10):
        rest = cases.take(folds != fold)
        expected = policy.choose(best_rules(rest, policy, candidates(rest))).answers(cases)
        assert np.array_equal(found.flagged[folds == fold], expected.flagged[folds == fold])
        assert np.array_equal(found.reviewed[folds == fold], expected.reviewed[folds == fold])


@pytest.mark.parametrize("seed", range(12))
def test_costs_and_savings_of_three_answers_are_those_added_up_by_hand(seed):
    cases, policy = problem(seed)
    drawn = np.random.default_rng(seed).integers(3, size=(2, len(cases.positive)))
    after, before = (Answers(each == 1, each == 2) for each in drawn)
    costs = [by_hand(cases, policy, each)[0] for each in (after, before)]
    cost = cost_of_answers(cases, policy.costs, after)
    saving = Ledger.of_two_classes(cases, policy.costs, encode(after), encode(before)).saving()
    assert (cost.value, saving.value) == pytest.approx((costs[0], costs[1] - costs[0]))
    assert cost.low < cost.value < cost.high
    assert saving.low < saving.value < saving.high


@pytest.mark.parametrize("seed", range(12))
def test_a_rule_counted_from_its_cutoffs_is_the_rule_that_was_fitted(seed):
    cases, policy = problem(seed)
    (fitted,) = best_rules(cases, policy, as_given(cases))
    counted = BinaryRule.of(fitted.candidate, fitted.cutoffs, cases)
    assert vars(counted.confusion) == pytest.approx(vars(fitted.confusion))
    assert policy.cost(counted) == pytest.approx(policy.cost(fitted))
    assert policy.shortfall(counted) == pytest.approx(policy.shortfall(fitted))
