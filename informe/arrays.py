"""The numpy arrays that the package passes around."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Masses = NDArray[Any]  # counts of cases, as integers, or sums of their weights, as floats
Mass = int | float  # one of those
Codes = NDArray[np.signedinteger[Any]]  # of any width, since narrow ones are quicker to work with

_BLOCK = 8192
_FEW = 32  # comparing each value with so many numbers is quicker than searching or indexing by it


def blocks(size: int, length: int = _BLOCK) -> Iterator[slice]:
    """Yield the slices that cut a long array into pieces small enough for the processor's cache."""
    return (slice(start, start + length) for start in range(0, size, length))


def dot(first: Masses, second: Masses) -> float:
    """Return the sum of products, by blocks, since a long one sets BLAS's threads spinning."""
    if len(first) <= _BLOCK:
        return float(first @ second)
    return sum(float(first[rows] @ second[rows]) for rows in blocks(len(first)))


def count_rows(rows: Ints | Flags | slice, size: int) -> int:
    """Count the rows that an index selects among so many."""
    if isinstance(rows, slice):
        return len(range(size)[rows])
    return int(np.count_nonzero(rows)) if rows.dtype == np.bool_ else len(rows)


def compacted(column: Floats) -> Floats:
    """Return a column that takes no memory if all its values are the same, or else the column itself."""
    return np.broadcast_to(column[:1].copy(), len(column)) if (column == column[:1]).all() else column


def taken(column: NDArray[Any], rows: Ints | Flags) -> NDArray[Any]:
    """Return these rows of a column. A compacted one stays so, and a whole one is not copied."""
    if column.strides == (0,):
        return np.broadcast_to(column[:1], count_rows(rows, len(column)))
    return column if rows.dtype == np.bool_ and rows.all() else column[rows]


def occurrences(codes: Codes, size: int) -> Ints:
    """Count how often each code occurs. They go from 0 to `size` − 1."""
    if size > _FEW:
        return np.bincount(codes, minlength=size)
    narrow = codes.astype(np.int8, copy=False)
    return np.array([np.count_nonzero(narrow == code) for code in range(size)], dtype=np.int64)


def edges_reached(values: Floats, edges: Floats) -> Ints:
    """Count, for each value, the ascending edges at or under it. A missing value reaches them all.

    It gives what `searchsorted` does, but sooner if the edges are few or the values are in order.
    """
    reached = np.empty(len(values), dtype=np.int64)
    for rows in blocks(len(values), 2**15):
        own = values[rows]
        first, last = np.searchsorted(edges, [np.fmin.reduce(own), own.max()], side="right")
        if last - first > _FEW:
            reached[rows] = np.searchsorted(edges, own, side="right")
        else:
            missed = np.zeros(len(own), dtype=np.int8)
            for edge in edges[first:last]:
                missed += (own < edge).view(np.int8)
            np.subtract(last, missed, out=reached[rows])
    return reached
