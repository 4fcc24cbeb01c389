"""One small table, saved and typed in many ways, must always give the same figures."""

import gzip
import io
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import figures, refused

import informe
from informe.cli import main

REAL = [0, 1, 0, 0, 1, 1, 0, 1, 0, 0]
SCORES = [0.125, 0.7, 0.3, 0.7, 0.875, 0.25, 0.05, 0.925, 0.5, 0.2]
FRAME = pd.DataFrame({"real": REAL, "predicción": SCORES})
OPTIONS = {"truth": "real", "models": "prediccion", "threshold": 0.7}


def typed(separator=";", no="0", yes="1", number=lambda x: str(x).replace(".", ","), header=None, end="\n"):
    lines = [separator.join(header or ("real", "predicción"))]
    lines += [f"{yes if real else no}{separator}{number(x)}" for real, x in zip(REAL, SCORES, strict=True)]
    return end.join(lines) + end


def read(tmp_path, content, **options):
    (tmp_path / "datos").write_bytes(content if isinstance(content, bytes) else content.encode())
    return informe.evaluate(tmp_path / "datos", **(OPTIONS | options))


def assert_is_the_table(report):
    results = report.results
    assert (results.data.n, results.data.dropped, results.models[0].kind) == (10, 0, "probability")
    assert results.models[0].auc.value == pytest.approx(20.5 / 24)  # by hand: 20 wins and a tie
    assert vars(results.models[0].confusion) == {"tp": 3, "fp": 1, "fn": 1, "tn": 5}


AS_TEXT = {
    "commas": typed(",", number=str),
    "tabs and CRLF": typed("\t", end="\r\n"),
    "old Mac line ends": typed(end="\r"),
    "bars": typed("|"),
    "aligned with spaces": typed("    ", number=str),
    "Windows-1252": typed(no="No", yes="Sí").encode("cp1252"),
    "UTF-8 with a mark": typed().encode("utf-8-sig"),
    "UTF-16": typed("\t").encode("utf-16"),
    "gzip": gzip.compress(typed().encode()),
    "sep line": "sep=;\n" + typed(),
    "title": "Validación, primer trimestre\n\n" + typed(),
    "padded title": "Validación;\nModelo;bosque\n;\n" + typed(),
    "title of two lines": '"Validación\nde marzo"\n' + typed(),
    "comments": "# exportado\n# versión 2\n" + typed(",", number=str) + "# fin del fichero\n",
    "units under the header": typed().replace("ón\n", "ón\nclase;tanto por uno\n"),
    "empty rows": typed().replace("\n1", "\n\n;\n ; \n1"),
    "empty columns": typed(end=";;\n"),
    "trailing separator": typed().replace("5\n", "5;\n"),
    "totals and a note": typed() + "Total;4,65\n\nFuente: auditoría interna\n",
    "repeated header": typed().replace("1;0,25", "real;predicción\n1;0,25"),
    "percentages": typed(number=lambda x: f"{100 * x:g}\u00a0%".replace(".", ",")),
    "quoted commas": typed(",", number=lambda x: f'"{x}"'.replace(".", ",")),
    "padded quotes": typed(", ", '"no"', '"sí"', number=lambda x: f'"{x}"'),
    "both decimal marks": typed().replace("0,3", "0.3"),
    "no leading zero": typed(number=lambda x: str(x)[1:].replace(".", ",")),
    "scientific": typed(number=lambda x: f"{x:.3E}".replace(".", ",")),
    "upper case": typed(header=(" REAL ", "PREDICCION"), no=" NO", yes="SÍ "),
    "booleans": typed(no="FALSO", yes="VERDADERO"),
    "float labels": typed(no="0,0", yes="1,0"),
    "mixed spellings": typed(no="no", yes="sí").replace("sí;0,7", "SI;0,7").replace("sí;0,25", "1;0,25"),
    "denial": typed(no="no fraude", yes="Fraude"),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("form", AS_TEXT)
def test_text_as_people_save_it(form, tmp_path):
    assert_is_the_table(read(tmp_path, AS_TEXT[form]))


WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1, index=False, engine="openpyxl"),
    "ods": lambda path: FRAME.to_excel(path, index=False, engine="odf"),
    "parquet": lambda path: FRAME.astype({"real": bool, "predicción": "float32"}).to_parquet(path),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path, variable_value_labels={"real": {0: "a", 1: "b"}}),
    "dta": lambda path: FRAME.to_stata(path, version=118),
    "xpt": lambda path: pyreadstat.write_xport(FRAME.set_axis(["real", "prediccion"], axis=1), path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_other_formats(suffix, tmp_path):
    WRITERS[suffix](tmp_path / f"datos.{suffix}")
    assert_is_the_table(informe.evaluate(tmp_path / f"datos.{suffix}", **OPTIONS))


IN_MEMORY = {
    "pandas": FRAME,
    "categories and objects": FRAME.astype({"real": "category", "predicción": object}),
    "nullable": FRAME.convert_dtypes(),
    "truth in the index": FRAME.set_index("real"),
    "mixed objects": FRAME.assign(real=[0, "1", False, 0.0, True, 1, "0", 1, 0, 0], otra=[{}] * 10),
    "polars": pl.DataFrame(FRAME.to_dict("list")).cast({"real": pl.String}).cast({"real": pl.Categorical}),
    "arrow": pa.table(FRAME),
    "arrays": {"real": np.array(REAL, dtype=bool), "predicción": np.array(SCORES, dtype=np.float32)},
    "two frames": [FRAME[:4], FRAME[4:][["predicción", "real"]]],
}


@pytest.mark.parametrize("form", IN_MEMORY)
def test_data_in_memory(form):
    assert_is_the_table(informe.evaluate(IN_MEMORY[form], **OPTIONS))


def test_standard_input(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed().encode())))
    assert main(["generar", "-", "--umbral", "0,7", "-o", str(tmp_path / "r.json")]) == 0
    assert_is_the_table(informe.load(tmp_path / "r.json"))


