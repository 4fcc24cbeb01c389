"""Opening the user's data as one dataset: stacked, filtered, joined to the truth and in the plain shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from informe.arrays import Flags
from informe.options import Trait
from informe.reading.dataset import Dataset
from informe.reading.filters import apply_filter
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.maturity import unread_outcomes, with_cells_emptied
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.models import SLOT, columns_like
from informe.reading.roles.truth import read_truth, truth_column
from informe.reading.shapes.classes import one_hot_columns, with_one_truth_column, with_value_labels
from informe.reading.shapes.cost_matrix import with_cost_matrix_read
from informe.reading.shapes.matrix import holds_matrices, unfold_matrices
from informe.reading.shapes.plain import refuse_lists, with_plain_models, without_lists
from informe.reading.shapes.repeated_cases import question_repeated_cases
from informe.reading.shapes.stacked import with_a_column_per_model
from informe.reading.table import Table, empty_column, normalised_name
from informe.reading.truth_file import TruthFile, with_truth_apart, without_outcomes_of
from informe.results.audit import Earlier
from informe.settings.validation import EVERY_COLUMN, Settings


def read_data(source: Any, settings: Settings, earlier: Earlier | None = None) -> Sequence[Table]:
    """Read files or frames as a table each."""
    return _read(source, hints_from(settings), settings, earlier)


def shaped_dataset(tables: Sequence[Table], settings: Settings, earlier: Earlier | None = None) -> Dataset:
    """Filter the tables, give them their truth, and bring them to a row per case and a value per cell."""
    as_read = Dataset(tables, settings.decimal, settings=settings)
    if holds_matrices(as_read, settings):
        return with_plain_models(unfold_matrices(as_read, settings), settings, earlier)
    dataset = dataset_of(tables, settings)
    unread = unread_outcomes(dataset, settings, earlier)
    truth_file = _read_truth_file(dataset, unread, settings, earlier)
    if truth_file:
        dataset = truth_file.joined_to(dataset, settings)
        settings = with_truth_apart(settings, dataset)
    else:
        usual = [name for name in dataset.header if normalised_name(name) in USUAL_NAMES]
        if len(usual) == 1 and not _asked_truth(settings, earlier):
            refuse_lists(dataset.tables, usual, "truth_holds_lists")
        if unread is not None:
            marks = one_hot_columns(dataset, _asked_truth(settings, earlier), settings)
            dataset = with_cells_emptied(dataset, list(marks), unread)
        dataset = with_one_truth_column(
            dataset, _asked_truth(settings, earlier), settings, earlier is not None
        )
        dataset = with_truth_column(dataset, settings, earlier)
    if unread is not None:
        asked = with_earlier_truth(dataset, settings, earlier).truth
        name = truth_file.name if truth_file and not asked else truth_column(dataset, asked)
        dataset = with_cells_emptied(dataset, [name], unread)
    if not (settings.model_column or settings.model_per_file):
        question_repeated_cases(dataset, settings, earlier)
        return with_plain_models(dataset, settings, earlier)
    dataset = with_a_column_per_model(dataset, settings, earlier)
    return truth_file.with_account(dataset) if truth_file else dataset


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
        confirmed=settings.confirmed,
    )


def _idle_test(settings: Settings) -> Callable[[str], bool]:
    """Return a test for the columns that need not be parsed.

    None is skipped while the truth or the models are left to a guess, or if any may be an input. Ids and
    counts are always parsed, since they are checked even when unused.
    """
    models = (*settings.models, *settings.probabilities)
    if not (settings.truth and models) or EVERY_COLUMN in settings.features:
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
    if settings.truth:
        refuse_lists(tables, [settings.truth], "truth_holds_lists")
    refuse_lists(tables, settings.columns())
    return apply_filter(Dataset(tables, settings.decimal, settings=settings), settings)


def _asked_truth(settings: Settings, earlier: Earlier | None) -> str:
    return settings.truth or (earlier.truth_column if earlier else "")


def _read_truth_file(
    dataset: Dataset, unread: Flags | None, settings: Settings, earlier: Earlier | None
) -> TruthFile | None:
    """Read the file of outcomes, if the settings name one, without those of the `unread` rows."""
    if settings.truth_file is None or settings.id is None:
        return None
    asked = _asked_truth(settings, earlier)
    may_be_late = earlier is not None or (unread is not None and bool(unread.all()))
    hints = replace(hints_from(settings), sheet=None, decimal_mark=None, may_be_empty=may_be_late)
    outcomes = without_lists(Dataset(_read(settings.truth_file, hints, settings, earlier), settings=settings))
    if unread is not None:
        outcomes = without_outcomes_of(outcomes, dataset, unread, settings.id)
    outcomes = with_one_truth_column(outcomes, asked, settings, may_be_late)
    name = truth_column(outcomes, asked if outcomes.shape.truth_columns else settings.truth)
    truth = read_truth(outcomes, name, settings, earlier.classes if earlier else ())
    return TruthFile(outcomes, settings.id, name, truth, may_be_late)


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
