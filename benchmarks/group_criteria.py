"""How often a criterion on every group, or against another model, passes or fails when it should not.

    python benchmarks/group_criteria.py [RUNS]

The true figure is at the bar: that of one group for a false pass, and of all for a false failure.

Each setting has 1000 seeded samples of independent cases: up to 12 groups of 35 to 300 cases, or two models
on 35 to 3000.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.stats import binom, norm, rankdata

from informe.analysis.group_criteria import GroupFigure, judge_groups, rate_figure, ratio_figure
from informe.arrays import Floats
from informe.metrics.comparisons import bonferroni, padded_auc_gap
from informe.metrics.crosstab import Crosstab, Share
from informe.metrics.intervals import Estimate, wald
from informe.metrics.multiclass import padded_mean
from informe.metrics.roc import auc_interval
from informe.results.criteria import GroupStanding
from informe.settings.criteria import Criterion

TARGET = 0.05
Errors = tuple[float, float]  # the shares of false passes and of false failures


@cache
def rate(events: int, trials: int) -> GroupFigure:
    return GroupFigure(cache(rate_figure(Share(events, trials), trials).intervals), trials)


@cache
def ratio(events: int, of_reference: int, trials: int) -> GroupFigure:
    return GroupFigure(
        cache(ratio_figure(rate(events, trials), rate(of_reference, trials)).intervals), trials
    )


def group_errors(samples: Sequence[Sequence[GroupFigure]], bar: float) -> Errors:
    """The worse of a floor and a ceiling. For a pass, the groups but the first are taken as sure to pass."""

    def share(state: str, asked: Criterion, groups: int | None) -> float:
        families = ({str(k): each for k, each in enumerate(sample[:groups])} for sample in samples)
        found = [judge_groups(asked, family, GroupStanding(column="")).state for family in families]
        return found.count(state) / len(found)

    both = Criterion("", "≥", bar), Criterion("", "≤", bar)
    return max(share("met", each, 1) for each in both), max(share("not_met", each, None) for each in both)


def gap_errors(gaps: Sequence[Estimate], bar: float) -> Errors:
    asked = Criterion("", "≥", bar)
    return sum(map(asked.is_assured_by, gaps)) / len(gaps), sum(map(asked.is_ruled_out_by, gaps)) / len(gaps)


def placements(scores: Floats) -> Floats:
    """DeLong's components, by class. The last two axes are the class, positives first, and its cases."""
    n = scores.shape[-1]
    overall = rankdata(scores.reshape(*scores.shape[:-2], 2 * n), axis=-1).reshape(scores.shape)
    others_below = (overall - rankdata(scores, axis=-1)) / n
    return np.stack([others_below[..., 0, :], 1 - others_below[..., 1, :]], axis=-2)


def means_and_variances(terms: Floats) -> Floats:
    variances = terms.var(axis=-1, ddof=1).sum(axis=-1) / terms.shape[-1]
    return np.stack([terms[..., 0, :].mean(axis=-1), variances], axis=-1)


def shift(auc: float) -> Floats:
    return np.array([[norm.ppf(auc) * 2**0.5], [0.0]])


def trials(runs: int) -> Iterator[tuple[str, Errors]]:
    random = np.random.default_rng(0)
    for groups, n, true in product((2, 12), (35, 300), (0.04, 0.4)):
        counts = random.binomial(n, true, (runs, groups)).tolist()
        yield "A rate", group_errors([[rate(k, n) for k in row] for row in counts], true)
        counts = random.binomial(n, [true] + [1.25 * true] * (groups - 1), (runs, groups)).tolist()
        yield "A ratio", group_errors([[ratio(k, row[0], n) for k in row[1:]] for row in counts], 1.25)
    for n, auc in product((35, 150), (0.75, 0.95)):
        found = means_and_variances(placements(random.normal(shift(auc), size=(runs, 6, 2, n)))).tolist()
        areas = [
            [
                GroupFigure(partial(bonferroni, auc_interval(*each, (n, n), interval="cautious")), n)
                for each in row
            ]
            for row in found
        ]
        yield "AUC", group_errors(areas, auc)
    for n, (own, other), alike in product((35, 300), ((0.8, 0.8), (0.97, 0.9), (0.7, 0.8)), (0.3, 0.95)):
        first, noise = random.normal(size=(2, runs, 2, n))
        second = alike * first + (1 - alike**2) ** 0.5 * noise
        found = means_and_variances(placements(first + shift(own)) - placements(second + shift(other)))
        gaps = [padded_auc_gap(wald(*each), n) for each in found.tolist()]
        yield "`mejora_de_auc`", gap_errors(gaps, own - other)
    for n, (lost, won) in product((35, 300, 3000), ((0.1, 0.1), (0.002, 0.03), (0.2, 0.02))):
        tables = random.multinomial(n, [lost, 1 - lost - won, won], (runs, 1))
        gaps = [padded_mean(Crosstab(table), np.array([[-1.0, 0.0, 1.0]])) for table in tables]
        yield "`mejora_de_exactitud`", gap_errors(gaps, won - lost)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    by_figure = defaultdict(list)
    for figure, errors in trials(runs):
        by_figure[figure].append(errors)
    worst = {figure: np.max(found, axis=0) for figure, found in by_figure.items()}
    print("| Criterion | Settings | False pass | False failure |\n|---|---:|---:|---:|")
    for figure, (passes, failures) in worst.items():
        print(f"| {figure} | {len(by_figure[figure])} | {100 * passes:.1f} % | {100 * failures:.1f} % |")
    sys.exit(int(np.max(list(worst.values())) > binom.ppf(0.999, runs, TARGET) / runs))
