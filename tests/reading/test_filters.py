import pandas as pd
import pytest
from samples import text, undrawn

import informe
from informe.errors import InputError
from informe.settings.validation import validated

ROWS = pd.DataFrame(
    {
        "real": [0, 1] * 4,
        "m": [0.1, 0.9, 0.6, 0.4, 0.2, 0.8, 0.3, 0.7],
        "edad": ["20", "39,5", "40", "50", "60", "70", "", ""],
        "fecha": ["01/06/2026", "30/06/2026 23:59", "01/07/2026", "02/07/2026"] * 2,
        "clase": [">=50"] * 2 + ["otra"] * 6,
    }
)


def results(**keywords):
    return informe.evaluate(ROWS, truth="real", models="m", threshold=0.5, **keywords).results


@pytest.mark.parametrize(
    ("where", "rows", "without_age"),
    [
        ("edad>=40", 4, 2),
        (["edad > 20", "edad≤50"], 3, 2),
        ("fecha<2026-07-01", 4, 0),
        (["fecha>=2026-07-01", "edad<60"], 2, 2),
        (["fecha<2026-07-01", "edad<60"], 2, 0),
        (["clase=otra", "edad<60"], 2, 2),
        ("clase=>=50", 2, 0),
        ({"clase": ">=50"}, 2, 0),
    ],
)
def test_all_comparisons_hold_and_rows_that_lack_the_value_are_counted(where, rows, without_age):
    data = results(where=where).data
    assert (data.n, data.filtered_out) == (rows, 8 - rows)
    assert sum(gap.rows for gap in data.filter_gaps) == without_age


def test_a_column_whose_name_compares_is_still_filtered_by_label():
    assert validated({"where": "edad>65=sí"}).where == {"edad>65": ("sí",)}


def test_comparisons_are_said_and_survive_storage():
    report = informe.evaluate(ROWS, truth="real", models="m", where=["edad>=20", "fecha<2026-07-02"])
    settings = report.results.settings
    assert type(settings).model_validate_json(settings.model_dump_json()) == settings
    page = " ".join(undrawn(report).split())
    assert "«edad» es como mínimo 20 y «fecha» es anterior al 2 de julio de 2026" in page
    assert "1 fila sin «edad»" in page


def test_bands_hold_their_lower_end_and_a_number_names_the_reference():
    groups = (
        results(groups="edad", bands={"edad": [60, 40]}, reference="edad=60", min_cell=1).models[0].groups
    )
    assert [(each.name, each.n, each.is_reference) for each in groups] == [
        ("menos de 40", 2, False),
        ("de 40 a menos de 60", 2, False),
        ("60 o más", 2, True),
        ("(sin dato)", 2, False),
    ]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"where": "edad>99"}, "Ninguna fila"),
        ({"where": "edad>mucha"}, "ni una fecha"),
        ({"where": "fecha>2026-02-30"}, "no existe"),
        ({"where": "fecha>2026"}, "No se puede aplicar"),
        ({"bands": "edad=40"}, "no está en «groups»"),
        ({"groups": "clase", "bands": "clase=40"}, "debe contener números"),
        ({"groups": "edad", "bands": "edad=30,45", "where": "edad>=40"}, "dos cortes"),
        ({"groups": "clase", "reference": "clase=x"}, "no es un grupo"),
        ({"groups": "edad", "bands": "edad=99", "reference": "edad=99"}, "ningún caso"),
    ],
)
def test_a_doubtful_filter_band_or_reference_is_refused_with_its_cause(keywords, cause):
    with pytest.raises(InputError, match=cause):
        results(**keywords)


@pytest.mark.slow
def test_page_one_names_a_band_with_its_column():
    rows = pd.concat([ROWS] * 3)  # or the bands would be too small to be named
    report = informe.evaluate(rows, truth="real", models="m", groups="edad", bands="edad=40", context="salud")
    assert "comparar «edad: menos de 40»" in text(report, "#summary")


NOTED = ROWS.assign(nota=["baja", "BAJA", None, " ", "NA", "alta", "alta", "otra"])


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("nota!=baja", 6),
        (["nota!=baja", "nota != alta"], 4),
        ("nota!=ninguna", 8),
        ("nota=", 3),
        ("nota!=", 5),
        (["nota=", "nota=alta"], 5),
        (["nota!=", "nota!=baja"], 3),
        (["nota!=baja", "edad<60"], 2),
    ],
)
def test_an_exclusion_keeps_the_blanks_and_an_empty_value_stands_for_them(where, rows):
    found = informe.evaluate(NOTED, truth="real", models="m", where=where).results
    assert (found.data.n, found.data.filtered_out) == (rows, 8 - rows)
    assert type(found.settings).model_validate_json(found.settings.model_dump_json()) == found.settings


def test_a_misspelt_exclusion_is_questioned():
    call = {"truth": "real", "models": "m", "where": "nota!=bajas"}
    with pytest.raises(InputError, match="errata") as question:
        informe.evaluate(NOTED, **call)
    assert informe.evaluate(NOTED, **call | question.value.alternatives[0]).results.data.n == 8


def test_a_filter_that_excludes_every_row_is_refused():
    with pytest.raises(InputError, match="Ninguna fila"):
        results(where=["clase!=otra", "clase!=>=50"])
