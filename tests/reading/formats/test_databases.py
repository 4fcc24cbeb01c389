"""The rows of a query read as the same rows in a CSV, change nothing, and give no secret away."""

import csv
import datetime
import json
import socket
import sqlite3
import tomllib
import traceback
from contextlib import closing
from decimal import Decimal
from urllib.parse import quote

import duckdb
import psycopg
import pytest
from postgres import PASSWORD, USER, running_server
from samples import differing, generated, refused, text

import informe
from informe.cli import main
from informe.reading.formats import content
from informe.reading.formats.databases import files, servers
from informe.reading.formats.databases.query import with_query
from informe.results.identity import identified
from informe.results.storage import to_json
from informe.urls import without_password

HEADER = ("enfermo", "p", "q", "importe", "zona", "dia")
COLUMNS = "enfermo boolean, p real, q numeric(5, 4), importe numeric(9, 2), zona text, dia date"
ALL = "select * from casos"
ROLES = {"truth": "enfermo", "models": ["p", "q"], "threshold": 0.7, "groups": "zona", "date": "dia"}
FLAGS = ["--real", "enfermo", "--modelo", "q", "--umbral", "0,7"]
KINDS = ["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.slow)]


def make_rows():
    """Cases with gaps in several columns, and with 32-bit scores that lie on the threshold."""
    drawn = generated(240, p=1.5, q=1.0)
    return [
        (
            None if k == 50 else bool(real),
            round(float(p), 1),
            None if k == 7 else Decimal(f"{q:.4f}"),
            Decimal(f"{10 + k * 1.25:.2f}"),
            ["Ávila", "León", "", None, "León"][k % 5],
            datetime.date(2025, 1 + k % 3, 1 + k % 28),
        )
        for k, (real, p, q) in enumerate(zip(*drawn.values(), strict=True))
    ]


ROWS = make_rows()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bases #1 100%")


@pytest.fixture(scope="module")
def exported(folder):
    with (path := folder / "casos.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *ROWS])
    return path


@pytest.fixture(scope="module")
def sqlite(folder):
    rows = [
        [str(cell) if isinstance(cell, Decimal | datetime.date) else cell for cell in row] for row in ROWS
    ]
    with closing(sqlite3.connect(path := folder / "base.sqlite")) as database, database:
        database.execute(f"create table casos ({COLUMNS})")
        database.executemany("insert into casos values (?, ?, ?, ?, ?, ?)", rows)
    return str(path)


@pytest.fixture(scope="module", name="duckdb")
def duckdb_file(folder, exported):
    with duckdb.connect(path := folder / "base.duckdb") as database:
        database.execute(f"create table casos ({COLUMNS})")
        database.execute("insert into casos select * from read_csv(?, all_varchar = true)", [str(exported)])
    return str(path)


@pytest.fixture(scope="module")
def postgresql():
    with running_server() as server:
        with psycopg.connect(url := f"postgresql://{USER}:{PASSWORD}@{server}/postgres") as database:
            database.execute(f"create table casos ({COLUMNS}); create sequence turno")
            database.cursor().executemany("insert into casos values (%s, %s, %s, %s, %s, %s)", ROWS)
        yield url


@pytest.fixture(params=KINDS)
def database(request, monkeypatch):
    for module in (files, servers):
        monkeypatch.setattr(module, "BATCH_ROWS", 7)
    return request.getfixturevalue(request.param)


@pytest.fixture
def closed_port():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def cells(database, sql):
    return [column.to_pylist() for column in with_query(database, sql).read().columns]


def test_a_query_gives_the_figures_of_the_same_rows_in_a_csv(database, exported):
    options = ROLES | {"cost_fp": 20, "cost_fn": "importe"}
    expected = informe.evaluate(exported, **options)
    report = informe.evaluate(database, query=f"{ALL} order by q, p;", **options)
    assert report.results.data.fingerprint == expected.results.data.fingerprint
    assert report.results.data.exclusions == expected.results.data.exclusions
    assert differing(report, expected) == []


def test_a_wrong_query_and_an_empty_one_are_told_apart(database):
    with refused(r"no ha podido responder(?s:.*)\bcassos"):
        informe.evaluate(database, query="select * from cassos")
    with refused("no devuelve ninguna fila"):
        informe.evaluate(database, query=f"{ALL} where zona like '%:nada%'")


def test_no_statement_writes(database, tmp_path):
    copy = tmp_path / "copia"
    for sql in (
        "delete from casos returning *",
        "select 1; commit; begin read write; delete from casos; commit",
        "select nextval('turno')",
        f"vacuum into '{copy}'",
        f"attach '{copy}' as copia",
        f"copy casos to '{copy}'",
    ):
        with refused("una sola sentencia SELECT|no ha podido responder"):
            cells(database, sql)
    assert cells(database, "select count(*) from casos") == [[len(ROWS)]]
    assert not copy.exists()


def test_an_endless_query_is_stopped_at_the_memory_limit(database, monkeypatch):
    monkeypatch.setattr(content, "_memory", lambda: 10_000)
    endless = "with recursive n(k) as (select 1 union all select k + 1 from n) select k from n"
    with refused("no caben en memoria.* 91[.]"):  # the first multiple of 7 rows, at 116 bytes each
        cells(database, "select * from range(10000000000000)" if database.endswith("duckdb") else endless)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("null, 1, 0.5", [None, 1.0, 0.5]),
        ('1, "n/d", 0.5, ""', ["1", "n/d", "0.5", None]),
        ("9007199254740993, null, 2", [9007199254740993, None, 2]),
    ],
)
@pytest.mark.parametrize("batch", [1, 10])
def test_a_column_may_change_its_type_from_row_to_row(sqlite, monkeypatch, values, expected, batch):
    monkeypatch.setattr(files, "BATCH_ROWS", batch)
    assert cells(sqlite, f"select value from json_each('[{values}]')") == [expected]


