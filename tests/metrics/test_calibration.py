import numpy as np
import pytest
from scipy import optimize, special

from informe.metrics.calibration import Forecasts
from informe.metrics.tally import tally


@pytest.mark.parametrize("slope", [0.7, 400])
def test_the_line_of_very_many_forecasts_is_that_of_the_forecasts_and_not_of_their_pools(slope):
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5 / slope, 130_000)
    positive = random.random(len(logits)) < special.expit(0.3 + slope * logits)
    terms = np.stack((np.ones(len(logits)), logits * slope))
    beta = optimize.fsolve(lambda b: terms @ (positive - special.expit(b @ terms)), [0.3, 1], xtol=1e-11)
    fitted = special.expit(beta @ terms)
    error = np.sqrt(np.linalg.inv((terms * fitted * (1 - fitted)) @ terms.T)[1, 1])
    expected = slope * (beta[1] + special.ndtri(0.975) * error * np.array([0, -1, 1]))

    _, found = Forecasts(tally(special.expit(logits), positive)).intercept_and_slope()
    assert [found.value, found.low, found.high] == pytest.approx(expected, rel=1e-9)
