"""Parquet and CSV files, or folders of them, as one table in DuckDB."""

import glob
import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import narwhals as nw
import pyarrow as pa
import pyarrow.parquet
from duckdb import DuckDBPyConnection as Database
from duckdb import DuckDBPyRelation as Relation

from informe.errors import InputError
from informe.files.disk import opened_file, refusing_changes
from informe.files.text import decoding_of
from informe.messages import Message
from informe.reading.engines.delta_log import current_files
from informe.reading.engines.source import EngineTable, Frame, alias, translate_error
from informe.reading.formats.content import Content
from informe.reading.formats.delimited import Dialect, dialect_of, read_delimited
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import STANDARD_INPUT, paths_in, read_tables, refuse_repeated
from informe.reading.rows import hints_from
from informe.reading.table import Table, blank_table
from informe.records import Record
from informe.results.data import DataFile
from informe.settings.validation import Settings

_END = 2**16  # bytes that are parsed at each end of a file
_NOT_DATA = (".html", ".pdf", ".toml", ".md")
_CONFIGURATION: dict[str, Any] = {
    "memory_limit": "700MB",  # what does not fit goes to disk
    "threads": 4,  # each has buffers of its group, within that limit
    "autoinstall_known_extensions": False,  # nothing touches the network
    "autoload_known_extensions": False,
    "disabled_optimizers": "statistics_propagation",  # Parquet's statistics leave NaN out, and would hide it
}
_FILE = "informe_source_file"


class TextLayout(Record):
    """How DuckDB must read a CSV file."""

    dialect: Dialect
    encoding: str
    is_zipped: bool


class PartitionKey(Record):
    """A subfolder such as `mes=2026-01`, which adds a column."""

    place: int  # among the parts of the path
    name: str


class FilePart(Record):
    """One file of the table, with its layout and the partition keys in its path."""

    path: Path  # absolute
    layout: TextLayout | pa.Schema
    keys: tuple[PartitionKey, ...]
    described: DataFile


@contextmanager
def opened_files(data: Any, settings: Settings) -> Iterator[EngineTable]:
    """Open files, folders or one frame in DuckDB. Its temporary folder is removed when the block ends."""
    with (
        TemporaryDirectory(prefix="informe-") as spill,
        duckdb.connect(config=_CONFIGURATION | {"temp_directory": spill}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        if not (paths := paths_in(data)):
            table, *others = read_tables(data, Hints())
            if others:
                raise InputError("engine_takes_one_table")
            relation = database.from_arrow(pa.table({alias(k): c for k, c in enumerate(table.columns)}))
            yield EngineTable(nw.from_native(relation), blank_table(table.header))
            return
        with refusing_changes(*(file for path in paths for file in _data_files(path))):
            parts = _inspect_files(paths, hints_from(settings))
            try:
                relation, blank = _stack_files(database, parts, settings)
            except (duckdb.Error, RuntimeError) as error:
                raise translate_error(Message("table_title", name=paths[0].name), error) from error
            blank = replace(blank, name=paths[0].resolve().name, parts=tuple(p.described for p in parts))
            is_text = any(isinstance(part.layout, TextLayout) for part in parts)
            store = partial(_store, database) if is_text else None
            yield EngineTable(nw.from_native(relation), blank, store, partial(_each_file, database, parts))


def _each_file(database: Database, parts: Sequence[FilePart]) -> list[EngineTable]:
    scans = (_scan(database, [part]) for part in parts)
    return [EngineTable(nw.from_native(relation), blank) for relation, blank in scans]


def _store(database: Database, frame: Frame) -> Frame:
    frame.to_native().create("parsed")
    return nw.from_native(database.table("parsed"))


def _inspect_files(paths: Sequence[Path], hints: Hints) -> list[FilePart]:
    """Inspect every file under these paths that has rows. Refuse two equal files in one partition."""
    parts = []
    by_partition: dict[tuple[str, ...], list[DataFile]] = {}
    for given in paths:
        if str(given) == STANDARD_INPUT:
            raise InputError("engine_needs_a_file")
        root = Path(os.path.abspath(given))  # noqa: PTH100  (links stay, since their names may be keys)
        for file in current_files(root, _data_files(root)):
            if part := _inspect_file(file, root, hints):
                parts.append(part)
                partition = tuple(file.parts[key.place] for key in part.keys)
                by_partition.setdefault(partition, []).append(part.described)
    for alike in by_partition.values():
        refuse_repeated(alike)
    if not parts:
        raise InputError("engine_found_no_cases", path=str(paths[0]))
    return parts


def _inspect_file(file: Path, root: Path, hints: Hints) -> FilePart | None:
    layout = _layout_of(file, hints)
    if layout is None:
        return None
    keys = tuple(
        PartitionKey(place, folder.partition("=")[0])
        for place, folder in enumerate(file.parts[:-1])
        if place >= len(root.parts) and "=" in folder
    )
    with opened_file(file) as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    header_row = layout.dialect.header_row if isinstance(layout, TextLayout) else None
    return FilePart(file, layout, keys, DataFile(name=file.name, sha256=digest, header_row=header_row))


def _data_files(folder: Path) -> list[Path]:
    """List a folder's files, without the markers and checksums of cluster jobs, or earlier reports."""
    if not os.path.isdir(folder):  # noqa: PTH112
        return [folder]
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and file.suffix.lower() not in _NOT_DATA
        and not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts)
    )


