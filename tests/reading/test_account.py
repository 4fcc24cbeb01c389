"""Every row that is read is counted once: as judged, or under the first cause that leaves it out."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import informe
from informe.report.outline.flow import flow

MODELS = ["a", "b"]


def drawn_cases(seed, size=240):
    random = np.random.default_rng(seed)
    real = random.integers(0, 2, size)
    cases = pd.DataFrame({"id": [f"c{k}" for k in range(size)], "real": np.where(real, "sí", "no")})
    for name in MODELS:
        cases[name] = (0.3 * real + 0.7 * random.random(size)).round(2)
    for name in ("real", *MODELS):
        cases[name] = cases[name].mask(random.random(size) < random.choice([0, 0.1, 0.2]))
    return cases.assign(
        zona=random.choice(["norte", "sur"], size, p=[0.8, 0.2]),
        muestra=random.choice(["prueba", "desarrollo"], size, p=[0.7, 0.3]),
        veces=random.integers(0, 5, size),
        peso=random.integers(0, 5, size) / 2,
        consta=random.random(size) < 0.9,
    )


def fate(row, options):
    """Follow one case by hand, and return the cause and the model that leave it out."""
    lacking = [name for name in MODELS if pd.isna(getattr(row, name))]
    causes = [
        ("filter", "where" in options and row.zona != "norte"),
        ("other_partition", "partition" in options and row.muestra != "prueba"),
        ("unmatched", "truth_file" in options and not row.consta),
        ("no_outcome", pd.isna(row.real)),
        ("no_prediction", lacking),
        ("zero_count", "count" in options and row.veces == 0),
        ("zero_weight", "weight" in options and row.peso == 0),
    ]
    cause = next((cause for cause, applies in causes if applies), "judged")
    return cause, lacking[0] if cause == "no_prediction" and len(lacking) == 1 else None


def drawn_options(seed):
    every = {"where": "zona=norte", "partition": "muestra=prueba", "count": "veces", "weight": "peso"}
    chosen = np.random.default_rng(seed + 1000).random(len(every)) < 0.6
    return {key: value for (key, value), is_chosen in zip(every.items(), chosen, strict=True) if is_chosen}


def assert_accounts_for(data, cases, options, rows_per_case=1):
    fates = [fate(row, options) for row in cases.itertuples()]
    expected = Counter(fates)
    judged = expected.pop(("judged", None))
    expected["paired", None] = (rows_per_case - 1) * (len(cases) - expected["filter", None])
    expected["filter", None] *= rows_per_case
    assert {(each.cause, each.model): each.rows for each in data.exclusions} == +expected

    shown = flow(data)
    assert (shown.stages[0].count, shown.stages[-1].count) == (rows_per_case * len(cases), judged)
    for before, lines, after in zip(shown.stages[:-1], shown.exclusions, shown.stages[1:], strict=True):
        assert before.count - sum(line.count for line in lines) == after.count
    sizes = cases.veces if "count" in options else pd.Series(1, cases.index)
    causes = np.array([cause for cause, _ in fates])
    assert (shown.cases or shown.stages[-1]).count == sizes[causes == "judged"].sum()
    lost = [sizes[(causes == "no_prediction") & (cases.real == name)].sum() for name in data.classes]
    assert list(data.dropped_by_class) == lost


def with_truth_apart(cases, folder):
    cases[cases.consta][["id", "real"]].to_csv(folder / "reales.csv", index=False)
    return cases.drop(columns="real"), {"truth_file": folder / "reales.csv", "id": "id"}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_every_row_is_counted_once(seed, tmp_path):
    cases, options = drawn_cases(seed), drawn_options(seed)
    given, joining = with_truth_apart(cases, tmp_path) if seed % 2 else (cases, {})
    report = informe.evaluate(given, truth="real", models=MODELS, **options, **joining)
    assert_accounts_for(report.results.data, cases, options | joining)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_every_row_of_a_long_table_is_counted_once(seed, tmp_path):
    cases, options = drawn_cases(seed), drawn_options(seed)
    wide, joining = with_truth_apart(cases, tmp_path) if seed % 2 else (cases, {"id": "id"})
    long = wide.melt(wide.columns.difference(MODELS), MODELS, "modelo", "p")
    report = informe.evaluate(long, truth="real", models="p", model_column="modelo", **options, **joining)
    assert_accounts_for(report.results.data, cases, options | joining, rows_per_case=len(MODELS))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_an_engine_counts_the_rows_and_not_their_distinct_combinations(seed, tmp_path):
    cases, options = pd.concat([drawn_cases(seed)] * 3, ignore_index=True), drawn_options(seed)
    options = {key: options[key] for key in options.keys() & {"where", "count"}}  # engines refuse the others
    cases.to_parquet(tmp_path / "casos.parquet")
    report = informe.evaluate(
        tmp_path / "casos.parquet", truth="real", models=MODELS, engine="duckdb", **options
    )
    assert_accounts_for(report.results.data, cases, options)
