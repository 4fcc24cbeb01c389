import numpy as np
import pytest

import informe
from informe.cases import Classifier, MulticlassCases
from informe.decision.class_review import decided_classes
from informe.decision.multiclass import with_cheapest_answers
from informe.decision.rules import REVIEW

MISSING_C_IS_DEAR = ((0, 1, 1), (1, 0, 1), (9, 9, 0))


def answers(probabilities, cost_matrix):
    """Those of a model with these probabilities, and of one that only ever says the first class."""
    shares, first = np.array(probabilities), np.zeros(len(probabilities), dtype=np.int64)
    models = (Classifier("p", shares.argmax(axis=1), shares), Classifier("label", first))
    cases = MulticlassCases(("a", "b", "c"), first, models, cost_matrix=cost_matrix)
    return [model.predicted.tolist() for model in with_cheapest_answers(cases).models]


def test_an_unlikely_class_is_answered_if_missing_it_is_dear_enough():
    # Answering a, b or c costs 1.9, 2.5 and 0.8 in the first row, and 0.14, 1.03 and 0.99 in the second.
    assert answers([[0.7, 0.1, 0.2], [0.94, 0.05, 0.01]], MISSING_C_IS_DEAR) == [[2, 0], [0, 0]]


def test_with_no_costs_the_likeliest_class_stays():
    assert answers([[0.1, 0.7, 0.2]], None) == [[1], [0]]


def test_a_tie_but_for_rounding_goes_to_the_first_class():
    # Answering a costs 0.1 + 0.2, which as floats is a hair over the 0.3 of b.
    assert answers([[0.7, 0.1, 0.2]], ((0, 0, 9), (1, 0, 9), (1, 1.5 - 2e-16, 0))) == [[0], [0]]


PRICES = np.array([[0, 4, 9], [3, 1, 5], [20, 6, 0]], dtype=float)
MATRIX = {str(i): {str(j): PRICES[i, j] for j in range(3)} for i in range(3)}


def graded(n, seed, digits=1):
    """Synthetic probabilities with few digits, so that many cases tie."""
    random = np.random.default_rng(seed)
    p = random.multinomial(10**digits, random.dirichlet([0.5] * 3, n)) / 10**digits
    real = (random.random(n)[:, None] > p.cumsum(axis=1)).sum(axis=1).clip(0, 2)
    return {"real": real} | {f"p_{k}": p[:, k] for k in range(3)}, p


def reviewed(data, **options):
    options = {"cost_matrix": MATRIX, "cost_review": 2} | options
    return informe.evaluate(data, probabilities="p_{clase}", **options).results


@pytest.mark.parametrize("capacity", [None, 0.15])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_cut_is_the_cheapest_that_splits_no_tie(seed, capacity):
    data, p = graded(300, seed)
    real, weights = data["real"], np.random.default_rng(seed).integers(1, 5, 300) / 2
    expected = (p @ PRICES).round(9)
    paid, fee = PRICES[real, expected.argmin(axis=1)], 2 + PRICES[real, real]
    cuts = [expected.min(axis=1) >= cut for cut in (*np.unique(expected), np.inf)]
    allowed = [sent for sent in cuts if np.average(sent, weights=weights) <= (capacity or 1)]
    least = min(np.average(np.where(sent, fee, paid), weights=weights) for sent in allowed)

    model = reviewed(data | {"w": weights}, weight="w", review_capacity=capacity).models[0]
    sent = decided_classes(p, PRICES, model.shown.review.threshold) == REVIEW
    assert model.cost_per_case == pytest.approx(least) == model.cost.value
    assert np.average(np.where(sent, fee, paid), weights=weights) == pytest.approx(least)
    assert model.shown.review.by_class["2"] == pytest.approx(weights[sent & (real == 2)].sum())
    assert model.indicators["accuracy"].value == pytest.approx(
        np.average(sent | (expected.argmin(axis=1) == real), weights=weights)
    )


def test_the_cut_is_a_round_number():
    p = np.repeat([[0.99, 0.01, 0], [0.5, 0.2, 0.3], [0, 0.01, 0.99]], 30, axis=0)
    real = np.concatenate(([0] * 30, [0, 1, 2] * 10, [2] * 30))
    rule = reviewed({"real": real} | {f"p_{k}": p[:, k] for k in range(3)}).recommendation
    assert (rule.review.threshold, rule.review.n, rule.held_out_review.n) == (2, 30, 30)


def test_reviewing_all_wins_over_a_useless_model_unless_there_is_no_capacity_for_it():
    data, _ = graded(600, 0)
    data["real"] = np.arange(600) % 3
    rule = reviewed(data, cost_review=0.1).recommendation
    assert (rule.action, rule.review.n) == ("review_all", 600)
    assert rule.expected_cost_per_case.value == pytest.approx(0.1 + 1 / 3)
    limited = reviewed(data, cost_review=0.1, review_capacity=0.5).recommendation
    assert all(option.review.n <= 300 for option in limited.options)


def test_a_counted_row_is_reviewed_as_its_cases_would_be():
    data, _ = graded(200, 1)
    counts = np.arange(200) % 3 + 1
    counted = reviewed(data | {"n": counts}, count="n").recommendation
    written = reviewed({name: np.repeat(column, counts) for name, column in data.items()}).recommendation
    assert (counted.review, counted.held_out_review) == (written.review, written.held_out_review)
    assert counted.expected_cost_per_case.high == pytest.approx(written.expected_cost_per_case.high)


@pytest.mark.slow
def test_a_cut_does_not_flatter_itself_on_the_cases_that_chose_it():
    rules = [reviewed(graded(120, seed, digits=3)[0]).recommendation for seed in range(8)]
    assert np.mean([rule.expected_cost_per_case.value - rule.cost_per_case for rule in rules]) > 0.02
