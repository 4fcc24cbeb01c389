"""An engine reads codes, limits, blanks and doubtful labels as memory does, or refuses them by name."""

import numpy as np
import pandas as pd
import pytest
from samples import differing, figures, generated, refused

import informe
from informe import maxima

SIZE = 600
EVERY_TENTH = np.arange(SIZE) % 10 == 0
BASE = pd.DataFrame(generated(SIZE)).replace({"real": {0: "no", 1: "sí"}})
LABELS = pd.Series(np.where(BASE.m > 0.3, "sí", "no"))
THREE = pd.Series(np.random.default_rng(0).choice(["envío", "factura", "soporte"], SIZE))


def with_tenth(cells, value):
    return cells.astype(object).mask(EVERY_TENTH, value)


# Each is the columns that change, and the options.
CASES = {
    "all but": ({"nota": with_tenth(pd.Series([None] * SIZE), "fuera")}, {"where": "nota!=fuera"}),
    "the blanks": ({"nota": with_tenth(pd.Series([None] * SIZE), "fuera")}, {"where": "nota="}),
    "the scored": ({"m": with_tenth(BASE.m, None)}, {"where": "m!="}),
    "unscored": ({"m": with_tenth(BASE.m, None)}, {"threshold": 0.1, "criteria": "sensibilidad>=0,8"}),
    "a code": ({"m": with_tenth(BASE.m, -1)}, {}),
    "a bare code": ({"m": with_tenth(BASE.m, -1)}, {"missing": "-1"}),
    "a word": ({"m": with_tenth(BASE.m, "error")}, {}),
    "limits": ({"m": with_tenth(BASE.m * 100 + 1, "<0.5")}, {}),
    "a limit among values": ({"m": with_tenth(BASE.m * 100, "<50")}, {}),
    "pending": ({"real": with_tenth(BASE.real, "pendiente"), "m": LABELS}, {"positive": "sí"}),
    "a typo": ({"real": BASE.real.mask(BASE.index < 3, "Sii"), "m": LABELS}, {"positive": "sí"}),
    "spellings": ({"real": with_tenth(THREE, "SOPORTE"), "m": THREE}, {}),
    "letters": ({"real": ["a", "A", "b", "B"] * 150, "m": ["a", "A", "b", "b", "B"] * 120}, {}),
    "blank answers": ({"m": with_tenth(LABELS, None)}, {"cost_fp": 1, "cost_fn": 4}),
    "no answer": ({"m": with_tenth(LABELS, "no lo sé")}, {}),
    "invented": ({"real": THREE, "m": THREE.mask(BASE.index < 300, "otra " + BASE.index.astype(str))}, {}),
    "thousands": (
        {"importe": ["1.967", "2.500"] * 300, "otra": ["0,125", "3,5"] * 300, "m": LABELS},
        {"cost_fp": 300, "cost_fn": "importe"},
    ),
}


def outcome(data, **options):
    try:
        return informe.evaluate(data, **options)
    except informe.InputError as error:
        return error


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_duckdb_gives_the_results_of_memory_or_asks_the_same(case, tmp_path):
    changes, options = CASES[case]
    BASE.assign(**changes).to_csv(path := tmp_path / "casos.csv", index=False)
    options = {"truth": "real", "models": "m"} | options
    read, counted = outcome(path, **options), outcome(path, engine="duckdb", **options)
    if isinstance(read, informe.InputError):
        assert (counted.code, counted.alternatives) == (read.code, read.alternatives)
        options |= read.alternatives[0]
        read, counted = informe.evaluate(path, **options), informe.evaluate(path, engine="duckdb", **options)
    assert differing(counted, read) == []
    assert counted.results.data == read.results.data


@pytest.fixture
def apart(monkeypatch, tmp_path):
    """`evaluate` in memory and with each model counted on its own, on a CSV of these columns."""
    monkeypatch.setattr(maxima, "MOST_ENGINE_ROWS", 500)
    monkeypatch.setattr("informe.reading.engines.counts.MOST_BANDS", 4)

    def evaluate(changes, **options):
        BASE.assign(**changes).to_csv(path := tmp_path / "casos.csv", index=False)
        options = {"truth": "real", "models": "m"} | options
        return outcome(path, **options), outcome(path, engine="duckdb", **options)

    return evaluate


@pytest.mark.parametrize(
    ("scale", "value", "code"),
    [(1, -1, "-1"), (1, "Error", "error"), (100, -9, "m=-9"), (100, "Error", "m=error"), (100, 99, "99")],
)
@pytest.mark.slow
def test_codes_are_missing_in_scores_that_are_counted_apart(apart, scale, value, code):
    changes = {"m": with_tenth(BASE.m * scale, value), "b": BASE.m[::-1].to_numpy() + BASE.m}
    read, counted = apart(changes, missing=code, models=["m", "b"])
    assert counted.results.data.rounded
    assert counted.results.data.n == (SIZE if code == "99" else 540)
    assert figures(counted)["models"] == figures(read)["models"]


def test_a_code_is_asked_about_in_scores_that_are_counted_apart(apart):
    read, counted = apart({"m": with_tenth(BASE.m, -1)})
    assert (counted.code, counted.alternatives) == ("code_among_probabilities", read.alternatives)


def test_the_decimal_mark_of_scores_that_are_counted_apart_is_kept(apart):
    read, counted = apart({"m": BASE.m.astype(str).str.replace(".", ",")})
    assert counted.results.data.decimal_marks == read.results.data.decimal_marks == {"m": ","}


@pytest.mark.parametrize("sample", [10, 10_000])
@pytest.mark.slow
def test_limits_are_refused_by_name_in_scores_that_are_counted_apart(apart, sample, monkeypatch):
    monkeypatch.setattr("informe.reading.engines.numbers.SAMPLE_ROWS", sample)
    assert apart({"m": [*(BASE.m[1:] * 100 + 1), "<0.5"]})[1].code == "engine_given_limits"


@pytest.mark.parametrize("size", [300, 12_000])
@pytest.mark.slow
def test_a_row_for_each_model_and_case_is_not_pooled(size, tmp_path):
    cases = pd.DataFrame(generated(size))
    long = pd.concat([cases.assign(modelo="arbol"), cases.assign(modelo="lineal", m=cases.m**2)])
    long.to_parquet(path := tmp_path / "casos.parquet", index=False)
    options = {"truth": "real", "models": "m", "engine": "duckdb"}
    with refused("los mismos casos parecen repetirse") as refusal:
        informe.evaluate(path, **options)
    sizes = [informe.evaluate(path, **options | each).results.data.n for each in refusal.value.alternatives]
    assert sizes == [size, size, 2 * size]


def test_a_file_for_each_model_is_not_pooled(tmp_path):
    BASE.to_csv(tmp_path / "arbol.csv", index=False)
    BASE.assign(m=BASE.m**2).to_csv(tmp_path / "lineal.csv", index=False)
    with refused("parecen repetir los mismos casos") as refusal:
        informe.evaluate(tmp_path, engine="duckdb")
    (confirming,) = refusal.value.alternatives
    assert informe.evaluate(tmp_path, engine="duckdb", **confirming).results.data.n == 2 * SIZE
