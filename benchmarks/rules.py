"""Do rules by case and rules with review hold on new cases? A seeded simulation through `evaluate`.

Each population is a large synthetic list for each class. Samples are drawn from it, and the stored rule
is applied to all of it, so its true cost is exact. Prints a Markdown table, and exits with 1 on a miss.

A list has 50,000 cases, and no score is calibrated. Skewed scores are gamma; in two-humped ones a fifth of
the positives score low and 3 % of the negatives high; graded ones take ten values. Each row has 200 runs.

A rule by case sees 5000 payments with 2 % of fraud. A false alarm costs 5 and a miss the amount, which is
lognormal with median 50 and sigma 1.4. Its saving is on new cases, over the population's best threshold,
and the ideal rule knows the population's risks. Review sees 1500 cases with 20 % of positives: a false
alarm costs 1, a miss 4 and a review 0.3. With three classes, an error costs 1 to 5 and a review 0.6.

    python benchmarks/rules.py [KIND…] [--runs RUNS]
"""

import argparse
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

import informe
from informe.arrays import Floats
from informe.results.recommendation import Recommendation

BIAS, COVERAGE, SAVING = 0.05, 0.92, 0.2  # the targets
MEMBERS = 50_000  # of each class, in a population
SHAPES = ("skewed", "two-humped", "graded")
SCORED = {"models": "m", "kinds": {"m": "puntuacion"}}

FRAUD_CASES, FRAUD_RATE = 5000, 0.02
MEDIAN_AMOUNT, AMOUNT_SPREAD, ALARM = 50, 1.4, 5

REVIEW_CASES, PREVALENCE, MISS, FEE = 1500, 0.2, 4, 0.3  # a false alarm costs 1
CLASSES, CLASS_SHARES = ("a", "b", "c"), np.array([0.5, 0.3, 0.2])
PRICES = np.array([[0, 1, 2], [2, 0, 1], [5, 3, 0]])  # a row for each real class


def scores_of(shape: str, random: np.random.Generator) -> Floats:
    """A row for the negatives and one for the positives. None is a probability."""
    size = (2, MEMBERS)
    if shape == "normal":
        return random.normal([[0.0], [1.9]], 1.0, size)
    if shape == "skewed":
        return random.gamma([[1.0], [2.5]], [[1.0], [1.7]], size)
    if shape == "two-humped":  # a few negatives score as positives do, and a fifth of these hide
        is_high = random.random(size) < [[0.03], [0.8]]
        return random.normal(3.0 * is_high + np.array([[0.0], [0.5]]))
    return np.clip(np.round(1.5 * random.normal([[0.0], [1.9]], 1.0, size) + 3), 1, 10)


class Outcome(NamedTuple):
    truth: float
    expected: float
    covered: bool
    best_threshold: float = np.nan  # the true cost of the best possible one, if the rule is set against it
    ideal: float = np.nan  # that of a rule by case that knew the population


def outcome(advice: Recommendation, truth: float, *yardsticks: float) -> Outcome:
    expected = advice.expected_cost_per_case
    return Outcome(truth, expected.value, expected.low <= truth <= expected.high, *yardsticks)


