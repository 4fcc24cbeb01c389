"""Probabilities that come with their labels, so that each row may list the classes in an order of its own.

A cell holds records (`[{"label": "sí", "score": 0.8}, …]`), pairs or a mapping (`{"sí": 0.8, …}`). Or it
holds a vector, and the cell of another column lists the labels, as zero-shot classifiers write them.
"""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from informe.arrays import Floats
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.models import index_in
from informe.reading.roles.sampling import stacked_texts
from informe.reading.table import Cells, decode_categories
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, label_key

Pairs = list[tuple[str, float]]  # the label and the number of each class in one cell

_SAMPLE_CELLS = 100
_LABEL_FIELDS = ("label", "class", "name", "category", "etiqueta", "clase")
_SPARK_FIELDS = frozenset({"type", "size", "indices", "values"})


def holds_labelled_numbers(cells: Cells) -> bool:
    """Tell whether a column's first filled cell gives a number for each of some labels."""
    return bool(_pairs_in(_parsed(_first_text(cells))))


def _first_text(cells: Cells) -> str:
    first = decode_categories(cells[:_SAMPLE_CELLS])
    texts = first.drop_null().to_pylist() if pa.types.is_string(first.type) else []
    return next((text for text in texts if not _is_blank(text)), "")


def _is_blank(text: str | None) -> bool:
    return text is None or text.strip().lower() in EMPTY | MAYBE_EMPTY


def _parsed(text: str) -> Any:
    """Parse a list or a mapping as JSON, Python or NumPy print it. Return None for any other text."""
    text = text.strip()
    if not text.startswith(("[", "{")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(text if '"' in text else text.replace("'", '"'))
    text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text)
    text = re.sub(r"(?<=[}'])\s+(?=[{'])", ", ", text)  # NumPy puts no commas between items
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    return None


def _pairs_in(value: Any) -> Pairs | None:
    """Return the labels and numbers in a parsed cell, or None if it is not made of them."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        return _pairs_in(value[0]) or _checked([value[0]])  # a batch of one case
    if isinstance(value, dict):
        if value.keys() <= _SPARK_FIELDS:
            return None
        return _checked([_record(value)]) or _checked(list(value.items()))
    if isinstance(value, list):
        return _checked([_record(item) if isinstance(item, dict) else item for item in value])
    return None


def _record(fields: dict[Any, Any]) -> tuple[Any, Any] | None:
    """Return the label and the number of a record such as `{"label": "sí", "score": 0.8}`."""
    label = next((key for key in fields if str(key).lower().startswith(_LABEL_FIELDS)), None)
    if label is None or len(fields) != 2:
        return None
    return fields[label], next(value for key, value in fields.items() if key != label)


def _checked(items: Sequence[Any]) -> Pairs | None:
    """Return the items if each is a label and a number, and no label repeats."""
    pairs = []
    for item in items:
        if not (isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str | int)):
            return None
        if isinstance(item[1], bool) or not isinstance(item[1], int | float) or abs(item[1]) > 1e300:
            return None
        pairs.append((str(item[0]), float(item[1])))
    return pairs if len(dict(pairs)) == len(pairs) else None


def read_pairs(dataset: Dataset, name: str) -> list[Pairs]:
    """Read each row's labels and numbers. An empty cell has none."""
    texts = stacked_texts(dataset, name).to_pylist()
    by_text = {text: [] if _is_blank(text) else _pairs_in(_parsed(text)) for text in set(texts)}
    faulty = np.array([by_text[text] is None for text in texts], dtype=np.bool_)
    dataset.refuse_any(name, faulty, Message("cell_not_labelled_numbers"))
    return [by_text[text] or [] for text in texts]


def column_of_labels(dataset: Dataset, width: int, classes: Sequence[str]) -> str | None:
    """Find the column whose cells list the class of each position of a vector of this width, if any."""
    keys = set(map(label_key, classes))
    for name in filter(dataset.has, dataset.header):
        table = dataset.tables[0]
        listed = _parsed(_first_text(table.columns[table.position(name)]))
        if (
            isinstance(listed, list)
            and len(listed) == width
            and all(isinstance(each, str) for each in listed)
        ):
            own = set(map(label_key, listed))
            if len(own) == width and (own <= keys or keys <= own):
                return name
    return None


def pairs_with_labels(dataset: Dataset, values: Floats, name: str) -> list[Pairs]:
    """Pair each row's vector with the labels that the column `name` lists in that row."""
    texts = stacked_texts(dataset, name).to_pylist()
    by_text = {text: _parsed(text or "") for text in set(texts)}
    rows: list[Pairs | None] = []
    for text, numbers in zip(texts, values.tolist(), strict=True):
        listed = by_text[text]
        if all(map(np.isnan, numbers)):
            rows.append([])
        elif isinstance(listed, list) and len(listed) == len(numbers):
            rows.append(_checked(list(zip(listed, numbers, strict=True))))
        else:
            rows.append(None)
    faulty = np.array([row is None for row in rows], dtype=np.bool_)
    dataset.refuse_any(name, faulty, Message("cell_not_a_list_of_classes", width=values.shape[1]))
    return [row or [] for row in rows]


def numbers_by_class(
    dataset: Dataset, name: str, rows: Sequence[Pairs], classes: Sequence[str], are_indexed: bool
) -> tuple[list[str], Floats]:
    """Return the classes, with any other that the model knows, and a column of numbers for each.

    If the classes `are_indexed`, a label may be an index such as `LABEL_1`. A row may leave out classes
    only if their probability follows from the rest: it is the remainder for a single one, or none remains.
    """
    spellings = {label_key(label): label for label in classes}
    key_of = {label: label_key(label) for label in dict.fromkeys(label for row in rows for label, _ in row)}
    if not set(key_of.values()) <= spellings.keys():
        indexes = {label: index_in(key) for label, key in key_of.items()}
        if are_indexed and all(index in range(len(classes)) for index in indexes.values()):
            key_of = {label: label_key(classes[index or 0]) for label, index in indexes.items()}
        elif spellings.keys().isdisjoint(key_of.values()) or len(key_of) > MOST_CLASSES:
            raise InputError(
                "probabilities_of_other_labels", column=name, labels=list(key_of), classes=classes
            )
    spellings = spellings | {key: label for label, key in key_of.items() if key not in spellings}
    if len(spellings) > 2:  # a true value that the model never lists may be no class, and gets no column
        spellings = {key: label for key, label in spellings.items() if key in key_of.values()}
    place = {key: k for k, key in enumerate(spellings)}
    values = np.full((len(rows), len(place)), np.nan)
    for k, row in enumerate(rows):
        for label, number in row:
            values[k, place[key_of[label]]] = number

    is_absent = np.isnan(values) & ~np.isnan(values).all(axis=1, keepdims=True)
    remainder = np.round(1 - np.nansum(values, axis=1), 15)
    is_single, tolerance = is_absent.sum(axis=1) == 1, 0.005 * len(place)
    is_known = np.where(is_single, (remainder > -tolerance) & (remainder <= 1), np.abs(remainder) < 0.001)
    dataset.refuse_any(name, is_absent.any(axis=1) & ~is_known, Message("cell_lacks_classes"))
    filling = np.where(is_single, remainder.clip(0), 0)[:, np.newaxis]
    return list(spellings.values()), np.where(is_absent, filling, values)
