"""Synthetic exports, read with no options: each gives the right figures, or a remedy that does."""

import tomllib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import codes, generated, refused
from scipy.special import logit, softmax
from sklearn.metrics import roc_auc_score

import informe
from informe.cli.starter import write_starter
from informe.options import OPTIONS
from informe.reading.assembly import likeliest_reading
from informe.reading.rows import read_data
from informe.settings.validation import validated

N = 300
RANDOM = np.random.default_rng(7)
REAL, P = generated(N).values()
SAID, SAID_EARLY = (P >= 0.5).astype(int), (P >= 0.3).astype(int)
OFFSET = RANDOM.normal(0, 3, N)

KIND = RANDOM.integers(0, 3, N)
SHARES = softmax(RANDOM.normal(size=(N, 3)) + 1.5 * np.eye(3)[KIND], axis=1)
RANKED, TOP = np.argsort(-SHARES, axis=1), -np.sort(-SHARES, axis=1)
ANIMALS = np.array(["gato", "pato", "perro"])

AUC = {"auc": roc_auc_score(REAL, P)}
HITS = {"accuracy": np.mean(SAID == REAL), "positives": REAL.sum()}
HITS_OF_THREE = {"accuracy": np.mean(RANKED[:, 0] == KIND)}
HITS_OF_ONE = {"accuracy": np.mean((RANKED[:, 0] == 1) == (KIND == 1))}
CELLS = pd.DataFrame({"real": REAL, "pred": SAID, "zona": np.where(OFFSET > 0, "norte", "sur")})


@dataclass(frozen=True)
class Export:
    columns: dict
    figures: dict  # of its only model
    is_clear: bool = False
    options: dict = field(default_factory=dict)


def counted(by, name):
    return dict(CELLS.value_counts(by).reset_index(name=name))


def top_three():
    classes = {f"top{k + 1}_class": RANKED[:, k] + 1 for k in range(3)}
    return {"real": KIND + 1} | classes | {f"top{k + 1}_prob": TOP[:, k] for k in range(3)}


EXPORTS = {
    "a probability": Export({"y_true": REAL, "y_prob": P}, AUC, True),
    "a probability for each class": Export({"label": REAL, "p0": 1 - P, "p1": P}, AUC, True),
    "a label cut from the score": Export({"Baja": REAL, "Label": SAID, "Score": P}, AUC),
    "two usual names": Export({"target": REAL, "Label": SAID, "Score": P}, AUC),
    "a label that is the likeliest of three": Export(
        {"especie": ANIMALS[KIND], "class": ANIMALS[RANKED[:, 0]]}
        | {f"p_{name}": SHARES[:, k] for k, name in enumerate(ANIMALS)},
        HITS_OF_THREE,
    ),
    "hits called truth": Export({"Actual Class": REAL, "Predicted Class": SAID, "Truth": REAL == SAID}, HITS),
    "hits of three classes": Export(
        {"especie": ANIMALS[KIND], "pred": ANIMALS[RANKED[:, 0]], "outcome": RANKED[:, 0] == KIND},
        HITS_OF_THREE,
    ),
    "hits called so": Export({"real": REAL, "pred": SAID, "acierto_modelo": 1 * (REAL == SAID)}, HITS, True),
    "hits spelt apart": Export({"label": REAL, "pred": SAID, "bien": REAL == SAID}, HITS, True),
    "a confidence": Export({"label": REAL, "pred": SAID, "score": np.maximum(P, 1 - P)}, AUC),
    "a confidence at another threshold": Export(
        {"target": REAL, "pred": SAID_EARLY, "score": np.where(SAID_EARLY, P, 1 - P)}, AUC
    ),
    "a confidence among three": Export(
        {"real": ANIMALS[KIND], "pred": ANIMALS[RANKED[:, 0]], "score": TOP[:, 0]},
        HITS_OF_ONE,
        options={"positive": "pato"},
    ),
    "ranks": Export(top_three(), HITS_OF_THREE, True),
    "ranks and one class": Export(top_three(), HITS_OF_ONE, True, {"positive": "2"}),
    "weights": Export({"real": REAL, "nota": 10 * P, "factor": np.where(REAL, 1, 7.5)}, AUC, True),
}
TABLES = {
    "counts": Export(counted(["real", "pred"], "cuantos"), HITS),
    "counts by group": Export(counted(["zona", "real", "pred"], "n"), HITS),
    "counts and a named model": Export(counted(["real", "pred"], "casos"), HITS, options={"models": "pred"}),
}
EXTRAS = {
    "id_cliente": RANDOM.permutation(N) * 7,
    "orden": np.arange(N),
    "edad": RANDOM.integers(18, 90, N),
    "renta": RANDOM.random(N).round(2),
    "deuda": (RANDOM.random(N) * 0.85 + 0.05 * REAL).round(3),
    "fuma": RANDOM.integers(0, 2, N),
    "peso": RANDOM.random(N),
    "zona": RANDOM.choice(["norte", "sur", "este"], N),
}


