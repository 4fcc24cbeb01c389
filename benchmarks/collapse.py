"""Measure how often `immature_outcomes` is raised, on honest synthetic data and on outcomes that are late.

The model gives no probabilities, so it cannot vouch for a fall: this is the hardest case for honest data.

The usual rate is 10 %, and a noisy one varies by 30 % a month. Each cell has 100 seeded runs, of 6, 12 or
24 months with 400 or 4000 cases each.
"""

from collections.abc import Callable

import numpy as np

from informe.arrays import Floats
from informe.cases import BinaryCases, Grouping, Scorer
from informe.reading.collapse import find_collapse

RUNS = 100
RATE = 0.1

Shape = Callable[[Floats, np.random.Generator], Floats]  # from each month's age to its multiple of the rate
SHAPES: dict[str, Shape] = {
    "steady": lambda age, _: np.ones_like(age),
    "months that vary by 30 %": lambda age, rng: rng.lognormal(0, 0.3, len(age)),
    "a trend down to a third": lambda age, _: 1 / 3 + 2 / 3 * age / age.max(),
    "seasons of ±50 %": lambda age, rng: 1 + 0.5 * np.sin(np.pi * (age + rng.integers(12)) / 6),
    "seasons of ±80 %": lambda age, rng: 1 + 0.8 * np.sin(np.pi * (age + rng.integers(12)) / 6),
    "late: none for two months": lambda age, _: (age >= 2).astype(float),
    "late: spread over a year": lambda age, _: np.minimum((age + 0.5) / 12, 1),
}


def share_doubted(shape: Shape, months: int, each: int) -> float:
    """Return the share of the runs in which a collapse is found, with `each` cases a month."""
    rng, codes = np.random.default_rng(1), np.repeat(np.arange(months), each)
    periods = Grouping("fecha", tuple(f"{2024 + k // 12}-{k % 12 + 1:02}" for k in range(months)), codes)
    models, found = (Scorer("p", "score", np.zeros(len(codes))),), 0
    for _ in range(RUNS):
        rates = RATE * shape(np.arange(months, dtype=float)[::-1], rng)
        cases = BinaryCases(rng.random(len(codes)) < rates[codes], models, periods=periods)
        found += find_collapse(cases, floor=5) is not None
    return found / RUNS


if __name__ == "__main__":
    sizes = [(months, each) for months in (6, 12, 24) for each in (400, 4000)]
    print(" " * 28, *(f"{months}×{each}".rjust(8) for months, each in sizes))
    for name, shape in SHAPES.items():
        print(name.ljust(28), *(f"{share_doubted(shape, *size):8.0%}" for size in sizes))
