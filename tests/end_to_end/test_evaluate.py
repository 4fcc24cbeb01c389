import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import report_of
from samples import DATA, SAMPLES, codes, figures, from_matrix, generated
from sklearn.metrics import roc_auc_score
from strategies import confusions, rows

import informe
from informe.metrics.confusion import Confusion, natural_frequencies


def test_the_public_api_is_five_names():
    assert dir(informe) == ["InputError", "Report", "evaluate", "load", "verify"]
    assert issubclass(informe.InputError, ValueError)


def test_the_cancer_sample_agrees_with_scikit_learn():
    frame = pd.read_csv(DATA / "cancer_de_mama.csv")
    for model in report_of("cancer").results.models:
        assert model.auc.value == pytest.approx(roc_auc_score(frame.diagnostico, frame[model.name]))
        flagged = frame.diagnostico[frame[model.name] >= model.threshold]
        assert (model.confusion.tp, model.confusion.fp) == tuple(
            flagged.value_counts()[["maligno", "benigno"]]
        )


def test_the_iris_matrix_has_real_classes_in_rows():
    (model,) = report_of("iris").results.models
    assert [list(row.values()) for row in model.matrix.values()] == [[50, 0, 0], [0, 49, 1], [0, 5, 45]]
    assert model.indicators["accuracy"].value == 0.96


def test_at_equal_costs_the_inverse_of_c_wins():
    results = report_of("three").results
    chosen = results.recommendation
    assert (chosen.model, chosen.inverted, chosen.confusion) == ("C", True, Confusion(76, 12, 24, 88))
    assert chosen.cost_per_case == pytest.approx(36 / 200)
    assert [model.possibly_optimal for model in results.models] == [False, False, True]
    assert [(band.action, band.high) for band in results.by_cost_ratio] == [
        ("flag_none", pytest.approx(12 / 76)),
        ("model", pytest.approx(88 / 24)),
        ("flag_all", None),
    ]


def test_a_model_no_more_accurate_than_the_commonest_answer_is_noticed():
    assert "accuracy_trap" in codes(from_matrix(tp=0, fp=0, fn=5, tn=4995))
    assert "accuracy_trap" not in codes(from_matrix(tp=1, fp=0, fn=4, tn=4995))


@pytest.mark.slow
def test_a_frame_a_dict_and_a_file_give_the_same_figures():
    frame, options = pd.read_csv(DATA / "fraude_sintetico.csv"), SAMPLES["fraud"][1]
    expected = figures(report_of("fraud"))
    assert figures(informe.evaluate(frame, **options)) == expected
    assert figures(informe.evaluate({name: frame[name].to_numpy() for name in frame}, **options)) == expected


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_row_order_changes_no_result(name):
    file_name, options = SAMPLES[name]
    shuffled = pd.read_csv(DATA / file_name).sample(frac=1, random_state=0)
    assert figures(informe.evaluate(shuffled, **options)) == figures(report_of(name))


@settings(max_examples=30)
@given(rows(), st.booleans())
@pytest.mark.slow
def test_typing_the_chosen_threshold_back_gives_the_same_matrix(data, lower):
    table = {"real": data.positive, "m": data.scores + 100, "n": data.counts}
    options = {"models": "m", "count": "n", "lower_is_positive": ["m"] * lower}
    (chosen,) = informe.evaluate(table, cost_fp=1, cost_fn=2, **options).results.models
    if chosen.threshold is None:
        assert chosen.confusion.flagged == 0
    else:
        flagged = table["m"] <= chosen.threshold if lower else table["m"] >= chosen.threshold
        assert chosen.confusion == data.confusion(flagged)
        again = informe.evaluate(table, threshold=chosen.threshold, **options)
        assert again.results.models[0].confusion == chosen.confusion


def test_a_backwards_score_keeps_its_figures_and_competes_inverted():
    data = generated(m=-2)
    results = informe.evaluate(data, cost_fp=1, cost_fn=3).results
    chosen = results.recommendation
    assert results.models[0].auc.value == pytest.approx(roc_auc_score(data["real"], data["m"]))
    assert "lower_is_positive=['m']" in results.notices_with_code("below_chance")[0].text
    assert chosen.inverted
    assert chosen.confusion.tp == np.sum(data["real"][data["m"] <= chosen.threshold])
    declared = informe.evaluate(data, cost_fp=1, cost_fn=3, lower_is_positive="m").results.recommendation
    assert (declared.inverted, declared.threshold) == (False, chosen.threshold)


@pytest.mark.parametrize(
    ("scale", "options", "source"),
    [(1, {}, "half"), (100, {}, "youden"), (1, {"cost_fp": 1, "cost_fn": 4}, "cost")],
)
@pytest.mark.slow
def test_the_users_threshold_comes_before_any_other(scale, options, source):
    data = generated()
    data["m"] = data["m"] * scale
    assert informe.evaluate(data, **options).results.models[0].threshold_source == source
    assert informe.evaluate(data, threshold=0.3, **options).results.models[0].threshold_source == "user"


def test_results_stay_small_and_exact_at_any_size():
    random = np.random.default_rng(0)
    real = random.random(100_000) < 0.2
    scores = random.normal(real)
    curve = informe.evaluate({"real": real, "m": scores}).results.models[0].curve
    assert len(curve.tp) < 500
    assert [np.sum(real & (scores >= t)) for t in curve.thresholds[1::20]] == list(curve.tp[1::20])


@given(confusions(), st.sampled_from([1, 7, 10_000]))
def test_natural_frequencies_add_up_and_hide_no_error(m, rarity):
    m = Confusion(m.tp, m.fp, m.fn, m.tn * rarity)
    found = natural_frequencies(m)
    assert str(found.n).rstrip("0") == "1"
    assert min(found.positives, found.negatives) >= 10
    assert [cell > 0 for cell in vars(found).values()] == [cell > 0 for cell in vars(m).values()]
    assert found.positives == pytest.approx(found.n * m.positives / m.n, abs=0.5)


@pytest.mark.parametrize("name", SAMPLES)
def test_stored_results_are_read_back_whole_and_name_no_folder(name, tmp_path):
    report = report_of(name)
    report.save(tmp_path / "r.json")
    assert informe.load(tmp_path / "r.json").results == report.results
    assert str(DATA) not in report.to_json()


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_stored_results_give_the_same_page_without_the_data(name, tmp_path):
    report_of(name).save(tmp_path / "r.json")
    assert informe.load(tmp_path / "r.json").to_html() == report_of(name).to_html()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("real,m\n1,1", "no contiene los resultados"),
        ("[1]", "no contiene los resultados"),
        (json.dumps({"schema_version": 99}), "más reciente"),
        (json.dumps({"schema_version": 1}), "dañados"),
    ],
)
def test_a_file_that_holds_no_results_is_refused(content, cause, tmp_path):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(informe.InputError, match=cause):
        informe.load(tmp_path / "r.json")
