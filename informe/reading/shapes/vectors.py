"""A number for each class: vectors in one cell (lists, Spark ML vectors, or either as text), and logits.

Spark's `VectorUDT` is a struct of `type`, `size`, `indices` and `values`. A dense vector has only values; a
sparse one has its size and the indices of those values, and prints as `(3,[0,2],[0.4,0.6])`.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.metrics.logits import logistic, softmax
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT, columns_like, columns_of_classes, index_in
from informe.reading.shapes.labelled import holds_labelled_numbers
from informe.reading.table import Cells, Table, decode_categories, first_true, is_empty
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, label_key
from informe.records import Record

_SAMPLE_CELLS = 100  # cells
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan"
_LIST = rf"\[\s*(?:(?:{_NUMBER})(?:[\s,]+(?:{_NUMBER}))*)?\s*\]"
# Patterns in lower case, each with a rewrite that brings a vector nearer to `size:3 indices:[…] values:[…]`.
_SPELLINGS = (
    (r"np\.float\d+\(([^()]*)\)", r"\1"),
    (r"[\"']", ""),
    (r"^(?:array|tensor|densevector)\((\[[^\]]*\]).*\)$", r"\1"),
    (r"^\((\d+),\s*(\[[^\]]*\]),\s*(\[[^\]]*\])\)$", r"size:\1 indices:\2 values:\3"),
    (r"^\[(\[[^\]]*\])\]$", r"\1"),
    (r"^(?:\[([^\[\]]*)\]|\(([^()]*)\)|\{([^{}:]*)\})$", r"values:[\1\2\3]"),
)


class _VectorFields(Record, eq=False):
    """The fields of each row's vector. A dense one has no size or indices; an empty cell, no values."""

    size: Cells
    indices: Cells
    values: Cells


def holds_vectors(cells: Cells) -> bool:
    """Tell whether a column holds vectors, by its type or, if it is text, by its first filled cell."""
    if holds_labelled_numbers(cells):
        return True
    kind = cells.type
    if pa.types.is_struct(kind):
        return kind.get_field_index("values") >= 0 and _is_list_of_numbers(kind.field("values").type)
    if pa.types.is_nested(kind):
        return _is_list_of_numbers(kind)
    first = decode_categories(cells[:_SAMPLE_CELLS])
    if not pa.types.is_string(first.type):
        return False
    texts = (
        text for text in first.drop_null().to_pylist() if text.strip().lower() not in EMPTY | MAYBE_EMPTY
    )
    text = next(texts, "")
    if not re.search(r"[\])}]\s*$", text):
        return False
    return bool(_field(_normalised(pa.array([text])), "values", _LIST)[0].is_valid)