def _layout_of(path: Path, hints: Hints) -> TextLayout | pa.Schema | None:
    """Return a Parquet file's schema or a CSV's layout, or None if it has no rows."""
    start, end, is_zipped = _read_ends(path)
    if start.startswith(b"PAR1") and not is_zipped:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                return file.schema_arrow.remove_metadata() if file.metadata.num_rows else None
        except (pa.ArrowException, OSError):
            raise InputError("engine_damaged_parquet", name=path.name) from None
    if b"\0" in start or start.lstrip().startswith((b"{", b"[")):
        raise InputError("engine_unknown_format", name=path.name)
    decoding = decoding_of(start + end)
    text = decoding.text
    if not text.strip():
        return None
    dialect = dialect_of(text, path.name, hints.names)
    if not end and len(text.rstrip().splitlines()) <= dialect.header_line and len(dialect.header) > 1:
        return None
    if _has_other_rows(start + end, path.name, hints):
        raise InputError("engine_would_count_totals", name=path.name)
    # Latin-1 is the nearest to Windows-1252 that DuckDB reads.
    return TextLayout(dialect, "utf-8" if decoding.encoding == "utf-8" else "latin-1", is_zipped)


def _has_other_rows(ends: bytes, name: str, hints: Hints) -> bool:
    """Tell whether the ends of a file hold totals, notes or other rows that are not cases."""
    try:
        return bool(read_delimited(Content.of(ends), name, hints).other_rows)
    except InputError:  # a quoted cell may span the cut; the engine finds any real fault
        return False


def _read_ends(path: Path) -> tuple[bytes, bytes, bool]:
    """Return whole lines from the start and from the end of a file, and whether it is gzipped."""
    with opened_file(path) as file:
        is_zipped = file.peek(2).startswith(b"\x1f\x8b")
        content = gzip.GzipFile(fileobj=file) if is_zipped else file
        try:
            start = content.read(_END) + content.readline(_END)
            if content.seek(0, os.SEEK_END) <= len(start) + _END:
                content.seek(0)
                return content.read(), b"", is_zipped
            content.seek(content.tell() - _END)
            return start, content.read().partition(b"\n")[2], is_zipped
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("engine_damaged_gzip", name=path.name) from None


def _stack_files(database: Database, parts: Sequence[FilePart], settings: Settings) -> tuple[Relation, Table]:
    """Stack the files by column name, and return the relation with a blank table of its header."""
    alike: dict[object, list[FilePart]] = {}
    for part in parts:
        alike.setdefault((part.layout, part.keys), []).append(part)
    relations, blanks = zip(*(_scan(database, group) for group in alike.values()), strict=True)
    first = blanks[0]
    if len(blanks) == 1:
        return relations[0], first
    header = _shared_header(blanks, settings)
    picked = []
    for relation, blank in zip(relations, blanks, strict=True):
        places = [blank.position(name) for name in header]
        # Stacked with wider numbers, a 32-bit 0.7 must still reach the threshold 0.7.
        casts = ["::VARCHAR::DOUBLE" if str(relation.types[place]) == "FLOAT" else "" for place in places]
        columns = (
            f"{alias(p)}{cast} AS {alias(k)}" for k, (p, cast) in enumerate(zip(places, casts, strict=True))
        )
        picked.append(relation.project(", ".join(columns)))
    return reduce(Relation.union, picked), replace(blank_table(header), separator=first.separator)


