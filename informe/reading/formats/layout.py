"""Finding the table in a sheet: the header under any title, and the cases among totals and notes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags
from informe.errors import InputError
from informe.maxima import MOST_COLUMNS
from informe.reading.table import Cells, Table, is_empty, normalised_name, row_numbers
from informe.reading.values.labels import BOOLEANS, EMPTY, MAYBE_EMPTY
from informe.records import Record
from informe.settings.notation import folded, possible_numbers

HEADER_SEARCH_ROWS = 60
_FOOTER_ROWS = 10  # rows at the end that may be totals or notes
_SAMPLE = 200  # rows that show what a column holds
_SUMMARY = re.compile(
    r"(gran |sub)?total(es)?( general)?:?|sumas?|sum|medias?|promedios?|mean|average|grand total"
)
_GRADES = frozenset({"alta", "baja", "leve", "grave"})  # among these, «media» is no average


class Hints(Record):
    """What the settings say about a table before it is read."""

    names: frozenset[str] = frozenset()  # likely to be in the header; they help to find it under a title
    as_written: frozenset[str] = frozenset()  # ids and the like, where 1.10 is not 1.1
    is_all_as_written: bool = False  # the rows will be written out again
    is_idle: Callable[[str], bool] = lambda _: False  # whether a column so named can have no role
    sheet: str | None = None
    usual_sheet: str | None = None  # read if there is one so named, and no other was asked for
    decimal_mark: str | None = None
    may_be_empty: bool = False
    confirmed: tuple[str, ...] = ()  # the codes of the questions that the user has answered


def header_position(head: Sequence[Sequence[str]], likely_names: Collection[str]) -> int:
    """Find the header: the row with most likely names or, if none has any, the first as full as the data."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if max(filled, default=0) < 2:
        return next((k for k, cells in enumerate(filled) if cells), 0)
    width = Counter(cells for cells in reversed(filled) if cells > 1).most_common(1)[0][0]
    full = [k for k, cells in enumerate(filled) if cells >= max(2, width - 1)]
    names, rows = (
        set(map(normalised_name, likely_names)),
        [[normalised_name(cell) for cell in row] for row in head],
    )
    times = Counter(cell for row in rows for cell in enumerate(row))

    def hits(k: int) -> int:  # a class may be called «real» too, but it recurs down its column
        return sum(cell in names and times[column, cell] <= 2 for column, cell in enumerate(rows[k]))

    best = max(full, key=hits)
    if hits(best):
        return best
    after_a_gap = [k for k in full if k > 0 and not filled[k - 1] and k < full[0] + 10]
    ends_in_numbers = any(map(possible_numbers, head[-1]))
    return next(
        (k for k in after_a_gap if ends_in_numbers and not any(map(possible_numbers, head[k]))), full[0]
    )


def refuse_headless(table: Table, likely_names: Collection[str]) -> None:
    """Refuse a table whose header looks like one more case."""
    if table.header_row is None or not table.header[0]:  # a matrix has its classes beside an empty corner
        return
    # A table that will be written out again still holds any repeat of its header.
    cases = table.keeping(~np.isin(table.rows, table.other_rows)) if table.other_rows else table
    alike = 0
    for name, cells in zip(table.header, cases.columns, strict=True):
        below = cells[:_SAMPLE].cast(pa.string()).drop_null().to_pylist()
        numbers = possible_numbers(name)
        if name in below or any(not number.is_integer() for number in numbers):
            alike += 1
        elif name and not numbers and below and (len(set(below)) < len(below) or possible_numbers(below[0])):
            return  # a word over classes or numbers is a name; over ids, it may be either
    is_named = any(map(table.matches, likely_names))
    is_numbered = table.header == tuple(map(str, range(len(table.header))))  # as pandas names an array's
    if is_named and (is_numbered or alike == 1):
        return
    if alike:
        raise InputError("missing_header", title=table.title, header=table.header)


