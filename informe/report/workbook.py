"""The workbook: every table, with numbers as numbers and users' text as text."""

import datetime
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import xlsxwriter

from informe.messages import Message
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.report.sheet_columns import MARKS
from informe.report.sheets import Row, Worded, sheets
from informe.results import Results
from informe.wording.formatting import UNDEFINED
from informe.wording.terms import term, terms

_MOST_UNFILTERED_ROWS = 30  # a longer sheet can be sorted and filtered
_NUMBER_FORMATS = {
    "count": "#,##0",
    "percent": "0.0%",
    "points": "0.0%",
    "decimal": "0.000",
    "significant": "0.00#",
    "p_value": "[<0.0001]0.0E+00;0.0000",
    "cost": "#,##0.00##",
    "as_is": "General",
}


class _SheetColumn(Record):
    title: str
    number_format: str
    values: list[Any]

    @property
    def width(self) -> int:
        texts = [value.text if isinstance(value, Link) else value for value in self.values]
        return min(80, max([15, *(len(text) + 2 for text in texts if isinstance(text, str))]))


class Link(Record):
    """A cell that opens another file."""

    text: str
    address: str  # relative to the workbook, and percent-encoded


def to_xlsx(results: Results) -> bytes:
    """Write all the tables of a report as an .xlsx file, in Spanish."""
    titled = {terms()["sheets"][name]: [*map(_in_words, rows)] for name, rows in sheets(results).items()}
    return workbook(titled, results.provenance.date)


def _in_words(row: Row) -> Row:
    """Put Spanish words in place of a row's codes, and drop the columns that only programs need."""
    cells = ((key, value) for key, value in row.items() if key not in MARKS)
    return {key: value.words if isinstance(value, Worded) else value for key, value in cells}


def workbook(tables: Mapping[str, Sequence[Row]], date: datetime.date) -> bytes:
    """Write an .xlsx file with a sheet for each table, named by the table's key."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime.combine(date, datetime.time())})
        heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
        formats = {name: book.add_format({"num_format": code}) for name, code in _NUMBER_FORMATS.items()}
        for title, rows in tables.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 1)
            columns = list(_columns(rows))
            if len(rows) > _MOST_UNFILTERED_ROWS:
                sheet.autofilter(0, 0, len(rows), len(columns) - 1)
            for k, column in enumerate(columns):
                sheet.write_string(0, k, column.title, heading)
                sheet.set_column(k, k, column.width)
                for row, value in enumerate(column.values, 1):
                    if isinstance(value, str | bool):  # never `write`, which would make =1+1 a formula
                        sheet.write_string(row, k, _as_text(value))
                    elif isinstance(value, Link):
                        sheet.write_url(row, k, f"external:{value.address}", string=value.text)
                    elif value is not None:
                        sheet.write_number(row, k, value, formats[column.number_format])
    return content.getvalue()


def _as_text(value: str | bool) -> str:
    return value if isinstance(value, str) else str(Message("workbook_boolean", value=value))


def _columns(rows: Sequence[Row]) -> Iterator[_SheetColumn]:
    """Yield the columns of a table that are not empty. An estimate takes three: its value and its bounds."""
    for key in dict.fromkeys(key for row in rows for key in row):
        title, number_format = term(key)["name"], term(key).get("written", "as_is")
        values = [row.get(key) for row in rows]
        by_title = {title: values}
        if any(isinstance(value, Estimate) for value in values):
            by_title[title] = [each and (UNDEFINED if each.value is None else each.value) for each in values]
            for end in ("low", "high"):
                by_title[f"{title}: {terms()['bounds'][end]}"] = [getattr(each, end, None) for each in values]
        for heading, cells in by_title.items():
            if any(cell is not None for cell in cells):
                yield _SheetColumn(heading, number_format, cells)
