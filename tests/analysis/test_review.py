import numpy as np
import pytest
from samples import generated

import informe
from informe.analysis.findings import binary_findings
from informe.cases import BinaryCases, Scorer
from informe.settings.validation import validated

COSTS = {"cost_fp": 30, "cost_fn": 100}
DATA = generated(1500)
REAL, SCORES = DATA["real"] == 1, DATA["m"]


def results(data=DATA, **options):
    return informe.evaluate(data, **(COSTS | {"cost_review": 6} | options)).results


def test_the_stored_thresholds_give_the_stored_counts_and_cost():
    found = results()
    rule, (model,) = found.recommendation, found.models
    flagged = rule.threshold <= SCORES
    reviewed = (rule.review.threshold <= SCORES) & ~flagged
    misses, alarms = (REAL & ~flagged & ~reviewed).sum(), (~REAL & flagged).sum()
    assert (rule.review.n, rule.review.positives) == (reviewed.sum(), (reviewed & REAL).sum())
    assert (rule.confusion.fn, rule.confusion.fp, rule.confusion.n) == (misses, alarms, (~reviewed).sum())
    assert rule.cost_per_case == pytest.approx((100 * misses + 30 * alarms + 6 * reviewed.sum()) / 1500)
    assert rule.held_out.n + rule.held_out_review.n == 1500
    assert model.confusion == rule.review.counted_right(rule.confusion)
    assert model.cost.value == pytest.approx(rule.cost_per_case)
    assert model.cost_per_case < model.optimum.cost_per_case
    assert sum(model.reviewed_scores.positives) == rule.review.positives
    assert sum(model.flagged_scores.negatives) == alarms
    assert (rule.nearly_as_cheap, rule.holds_for_cost_ratio, rule.implied_threshold) == (None, None, None)


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1, "cost_tp": 2}])
def test_the_bill_adds_up_with_the_reviewers_fee(options):
    rule = results(**options).recommendation
    assert (rule.bill[-1].cell, rule.bill[-1].total) == ("review", 6 * rule.review.n)
    assert sum(line.total * line.weight for line in rule.bill) / 1500 == pytest.approx(rule.cost_per_case)


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.slow
def test_a_backwards_score_has_the_same_band_the_other_way_round(is_declared):
    options = {"lower_is_positive": ["m"]} if is_declared else {}
    rule, usual = results(DATA | {"m": -SCORES}, **options).recommendation, results().recommendation
    assert (rule.inverted, rule.flags_low) == (not is_declared, True)
    assert (rule.threshold, rule.review.threshold) == (-usual.threshold, -usual.review.threshold)
    assert np.array_equal(rule.cutoffs().answers(-SCORES).reviewed, usual.cutoffs().answers(SCORES).reviewed)


def test_a_review_dearer_than_both_errors_changes_no_rule_and_no_expected_cost():
    rule, plain = results(cost_review=150).recommendation, results(cost_review=None).recommendation
    assert (rule.review.n, rule.review.threshold, plain.review) == (0, None, None)
    assert (rule.threshold, rule.expected_cost_per_case) == (plain.threshold, plain.expected_cost_per_case)


def test_with_a_useless_model_a_cheap_review_takes_every_case_at_a_certain_cost():
    rule = results(DATA | {"m": np.arange(1500) % 3 / 4 + 0.1}).recommendation
    assert (rule.action, rule.model, rule.confusion.n, rule.review.n) == ("review_all", None, 0, 1500)
    assert (rule.expected_cost_per_case.low, rule.expected_cost_per_case.high) == (6, 6)
    assert rule.cutoffs().answers(np.array([-9.0, 9.0])).reviewed.all()


def test_the_reviewers_capacity_is_a_limit_with_a_price():
    found, free = results(review_capacity=0.1), results().recommendation
    rule, (limit,) = found.recommendation, found.limits.items
    assert (limit.name, limit.seen) == ("review_capacity", pytest.approx(rule.review.n / 1500))
    assert 0 < rule.review.n <= 150 < free.review.n
    assert limit.on_new_cases.value == pytest.approx(rule.forecast_review.n / 1500)
    assert limit.cost_per_case == pytest.approx(rule.cost_per_case - free.cost_per_case)


def test_a_threshold_in_use_is_the_baseline_and_groups_are_checked_at_the_band():
    found = results(DATA | {"g": np.array(["a", "b"] * 750)}, threshold=0.5, groups=["g"])
    rule = found.recommendation
    assert (rule.baseline.threshold, rule.baseline.review.n, rule.evidence) == (0.5, 0, "clear")
    assert np.mean([each.cost_per_case.value for each in rule.groups]) == pytest.approx(rule.cost_per_case)
    flagged = np.mean([each.indicators["flagged"].value for each in rule.groups])
    assert flagged == pytest.approx(rule.confusion.flagged / 1500)


def test_an_inherited_band_is_the_rule_shown_and_is_kept_if_nothing_beats_it():
    before = results().recommendation
    model = Scorer("m", "probability", SCORES, inherits_threshold=True, inherited=before.cutoffs())
    settings = validated(COSTS | {"cost_review": 6})
    found = binary_findings(BinaryCases(REAL, (model,)).in_order(), settings, doubtful=False)
    rule, (shown,) = found.recommendation, found.models
    assert (rule.action, shown.threshold_source) == ("keep", "previous")
    for each in (rule, shown.shown):
        assert (each.threshold, each.review) == (before.threshold, before.review)
        assert each.cost_per_case == pytest.approx(before.cost_per_case)
    assert rule.expected_cost_per_case.value == pytest.approx(before.cost_per_case)
