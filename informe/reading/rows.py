"""The rows to judge: stacked, filtered, with the truth beside them and in the plain shape."""

import datetime
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Floats
from informe.errors import InputError
from informe.messages import listed, quoted
from informe.options import Trait
from informe.reading.dataset import Dataset
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.costs import with_cost_matrix_read
from informe.reading.roles.evidence import USUAL_NAMES, Says, says
from informe.reading.roles.models import SLOT, columns_like
from informe.reading.roles.sampling import joined
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.classes import with_one_truth_column, with_value_labels
from informe.reading.shapes.matrix import holds_matrices, unfolded
from informe.reading.shapes.plain import refuse_lists, with_plain_models, without_lists
from informe.reading.table import Table, loose, no_cells
from informe.reading.values.dates import dates_in, day_number
from informe.reading.values.labels import key_of
from informe.results.audit import Earlier
from informe.results.data import Gap
from informe.settings.notation import Comparison, labels_among
from informe.settings.validation import Settings

# MERGED: The rows that pass `--filtro`: in each column, any of its labels and all of its comparisons.

_HOLDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def filtered(whole: Dataset, settings: Settings) -> Dataset:
    dataset = whole
    for column, conditions in settings.where.items():
        if values := labels_among(conditions):
            dataset = dataset.keeping(_labelled(dataset, column, values))
    comparisons = [
        (column, each)
        for column, conditions in settings.where.items()
        for each in conditions
        if isinstance(each, Comparison)
    ]
    if comparisons:
        dataset = _compared(dataset, comparisons, settings)
    return replace(dataset, filtered_out=whole.rows_in() - dataset.rows_in())


def _labelled(dataset: Dataset, column: str, values: Sequence[str]) -> Flags:
    cells = [table.cells(column).cast(pa.string()) for table in dataset.tables]
    key_by_text = {text: key_of(text) for own in cells for text in own.unique().drop_null().to_pylist()}
    for value in values:
        if key_of(value) not in key_by_text.values():
            raise InputError(
                f"Ninguna fila de {dataset.title} pasa el --filtro {quoted(f'{column}={value}')}. "
                f"En esa columna hay {listed(sorted(key_by_text)) or 'solo celdas vacías'}."
            )
    keys = set(map(key_of, values))
    matching = pa.array([text for text, key in key_by_text.items() if key in keys], pa.string())
    return np.concatenate([pc.is_in(own, matching).to_numpy() for own in cells])


def _compared(dataset: Dataset, comparisons: Sequence[tuple[str, Comparison]], settings: Settings) -> Dataset:
    """A row that lacks a value is left out. It counts as a gap unless another comparison rules it out."""
    fails = np.zeros(dataset.size, dtype=np.bool_)
    lacks: dict[str, Flags] = {}
    for column, comparison in comparisons:
        _refuse_two_meanings(dataset, column, comparison)
        name = dataset.name(column)
        try:
            values, bound = _on_one_scale(dataset, name, comparison.bound, settings)
        except InputError as error:
            typed = quoted(f"{column}{comparison}")
            raise InputError(f"No se puede aplicar el --filtro {typed}. {error}") from None
        lacks[name] = np.isnan(values)
        fails |= ~_HOLDS[comparison.sign](values, bound) & ~lacks[name]
    passes = ~np.logical_or.reduce([fails, *lacks.values()])
    if not passes.any():
        asked = listed(f"{column}{comparison}" for column, comparison in comparisons)
        raise InputError(f"Ninguna fila de {dataset.title} pasa el --filtro {asked}. Revise sus límites.")
    gaps = (Gap(column=name, rows=dataset.rows_in(rows & ~fails)) for name, rows in lacks.items())
    return replace(dataset.keeping(passes), filter_gaps=tuple(gap for gap in gaps if gap.rows))


def _on_one_scale(
    dataset: Dataset, name: str, bound: float | datetime.date, settings: Settings
) -> tuple[Floats, float]:
    """The column's values, NaN where one is missing, and the bound."""
    if not isinstance(bound, datetime.date):
        return dataset.numbers(name), bound
    days = dates_in(dataset.tables, name, settings.locale).days
    return np.where(days < 0, np.nan, days), day_number(bound.year, bound.month, bound.day)


