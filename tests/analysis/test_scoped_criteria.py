import numpy as np
import pytest
from samples import class_probabilities, generated, refused, text
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

import informe
from informe.settings.criteria import Criterion, criterion


def zones(*criteria, options=None, **matrices):
    """Each group's tp, fp, fn and tn."""
    table = {
        "real": [1, 0, 1, 0] * len(matrices),
        "m": [1, 1, 0, 0] * len(matrices),
        "zona": [name for name in matrices for _ in range(4)],
        "n": [count for matrix in matrices.values() for count in matrix],
    }
    return informe.evaluate(table, models="m", count="n", groups="zona", criteria=criteria, **(options or {}))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("sensibilidad[>50K] >= 90%", Criterion("sensitivity", "≥", 0.9, ">50K")),
        ("Razón de no_senalados [zona]<=1,25", Criterion("cleared", "≤", 1.25, "zona", "ratio")),
        ("razón de falsas alarmas<0,1", Criterion("fpr", "<", 0.1)),
        ("mejora_de_exactitud>=-0,01", Criterion("accuracy", "≥", -0.01, None, "improvement")),
    ],
)
def test_brackets_and_prefixes_are_read_as_typed(rule, expected):
    assert criterion(rule) == expected


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        ("fpr[sona]<=0,2", "¿Quería decir «zona»"),
        ("razon_de_fpr<=1,2", "entre corchetes"),
        ("razon_de_fpr[1]<=1,2", "compara grupos"),
        ("razon_de_auc[zona]>=0,9", "para tasas"),
        ("psi[zona]<0,1", "la columna de --particion"),
        ("brier[zona]<0,1", "Quite los corchetes"),
        ("o/e[1]<2", "no se juzga por clases"),
        ("grados_subestimados<=0", "--grado"),
        ("mejora_de_auc[zona]>=0", "sin corchetes"),
        ("mejora_de_auc>=0", "otro --modelo"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_a_remedy(rule, remedy):
    with refused(remedy):
        zones(rule, a=(50, 10, 10, 90))


def test_a_name_that_is_a_class_and_a_column_is_refused():
    table = {"real": ["x", "y"] * 2, "m": ["x", "y"] * 2, "x": list("aabb")}
    with refused("a la vez"):
        informe.evaluate(table, models="m", positive="x", groups="x", criteria="fpr[x]<0,1")


@pytest.mark.slow
def test_the_whole_passes_while_a_group_fails_and_page_one_names_it_as_text():
    rules = ("fpr<=0,2", "fpr[zona]<=0,2", "razon_de_fpr[zona]<=1,25", "señalados[zona]<=0,9")
    report = zones(*rules, **{"a": (500, 50, 50, 950), "<b>": (50, 45, 5, 55), "c": (40, 0, 5, 0)})
    whole, each, ratio, flagged = report.results.criteria
    assert [one.state for one in (whole, each, ratio)] == ["met", "not_met", "not_met"]
    assert (each.estimate.value, ratio.estimate.value) == pytest.approx((0.45, 9))
    assert (flagged.estimate.value, flagged.groups.unsettled) == (pytest.approx(40 / 45), ("c",))
    ruling = text(report, ".ruling")
    assert "en «<b>» (intervalo prudente" in ruling.replace("( ", "(")
    assert "Lo incumple «<b>». Queda fuera «c»" in ruling


def test_failures_follow_holms_steps():
    assert 0.04 / 3 < binom.sf(28, 100, 0.2) < 0.04
    for others, failing in (({}, ("a", "b")), ({"c": 10, "d": 10}, ("a",))):
        counts = {"a": 45, "b": 29} | others
        report = zones("fpr[zona]<=0,2", **{name: (40, k, 5, 100 - k) for name, k in counts.items()})
        assert report.results.criteria[0].groups.failing == failing


def test_a_small_group_withholds_a_pass_and_one_with_no_case_does_not():
    rules = ("fpr[zona]<=0,5", "sensibilidad[zona]>=0,5")
    left_out, small = zones(*rules, a=(90, 5, 10, 95), b=(9, 0, 0, 0)).results.criteria
    assert (left_out.state, left_out.groups.left_out) == ("met", ("b",))
    assert (small.state, small.groups.small) == ("inconclusive", ("b",))


def test_a_ratio_over_a_rate_of_zero_can_fail_though_it_has_no_value():
    report = zones(
        "razon_de_fpr[zona]<=2", options={"reference": "zona=a"}, a=(9, 0, 1, 300), b=(9, 150, 1, 250)
    )
    (found,) = report.results.criteria
    assert (found.state, found.estimate.value) == ("not_met", None)


def test_groups_and_classes_are_judged_at_the_given_prevalence():
    rules = ("vpp[zona]>=0,5", "vpp[0]>=0,5", "vpn>=0,5", "señalados<=0,5")
    report = zones(*rules, options={"prevalence": 0.1}, a=(90, 10, 10, 90), b=(60, 30, 40, 70))
    by_group, of_class, npv, flagged = (each.estimate for each in report.results.criteria)
    assert by_group.value == pytest.approx(0.1 * 60 / (0.1 * 60 + 0.9 * 30))
    assert (of_class.value, of_class.low) == pytest.approx((npv.value, npv.low))
    assert flagged.value == pytest.approx(0.1 * 0.75 + 0.9 * 0.2)


def test_one_class_of_many_is_judged_against_the_rest():
    table = class_probabilities(3, size=200)
    rules = ["sensibilidad[2]>=0,9", "exactitud[g]>=0,1"]
    found = informe.evaluate(table, models="pred", groups="g", criteria=rules).results.criteria
    right = table["pred"] == table["real"]
    expected = [right[table["real"] == 2].mean(), min(right[table["g"] == g].mean() for g in "ab")]
    assert [each.estimate.value for each in found] == pytest.approx(expected)
    assert [each.state for each in found] == ["not_met", "met"]


def test_an_improvement_is_over_the_best_other_model_and_follows_the_weights():
    table = generated(a=1.0, b=0.2, c=2.5) | {"w": np.tile([1, 3], 200)}
    rules = ["mejora_de_auc>=0", "mejora_de_exactitud>=0"]
    report = informe.evaluate(table, models=list("abc"), threshold=0.5, weight="w", criteria=rules)
    area, accuracy = report.results.criteria[:2]
    areas = [roc_auc_score(table["real"], table[name], sample_weight=table["w"]) for name in "ac"]
    hits = [np.average((table[name] >= 0.5) == table["real"], weights=table["w"]) for name in "ac"]
    assert (area.state, area.rival, area.estimate.value) == (
        "not_met",
        "c",
        pytest.approx(areas[0] - areas[1]),
    )
    assert accuracy.estimate.value == pytest.approx(hits[0] - hits[1])


def test_copies_of_a_subject_make_no_group_large_enough():
    table = {"real": [0, 1] * 100, "m": [0, 1] * 100, "zona": ["a"] * 160 + ["b"] * 40}
    table = {name: column * 3 for name, column in (table | {"s": list(range(200))}).items()}
    report = informe.evaluate(table, models="m", groups="zona", subject="s", criteria="fpr[zona]<=0,5")
    assert report.results.criteria[0].groups.small == ("b",)


def test_at_the_recommended_rule_a_reviewed_case_is_a_hit_in_its_group():
    table = generated(600) | {"zona": np.tile(["a", "b"], 300)}
    costs = {"cost_fp": 4, "cost_fn": 4, "cost_review": 1, "threshold": 0.5}
    results = informe.evaluate(table, models="m", groups="zona", criteria="fpr[zona]<=0,5", **costs).results
    flagged = table["m"] >= results.recommendation.threshold
    rates = [flagged[(table["zona"] == zone) & (table["real"] == 0)].mean() for zone in "ab"]
    (found,) = results.recommended_criteria
    assert (found.estimate.value, found.basis) == (pytest.approx(max(rates)), "picked_threshold")


def test_gini_and_observed_over_expected_are_judged_in_each_group():
    table = generated(600) | {"zona": np.tile(["a", "b"], 300), "w": np.tile([1, 1, 3], 200)}
    table["m"] = np.where(table["zona"] == "b", table["m"] / 3, table["m"])
    rules = ["gini[zona]>=0,3", "O/E[zona]<=1,5"]
    gini, ratio = informe.evaluate(
        table, models="m", groups="zona", weight="w", criteria=rules
    ).results.criteria
    parts = [[table[name][table["zona"] == zone] for name in ("real", "m", "w")] for zone in "ab"]
    assert gini.estimate.value == pytest.approx(
        min(2 * roc_auc_score(y, p, sample_weight=w) - 1 for y, p, w in parts)
    )
    assert ratio.estimate.value == pytest.approx(max(y @ w / (p @ w) for y, p, w in parts))
    assert (gini.state, ratio.state, ratio.groups.failing) == ("met", "not_met", ("b",))


def graded(*criteria, **grades):
    """Each grade's forecast, positives and negatives."""
    table = {
        "real": [1, 0] * len(grades),
        "m": [forecast for forecast, *_ in grades.values() for _ in range(2)],
        "grado": [name for name in grades for _ in range(2)],
        "n": [count for _, *counts in grades.values() for count in counts],
    }
    return informe.evaluate(table, models="m", count="n", grade="grado", criteria=criteria).results


def test_a_grade_with_no_positive_is_back_tested_too():
    results = graded("o/e[grado]>=0,5", "grados_subestimados<=0", A=(0.05, 0, 400), B=(0.1, 90, 310))
    ratio, count = results.criteria
    assert (ratio.state, ratio.groups.failing) == ("not_met", ("A",))
    assert ratio.estimate.high == pytest.approx(1.959964**2 / (400 + 1.959964**2) / 0.05)  # Wilson's
    assert (count.state, count.estimate.value, count.basis) == ("not_met", 1, "value")


def test_a_grade_under_the_floor_is_pooled_as_in_its_table():
    results = graded("o/e[grado]<=3", A=(0.05, 5, 95), B=(0.1, 20, 180), C=(0.2, 3, 0))
    (found,) = results.criteria
    assert found.groups.worst == results.models[0].grades[-1].name == "B y otros"
    assert found.estimate.value == pytest.approx(23 / 20.6)
    assert "algún grado demasiado pequeño" in found.reason


def test_the_psi_is_judged_against_every_other_partition():
    table = generated(1803) | {"muestra": np.array(["x", "y", "z"] * 600 + ["w"] * 3)}
    table["m"] = np.where(table["muestra"] == "z", table["m"] / 4, table["m"])
    options = {
        "models": "m",
        "partition": {"muestra": "x"},
        "criteria": ["psi[muestra]<0,25", "psi[muestra]<9"],
    }
    results = informe.evaluate(table, **options).results
    moved, loose = results.criteria
    assert (moved.state, moved.groups.failing) == ("not_met", ("z",))
    assert moved.estimate == next(part.psi for part in results.models[0].partitions if part.name == "z")
    assert (loose.state, loose.groups.unnamed) == ("inconclusive", ("small",))
