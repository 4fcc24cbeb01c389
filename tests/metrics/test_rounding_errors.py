"""Rounding errors, which differ between processors, must not grow into a perfect model's bounds."""

import numpy as np
import pytest

from informe.metrics.calibration import Forecasts
from informe.metrics.crosstab import Crosstab
from informe.metrics.sampling import Sampling
from informe.metrics.tally import sampled_tally


def test_the_unit_of_a_perfect_matrix_ignores_rounding_errors_in_its_influence():
    random, classes = np.random.default_rng(0), np.arange(90) % 3
    sampling = Sampling(90, weights=random.uniform(1, 2 + 9 * classes), subjects=np.arange(90) // 9)
    table, influence = Crosstab.of(sampling, classes * 3 + classes, (3, 3)), np.eye(3) - 1
    assert table.unit(influence + 1e-16 * np.eye(3)) == table.unit(influence)


def test_the_intercept_of_a_sure_and_perfect_model_is_the_same_with_the_classes_swapped():
    random, positive = np.random.default_rng(0), np.arange(200) % 2 == 0
    doubt = random.integers(1, 1000, 200) / 2**50  # so that 1 − doubt is exact
    scores, sampling = np.where(positive, 1 - doubt, doubt), Sampling(200, weights=random.uniform(1, 5, 200))
    plain, swapped = (
        Forecasts(sampled_tally(*each, sampling)).intercept_and_slope()[0]
        for each in ((scores, positive), (1 - scores, ~positive))
    )
    assert (plain.low, plain.high) == pytest.approx((-swapped.high, -swapped.low), rel=1e-10)
