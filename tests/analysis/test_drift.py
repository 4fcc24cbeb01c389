import json

import numpy as np
import pytest
from samples import class_probabilities, codes, generated, text
from scipy import stats

import informe


def psi(before, now):
    a, b = np.array(before) / np.sum(before), np.array(now) / np.sum(now)
    return stats.entropy(a, b) + stats.entropy(b, a)


def graded(counts):
    grades = np.repeat(list(counts), list(counts.values()))
    return {"real": np.arange(len(grades)) % 2, "m": grades}


def test_psi_is_on_the_deciles_of_the_first_report(audit):
    first, now = np.arange(1000) * 10.0, np.arange(0, 1000, 0.5) ** 2 // 1000 * 10
    audit({"real": np.arange(1000) % 2, "m": first}, models="m")
    audit({"real": np.arange(1000) % 2, "m": first + 3000}, models="m")
    report = audit({"real": np.arange(2000) % 2, "m": now}, models="m")
    expected = psi([100] * 10, np.bincount((now // 1000).astype(int)))
    assert report.results.models[0].drift.psi.value == pytest.approx(expected)
    assert [past.psi is None for past in report.results.history] == [True, False]


@pytest.mark.parametrize(
    ("now", "bins"),
    [
        ({2: 30, 3: 50, 5: 40}, ([50, 30, 20], [30, 50, 40])),
        ({2: 30, 3: 50}, ([50.5, 30.5, 20.5], [30.5, 50.5, 0.5])),
        ({2: 30, 3: 50, 4: 6, 5: 40}, ([50.5, 30.5, 20.5, 0.5], [30.5, 50.5, 40.5, 6.5])),
    ],
)
@pytest.mark.parametrize("low", [(), "m"])
@pytest.mark.slow
def test_few_values_get_a_bin_each_and_half_a_case_only_when_one_is_empty(audit, now, bins, low):
    audit(graded({2: 50, 3: 30, 5: 20}), lower_is_positive=low)
    drift = audit(graded(now), lower_is_positive=low).results.models[0].drift
    assert drift.psi.value == pytest.approx(psi(*bins))


@pytest.mark.slow
def test_the_change_in_auc_is_tested_with_both_variances(audit):
    before, report = audit(generated(900, m=2)).results.models[0], audit(generated(700, 1, m=1))
    now = report.results.models[0]
    error = np.hypot(*((model.auc.high - model.auc.value) / stats.norm.ppf(0.975) for model in (before, now)))
    assert now.drift.auc_change.value == pytest.approx(now.auc.value - before.auc.value)
    assert now.drift.auc_p == pytest.approx(2 * stats.norm.cdf(now.drift.auc_change.value / error))
    assert "distingue peor" in text(report, "#summary")


@pytest.mark.slow
def test_the_earlier_threshold_stays_in_use_unless_another_is_given(audit):
    audit(generated(), threshold=0.9, cost_fp=1, cost_fn=5, criteria="auc>=0,7", models="m")
    report = audit(generated(seed=1), cost_fp=1, cost_fn=6, cost_tp=0, criteria="AUC ≥ 70%", models="m")
    model = report.results.models[0]
    assert (model.threshold, model.threshold_source, model.drift.is_near_cheapest) == (0.9, "previous", False)
    assert report.results.recommendation.baseline.threshold == 0.9
    assert report.results.changed_settings == ("cost_fn",)
    assert "antes, 5; ahora, 6" in text(report, "#audit")
    assert audit(generated(seed=2), threshold=0.2).results.models[0].threshold_source == "user"


LATE = {
    "empty": {"real": [None] * 400},
    "marked": {"real": ["NA"] * 400},
    "no positives": {"real": [0] * 300 + ["NA"] * 100},
    "no column": {},
}


@pytest.mark.slow
@pytest.mark.parametrize("how", LATE)
def test_with_no_outcomes_the_scores_are_audited_all_the_same(audit, how, tmp_path):
    audit(generated(), threshold=0.4)
    now = generated(seed=1, prevalence=0.5)
    whole = informe.evaluate(now, previous_report=tmp_path / "0.json").results.models[0]
    report = audit({"m": now["m"]} | LATE[how], models="m", criteria=["auc>0,5", "psi<0,001"])
    model = report.results.models[0]
    assert "no_outcomes" in codes(report)
    assert (model.auc.value, model.confusion, model.drift.psi) == (None, None, whole.drift.psi)
    assert model.scored.flagged.value == np.mean(now["m"] >= 0.4)
    assert [each.state for each in report.results.criteria] == ["inconclusive", "not_met"]
    after = audit(generated(seed=2)).results  # and the chain goes on
    assert (after.models[0].threshold, len(after.history)) == (0.4, 2)


@pytest.mark.parametrize("outcomes", [0, 200])
def test_psi_is_met_however_many_outcomes_are_missing(audit, outcomes):
    audit(generated(2000), threshold=0.4)
    now = generated(2000, seed=1)
    now["real"] = np.where(np.arange(2000) < outcomes, now["real"], None)
    assert audit(now, models="m", criteria="psi<0,1").results.verdict == "met"


def test_a_change_of_auc_rests_on_the_earlier_cases_too(audit):
    audit(generated(60))
    (found,) = audit(generated(seed=1), models="m", criteria="auc_change>-0,5").results.criteria
    assert (found.state, found.doubts) == ("inconclusive", ("few_cases",))
    assert "el informe con el que se compara tenía" in found.reason


def test_two_perfect_samples_leave_room_for_a_change(audit):
    data = {"real": [0, 1] * 40, "m": [0.2, 0.8] * 40}
    audit(data)
    drift = audit(data).results.models[0].drift
    assert drift.auc_change.low < 0 < drift.auc_change.high
    assert drift.psi.value == 0 < drift.psi.high


def test_psi_counts_the_rows_that_still_lack_an_outcome(audit):
    audit(generated(), threshold=0.4)
    now = generated(seed=1)
    partly = audit(now | {"real": np.where(now["m"] > 0.6, None, now["real"])}).results
    assert partly.data.n < partly.models[0].scored.n == 400
    assert partly.models[0].drift.psi == audit(now).results.models[0].drift.psi


def test_a_file_of_outcomes_may_be_empty_yet(audit, tmp_path):
    audit(generated())
    (tmp_path / "reales.csv").write_text("id,real\n")
    data = {"id": range(400), "m": generated(seed=1)["m"]}
    assert "no_outcomes" in codes(audit(data, id="id", truth_file=tmp_path / "reales.csv"))


def test_many_classes_are_audited_by_their_answers(audit):
    before, now = class_probabilities(3), class_probabilities(3, seed=1)
    audit(before, models="pred")
    expected = psi(np.bincount(before["pred"]), np.bincount(now["pred"]))
    for data in (now, now | {"real": [None] * 500}):
        report = audit(data, models="pred")
        assert report.results.models[0].drift.psi.value == pytest.approx(expected)
        assert "PSI" in text(report, "#audit")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (generated(otro=1), {}, "Ningún modelo se llama"),
        (generated(), {"positive": 0}, "La clase positiva"),
        (generated(), {"lower_is_positive": "m"}, "su umbral no sirve"),
        (generated() | {"real": ["a", "b"] * 200}, {}, "clases del informe anterior"),
    ],
)
@pytest.mark.slow
def test_reports_that_cannot_be_compared_are_refused(audit, data, options, cause):
    audit(generated())
    with pytest.raises(informe.InputError, match=cause):
        audit(data, **options)


def test_an_edited_report_is_no_reference(audit, tmp_path):
    stored = json.loads(audit(generated()).to_json())
    stored["models"][0]["auc"]["value"] = 0.5
    (tmp_path / "0.json").write_text(json.dumps(stored))
    with pytest.raises(informe.InputError, match="se han modificado"):
        audit(generated(seed=1))
