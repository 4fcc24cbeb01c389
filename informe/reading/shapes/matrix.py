"""A confusion matrix as a square, unfolded into a row for each of its cells."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.errors import InputError
from informe.maxima import MOST_CASES, MOST_CLASSES
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT
from informe.reading.table import Table, loose, numbered
from informe.reading.values.labels import key_of
from informe.results.data import MatrixRows, Shape
from informe.settings.validation import Settings

_WORDS: dict[MatrixRows, str] = {
    "truth": r"real(?:es|idad)?|actual|true|truth|verdad(?:er[oa])?|observ(?:ed|ad[oa])|referenc(?:e|ia)",
    "prediction": r"pred|predic(?:ted|tion|ci[oó]n|h[oa])|pron[oó]stic(?:o|ad[oa])|estimad[oa]",
}
_OTHER: dict[MatrixRows, MatrixRows] = {"truth": "prediction", "prediction": "truth"}
_TOTAL = re.compile(r"(grand )?total(es| general)?|suma?")
_MAYBE_TOTAL = ("", "all")  # pandas' margin, or a leukaemia


@dataclass(frozen=True)
class _Axis:
    """The headings of the rows or of the columns."""

    classes: tuple[str, ...]
    role: MatrixRows | None  # if every heading says it, as `pred_no` and `pred_sí` do

    @property
    def keys(self) -> set[str]:
        return set(map(key_of, self.classes))


def is_matrix(table: Table) -> bool:
    """The first column names the same classes as the header, each once. One may be on a single side."""
    if len(table.rows) > MOST_CLASSES + 1 or len(table.header) < 3 or _has_lists(table):
        return False
    rows, columns = _first_column(table), list(table.header[1:])
    return _match(_axis(rows), _axis(columns)) or _match(_without_totals(rows), _without_totals(columns))


def _without_totals(headings: list[str]) -> _Axis:
    return _axis([heading for heading in headings if not _may_be_total(heading)])


def _match(down: _Axis, across: _Axis) -> bool:
    fewer, more = sorted([down.keys, across.keys], key=len)
    return len(down.keys) == len(down.classes) and len(fewer) > 1 and fewer <= more


def holds_matrices(dataset: Dataset, settings: Settings) -> bool:
    """Whoever names columns of the file as models says that its rows are cases."""
    if settings.matrix_rows:
        return True
    if settings.probabilities or any(SLOT in name or dataset.has(name) for name in settings.models):
        return False
    return any(map(is_matrix, dataset.tables))


def unfolded(dataset: Dataset, settings: Settings) -> Dataset:
    """The two columns are new, so they take any names that the settings give them."""
    _refuse_options_for_cases(dataset, settings)
    header = (settings.truth or "real", settings.models[0] if settings.models else "predicción")
    tables, roles = zip(*(_unfolded(table, header, settings) for table in dataset.tables), strict=True)
    if len(set(roles)) > 1:
        raise InputError(
            "Unas matrices tienen la clase real en las filas y otras, en las columnas. Iguálelas."
        )
    return replace(dataset, tables=tables, shape=Shape(matrix_rows=roles[0]))


def _refuse_options_for_cases(dataset: Dataset, settings: Settings) -> None:
    flags = [flag for flag in settings.columns_by_flag() if flag not in ("--real", "--orden")]
    if settings.probabilities:
        flags.append("--probabilidades")
    if set(settings.kinds.values()) - {"label"}:
        flags.append("--tipo")
    if len(settings.models) > 1 or any(SLOT in name or dataset.has(name) for name in settings.models):
        flags.append("--modelo")
    if flags:
        raise InputError(
            f"En {dataset.title} hay una matriz de confusión, que solo tiene los recuentos de un modelo. "
            f"Quite {', '.join(flags)}, o use los datos con una fila por caso."
        )


def _unfolded(table: Table, header: tuple[str, str], settings: Settings) -> tuple[Table, MatrixRows]:
    if len(table.rows) > MOST_CLASSES + 1 or _has_lists(table):
        raise _no_matrix(table)
    if len(table.rows) == len(table.header) and all(map(str.isdecimal, table.header)):
        # Saved without its index, so the rows have the classes of the columns.
        headings = pa.chunked_array([table.header], pa.string())
        table = replace(table, header=("", *table.header), columns=(headings, *table.columns))
    rows, columns = _first_column(table), list(table.header[1:])
    if min(len(rows), len(columns)) < 2 or len(set(map(key_of, rows))) < len(rows):
        raise _no_matrix(table)

    counts = _counts(table, settings)
    if _ends_in_totals(counts, rows[-1], table):
        counts, rows = counts[:-1], rows[:-1]
    if _ends_in_totals(counts.T, columns[-1], table):
        counts, columns = counts[:, :-1], columns[:-1]
    if not (all(rows) and all(columns) and 0 < counts.sum() <= MOST_CASES):
        raise _no_matrix(table)
    down, across = _axis(rows), _axis(columns)
    role = settings.matrix_rows or _role_of_rows(table, down, across)

    row, column = np.nonzero(counts)
    cells = [pa.chunked_array([down.classes]).take(row), pa.chunked_array([across.classes]).take(column)]
    if role == "prediction":
        cells.reverse()
    repeats = counts[row, column].astype(np.int64)
    return replace(table, header=header, columns=tuple(cells), rows=numbered(len(row)), repeats=repeats), role


def _counts(table: Table, settings: Settings) -> Floats:
    """An empty cell is a zero, as in a pivot table."""
    body = Dataset([replace(table, header=table.header[1:], columns=table.columns[1:])], settings.decimal)
    fault = (
        "no es un número de casos. Una matriz de confusión con proporciones o porcentajes no dice cuántos "
        "casos hay: expórtela con los recuentos, sin normalizar."
    )
    if settings.matrix_rows is None:
        fault += f' Si cada fila es un solo caso con sus probabilidades, añada --probabilidades "{SLOT}".'
    columns = []
    for name in body.header:
        counts = np.nan_to_num(body.numbers(name, whole=True))
        body.refuse_any(name, (counts < 0) | (counts != np.floor(counts)), fault)
        columns.append(counts)
    return np.column_stack(columns)


def _ends_in_totals(counts: Floats, heading: str, table: Table) -> bool:
    if not _may_be_total(heading):
        return False
    adds_up = np.array_equal(counts[:-1].sum(axis=0), counts[-1])
    if not adds_up and _TOTAL.fullmatch(loose(heading)):
        raise InputError(
            f"En la matriz de {table.title}, {quoted(heading)} no es la suma de las demás celdas. "
            "Revise los recuentos."
        )
    return adds_up


def _may_be_total(heading: str) -> bool:
    return loose(heading) in _MAYBE_TOTAL or bool(_TOTAL.fullmatch(loose(heading)))


def _axis(headings: list[str]) -> _Axis:
    for role, words in _WORDS.items():
        for form in (rf"(?:{words})[\s_.:=]+(.+)", rf"(.+?)[\s_(]+(?:{words})\)?"):
            found = [re.fullmatch(form, heading, re.IGNORECASE) for heading in headings]
            if headings and all(found):
                return _Axis(tuple(match[1] for match in found if match), role)
    return _Axis(tuple(headings), None)


def _role_of_rows(table: Table, down: _Axis, across: _Axis) -> MatrixRows:
    """Tools differ, so only the headings can tell. A corner such as `real\\predicho` starts with the rows."""
    corner = loose(table.header[0].partition("\\")[0])
    said = {role for role, words in _WORDS.items() if re.search(rf"\b(?:{words})\b", corner)}
    if down.role:
        said.add(down.role)
    if across.role:
        said.add(_OTHER[across.role])
    if len(said) != 1:
        raise InputError(
            f"En {table.title} hay una matriz de confusión de {listed(down.classes, most=5)}, pero no se "
            "sabe qué son sus filas. Si son la clase real, como en scikit-learn, añada --filas-matriz real; "
            "si son la predicción, como en caret, --filas-matriz prediccion."
        )
    return said.pop()


def _first_column(table: Table) -> list[str]:
    return [(text or "").strip() for text in table.columns[0].cast(pa.string()).to_pylist()]


def _has_lists(table: Table) -> bool:
    return any(pa.types.is_nested(cells.type) for cells in table.columns)


def _no_matrix(table: Table) -> InputError:
    return InputError(
        f"En {table.title} no hay una matriz de confusión: las clases, una vez cada una, en la primera "
        "columna y en la cabecera, y casos en las demás celdas. Si hay una fila por caso, "
        "quite --filas-matriz."
    )
