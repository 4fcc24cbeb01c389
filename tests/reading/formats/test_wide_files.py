"""Unused columns of a large CSV are skipped, and that changes no result."""

import codecs

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import generated

import informe
from informe.reading.formats import delimited
from informe.reading.formats.content import Content
from informe.reading.rows import read_data
from informe.settings.validation import validated

ROLES = {"truth": "real", "models": "m"}
SIZE = 1500


@pytest.fixture(autouse=True)
def _any_size_is_worth_it(monkeypatch):
    monkeypatch.setattr(delimited, "_WORTH_SKIPPING", 0)
    monkeypatch.setattr(delimited, "_WIDE_PART", 50_000)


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
    "a title, and Windows line ends": "Predicciones\r\n\r\n" + CSV.replace("\n", "\r\n"),
    "no last line break": CSV.rstrip(),
    "line breaks in quotes": wide(nota=["una\nnota\n" * 20] * SIZE).to_csv(index=False),
    "a short row": "".join([*LINES[:1200], LINES[1200].rpartition(",")[0] + "\n", *LINES[1201:]]),
    "models numbered in an unused column": pd.concat([wide(k=k) for k in (1, 2)]).to_csv(index=False),
    "predicted classes in an unused column": wide(dicho=np.arange(SIZE) % 7 // 4).to_csv(index=False),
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


@given(st.lists(st.binary(max_size=30) | st.just(codecs.BOM_UTF8)), st.integers(1, 40))
def test_the_parts_of_a_file_hold_all_of_it_and_cut_no_line(lines, size):
    raw = b"\n".join(lines)
    parts = [raw[part.start : part.stop] for part in Content.of(raw).whole_lines(size)]
    assert b"".join(parts) == raw
    assert all(part.endswith(b"\n") for part in parts[:-1])
    assert not any(part.startswith(codecs.BOM_UTF8) for part in parts[1:])
