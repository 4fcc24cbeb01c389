"""Parquet and CSV files, or folders of them, as one table in DuckDB."""

import glob
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import narwhals as nw
import pyarrow as pa

from informe.engines.glancing import Layout, layout_of
from informe.engines.source import Source, alias, refusal
from informe.errors import InputError, quoted
from informe.files import opened_file
from informe.reading.frames import read_frame
from informe.reading.sources import paths_in, refuse_repeated
from informe.reading.table import Table, blank_table
from informe.results.data import DataFile
from informe.settings import Settings

_SUFFIXES = (".parquet", ".pq", ".csv", ".tsv", ".txt", ".gz")
_CONFIGURATION: dict[str, Any] = {
    "memory_limit": "700MB",  # what does not fit goes to disk
    "threads": 4,  # each has buffers of its own, within that limit
    "autoinstall_known_extensions": False,  # nothing touches the network
    "autoload_known_extensions": False,
}
Relation = duckdb.DuckDBPyRelation


@contextmanager
def opened_files(data: Any, settings: Settings) -> Iterator[Source]:
    with (
        TemporaryDirectory(prefix="informe-") as spill,
        duckdb.connect(config=_CONFIGURATION | {"temp_directory": spill}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        if not (paths := paths_in(data)):
            table = read_frame(data)
            relation = database.from_arrow(pa.table({alias(k): c for k, c in enumerate(table.columns)}))
            yield Source(nw.from_native(relation), blank_table(table.header))
            return
        try:
            relation, blank = _stacked(database, paths, settings)
        except duckdb.Error as error:
            raise refusal(quoted(paths[0].name), error) from error
        yield Source(nw.from_native(relation), blank)


def _stacked(
    database: duckdb.DuckDBPyConnection, paths: Sequence[Path], settings: Settings
) -> tuple[Relation, Table]:
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    by_layout: dict[Layout | None, list[Path]] = {}
    described = []
    for file in files:
        layout = layout_of(file, settings)
        by_layout.setdefault(layout, []).append(file)
        with opened_file(file) as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        described.append(
            DataFile(name=file.name, sha256=digest, header_row=layout and layout.dialect.header_row)
        )
    refuse_repeated([each for each, file in zip(described, files, strict=True) if file in paths])
    in_folder = any(path.is_dir() for path in paths)
    parts = [_read(database, alike, layout, in_folder) for layout, alike in by_layout.items()]
    first = parts[0][1]
    relation = reduce(Relation.union, (_renamed(relation, own, first) for relation, own in parts))
    return relation, replace(first, name=paths[0].resolve().name, parts=tuple(described))


def _files_in(folder: Path) -> list[Path]:
    """Without the markers, checksums and empty parts that cluster jobs leave beside the data."""
    found = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in _SUFFIXES
        and not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts)
        and file.is_file()
        and file.stat().st_size
    )
    if not found:
        raise InputError(f"En la carpeta {quoted(folder)} no hay ningún fichero Parquet ni CSV.")
    return found


def _read(
    database: duckdb.DuckDBPyConnection, files: Sequence[Path], layout: Layout | None, in_folder: bool
) -> tuple[Relation, Table]:
    """In a folder, subfolders such as `mes=2026-01` add a column."""
    names = ", ".join(_literal(glob.escape(str(file.resolve()))) for file in files)
    common = f"[{names}], hive_partitioning = {in_folder}"
    if layout is None:
        relation = database.sql(f"FROM read_parquet({common}, union_by_name = true)")
        return relation, replace(blank_table(relation.columns), name=files[0].name)
    dialect = layout.dialect
    columns = ", ".join(
        f"{alias(k)}: 'VARCHAR'" for k in range(len(dialect.header))
    )  # cells are ours to read
    relation = database.sql(
        f"FROM read_csv({common}, auto_detect = false, columns = {{{columns}}}, header = false, "
        f"skip = {dialect.header_line}, sep = {_literal(dialect.separator)}, "
        f"quote = {_literal(dialect.quote)}, escape = {_literal(dialect.quote)}, "
        f"encoding = '{layout.encoding}', compression = '{'gzip' if layout.is_zipped else 'none'}')"
    )
    is_filled = f"coalesce({', '.join(map(alias, range(len(dialect.header))))}) IS NOT NULL"
    blank = blank_table([*dialect.header, *relation.columns[len(dialect.header) :]])
    return relation.filter(is_filled), replace(blank, name=files[0].name, separator=dialect.separator)


def _renamed(relation: Relation, own: Table, first: Table) -> Relation:
    """With the first file's columns, in their order."""
    places = range(len(first.header)) if own.header == first.header else map(own.position, first.header)
    return relation.project(", ".join(f"#{place + 1} AS {alias(k)}" for k, place in enumerate(places)))


def _literal(text: str) -> str:
    """Quoted for SQL. DuckDB's `read_csv` method, which would need none, takes no Latin-1."""
    return "'" + text.replace("'", "''") + "'"
