"""A file is shown, and its reading told, before any report is made."""

import openpyxl
import pytest

import informe
from informe.guidance.interpretation import ModelRead, interpret
from informe.guidance.preview import preview

ROWS = [[k, "<0,01" if k % 4 == 1 else k / 8, ("sí", "no", "no")[k % 3]] for k in range(2, 42)]


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_shown_though_the_report_would_ask_for_its_sheet(tmp_path):
    path = workbook(
        tmp_path / "d.xlsx",
        Enero=[["Estudio"], [], ["nhc", "prueba", "infarto"], *ROWS],
        Febrero=[["a", "b"], [True, 1], [1, 0]],
    )
    with pytest.raises(informe.InputError, match="varias hojas"):
        interpret(path, {})
    shown = preview(path, {"sheet": "Marzo", "decimal": "ninguno"})
    assert (shown.sheet, shown.sheets, shown.size) == ("Enero", ("Enero", "Febrero"), 40)
    assert (shown.row_numbers[0], shown.rows[0]) == (4, ("2", "0,25", "no"))
    assert (shown.values["infarto"], shown.numeric) == (("no", "sí"), ("nhc",))
    assert preview(path, {"sheet": "Febrero"}).rows == (("True", "1"), ("1", "0"))


def test_a_file_with_no_header_is_shown_and_a_picture_is_not(tmp_path):
    (path := tmp_path / "d.csv").write_text("sí,0.25\nno,0.5\nsí,0.75\n")
    assert preview(path, {}).header == ("sí", "0.25")
    path.write_bytes(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
    with pytest.raises(informe.InputError, match="no es una tabla"):
        preview(path, {})


def test_a_remembered_workbook_follows_its_header_and_its_bytes(tmp_path):
    path = workbook(tmp_path / "d.xlsx", Hoja=[["x", "y", "z"], ["nhc", "prueba", "infarto"], *ROWS])
    assert preview(path, {"truth": "z"}).header == ("x", "y", "z")
    assert preview(path, {"truth": "infarto"}).header == ("nhc", "prueba", "infarto")
    workbook(path, Hoja=[["x", "y", "z"], ["nhc", "prueba", "infarto"], *ROWS[:5]])
    assert preview(path, {"truth": "infarto"}).size == 5


def test_what_was_understood_accounts_for_every_row_and_value(tmp_path):
    odd = [[50, 1.5, "pendiente"], [51, 2.5, "pendiente"], [52, "hemolizado", "no"], [53, 3.5, "SÍ"]]
    path = workbook(tmp_path / "d.xlsx", Hoja=[["Estudio"], ["nhc", "prueba", "infarto"], *ROWS, *odd])
    options = {"truth": "infarto", "models": ["prueba"], "missing": ["pendiente", "prueba=hemolizado"]}
    understood = interpret(path, options)
    assert (understood.cases, understood.positive, understood.classes) == (41, "sí", {"no": 27, "sí": 14})
    assert understood.models == (
        ModelRead("prueba", "un valor: cuanto más alto, más apunta a «sí»", "prueba", has_direction=True),
    )
    assert understood.account == (
        "Los nombres de las columnas están en la fila 2.",
        "«SÍ» se ha leído como «sí».",
        "«pendiente» cuenta como una celda vacía.",
        "En «prueba», «hemolizado» cuenta como una celda vacía.",
        "En «prueba», un valor como «<0,01» cuenta como si estuviera justo por debajo de ese límite.",
        "Quedan fuera 2 filas: sin resultado real.",
        "Queda fuera 1 fila: sin predicción de «prueba».",
    )
