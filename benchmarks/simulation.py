"""Does the recommendation hold on new cases? A seeded simulation in which the truth is known.

Scores are normal, or a mixture of normals, so the true cost of any rule has a closed form. A miss
costs on average (1 − prevalence) / prevalence false alarms, which makes the two trivial rules equally
dear. Prints a Markdown table for each part, and exits with 1 if a target is missed.

In `fixed`, one model has an AUC of 0.85; five have 0.85, 0.84, 0.82, 0.80 and 0.75; as noise, all have 0.5.
Bias is against the true cost of the recommended rule. `forecast` gives root mean squared errors against
that rule's true rates, in times that of the rule's own matrix.

In `tuning` and `judging`, a miss costs a random amount, and the number after its family is the shape.
`judging` has its own seeds, sizes and shapes. In "wide" scores the positives' deviation is 1.6; in a
"mixture", a quarter of them score as negatives. Rho is the correlation of the amount's logarithm with the
score, and the fee is that of 1000 false alarms. An "overstated" run is `clear` while the true saving is
under its interval.

The documented figures are of 1000 runs of each row, and of 400 in `forecast`.

    python benchmarks/simulation.py [fixed] [forecast] [tuning] [judging] [--runs RUNS]
"""

import argparse
import math
import sys
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from informe.arrays import Floats
from informe.cases import BinaryCases, Scorer
from informe.decision.advice import advise
from informe.decision.binary import BinaryContest
from informe.decision.costs import Costs
from informe.decision.ledger import is_concentrated
from informe.decision.policy import Policy
from informe.decision.rules import BinaryRule, decode

NORMAL = NormalDist()
USEFUL = {1: (0.85,), 5: (0.85, 0.84, 0.82, 0.80, 0.75)}  # the models' AUCs
FEWEST = 30  # positives expected
BIAS, COVERAGE, FALSELY_CLEAR = 0.03, 0.92, 0.05  # the targets
FORECAST_ERROR = 1.2  # the most, in times that of the rule's own matrix


@dataclass(frozen=True)
class Amounts:
    """What a miss costs, scaled to a mean of 1."""

    family: str = "fixed"
    shape: float = 0.0
    link: float = 0.0  # the correlation of a lognormal amount's logarithm with the first model's score

    def __str__(self) -> str:
        if self.family == "fixed":
            return self.family
        return f"{self.family} {self.shape:g}" + (f", ρ = {self.link:g}" if self.link else "")

    @property
    def is_moderate(self) -> bool:
        """The interval must cover these with no help from a warning."""
        return self.family != "Pareto" and (self.family != "lognormal" or self.shape <= 1.5)

    def drawn(self, random: np.random.Generator, noise: Floats) -> Floats:
        size, shape = len(noise), self.shape
        if self.family == "gamma":
            return random.gamma(shape, 1 / shape, size)
        if self.family == "Weibull":
            return random.weibull(shape, size) / math.gamma(1 + 1 / shape)
        if self.family == "Pareto":
            return random.pareto(shape, size) * (shape - 1)
        normal = self.link * noise + math.sqrt(1 - self.link**2) * random.normal(size=size)
        return np.exp(shape * normal - shape**2 / 2)


@dataclass(frozen=True)
class Setting:
    cases: int
    prevalence: float
    amounts: Amounts = Amounts()
    aucs: tuple[float, ...] = USEFUL[1]  # were there no spread and nothing hidden
    spread: float = 1.0  # of the positives' scores; that of the negatives is 1
    hidden: float = 0.0  # the share of positives that score as negatives do
    fee: float = 0.0  # paid by every case

    @property
    def separations(self) -> list[float]:
        return [2**0.5 * NORMAL.inv_cdf(auc) for auc in self.aucs]

    @property
    def ratio(self) -> float:
        return (1 - self.prevalence) / self.prevalence

    @property
    def seed(self) -> list[int]:
        if self.amounts.family == "fixed" and not self.fee:
            return [self.cases, round(100 * self.prevalence), len(self.aucs), round(100 * self.aucs[0])]
        return [zlib.crc32(repr(self).encode())]

    def as_noise(self) -> "Setting":
        amounts = replace(self.amounts, link=0.0)
        return replace(self, amounts=amounts, aucs=(0.5,) * len(self.aucs), spread=1.0)

    def sample(self, random: np.random.Generator) -> tuple[BinaryCases, Costs]:
        positive = random.random(self.cases) < self.prevalence
        shown = positive & (random.random(self.cases) >= self.hidden) if self.hidden else positive
        noises = [random.normal(size=self.cases) for _ in self.aucs]
        models = tuple(
            Scorer("", "score", np.where(shown, d + self.spread * noise, noise))
            for d, noise in zip(self.separations, noises, strict=True)
        )
        cases, miss, fee = BinaryCases(positive, models), self.ratio, self.fee
        if self.amounts.family != "fixed":
            stakes = np.where(positive, self.ratio * self.amounts.drawn(random, noises[0]), 1)
            cases = replace(cases, cost_if_right=np.full(self.cases, fee), cost_if_wrong=fee + stakes)
            miss = float(stakes[positive].mean())
        return cases.in_order(), Costs(fp=fee + 1, fn=fee + miss, tp=fee, tn=fee)

    def true_cost(self, rule: BinaryRule) -> float:
        """Without the fee."""
        if rule.action != "model":
            return 1 - self.prevalence
        # Weighting a normal score by a lognormal amount only shifts it.
        shift = self.amounts.link * self.amounts.shape if rule.candidate.model == 0 else 0
        return (1 - self.prevalence) * sum(self.true_error_rates(rule, shift))

    def true_error_rates(self, rule: BinaryRule, shift: float = 0.0) -> tuple[float, float]:
        """The shares of the negatives that it flags and of the positives that it misses."""
        if rule.action != "model":
            return (1.0, 0.0) if rule.action == "flag_all" else (0.0, 1.0)
        sign = -1 if rule.candidate.inverted else 1
        threshold, d = sign * rule.threshold, self.separations[rule.candidate.model]
        missed = (1 - self.hidden) * NORMAL.cdf(sign * ((threshold - d) / self.spread - shift))
        missed += self.hidden * NORMAL.cdf(sign * (threshold - shift))
        return NORMAL.cdf(-sign * threshold), missed


