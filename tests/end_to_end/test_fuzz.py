"""Whatever our own parsers are given, they give a value or a refusal. EXAMPLES=20000 makes it a long run."""

import copy
import datetime
import json
import math
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ROOT

import informe
from informe.cli import main
from informe.reading.formats.frames import read_frame
from informe.reading.values.dates import day_number, read_dates
from informe.reading.values.numbers import numbers
from informe.settings.notation import possible_numbers
from informe.settings.validation import validated

pytestmark = pytest.mark.slow
fewer = settings(max_examples=settings().max_examples // 4)


def pieced(*pieces, most=7):
    """Texts made mostly of the pieces that a parser looks for."""
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece, piece, st.text(max_size=2)), max_size=most).map("".join)


DIGITS = ("0", "1", "12", "000", "250", "2026", "9" * 20, "9" * 5000, "²", "٣")
NUMBERS = pieced(*DIGITS, *".,eE+-−%€$' \u00a0", "e400", "e-400", "inf", "nan", "NA", "sí")
DATES = pieced(*DIGITS, *"-/. T:", "31", "02", "45000", "ene", "March", " de ", "10:30", "+01:00")
CRITERIA = pieced("auc", "fpr", "coste", "razon_de_", "mejora_de_", "g", *"[]<>=≥% ,'", ">=", "0,5", *DIGITS)
CELLS = st.one_of(
    st.sampled_from(
        ["0", "1", "1", "0", "0.5", "0,25", "", "sí", "no", "Total", "real", "m", '"', "NA", "[0.1, 0.9]"]
    ),
    NUMBERS,
)


@given(st.lists(NUMBERS, min_size=1, max_size=3), st.sampled_from([None, ".", ","]), st.booleans())
def test_a_cell_read_as_a_number_is_finite_and_one_that_it_could_mean(texts, mark, whole):
    with suppress(informe.InputError):
        values = numbers(read_frame({"x": texts}), "x", mark, whole)
        assert not np.isinf(values).any()
        for text, value in zip(texts, values, strict=True):
            meanings = possible_numbers(text)
            assert not meanings or any(math.isclose(value, each, abs_tol=1e-300) for each in meanings)


@given(
    st.sampled_from(["cost_fp", "prevalence", "volume", "threshold", "where", "bands"]),
    NUMBERS,
    st.booleans(),
)
def test_a_number_in_an_option_is_stored_finite(keyword, text, has_column):
    with suppress(informe.InputError):
        found = validated({"cost_fp": 1, "cost_fn": 1, keyword: f"x>={text}" if has_column else text})
        assert type(found).model_validate_json(found.model_dump_json()) == found


@given(st.lists(DATES, min_size=1, max_size=3), st.booleans())
def test_a_cell_read_as_a_date_is_missing_or_of_our_centuries(texts, by_year):
    with suppress(informe.InputError):
        days = read_dates([read_frame({"f": texts})], "f", "es_ES", by_year).days
        assert all(day == -1 or day_number(1900, 1, 1) <= day < day_number(2200, 1, 1) for day in days)


@given(
    st.dates(datetime.date(1969, 1, 1), datetime.date(2068, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%Y-%m-%dT23:59:59Z"]
    ),
)
def test_a_date_is_read_back_however_it_is_written(date, form):
    found = read_dates([read_frame({"f": [date.strftime(form)]})], "f", "es_ES")
    assert found.days.tolist() == [day_number(date.year, date.month, date.day)]


@given(CRITERIA, st.sampled_from([">=", "<", ""]), NUMBERS)
def test_a_criterion_that_is_taken_has_a_finite_bar(start, sign, end):
    with suppress(informe.InputError):
        (meaning,) = validated({"criteria": start + sign + end}).meanings.values()
        assert math.isfinite(meaning.bar)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@fewer
@given(
    st.lists(st.tuples(st.integers(0, 9), st.lists(CELLS, max_size=4)), max_size=4),
    st.sampled_from(",;\t| "),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([{}, {"truth": "real", "models": "m"}]),
)
def test_a_table_among_stray_rows_never_has_more_cases_than_lines(
    folder, strays, separator, ending, encoding, roles
):
    rows = [["real", "m"], *([str(k % 2), f"0.{k + 1}"] for k in range(8))]
    for place, row in strays:
        rows.insert(place, row)
    text = ending.join(map(separator.join, rows))
    (folder / "d.csv").write_bytes(text.encode(encoding, "replace"))
    with suppress(informe.InputError):
        assert informe.evaluate(folder / "d.csv", **roles).results.data.rows < len(re.split("[\r\n]", text))


def places(value, path=()):
    """The way to each part of a document, without all but the first of a list of numbers."""
    yield path
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from places(part, (*path, key))


STORED = sorted((ROOT / "tests" / "stored").iterdir())[-1]
DOCUMENT = json.loads((STORED / "informe.json").read_bytes())
GONE = object()


@settings(max_examples=settings().max_examples // 20)
@given(
    st.sampled_from(list(places(DOCUMENT))[1:]),
    st.sampled_from([GONE, None, 0, -1, 0.5, 1e308, 10**400, math.nan, True, "", "x", "\ud800", [], [0], {}]),
)
def test_edited_results_are_printed_or_refused_and_never_verify(folder, path, value):
    parent = document = copy.deepcopy(DOCUMENT)
    for key in path[:-1]:
        parent = parent[key]
    if value is GONE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    (edited := folder / "e.json").write_text(json.dumps(document))
    report, data = str(edited), str(STORED / "casos.csv")
    status = main(["verificar", report, data])
    # The date and the versions are outside the id, and so is whether an empty key is there.
    assert (
        status != 0
        or path[0] == "provenance"
        or informe.load(edited).results == informe.load(STORED / "informe.json").results
    )
    main(["aplicar", report, data, "-o", str(folder / "a.csv")])
    main(["cartera", report, "-o", str(folder / "c.html")])
    main(
        [
            "generar",
            data,
            f"--config={STORED}/informe.toml",
            f"--informe-anterior={report}",
            f"-o{folder}/g.json",
        ]
    )
    with suppress(informe.InputError):
        informe.load(edited).save(folder / "i.html", folder / "i.xlsx")
