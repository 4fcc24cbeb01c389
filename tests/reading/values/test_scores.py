"""Codes, limits and units in a column of scores. All the data are synthetic."""

import numpy as np
import pytest
from samples import refused
from sklearn.metrics import roc_auc_score

import informe
from informe.reading.dataset import Dataset
from informe.reading.formats.frames import read_frame
from informe.reading.roles.model_scores import decimal_marks

RANDOM = np.random.default_rng(3)
REAL = RANDOM.integers(0, 2, 120)
P = np.round(RANDOM.beta(2 + 2 * REAL, 4 - 2 * REAL), 3)
FAILED = np.arange(120) % 10 == 0
AUC_OF_THE_REST = roc_auc_score(REAL[~FAILED], P[~FAILED])


def evaluated(scores, name="m", **options):
    return informe.evaluate({"real": REAL, name: scores}, truth="real", models=name, **options).results


def with_cells(rows, text, values=P):
    return [text if row else str(value).replace(".", ",") for row, value in zip(rows, values, strict=True)]


@pytest.mark.parametrize("code", [-1, 9, 999, -9999, -0.5])
@pytest.mark.slow
def test_a_code_among_probabilities_is_questioned_and_both_answers_work(code):
    scores = np.where(FAILED, code, P)
    with refused("--sin-dato") as refusal:
        evaluated(scores)
    missing, kept = (evaluated(scores, **answer).models[0] for answer in refusal.value.alternatives)
    assert (missing.kind, missing.auc.value) == ("probability", pytest.approx(AUC_OF_THE_REST))
    assert (kept.kind, kept.auc.value) == ("score", pytest.approx(roc_auc_score(REAL, scores)))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("731", "signo decimal"),
        ("120.500.318", "«120.500.318»"),
        ("999", "no ha puntuado"),
        ("-1", "no ha puntuado"),
    ],
)
def test_a_lone_whole_number_is_a_code_only_if_it_looks_like_one(cell, cause):
    with refused(cause):
        evaluated(with_cells(np.arange(120) == 7, cell))


@pytest.mark.parametrize("options", [{}, {"kinds": {"m": "probabilidad"}}])
@pytest.mark.parametrize("cell", ["-1,0", "error"])
@pytest.mark.slow
def test_a_refused_code_is_settled_by_the_first_alternative_or_by_its_bare_value(cell, options):
    with refused() as refusal:
        evaluated(with_cells(FAILED, cell), **options)
    for answer in (refusal.value.alternatives[0], {"missing": [cell]}):
        model = evaluated(with_cells(FAILED, cell), **options, **answer).models[0]
        assert (model.kind, model.auc.value) == ("probability", pytest.approx(AUC_OF_THE_REST))


def test_a_bare_missing_value_spares_the_scores_that_could_hold_it():
    points = np.where(FAILED, 9, np.round(100 * P) + 10)
    assert evaluated(points, missing=["9"]).data.n == 120
    assert evaluated(points, missing=["m=9"]).data.n == 108
    assert evaluated(np.where(FAILED, 0.5, P), missing=["0.5"]).data.n == 120


@pytest.mark.parametrize("named", [{}, {"probabilities": "p_{clase}"}])
def test_a_code_is_missing_in_each_column_of_a_family(named):
    data = {"real": REAL, "p_0": np.where(FAILED, -1, 1 - P), "p_1": np.where(FAILED, -1, P)}
    with refused("--sin-dato") as refusal:
        informe.evaluate(data, **named)
    for answer in (refusal.value.alternatives[0], {"missing": ["-1"]}):
        results = informe.evaluate(data, **named, **answer).results
        assert results.models[0].auc.value == pytest.approx(AUC_OF_THE_REST)


@pytest.mark.parametrize("code", [-1, 999])
def test_a_guessed_model_with_a_code_does_not_vanish_beside_another(code):
    data = {"real": REAL, "a": P, "b": np.where(FAILED, code, np.round((P + REAL + P[::-1]) / 3, 3))}
    with refused("«b» parece de probabilidades") as refusal:
        informe.evaluate(data)
    assert len(informe.evaluate(data, **refusal.value.alternatives[0]).results.models) == 2


