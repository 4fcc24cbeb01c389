import tomllib

import numpy as np
import pandas as pd
import pytest
from samples import generated, refused
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import informe
from informe.cli.starter import write_starter
from informe.pipeline import analyse

WIDE = pd.DataFrame(generated(120, arbol=2.0, lineal=0.7))
AUCS = {name: roc_auc_score(WIDE.real, WIDE[name]) for name in ("arbol", "lineal")}
PARTS = {name: pd.DataFrame({"id": WIDE.index + 100, "real": WIDE.real, "prob": WIDE[name]}) for name in AUCS}
LONG = pd.concat([part.assign(modelo=name) for name, part in PARTS.items()], ignore_index=True)


def aucs(data, **options):
    return {
        model.name: pytest.approx(model.auc.value)
        for model in informe.evaluate(data, **options).results.models
    }


@pytest.fixture
def files(saved):
    return lambda **frames: [
        saved(frame.to_csv(index=False), f"{name}.csv") for name, frame in frames.items()
    ]


@pytest.mark.parametrize(
    "table",
    [
        LONG.drop(columns="id"),
        LONG.sort_values("id", kind="stable").drop(columns="id"),
        LONG.drop(columns="id").rename(columns={"modelo": "técnica"}),
        LONG.sample(frac=1, random_state=0),
    ],
    ids=["blocks", "interleaved", "any name", "shuffled"],
)
@pytest.mark.slow
def test_a_long_table_is_questioned_and_every_answer_works(table, remedies):
    paired, *filters, pooled = remedies(table)
    assert aucs(table, **paired) == AUCS
    assert sorted(informe.evaluate(table, **each).results.models[0].auc.value for each in filters) == (
        pytest.approx(sorted(AUCS.values()))
    )
    assert informe.evaluate(table, **pooled).results.data.n == 240


def test_paired_models_have_the_fingerprint_of_the_plain_table():
    data = informe.evaluate(LONG, model_column="modelo").results.data
    assert data.fingerprint == informe.evaluate(WIDE).results.data.fingerprint
    assert (data.n, data.shape.paired_rows) == (120, 120)


def test_a_case_that_one_model_lacks_is_its_gap():
    data = informe.evaluate(LONG.drop(index=[0, 1, 130]), model_column="modelo", id="id").results.data
    assert (data.rows, data.n) == (120, 117)
    assert {gap.column: gap.rows for gap in data.gaps} == {"arbol": 2, "lineal": 1}


