from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import roc_auc_score
from strategies import rivals, rows

from informe.metrics import roc
from informe.metrics.tally import tally


@given(rows())
@pytest.mark.slow
def test_auc_agrees_with_scikit_learn(data):
    expected = roc_auc_score(data.positive, data.scores, sample_weight=data.counts)
    assert roc.auc(data.tally()).value == pytest.approx(expected)


@given(rows())
@pytest.mark.slow
def test_delong_variance_matches_the_definition_over_all_pairs(data):
    scores, positive = data.expanded()
    wins = (np.sign(scores[positive][:, None] - scores[~positive]) + 1) / 2
    expected = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert roc.auc_and_variance(data.tally())[1] == pytest.approx(expected, abs=1e-15)


def test_auc_of_the_ratings_in_hanley_and_mcneil():
    normal, abnormal = [33, 6, 6, 11, 2], [3, 2, 2, 11, 33]  # Radiology 143:29, table I
    ratings = tally(np.tile(np.arange(1.0, 6), 2), np.repeat([False, True], 5), np.array(normal + abnormal))
    assert roc.auc(ratings).value == pytest.approx(0.893, abs=5e-4)


def test_one_positive_gives_an_auc_and_no_interval():
    area = roc.auc(tally(np.array([1.0, 2, 3]), np.array([False, True, False])))
    assert (area.value, area.low, area.high) == (0.5, None, None)


@given(rows())
@pytest.mark.slow
def test_youden_point_is_the_first_best_threshold(data):
    index = [Fraction(m.tp, m.positives) - Fraction(m.fp, m.negatives) for m in data.every_confusion()]
    assert roc.youden_cut(data.tally()) == index.index(max(index))


def height(matrices, x):
    for left, right in pairwise(matrices):
        if left.fp < x < right.fp:
            return left.tp + (right.tp - left.tp) * (x - left.fp) / (right.fp - left.fp)
    raise AssertionError(x)


@given(rivals(most=2))
@pytest.mark.slow
def test_enclosure_matches_the_heights_of_the_two_curves(pair):
    a, b = (model.every_confusion() for model in pair)
    hair = Fraction(1, 10**9)
    beside_corners = [x for k in range(a[0].negatives) for x in (k + hair, k + 1 - hair)]
    leads = [height(a, x) - height(b, x) for x in beside_corners]
    above, below = max(leads) > 0, min(leads) < 0
    assert roc.enclosure(pair[0].tally(), pair[1].tally()) == (None if above and below else above - below)
