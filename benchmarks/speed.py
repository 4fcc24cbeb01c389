"""Speed and memory, as ratios to peers in the same run. Prints a Markdown table; exits with 1 on a miss.

The data have 30 % of positives, and scores that are all distinct. Each job runs in turns with its peer,
with bytecode compiled. Memory is the peak resident size, summed over the processes of a run.

    python benchmarks/speed.py [NAME…]

The names are those of the functions in `ALL`. Data, Evidently's environment and an earlier release are kept
in build/benchmarks. With RUNS=2 in the environment no work is timed more than twice, after its warm-up.
"""

import compileall
import subprocess
import sys
import time
import venv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
from cases import amounts, inputs, predictions, sampling, scores_of, three_classes, widened, written
from measuring import Job, call, medians, process
from sklearn.metrics import roc_auc_score

import informe
from informe.metrics.roc import auc
from informe.metrics.tally import tally
from informe.reading.rows import read_data, shaped_dataset
from informe.results.identity import identified
from informe.results.storage import to_json
from informe.settings.validation import Settings

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "benchmarks"
PROGRAMS = Path(sys.executable).parent
MILLION = 10**6
RELEASE = "b1bfc84"  # the commit of 0.2.0
Row = tuple[str, object, object, str, str, bool]  # work, informe, peer, ratio, target, whether it holds


def generate(source: Path, *options: str) -> Job:
    costs = ("--coste-fp", "1", "--coste-fn", "5")
    return process(PROGRAMS / "informe", "generar", source, *costs, "-o", WORK / "informe.html", *options)


def area() -> Iterator[Row]:
    for rows in (MILLION, 10 * MILLION):
        real, scores = predictions(rows, 1).values()
        own, peer = medians(
            call(lambda real=real, scores=scores: auc(tally(scores, real == 1))),
            call(lambda real=real, scores=scores: roc_auc_score(real, scores)),
        )
        ratio = peer.seconds / own.seconds
        yield f"Tally and AUC, {rows:,} scores", own, peer, f"{ratio:.1f}× faster", "8× faster", ratio >= 8


def evaluate() -> Iterator[Row]:
    frame = pd.DataFrame(predictions(MILLION, 1))
    own, peer = medians(
        call(lambda: informe.evaluate(frame, cost_fp=1, cost_fn=5)),
        call(lambda: roc_auc_score(frame.real, frame.a)),
        runs=11,
    )
    ratio = own.seconds / peer.seconds
    yield "`evaluate`, 1,000,000 rows", own, peer, f"{ratio:.2f}× the time", "1.1×", ratio <= 1.1


def harder() -> Iterator[Row]:
    """Where fewer thresholds can be ruled out early."""
    plain = pd.DataFrame(predictions(MILLION, 1))
    near_chance = plain.assign(a=scores_of(plain.real.to_numpy(), 0.02, np.random.default_rng(4)))
    for name, frame, options in (
        ("with a capacity", plain, {"capacity": 0.1}),
        ("with a cost column", plain.assign(**amounts(MILLION)), {"cost_fp": 25, "cost_fn": "importe"}),
        ("of a model near chance", near_chance, {"cost_fn": 2.3}),
    ):
        own, peer = medians(
            call(partial(informe.evaluate, frame, **{"cost_fp": 1, "cost_fn": 5} | options)),
            call(partial(roc_auc_score, frame.real, frame.a)),
            runs=7,
        )
        ratio = own.seconds / peer.seconds
        yield f"`evaluate` {name}, 1,000,000 rows", own, peer, f"{ratio:.2f}× the time", "2.5×", ratio <= 2.5


def design() -> Iterator[Row]:
    """By processor time, which a busy machine disturbs less."""
    plain = pd.DataFrame(predictions(MILLION, 1))
    sampled = plain.assign(**sampling(MILLION))
    evaluated = partial(informe.evaluate, cost_fp=1, cost_fn=5)
    own, peer = medians(
        call(lambda: evaluated(sampled, weight="peso", subject="cliente"), time.process_time),
        call(lambda: evaluated(plain), time.process_time),
    )
    ratio = own.seconds / peer.seconds
    work = "`evaluate` with weights and subjects, 1,000,000 rows"
    yield work, own, peer, f"{ratio:.2f}× the time", "3×", ratio <= 3


def features() -> Iterator[Row]:
    """Against the same table with no input named, by processor time."""
    frame = pd.DataFrame(predictions(MILLION, 1))
    named = inputs(frame.a.to_numpy())
    options = {"truth": "real", "models": "a", "cost_fp": 1, "cost_fn": 5}
    evaluated = partial(informe.evaluate, frame.assign(**named), **options)
    own, peer = medians(
        call(partial(evaluated, features=list(named)), time.process_time), call(evaluated, time.process_time)
    )
    ratio = own.seconds / peer.seconds
    yield "`evaluate` with 20 inputs, 1,000,000 rows", own, peer, f"{ratio:.2f}× the time", "4×", ratio <= 4


