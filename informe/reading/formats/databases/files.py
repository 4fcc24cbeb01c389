"""The rows of a query to a SQLite or DuckDB file, which is opened only to be read."""

import os
import sqlite3
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from informe.files.disk import opened_file
from informe.reading.formats.databases.batches import BATCH_ROWS, Batch, DatabaseError, batch_of, complaint

Reader = Callable[[Path, str], Generator[Batch, None, None]]

_READING_ACTIONS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_STEPS_BETWEEN_SIGNALS = 1_000_000  # of SQLite's virtual machine


def reader_of(path: Path) -> Reader | None:
    """Return the function that queries this file, or None if it does not start as a database does."""
    if not os.path.isfile(path):  # noqa: PTH113  (a pipe can be read only once)
        return None
    with opened_file(path) as file:
        start = file.read(16)
    if start == b"SQLite format 3\0":
        return _sqlite_batches
    return _duckdb_batches if start[8:12] == b"DUCK" and b"\0" in start else None


def _sqlite_batches(path: Path, sql: str) -> Generator[Batch, None, None]:
    """Yield the rows of a query on a SQLite file, refusing any statement that does more than read."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.set_authorizer(_allow_only_reading)
            # Python sees Ctrl-C only while its own code runs.
            database.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
            cursor = database.execute(sql)
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield batch_of([column[0] for column in cursor.description], rows)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorname", "")
        if code == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt from None
        if code in ("SQLITE_AUTH", "SQLITE_READONLY") or "one statement" in str(error):
            raise DatabaseError("query_is_not_a_select", name=path.name) from None
        if code in ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise DatabaseError("database_file_unreadable", name=path.name, detail=complaint(error)) from None
        raise DatabaseError("query_failed", name=path.name, detail=complaint(error)) from None


def _allow_only_reading(action: int, table: str | None, *_: str | None) -> int:
    """Deny all but reading: in read-only mode, ATTACH and VACUUM INTO could still write other files.

    A function such as `json_each` declares its columns as an update of the schema, which writes nothing.
    """
    is_declaration = action == sqlite3.SQLITE_UPDATE and table == "sqlite_master"
    return sqlite3.SQLITE_OK if action in _READING_ACTIONS or is_declaration else sqlite3.SQLITE_DENY


def _duckdb_batches(path: Path, sql: str) -> Generator[Batch, None, None]:
    """Yield the rows of a query on a DuckDB file, refusing anything but one SELECT."""
    try:
        import duckdb
    except ModuleNotFoundError:
        raise DatabaseError("database_extra_missing", extra="duckdb") from None

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with TemporaryDirectory(prefix="informe-") as spill:
        try:
            database = duckdb.connect(path.absolute(), True, {**offline, "temp_directory": spill})
        except duckdb.Error as error:
            raise DatabaseError("database_file_unreadable", name=path.name, detail=complaint(error)) from None
        try:
            with database:
                database.execute("SET enable_progress_bar = false")
                # In read-only mode, COPY could still write other files.
                if [each.type for each in database.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
                    raise DatabaseError("query_is_not_a_select", name=path.name)
                yield from database.sql(sql).to_arrow_reader(BATCH_ROWS)
        except (duckdb.Error, pa.ArrowException, OSError, RuntimeError) as error:
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise DatabaseError("query_failed", name=path.name, detail=complaint(error)) from None
