"""Parquet and CSV files, or folders of them, as one table in DuckDB."""

import glob
import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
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
from informe.files.disk import opened_file, unchanged
from informe.files.text import decoding_of
from informe.messages import quoted
from informe.reading.engines.source import Frame, Source, alias, refusal
from informe.reading.formats.content import Content
from informe.reading.formats.delimited import Dialect, dialect_of, read_delimited
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import STANDARD_INPUT, paths_in, read_tables, refuse_repeated
from informe.reading.rows import hints_from
from informe.reading.table import Table, blank_table
from informe.results.data import DataFile
from informe.settings.validation import Settings

# MERGED: The files behind a source, each with how it is laid out. Only their ends are parsed.

_END = 2**16  # bytes
_NOT_DATA = (".html", ".pdf", ".toml", ".md")


@dataclass(frozen=True)
class TextLayout:
    dialect: Dialect
    encoding: str
    is_zipped: bool


@dataclass(frozen=True)
class PartitionKey:
    """A subfolder such as `mes=2026-01`, which adds a column."""

    place: int  # among the parts of the path
    name: str


@dataclass(frozen=True)
class Part:
    path: Path  # absolute
    layout: TextLayout | pa.Schema
    keys: tuple[PartitionKey, ...]
    described: DataFile


def parts_in(paths: Sequence[Path], hints: Hints) -> list[Part]:
    """Those that have rows."""
    found = []
    by_partition: dict[tuple[str, ...], list[DataFile]] = {}
    for given in paths:
        if str(given) == STANDARD_INPUT:
            raise InputError(
                "--motor duckdb lee los datos varias veces, así que necesita un fichero, no «-»."
            )
        root = Path(os.path.abspath(given))  # noqa: PTH100  (links stay, since their names may be keys)
        for file in files_of(root):
            if part := _part(file, root, hints):
                found.append(part)
                partition = tuple(file.parts[key.place] for key in part.keys)
                by_partition.setdefault(partition, []).append(part.described)
    for alike in by_partition.values():
        refuse_repeated(alike)
    if not found:
        raise InputError(f"En {quoted(paths[0])} no hay ningún caso.")
    return found


def _part(file: Path, root: Path, hints: Hints) -> Part | None:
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
    return Part(file, layout, keys, DataFile(name=file.name, sha256=digest, header_row=header_row))


def files_of(folder: Path) -> list[Path]:
    """Without the markers and checksums that cluster jobs leave beside the data, nor earlier reports."""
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
    """None if it has no rows."""
    start, end, is_zipped = _ends(path)
    if start.startswith(b"PAR1") and not is_zipped:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                return file.schema_arrow.remove_metadata() if file.metadata.num_rows else None
        except (pa.ArrowException, OSError):
            raise InputError(
                f"{quoted(path.name)} parece un Parquet, pero está dañado. Cópielo de nuevo."
            ) from None
    if b"\0" in start or start.lstrip().startswith((b"{", b"[")):
        raise InputError(
            f"--motor duckdb solo lee Parquet y CSV en UTF-8 o Latin-1, y {quoted(path.name)} no lo es. "
            "Conviértalo, o quite esa opción."
        )
    decoding = decoding_of(start + end)
    text = decoding.text
    if not text.strip():
        return None
    dialect = dialect_of(text, path.name, hints.names)
    if not end and len(text.rstrip().splitlines()) <= dialect.header_line and len(dialect.header) > 1:
        return None
    if _has_other_rows(start + end, path.name, hints):
        raise InputError(
            f"{quoted(path.name)} tiene filas de totales, notas o rótulos, y --motor duckdb las contaría "
            "como casos. Bórrelas, o quite esa opción."
        )
    # Latin-1 is the nearest to Windows-1252 that DuckDB reads.
    return TextLayout(dialect, "utf-8" if decoding.encoding == "utf-8" else "latin-1", is_zipped)


def _has_other_rows(ends: bytes, name: str, hints: Hints) -> bool:
    try:
        return bool(read_delimited(Content.of(ends), name, hints).other_rows)
    except InputError:  # a quoted cell may span the cut; the engine finds any real fault
        return False


def _ends(path: Path) -> tuple[bytes, bytes, bool]:
    """Whole lines from the start and from the end, and whether the file is gzipped."""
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
            raise InputError(f"{quoted(path.name)} está comprimido, pero dañado. Cópielo de nuevo.") from None


