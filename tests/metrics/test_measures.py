"""Against scikit-learn, scipy and statsmodels, on data with ties, counts and extreme imbalance."""

from dataclasses import dataclass

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import class_probabilities, codes, generated
from scipy import special, stats
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.multitest import multipletests
from strategies import rivals

import informe
from informe.metrics import comparison, ranking
from informe.metrics.tally import tally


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
    (model,) = informe.evaluate(data | {"n": counts}, count="n", prevalence=prevalence).results.models
    real, p = np.repeat(data["real"], counts), np.repeat(data["m"], counts)
    target = prevalence or real.mean()
    return Judged(
        real, p, np.where(real, target / real.mean(), (1 - target) / (1 - real.mean())), model, prevalence
    )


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


def test_reviewing_the_top_tenth():
    scores = np.array([9, 8, 8, 8, *range(-16, 0)], dtype=float)  # the tenth ends inside a tie
    positive = np.array([1, 1, 0, 0, *[0] * 14, 1, 1], dtype=bool)
    assert ranking.gain(tally(scores, positive), np.array([0.1]), (1, 1)) == pytest.approx((1 + 1 / 3) / 4)


def test_the_roc_band_covers_the_true_curve():
    random, positive, hits = np.random.default_rng(0), np.arange(300) < 80, []
    for _ in range(200):
        counted = tally(random.normal(1.2 * positive), positive)
        lower, upper = ranking.roc_band(counted, np.arange(counted.last_cut + 1))
        hits.append(
            np.interp(0.2, *lower.T) <= stats.norm.sf(stats.norm.isf(0.2) - 1.2) <= np.interp(0.2, *upper.T)
        )
    assert np.mean(hits) >= 0.95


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


def test_miscalibration_must_be_beyond_chance_and_large():
    def is_noticed(size, distort, seed=0):
        data = generated(size, seed)
        return "miscalibrated" in codes(informe.evaluate(data | {"m": distort(data["m"])}))

    assert sum(is_noticed(500, lambda p: p, seed) for seed in range(40)) <= 2
    assert is_noticed(500, lambda p: p / 2)
    assert is_noticed(500, lambda p: special.expit(3 * special.logit(p)))
    assert not is_noticed(200_000, lambda p: special.expit(special.logit(p) + 0.08))
    assert informe.evaluate(generated(), kinds={"m": "score"}).results.models[0].calibration is None


@given(rivals(most=2))
def test_delongs_test_matches_the_covariance_over_all_pairs(pair):
    wins = [(np.sign(s[y][:, None] - s[~y]) + 1) / 2 for s, y in (model.expanded() for model in pair)]
    covariance = sum(np.cov([w.mean(axis) for w in wins]) / wins[0].shape[1 - axis] for axis in (0, 1))
    variance, gap = (
        covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1],
        wins[0].mean() - wins[1].mean(),
    )
    ((found, p),) = comparison.delong(
        [m.tally() for m in pair], [m.scores for m in pair], pair[0].positive, pair[0].counts
    )
    assert found.value == pytest.approx(gap, abs=1e-12)
    if variance > 1e-12:
        assert p == pytest.approx(2 * stats.norm.sf(abs(gap) / variance**0.5))


@given(st.integers(0, 400), st.integers(0, 400))
def test_mcnemar_agrees_with_statsmodels(a, b):
    assert comparison.mcnemar(a, b) == pytest.approx(reference_mcnemar([[0, a], [b, 0]], exact=True).pvalue)


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_agrees_with_statsmodels(p):
    assert comparison.holm([None, *p])[1:] == pytest.approx(multipletests(p, method="holm")[1])


def test_many_classes_agree_with_scikit_learn():
    data, counts = class_probabilities(4), np.random.default_rng(1).integers(1, 4, 500)
    model = informe.evaluate(data | {"n": counts}, probabilities="p_{clase}", count="n").results.models[0]
    real, p = np.repeat(data["real"], counts), np.repeat([data[f"p_{k}"] for k in range(4)], counts, axis=1).T
    assert model.auc.value == pytest.approx(metrics.roc_auc_score(real, p, multi_class="ovo"))
    for kind, found in model.averages.items():
        assert found["auc"].value == pytest.approx(
            metrics.roc_auc_score(real, p, multi_class="ovr", average=kind)
        )
        assert found["ppv"].value == pytest.approx(
            metrics.precision_score(real, p.argmax(axis=1), average=kind)
        )


def test_the_interval_of_hand_and_till_matches_its_spread():
    found = [
        informe.evaluate(class_probabilities(3, 200, seed), probabilities="p_{clase}").results.models[0].auc
        for seed in range(60)
    ]
    assert np.mean([each.high - each.value for each in found]) / 1.96 == pytest.approx(
        np.std([each.value for each in found]), rel=0.25
    )
