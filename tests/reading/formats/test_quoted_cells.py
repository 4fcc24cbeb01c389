"""Valid CSV is read as it is, whatever its quoted cells hold."""

import csv
import json
import random

import pytest
from samples import refused

import informe
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.values.numbers import numbers

TEXTS = [
    "Hola.\nFaltan tornillos, tuercas, arandelas\nGracias.",
    "Hola\nuno; dos; tres",
    "Mis datos:\nbien,1,0.5\nbien,0,0.25\n",
    json.dumps([{"tema": "a", "nivel": "b's"}] * 3, indent=2),
    str({"a": ["x", "y"], "b": "z"}),
    'dijo "sí", "no" | o\t\'quizá\'',
    "palabra " * 20_000,
    "bien",
]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("at", range(3))
@pytest.mark.slow
def test_what_the_csv_module_writes_is_read_back(separator, at, tmp_path):
    choose = random.Random(at).choice
    for texts in ([choose(TEXTS) for _ in range(12)], *([text] * 4 for text in TEXTS)):
        rows = [["real", "m"], *([str(k % 2), f"0.{k + 1}"] for k in range(len(texts)))]
        with (tmp_path / "d.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(
                [*row[:at], text, *row[at:]] for row, text in zip(rows, ["texto", *texts], strict=True)
            )
        (table,) = read_tables(tmp_path / "d.csv", Hints(names=frozenset({"real", "m"})))
        assert table.cells("texto").to_pylist() == texts


def test_two_quotes_around_whole_cases_are_questioned(tmp_path):
    (path := tmp_path / "d.csv").write_text('real,m,nota\n0,0.1,a\n1,0.9,"b\n0,0.2,c\n1,0.7,d"\n0,0.3,e\n')
    with refused("fila 3, hay unas comillas") as refusal:
        informe.evaluate(path)
    assert informe.evaluate(path, **refusal.value.alternatives[0]).results.data.n == 3


def amounts(folder, first, second):
    (folder / "d.csv").write_text(f"real,otra,importe\n0,{first},1.967\n1,{second},451\n0,{second},12\n")
    return numbers(read_tables(folder / "d.csv", Hints())[0], "importe").tolist()


def test_decimal_commas_outrank_the_separator(tmp_path):
    assert amounts(tmp_path, '"0,25"', '"0,5"') == [1967, 451, 12]
    assert amounts(tmp_path, "0.25", "0.5") == [1.967, 451, 12]
    assert amounts(tmp_path, '"3,5"', "sin comentarios") == [1.967, 451, 12]
