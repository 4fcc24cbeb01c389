import numpy as np
import pytest
from samples import DATA, IRIS_COSTS, from_matrix, generated, refused, sample, text

import informe
from informe.cli import main
from informe.settings.criteria import Criterion, criterion


def judged(report):
    return [(each.state, each.basis) for each in report.results.criteria]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("auc>=0,75", Criterion("auc", "≥", 0.75)),
        (" AUC ≥ 75 % ", Criterion("auc", "≥", 0.75)),
        ("Tasa de falsos negativos <= 1%", Criterion("fnr", "≤", 0.01)),
        ("VPP>0.5", Criterion("ppv", ">", 0.5)),
        ("calibration.intercept=>-0,1", Criterion("intercept", "≥", -0.1)),
        ("pendiente de calibracion<1,2", Criterion("slope", "<", 1.2)),
        ("coste<=12,5 €", Criterion("cost_per_case", "≤", 12.5)),
        ("at_prevalence.ppv>=10%", Criterion("at_prevalence.ppv", "≥", 0.1)),
        ("LR-<0,2", Criterion("lr_negative", "<", 0.2)),
    ],
)
def test_a_criterion_is_read_as_typed(rule, expected):
    assert criterion(rule) == expected


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        ("auc", "entre comillas"),
        ("auc=0,8", "un signo"),
        ("0,8<pendiente<1,2", "un signo"),
        ("espesificidad>=0,8", "«especificidad»"),
        ("precisión>=0,8", "«exactitud» o «VPP»"),
        ("fpr<=5", "80%"),
        ("coste<1.200", "dos maneras"),
    ],
)
def test_a_doubtful_criterion_is_refused(rule, remedy):
    with refused(remedy):
        from_matrix(80, 10, 20, 90, criteria=rule)


def test_the_whole_interval_decides():
    # Wilson's interval of 80 in 100 runs from 0.7112 to 0.8666.
    rules = [f"sensibilidad{bar}" for bar in (">=0,71", ">=0,72", ">=0,86", ">=0,87", "<0,87", "<0,71")]
    states = [state for state, _ in judged(from_matrix(80, 10, 20, 90, criteria=rules))]
    assert states == ["met", "inconclusive", "inconclusive", "not_met", "met", "not_met"]


@pytest.mark.slow
def test_only_a_test_statistic_is_judged_by_its_value():
    report = informe.evaluate(
        generated(), models="m", criteria=["spiegelhalter_z<3", "ks>0,2", "partial_auc>0"]
    )
    assert judged(report) == [("met", "value"), ("met", "interval"), ("met", "interval")]
    assert "solo por su valor" in text(report, "#criteria")


def test_a_figure_that_just_reaches_its_bar_or_is_undefined_is_not_met():
    report = from_matrix(80, 10, 20, 90, criteria=["ks>=0,7", "brier<0,2", "psi<0,1", "coste<1"])
    assert judged(report) == [("inconclusive", "interval"), *[("inconclusive", "undefined")] * 3]


@pytest.mark.slow
def test_a_figure_that_lacks_its_interval_is_never_met():
    data = {"real": [1] + [0] * 99, "m": np.arange(100.0)[::-1]}
    assert judged(informe.evaluate(data, models="m", criteria="auc>0,5")) == [("inconclusive", "no_interval")]


@pytest.mark.parametrize("figure", ["auc", "gini", "kappa", "mcc", "average_precision", "ks", "f1"])
def test_a_perfect_sample_proves_a_good_model_and_not_a_perfect_one(figure):
    report = from_matrix(40, 0, 0, 40, criteria=[f"{figure}>=0,9999", f"{figure}>=0,5"])
    assert [state for state, _ in judged(report)] == ["inconclusive", "met"]


def test_with_a_prevalence_what_depends_on_it_is_judged_there():
    rules = ["vpp>=0,5", "f1>=0,6", "kappa>=0,6", "sensibilidad>=0,7"]
    assert from_matrix(800, 100, 200, 900, criteria=rules).results.verdict == "met"
    found = from_matrix(800, 100, 200, 900, criteria=rules, prevalence=0.05).results.criteria
    assert [(each.state, each.prevalence) for each in found] == [*[("not_met", 0.05)] * 3, ("met", None)]
    assert found[0].estimate.value == pytest.approx(0.04 / (0.04 + 0.095))
    assert "de positivos, la prevalencia indicada" in found[0].reason


@pytest.mark.parametrize(
    ("cells", "rule", "scarce"),
    [
        ((24, 30, 1, 2945), "exactitud>0,9", None),
        ((24, 30, 1, 2945), "especificidad>0,9", None),
        ((24, 30, 1, 2945), "vpp>0,2", None),
        ((24, 30, 1, 2945), "sensibilidad>0,5", "menos de 30 positivos reales"),
        ((24, 30, 1, 2945), "auc>0,6", "menos de 30 casos en una clase"),
        ((20, 0, 480, 500), "vpp>0,5", "se señalan menos de 30 casos"),
        ((10, 0, 0, 10), "exactitud>0,5", "hay menos de 30 casos."),
    ],
)
def test_few_cases_bear_only_on_the_figures_that_rest_on_them(cells, rule, scarce):
    (found,) = from_matrix(*cells, criteria=rule).results.criteria
    assert (found.state, found.doubts) == (("inconclusive", ("few_cases",)) if scarce else ("met", ()))
    assert (scarce or "Todo el intervalo") in found.reason


