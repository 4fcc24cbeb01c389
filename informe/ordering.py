"""Sorting and hashing the rows of several columns, on which the canonical order of the cases rests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Ints, blocks


def row_hashes(columns: Sequence[NDArray[Any]]) -> NDArray[np.uint64]:
    """Hash the numbers of each row into one key."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for rows in blocks(len(hashes)):
        own = hashes[rows]
        for column in columns:
            own ^= (column[rows] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
            own ^= own >> np.uint64(32)  # the low bits of a whole number's float are all zero
            own *= np.uint64(0x9E3779B97F4A7C15)
            own ^= own >> np.uint64(29)
    return hashes


def scrambled(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Scramble each key with the multipliers of SplitMix64."""
    hashes = keys.copy()
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(31)
    return hashes


def sort_order(keys: Sequence[NDArray[Any] | None], descending: int = 0) -> Ints:
    """Return the order of the rows by each key in turn. The first `descending` keys go from high to low."""
    given = [key for key in keys if key is not None]
    order = np.argsort(-given[0] if descending else given[0])
    first = given[0][order]
    same = first[1:] == first[:-1]
    # Sorting by every key is slow, so it is kept for the rows that tie on the first.
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    rows = np.sort(order[tied])
    order[tied] = rows[
        np.lexsort([-key[rows] if k < descending else key[rows] for k, key in enumerate(given)][::-1])
    ]
    return order
