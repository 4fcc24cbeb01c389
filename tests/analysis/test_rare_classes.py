import numpy as np
import pytest

import informe


def advice_for(cells, rare_miss=1):
    """Evaluate answers given as {(real, predicted): cases}. An error costs 1, or `rare_miss` on class c."""
    real, predicted = np.repeat(list(cells), list(cells.values()), axis=0).T
    costs = {a: {b: (a != b) * (rare_miss if a == "c" else 1) for b in "abc"} for a in "abc"}
    report = informe.evaluate({"real": real, "m": predicted}, truth="real", models=["m"], cost_matrix=costs)
    assert report.results.doubts == ("few_cases",)
    assert report.results.recommendation.saving_per_case.low > 0
    return report.results.recommendation


def test_a_saving_on_the_common_classes_is_clear():
    cells = {("a", "a"): 270, ("a", "b"): 30, ("b", "b"): 270, ("b", "a"): 30, ("c", "c"): 6, ("c", "a"): 2}
    advice = advice_for(cells)
    assert advice.evidence == "clear"
    assert advice.forecast_by_class == {
        "a": {"a": 270, "b": 30},
        "b": {"a": 30, "b": 270},
        "c": {"a": 2, "c": 6},
    }


def test_a_saving_that_comes_from_the_rare_class_is_not():
    cells = {("a", "a"): 290, ("a", "b"): 10, ("b", "b"): 10, ("b", "a"): 90, ("c", "c"): 25}
    assert advice_for(cells, rare_miss=4).evidence == "inconclusive"


@pytest.mark.parametrize(("rare_miss", "evidence"), [(100, "inconclusive"), (2, "clear")])
def test_nor_is_one_that_dear_errors_on_the_rare_class_would_undo(rare_miss, evidence):
    cells = {("a", "a"): 290, ("a", "b"): 10, ("b", "b"): 290, ("b", "a"): 10, ("c", "c"): 20}
    assert advice_for(cells, rare_miss).evidence == evidence


def test_one_common_class_is_not_enough():
    cells = {("a", "a"): 300, ("b", "b"): 29, ("c", "c"): 29}
    assert advice_for(cells).evidence == "inconclusive"