def readings(data, options):
    """The results of following every remedy, in the order in which they are offered."""
    try:
        yield informe.evaluate(data, **options).results
    except informe.InputError as refusal:
        if not refusal.alternatives:
            raise
        for remedy in refusal.alternatives:
            assert not remedy.items() <= options.items(), "the remedy had been applied already"
            yield from readings(data, options | remedy)


def is_right(results, export):
    model = results.models[0]
    found = {
        "auc": model.auc and model.auc.value,
        "accuracy": model.indicators["accuracy"].value,
        "positives": results.data.positives,
    }
    figures = {key: found[key] for key in export.figures}
    return results.data.n == N and len(results.models) == 1 and figures == pytest.approx(export.figures)


@pytest.mark.parametrize("name", EXPORTS | TABLES)
def test_an_export_is_read_rightly_or_every_remedy_offered_is_right(name):
    export = (EXPORTS | TABLES)[name]
    if export.is_clear:
        assert is_right(informe.evaluate(export.columns, **export.options).results, export)
        return
    with refused():
        informe.evaluate(export.columns, **export.options)
    assert {is_right(results, export) for results in readings(export.columns, export.options)} == {True}


@settings(max_examples=50)
@given(
    st.sampled_from(sorted(EXPORTS)),
    st.sets(st.sampled_from(sorted(EXTRAS)), max_size=4),
    st.sampled_from([str, str.upper, str.title, lambda name: name.replace("_", " ")]),
    st.integers(0, 1000),
)
@pytest.mark.slow
def test_order_spelling_and_other_columns_never_make_a_guess_wrong(name, extras, respelt, seed):
    export, random = EXPORTS[name], np.random.default_rng(seed)
    frame = pd.DataFrame(export.columns | {extra: EXTRAS[extra] for extra in sorted(extras)})
    frame = frame.iloc[random.permutation(N), random.permutation(frame.shape[1])].reset_index(drop=True)
    found = readings(frame.rename(columns=respelt), export.options)
    assert any(is_right(results, export) for results in found)


@pytest.mark.parametrize("prefix", ["logit_", "salida "])
def test_a_pair_of_logits_is_offered_as_one_model(prefix):
    margin = logit(P) + OFFSET / 100  # with no ties, which subtraction would split
    data = {"label": REAL, f"{prefix}0": OFFSET, f"{prefix}1": OFFSET + margin}
    (results,) = readings(data, {})
    assert is_right(results, Export(data, {"auc": roc_auc_score(REAL, margin)}))
    assert results.models[0].kind == "probability"
    reading, guesses = likeliest_reading(read_data(data, validated({})), {})
    assert (reading.cases.models[0].kind, list(guesses)) == ("probability", ["probabilities", "kinds"])


