from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.multitest import multipletests
from strategies import rivals

from informe.metrics import comparisons
from informe.metrics.sampling import Sampling


@given(rivals(most=2))
def test_delongs_test_matches_the_covariance_over_all_pairs(pair):
    wins = [(np.sign(s[y][:, None] - s[~y]) + 1) / 2 for s, y in (model.expanded() for model in pair)]
    covariance = sum(np.cov([w.mean(axis) for w in wins]) / wins[0].shape[1 - axis] for axis in (0, 1))
    variance, gap = (
        covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1],
        wins[0].mean() - wins[1].mean(),
    )
    ((found, p),) = comparisons.delong(
        [m.tally() for m in pair],
        [m.scores for m in pair],
        pair[0].positive,
        Sampling(len(pair[0].positive), pair[0].counts),
    )
    assert found.value == pytest.approx(gap, abs=1e-12)
    if variance > 1e-12:
        assert p == pytest.approx(2 * stats.norm.sf(abs(gap) / variance**0.5))


@given(st.integers(0, 400), st.integers(0, 400))
def test_mcnemar_agrees_with_statsmodels(a, b):
    assert comparisons.mcnemar(a, b) == pytest.approx(reference_mcnemar([[0, a], [b, 0]], exact=True).pvalue)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_agrees_with_statsmodels(p):
    with mock.patch("gc.collect"):  # statsmodels collects on every call, which takes a quarter of a second
        expected = multipletests(p, method="holm")[1]
    assert comparisons.holm([None, *p])[1:] == pytest.approx(expected)


@given(st.tuples(*[st.integers(0, 40)] * 2), st.tuples(*[st.integers(0, 3000)] * 2))
def test_fishers_test_agrees_with_scipy(one, other):
    table = [[one[0], one[1] + 1], [other[0] + 1, other[1]]]
    found = comparisons.fisher(table[0][0], sum(table[0]), table[1][0], sum(table[1]))
    assert found == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6)


def test_fishers_test_against_a_vast_rest_is_the_binomial_one():
    assert comparisons.fisher(7, 12, 10**14, 10**15) == pytest.approx(stats.binomtest(7, 12, 0.1).pvalue)
