"""Classes that are written in code (as indexes, one-hot columns or labelled values), turned into names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT, columns_like, index_in
from informe.reading.table import Cells, Table, decode_categories
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, Labels, label_key
from informe.settings.notation import excluded_among, labels_among
from informe.settings.validation import Settings

ValueLabels = Mapping[str, str]  # a column's value labels, by the key of their code


def with_named_truth(dataset: Dataset, name: str, truth: Labels, classes: Sequence[str]) -> Dataset:
    """Replace class indexes in the truth with their classes. A truth that holds those classes is kept."""
    keys = set(map(label_key, classes))
    if len(keys) < len(classes):
        raise InputError("class_order_repeats")
    if truth.spellings.keys() <= keys:
        return dataset
    if _are_indexes(truth.keys, classes):
        return _replace_indexes(dataset, name, truth, classes)
    lacking = [text for key, text in truth.spellings.items() if key not in keys]
    raise InputError("class_order_lacks_classes", lacking=lacking, column=name)


def with_named_columns(dataset: Dataset, pattern: str, classes: Sequence[str]) -> Dataset:
    """Rename a pattern's columns from indexes to classes: `prob_0` becomes `prob_no`."""
    slots = {name: label_key(slot) for name, slot in columns_like(dataset.header, pattern).items()}
    indexes = {name: index for name, slot in slots.items() if (index := index_in(slot)) is not None}
    if not indexes or (set(slots.values()) <= set(map(label_key, classes)) and 0 not in indexes.values()):
        return dataset
    if sorted(indexes.values()) != list(range(len(classes))):
        raise InputError(
            "class_order_misfits_columns", last=len(classes) - 1, pattern=pattern, columns=list(indexes)
        )
    names = {name: pattern.replace(SLOT, classes[index]) for name, index in indexes.items()}
    tables = [
        replace(table, header=tuple(names.get(name, name) for name in table.header))
        for table in dataset.tables
    ]
    return replace(dataset, tables=tables)


def with_named_predictions(dataset: Dataset, name: str, classes: Sequence[str], is_only_use: bool) -> Dataset:
    """Replace class indexes in a column of predictions with their classes.

    Numbers that are classes too are read as indexes only if `is_only_use`: no other model needs `--clases`.
    """
    labels = dataset.labels(name)
    if labels is None:
        return dataset
    keys = list(map(label_key, classes))
    labels = labels.without(MAYBE_EMPTY - set(keys))
    if not labels.keys or not _are_indexes(labels.keys, classes):
        return dataset
    is_doubtful = set(labels.keys) <= set(keys) and any(
        keys[index_in(key) or 0] != key for key in labels.keys
    )
    if is_doubtful and not is_only_use:
        raise InputError("values_are_indexes_or_classes", column=name)
    return _replace_indexes(dataset, name, labels, classes)


def _are_indexes(keys: Collection[str], classes: Sequence[str]) -> bool:
    return all(index_in(key) in range(len(classes)) for key in keys)


def _replace_indexes(dataset: Dataset, name: str, labels: Labels, classes: Sequence[str]) -> Dataset:
    names = pa.array([classes[index_in(key) or 0] for key in labels.keys])
    return dataset.replacing([name], {name: names.take(pa.array(labels.codes, mask=labels.codes < 0))})


def one_hot_columns(dataset: Dataset, pattern: str, settings: Settings) -> dict[str, str]:
    """Map each column of a one-hot truth to its class. There are none unless `pattern` is a pattern."""
    if SLOT not in pattern or dataset.has(pattern):
        return {}
    classes = columns_like(dataset.header, pattern)
    for other in (*settings.models, *settings.probabilities, *settings.columns()):
        if other != pattern:  # `y_{clase}` also fits `y_pred`
            for name in columns_like(classes, other) if SLOT in other else [other]:
                classes.pop(name, None)
    return classes


