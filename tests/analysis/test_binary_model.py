"""Against scikit-learn, scipy and statsmodels, on data with ties, counts and extreme imbalance."""

from dataclasses import dataclass

import numpy as np
import pytest
import statsmodels.api as sm
from samples import codes, generated
from scipy import special, stats
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

import informe


@dataclass
class Judged:
    real: np.ndarray
    p: np.ndarray
    weights: np.ndarray
    model: object
    prevalence: float | None


@pytest.fixture(params=[(0.4, 1, None), (0.3, 4, None), (0.004, 3, None), (0.3, 2, 0.02)], scope="module")
def judged(request):
    share, digits, prevalence = request.param
    data, counts = generated(3000, 1, share, m=1.3), np.random.default_rng(2).integers(1, 4, 3000)
    data["m"] = data["m"].round(digits).clip(10**-digits, 1 - 10**-digits)
    (model,) = informe.evaluate(
        data | {"n": counts}, count="n", prevalence=prevalence, min_cell=1
    ).results.models
    real, p = np.repeat(data["real"], counts), np.repeat(data["m"], counts)
    target = prevalence or real.mean()
    return Judged(
        real, p, np.where(real, target / real.mean(), (1 - target) / (1 - real.mean())), model, prevalence
    )


@pytest.mark.slow
def test_ranking_measures(judged):
    real, p, model = judged.real, judged.p, judged.model
    assert model.ks.value == pytest.approx(
        stats.ks_2samp(p[real == 1], p[real == 0], method="asymp").statistic
    )
    assert model.gini.value == pytest.approx(2 * metrics.roc_auc_score(real, p) - 1)
    expected = metrics.average_precision_score(real, p, sample_weight=judged.weights)
    assert model.average_precision.value == pytest.approx(expected)
    standardised = metrics.roc_auc_score(real, p, max_fpr=0.1)  # McClish's scale, undone here
    assert model.partial_auc.value == pytest.approx(0.005 + (2 * standardised - 1) * 0.095)
    for row in model.ranking.thresholds:
        assert row.confusion.tp == np.sum(real[p >= row.threshold])


def test_calibration_measures(judged):
    real, p, weights, found = judged.real, judged.p, judged.weights, judged.model.calibration
    assert found.brier.value == pytest.approx(metrics.brier_score_loss(real, p, sample_weight=weights))
    assert found.log_loss.value == pytest.approx(metrics.log_loss(real, p, sample_weight=weights))
    assert found.observed_expected.value == pytest.approx(weights @ real / (weights @ p))
    fit = {"family": sm.families.Binomial(), "var_weights": weights}
    errors = {"cov_type": "HC0" if judged.prevalence else "nonrobust", "tol": 1e-12}
    intercept = sm.GLM(real, np.ones(len(p)), offset=special.logit(p), **fit).fit(**errors)
    slope = sm.GLM(real, sm.add_constant(special.logit(p)), **fit).fit(**errors)
    for ours, theirs in ((found.intercept, intercept), (found.slope, slope)):
        assert (ours.value, ours.low, ours.high) == pytest.approx(
            (theirs.params[-1], *theirs.conf_int()[-1]), rel=1e-5
        )
    if not judged.prevalence:
        z = np.sum((real - p) * (1 - 2 * p)) / np.sqrt(np.sum((1 - 2 * p) ** 2 * p * (1 - p)))
        assert found.spiegelhalter_z.value == pytest.approx(z)


def test_the_isotonic_fit(judged):
    x, y = np.array(judged.model.calibration.isotonic).T
    fitted = IsotonicRegression().fit(judged.p, judged.real, sample_weight=judged.weights)
    assert y == pytest.approx(fitted.predict(x.clip(judged.p.min(), judged.p.max())), rel=1e-3, abs=1e-9)


@pytest.mark.parametrize(
    ("real", "p", "obstacle"),
    [
        ([0, 1, 0, 1], [0, 0.8, 0.6, 0.4], "certainty"),
        ([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9], "separation"),
        ([0, 0, 1, 1], [0.3] * 4, "constant"),
    ],
)
def test_a_slope_that_does_not_exist_has_a_reason(real, p, obstacle):
    found = informe.evaluate({"real": real, "m": p}).results.models[0].calibration
    assert (found.slope.value, found.obstacle) == (None, obstacle)
    assert found.log_loss.value == pytest.approx(metrics.log_loss(real, p))


def test_being_certain_and_wrong_leaves_the_log_loss_undefined():
    found = informe.evaluate({"real": [0, 1, 0], "m": [1, 0.7, 0.2]}).results.models[0].calibration
    assert found.log_loss.value is None


@pytest.mark.slow
def test_miscalibration_must_be_beyond_chance_and_large():
    def is_noticed(size, distort, seed=0):
        data = generated(size, seed)
        return "miscalibrated" in codes(informe.evaluate(data | {"m": distort(data["m"])}))

    assert sum(is_noticed(500, lambda p: p, seed) for seed in range(40)) <= 2
    assert is_noticed(500, lambda p: p / 2)
    assert is_noticed(500, lambda p: special.expit(3 * special.logit(p)))
    assert not is_noticed(200_000, lambda p: special.expit(special.logit(p) + 0.08))
    assert informe.evaluate(generated(), kinds={"m": "score"}).results.models[0].calibration is None
