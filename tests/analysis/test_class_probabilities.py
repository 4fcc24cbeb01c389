"""Probabilities of several classes, and classes that have an order."""

import numpy as np
import pytest
from samples import text
from sklearn import metrics

import informe

RANDOM = np.random.default_rng(0)
SHARES = RANDOM.dirichlet([1, 1, 1], 1500)
REAL = (RANDOM.random((1500, 1)) > SHARES.cumsum(axis=1)).sum(axis=1)  # drawn from them, so they come true


def judged(shares, real=REAL, **options):
    table = {"real": real} | {f"p_{k}": shares[:, k] for k in range(3)}
    return informe.evaluate(table, probabilities="p_{clase}", **options)


@pytest.mark.slow
def test_probabilities_that_come_true_pass_and_their_losses_decide_criteria():
    report = judged(SHARES, criteria=["brier<=0,6", "log_loss<=0,5"])
    found = report.results.models[0].class_calibration
    assert found.brier.value == pytest.approx(metrics.brier_score_loss(REAL, SHARES))
    assert found.confidence == pytest.approx(SHARES.max(axis=1).mean())
    assert [each.state for each in report.results.criteria] == ["met", "not_met"]
    assert "no se aprecia ningún desvío" in text(report, "#checks")


def test_overconfident_probabilities_are_said_to_fail():
    report = judged(SHARES**4 / np.sum(SHARES**4, axis=1, keepdims=True))
    assert "no se cumplen" in text(report, "#checks")


def test_inflated_numbers_meet_no_criterion_on_a_loss():
    results = judged(SHARES**0.1, criteria="log_loss<=0,5").results
    assert results.models[0].class_calibration is None
    assert results.verdict == "inconclusive"


def test_a_model_that_is_certain_and_always_right_has_no_loss():
    found = judged(np.eye(3)[REAL]).results.models[0].class_calibration
    assert (found.brier.value, found.log_loss.value, found.is_miscalibrated) == (0, 0, False)


def test_ordered_classes_count_the_steps_of_the_whole_scale():
    scale = ["nulo", "leve", "moderado", "grave"]
    real, said = (np.array(["nulo", "leve", "grave"])[each] for each in (REAL, SHARES.argmax(axis=1)))
    report = informe.evaluate(
        {"real": real, "m": said}, models="m", order={"real": scale}, criteria="kappa_cuadratica>=0,2"
    )
    model = report.results.models[0]
    expected = metrics.cohen_kappa_score(real, said, labels=scale, weights="quadratic")
    assert model.indicators["kappa_quadratic"].value == pytest.approx(expected)
    assert list(model.matrix) == [each.name for each in model.classes] == ["nulo", "leve", "grave"]
    assert report.results.verdict == "met"
    assert "Kappa cuadrática" in text(report, "#indicators")
