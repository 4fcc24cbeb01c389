import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from samples import DATA, IRIS_COSTS, from_matrix, generated, refused, sample, text

import informe

COSTS = {"cost_fp": 1, "cost_fn": 3}
FRAUD = pd.read_csv(DATA / "fraude_sintetico.csv")


def advice(data=None, **options):
    return informe.evaluate(
        generated(1000) if data is None else data, **(COSTS | options)
    ).results.recommendation


@pytest.mark.slow
def test_a_good_model_clearly_saves_and_costs_more_on_new_cases_on_average():
    found = [advice(generated(1000, seed)) for seed in range(12)]
    assert {(each.action, each.evidence) for each in found} == {("model", "clear")}
    assert np.mean([each.expected_cost_per_case.value / each.cost_per_case for each in found]) > 1.01
    one = found[0]
    assert one.saving_per_case.value == pytest.approx(
        one.baseline.cost_per_case - one.expected_cost_per_case.value
    )


@pytest.mark.slow
def test_noise_is_never_clear_and_often_loses_to_a_trivial_rule():
    found = [advice(generated(300, seed, 0.25, a=0, b=0, c=0, d=0, e=0)) for seed in range(12)]
    assert {each.evidence for each in found} == {"inconclusive"}
    beaten = [each for each in found if each.challenger]
    assert beaten
    for each in beaten:
        assert each.action in ("flag_none", "flag_all")
        assert each.challenger.expected_cost_per_case.value >= each.cost_per_case - 1e-12


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (generated(80, m=4), {}),
        (generated(1000), {"sample": "entrenamiento"}),
        (generated(1000) | {"id": np.arange(1000) // 2}, {"id": "id"}),
        (generated(1000) | {"otro": np.where(np.arange(1000) < 210, np.nan, 0.5)}, {}),
    ],
)
@pytest.mark.slow
def test_under_any_doubt_nothing_is_clear_and_page_one_says_so(data, options):
    report = informe.evaluate(data, **COSTS, **options)
    assert report.results.recommendation.saving_per_case.low > 0
    assert report.results.recommendation.evidence == "inconclusive"
    assert "provisional" in text(report, "#summary")


def test_a_rule_in_use_is_kept_unless_a_change_clearly_saves():
    near, far = advice(threshold=0.3), advice(threshold=0.9)
    assert (near.action, near.threshold, near.saving_per_case.value) == ("keep", 0.3, 0)
    assert near.challenger.saving_per_case.low < 0
    assert (far.action, far.evidence, far.baseline.threshold) == ("model", "clear", 0.9)
    assert advice(threshold=0.9, sample="entrenamiento").action == "keep"


def test_a_rule_in_use_that_breaks_a_limit_is_not_kept():
    found = advice(threshold=0.25, capacity=0.1)
    assert (found.action, found.evidence) == ("model", "inconclusive")
    assert found.confusion.flagged <= 100


def test_only_models_that_may_be_as_cheap_are_tied():
    data = generated(1000, good=2, poor=0.3)
    found = advice(data | {"twin": data["good"] / 2})
    assert (found.model, found.tied_with) == ("good", ("twin",))


def test_a_miss_can_cost_its_own_amount():
    found = sample("fraud", cost_fn="importe", models="bosque").results.recommendation
    fraud = FRAUD.fraude == 1
    costs = [
        FRAUD.importe[fraud & (FRAUD.bosque < t)].sum() + 5 * (~fraud & (FRAUD.bosque >= t)).sum()
        for t in FRAUD.bosque[fraud]
    ]
    assert found.cost_per_case == pytest.approx(min(costs) / len(FRAUD))
    assert found.holds_for_cost_ratio is None


@pytest.mark.parametrize(
    "options", [{}, {"cost_tp": -40, "cost_tn": 0.25}, {"prevalence": 0.004}, {"cost_fn": "importe"}]
)
@pytest.mark.slow
def test_the_sum_on_the_page_gives_the_cost_seen(options):
    report = sample("fraud", **options)
    written = text(report, ".sum").replace("−", "-").replace(",", ".")
    formula, result = re.search(
        r"(\(.*\) / \d+).*?= (-?[\d.]+)", re.sub(r"(?<=\d) (?=\d{3})", "", written)
    ).groups()
    terms = re.sub(r"€ de \d+|[^\d.()+×/-]", "", formula).replace("×", "*")
    assert eval(terms) == pytest.approx(report.results.recommendation.cost_per_case, rel=1e-5)
    assert float(result) == pytest.approx(eval(terms), rel=5e-3)


def test_a_prevalence_moves_predictive_values_and_bands_but_not_the_matrix():
    results = from_matrix(80, 10, 20, 90, prevalence="1%", cost_fp=1, cost_fn=50).results
    (model,) = results.models
    assert model.indicators["ppv"].value == pytest.approx(80 / 90)
    assert model.at_prevalence["ppv"].value == pytest.approx(0.008 / (0.008 + 0.099))
    assert model.at_prevalence["npv"].value == pytest.approx(0.891 / (0.891 + 0.002))
    holds = results.recommendation.holds_for_cost_ratio
    assert (holds.low, holds.high) == pytest.approx((0.099 / 0.008, 0.891 / 0.002))
    assert vars(results.recommendation.frequencies) == {"tp": 8, "fp": 99, "fn": 2, "tn": 891}
    assert from_matrix(80, 0, 20, 90, prevalence=0.01).results.models[0].at_prevalence["ppv"].value == 1