def table_from_rows(header: Sequence[str], body: Sequence[Sequence[str]], header_row: int) -> Table:
    """Build a table from rows of text, padding short rows with empty cells."""
    _refuse_too_wide(len(header))
    columns = (
        pa.chunked_array([[row[k] or None if k < len(row) else None for row in body]], pa.string())
        for k in range(len(header))
    )
    names = tuple(" ".join(name.split()) for name in header)
    return Table(names, tuple(columns), row_numbers(len(body), header_row + 1), header_row=header_row)


def keep_cases(table: Table, hints: Hints) -> Table:
    """Drop the rows that are not cases. Rows that will be written out again are only listed, and all stay."""
    _refuse_too_wide(len(table.header))
    cases = _without_other_rows(table)
    return replace(table, other_rows=cases.other_rows) if hints.is_all_as_written else cases


def _without_other_rows(table: Table) -> Table:
    """Drop empty rows, repeated headers, units, totals and notes."""
    table = table.keeping(~_rows_equal_to(table, [""] * len(table.header)))
    other = _rows_equal_to(table, table.header)
    for at in range(min(2, len(other))):
        if not _describes_columns(table, at):
            break
        other[at] = True
    for at in range(len(other) - 1, max(len(other) - 1 - _FOOTER_ROWS, 0), -1):
        if not _is_footer(table, at):
            break
        other[at] = True
    return replace(table.keeping(~other), other_rows=tuple(table.rows[other].tolist()))


def _refuse_too_wide(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError("table_too_wide", columns=columns, most=MOST_COLUMNS)


def _rows_equal_to(table: Table, texts: Sequence[str]) -> Flags:
    """Flag the rows that hold these texts. Each column is compared only in the rows that still match."""
    alike, rows = np.zeros(len(table.rows), dtype=bool), None
    if any(pa.types.is_floating(cells.type) and not cells.null_count for cells in table.columns):
        return alike  # every row has a number
    for cells, text in zip(table.columns, texts, strict=True):
        part = (cells if rows is None else cells.take(rows)).cast(pa.string())
        same = pc.equal(part, text) if text else pc.utf8_is_space(part)
        matching = pc.indices_nonzero(same.fill_null(not text).combine_chunks()).to_numpy()
        rows = matching if rows is None else rows[matching]
        if not len(rows):
            break
    alike[rows] = True
    return alike


def _filled_cells(table: Table, at: int) -> list[tuple[Cells, str]]:
    """Return the column and the text of each cell of the row that is not empty."""
    columns = filterfalse(is_empty, table.columns)
    texts = ((cells, cells[at : at + 1].cast(pa.string())[0].as_py() or "") for cells in columns)
    return [(cells, text) for cells, text in texts if text.strip()]


def _is_unique(cells: Cells, text: str) -> bool:
    return bool(pc.sum(pc.equal(cells.cast(pa.string()), text)).as_py() == 1)


def _describes_columns(table: Table, at: int) -> bool:
    """Tell whether a row holds units or types: words above numbers, and no label that the cases use."""
    row = _filled_cells(table, at)
    if any(possible_numbers(text) for _, text in row):
        return False
    over_numbers = any(
        folded(text) not in EMPTY | MAYBE_EMPTY | BOOLEANS.keys()
        and (below := cells[2:12].drop_null().cast(pa.string()).to_pylist())
        and all(map(possible_numbers, below))
        for cells, text in row
    )
    return over_numbers and all(_is_unique(cells, text) for cells, text in row)


def _is_footer(table: Table, at: int) -> bool:
    """Tell whether a row holds totals or a lone note. A class may be called «total» too, but it recurs."""
    row = _filled_cells(table, at)
    if len(row) == 1 and not possible_numbers(row[0][1]) and not re.fullmatch(r"[\w-]+", row[0][1].strip()):
        return _is_unique(*row[0])
    if not row or not _SUMMARY.fullmatch(folded(row[0][1])) or not _is_unique(*row[0]):
        return False
    beside = row[0][0][:1000].cast(pa.string()).unique().drop_null().to_pylist()
    return folded(row[0][1]) != "media" or not _GRADES.intersection(map(folded, beside))