def test_a_confidence_beside_two_plain_names_is_offered_both_ways_round():
    data = {"Baja": REAL, "Label": SAID, "Score": np.maximum(P, 1 - P)}
    found = {results.data.truth_column: results for results in readings(data, {})}
    assert found.keys() == {"Baja", "Label"}
    assert is_right(found["Baja"], Export(data, AUC))


def test_a_truth_by_name_stands_even_if_a_score_separates_it():
    report = informe.evaluate({"y_true": SAID, "fuma": EXTRAS["fuma"], "p": P})
    assert (report.results.data.truth_column, report.results.models[0].auc.value) == ("y_true", 1)


def test_a_lone_prediction_with_no_error_is_a_model():
    assert "perfect_separation" in codes(
        informe.evaluate({"real": REAL, "pred": REAL, "edad": EXTRAS["edad"]})
    )


def test_a_rare_class_is_not_a_second_rank():
    (model,) = informe.evaluate({"real": REAL, "p0": 1 - P / 3, "p1": P / 3}).results.models
    assert model.auc.value == pytest.approx(AUC["auc"])


def test_a_lone_weight_is_no_model_and_the_message_says_why():
    with refused("«sample_weight» parece un peso de muestreo"):
        informe.evaluate({"real": REAL, "sample_weight": P})


def test_a_remedy_turns_a_score_that_falls_with_the_class():
    (results,) = readings({"real": REAL, "puntos": 900 - 500 * P, "edad": EXTRAS["edad"]}, {})
    assert is_right(results, Export({}, AUC))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, found in (EXPORTS | TABLES).items() if not found.options])
def test_a_starter_file_takes_the_first_reading_and_marks_it(name, tmp_path):
    export = (EXPORTS | TABLES)[name]
    pd.DataFrame(export.columns).to_csv(tmp_path / "d.csv", index=False)
    guessed = write_starter([str(tmp_path / "d.csv")], {}, tmp_path / "i.toml")
    text = (tmp_path / "i.toml").read_text(encoding="utf-8")
    keywords = {option.key: keyword for keyword, option in OPTIONS.items()}
    options = {keywords[key]: value for key, value in tomllib.loads(text).items() if key in keywords}
    assert text.count("REVÍSELO") == len(guessed)
    assert guessed == ["modelo"] if export.is_clear else guessed  # which columns are models is always a guess
    assert is_right(informe.evaluate(tmp_path / "d.csv", **options).results, export)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a label cut from the score", "a confidence", "ranks", "counts"])
def test_an_engine_has_the_same_doubts_and_remedies(name, tmp_path):
    export = (EXPORTS | TABLES)[name]
    pd.DataFrame(export.columns).to_parquet(tmp_path / "d.parquet")
    assert [is_right(found, export) for found in readings(tmp_path / "d.parquet", {"engine": "duckdb"})] == [
        True
    ]


@pytest.mark.parametrize(
    ("column", "values", "options", "is_noticed"),
    [
        ("rowIndex", np.arange(N) // 2, {}, True),
        ("id_cliente", [f"c{k % 100}" for k in range(N)], {}, True),
        ("id_cliente", np.arange(N) // 2, {"id": "id_cliente"}, False),
        ("id_cliente", [f"c{k}" if k % 3 else "" for k in range(N)], {}, False),
        ("id_zona", np.arange(N) % 4, {}, False),
        ("edad", np.arange(N) // 2, {}, False),
    ],
)
@pytest.mark.slow
def test_an_id_that_repeats_is_noticed(column, values, options, is_noticed):
    report = informe.evaluate({"real": REAL, "p": P, column: values}, **options)
    assert ("looks_repeated" in codes(report)) == is_noticed


def test_a_weaker_model_with_a_plain_name_stays_in_the_report():
    results = informe.evaluate(generated(2000, modelo=1.5, otro=0.6)).results
    assert [model.name for model in results.models] == ["modelo", "otro"]
