"""Weights and subjects, from the folds to the recommendation."""

from dataclasses import replace

import numpy as np
import pytest
from contests import held_out, split

from informe.analysis.findings import binary_findings
from informe.analysis.problem import ClassProblem
from informe.cases import BinaryCases, Classifier, MulticlassCases, Scorer
from informe.decision.advice import advise
from informe.decision.costs import Costs
from informe.decision.ledger import cost_of_answers, is_concentrated
from informe.decision.multiclass import ClassContest
from informe.decision.policy import Limits, Policy
from informe.decision.rules import BinaryRule, candidates
from informe.metrics.means import value_and_bounds
from informe.metrics.thresholds import Answers
from informe.settings.validation import Settings

SCALES = (1e-6, 1 / 3, 1e6)
SUMS = {"tp", "fp", "fn", "tn", "cases", "total"}  # these grow with the weights
DECISION = {"recommendation", "limits", "by_cost_ratio", "scenarios", "equal_cost", "decision_curve"}


def drawn(seed, n=120):
    """Few scores and small whole weights, so that cuts often tie."""
    random = np.random.default_rng(seed)
    positive = np.append([True, False], random.random(n - 2) < 0.4)
    models = tuple(
        Scorer(name, "score", random.normal(random.choice([-2, 0, 1, 2]) * positive, 1.5).round())
        for name in "ab"
    )
    cases = BinaryCases(
        positive,
        models,
        counts=random.integers(1, 3, n) if seed % 4 == 0 else None,
        weights=random.integers(1, 4, n).astype(float),
        subjects=random.integers(0, n // 3, n) if seed % 2 else None,
    )
    options = {"cost_fp": 1, "cost_fn": int(random.choice([1, 2]))}
    if seed % 3 == 1:
        wrong = np.where(positive, random.integers(1, 6, n), 1.0)
        cases = replace(cases, cost_if_right=np.zeros(n), cost_if_wrong=wrong)
        options["cost_fn"] = "amount"
    options |= random.choice([{}, {"prevalence": 0.2}, {"capacity": 0.25}, {"min_sensitivity": 0.75}])
    return cases, Settings(**options)


def leaves(value, path=()):
    if isinstance(value, dict | list | tuple):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, (*path, key))
    else:
        yield path, value


def decided(cases, settings, scale=1.0):
    findings = binary_findings(cases.in_order(), settings, False).model_dump(include=DECISION)
    return {
        path: value / scale if path[-1] in SUMS and not {"frequencies", "mean_costs"} & set(path) else value
        for path, value in leaves(findings)
    }


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_the_scale_of_the_weights_decides_nothing(seed):
    cases, settings = drawn(seed)
    expected = pytest.approx(decided(cases, settings))
    for scale in SCALES:
        assert decided(replace(cases, weights=scale * cases.weights), settings, scale) == expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_equal_weights_and_subjects_of_one_row_change_nothing(seed):
    cases, settings = drawn(seed)
    plain = replace(cases, weights=None, subjects=None, counts=None)
    equal = replace(plain, weights=np.full(120, 1 / 3), subjects=np.arange(120)[::-1])
    assert decided(equal, settings, 1 / 3) == pytest.approx(decided(plain, settings))


@pytest.mark.parametrize("seed", [1, 3, 5])
@pytest.mark.slow
def test_neither_the_order_of_the_rows_nor_the_names_of_the_subjects_matter(seed):
    cases, settings = drawn(seed)
    renamed = replace(cases, subjects=99 - cases.subjects).take(np.arange(120)[::-1])
    assert decided(renamed, settings) == decided(cases, settings)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_whole_weights_choose_the_rule_that_counts_would(seed):
    cases, settings = drawn(2 * seed + 1)
    counted = replace(cases, counts=cases.weights.astype(int), weights=None, subjects=None)
    weighted, expected = (
        {(o.model, o.inverted, o.action): (o.threshold, o.cost_per_case, o.confusion) for o in found.options}
        for found in (binary_findings(c.in_order(), settings, False).recommendation for c in (cases, counted))
    )
    assert weighted.items() <= expected.items()  # counts may be enough for an inverse to compete too


