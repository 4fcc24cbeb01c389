"""A weighted mean and its sum of squares, from values that come in blocks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from informe.arrays import Floats


@dataclass(frozen=True)
class Moments:
    cases: float
    mean: float
    squares: float  # about the mean

    def squares_about(self, centre: float) -> float:
        return self.squares + self.cases * (self.mean - centre) ** 2


def moments(blocks: Iterable[tuple[Floats, Floats]]) -> Moments:
    """Each block is some values and their weights. It is centred on its own mean, so no digits cancel."""
    parts = []
    for values, weights in blocks:
        if cases := float(weights.sum()):
            mean = float(weights @ values) / cases
            parts.append(Moments(cases, mean, float(weights @ np.square(values - mean))))
    cases = sum(part.cases for part in parts)
    mean = sum(part.cases * part.mean for part in parts) / cases
    return Moments(cases, mean, sum(part.squares_about(mean) for part in parts))