class Outcome(NamedTuple):
    """Of one run, or the mean of many."""

    truth: float
    seen: float
    expected: float
    covered: float
    warned: float
    covered_or_warned: float
    clear: float
    overstated: float  # clear, and the true saving is under its interval


def run(setting: Setting, random: np.random.Generator) -> Outcome:
    cases, costs = setting.sample(random)
    policy = Policy(costs)
    contest = BinaryContest.of(cases, policy)
    advice = advise(contest, doubtful=cases.positive.sum() < FEWEST)
    chosen = advice.recommended
    truth, expected = setting.true_cost(chosen.rule), chosen.expected_cost.rescaled(1, -setting.fee)
    covered = expected.low <= truth <= expected.high
    warned = is_concentrated(contest.folds.cases, costs, decode(chosen.decisions))
    return Outcome(
        truth=truth,
        seen=policy.avoidable_cost(chosen.rule),
        expected=expected.value,
        covered=covered,
        warned=warned,
        covered_or_warned=covered or warned,
        clear=advice.is_clear,
        overstated=advice.is_clear and chosen.saving.is_above(1 - setting.prevalence - truth),
    )


def simulate(setting: Setting, runs: int) -> Outcome:
    random = np.random.default_rng(setting.seed)
    return Outcome(*np.mean([run(setting, random) for _ in range(runs)], axis=0))


def fixed_row(setting: Setting, runs: int) -> tuple[list[str], bool]:
    useful, noise = simulate(setting, runs), simulate(setting.as_noise(), runs)
    bias = useful.expected / useful.truth - 1
    holds = (
        abs(bias) < BIAS
        and min(useful.covered, noise.covered) >= COVERAGE
        and noise.clear <= FALSELY_CLEAR
        and (useful.clear >= 0.95 or setting.cases < 1000 or len(setting.aucs) > 1)
    )
    shares = (useful.covered, useful.clear, noise.covered, noise.clear)
    return [f"{useful.seen / useful.truth - 1:+.1%}", f"{bias:+.1%}", *(f"{x:.1%}" for x in shares)], holds


def forecast_run(setting: Setting, random: np.random.Generator) -> tuple[Floats, list[float]]:
    """How far the own, held-out and forecast matrices miss the two true error rates; and the costs."""
    cases, costs = setting.sample(random)
    contest = BinaryContest.of(cases, Policy(costs))
    chosen = advise(contest).recommended
    matrices = np.array([chosen.rule.matrix, chosen.matrix, chosen.forecast])
    errors = matrices[:, [0, 1], [1, 0]] / matrices.sum(axis=2) - setting.true_error_rates(chosen.rule)
    truth, expected = setting.true_cost(chosen.rule), chosen.expected_cost
    held_out = contest.ledger(chosen.decisions).cost().value
    return errors, [truth, held_out, expected.value, expected.low <= truth <= expected.high]


def forecast_row(setting: Setting, runs: int) -> tuple[list[str], bool]:
    random = np.random.default_rng(setting.seed)
    errors, costs = zip(*(forecast_run(setting, random) for _ in range(runs)), strict=True)
    own, held_out, forecast = np.sqrt(np.mean(np.square(errors), axis=0))
    truth, *estimates, covered = np.mean(costs, axis=0)
    ratios = [f"{each[k] / own[k]:.2f}" for k in (0, 1) for each in (held_out, forecast)]
    biases = [each / truth - 1 for each in estimates]
    holds = all(forecast <= FORECAST_ERROR * own) and abs(biases[-1]) < BIAS and covered >= COVERAGE
    return [str(setting.amounts), *ratios, *(f"{x:+.1%}" for x in biases), f"{covered:.1%}"], holds