def test_a_subject_stays_in_one_fold_and_the_rare_class_is_spread_evenly():
    random = np.random.default_rng(0)
    subjects = random.integers(0, 300, 3000)
    positive = random.random(3000) < random.beta(0.2, 2, 300)[subjects]
    models = (Scorer("", "score", random.normal(size=3000)),)
    cases, folds = split(BinaryCases(positive, models, np.full(3000, 2), subjects=subjects).in_order())
    assert len(folds) == 3000
    assert len(set(zip(cases.subjects, folds, strict=True))) == len(set(subjects))
    assert np.ptp(np.bincount(folds, cases.positive)) <= np.bincount(subjects, positive).max()


@pytest.mark.parametrize("seed", range(6))
def test_held_out_answers_are_those_of_choosing_again_on_the_other_subjects(seed):
    cases, _ = drawn(seed, 300)
    models = tuple(replace(model, scores=model.scores + 3.0 * cases.positive) for model in cases.models)
    cases = replace(cases, models=models, weights=cases.weights / 3).in_order()
    policy = Policy(Costs(1, 2), Limits({"capacity": 0.3} if seed % 3 == 0 else {}))
    found, (cases, folds) = held_out(cases, policy), split(cases)
    for fold in range(10):
        competing = candidates(cases.take(folds != fold))
        winner = policy.choose([BinaryRule(c, cut) for c in competing for cut in range(c.tally.last_cut + 1)])
        expected = winner.answers(cases).flagged[folds == fold]
        assert found.flagged[folds == fold].tolist() == expected.tolist()


def test_copies_of_a_few_subjects_are_no_evidence_for_an_inverse():
    random = np.random.default_rng(3)
    positive = np.arange(40) < 20
    rows = np.arange(40).repeat(50)
    scores = np.tile(random.normal(size=20), 2) - 0.25 * positive
    copies = BinaryCases(positive[rows], (Scorer("", "score", scores[rows]),))
    assert len(candidates(copies.in_order())) == 2
    assert len(candidates(replace(copies, subjects=rows).in_order())) == 1


def test_pooling_the_rows_changes_no_interval():
    cases = drawn(3)[0].in_order()
    flagged, wrong = cases.models[0].scores > 0, np.where(cases.positive, 4.0, 1.0)
    by_row = replace(cases, cost_if_right=np.zeros(120), cost_if_wrong=wrong)
    pooled, expected = (
        value_and_bounds(cost_of_answers(each, Costs(1, 4), Answers.outright(flagged)))
        for each in (cases, by_row)
    )
    assert pooled == pytest.approx(expected)


def test_costs_are_concentrated_where_a_few_subjects_or_weights_carry_them():
    positive, rows = np.arange(400) < 200, np.arange(400)
    scores = (rows % 2).astype(float)
    even = BinaryCases(positive, (Scorer("", "score", scores),), None, np.zeros(400), np.ones(400))
    heavy, one = np.where(rows < 4, 500.0, 1), np.where(rows < 150, 0, rows)
    designs = (even, replace(even, weights=heavy), replace(even, subjects=one))
    assert [is_concentrated(each, Costs(1, 1), Answers.outright(scores > 0)) for each in designs] == [
        False,
        True,
        True,
    ]


def classes(seed, **design):
    random = np.random.default_rng(seed)
    real = random.integers(0, 3, 90)
    said = (np.where(random.random(90) < 0.3, real, random.integers(0, 3, 90)) for _ in range(2))
    models = tuple(Classifier("", each) for each in said)
    return MulticlassCases(("a", "b", "c"), real, models, cost_matrix=(1 - np.eye(3)).tolist(), **design)


