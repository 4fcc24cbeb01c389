"""Are weak segments real, and are real ones found? Seeded populations in which 20 inputs drive the score.

Prints Markdown tables, and exits with 1 if over 5 % of the reports on a sound model name a segment, or if a
planted one is found less than 90 % of the time.

The planted segment takes two conditions and 5 % of 20,000 rows, at 2.7 times the odds. It counts as found
if the rows in both it and a reported one are half of those in either. `false` draws 200 samples of 500 rows
and 100 of 50,000. `limit` plants a segment at twice the odds, of the size that the report calls detectable.

    python benchmarks/segments.py [--runs RUNS] [--only false|found|limit] [--populations NAME...]
"""

import argparse
import sys
import zlib
from typing import Any

import numpy as np
from scipy.special import expit

from informe.analysis.segments import with_weak_segments
from informe.cases import (
    BLANK,
    BinaryCases,
    Classifier,
    Feature,
    LabelFeature,
    MulticlassCases,
    NumberFeature,
    Scorer,
)
from informe.results.models import ModelResult
from informe.results.segments import WeakSegment

Table = dict[str, Any]
INPUTS = [f"x{k}" for k in range(20)]
POPULATIONS = ("calibrated", "distorted", "steep", "rare", "weights", "subjects", "labels", "classes")
ROWS_OF_A_SUBJECT = 5
FLOOR = 5
FIRST_RUN = 1000  # the search was tuned on earlier seeds, so they would flatter it


def sample(population: str, size: int, run: int, odds: float = 1, share: float = 0.05) -> tuple[Table, Any]:
    """Draw a table, and the rows of a segment of two conditions in which the odds are multiplied."""
    rng = np.random.default_rng([zlib.crc32(population.encode()), size, FIRST_RUN + run])
    repeats = ROWS_OF_A_SUBJECT if population == "subjects" else 1
    x = rng.normal(size=(20, size // repeats)).repeat(repeats, axis=1)
    x[1] = 0.6 * x[0] + 0.8 * x[1]
    channel = rng.integers(4 if share <= 0.2 else 1, size=size // repeats).repeat(repeats)
    planted = (channel == 0) & (x[2] > np.quantile(x[2], 1 - share * (channel.max() + 1)))
    signal = 0.7 * x[0] + 0.4 * x[1] + 0.4 * x[2] - 0.3 * x[3] + 0.3 * (channel == 1)
    logit = {"steep": 3 * signal - 6, "rare": signal - 4}.get(population, signal - 2.4)
    shift = np.log(odds) * planted
    if population == "subjects":
        shift = shift + rng.normal(size=size // repeats).repeat(repeats)
    table: Table = dict(zip(INPUTS, x, strict=True))
    table["x3"], table["x4"] = np.exp(7 + x[3]).round(), np.where(rng.random(size) < 0.1, np.nan, x[4])
    table["x18"] = np.array(list("ABCDEFGHIJKL"))[(expit(x[18]) * 12).astype(int)]
    table["x19"] = np.array(["agent", "web", "phone", "office"])[channel]
    table["real"] = (rng.random(size) < expit(logit + shift)).astype(int)
    table["model"] = expit(logit)
    if population == "distorted":  # in the right order, but no logistic curve recalibrates it
        table["model"] = expit(logit + np.sin(2 * logit) / 2.1 + 2) ** 3
    elif population == "weights":  # they depend on an input and on the outcome
        table["weight"] = np.exp(0.5 * x[5]) * np.where(table["real"], 1, 3)
    elif population == "subjects":
        table["subject"] = np.arange(size) // repeats
    elif population in ("labels", "classes"):  # the inputs drive the answer, and the answer its error rate
        count = 2 if population == "labels" else 3
        answers = np.digitize(signal, [0.8, 1.5][: count - 1])
        is_wrong = rng.random(size) < expit(answers - 2.4 + shift)
        table["model"], table["real"] = answers, (answers + is_wrong * rng.integers(1, count, size)) % count
    return table, planted


def evaluated(table: Table) -> ModelResult:
    """Search every input as a report does, but skip the rest of the report, which takes most of the time."""
    features: list[Feature] = []
    for name in INPUTS:
        if table[name].dtype.kind == "U":
            levels, codes = np.unique(table[name], return_inverse=True)
            features.append(LabelFeature(name, (*levels.tolist(), BLANK), codes))
        else:
            features.append(NumberFeature(name, table[name]))
    shared: Table = {
        "weights": table.get("weight"),
        "subjects": table.get("subject"),
        "features": tuple(features),
    }
    real, scores = table["real"], table["model"]
    model = ModelResult(
        name="model", kind="label" if scores.dtype.kind == "i" else "probability", indicators={}
    )
    if real.max() > 1:
        classes = MulticlassCases(("a", "b", "c"), real, (Classifier("model", scores),), **shared)
        return with_weak_segments(model, classes.in_order(), None, FLOOR)
    cases = BinaryCases(real == 1, (Scorer("model", model.kind, scores.astype(float)),), **shared)
    return with_weak_segments(model, cases.in_order(), None, FLOOR)


def overlap(segment: WeakSegment, table: Table, planted: Any) -> float:
    """Return the rows in both segments, as a share of those in either."""
    rows = np.ones(len(planted), dtype=bool)
    for each in segment.conditions:
        column = table[each.column]
        if each.values or each.is_missing:
            rows &= np.isnan(column) if each.is_missing else np.isin(column, each.values)
        else:
            rows &= column >= (-np.inf if each.low is None else each.low)
            rows &= column < (np.inf if each.high is None else each.high)
    return float((rows & planted).sum() / (rows | planted).sum())


def false_share(population: str, size: int, runs: int) -> float:
    """Return the share of the reports on a sound model that name a segment."""
    return float(
        np.mean([bool(evaluated(sample(population, size, k)[0]).weak_segments) for k in range(runs)])
    )


def found_share(population: str, size: int, runs: int, odds: float, share: float = 0.05) -> float:
    """Return the share of the reports that name the planted segment, with an overlap of half or more."""
    found = 0
    for run in range(runs):
        table, planted = sample(population, size, run, odds, share)
        found += any(overlap(each, table, planted) >= 0.5 for each in evaluated(table).weak_segments)
    return found / runs


def main() -> int:
    """Print the tables, and return 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", choices=("false", "found", "limit"))
    parser.add_argument("--populations", nargs="+", choices=POPULATIONS, default=POPULATIONS)
    given = parser.parse_args()
    holds = True
    if given.only in (None, "false"):
        print("| Population | False segment, 500 rows | 50,000 rows |\n|---|--:|--:|")
        for name in given.populations:
            small, large = false_share(name, 500, 2 * given.runs), false_share(name, 50_000, given.runs)
            print(f"| {name} | {small:.1%} | {large:.1%} |", flush=True)
            holds &= max(small, large) <= 0.05
    if given.only in (None, "found"):
        print("\n| Population | Found: 5 % of 20,000 rows at 2.7 times the odds |\n|---|--:|")
        for name in given.populations:
            print(f"| {name} | {(found := found_share(name, 20_000, given.runs, 2.7)):.1%} |", flush=True)
            holds &= found >= 0.9
    if given.only in (None, "limit"):
        print("\n| Rows | Share said to be detectable | Found at twice the odds |\n|--:|--:|--:|")
        for size in (10_000, 40_000):
            search = evaluated(sample("calibrated", size, 0)[0]).segment_search
            share = search.detectable_share if search else None
            assert share is not None
            print(f"| {size:,} | {share:.1%} | {found_share('calibrated', size, given.runs, 2, share):.0%} |")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
