import pandas as pd
import pytest
from samples import refused

import informe

CELLS = {"tp": 31, "fp": 7, "fn": 12, "tn": 50}
BARE = ",no,sí\nno,50,7\nsí,12,31\n"


def cells(report):
    return {key: getattr(report.results.models[0].confusion, key) for key in CELLS}


def cases():
    return {"real": ["sí", "no", "sí", "no"], "m": ["sí", "sí", "no", "no"], "n": list(CELLS.values())}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("real" + BARE, "truth"),
        ("real\\predicho" + BARE, "truth"),
        ("Predicción;no;sí\nno;50;12\nsí;7;31\n", "prediction"),
        (",sí,no\nPredicted no,12,50\nPredicted sí,31,7\n", "prediction"),
        (",no (pred),sí (pred)\nno,50,7\nsí,12,31\n", "truth"),
        ("real,no,sí,All\nno,50,7,57\nsí,12,31,43\nAll,62,38,100\n", "truth"),
        ("real,no,sí,Total\nno,50,7,57\nsí,12,31,43\nTotal,62,38,100\n", "truth"),
        ("actual,0,1\n0,50,7\n1,12,31\n", "truth"),
    ],
)
@pytest.mark.slow
def test_the_headings_tell_which_way_round_a_matrix_is(saved, text, rows):
    report = informe.evaluate(saved(text))
    assert cells(report) == CELLS
    assert report.results.data.shape.matrix_rows == rows
    counted = informe.evaluate(cases(), models="m", count="n")
    assert report.results.data.fingerprint == counted.results.data.fingerprint


@pytest.mark.parametrize("corner", ["", "real/predicho"])
def test_a_matrix_that_does_not_say_what_its_rows_are_is_read_as_the_user_says(saved, remedies, corner):
    path = saved(corner + BARE)
    by_truth, by_prediction = remedies(path)
    assert cells(informe.evaluate(path, **by_truth)) == CELLS
    assert cells(informe.evaluate(path, **by_prediction)) == CELLS | {"fp": 12, "fn": 7}


def test_a_matrix_saved_without_its_index_has_the_classes_of_its_columns():
    assert cells(informe.evaluate(pd.DataFrame([[50, 7], [12, 31]]), matrix_rows="real")) == CELLS


def test_a_class_that_is_never_predicted_needs_no_column_and_one_called_all_is_no_total(saved):
    report = informe.evaluate(saved("real,AML,ALL\nCML,1,2\nAML,9,\nALL,3,8\n"))
    assert report.results.models[0].matrix["ALL"] == {"ALL": 8, "AML": 3, "CML": 0}
    assert report.results.data.n == 23


def test_stacked_matrices_add_up(saved):
    paths = [saved("real" + BARE), saved("real,no,sí\nno,1,2\nsí,3,4\n", "otra.csv")]
    assert cells(informe.evaluate(paths)) == {"tp": 35, "fp": 9, "fn": 15, "tn": 51}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("real,no,sí\nno,0.88,0.12\nsí,0.28,0.72\n", {}, "sin normalizar"),
        ("real,no,sí\nno,88%,12%\nsí,28%,72%\n", {}, "sin normalizar"),
        ("real,no,sí,Total\nno,50,7,58\nsí,12,31,43\n", {}, "no es la suma"),
        ("real" + BARE, {"groups": "zona"}, "Quite --grupo"),
        ("real" + BARE, {"where": "real=no"}, "Quite --filtro"),
        ("real,a,b\n1,1,0\n1,0,1\n0,0,0\n", {"matrix_rows": "real"}, "quite --filas-matriz"),
    ],
)
def test_what_a_matrix_cannot_give_is_refused_by_its_cause(saved, text, options, cause):
    with refused(cause):
        informe.evaluate(saved(text), **options)


def test_the_report_of_a_matrix_verifies_and_can_be_audited(saved, tmp_path):
    path, stored = saved(BARE), tmp_path / "informe.json"
    informe.evaluate(path, matrix_rows="real", names={"predicción": "Bosque"}).save(stored)
    assert informe.verify(stored, path).holds
    audit = informe.evaluate(saved("real,no,sí\nno,40,9\nsí,15,20\n", "otra.csv"), previous_report=stored)
    assert audit.results.models[0].drift.changes["fnr"].now.value == pytest.approx(15 / 35)


def test_one_case_of_each_class_is_no_matrix_once_its_probabilities_are_named(saved, remedies):
    path = saved("real,a,b,c\na,1,0,0\nb,0,0.9,0.1\nc,0,0.7,0.3\n")
    (remedy,) = remedies(path)
    assert informe.evaluate(path, **remedy).results.models[0].indicators["accuracy"].value == 2 / 3
