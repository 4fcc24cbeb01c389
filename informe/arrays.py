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


def blocks(size: int, length: int = 8192) -> Iterator[slice]:
    """Yield the slices that cut a long array into pieces small enough for the processor's cache."""
    return (slice(start, start + length) for start in range(0, size, length))
