"""Opening the user's data as one dataset: stacked, filtered, joined to the truth and in the plain shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.messages import Message
from informe.options import Trait
from informe.reading.dataset import Dataset
from informe.reading.filters import apply_filter
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.costs import with_cost_matrix_read
from informe.reading.roles.evidence import USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.models import SLOT, columns_like
from informe.reading.roles.sampling import count_repeats, read_identifiers
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.classes import with_one_truth_column, with_value_labels
from informe.reading.shapes.matrix import holds_matrices, unfold_matrices
from informe.reading.shapes.plain import refuse_lists, with_plain_models, without_lists
from informe.reading.table import Cells, Table, empty_column, normalised_name
from informe.reading.values.labels import MAYBE_EMPTY, Labels
from informe.results.audit import Earlier
from informe.results.data import Join
from informe.settings.validation import Settings


def open_dataset(source: Any, settings: Settings, earlier: Earlier | None = None) -> Dataset:
    """Read files or a frame into a dataset whose columns are ready to be given their roles."""
    tables = _read(source, hints_from(settings), settings, earlier)
    as_read = Dataset(tables, settings.decimal)
    if holds_matrices(as_read, settings):
        dataset = unfold_matrices(as_read, settings)
    else:
        dataset = _with_truth(dataset_of(tables, settings), settings, earlier)
    return with_plain_models(dataset, settings, earlier)


def _read(source: Any, hints: Hints, settings: Settings, earlier: Earlier | None) -> Sequence[Table]:
    """Read the tables, with the codes of SPSS or Stata replaced by their labels where that applies."""
    known = (*settings.class_order, *(earlier.classes if earlier else ()))
    return with_value_labels(read_tables(source, hints), with_cost_matrix_read(settings), known)


def hints_from(settings: Settings) -> Hints:
    """Tell the file readers which columns to expect, which to keep as text and which to skip."""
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
    """Return a test for the columns that need not be parsed.

    None is skipped while the truth or the models are left to a guess. Ids and counts are always parsed, since
    they are checked even when unused.
    """
    models = (*settings.models, *settings.probabilities)
    if not (settings.truth and models):
        return lambda _: False
    named = (settings.truth, *models, *settings.columns(), *settings.kinds, *settings.order)
    names, patterns = set(map(normalised_name, named)), [name for name in named if SLOT in name]

    def is_idle(column: str) -> bool:
        has_a_role = normalised_name(column) in names or any(
            columns_like([column], each) for each in patterns
        )
        return not (has_a_role or name_suggests(column, NameHint.ID, NameHint.ROW_NUMBER, NameHint.COUNT))

    return is_idle


def dataset_of(tables: Sequence[Table], settings: Settings) -> Dataset:
    """Stack the tables, and keep the rows that pass the filter."""
    refuse_lists(tables, settings.columns())
    return apply_filter(Dataset(tables, settings.decimal), settings)


def _with_truth(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """Give the dataset a single column of true classes, from its own columns or from a second file."""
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
    tables, join = _join_truth(dataset.tables, outcomes, settings.id, name, truth, may_be_late=is_audit)
    return replace(dataset, tables=tables, join=join, shape=outcomes.shape)


def with_truth_column(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Dataset:
    """Add the earlier report's truth column, empty, to an export that does not have it yet."""
    if earlier is None:
        return dataset
    name = earlier.truth_column
    asked = with_earlier_truth(dataset, settings, earlier).truth
    if normalised_name(asked or "") != normalised_name(name):
        return dataset
    return replace(dataset, tables=[_with_column(table, name) for table in dataset.tables])


def _with_column(table: Table, name: str) -> Table:
    """Add an empty column with this name, unless the table has one."""
    if table.matches(name):
        return table
    empty = empty_column(len(table.rows))
    return replace(table, header=(*table.header, name), columns=(*table.columns, empty))


def _join_truth(
    tables: Sequence[Table],
    outcomes: Dataset,
    id_name: str,
    truth_name: str,
    truth: Labels,
    may_be_late: bool,
) -> tuple[list[Table], Join]:
    """Add the truth's column to the tables, matching rows by id, and count the mismatches.

    The cell is empty where an id has no outcome. In an audit the outcomes `may_be_late`, so none need match.
    """
    own, theirs = _normalise_ids(
        read_identifiers(tables, id_name), read_identifiers(outcomes.tables, id_name)
    )
    codes = truth.without(MAYBE_EMPTY).codes
    order = np.argsort(codes < 0, kind="stable")  # of an id's rows, one with an outcome speaks for it
    lookup = theirs.take(order).combine_chunks()

    def row_of(ids: Cells) -> Cells:
        return pa.array(order).take(pc.index_in(ids, lookup, skip_nulls=True))

    first = row_of(theirs).fill_null(-1).to_numpy()
    outcomes.refuse_any(
        id_name,
        (first >= 0) & (codes >= 0) & (codes[first] != codes),
        Message("conflicting_outcomes", truth=truth_name),
    )
    rows = row_of(own)
    if rows.null_count == len(rows) and not may_be_late:
        raise InputError(
            "no_identifier_in_common",
            title=tables[0].title,
            other_title=outcomes.title,
            example=own[0].as_py(),
            other_example=theirs[0].as_py(),
        )
    column, start, result = outcomes.tables[0].cells(truth_name).take(rows), 0, []
    for table in tables:
        others = [k for k in range(len(table.header)) if k not in table.matches(truth_name)]
        header = (*(table.header[k] for k in others), truth_name)
        columns = (*(table.columns[k] for k in others), column[start : start + len(table.rows)])
        result.append(replace(table, header=header, columns=columns))
        start += len(table.rows)
    return result, Join(
        file=outcomes.tables[0].described(),
        without_outcome=rows.null_count,
        without_prediction=len(theirs)
        - pc.sum(pc.is_in(theirs, own.combine_chunks(), skip_nulls=True), min_count=0).as_py(),
        repeated_outcomes=count_repeats(theirs),
    )


def _normalise_ids(*columns: Cells) -> Sequence[Cells]:
    """Strip ids of case and leading zeros, which spreadsheets change, unless that merges two of a file."""
    plain = [
        pc.replace_substring_regex(pc.utf8_lower(ids), r"^0*(\d+)(?:[.,]0+)?$", r"\1") for ids in columns
    ]
    return plain if list(map(count_repeats, plain)) == list(map(count_repeats, columns)) else columns
