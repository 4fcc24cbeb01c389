"""Tables from delimited text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

import clevercsv
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from informe.decoding import decoded
from informe.errors import InputError, quoted
from informe.reading.layout import HEAD, header_position, table_of, trimmed
from informe.reading.table import Table, first_true, numbered

_SEPARATORS = [",", ";", "\t", "|", " "]


def read_delimited(raw: bytes, name: str, wanted: Collection[str]) -> Table:
    text = decoded(raw)
    start = text[: 2**20]
    if not start.strip():
        raise InputError(f"{quoted(name)} está vacío.")
    if "\0" in start or start.startswith(("%PDF", "<!DOCTYPE", "<html")):
        raise InputError(f"{quoted(name)} no es una tabla que se sepa leer. Guárdelo como CSV o como Excel.")
    separator, quote = _dialect(start)
    try:
        head = list(islice(_records(start, separator, quote), HEAD))
        at = header_position(head, wanted)
        table = _regular(text, head, at, separator, quote) or _ragged(text, name, at, separator, quote)
    except csv.Error:
        raise InputError(
            f"En {quoted(name)} hay unas comillas que no se cierran. Ciérrelas o quítelas."
        ) from None
    table = replace(table, name=name, separator=separator)
    if quote in text:
        _refuse_swallowed_rows(table, separator)
    return trimmed(table)


def _dialect(start: str) -> tuple[str, str]:
    """The separator and the quotation mark."""
    if declared := re.match(r'"?sep=(.)', start, re.IGNORECASE):  # Excel's own first line
        return declared[1], '"'
    lines = [line for line in start[: 2**15].splitlines()[:HEAD] if line.strip()]
    found = clevercsv.Sniffer().sniff("\n".join(lines), _SEPARATORS)
    return (found and found.delimiter) or ",", "'" if found and found.quotechar == "'" else '"'


def _records(text: str, separator: str, quote: str) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, quotechar=quote, skipinitialspace=True
    )


def _regular(text: str, head: list[list[str]], at: int, separator: str, quote: str) -> Table | None:
    """The table, many times faster, if all its rows are as wide as the header and none pads its quotes."""
    has_quotes = quote in text
    if separator == " " or (has_quotes and f"{separator} {quote}" in text):
        return None
    names = [str(k) for k in range(len(head[at]))]
    lines_above = sum(1 + len(re.findall(r"\r\n|\r|\n", "".join(record))) for record in head[: at + 1])
    try:
        body = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=lines_above),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quote, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    header = tuple(" ".join(cell.split()) for cell in head[at])
    return Table(header, tuple(body.columns), numbered(body.num_rows, at + 2), header_row=at + 1)


def _ragged(text: str, name: str, at: int, separator: str, quote: str) -> Table:
    header, *body = islice(_records(text, separator, quote), at, None)
    if _has_row_names(header, body) and separator != ",":  # with commas, the extra field is some decimals
        header = ["", *header]
    for number, record in enumerate(body, at + 2):
        if "".join(record[len(header) :]).strip():
            raise InputError(
                f"En {quoted(name)}, la fila {number} tiene {len(record)} valores y la cabecera, "
                f"{len(header)}: "
                f"{quoted(separator.join(record))}. Si un número o un texto lleva el signo que separa las "
                "columnas, póngalo entre comillas o separe las columnas con otro signo."
            )
    return table_of(header, body, at + 1)


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R's write.table gives no name to its first column."""
    rows = [record for record in body if record]
    one_more = all(len(record) == len(header) + 1 for record in rows)
    return (
        one_more and any(record[-1] for record in rows) and len({record[0] for record in rows}) == len(rows)
    )


def _refuse_swallowed_rows(table: Table, separator: str) -> None:
    """A quote that never closes takes the rows below it into one cell, and they would be lost unseen."""
    field = rf"[^\n{re.escape(separator)}]*"
    whole_row = rf"\n{field}(?:{re.escape(separator)}{field}){{{min(len(table.header) - 1, 500)}}}(?:\n|$)"
    for cells in table.columns:
        if (at := first_true(pc.match_substring_regex(cells, whole_row))) is not None:
            raise InputError(
                f"En {table.title}, fila {table.rows[at]}, hay unas comillas que no se cierran y abarcan las "
                "filas siguientes. Ciérrelas o quítelas."
            )