def test_any_other_driver_is_read_through_sqlalchemy(sqlite):
    batches = servers.server_batches(f"sqlite:///{quote(sqlite)}", "select p, ':a%' as t from casos", "base")
    assert [row for batch in batches for row in batch.to_pylist()] == [
        {"p": row[1], "t": ":a%"} for row in ROWS
    ]


@pytest.mark.slow
def test_the_types_of_a_server_keep_their_meaning(postgresql):
    sql = """values (12345678901234567890123, 1.10, 1.0 / 3, 'NaN'::numeric, array[0.25, 0.75]::float8[],
        timestamptz '2025-01-31 23:30Z', 0.00000001), (1, 2.50, 0.5, 1, null, null, 0.12345678)"""
    ids, amounts, ratios, gaps, vectors, times, tiny = cells(postgresql, sql)
    assert (ids, list(map(str, amounts)), ratios) == (
        [12345678901234567890123, 1],
        ["1.10", "2.50"],
        [1 / 3, 0.5],
    )
    assert (str(gaps), vectors, list(map(float, tiny))) == (
        "[nan, 1.0]",
        [[0.25, 0.75], None],
        [1e-8, 0.12345678],
    )
    assert times[0].startswith("2025-02-01 00:30")  # in Madrid


@pytest.mark.slow
def test_a_report_keeps_only_the_name_of_the_database(postgresql, monkeypatch):
    bare, sql = postgresql.replace(f":{PASSWORD}", ""), f"{ALL} where 'Remedios Gil' <> ''"
    monkeypatch.setenv("INFORME_CLAVE_BD", f"no-{PASSWORD}")
    with refused("No se puede conectar.*password authentication failed"):
        informe.evaluate(bare, query=sql)
    report = informe.evaluate(postgresql, query=sql, truth="enfermo", models="q")
    assert "Una consulta a la base de datos «postgres»." in text(report)
    for private in (PASSWORD, "127.0.0.1", f"{USER}@", "Remedios"):
        assert private not in report.to_json() + report.to_html()
    monkeypatch.setenv("INFORME_CLAVE_BD", PASSWORD)
    again = informe.evaluate(bare, query=f"{ALL} order by q", truth="enfermo", models="q")
    assert again.results.report_id == report.results.report_id


@pytest.mark.slow
def test_a_drivers_error_does_not_repeat_the_password(postgresql):
    sql = f"select '{PASSWORD}'::int"
    with refused(r'invalid input syntax.*"\*\*\*"') as refusal:
        informe.evaluate(postgresql, query=sql)
    assert refusal.value.__context__ is None
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value)) + repr(refusal.value.facts)


