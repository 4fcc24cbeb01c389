"""Tables from CSV and other delimited text, whose dialect is detected from the first lines."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from informe.errors import InputError
from informe.files.text import decoded
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.reading.formats.content import Content, refuse_too_many
from informe.reading.formats.layout import (
    HEADER_SEARCH_ROWS,
    Hints,
    header_position,
    keep_cases,
    table_from_rows,
)
from informe.reading.formats.stray_quotes import check_quotes
from informe.reading.table import Table, categories, empty_column, normalised_name, row_numbers
from informe.reading.values.labels import MAYBE_EMPTY
from informe.reading.values.numbers import plain_decimal_mark
from informe.records import Record
from informe.settings.notation import possible_numbers

_SEPARATORS = [",", ";", "\t", "|", " "]
_ARFF = re.compile(r"(?:[ \t\r]*(?:%.*)?\n)*[ \t]*@relation\s", re.IGNORECASE)
_WEKA = re.compile(r"^ *inst# +actual +predicted +error", re.MULTILINE)
# A cell in quotes, which the end of the sample may cut short.
_QUOTED_CELL = re.compile(r'(?<![^,;\t| \r\n])"(?:[^"]++|"")*+(?:"(?![^,;\t| \r\n])|\Z)')
_SINGLE_QUOTED_CELL = re.compile(r"(?<![^,;\t|\n]) *'[^'\n]*'(?![^,;\t|\n])")
_LONGEST_CELL = 2**31 - 1  # characters: the most that the `csv` module takes on every system
_CATEGORIES = pa.dictionary(pa.int32(), pa.string())
_START = 2**16  # bytes of a large file that show its dialect
_SAMPLE_ROWS, _LARGEST_SAMPLE = 300, 2**23  # the rows that show what the columns hold, and their most bytes
_WORTH_SKIPPING = 2**23  # bytes from which it pays to leave unused columns unread
_WIDE_PART = 2**24  # bytes of such a file that one thread takes
_WIDE_BLOCK = 2**22  # and that it parses at once: smaller blocks would shred the columns


class Dialect(Record):
    """How a delimited text is laid out: its separator, its quote character and its header."""

    separator: str
    quote: str  # if it is empty, Arrow takes every quote for a plain character
    header: tuple[str, ...] = ()
    header_row: int = 0  # in records, from 1
    header_line: int = 0  # where it ends; a quoted title may take several lines

    def records(self, text: str, strict: bool = False) -> Iterator[list[str]]:
        """Split a text into rows of cells. With `strict`, a misplaced quote raises `csv.Error`."""
        csv.field_size_limit(_LONGEST_CELL)  # the module has one limit for the whole process
        lines = io.StringIO(text, newline="")
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, strict=strict
        )


def read_delimited(content: Content, name: str, hints: Hints) -> Table:
    """Read delimited text as a table, without its titles, totals and notes."""
    table = _read_large(content, name, hints) or _read_text(decoded(content.whole()), name, hints)
    if table.has_quotes:
        check_quotes(table, lambda: _is_well_formed(decoded(content.whole()), name, hints), hints.confirmed)
    return keep_cases(table, hints)


def _is_well_formed(text: str, name: str, hints: Hints) -> bool:
    """Tell whether every quoted cell closes, and ends where it closes, as RFC 4180 requires."""
    try:
        deque(dialect_of(text[: 2**20], name, hints.names).records(text, strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def dialect_of(start: str, name: str, likely_names: Collection[str]) -> Dialect:
    """Detect the dialect and the header from the start of a file. Refuse what is not delimited text."""
    if not start.strip():
        raise InputError("empty_data_file", name=name)
    if "\0" in start or start.startswith(("%PDF", "<!DOCTYPE", "<html")):
        raise InputError("file_is_not_a_table", name=name)
    if _ARFF.match(start):
        raise InputError("arff_file", name=name)
    if _WEKA.search(start[: 2**16]):
        raise InputError("weka_plain_text", name=name)
    marks = _sniff_dialect(start, likely_names)
    head = list(islice(marks.records(start), HEADER_SEARCH_ROWS))
    at = header_position(head, likely_names)
    return replace(
        marks,
        header=tuple(" ".join(cell.split()) for cell in head[at]),
        header_row=at + 1,
        header_line=sum(1 + len(re.findall(r"\r\n|\r|\n", "".join(record))) for record in head[: at + 1]),
    )


def _sniff_dialect(start: str, likely_names: Collection[str]) -> Dialect:
    """Detect the separator and the quote character."""
    if declared := re.match(r'"?sep=(.)', start, re.IGNORECASE):  # Excel's own first line
        return Dialect(declared[1], '"')
    # What a quoted cell holds says nothing of the dialect, and may well look like another one.
    first, masked = _filled_lines(start[:_START])[:1], _filled_lines(_QUOTED_CELL.sub('"x"', start))
    if _is_one_column([*first, *masked[1:]], likely_names):
        return Dialect(";" if "," in start else ",", '"')
    head = "\n".join(masked)[: 2**15]
    if not any(mark in head for mark in (*_SEPARATORS[1:], "'")):  # nothing to choose from
        return Dialect(",", '"')
    even = [mark for mark in ",;\t|" if mark in head and len({line.count(mark) for line in masked}) == 1]
    if len(even) == 1 and not _SINGLE_QUOTED_CELL.search(head):
        return Dialect(even[0], '"')
    import clevercsv  # slow to import: a tenth of a short run

    sniffed = clevercsv.Sniffer().sniff(head, _SEPARATORS)
    return Dialect(
        (sniffed and sniffed.delimiter) or ",", "'" if sniffed and sniffed.quotechar == "'" else '"'
    )


def _filled_lines(text: str) -> list[str]:
    """Return those of the first lines that are not blank."""
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    return [line for line in lines if line.strip()]


def _is_one_column(lines: Sequence[str], likely_names: Collection[str]) -> bool:
    """Tell whether a lone known name heads numbers or labels, whose commas and spaces separate nothing."""
    if not lines or normalised_name(lines[0].strip('"')) not in map(normalised_name, likely_names):
        return False
    return all(possible_numbers(line) or not re.search(r"[,;\t|]", line) for line in lines[1:])


def _read_large(content: Content, name: str, hints: Hints) -> Table | None:
    """Read a large, regular file quickly, parsing its scores on the way. Return None for any other."""
    if content.size < 4 * _START:
        return None
    start = _first_lines(content)
    if start.count(b"\n") < 100 or b"\0" in start:
        return None
    dialect = dialect_of(decoded(start[: 2**20].rpartition(b"\n")[0]), name, hints.names)
    estimated_rows = start.count(b"\n") * content.size // len(start)
    refuse_too_many(estimated_rows, len(dialect.header), Message("table_title", name=name))
    if (sample := _read_with_arrow(Content.of(start), name, dialect)) is None:
        return None
    as_written = {k for column in hints.as_written for k in sample.matches(column)}
    if hints.is_all_as_written:
        as_written = set(range(len(sample.header)))
    marks = {k: plain_decimal_mark(cells) for k, cells in enumerate(sample.columns) if k not in as_written}
    mark = hints.decimal_mark or ("," if "," in marks.values() else ".")
    variety = [len(cells.unique()) for cells in sample.columns]
    idle = _idle_numbers(sample, hints) if content.size >= _WORTH_SKIPPING else set()
    types = {k: _CATEGORIES for k, values in enumerate(variety) if values <= MOST_CLASSES and k not in idle}
    types |= {k: pa.float64() for k in marks if marks[k] == mark}
    # A column of few numbers is read all the same, since it may turn out to name models or classes.
    if skipped := {k for k in idle if variety[k] > MOST_CLASSES + len(MAYBE_EMPTY)}:
        table = _read_with_arrow(content, name, dialect, types, mark, skipped=skipped)
        if table is None or _has_only_cases(table, content, dialect, hints):
            return table
    elif len(types) == len(sample.header) and not sample.has_quotes:
        # A quote would spoil a number or show in a category, so the file need not be searched for one first.
        table = _read_with_arrow(content, name, replace(dialect, quote=""), types, mark)
        if table and not any(dialect.quote in text for cells in table.columns for text in categories(cells)):
            return table
    return _read_with_arrow(content, name, dialect, types, mark)


def _first_lines(content: Content) -> bytes:
    size = _START
    while (start := content.start(size)).count(b"\n") < _SAMPLE_ROWS and size < _LARGEST_SAMPLE:
        size *= 2
    return start[: start.rfind(b"\n") + 1]


def _idle_numbers(sample: Table, hints: Hints) -> set[int]:
    """Find the columns that have no role and hold nothing but numbers, if anything.

    The first column is never among them, since it tells a case from a total.
    """
    times = Counter(map(normalised_name, sample.header))
    every_cell = pa.chunked_array([cells.combine_chunks() for cells in sample.columns])
    is_number = pc.match_substring_regex(every_cell, r"^-?[\d.,]+([eE][+-]?\d+)?$").fill_null(True)
    has_only_numbers = is_number.to_numpy().reshape(len(sample.header), -1).all(axis=1)
    return {
        k
        for k, name in enumerate(sample.header)
        if k and has_only_numbers[k] and times[normalised_name(name)] == 1 and hints.is_idle(name)
    }


def _has_only_cases(table: Table, content: Content, dialect: Dialect, hints: Hints) -> bool:
    """Tell whether every row is clearly a case. If not, the skipped columns are needed to classify them."""
    if table.has_quotes and content.lines() != dialect.header_line + len(table.rows):
        return False
    return bool(table.columns[0][-1].is_valid) and len(keep_cases(table, hints).rows) == len(table.rows)


def _read_text(text: str, name: str, hints: Hints) -> Table:
    """Read any delimited text, with every cell as text."""
    dialect = dialect_of(text[: 2**20], name, hints.names)
    return _read_with_arrow(Content.of(text.encode()), name, dialect) or _read_ragged(text, name, dialect)


def _read_with_arrow(
    content: Content,
    name: str,
    dialect: Dialect,
    known: Mapping[int, Any] = {},
    decimal_mark: str = ".",
    skipped: Collection[int] = (),
) -> Table | None:
    """Parse with Arrow. Return None unless the text is UTF-8, with even rows and no padded quotes.

    `known` gives the types of some columns, by position. The skipped ones keep their names, and are empty.
    """
    separator, quote = dialect.separator, dialect.quote
    body_start = sum(map(len, content.start(_START).splitlines(keepends=True)[: dialect.header_line]))
    has_quotes = bool(quote) and content.holds(quote.encode(), body_start)  # many quote the header alone
    if separator == " " or (has_quotes and content.holds(f"{separator} {quote}".encode())):
        return None
    types = {str(k): known.get(k, pa.string()) for k in range(len(dialect.header))}
    read = [key for key in types if int(key) not in skipped]
    syntax = pyarrow.csv.ParseOptions(
        delimiter=separator,
        quote_char=quote or False,
        newlines_in_values=has_quotes,
        ignore_empty_lines=False,
    )
    conversion = pyarrow.csv.ConvertOptions(
        column_types=types,
        include_columns=read,
        null_values=[""],
        strings_can_be_null=True,
        decimal_point=decimal_mark,
    )

    def parse(stream: Any, is_first: bool = True, **pace: Any) -> Any:
        skipped_lines = dialect.header_line if is_first else 0
        reading = pyarrow.csv.ReadOptions(column_names=list(types), skip_rows=skipped_lines, **pace)
        return pyarrow.csv.read_csv(stream, reading, syntax, conversion)

    try:
        body = _parse_in_parts(content, parse, has_quotes) if skipped else parse(content.opened())
    except pa.ArrowInvalid:
        return None
    columns, empty = dict(zip(read, body.columns, strict=True)), empty_column(body.num_rows if skipped else 0)
    return Table(
        dialect.header,
        tuple(columns.get(key, empty) for key in types),
        row_numbers(body.num_rows, dialect.header_row + 1),
        name=name,
        separator=separator,
        has_quotes=has_quotes,
        decimal_mark=decimal_mark if pa.float64() in types.values() else None,
        header_row=dialect.header_row,
    )


def _parse_in_parts(content: Content, parse: Callable[..., Any], has_quotes: bool) -> Any:
    """Parse a wide file a few parts at a time, since Arrow's own threads may hold all of it in memory.

    A file with quotes is one part, because a line break in it may not end a row.
    """

    def parse_part(part: range) -> Any:
        stream = content.opened().get_stream(part.start, len(part))
        return parse(stream, part.start == 0, use_threads=False, block_size=_WIDE_BLOCK)

    if has_quotes:
        return parse_part(range(content.size))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return pa.concat_tables(threads.map(parse_part, content.whole_lines(_WIDE_PART)))


def _read_ragged(text: str, name: str, dialect: Dialect) -> Table:
    """Parse with the `csv` module, which allows short rows. Refuse a row that is wider than the header."""
    separator, at = dialect.separator, dialect.header_row - 1
    header, *body = islice(dialect.records(text), at, None)
    if _has_row_names(header, body) and separator != ",":  # with commas, the extra field is some decimals
        header = ["", *header]
    for number, record in enumerate(body, at + 2):
        if "".join(record[len(header) :]).strip():
            raise InputError(
                "row_wider_than_header",
                name=name,
                row=number,
                cells=record,
                width=len(header),
                separator=separator,
            )
    table = table_from_rows(header, body, at + 1)
    return replace(table, name=name, separator=separator, has_quotes=dialect.quote in text)


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """Tell whether each row starts with a unique name that has no heading, as R's write.table writes."""
    rows = [record for record in body if record]
    one_more = all(len(record) == len(header) + 1 for record in rows)
    return (
        one_more and any(record[-1] for record in rows) and len({record[0] for record in rows}) == len(rows)
    )
