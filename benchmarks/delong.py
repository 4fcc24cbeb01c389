"""How often does the paired DeLong test reject a true null with few subjects? A seeded simulation.

Two models have the same AUC in a synthetic population. Each has an effect of its own for every subject and
class, so a subject's rows are not independent. Prints a Markdown table, and exits with 1 on a missed target.

The AUC is 0.8, and 40 % of the rows are positive. A subject has 4 or 10 rows, and those of one class share
half the variance of each score. With 4000 runs, a share has a standard error of 0.4 points.

    python benchmarks/delong.py [--runs RUNS]
"""

import argparse
import sys
from itertools import product
from statistics import NormalDist

import numpy as np

from informe.metrics.comparisons import delong
from informe.metrics.sampling import Sampling
from informe.metrics.tally import sampled_tally

NORMAL = NormalDist()
AUC, PREVALENCE = 0.8, 0.4
SEPARATION = 2**0.5 * NORMAL.inv_cdf(AUC)
SHARED = 0.5  # of the variance of a score, within a subject's rows of one class
LEVEL, TARGET = 0.05, 0.06
SUBJECTS, ROWS = (10, 20, 40), (4, 10)  # rows of a subject, on average


def p_value(subjects: int, rows: int, random: np.random.Generator) -> float | None:
    """Return one sample's p-value, or None if it allows no test."""
    subject = np.repeat(np.arange(subjects), random.integers(1, 2 * rows, subjects))
    positive = random.random(len(subject)) < PREVALENCE
    if positive.all() or not positive.any():
        return None
    shared = random.normal(size=(2, subjects, 2))[:, subject, positive.astype(int)]
    scores = (
        SEPARATION * positive + SHARED**0.5 * shared + (1 - SHARED) ** 0.5 * random.normal(size=shared.shape)
    )
    sampling = Sampling(len(subject), subjects=subject)
    tallies = [sampled_tally(own, positive, sampling) for own in scores]
    ((_, p),) = delong(tallies, list(scores), positive, sampling)
    return p


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulate two equally good models on a few subjects.")
    parser.add_argument("--runs", type=int, default=4000, help="of each row")
    runs = parser.parse_args().runs
    print("| subjects | rows of each | false rejections |")
    print("| ---: | ---: | ---: |")
    missed = False
    for subjects, rows in product(SUBJECTS, ROWS):
        random = np.random.default_rng([subjects, rows])
        tests = [found for _ in range(runs) if (found := p_value(subjects, rows, random)) is not None]
        rejected = (np.array(tests) < LEVEL).mean()
        print(f"| {subjects} | {rows} | {rejected:.1%} |{' missed' * int(rejected > TARGET)}")
        missed |= rejected > TARGET
    sys.exit(int(missed))
