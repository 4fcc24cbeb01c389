"""A number for each class in one cell: a list, a vector of Spark ML, or either of them as text.

Spark's `VectorUDT` is a struct of `type`, `size`, `indices` and `values`. A dense vector has only values; a
sparse one has its size and the indices of those values, and prints as `(3,[0,2],[0.4,0.6])`.
"""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Floats, Ints
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.models import SLOT, classes_named, columns_like, index_in
from informe.reading.table import Cells, Table, first_true, spelt_out
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY, key_of

_GLANCE = 100  # cells
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan"
_LIST = rf"\[\s*(?:(?:{_NUMBER})(?:[\s,]+(?:{_NUMBER}))*)?\s*\]"
# Each way of writing a vector, in lower case, and what brings it nearer to `size:3 indices:[…] values:[…]`.
_SPELLINGS = (
    (r"np\.float\d+\(([^()]*)\)", r"\1"),
    (r"[\"']", ""),
    (r"^(?:array|tensor|densevector)\((\[[^\]]*\]).*\)$", r"\1"),
    (r"^\((\d+),\s*(\[[^\]]*\]),\s*(\[[^\]]*\])\)$", r"size:\1 indices:\2 values:\3"),
    (r"^\[(\[[^\]]*\])\]$", r"\1"),
    (r"^(?:\[([^\[\]]*)\]|\(([^()]*)\)|\{([^{}:]*)\})$", r"values:[\1\2\3]"),
)


@dataclass(frozen=True, eq=False)
class _Parts:
    """An entry for each row. A dense vector has neither size nor indices, and an empty cell has no values."""

    size: Cells
    indices: Cells
    values: Cells


def holds_vectors(cells: Cells) -> bool:
    """By the type of a table's own column or, if it is text, by the first cell with something in it."""
    kind = cells.type
    if pa.types.is_struct(kind):
        return kind.get_field_index("values") >= 0 and _is_list_of_numbers(kind.field("values").type)
    if pa.types.is_nested(kind):
        return _is_list_of_numbers(kind)
    first = spelt_out(cells[:_GLANCE])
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
    """A row for each of the table's, all NaN where the cell is empty."""
    parts = _parts(table, name)
    lengths = _lengths(parts.values)
    is_given, is_sparse = lengths >= 0, _lengths(parts.indices) >= 0
    sizes = np.where(is_sparse, parts.size.cast(pa.int64()).fill_null(0).to_numpy(), lengths)
    width = int(sizes[is_given.argmax()])
    if not 0 < width <= MOST_CLASSES:
        fault = f"debe tener entre 1 y {MOST_CLASSES} valores, uno por clase"
        raise _refusal(table, name, int(is_given.argmax()), fault)
    if (uneven := is_given & (sizes != width)).any():
        raise _refusal(table, name, int(uneven.argmax()), f"no tiene {width} valores, como el primero")
    if (unpaired := is_sparse & (_lengths(parts.indices) != lengths)).any():
        raise _refusal(table, name, int(unpaired.argmax()), "no tiene tantos índices como valores")

    counts = np.maximum(lengths, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    places[is_sparse[rows]] = np.nan_to_num(_flat(parts.indices), nan=-1).clip(-1, width)
    if (outside := (places < 0) | (places >= width)).any():
        raise _refusal(table, name, int(rows[outside.argmax()]), "tiene un índice que no cabe en él")
    found = np.zeros((len(counts), width))
    found[rows, places] = _flat(parts.values)
    found[~is_given] = np.nan
    return found


def _parts(table: Table, name: str) -> _Parts:
    cells = spelt_out(table.columns[table.position(name)]).combine_chunks()
    no_size, no_indices = pa.nulls(len(cells), pa.int64()), pa.nulls(len(cells), pa.list_(pa.int64()))
    if pa.types.is_string(cells.type):
        return _parts_of_text(table, name)
    if not holds_vectors(cells):
        raise _refusal(table, name, 0, "no es una lista de números")
    if not pa.types.is_struct(cells.type):
        return _Parts(pa.chunked_array([no_size]), no_indices, cells)
    # JSON leaves out the fields that no row uses.
    fields = {field.name: each for field, each in zip(cells.type, cells.flatten(), strict=True)}
    used = {key: each for key, each in fields.items() if each.null_count < len(each)}
    size = used.get("size", used.get("length", no_size))
    return _Parts(pa.chunked_array([size]), used.get("indices", no_indices), fields["values"])


def _parts_of_text(table: Table, name: str) -> _Parts:
    text = _normalised(table.cells(name))
    values = _field(text, "values", _LIST)
    is_empty = pc.or_(pc.is_null(text), pc.is_in(text, pa.array(sorted(EMPTY | MAYBE_EMPTY))))
    if (at := first_true(pc.and_not(pc.is_null(values), is_empty))) is not None:
        raise table.refusal(
            name, at, "no es un vector de números, como [0.2, 0.8]. Corríjalo o vacíe la celda."
        )
    indices = _field(text, "indices", r"\[[\d\s,]*\]")
    return _Parts(_field(text, "(?:size|length)", r"\d{1,9}"), _split(indices), _split(values))


def _normalised(cells: Cells) -> Cells:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    # Where semicolons part the numbers, a comma is a decimal one.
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
    """-1 where there is no list."""
    return np.asarray(pc.list_value_length(lists).fill_null(-1), dtype=np.int64)


def _flat(lists: Cells) -> Floats:
    values = pc.list_flatten(lists)
    if pa.types.is_float32(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.string())  # by way of its digits, like any column of numbers
    return np.asarray(values.cast(pa.float64(), safe=False).fill_null(np.nan), dtype=np.float64)


def _is_list_of_numbers(kind: pa.DataType) -> bool:
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)):
        return False
    item = kind.value_type
    return bool(pa.types.is_floating(item) or pa.types.is_integer(item) or pa.types.is_decimal(item))


