"""Memory, DuckDB and a real local Spark, on the same rows."""

import os
import signal
import threading

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table
from pyspark.sql import SparkSession
from samples import DATA, class_probabilities, codes, differing, figures, refused
from sklearn.metrics import roc_auc_score

import informe
from informe import maxima
from informe.reading.engines.connection import opened_source
from informe.settings.validation import Settings
from informe.signoff.recomputation import differences

pytestmark = pytest.mark.slow
ODD = 'a.b"; DROP `x` --'
COSTS = {"cost_fp": 1, "cost_fn": 9}


@pytest.fixture(scope="module")
def spark():
    builder = SparkSession.builder.master("local[1]")
    for key, value in {
        "ui.enabled": "false",
        "sql.shuffle.partitions": 1,
        "driver.host": "127.0.0.1",
        # On so few rows, compiling takes longer than it saves.
        "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "sql.adaptive.enabled": "false",
        "sql.codegen.wholeStage": "false",
    }.items():
        builder = builder.config(f"spark.{key}", value)
    session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["duckdb", "spark"])
def counted(request, tmp_path):
    """`evaluate`, on a Parquet copy of the frame, through each engine."""

    def evaluate(frame, **options):
        # Unlike pandas' own writer, this keeps NaN apart from null.
        columns = {name: cells.to_numpy() if cells.dtype == float else cells for name, cells in frame.items()}
        write_table(pa.table(columns), path := tmp_path / "casos.parquet", coerce_timestamps="us")
        if request.param == "duckdb":
            return informe.evaluate(path, engine="duckdb", **options)
        return informe.evaluate(request.getfixturevalue("spark").read.parquet(str(path)), **options)

    return evaluate


@pytest.fixture
def low_maxima(monkeypatch):
    monkeypatch.setattr(maxima, "MOST_ENGINE_ROWS", 12_000)
    monkeypatch.setattr(maxima, "MOST_ENGINE_CELLS", 8000)


def scored(size=40_000):
    """Scores with all their digits, with five decimals, and as 32-bit numbers where low is positive."""
    random = np.random.default_rng(0)
    real, shared = random.random(size) < 0.2, random.normal(size=size)
    a, b, c = (
        1 / (1 + np.exp(2 - 2 * real - shared - random.normal(0, noise, size))) for noise in (0.4, 0.5, 1)
    )
    frame = pd.DataFrame({"real": real, ODD: a, "b": b.round(5), "c": (900 - 1000 * c).astype("float32")})
    frame.loc[::50, "b"] = np.nan
    return frame


def assert_same(report, expected):
    assert differing(report, expected) == []
    assert report.results.data.model_dump(exclude={"files"}) == expected.results.data.model_dump(
        exclude={"files"}
    )
    assert report.results.notices == expected.results.notices


def test_two_classes_give_the_results_of_memory(counted):
    frame = pd.read_csv(DATA / "fraude_sintetico.csv", parse_dates=["fecha"]).rename(columns={"bosque": ODD})
    frame["fecha"] += pd.Timedelta(hours=12)
    frame.loc[::40, "logistica"] = None
    options = {"truth": "fraude", "cost_fp": 5, "cost_fn": "importe", "groups": "region", "date": "fecha"}
    options |= {"where": {"region": list(frame.region.unique()[:3])}, "threshold": 0.5, "capacity": 0.2}
    assert_same(counted(frame, **options), informe.evaluate(frame, **options))


def test_many_classes_and_counted_rows_give_the_results_of_memory(counted):
    frame = pd.DataFrame(class_probabilities(4)).assign(veces=[1, 3] * 250)
    options = {"models": "pred", "probabilities": "p_{clase}", "count": "veces"}
    assert_same(counted(frame, **options), informe.evaluate(frame, **options))


def test_rounded_scores_keep_exact_matrices_and_bound_the_auc(counted, low_maxima):
    frame = scored()
    options = {"models": [ODD, "b", "c"], "lower_is_positive": "c", "threshold": {ODD: 0.312345}} | COSTS
    results, rows = counted(frame, min_cell=1, **options).results, frame.dropna()
    assert (results.data.n, results.data.dropped) == (len(rows), 800)
    right = {}
    for model, rounded in zip(results.models, results.data.rounded, strict=True):
        sign = -1 if model.name == "c" else 1
        scores, real = sign * rows[model.name].astype(str).astype(float).to_numpy(), rows.real.to_numpy()
        assert 0 < abs(model.auc.value - roc_auc_score(real, scores)) <= rounded.auc_error < 0.005
        offered = list(zip(model.curve.thresholds, model.curve.tp, model.curve.fp, strict=True))[1:]
        offered += zip(model.round_cuts.thresholds, model.round_cuts.tp, model.round_cuts.fp, strict=True)
        assert 0.1 in model.round_cuts.thresholds
        for threshold, tp, fp in [*offered, (model.threshold, model.confusion.tp, model.confusion.fp)]:
            flagged = scores >= sign * threshold
            assert (tp, fp) == ((flagged & real).sum(), (flagged & ~real).sum()), threshold
        right[model.name] = flagged == real
    exact = informe.evaluate(frame, **options).results
    for pair, true_pair in zip(results.comparisons, exact.comparisons, strict=True):
        assert pair.only_a_right == (right[pair.a] & ~right[pair.b]).sum()
        own, true = (each.auc_difference.high - each.auc_difference.low for each in (pair, true_pair))
        assert 0.98 < own / true < 1.1
    assert results.recommendation.cost_per_case == pytest.approx(exact.recommendation.cost_per_case, rel=0.01)
    assert [notice.model for notice in results.notices_with_code("scores_rounded")] == [ODD, "b", "c"]


