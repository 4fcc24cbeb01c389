"""The worst mistakes are the rows that the rule decides wrongly, by cost and then by sureness."""

import numpy as np
import pandas as pd
import pytest
from samples import class_probabilities, generated

import informe

MATRIX = {0: {0: 0, 1: 4, 2: 9}, 1: {0: 2, 1: -3, 2: 3}, 2: {0: 20, 1: 6, 2: 0}}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(generated(400, 3), index=random.permutation(400) + 7)
    return frame.assign(
        points=(850 - 550 * frame["m"]).round(),
        importe=random.lognormal(4, 1.5, 400).round(2),
        alta=pd.Timestamp("2024-05-01"),
    )


def wrong_rows(report, frame):
    said = report.decide(frame)
    return frame[((said == "positive") & (frame.real == 0)) | ((said == "negative") & (frame.real == 1))]


def ranked(frame, key):
    return frame.loc[sorted(frame.index, key=lambda at: key(frame.loc[at]))]


@pytest.mark.parametrize(
    ("options", "stake"),
    [
        ({"threshold": 0.3}, lambda row: 0),
        ({"cost_fp": 5, "cost_fn": 20}, lambda row: 20 if row.real else 5),
        ({"cost_fp": 5, "cost_fn": 0, "cost_tp": -20}, lambda row: 20 if row.real else 5),
        ({"cost_fp": 10, "cost_fn": 20, "cost_review": 3}, lambda row: 20 if row.real else 10),
        (
            {"cost_fp": 25, "cost_fn": "importe", "rule": "por-caso"},
            lambda row: row.importe if row.real else 25,
        ),
    ],
)
@pytest.mark.slow
def test_mistakes_go_by_cost_and_then_by_the_probability_of_the_answer(frame, options, stake):
    report = informe.evaluate(frame, truth="real", models="m", **options)
    expected = ranked(
        wrong_rows(report, frame), lambda row: (-stake(row), -(1 - row.m if row.real else row.m))
    )
    assert set(expected.real) == {0, 1}
    pd.testing.assert_frame_equal(report.mistakes(frame), expected)


def test_a_score_is_surer_the_farther_it_is_from_the_threshold(frame):
    report = informe.evaluate(frame, truth="real", models="points", lower_is_positive="points", threshold=600)
    expected = ranked(frame[(frame.points <= 600) != frame.real], lambda row: -abs(row.points - 600))
    pd.testing.assert_frame_equal(report.mistakes(frame), expected)


def test_many_classes_go_by_the_cost_matrix_and_then_by_the_probability_of_the_answer():
    frame = pd.DataFrame(class_probabilities(3, 300, 1))
    report = informe.evaluate(frame, truth="real", probabilities="p_{clase}", cost_matrix=MATRIX)
    said = report.decide(frame).astype(int)

    def key(row):
        real, answer = int(row.real), said[row.name]
        return MATRIX[real][real] - MATRIX[real][answer], -row[f"p_{answer}"]

    pd.testing.assert_frame_equal(report.mistakes(frame), ranked(frame[said != frame.real], key))


def test_a_blank_label_is_the_last_mistake_and_a_row_without_truth_is_none():
    data = {"real": ["a", "b", "c", "a", None, "b"] * 9, "m": [None, "b", "a", "a", "a", "b"] * 9}
    found = informe.evaluate(data, truth="real", models="m").mistakes(data)
    assert list(found.index) == [*range(2, 54, 6), *range(0, 54, 6)]


def test_a_file_gives_its_rows_by_position_with_their_numbers_and_codes(frame, tmp_path):
    saved = frame[["real", "m", "importe"]].reset_index(drop=True).assign(cp="08001")
    saved.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    report = informe.evaluate(saved, truth="real", models="m", threshold=0.5)
    pd.testing.assert_frame_equal(
        report.mistakes(tmp_path / "a.csv"), report.mistakes(saved), check_dtype=False
    )


def test_a_dict_of_series_keeps_their_index(frame):
    report = informe.evaluate(frame, truth="real", models="m", threshold=0.5)
    found = report.mistakes({"real": frame.real, "m": frame.m})
    assert list(found.index) == list(report.mistakes(frame).index)


@pytest.mark.parametrize(
    ("column", "code"), [("real", "mistakes_need_truth"), ("importe", "mistakes_need_costs")]
)
def test_data_without_the_truth_or_the_costs_are_refused(frame, column, code):
    report = informe.evaluate(frame, truth="real", models="m", cost_fp=25, cost_fn="importe")
    with pytest.raises(informe.InputError, match=f"«{column}»") as refusal:
        report.mistakes(frame.drop(columns=column))
    assert refusal.value.code == code
