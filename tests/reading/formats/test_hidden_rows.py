import pandas as pd
import xlsxwriter
from odf.opendocument import load
from odf.table import TableRow

import informe

ROWS = [["real", "m", "zona"], *([k % 2, k / 10, "norte" if k < 4 else "sur"] for k in range(8))]


def test_the_hidden_cases_of_the_sheet_that_is_read_are_counted(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "d.xlsx") as book:
        book.add_worksheet("otra").set_row(3, options={"hidden": True})
        sheet = book.add_worksheet("casos")
        for k, row in enumerate([["Título"], *ROWS]):
            sheet.write_row(k, 0, row)
        for k in (0, 2, 8, 9, 30):  # the title, three cases and an empty row
            sheet.set_row(k, options={"hidden": True})
    data = informe.evaluate(path).results.data
    assert (data.n, data.files[0].hidden_rows) == (8, 3)
    assert informe.evaluate(path, where={"zona": "norte"}).results.data.files[0].hidden_rows == 1


def test_the_hidden_cases_of_an_open_document_are_counted(tmp_path):
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(path := tmp_path / "d.ods", index=False, engine="odf")
    document = load(str(path))
    for row, how in zip(document.getElementsByType(TableRow)[7:], ("collapse", "filter"), strict=True):
        row.setAttribute("visibility", how)
    document.save(str(path))
    assert informe.evaluate(path).results.data.files[0].hidden_rows == 2
