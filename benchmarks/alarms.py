"""Do quiet months stay quiet? Seeded chains of audits in which nothing ever changes.

Every month is a new sample of one population, whose size varies as a business does. Prints a Markdown
table, and exits with 1 if more than one month in twenty raises an alarm in any setting.

Each setting has 35 chains of four audits, with costs and three groups. The number of cases varies by about
a fifth from month to month, and each model leaves 2 % of them without a score. The audits of a chain share
their first report, so they are not independent.

    python benchmarks/alarms.py [--chains CHAINS]
"""

import argparse
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.special import expit, logit

import informe
from informe.results.changes import Movement, significant_changes

TARGET = 0.05
PREVALENCE = 0.2
SEPARATIONS = (1.5, 1.2, 0.9)  # of each model's classes, in standard deviations
VOLUME_SPREAD = 0.2  # the standard deviation of the logarithm of a month's cases
UNSCORED = 0.02  # the chance that a model gives a case no score
AUDITS = 4  # in a chain. They share their first report, so many short chains tell more than a few long ones


@dataclass(frozen=True)
class Setting:
    name: str
    cases: int
    models: int
    threshold: float | None = 0.2  # None to pick it on the first month
    late_month: int | None = None


SETTINGS = (
    Setting("One model, 300 cases, threshold picked on the first month", 300, 1, threshold=None),
    Setting("One model, 3000 cases, a month without outcomes", 3000, 1, late_month=2),
    Setting("Three models, 1000 cases", 1000, 3),
)


def cases(setting: Setting, random: np.random.Generator, is_late: bool) -> dict[str, Any]:
    n = round(setting.cases * random.lognormal(sigma=VOLUME_SPREAD))
    positive = random.random(n) < PREVALENCE
    columns = {
        "real": np.full(n, np.nan) if is_late else positive.astype(int),
        "zona": random.choice(["a", "b", "c"], n),
    }
    for k, separation in enumerate(SEPARATIONS[: setting.models]):
        signal = random.normal(size=n) + separation * positive
        columns[f"m{k}"] = expit(logit(PREVALENCE) + separation * (signal - separation / 2)).round(3)
        columns[f"m{k}"][random.random(n) < UNSCORED] = np.nan
    return columns


def chain(setting: Setting, number: int, folder: Path) -> Iterator[tuple[Movement, ...]]:
    """The changes that each audit finds."""
    random = np.random.default_rng([zlib.crc32(setting.name.encode()), number])
    for month in range(AUDITS + 1):
        report = informe.evaluate(
            cases(setting, random, month == setting.late_month),
            models=[f"m{k}" for k in range(setting.models)],
            groups=["zona"],
            threshold=setting.threshold,
            cost_fp=1,
            cost_fn=4,
            previous_report=folder / f"{month - 1}.json" if month else None,
        )
        report.save(folder / f"{month}.json")
        if month:
            yield significant_changes(report.results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, default=35)
    chains = parser.parse_args().chains
    print("| Setting | Months | With a change of any size | With an alarm |\n|---|---:|---:|---:|")
    worst = 0.0
    for setting in SETTINGS:
        with TemporaryDirectory() as folder:
            months = [found for k in range(chains) for found in chain(setting, k, Path(folder))]
        changed = sum(map(bool, months)) / len(months)
        alarmed = sum(any(each.is_alarm for each in found) for found in months) / len(months)
        print(
            f"| {setting.name} | {len(months)} | {100 * changed:.1f} % | {100 * alarmed:.1f} % |", flush=True
        )
        worst = max(worst, alarmed)
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
