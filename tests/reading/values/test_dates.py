import datetime

import pandas as pd
import pytest

import informe


def months(dates, **options):
    table = {"real": [0, 1], "m": [0.2, 0.7], "f": dates}
    results = informe.evaluate(table, date="f", min_cell=1, **options).results
    return [each.name for each in results.models[0].periods], results.data.date_order


@pytest.mark.slow
@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04",
        "2025/3/4 17:05",
        "2025-03-04T23:30:00-06:00",
        "20250304",
        "202503",
        "2025-03",
        "03/2025",
        "4 de marzo de 2025",
        "martes, 4 de marzo de 2025",
        "04-MAR-25",
        "04MAR2025:10:00:00",
        "mar-25",
        "Mar 4, 2025",
        "45720",
        datetime.date(2025, 3, 4),
        pd.Timestamp("2025-03-31 23:30", tz="America/Lima"),
    ],
)
def test_dates_as_people_write_them(written):
    assert months([written, written]) == (["2025-03"], None)


def test_the_day_comes_first_unless_the_data_or_the_region_say_otherwise():
    assert months(["04/03/2025", "5.6.25"]) == (["2025-03", "2025-06"], "day_first")
    assert months(["04/03/2025", "06/25/2025"]) == (["2025-04", "2025-06"], "month_first")
    assert months(["04/03/2025", None], locale="es_PA") == (["2025-04"], "month_first")


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["25/03/2025", "03/26/2025"], "fila 2.*mes delante"),
        (["30/02/2025", ""], "fila 1.*30/02"),
        (["ayer", ""], "ayer"),
    ],
)
def test_dates_that_cannot_be_trusted_are_refused(dates, cause):
    with pytest.raises(informe.InputError, match=cause):
        months(dates)


@pytest.mark.parametrize(
    ("dates", "locale"), [(["01/01/2026", "12/01/2026"], "es_ES"), (["01/01/2026", "01/12/2026"], "es_PA")]
)
def test_days_of_january_that_could_be_months_are_questioned_and_both_answers_work(dates, locale):
    with pytest.raises(informe.InputError, match="días de enero") as refusal:
        months(dates, locale=locale)
    readings = [months(dates, locale=locale, **answer)[0] for answer in refusal.value.alternatives]
    assert readings == [["2026-01", "2026-12"], ["2026-01"]]


def test_dates_that_are_no_series_of_months_are_not_questioned():
    assert months(["01/01/2026", "13/01/2026"])[0] == ["2026-01"]
    assert months(["01/01/2026", "01/12/2026"])[0] == ["2026-01", "2026-12"]
    assert months(["2026-01-01", "2026-01-12"])[0] == ["2026-01"]
    assert months(["01/01/2026", "12/01/2026"], period="año")[0] == ["2026"]