def test_scores_that_pass_one_and_columns_with_no_role_raise_no_question():
    assert evaluated(1.4 * P).models[0].kind == "score"
    assert evaluated(np.append(P[1:], 1.02)).models[0].kind == "score"
    data = {"real": REAL, "prob": P, "ratio": np.where(FAILED, -1, P[::-1])}
    assert informe.evaluate(data, models="prob").results.data.n == 120


def test_a_huge_code_among_measurements_is_still_refused():
    with refused("entero enorme") as refusal:
        evaluated(np.where(FAILED, 999, P), unit="ng/mL")
    assert evaluated(np.where(FAILED, 999, P), unit="ng/mL", **refusal.value.alternatives[0]).data.n == 108


def test_a_code_is_missing_in_groups_and_dates_too():
    data = {"real": REAL, "m": P, "g": np.where(FAILED, 9, 1), "f": np.where(FAILED, "0", "2026-03-01")}
    results = informe.evaluate(data, models="m", groups="g", date="f", missing=["g=9", "f=0"]).results
    assert results.data.undated == 12
    assert "(sin dato)" in results.model_dump_json()


def test_limits_rank_beyond_every_measured_value_even_one_that_equals_them():
    values = np.round(P, 1)
    cells = ["< 0,3" if v < 0.3 else ">0,7" if v > 0.7 else str(v).replace(".", ",") for v in values]
    model = evaluated(cells).models[0]
    assert model.kind == "score"
    assert model.auc.value == pytest.approx(roc_auc_score(REAL, values.clip(0.2, 0.8)))


def test_a_threshold_that_flags_only_a_limit_is_short_and_can_be_typed_back():
    cells = np.where(REAL == 1, ">200", np.where(FAILED, "200", (100 * P).astype(int).astype(str)))
    assert evaluated(cells).models[0].threshold == 200.01
    assert evaluated(cells, threshold=200.01).models[0].confusion.tp == REAL.sum()
    with refused("«>200».*umbral") as refusal:
        evaluated(cells, threshold=250)
    assert evaluated(cells, threshold=250, **refusal.value.alternatives[0]).models[0].confusion.tp == 0


def test_a_limit_among_the_measured_values_is_questioned_and_never_emptied():
    with refused("«<0,5»") as refusal:
        evaluated(with_cells(FAILED, "<0,5"))
    (answer,) = refusal.value.alternatives
    auc = evaluated(with_cells(FAILED, "<0,5"), **answer).models[0].auc.value
    assert auc == pytest.approx(roc_auc_score(REAL, np.where(FAILED, 0.4999, P).clip(None, 1)), abs=2e-3)


@pytest.mark.parametrize(
    ("cell", "advice"), [("0.5 ng/ml", "solo el número.*«0.5»"), ("indetectable", "«indetectable».*«<0,01»")]
)
def test_a_text_among_numbers_is_refused_with_what_to_type(cell, advice):
    with pytest.raises(informe.InputError, match=f"(?s)En vez de.*{advice}"):
        evaluated(with_cells(FAILED, cell))


@pytest.mark.parametrize("cell", ["indetectable", "<LOD", "inf", "0,5 mg", "unos 0,3"])
def test_a_cell_that_means_something_is_never_offered_as_missing(cell):
    with refused() as refusal:
        evaluated(with_cells(FAILED, cell))
    assert not refusal.value.alternatives
    assert "vacíe" not in str(refusal.value)


@pytest.mark.parametrize("name", ["Troponina (ng/mL)", "pcr_mg_dl", "TSH µUI/mL", "Grosor [cm]", "pio_mmHg"])
@pytest.mark.slow
def test_a_column_with_a_unit_in_its_name_is_a_measurement(name):
    assert evaluated(P, name).models[0].kind == "score"
    assert evaluated(P, name, kinds={name: "probabilidad"}).models[0].kind == "probability"


@pytest.mark.parametrize("name", ["score (ML)", "Riesgo (%)", "yolo (s)", "P(sí/no)", "prob_pio_mmHg"])
def test_other_words_in_a_name_are_no_unit(name):
    assert evaluated(P, name).models[0].kind == "probability"


def test_the_decimal_mark_is_recorded_only_where_a_cell_shows_one():
    table = read_frame({"a": ["<0,5", "1.250"], "b": ["0.5", "2"], "c": ["1", "2"], "d": [0.5, 2.0]})
    assert decimal_marks(Dataset([table]), "abcd") == {"a": ",", "b": "."}
