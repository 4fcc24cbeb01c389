"""A model gains nothing by leaving a label blank, or by inventing one."""

import numpy as np
import pytest
from samples import refused, text
from sklearn.metrics import cohen_kappa_score, f1_score

import informe

CLASSES = ["alta", "baja", "media"]
COSTS = {
    "alta": {"alta": 0, "baja": 9, "media": 2},
    "baja": {"alta": 3, "baja": 0, "media": 1},
    "media": {"alta": 4, "baja": 5, "media": 0},
}


def table(*rows):
    """Spell out rows given as (truth, answer, how many)."""
    return {name: [row[k] for row in rows for _ in range(row[2])] for k, name in enumerate(("real", "m"))}


def judged(data, **options):
    return informe.evaluate(data, truth="real", models="m", **options)


TWO = table((1, 1, 70), (1, 0, 10), (1, None, 20), (0, 1, 15), (0, 0, 180), (0, None, 5))
THREE = table(
    *((each, each, 50) for each in CLASSES), ("alta", "media", 5), ("alta", None, 10), ("baja", None, 4)
)


def test_a_blank_is_a_miss_or_a_false_alarm():
    results = judged(TWO, cost_fp=1, cost_fn=5).results
    (model,) = results.models
    assert (results.data.n, results.data.dropped) == (300, 0)
    assert vars(model.confusion) == {"tp": 70, "fn": 30, "fp": 20, "tn": 180}
    assert model.cost_per_case == pytest.approx((30 * 5 + 20) / 300)
    assert (model.unanswered.n, model.unanswered.positives) == (25, 20)
    assert model.unanswered.share_answered.value == pytest.approx(275 / 300)
    assert model.unanswered.accuracy_if_answered.value == pytest.approx(250 / 275)


def test_the_matrix_and_the_tables_show_the_blanks_apart():
    report = judged(TWO)
    matrix = text(report, ".matrix")
    assert "Sin respuesta" in matrix
    assert "20 cuentan como FN" in matrix
    assert text(report, ".matrix tr.total td").split() == ["85", "190", "25", "300"]
    assert "responde en el 91,7 % de los casos y, entre esos, acierta en el 90,9 %" in text(report)
    row = report.tables()["models"].iloc[0]
    assert (row["unanswered_n"], row["unanswered_positives"]) == (25, 20)


def test_a_model_that_is_mostly_blank_is_not_worth_inverting():
    data = table((1, 1, 15), (1, 0, 5), (1, None, 80), (0, 1, 5), (0, 0, 15), (0, None, 80))
    results = judged(data, cost_fp=1, cost_fn=1).results
    assert results.models[0].inverse is None
    assert results.recommendation.model is None
    assert results.recommendation.cost_per_case == 0.5


def test_blanks_are_errors_of_the_inverse_too():
    data = table((1, 0, 85), (1, 1, 5), (1, None, 10), (0, 1, 90), (0, 0, 4), (0, None, 6))
    results = judged(data, cost_fp=1, cost_fn=1).results
    expected = {"tp": 85, "fn": 15, "fp": 10, "tn": 90}
    assert vars(results.models[0].inverse.confusion) == expected
    assert results.recommendation.inverted
    assert vars(results.recommendation.confusion) == vars(results.recommendation.held_out) == expected


def test_a_blank_costs_the_dearest_error_of_its_row():
    report = judged(THREE, cost_matrix=COSTS)
    (model,) = report.results.models
    assert model.cost_per_case == pytest.approx((5 * 2 + 10 * 9 + 4 * 3) / 169)
    assert model.matrix["alta"] == {"alta": 50, "baja": 0, "media": 5, "": 10}
    assert model.indicators["accuracy"].value == pytest.approx(150 / 169)
    assert (model.unanswered.n, model.unanswered.positives) == (14, None)
    assert "Sin respuesta" in text(report, ".matrix")
    assert "No responde en 10 casos" in text(report)


def test_a_blank_is_the_farthest_answer_on_a_scale():
    scale = ["baja", "media", "alta"]
    (model,) = judged(THREE, order={"real": scale}).results.models
    farthest = {"alta": "baja", "baja": "alta"}
    answers = [answer or farthest[real] for real, answer in zip(THREE["real"], THREE["m"], strict=True)]
    expected = cohen_kappa_score(THREE["real"], answers, labels=scale, weights="quadratic")
    assert model.indicators["kappa_quadratic"].value == pytest.approx(expected)


