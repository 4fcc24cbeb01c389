import runpy

import numpy as np
import pytest
from hypothesis import given
from samples import ROOT
from scipy.optimize import brentq
from scipy.stats import binom
from strategies import rows

from informe.metrics import ranking, roc
from informe.metrics.confusion import Confusion
from informe.metrics.indicators import (
    INDICATORS,
    PrevalenceIndicator,
    at_prevalence,
    from_rates,
    indicators,
    youden,
)
from informe.metrics.intervals import Z, proportion
from informe.metrics.roc import score_interval
from informe.metrics.tally import tally


@pytest.mark.parametrize("trials", [5, 30, 200])
def test_neither_end_of_a_proportion_is_wrong_more_than_one_time_in_twenty(trials):
    events, truths = np.arange(trials + 1), np.linspace(0, 1, 2001)[:, None]
    found = [proportion(k, trials, "cautious") for k in events]
    chances = binom.pmf(events, trials, truths)
    assert (chances * ([each.low for each in found] > truths)).sum(axis=1).max() <= 0.05
    assert (chances * ([each.high for each in found] < truths)).sum(axis=1).max() <= 0.05


def test_the_score_interval_solves_newcombes_equation():
    area, m, n = 0.9, 30, 200

    def excess(t):
        variance = t * (1 - t) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / (m * n)
        return abs(area - t) - Z * variance**0.5

    found = score_interval(area, (m, n))
    assert (found.low, found.high) == pytest.approx((brentq(excess, 0, area), brentq(excess, area, 1)))


@pytest.mark.parametrize(("scores", "area"), [((1.0, 0.0), 1), ((0.0, 1.0), 0), ((0.3, 0.3), 0.5)])
def test_an_auc_with_no_variance_still_has_a_width(scores, area):
    found = roc.auc(tally(np.array(scores), np.array([True, False]), np.array([30, 30])))
    assert found.low <= found.value == area <= found.high
    assert found.high - found.low > 0.05


def test_a_difference_of_the_rates_gets_newcombes_interval():
    found = from_rates(INDICATORS["youden"].formula, proportion(56, 70), proportion(48, 80), 0.3)
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=5e-5)  # Newcombe (1998), table II
    assert found.value == pytest.approx(youden(Confusion(56, 48, 14, 32)).value)


def test_at_a_prevalence_each_indicator_is_that_of_a_sample_which_has_it():
    balanced, rare = Confusion(80, 10, 20, 90), Confusion(80, 90, 20, 810)
    moved = indicators(balanced) | at_prevalence(balanced, 0.1)
    for key, expected in indicators(rare).items():
        assert moved[key].value == pytest.approx(expected.value), key


@pytest.mark.parametrize(
    "cells", [(8, 1, 2, 9), (9, 0, 0, 9), (0, 9, 9, 0), (0, 0, 9, 9), (9, 9, 0, 0), (0, 1, 1, 5)]
)
def test_a_cautious_interval_holds_the_usual_one(cells):
    m = Confusion(*cells)
    for key, each in INDICATORS.items():
        pairs = [(each.estimate(m), each.estimate(m, "cautious"))]
        if isinstance(each, PrevalenceIndicator):
            pairs.append((each.estimate_at(m, 0.1), each.estimate_at(m, 0.1, "cautious")))
        for usual, cautious in pairs:
            assert cautious.value == usual.value, key
            if usual.low is not None:
                assert cautious.low <= usual.low < usual.high <= cautious.high, key


@given(rows())
@pytest.mark.slow
def test_the_intervals_of_a_ranking_hold_its_figures(data):
    counted = data.tally()
    for figure, found in (
        (ranking.ks(counted), ranking.ks(counted, "cautious")),
        (ranking.partial_auc(counted), ranking.partial_auc(counted, "cautious")),
        (
            ranking.boyd_average_precision(counted, (1, 1)),
            ranking.average_precision(counted, (1, 1), False, "cautious"),
        ),
    ):
        assert found.value == figure.value
        assert 0 <= found.low <= found.value + 1e-12 <= found.high + 2e-12 <= 1 + 2e-12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("matrix_setting", (35, 1000, 0.97, 0.01, None)),
        ("score_setting", (35, 1000, 0.98, "plain", None)),
        ("score_setting", (35, 35, 0.99, "hidden", 0.02)),
        ("class_setting", ((35, 500, 2000), 0.97)),
    ],
)
def test_a_criterion_seldom_passes_falsely_where_the_usual_intervals_fail(kind, arguments):
    simulation = runpy.run_path(str(ROOT / "benchmarks" / "criteria.py"))
    rates = simulation["false_passes"](simulation[kind](*arguments), 250)
    assert np.max(list(rates.values())) <= simulation["most_allowed"](250)
