"""Delta Lake folders, with logs written by hand as the protocol describes them."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table
from samples import differing, generated, refused

import informe

FRAME = pd.DataFrame(generated(300))
OLD, NEW, OTHER = "zona=a%20b/1.parquet", "zona=a%20b/2.parquet", "zona=c/3.parquet"


def add(path, **more):
    return {"add": {"path": path, **more}}


def commit(table, version, *actions):
    (table / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)) + "\n")


def counted(data):
    return informe.evaluate(data, engine="duckdb", truth="real", models="m")


@pytest.fixture
def table(tmp_path):
    """A table from which the first 50 rows were deleted."""
    folder = tmp_path / "tabla"
    (folder / "_delta_log").mkdir(parents=True)
    for path, rows in {OLD: FRAME[:200], NEW: FRAME[50:200], OTHER: FRAME[200:]}.items():
        (file := folder / path.replace("%20", " ")).parent.mkdir(exist_ok=True)
        rows.to_parquet(file, index=False)
    commit(folder, 0, {"protocol": {"minReaderVersion": 1}}, add(OLD), add(OTHER))
    commit(folder, 1, {"remove": {"path": OLD}}, add(NEW))
    return folder


def test_deleted_rows_are_not_counted(table):
    assert differing(counted(table), informe.evaluate(FRAME[50:], truth="real", models="m")) == []


def test_a_partition_and_an_enclosing_folder_follow_the_log_too(table):
    assert [counted(path).results.data.n for path in (table / "zona=a b", table.parent)] == [150, 250]


def test_a_checkpoint_stands_for_the_commits_before_it(table):
    log = table / "_delta_log"
    write_table(pa.Table.from_pylist([add(OLD), add(OTHER)]), log / f"{0:020}.checkpoint.parquet")
    (log / f"{0:020}.json").unlink()
    assert counted(table).results.data.n == 250


def test_a_replaced_file_is_refused_by_its_name(table):
    with refused("«1.parquet» no forma parte de la versión vigente"):
        counted(sorted(table.glob("*/*.parquet")))


@pytest.mark.parametrize(
    ("version", "actions", "cause"),
    [
        (2, [add(NEW, deletionVector={"pathOrInlineDv": "x"}), {"remove": {"path": NEW}}], "de borrado"),
        (2, [{"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}], "avanzadas"),
        (2, [{"protocol": {"readerFeatures": ["v2Checkpoint"]}}], "avanzadas"),
        (2, [add("/otra/4.parquet")], "avanzadas"),
        (2, [add("zona=c/4.parquet")], "faltan ficheros"),
        (2, [{"add": {"size": 1}}], "dañado"),
        (3, [{"commitInfo": {}}], "faltan ficheros"),
    ],
)
def test_a_table_whose_rows_its_files_do_not_settle_is_refused(table, version, actions, cause):
    commit(table, version, *actions)
    with refused(cause):
        counted(table)


@pytest.mark.parametrize(
    ("marker", "named"), [(".hoodie/x", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_other_formats_that_keep_old_files_are_refused(tmp_path, marker, named):
    for file in (tmp_path / marker, tmp_path / "data" / "1.parquet"):
        file.parent.mkdir()
        FRAME.to_parquet(file)
    with refused(named):
        counted(tmp_path / "data")
