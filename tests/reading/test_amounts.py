"""A rule by case reads only a cost that is known before the outcome."""

import numpy as np
import pytest

import informe

SIZE = 600
RANDOM = np.random.default_rng(15)
REAL = RANDOM.random(SIZE) < 0.2
SCORES = RANDOM.normal(1.5 * REAL)
AMOUNTS = RANDOM.lognormal(4, 1.4, SIZE).round(2)
SELDOM = RANDOM.random(SIZE) < 0.03

TELLING = {
    "empty in the negatives": np.where(REAL, AMOUNTS, np.nan),
    "zero in the negatives": AMOUNTS * REAL,
    "zero in the negatives and in most positives": AMOUNTS * (REAL & (AMOUNTS > 100)),
    "nearly always zero in the negatives": AMOUNTS * (REAL | SELDOM),
    "constant in the positives": np.where(REAL, 100, AMOUNTS),
    "another constant in each class": np.where(REAL, 100, 1),
    "higher in every positive": AMOUNTS + 1e5 * REAL,
    "lower in nearly every positive": AMOUNTS + 1e5 * (~REAL | (SELDOM & (AMOUNTS < 20))),
}
INNOCENT = {
    "unrelated": AMOUNTS,
    "five times as high in the positives": AMOUNTS * (1 + 4 * REAL),
    "nearly always the same in both classes": np.where(SELDOM, AMOUNTS, 30),
    "constant": np.full(SIZE, 30),
}


def evaluated(amounts, **options):
    data = {"real": REAL, "m": SCORES, "perdida": amounts}
    return informe.evaluate(data, models="m", cost_fp=20, cost_fn="perdida", **options).results


@pytest.mark.parametrize("shape", TELLING)
def test_a_cost_that_gives_the_outcome_away_is_refused_by_name(shape):
    with pytest.raises(informe.InputError, match=r"(?s)perdida.*antes de"):
        evaluated(TELLING[shape], rule="por-caso")


@pytest.mark.parametrize("shape", TELLING)
def test_the_default_rule_takes_that_cost_and_offers_no_rule_by_case(shape):
    assert evaluated(TELLING[shape]).recommendation.by_case is None


@pytest.mark.slow
@pytest.mark.parametrize("shape", INNOCENT)
def test_a_cost_known_beforehand_is_taken(shape):
    by_case = evaluated(INNOCENT[shape], rule="por-caso").recommendation
    assert by_case.cost_per_case <= evaluated(INNOCENT[shape]).recommendation.cost_per_case


@pytest.mark.slow
def test_the_negatives_amounts_are_in_the_fingerprint_only_where_they_decide():
    other = np.where(REAL, AMOUNTS, AMOUNTS + 1)
    assert evaluated(AMOUNTS).data.fingerprint == evaluated(other).data.fingerprint
    first, second = (evaluated(each, rule="por-caso").data.fingerprint for each in (AMOUNTS, other))
    assert first != second
