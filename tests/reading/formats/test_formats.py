"""What each format means by its own rules, and the files that are refused for what they are."""

import json

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from samples import refused

import informe

FRAME = pd.DataFrame({"real": [0, 1, 0, 1, 1, 0], "modelo": [0.2, 0.7, 0.7, 0.9, 0.4, 0.1]})
AT_0_7 = {"tp": 2, "fp": 1, "fn": 1, "tn": 2}
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]


def confusion(data, **options):
    (model,) = informe.evaluate(data, **options).results.models
    return vars(model.confusion)


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for span in merged:
        book.active.merge_cells(span)
    book.save(path)
    return path


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("index", [[5, 3, 8, 1, 0, 9], list("abcdef")])
def test_json_in_each_way_that_pandas_writes_it(orient, index, tmp_path):
    FRAME.set_axis(index).to_json(tmp_path / "d.json", orient=orient, indent=1)
    assert confusion(tmp_path / "d.json", models="modelo", threshold=0.7) == AT_0_7


def test_json_columns_are_paired_by_their_keys_and_dates_may_be_milliseconds(tmp_path):
    days = {k: 1769903999000 + 1000 * (k % 2) for k in range(6)}  # January 2026 ends between the two
    columns = {"real": FRAME.real.to_dict(), "modelo": FRAME.modelo[::-1].to_dict(), "día": days}
    (tmp_path / "d.json").write_text(json.dumps(columns))
    (model,) = informe.evaluate(tmp_path / "d.json", date="día", threshold=0.7, min_cell=1).results.models
    assert vars(model.confusion) == AT_0_7
    assert [(each.name, each.n) for each in model.periods] == [("2026-01", 3), ("2026-02", 3)]


def test_a_stata_float_of_0_7_reaches_the_threshold_0_7(tmp_path):
    FRAME.astype("float32").to_stata(tmp_path / "d.dta", write_index=False)
    assert confusion(tmp_path / "d.dta", threshold=0.7) == AT_0_7


def test_a_column_that_comes_twice_alike_is_one(tmp_path):
    twice = pd.concat([FRAME, FRAME], axis=1)
    twice.to_csv(tmp_path / "d.csv", index=False)
    assert confusion(twice, threshold=0.7) == confusion(tmp_path / "d.csv", threshold=0.7) == AT_0_7


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("a.jpg,1,1\nb.jpg,0,1\nc.jpg,1,0\n", {}, "primera fila"),
        ("1;0,9\n0;0,2\n1;0,7\n", {"truth": "1", "models": "0,9"}, "primera fila"),
        ("gato,gato\npato,gato\ngato,pato\n", {}, "primera fila"),
        ("% Sintético\n\n@RELATION d\n@attribute real {0,1}\n@data\n0\n", {}, "ARFF"),
        (
            "=== Predictions ===\n\n inst#  actual  predicted error prediction\n 1  1:a  1:a   0.9\n",
            {},
            "Weka",
        ),
    ],
)
def test_text_that_is_no_table_with_names_is_refused_by_its_cause(content, options, cause, tmp_path):
    (tmp_path / "d").write_text(content, encoding="utf-8")
    with refused(cause):
        informe.evaluate(tmp_path / "d", **options)


def test_columns_may_be_named_by_their_numbers(tmp_path):
    (tmp_path / "d.csv").write_text("0,1\n0,0\n1,1\n1,0\n")
    assert confusion(tmp_path / "d.csv", truth="0", models="1") == {"tp": 1, "fp": 0, "fn": 1, "tn": 1}


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_if_asked_for(state, tmp_path):
    path = workbook(tmp_path / "d.xlsx", ROWS)
    book = openpyxl.load_workbook(path)
    old = book.copy_worksheet(book.active)
    old.title, old.sheet_state = "Antigua", state
    old.append([1, 0.8])
    book.save(path)
    assert confusion(path, threshold=0.7) == AT_0_7
    assert confusion(path, threshold=0.7, sheet="Antigua") == AT_0_7 | {"tp": 3}
    book.active.delete_rows(1, 7)
    book.save(path)
    with refused(r"oculta.*\n.*--hoja Antigua") as refusal:
        informe.evaluate(path)
    assert refusal.value.alternatives == [{"sheet": "Antigua"}]


def test_a_merged_cell_holds_for_its_range_but_a_title_or_a_note_stays_one(tmp_path):
    zones = ["zona", "Norte", None, "Sur", None, None, None]
    rows = [
        ["Validación"],
        *([*row, zone] for row, zone in zip(ROWS, zones, strict=True)),
        ["Fuente: propia"],
    ]
    path = workbook(tmp_path / "d.xlsx", rows, ["A1:C1", "C3:C4", "C5:C8", "A9:C10"])
    results = informe.evaluate(path, groups="zona", min_cell=1).results
    assert {each.name: each.n for each in results.models[0].groups} == {"Norte": 2, "Sur": 4}
    assert (results.data.files[0].header_row, results.data.files[0].other_rows) == (2, (9,))


@pytest.mark.parametrize("stored", ["nothing", "zeros"])
def test_formulas_never_calculated_are_refused_only_where_they_are_used(stored, tmp_path):
    rows, path = [[*ROWS[0], "pred"], *([*row, "=B2/2"] for row in ROWS[1:])], tmp_path / "d.xlsx"
    if stored == "nothing":
        workbook(path, rows)
    else:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for k, row in enumerate(rows):
                sheet.write_row(k, 0, row)
    with refused("«pred» tiene fórmulas que nunca se han calculado"):
        informe.evaluate(path, models="pred")
    assert confusion(path, models="modelo", threshold=0.7) == AT_0_7


def test_typed_zeros_are_data(tmp_path):
    path = workbook(tmp_path / "d.xlsx", [["real", "pred"], [0, 0], [1, 0], ["Total", "=SUM(B2:B3)"]])
    assert confusion(path, models="pred") == {"tp": 0, "fp": 0, "fn": 1, "tn": 1}


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    frame = pd.DataFrame({"real": [1, 2, 1, 2, 2, 1], "pred": [1, 2, 2, 2, 1, 1], "zona": [1, 1, 1, 1, 2, 2]})
    words = {"real": {1: "Sano", 2: "Enfermo"}, "zona": {1: "Norte", 2: "Sur"}}
    getattr(pyreadstat, f"write_{request.param}")(frame, tmp_path / "d", variable_value_labels=words)
    return tmp_path / "d"


@pytest.mark.parametrize("positive", ["2", "Enfermo"])
@pytest.mark.parametrize("zone", ["1", "norte"])
def test_a_value_may_be_named_by_its_code_or_by_its_label(labelled, positive, zone):
    results = informe.evaluate(labelled, models="pred", positive=positive, where=f"zona={zone}").results
    assert results.data.positive == positive
    assert vars(results.models[0].confusion) == {"tp": 2, "fp": 1, "fn": 0, "tn": 1}


@pytest.mark.parametrize(("no", "yes"), [("1", "2"), ("Sano", "Enfermo")])
def test_a_cost_matrix_may_use_codes_or_labels(labelled, no, yes):
    matrix = {no: {no: 0, yes: 1}, yes: {no: 5, yes: 0}}
    by_matrix = informe.evaluate(labelled, models="pred", positive=yes, cost_matrix=matrix)
    by_cells = informe.evaluate(labelled, models="pred", positive="2", cost_fp=1, cost_fn=5)
    assert by_matrix.results.models == by_cells.results.models
