"""A weighted mean and its sum of squares, from values that come in blocks."""

from collections.abc import Sequence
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


def moments(values: Floats, weights: Floats) -> Moments:
    if not (cases := float(weights.sum())):
        return Moments(0.0, 0.0, 0.0)
    mean = float(np.sum(weights * values)) / cases
    return Moments(cases, mean, float(np.sum(weights * np.square(values - mean))))


def together(parts: Sequence[Moments]) -> Moments:
    """Each part was centred on its own mean, so no digits cancel."""
    cases = sum(part.cases for part in parts)
    mean = sum(part.cases * part.mean for part in parts) / cases
    return Moments(cases, mean, sum(part.squares_about(mean) for part in parts))
