import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import rows

from informe.metrics.histogram import histogram, stretched_histogram
from informe.metrics.tally import tally
from informe.metrics.thresholds import threshold_of


@given(rows(), st.integers(1, 30))
@pytest.mark.slow
def test_no_bar_mixes_flagged_and_cleared_cases(data, cut):
    counted = data.tally()
    cut = min(cut, counted.last_cut - 1) or 1
    threshold = threshold_of(counted, cut)
    bars = histogram(counted, threshold)
    assert (sum(bars.positives), sum(bars.negatives)) == (counted.positives, counted.negatives)
    if bars.edges[0] < threshold < bars.edges[-1] and not bars.discrete:
        first = bars.edges.index(threshold)
        assert (sum(bars.positives[first:]), sum(bars.negatives[first:])) == (
            counted.tp[cut],
            counted.fp[cut],
        )


def test_an_outlier_does_not_squeeze_the_histogram():
    scores = np.append(np.linspace(0, 10, 200), 1e6)
    bars = histogram(tally(scores, np.arange(201) % 2 == 0), 5.0)
    assert bars.clipped
    assert bars.edges[-1] < 25


def _scores(shape, positive):
    signal = np.random.default_rng(0).normal(1.5 * positive)
    near_zero = 1 / (1 + np.exp(6 - 1.8 * signal))
    return {
        "near zero": near_zero,
        "rounded": near_zero.round(4),
        "near one": 1 - near_zero,
        "at both ends": 1 / (1 + np.exp(4 - 6 * signal)),
        "near a hundred": 100 - 100 * near_zero,
        "long tail": np.exp(2.5 * signal),
        "even": signal,
        "mostly zero": np.where(signal < 1, 0, signal),
    }[shape]


def _stretched(shape, negated=False):
    positive = np.arange(4000) % 4 == 0
    scores = _scores(shape, positive) * (-1 if negated else 1)
    counted, threshold = tally(scores, positive), float(np.sort(scores)[3000])
    return (
        stretched_histogram(counted, threshold, histogram(counted, threshold), negated),
        scores,
        positive,
        threshold,
    )


@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize(
    "shape", ["near zero", "rounded", "near one", "at both ends", "near a hundred", "long tail"]
)
def test_piled_scores_are_spread_over_bars_that_count_them_rightly(shape, negated):
    found, scores, positive, threshold = _stretched(shape, negated)
    edges = found.bars.edges
    assert threshold in edges
    for counts, own in ((found.bars.positives, scores[positive]), (found.bars.negatives, scores[~positive])):
        assert list(counts) == np.histogram(own, [-np.inf, *edges[1:-1], np.inf])[0].tolist()
        assert max(counts) < 0.25 * len(own)
    assert found.bars.clipped == (scores.min() < edges[0] or scores.max() > edges[-1])
    widths = np.diff(found.scale.place(np.array(edges[1:-1]) * (-1 if negated else 1)))
    assert widths == pytest.approx(widths[0], rel=1e-4)


@pytest.mark.parametrize("shape", ["even", "mostly zero"])
def test_the_axis_stays_linear_where_no_other_would_show_more(shape):
    assert _stretched(shape)[0] is None
