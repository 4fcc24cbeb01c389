"""DuckDB on files as people have them."""

import gzip
import tempfile
from contextlib import nullcontext

import pandas as pd
import pytest
from samples import differing, generated, refused

import informe
from informe.cli import main
from informe.reading.engines.source import EngineTable

pytestmark = pytest.mark.slow
FRAME = pd.DataFrame(generated(a=2, b=1)).replace({"real": {0: "no", 1: "sí"}})
CSV = FRAME.to_csv(index=False)
SPELLINGS = {
    "plain": CSV.encode(),
    "spanish excel": FRAME.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "a title and gaps": f"\ufeffPredicciones\n\n{CSV}\n,,\n".encode(),
    "a header of two lines": CSV.replace("b", '"b\n(nuevo)"', 1).encode(),
    "gzipped": gzip.compress(CSV.encode()),
    "quoted": FRAME.to_csv(index=False, quoting=1).encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_csv_gives_the_results_of_memory(spelling, tmp_path):
    (path := tmp_path / "d'atos [1]*.csv").write_bytes(SPELLINGS[spelling])
    counted, read = informe.evaluate(path, engine="duckdb"), informe.evaluate(path)
    assert differing(counted, read) == []
    assert counted.results.data == read.results.data


def test_a_partitioned_folder_is_one_table_and_its_report_verifies(tmp_path):
    frame = FRAME.assign(zona=["norte", "sur"] * 200)
    frame.to_parquet(folder := tmp_path / "a=0.5" / "pagos", partition_cols=["zona"])
    (folder / "_SUCCESS").touch()
    assert main(["iniciar", str(folder), "--motor=DuckDB", "--grupo=zona", f"-o{tmp_path}/i.toml"]) == 0
    assert main(["generar", f"--config={tmp_path}/i.toml", f"-o{tmp_path}/i.json"]) == 0
    assert differing(informe.load(tmp_path / "i.json"), informe.evaluate(frame, groups="zona")) == []
    assert informe.verify(tmp_path / "i.json", folder).holds


def test_files_with_their_columns_in_another_order_are_stacked_by_name(tmp_path):
    FRAME[:100].to_csv(tmp_path / "1.csv", index=False)
    FRAME[100:][["b", "real", "a"]].to_csv(tmp_path / "2.csv", index=False, sep="\t")
    assert differing(informe.evaluate(tmp_path, engine="duckdb"), informe.evaluate(FRAME)) == []


def test_parquet_files_keep_their_own_types_and_names(tmp_path):
    frame = FRAME.round(1).rename(columns={"b": "A"})
    frame[:200].astype({"A": "float32"}).assign(sobra=1).to_parquet(tmp_path / "000001_0")
    frame[200:].rename(columns={"real": "Real"}).to_parquet(tmp_path / "000002_0")
    options = {"models": "A", "threshold": 0.7}
    assert (
        differing(informe.evaluate(tmp_path, engine="duckdb", **options), informe.evaluate(frame, **options))
        == []
    )
    with refused("el mismo contenido"):
        informe.evaluate([tmp_path, tmp_path], engine="duckdb")
    frame[["a", "A"]].to_parquet(tmp_path / "000003_0")
    with refused("«000003_0» no hay ninguna columna «real»"):
        informe.evaluate(tmp_path, engine="duckdb", truth="real", **options)


def test_a_header_repeated_far_from_the_ends_is_no_case_and_sorted_rows_still_show_the_models(tmp_path):
    (tmp_path / "d.csv").write_text("real,pred\n" + "0,0\n" * 40_000 + "real,pred\n" + "1,1\n1,0\n" * 20_000)
    confusion = informe.evaluate(tmp_path / "d.csv", engine="duckdb").results.models[0].confusion
    assert vars(confusion) == {"tp": 20_000, "fp": 0, "fn": 20_000, "tn": 40_000}


@pytest.mark.parametrize(
    ("dates", "options"),
    [
        (pd.to_datetime(["2026-01-31 23:30", "2026-02-01 00:30"]).tz_localize("Europe/Madrid"), {}),
        ([20260131.0, None], {}),
        (pd.to_datetime(["2026-01-30", "2026-01-31"]).date, {"where": {"f": "2026-01-31"}}),
    ],
)
def test_dates_fall_in_the_periods_of_memory(dates, options, tmp_path):
    FRAME.assign(f=list(dates) * 200).to_parquet(path := tmp_path / "d.parquet")
    options = options | {"date": "f", "models": "a"}
    assert (
        differing(informe.evaluate(path, engine="duckdb", **options), informe.evaluate(path, **options)) == []
    )


def test_an_audit_with_no_outcomes_yet_gives_the_results_of_memory(tmp_path):
    informe.evaluate(FRAME).save(before := tmp_path / "antes.json")
    late, options = FRAME.drop(columns="real")[:150], {"previous_report": before}
    assert (
        differing(informe.evaluate(late, engine="duckdb", **options), informe.evaluate(late, **options)) == []
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{CSV}Total,0.3,0.3\n", "totales"),
        (f"{CSV}no,0.3,mucho\n", "«b»: «mucho» no es un número"),
        (
            CSV + CSV.partition("\n")[2] * 30 + "no,1,2,3\n" + CSV.partition("\n")[2] * 30,
            "El motor no puede leer",
        ),
        ("real,a,b\n,0.1,0.2\n,0.3,0.4\n", "no tiene ninguna clase"),
        ("real,a,b\n", "no hay ningún caso"),
        ('{"real": 1}', "solo lee Parquet y CSV"),
        ("PAR1 y nada más", "está dañado"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_file_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "d.csv").write_text(content, encoding="utf-8")
    with refused(cause):
        informe.evaluate(tmp_path / "d.csv", engine="duckdb", models=["a", "b"])


@pytest.mark.parametrize("unit", ["us", "ns"])
@pytest.mark.parametrize("zone", ["+01:00", "-05:30", "UTC", "America/Lima"])
def test_a_moment_falls_in_the_month_of_its_own_zone(zone, unit, tmp_path):
    edges = pd.to_datetime(["2026-01-31 23:45", "2026-02-01 00:15"] * 200).as_unit(unit).tz_localize(zone)
    FRAME.assign(f=edges).to_parquet(path := tmp_path / "d.parquet")
    counted = informe.evaluate(path, engine="duckdb", date="f")
    assert differing(counted, informe.evaluate(FRAME.assign(f=["2026-01", "2026-02"] * 200), date="f")) == []


def test_a_euro_sign_from_windows_is_refused_with_remedies_that_work(tmp_path):
    frame, path = FRAME.assign(nota="5 €"), tmp_path / "d.csv"
    frame.to_csv(path, index=False, encoding="cp1252")
    with pytest.raises(informe.InputError, match=r"como €.*CSV UTF-8.*sin motor"):
        informe.evaluate(path, engine="duckdb")
    read = informe.evaluate(path)
    frame.to_csv(path, index=False, encoding="utf-8-sig")
    assert differing(informe.evaluate(path, engine="duckdb"), read) == []


@pytest.mark.parametrize(("path", "options"), [("", {}), ("d.csv", {"engine": "spark"})])
def test_a_folder_or_the_wrong_engine_is_settled_by_the_alternative(path, options, tmp_path):
    (tmp_path / "d.csv").write_text(CSV, encoding="utf-8")
    with refused("--motor duckdb") as refusal:
        informe.evaluate(tmp_path / path, **options)
    (alternative,) = refusal.value.alternatives
    assert informe.evaluate(tmp_path / path, **options | alternative).results.data.n == len(FRAME)


@pytest.mark.parametrize("failure", [None, informe.InputError("engine_needs_a_file"), KeyboardInterrupt()])
def test_no_temporary_folder_is_left_however_the_count_ends(failure, tmp_path, monkeypatch):
    (tmp_path / "d.csv").write_text(CSV, encoding="utf-8")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    count = EngineTable.counts

    def count_and_spill(*arguments, **keywords):
        (folder,) = temporary.iterdir()
        (folder / "spilled").touch()
        if failure:
            raise failure
        return count(*arguments, **keywords)

    monkeypatch.setattr(EngineTable, "counts", count_and_spill)
    with pytest.raises(type(failure)) if failure else nullcontext():
        informe.evaluate(tmp_path / "d.csv", engine="duckdb")
    assert list(temporary.iterdir()) == []
