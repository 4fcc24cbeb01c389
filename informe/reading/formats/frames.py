"""Tables from data in memory: pandas, Polars, Arrow, or a dict of arrays."""

import sys
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from informe.errors import InputError
from informe.messages import Message
from informe.reading.table import Cells, Table, row_numbers

_CLEAR_MARGIN = 2.0  # standard errors by which one pairing must beat the other
_NUMBERS = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)


def read_frame(frame: Any) -> Table:
    """Read a data frame, an Arrow table or a dict of columns as a table."""
    columns = _columns(frame)
    named = [(str(name).strip(), _cells(name, values)) for name, values in columns]
    sizes = sorted({len(cells) for _, cells in named})
    if len(sizes) > 1:
        raise InputError("column_lengths_differ", least=sizes[0], most=sizes[-1])
    orders = {str(name).strip(): order for name, values in columns if (order := _ordered_categories(values))}
    header, cells = tuple(name for name, _ in named), tuple(cells for _, cells in named)
    return Table(header, cells, row_numbers(sum(sizes)), orders=orders)


def index_of(data: Any) -> Any:
    """Return the pandas index that the rows of these data follow once they are read, if they have one."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return None
    parts = _aligned(data).values() if isinstance(data, Mapping) else [data]
    indexes = [part.index for part in parts if isinstance(part, pandas.Series | pandas.DataFrame)]
    return next((index for index in indexes if not _is_default_index(index)), indexes[0] if indexes else None)


def _ordered_categories(values: Any) -> tuple[str, ...]:
    """Return the categories of an ordered pandas Categorical, and none for any other column."""
    kind: Any = getattr(values, "dtype", None)
    return tuple(map(str, kind.categories)) if getattr(kind, "ordered", None) is True else ()


def _columns(frame: Any) -> list[tuple[Any, Any]]:
    """Return the name and the values of each column."""
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):  # slow to import
        return [*_index_columns(frame), *frame.items()]
    if isinstance(frame, Mapping):
        return list(_aligned(frame).items())
    if hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
        return list(zip(table.column_names, table.columns, strict=True))
    raise InputError("object_is_not_a_table", kind=type(frame).__name__)


def _index_columns(frame: Any) -> list[tuple[Any, Any]]:
    """Return the index as columns, if it has a name or may hold the classes of a confusion matrix."""
    index = frame.index
    is_square = len(index) == len(frame.columns)
    if is_square and index.names == [None] and (index.dtype.kind == "O" or set(index) == set(frame.columns)):
        return [("", index)]
    names = enumerate(index.names)
    return [(name, index.get_level_values(k)) for k, name in names if name and name not in frame.columns]


def _cells(name: Any, values: Any) -> Cells:
    """Convert a column to numbers, booleans, text or vectors, the only types that reading handles."""
    dimensions = len(getattr(values, "shape", "1"))
    if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or dimensions not in (1, 2):
        raise InputError("column_is_not_a_sequence", column=name)
    if dimensions == 2:
        return _matrix_cells(name, np.asarray(values))
    try:
        cells = _cast_to_known_type(_to_arrow(values))
    except (pa.ArrowException, OverflowError):  # mixed values, or nested ones that are no vectors
        cells = pa.array([None if value is None else str(value) for value in values], pa.string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _matrix_cells(name: Any, matrix: Any) -> Cells:
    """Convert a two-dimensional array to a column with a vector in each row."""
    rows, width = matrix.shape
    flat = _cells(name, matrix.ravel())
    if width == 1:
        return flat
    return pa.chunked_array([pa.ListArray.from_arrays(np.arange(rows + 1) * width, flat.combine_chunks())])


def _to_arrow(values: Any) -> Any:
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:  # Arrow does not know Spark's vectors
        return pa.array([v.toArray() if hasattr(v, "toArray") else v for v in values], from_pandas=True)


def _cast_to_known_type(cells: Any) -> Any:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_float16(cells.type):
        return cells.cast(pa.float32())
    if _is_list_of_numbers(cells.type):
        return cells.cast(pa.list_(cells.type.value_type))
    is_spark_vector = pa.types.is_struct(cells.type) and any(
        field.name == "values" and _is_list_of_numbers(field.type) for field in cells.type
    )
    return cells if is_spark_vector or _is_number(cells.type) else cells.cast(pa.string())


def _is_number(kind: Any) -> bool:
    return any(test(kind) for test in _NUMBERS)


def _is_list_of_numbers(kind: Any) -> bool:
    return any(test(kind) for test in _LISTS) and _is_number(kind.value_type)


def _aligned(columns: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Put the pandas Series of a dict in one order, by their index. Refuse if the pairing is in doubt."""
    pandas = sys.modules.get("pandas")  # slow to import, and without it there are no Series
    kinds = (pandas.Series, pandas.DataFrame) if pandas else ()
    indexed: dict[Any, Any] = {name: values for name, values in columns.items() if isinstance(values, kinds)}
    if len({len(values) for values in indexed.values()}) != 1:
        return columns  # there is none, or they will be refused for their lengths
    default = {name: values for name, values in indexed.items() if _is_default_index(values.index)}
    labelled = {name: values for name, values in indexed.items() if name not in default}
    if not labelled:
        return columns

    leader = next(iter(labelled))
    index = labelled[leader].index
    differing = [name for name in labelled if not labelled[name].index.equals(index)]
    moved = {name: _reindexed(labelled[name], index, [leader, name]) for name in differing}
    reordered = {name: labelled[name] for name in moved}
    if default and index.is_unique and index.isin(range(len(index))).all():
        _refuse_doubtful_index(default, labelled)
        moved |= {name: values.reindex(index) for name, values in default.items()}
        reordered |= default
        indexed_alike = indexed
    else:
        indexed_alike = labelled  # beside other labels, a default index only gives positions
    if reordered and (by_position := [name for name in columns if name not in indexed_alike]):
        second = next(iter(reordered))
        reason = Message("array_beside_two_orders", first=leader, second=second, array=by_position[0])
        raise InputError("unpaired_rows", reason=reason)
    return {**columns, **moved}