def _refusal(table: Table, name: str, at: int, fault: str) -> InputError:
    return InputError(
        f"En {table.title}, columna {quoted(name)}, fila {table.rows[at]}: el vector {fault}. "
        "Revise la columna, o indique otra con --modelo."
    )


# MERGED: Logits made probabilities: one column by the logistic function, and one for each class by softmax.

_LARGEST = 1e300  # so that the difference of two is finite


def with_probabilities(dataset: Dataset, name: str, classes: list[str]) -> Dataset:
    """`name` is a column or a pattern."""
    from scipy.special import expit, softmax  # slow to import

    if SLOT not in name:
        return dataset.replacing([name], {name: expit(dataset.numbers(name))})
    columns = _a_column_per_class(dataset, name, classes)
    logits = np.column_stack([dataset.numbers(column) for column in columns])
    shares = softmax(logits.clip(-_LARGEST, _LARGEST), axis=1)
    return dataset.replacing(columns, dict(zip(columns, shares.T, strict=True)))


def _a_column_per_class(dataset: Dataset, pattern: str, classes: list[str]) -> list[str]:
    """One column too many or too few would change every probability."""
    slots = columns_like(dataset.header, pattern)
    known = classes_named(slots, classes)
    if strays := [
        name for name, slot in slots.items() if name not in known and index_in(key_of(slot)) is None
    ]:
        raise InputError(
            f"El patrón {quoted(pattern)} abarca {listed(strays)}, que no es de ninguna clase de los datos. "
            "Si es de una que el modelo conoce, dé todas con --clases; si no, cámbiele el nombre."
        )
    if len(slots) < max(2, len(classes)):
        raise InputError(
            f"Para convertir los logits {quoted(pattern)} en probabilidades hace falta el de cada clase. "
            f"Las columnas de {dataset.title} son {listed(filter(None, dataset.header), most=30)}."
        )
    return list(slots)
