"""A query's rows, gathered batch by batch into the columns that the same rows would have in a file."""

import datetime
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.messages import Message, shortened
from informe.reading.formats.content import refuse_huge, refuse_too_many
from informe.reading.formats.frames import read_frame
from informe.reading.table import Cells, Table, as_text

BATCH_ROWS = 10_000
Batch = Any  # a pyarrow.RecordBatch

_PLAIN_KINDS: tuple[set[type], ...] = ({bool}, {int}, {float}, {int, float}, {str}, {list}, {datetime.date})
# Decimals travel as their digits, since their scale may differ from one batch to the next.
_DIGITS = pa.large_string()
_MOST_DIGITS = 38  # of an Arrow decimal


class DatabaseError(InputError):
    """The database gave no rows to read. That says nothing of a report, so it never fails a verification."""


def complaint(error: BaseException | str) -> str:
    """Return a driver's message on one line, without the lines that quote the query."""
    lines = (line.strip() for line in str(error).splitlines())
    return shortened(" ".join(line for line in lines if line and not line.startswith(("LINE ", "^"))), 400)


def batch_of(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Batch:
    """Convert a driver's rows of Python values to columns."""
    columns = [_cells(list(map(itemgetter(k), rows))) for k in range(len(header))]
    return pa.RecordBatch.from_arrays(columns, list(header))


def table_of(batches: Iterable[Batch], name: str) -> Table:
    """Gather the batches as a table. Refuse if it is empty, or as soon as it would not fit in memory."""
    kept, rows, size = [], 0, 0
    for batch in batches:
        kept.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
        try:
            refuse_too_many(rows, batch.num_columns, Message("table_title", name=name))
            refuse_huge(size, name)
        except InputError:  # its remedy is for files
            raise DatabaseError("query_too_large", rows=rows) from None
    if not rows:
        raise DatabaseError("query_without_rows", name=name)
    header = kept[0].schema.names
    columns = [_joined([batch.column(k) for batch in kept]) for k in range(len(header))]
    table = read_frame(pa.Table.from_arrays(columns, header))
    return replace(table, columns=tuple(map(_with_blanks_missing, table.columns)), name=name, database=name)


def _cells(values: list[Any]) -> Cells:
    """Convert one column of a batch. Values of mixed or uncommon types become text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {Decimal}:
        return pa.array([None if value is None else str(value) for value in values], _DIGITS)
    if not kinds or kinds in _PLAIN_KINDS:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values, from_pandas=True)
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else str(value)


def _joined(parts: Sequence[Cells]) -> Cells:
    """Join the parts of a column in one type. In SQLite, each value has its own."""
    kinds = {part.type for part in parts} - {pa.null()}
    if kinds == {pa.int64(), pa.float64()}:
        with suppress(pa.ArrowInvalid):  # a long id would lose digits
            return pa.chunked_array([part.cast(pa.float64()) for part in parts])
    if len(kinds) != 1:
        return pa.chunked_array(map(as_text, parts), pa.string())
    kind = kinds.pop()
    cells = pa.chunked_array([part if part.type == kind else pa.nulls(len(part), kind) for part in parts])
    return _decimals(cells) if kind == _DIGITS else cells


def _decimals(digits: Cells) -> Cells:
    """Read digits as exact decimals if all have the same number of places, and otherwise as floats."""
    point = pc.find_substring(digits, ".")
    places = pc.if_else(pc.less(point, 0), 0, pc.subtract(pc.binary_length(digits), pc.add(point, 1)))
    least, most = pc.min_max(places).as_py().values()
    if least == most <= _MOST_DIGITS:
        with suppress(pa.ArrowInvalid):  # NaN, or too many digits
            return digits.cast(pa.decimal128(_MOST_DIGITS, most))
    return digits.cast(pa.float64())


def _with_blanks_missing(cells: Cells) -> Cells:
    """Make the empty text a missing value, as it is in a CSV."""
    return pc.if_else(pc.equal(cells, ""), None, cells) if pa.types.is_string(cells.type) else cells
