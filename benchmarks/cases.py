"""Synthetic predictions: 30 % positives, and calibrated probabilities that are all distinct."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

PREVALENCE = 0.3  # rarer positives take less time and memory
SEPARATIONS = {
    "a": 2.0,
    "b": 1.7,
    "c": 1.2,
    "d": 1.0,
    "e": 0.8,
}  # between the classes' means, in standard deviations
BATCH = 2_000_000


def predictions(rows: int, models: int, seed: int = 0) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    real = random.random(rows) < PREVALENCE
    columns = {"real": real.astype(np.int64)}
    for name, d in list(SEPARATIONS.items())[:models]:
        columns[name] = scores_of(real, d, random)
    return columns


def scores_of(real: np.ndarray, separation: float, random: np.random.Generator) -> np.ndarray:
    evidence = separation * (random.normal(separation * real) - separation / 2)
    return 1 / (1 + np.exp(-np.log(PREVALENCE / (1 - PREVALENCE)) - evidence))


def sampling(rows: int) -> dict[str, np.ndarray]:
    """Weights that are all distinct, and subjects of ten rows on average, scattered through the table."""
    random = np.random.default_rng(1)
    return {"peso": random.lognormal(0, 0.5, rows), "cliente": random.integers(0, rows // 10, rows)}


def amounts(rows: int) -> dict[str, np.ndarray]:
    return {"importe": np.random.default_rng(2).lognormal(4, 1.4, rows).round(2)}


def inputs(scores: np.ndarray) -> dict[str, np.ndarray]:
    """Twenty inputs: numbers, of which four go with the score and one has gaps, and four columns of text."""
    random, rows = np.random.default_rng(5), len(scores)
    columns = {f"x{k}": random.normal(scores * (k < 4)) for k in range(16)}
    columns["x4"][random.random(rows) < 0.1] = np.nan
    for levels in (2, 4, 12, 50):
        columns[f"de_{levels}"] = np.array([f"nivel {k}" for k in range(levels)])[
            random.integers(levels, size=rows)
        ]
    return columns


def three_classes(rows: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(3)
    real = random.integers(3, size=rows)
    odds = np.exp(1.5 * random.normal(1.5 * np.eye(3)[real]))
    shares = odds / odds.sum(axis=1, keepdims=True)
    columns = {f"p_{name}": shares[:, k] for k, name in enumerate("abc")}
    return {"real": np.array(list("abc"))[real], **columns}


def written(folder: Path, rows: int, models: int, suffix: str = "csv") -> Path:
    """With every digit of each score. In batches, so that any size fits in memory."""
    path = folder / f"{rows}x{models}.{suffix}"
    if not path.exists():
        kind = pyarrow.csv.CSVWriter if suffix == "csv" else pyarrow.parquet.ParquetWriter
        with kind(path, pa.table(predictions(1, models)).schema) as writer:
            for start in range(0, rows, BATCH):
                writer.write_table(pa.table(predictions(min(BATCH, rows - start), models, start)))
    return path


def widened(folder: Path, rows: int, unused: int) -> Path:
    """One model beside its inputs: measurements with four decimals and, one in five, counts and flags."""
    path, random = folder / f"{rows}x1+{unused}.csv", np.random.default_rng(5)
    if not path.exists():
        inputs = {
            f"x{k}": random.normal(size=rows).round(4) if k % 5 else random.integers(2 + k % 50, size=rows)
            for k in range(unused)
        }
        pyarrow.csv.write_csv(pa.table(predictions(rows, 1) | inputs), path)
    return path
