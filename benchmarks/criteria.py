"""How often does a criterion pass falsely? A seeded simulation in which the truth is known.

A criterion whose bar is a hair beyond the true figure passes when the cautious interval lies wholly on
that side of the truth. Each sample gets the intervals that judge criteria; the truth is the same
figure on a population of exact proportions. Prints a Markdown table with each figure's worst setting,
and exits with 1 if any is over 5 % by more than the simulation's own error.

A second table checks `cases_needed`. One sample of each setting is taken for the population, the bar is set
inside its interval, and samples of the size advised should clear the bar about four times in five.

The first table draws 1500 samples of each setting, with about 30 to 2000 cases in a class. The second takes
400 to 660 cases for the population, sets each bar halfway between an estimate and an end of its interval,
and draws 100 samples. The advice tends to be generous where an interval is padded for unseen cases.

    python benchmarks/criteria.py [RUNS]
    python benchmarks/criteria.py needed [RUNS]    # the second table alone
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom, norm

from informe.cases import BinaryCases
from informe.decision.costs import Costs, class_weights
from informe.decision.ledger import cost_of_answers
from informe.metrics import roc
from informe.metrics.calibration import Forecasts
from informe.metrics.confusion import Confusion
from informe.metrics.crosstab import Crosstab
from informe.metrics.indicators import INDICATORS, PrevalenceIndicator
from informe.metrics.intervals import Estimate, difference, with_wald_margin
from informe.metrics.multiclass import SUMMARIES, hand_till, padded_mean
from informe.metrics.ranking import average_precision, ks, partial_auc
from informe.metrics.roc import auc_interval
from informe.metrics.sample_size import Lead, growth_needed
from informe.metrics.sampling import Sampling
from informe.metrics.stability import stability
from informe.metrics.tally import Tally
from informe.metrics.thresholds import Answers

TARGET = 0.05
POPULATION = 10**9
GRID = np.linspace(11, -7, 1801)  # the scores, from the highest down

Figures = dict[str, Estimate]


@dataclass(frozen=True)
class Setting:
    name: str
    shares: np.ndarray  # of the population in each cell, with a row for each stratum
    sizes: tuple[int, ...]  # of the sample, in each stratum
    figures: Callable[[np.ndarray], Figures]  # from the counts in those cells


def false_passes(setting: Setting, runs: int) -> dict[str, tuple[float, float]]:
    """For each figure, the share of samples that pass a false `>=`, and a false `<=`."""
    random = np.random.default_rng(list(setting.name.encode()))
    shares = setting.shares / setting.shares.sum(axis=1, keepdims=True)
    sizes = np.array(setting.sizes)
    truth = setting.figures((shares * sizes[:, None] / sizes.sum() * POPULATION).round().astype(np.int64))
    wrong = {key: np.zeros(2) for key, figure in truth.items() if figure.value is not None}
    for counts in random.multinomial(sizes, shares, (runs, len(sizes))):
        found = setting.figures(counts)
        for key in wrong:
            wrong[key] += found[key].is_above(truth[key].value), found[key].is_below(truth[key].value)
    return {key: tuple(times / runs) for key, times in wrong.items()}


def matrix_setting(m: int, n: int, sensitivity: float, fpr: float, prevalence: float | None) -> Setting:
    """A prevalence is given when the classes were sampled apart; otherwise their sizes vary too."""

    def figures(counts: np.ndarray) -> Figures:
        tp, fn, fp, tn = counts.ravel().tolist()
        matrix, found = Confusion(tp, fp, fn, tn), {}
        for key, each in INDICATORS.items():
            if not prevalence:
                found[key] = each.estimate(matrix, "cautious")
            elif isinstance(each, PrevalenceIndicator):
                found[f"{key}, at a prevalence"] = each.estimate_at(matrix, prevalence, "cautious")
        cases = BinaryCases(np.array([True, True, False, False]), (), counts.ravel())
        predicted = np.array([True, False, True, False])
        cost = cost_of_answers(cases, Costs(1, 20, prevalence=prevalence), Answers.outright(predicted))
        return found | {"cost_per_case": with_wald_margin(cost)}

    name = f"{m} + {n} cases, sensitivity {sensitivity}, fpr {fpr}, prevalence {prevalence}"
    shares = np.array([[sensitivity, 1 - sensitivity], [fpr, 1 - fpr]])
    return two_class_setting(name, shares, (m, n), prevalence, figures)


def two_class_setting(
    name: str, shares: np.ndarray, sizes: tuple, prevalence: float | None, figures
) -> Setting:
    if prevalence:
        return Setting(name, shares, sizes, figures)
    return Setting(name, (shares * np.array(sizes)[:, None]).reshape(1, -1), (sum(sizes),), figures)


def score_shares(auc: float, shape: str) -> np.ndarray:
    """Normal scores. The positives may be twice as spread, or one in 14 may look like a negative."""
    spread = 2 if shape == "spread" else 1
    positives, negatives = norm.pdf(GRID, norm.ppf(auc) * np.hypot(1, spread), spread), norm.pdf(GRID)
    if shape == "hidden":
        positives = 0.93 * positives + 0.07 * negatives
    return np.array([positives / positives.sum(), negatives / negatives.sum()])


def tally_of(counts: np.ndarray, scores: np.ndarray) -> Tally:
    counts = counts.reshape(2, -1)
    seen = counts.any(axis=0)
    return Tally(scores[seen], *(np.append(0, side[seen].cumsum()) for side in counts))


def area(tally: Tally) -> Estimate:
    return roc.auc(tally, "cautious")


def score_setting(m: int, n: int, auc: float, shape: str, prevalence: float | None) -> Setting:
    d, share = norm.ppf(auc) * 2**0.5, prevalence or m / (m + n)
    # Calibrated where the shape is plain. The slope has a floor so that a useless score still varies.
    log_odds = np.log(share / (1 - share)) + max(d, 0.5) * (GRID - d / 2)
    probabilities = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))

    def figures(counts: np.ndarray) -> Figures:
        tally = tally_of(counts, probabilities)
        forecasts = Forecasts(tally, class_weights(tally, prevalence))
        intercept, slope = forecasts.intercept_and_slope("cautious")
        found = {
            "average_precision": average_precision(tally, forecasts.weights, bool(prevalence), "cautious"),
            "brier": forecasts.brier("cautious"),
            "log_loss": forecasts.log_loss("cautious"),
            "observed_expected": forecasts.observed_expected("cautious"),
            "intercept": intercept,
            "slope": slope,
        }
        if prevalence:
            return {f"{key}, at a prevalence": each for key, each in found.items()}
        return found | {
            "auc": area(tally),
            "ks": ks(tally, "cautious"),
            "partial_auc": partial_auc(tally, "cautious"),
        }

    name = f"{m} + {n} cases, {shape} scores, AUC {auc}, prevalence {prevalence}"
    return two_class_setting(name, score_shares(auc, shape), (m, n), prevalence, figures)


def auc_change_setting(before: int, now: int, auc: float) -> Setting:
    def figures(counts: np.ndarray) -> Figures:
        return {"auc_change": difference(area(tally_of(counts[2:], GRID)), area(tally_of(counts[:2], GRID)))}

    shares = np.tile(score_shares(auc, "plain"), (2, 1))
    return Setting(f"{before}, then {now} positives, AUC {auc}", shares, (before, 500, now, 500), figures)


def psi_setting(size: int, shift: float) -> Setting:
    edges = norm.ppf(np.linspace(0, 1, 11))
    shares = np.diff([norm.cdf(edges), norm.cdf(edges, shift)])
    name = f"{size} cases, shift {shift}"
    return Setting(name, shares, (size, size), lambda counts: {"psi": stability(*counts).psi})


def class_setting(sizes: tuple[int, ...], sensitivity: float) -> Setting:
    k = len(sizes)
    real, predicted = np.divmod(np.arange(k * k), k)
    prices = (1 - np.eye(k)) * max(sizes) / np.array(sizes)[:, None]  # the rarer a class, the dearer

    def figures(counts: np.ndarray) -> Figures:
        found = {key: summary(counts.reshape(k, k), "cautious") for key, summary in SUMMARIES.items()}
        found["cost_per_case"] = padded_mean(Crosstab(counts.reshape(k, k)), prices)
        return {f"{key}, N classes": each for key, each in found.items()}

    shares = np.where(real == predicted, sensitivity, (1 - sensitivity) / (k - 1)) * np.array(sizes)[real]
    return Setting(f"classes of {sizes}, sensitivity {sensitivity}", shares[None], (sum(sizes),), figures)


def hand_till_setting(sizes: tuple[int, int, int], d: float) -> Setting:
    """Each class has a normal signal, higher by d in its own cases."""
    axis = np.linspace(-3, 3 + d, 14)
    signals = np.stack(np.meshgrid(axis, axis, axis), axis=-1).reshape(-1, 3)
    probabilities = np.exp(signals) / np.exp(signals).sum(axis=1, keepdims=True)
    shares = np.array([norm.pdf(signals, d * own).prod(axis=1) for own in np.eye(3)])

    def figures(counts: np.ndarray) -> Figures:
        real, cell = np.nonzero(counts)
        found = hand_till(real, probabilities[cell], Sampling(len(real), counts[real, cell]))
        return {"auc, N classes": auc_interval(*found, counts.sum(axis=1).tolist(), interval="cautious")}

    return Setting(f"classes of {sizes}, d = {d}", shares, sizes, figures)


def settings() -> Iterator[Setting]:
    for m, n in ((35, 35), (35, 1000), (300, 300)):
        for prevalence in (None, 0.02):
            for sensitivity, fpr in ((0.6, 0.3), (0.9, 0.05), (0.97, 0.01)):
                yield matrix_setting(m, n, sensitivity, fpr, prevalence)
            for auc, shape in (
                (0.5, "plain"),
                (0.8, "plain"),
                (0.9, "spread"),
                (0.98, "plain"),
                (0.99, "hidden"),
            ):
                yield score_setting(m, n, auc, shape, prevalence)
    for before, now in ((30, 30), (30, 500), (500, 30)):
        yield from (auc_change_setting(before, now, auc) for auc in (0.8, 0.97))
    for size in (50, 200, 2000):
        yield from (psi_setting(size, shift) for shift in (0.1, 0.3, 0.6))
    for sizes in ((35, 35, 35), (35, 500, 2000), (35,) * 10):
        yield from (class_setting(sizes, sensitivity) for sensitivity in (0.6, 0.9, 0.97))
    for sizes in ((30, 30, 30), (30, 300, 1000)):
        yield from (hand_till_setting(sizes, d) for d in (1, 2, 3))


def most_allowed(runs: int) -> float:
    """A share of exactly TARGET is measured above this once in a thousand times."""
    return binom.ppf(0.999, runs, TARGET) / runs


def confirmations(setting: Setting, runs: int) -> Iterator[tuple[str, float]]:
    """For each figure and sign, the share of samples of the advised size that pass a bar half an arm away."""
    random = np.random.default_rng(list(setting.name.encode()))
    sizes = np.array(setting.sizes)
    seen = random.multinomial(sizes, setting.shares / setting.shares.sum(axis=1, keepdims=True))
    for key, found in setting.figures(seen).items():
        for is_floor, end in ((True, found.low), (False, found.high)):
            if end is None or end == found.value:
                continue
            bar = (found.value + end) / 2
            growth = growth_needed([Lead.of(found, bar, is_floor, sizes.sum())])
            larger = [math.ceil(size * growth) for size in sizes]
            draws = random.multinomial(larger, seen / sizes[:, None], (runs, len(sizes)))
            again = [setting.figures(counts)[key] for counts in draws]
            yield key, np.mean([each.is_above(bar) if is_floor else each.is_below(bar) for each in again])


def print_confirmations(runs: int) -> bool:
    """Print how often the cases advised confirm a criterion, and tell whether no mean is clearly short."""
    families = {
        "of a 2×2 matrix": (
            matrix_setting(100, 300, 0.9, 0.1, None),
            matrix_setting(60, 600, 0.7, 0.05, 0.02),
        ),
        "of scores": (score_setting(100, 300, 0.8, "plain", None),),
        "of many classes": (class_setting((60, 200, 400), 0.85),),
    }
    print("| figures | criteria | least | mean | most | least confirmed |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    means = []
    for name, family in families.items():
        found = sorted((share, key) for setting in family for key, share in confirmations(setting, runs))
        (least, key), (most, _) = found[0], found[-1]
        means.append(np.mean([share for share, _ in found]))
        print(f"| {name} | {len(found)} | {least:.0%} | {means[-1]:.0%} | {most:.0%} | {key} |")
    return min(means) >= 0.75


def print_false_passes(runs: int) -> bool:
    """Print each figure's worst setting, and tell whether all are within the target."""
    by_figure = defaultdict(list)
    for setting in settings():
        for key, rates in false_passes(setting, runs).items():
            by_figure[key].append((rates, setting.name))
    print("| figure | settings | false `>=` | false `<=` | worst setting |")
    print("| --- | ---: | ---: | ---: | --- |")
    verdicts = []
    for key, found in by_figure.items():
        above, below = np.max([rates for rates, _ in found], axis=0)
        _, worst = max(found, key=lambda each: max(each[0]))
        verdicts.append(max(above, below) <= most_allowed(runs))
        missed = "" if verdicts[-1] else " missed"
        print(f"| {key} | {len(found)} | {above:.1%} | {below:.1%} | {worst} |{missed}")
    return all(verdicts)


if __name__ == "__main__":
    runs = [int(word) for word in sys.argv[1:] if word.isdigit()]
    is_safe = "needed" in sys.argv or print_false_passes(*runs or [1500])
    is_enough = print_confirmations(*runs or [100])
    sys.exit(0 if is_safe and is_enough else 1)