def with_one_truth_column(dataset: Dataset, pattern: str, settings: Settings, may_be_late: bool) -> Dataset:
    """Fold a one-hot truth, with a column of 0 and 1 for each class, into one column named `pattern`.

    With `may_be_late`, as in an audit, the data may have no such columns yet.
    """
    if SLOT not in pattern or dataset.has(pattern):
        return dataset
    classes = one_hot_columns(dataset, pattern, settings)
    if may_be_late and not classes:
        return dataset
    if len(classes) < 2:
        raise InputError("one_hot_lacks_columns", pattern=pattern, title=dataset.title, header=dataset.header)

    names = list(classes)
    marks = np.column_stack([dataset.numbers(name) for name in names])
    ones, is_blank = marks == 1, np.isnan(marks)
    for k, name in enumerate(names):
        is_other = ~(ones[:, k] | is_blank[:, k] | (marks[:, k] == 0))
        dataset.refuse_any(name, is_other, Message("cell_not_zero_or_one", pattern=pattern))
    has_no_outcome = is_blank.all(axis=1)
    is_faulty = (ones.sum(axis=1) != 1) & ~has_no_outcome
    dataset.refuse_any(names[0], is_faulty, Message("row_not_one_hot", columns=names))
    truth = pa.array(list(classes.values())).take(pa.array(ones.argmax(axis=1), mask=has_no_outcome))
    shape = dataset.shape.model_copy(update={"truth_columns": tuple(names)})
    return replace(dataset.replacing(names, {pattern: truth}), shape=shape)


def with_value_labels(tables: Sequence[Table], settings: Settings, known: Sequence[str]) -> list[Table]:
    """Replace the codes of SPSS and Stata with their value labels, where the settings use those words.

    `known` are the classes of an earlier report.
    """
    classes = [*known, *filter(None, [settings.positive])]
    if isinstance(settings.cost_matrix, dict):
        classes += settings.cost_matrix
    return [
        _apply_value_labels(table, settings, classes) if table.value_labels else table for table in tables
    ]


def _apply_value_labels(table: Table, settings: Settings, classes: Sequence[str]) -> Table:
    """Put value labels in the filtered columns, the truth, and the predictions that share its codes."""
    labelled = {
        k: {label_key(code): word for code, word in table.value_labels.get(name, {}).items()}
        for k, name in enumerate(table.header)
    }
    chosen: dict[int, ValueLabels] = {}
    for name, conditions in settings.where.items():
        values = [*labels_among(conditions), *excluded_among(conditions)]
        chosen |= {k: labelled[k] for k in table.matches(name) if _is_named_by_word(labelled[k], values)}

    other_roles = {k for name in settings.columns() if name != settings.truth for k in table.matches(name)}
    free = [k for k in labelled if k not in other_roles]
    truth = table.matches(settings.truth) if settings.truth else free
    named = [labelled[k] for k in truth if _is_named_by_word(labelled[k], classes)]
    if named:
        # Predictions are often saved as the truth's codes, with no words of their own.
        for k in free:
            words = labelled[k] or named[0]
            if set(words.values()) & set(named[0].values()) and _holds_codes(table.columns[k], words):
                chosen[k] = words
        chosen |= {k: labelled[k] for k in truth if _is_named_by_word(labelled[k], classes)}
    columns = (
        _replace_codes(cells, chosen[k]) if k in chosen else cells for k, cells in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))


def _is_named_by_word(words: ValueLabels, typed: Collection[str]) -> bool:
    """Tell whether the user typed one of the value labels. A text that may also be a code is a code."""
    return bool((set(map(label_key, typed)) - words.keys()) & set(map(label_key, words.values())))


def _holds_codes(cells: Cells, words: ValueLabels) -> bool:
    return all(label_key(value) in words or label_key(value) in EMPTY for value in _distinct_values(cells))


def _distinct_values(cells: Cells) -> list[Any]:
    return list(decode_categories(cells).unique().drop_null().to_pylist())


def _replace_codes(cells: Cells, words: ValueLabels) -> Cells:
    """Replace each code with its value label. A code that has none is kept."""
    codes = _distinct_values(cells)
    texts = pa.array([words.get(label_key(code), str(code)) for code in codes], pa.string())
    return pc.take(texts, pc.index_in(cells, pa.array(codes, cells.type)))