@pytest.mark.parametrize("seed", range(8))
def test_more_classes_are_weighted_whatever_the_scale(seed):
    weights, subjects = 1.0 + np.arange(90) % 3, np.arange(90) // 2
    cases = classes(seed, weights=weights, subjects=subjects)
    advice = advise(ClassContest.of(cases.in_order()))
    said, problem = cases.models[0].predicted, ClassProblem(cases, None)
    seen = problem.rule_result(problem.shown_rules[0]).cost_per_case
    assert seen == pytest.approx(np.average(said != cases.classes, weights=weights))
    for scale in SCALES:
        scaled = advise(ClassContest.of(replace(cases, weights=scale * weights).in_order()))
        assert (scaled.cheapest_seen.rule, scaled.tied_with) == (advice.cheapest_seen.rule, advice.tied_with)
        assert value_and_bounds(scaled.cheapest_seen.expected_cost) == pytest.approx(
            value_and_bounds(advice.cheapest_seen.expected_cost)
        )
        assert value_and_bounds(scaled.cheapest_seen.saving) == pytest.approx(
            value_and_bounds(advice.cheapest_seen.saving), rel=1e-6, abs=0
        )


def test_with_more_classes_copies_of_a_subject_narrow_no_interval():
    cases, rows = classes(0), np.arange(90).repeat(6)
    once = advise(ClassContest.of(cases.in_order()))
    copied = advise(ClassContest.of(replace(cases.take(rows), subjects=rows).in_order()))
    assert value_and_bounds(copied.cheapest_seen.expected_cost) == pytest.approx(
        value_and_bounds(once.cheapest_seen.expected_cost)
    )


def test_a_thin_lead_is_one_case_of_its_own_class():
    cases, settings = drawn(3)
    plain = replace(cases, weights=None, subjects=None)
    by_class = replace(plain, weights=np.where(plain.positive, 0.01, 30.0))
    found, expected = (
        binary_findings(c.in_order(), settings, False).by_cost_ratio for c in (by_class, plain)
    )
    assert [band.is_thin for band in found] == [band.is_thin for band in expected]
    assert {band.is_thin for band in expected} == {True, False}


@pytest.mark.parametrize("scale", SCALES)
def test_with_no_costs_the_lightest_miss_outweighs_all_false_alarms(scale):
    positive, scores = np.array([True, False, True, False]), np.array([4.0, 3, 2, 1])
    cases = BinaryCases(positive, (Scorer("", "score", scores),), weights=scale * np.array([5, 90, 0.1, 900]))
    found = binary_findings(cases.in_order(), Settings(capacity=0.5), False)
    assert found.limits.rule.threshold == 2


@pytest.mark.parametrize("limit", ["capacity", "min_sensitivity", "min_specificity"])
@pytest.mark.parametrize("prevalence", [None, 0.2])
@pytest.mark.slow
def test_a_limit_on_new_cases_is_the_weighted_share_of_the_forecast(limit, prevalence):
    cases = drawn(3)[0].in_order()
    found = binary_findings(cases, Settings(**{limit: 0.6}, prevalence=prevalence), False).limits
    m = found.forecast
    share = prevalence or m.positives / m.n
    hits, alarms = m.tp / m.positives, m.fp / m.negatives
    expected = {"capacity": share * hits + (1 - share) * alarms, "min_sensitivity": hits}.get(
        limit, 1 - alarms
    )
    assert (m.n, m.positives) == pytest.approx((cases.weights.sum(), cases.weights @ cases.positive))
    assert found.items[0].on_new_cases.value == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_bill_adds_up_to_the_weighted_cost(seed):
    cases, settings = drawn(seed)
    advice = binary_findings(cases.in_order(), settings, False).recommendation
    mass = cases.sampling.masses.sum()
    assert sum(line.cases for line in advice.bill) == pytest.approx(mass)
    assert sum(line.total * line.weight for line in advice.bill) / mass == pytest.approx(advice.cost_per_case)


def test_a_backwards_model_is_inverted_in_every_fold_where_subjects_add_no_variance():
    random = np.random.default_rng(0)
    positive = random.random(2000) < 0.5
    scores = random.normal(-0.5 * positive)
    cases = BinaryCases(positive, (Scorer("", "score", scores),), subjects=np.arange(2000) % 40).in_order()
    flagged = held_out(cases, Policy(Costs(1, 1))).flagged
    assert flagged[-200:].all()
    assert not flagged[:200].any()
