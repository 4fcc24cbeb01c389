"""The one adapter: a table inside an engine, which is only ever asked for counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import pyarrow as pa

from informe.errors import InputError, shortened
from informe.reading.table import Table

REPEATS = "n"
Frame = nw.LazyFrame[Any]


def alias(position: int) -> str:
    """Columns are renamed on the way in, so that no query holds a user's text."""
    return f"c{position}"


@dataclass(frozen=True, eq=False)
class Source:
    frame: Frame
    blank: Table  # the columns' names and the file's, with no rows

    def column(self, name: str) -> str:
        return alias(self.blank.position(name))

    def first_rows(self, rows: int) -> pa.Table:
        return self.collected(self.frame.head(rows))

    def counts(self, frame: Frame, keys: Sequence[str], most: int, *others: nw.Expr) -> pa.Table | None:
        """How many rows have each combination of the keys; None if there are more than `most`."""
        # Scores that never repeat show in the first rows, and grouping them all would fill the disk.
        glance = frame.head(most + most // 4).select(keys).unique().select(nw.len())
        if self.collected(glance)[0][0].as_py() > most:
            return None
        found = self.collected(frame.group_by(keys).agg(nw.len().alias(REPEATS), *others).head(most + 1))
        return found.sort_by([(key, "ascending") for key in keys]) if len(found) <= most else None

    def collected(self, frame: Frame) -> pa.Table:
        try:
            return frame.collect(backend="pyarrow").to_native()
        except Exception as error:  # each engine has its own kinds, with no common base
            raise refusal(self.blank.title, error) from error


def refusal(title: str, error: Exception) -> BaseException:
    if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):  # DuckDB wraps Ctrl-C
        return KeyboardInterrupt()
    cause = shortened(" ".join(str(error).split("\n")[:3]), 300)
    return InputError(
        f"El motor no puede leer {title}. Necesita filas completas, un solo tipo de salto de línea y números "
        f"sin símbolos ni separador de miles. Su mensaje es: «{cause}»."
    )
