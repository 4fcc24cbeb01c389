"""Each shape gives the very cases of the plain table that it was made from."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import refused

import informe
from informe.cli import main

NAMES = np.array(["gato", "pato", "perro"])
RANDOM = np.random.default_rng(0)
REAL = RANDOM.integers(0, 3, 60)
SHARES = np.array([RANDOM.multinomial(8, (1 + 3 * np.eye(3)[k]) / 6) / 8 for k in REAL])
ROWS = SHARES.tolist()
INDEXED = {f"p_{k}": SHARES[:, k] for k in range(3)}
NAMED = {f"p_{name}": SHARES[:, k] for k, name in enumerate(NAMES)}
ONE_HOT = {f"es_{name}": (k == REAL).astype(float) for k, name in enumerate(NAMES)}


def read(data, **options):
    return informe.evaluate(data, **options).results


def same(results, plain, **options):
    return results.data.fingerprint == read(plain, **options).data.fingerprint


def spark(row):
    """Sparse where there is a zero."""
    if all(row):
        return {"type": 1, "size": None, "indices": None, "values": row}
    return {"type": 0, "size": 3, "indices": np.flatnonzero(row).tolist(), "values": [p for p in row if p]}


def spark_text(row):
    vector = spark(row)
    return (str(row) if vector["type"] else f"(3,{vector['indices']},{vector['values']})").replace(" ", "")


@pytest.mark.parametrize(
    "cells",
    [
        SHARES,
        SHARES.astype(np.float32),
        [str(row) for row in ROWS],
        [str(row) for row in SHARES],
        [repr(row) for row in SHARES],
        [str(list(row)) for row in SHARES],
        [str(row).replace(",", ";").replace(".", ",") for row in ROWS],
        [spark_text(row) for row in ROWS],
        [json.dumps(spark(row)) for row in ROWS],
        pa.array([spark(row) for row in ROWS]),
    ],
)
def test_a_vector_in_a_cell_is_a_column_for_each_class(cells):
    results = read({"real": REAL, "v": cells}, models="v")
    assert (results.models[0].name, results.data.shape.vectors) == ("v", ("v",))
    assert same(results, {"real": REAL} | INDEXED)


def test_the_probabilities_in_a_spark_export_are_found_among_its_other_vectors(tmp_path, saved):
    columns = {
        "label": REAL.tolist(),
        "features": (SHARES * 9).tolist(),
        "probability": list(map(spark, ROWS)),
    }
    pq.write_table(pa.table(columns), tmp_path / "datos.parquet")
    lines = saved("\n".join(map(json.dumps, pa.table(columns).to_pylist())), "datos.json")
    for path in (tmp_path / "datos.parquet", lines):
        results = read(path)
        assert results.data.unused_columns == ("features",)
        assert same(results, {"real": REAL} | INDEXED)


def test_a_row_with_no_vector_is_dropped():
    for cells in ([None, *ROWS[1:]], ["NA", *map(str, ROWS[1:])]):
        assert read({"real": REAL, "v": cells}, models="v").data.dropped == 1


@pytest.mark.parametrize(
    ("columns", "model"),
    [
        ({"v": SHARES}, "v"),
        (INDEXED, "p_{clase}"),
        ({f"LABEL_{k}": SHARES[:, k] for k in range(3)}, "{clase}"),
    ],
)
def test_clases_gives_the_class_of_each_position(columns, model):
    order = ["perro", "gato", "pato"]
    real = np.array(order)[REAL]
    results = read({"real": real} | columns, models=model, class_order=order)
    assert same(results, {"real": real} | {f"p_{name}": SHARES[:, k] for k, name in enumerate(order)})


@pytest.mark.parametrize("classes", [NAMES, np.array([1, 2, 3]), np.array(["a, b", "c d", "e"])])
@pytest.mark.slow
def test_indexes_are_never_matched_to_other_classes_unasked(remedies, classes):
    real, said = classes[REAL], SHARES.argmax(axis=1)
    shares = {f"p_{name}": SHARES[:, k] for k, name in enumerate(classes)}
    for columns, model, plain in [
        ({"v": SHARES}, "v", shares),
        (INDEXED, "p_{clase}", shares),
        ({"pred": said}, "pred", {"pred": classes[said]}),
        ({"pred": [f"LABEL_{k}" for k in said]}, "pred", {"pred": classes[said]}),
    ]:
        (remedy,) = remedies({"real": real} | columns, models=model)
        assert same(read({"real": real} | columns, models=model, **remedy), {"real": real} | plain)


def test_label_1_is_the_class_1():
    said = SHARES.argmax(axis=1)
    assert same(read({"real": REAL, "pred": [f"LABEL_{k}" for k in said]}), {"real": REAL, "pred": said})


def test_logits_become_probabilities_without_overflow(remedies):
    real, logits = [0, 0, 1, 1, 0, 1], np.array([-1e308, -1, 0.5, 2, 1, 1e308])
    halves = np.column_stack([-logits / 2, logits / 2])
    (remedy,) = remedies({"real": real, "z": halves}, models="z")
    for columns, kinds in [
        ({"z": logits}, "z=logit"),
        ({"z": halves}, remedy["kinds"]),
        ({"z_0": halves[:, 0], "z_1": halves[:, 1]}, "z_{clase}=logit"),
    ]:
        model = read({"real": real} | columns, kinds=kinds, threshold=0.7).models[0]  # a logit of 0.85
        assert (model.kind, model.confusion.tp, model.confusion.fp) == ("probability", 2, 1)
        errors = [1 / (1 + np.exp(z)) for z in (1, 0.5, 2, -1)]
        assert model.calibration.brier.value == pytest.approx(np.square(errors).sum() / 6)


def test_a_one_hot_truth_is_one_column_also_in_another_file(tmp_path):
    plain, ids = {"real": NAMES[REAL]} | NAMED, {"id": np.arange(60)}
    assert same(read(ONE_HOT | NAMED, truth="es_{clase}", models="p_{clase}"), plain)
    pd.DataFrame(ids | ONE_HOT)[::-1].to_csv(tmp_path / "real.csv", index=False)
    assert same(read(ids | NAMED, truth="es_{clase}", truth_file=tmp_path / "real.csv", id="id"), plain)


@pytest.mark.slow
def test_shapes_work_together_with_filters_counts_groups_starters_audits_and_verification(tmp_path):
    others = {"zona": np.arange(60) % 2, "lote": np.arange(60) // 50, "n": 1 + np.arange(60) % 3}
    options = {"groups": "zona", "where": "lote=0", "count": "n"}
    data, settings, stored = (str(tmp_path / name) for name in ("datos.csv", "informe.toml", "informe.json"))
    pd.DataFrame(ONE_HOT | others | {"v": list(map(str, ROWS))}).to_csv(data, index=False)
    flags = (
        "--real es_{clase} --clases gato,pato,perro --grupo zona --filtro lote=0 --recuento n --nombre v=Red"
    )
    assert main(["iniciar", data, *flags.split(), "-o", settings]) == 0
    assert main(["generar", "--config", settings, "-o", stored]) == 0
    assert same(informe.load(stored).results, {"real": NAMES[REAL]} | NAMED | others, **options)
    assert informe.verify(stored, data).holds
    audit = read({"v": SHARES}, class_order=list(NAMES), previous_report=stored)
    assert audit.data.lacks_outcomes
    assert audit.models[0].drift is not None


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"v": [*ROWS[:-1], [0.5, 0.5]]}, {"models": "v"}, "fila 60: el vector no tiene 3 valores"),
        ({"v": [*map(str, ROWS[:-1]), "[0.5, x]"]}, {"models": "v"}, "no es un vector"),
        ({"v": ["(3,[3],[1.0])"] * 60}, {"models": "v"}, "no cabe"),
        ({"v": SHARES[:, :2]}, {"models": "v"}, "tienen 2 valores, y hay 3 clases"),
        ({"v": SHARES} | INDEXED, {"groups": "v"}, "un valor por fila"),
        (INDEXED, {"class_order": "a,b"}, "En --clases falta"),
        (INDEXED, {"class_order": "a,A,b"}, "repetida"),
        (
            INDEXED | {"pred": REAL},
            {"class_order": "2,1,0", "confirmed": "class_order_misfits"},
            "índices o clases",
        ),
        (INDEXED | {"p_max": SHARES.max(axis=1)}, {"kinds": "p_{clase}=logit"}, "abarca «p_max»"),
        (ONE_HOT | {"es_pato": np.zeros(60)}, {"truth": "es_{clase}"}, "un 1, y solo uno"),
        (INDEXED, {"truth": "p_{clase}"}, "no es 0 ni 1"),
        (INDEXED, {"kinds": "p_{clase}=logit", "engine": "duckdb"}, "logit no se puede usar con el motor"),
        (ONE_HOT, {"truth": "es_{clase}", "engine": "duckdb"}, "patrón no se puede usar con el motor"),
    ],
)
def test_a_faulty_shape_is_refused_by_its_cause(columns, options, cause):
    with refused(cause):
        read({"real": REAL} | columns, **options)


@pytest.mark.slow
def test_an_engine_refuses_a_matrix_and_a_vector(saved):
    with refused("Quite --motor"):
        read(saved("real,no,sí\nno,50,7\nsí,12,31\n"), engine="duckdb")
    with refused("sin motor"):
        read(saved('real,v\n0,"[0.8,0.2]"\n1,"[0.3,0.7]"\n'), models="v", engine="duckdb")


@pytest.mark.parametrize(
    ("scores", "kind"),
    [
        ([-1e-7, 0.4, 0.3, 1 + 1e-7], "probability"),
        ([0, 0.4, 0.3, 1.00001], "score"),
        ([-3e-7, -1e-7, -2e-7, 1e-7], "score"),
    ],
)
def test_a_rounding_error_does_not_stop_a_probability_from_being_one(scores, kind):
    assert read({"real": [0, 1, 0, 1], "m": scores}, models="m").models[0].kind == kind
