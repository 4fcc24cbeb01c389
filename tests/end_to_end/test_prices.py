"""The cost of running a model, and one cost for any error."""

import numpy as np
import pandas as pd
import pytest

from informe import evaluate
from informe.cli import main
from informe.errors import InputError

USE = {"caro": 0.3, "barato": 0.02}
COSTS = {"truth": "real", "models": list(USE), "cost_fp": 1, "cost_fn": 3}


def two_classes(seed=0, size=600):
    rng = np.random.default_rng(seed)
    real = (rng.random(size) < 0.35).astype(int)
    scores = {
        name: (1 / (1 + np.exp(gap / 2 - gap * real - rng.normal(size=size)))).round(2)
        for name, gap in (("caro", 2.4), ("barato", 1.5))
    }
    others = {"zona": rng.choice(["norte", "sur"], size), "importe": rng.integers(1, 9, size)}
    return pd.DataFrame({"real": real, **scores, **others})


def three_classes(size=300):
    rng = np.random.default_rng(1)
    real = rng.choice(list("abc"), size)
    answers = {
        name: np.where(rng.random(size) < skill, real, rng.choice(list("abc"), size))
        for name, skill in (("caro", 0.85), ("barato", 0.7))
    }
    return pd.DataFrame({"real": real, **answers})


def least_costs(frame, miss, share=None, uses=USE):
    """Try every threshold of each model. The key None is the cheaper trivial rule."""
    positive = frame.real.to_numpy() == 1
    share = share or positive.mean()
    costs = {None: min(share * miss, 1 - share)}
    for name, use in uses.items():
        flagged = frame[name].to_numpy() >= np.unique(frame[name])[:, None]
        misses, alarms = (~flagged[:, positive]).mean(axis=1), flagged[:, ~positive].mean(axis=1)
        costs[name] = use + (share * miss * misses + (1 - share) * alarms).min()
    return costs


def bounds(estimate):
    return np.array([estimate.value, estimate.low, estimate.high])


def test_a_better_model_loses_if_it_is_not_worth_its_price():
    frame = two_classes()
    assert evaluate(frame, **COSTS).results.recommendation.model == "caro"
    report = evaluate(frame, **COSTS, cost_use=USE)
    advice, expected = report.results.recommendation, least_costs(frame, 3)
    assert advice.model == min(expected, key=expected.get) == "barato"
    assert {each.name: each.cost_per_case for each in report.results.models} == pytest.approx(
        {name: expected[name] for name in USE}
    )
    assert sum(line.total * line.weight for line in advice.bill) / len(frame) == pytest.approx(
        expected["barato"]
    )


@pytest.mark.parametrize("share", [None, 0.2])
def test_each_band_of_cost_ratios_goes_to_the_cheapest_with_its_use(share):
    frame, uses = two_classes(), {"caro": 0.12, "barato": 0.02}
    bands = evaluate(frame, **COSTS, cost_use=uses, prevalence=share).results.by_cost_ratio
    assert len(bands) > 2
    for band in bands:
        for ratio in (band.low * 1.001 + 1e-6, (band.high or 1e6) * 0.999):
            costs = least_costs(frame, ratio, share, uses)
            assert band.model == min(costs, key=costs.get)


@pytest.mark.parametrize(
    "options",
    [{}, {"cost_review": 0.4}, {"cost_fn": "importe", "rule": "por-caso"}, {"weight": "importe"}],
    ids=["threshold", "review", "by_amount", "weights"],
)
@pytest.mark.slow
def test_the_use_shifts_every_cost_and_the_saving_but_no_width(options):
    options = COSTS | {"models": "caro", "groups": "zona", "criteria": "coste<=9"} | options
    free, paid = (evaluate(two_classes(), **options, cost_use=use).results for use in (0, "0,05"))

    def costs(results):
        model = results.models[0]
        estimates = [results.recommendation.expected_cost_per_case, model.cost, results.criteria[0].estimate]
        return np.array([bounds(each) for each in (*estimates, *(g.cost_per_case for g in model.groups))])

    assert costs(paid) == pytest.approx(costs(free) + 0.05)
    before, after = free.recommendation, paid.recommendation
    assert bounds(after.saving_per_case) == pytest.approx(bounds(before.saving_per_case) - 0.05)
    assert after.baseline.cost_per_case == before.baseline.cost_per_case