def _refuse_two_meanings(dataset: Dataset, column: str, comparison: Comparison) -> None:
    """`a>=1` is also the label 1 of a column called `a>`."""
    other = column + comparison.sign[0]
    if comparison.sign.endswith("=") and other in dataset.header:
        raise InputError(
            f"El --filtro {quoted(f'{column}{comparison}')} puede ser una comparación o un valor de la "
            f"columna {quoted(other)}. Si es un valor, deje un espacio antes del signo =."
        )


def open_dataset(source: Any, settings: Settings, earlier: Earlier | None = None) -> Dataset:
    tables = _read(source, hints_from(settings), settings, earlier)
    as_read = Dataset(tables, settings.decimal)
    if holds_matrices(as_read, settings):
        dataset = unfolded(as_read, settings)
    else:
        dataset = _with_truth(dataset_of(tables, settings), settings, earlier)
    return with_plain_models(dataset, settings, earlier)


def _read(source: Any, hints: Hints, settings: Settings, earlier: Earlier | None) -> Sequence[Table]:
    known = (*settings.class_order, *(earlier.classes if earlier else ()))
    return with_value_labels(read_tables(source, hints), with_cost_matrix_read(settings), known)


def _with_truth(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    is_audit = earlier is not None
    asked = settings.truth or (earlier.truth_column if earlier else "")
    if settings.truth_file is None or settings.id is None:
        dataset = with_one_truth_column(dataset, asked, settings, may_be_late=is_audit)
        return with_truth_column(dataset, settings, earlier)

    hints = replace(hints_from(settings), sheet=None, decimal_mark=None, may_be_empty=is_audit)
    outcomes = without_lists(Dataset(_read(settings.truth_file, hints, settings, earlier)))
    outcomes = with_one_truth_column(outcomes, asked, settings, may_be_late=is_audit)
    name = truth_column(outcomes, asked if outcomes.shape.truth_columns else settings.truth)
    truth = read_truth(outcomes, name, settings, earlier.classes if earlier else ())
    tables, join = joined(dataset.tables, outcomes, settings.id, name, truth, may_be_late=is_audit)
    return replace(dataset, tables=tables, join=join, shape=outcomes.shape)


def hints_from(settings: Settings) -> Hints:
    names = {*settings.columns(), *settings.models}
    if not settings.truth:
        names |= USUAL_NAMES
    return Hints(
        names=frozenset(names),
        as_written=frozenset(settings.columns(Trait.AS_WRITTEN)),
        is_idle=_idle_test(settings),
        sheet=settings.sheet,
        decimal_mark=settings.decimal,
    )


def _idle_test(settings: Settings) -> Callable[[str], bool]:
    """Only where nothing is left to guess. An id is looked at even so, for its repeats."""
    models = (*settings.models, *settings.probabilities)
    if not (settings.truth and models):
        return lambda _: False
    named = (settings.truth, *models, *settings.columns(), *settings.kinds, *settings.order)
    names, patterns = set(map(loose, named)), [name for name in named if SLOT in name]

    def is_idle(column: str) -> bool:
        has_a_role = loose(column) in names or any(columns_like([column], each) for each in patterns)
        return not (has_a_role or says(column, Says.ID, Says.ROW_NUMBER, Says.COUNT))

    return is_idle


def dataset_of(tables: Sequence[Table], settings: Settings) -> Dataset:
    """The rows that pass `--filtro`."""
    refuse_lists(tables, settings.columns())
    return filtered(Dataset(tables, settings.decimal), settings)


def with_truth_column(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """The earlier report's truth column is added, empty, where an export does not have it yet."""
    if earlier is None:
        return dataset
    name = earlier.truth_column
    asked = with_earlier_truth(dataset, settings, earlier).truth
    if loose(asked or "") != loose(name):
        return dataset
    return replace(dataset, tables=[_with_column(table, name) for table in dataset.tables])


def _with_column(table: Table, name: str) -> Table:
    if table.matches(name):
        return table
    empty = no_cells(len(table.rows))
    return replace(table, header=(*table.header, name), columns=(*table.columns, empty))
