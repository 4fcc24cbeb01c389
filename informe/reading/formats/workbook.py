"""Tables from Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from informe.errors import Choice, InputError
from informe.files.disk import opened_file
from informe.maxima import MOST_BYTES, MOST_WORKBOOK_BYTES
from informe.messages import Message
from informe.reading.formats.hidden_rows import hidden_in_excel, hidden_in_open_document
from informe.reading.formats.layout import (
    HEADER_SEARCH_ROWS,
    Hints,
    header_position,
    keep_cases,
    table_from_rows,
)
from informe.reading.table import Table, empty_column, normalised_name
from informe.settings.notation import AMBIGUOUS_NUMBER

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_AMBIGUOUS = re.compile(AMBIGUOUS_NUMBER)
_OPEN_DOCUMENT = "content.xml"
_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<attributes>[^<>]*)>'
    rb"<f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v>(?P<result>[^<]*)</v>)?"
)
Span = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cells
_IS_REMEMBERING = ContextVar("is_remembering_workbooks", default=False)


@dataclass
class _ParsedSheet:
    """A sheet's table, with the first rows, among which other hints might find another header."""

    head: list[list[str]]
    table: Table
    with_markup: Table | None = None  # read only once the sheet has been chosen


@contextmanager
def remembering_workbooks() -> Iterator[None]:
    """Keep the last workbook that the block parses, for a later block that reads the same bytes again."""
    token = _IS_REMEMBERING.set(True)
    try:
        yield
    finally:
        _IS_REMEMBERING.reset(token)


@lru_cache(maxsize=1)
def _remembered_sheets(raw: bytes, is_all_as_written: bool) -> dict[str, _ParsedSheet]:
    """Return the sheets that have been parsed of these bytes, by title. The caller adds to them."""
    return {}


def read_workbook(raw: bytes, name: str, hints: Hints) -> Table:
    """Read the sheet that was asked for or, by default, the visible one that holds the data."""
    sheet = hints.sheet
    if len(raw) > MOST_WORKBOOK_BYTES:
        raise InputError("workbook_too_large", name=name, megabytes=MOST_WORKBOOK_BYTES >> 20)
    parsed = _remembered_sheets(raw, hints.is_all_as_written) if _IS_REMEMBERING.get() else {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            visible, hidden = _visible_and_hidden(book)
            if sheet is None and hints.usual_sheet in visible + hidden:
                sheet = hints.usual_sheet
            asked = visible if sheet is None else [_find_sheet(sheet, visible + hidden, name)]
            for title in asked:
                if not _has_same_header(parsed.get(title), hints) and (new := _parse(book, title, hints)):
                    parsed[title] = new
    except CalamineError:
        raise InputError("unreadable_workbook", name=name) from None
    tables = [parsed[title].table for title in asked if title in parsed]
    if sheet is None and hidden and not any(len(table.rows) for table in tables):
        raise InputError("only_hidden_sheets", _sheet_choices(hidden), name=name)
    chosen = parsed[str(_choose_sheet(tables, name, hints.names).sheet)]
    chosen.with_markup = chosen.with_markup or _with_markup_read(chosen.table, raw)
    return chosen.with_markup


def _has_same_header(sheet: _ParsedSheet | None, hints: Hints) -> bool:
    """Tell whether a sheet was already parsed with the header that these hints find."""
    return sheet is not None and sheet.table.header_row == header_position(sheet.head, hints.names) + 1


def sheet_titles(path: Path) -> list[str]:
    """List the visible sheets of a workbook."""
    with opened_file(path) as file, CalamineWorkbook.from_filelike(file) as book:
        return _visible_and_hidden(book)[0]


def _visible_and_hidden(book: CalamineWorkbook) -> tuple[list[str], list[str]]:
    """Return the titles of the visible sheets of cells, and those of the hidden ones."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    return visible, [each.name for each in sheets if each.name not in visible]


def _find_sheet(typed: str, titles: Sequence[str], name: str) -> str:
    for title in titles:
        if normalised_name(title) == normalised_name(typed):
            return title
    raise InputError("unknown_sheet", _sheet_choices(titles), name=name, sheet=typed, sheets=titles)


def _choose_sheet(tables: Sequence[Table], name: str, likely_names: Collection[str]) -> Table:
    """Return the sheet that has rows and most of the likely names. Refuse a tie."""
    if not tables:
        raise InputError("empty_sheet", name=name)

    # A sheet with no rows comes last, whatever its names.
    hits = [sum(map(bool, map(table.matches, likely_names))) if len(table.rows) else -1 for table in tables]
    likely = [table for table, count in zip(tables, hits, strict=True) if count == max(hits)]
    if len(likely) > 1:
        raise InputError("several_sheets", _sheet_choices(table.sheet for table in likely), name=name)
    return likely[0]


def _sheet_choices(titles: Iterable[str | None]) -> list[Choice]:
    return [Choice({"sheet": title}, Message("data_are_in_sheet", sheet=title)) for title in titles]


def _parse(book: CalamineWorkbook, title: str, hints: Hints) -> _ParsedSheet | None:
    """Find the header of a sheet, fill its merged cells and keep its cases as text. None if it is empty."""
    worksheet, merged = _open_sheet(book, title)
    columns = map(_column_texts, zip(*worksheet.to_python(skip_empty_area=False), strict=True))
    if not (texts := list(map(list, zip(*columns, strict=True)))):
        return None
    head = [row.copy() for row in texts[:HEADER_SEARCH_ROWS]]
    at = header_position(head, hints.names)
    for span in merged:  # only now, or a merged title would look as full as a header
        _fill_merged(texts, span, at)
    table = keep_cases(table_from_rows(texts[at], texts[at + 1 :], at + 1), hints)
    return _ParsedSheet(head, replace(table, sheet=title))


def _column_texts(cells: Sequence[object]) -> list[str]:
    """Write a column's cells as text. True numbers must not seem to settle the decimal mark of typed ones."""
    if bool in set(map(type, cells)):  # as a key, True is the same as 1
        cells = [str(cell) if isinstance(cell, bool) else cell for cell in cells]
    distinct = set(cells)  # each is written once, since most columns repeat their values
    has_doubts = any(isinstance(cell, str) and _AMBIGUOUS.fullmatch(cell.strip()) for cell in distinct)
    texts = {
        cell: _number_text(cell, has_doubts) if isinstance(cell, float) else str(cell) for cell in distinct
    }
    return list(map(texts.__getitem__, cells))


def _fill_merged(texts: list[list[str]], span: Span, header: int) -> None:
    """Copy a merged cell's value, which is stored in its first corner alone, to the rest of its span."""
    (top, left), (bottom, right) = span
    rows = texts[top : bottom + 1]
    if not rows or left >= len(rows[0]) or bottom < header:
        return
    value = rows[0][left]
    if top <= header:
        texts[header][left] = value  # a name over several rows; it is no value for those below
    elif any(any(row[:left]) or any(row[right + 1 :]) for row in rows):  # alone in its rows, it is a note
        for row in rows:
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _number_text(number: float, without_mark: bool) -> str:
    """Write a number so that it reads only one way: 1.234 as 1.2340 or, without a mark, as 1234e-3."""
    if number.is_integer():
        return str(int(number))
    text = repr(number)
    if without_mark:
        sign, digits, exponent = Decimal(text).as_tuple()
        return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    return f"{text}0" if _AMBIGUOUS.fullmatch(text) else text


def _open_sheet(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Sequence[Span]]:
    """Return a sheet and its merged cells. The library cannot find those of an OpenDocument file."""
    try:
        worksheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), ()
    return worksheet, worksheet.merged_cell_ranges or ()


