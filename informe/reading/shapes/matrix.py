"""A confusion matrix as a square, unfolded into a row for each of its cells."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.errors import Choice, InputError
from informe.maxima import MOST_CASES, MOST_CLASSES
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT
from informe.reading.table import Table, normalised_name, row_numbers
from informe.reading.values.labels import label_key
from informe.records import Record
from informe.results.data import MatrixRows, Shape
from informe.settings.notation import AXIS_WORDS, roles_in
from informe.settings.validation import Settings

_OTHER: dict[MatrixRows, MatrixRows] = {"truth": "prediction", "prediction": "truth"}
_TOTAL = re.compile(r"(grand )?total(es| general)?|suma?")
_MAYBE_TOTAL = ("", "all")  # pandas' margin, or a leukaemia


class MatrixAxis(Record):
    """The headings of the rows or of the columns."""

    classes: tuple[str, ...]
    role: MatrixRows | None  # if every heading states it, as `pred_no` and `pred_sí` do

    @property
    def keys(self) -> set[str]:
        return set(map(label_key, self.classes))


def is_matrix(table: Table) -> bool:
    """Tell whether the first column and the header name the same classes. Some may be on one side only."""
    if len(table.rows) > MOST_CLASSES + 1 or len(table.header) < 3 or _has_lists(table):
        return False
    rows, columns = first_column(table), list(table.header[1:])
    return _share_classes(read_axis(rows), read_axis(columns)) or _share_classes(
        _without_totals(rows), _without_totals(columns)
    )


def _without_totals(headings: list[str]) -> MatrixAxis:
    return read_axis([heading for heading in headings if not _may_be_total(heading)])


def _share_classes(down: MatrixAxis, across: MatrixAxis) -> bool:
    fewer, more = sorted([down.keys, across.keys], key=len)
    return len(down.keys) == len(down.classes) and len(fewer) > 1 and fewer <= more


def holds_matrices(dataset: Dataset, settings: Settings) -> bool:
    """Tell whether the data are matrices, which they are not if the settings name a column as a model."""
    if settings.matrix_rows:
        return True
    if settings.probabilities or any(SLOT in name or dataset.has(name) for name in settings.models):
        return False
    return any(map(is_matrix, dataset.tables))


def unfold_matrices(dataset: Dataset, settings: Settings) -> Dataset:
    """Turn each matrix into counted rows of a truth and a prediction, named as the settings ask."""
    _refuse_options_for_cases(dataset, settings)
    header = (settings.truth or "real", settings.models[0] if settings.models else "predicción")
    tables, roles = zip(*(_unfold(table, header, settings) for table in dataset.tables), strict=True)
    if len(set(roles)) > 1:
        raise InputError("matrices_transposed")
    return replace(dataset, tables=tables, shape=Shape(matrix_rows=roles[0]))


def _refuse_options_for_cases(dataset: Dataset, settings: Settings) -> None:
    """Refuse the options that need a row for each case."""
    keywords = [keyword for keyword in settings.columns_by_keyword() if keyword not in ("truth", "order")]
    if settings.model_per_file:
        keywords.append("model_per_file")
    if settings.probabilities:
        keywords.append("probabilities")
    if set(settings.kinds.values()) - {"label"}:
        keywords.append("kinds")
    if len(settings.models) > 1 or any(SLOT in name or dataset.has(name) for name in settings.models):
        keywords.append("models")
    if keywords:
        raise InputError("matrix_has_no_cases", title=dataset.title, keywords=keywords)


def _unfold(table: Table, header: tuple[str, str], settings: Settings) -> tuple[Table, MatrixRows]:
    """Return a row for each non-empty cell of one matrix, and what the matrix's rows stood for."""
    if len(table.rows) > MOST_CLASSES + 1 or _has_lists(table):
        raise InputError("no_confusion_matrix", title=table.title)
    if len(table.rows) == len(table.header) and all(map(str.isdecimal, table.header)):
        # Saved without its index, so the rows have the classes of the columns.
        headings = pa.chunked_array([table.header], pa.string())
        table = replace(table, header=("", *table.header), columns=(headings, *table.columns))
    rows, columns = first_column(table), list(table.header[1:])
    if min(len(rows), len(columns)) < 2 or len(set(map(label_key, rows))) < len(rows):
        raise InputError("no_confusion_matrix", title=table.title)

    counts = _read_counts(table, settings)
    if _ends_in_totals(counts, rows[-1], table):
        counts, rows = counts[:-1], rows[:-1]
    if _ends_in_totals(counts.T, columns[-1], table):
        counts, columns = counts[:, :-1], columns[:-1]
    if not (all(rows) and all(columns) and 0 < counts.sum() <= MOST_CASES):
        raise InputError("no_confusion_matrix", title=table.title)
    down, across = read_axis(rows), read_axis(columns)
    role = settings.matrix_rows or _role_of_rows(table, down, across)

    row, column = np.nonzero(counts)
    cells = [pa.chunked_array([down.classes]).take(row), pa.chunked_array([across.classes]).take(column)]
    if role == "prediction":
        cells.reverse()
    repeats = counts[row, column].astype(np.int64)
    return replace(
        table, header=header, columns=tuple(cells), rows=row_numbers(len(row)), repeats=repeats
    ), role


