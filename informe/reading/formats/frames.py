"""Tables from data in memory: pandas, Polars, Arrow, or a dict of arrays."""

import sys
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from informe.errors import InputError
from informe.messages import listed, quoted
from informe.reading.table import Cells, Table, numbered

# MERGED: Which rows go together in a dict that holds pandas Series: those with the same index.

_CLEARLY = 2.0  # standard errors by which one pairing must beat the other


def paired(columns: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The columns, with their rows in one order."""
    pandas = sys.modules.get("pandas")  # slow to import, and without it there are no Series
    kinds = (pandas.Series, pandas.DataFrame) if pandas else ()
    indexed: dict[Any, Any] = {name: values for name, values in columns.items() if isinstance(values, kinds)}
    if len({len(values) for values in indexed.values()}) != 1:
        return columns  # there is none, or they will be refused for their lengths
    fresh = {name: values for name, values in indexed.items() if _is_fresh(values.index)}
    own = {name: values for name, values in indexed.items() if name not in fresh}
    if not own:
        return columns

    leader = next(iter(own))
    index = own[leader].index
    moved = {name: _in_order_of(leader, index, name, own[name]) for name in own if _differs(own[name], index)}
    reordered = {name: own[name] for name in moved}
    if fresh and index.is_unique and index.isin(range(len(index))).all():
        _refuse_unless_borne_out(fresh, own)
        moved |= {name: values.reindex(index) for name, values in fresh.items()}
        reordered |= fresh
        indexed_alike = indexed
    else:
        indexed_alike = own  # a fresh index with other labels says no more than an array's positions
    if reordered and (by_position := [name for name in columns if name not in indexed_alike]):
        raise _unpaired(
            f"{quoted(leader)} y {quoted(next(iter(reordered)))} tienen el índice en distinto orden, "
            f"y no se sabe a cuál de los dos sigue {quoted(by_position[0])}."
        )
    return {**columns, **moved}


def index_of(data: Any) -> Any:
    """The pandas index that the rows of these data follow once they are read, if they have one."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return None
    parts = paired(data).values() if isinstance(data, Mapping) else [data]
    indexes = [part.index for part in parts if isinstance(part, pandas.Series | pandas.DataFrame)]
    return next((index for index in indexes if not _is_fresh(index)), indexes[0] if indexes else None)


def _is_fresh(index: Any) -> bool:
    """0, 1, 2…: what pandas gives a Series that was made from an array."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _differs(values: Any, index: Any) -> bool:
    return not values.index.equals(index)


def _in_order_of(leader: Any, index: Any, name: Any, values: Any) -> Any:
    both = listed([leader, name])
    if not (index.is_unique and values.index.is_unique):
        raise _unpaired(f"Los índices de {both} no coinciden, y alguno tiene valores repetidos.")
    if index.nlevels != values.index.nlevels or not index.isin(values.index).all():
        raise _unpaired(f"Los índices de {both} no tienen los mismos valores.")
    return values.reindex(index)


def _refuse_unless_borne_out(fresh: Mapping[Any, Any], shuffled: Mapping[Any, Any]) -> None:
    """Beside a shuffle of itself, a fresh index may name the rows or merely count them.

    It names them if the columns are plainly more related that way. The converse proves nothing: two
    columns that were sorted apart are related by position.
    """
    pairs = list(product(fresh.values(), shuffled.values()))
    by_index = max(_relation(one, other.sort_index()) for one, other in pairs)
    by_position = max(_relation(one, other) for one, other in pairs)
    if by_index < by_position + _CLEARLY:
        raise _unpaired(
            f"El índice de {quoted(next(iter(shuffled)))} está desordenado y el de "
            f"{quoted(next(iter(fresh)))} es 0, 1, 2…, que puede no ser más que la posición."
        )


def _relation(one: Any, other: Any) -> float:
    """The correlation of their ranks, in standard errors from none."""
    ranks = [_ranks(one), _ranks(other)]
    if not all(np.ptp(each) for each in ranks):
        return 0.0
    return float(abs(np.corrcoef(ranks)[0, 1]) * np.sqrt(len(one) - 1))


def _ranks(values: Any) -> Any:
    column = values if values.ndim == 1 else values.iloc[:, -1]
    return (column if column.dtype.kind in "biuf" else column.astype(str)).factorize(sort=True)[0]


def _unpaired(cause: str) -> InputError:
    return InputError(
        f"No se sabe qué filas van juntas. {cause} Si las columnas ya están en el mismo orden, páselas con "
        ".to_numpy(); si manda el índice, reúnalas antes en un DataFrame."
    )


_NUMBERS = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)


def read_frame(frame: Any) -> Table:
    columns = _columns(frame)
    named = [(str(name).strip(), _cells(name, values)) for name, values in columns]
    sizes = sorted({len(cells) for _, cells in named})
    if len(sizes) > 1:
        raise InputError(
            f"Las columnas deben tener el mismo número de filas, y van de {sizes[0]} a {sizes[-1]}."
        )
    orders = {str(name).strip(): order for name, values in columns if (order := _order_of(values))}
    header, cells = tuple(name for name, _ in named), tuple(cells for _, cells in named)
    return Table(header, cells, numbered(sum(sizes)), orders=orders)


def _order_of(values: Any) -> tuple[str, ...]:
    """The categories of an ordered pandas Categorical."""
    kind: Any = getattr(values, "dtype", None)
    return tuple(map(str, kind.categories)) if getattr(kind, "ordered", None) is True else ()


def _columns(frame: Any) -> list[tuple[Any, Any]]:
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):  # slow to import
        return [*_index_columns(frame), *frame.items()]
    if isinstance(frame, Mapping):
        return list(paired(frame).items())
    if hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
        return list(zip(table.column_names, table.columns, strict=True))
    raise InputError(
        f"No se puede leer como tabla un objeto {quoted(type(frame).__name__)}. "
        "Pase una ruta, un data frame o un diccionario de columnas."
    )


def _index_columns(frame: Any) -> list[tuple[Any, Any]]:
    """An index counts if it has a name, or if it may hold the classes of a confusion matrix."""
    index = frame.index
    is_square = len(index) == len(frame.columns)
    if is_square and index.names == [None] and (index.dtype.kind == "O" or set(index) == set(frame.columns)):
        return [("", index)]
    names = enumerate(index.names)
    return [(name, index.get_level_values(k)) for k, name in names if name and name not in frame.columns]


def _cells(name: Any, values: Any) -> Cells:
    """The column as numbers, booleans, text or vectors: all that the rest of reading knows about."""
    dimensions = len(getattr(values, "shape", "1"))
    if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or dimensions not in (1, 2):
        raise InputError(f"La columna {quoted(name)} debe tener un valor por fila.")
    if dimensions == 2:
        return _matrix_cells(name, np.asarray(values))
    try:
        cells = _in_known_type(_arrow(values))
    except (pa.ArrowException, OverflowError):  # mixed values, or nested ones that are no vectors
        cells = pa.array([None if value is None else str(value) for value in values], pa.string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _matrix_cells(name: Any, matrix: Any) -> Cells:
    rows, width = matrix.shape
    flat = _cells(name, matrix.ravel())
    if width == 1:
        return flat
    return pa.chunked_array([pa.ListArray.from_arrays(np.arange(rows + 1) * width, flat.combine_chunks())])


def _arrow(values: Any) -> Any:
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:  # Arrow does not know Spark's vectors
        return pa.array([v.toArray() if hasattr(v, "toArray") else v for v in values], from_pandas=True)


def _in_known_type(cells: Any) -> Any:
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
