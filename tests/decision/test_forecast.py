from dataclasses import replace

import numpy as np
import pytest

import informe
from informe.cases import BinaryCases, Scorer
from informe.decision.advice import advise
from informe.decision.binary import BinaryContest
from informe.decision.by_case import TableFitter
from informe.decision.costs import Costs
from informe.decision.forecast import Performance, forecast
from informe.decision.multiclass import ClassPolicy, ClassRule
from informe.decision.policy import Policy
from informe.decision.review import ReviewFitter
from informe.reading.assembly import read_dataset
from informe.reading.rows import read_data, shaped_dataset
from informe.report.outline.practice import practice
from informe.settings.validation import validated

SIZE = 600


def frame(seed=1):
    random = np.random.default_rng(seed)
    positive = random.random(SIZE) < 0.25
    return {
        "real": positive.astype(int),
        "score": (random.normal(size=SIZE) + 1.5 * positive).round(3),
        "importe": random.lognormal(1, 1.2, SIZE).round(2),
        "peso": random.integers(1, 9, SIZE) / 4,
        "veces": random.integers(1, 4, SIZE),
        "cliente": random.integers(0, 200, SIZE),
    }


def counted(cases, decisions):
    """Return the decision matrix and the amount that its errors cost, row by row."""
    matrix, lost = np.zeros((2, 3)), 0.0
    for real, answer, amount in zip(cases.positive.astype(int), decisions, cases.cost_if_wrong, strict=True):
        matrix[real, answer] += 1
        lost += 0.4 if answer == -1 else amount * (answer != real)
    return np.append(matrix, lost / SIZE)


@pytest.mark.parametrize("fitter", [None, TableFitter, ReviewFitter])
def test_it_is_own_plus_held_out_less_the_folds_rules_on_all_the_cases(fitter):
    options = {"truth": "real", "models": ["score"], "cost_fp": 1, "cost_fn": "importe", "rule": "per_case"}
    settings = validated(options)
    cases = read_dataset(shaped_dataset(read_data(frame(), settings), settings), settings).cases
    costs = Costs(1, cases.cost_if_wrong[cases.positive].mean())
    policy = Policy(replace(costs, review=0.4) if fitter is ReviewFitter else costs)
    contest = BinaryContest.of(cases, policy, fitter)
    chosen = advise(contest).recommended
    assert chosen.rule.is_one_threshold == (fitter is None)

    on_all = [counted(cases, policy.choose(contest.fit(fold)).decide(cases)) for fold in contest.folds]
    own, held_out = counted(cases, chosen.rule.decide(cases)), counted(cases, chosen.decisions)
    expected = own + held_out - np.mean(on_all, axis=0)
    assert np.append(chosen.forecast, chosen.expected_cost.value) == pytest.approx(expected)
    assert expected != pytest.approx(held_out)


@pytest.mark.parametrize(
    "options",
    [
        {"weight": "peso"},
        {"subject": "cliente"},
        {"count": "veces"},
        {"prevalence": 0.1},
        {"cost_review": 0.4},
    ],
)
@pytest.mark.slow
def test_the_sums_are_the_price_of_the_forecast_and_page_one_tells_it(options):
    results = informe.evaluate(
        frame(), truth="real", models=["score"], cost_fp=1, cost_fn=4, **options
    ).results
    advice = results.recommendation
    m, review = advice.forecast, advice.forecast_review
    reviewed, on_review = (review.n, review.positives) if review else (0, 0)
    positives, negatives = m.positives + on_review, m.negatives + reviewed - on_review
    assert positives + negatives == pytest.approx(results.data.mass)
    share = options.get("prevalence", results.data.prevalence)
    price = share * (4 * m.fn + 0.4 * on_review) / positives
    price += (1 - share) * (m.fp + 0.4 * (reviewed - on_review)) / negatives
    assert advice.expected_cost_per_case.value == pytest.approx(price)
    assert advice.saving_per_case.value == pytest.approx(advice.baseline_cost_per_case.value - price)
    told = practice(results, results.models[0]).after.counts
    assert told.fp == round(told.negatives * m.fp / negatives)


def test_results_with_no_forecast_tell_the_held_out_answers():
    results = informe.evaluate(frame(), truth="real", models=["score"], cost_fp=1, cost_fn=4).results
    older = results.recommendation.model_copy(update={"forecast": None})
    told = practice(results.model_copy(update={"recommendation": older}), results.models[0]).after.counts
    assert told.fp == round(told.negatives * older.held_out.fp / older.held_out.negatives)


def test_no_cell_is_negative_nor_an_answer_that_the_rule_never_gives():
    policy = ClassPolicy(1 - np.eye(3), None, 0.0)
    rule = ClassRule(np.array([[8, 2, 0, 0], [0, 10, 0, 0], [0, 4, 0, 0]]), model=0)
    held_out = np.array([[6, 2, 2, 0], [0, 10, 0, 0], [0, 0, 4, 0]])
    trained = np.array([[4, 1, 0, 0], [1, 4, 0, 0], [0, 2, 0, 0]])
    tried, *folds = (Performance(each, policy.price(each)) for each in (held_out, trained, trained))
    found = forecast(rule, tried, folds, policy)
    # Uncut, the rows would be [7, 2, 1], [-1, 11, 0] and [0, 2, 2].
    assert found.matrix[:, :3] == pytest.approx(np.array([[70 / 9, 20 / 9, 0], [0, 10, 0], [0, 4, 0]]))
    assert found.cost == pytest.approx((20 / 9 + 4) / 24)


def test_a_rule_that_no_fold_changes_is_its_own_forecast():
    positive = np.arange(200) < 60
    answers = (positive ^ (np.arange(200) % 9 == 0)).astype(float)
    cases = BinaryCases(positive, (Scorer("", "score", answers),)).in_order()
    chosen = advise(BinaryContest.of(cases, Policy(Costs(1, 3)))).recommended
    assert chosen.forecast.tolist() == [[124, 16, 0], [7, 53, 0]]
