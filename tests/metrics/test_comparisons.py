import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import binom, binomtest
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.multitest import multipletests
from strategies import rivals

from informe.metrics import comparisons
from informe.metrics.comparisons import rate_ratio, ratio_counts
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.intervals import Z
from informe.metrics.sampling import Sampling
from informe.metrics.tally import sampled_tally


@given(rivals(most=2))
@pytest.mark.slow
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


@pytest.mark.parametrize("copies", [1, 3])
def test_delongs_test_adds_up_blocks_of_rows_and_never_splits_a_subject(copies, monkeypatch):
    monkeypatch.setattr("informe.metrics.sampling._BLOCK_ROWS", 7)
    positive, rows = np.arange(60) % 3 == 0, np.tile(np.arange(60), copies)
    scores = np.random.default_rng(0).normal(positive, size=(2, 60))
    first, second = (own[positive][:, None] > own[~positive] for own in scores)
    gaps = 1.0 * first - second
    variance = gaps.mean(axis=1).var(ddof=1) / 20 + gaps.mean(axis=0).var(ddof=1) / 40
    if copies > 1:
        variance *= 1 + 10 / (20 + 10)  # the allowance for a smaller class of 20 subjects

    sampling = Sampling(len(rows), subjects=rows if copies > 1 else None)
    tallies = [sampled_tally(own[rows], positive[rows], sampling) for own in scores]
    ((gap, _),) = comparisons.delong(tallies, scores[:, rows], positive[rows], sampling)
    assert (gap.value, gap.high - gap.value) == pytest.approx((gaps.mean(), Z * variance**0.5))


@given(st.integers(0, 400), st.integers(0, 400))
@pytest.mark.slow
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


def counts(events, trials, other_events, other_trials):
    return Confusion(events, other_events, trials - events, other_trials - other_events)


def test_at_each_end_the_interval_of_the_scaled_difference_touches_zero():
    found = rate_ratio(counts(36, 40, 16, 80))
    a, b = (binomtest(*each).proportion_ci(0.95, "wilson") for each in ((36, 40), (16, 80)))
    assert found.value == pytest.approx(4.5)
    assert 0.9 - found.low * 0.2 == pytest.approx(math.hypot(0.9 - a.low, found.low * (b.high - 0.2)))
    assert found.high * 0.2 - 0.9 == pytest.approx(math.hypot(a.high - 0.9, found.high * (0.2 - b.low)))


def test_the_interval_covers_about_as_often_as_it_says():
    covered = 0.0
    for own in range(41):
        for other in range(1, 61):
            found = rate_ratio(counts(own, 40, other, 60))
            covered += (found.low <= 1.5 <= found.high) * math.prod(
                math.comb(n, k) * p**k * (1 - p) ** (n - k) for k, n, p in ((own, 40, 0.3), (other, 60, 0.2))
            )
    assert covered / binom.sf(0, 60, 0.2) == pytest.approx(0.95, abs=0.01)


def test_no_events_give_a_ratio_of_zero_above_and_none_below():
    assert rate_ratio(counts(0, 40, 5, 40)).low == 0 < rate_ratio(counts(0, 40, 5, 40)).high
    assert rate_ratio(counts(5, 40, 0, 40)).value is None


def test_copies_of_a_subjects_row_do_not_narrow_the_interval():
    row = np.arange(2000)

    def found(rows):
        sampling = Sampling(len(rows), subjects=rows)
        table = Crosstab.of(sampling, 2 * (rows % 2) + (rows % 10 >= 3), (2, 2))
        is_odd = np.array([[False], [True]])
        return rate_ratio(ratio_counts(table, is_odd, ~is_odd, np.array([True, False]), True))

    once, copied = found(row), found(row.repeat(5))
    assert copied.value == pytest.approx(0.5)
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high), rel=0.01)
