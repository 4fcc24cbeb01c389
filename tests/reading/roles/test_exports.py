"""Columns as other tools export them, and the roles that they are given."""

import numpy as np
import pytest
from samples import codes, generated, text
from sklearn.metrics import roc_auc_score

import informe

DATA = generated(200)
P, IS_YES = DATA["m"], DATA["real"] == 1
AUC = pytest.approx(roc_auc_score(IS_YES, P))


def words(flags, no="al día", yes="en mora"):
    return np.where(flags, yes, no)


def models(report):
    return {model.name: model.kind for model in report.results.models}


@pytest.mark.parametrize(
    ("no", "yes", "pattern"),
    [
        ("p_al día", "p_en mora", "p_{clase}"),
        (".pred_al.día", ".pred_en.mora", ".pred_{clase}"),
        ("P (deuda=al día)", "P (deuda=en mora)", "P (deuda={clase})"),
        ("AL_DIA", "EN_MORA", "{clase}"),
    ],
)
@pytest.mark.slow
def test_columns_that_differ_only_in_the_class_are_one_model(no, yes, pattern):
    data = {"real": words(IS_YES), no: 1 - P, yes: P}
    for options in ({}, {"probabilities": pattern}):
        report = informe.evaluate(data, positive="en mora", **options)
        assert (models(report), report.results.models[0].auc.value) == ({pattern: "probability"}, AUC)
        assert codes(report) == {"few_cases"}


def test_two_models_numbered_like_the_classes_stay_two():
    report = informe.evaluate({"real": DATA["real"], "modelo_0": P, "modelo_1": P**2})
    assert list(models(report)) == ["modelo_0", "modelo_1"]


def test_probabilities_that_do_not_sum_are_used_as_they_are_and_noticed():
    report = informe.evaluate({"real": DATA["real"], "p0": (1 - P) / 2, "p1": P})
    assert report.results.models[0].auc.value == AUC
    assert "probabilities_do_not_sum" in codes(report)


def test_the_likeliest_class_is_predicted_and_a_tie_goes_to_the_first():
    data = {
        "real": list("abcc"),
        "p_c": [0, 0.4, 0.5, 0.1],
        "p_b": [0.1, 0.4, 0.2, 0.1],
        "p_a": [0.9, 0.2, 0.2, 0],
    }
    report = informe.evaluate(data | {"p_d": [0, 0, 0.1, 0.8]})
    assert [list(row.values()) for row in report.results.models[0].matrix.values()] == [
        [1, 0, 0, 0],
        [0, 1, 0, 0],
        [0, 0, 1, 1],
    ]


def test_ids_features_and_a_copy_of_the_truth_are_not_models():
    extras = {"fila": np.arange(200), "id_cliente": np.arange(200) * 7, "fuma": np.arange(200) % 2}
    report = informe.evaluate(DATA | extras | {"pred_copia": DATA["real"], "prediccion": P > 0.5})
    assert models(report) == {"m": "probability", "prediccion": "label"}
    assert (
        "«fila», «id_cliente», «fuma» y «pred_copia»"
        in report.results.notices_with_code("columns_ignored")[0].text
    )


def test_a_lone_candidate_is_taken_whatever_its_name():
    assert models(informe.evaluate({"real": IS_YES, "id": np.arange(200) * 3, "nota": P * 10})) == {
        "nota": "score"
    }


@pytest.mark.slow
def test_a_confidence_is_noticed_and_can_be_turned_into_a_probability():
    data = {"real": words(IS_YES), "dice": words(P >= 0.5), "seguro": np.maximum(P, 1 - P)}
    mistaken = informe.evaluate(data, positive="en mora", models="seguro")
    assert "models=['dice'], confidence='seguro'" in text(mistaken, "#data")
    mended = informe.evaluate(data, positive="en mora", models="dice", confidence="seguro")
    assert (models(mended), mended.results.models[0].auc.value) == ({"dice": "probability"}, AUC)


def test_ones_and_zeros_answer_a_truth_of_yes_and_no():
    report = informe.evaluate({"real": words(IS_YES, "no", "sí"), "m": (P >= 0.5).astype(int)})
    assert (models(report), report.results.models[0].confusion.tp) == (
        {"m": "label"},
        (P[IS_YES] >= 0.5).sum(),
    )


def test_the_user_can_correct_a_kind():
    assert models(informe.evaluate(DATA, kinds="m=Puntuación")) == {"m": "score"}
    grades = informe.evaluate({"real": [1, 2, 3, 3], "m": [1, 2, 3, 4]}, kinds={"m": "label"})
    assert grades.results.models[0].indicators["accuracy"].value == 0.75


@pytest.mark.parametrize(
    ("real", "said", "options", "classes"),
    [
        ("None Severe None Severe", "Severe Severe Severe Severe", {"positive": "Severe"}, 2),
        ("NA EU AS EU", "EU EU AS EU", {"positive": "NA"}, 3),
        ("None Mild Severe None Mild", "None Mild Severe Mild None", {}, 3),
        ("NA a b c a", "NA a b c b", {}, 3),
    ],
)
def test_none_is_a_class_only_where_the_data_or_the_user_show_it(real, said, options, classes):
    data = informe.evaluate({"real": real.split(), "m": said.split()}, **options).results.data
    assert (len(data.classes), data.dropped) == (classes, said.startswith("NA"))


def test_a_filter_keeps_any_of_a_columns_values_and_drops_nothing():
    parts = np.array(["ajuste", "Prueba", "externa", "prueba "] * 50)
    report = informe.evaluate(DATA | {"parte": parts}, where=["parte=prueba", "PARTE=prueba"])
    assert (report.results.data.n, report.results.data.filtered_out, report.results.data.dropped) == (
        100,
        100,
        0,
    )
    assert (
        informe.evaluate(DATA | {"parte": parts}, where={"parte": ["prueba", "externa"]}).results.data.n
        == 150
    )


@pytest.mark.slow
def test_the_truth_is_joined_by_id_and_every_mismatch_is_counted(tmp_path):
    (tmp_path / "reales.csv").write_text("ID;Real\n3;1\n1;\n1;0\n9;1\n2;0\n2;0\n4;1\n")
    predictions = {"id": ["001", "002", "003", "004", "005"], "m": [0.1, 0.6, 0.9, 0.4, 0.7]}
    report = informe.evaluate(predictions, id="id", truth_file=tmp_path / "reales.csv")
    data = report.results.data
    assert vars(report.results.models[0].confusion) == {"tp": 1, "fp": 1, "fn": 1, "tn": 1}
    assert (data.dropped, data.join.without_outcome, data.join.without_prediction) == (1, 1, 1)
    assert data.join.repeated_outcomes == 2
    assert tmp_path.name not in report.to_json()
    assert "descartado el 20 %" in text(report, "#summary")


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        ("1,0\n2,1\n1,1", "fila 4: «1» aparece más de una vez"),
        ("x,0\ny,1", "Ningún identificador"),
        ("1.2E+15,0\n2,1", "abreviado"),
    ],
)
def test_a_join_that_cannot_be_trusted_is_refused(outcomes, cause, tmp_path):
    (tmp_path / "reales.csv").write_text(f"id,real\n{outcomes}")
    with pytest.raises(informe.InputError, match=cause):
        informe.evaluate({"id": [1, 2], "m": [0.1, 0.6]}, id="id", truth_file=tmp_path / "reales.csv")


def test_repeated_ids_are_a_doubt():
    results = informe.evaluate(DATA | {"id": np.arange(200) % 197}, id="id").results
    assert (results.data.repeated_ids, results.doubts) == (3, ("duplicate_ids",))