def test_the_worst_case_of_a_model_with_gaps_pays_for_its_use():
    frame, options = two_classes(), COSTS | {"models": "caro"}
    frame.loc[:9, "caro"] = None
    free, paid = (evaluate(frame, **options, cost_use=use).results.recommendation for use in (0, 0.05))
    assert bounds(paid.worst_case_saving) == pytest.approx(bounds(free.worst_case_saving) - 0.05)


def test_an_inverse_pays_for_its_model_and_a_trivial_rule_pays_nothing():
    frame = two_classes()
    backwards, options = frame.assign(barato=1 - frame.barato), COSTS | {"models": "barato"}
    advice = evaluate(backwards, **options, cost_use=USE["barato"]).results.recommendation
    assert advice.inverted
    assert advice.cost_per_case == pytest.approx(least_costs(frame, 3)["barato"])
    advice = evaluate(frame, **options, cost_use=5).results.recommendation
    assert advice.model is None
    assert (
        advice.cost_per_case
        == advice.expected_cost_per_case.value
        == pytest.approx(least_costs(frame, 3)[None])
    )


def test_a_rule_in_use_that_flags_nobody_still_pays_for_its_model():
    frame = two_classes().assign(caro=lambda rows: rows.caro / 2)
    options = COSTS | {"models": "caro", "threshold": 0.9, "cost_use": 0.1}
    advice = evaluate(frame, **options).results.recommendation
    assert advice.baseline.cost_per_case == pytest.approx(3 * frame.real.mean() + 0.1)
    assert advice.baseline_cost_per_case.value == pytest.approx(advice.baseline.cost_per_case)


def test_many_classes_pay_for_their_errors_and_their_use():
    frame = three_classes()
    results = evaluate(frame, truth="real", models=list(USE), cost_error=2, cost_use=USE).results
    expected = {name: 2 * (frame[name] != frame.real).mean() + use for name, use in USE.items()}
    assert {each.name: each.cost.value for each in results.models} == pytest.approx(expected)
    assert results.recommendation.cost_per_case == pytest.approx(min(expected.values()))


def test_an_applied_rule_charges_each_row_for_its_error_and_its_use(tmp_path):
    frame, (data, report, decided) = (
        three_classes(),
        (tmp_path / name for name in ("a.csv", "a.json", "b.csv")),
    )
    frame.to_csv(data, index=False)
    options = ["--real", "real", "--modelo", "caro", "--coste-error", "4", "--coste-uso", "0,1"]
    assert main(["generar", str(data), *options, "-o", str(report)]) == 0
    assert main(["aplicar", str(report), str(data), "-o", str(decided)]) == 0
    assert pd.read_csv(decided).coste.tolist() == pytest.approx(
        (4 * (frame.caro != frame.real) + 0.1).tolist()
    )


def test_one_cost_for_any_error_is_the_same_as_the_pair_or_the_matrix():
    options = {"truth": "real", "models": list(USE)}
    short, long = (
        evaluate(two_classes(), **options, **costs).results
        for costs in ({"cost_error": 4}, {"cost_fp": 4, "cost_fn": 4})
    )
    assert short.report_id == long.report_id
    frame = three_classes()
    frame.loc[:4, "caro"] = None
    matrix = {real: {answer: 4 * (answer != real) for answer in "abc"} for real in "abc"}
    short, long = (
        evaluate(frame, **options, **costs).results for costs in ({"cost_error": 4}, {"cost_matrix": matrix})
    )
    assert (short.models, short.recommendation) == (long.models, long.recommendation)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"cost_error": 1, "cost_fn": 3}, "error_cost_with_other_costs"),
        ({"cost_error": 1, "cost_matrix": "costes.csv"}, "error_cost_with_other_costs"),
        ({"cost_error": 0}, "invalid_option"),
        ({"cost_use": 1}, "use_needs_error_costs"),
        ({"cost_error": 1, "cost_use": "caro=-1"}, "invalid_option"),
        ({"cost_error": 1, "cost_use": ["caro=1", "caro=2"]}, "invalid_option"),
        ({"cost_error": 1, "cost_use": ["caro=1", "CARO=2"]}, "use_cost_given_twice"),
        ({"cost_error": 1, "cost_use": "carro=1"}, "use_cost_of_no_model"),
    ],
)
def test_prices_that_make_no_sense_are_refused_by_name(options, code):
    with pytest.raises(InputError, match=r"cost_(error|use)") as refusal:
        evaluate(two_classes(), truth="real", models=list(USE), **options)
    assert refusal.value.code == code
