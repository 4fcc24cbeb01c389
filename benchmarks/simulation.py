"""Does the recommendation hold on new cases? A seeded simulation in which the truth is known.

Scores are normal with unit variance, higher by d in the positives, so the true cost of any rule
has a closed form. A miss costs (1 − prevalence) / prevalence false alarms, which makes the two
trivial rules equally dear. Prints a Markdown table, and exits with 1 if a target is missed.

    python benchmarks/simulation.py [RUNS]
"""

import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist

import numpy as np

from informe.cases import BinaryCases, Scorer
from informe.decision.advice import advise
from informe.decision.costs import Costs
from informe.decision.policy import Policy
from informe.decision.rules import Rule, candidates

NORMAL = NormalDist()
USEFUL = {1: (0.85,), 5: (0.85, 0.84, 0.82, 0.80, 0.75)}  # the models' AUCs
FEWEST = 30  # positives expected
SETTINGS = [(n, p) for n in (200, 1000, 5000) for p in (0.05, 0.15, 0.3) if n * p >= FEWEST]


def true_cost(rule: Rule, separations: list[float], prevalence: float) -> float:
    if rule.action != "model":
        return 1 - prevalence
    d = separations[rule.candidate.model] * (-1 if rule.candidate.inverted else 1)
    return (1 - prevalence) * (NORMAL.cdf(-rule.threshold) + NORMAL.cdf(rule.threshold - d))


def simulate(n: int, prevalence: float, aucs: tuple[float, ...], runs: int) -> dict[str, float]:
    random = np.random.default_rng([n, round(100 * prevalence), len(aucs), round(100 * aucs[0])])
    separations = [2**0.5 * NORMAL.inv_cdf(auc) for auc in aucs]
    policy, rows = Policy(Costs(1, (1 - prevalence) / prevalence)), []
    for _ in range(runs):
        positive = random.random(n) < prevalence
        models = tuple(Scorer("", "score", random.normal(d * positive)) for d in separations)
        cases = BinaryCases(positive, models).in_order()
        advice = advise(
            cases, [policy.optimum(c) for c in candidates(cases)], policy, None, positive.sum() < FEWEST
        )
        rule, expected = advice.recommended.rule, advice.recommended.expected_cost
        truth = true_cost(rule, separations, prevalence)
        covered = expected.low <= truth <= expected.high
        rows.append((truth, policy.cost(rule), expected.value, covered, advice.is_clear))
    truth, seen, expected, covered, clear = np.mean(rows, axis=0)
    return {"seen": seen / truth - 1, "bias": expected / truth - 1, "coverage": covered, "clear": clear}


def row(n: int, prevalence: float, models: int, runs: int) -> tuple[str, bool]:
    useful = simulate(n, prevalence, USEFUL[models], runs)
    noise = simulate(n, prevalence, (0.5,) * models, runs)
    holds = (
        abs(useful["bias"]) < 0.03
        and min(useful["coverage"], noise["coverage"]) >= 0.92
        and noise["clear"] <= 0.05
        and (useful["clear"] >= 0.95 or n < 1000 or models > 1)
    )
    cells = [n, f"{prevalence:.0%}", models, f"{useful['seen']:+.1%}", f"{useful['bias']:+.1%}"]
    cells += [f"{result[key]:.1%}" for result in (useful, noise) for key in ("coverage", "clear")]
    return f"| {' | '.join(map(str, cells))} |{'' if holds else ' missed'}", holds


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(
        "| cases | prevalence | models | bias, cost seen | bias, expected cost | coverage | `clear` ", end=""
    )
    print("| noise: coverage | noise: `clear` |\n" + "| ---: " * 9 + "|")
    jobs = [(*setting, models, runs) for setting, models in itertools.product(SETTINGS, USEFUL)]
    verdicts = []
    with ProcessPoolExecutor() as pool:
        for line, holds in pool.map(row, *zip(*jobs, strict=True)):
            print(line, flush=True)
            verdicts.append(holds)
    sys.exit(0 if all(verdicts) else 1)