def test_the_sheet_with_the_data_is_found_or_asked_for(tmp_path):
    with pd.ExcelWriter(tmp_path / "libro.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"Notas": ["leer"], "Autoría": ["riesgos"]}).to_excel(book, sheet_name="Portada")
        FRAME.assign(predicción=[0.125, "0,7", *SCORES[2:]]).to_excel(book, sheet_name="Año 1")
        FRAME.rename(columns={"predicción": "otro"}).to_excel(book, sheet_name="Año 2")
    assert_is_the_table(informe.evaluate(tmp_path / "libro.xlsx", **OPTIONS))
    assert_is_the_table(informe.evaluate(tmp_path / "libro.xlsx", sheet="año 1", threshold=0.7))
    with refused("varias hojas") as refusal:
        informe.evaluate(tmp_path / "libro.xlsx")
    assert refusal.value.alternatives == [{"sheet": "Año 1"}, {"sheet": "Año 2"}]
    with refused("ninguna hoja «Año 3»") as refusal:
        informe.evaluate(tmp_path / "libro.xlsx", sheet="Año 3")
    assert refusal.value.alternatives == [{"sheet": name} for name in ("Portada", "Año 1", "Año 2")]


def test_rows_left_out_are_named(tmp_path):
    (file,) = read(tmp_path, "Título del fichero\n" + typed() + "Total;4,65\n").results.data.files
    assert (file.header_row, file.other_rows) == (2, (13,))


def test_a_class_called_total_or_real_is_a_class(tmp_path):
    assert_is_the_table(read(tmp_path, typed(no="total", yes="real"), positive="real"))


@pytest.mark.parametrize("gap", ["", " ", "NA", "#N/D", "#¡DIV/0!", "None", "nan", "?"])
def test_a_missing_value_drops_its_row(gap, tmp_path):
    data = read(tmp_path, typed() + f"1;{gap}\n{gap};0,5\n0;0,1\n").results.data
    assert (data.n, data.dropped, [each.rows for each in data.gaps]) == (11, 2, [1, 1])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("real;m\n0;1.250,5\n1;2.000", {}, [1250.5, 2000]),
        ("real;m\n0;1 250,5 €\n1;2 000 €", {}, [1250.5, 2000]),
        ('real,m\n0,"1,250.5"\n1,"2,000"', {}, [1250.5, 2000]),
        ("real,m\n0,1.250\n1,2.125", {}, [1.25, 2.125]),
        ("real;m;otra\n0;1,250;0,5\n1;2,125;3", {}, [1.25, 2.125]),
        ("real;m\n0;1.250\n1;2.125", {"decimal": "coma"}, [1250, 2125]),
        ("real;m\n0;−3,5\n1;+2", {}, [-3.5, 2]),
    ],
)
@pytest.mark.slow
def test_thousands_and_decimals(content, options, expected, tmp_path):
    clean = informe.evaluate({"real": [0, 1], "m": expected}, models="m")
    assert figures(read(tmp_path, content, models="m", threshold=None, **options)) == figures(clean)


def test_counts_are_whole_so_their_marks_are_thousands(tmp_path):
    report = read(tmp_path, "real,m,n\n1,1,2.500\n0,0,40", models="m", count="n", threshold=None)
    assert report.results.data.n == 2540


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.sampled_from([",", ";", "\t", "|"]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Informe de año nuevo\n", "Datos, con coma; y más\n\n"]),
    st.sampled_from([("0", "1"), ("No", "Sí"), ("FALSE", "TRUE"), ("-1", "+1")]),
)
def test_any_mix_of_habits(tmp_path_factory, separator, comma, encoding, end, title, labels):
    def number(x):
        text = str(x).replace(".", "," if comma else ".")
        return f'"{text}"' if separator in text else text

    content = title + typed(separator, *labels, number=number, end=end)
    assert_is_the_table(read(tmp_path_factory.mktemp("habits"), content.encode(encoding)))