def test_invented_answers_are_pooled_and_enter_no_average():
    invented = [("media", f"no lo sé {k}", 1) for k in range(30)]
    common = [("alta", "urgente", 6), ("baja", "nula", 5), ("baja", "leve", 4)]
    data = table(*((each, each, 50) for each in CLASSES), *invented, *common)
    report = judged(data, cost_matrix=COSTS)
    (model,) = report.results.models
    assert list(model.matrix["media"]) == [*CLASSES, "leve", "nula", "urgente", "<other>"]
    assert model.matrix["media"]["<other>"] == 30
    assert model.cost_per_case == pytest.approx((30 * 5 + 6 * 9 + 9 * 3) / 195)
    expected = f1_score(data["real"], data["m"], labels=CLASSES, average="macro")
    assert model.indicators["f1_macro"].value == pytest.approx(expected)
    assert "Otras respuestas" in text(report, ".matrix")


@pytest.mark.parametrize("data", [TWO, THREE])
def test_drift_reads_only_the_answers_that_were_given(data):
    answered = [k for k, answer in enumerate(data["m"]) if answer is not None]
    without = {name: [cells[k] for k in answered] for name, cells in data.items()}
    waiting = {"real": [*data["real"], None], "m": [*data["m"], None]}
    expected = judged(without).results.models[0].scored
    assert judged(data).results.models[0].scored == expected
    assert judged(waiting).results.models[0].scored == expected
    assert judged(waiting).results.models[0].unanswered == judged(data).results.models[0].unanswered


def test_partitions_count_blanks_as_errors_and_leave_them_out_of_the_psi():
    swapped = table((1, 1, 70), (1, 0, 10), (1, None, 5), (0, 1, 15), (0, 0, 180), (0, None, 40))
    data = {name: TWO[name] + swapped[name] for name in TWO} | {"parte": ["b"] * 300 + ["a"] * 320}
    other, _ = judged(data, partition={"parte": "b"}).results.models[0].partitions
    assert vars(other.confusion) == {"tp": 70, "fn": 15, "fp": 55, "tn": 180}
    assert other.psi.value == pytest.approx(0)


def test_a_change_in_which_invented_answers_are_named_is_no_drift(tmp_path):
    def month(words):
        return table(*((each, each, 50) for each in CLASSES), *(("alta", word, 8) for word in words))

    first, second = month("bcdjk"), month("jkmpq")
    judged(first).save(tmp_path / "first.json")
    (model,) = judged(second, previous_report=tmp_path / "first.json").results.models
    assert model.drift.psi.value == pytest.approx(0)
    data = {name: first[name] + second[name] for name in first} | {"parte": ["a"] * 190 + ["b"] * 190}
    other, _ = judged(data, partition={"parte": "b"}).results.models[0].partitions
    assert other.psi.value == pytest.approx(0)


def test_criteria_count_blanks_against_the_model_and_against_its_inverse():
    assert judged(TWO, criteria="sensibilidad>=0,8").results.verdict == "not_met"
    data = table((1, 0, 85), (1, 1, 5), (1, None, 10), (0, 1, 90), (0, 0, 4), (0, None, 6))
    results = judged(data, cost_fp=1, cost_fn=1, criteria=["sensibilidad>=0,5", "auc>=0,5"]).results
    assert [each.estimate.value for each in results.recommended_criteria] == pytest.approx([0.85, 0.875])
    ordered = judged(
        THREE, order={"real": ["baja", "media", "alta"]}, criteria="kappa_quadratic>=0,5"
    ).results
    assert ordered.criteria[0].estimate.value == ordered.models[0].indicators["kappa_quadratic"].value


def test_a_blank_has_another_fingerprint_than_the_error_that_it_counts_as():
    wrong = table((1, 1, 70), (1, 0, 30), (0, 1, 20), (0, 0, 180))
    assert judged(TWO).results.data.fingerprint != judged(wrong).results.data.fingerprint


def test_counted_and_weighted_rows_give_cases_and_weighted_shares():
    data = {"real": [1, 1, 0, 0], "m": [1, None, 0, None], "n": [30, 10, 50, 10], "w": [1, 3, 1, 0]}
    unanswered = judged(data, count="n", weight="w").results.models[0].unanswered
    assert (unanswered.n, unanswered.positives) == (10, 10)
    assert unanswered.share_answered.value == pytest.approx(80 / 110)


def test_cases_with_no_score_are_counted_for_their_own_model_and_left_out():
    scores = np.linspace(0.01, 0.99, 300)[::-1].copy()
    scores[[0, 1, 80, 150]] = np.nan
    results = informe.evaluate(TWO | {"p": scores}, truth="real", models=["m", "p"]).results
    assert results.data.n == 296
    assert [(m.unanswered.n, m.unanswered.positives) for m in results.models] == [(25, 20), (4, 3)]


def test_a_wholly_blank_column_is_refused():
    with refused() as refusal:
        judged({"real": [1, 0] * 20, "m": [None] * 40})
    assert refusal.value.code == "column_is_empty"
