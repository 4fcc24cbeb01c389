from dataclasses import replace

import numpy as np
import pytest
from contests import split

from informe.cases import BinaryCases, Classifier, MulticlassCases, Scorer
from informe.decision.advice import advise
from informe.decision.binary import BinaryContest
from informe.decision.costs import Costs
from informe.decision.ledger import Ledger, is_concentrated
from informe.decision.multiclass import ClassContest, ClassRule, cost_of_answers, cost_of_likeliest
from informe.decision.policy import Limits, Policy
from informe.decision.rules import REVIEW, BinaryRule, decode
from informe.metrics.means import value_and_bounds
from informe.metrics.thresholds import Answers

FEE = 1000.0
ROUNDING = 1e-9
SEEDS = range(40)


def drawn(seed, fee=0.0):
    """Small and often degenerate cases, with a policy and perhaps a threshold in use."""
    random = np.random.default_rng(seed)
    n = random.choice([2, 3, 5, 12, 40, 150])
    positive = np.append([True, False], random.random(n - 2) < random.choice([0.05, 0.5, 0.9]))
    models = tuple(
        Scorer("", "score", random.normal(random.choice([-9, 0, 2, 9]) * positive).round())
        for _ in range(random.integers(1, 4))
    )
    cases = BinaryCases(positive, models, random.integers(1, 30, n) if random.random() < 0.3 else None)
    prevalence, tp = random.choice([None, 0.02, 0.6]), random.choice([0, 0, -4, 0.5])
    fn = float(random.choice([1, 3, 50]))
    if random.random() < 0.3:
        wrong = np.where(positive, 1 + np.ceil(random.lognormal(0, 2, n)), 1)
        fn = np.average(wrong, weights=positive * (1 if cases.counts is None else cases.counts))
        cases = replace(cases, cost_if_right=fee + tp * positive, cost_if_wrong=fee + wrong)
    limits = random.choice([{}, {}, {"capacity": 0.2}, {"min_sensitivity": 0.9}])
    policy = Policy(Costs(fee + 1, fee + fn, fee + tp, fee, prevalence), Limits(limits, prevalence))
    return cases.in_order(), policy, random.choice([None, -3.0, 1.0])


def advised(cases, policy, threshold):
    contest = BinaryContest.of(cases, policy)
    return advise(
        contest, None if threshold is None else BinaryRule.at(contest.optima[0].candidate, threshold)
    )


def drawn_classes(seed, fee=0.0):
    random = np.random.default_rng(seed)
    n = random.choice([3, 6, 30, 200])
    real = np.append(np.arange(3), random.integers(0, 3, n - 3))
    models = tuple(
        Classifier("", np.where(random.random(n) < skill, real, random.integers(0, 3, n)))
        for skill in random.choice([0, 0.7, 1], random.integers(1, 4))
    )
    prices = random.choice([1.0, 2, 40], (3, 3))
    np.fill_diagonal(prices, random.choice([0, 0, -3, 0.5], 3))
    return MulticlassCases(("a", "b", "c"), real, models, cost_matrix=(prices + fee).tolist()).in_order()


def assert_mutually_possible(before, after, saving, least, most):
    assert saving.value == pytest.approx(before.value - after.value, abs=ROUNDING)
    for one, other in ((saving, after), (after, saving)):
        assert before.low - other.high - ROUNDING <= one.low <= one.value
        assert one.value <= one.high <= before.high - other.low + ROUNDING
    assert after.low + saving.low - ROUNDING <= before.low <= before.value
    assert before.value <= before.high <= after.high + saving.high + ROUNDING
    assert least - ROUNDING <= min(before.low, after.low)
    assert max(before.high, after.high) <= most + ROUNDING
    assert max(-saving.low, saving.high) <= most - least + ROUNDING


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_no_two_ranges_contradict_each_other(seed):
    cases, policy, threshold = drawn(seed)
    advice, costs = advised(cases, policy, threshold), policy.costs
    least, most = min(costs.tp, 0), max(costs.fn, 1)
    if share := costs.prevalence:
        least, most = share * costs.tp, share * costs.fn + 1 - share
    if cases.cost_if_wrong is not None:
        most = np.inf
    cost = advice.recommended.expected_cost
    assert least - ROUNDING <= cost.low <= cost.value <= cost.high <= most + ROUNDING
    if advice.baseline:
        assert_mutually_possible(advice.baseline_cost, cost, advice.recommended.saving, least, most)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_two_ranges_contradict_each_other_among_classes(seed):
    cases = drawn_classes(seed)
    advice, prices = advise(ClassContest.of(cases)), np.array(cases.cost_matrix)
    cost = advice.baseline_cost
    assert prices.min() - ROUNDING <= cost.low <= cost.value <= cost.high <= prices.max() + ROUNDING
    chosen = advice.recommended
    assert_mutually_possible(cost, chosen.expected_cost, chosen.saving, prices.min(), prices.max())


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[:20])
def test_a_fee_on_every_case_moves_the_costs_and_nothing_else(seed):
    def findings(fee):
        cases, policy, threshold = drawn(seed, fee)
        advice = advised(cases, policy, threshold)
        chosen = advice.recommended
        conclusions = [
            chosen.decisions.tolist(),
            advice.is_clear,
            advice.tied_with,
            [rule.cut for rule in policy.nearly_as_cheap(advice.cheapest_seen.rule)],
            is_concentrated(split(cases)[0], policy.costs, decode(chosen.decisions)),
        ]
        ranges = [chosen.expected_cost.rescaled(1, -fee)]
        if advice.baseline:
            ranges += [advice.baseline_cost.rescaled(1, -fee), chosen.saving]
        return conclusions, np.array([value_and_bounds(each) for each in ranges])

    without, with_it = findings(0.0), findings(FEE)
    assert with_it[0] == without[0]
    assert with_it[1] == pytest.approx(without[1], abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS[:15])
