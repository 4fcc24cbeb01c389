"""What Datos, its flow diagram and the terminal say of how the data were read."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from samples import ROOT, generated, text

import informe
from informe.cli.summary import summary
from informe.questions import confirmable_codes, plain_reading
from informe.report.figures.drawings import draw_figure
from informe.report.figures.style import NARROW, house_style
from informe.results.data import Merged
from informe.results.migration import migrated


def diagram(report):
    """Each label of the diagram with its count, the stages first."""
    words = [each.get_text() for each in BeautifulSoup(report.to_html(), "lxml").select("#data .chart text")]
    return dict(zip(words[::2], words[1::2], strict=True))


def with_gaps(models):
    """Model k lacks k + 1 rows of its own, all lack the last two, and the truth lacks one of those."""
    data = generated(**dict.fromkeys(models, 1.5))
    for k, name in enumerate(models):
        data[name][[*range(10 * k, 11 * k + 1), 398, 399]] = np.nan
    return informe.evaluate(data | {"real": [*data["real"][:-1], None]}, models=list(models))


def stored(schema):
    return ROOT / "tests" / "stored" / f"schema-{schema}" / "informe.json"


@pytest.mark.slow
def test_with_no_exclusion_the_diagram_is_two_boxes():
    report = informe.evaluate(generated())
    assert diagram(report) == {"Filas leídas": "400", "Casos evaluados": "400"}
    assert "No se ha descartado ninguna fila." in text(report, "#data figcaption")


@pytest.mark.slow
def test_the_gaps_of_many_models_are_pooled_and_still_add_up():
    report = with_gaps("abcdef")
    assert diagram(report) == {
        "Filas leídas": "400",
        "Casos evaluados": "377",
        "Sin resultado real": "1",
        "Solo falta la predicción de «d»": "4",
        "Solo falta la predicción de «e»": "5",
        "Solo falta la predicción de «f»": "6",
        "Sin predicción de otro modelo": "6",
        "Sin predicción de varios modelos": "1",
    }
    assert "Quedan fuera 23 filas." in text(report, "#data figcaption")


@pytest.mark.slow
def test_long_names_stay_apart_from_their_counts_and_within_a_phones_panel():
    report = with_gaps(["W" * 200, "un modelo de nombre largo " * 4])
    request = next(each for each in report.figures if each.name == "flujo-de-casos").request
    with house_style():
        figure = draw_figure(request)
        boxes = [each.get_window_extent() for each in figure.texts]
    assert all(label.x1 < count.x0 for label, count in zip(boxes[::2], boxes[1::2], strict=True))
    assert max(box.x1 for box in boxes) < NARROW * figure.dpi


def test_rows_that_await_an_outcome_are_not_called_judged():
    report = informe.evaluate(generated() | {"real": [None] * 400}, truth="real", models="m", positive=1)
    assert diagram(report) == {"Filas leídas": "400", "Casos con predicción": "400"}


@pytest.mark.slow
def test_a_report_of_schema_1_shows_its_rows_and_the_cases_that_they_stand_for():
    assert diagram(informe.load(stored(1))) == {
        "Filas leídas": "160",
        "Filas que quedan": "150",
        "Casos evaluados": "325",
        "No pasan el filtro": "10",
    }


@pytest.mark.slow
def test_a_report_of_schema_2_does_not_invent_the_rows_of_other_partitions():
    report = informe.load(stored(2))
    assert diagram(report) == {
        "Filas leídas": "no consta",
        "Pasan el filtro": "no consta",
        "Casos evaluados": "481",
        "No pasan el filtro": "28",
        "De otras particiones": "no consta",
    }
    assert "descartado" not in text(report, "#data figcaption")


@pytest.mark.parametrize(
    ("dropped", "expected"), [(7, [("no_outcome", 3), ("no_prediction", 4)]), (6, [("incomplete", 6)])]
)
def test_the_dropped_rows_of_an_older_report_are_split_only_if_their_gaps_do_not_overlap(dropped, expected):
    document = json.loads(stored(1).read_bytes())
    gaps = [{"column": "impago", "rows": 3}, {"column": "pd", "rows": 4}]
    document["data"] |= {"filtered_out": 0, "dropped": dropped, "gaps": gaps}
    assert [(each["cause"], each["rows"]) for each in migrated(document)["data"]["exclusions"]] == expected


def test_what_the_user_settled_is_on_record():
    code = confirmable_codes()[0]
    options = {"missing": ["9", "m=-1"], "aliases": {"uno": "1"}, "confirmed": [code]}
    data = generated()
    data["m"][2] = -1
    said = text(
        informe.evaluate(data | {"real": ["9", "uno", *map(str, data["real"][2:])]}, **options), "#data"
    )
    assert "«9» y «-1» en «m» cuentan como una celda vacía." in said
    assert "«uno» equivale a «1»." in said
    assert f"{plain_reading(code)} ({code})." in said


@pytest.mark.slow
def test_merged_spellings_and_values_read_as_blanks_are_on_record_apart_from_what_was_asked():
    real = ["sano", "roto"] * 40 + ["Sano", "malo", "NA", "?"]
    options = {"positive": "roto", "aliases": {"malo": "roto"}, "missing": "?"}
    report = informe.evaluate({"real": real, "m": np.linspace(0, 1, 84)}, **options)
    assert report.results.data.merged == (Merged(name="sano", spellings=("Sano",)),)
    assert "En la clase real, «NA» se ha leído como una celda vacía." in text(report, "#data")
    assert summary(report.results, [], None).count("«Sano»") == text(report, "#data").count("«Sano»") == 1


@pytest.mark.slow
def test_datos_and_the_terminal_count_the_hidden_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("real", "m"), *((k % 2, k / 20) for k in range(20))]:
        book.active.append(row)
    book.active.row_dimensions.group(3, 5, hidden=True)
    book.save(tmp_path / "a.xlsx")
    report = informe.evaluate(tmp_path / "a.xlsx")
    assert "Se han incluido 3 filas ocultas." in text(report, "#data")
    assert "En «a.xlsx»: Se han incluido 3 filas ocultas." in summary(report.results, [], None)


@pytest.mark.slow
def test_datos_says_how_the_rows_of_a_long_table_were_paired():
    wide = pd.DataFrame(generated(a=1, b=2)).reset_index(names="caso")
    long = wide.melt(["caso", "real"], var_name="quien", value_name="p")
    report = informe.evaluate(long, model_column="quien", id="caso")
    assert "«quien» nombra el modelo. Las filas de un mismo caso se han emparejado por «caso»." in text(
        report
    )
    assert diagram(report) == {
        "Filas leídas": "800",
        "Casos evaluados": "400",
        "Del mismo caso, con otro modelo": "400",
    }
    assert "No se ha descartado ninguna fila." in text(report, "#data figcaption")


@pytest.mark.slow
def test_the_ids_that_the_truth_lacks_are_counted_in_the_diagram_alone(tmp_path):
    cases = pd.DataFrame(generated()).reset_index(names="id")
    cases[7:][["id", "real"]].to_csv(tmp_path / "reales.csv", index=False)
    report = informe.evaluate(cases[:-2].drop(columns="real"), truth_file=tmp_path / "reales.csv", id="id")
    assert diagram(report)["No están en el fichero de resultados reales"] == "7"
    assert "Unido por «id». Resultados sin predicción: 2; repetidos: 0." in text(report, "#data")


def test_the_terminal_names_the_rest():
    data = {"real": ["gato", "perro", "loro"] * 20, "m": np.linspace(0, 1, 60)}
    results = informe.evaluate(data, truth="real", models="m", positive="gato").results
    assert "«gato» (20 casos), frente al resto: «loro» y «perro»." in summary(results, [], None)


@pytest.mark.parametrize(
    ("where", "said"),
    [
        (["nota!=a", "nota!=b"], "«nota» no es «a» ni «b»."),
        (["nota!="], "«nota» no está en blanco."),
        (["nota=", "nota=a"], "«nota» es «a», o está en blanco."),
        (["m>0,1", "m<0,9"], "«m» es mayor que 0,1 y menor que 0,9."),
    ],
)
@pytest.mark.slow
def test_datos_words_each_kind_of_filter(where, said):
    report = informe.evaluate(generated() | {"nota": ["a", "b", "c", None] * 100}, models="m", where=where)
    assert said in text(report, "#data")