def _shared_header(blanks: Sequence[Table], settings: Settings) -> list[str]:
    """List the columns that all the files have. Refuse if one lacks a named column or a possible model."""
    named = [name for name in (*settings.columns(), *settings.models) if any(b.matches(name) for b in blanks)]
    needed = named if settings.models else [name for name in max((b.header for b in blanks), key=len) if name]
    for blank in blanks:
        for name in needed:
            blank.position(name)
    return [name for name in blanks[0].header if name and all(len(b.matches(name)) == 1 for b in blanks)]


def _scan(database: Database, parts: Sequence[FilePart]) -> tuple[Relation, Table]:
    """Query files that share one layout, with their partition keys as further columns."""
    layout, names = parts[0].layout, ", ".join(_literal(glob.escape(str(part.path))) for part in parts)
    files = f"[{names}], hive_partitioning = false, filename = '{_FILE}'"
    if isinstance(layout, TextLayout):
        header, separator, query = (
            layout.dialect.header,
            layout.dialect.separator,
            _read_csv_sql(files, layout),
        )
        zones = [None] * len(header)
    else:
        header, separator, query = layout.names, None, f"FROM read_parquet({files})"
        zones = [getattr(field.type, "tz", None) for field in layout]
    keys = [key for key in parts[0].keys if key.name not in header]
    columns = [_local_time_sql(f"#{k + 1}", zone) for k, zone in enumerate(zones)] + [
        _partition_value_sql(key) for key in keys
    ]
    selection = ", ".join(f"{column} AS {alias(k)}" for k, column in enumerate(columns))
    relation = database.sql(f"SELECT {selection} {query}")
    blank = blank_table([*header, *(key.name for key in keys)])
    return relation, replace(blank, name=parts[0].path.name, separator=separator)


def _local_time_sql(column: str, zone: str | None) -> str:
    """Write the SQL for a timestamp in its own time zone, which is a name or an offset such as +01:00."""
    if zone is None:
        return column
    if offset := re.fullmatch(r"([+-])(\d\d):?(\d\d)", zone):
        sign, hours, minutes = offset.groups()
        return f"{_local_time_sql(column, 'UTC')} {sign} INTERVAL {60 * int(hours) + int(minutes)} MINUTE"
    return f"timezone({_literal(zone)}, {column}::TIMESTAMPTZ)"


def _partition_value_sql(key: PartitionKey) -> str:
    """Write the SQL for what follows the `=` in a row's subfolder. SQL counts from 1."""
    folder = f"split_part({_FILE}, {_literal(os.sep)}, {key.place + 1})"
    return f"nullif(url_decode({folder}[{len(key.name) + 2}:]), '__HIVE_DEFAULT_PARTITION__')"


def _read_csv_sql(files: str, layout: TextLayout) -> str:
    """Write the SQL that reads every cell as text, and skips empty rows and repeats of the header."""
    dialect, columns = layout.dialect, [alias(k) for k in range(len(layout.dialect.header))]
    options = {
        "sep": dialect.separator,
        "quote": dialect.quote,
        "escape": dialect.quote,
        "encoding": layout.encoding,
        "compression": "gzip" if layout.is_zipped else "none",
    }
    given = ", ".join(f"{key} = {_literal(value)}" for key, value in options.items())
    types = ", ".join(f"{column}: 'VARCHAR'" for column in columns)
    named = [
        f"{c} IS DISTINCT FROM {_literal(name)}"
        for c, name in zip(columns, dialect.header, strict=True)
        if name
    ]
    return (
        f"FROM read_csv({files}, {given}, auto_detect = false, columns = {{{types}}}, header = false, "
        f"skip = {dialect.header_row}) WHERE coalesce({', '.join(columns)}) IS NOT NULL "
        f"AND ({' OR '.join(named) or 'true'})"
    )


def _literal(text: str) -> str:
    """Quote a text for SQL. DuckDB's `read_csv` method would need no quoting, but takes no Latin-1."""
    return "'" + text.replace("'", "''") + "'"