def vectors(table: Table, name: str) -> Floats:
    """Read a column of vectors as a matrix, with a row of NaN for each empty cell."""
    parts = _read_fields(table, name)
    lengths = _lengths(parts.values)
    is_given, is_sparse = lengths >= 0, _lengths(parts.indices) >= 0
    sizes = np.where(is_sparse, parts.size.cast(pa.int64()).fill_null(0).to_numpy(), lengths)
    width = int(sizes[is_given.argmax()])
    if not 0 < width <= MOST_CLASSES:
        fault = Message("vector_size_out_of_range", most=MOST_CLASSES)
        raise _refusal(table, name, int(is_given.argmax()), fault)
    if (uneven := is_given & (sizes != width)).any():
        raise _refusal(table, name, int(uneven.argmax()), Message("vector_size_differs", width=width))
    if (unpaired := is_sparse & (_lengths(parts.indices) != lengths)).any():
        raise _refusal(table, name, int(unpaired.argmax()), Message("vector_indices_unpaired"))

    counts = np.maximum(lengths, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    places[is_sparse[rows]] = np.nan_to_num(_flatten(parts.indices), nan=-1).clip(-1, width)
    if (outside := (places < 0) | (places >= width)).any():
        raise _refusal(table, name, int(rows[outside.argmax()]), Message("vector_index_outside"))
    matrix = np.zeros((len(counts), width))
    matrix[rows, places] = _flatten(parts.values)
    matrix[~is_given] = np.nan
    return matrix


def _read_fields(table: Table, name: str) -> _VectorFields:
    cells = decode_categories(table.columns[table.position(name)]).combine_chunks()
    no_size, no_indices = pa.nulls(len(cells), pa.int64()), pa.nulls(len(cells), pa.list_(pa.int64()))
    if pa.types.is_string(cells.type):
        return _parse_fields(table, name)
    if not holds_vectors(cells):
        raise _refusal(table, name, 0, Message("vector_not_numeric"))
    if not pa.types.is_struct(cells.type):
        return _VectorFields(pa.chunked_array([no_size]), no_indices, cells)
    # JSON leaves out the fields that no row uses.
    fields = {field.name: each for field, each in zip(cells.type, cells.flatten(), strict=True)}
    used = {key: each for key, each in fields.items() if not is_empty(each)}
    size = used.get("size", used.get("length", no_size))
    return _VectorFields(pa.chunked_array([size]), used.get("indices", no_indices), fields["values"])


def _parse_fields(table: Table, name: str) -> _VectorFields:
    text = _normalised(table.cells(name))
    values = _field(text, "values", _LIST)
    is_empty = pc.or_(pc.is_null(text), pc.is_in(text, pa.array(sorted(EMPTY | MAYBE_EMPTY))))
    if (at := first_true(pc.and_not(pc.is_null(values), is_empty))) is not None:
        raise table.refusal(name, at, Message("cell_not_a_vector"))
    indices = _field(text, "indices", r"\[[\d\s,]*\]")
    return _VectorFields(_field(text, "(?:size|length)", r"\d{1,9}"), _split(indices), _split(values))


def _normalised(cells: Cells) -> Cells:
    """Rewrite each way of printing a vector as `size:… indices:[…] values:[…]`."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    # Where semicolons separate the numbers, a comma is the decimal mark.
    with_points = pc.replace_substring(pc.replace_substring(text, ",", "."), ";", ",")
    text = pc.if_else(pc.match_substring(text, ";"), with_points, text)
    for written, plainer in _SPELLINGS:
        if pc.any(pc.match_substring_regex(text, written)).as_py():  # looking costs less than replacing
            text = pc.replace_substring_regex(text, written, plainer)
    return text


def _field(text: Cells, key: str, value: str) -> Cells:
    return pc.struct_field(pc.extract_regex(text, rf"{key}:\s*(?P<value>{value})"), "value")


def _split(lists: Cells) -> Cells:
    inside = pc.utf8_trim(pc.replace_substring(lists, ",", " "), "[] \t\r\n")
    items = pc.utf8_split_whitespace(inside)
    return pc.if_else(pc.equal(inside, ""), pa.scalar([], items.type), items)


def _lengths(lists: Cells) -> Ints:
    """Return the length of each list, or -1 where there is none."""
    return np.asarray(pc.list_value_length(lists).fill_null(-1), dtype=np.int64)


def _flatten(lists: Cells) -> Floats:
    values = pc.list_flatten(lists)
    if pa.types.is_float32(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.string())  # converted through text, like any column of numbers
    return np.asarray(values.cast(pa.float64(), safe=False).fill_null(np.nan), dtype=np.float64)


def _is_list_of_numbers(kind: pa.DataType) -> bool:
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)):
        return False
    item = kind.value_type
    return bool(pa.types.is_floating(item) or pa.types.is_integer(item) or pa.types.is_decimal(item))


def _refusal(table: Table, name: str, at: int, fault: Message) -> InputError:
    return InputError("faulty_vector", title=table.title, column=name, row=int(table.rows[at]), fault=fault)


def with_probabilities(dataset: Dataset, name: str, classes: list[str]) -> Dataset:
    """Convert logits to probabilities: a column by the logistic function, and a pattern's by softmax."""
    if SLOT not in name:
        return dataset.replacing([name], {name: logistic(dataset.numbers(name))})
    columns = _logit_columns(dataset, name, classes)
    logits = np.column_stack([dataset.numbers(column) for column in columns])
    shares = softmax(logits)
    return dataset.replacing(columns, dict(zip(columns, shares.T, strict=True)))


def _logit_columns(dataset: Dataset, pattern: str, classes: list[str]) -> list[str]:
    """List a pattern's columns. Refuse one too many or too few, which would change every probability."""
    slots = columns_like(dataset.header, pattern)
    known = columns_of_classes(slots, classes)
    strays = [name for name, slot in slots.items() if name not in known and index_in(label_key(slot)) is None]
    if strays:
        raise InputError("logit_of_unknown_class", pattern=pattern, columns=strays)
    if len(slots) < max(2, len(classes)):
        raise InputError("logits_lack_a_class", pattern=pattern, title=dataset.title, header=dataset.header)
    return list(slots)
