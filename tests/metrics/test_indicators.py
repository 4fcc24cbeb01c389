import numpy as np
import pytest
from hypothesis import given
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from strategies import confusions

from informe.metrics import multiclass
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.indicators import indicators
from informe.metrics.intervals import Estimate, Z, proportion
from informe.metrics.sampling import Sampling


def bounds(estimate):
    return pytest.approx((estimate.low, estimate.high), rel=1e-12, abs=1e-12)


def labels_of(matrix):
    real, said = np.indices(matrix.shape)
    return np.repeat(real.ravel(), matrix.ravel()), np.repeat(said.ravel(), matrix.ravel())


@pytest.mark.slow
@given(confusions(least=1))
def test_values_agree_with_scikit_learn(m):
    real, said = (1 - labels for labels in labels_of(m.as_matrix()))
    lr_positive, lr_negative = metrics.class_likelihood_ratios(real, said)
    sensitivity, specificity = (metrics.recall_score(real, said, pos_label=k) for k in (1, 0))
    ppv, npv = (metrics.precision_score(real, said, pos_label=k) for k in (1, 0))
    assert {key: found.value for key, found in indicators(m).items()} == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(real, said),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "fpr": 1 - specificity,
            "fnr": 1 - sensitivity,
            "ppv": ppv,
            "npv": npv,
            "fdr": 1 - ppv,
            "false_omission_rate": 1 - npv,
            "f1": metrics.f1_score(real, said),
            "balanced_accuracy": metrics.balanced_accuracy_score(real, said),
            "youden": metrics.balanced_accuracy_score(real, said, adjusted=True),
            "mcc": metrics.matthews_corrcoef(real, said),
            "kappa": metrics.cohen_kappa_score(real, said),
            "lr_positive": lr_positive,
            "lr_negative": lr_negative,
            "dor": lr_positive / lr_negative,
        }
    )


@given(confusions(least=1))
@pytest.mark.slow
def test_intervals_agree_with_statsmodels(m):
    found, table = indicators(m), Table2x2(m.as_matrix())
    assert proportion_confint(m.tp, m.positives, method="wilson") == bounds(found["sensitivity"])
    newcombe = confint_proportions_2indep(m.tp, m.positives, m.fp, m.negatives, method="newcomb")
    assert newcombe == bounds(found["youden"])
    assert table.riskratio_confint() == bounds(found["lr_positive"])
    assert Table2x2(m.as_matrix()[:, ::-1]).riskratio_confint() == bounds(found["lr_negative"])
    assert table.oddsratio_confint() == bounds(found["dor"])


@pytest.mark.parametrize(
    ("events", "trials", "low", "high"),  # Newcombe (1998), Statistics in Medicine 17:857, method 3
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_matches_the_published_examples(events, trials, low, high):
    found = proportion(events, trials)
    assert (found.low, found.high) == pytest.approx((low, high), abs=5e-5)


@given(confusions())
def test_every_interval_holds_its_value(m):
    for found in indicators(m).values():
        if found.low is not None:
            assert found.low - 1e-12 <= found.value <= found.high + 1e-12


def test_a_model_that_never_flags_has_undefined_figures_not_zeros():
    found = indicators(Confusion(tp=0, fp=0, fn=7, tn=993))
    undefined = {key for key, estimate in found.items() if estimate == Estimate()}
    assert undefined == {"ppv", "fdr", "mcc", "lr_positive", "dor"}


def test_counts_in_the_trillions_give_the_same_values():
    small, huge = Confusion(8, 3, 2, 7), Confusion(*(cell * 10**12 for cell in (8, 3, 2, 7)))
    for key, found in indicators(huge).items():
        assert found.value == pytest.approx(indicators(small)[key].value)


@pytest.fixture(params=range(5))
def matrix(request):
    size = request.param + 2
    return np.random.default_rng(size).integers(1, 30, (size, size)) + 40 * np.eye(size, dtype=int)


def test_summaries_of_many_classes_agree_with_scikit_learn(matrix):
    real, said = labels_of(matrix)
    assert (
        Crosstab.of(Sampling(len(real)), real * len(matrix) + said, matrix.shape).masses.tolist()
        == matrix.tolist()
    )
    assert {key: summary(matrix).value for key, summary in multiclass.SUMMARIES.items()} == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(real, said),
            "balanced_accuracy": metrics.balanced_accuracy_score(real, said),
            "kappa": metrics.cohen_kappa_score(real, said),
            "mcc": metrics.matthews_corrcoef(real, said),
            "f1_macro": metrics.f1_score(real, said, average="macro"),
            "f1_weighted": metrics.f1_score(real, said, average="weighted"),
        }
    )
    tn, fp, fn, tp = metrics.multilabel_confusion_matrix(real, said)[1].ravel()
    assert Crosstab(matrix).against_the_rest(1).confusion == Confusion(tp, fp, fn, tn)


def test_the_interval_of_kappa_agrees_with_statsmodels(matrix):
    expected = cohens_kappa(matrix)
    assert (expected.kappa_low, expected.kappa_upp) == bounds(multiclass.kappa(matrix))


@pytest.mark.slow
@pytest.mark.parametrize("key", ["mcc", "balanced_accuracy", "f1_macro", "f1_weighted"])
def test_delta_method_errors_match_resampling(key):
    matrix = np.array([[300, 40, 10], [30, 120, 25], [5, 20, 60]])
    summary, n = multiclass.SUMMARIES[key], matrix.sum()
    draws = np.random.default_rng(0).multinomial(n, matrix.ravel() / n, size=1500)
    spread = np.std([summary(draw.reshape(3, 3)).value for draw in draws])
    found = summary(matrix)
    assert (found.high - found.value) / Z == pytest.approx(spread, rel=0.06)


def test_a_perfect_matrix_claims_no_certainty():
    assert multiclass.kappa(np.diag([5, 6, 7])) == Estimate(1.0)
