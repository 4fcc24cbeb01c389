"""The quadratic kappa and the losses of several classes, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from informe.metrics.comparisons import difference_p
from informe.metrics.intervals import Estimate, Z, wald
from informe.metrics.multiclass import brier, log_loss, quadratic_kappa
from informe.metrics.sampling import Sampling

SIZE = 300
RANDOM = np.random.default_rng(0)
REAL = RANDOM.integers(0, 4, SIZE)
ODDS = np.exp(RANDOM.normal(1.5 * np.eye(4)[REAL]))
SHARES = ODDS / ODDS.sum(axis=1, keepdims=True)
PREDICTED = SHARES.argmax(axis=1)
WEIGHTS = RANDOM.uniform(0.2, 5, SIZE)


def reference_kappa(weights):
    return metrics.cohen_kappa_score(REAL, PREDICTED, weights="quadratic", sample_weight=weights)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_figures_are_those_of_scikit_learn(weights):
    sampling = Sampling(SIZE, weights=weights)
    assert quadratic_kappa(REAL, PREDICTED, 4, sampling).value == pytest.approx(reference_kappa(weights))
    for ours, theirs in ((brier, metrics.brier_score_loss), (log_loss, metrics.log_loss)):
        assert ours(REAL, SHARES, sampling).value == pytest.approx(
            theirs(REAL, SHARES, sample_weight=weights)
        )


def test_the_kappas_variance_is_that_of_its_numerical_derivatives():
    cells, variance = 4 * REAL + PREDICTED, 0
    for cell in np.unique(cells):
        rows = cells == cell
        slope = (reference_kappa(1 + 1e-6 * rows) - reference_kappa(None)) / 1e-6
        variance += slope**2 / rows.sum() * SIZE / (SIZE - 1)
    found = quadratic_kappa(REAL, PREDICTED, 4, Sampling(SIZE))
    assert found.high - found.value == pytest.approx(Z * variance**0.5, rel=1e-4)


def test_repeating_each_subjects_row_narrows_no_interval():
    rows = np.repeat(np.arange(SIZE), 5)
    repeated = Sampling(len(rows), subjects=rows)
    once = quadratic_kappa(REAL, PREDICTED, 4, Sampling(SIZE))
    assert quadratic_kappa(REAL[rows], PREDICTED[rows], 4, repeated).low == pytest.approx(once.low)
    assert brier(REAL[rows], SHARES[rows], repeated).high == pytest.approx(
        brier(REAL, SHARES, Sampling(SIZE)).high
    )


def test_a_perfect_sample_does_not_prove_a_perfect_kappa():
    assert quadratic_kappa(REAL, REAL, 4, Sampling(SIZE)) == Estimate(1.0)
    assert 0.9 < quadratic_kappa(REAL, REAL, 4, Sampling(SIZE), "cautious").low < 0.99


def test_log_loss_is_undefined_if_a_real_class_had_no_chance():
    assert log_loss(REAL, np.eye(4)[PREDICTED], Sampling(SIZE)) == Estimate()


def test_the_gap_between_two_normal_estimates_gets_the_z_tests_p_value():
    assert difference_p(wald(10, 9), wald(0, 16)) == pytest.approx(0.0455, abs=1e-4)  # z = 2
    assert difference_p(wald(10, 9), Estimate(0.0)) is None
