import openpyxl
import pytest
from kinds import report_of
from samples import IRIS_COSTS, class_probabilities, generated, sample

import informe
from informe.report.sheets import sheets


def sheet_rows(report, tmp_path):
    report.save(tmp_path / "r.xlsx")
    return {sheet.title: list(sheet.rows) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")}


@pytest.mark.slow
def test_the_workbook_holds_real_formatted_numbers(tmp_path):
    report = sample("fraud", groups="region", date="fecha", prevalence=0.01, capacity=0.1, threshold=0.5)
    sheets = sheet_rows(report, tmp_path)
    assert {
        "Recomendación",
        "Límites",
        "Deciles",
        "Comparaciones",
        "Calibración",
        "Grupos",
        "Periodos",
    } < set(sheets)
    first = {head.value: cell for head, cell in zip(*sheets["Indicadores"][:2], strict=True)}
    sensitivity = report.results.models[0].indicators["sensitivity"]
    assert first["Sensibilidad: límite inferior"].value == pytest.approx(sensitivity.low, rel=1e-15)
    assert first["Sensibilidad"].number_format == "0.0%"


def test_users_text_is_never_a_formula(tmp_path):
    data = generated(**{"=1+1": 1}) | {"g": ["=SUM(A1)", "http://a.example"] * 200}
    cells = [
        c
        for rows in sheet_rows(informe.evaluate(data, groups="g"), tmp_path).values()
        for row in rows
        for c in row
    ]
    assert {"=1+1", "=SUM(A1)"} < {cell.value for cell in cells}
    assert [cell for cell in cells if cell.data_type == "f" or cell.hyperlink] == []


def test_many_classes_have_a_workbook_too(tmp_path):
    assert (
        len(sheet_rows(informe.evaluate(class_probabilities(3), groups="g"), tmp_path)["Matrices"])
        == 1 + 2 * 9
    )
    assert len(sheet_rows(sample("iris", cost_matrix=IRIS_COSTS), tmp_path)["Matriz de costes"]) == 1 + 9


def test_a_threshold_on_ordered_labels_has_its_label_beside_it():
    data = {"real": [0, 0, 1, 0, 1, 1], "m": ["bajo", "medio", "alto"] * 2}
    report = informe.evaluate(data, models="m", order={"m": ["bajo", "medio", "alto"]}, threshold="medio")
    row = sheets(report.results)["models"][0]
    assert (row["threshold"], row["level"]) == (2, "medio")


def test_an_audits_changes_are_listed_from_the_one_that_leads_page_one(tmp_path):
    report = report_of("audit")
    heads, first, *_ = sheet_rows(report, tmp_path)["Cambios detectados"]
    row = {head.value: cell.value for head, cell in zip(heads, first, strict=True)}
    assert (row["Modelo"], row["Medida"], row["Es una alarma"]) == ("m", "AUC", "sí")
    assert row["Ahora"] == pytest.approx(report.results.models[0].auc.value)
    assert row["Frente al informe"] == report.results.history[-1].report_id


@pytest.mark.slow
def test_the_workbook_has_every_class_and_cell_that_the_pages_leave_out(tmp_path):
    found = sheet_rows(report_of("a hundred classes"), tmp_path)
    assert [len(found[name]) - 1 for name in ("Datos", "Clases", "Matriz de costes")] == [100, 102, 10_000]
    heads, *cells = ([cell.value for cell in row] for row in found["Matrices"])
    assert (len(cells), sum(row[heads.index("Casos")] for row in cells)) == (10_000, 3000)