@pytest.mark.slow
def test_a_starter_file_has_no_password_and_works(postgresql, tmp_path, monkeypatch):
    target = tmp_path / "informe.toml"
    assert main(["iniciar", postgresql, "--consulta", ALL, *FLAGS, "-o", str(target)]) == 0
    written = target.read_text(encoding="utf-8")
    assert PASSWORD not in written
    assert tomllib.loads(written)["datos"] == [postgresql.replace(f":{PASSWORD}", "")]
    monkeypatch.setenv("INFORME_CLAVE_BD", PASSWORD)
    assert main(["generar", "--config", str(target), "-o", str(tmp_path / "i.json")]) == 0


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("generar postgresql://ana:Zq7@{}/b --consulta x", "No se puede conectar con la base de datos «b»"),
        ("generar postgres://ana@{}/b?password=Zq7 --consulta x", "No se puede conectar"),
        ("generar postgresql://ana:a@Zq7@{}/b --consulta x", "No se entiende la URL"),
        ("generar postgresql://ana:Zq7@{}x/b --consulta x", "No se entiende la URL"),
        ("generar postgresqll://ana:Zq7@{}/b --consulta x", "No hay instalado un controlador"),
        ("generar postgresql://ana:Zq7@{}/b --consulta x --motor duckdb", "--motor es para ficheros"),
        ("generar postgresql://ana:Zq7@{}/b otra.db --consulta x", "una sola base de datos"),
        ("generar postgresql://ana:Zq7@{}/b", "Indique qué filas se leen con --consulta"),
        ("generar postgresql:/ana:Zq7@{}/b --consulta x", "ana:***@"),
        ("verificar postgresql://ana:Zq7@{}/b", "ana:***@"),
        ("cartera postgresql://ana@{}/b?password=Zq7 -o c.html", "password=***"),
        ("postgresql://ana:Zq7@{}/b", "ana:***@"),
    ],
)
def test_a_refusal_never_shows_the_password(line, said, closed_port, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = line.format(closed_port).split()
    assert main([*words, "-o", "i.json"] if words[0] == "generar" else words) == 2
    message = "".join(capsys.readouterr())
    assert said in " ".join(message.split())
    assert "Zq7" not in message


@pytest.mark.parametrize(
    ("url", "bare"),
    [
        ("postgresql://ana:a/b:c%40@h:1/b?sslmode=require", "postgresql://ana@h:1/b?sslmode=require"),
        ("postgresql://ana@h:1/b?password=a@b&sslmode=require", "postgresql://ana@h:1/b?sslmode=require"),
        ("mssql+pyodbc://h/b?driver=x&PWD=y", "mssql+pyodbc://h/b?driver=x"),
    ],
)
def test_a_url_loses_its_password_and_nothing_else(url, bare):
    assert without_password(url) == bare


def test_only_the_verifiers_own_query_is_run(sqlite, exported, tmp_path, closed_port):
    report = informe.evaluate(sqlite, query=ALL, truth="enfermo", models="q")
    report.save(path := tmp_path / "i.json")
    assert main(["verificar", str(path), sqlite, "--consulta", f"{ALL} order by p"]) == 0
    assert informe.verify(path, exported).holds
    assert informe.verify(path, sqlite, query=f"{ALL} limit 200").failed
    with refused("No se puede conectar"):  # which says nothing against the report
        informe.verify(path, f"postgresql://{closed_port}/b", query=ALL)

    settings = report.results.settings.model_copy(update={"query": "select * from otra"})
    path.write_text(to_json(identified(report.results.model_copy(update={"settings": settings}))), "utf-8")
    assert json.loads(path.read_text("utf-8"))["settings"]["query"]
    with refused("Indique qué filas se leen"):
        informe.verify(path, sqlite)
    assert informe.verify(path, sqlite, query=ALL).holds
    assert len(informe.load(path).decide(exported)) == len(ROWS)


def test_a_history_is_untouched_by_a_failed_query_or_a_repeated_one(sqlite, closed_port, tmp_path):
    options = {"truth": "enfermo", "models": "q", "history_folder": tmp_path}
    first = informe.evaluate(sqlite, query=ALL, **options)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for source, sql in (
        (f"postgresql://{closed_port}/b", ALL),
        (sqlite, "selec"),
        (sqlite, f"{ALL} limit 0"),
    ):
        with refused():
            informe.evaluate(source, query=sql, **options)
    again = informe.evaluate(sqlite, query=f"{ALL} order by p", **options)
    assert again.results.report_id == first.results.report_id
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_rule_decides_the_rows_of_a_query(database, exported, tmp_path):
    report = informe.evaluate(exported, truth="enfermo", models="p", threshold=0.7)
    expected = ["positive" if row[1] >= 0.7 else "negative" for row in ROWS]
    assert report.decide(database, query="select p from casos").tolist() == expected
    report.save(path := tmp_path / "i.json")
    assert main(["aplicar", str(path), database, "--consulta", ALL, "-o", str(tmp_path / "d.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "d.csv").read_text("utf-8-sig").splitlines()))
    assert [(Decimal(row["importe"]), row["dia"]) for row in rows] == [(row[3], str(row[5])) for row in ROWS]


def test_a_file_that_is_no_database_is_refused_and_none_is_created(exported, tmp_path):
    with refused("no es una base de datos"):
        informe.evaluate(exported, query=ALL)
    with refused("falta.sqlite"):
        informe.evaluate(f"sqlite:///{tmp_path}/falta.sqlite", query=ALL)
    assert not list(tmp_path.iterdir())