def test_an_option_may_name_a_model_or_the_column_of_them_all():
    table = LONG.assign(prob=-LONG.prob)
    call = {
        "models": ["prob", "lineal", "arbol"],
        "lower_is_positive": "prob",
        "threshold": ["prob=-0.5", "arbol=-0.4"],
    }
    models = informe.evaluate(table, model_column="modelo", **call).results.models
    assert [(model.name, model.threshold) for model in models] == [("lineal", -0.5), ("arbol", -0.4)]
    assert {model.name: model.auc.value for model in models} == pytest.approx(AUCS)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LONG.assign(prob=logit(LONG.prob)), {"kinds": "prob=logit"}),
        (LONG.assign(prob=[[1 - p, p] for p in LONG.prob]), {}),
        (LONG.assign(p_0=1 - LONG.prob).rename(columns={"prob": "p_1"}), {}),
        (LONG.assign(pred=(LONG.prob > 0.5).astype(int)), {}),
        (LONG.assign(zona=LONG.id % 2, w=2.0), {"groups": "zona", "weight": "w", "subject": "id"}),
    ],
    ids=["logits", "vectors", "pattern", "label beside", "design"],
)
@pytest.mark.slow
def test_each_form_of_prediction_can_be_stacked(table, options):
    assert aucs(table, model_column="modelo", **options) == AUCS


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (LONG.drop(index=0).drop(columns="id"), {}, "mismo orden"),
        (LONG.assign(real=[*LONG.real[:-1], 1 - LONG.real[239]]), {"id": "id"}, "otra clase real"),
        (pd.concat([LONG, LONG[:1]]), {"id": "id"}, "más de una vez"),
        (LONG.assign(id=LONG.index), {"id": "id"}, "en común"),
        (LONG.assign(w=LONG.index + 1), {"weight": "w"}, "no coincide"),
        (LONG.assign(modelo=[None, *LONG.modelo[1:]]), {}, "de qué modelo"),
        (LONG.replace("arbol", "real"), {}, "se llama igual"),
        (LONG, {"models": "bosque"}, "no es un modelo"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused_with_the_cause(table, options, cause):
    with refused(cause):
        informe.evaluate(table, model_column="modelo", **options)


def test_rows_sorted_by_class_are_not_paired_against_their_ids(remedies):
    table = LONG.sort_values(["modelo", "real", "prob"])
    assert remedies(table, model_column="modelo") == [{"id": "id"}]


def test_files_of_the_same_cases_are_questioned(files, remedies):
    paths = files(arbol=PARTS["arbol"], lineal=PARTS["lineal"].sample(frac=1, random_state=0))
    paired, pooled = remedies(paths)
    assert aucs(paths, **paired) == AUCS
    assert informe.evaluate(paths, **pooled).results.data.n == 240


def test_each_file_keeps_its_own_column_name_and_decimal_mark(files, saved):
    other = PARTS["lineal"].rename(columns={"prob": "score"}).to_csv(index=False, sep=";", decimal=",")
    paths = [*files(arbol=PARTS["arbol"]), saved(other, "lineal.csv")]
    assert aucs(paths, model_per_file=True) == AUCS
    assert len(informe.evaluate(paths, model_per_file=True).results.data.files) == 2


@pytest.mark.parametrize("is_sorted", [False, True])
def test_monthly_files_stack_with_no_question(files, is_sorted):
    first = PARTS["arbol"]
    second = PARTS["lineal"].assign(real=np.random.default_rng(0).permutation(first.real))
    if is_sorted:
        first, second = first.sort_values("real"), second.sort_values("real")
    assert informe.evaluate(files(enero=first, febrero=second)).results.data.n == 240


@pytest.mark.parametrize("options", [{"truth": "target", "models": "target"}, {}])
@pytest.mark.slow
def test_the_model_may_have_the_name_of_the_truth_in_its_own_file(files, tmp_path, options):
    scores = {name: part[["id", "prob"]].rename(columns={"prob": "target"}) for name, part in PARTS.items()}
    *paths, truth = files(
        **scores, solution=PARTS["arbol"][["id", "real"]].rename(columns={"real": "target"})
    )
    call = {"truth_file": truth, "id": "id", **options}
    assert aucs(paths[0], **call) == {"target": AUCS["arbol"]}
    assert aucs(paths, model_per_file=True, **call) == AUCS
    (tmp_path / "antes.json").write_text(informe.evaluate(paths[0], **call).to_json(), encoding="utf-8")
    assert aucs(paths[1], previous_report=tmp_path / "antes.json", **call) == {"target": AUCS["lineal"]}


def test_a_long_table_can_be_audited(tmp_path):
    (tmp_path / "antes.json").write_text(
        informe.evaluate(LONG, model_column="modelo").to_json(), encoding="utf-8"
    )
    assert aucs(LONG, model_column="modelo", previous_report=tmp_path / "antes.json") == AUCS


def started(paths, target):
    guessed = write_starter(list(map(str, paths)), {}, target)
    return tomllib.loads(target.read_text(encoding="utf-8")), guessed


def test_the_starter_pairs_a_long_table_as_a_guess(files, tmp_path):
    values, guessed = started(files(datos=LONG), tmp_path / "informe.toml")
    assert (values["columna_modelo"], values["modelo"]) == ("modelo", ["prob"])
    assert {"columna_modelo", "modelo"} <= set(guessed)


@pytest.mark.parametrize("ratio", [WIDE.arbol, (WIDE.arbol - WIDE.arbol.min()) / np.ptp(WIDE.arbol)])
def test_the_starter_marks_its_models_and_puts_no_input_first(files, tmp_path, ratio):
    table = pd.DataFrame({"real": WIDE.real, "endeudamiento": ratio, "prob": WIDE.lineal})
    values, guessed = started(files(datos=table), tmp_path / "informe.toml")
    assert (values["modelo"][0], guessed) == ("prob", ["modelo"])


def test_a_unit_in_the_name_of_the_shared_column_makes_measurements():
    report = informe.evaluate(LONG.rename(columns={"prob": "troponina (ng/mL)"}), model_column="modelo")
    assert [model.kind for model in report.results.models] == ["score", "score"]


def test_a_code_among_one_models_scores_is_questioned(remedies):
    table = LONG.assign(prob=[-1] * 5 + list(LONG.prob[5:]))
    answer = remedies(table, model_column="modelo")[0]
    assert informe.evaluate(table, model_column="modelo", **answer).results.data.n == 115


def test_the_stored_settings_repeat_the_report_from_files_in_another_order(files):
    paths = files(**PARTS)
    results = informe.evaluate(paths, model_per_file=True, threshold="prob=0.4").results
    reading, _ = analyse(paths[::-1], results.settings, None, None)
    assert (reading.data.fingerprint, reading.settings) == (results.data.fingerprint, results.settings)
