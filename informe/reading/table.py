"""A table as it was found, before any cell is given a meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Ints
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.records import Record
from informe.results.data import DataFile
from informe.settings.notation import folded

Cells = Any  # a pyarrow.ChunkedArray; pyarrow publishes no types


class Table(Record, eq=False):
    """The header and columns of one file or frame, with what is known of how it was saved."""

    header: tuple[str, ...]
    columns: tuple[Cells, ...]  # numbers, booleans, text, or vectors: lists of numbers and Spark's structs
    rows: Ints  # the number under which the user finds each row
    name: str | None = None  # the file's, without its folder; None for data in memory
    sha256: str | None = None
    database: str | None = None  # its name, if the rows are those of a query
    separator: str | None = None
    has_quotes: bool = False
    decimal_mark: str | None = None  # of the columns that were parsed as the file was read
    sheet: str | None = None
    header_row: int | None = None
    other_rows: tuple[int, ...] = ()  # totals, notes and the like, which were left out
    hidden_rows: tuple[int, ...] = ()  # those that a workbook hides, which are read like any other
    # By column, the word that SPSS or Stata gives each code.
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of a frame's ordered categories
    uncalculated: frozenset[str] = frozenset()  # columns of formulas that were saved without their results
    originals: Mapping[str, Cells] = field(default_factory=dict)  # columns as saved, to be written out again
    # Where an engine did the reading: how many rows each one stands for, and the files that they came from.
    repeats: Ints | None = None
    parts: tuple[DataFile, ...] = ()

    def described(self) -> DataFile:
        """Return the record of this file that the results keep."""
        hidden = self.hidden_rows
        return DataFile(
            name=self.name or "",
            sha256=self.sha256 or "",
            sheet=self.sheet,
            header_row=self.header_row,
            other_rows=self.other_rows,
            # The rows of a matrix were renumbered as it was unfolded; any others may have been filtered.
            hidden_rows=int(np.isin(hidden, self.rows).sum())
            if hidden and self.repeats is None
            else len(hidden),
        )

    @property
    def title(self) -> Message:
        """The phrase that names the table in messages: its file's name, or «los datos»."""
        return Message("table_title", name=self.name)

    @property
    def texts(self) -> Iterator[Cells]:
        """The columns that hold text."""
        return (cells for cells in map(decode_categories, self.columns) if pa.types.is_string(cells.type))

    def matches(self, name: str) -> list[int]:
        """Return the positions of the columns with this name, exactly or, if none has it, loosely."""
        alike = self._positions.get(normalised_name(name), [])
        return [k for k in alike if self.header[k] == name] or [*alike]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """The positions of the columns that have each normalised name."""
        positions: dict[str, list[int]] = {}
        for k, heading in enumerate(self.header):
            positions.setdefault(normalised_name(heading), []).append(k)
        return positions

    def position(self, name: str) -> int:
        """Return the position of the column with this name. Refuse if there is none, or several."""
        positions = self.matches(name)
        if not positions:
            raise InputError("unknown_column", title=self.title, column=name, header=self.header)
        if len(positions) > 1:
            raise InputError("repeated_column", title=self.title, column=name, times=len(positions))
        return positions[0]

    def cells(self, name: str) -> Cells:
        """Return a column's cells, with categories decoded and vectors written as text."""
        return decode_categories(self.stored(name))

    def stored(self, name: str) -> Cells:
        """Return a column's cells with their categories still encoded, and vectors written as text."""
        cells = self.columns[self.position(name)]
        return _vectors_as_text(cells) if pa.types.is_nested(cells.type) else cells

    def with_cells(self, name: str, cells: Cells) -> "Table":
        """Return the table with these cells in place of a column's."""
        at = self.position(name)
        return replace(self, columns=(*self.columns[:at], cells, *self.columns[at + 1 :]))

    def keeping(self, kept: Flags) -> "Table":
        """Return the table with only the flagged rows."""
        if kept.all():
            return self
        # Categories are decoded, because one of them may be left with no rows.
        columns = tuple(decode_categories(cells.filter(kept)) for cells in self.columns)
        repeats = None if self.repeats is None else self.repeats[kept]
        return replace(self, columns=columns, rows=self.rows[kept], repeats=repeats)

    def without_copies(self) -> "Table":
        """Drop the columns that repeat an earlier one's name and contents, as a join often leaves."""
        first: dict[str, Cells] = {}
        kept = []
        for k, (name, cells) in enumerate(zip(self.header, self.columns, strict=True)):
            if not (
                name and name in first and decode_categories(cells).equals(decode_categories(first[name]))
            ):
                kept.append(k)
            first.setdefault(name, cells)
        header, columns = tuple(self.header[k] for k in kept), tuple(self.columns[k] for k in kept)
        return replace(self, header=header, columns=columns)

    def refuse_uncalculated(self, name: str) -> None:
        """Refuse the column if it holds formulas that were saved without their results."""
        if self.uncalculated and self.header[self.position(name)] in self.uncalculated:
            raise InputError("uncalculated_formulas", title=self.title, column=name)

    def no_cases(self) -> InputError:
        """Return the error for a table that has a header and no rows."""
        return InputError("no_cases", title=self.title)

    def refusal(self, name: str, at: int, fault: Message, choices: Iterable[Choice] = ()) -> InputError:
        """Return an error that points at one cell. The sentence `fault` goes on from the cell's value."""
        value = self.cells(name)[at].as_py()
        row = int(self.rows[at]) if self.repeats is None else None
        return InputError(
            "faulty_cell", choices, title=self.title, column=name, row=row, value=value, fault=fault
        )


