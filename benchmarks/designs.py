"""Do the intervals hold with weights and subjects? A seeded simulation in which the truth is known.

In the population, a positive's score is normal around SEPARATION and a negative's around 0, both with
a deviation of 1. Every design samples that one population, so all share its AUC, sensitivity and
costs. Prints a Markdown table, and exits with 1 if a target is missed.

The AUC is 0.85, 20 % are positive, and a miss costs four false alarms. A subject has 4 or 10 rows on
average, which share 60 % of the variance of the score and of what decides the class. A weight is the
inverse of the chance of being sampled, from 1 to 10. That chance is unrelated to the case, or a tenth for
negatives, or rises with the score, so that the misses are seldom seen and weigh most.

"Effective" is the mean number of effective subjects in the class that has fewest; a sample with under 30 is
drawn again. The sensitivity is that of a threshold in use, set too low. The expected cost is that of the
recommended rule, which may keep it, and the last column is that of the cheapest rule seen. With 400 runs, a
coverage has a standard error of 1.1 points.

    python benchmarks/designs.py [--runs RUNS]
"""

import argparse
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

import informe
from informe.arrays import Flags, Floats
from informe.metrics.intervals import Estimate
from informe.metrics.sampling import Sampling
from informe.results.recommendation import RuleResult

NORMAL = NormalDist()
AUC, PREVALENCE, MISS = 0.85, 0.2, 4.0  # a false alarm costs 1
SEPARATION = 2**0.5 * NORMAL.inv_cdf(AUC)
IN_USE = 0.0  # a threshold that is too low, so that some samples replace it and others keep it
SHARED = 0.6  # of the variance of a score, and of what decides the class, within a subject
FEWEST, COVERAGE = 30, 0.92  # effective subjects in each class; the target


@dataclass(frozen=True)
class Design:
    subjects: int  # before any is left out
    rows: int = 1  # of a subject, on average
    weights: Literal["none", "unrelated", "by class", "by score"] = "none"

    def sample(self, random: np.random.Generator) -> pd.DataFrame:
        subject = np.repeat(np.arange(self.subjects), random.integers(1, 2 * self.rows, self.subjects))

        def normal() -> Floats:
            own, shared = random.normal(size=len(subject)), random.normal(size=self.subjects)
            return SHARED**0.5 * shared[subject] + (1 - SHARED) ** 0.5 * own

        positive = normal() < NORMAL.inv_cdf(PREVALENCE)
        scores = SEPARATION * positive + normal()
        chances = self._chances(positive, scores, random.uniform(size=self.subjects)[subject])
        frame = pd.DataFrame({"real": positive.astype(int), "a": scores, "w": 1 / chances, "s": subject})
        return frame[random.random(len(subject)) < chances]

    def _chances(self, positive: Flags, scores: Floats, luck: Floats) -> Floats:
        """Of being in the sample. By score, the misses are the rows that are seldom seen and weigh most."""
        if self.weights == "by class":
            return np.where(positive, 1, 0.1)
        if self.weights == "by score":
            return 0.1 + 0.9 / (1 + np.exp(2 * (1 - scores)))
        return 0.1**luck if self.weights == "unrelated" else np.ones(len(scores))

    def evaluated(self, frame: pd.DataFrame) -> informe.Report:
        weight, subject = "w" if self.weights != "none" else None, "s" if self.rows > 1 else None
        named = [column for column in (weight, subject) if column]
        return informe.evaluate(
            frame[["real", "a", *named]],
            weight=weight,
            subject=subject,
            threshold=IN_USE,
            cost_fp=1,
            cost_fn=MISS,
        )


class Outcome(NamedTuple):
    """Of one run, or the mean of many."""

    rows: float
    effective: float  # subjects, in the class that has fewest
    auc: float  # this and the rest: whether the interval holds the truth
    sensitivity: float
    expected_cost: float  # of the recommended rule, which may be the one in use
    cheapest_cost: float  # of the cheapest rule seen, recommended or not


def true_cost(threshold: float) -> float:
    missed, alarms = NORMAL.cdf(threshold - SEPARATION), NORMAL.cdf(-threshold)
    return MISS * PREVALENCE * missed + (1 - PREVALENCE) * alarms


def threshold_of(rule: RuleResult) -> float:
    if rule.threshold is not None:
        return rule.threshold
    return -np.inf if rule.action == "flag_all" else np.inf


def holds(estimate: Estimate, truth: float) -> bool:
    return estimate.low is not None and estimate.low <= truth <= estimate.high


def run(design: Design, random: np.random.Generator) -> Outcome:
    """Samples with too few effective subjects are a doubt in the report, and are drawn again."""
    effective = 0.0
    while effective < FEWEST:
        frame = design.sample(random)
        sampling = Sampling(len(frame), weights=frame.w.to_numpy(), subjects=frame.s.to_numpy())
        effective = min(sampling.effective_size(frame.real.to_numpy() == k) for k in (0, 1))
    results = design.evaluated(frame).results
    model, advice = results.models[0], results.recommendation
    cheapest, its_rule = (
        (advice.challenger, advice.challenger.rule) if advice.challenger else (advice, advice)
    )
    return Outcome(
        rows=len(frame),
        effective=effective,
        auc=holds(model.auc, AUC),
        sensitivity=holds(model.indicators["sensitivity"], NORMAL.cdf(SEPARATION - IN_USE)),
        expected_cost=holds(advice.expected_cost_per_case, true_cost(threshold_of(advice))),
        cheapest_cost=holds(cheapest.expected_cost_per_case, true_cost(threshold_of(its_rule))),
    )


def simulate(design: Design, runs: int) -> Outcome:
    random = np.random.default_rng(zlib.crc32(repr(design).encode()))
    return Outcome(*np.mean([run(design, random) for _ in range(runs)], axis=0))


DESIGNS = [
    Design(800, weights="unrelated"),
    Design(600, weights="by class"),
    Design(500, weights="by score"),
    Design(2500, weights="by score"),
    Design(110, rows=10),
    Design(500, rows=4),
    Design(160, rows=10, weights="unrelated"),
    Design(130, rows=10, weights="by class"),
    Design(150, rows=10, weights="by score"),
    Design(800, rows=4, weights="by score"),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulate weighted and clustered samples of a known truth.")
    parser.add_argument("--runs", type=int, default=400, help="of each row")
    runs = parser.parse_args().runs
    print("| weights | subjects | rows | effective | AUC | sensitivity | expected cost | cheapest rule |")
    print(f"| --- | --- {'| ---: ' * 6}|")
    missed = False
    with ProcessPoolExecutor() as pool:
        for design, found in zip(DESIGNS, pool.map(partial(simulate, runs=runs), DESIGNS), strict=True):
            rows, effective, *shares = found
            cells = [design.weights, "yes" if design.rows > 1 else "no", f"{rows:.0f}", f"{effective:.0f}"]
            cells += [f"{share:.1%}" for share in shares]
            falls_short = min(shares) < COVERAGE
            print(f"| {' | '.join(cells)} |{' missed' if falls_short else ''}", flush=True)
            missed |= falls_short
    sys.exit(int(missed))