@pytest.mark.slow
def test_a_limit_has_a_price_and_a_held_out_figure():
    free, limited = sample("fraud").results, sample("fraud", capacity="2%").results
    (item,) = limited.limits.items
    assert item.seen == limited.recommendation.confusion.flagged / 8000 <= 0.02
    assert item.on_new_cases.low < 0.02 < item.on_new_cases.high
    assert item.cost_per_case == pytest.approx(
        limited.recommendation.cost_per_case - free.recommendation.cost_per_case
    )


def test_a_limit_needs_no_costs():
    frame, results = (
        pd.read_csv(DATA / "tension_sintetica.csv"),
        sample("pressure", min_sensitivity=0.9).results,
    )
    ill = frame.sistolica[frame.hipertension == "sí"]
    assert results.models[0].threshold == max(t for t in ill if (ill >= t).mean() >= 0.9)
    assert (results.models[0].threshold_source, results.recommendation) == ("limit", None)


@pytest.mark.parametrize("costs", [COSTS, {}])
@pytest.mark.slow
def test_limits_that_no_rule_meets_are_reported_with_the_nearest(costs):
    report = informe.evaluate(generated(), capacity=0.05, min_sensitivity=0.95, **costs)
    assert report.results.limits.state == "infeasible"
    assert not costs or report.results.recommendation.action == "infeasible"
    assert "Ninguna regla cumple los límites" in text(report, "#summary")


@pytest.mark.slow
def test_with_no_currency_costs_are_points():
    assert "no son dinero. Una falsa alarma cuesta 1 y un positivo no detectado, 20" in text(
        sample("cancer"), "#summary"
    )


def test_net_benefit_follows_its_definition():
    curve = sample("fraud").results.decision_curve
    t = curve.along[30]
    flagged = FRAUD.fraude[FRAUD.bosque >= t]
    assert curve.by_model["bosque"][30] == pytest.approx(
        (flagged.sum() - (1 - flagged).sum() * t / (1 - t)) / 8000
    )


def test_a_cost_matrix_is_matched_by_label_from_a_file_a_frame_or_a_dict(tmp_path):
    frame = pd.DataFrame(IRIS_COSTS).T
    frame.rename(columns=str.upper).to_csv(tmp_path / "costes.csv", sep=";")
    for matrix in (IRIS_COSTS, frame, tmp_path / "costes.csv"):
        found = sample("iris", cost_matrix=matrix).results.recommendation
        assert found.cost_per_case == pytest.approx((1 * 2 + 5 * 8) / 150)
        assert (found.baseline.predicted_class, found.baseline.cost_per_case) == ("virginica", 1)
        assert (found.action, found.evidence) == ("model", "clear")


def test_probabilities_are_judged_on_the_class_of_least_expected_cost():
    data = {
        "real": ["setosa", "versicolor", "virginica"],
        "setosa": [1, 0, 0],
        "versicolor": [0, 0.9, 0.7],
        "virginica": [0, 0.1, 0.3],
    }
    evaluate = partial(informe.evaluate, data, probabilities="{clase}")
    assert evaluate().results.models[0].indicators["accuracy"].value == 2 / 3
    assert evaluate(cost_matrix=IRIS_COSTS).results.models[0].cost_per_case == 0


def test_for_two_classes_a_cost_matrix_is_the_four_costs():
    matrix = {"0": {"0": 0, "1": 1}, "1": {"0": 3, "1": -2}}
    assert informe.evaluate(generated(1000), cost_matrix=matrix).results.recommendation == advice(cost_tp=-2)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("fraud", {"cost_tn": 6}, "más barato que acertar"),
        ("fraud", {"cost_fp": 0, "cost_fn": 0}, "da igual"),
        ("fraud", {"cost_fn": "importe", "cost_tp": 50}, r"«importe», fila \d+.*menos que acertar"),
        ("fraud", {"cost_fn": "inporte"}, "¿Quería decir «importe»"),
        ("fraud", {"prevalence": 2}, "--prevalencia.*5%"),
        ("fraud", {"volume": "12.000"}, "--volumen.*12000"),
        ("iris", {"cost_matrix": {"setosa": IRIS_COSTS["setosa"]}}, "falta la fila de «versicolor»"),
        (
            "iris",
            {"cost_matrix": IRIS_COSTS | {"setosa": {"setosa": 2, "versicolor": 1, "virginica": 3}}},
            "menos",
        ),
        ("iris", {"capacity": 0.1}, "--capacidad es para dos clases"),
    ],
)
def test_costs_that_cannot_decide_are_refused(name, options, cause):
    with refused(cause):
        sample(name, **options)


@pytest.mark.parametrize("options", [{}, {"capacity": 0.1}, {"threshold": 0.5}])
def test_the_forecast_costs_what_is_expected(options):
    results = informe.evaluate(generated(400), **COSTS, **options).results
    found, matrix = results.recommendation, results.recommendation.forecast
    assert (matrix.positives, matrix.n) == pytest.approx((found.confusion.positives, 400))
    assert (matrix.fp + 3 * matrix.fn) / 400 == pytest.approx(found.expected_cost_per_case.value)
    assert found.baseline_cost_per_case.value == pytest.approx(found.baseline.cost_per_case)
    assert results.limits is None or results.limits.forecast == matrix