def blank_table(header: Sequence[str]) -> Table:
    """Return a table with this header and no rows."""
    return Table(
        tuple(map(str.strip, header)), (pa.chunked_array([], pa.string()),) * len(header), row_numbers(0)
    )


def empty_column(rows: int) -> Cells:
    """Return a column of empty cells."""
    return pa.chunked_array([pa.nulls(rows, pa.string())])


def is_empty(cells: Cells) -> bool:
    """Tell whether a column has no value at all, as the unread ones of a wide file do."""
    return bool(cells.null_count == len(cells))


def categories(cells: Cells) -> set[str]:
    """Return the values of a column of categories. Any other column has none."""
    chunks = cells.chunks if pa.types.is_dictionary(cells.type) else ()
    return {text for chunk in chunks for text in chunk.dictionary.to_pylist()}


def decode_categories(cells: Cells) -> Cells:
    """Decode a column of categories into its values. Any other column is returned as it is."""
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def as_text(cells: Cells) -> Cells:
    """Convert a column of any type to text."""
    return _vectors_as_text(cells) if pa.types.is_nested(cells.type) else cells.cast(pa.string())


def _vectors_as_text(vectors: Cells) -> Cells:
    if pa.types.is_struct(vectors.type):
        return pa.chunked_array([[cell and str(cell) for cell in vectors.to_pylist()]], pa.string())
    inside = pc.binary_join(vectors.cast(pa.list_(pa.string())), ", ")
    return pc.binary_join_element_wise("[", inside, "]", "")


def row_numbers(size: int, first: int = 1) -> Ints:
    """Return `size` consecutive row numbers."""
    return np.arange(first, first + size, dtype=np.int64)


def normalised_name(name: str) -> str:
    """Normalise a name's case, accents and underscores, since people type `ano_real` for «Año real»."""
    return folded(name.replace("_", " ")).replace("ñ", "n")


def matching_names(typed: str, names: Sequence[str]) -> list[str]:
    """Return the names that equal the typed one exactly or, if none does, loosely."""
    exact = [name for name in names if name == typed]
    return exact or [name for name in names if normalised_name(name) == normalised_name(typed)]


def first_true(flags: Cells) -> int | None:
    """Return the position of the first true cell, or None if there is none."""
    at: int = pc.index(flags, True).as_py()
    return at if at >= 0 else None
