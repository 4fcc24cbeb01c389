"""A million rows from PostgreSQL, against the driver's own fetch plus the report on the same rows in a CSV.

Times are those of this process's processor, so they leave out the server, which both sides wait for alike.

The script starts its own server on loopback. The rows hold an outcome and a score, and then also an id, a
decimal and a date. Each figure is the median of three runs; the documented ones are with PostgreSQL 15 and
psycopg 3.3.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from measuring import call, medians

import informe

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from postgres import PASSWORD, USER, running_server

SYNTHETIC_TABLE = """
select setseed(0);
create unlogged table casos as
select k as id, real, (0.3 * real + 0.7 * random()) as p, (1 + 500 * random())::numeric(9, 2) as importe,
    date '2025-01-01' + k % 365 as dia
from (select k, (random() < 0.3)::int as real from generate_series(1, 1000000) as k) as drawn
"""
QUERIES = {
    "An outcome and a score": "select real, p from casos",
    "Also an id, a decimal and a date": "select * from casos",
}
OPTIONS = {"truth": "real", "models": "p", "cost_fp": 1, "cost_fn": 5}


def measure(url: str, sql: str, export: Path) -> list[float]:
    """Return the seconds of the driver alone, of the report from a CSV and of the report from the query."""
    with (
        psycopg.connect(url) as database,
        export.open("wb") as file,
        database.cursor().copy(f"copy ({sql}) to stdout (format csv, header)") as lines,
    ):
        file.writelines(lines)

    def fetch() -> None:
        with psycopg.connect(url) as database:
            database.execute(sql).fetchall()

    works = (
        fetch,
        lambda: informe.evaluate(export, **OPTIONS),
        lambda: informe.evaluate(url, query=sql, **OPTIONS),
    )
    jobs = (call(work, time.process_time) for work in works)
    return [each.seconds for each in medians(*jobs, runs=3, warm_up=False)]


def main() -> int:
    print(
        "| Columns | Driver | Report from a CSV | Report from the query | Target |\n|---|---:|---:|---:|---:|"
    )
    is_missed = False
    with running_server() as server, TemporaryDirectory() as folder:
        with psycopg.connect(url := f"postgresql://{USER}:{PASSWORD}@{server}/postgres") as database:
            database.execute(SYNTHETIC_TABLE)
        for name, sql in QUERIES.items():
            driver, usual, ours = measure(url, sql, Path(folder, "casos.csv"))
            target = 2 * driver + usual
            is_missed |= ours > target
            print(f"| {name} | {driver:.2f} s | {usual:.2f} s | {ours:.2f} s | {target:.2f} s |", flush=True)
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
