"""How often does the paired DeLong test reject a true null with few subjects? A seeded simulation.

Two models have the same AUC in a synthetic population. Each has an effect of its own for every subject and
class, so a subject's rows are not independent. Prints a Markdown table, and exits with 1 on a missed target.

    python benchmarks/delong.py [--runs RUNS]
"""

import argparse
import sys
from itertools import product
from statistics import NormalDist

import numpy as np

from informe.metrics.comparisons import delong, delong_allowance
from informe.metrics.sampling import Sampling
from informe.metrics.tally import sampled_tally

NORMAL = NormalDist()
AUC, PREVALENCE = 0.8, 0.4
SEPARATION = 2**0.5 * NORMAL.inv_cdf(AUC)
SHARED = 0.5  # of the variance of a score, within a subject's rows of one class
LEVEL, TARGET = 0.05, 0.06
SUBJECTS, ROWS = (10, 20, 40), (4, 10)  # rows of a subject, on average


def p_values(subjects: int, rows: int, random: np.random.Generator) -> tuple[float, float] | None:
    """Return one sample's p-value without the allowance and with it, or None if it allows no test."""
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
    with delong_allowance(is_applied=False):
        ((_, plain),) = delong(tallies, list(scores), positive, sampling)
    ((_, allowed),) = delong(tallies, list(scores), positive, sampling)
    return None if plain is None or allowed is None else (plain, allowed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulate two equally good models on a few subjects.")
    parser.add_argument("--runs", type=int, default=4000, help="of each row")
    runs = parser.parse_args().runs
    print("| subjects | rows of each | without the allowance | with it |")
    print("| ---: | ---: | ---: | ---: |")
    missed = False
    for subjects, rows in product(SUBJECTS, ROWS):
        random = np.random.default_rng([subjects, rows])
        tests = [found for _ in range(runs) if (found := p_values(subjects, rows, random))]
        without, allowed = (np.array(tests) < LEVEL).mean(axis=0)
        print(f"| {subjects} | {rows} | {without:.1%} | {allowed:.1%} |{' missed' * int(allowed > TARGET)}")
        missed |= allowed > TARGET
    sys.exit(int(missed))
