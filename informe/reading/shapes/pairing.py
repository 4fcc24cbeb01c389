"""Which rows are the same case, where each model has rows of its own: in a long table, or in its own file."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags, Ints
from informe.errors import Choice, InputError
from informe.maxima import MOST_MODELS
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.roles.sampling import count_repeats, normalise_ids, read_identifiers, stacked_texts
from informe.reading.table import normalised_name
from informe.reading.values.labels import MAYBE_EMPTY, label_key, labels
from informe.records import Record
from informe.settings.validation import Settings

# These options name columns that may differ from one model's row to another's, or are checked apart.
_NOT_OF_THE_CASE = ("truth", "id", "model_column", "where", "order")


class Stack(Record, eq=False):
    """A dataset in which each row is one model's prediction for one case."""

    dataset: Dataset
    rows: Mapping[str, Flags]  # of each model, by its name
    outcomes: Ints  # the code of each row's true class, or -1

    @cached_property
    def parts(self) -> dict[str, Dataset]:
        """Each model's rows, as a dataset of its own."""
        kept = {name: self.dataset.keeping(rows) for name, rows in self.rows.items()}
        return {
            name: replace(part, tables=[table for table in part.tables if len(table.rows)])
            for name, part in kept.items()
        }


def id_columns(dataset: Dataset) -> list[str]:
    """List the columns that are named like an id."""
    named = (name for name in dataset.header if name_suggests(name, NameHint.ID, NameHint.ROW_NUMBER))
    return list(filter(dataset.has, named))


def rows_by_column(dataset: Dataset, column: str) -> dict[str, Flags]:
    """Flag the rows of each model that a column names, in the order in which they first appear."""
    names = labels([table.stored(column) for table in dataset.tables], MOST_MODELS)
    if names is None:
        raise InputError("model_column_too_varied", column=column, most=MOST_MODELS)
    unnamed = (names.codes < 0) | names.among({key for key in MAYBE_EMPTY if not key.isalpha()})
    dataset.refuse_any(column, unnamed, Message("row_names_no_model"))
    rows = {text: names.among({key}) for key, text in names.spellings.items()}
    return dict(sorted(rows.items(), key=lambda item: int(item[1].argmax())))


def rows_by_file(dataset: Dataset) -> dict[str, Flags]:
    """Flag the rows of each file, by the name of its model: the file's, without its suffix."""
    if not all(table.name for table in dataset.tables):
        raise InputError("model_per_file_needs_files")
    names = [PurePath((table.name or "").removesuffix(".gz")).stem for table in dataset.tables]
    keys = list(map(normalised_name, names))
    for name, key, table in zip(names, keys, dataset.tables, strict=True):
        if keys.count(key) > 1:
            raise InputError("model_files_share_a_name", name=name)
        if not len(table.rows):
            raise table.no_cases()
    return dict(zip(names, rows_of_tables(dataset), strict=True))


def rows_of_tables(dataset: Dataset) -> list[Flags]:
    """Flag the rows of each table."""
    owner = np.repeat(np.arange(len(dataset.tables)), [len(table.rows) for table in dataset.tables])
    return [owner == k for k in range(len(dataset.tables))]


def pair_rows(stack: Stack, settings: Settings) -> list[Ints]:
    """Return the case of each row of each model, paired by `--id` or else by order.

    Rows that are paired must agree on the outcome, and on every other column that describes the case.
    """
    if settings.id:
        cases = cases_by_id(stack, settings.id)
    elif can_pair_by_order(stack):
        cases = [np.arange(rows.sum()) for rows in stack.rows.values()]
    else:
        choices = [Choice({"id": name}, Message("id_is", column=name)) for name in usable_ids(stack)]
        sizes = {name: int(rows.sum()) for name, rows in stack.rows.items()}
        raise InputError("models_not_in_one_order", choices, sizes=sizes)
    for keyword, columns in settings.columns_by_keyword().items():
        for column in () if keyword in _NOT_OF_THE_CASE else columns:
            _refuse_differences(stack, cases, column)
    return cases


def can_pair_by_order(stack: Stack) -> bool:
    """Tell whether every model has the same outcomes in the same order, and no id says otherwise."""
    first, *others = (stack.outcomes[rows] for rows in stack.rows.values())
    if not all(np.array_equal(first, other) for other in others):
        return False
    # Rows that are sorted by class have the same outcomes, whatever their order within each class.
    for name in usable_ids(stack):
        own, *theirs = cases_by_id(stack, name)
        if any((cases != own).any() and (cases < len(own)).all() for cases in theirs):
            return False
    return True


def usable_ids(stack: Stack) -> Iterator[str]:
    """Yield the columns, among those named like an id, by which the rows can be paired."""
    for name in id_columns(stack.dataset):
        try:
            cases_by_id(stack, name)
        except InputError:
            continue
        yield name


def cases_by_id(stack: Stack, column: str) -> list[Ints]:
    """Number the cases by their id, as they first appear, and return the case of each row of each model."""
    ids = normalise_ids(*(read_identifiers(part.tables, column) for part in stack.parts.values()))
    encoded = pa.concat_arrays([own.combine_chunks() for own in ids]).dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy().astype(np.int64)
    cases = np.split(codes, np.cumsum([len(own) for own in ids])[:-1])
    known = np.full(len(encoded.dictionary), -1)
    for (name, part), own, texts in zip(stack.parts.items(), cases, ids, strict=True):
        part.refuse_any(column, own < 0, Message("row_to_pair_lacks_id"))
        if count_repeats(texts):
            part.refuse_any(column, np.bincount(own)[own] > 1, Message("id_repeats_in_a_model", model=name))
        if own.min() >= len(cases[0]):
            raise InputError("models_share_no_case", models=[next(iter(stack.parts)), name], column=column)
        outcomes = stack.outcomes[stack.rows[name]]
        differs = (known[own] >= 0) & (outcomes >= 0) & (known[own] != outcomes)
        part.refuse_any(column, differs, Message("outcome_differs_by_model"))
        known[own] = np.maximum(known[own], outcomes)
    return cases


def _refuse_differences(stack: Stack, cases: list[Ints], column: str) -> None:
    """Refuse a column, such as a weight or a group, whose value for one case depends on the model."""
    having = [(part, own) for part, own in zip(stack.parts.values(), cases, strict=True) if part.has(column)]
    for k, (part, own) in enumerate(having):
        for before, theirs in having[:k]:
            _, here, there = np.intersect1d(own, theirs, assume_unique=True, return_indices=True)
            differs = np.zeros(part.size, dtype=np.bool_)
            differs[here] = _keys(part, column)[here] != _keys(before, column)[there]
            if differs.any():
                with suppress(InputError):  # two files may write one number in two ways
                    differs[here] &= part.numbers(column)[here] != before.numbers(column)[there]
            part.refuse_any(column, differs, Message("value_differs_by_model"))
            if len(here) == part.size:  # every case has now been compared
                break


def _keys(dataset: Dataset, column: str) -> np.ndarray:
    encoded = pc.dictionary_encode(stacked_texts(dataset, column).fill_null("").combine_chunks())
    keys = np.array(list(map(label_key, encoded.dictionary.to_pylist())), dtype=object)
    return np.asarray(keys[encoded.indices.to_numpy()])