def rules() -> Iterator[Row]:
    """Each kind against the default rule on the same data and costs, by processor time."""
    plain = pd.DataFrame(predictions(MILLION, 1))
    by_amount = partial(informe.evaluate, plain.assign(**amounts(MILLION)), cost_fp=25, cost_fn="importe")
    fixed = partial(informe.evaluate, plain, cost_fp=1, cost_fn=5)
    prices = {real: {said: int(real != said) for said in "abc"} for real in "abc"}
    classes = pd.DataFrame(three_classes(MILLION))
    by_class = partial(informe.evaluate, classes, probabilities="p_{clase}", cost_matrix=prices)
    for name, default, options in (
        ("by case", by_amount, {"rule": "por-caso"}),
        ("with review", fixed, {"cost_review": 0.3}),
        ("with review of 10 % at most", fixed, {"cost_review": 0.3, "review_capacity": 0.1}),
        ("with review of three classes", by_class, {"cost_review": 0.3}),
    ):
        jobs = (call(each, time.process_time) for each in (partial(default, **options), default))
        own, peer = medians(*jobs, runs=3)
        ratio = own.seconds / peer.seconds
        yield f"`evaluate` {name}, 1,000,000 rows", own, peer, f"{ratio:.2f}× the time", "3×", ratio <= 3


def reading() -> Iterator[Row]:
    source = written(WORK, MILLION, 3)

    def read() -> None:
        dataset = shaped_dataset(read_data(source, Settings()), Settings())
        dataset.labels("real")
        for name in "abc":
            dataset.numbers(name)

    own, peer = medians(
        call(read), call(lambda: [each.to_numpy() for each in pyarrow.csv.read_csv(source)]), runs=21
    )
    ratio = own.seconds / peer.seconds
    yield "A clean CSV to arrays, 1,000,000 rows", own, peer, f"{ratio:.2f}× the time", "1.5×", ratio <= 1.5


def wide() -> Iterator[Row]:
    roles = ("--real", "real", "--modelo", "a")
    own, peer = medians(
        generate(widened(WORK, 100_000, 500), *roles), generate(written(WORK, 100_000, 1), *roles), runs=9
    )
    ratio, memory = own.seconds / peer.seconds, own.megabytes / peer.megabytes
    found, goal = f"{ratio:.1f}× the time, {memory:.1f}× the memory", "2× the time, 3× the memory"
    yield (
        "CSV to HTML, 100,000 rows and 500 unused columns",
        own,
        peer,
        found,
        goal,
        ratio <= 2 and memory <= 3,
    )


def evidently() -> Iterator[Row]:
    python = WORK / "evidently" / "bin" / "python"
    if not python.exists():
        venv.create(WORK / "evidently", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "evidently", "pandas<3"], check=True)
    for rows, target in ((10_000, 4), (MILLION, 8)):
        source = written(WORK, rows, 1)
        own, peer = medians(
            generate(source),
            process(python, HERE / "evidently_report.py", source, WORK / "evidently.html"),
            runs=9 if rows < MILLION else 5,
        )
        ratio, memory = peer.seconds / own.seconds, own.megabytes / peer.megabytes
        found, goal = f"{ratio:.1f}× faster, {memory:.2f}× the memory", f"{target}× faster"
        goal += ", 0.75× the memory" if rows == MILLION else ""
        holds = ratio >= target and (memory <= 0.75 or rows < MILLION)
        yield f"CSV to HTML, {rows:,} rows", own, peer, found, goal, holds


def growth() -> Iterator[Row]:
    small, large = medians(*(generate(written(WORK, rows, 3)) for rows in (MILLION, 10 * MILLION)), runs=3)
    ratio, size = large.seconds / small.seconds, (WORK / "informe.html").stat().st_size / 1e6
    holds = ratio <= 12 and large.megabytes < 2000
    yield "CSV to HTML, three models, 10M rows", large, small, f"{ratio:.1f}× the time", "12×, 2 GB", holds
    yield "That HTML", f"{size:.2f} MB", "", "", "1 MB", size < 1


def demo() -> Iterator[Row]:
    page = WORK / "demo.html"
    own, peer = medians(
        process(PROGRAMS / "informe", "demo", "-o", page, "-o", WORK / "demo.pdf"),
        process(PROGRAMS / "weasyprint", "--quiet", page, WORK / "weasyprint.pdf"),
    )
    ratio = own.seconds / peer.seconds
    yield "The demo, HTML and PDF", own, peer, f"{ratio:.2f}× the time", "2×", ratio <= 2


