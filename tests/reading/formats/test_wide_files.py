"""Unused columns of a large CSV are skipped, and that changes no result."""

import numpy as np
import pandas as pd
import pytest
from samples import generated

import informe
from informe.reading.formats import delimited
from informe.reading.rows import read_data
from informe.settings.validation import validated

ROLES = {"truth": "real", "models": "m"}
SIZE = 1500


@pytest.fixture(autouse=True)
def _any_size_is_worth_it(monkeypatch):
    monkeypatch.setattr(delimited, "_WORTH_SKIPPING", 0)


def wide(**more):
    random = np.random.default_rng(0)
    inputs = {f"x{k}": random.normal(size=SIZE) for k in range(10)}
    return pd.DataFrame({"n0": range(SIZE)} | inputs | generated(SIZE, m=2) | more)


def outcome(path, **options):
    try:
        return informe.evaluate(path, **ROLES | options).results
    except informe.InputError as error:
        return str(error)


def test_only_varied_numbers_with_no_role_are_skipped(tmp_path):
    numbers = np.arange(SIZE) + 0.5
    wide(id=numbers, importe=numbers, marca=numbers // 1000, nota=[f"a{k}" for k in range(SIZE)]).to_csv(
        path := tmp_path / "d.csv", index=False
    )

    def skipped(**options):
        (table,) = read_data(path, validated(options))
        return [name for name, cells in zip(table.header, table.columns, strict=True) if cells.null_count]

    assert skipped(**ROLES, cost_fp=1, cost_fn="Importe") == [f"x{k}" for k in range(10)]
    assert skipped(truth="real") == skipped(models="m") == []


CSV = wide().to_csv(index=False)
LINES = CSV.splitlines(keepends=True)
FILES = {
    "plain": CSV,
    "decimal commas": wide().to_csv(index=False, sep=";", decimal=","),
    "repeated ids": wide(id=np.arange(SIZE) // 2 * 2.5).to_csv(index=False),
    "totals under an unused column": CSV + ",Media" + ",0" * 9 + ",1,0.5\n",
    "a case with only its inputs": "".join([*LINES[:900], ",1.5" + "," * 11 + "\n", *LINES[900:]]),
    "quotes that swallow rows": "".join(
        [*LINES[:900], LINES[900].replace(",", ',"', 1), LINES[901], '7,1"' + ",0" * 11 + "\n", *LINES[902:]]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_the_results_or_the_refusal_are_those_of_reading_everything(name, tmp_path, monkeypatch):
    (path := tmp_path / "d.csv").write_text(FILES[name])
    assert path.stat().st_size > 2**18
    skipping = outcome(path)
    monkeypatch.setattr(delimited, "_WORTH_SKIPPING", 2**40)
    assert skipping == outcome(path)
