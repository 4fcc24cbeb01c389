"""A query as a source of data. Only what a user types makes one, and never a stored report."""

import os
import re
from contextlib import closing
from dataclasses import field
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.files.disk import opened_file
from informe.reading.formats.databases.batches import DatabaseError, table_of
from informe.reading.formats.databases.files import reader_of
from informe.reading.table import Table
from informe.records import Record
from informe.urls import is_url, without_password

_URL_OF_A_FILE = re.compile(r"^(?:sqlite|duckdb)(?:\+\w+)?:///")


class Query(Record):
    """A statement, and the database that must answer it."""

    database: Path | str = field(repr=False)  # a file, or a server's URL, which may hold a password
    sql: str = field(repr=False)  # and so may this

    def read(self) -> Table:
        """Run the query, and return its rows."""
        if isinstance(self.database, Path):
            name = self.database.name
            if (reader := reader_of(self.database)) is None:
                raise DatabaseError("file_is_not_a_database", name=name)
            batches = reader(self.database, self.sql)
        else:
            try:
                from informe.reading.formats.databases.servers import database_name, server_batches
            except ModuleNotFoundError:
                raise DatabaseError("database_extra_missing", extra="sql") from None
            name = database_name(self.database)
            batches = server_batches(self.database, self.sql, name)
        with closing(batches):
            return table_of(batches, name)


def with_query(data: Any, sql: str | None) -> Any:
    """Return the query to the database in `data`. With no `sql`, return the data, and refuse a database."""
    sources = data if isinstance(data, list | tuple) else [data]
    named = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    if sql is None:
        for name in named:
            if is_url(name) or reader_of(Path(name)):
                shown = without_password(name) if is_url(name) else Path(name).name
                raise InputError("database_needs_query", name=shown)
        return data
    if len(sources) != 1 or not named:
        raise InputError("query_needs_one_database")
    if is_url(name := _URL_OF_A_FILE.sub("", named[0])):
        return Query(name, sql)
    with opened_file(Path(name)):  # refuses a missing file, and says why
        return Query(Path(name), sql)
