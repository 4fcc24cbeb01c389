"""SPSS and Stata store codes, each with a word. A column is read in the terms that the call uses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.errors import InputError
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT, columns_like, index_in
from informe.reading.table import Cells, Table, spelt_out
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, Labels, key_of
from informe.settings.notation import labels_among
from informe.settings.validation import Settings

# MERGED: Class indexes, in cells or in the names of columns, replaced by the classes that `--clases` gives them.


def with_named_truth(dataset: Dataset, name: str, truth: Labels, classes: Sequence[str]) -> Dataset:
    """A truth that already holds those classes stays as it is."""
    keys = set(map(key_of, classes))
    if len(keys) < len(classes):
        raise InputError("En --clases hay una clase repetida. Escriba cada una en el lugar de su índice.")
    if truth.spellings.keys() <= keys:
        return dataset
    if _are_indexes(truth.keys, classes):
        return _with_names(dataset, name, truth, classes)
    lacking = [text for key, text in truth.spellings.items() if key not in keys]
    raise InputError(
        f"En --clases falta {listed(lacking, most=5)}, de la columna {quoted(name)}. "
        "Escriba todas las clases, en el orden de sus índices."
    )


def with_named_columns(dataset: Dataset, pattern: str, classes: Sequence[str]) -> Dataset:
    """`prob_0` and `prob_1` become `prob_no` and `prob_sí`."""
    slots = {name: key_of(slot) for name, slot in columns_like(dataset.header, pattern).items()}
    indexes = {name: index for name, slot in slots.items() if (index := index_in(slot)) is not None}
    if not indexes or (set(slots.values()) <= set(map(key_of, classes)) and 0 not in indexes.values()):
        return dataset
    if sorted(indexes.values()) != list(range(len(classes))):
        raise InputError(
            f"--clases da la clase de los índices 0 a {len(classes) - 1}, y las columnas de "
            f"{quoted(pattern)} son {listed(indexes)}. Debe haber una por índice."
        )
    names = {name: pattern.replace(SLOT, classes[index]) for name, index in indexes.items()}
    tables = [
        replace(table, header=tuple(names.get(name, name) for name in table.header))
        for table in dataset.tables
    ]
    return replace(dataset, tables=tables)


def with_named_predictions(dataset: Dataset, name: str, classes: Sequence[str], is_only_use: bool) -> Dataset:
    """Numbers that are classes too are read as indexes only if nothing else explains `--clases`."""
    found = dataset.labels(name)
    if found is None:
        return dataset
    keys = list(map(key_of, classes))
    found = found.without(MAYBE_EMPTY - set(keys))
    if not found.keys or not _are_indexes(found.keys, classes):
        return dataset
    is_doubtful = set(found.keys) <= set(keys) and any(keys[index_in(key) or 0] != key for key in found.keys)
    if is_doubtful and not is_only_use:
        raise InputError(
            f"Con --clases, los valores de {quoted(name)} pueden ser índices o clases. Indique con --modelo "
            "solo esa columna, si son índices, o solo las demás."
        )
    return _with_names(dataset, name, found, classes)


def _are_indexes(keys: Collection[str], classes: Sequence[str]) -> bool:
    return all(index_in(key) in range(len(classes)) for key in keys)


def _with_names(dataset: Dataset, name: str, found: Labels, classes: Sequence[str]) -> Dataset:
    names = pa.array([classes[index_in(key) or 0] for key in found.keys])
    return dataset.replacing([name], {name: names.take(pa.array(found.codes, mask=found.codes < 0))})


# MERGED: The truth as a column of 0 and 1 for each class, folded into one column of classes.


def with_one_truth_column(dataset: Dataset, pattern: str, settings: Settings, may_be_late: bool) -> Dataset:
    """The column is named as the pattern. An audit's export may have no truth yet."""
    if SLOT not in pattern or dataset.has(pattern):
        return dataset
    classes = columns_like(dataset.header, pattern)
    for other in (*settings.models, *settings.probabilities, *settings.columns()):
        if other != pattern:  # `y_{clase}` also fits `y_pred`
            for name in columns_like(classes, other) if SLOT in other else [other]:
                classes.pop(name, None)
    if may_be_late and not classes:
        return dataset
    if len(classes) < 2:
        raise InputError(
            f"Para --real {quoted(pattern)}, en {dataset.title} hace falta una columna por clase. "
            f"Las columnas son {listed(filter(None, dataset.header), most=30)}."
        )

    names = list(classes)
    marks = np.column_stack([dataset.numbers(name) for name in names])
    ones, is_blank = marks == 1, np.isnan(marks)
    for k, name in enumerate(names):
        is_other = ~(ones[:, k] | is_blank[:, k] | (marks[:, k] == 0))
        dataset.refuse_any(name, is_other, f"no es 0 ni 1, como pide --real {quoted(pattern)}.")
    has_no_outcome = is_blank.all(axis=1)
    dataset.refuse_any(
        names[0],
        (ones.sum(axis=1) != 1) & ~has_no_outcome,
        f"está en una fila que no tiene un 1, y solo uno, entre {listed(names, most=5)}. Cada caso debe ser "
        "de una sola clase; si no se conoce, vacíe todas esas celdas.",
    )
    truth = pa.array(list(classes.values())).take(pa.array(ones.argmax(axis=1), mask=has_no_outcome))
    shape = dataset.shape.model_copy(update={"truth_columns": tuple(names)})
    return replace(dataset.replacing(names, {pattern: truth}), shape=shape)