LARGE = {
    "clean": lambda text: text,
    "decimal points": lambda text: text.replace(",", ".").replace(";", ","),
    "totals": lambda text: "Título\n\n" + text + "Total;18600,5\n",
    "empty rows": lambda text: text + ";\n;\n",
    "a late percentage": lambda text: text.removesuffix("0,2\n") + "20 %\n",
    "a late point": lambda text: text.removesuffix("0,2\n") + "0.2\n",
    "a late number in quotes": lambda text: text.removesuffix("0,2\n") + '"0,2"\n',
    "a late class in quotes": lambda text: text.removesuffix("no;0,2\n") + '"no";0,2\n',
    "a late line break in quotes": lambda text: text.removesuffix("no;0,2\n") + '"no\n";0,2\n',
    "a late header": lambda text: text.removesuffix("no;0,2\n") + "real;predicción\nNO;0,2\n",
    "a late accent in Windows-1252": lambda text: (
        text.replace("ó", "o").replace("í", "i").removesuffix("si;0,925\nno;0,5\nno;0,2\n")
        + "sí;0,925\nno;0,5\nno;0,2\n"
    ).encode("cp1252"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", LARGE)
def test_a_large_file_is_read_as_a_small_one_is(form, tmp_path):
    header, rows = typed(no="no", yes="sí").split("\n", 1)
    results = read(tmp_path, LARGE[form](f"{header}\n{rows * 4000}")).results
    assert (results.data.n, results.data.dropped) == (40_000, 0)
    assert vars(results.models[0].confusion) == {"tp": 12_000, "fp": 4000, "fn": 4000, "tn": 20_000}


def test_ids_in_a_large_file_stay_as_written(tmp_path):
    rows = "".join(f"{k // 200}.{k % 200},{k % 2},0.{k}\n" for k in range(30_000))  # 1.1, 1.10 and 1.100
    assert read(tmp_path, f"caso,real,prediccion\n{rows}", id="caso").results.data.repeated_ids == 0


def test_a_last_row_of_the_class_media_is_no_average(tmp_path):
    rows = "real,pred,n\nalta,alta,50\nalta,baja,5\nbaja,baja,40\nmedia,alta,30\n"
    assert read(tmp_path, rows, models="pred", count="n", threshold=None).results.data.n == 125
    assert_is_the_table(
        read(tmp_path, typed(end=";\n").replace("ón;", "ón;riesgo").removesuffix("\n") + "media")
    )
    assert_is_the_table(read(tmp_path, typed() + "Media;0,465\n"))


def test_a_minus_beside_a_plus_is_a_class(tmp_path):
    data = read(tmp_path, typed(no="-", yes="+") + "NA;0,3\n").results.data
    assert (data.n, data.positives, data.dropped) == (10, 4, 1)


def test_a_lone_column_that_reads_two_ways_says_so(tmp_path):
    text = "real;m\n1;1,250\n0;2,500\n"
    with refused("--decimal") as refusal:
        read(tmp_path, text, models=None)
    reports = [read(tmp_path, text, models=None, threshold=3, **each) for each in refusal.value.alternatives]
    assert [report.results.models[0].confusion.flagged for report in reports] == [0, 2]


def test_bare_years_serve_for_a_report_by_year():
    report = informe.evaluate(FRAME.assign(año=[2025, 2026] * 5), date="año", period="año", **OPTIONS)
    assert [(each.name, each.n) for each in report.results.models[0].periods] == [("2025", 5), ("2026", 5)]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode(), compresslevel=0),
    ],
    ids=["plain", "utf-16", "gzip"],
)
@pytest.mark.slow
def test_a_file_of_megabytes_is_read_whole_and_an_open_quote_in_it_is_found(saved, tmp_path):
    rows = "sí,0.75,norte\nno,0.25,sur\n" * 25_000
    (path := tmp_path / "d.csv").write_bytes(saved(f'"real","m","zona"\n{rows}{rows}'))
    assert informe.evaluate(path).results.data.n == 100_000
    path.write_bytes(saved(f'"real","m","zona"\n{rows}no,0.5,"sur\nsí,0.5,norte\nno,0.5,sur"\n{rows}'))
    with refused("fila 50002, hay unas comillas"):
        informe.evaluate(path)


def test_a_sas_transport_file_may_be_in_latin_1(tmp_path):
    frame = pd.DataFrame({"real": ["sX", "no", "sX", "no"], "m": [0.9, 0.2, 0.7, 0.4]})
    pyreadstat.write_xport(frame, path := tmp_path / "d.xpt", column_labels=["DiagnXstico", "Modelo"])
    path.write_bytes(path.read_bytes().replace(b"sX", b"s\xed").replace(b"nXs", b"n\xf3s"))
    assert informe.evaluate(path).results.data.positive == "sí"
