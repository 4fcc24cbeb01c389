"""The one adapter: a table inside an engine, which is only ever asked for counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from informe.errors import InputError
from informe.messages import quoted, shortened
from informe.reading.formats.frames import read_frame
from informe.reading.shapes.plain import with_lists_emptied
from informe.reading.table import Table

REPEATS = "n"
Frame = nw.LazyFrame[Any]
Step = Callable[[Frame], Frame]


def alias(position: int) -> str:
    """Columns are renamed on the way in, so that no query holds a user's text."""
    return f"c{position}"


@dataclass(frozen=True, eq=False)
class Source:
    frame: Frame
    blank: Table  # the columns' names and the file's, with no rows
    store: Step | None = None  # given if each query would parse text again

    def column(self, name: str) -> str:
        column = alias(self.blank.position(name))
        kind = self.frame.collect_schema()[column]
        if kind.is_nested() or kind in (nw.Unknown, nw.Object, nw.Binary):
            raise no_vectors(name)
        return column

    def name(self, column: str) -> str:
        return self.blank.header[self.frame.collect_schema().names().index(column)]

    def cells(self, frame: Frame, *columns: str) -> Table:
        """What a query gives, under the user's names for its columns; by default, all of them."""
        found = with_lists_emptied(read_frame(self.collected(frame.select(columns) if columns else frame)))
        header = tuple(map(self.name, columns)) or self.blank.header
        return replace(
            self.blank,
            header=header,
            columns=found.columns,
            rows=found.rows,
            repeats=np.ones_like(found.rows),
        )

    def parsed_once(self, frame: Frame) -> Frame:
        """For a frame that many queries will read."""
        with self._refusing():
            return self.store(frame) if self.store else frame

    def counts(
        self,
        frame: Frame,
        keys: Sequence[str],
        most: int,
        *others: nw.Expr,
        keyed: Step = lambda frame: frame,
    ) -> pa.Table | None:
        """How many rows have each combination of the keys, which `keyed` may add; None past `most`."""
        # Scores that never repeat show in the first rows, and grouping them all would fill the disk.
        glance = keyed(frame.head(most + most // 4)).select(keys).unique().select(nw.len())
        if self.collected(glance)[0][0].as_py() > most:
            return None
        found = self.collected(
            keyed(frame).group_by(keys).agg(nw.len().alias(REPEATS), *others).head(most + 1)
        )
        return found.sort_by([(key, "ascending") for key in keys]) if len(found) <= most else None

    def collected(self, frame: Frame) -> pa.Table:
        with self._refusing():
            return frame.collect(backend="pyarrow").to_native()

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each engine has its own kinds, with no common base
            raise refusal(self.blank.title, error) from error


def no_vectors(name: str) -> InputError:
    return InputError(
        f"Con un motor, la columna {quoted(name)} debe tener un valor por fila, no una lista ni un vector. "
        "Saque antes a otra columna el que interese (en Spark, con vector_to_array), "
        "o lea los datos sin motor."
    )


def refusal(title: str, error: Exception) -> BaseException:
    if str(error) == "Query interrupted":  # DuckDB's report of Ctrl-C
        return KeyboardInterrupt()
    cause = shortened(" ".join(str(error).partition("\n\n")[0].split("\n")[:3]), 300)
    if "not latin-1 encoded" in cause:
        remedy = "Tiene caracteres de Windows que no admite, como €. Guárdelo como «CSV UTF-8»"
    elif "No space left" in cause or "max_temp_directory_size" in cause:
        remedy = "Se ha llenado la carpeta temporal. Libere espacio o indique otra en la variable TMPDIR"
    else:
        remedy = (
            "Necesita filas completas, texto en UTF-8 con un solo tipo de salto de línea, y números sin "
            "símbolos ni separador de miles. Prepárelo así"
        )
    return InputError(
        f"El motor no puede leer {title}. {remedy} o, si cabe en memoria, léalo sin motor (quite --motor): "
        f"el lector habitual es menos estricto. El mensaje del motor es: «{cause}»."
    )
