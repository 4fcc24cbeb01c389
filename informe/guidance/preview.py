"""A first look at a file: its first rows, its sheets and the values of its columns."""

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from informe.errors import InputError
from informe.reading.formats.sources import read_source
from informe.reading.formats.workbook import remembering_workbooks, sheet_titles
from informe.reading.rows import hints_from
from informe.reading.table import Cells, Table, as_text, decode_categories
from informe.records import Record
from informe.settings.notation import AMBIGUOUS_NUMBER, possible_numbers
from informe.settings.validation import validated

FIRST_ROWS = 8
MOST_VALUES = 200  # a column with more holds measurements or ids, among which nobody chooses
FINDING_THE_TABLE = ("sheet", "decimal", "truth", "models", "confirmed")


class Preview(Record):
    """The table that a file holds, as text, before any column is given a role."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # the first few
    row_numbers: tuple[int, ...]  # under which the user finds them
    size: int  # all the rows, without titles, totals or notes
    sheet: str | None  # the one shown
    sheets: tuple[str, ...]  # the visible ones, if the file is a workbook
    values: dict[str, tuple[str, ...]]  # of each column with few enough, the commonest first
    numeric: tuple[str, ...]  # the columns whose first cells are numbers


@remembering_workbooks()
def preview(path: str | Path, options: Mapping[str, Any]) -> Preview:
    """Show a file as the report would find it with these options, even if it would then refuse it.

    Raises InputError only if no table can be made of the file.
    """
    table = _likeliest_table(Path(path), {key: options.get(key) for key in FINDING_THE_TABLE})
    first = (_first_cells(cells, table.sheet is not None) for cells in table.columns)
    columns = {name: cells for name, cells in zip(table.header, table.columns, strict=True) if name}
    values = {name: _values(cells) for name, cells in columns.items()}
    return Preview(
        header=table.header,
        rows=tuple(zip(*first, strict=True)),
        row_numbers=tuple(table.rows[:FIRST_ROWS].tolist()),
        size=len(table.rows),
        sheet=table.sheet,
        sheets=tuple(sheet_titles(Path(path))) if table.sheet else (),
        values={name: texts for name, texts in values.items() if texts},
        numeric=tuple(name for name, cells in columns.items() if _starts_with_numbers(cells)),
    )


def _likeliest_table(path: Path, options: Mapping[str, Any]) -> Table:
    """Read the file. If its reader asks which sheet or how to read it, take the first answer."""
    try:
        validated(options)
    except InputError:  # a wrong option is for the report to refuse
        options = {}
    try:
        return read_source(path, hints_from(validated(options))).without_copies()
    except InputError as error:
        answer = next(iter(error.alternatives), {})
        if not answer or not answer.keys() <= set(FINDING_THE_TABLE):
            raise
        return read_source(path, hints_from(validated({**options, **answer}))).without_copies()


def _first_cells(cells: Cells, is_of_a_sheet: bool) -> list[str]:
    """Return the first cells as text. A sheet's numbers get a decimal comma."""
    texts: list[str] = as_text(decode_categories(cells[:FIRST_ROWS])).fill_null("").to_pylist()
    return [_with_comma(text) for text in texts] if is_of_a_sheet else texts


def _with_comma(text: str) -> str:
    """Write a sheet's number as its user sees it. A text such as 1.234 may hold thousands, and is kept."""
    if not re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e-\d+)", text) or re.fullmatch(AMBIGUOUS_NUMBER, text):
        return text
    return f"{Decimal(f'{float(text):.10g}'):f}".replace(".", ",")


def _values(cells: Cells) -> tuple[str, ...]:
    """List the distinct values of a column, the commonest first, or none if they are too many."""
    cells = decode_categories(cells)
    if len(as_text(cells[: 10 * MOST_VALUES]).unique()) > MOST_VALUES:  # spares counting a column of scores
        return ()
    counts = pc.value_counts(pc.utf8_trim_whitespace(as_text(cells)).drop_null())
    if len(counts) > MOST_VALUES:
        return ()
    in_order = sorted(counts.to_pylist(), key=lambda each: (-each["counts"], each["values"]))
    return tuple(each["values"] for each in in_order if each["values"])


def _starts_with_numbers(cells: Cells) -> bool:
    texts = as_text(decode_categories(cells.drop_null()[:FIRST_ROWS])).to_pylist()
    return bool(texts) and all(map(possible_numbers, texts))
