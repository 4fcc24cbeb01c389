"""Scores and costs give a sound page up to their stated limits, and are refused past them."""

import re

import numpy as np
import pytest
from samples import generated, text

import informe

DATA = generated(60, m=2)
CLASSES = {"real": list("abc") * 20, "m": list("abb") * 20}


def matrix(cost):
    return {real: {answer: cost * (real != answer) for answer in "abc"} for real in "abc"}


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (DATA | {"m": DATA["m"] * 1e308}, {}, "pasa de 1e300"),
        (DATA, {"cost_fp": 1e-300, "cost_fn": 1}, "demasiado pequeño"),
        (DATA, {"cost_fp": 1e-13, "cost_fn": 5e-13}, "millonésima"),
        (DATA, {"cost_fp": 1, "cost_fn": 1, "cost_tp": 1 - 1e-13, "cost_tn": 1}, "millonésima"),
        (DATA | {"c": [1e-300] * 60}, {"cost_fp": 1, "cost_fn": "c"}, "entre 1e-30 y 1e15"),
        (DATA | {"c": [1e-13] * 60}, {"cost_fp": 1e-13, "cost_fn": "c"}, "millonésima"),
        (CLASSES, {"cost_matrix": matrix(1e-13)}, "millonésima"),
        (CLASSES, {"cost_matrix": matrix(1e300)}, "demasiado grande"),
    ],
)
def test_past_the_range_it_is_refused(data, options, cause):
    with pytest.raises(informe.InputError, match=cause):
        informe.evaluate(data, models="m", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scores", "fp", "fn"),
    [
        ((2 * DATA["m"] - 1) * 1e300, 1e-6, 3e-6),
        (DATA["m"] ** 9 * 1e300, 1e-30, 1e15),
        (np.maximum(DATA["m"] * 1e-320, 5e-324), 1e15, 1e-30),
    ],
)
def test_at_the_ends_of_the_range_the_page_is_sound(scores, fp, fn):
    options = {"kinds": {"m": "score"}, "cost_fp": fp, "cost_fn": fn, "currency": "EUR"}
    report = informe.evaluate(DATA | {"m": scores}, **options)
    assert not re.search(r"\b(nan|inf)\b", text(report, "main", drawn=True))
    assert not re.search(r"\b0\s€, frente a 0\s€", text(report, "main", drawn=True))
