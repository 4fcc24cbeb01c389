"""`aplicar` writes a row for each row given, and reads its values as the report did."""

import csv
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from samples import generated, on_terminal, refused

import informe
from informe.cli import main

CASES = pd.DataFrame(generated())
P, N = "positivo", "negativo"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report_of(data=CASES, **options):
    report = informe.evaluate(data, **{"truth": "real", "models": "m"} | options)
    report.save("informe.json")
    return report


def saved(text, name="datos.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def applied(data, output="salida.csv", separator=","):
    assert main(["aplicar", "informe.json", data, "-o", output]) == 0
    if output.endswith(".xlsx"):
        return [list(row) for row in openpyxl.load_workbook(output).active.values][1:]
    with Path(output).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=separator))[1:]


def decided(report, data, **options):
    return report.decide(data, **options).fillna("").tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c,m\nAna,0.9\nLuis,0.1\nSuma,0.7\n", [P, N, P]),
        ("c,m\nAna,0.9\nLuis,0.1\nSuma,0.5\n", [P, N, P]),
        ("c,m\nAna,0.9\nLuis,0.1\nMedia,0.2\n", [P, N, N]),
        ("c,m\nAna,0.9\nLuis,0.3\nTotal,1.2\n", [P, N, ""]),
        ("c,m\nAna,0.9\nLuis,0.3\nMedia,0.6\n", [P, N, ""]),
        ("c,m\nAna,0.9\nc,m\nLuis,0.3\n", [P, "", N]),
        ("m,c\n0.9,Ana\n0.3,Luis\nFuente: datos de 2026,\n", [P, N, ""]),
        ("c,m\nAna,0.9\n,\nLuis,0.3\n,\n", [P, "", N, ""]),
        ("c,m\nAna,0.9\n\nLuis,0.3\n\n", [P, N]),
        ("m\n0.9\n\n0.1\n", [P, "", N]),
        ("m\n\n0.9\n0.1\n\n", ["", P, N, ""]),
    ],
)
@pytest.mark.slow
def test_each_row_given_is_written_and_only_cases_are_decided(text, expected):
    report = report_of(threshold=0.5)
    rows = applied(saved(text))
    assert [row[-1] for row in rows] == expected
    assert [",".join(row[:-1]) for row in rows if any(row)] == [
        line for line in text.splitlines()[1:] if line.strip(",")
    ]
    assert decided(report, "datos.csv") == [{P: "positive", N: "negative", "": ""}[each] for each in expected]


def test_a_row_of_totals_is_told_once(capsys):
    report_of(threshold=0.5)
    applied(saved("c,real,m\nAna,1,0.9\nLuis,0,0.3\nTotal,1,1.2\n"))
    said = " ".join(capsys.readouterr().out.split())
    assert "La fila 4 no es un caso, sino un total, una nota o un rótulo. Se copia sin decisión." in said
    assert "1 fila sin" not in said


@pytest.fixture
def thousands():
    """A report of whole numbers with a point for the thousands, which only the first row gives away."""
    values = (CASES.m * 3000).astype(int)
    frame = CASES.assign(m=["12,5", *(f"{value:,}".replace(",", ".") for value in values[1:])])
    frame.to_csv("todos.csv", index=False)
    frame[1:].to_csv("resto.csv", index=False)
    return report_of("todos.csv", threshold=1200), np.where(values >= 1200, "positive", "negative").tolist()


def test_no_decision_changes_when_another_row_is_removed(thousands):
    report, expected = thousands
    assert decided(report, "todos.csv")[1:] == decided(report, "resto.csv") == expected[1:]
    assert decided(report, saved('m\n1.967\n"1,967"\n')) == ["positive", "negative"]


def test_rows_that_clearly_have_the_other_mark_are_read_with_it(thousands):
    assert decided(thousands[0], saved("m\n1.967\n1300.5\n20.25\n7.5\n"))[:2] == ["negative", "positive"]


def test_a_lone_cell_with_the_other_mark_is_asked_about(thousands):
    with refused("no encaja con el informe") as refusal:
        thousands[0].decide(saved("m\n1.967\n1300.5\n"))
    assert decided(thousands[0], "datos.csv", **refusal.value.alternatives[0]) == ["negative", "positive"]


@pytest.mark.parametrize("code", ["-1", "m=-1"])
def test_a_score_declared_missing_gets_no_decision(code):
    report = report_of(CASES.assign(m=CASES.m.mask(CASES.index < 9, -1)), missing=[code], threshold=0.5)
    assert decided(report, {"m": [0.9, -1]}) == ["positive", ""]


def test_a_limit_is_decided_only_if_all_its_values_are_alike(capsys):
    report_of(CASES.assign(m=CASES.m * 100), threshold=30)
    assert [row[-1] for row in applied(saved("m\n<5\n<40\n>200\n>20\n35\n"))] == [N, "", P, "", P]
    assert "2 filas sin decisión, por traer" in capsys.readouterr().out


@pytest.mark.parametrize("data", [".", {"m": [-1, -1, *np.linspace(0.1, 0.9, 30)]}])
def test_no_choice_is_offered_that_cannot_be_followed(data):
    with refused() as refusal:
        report_of().decide(data)
    assert refusal.value.alternatives == []
    assert "--" not in on_terminal(refusal.value)


