import numpy as np
import pytest
from samples import generated, refused

import informe

DATA = generated(200, Bosque=1.5, lineal=1.0, p_1=0.5)
DATA["p_0"] = 1 - DATA["p_1"]
MODELS = ["Bosque", "lineal", "p_{clase}"]


def results(**options):
    return informe.evaluate(DATA, **({"models": MODELS} | options)).results


def test_names_are_keyed_by_each_models_exact_name():
    found = results(names=["bosque=Vecinos, k=5", "P_{clase}= Red  neuronal"])
    assert found.settings.names == {"Bosque": "Vecinos, k=5", "p_{clase}": "Red neuronal"}
    assert [model.name for model in found.models] == MODELS


def test_a_column_with_an_equals_sign_can_be_named():
    data = {"real": DATA["real"], "P(y=1)": DATA["lineal"]}
    assert informe.evaluate(data, names="P(y=1)=Lineal").results.settings.names == {"P(y=1)": "Lineal"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("boske=A", "¿Quería decir «Bosque»?"),
        ("real=A", "no es ninguno de los modelos"),
        ("Bosque", "COL=TEXTO"),
        ("Bosque= ", "está vacío"),
        ({"Bosque": None}, "está vacío"),
        (["Bosque=A", "Bosque=B"], "dos nombres"),
        (["Bosque=A", "bosque=B"], "dos nombres"),
        (["Bosque=Nuevo", "lineal=nuevo"], "se llamarían igual"),
        ("Bosque=Lineal", "se llamarían igual"),
    ],
)
def test_a_name_that_would_mislead_is_refused(names, cause):
    with refused("--nombre") as refusal:
        results(names=names)
    assert cause in str(refusal.value)


def test_a_column_with_a_unit_is_a_measurement():
    measured, other, _ = results(unit="Bosque=mg/L").models
    assert (measured.kind, measured.calibration, measured.threshold_source) == ("score", None, "youden")
    assert (other.kind, other.threshold_source) == ("probability", "half")
    assert results(unit="Bosque=mg/L", threshold="Bosque=1,5").models[0].threshold == 1.5


def test_one_unit_and_one_threshold_serve_several_columns_within_0_and_1():
    models = results(models=MODELS[:2], unit="mg/L", threshold=0.4).models
    assert [(model.kind, model.unit, model.threshold) for model in models] == [("score", "mg/L", 0.4)] * 2


def test_what_is_declared_a_probability_stays_one_and_shows_no_unit():
    declared, _, family = results(unit="%", kinds="Bosque=probabilidad").models
    assert [(model.kind, model.unit) for model in (declared, family)] == [("probability", None)] * 2


def test_a_measurement_over_a_half_is_not_taken_for_a_confidence():
    p = DATA["lineal"]
    data = {"real": DATA["real"], "m": np.maximum(p, 1 - p), "pred": p >= 0.5}
    assert informe.evaluate(data, models="m").results.notices_with_code("looks_like_confidence")
    assert not informe.evaluate(data, models="m", unit="g/L").results.notices_with_code(
        "looks_like_confidence"
    )


def test_an_audit_keeps_the_threshold_of_a_column_once_read_as_a_probability(tmp_path):
    informe.evaluate(DATA, models="Bosque").save(tmp_path / "antes.json")
    (model,) = results(models="Bosque", unit="mg/L", previous_report=tmp_path / "antes.json").models
    assert (model.kind, model.threshold, model.threshold_source) == ("score", 0.5, "previous")
    assert model.drift.psi.value == pytest.approx(0)