def test_at_a_prevalence_a_predictive_value_rests_on_both_classes():
    report = from_matrix(24, 30, 1, 2945, criteria="vpp>0,2", prevalence=0.1)
    assert judged(report) == [("inconclusive", "doubts")]


def test_a_rare_class_among_many_bears_on_the_means_over_classes():
    table = {"real": list("aabbc"), "m": list("abbac"), "n": [1400, 100, 1400, 75, 25]}
    rules = ["exactitud>0,8", "kappa>0,7", "balanced_accuracy>0,7", "f1_macro>0,7"]
    report = informe.evaluate(table, models="m", count="n", criteria=rules)
    assert judged(report) == [*[("met", "interval")] * 2, *[("inconclusive", "doubts")] * 2]


def test_the_cost_of_many_classes_is_judged_by_an_interval():
    report = sample("iris", cost_matrix=IRIS_COSTS)
    model = report.results.models[0]
    assert model.cost.low < model.cost.value == pytest.approx(model.cost_per_case)
    rule = f"coste<={model.cost_per_case + 0.01:.4f}"
    report = sample("iris", cost_matrix=IRIS_COSTS, models=model.name, criteria=rule)
    assert judged(report) == [("inconclusive", "interval")]


def test_a_cost_that_a_few_cases_carry_is_not_met():
    data = generated(2000)
    data["importe"] = np.random.default_rng(0).lognormal(0, 3, 2000)
    rules = ["coste<1000000", "auc>0,6"]
    report = informe.evaluate(data, models="m", threshold=0.5, cost_fp=1, cost_fn="importe", criteria=rules)
    found = [(each.state, each.doubts) for each in report.results.criteria]
    assert found == [("inconclusive", ("costs_concentrated",)), ("met", ())]


def test_the_recommended_rule_is_judged_apart_when_it_is_not_the_one_shown():
    options = {"models": "m", "cost_fp": 1, "cost_fn": 20, "criteria": ["especificidad>=0,9", "coste<2"]}
    results = informe.evaluate(generated(3000), threshold=0.7, **options).results
    specificity, cost = results.recommended_criteria
    matrix = results.recommendation.confusion
    assert (results.criteria[0].state, specificity.state) == ("met", "not_met")
    assert specificity.estimate.value == matrix.tn / matrix.negatives
    assert cost.estimate.value == pytest.approx((matrix.fp + 20 * matrix.fn) / 3000)
    assert cost.basis == "picked_threshold"
    assert informe.evaluate(generated(3000), **options).results.recommended_criteria == ()


def test_a_model_recommended_inverted_is_judged_inverted():
    results = from_matrix(100, 800, 900, 200, cost_fp=1, cost_fn=1, criteria=["auc>0,7", "coste<0,2"]).results
    assert results.verdict == "not_met"
    found = [(each.state, each.estimate.value) for each in results.recommended_criteria]
    assert found == [("met", pytest.approx(0.85)), ("met", pytest.approx(0.15))]


DOUBTS = {
    "few cases": (generated(60), {}),
    "training": (generated(), {"sample": "entrenamiento"}),
    "repeated ids": (generated() | {"id": [1, *range(1, 400)]}, {"id": "id"}),
    "dropped": (generated() | {"real": [None] * 90 + list(generated()["real"][90:])}, {}),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_nothing_is_met_under_a_doubt(doubt):
    data, options = DOUBTS[doubt]
    report = informe.evaluate(data, models="m", criteria=["auc>0,55", "auc<0,5"], **options)
    assert judged(report) == [("inconclusive", "doubts"), ("not_met", "interval")]
    assert "si bien" in report.results.criteria[1].reason


@pytest.mark.slow
def test_a_threshold_picked_on_these_data_passes_nothing_that_depends_on_it(tmp_path):
    options = {
        "models": "m",
        "criteria": ["auc>0,6", "sensibilidad>10%", "coste<5"],
        "cost_fp": 1,
        "cost_fn": 3,
    }
    picked = informe.evaluate(generated(), **options)
    expected = [("met", "interval"), *[("inconclusive", "picked_threshold")] * 2]
    assert judged(picked) == expected
    assert informe.evaluate(generated(), threshold=0.3, **options).results.verdict == "met"

    picked.save(tmp_path / "antes.json")
    options["previous_report"] = tmp_path / "antes.json"
    again = informe.evaluate(generated(), **options)  # not by way of an audit either
    assert judged(again) == [("inconclusive", "doubts")] * 3
    assert informe.evaluate(generated(seed=1), **options).results.verdict == "met"


def test_a_criterion_needs_the_model_named():
    with refused("--modelo bosque --modelo logistica"):
        sample("fraud", criteria="auc>0,5")


@pytest.mark.parametrize(
    ("bar", "status", "words"),
    [("0,8", 0, "«logistica» cumple el"), ("0,89", 4, "No se puede afirmar"), ("0,92", 3, "incumple el")],
)
@pytest.mark.slow
def test_the_first_models_verdict_sets_the_exit_status_and_stands_on_page_one(bar, status, words, tmp_path):
    line = f"--real fraude --modelo logistica --modelo bosque --criterio auc>={bar} -o {tmp_path}/i.json"
    assert main(["generar", str(DATA / "fraude_sintetico.csv"), *line.split()]) == status
    assert words in text(informe.load(tmp_path / "i.json", summary_only=True), "#summary")
