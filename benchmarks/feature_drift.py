"""Do unchanged inputs stay quiet, and is one that has moved found? Seeded pairs of synthetic samples.

Each pair is a first report and its audit, with 20 inputs that drive the score. Prints a Markdown table, and
exits with 1 if more than one audit in twenty has a false alarm of an input in any setting. It runs the
product's comparison and correction without the rest of a report, whose tests only make that correction
stricter.

The inputs are independent numbers, or correlated ones with skew, ties, gaps and rare levels; those also
come with weights, or with four rows to a subject. A sample has 500 or 50,000 rows. For the last column, one
input is shifted by half a standard deviation. It is the same in all of a subject's rows, so 500 such rows
are worth 125 cases.

    python benchmarks/feature_drift.py [--pairs PAIRS]
"""

import argparse
import sys
import zlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr

from informe.analysis.features import features_of
from informe.cases import BinaryCases, Feature, LabelFeature, NumberFeature, Scorer
from informe.metrics.bounds import PSI_THAT_MATTERS, SIGNIFICANT
from informe.metrics.comparisons import holm
from informe.results.features import FeatureOrigin

TARGET = 0.05
INPUTS = 20
FLOOR = 5
SHIFT = 0.5  # of the first input, in standard deviations
ROWS_EACH = 4  # of a subject


@dataclass(frozen=True)
class Population:
    name: str
    is_mixed: bool = False
    correlation: float = 0.0
    has_weights: bool = False
    has_subjects: bool = False


POPULATIONS = (
    Population("Independent numbers"),
    Population("Correlated: skewed, tied, missing, rare levels", is_mixed=True, correlation=0.5),
    Population("The same, with weights", is_mixed=True, correlation=0.5, has_weights=True),
    Population("The same, with four rows to a subject", is_mixed=True, correlation=0.5, has_subjects=True),
)
SIZES = ((500, 500), (50_000, 500), (50_000, 50_000))  # the rows of the first report, and of its audit


def feature(k: int, normal: np.ndarray, is_mixed: bool, random: np.random.Generator) -> Feature:
    """Turn a normal variable into one of five kinds of input."""
    name, kind = f"x{k}", k % 5 if is_mixed else 0
    if kind == 0:
        return NumberFeature(name, normal)
    if kind == 1:
        return NumberFeature(name, np.where(random.random(len(normal)) < 0.01 * k, np.nan, np.exp(normal)))
    if kind == 2:
        return NumberFeature(name, np.floor(np.exp(normal - k / 10)))
    levels = 4 if kind == 3 else 40
    codes = (levels * ndtr(normal) ** (1 if k == 4 else 4)).astype(np.int64).clip(max=levels - 1)
    return LabelFeature(name, (*map(str, range(levels)), ""), codes)


def sample(population: Population, rows: int, random: np.random.Generator) -> np.ndarray:
    """Draw the normal variables behind the inputs. Half of them are the same in all the rows of a subject."""
    own, shared = random.standard_normal((INPUTS, rows)), random.standard_normal(rows)
    normals = np.sqrt(1 - population.correlation) * own + np.sqrt(population.correlation) * shared
    if population.has_subjects:
        normals[::2] = normals[::2, ::ROWS_EACH].repeat(ROWS_EACH, axis=1)
    return normals


def cases(population: Population, normals: np.ndarray, random: np.random.Generator) -> BinaryCases:
    rows, risk = normals.shape[1], expit(normals[:4].sum(axis=0) / 2 - 1.5)
    return BinaryCases(
        positive=random.random(rows) < risk,
        models=(Scorer("p", "probability", risk),),
        weights=np.exp(0.4 * normals[1] + random.normal(0, 0.4, rows)) if population.has_weights else None,
        subjects=np.arange(rows) // ROWS_EACH if population.has_subjects else None,
        features=tuple(feature(k, each, population.is_mixed, random) for k, each in enumerate(normals)),
    )


def audit(population: Population, sizes: tuple[int, int], random: np.random.Generator) -> list[bool]:
    """Tell whether a quiet audit finds a change, whether it raises an alarm, and whether a shift does."""
    first, second = (sample(population, rows, random) for rows in sizes)
    stored = features_of(cases(population, first, random), (), (), FLOOR)
    origins = tuple(
        FeatureOrigin(name=each.name, report=0, distribution=each.distribution) for each in stored
    )
    today = cases(population, second, random)
    quiet = features_of(today, origins, (), FLOOR)
    shifted = replace(today, features=(NumberFeature("x0", second[0] + SHIFT),))
    found = []
    for results in (quiet, (*features_of(shifted, origins, (), FLOOR), *quiet[1:])):
        adjusted = holm([each.shift.p for each in results])
        found.append([each for each, p in zip(results, adjusted, strict=True) if p < SIGNIFICANT])
    false, true = ([each.name for each in part if each.excess >= PSI_THAT_MATTERS] for part in found)
    return [bool(found[0]), bool(false), "x0" in true]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=300, help="of 500 rows; a tenth as many of 50,000")
    pairs, worst = parser.parse_args().pairs, 0.0
    print("| Inputs | Rows, first and now | Audits | False change | False alarm | Shift found |")
    print("|---|---|---:|---:|---:|---:|")
    for population in POPULATIONS:
        for sizes in SIZES:
            random = np.random.default_rng([zlib.crc32(population.name.encode()), *sizes])
            audits = pairs if max(sizes) == min(SIZES[0]) else pairs // 10
            shares = np.mean([audit(population, sizes, random) for _ in range(audits)], axis=0)
            cells = [population.name, "{:,} and {:,}".format(*sizes), str(audits)]
            print("|", " | ".join(cells + [f"{100 * each:.1f} %" for each in shares]), "|", flush=True)
            worst = max(worst, shares[1])
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
