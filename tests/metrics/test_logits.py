"""Probabilities from logits agree with scipy's, and do not depend on the order of the classes."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from informe.metrics.logits import logistic, softmax


def test_the_logistic_function_agrees_with_scipy_to_the_last_digits():
    logits = np.append(np.random.default_rng(0).normal(0, 5, 20_000), np.linspace(-700, 700, 999))
    assert_allclose(logistic(logits), special.expit(logits), rtol=1e-15)


def test_extreme_and_missing_logits_give_exact_probabilities():
    logits = np.array([0, -np.inf, -1e308, 40, np.inf, np.nan])
    assert_array_equal(logistic(logits), [0.5, 0, 0, 1, 1, np.nan])
    rows = np.array([[7, 7], [-1e308, 1e308], [np.inf, 0], [np.nan, 0]])
    assert_array_equal(softmax(rows), [[0.5, 0.5], [0, 1], [1, 0], [np.nan, np.nan]])


def test_softmax_agrees_with_scipy_whatever_the_order_of_the_columns():
    logits = np.random.default_rng(0).normal(0, 5, (5000, 12))
    assert_allclose(softmax(logits), special.softmax(logits, axis=1), rtol=2e-15)
    assert_array_equal(softmax(logits[:, ::-1])[:, ::-1], softmax(logits))
