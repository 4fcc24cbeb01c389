"""A table as it was found, before any cell is given a meaning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Ints
from informe.errors import InputError
from informe.messages import listed, quoted, suggestion
from informe.results.data import DataFile
from informe.settings.notation import folded

Cells = Any  # a pyarrow.ChunkedArray; pyarrow publishes no types


@dataclass(frozen=True, eq=False)
class Table:
    header: tuple[str, ...]
    columns: tuple[Cells, ...]  # numbers, booleans, text, or vectors: lists of numbers and Spark's structs
    rows: Ints  # the number under which the user finds each row
    name: str | None = None  # the file's, without its folder; None for data in memory
    sha256: str | None = None
    separator: str | None = None
    has_quotes: bool = False
    decimal_mark: str | None = None  # of the columns that were parsed as the file was read
    sheet: str | None = None
    header_row: int | None = None
    other_rows: tuple[int, ...] = ()  # totals, notes and the like, which were left out
    # By column, the word that SPSS or Stata gives each code.
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of a frame's ordered categories
    uncalculated: frozenset[str] = frozenset()  # columns of formulas that were saved without their results
    # Where an engine did the reading: how many rows each one stands for, and the files that they came from.
    repeats: Ints | None = None
    parts: tuple[DataFile, ...] = ()

    def described(self) -> DataFile:
        return DataFile(
            name=self.name or "",
            sha256=self.sha256 or "",
            sheet=self.sheet,
            header_row=self.header_row,
            other_rows=self.other_rows,
        )

    @property
    def title(self) -> str:
        """How messages name it."""
        return quoted(self.name) if self.name else "los datos"

    @property
    def texts(self) -> Iterator[Cells]:
        """The columns that hold text."""
        return (cells for cells in map(spelt_out, self.columns) if pa.types.is_string(cells.type))

    def matches(self, name: str) -> list[int]:
        """The columns with exactly this name or, if none has it, with it in another case or accents."""
        exact = [k for k, found in enumerate(self.header) if found == name]
        return exact or [k for k, found in enumerate(self.header) if loose(found) == loose(name)]

    def position(self, name: str) -> int:
        found = self.matches(name)
        if not found:
            raise InputError(
                f"En {self.title} no hay ninguna columna {quoted(name)}.{suggestion(name, self.header)} "
                f"Las columnas son {listed(filter(None, self.header), most=30)}."
            )
        if len(found) > 1:
            raise InputError(
                f"En {self.title} hay {len(found)} columnas llamadas {quoted(name)} y no se puede saber "
                "cuál usar. Deles nombres distintos."
            )
        return found[0]

    def cells(self, name: str) -> Cells:
        return spelt_out(self.stored(name))

    def stored(self, name: str) -> Cells:
        """The cells, still as categories if they came so. Vectors are written out as text."""
        cells = self.columns[self.position(name)]
        return _written_out(cells) if pa.types.is_nested(cells.type) else cells

    def keeping(self, kept: Flags) -> "Table":
        if kept.all():
            return self
        # Spelt out, since a category may be left with no rows.
        columns = tuple(spelt_out(cells.filter(kept)) for cells in self.columns)
        repeats = None if self.repeats is None else self.repeats[kept]
        return replace(self, columns=columns, rows=self.rows[kept], repeats=repeats)

    def without_copies(self) -> "Table":
        """A join often leaves a column twice, with the same name and contents."""
        first: dict[str, Cells] = {}
        kept = []
        for k, (name, cells) in enumerate(zip(self.header, self.columns, strict=True)):
            if not (name and name in first and spelt_out(cells).equals(spelt_out(first[name]))):
                kept.append(k)
            first.setdefault(name, cells)
        header, columns = tuple(self.header[k] for k in kept), tuple(self.columns[k] for k in kept)
        return replace(self, header=header, columns=columns)

    def refuse_uncalculated(self, name: str) -> None:
        if self.uncalculated and self.header[self.position(name)] in self.uncalculated:
            raise InputError(
                f"En {self.title}, la columna {quoted(name)} tiene fórmulas que nunca se han calculado, así "
                "que solo guarda ceros o celdas vacías. Abra el libro con una hoja de cálculo, recalcúlelo "
                "y guárdelo de nuevo."
            )

    def no_cases(self) -> InputError:
        return InputError(f"En {self.title} no hay ningún caso, solo los nombres de las columnas.")

    def refusal(self, name: str, at: int, fault: str) -> InputError:
        """An error that points at one cell; `fault` goes on from its value."""
        value = self.cells(name)[at].as_py()
        shown = "una celda vacía" if value is None else quoted(value)
        row = f", fila {self.rows[at]}" if self.repeats is None else ""
        return InputError(f"En {self.title}, columna {quoted(name)}{row}: {shown} {fault}")


def blank_table(header: Sequence[str]) -> Table:
    return Table(
        tuple(map(str.strip, header)), (pa.chunked_array([], pa.string()),) * len(header), numbered(0)
    )


def no_cells(rows: int) -> Cells:
    """A column that is empty, or was not read."""
    return pa.chunked_array([pa.nulls(rows, pa.string())])


def spelt_out(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def as_text(cells: Cells) -> Cells:
    return _written_out(cells) if pa.types.is_nested(cells.type) else cells.cast(pa.string())


def _written_out(vectors: Cells) -> Cells:
    if pa.types.is_struct(vectors.type):
        return pa.chunked_array([[cell and str(cell) for cell in vectors.to_pylist()]], pa.string())
    inside = pc.binary_join(vectors.cast(pa.list_(pa.string())), ", ")
    return pc.binary_join_element_wise("[", inside, "]", "")


def numbered(size: int, first: int = 1) -> Ints:
    return np.arange(first, first + size, dtype=np.int64)


def loose(name: str) -> str:
    """A name as it is compared: people type `ano_real` for «Año real»."""
    return folded(name.replace("_", " ")).replace("ñ", "n")


def meant_by(typed: str, names: Sequence[str]) -> list[str]:
    """The names that are as typed or, if none is, loosely so."""
    exact = [name for name in names if name == typed]
    return exact or [name for name in names if loose(name) == loose(typed)]


def first_true(flags: Cells) -> int | None:
    at: int = pc.index(flags, True).as_py()
    return at if at >= 0 else None
