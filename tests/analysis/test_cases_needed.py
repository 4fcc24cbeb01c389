import numpy as np
import pytest
from samples import generated, text
from scipy.stats import beta, binom
from statsmodels.stats.proportion import proportion_confint

import informe


def judged(rule, options=None, **matrices):
    """Judge a criterion on each group's tp, fp, fn and tn."""
    table = {
        "real": [1, 0, 1, 0] * len(matrices),
        "m": [1, 1, 0, 0] * len(matrices),
        "zona": [name for name in matrices for _ in range(4)],
        "n": [count for matrix in matrices.values() for count in matrix],
    }
    return informe.evaluate(table, models="m", count="n", groups="zona", criteria=rule, **(options or {}))


def chance_of_passing(cases, positives, sensitivity, bar):
    """Simulate samples of this size, and count those whose Wilson and exact lower ends reach the bar."""
    random = np.random.default_rng(0)
    trials = random.binomial(cases, positives, 4000)
    hits = random.binomial(trials, sensitivity)
    low = np.minimum(
        proportion_confint(hits, trials, method="wilson")[0], beta.ppf(0.04, hits, trials - hits + 1)
    )
    return np.mean((low >= bar) & (trials >= 30))


@pytest.mark.parametrize(("tp", "fn", "bar"), [(186, 14, 0.9), (40, 20, 0.6), (16, 4, 0.7), (19, 1, 0.5)])
def test_the_cases_needed_confirm_a_rate_about_four_times_in_five(tp, fn, bar):
    (found,) = judged(f"sensibilidad>={bar}", a=(tp, 30, fn, 270)).results.criteria
    assert found.state == "inconclusive"
    assert 0.7 < chance_of_passing(found.cases_needed, (tp + fn) / (tp + fn + 300), tp / (tp + fn), bar) < 0.9


def test_every_group_must_be_confirmed_at_once():
    report = judged("sensibilidad[zona]>=0,8", **dict.fromkeys("abcd", (85, 10, 15, 90)))
    needed = report.results.criteria[0].cases_needed
    assert 0.7 < chance_of_passing(needed, 1 / 8, 0.85, 0.8) ** 4 < 0.9
    assert "cuatro de cada cinco veces" in text(report, "#summary")


def test_a_ceiling_needs_as_many_cases_as_the_floor_that_mirrors_it():
    floor, ceiling = judged(["sensibilidad>=0,8", "fnr<=0,2"], a=(85, 10, 15, 90)).results.criteria
    assert floor.cases_needed == ceiling.cases_needed > 200


@pytest.mark.parametrize("bar", ["0,5", "0,85", "0,87", "0,99"])
def test_no_number_is_given_for_a_settled_criterion_or_an_estimate_that_does_not_pass(bar):
    assert judged(f"sensibilidad>={bar}", a=(85, 10, 15, 90)).results.criteria[0].cases_needed is None


def test_no_number_is_drawn_from_a_group_under_the_floor():
    matrices = {"a": (85, 10, 15, 90), "b": (2, 0, 0, 1)}
    assert judged("sensibilidad[zona]>=0,8", **matrices).results.criteria[0].cases_needed is None
    lifted = judged("sensibilidad[zona]>=0,8", {"min_cell": 1}, **matrices).results.criteria[0].cases_needed
    assert binom.sf(29, lifted, 2 / 203) > 0.7


def test_a_picked_threshold_needs_new_cases():
    options = {"models": "m", "cost_fp": 1, "cost_fn": 1}
    seen = informe.evaluate(generated(), **options).results.models[0].indicators["accuracy"].value
    (found,) = informe.evaluate(
        generated(), criteria=f"exactitud>={seen - 0.02:.2f}", **options
    ).results.criteria
    assert "casos nuevos, con la regla ya fijada" in found.reason


def test_more_cases_cannot_narrow_the_earlier_reports_auc(tmp_path):
    informe.evaluate(generated(2000), models="m").save(tmp_path / "a.json")
    options = {"models": "m", "previous_report": tmp_path / "a.json"}
    change = informe.evaluate(generated(seed=1), **options).results.models[0].drift.auc_change.value
    rules = [f"auc_change>={change - gap:.4f}" for gap in (0.01, 0.035)]
    hopeless, within_reach = informe.evaluate(generated(seed=1), criteria=rules, **options).results.criteria
    assert (hopeless.state, hopeless.cases_needed) == ("inconclusive", None)
    assert within_reach.cases_needed > 400


def test_a_model_with_gaps_needs_the_cases_that_confirm_its_worst_case():
    def needed(gaps):
        table = {"real": [1, 0, 1, 0, 1], "m": [1, 1, 0, 0, None], "n": [85, 10, 15, 90, gaps]}
        report = informe.evaluate(table, models="m", count="n", criteria="sensibilidad>=0,8")
        return report.results.criteria[0].cases_needed

    assert 0.7 < chance_of_passing(needed(3), 103 / 200, 85 / 103, 0.8) < 0.9
    assert needed(8) is None  # 85 of 108 is under the bar
