"""Tables from Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from informe.errors import InputError
from informe.maxima import MOST_BYTES, MOST_WORKBOOK_BYTES
from informe.messages import listed, quoted, suggestion
from informe.reading.formats.layout import HEAD, Hints, header_position, table_of, trimmed
from informe.reading.table import Cells, Table, loose
from informe.settings.notation import TWO_WAYS

# MERGED: Formulas that an .xlsx workbook holds without their results.
# MERGED:
# MERGED: Libraries that write workbooks calculate nothing: they store no result, or a 0 and a request that the
# MERGED: spreadsheet program calculate everything on opening (`fullCalcOnLoad`, ECMA-376, 18.2.2).

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<attributes>[^<>]*)>'
    rb"<f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v>(?P<result>[^<]*)</v>)?"
)


def uncalculated_columns(raw: bytes, table: Table) -> list[int]:
    """Those that hold nothing but zeros or empty cells for this reason."""
    blank = [k for k, name in enumerate(table.header) if name and _is_blank(table.columns[k])]
    if not blank or not is_zipfile(io.BytesIO(raw)):
        return []
    with ZipFile(io.BytesIO(raw)) as archive:
        if not {_BOOK, _LINKS} <= set(archive.namelist()):
            return []
        book = ElementTree.fromstring(archive.read(_BOOK))
        with archive.open(_sheet_path(archive, book, table.sheet)) as sheet:
            cells = sheet.read(MOST_BYTES)
    is_pending = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    rows, found = set(table.rows.tolist()), set()
    for cell in _FORMULA.finditer(cells):
        has_result = cell["result"] or b't="str"' in cell["attributes"]  # which may be an empty text
        if int(cell["row"]) in rows and (is_pending or not has_result):
            found.add(cell["column"])
    return sorted(set(blank).intersection(map(_position, found)))


def _is_blank(cells: Cells) -> bool:
    return bool(pc.all(pc.equal(cells, "0"), min_count=0).as_py())


def _sheet_path(archive: ZipFile, book: ElementTree.Element, title: str | None) -> str:
    sheet = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    targets = {
        each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(archive.read(_LINKS))
    }
    return targets[link][1:] if targets[link].startswith("/") else f"xl/{targets[link]}"


def _position(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


Span = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cells


def read_workbook(raw: bytes, name: str, hints: Hints) -> Table:
    sheet = hints.sheet
    if len(raw) > MOST_WORKBOOK_BYTES:
        raise InputError(
            f"{quoted(name)} ocupa más de {MOST_WORKBOOK_BYTES >> 20} MB, el máximo de un libro. "
            f"Guárdelo como CSV."
        )
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            hidden = [each.name for each in sheets if each.name not in visible]
            if sheet is None and hints.usual_sheet in visible + hidden:
                sheet = hints.usual_sheet
            asked = visible if sheet is None else [_title(sheet, visible + hidden, name)]
            tables = [
                replace(_table(rows, found.merged_cell_ranges or (), hints), sheet=found.name)
                for found in map(book.get_sheet_by_name, asked)
                if (rows := found.to_python(skip_empty_area=False))
            ]
    except CalamineError:
        raise InputError(
            f"No se puede abrir {quoted(name)} como libro de hojas de cálculo: está dañado, tiene contraseña "
            "o es otro tipo de fichero. Guárdelo de nuevo como .xlsx o como CSV."
        ) from None
    if sheet is None and hidden and not any(len(table.rows) for table in tables):
        raise InputError(
            f"En las hojas visibles de {quoted(name)} no hay datos. Una hoja oculta solo se lee si se pide "
            f"con --hoja: {listed(hidden, 'o')}."
        )
    return _without_stand_ins(_the_one_with_data(tables, name, hints.names), raw)


def _without_stand_ins(table: Table, raw: bytes) -> Table:
    """The zeros that stand for formulas never calculated are not data."""
    found = uncalculated_columns(raw, table)
    empty = pa.chunked_array([pa.nulls(len(table.rows), pa.string())])
    columns = tuple(empty if k in found else cells for k, cells in enumerate(table.columns))
    return replace(table, columns=columns, uncalculated=frozenset(table.header[k] for k in found))


def _title(typed: str, titles: Sequence[str], name: str) -> str:
    for title in titles:
        if loose(title) == loose(typed):
            return title
    raise InputError(
        f"En {quoted(name)} no hay ninguna hoja {quoted(typed)}.{suggestion(typed, titles)} "
        f"En --hoja puede poner {listed(titles, 'o')}."
    )


def _the_one_with_data(tables: Sequence[Table], name: str, likely_names: Collection[str]) -> Table:
    if not tables:
        raise InputError(f"En {quoted(name)} no hay datos: la hoja está vacía.")

    def likeness(table: Table) -> int:
        """Any sheet with rows comes before an empty one; then, the more names the better."""
        if not len(table.rows):
            return 0
        return 1 + sum(bool(table.matches(column)) for column in likely_names)

    hits = [likeness(table) for table in tables]
    likely = [table for table, found in zip(tables, hits, strict=True) if found == max(hits)]
    if len(likely) > 1:
        raise InputError(
            f"{quoted(name)} tiene varias hojas con datos. Elija una con --hoja: "
            f"{listed((table.sheet for table in likely), 'o')}."
        )
    return likely[0]


def _table(rows: Sequence[Sequence[object]], merged: Sequence[Span], hints: Hints) -> Table:
    texts = [[_text(cell) for cell in row] for row in rows]
    for k in range(len(rows[0])):
        if any(isinstance(cell := row[k], str) and re.fullmatch(TWO_WAYS, cell.strip()) for row in rows):
            # True numbers must not seem to settle the decimal mark of numbers stored as text.
            for row, text in zip(rows, texts, strict=True):
                if isinstance(cell := row[k], float) and not cell.is_integer():
                    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
                    text[k] = f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    at = header_position(texts[:HEAD], hints.names)
    for span in merged:  # only now, or a merged title would look as full as a header
        _spread(texts, span, at)
    return trimmed(table_of(texts[at], texts[at + 1 :], at + 1), hints)


def _spread(texts: list[list[str]], span: Span, header: int) -> None:
    """A merged cell stores its value in its first corner alone."""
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


def _text(cell: object) -> str:
    """A number is written so that it reads only one way: 1.234 as 1.2340."""
    if not isinstance(cell, float):
        return str(cell)
    text = str(int(cell)) if cell.is_integer() else repr(cell)
    return f"{text}0" if re.fullmatch(TWO_WAYS, text) else text
