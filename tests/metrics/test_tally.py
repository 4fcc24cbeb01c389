import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import ConvexHull
from strategies import rows

from informe.metrics import roc
from informe.metrics.tally import tally, upper_hull


@given(rows())
@pytest.mark.slow
def test_every_cut_matches_a_plain_count(data):
    counted = data.tally()
    assert [counted.confusion(cut) for cut in range(counted.last_cut + 1)] == data.every_confusion()


@given(rows())
@pytest.mark.slow
def test_a_score_equal_to_the_threshold_is_flagged(data):
    counted, threshold = data.tally(), data.scores[0]
    assert counted.confusion(counted.cut_at(threshold)) == data.confusion(data.scores >= threshold)


@given(rows())
@pytest.mark.slow
def test_counted_rows_equal_repeated_rows(data):
    counted, repeated = data.tally(), tally(*data.expanded())
    assert counted.tp.tolist() == repeated.tp.tolist()
    assert counted.fp.tolist() == repeated.fp.tolist()


@given(rows())
@pytest.mark.slow
def test_the_inverse_is_the_tally_of_the_negated_scores(data):
    inverse, negated = data.tally().inverted(), tally(-data.scores, data.positive, data.counts)
    for part in ("scores", "tp", "fp"):
        assert getattr(inverse, part).tolist() == getattr(negated, part).tolist()


def test_neighbouring_floats_are_different_scores():
    scores = np.array([0.3, np.nextafter(0.3, 1)])
    assert roc.auc(tally(scores, np.array([False, True]))).value == 1


@pytest.mark.parametrize(("size", "digits"), [(20, 1), (500, 1), (500, 6), (20_000, 6)])
def test_corners_agree_with_qhull(size, digits):
    random = np.random.default_rng(size + digits)
    positive = random.random(size) < 0.3
    counted = tally(np.round(random.normal(positive), digits), positive)
    points = np.column_stack((counted.fp, counted.tp))
    closed = np.vstack((points, [counted.negatives + 1, -1]))  # a far corner hides the lower side
    expected = sorted(set(ConvexHull(closed).vertices) - {len(points)})
    assert upper_hull(counted.fp, counted.tp).tolist() == expected


def test_a_point_on_a_side_is_not_a_corner():
    assert upper_hull(np.array([0, 1, 2, 9]), np.array([0, 3, 6, 9])).tolist() == [0, 2, 3]


def test_counts_whose_products_overflow_keep_their_corners():
    steps = np.arange(101)
    fp, tp = steps * 10**11, (200 * steps - steps**2) * 10**9  # a parabola: every point is a corner
    assert upper_hull(fp, tp).tolist() == steps.tolist()