_CONFIGURATION: dict[str, Any] = {
    "memory_limit": "700MB",  # what does not fit goes to disk
    "threads": 4,  # each has buffers of its own, within that limit
    "autoinstall_known_extensions": False,  # nothing touches the network
    "autoload_known_extensions": False,
    "disabled_optimizers": "statistics_propagation",  # Parquet's statistics leave NaN out, and would hide it
}
_FILE = "informe_source_file"


@contextmanager
def opened_files(data: Any, settings: Settings) -> Iterator[Source]:
    with (
        TemporaryDirectory(prefix="informe-") as spill,
        duckdb.connect(config=_CONFIGURATION | {"temp_directory": spill}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        if not (paths := paths_in(data)):
            table, *others = read_tables(data, Hints())
            if others:
                raise InputError("Con --motor duckdb, pase ficheros o una sola tabla.")
            relation = database.from_arrow(pa.table({alias(k): c for k, c in enumerate(table.columns)}))
            yield Source(nw.from_native(relation), blank_table(table.header))
            return
        with unchanged(*(file for path in paths for file in files_of(path))):
            parts = parts_in(paths, hints_from(settings))
            try:
                relation, blank = _stacked(database, parts, settings)
            except (duckdb.Error, RuntimeError) as error:
                raise refusal(quoted(paths[0].name), error) from error
            blank = replace(blank, name=paths[0].resolve().name, parts=tuple(p.described for p in parts))
            is_text = any(isinstance(part.layout, TextLayout) for part in parts)
            yield Source(nw.from_native(relation), blank, partial(_stored, database) if is_text else None)


def _stored(database: Database, frame: Frame) -> Frame:
    frame.to_native().create("parsed")
    return nw.from_native(database.table("parsed"))


def _stacked(database: Database, parts: Sequence[Part], settings: Settings) -> tuple[Relation, Table]:
    alike: dict[object, list[Part]] = {}
    for part in parts:
        alike.setdefault((part.layout, part.keys), []).append(part)
    relations, blanks = zip(*(_read(database, own) for own in alike.values()), strict=True)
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
    """A column that some file lacks is left out, unless it is named or might be a model."""
    named = [name for name in (*settings.columns(), *settings.models) if any(b.matches(name) for b in blanks)]
    needed = named if settings.models else [name for name in max((b.header for b in blanks), key=len) if name]
    for blank in blanks:
        for name in needed:
            blank.position(name)
    return [name for name in blanks[0].header if name and all(len(b.matches(name)) == 1 for b in blanks)]


def _read(database: Database, parts: Sequence[Part]) -> tuple[Relation, Table]:
    layout, names = parts[0].layout, ", ".join(_literal(glob.escape(str(part.path))) for part in parts)
    files = f"[{names}], hive_partitioning = false, filename = '{_FILE}'"
    if isinstance(layout, TextLayout):
        header, separator, query = layout.dialect.header, layout.dialect.separator, _csv(files, layout)
        zones = [None] * len(header)
    else:
        header, separator, query = layout.names, None, f"FROM read_parquet({files})"
        zones = [getattr(field.type, "tz", None) for field in layout]
    keys = [key for key in parts[0].keys if key.name not in header]
    columns = [_local(f"#{k + 1}", zone) for k, zone in enumerate(zones)] + [_value_of(key) for key in keys]
    selection = ", ".join(f"{column} AS {alias(k)}" for k, column in enumerate(columns))
    relation = database.sql(f"SELECT {selection} {query}")
    blank = blank_table([*header, *(key.name for key in keys)])
    return relation, replace(blank, name=parts[0].path.name, separator=separator)


def _local(column: str, zone: str | None) -> str:
    """A moment belongs to the day of its own time zone, which is a name or an offset such as +01:00."""
    if zone is None:
        return column
    if offset := re.fullmatch(r"([+-])(\d\d):?(\d\d)", zone):
        sign, hours, minutes = offset.groups()
        return f"{_local(column, 'UTC')} {sign} INTERVAL {60 * int(hours) + int(minutes)} MINUTE"
    return f"timezone({_literal(zone)}, {column}::TIMESTAMPTZ)"


def _value_of(key: PartitionKey) -> str:
    """What follows the `=` in a row's subfolder. SQL counts from 1."""
    folder = f"split_part({_FILE}, {_literal(os.sep)}, {key.place + 1})"
    return f"nullif(url_decode({folder}[{len(key.name) + 2}:]), '__HIVE_DEFAULT_PARTITION__')"


def _csv(files: str, layout: TextLayout) -> str:
    """Every cell as text, which is ours to interpret; without empty rows or repeats of the header."""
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
    """Quoted for SQL. DuckDB's `read_csv` method, which would need none, takes no Latin-1."""
    return "'" + text.replace("'", "''") + "'"