def amounts_row(setting: Setting, runs: int) -> tuple[list[str], bool]:
    found = simulate(setting, runs)
    covered = found.covered if setting.amounts.is_moderate else found.covered_or_warned
    scores = "noise" if setting.aucs[0] == 0.5 else "normal"
    if setting.spread != 1 or setting.hidden:
        scores = "mixture" if setting.hidden else "wide"
    amounts = f"{setting.amounts}{', fee' if setting.fee else ''}"
    shares = (found.covered, found.warned, found.covered_or_warned, found.clear, found.overstated)
    holds = covered >= COVERAGE and found.overstated <= FALSELY_CLEAR
    return [scores, amounts, *(f"{x:.1%}" for x in shares)], holds


@dataclass(frozen=True)
class Part:
    columns: str
    row: Callable[[Setting, int], tuple[list[str], bool]]
    settings: list[Setting]


lognormal = partial(Amounts, "lognormal")
FIXED = [
    Setting(n, prevalence, aucs=aucs)
    for n in (200, 1000, 5000)
    for prevalence in (0.05, 0.15, 0.3)
    for aucs in USEFUL.values()
    if n * prevalence >= FEWEST
]
FORECAST = [
    Setting(200, 0.3),
    Setting(1000, 0.05),
    Setting(1000, 0.15, aucs=USEFUL[5]),
    Setting(5000, 0.15),
    Setting(1500, 0.1, lognormal(1.5), spread=1.6),
    Setting(5000, 0.03, lognormal(1.5), hidden=0.25),
]
TUNING = [
    *(Setting(1000, 0.05, lognormal(sigma)) for sigma in (1, 1.5, 2, 2.5)),
    *(Setting(2000, 0.15, lognormal(sigma)) for sigma in (1.5, 2.5)),
    *(Setting(1000, 0.05, lognormal(sigma)).as_noise() for sigma in (1.5, 2.5)),
]
# No constant may be set by looking at these.
JUDGING = [
    Setting(1500, 0.1, fee=1000.0),
    Setting(1500, 0.1, lognormal(0.8), fee=1000.0, hidden=0.25),
    Setting(400, 0.1, lognormal(1.5), spread=1.6),
    Setting(1500, 0.1, lognormal(1.5, link=-0.4)),
    Setting(1500, 0.1, lognormal(1.5, link=0.5), spread=1.6),
    Setting(5000, 0.03, lognormal(1.5), hidden=0.25),
    Setting(800, 0.2, lognormal(1.5), aucs=USEFUL[5]),
    Setting(1500, 0.1, Amounts("gamma", 0.5), hidden=0.25),
    Setting(800, 0.08, Amounts("Weibull", 0.6), spread=1.6),
    Setting(1500, 0.1, lognormal(2.5), hidden=0.25),
    Setting(600, 0.1, lognormal(3), spread=1.6),
    Setting(1500, 0.1, Amounts("Pareto", 2.5), spread=1.6),
    Setting(1500, 0.1, Amounts("Pareto", 1.5), hidden=0.25),
    Setting(1500, 0.1, Amounts("Pareto", 1.5)).as_noise(),
]
_AMOUNTS = "scores | amounts | coverage | warned | covered or warned | `clear` | `clear`, overstated"
PARTS = {
    "fixed": Part(
        "bias, cost seen | bias, expected cost | coverage | `clear` | noise: coverage | noise: `clear`",
        fixed_row,
        FIXED,
    ),
    "forecast": Part(
        "amounts | false alarms: held out | forecast | misses: held out | forecast | "
        "bias of the cost: held out | forecast | coverage",
        forecast_row,
        FORECAST,
    ),
    "tuning": Part(_AMOUNTS, amounts_row, TUNING),
    "judging": Part(_AMOUNTS, amounts_row, JUDGING),
}


def print_table(part: Part, runs: int) -> bool:
    """True if every row meets its targets."""
    header = f"| cases | prevalence | models | {part.columns} |"
    print(f"\n{header}\n{'| ---: ' * (header.count('|') - 1)}|")
    verdicts = []
    with ProcessPoolExecutor() as pool:
        rows = pool.map(partial(part.row, runs=runs), part.settings)
        for setting, (cells, holds) in zip(part.settings, rows, strict=True):
            start = f"| {setting.cases} | {setting.prevalence:.0%} | {len(setting.aucs)}"
            print(f"{start} | {' | '.join(cells)} |{'' if holds else ' missed'}", flush=True)
            verdicts.append(holds)
    return all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Simulate the recommendation where the truth is known.")
    parser.add_argument("parts", nargs="*", help=f"among {', '.join(PARTS)}; by default, all")
    parser.add_argument("--runs", type=int, default=1000, help="of each row")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    held = [print_table(PARTS[name], arguments.runs) for name in arguments.parts or PARTS]
    sys.exit(0 if all(held) else 1)