def _is_default_index(index: Any) -> bool:
    """Tell whether an index is 0, 1, 2…, which pandas gives to a Series made from an array."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _reindexed(values: Any, index: Any, names: list[Any]) -> Any:
    """Put a Series in the order of another's index. Refuse unless both have the same labels, each once."""
    if not (index.is_unique and values.index.is_unique):
        raise InputError("unpaired_rows", reason=Message("index_has_repeats", columns=names))
    if index.nlevels != values.index.nlevels or not index.isin(values.index).all():
        raise InputError("unpaired_rows", reason=Message("index_values_differ", columns=names))
    return values.reindex(index)


def _refuse_doubtful_index(default: Mapping[Any, Any], shuffled: Mapping[Any, Any]) -> None:
    """Refuse a default index beside a shuffle of it, unless the data show that it identifies the rows.

    It does if the columns are clearly more correlated by index than by position. The converse proves
    nothing, since two columns that were sorted separately are correlated by position.
    """
    pairs = list(product(default.values(), shuffled.values()))
    by_index = max(_correlation_z(one, other.sort_index()) for one, other in pairs)
    by_position = max(_correlation_z(one, other) for one, other in pairs)
    if by_index < by_position + _CLEAR_MARGIN:
        reason = Message("index_may_be_positions", shuffled=next(iter(shuffled)), default=next(iter(default)))
        raise InputError("unpaired_rows", reason=reason)


def _correlation_z(one: Any, other: Any) -> float:
    """Return the size of the correlation of two columns' ranks, in standard errors from zero."""
    ranks = [_ranks(one), _ranks(other)]
    if not all(np.ptp(each) for each in ranks):
        return 0.0
    return float(abs(np.corrcoef(ranks)[0, 1]) * np.sqrt(len(one) - 1))


def _ranks(values: Any) -> Any:
    column = values if values.ndim == 1 else values.iloc[:, -1]
    return (column if column.dtype.kind in "biuf" else column.astype(str)).factorize(sort=True)[0]
