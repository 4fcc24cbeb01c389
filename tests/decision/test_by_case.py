"""The table of thresholds by amount, through `evaluate`, against counts made by hand."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest

import informe
from informe.decision.by_case import MOST_LINES, _backtrack, _most_saved

ALARM = 20


def payments(size=2000, seed=1):
    random = np.random.default_rng(seed)
    real = random.random(size) < 0.15
    amounts = random.lognormal(4, 1.4, size).round(2)
    return pd.DataFrame({"real": real, "m": random.normal(1.5 * real), "amount": amounts})


def advised(frame, **options):
    options = {"cost_fp": ALARM, "cost_fn": "amount", "rule": "por-caso", **options}
    return informe.evaluate(frame, models="m", **options).results.recommendation


def flagged_by(rule, frame, amounts=None):
    """As a person would read the table."""
    flagged = pd.Series(False, frame.index)
    amounts = frame.amount if amounts is None else amounts
    for step in rule.steps:
        rows = amounts >= (-np.inf if step.start is None else step.start)
        if step.threshold is None:
            flagged[rows] = step.flags_all
        else:
            flagged[rows] = frame.m <= step.threshold if rule.flags_low else frame.m >= step.threshold
    return flagged


@pytest.mark.parametrize("changes", range(3))
def test_the_search_finds_the_best_monotone_table_of_each_length(changes):
    savings = np.random.default_rng(changes).normal(size=(6, 5))
    tables = [cuts for cuts in combinations_with_replacement(range(5), 6) if len(set(cuts)) <= changes + 1]
    best = max(tables, key=lambda cuts: savings[range(6), cuts].sum())
    assert tuple(_backtrack(_most_saved(savings), changes)) == best


def test_the_printed_table_is_the_rule_that_was_counted():
    frame = payments()
    rule = advised(frame)
    flagged = flagged_by(rule, frame)
    assert 1 < len(rule.steps) <= MOST_LINES
    assert rule.confusion.tp == (flagged & frame.real).sum()
    assert rule.confusion.fp == (flagged & ~frame.real).sum()
    paid = frame.amount[frame.real & ~flagged].sum() + ALARM * rule.confusion.fp
    assert rule.cost_per_case == pytest.approx(paid / len(frame))


def test_thresholds_are_near_those_that_the_true_risk_asks_for():
    frame = payments(40_000)
    log_odds = np.log(0.15 / 0.85) + 1.5 * (frame.m - 0.75)
    ideal = np.exp(log_odds) * frame.amount > ALARM
    least = frame.amount[frame.real & ~ideal].sum() + ALARM * (ideal & ~frame.real).sum()
    assert advised(frame).cost_per_case == pytest.approx(least / len(frame), rel=0.04)


def test_an_amount_that_goes_with_the_outcome_is_weighed_as_evidence():
    frame = payments(40_000)
    frame["amount"] = (frame.amount * np.exp(-1.4 * frame.real)).round(2) + 0.01
    log_odds = np.log(0.15 / 0.85) + 1.5 * (frame.m - 0.75) - (np.log(frame.amount) - 3.3) / 1.4
    ideal = np.exp(log_odds) * frame.amount > ALARM
    least = frame.amount[frame.real & ~ideal].sum() + ALARM * (ideal & ~frame.real).sum()
    assert advised(frame).cost_per_case == pytest.approx(least / len(frame), rel=0.04)


@pytest.mark.parametrize(
    ("turned", "options"),
    [
        (lambda m: np.exp(3 * m), {}),
        (np.negative, {"lower_is_positive": "m"}),
    ],
)
@pytest.mark.slow
def test_only_the_order_of_the_scores_matters(turned, options):
    frame = payments()
    other = frame.assign(m=turned(frame.m))
    assert flagged_by(advised(other, **options), other).equals(flagged_by(advised(frame), frame))


def test_a_backwards_model_gets_its_table_inverted():
    frame = payments()
    backwards = frame.assign(m=-frame.m)
    rule = advised(backwards)
    assert rule.inverted
    assert flagged_by(rule, backwards).equals(flagged_by(advised(frame), frame))


def test_thresholds_rise_with_the_cost_of_a_false_alarm():
    rule = advised(payments(), cost_fp="amount", cost_fn=200)
    thresholds = [step.threshold for step in rule.steps if step.threshold is not None]
    assert len(thresholds) > 2
    assert thresholds == sorted(thresholds)


def test_several_cost_columns_give_a_table_by_their_ratio():
    frame = payments().assign(alarm=np.resize([5, 20, 80], 2000))
    rule = advised(frame, cost_fp="alarm", cost_tp=0, cost_tn=1)
    assert rule.steps_by is None
    assert flagged_by(rule, frame, frame.amount / (frame.alarm - 1)).sum() == rule.confusion.flagged


def test_counted_rows_get_the_rule_of_the_rows_written_out():
    frame = payments(700).assign(n=np.resize([1, 3, 2], 700))
    counted, written = advised(frame, count="n"), advised(frame.loc[frame.index.repeat(frame.n)])
    assert counted.steps == written.steps
    assert counted.held_out == written.held_out


def test_a_prevalence_moves_the_table_as_the_same_odds_in_the_costs_would():
    frame = payments()
    share = frame.real.mean()
    dearer = ALARM * (share / (1 - share)) / (0.05 / 0.95)
    assert advised(frame, prevalence=0.05).steps == advised(frame, cost_fp=dearer).steps


@pytest.mark.parametrize(
    "limits",
    [
        {"capacity": 0.08},
        {"min_sensitivity": 0.85},
        {"min_specificity": 0.95},
        {"capacity": 0.26, "min_sensitivity": 0.62},
    ],
)
@pytest.mark.slow
def test_a_table_meets_the_limits_for_less_than_a_threshold(limits):
    frame = payments()
    rule = advised(frame, **limits)
    flagged = flagged_by(rule, frame)
    assert flagged.mean() <= limits.get("capacity", 1)
    assert flagged[frame.real].mean() >= limits.get("min_sensitivity", 0)
    assert 1 - flagged[~frame.real].mean() >= limits.get("min_specificity", 0)
    assert rule.cost_per_case < advised(frame, rule="umbral", **limits).cost_per_case


def test_the_default_report_says_what_the_table_would_save():
    frame = payments()
    usual, asked = advised(frame, rule="umbral"), advised(frame)
    assert usual.rule == "threshold"
    assert usual.by_case.rule.steps == asked.steps
    assert usual.by_case.saving_per_case.low > 0
    saving = usual.expected_cost_per_case.value - asked.expected_cost_per_case.value
    assert usual.by_case.saving_per_case.value == pytest.approx(saving)


def test_amounts_that_hardly_vary_bring_no_offer():
    frame = payments()
    assert advised(frame.assign(amount=100 + frame.amount % 5), rule="umbral").by_case is None


@pytest.mark.slow
def test_a_threshold_that_is_lucky_with_a_few_losses_seldom_displaces_the_table():
    """A sharp score leaves few losses to tell rules apart, and the best threshold fits itself to them."""
    kinds = []
    for seed in range(10):
        frame = payments(1000, seed)
        kinds.append(advised(frame.assign(m=frame.m + 2 * frame.real)).rule)
    assert kinds.count("per_case") >= 8
