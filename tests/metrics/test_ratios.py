import math

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.groups import rate_ratio, ratio_counts
from informe.metrics.sampling import Sampling


def counts(events, trials, other_events, other_trials):
    return Confusion(events, other_events, trials - events, other_trials - other_events)


@pytest.mark.parametrize("confidence", [0.9, 0.99])
def test_at_each_end_the_interval_of_the_scaled_difference_touches_zero(confidence):
    found = rate_ratio(counts(36, 40, 16, 80), confidence)
    a, b = (binomtest(*each).proportion_ci(confidence, "wilson") for each in ((36, 40), (16, 80)))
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
