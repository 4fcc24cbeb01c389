"""The model named first is the one judged, whichever flag names it."""

from pathlib import Path

import pandas as pd
import pytest
from samples import generated

import informe
from informe.cli import main

PATTERN = "p_{clase}"


@pytest.fixture(autouse=True)
def _beside_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(generated(300, a=3, b=2, p_1=0.3))
    frame.assign(p_0=(1 - frame.p_1).round(4)).to_csv("d.csv", index=False)


def lineup(line):
    status = main(["generar", "d.csv", *line.split(), "--criterio", "auc>=0,8", "-o", "i.json"])
    return status, [model.name for model in informe.load("i.json").results.models]


@pytest.mark.parametrize(
    ("line", "status", "models"),
    [
        ("--probabilidades p_{clase} --modelo a", 3, [PATTERN, "a"]),
        ("--modelo a --probabilidades p_{clase}", 0, ["a", PATTERN]),
        ("--modelo a --probabilidades=p_{clase} --modelo b", 0, ["a", PATTERN, "b"]),
        pytest.param(
            "--probabilidades p_{clase} --modelo a --motor duckdb", 3, [PATTERN, "a"], marks=pytest.mark.slow
        ),
    ],
)
def test_the_order_typed_is_judged_and_verified(line, status, models):
    assert lineup(line) == (status, models)
    assert informe.verify("i.json", "d.csv").holds


def test_a_starter_file_keeps_the_order():
    assert main(["iniciar", "d.csv", "--probabilidades", PATTERN, "--modelo", "a", "--nombre", "a=Uno"]) == 0
    assert lineup("--config informe.toml") == (3, [PATTERN, "a"])


@pytest.mark.slow
def test_a_model_named_by_a_flag_goes_before_those_of_the_file():
    Path("informe.toml").write_text('probabilidades = "p_{clase}"\nmodelo = "a"')
    assert lineup("--config informe.toml") == (0, ["a", PATTERN])
    assert lineup("--config informe.toml --modelo b") == (0, ["b", PATTERN])
    assert lineup("--config informe.toml --probabilidades p_{clase}") == (3, [PATTERN, "a"])