def drawn(random: np.random.Generator, cases: int, shares: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Each case's class, and which of its members it is."""
    return random.choice(len(shares), cases, p=shares), random.integers(MEMBERS, size=cases)


def answered(advice: Recommendation, scores: Floats, amounts: Floats | None = None) -> tuple[Floats, Floats]:
    """Which members the rule gets wrong, and which it sends to a person."""
    answers = advice.cutoffs().answers(scores.ravel(), None if amounts is None else amounts.ravel())
    erred = answers.erred(np.repeat([False, True], MEMBERS))
    return erred.reshape(scores.shape), answers.reviewed.reshape(scores.shape)


def ideal_errors(scores: Floats, amounts: Floats) -> np.ndarray:
    """Those of flagging when the odds times the amount pass an alarm, with the true odds of 200 bins."""
    bins = np.searchsorted(np.quantile(scores, np.linspace(0, 1, 201)[1:-1]), scores)
    negatives, positives = (np.bincount(each, minlength=200)[bins] for each in bins)
    flagged = FRAUD_RATE * positives * amounts > (1 - FRAUD_RATE) * negatives * ALARM
    return flagged != [[False], [True]]


def by_case(shape: str, random: np.random.Generator, runs: int) -> list[Outcome]:
    scores, shares = scores_of(shape, random), np.array([1 - FRAUD_RATE, FRAUD_RATE])
    amounts = MEDIAN_AMOUNT * random.lognormal(0, AMOUNT_SPREAD, scores.shape)
    stakes = shares[:, None] * np.stack((np.full(MEMBERS, ALARM), amounts[1])) / MEMBERS
    _, levels = np.unique(-scores.ravel(), return_inverse=True)
    saved = np.cumsum(np.bincount(levels, (stakes * [[-1], [1]]).ravel()))
    best_threshold = stakes[1].sum() - max(saved.max(), 0)
    ideal = stakes[ideal_errors(scores, amounts)].sum()
    found = []
    for _ in range(runs):
        rows = drawn(random, FRAUD_CASES, shares)
        data = {"real": rows[0], "m": scores[rows], "amount": amounts[rows]}
        report = informe.evaluate(data, **SCORED, cost_fp=ALARM, cost_fn="amount", rule="por-caso")
        advice = report.results.recommendation
        erred, _ = answered(advice, scores, amounts)
        found.append(outcome(advice, stakes[erred].sum(), best_threshold, ideal))
    return found


def review(shape: str, random: np.random.Generator, runs: int, capacity: float | None) -> list[Outcome]:
    scores, shares = scores_of(shape, random), np.array([1 - PREVALENCE, PREVALENCE])
    options = {"cost_fp": 1, "cost_fn": MISS, "cost_review": FEE, "review_capacity": capacity}
    found = []
    for _ in range(runs):
        rows = drawn(random, REVIEW_CASES, shares)
        report = informe.evaluate({"real": rows[0], "m": scores[rows]}, **SCORED, **options)
        advice = report.results.recommendation
        erred, reviewed = answered(advice, scores)
        found.append(outcome(advice, shares @ (erred.mean(axis=1) * [1, MISS] + FEE * reviewed.mean(axis=1))))
    return found


def probabilities_of(shape: str, random: np.random.Generator) -> Floats:
    """By real class, member and class said. Each class's evidence has that shape; none is calibrated."""
    size = len(CLASSES)
    evidence = np.array(
        [[scores_of(shape, random)[int(real == said)] for said in range(size)] for real in range(size)]
    )
    odds = np.exp(0.8 * evidence.transpose(0, 2, 1))
    return odds / odds.sum(axis=2, keepdims=True)


def class_review(shape: str, random: np.random.Generator, runs: int) -> list[Outcome]:
    probabilities = probabilities_of(shape, random)
    expected = probabilities @ PRICES
    paid, least = np.take_along_axis(PRICES, expected.argmin(axis=2), axis=1), expected.min(axis=2)
    matrix = {real: dict(zip(CLASSES, PRICES[k].tolist(), strict=True)) for k, real in enumerate(CLASSES)}
    found = []
    for _ in range(runs):
        rows = drawn(random, REVIEW_CASES, CLASS_SHARES)
        data = {f"p_{name}": probabilities[rows][:, k] for k, name in enumerate(CLASSES)}
        data["real"] = np.array(CLASSES)[rows[0]]
        report = informe.evaluate(data, probabilities="p_{clase}", cost_matrix=matrix, cost_review=2 * FEE)
        advice = report.results.recommendation
        if advice.action == "review_all":
            truth = 2 * FEE
        elif advice.action == "always_class":
            truth = CLASS_SHARES @ PRICES[:, CLASSES.index(advice.predicted_class)]
        else:
            start = np.inf if advice.review.threshold is None else advice.review.threshold
            truth = CLASS_SHARES @ np.where(least >= start, 2 * FEE, paid).mean(axis=1)
        found.append(outcome(advice, truth))
    return found


@dataclass(frozen=True)
class Kind:
    title: str
    simulate: Callable[[str, np.random.Generator, int], list[Outcome]]
    shapes: tuple[str, ...] = SHAPES


KINDS = {
    "by-case": Kind("by case", by_case, ("normal", *SHAPES)),
    "review": Kind("review", partial(review, capacity=None)),
    "capacity": Kind("review of 10 % at most", partial(review, capacity=0.1)),
    "classes": Kind("review, three classes", class_review),
}


def row(name: str, shape: str, runs: int) -> tuple[list[str], bool]:
    random = np.random.default_rng(zlib.crc32(f"{name} {shape}".encode()))
    truth, expected, covered, best_threshold, ideal = np.array(KINDS[name].simulate(shape, random, runs)).T
    bias = expected.mean() / truth.mean() - 1
    error = (expected - truth).std() / np.sqrt(runs) / truth.mean()
    holds = abs(bias) < BIAS and covered.mean() >= COVERAGE
    cells = [KINDS[name].title, shape, f"{bias:+.1%} ± {error:.1%}", f"{covered.mean():.1%}"]
    if np.isnan(best_threshold).all():
        return [*cells, "", ""], holds
    saving, most = (1 - cost.mean() / best_threshold.mean() for cost in (truth, ideal))
    return [*cells, f"{saving:.1%}", f"{most:.1%}"], holds and (saving >= SAVING or most < SAVING)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulate each kind of rule where the truth is known.")
    parser.add_argument("kinds", nargs="*", help=f"among {', '.join(KINDS)}; by default, all")
    parser.add_argument("--runs", type=int, default=200, help="of each row")
    arguments = parser.parse_args()
    if unknown := set(arguments.kinds) - set(KINDS):
        parser.error(f"no such kind: {', '.join(sorted(unknown))}")
    print("| rule | scores | bias | coverage | saving | ideal saving |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    missed = False
    for name in arguments.kinds or KINDS:
        for shape in KINDS[name].shapes:
            cells, holds = row(name, shape, arguments.runs)
            print(f"| {' | '.join(cells)} |{'' if holds else ' missed'}", flush=True)
            missed |= not holds
    sys.exit(missed)
