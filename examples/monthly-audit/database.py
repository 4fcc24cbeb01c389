"""Writes riesgos.sqlite, with three models' synthetic loans, as it stands at the end of a month of 2026.

    python database.py MONTH

Outcomes arrive two months late, and five faults are planted along the year.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

MODELS = ("consumo", "nominas", "tarjetas")  # nothing ever happens to «nominas»
LOANS_A_DAY = 60
DELAY = 2  # months until an outcome is known

# The month of the loans in which each fault is planted.
AUC_FALLS = 4  # consumo, from then on: 0.85 becomes 0.70 with the same scores, so only the outcomes show it
SCORES_SHIFT = 10  # consumo, from then on: the applicants score higher
SCORES_ARE_LOST = 2  # tarjetas, that month: 15 % of the loans have none
VOLUME_FALLS = 6  # tarjetas, that month: a quarter of the loans are loaded
FEED_STOPS = 11  # tarjetas, from then on: nothing is loaded, so its chain stops


def loans(model: str, month: int) -> pd.DataFrame:
    """Draw a month's loans with their outcomes. Month 1 is January of 2026, and month 0 the one before."""
    random = np.random.default_rng([MODELS.index(model), month + 12])
    period = pd.Period("2026-01") + (month - 1)
    days = pd.date_range(period.start_time, period.end_time).strftime("%Y-%m-%d")
    days = days.repeat(LOANS_A_DAY // 4 if model == "tarjetas" and month == VOLUME_FALLS else LOANS_A_DAY)

    prevalence, separation = 0.15, np.sqrt(2) * ndtri(0.85)
    signal = random.normal(size=len(days)) + separation * (random.random(len(days)) < prevalence)
    if model == "consumo" and month >= SCORES_SHIFT:
        signal += 0.6
    scores = expit(logit(prevalence) + separation * (signal - separation / 2)).round(2)
    risk = scores.copy()
    if model == "consumo" and month >= AUC_FALLS:
        risk = 0.57 * scores + 0.43 * prevalence
    if model == "tarjetas" and month == SCORES_ARE_LOST:
        scores[random.random(len(days)) < 0.15] = np.nan
    return pd.DataFrame(
        {
            "operacion": [f"{period}-{number}" for number in range(len(days))],
            "concesion": days,
            "pd": scores,
            "impago": (random.random(len(days)) < risk).astype(int),
        }
    )


def load_month(model: str, month: int) -> None:
    """Add a month's loans with no outcome, and fill in the outcomes that are known by its end."""
    if model == "tarjetas" and month >= FEED_STOPS:
        return
    with closing(sqlite3.connect("riesgos.sqlite")) as database, database:
        columns = "operacion text primary key, concesion text, pd real, impago integer"
        database.execute(f"create table if not exists {model} ({columns})")
        loans(model, month).drop(columns="impago").to_sql(model, database, if_exists="append", index=False)
        known = loans(model, month - DELAY)[["impago", "operacion"]].itertuples(index=False)
        database.executemany(f"update {model} set impago = ? where operacion = ?", known)


if __name__ == "__main__":
    last_month = int(sys.argv[1])
    Path("riesgos.sqlite").unlink(missing_ok=True)
    for month in range(1 - DELAY, last_month + 1):
        for model in MODELS:
            load_month(model, month)
