"""What each trick saves of a real run. Prints a Markdown table; exits with 1 if one saves under a tenth.

    python benchmarks/tricks.py

Each command runs in turns with and without the trick, which a line of Python undoes beforehand.
"""

import sys
from pathlib import Path

from cases import written
from measuring import Job, medians, process

WORK = Path(__file__).resolve().parents[1] / "build" / "benchmarks"
TARGET = 0.1
NO_COLLECTOR_TUNING = "import gc; gc.set_threshold = gc.freeze = lambda *_: None"
NO_HIDDEN_PANDAS = "commands.keep_pandas_unloaded = lambda: None"
NO_SHARED_METHODS = """
from dataclasses import dataclass
from informe.records import Record
def as_frozen_dataclass(cls, **options):
    super(Record, cls).__init_subclass__()
    dataclass(cls, frozen=True, **options)
Record.__init_subclass__ = classmethod(as_frozen_dataclass)
Record.__eq__, Record.__hash__ = object.__eq__, object.__hash__
"""


def command(undo: str, *arguments: object) -> Job:
    """Return the job of running `informe` with these arguments, after a line that may undo a trick."""
    program = f"from informe.cli import commands\n{undo}\nraise SystemExit(commands.main())"
    return process(sys.executable, "-c", program, *arguments)


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    costs = ("--coste-fp", "1", "--coste-fn", "5")
    small = ("generar", written(WORK, 10_000, 1), *costs, "-o", WORK / "informe.json")
    demo = ("demo", "-o", WORK / "demo.html", "-o", WORK / "demo.pdf")
    print("| Trick | Run | With | Without | Saved |\n|---|---|---|---|---|")
    missed = False
    for trick, undo, run, arguments, runs in (
        ("Collecting garbage seldom", NO_COLLECTOR_TUNING, "The demo", demo, 5),
        ("Hiding pandas from Arrow", NO_HIDDEN_PANDAS, "CSV to JSON, 10,000 rows", small, 11),
        ("Sharing the methods of records", NO_SHARED_METHODS, "CSV to JSON, 10,000 rows", small, 11),
    ):
        own, plain = medians(command("", *arguments), command(undo, *arguments), runs=runs)
        saved = 1 - own.seconds / plain.seconds
        print(
            f"| {trick} | {run} | {own} | {plain} | {saved:.0%}{' (missed)' * (saved < TARGET)} |", flush=True
        )
        missed |= saved < TARGET
    sys.exit(missed)