def test_few_scores_in_many_combinations_are_not_rounded(low_maxima, tmp_path):
    frame = scored().round(3).assign(pred=lambda frame: np.where(frame.b > 0.4, "1", "no"))
    frame["f"] = np.resize(pd.date_range("2026-01-01", "2026-02-28").strftime("%d/%m/%Y 10:30"), len(frame))
    frame.loc[:10_500, "b"] = np.nan
    frame.to_csv(tmp_path / "casos.csv", sep=";", decimal=",", na_rep="NA", index=False)
    options = {"models": [ODD, "b", "pred"], "date": "f"} | COSTS
    report = informe.evaluate(tmp_path / "casos.csv", engine="duckdb", **options)
    own, exact = figures(report), figures(informe.evaluate(frame, **options))
    assert list(differences(own["models"], exact["models"], (), both_ways=True)) == []
    assert [pair["mcnemar_p"] for pair in own["comparisons"]] == [
        pair["mcnemar_p"] for pair in exact["comparisons"]
    ]
    assert "scores_rounded" in codes(report)
    assert report.results.data.date_order == "day_first"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"id": "c"}, "--id"),
        ({"id": "c", "truth_file": "otro.csv"}, "--fichero-real"),
        ({"cost_fp": 1, "cost_fn": ODD}, "--coste-fn"),
        ({"models": "c"}, "--menor-es-positivo"),
        ({"models": None, "probabilities": "p_{clase}"}, "--probabilidades"),
        ({"models": "infinito"}, "es infinito"),
        ({"models": "juntas"}, "dejan de distinguirse"),
        ({"engine": "spark"}, "informe.evaluate"),
    ],
)
def test_what_an_engine_cannot_serve_is_refused_by_name(options, named, low_maxima):
    frame = scored(16_000).assign(p_True=lambda f: f[ODD], p_False=lambda f: 1 - f[ODD])
    frame["juntas"] = 1e6 + frame[ODD]
    frame["infinito"] = [*frame[ODD][:-2], np.inf, -np.inf]
    with refused(named):
        informe.evaluate(frame, **({"models": "b", "engine": "duckdb"} | options))


def test_a_rounded_model_that_is_worse_than_chance_is_settled_by_turning_it(low_maxima):
    frame, options = scored(16_000), {"models": "c", "engine": "duckdb"}
    with refused("peor que el azar") as refusal:
        informe.evaluate(frame, **options)
    (alternative,) = refusal.value.alternatives
    assert informe.evaluate(frame, **options, **alternative).results.models[0].lower_is_positive


def test_an_engine_inherits_as_memory_does(counted, tmp_path):
    rows = pd.DataFrame({"real": ["x", "y", "?"] * 40, "m": np.arange(120) % 7 / 7})
    first = {"models": "m", "positive": "x", "missing": "?", "lower_is_positive": "m"}
    informe.evaluate(rows[:90], **first).save(before := tmp_path / "antes.json")
    report = counted(rows, previous_report=before)
    assert (report.results.data.n, report.results.models[0].lower_is_positive) == (80, True)
    assert differing(report, informe.evaluate(rows, previous_report=before)) == []


def test_a_filtered_timestamp_is_taken_in_sparks_zone(spark, tmp_path):
    local = pd.to_datetime(["2026-01-31 23:30", "2026-02-01 00:30", "2026-03-01 00:30"] * 100)
    frame = scored(300)[["real", "b"]].assign(fecha=local.tz_localize("Europe/Madrid"))
    frame.to_parquet(path := tmp_path / "casos.parquet", coerce_timestamps="us")
    options = {"models": "b", "date": "fecha", "where": "fecha>=2026-02-01"}
    spark.conf.set("spark.sql.session.timeZone", "Europe/Madrid")
    try:
        report = informe.evaluate(spark.read.parquet(str(path)), **options)
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
    assert (report.results.data.rows, report.results.data.period) == (200, "2026-02/2026-03")
    assert_same(report, informe.evaluate(frame, **options))


def test_codes_blanks_and_exclusions_give_the_results_of_memory(counted, monkeypatch):
    frame = scored(1000).assign(pred=["1", "0", None, "0"] * 250, nota=["fuera", *[None] * 9] * 100)
    frame["b"] = frame.b.fillna(-1)
    frame["texto"] = frame[ODD].round(5).astype(str).mask(frame.index % 7 == 0, "Error")
    options = {"models": ["b", "texto", "pred"], "missing": ["-1", "texto=error"], "where": "nota!=fuera"}
    read = informe.evaluate(frame, **options)
    assert_same(counted(frame, **options), read)
    monkeypatch.setattr(maxima, "MOST_ENGINE_ROWS", 500)
    monkeypatch.setattr("informe.reading.engines.counts.MOST_BANDS", 4)
    assert figures(counted(frame, **options))["models"] == figures(read)["models"]
    frame.loc[999, "texto"] = "<0.001"
    monkeypatch.setattr("informe.reading.engines.numbers.SAMPLE_ROWS", 10)
    with refused("límites"):
        counted(frame, **options)


def test_a_list_in_each_cell_is_refused(counted):
    with refused("un valor por fila"):
        counted(pd.DataFrame({"real": [0, 1], "p": [[0.9, 0.1], [0.2, 0.8]]}), models="p")


def test_ctrl_c_in_a_query_is_an_interruption_and_not_bad_data():
    with opened_source({"real": [1]}, Settings(engine="duckdb")) as source:
        # DuckDB may finish a sum before it heeds the signal, so this one is only long enough to outlast it.
        long_query = source.frame.to_native().query("t", "SELECT sum(range) FROM range(2000000000)")
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            source.collected(nw.from_native(long_query))