def _read_counts(table: Table, settings: Settings) -> Floats:
    """Read the body of a matrix as whole numbers. An empty cell is a zero, as in a pivot table."""
    body = Dataset([replace(table, header=table.header[1:], columns=table.columns[1:])], settings.decimal)
    as_cases = Choice({"probabilities": [SLOT]}, Message("matrix_rows_are_cases"))
    choices = [] if settings.matrix_rows or settings.models else [as_cases]
    columns = []
    for name in body.header:
        counts = np.nan_to_num(body.numbers(name, whole=True))
        is_faulty = (counts < 0) | (counts != np.floor(counts))
        body.refuse_any(name, is_faulty, Message("matrix_cell_not_a_count"), choices)
        columns.append(counts)
    return np.column_stack(columns)


def _ends_in_totals(counts: Floats, heading: str, table: Table) -> bool:
    """Tell whether the last row is the sum of the others. Refuse one that is called a total and is not."""
    if not _may_be_total(heading):
        return False
    adds_up = np.array_equal(counts[:-1].sum(axis=0), counts[-1])
    if not adds_up and _TOTAL.fullmatch(normalised_name(heading)):
        raise InputError("matrix_total_is_wrong", title=table.title, heading=heading)
    return adds_up


def _may_be_total(heading: str) -> bool:
    return normalised_name(heading) in _MAYBE_TOTAL or bool(_TOTAL.fullmatch(normalised_name(heading)))


def read_axis(headings: list[str]) -> MatrixAxis:
    """Read the classes from headings, without a word for their role that all of them share."""
    for role, words in AXIS_WORDS.items():
        for form in (rf"(?:{words})[\s_.:=]+(.+)", rf"(.+?)[\s_(]+(?:{words})\)?"):
            matches = [re.fullmatch(form, heading, re.IGNORECASE) for heading in headings]
            if headings and all(matches):
                return MatrixAxis(tuple(match[1] for match in matches if match), role)
    return MatrixAxis(tuple(headings), None)


def _role_of_rows(table: Table, down: MatrixAxis, across: MatrixAxis) -> MatrixRows:
    """Tell from the headings whether the rows are the truth or the prediction, since tools differ."""
    roles = stated_roles(table.header[0], down, across)
    if len(roles) != 1:
        choices = [
            Choice({"matrix_rows": "real"}, Message("matrix_rows_are_truth")),
            Choice({"matrix_rows": "prediccion"}, Message("matrix_rows_are_predictions")),
        ]
        raise InputError("matrix_rows_unknown", choices, title=table.title, classes=down.classes)
    return roles.pop()


def stated_roles(corner: str, down: MatrixAxis, across: MatrixAxis) -> set[MatrixRows]:
    """Return what the headings say that the rows are. A corner such as `real\\predicho` names them first."""
    roles = roles_in(corner.partition("\\")[0])
    if down.role:
        roles.add(down.role)
    if across.role:
        roles.add(_OTHER[across.role])
    return roles


def first_column(table: Table) -> list[str]:
    return [(text or "").strip() for text in table.columns[0].cast(pa.string()).to_pylist()]


def _has_lists(table: Table) -> bool:
    return any(pa.types.is_nested(cells.type) for cells in table.columns)
