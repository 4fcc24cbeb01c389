"""The rows and cells of a file as it holds them, for `aplicar` to write out again.

Reading turns a workbook's numbers into text, empties SPSS's missing codes and loses the zeros that a number
format adds. None of that matters to a report, but the user expects their own columns back.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from informe.files.text import decoded
from informe.reading.formats.content import Content
from informe.reading.formats.delimited import Dialect
from informe.reading.formats.workbook import column_index, sheet_xml
from informe.reading.table import Cells, Table

_STYLES = "xl/styles.xml"
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*? s="(\d+)"')
_EXACT = 2**53  # a float holds every whole number under it


def with_originals(table: Table, content: Content) -> Table:
    """Return the table with the columns that reading changed as they were saved, and without empty lines."""
    if table.separator:
        return _without_empty_lines(table, table.separator, content)
    if table.sheet:
        columns = dict(_workbook_columns(table, table.sheet, content.whole()))
    else:
        columns = dict(_spss_columns(content.whole())) if content.start(3) == b"$FL" else {}
    return replace(
        table, originals={name: columns[name] for name in columns if table.header.count(name) == 1}
    )


def _without_empty_lines(table: Table, separator: str, content: Content) -> Table:
    """Drop the lines that lack even the separators. In a file of one column, such a line is a row."""
    if len(table.header) == 1 or not all(cells.null_count for cells in table.columns):
        return table
    records = Dialect(separator, '"').records(decoded(content.whole()))
    empty = [number for number, record in enumerate(records, 1) if record in ([], [""])]
    is_blank = np.logical_and.reduce([cells.is_null().to_numpy() for cells in table.columns])
    return table.keeping(~(is_blank & np.isin(table.rows, empty)))


def _spss_columns(raw: bytes) -> Iterator[tuple[str, Cells]]:
    """Yield the variables that have missing codes, with them, and those of format N, with their zeros."""
    import pyreadstat

    columns, metadata = pyreadstat.read_sav(io.BytesIO(raw), output_format="dict", user_missing=True)
    for name, values in columns.items():
        if padded := re.fullmatch(r"N(\d+)(\.0)?", metadata.original_variable_types[name] or ""):
            yield name, _column([_padded(value, int(padded[1])) for value in values])
        elif name in metadata.missing_ranges:
            yield name, _column(values)


def _workbook_columns(table: Table, sheet: str, raw: bytes) -> Iterator[tuple[str, Cells]]:
    """Yield the columns that hold true numbers. Those shown with leading zeros become text."""
    with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
        rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
    widths, numbers = _padded_cells(raw, sheet), table.rows.tolist()
    for k, name in enumerate(table.header):
        cells = [
            _padded(cell, widths.get((number, k), 0))
            if text and _is_number(cell := rows[number - 1][k])
            else text
            for number, text in zip(numbers, table.columns[k].to_pylist(), strict=True)
        ]
        yield name, _column(cells)


def _padded_cells(raw: bytes, sheet: str) -> dict[tuple[int, int], int]:
    """Return the digits of each cell that has a format such as 00000, by row number and column."""
    if not is_zipfile(io.BytesIO(raw)):
        return {}
    with ZipFile(io.BytesIO(raw)) as archive:
        if _STYLES not in archive.namelist():
            return {}
        styles = ElementTree.fromstring(archive.read(_STYLES))
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("*/{*}numFmt")}
        widths = {
            style: len(code)
            for style, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if re.fullmatch("00+", code := codes.get(each.get("numFmtId"), ""))
        }
        cells = _CELL.findall(sheet_xml(archive, sheet)) if widths else []
    return {
        (int(row), column_index(letters)): widths[int(style)]
        for letters, row, style in cells
        if int(style) in widths
    }


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def _padded(cell: object, digits: int) -> object:
    """Write a whole number as text of this many digits. With no digits, any cell stays as it is."""
    return f"{_plain(cell):0{digits}}" if digits and isinstance(_plain(cell), int) else cell


def _plain(cell: object) -> object:
    """Turn 3.0 into 3, and NaN into an empty cell."""
    if not isinstance(cell, float):
        return cell
    return int(cell) if cell.is_integer() and abs(cell) < _EXACT else None if np.isnan(cell) else cell


def _column(cells: Sequence[object]) -> Cells:
    """Build a column of numbers if it holds nothing else, or else one of text."""
    values = list(map(_plain, cells))
    if any(map(_is_number, values)) and all(value is None or _is_number(value) for value in values):
        return pa.chunked_array([pa.array(values)])
    return pa.chunked_array([[None if value is None else str(value) for value in values]], pa.string())