def release() -> Iterator[Row]:
    """The earlier release comes from git, and runs on the libraries that are installed now."""
    folder = WORK / RELEASE
    if not folder.exists():
        archive = WORK / f"{RELEASE}.tar.gz"
        subprocess.run(["git", "-C", HERE.parent, "archive", "-o", archive, RELEASE], check=True)
        install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", folder, archive]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    command = ("demo", "-o", WORK / "demo.html", "-o", WORK / "demo.pdf")
    own, peer = medians(
        process(PROGRAMS / "informe", *command),
        process("env", f"PYTHONPATH={folder}", sys.executable, folder / "bin" / "informe", *command),
    )
    ratio = own.seconds / peer.seconds
    yield f"`informe demo`, against {RELEASE}", own, peer, f"{ratio:.2f}× the time", "0.8×", ratio <= 0.8


def start() -> Iterator[Row]:
    own, peer = medians(
        process(PROGRAMS / "informe", "--help"), process(sys.executable, "-c", "import pandas")
    )
    ratio = peer.seconds / own.seconds
    yield "`informe --help`", own, peer, f"{ratio:.1f}× faster", "faster", ratio > 1


def portfolio() -> Iterator[Row]:
    """The worst case: each report is a row."""
    reports = audits(WORK / "audits", 500)
    parse = "import json, pathlib, sys\nfor name in sys.argv[1:]: json.loads(pathlib.Path(name).read_bytes())"
    own, peer = medians(
        process(PROGRAMS / "informe", "cartera", *reports, "-o", WORK / "cartera.html"),
        process(sys.executable, "-c", parse, *reports),
        runs=3,
    )
    ratio = own.seconds / peer.seconds
    yield "`informe cartera`, 500 JSON reports", own, peer, f"{ratio:.1f}× the time", "5.3×", ratio <= 5.3


def audits(folder: Path, count: int) -> list[Path]:
    """Second reports of their chains, with three models and costs. They differ only in their titles."""
    folder.mkdir(exist_ok=True)
    options = {"models": list("abc"), "cost_fp": 1, "cost_fn": 5, "criteria": ["auc>=0,75"]}
    informe.evaluate(predictions(5000, 3), **options).save(folder / "first.json")
    options["previous_report"] = folder / "first.json"
    audit = informe.evaluate(predictions(5000, 3, seed=1), **options).results
    paths = [folder / f"{k}.json" for k in range(count)]
    for path in paths:
        settings = audit.settings.model_copy(update={"title": f"Serie {path.stem}"})
        path.write_text(to_json(identified(audit.model_copy(update={"settings": settings}))), "utf-8")
    return paths


def engine() -> Iterator[Row]:
    """Just past the rows that an engine returns as they are, where it has most to lose."""
    for suffix in ("csv", "parquet"):
        source = written(WORK, 1_500_000, 5, suffix)
        own, peer = medians(generate(source, "--motor", "duckdb"), generate(source), runs=3)
        ratio = own.seconds / peer.seconds
        work = f"`--motor duckdb`, five models, 1.5M rows of .{suffix}"
        yield work, own, peer, f"{ratio:.1f}× the time", "2×", ratio <= 2


def duckdb() -> Iterator[Row]:
    source = written(WORK, 100 * MILLION, 2, "parquet")
    scan = (
        f"import duckdb; duckdb.sql('SELECT count(*), avg(a), avg(b) FROM \"{source}\" GROUP BY real').show()"
    )
    own, peer = medians(
        generate(source, "--motor", "duckdb"), process(sys.executable, "-c", scan), runs=3, warm_up=False
    )
    found = f"{own.seconds / peer.seconds:.0f}× the time"
    yield "`--motor duckdb`, two models, 100M rows", own, peer, found, "2 GB", own.megabytes < 2000


ALL = (
    area,
    evaluate,
    harder,
    design,
    features,
    rules,
    reading,
    wide,
    evidently,
    growth,
    demo,
    release,
    start,
    portfolio,
    engine,
    duckdb,
)

if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    for folder in (HERE.parent / "informe", Path(pd.__file__).parent.parent):
        compileall.compile_dir(folder, quiet=2, workers=0)  # or each start would compile its imports
    print("| Work | informe | Peer | Ratio | Target |\n|---|---|---|---|---|")
    missed = False
    for benchmark in [each for each in ALL if each.__name__ in sys.argv[1:] or len(sys.argv) == 1]:
        for *cells, holds in benchmark():
            print(f"| {' | '.join(map(str, cells))}{'' if holds else ' (missed)'} |", flush=True)
            missed |= not holds
    sys.exit(missed)
