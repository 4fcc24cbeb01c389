"""What `informe aplicar` writes and says."""

import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from samples import generated

import informe
from informe.cli import main

TEXTS = ["007", "12345678901234567890", "=1+1", "@SUM(A1)", "-2+A1", "-3,5", "<r>a</r>", "1.10", 'ñ; "x"']


@pytest.fixture(autouse=True)
def stored_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    costs = {"cost_fp": 2.5, "cost_fn": 10}
    informe.evaluate(generated(), truth="real", models="m", threshold=0.2, **costs).save("informe.json")


def write(rows, name="datos.csv", separator=","):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def applied(output="salida.csv", data=("datos.csv",), separator=","):
    assert main(["aplicar", "informe.json", *data, "-o", output]) == 0
    if output.endswith(".xlsx"):
        return list(openpyxl.load_workbook(output).active.iter_rows())
    if output.endswith(".parquet"):
        return pd.read_parquet(output)
    with Path(output).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=separator))


def test_each_row_gets_its_decision_outcome_and_cost(capsys):
    write(
        [["real", "m"], [1, "0,9"], [0, "0,9"], [1, "0,0"], [0, "0,0"], ["", "0,9"], [1, ""]], separator=";"
    )
    assert applied(separator=";") == [
        ["real", "m", "decision", "resultado", "coste"],
        ["1", "0,9", "positivo", "verdadero positivo", "0"],
        ["0", "0,9", "positivo", "falso positivo", "2,5"],
        ["1", "0,0", "negativo", "falso negativo", "10"],
        ["0", "0,0", "negativo", "verdadero negativo", "0"],
        ["", "0,9", "positivo", "", ""],
        ["1", "", "", "", ""],
    ]
    said = capsys.readouterr().out
    assert [
        part for part in ("recomendación", "1 fila sin decisión", "1 fila sin resultado") if part not in said
    ] == []


def test_users_cells_stay_text():
    write([["=id", "m"], *([text, "0.90"] for text in TEXTS)])
    sheet = applied("salida.xlsx")
    assert [(row[0].value, row[0].data_type) for row in sheet] == [(text, "s") for text in ["=id", *TEXTS]]
    assert applied("salida.parquet")["=id"].tolist() == TEXTS


def test_no_cell_of_a_csv_runs_as_a_formula(capsys):
    write([["=id", "m"], *([text, "0.90"] for text in TEXTS)])
    formulas = ["=id", "=1+1", "@SUM(A1)", "-2+A1"]
    assert [row[0] for row in applied()] == [f"'{t}" if t in formulas else t for t in ["=id", *TEXTS]]
    assert "4 celdas" in capsys.readouterr().out


@pytest.mark.parametrize("scores", [["0,9"], ["0,9", "0,01"], ["0.9", "0.01"]])
def test_a_lone_column_is_read_whatever_its_decimal_mark(scores):
    Path("datos.csv").write_text("\n".join(["m", *scores]))
    assert applied("salida.parquet")["decision"].tolist() == ["positivo", "negativo"][: len(scores)]


def test_a_last_row_without_a_score_is_not_taken_for_a_note():
    write([["pedido", "m"], ["A 1", "0.9"], ["A 2", ""]])
    assert applied()[1:] == [["A 1", "0.9", "positivo"], ["A 2", "", ""]]


@pytest.mark.slow
def test_a_large_file_keeps_its_digits():
    rows = [["codigo", "m"], *([f"{k}.10", f"0.{k % 10}000"] for k in range(30_000))]
    write(rows)
    assert [row[:2] for row in applied()] == rows


def test_a_long_whole_number_is_text_in_a_workbook():
    pd.DataFrame({"id": [2**60 + 1], "m": [0.9]}).to_parquet("datos.parquet")
    assert [cell.value for cell in applied("salida.xlsx", ["datos.parquet"])[1]] == [
        str(2**60 + 1),
        0.9,
        "positivo",
    ]


def test_a_column_with_the_name_of_a_new_one_is_kept():
    write([["Decision", "decision_original", "m"], ["a", "b", "0.9"]])
    header = ["Decision_original_2", "decision_original", "m", "decision"]
    assert applied() == [header, ["a", "b", "0.9", "positivo"]]


def test_files_with_other_columns_are_stacked_whole():
    write([["a", "m"], ["x", "0.9"]])
    pd.DataFrame({"m": [0.01], "b": [3]}).to_parquet("otros.parquet")
    assert applied(data=["datos.csv", "otros.parquet"]) == [
        ["a", "m", "b", "decision"],
        ["x", "0.9", "", "positivo"],
        ["", "0.01", "3", "negativo"],
    ]


def test_a_workbook_is_read_at_the_sheet_that_the_report_read():
    with pd.ExcelWriter("datos.xlsx") as book:
        pd.DataFrame(generated(50)).to_excel(book, sheet_name="Ajuste", index=False)
        pd.DataFrame(generated(60)).to_excel(book, sheet_name="Prueba", index=False)
    informe.evaluate("datos.xlsx", models="m", sheet="Prueba").save("informe.json")
    assert len(applied(data=["datos.xlsx"])) == 1 + 60


@pytest.mark.parametrize("output", ["datos.csv", "informe.json", "salida.html"])
def test_no_input_is_overwritten_and_no_other_format_written(output):
    write([["m"], ["0.9"]])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["aplicar", "informe.json", "datos.csv", "-o", output]) == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
