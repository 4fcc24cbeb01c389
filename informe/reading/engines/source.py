"""A table inside DuckDB or Spark, queried through Narwhals."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from informe.errors import InputError
from informe.messages import Message, shortened
from informe.reading.formats.frames import read_frame
from informe.reading.shapes.plain import with_lists_emptied
from informe.reading.table import Table
from informe.records import Record

REPEATS = "n"
Frame = nw.LazyFrame[Any]
Step = Callable[[Frame], Frame]


def alias(position: int) -> str:
    """Return the name that a column has in queries, so that none of them holds a user's text."""
    return f"c{position}"


class EngineTable(Record, eq=False):
    """A lazy table in an engine, which is asked only for counts and small samples."""

    frame: Frame
    blank: Table  # the columns' names and the file's, with no rows
    store: Step | None = None  # saves a frame in the engine, if each query would parse text again
    files: Callable[[], Sequence["EngineTable"]] | None = None  # opens each of its files on its own

    def column(self, name: str) -> str:
        """Return the alias of the user's column. Refuse one that holds lists or other compound values."""
        column = alias(self.blank.position(name))
        kind = self.frame.collect_schema()[column]
        if kind.is_nested() or kind in (nw.Unknown, nw.Object, nw.Binary):
            raise InputError("engine_given_vectors", column=name)
        return column

    def name(self, column: str) -> str:
        """Return the user's name for an alias."""
        return self.blank.header[self.frame.collect_schema().names().index(column)]

    def cells(self, frame: Frame, *columns: str) -> Table:
        """Run a query, and return these columns, or all of them, under the user's names."""
        result = with_lists_emptied(read_frame(self.collected(frame.select(columns) if columns else frame)))
        header = tuple(map(self.name, columns)) or self.blank.header
        return replace(
            self.blank,
            header=header,
            columns=result.columns,
            rows=result.rows,
            repeats=np.ones_like(result.rows),
        )

    def parsed_once(self, frame: Frame) -> Frame:
        """Save a frame that many queries will read, if it comes from text."""
        with self._translating_errors():
            return self.store(frame) if self.store else frame

    def counts(
        self,
        frame: Frame,
        keys: Sequence[str],
        most: int,
        *others: nw.Expr,
        keyed: Step = lambda frame: frame,
        is_rounded: bool = False,
    ) -> pa.Table | None:
        """Count the rows by the keys, which `keyed` may add. Return None past `most` combinations."""
        # Scores that never repeat show in the first rows, and grouping them all would fill the disk.
        # Rounded ones seldom do, so a table small enough to be harmless is grouped at once.
        if not is_rounded or self._size(frame.head(8 * most)) == 8 * most:
            first_rows = keyed(frame.head(most + most // 4))
            if self._size(first_rows.select(keys).unique()) > most:
                return None
        result = self.collected(
            keyed(frame).group_by(keys).agg(nw.len().alias(REPEATS), *others).head(most + 1)
        )
        return result.sort_by([(key, "ascending") for key in keys]) if len(result) <= most else None

    def _size(self, frame: Frame) -> int:
        """Count a frame's rows."""
        return int(self.collected(frame.select(nw.len()))[0][0].as_py())

    def collected(self, frame: Frame) -> pa.Table:
        """Run a query, and return its rows as an Arrow table."""
        with self._translating_errors():
            return frame.collect(backend="pyarrow").to_native()

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each engine has its own kinds, with no common base
            raise translate_error(self.blank.title, error) from error


def translate_error(title: Message, error: Exception) -> BaseException:
    """Turn an engine's exception into an InputError with a remedy, or into Ctrl-C if it was that."""
    if str(error) == "Query interrupted":  # DuckDB's report of Ctrl-C
        return KeyboardInterrupt()
    detail = shortened(" ".join(str(error).partition("\n\n")[0].split("\n")[:3]), 300)
    if re.search(r"""(convert string|The value) ['"] *[<>≤≥]""", detail):
        return InputError("engine_given_limits", title=title, column=None)
    if "not latin-1 encoded" in detail:
        remedy = Message("engine_needs_utf8")
    elif "No space left" in detail or "max_temp_directory_size" in detail:
        remedy = Message("engine_needs_disk")
    else:
        remedy = Message("engine_needs_clean_rows")
    return InputError("engine_failed", title=title, remedy=remedy, detail=detail)
