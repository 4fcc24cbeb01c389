"""Do the estimates made before the outcomes hold? Seeded populations in which three inputs drive the score.

Each run makes a report, moves the inputs, estimates the new cases without their outcomes, and then draws
those. Prints a Markdown table, and exits with 1 if a figure is covered under 92 % of the time where only the
inputs moved. The runs of a setting take a new reference each, so that its error counts.

Each setting has 200 runs. Unless it says otherwise, 2000 cases are judged and 2000 wait.

    python benchmarks/estimates.py [--runs RUNS]
"""

import argparse
import sys
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import informe
from informe.analysis.shown import answers_as_shown
from informe.cases import BinaryCases, Scorer
from informe.results.estimates import FIGURES

TARGET = 0.92
MISS = 5  # what it costs, in false alarms, unless it is an amount


@dataclass(frozen=True)
class Setting:
    name: str
    judged: int = 2000
    waiting: int = 2000
    intercept: float = -2.0
    shift: float = 0.5  # of the first two inputs, in standard deviations
    score: str = "probability"
    design: str | None = None
    by_amount: bool = False
    picks_threshold: bool = False
    extra_risk: float = 0.0  # added to the log odds of the cases that wait


SETTINGS = (
    Setting("Calibrated probabilities"),
    Setting("400 judged, 200 waiting, threshold picked by cost", 400, 200, -1.5, picks_threshold=True),
    Setting("Rare positives, risk falls, 10 000 judged", 10_000, 5000, -4.5, -0.4, picks_threshold=True),
    Setting("Skewed points, large shift", shift=1.0, score="points"),
    Setting("Weights, and a cost column", design="weight", by_amount=True),
    Setting("Subjects of four cases", design="subject"),
    Setting("Labels", score="label"),
    Setting("The odds double for the same inputs", shift=0.0, extra_risk=0.7),
)


def cases(setting: Setting, random: np.random.Generator, waits: bool) -> dict[str, Any]:
    n = setting.waiting if waits else setting.judged
    subjects = np.arange(n) // (4 if setting.design == "subject" else 1)
    x = random.normal(size=(3, n))
    x[0] = x[0][subjects]
    x[:2] += waits * setting.shift
    logit = setting.intercept + x[0] + 0.6 * x[1] + 0.4 * x[2] ** 2 - 0.4
    unseen = random.normal(size=n)[subjects] if setting.design == "subject" else 0
    scores = {"probability": expit(logit), "points": 100 * np.exp(logit / 2), "label": 1.0 * (logit > -1.4)}
    return {
        "real": 1.0 * (random.random(n) < expit(logit + unseen + waits * setting.extra_risk)),
        "p": scores[setting.score].round(4),
        "weight": np.exp(0.3 * x[1] + 0.4 * random.normal(size=n)),
        "subject": subjects + waits * setting.judged,
        "amount": 1 + (MISS - 1) * random.lognormal(-0.3, 0.8, n),
    }


def run(setting: Setting, random: np.random.Generator) -> dict[str, tuple[bool, float]]:
    """Return, for each figure, whether its interval held what came, and the estimate's error."""
    old, new = cases(setting, random, False), cases(setting, random, True)
    rows = {key: np.append(old[key], new[key] * (np.nan if key == "real" else 1)) for key in old}
    options: dict[str, Any] = {setting.design: setting.design} if setting.design else {}
    if not setting.picks_threshold and setting.score != "label":
        options["threshold"] = 50 if setting.score == "points" else 0.2
    cost_fn = "amount" if setting.by_amount else MISS
    report = informe.evaluate(
        rows, truth="real", positive="1", models=["p"], cost_fp=1, cost_fn=cost_fn, **options
    )
    model, positive = report.results.models[0], new["real"] == 1
    if model.estimated is None:
        return {}
    flagged = answers_as_shown(model, 0, BinaryCases(positive, (Scorer("p", model.kind, new["p"]),))).flagged
    weights = new["weight"] if setting.design == "weight" else np.ones(len(positive))
    costs = np.where(positive, ~flagged * (new["amount"] if setting.by_amount else MISS), flagged)
    came = {
        "cost_per_case": np.average(costs, weights=weights),
        "auc": roc_auc_score(positive, new["p"], sample_weight=weights),
        "sensitivity": np.average(flagged, weights=weights * positive),
        "specificity": np.average(~flagged, weights=weights * ~positive),
    }
    if flagged.any():
        came["ppv"] = np.average(positive, weights=weights * flagged)
    estimates = {key: model.estimated.figure(key) for key in came}
    return {
        key: (not (each.is_above(came[key]) or each.is_below(came[key])), (each.value or 0) - came[key])
        for key, each in estimates.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, is_short = parser.parse_args().runs, False
    print("| Setting | Cost | AUC | Sensitivity | Specificity | PPV | Mean error of the PPV |")
    print("|---|---|---|---|---|---|---|")
    for setting in SETTINGS:
        random = np.random.default_rng(zlib.crc32(setting.name.encode()))
        outcomes = [run(setting, random) for _ in range(runs)]
        means = {key: np.mean([each[key] for each in outcomes if key in each], axis=0) for key in FIGURES}
        is_short |= not setting.extra_risk and min(covered for covered, _ in means.values()) < TARGET
        cells = " | ".join(f"{100 * covered:.0f} %" for covered, _ in means.values())
        print(f"| {setting.name} | {cells} | {means['ppv'][1]:+.3f} |", flush=True)
    return int(is_short)


if __name__ == "__main__":
    sys.exit(main())
