import numpy as np
import pytest
from scipy.spatial import ConvexHull

from informe.metrics.tally import tally, upper_hull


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
