"""Tables from delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from informe.errors import InputError
from informe.files.text import decoded
from informe.maxima import MOST_CLASSES
from informe.messages import quoted
from informe.reading.formats.content import Content, refuse_too_many
from informe.reading.formats.layout import HEAD, Hints, header_position, table_of, trimmed
from informe.reading.table import Table, first_true, loose, no_cells, numbered, spelt_out
from informe.reading.values.labels import MAYBE_EMPTY
from informe.reading.values.numbers import mark_of_plain_scores
from informe.settings.notation import readings

# MERGED: How a delimited text is laid out, from its first lines.

_SEPARATORS = [",", ";", "\t", "|", " "]
_ARFF = re.compile(r"(?:[ \t\r]*(?:%.*)?\n)*[ \t]*@relation\s", re.IGNORECASE)
_WEKA = re.compile(r"^ *inst# +actual +predicted +error", re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    header: tuple[str, ...] = ()
    header_row: int = 0  # in records, from 1
    header_line: int = 0  # where it ends; a quoted title may take several lines

    def records(self, text: str) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True)


def dialect_of(start: str, name: str, likely_names: Collection[str]) -> Dialect:
    if not start.strip():
        raise InputError(f"{quoted(name)} está vacío.")
    if "\0" in start or start.startswith(("%PDF", "<!DOCTYPE", "<html")):
        raise InputError(f"{quoted(name)} no es una tabla que se sepa leer. Guárdelo como CSV o como Excel.")
    _refuse_weka(start, name)
    marks = _marks(start, likely_names)
    try:
        head = list(islice(marks.records(start), HEAD))
    except csv.Error:
        raise open_quotes(name) from None
    at = header_position(head, likely_names)
    return replace(
        marks,
        header=tuple(" ".join(cell.split()) for cell in head[at]),
        header_row=at + 1,
        header_line=sum(1 + len(re.findall(r"\r\n|\r|\n", "".join(record))) for record in head[: at + 1]),
    )


def open_quotes(name: str) -> InputError:
    return InputError(f"En {quoted(name)} hay unas comillas que no se cierran. Ciérrelas o quítelas.")


def _refuse_weka(start: str, name: str) -> None:
    if _ARFF.match(start):
        raise InputError(
            f"{quoted(name)} está en ARFF, un formato que no se lee. Ábralo en Weka y guárdelo como CSV."
        )
    if _WEKA.search(start[: 2**16]):
        raise InputError(
            f"{quoted(name)} es la salida de Weka en texto plano, donde las celdas vacías descolocan las "
            "columnas. En Weka, elija CSV en «Output predictions» y guarde solo las predicciones."
        )


def _marks(start: str, likely_names: Collection[str]) -> Dialect:
    if declared := re.match(r'"?sep=(.)', start, re.IGNORECASE):  # Excel's own first line
        return Dialect(declared[1], '"')
    lines = [line for line in start[: 2**15].splitlines()[:HEAD] if line.strip()]
    if _is_one_column(lines, likely_names):
        return Dialect(";" if "," in start else ",", '"')
    head = "\n".join(lines)
    if not any(mark in head for mark in (*_SEPARATORS[1:], "'")):  # nothing to choose from
        return Dialect(",", '"')
    import clevercsv  # a tenth of a short run goes in importing it

    found = clevercsv.Sniffer().sniff(head, _SEPARATORS)
    return Dialect((found and found.delimiter) or ",", "'" if found and found.quotechar == "'" else '"')


def _is_one_column(lines: Sequence[str], likely_names: Collection[str]) -> bool:
    """A lone name over numbers or labels, whose commas and spaces then separate nothing."""
    if not lines or loose(lines[0].strip('"')) not in map(loose, likely_names):
        return False
    return all(readings(line) or not re.search(r"[,;\t|]", line) for line in lines[1:])


_CATEGORIES = pa.dictionary(pa.int32(), pa.string())
_START = 2**16  # bytes of a large file that show its dialect
_SAMPLE_ROWS, _LARGEST_SAMPLE = 300, 2**23  # that show what its columns hold; in bytes, at most
_WORTH_SKIPPING = 2**23  # bytes


def read_delimited(content: Content, name: str, hints: Hints) -> Table:
    table = _large_and_clean(content, name, hints) or _any(decoded(content.whole()), name, hints)
    if table.has_quotes:
        _refuse_swallowed_rows(table)
    return trimmed(table, hints)


def _large_and_clean(content: Content, name: str, hints: Hints) -> Table | None:
    """With the scores parsed on the way. None at the first oddity."""
    if content.size < 4 * _START:
        return None
    start = _first_lines(content)
    if start.count(b"\n") < 100 or b"\0" in start:
        return None
    dialect = dialect_of(decoded(start[: 2**20].rpartition(b"\n")[0]), name, hints.names)
    refuse_too_many(start.count(b"\n") * content.size // len(start), len(dialect.header), quoted(name))
    if (sample := _regular(Content.of(start), name, dialect)) is None:
        return None
    as_written = {k for column in hints.as_written for k in sample.matches(column)}
    if hints.is_all_as_written:
        as_written = set(range(len(sample.header)))
    marks = {k: mark_of_plain_scores(cells) for k, cells in enumerate(sample.columns) if k not in as_written}
    mark = hints.decimal_mark or ("," if "," in marks.values() else ".")
    types = {k: _CATEGORIES for k, cells in enumerate(sample.columns) if len(cells.unique()) <= MOST_CLASSES}
    types |= {k: pa.float64() for k in marks if marks[k] == mark}
    if content.size >= _WORTH_SKIPPING and (idle := _idle_measurements(sample, hints)):
        table = _regular(content, name, dialect, types, mark, skipped=idle)
        if table is None or _has_only_cases(table, content, dialect, hints):
            return table
    return _regular(content, name, dialect, types, mark)


def _first_lines(content: Content) -> bytes:
    size = _START
    while (start := content.start(size)).count(b"\n") < _SAMPLE_ROWS and size < _LARGEST_SAMPLE:
        size *= 2
    return start[: start.rfind(b"\n") + 1]


def _idle_measurements(sample: Table, hints: Hints) -> set[int]:
    """Columns with no role, of numbers too varied to be labels, from which no doubt can arise.

    The first is always read, since it tells a case from a total.
    """
    times = Counter(map(loose, sample.header))
    return {
        k
        for k, (name, cells) in enumerate(zip(sample.header, sample.columns, strict=True))
        if k
        and times[loose(name)] == 1
        and hints.is_idle(name)
        and len(cells.unique()) > MOST_CLASSES + len(MAYBE_EMPTY)
        and pc.all(pc.match_substring_regex(cells, r"^-?[\d.,]+([eE][+-]?\d+)?$")).as_py()
    }


def _has_only_cases(table: Table, content: Content, dialect: Dialect, hints: Hints) -> bool:
    """Or else the columns that were skipped may be needed, to tell what each row is."""
    if table.has_quotes and content.lines() != dialect.header_line + len(table.rows):
        return False
    return bool(table.columns[0][-1].is_valid) and len(trimmed(table, hints).rows) == len(table.rows)


def _any(text: str, name: str, hints: Hints) -> Table:
    dialect = dialect_of(text[: 2**20], name, hints.names)
    try:
        return _regular(Content.of(text.encode()), name, dialect) or _ragged(text, name, dialect)
    except csv.Error:
        raise open_quotes(name) from None


def _regular(
    content: Content,
    name: str,
    dialect: Dialect,
    known: Mapping[int, Any] = {},
    decimal_mark: str = ".",
    skipped: Collection[int] = (),
) -> Table | None:
    """The table, if it is UTF-8, all its rows are as wide as the header and none pads its quotes.

    The skipped columns keep their names, and are empty.
    """
    separator, quote = dialect.separator, dialect.quote
    body_start = sum(map(len, content.start(_START).splitlines(keepends=True)[: dialect.header_line]))
    has_quotes = content.holds(quote.encode(), body_start)  # many programs quote the header alone
    if separator == " " or (has_quotes and content.holds(f"{separator} {quote}".encode())):
        return None
    types = {str(k): known.get(k, pa.string()) for k in range(len(dialect.header))}
    read = [key for key in types if int(key) not in skipped]
    reading = pyarrow.csv.ReadOptions(column_names=list(types), skip_rows=dialect.header_line)
    if skipped:  # threads would hold all of a wide file in memory, and small blocks shred its columns
        reading.use_threads, reading.block_size = False, _LARGEST_SAMPLE
    try:
        body = pyarrow.csv.read_csv(
            content.opened(),
            reading,
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quote, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=read,
                null_values=[""],
                strings_can_be_null=True,
                decimal_point=decimal_mark,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns, empty = dict(zip(read, body.columns, strict=True)), no_cells(body.num_rows if skipped else 0)
    return Table(
        dialect.header,
        tuple(columns.get(key, empty) for key in types),
        numbered(body.num_rows, dialect.header_row + 1),
        name=name,
        separator=separator,
        has_quotes=has_quotes,
        decimal_mark=decimal_mark if pa.float64() in types.values() else None,
        header_row=dialect.header_row,
    )


def _ragged(text: str, name: str, dialect: Dialect) -> Table:
    separator, at = dialect.separator, dialect.header_row - 1
    header, *body = islice(dialect.records(text), at, None)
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
    table = table_of(header, body, at + 1)
    return replace(table, name=name, separator=separator, has_quotes=dialect.quote in text)


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R's write.table gives no name to its first column."""
    rows = [record for record in body if record]
    one_more = all(len(record) == len(header) + 1 for record in rows)
    return (
        one_more and any(record[-1] for record in rows) and len({record[0] for record in rows}) == len(rows)
    )


def _refuse_swallowed_rows(table: Table) -> None:
    """A quote that never closes takes the rows below it into one cell, and they would be lost unseen."""
    separator = re.escape(table.separator or "")
    field = rf"[^\n{separator}]*"
    whole_row = rf"\n{field}(?:{separator}{field}){{{min(len(table.header) - 1, 500)}}}(?:\n|$)"
    for stored in filter(lambda cells: not pa.types.is_floating(cells.type), table.columns):
        if pa.types.is_dictionary(stored.type) and not any(
            "\n" in text for chunk in stored.chunks for text in chunk.dictionary.to_pylist()
        ):
            continue
        cells = spelt_out(stored)
        if (at := first_true(pc.match_substring_regex(cells, whole_row))) is not None:
            raise InputError(
                f"En {table.title}, fila {table.rows[at]}, hay unas comillas que no se cierran y abarcan las "
                "filas siguientes. Ciérrelas o quítelas."
            )