def _with_markup_read(table: Table, raw: bytes) -> Table:
    """Add what only the XML of an .xlsx or .ods file tells: hidden rows and uncalculated formulas."""
    if not len(table.rows) or not is_zipfile(io.BytesIO(raw)):
        return table
    hidden: set[int] = set()
    with ZipFile(io.BytesIO(raw)) as archive:
        if {_BOOK, _LINKS} <= set(archive.namelist()):
            book = ElementTree.fromstring(archive.read(_BOOK))
            cells = sheet_xml(archive, table.sheet)
            table = _blank_uncalculated(table, book, cells)
            hidden.update(hidden_in_excel(cells))
        elif _OPEN_DOCUMENT in archive.namelist():
            with archive.open(_OPEN_DOCUMENT) as content:
                hidden.update(hidden_in_open_document(content, table.sheet, int(table.rows[-1])))
    return replace(table, hidden_rows=tuple(row for row in table.rows.tolist() if row in hidden))


def _blank_uncalculated(table: Table, book: ElementTree.Element, sheet: bytes) -> Table:
    """Empty and mark the columns of uncalculated formulas, whose zeros are not data."""
    positions, empty = _uncalculated_columns(table, book, sheet), empty_column(len(table.rows))
    columns = tuple(empty if k in positions else cells for k, cells in enumerate(table.columns))
    return replace(table, columns=columns, uncalculated=frozenset(table.header[k] for k in positions))


def _uncalculated_columns(table: Table, book: ElementTree.Element, sheet: bytes) -> list[int]:
    """Find the columns that hold only zeros or empty cells because their formulas were never calculated.

    Libraries that write workbooks store no result, or a 0 and a request to calculate everything on opening
    (`fullCalcOnLoad`, ECMA-376, 18.2.2).
    """
    only_zeros = [pc.all(pc.equal(cells, "0"), min_count=0).as_py() for cells in table.columns]
    blank = [k for k, name in enumerate(table.header) if name and only_zeros[k]]
    if not blank:
        return []
    is_pending = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    rows, letters = set(table.rows.tolist()), set()
    for cell in _FORMULA.finditer(sheet):
        has_result = cell["result"] or b't="str"' in cell["attributes"]  # which may be an empty text
        if int(cell["row"]) in rows and (is_pending or not has_result):
            letters.add(cell["column"])
    return sorted(set(blank).intersection(map(column_index, letters)))


def sheet_xml(archive: ZipFile, title: str | None) -> bytes:
    """Return the XML of the sheet with this title in an .xlsx file."""
    with archive.open(_sheet_path(archive, ElementTree.fromstring(archive.read(_BOOK)), title)) as sheet:
        return sheet.read(MOST_BYTES)


def _sheet_path(archive: ZipFile, book: ElementTree.Element, title: str | None) -> str:
    sheet = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    targets = {
        each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(archive.read(_LINKS))
    }
    return targets[link][1:] if targets[link].startswith("/") else f"xl/{targets[link]}"


def column_index(letters: bytes) -> int:
    """Convert a column's letters to its position: A is 0, and AA is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
