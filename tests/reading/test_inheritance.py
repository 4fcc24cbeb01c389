"""An audit reads its data as the earlier report did."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from informe import InputError, evaluate, load
from informe.cli.commands import main
from informe.options import Trait, keywords_with
from informe.report.gravest import gravest_finding
from informe.settings.settings_file import read_config
from informe.signoff.recomputation import recompute
from informe.wording.terms import terms

STORED = Path(__file__).parents[1] / "stored"
BASE = {"truth": "real", "models": "p"}


def month(seed, n=200):
    rng = np.random.default_rng(seed)
    real = rng.integers(0, 2, n)
    p, q = (1 / (1 + np.exp(1 - 2 * real - rng.normal(size=n))) for _ in range(2))
    columns = {"peso": rng.integers(1, 9, n), "cliente": rng.integers(0, 150, n)}
    return pd.DataFrame({"real": real, "p": p, "q": q, "zona": rng.choice(["a", "b"], n)} | columns)


@pytest.fixture
def saved(tmp_path):
    def save(data, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        evaluate(data, **options).save(path)
        return path

    return save


def verifies(results, data):
    return not recompute(results, results.model_dump(mode="json"), data, None).differences


def test_every_inherited_option_has_a_name():
    assert set(terms()["inherited"]) == set(keywords_with(Trait.INHERITED))


@pytest.mark.slow
def test_weights_pass_along_a_chain_and_are_verified(saved):
    first = saved(month(1), **BASE, weight="peso", subject="cliente")
    second, data = saved(month(2), **BASE, previous_report=first), month(3)
    report = evaluate(data, **BASE, previous_report=second)
    expected = roc_auc_score(data.real, data.p, sample_weight=data.peso)
    assert report.results.models[0].auc.value == pytest.approx(expected)
    assert "hereda los pesos y la agrupación por sujetos" in re.sub(r"\s+", " ", report.to_html())
    assert verifies(report.results, data)


@pytest.mark.parametrize(("keyword", "column"), [("weight", "peso"), ("subject", "cliente")])
@pytest.mark.slow
def test_a_missing_column_is_asked_for_and_each_answer_works(saved, keyword, column):
    options = BASE | {"previous_report": saved(month(1), **BASE, **{keyword: column})}
    data = month(2).rename(columns={column: column + "s"})
    with pytest.raises(InputError, match=column) as refusal:
        evaluate(data, **options)
    assert refusal.value.alternatives == [{keyword: column + "s"}, {keyword: ""}]
    renamed, without = (evaluate(data, **options | each).results for each in refusal.value.alternatives)
    assert (renamed.settings.dropped, without.settings.dropped) == ((), (keyword,))
    assert gravest_finding(without).code == "settings_dropped"
    assert verifies(without, data)


def test_weights_that_the_earlier_report_lacked_are_a_finding(saved):
    audit = evaluate(month(2), **BASE, weight="peso", previous_report=saved(month(1), **BASE))
    assert gravest_finding(audit.results).code == "design_added"


def test_what_names_a_model_or_a_column_that_is_gone_is_left_out(saved):
    first = saved(
        month(1).assign(n=2),
        truth="real",
        models=["p", "q"],
        kinds={"p": "puntuacion", "q": "puntuacion"},
        lower_is_positive="q",
        missing=["q=-1", "p=-1"],
        groups="zona",
        order={"zona": ["b", "a"]},
        count="n",
    )
    data = month(2).drop(columns="q")
    data.loc[0, "p"] = -1
    results = evaluate(data, **BASE, previous_report=first).results
    assert (results.models[0].kind, results.data.n) == ("score", 199)
    assert results.settings.inherited == ("kinds", "missing")
    assert verifies(results, data)


def test_an_inherited_kind_hides_no_other_model(saved):
    first = saved(month(1), truth="real", models=["q", "p"], kinds={"p": "puntuacion"})
    results = evaluate(month(2), previous_report=first).results
    assert [(each.name, each.kind) for each in results.models] == [("q", "probability"), ("p", "score")]
    assert verifies(results, month(2))


def test_stacked_models_keep_their_direction(saved):
    def stacked(seed):
        wide = month(seed).assign(q=lambda rows: -rows.q).reset_index(names="id")
        return wide.melt(["id", "real"], ["p", "q"], "modelo", "puntos")

    options = {"truth": "real", "model_column": "modelo", "id": "id"}
    first = saved(stacked(1), **options, lower_is_positive="q", kinds={"puntos": "puntuacion"})
    results = evaluate(stacked(2), **options, previous_report=first).results
    assert results.model("q").auc.value == pytest.approx(roc_auc_score(month(2).real, month(2).q))
    assert results.model("p").kind == "score"
    assert verifies(results, stacked(2))


def test_new_entries_join_the_inherited_ones_unless_those_are_dropped(saved):
    first = saved(month(1), **BASE, missing="real=x")
    for given, expected in (("y", {"y", "real=x"}), (["", "y"], {"y"})):
        data = month(2).rename(columns={"real": "Real"})
        settings = evaluate(data, **BASE, missing=given, previous_report=first).results.settings
        assert set(settings.missing) == expected


def test_another_name_is_asked_about_each_time(saved):
    first = saved(month(1), **BASE, names={"p": "Tarjetas"})
    unnamed = saved(month(2), **BASE, previous_report=first)
    options = BASE | {"names": {"p": "Hipotecas"}, "previous_report": unnamed}
    with pytest.raises(InputError, match="Tarjetas") as refusal:
        evaluate(month(3), **options)
    renamed = saved(month(3), **options | refusal.value.alternatives[0])
    with pytest.raises(InputError, match="Hipotecas"):
        evaluate(month(4), **BASE, names={"p": "Coches"}, previous_report=renamed)


def test_empty_values_drop_from_a_settings_file_and_from_flags(saved, tmp_path):
    first = saved(month(1), **BASE, weight="peso", exact_labels=True)
    month(2).to_csv(tmp_path / "b.csv", index=False)
    config, output = tmp_path / "informe.toml", tmp_path / "b.json"
    config.write_text(f'datos = "b.csv"\nmodelo = "p"\npeso = ""\ninforme_anterior = "{first.name}"')
    assert main(["generar", "--config", str(config), "--etiquetas-exactas", "", "-o", str(output)]) == 0
    settings = load(output).results.settings
    assert (settings.weight, settings.exact_labels) == (None, False)
    assert settings.dropped == ("exact_labels", "weight")


@pytest.mark.parametrize("schema", ["schema-1", "schema-2"])
@pytest.mark.slow
def test_stored_reports_hand_on_their_settings(schema):
    folder, inherited = STORED / schema, keywords_with(Trait.INHERITED)
    typed = read_config(folder / "informe.toml").keywords
    options = {key: value for key, value in typed.items() if key not in inherited}
    results = evaluate(folder / "casos.csv", **options | {"previous_report": folder / "informe.json"}).results
    assert set(results.settings.inherited) == typed.keys() & set(inherited)
    in_full = evaluate(folder / "casos.csv", **typed | {"previous_report": folder / "informe.json"}).results
    assert results.models == in_full.models


@pytest.mark.slow
def test_an_engine_inherits_counts_and_names_the_weights_that_it_cannot_use(saved, tmp_path):
    first = saved(month(1).assign(n=2), **BASE, count="n", weight="peso")
    month(2).assign(n=3).to_csv(path := tmp_path / "b.csv", index=False)
    options = BASE | {"engine": "duckdb", "previous_report": first}
    with pytest.raises(InputError, match="informe anterior") as refusal:
        evaluate(path, **options)
    assert evaluate(path, **options | refusal.value.alternatives[0]).results.data.n == 600
