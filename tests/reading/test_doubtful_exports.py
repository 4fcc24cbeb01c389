"""Exports whose values or rows have two readings, each with the question that it must raise."""

import numpy as np
import pandas as pd
import pytest
from samples import generated, refused

import informe

SCORES = pd.DataFrame(generated(120, prob=2.0, prob_b=1.0))
CLASSES = ["a", "b", "c"] * 20


def question(data, **options):
    with pytest.raises(informe.InputError) as caught:
        informe.evaluate(data, **options)
    return caught.value


@pytest.mark.parametrize(
    "cells",
    [
        [["a"], ["b"], ["a", "z"]],
        ["['a']", "['b']", "['a', 'z']"],
        ['["a","b"]', '["b","c"]', '["a","c"]'],
        ["[1, 0, 0]", "[0, 1, 0]", "[1, 0, 1]"],
        ["[1. 0. 0.]", "[0. 1. 0.]", "[1. 0. 1.]"],
    ],
)
def test_a_truth_of_lists_is_refused_for_its_several_labels(cells):
    with refused("varias etiquetas"):
        informe.evaluate(pd.DataFrame({"real": cells * 20, "pred": CLASSES}))


def test_intervals_are_classes_and_not_lists():
    bands = ["[0, 1]", "(1, 10]", "[11, 20]"]
    table = {"real": bands * 20, "pred": bands * 19 + bands[::-1]}
    assert set(informe.evaluate(table).results.data.classes) == set(bands)


@pytest.mark.parametrize("failures", [30, 90])
def test_a_guessed_model_that_often_fails_does_not_vanish(failures):
    table = SCORES.assign(prob_b=["error"] * failures + list(map(str, SCORES.prob_b[failures:])))
    results = informe.evaluate(table, **question(table).alternatives[0]).results
    assert {model.name: model.unanswered.n for model in results.models} == {"prob": 0, "prob_b": failures}


def test_an_answer_that_is_no_class_is_questioned_beside_its_confidence():
    table = {
        "real": ["sí", "no"] * 30,
        "pred": ["no sé"] * 6 + ["sí", "no"] * 27,
        "seguridad": np.linspace(0.6, 0.9, 60),
    }
    call = {"models": "pred", "confidence": "seguridad"}
    error = question(table, **call)
    assert error.code == "answers_are_no_class"
    blank, no, _, confirmed = (informe.evaluate(table, **call, **each).results for each in error.alternatives)
    assert (blank.data.n, no.data.n) == (54, 60)
    assert confirmed.models[0].auc == no.models[0].auc


def test_two_models_in_a_table_of_counts_are_questioned():
    cells = {"modelo": list("AAAABBBB"), "real": [1, 1, 0, 0] * 2, "pred": [1, 0, 1, 0] * 2}
    table = cells | {"casos": [40, 10, 5, 95, 30, 20, 15, 85]}
    answers = question(table, count="casos").alternatives
    assert [informe.evaluate(table, count="casos", **each).results.data.n for each in answers] == [
        150,
        150,
        300,
    ]
    other_cases = cells | {"casos": [40, 10, 5, 95, 30, 25, 15, 70]}
    assert informe.evaluate(other_cases, count="casos").results.data.n == 290


def test_two_models_of_a_few_cases_are_questioned():
    table = {"modelo": list("AAAABBBB"), "real": [1, 0, 0, 1] * 2, "prob": np.linspace(0.1, 0.8, 8)}
    assert informe.evaluate(table, **question(table).alternatives[0]).results.data.n == 4


def test_repeated_measurements_of_declared_subjects_are_not_taken_for_models():
    eye = SCORES[["real", "prob"]].assign(paciente=SCORES.index)
    table = pd.concat([eye.assign(ojo="izquierdo"), eye.assign(ojo="derecho", prob=SCORES.prob_b)])
    assert informe.evaluate(table, subject="paciente").results.data.n == 240
    assert question(table.rename(columns={"ojo": "modelo"}), subject="paciente").code == "rows_may_be_models"
    assert (
        question(table.assign(paciente=table.paciente // 2), subject="paciente").code == "rows_may_be_models"
    )


@pytest.mark.parametrize("as_flags", [False, True])
def test_classes_with_a_full_stop_in_half_the_rows_are_questioned(as_flags):
    stops = np.where(SCORES.index % 2, ".", "")
    table = {"real": np.char.add(np.where(SCORES.real, ">50", "<=50"), stops), "prob": SCORES.prob}
    aliases = question(table, positive=">50").alternatives[0]["aliases"]
    if as_flags:
        aliases = [f"{value}={label}" for value, label in aliases.items()]
    assert (
        informe.evaluate(table, positive=">50", aliases=aliases).results.data.positives == SCORES.real.sum()
    )