def test_a_fee_on_every_case_adds_no_width_among_classes(seed):
    without, with_it = (advise(ClassContest.of(drawn_classes(seed, fee))) for fee in (0.0, FEE))
    assert (with_it.cheapest_seen.rule, with_it.tied_with) == (without.cheapest_seen.rule, without.tied_with)
    without, with_it = without.cheapest_seen, with_it.cheapest_seen
    assert value_and_bounds(with_it.expected_cost.rescaled(1, -FEE)) == pytest.approx(
        value_and_bounds(without.expected_cost)
    )
    assert value_and_bounds(with_it.saving) == pytest.approx(value_and_bounds(without.saving))


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_costs_and_savings_among_classes_are_those_added_up_by_hand(seed):
    cases, fee = drawn_classes(seed), 0.7
    prices, real = cases.cost_matrix, cases.classes
    after, before = np.random.default_rng(seed).integers(REVIEW, 3, (2, len(real)))
    new, old = (
        np.mean(
            [prices[i][i] + fee if j == REVIEW else prices[i][j] for i, j in zip(real, each, strict=True)]
        )
        for each in (after, before)
    )
    assert cost_of_answers(cases, after, fee).value == pytest.approx(new)
    assert Ledger.of_many_classes(cases, fee, after, before).saving().value == pytest.approx(old - new)


def test_a_model_that_only_ties_with_the_one_in_use_is_no_challenger():
    real = np.arange(90) % 3
    model = Classifier("", np.where(np.arange(90) < 9, 0, real))
    cases = MulticlassCases(("a", "b", "c"), real, (model, model), cost_matrix=(1 - np.eye(3)).tolist())
    advice = advise(ClassContest.of(cases), ClassRule.of(cases, 1, None))
    assert (advice.recommended.rule.model, advice.challenger) == (1, None)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_model_in_use_gives_way_only_on_clear_evidence_among_classes(seed):
    cases = drawn_classes(seed)
    in_use = ClassRule.of(cases, 0, None)
    advice = advise(ClassContest.of(cases), in_use)
    assert (advice.recommended.rule is not in_use) == advice.is_clear == advice.recommended.saving.is_above(0)


def test_the_likeliest_class_is_priced_whatever_the_model_answers():
    real, shares = np.array([0, 1, 2]), np.tile([0.6, 0.1, 0.3], (3, 1))
    model = Classifier("", np.full(3, 2), shares)
    prices = ((0, 1, 1), (1, 0, 1), (9, 9, 0))
    cases = MulticlassCases(("a", "b", "c"), real, (model,), np.array([6, 1, 3]), prices)
    assert cost_of_answers(cases, model.predicted).value == pytest.approx(7 / 10)
    assert cost_of_likeliest(cases, model, 0.0) == pytest.approx((1 + 3 * 9) / 10)
    assert cost_of_likeliest(cases, Classifier("", real), 0.0) is None


@pytest.mark.parametrize(
    ("dearest", "alarm", "flags_all", "expected"),
    [
        (5000, 1, False, True),  # though that case was caught
        (30, 1, False, False),
        (5000, 10**5, False, False),  # it is nothing beside the false alarms
        (5000, 1, True, False),  # no case can be missed
    ],
)
def test_costs_are_concentrated_if_one_amount_at_stake_dwarfs_the_rest(dearest, alarm, flags_all, expected):
    positive = np.arange(200) < 50
    wrong = np.where(positive, 10.0, alarm)
    wrong[0] = dearest
    cases = BinaryCases(positive, (Scorer("", "score", wrong),), None, np.zeros(200), wrong)
    flagged = (np.arange(200) % 2 == 0) | flags_all
    assert is_concentrated(cases, Costs(alarm, wrong[:50].mean()), Answers.outright(flagged)) is expected
