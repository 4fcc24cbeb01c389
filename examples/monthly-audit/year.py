"""Plays a synthetic year of monthly audits: three models in a SQLite database, with outcomes two months late.

    python year.py NEW_FOLDER

On the 5th of each month it runs one unchanged command for each model, and on the 25th the portfolio. It
prints who needs attention, and leaves the histories and each month's portfolio in the folder.
"""

import datetime
import io
import json
import os
import shutil
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from database import DELAY, MODELS, load_month

from informe.cli import main


def run(day: datetime.date, *line: str) -> None:
    """Run a command of `informe` as if on that day, without printing its summary."""
    seconds = (day - datetime.date(1970, 1, 1)).total_seconds()
    with patch.dict(os.environ, SOURCE_DATE_EPOCH=f"{seconds:.0f}"), redirect_stdout(io.StringIO()):
        if main(line) == 2:
            sys.exit("The command was refused.")


def audit_month(month: int) -> dict:
    """Run the scheduler's commands in the month after this one, and return the portfolio's JSON."""
    day = datetime.date(2026 + month // 12, month % 12 + 1, 5)
    for model in MODELS:
        line = ["--config", "informe.toml", "--titulo", f"{model} (datos sintéticos)"]
        line += ["--consulta", f"select * from {model}", "--historial", f"historial/{model}"]
        run(day, "generar", *line, "-o", f"{model}.json")
    portfolio = Path(f"cartera-{day:%Y-%m}.json")
    run(day.replace(day=25), "cartera", "historial", "-o", str(portfolio))
    return json.loads(portfolio.read_text(encoding="utf-8"))


def play_year(folder: Path) -> dict[int, dict]:
    """Load and audit each month in a new folder, and return the portfolios by month."""
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("informe.toml"), folder)
    portfolios = {}
    with chdir(folder):
        for month in range(1 - DELAY, 13):
            for model in MODELS:
                load_month(model, month)
            if month >= 1:
                portfolios[month] = audit_month(month)
    return portfolios


if __name__ == "__main__":
    for portfolio in play_year(Path(sys.argv[1])).values():
        print(portfolio["date"])
        for chain in portfolio["chains"]:
            if chain["needs_attention"]:
                print(f"  {chain['title']}: {chain['message']}")