def test_a_question_is_settled_in_the_report():
    saved('c,m\n"a,0.9\nb,0.8\nc,0.7\nd",0.6\ne,0.1\n')
    with refused("genere de nuevo el informe con --confirmar cell_may_hold_rows"):
        report_of().decide("datos.csv")
    assert len(report_of(confirmed=["cell_may_hold_rows"]).decide("datos.csv")) == 2


def test_a_blank_label_has_no_decision_and_costs_what_the_report_charged():
    labels = np.where(CASES.index % 40, np.where(CASES.m > 0.3, "1", "0"), "")
    (frame := CASES.assign(m=labels)).to_csv("datos.csv", index=False)
    report = report_of("datos.csv", cost_fp=2, cost_fn=5)
    rows = applied("datos.csv")
    assert {tuple(row[2:]) for row in rows[::40]} == {
        ("", "falso positivo", "2"),
        ("", "falso negativo", "5"),
    }
    total = sum(float(row[-1]) for row in rows)
    assert total / len(frame) == pytest.approx(report.results.recommendation.cost_per_case)


def test_blank_and_invented_answers_cost_the_dearest_error_of_their_class():
    real = ["a", "b", "c"] * 100
    frame = pd.DataFrame({"real": real, "m": ["", "", *(f"otra {k}" for k in range(20)), *real[22:]]})
    costs = {"a": {"a": 0, "b": 1, "c": 4}, "b": {"a": 2, "b": 0, "c": 3}, "c": {"a": 9, "b": 1, "c": 0}}
    report_of(frame, cost_matrix=costs)
    assert applied(saved("real,m\na,\nc,nueva\nb,a\n")) == [
        ["a", "", "", "error", "4"],
        ["c", "nueva", "nueva", "error", "9"],
        ["b", "a", "a", "error", "2"],
    ]


def test_decimals_are_numbers_in_a_workbook_and_codes_are_text():
    report_of(threshold=0.5)
    saved("cp;codigo;importe;m\n08001;1,1;12,50;0,9\n28001;1,10;3;0,1\n")
    assert applied("datos.csv", "salida.xlsx") == [
        ["08001", "1,1", 12.5, 0.9, P],
        ["28001", "1,10", 3, 0.1, N],
    ]
    pd.DataFrame({"importe": [Decimal("12.50")], "m": [0.9]}).to_parquet("datos.parquet")
    assert applied("datos.parquet", "salida.xlsx") == [[12.5, 0.9, P]]


def test_a_workbook_keeps_its_numbers_and_the_zeros_that_it_shows():
    report_of(threshold=0.5)
    with xlsxwriter.Workbook("datos.xlsx") as book:
        sheet = book.add_worksheet()
        for k, row in enumerate([["cp", "id", "n", "x", "m"], [8001, "007", 3, 1.234, 0.9]]):
            sheet.write_row(k, 0, row)
        sheet.write(1, 0, 8001, book.add_format({"num_format": "00000"}))
    assert applied("datos.xlsx", "salida.xlsx") == [["08001", "007", 3, 1.234, 0.9, P]]
    assert applied("datos.xlsx") == [["08001", "007", "3", "1.234", "0.9", P]]


def test_the_missing_codes_of_spss_are_written_and_not_decided():
    report_of(threshold=0.5)
    frame = pd.DataFrame({"cp": [8001.0, 28001], "edad": [99.0, 30], "m": [0.9, 9]})
    missing = {"edad": [99], "m": [9]}
    pyreadstat.write_sav(frame, "datos.sav", missing_ranges=missing, variable_format={"cp": "N5"})
    assert applied("datos.sav") == [["08001", "99", "0.9", P], ["28001", "30", "9", ""]]


def test_new_labels_take_the_reports_aliases_and_missing_values():
    words = CASES.real.map({0: "no", 1: "sí"})
    report_of({"real": words, "m": words.mask(words.index < 5, "Sii")}, aliases={"Sii": "sí"}, missing="duda")
    assert [row[2:] for row in applied(saved("real,m\nSii,Sii\nduda,«no».\nno,duda\n"))] == [
        [P, "verdadero positivo"],
        [N, ""],
        ["", "falso positivo"],
    ]


def test_exact_labels_stay_apart():
    letters = ["a", "A", "b"] * 50
    report = report_of({"real": letters, "m": letters}, exact_labels=True)
    assert decided(report, {"m": ["A", "a"]}) == ["A", "a"]
    assert applied(saved("real,m\na,A\nA,A\n")) == [["a", "A", "A", "error"], ["A", "A", "A", "acierto"]]


def test_a_model_from_a_long_table_needs_a_column_of_its_own():
    long = pd.concat([CASES.assign(modelo="arbol"), CASES.assign(modelo="lineal", m=CASES.m**2)])
    report = report_of(long, model_column="modelo", threshold=0.5)
    with refused("--columna-modelo, y en los datos no hay una columna «arbol»"):
        report.decide(long)
    assert decided(report, {"arbol": [0.6, 0.4]}) == ["positive", "negative"]