Words = Mapping[str, str]  # by the key of their code


def with_value_labels(tables: Sequence[Table], settings: Settings, known: Sequence[str] = ()) -> list[Table]:
    """`known` are the classes of an earlier report."""
    classes = [*known, *filter(None, [settings.positive])]
    if isinstance(settings.cost_matrix, dict):
        classes += settings.cost_matrix
    return [_worded(table, settings, classes) if table.value_labels else table for table in tables]


def _worded(table: Table, settings: Settings, classes: Sequence[str]) -> Table:
    labelled = {k: _by_key(table.value_labels.get(name, {})) for k, name in enumerate(table.header)}
    chosen: dict[int, Words] = {}
    for name, conditions in settings.where.items():
        values = labels_among(conditions)
        chosen |= {k: labelled[k] for k in table.matches(name) if _are_named(labelled[k], values)}

    other_roles = {k for name in settings.columns() if name != settings.truth for k in table.matches(name)}
    free = [k for k in labelled if k not in other_roles]
    truth = table.matches(settings.truth) if settings.truth else free
    named = [labelled[k] for k in truth if _are_named(labelled[k], classes)]
    if named:
        # Predictions are often saved as the truth's codes, with no words of their own.
        for k in free:
            words = labelled[k] or named[0]
            if set(words.values()) & set(named[0].values()) and _holds_codes(table.columns[k], words):
                chosen[k] = words
        chosen |= {k: labelled[k] for k in truth if _are_named(labelled[k], classes)}
    columns = (_in_words(cells, chosen[k]) if k in chosen else cells for k, cells in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def _by_key(words: Mapping[Any, str]) -> Words:
    return {key_of(code): word for code, word in words.items()}


def _are_named(words: Words, typed: Collection[str]) -> bool:
    """What may be either a code or a word is a code."""
    return bool((set(map(key_of, typed)) - words.keys()) & set(map(key_of, words.values())))


def _holds_codes(cells: Cells, words: Words) -> bool:
    return all(key_of(value) in words or key_of(value) in EMPTY for value in _values(cells))


def _values(cells: Cells) -> list[Any]:
    return list(spelt_out(cells).unique().drop_null().to_pylist())


def _in_words(cells: Cells, words: Words) -> Cells:
    """A code with no word stays as it is."""
    codes = _values(cells)
    texts = pa.array([words.get(key_of(code), str(code)) for code in codes], pa.string())
    return pc.take(texts, pc.index_in(cells, pa.array(codes, cells.type)))
