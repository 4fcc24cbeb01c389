"""Tables from whatever the user passed. A file's format is recognised by its content, not by its name."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from informe.errors import Choice, InputError
from informe.files.disk import opened_file, refusing_changes
from informe.maxima import MOST_BYTES
from informe.messages import Message
from informe.reading.formats import typed_files
from informe.reading.formats.content import Content, refuse_huge, refuse_too_many
from informe.reading.formats.databases.query import Query
from informe.reading.formats.delimited import read_delimited
from informe.reading.formats.frames import read_frame
from informe.reading.formats.layout import Hints, refuse_headless
from informe.reading.formats.originals import with_originals
from informe.reading.formats.workbook import read_workbook
from informe.reading.table import Table, normalised_name
from informe.records import Record
from informe.results.data import DataFile
from informe.urls import is_url

STANDARD_INPUT = "-"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Pipe(Record, os.PathLike[str]):
    """Standard input or a named pipe, which keeps its bytes since it can give them only once."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @cached_property
    def content(self) -> Content:
        """What came through it."""
        if str(self.path) == STANDARD_INPUT:
            return Content.of(sys.stdin.buffer.read(MOST_BYTES + 1) if sys.stdin else b"")
        with opened_file(self.path) as file:
            return Content.of(file.read(MOST_BYTES + 1))


def rereadable(data: Any) -> Any:
    """Return the data in a form that can be read twice, even if they come through a pipe or a query."""
    if isinstance(data, Query):  # run again, it might give other rows
        return data.read()

    def is_pipe(source: Any) -> bool:
        if not isinstance(source, str | os.PathLike):
            return False
        return str(source) == STANDARD_INPUT or (os.path.exists(source) and Path(source).is_fifo())  # noqa: PTH110

    if not any(map(is_pipe, _as_list(data))):
        return data
    return [Pipe(Path(source)) if is_pipe(source) else source for source in _as_list(data)]


def read_tables(data: Any, hints: Hints) -> list[Table]:
    """Read a path, a frame or a query, or a list, as a table each. Refuse one with no header or no cases."""
    sources = _as_list(data)
    if not sources:
        raise InputError("no_data_given")
    tables: list[Table] = []
    for source in sources:
        tables.append(read_source(source, hints).without_copies())
        refuse_too_many(sum(len(table.rows) for table in tables), 0, tables[-1].title)
    for table in tables:
        if not len(table.rows) and not hints.may_be_empty:
            raise table.no_cases()
        refuse_headless(table, hints.names)
        for name in table.uncalculated:
            if normalised_name(name) in map(normalised_name, hints.names):
                table.refuse_uncalculated(name)
    refuse_repeated([table.described() for table in tables if table.sha256])
    if hints.sheet is not None and not any(table.sheet for table in tables):
        raise InputError("sheet_without_workbook", title=tables[0].title)
    return tables


def refuse_repeated(files: Sequence[DataFile]) -> None:
    """Refuse two files with the same content, whose cases would count twice."""
    seen: dict[str, DataFile] = {}
    for file in files:
        if seen.setdefault(file.sha256, file) is not file:
            raise InputError("same_file_twice", first=seen[file.sha256].name, second=file.name)


def paths_in(data: Any) -> list[Path]:
    """Return the paths among the data, leaving out URLs and what is in memory."""
    return [Path(each) for each in _as_list(data) if isinstance(each, str | os.PathLike) and not is_url(each)]


def _as_list(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [data]


def read_source(source: Any, hints: Hints) -> Table:
    """Read one path, frame or query as it is, even if it has no header or no cases."""
    if isinstance(source, Table):
        return source
    if isinstance(source, Query):
        return source.read()
    return _read_file(source, hints) if isinstance(source, str | os.PathLike) else read_frame(source)


def _read_file(source: str | os.PathLike[str], hints: Hints) -> Table:
    path = Path(source)
    pipe = source if isinstance(source, Pipe) else Pipe(path)
    if str(path) == STANDARD_INPUT:
        return _read_content(pipe.content, str(Message("standard_input_file")), hints)
    if os.path.isdir(path):  # noqa: PTH112
        choice = Choice({"engine": "duckdb"}, Message("folder_holds_one_table"))
        raise InputError("data_is_a_folder", [choice], path=str(path))
    if not os.path.isfile(path):  # noqa: PTH113
        return _read_content(pipe.content, path.name, hints)
    with refusing_changes(path), opened_file(path):
        return _read_content(Content(path, path.stat().st_size), path.name, hints)


def _read_content(content: Content, name: str, hints: Hints) -> Table:
    """Read bytes in whichever format they are, and hash them meanwhile."""
    refuse_huge(content.size, name)
    with ThreadPoolExecutor(1) as background:
        digest = background.submit(content.sha256)
        if content.start(2) == b"\x1f\x8b":
            content = Content.of(_unzipped(content.whole(), name))
            refuse_huge(content.size, name)
        if content.start(4) in _WORKBOOK:
            table = read_workbook(content.whole(), name, hints)
        else:
            table = typed_files.read_typed(content, name) or read_delimited(content, name, hints)
    if hints.is_all_as_written:
        table = with_originals(table, content)
    return replace(table, name=name, sha256=digest.result())


def _unzipped(raw: bytes, name: str) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(raw)) as unzipping:
            return unzipping.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("damaged_gzip", name=name) from None
