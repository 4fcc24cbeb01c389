import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from informe.metrics.intervals import Z
from informe.metrics.means import ClassStrata, Events, share_of_top_tenth, value_and_bounds
from informe.metrics.means import mean as mean_of
from informe.metrics.sampling import Sampling


def mean(amounts, happened, is_sampled, counts=None, **design):
    groups, sampling = (
        ClassStrata(np.zeros(len(amounts), dtype=int)),
        Sampling(len(amounts), counts, **design),
    )
    return mean_of([Events(amounts, happened, is_sampled)], groups, sampling)


@pytest.mark.parametrize("is_sampled", [False, True])
def test_one_kind_of_error_has_wilsons_interval(is_sampled):
    found = mean(np.full(200, 7.0), np.arange(200) < 9, is_sampled)
    assert (found.low, found.high) == pytest.approx(7 * np.array(proportion_confint(9, 200, method="wilson")))


@pytest.mark.parametrize(("is_sampled", "tolerance"), [(False, 0.01), (True, 0.02)])
def test_with_many_cases_the_interval_is_the_normal_one(is_sampled, tolerance):
    random = np.random.default_rng(0)
    groups, happened = random.integers(0, 2, 200_000), random.random(200_000) < 0.4
    amounts = random.normal(3 * groups - 1)
    found = mean_of([Events(amounts, happened, is_sampled)], ClassStrata(groups), Sampling(200_000))
    losses = amounts * happened
    assert found.value == pytest.approx(losses.mean())
    assert (found.high - found.low) / 2 == pytest.approx(Z * losses.std() / 200_000**0.5, rel=tolerance)


def test_a_large_amount_that_was_not_incurred_still_might_be():
    amounts, happened = np.append(np.ones(99), 500), np.arange(100) < 10
    blind, wary = mean(amounts, happened, False), mean(amounts, happened, True)
    assert (wary.value, wary.low) == (blind.value, blind.low)
    assert blind.high < 510 / 100 < wary.high
    assert value_and_bounds(mean(-amounts, happened, True)) == pytest.approx(
        (-wary.value, -wary.high, -wary.low)
    )


def test_counted_amounts_are_as_if_written_out():
    amounts, happened, counts = np.array([1.0, 4, 30, 2]), np.arange(4) < 2, np.array([5, 2, 3, 40])
    written_out = mean(amounts.repeat(counts), happened.repeat(counts), True)
    assert value_and_bounds(mean(amounts, happened, True, counts)) == pytest.approx(
        value_and_bounds(written_out)
    )


def test_the_top_tenth_may_end_within_a_row():
    # Of 30 cases, the dearest three are one of 50 and two of 10.
    assert share_of_top_tenth(np.array([10.0, 1, 50]), np.array([4.0, 25, 1])) == pytest.approx(70 / 115)


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.slow
def test_with_many_subjects_the_interval_is_that_of_resampling_them(prevalence):
    random = np.random.default_rng(1)
    subjects = np.arange(3000).repeat(4)
    groups = (random.random(12_000) < random.random(3000)[subjects]).astype(int)
    happened = random.random(12_000) < random.beta(0.3, 0.6, 3000)[subjects]
    amounts, weights = 1.0 + 2 * groups, random.uniform(1, 5, 12_000) * (1 + happened)
    sampling = Sampling(12_000, None, weights, subjects)
    found = mean_of([Events(amounts, happened)], ClassStrata(groups, prevalence), sampling)

    draws = np.vstack([np.ones(3000), random.poisson(1, (2000, 3000))])
    paid, mass = (
        draws @ np.column_stack([np.bincount(subjects, weights * terms * (groups == k)) for k in (0, 1)])
        for terms in (amounts * happened, 1)
    )
    means = (paid / mass) @ [0.9, 0.1] if prevalence else paid.sum(axis=1) / mass.sum(axis=1)
    assert found.value == pytest.approx(means[0])
    assert (found.high - found.low) / 2 == pytest.approx(Z * means[1:].std(), rel=0.04)


@pytest.mark.parametrize("events", [0, 9])
def test_a_subject_of_identical_rows_is_one_case(events):
    amounts, happened = np.full(60, 7.0), np.arange(60) < events
    copied = mean(amounts.repeat(5), happened.repeat(5), False, subjects=np.arange(60).repeat(5))
    assert value_and_bounds(copied) == pytest.approx(value_and_bounds(mean(amounts, happened, False)))


def test_a_single_subject_is_one_case_however_many_its_rows():
    found = mean(np.ones(500), np.arange(500) < 100, False, subjects=np.zeros(500, dtype=int))
    assert (found.low, found.high) == pytest.approx(proportion_confint(0.2, 1, method="wilson"))


@pytest.mark.parametrize("is_sampled", [False, True])
def test_nearly_equal_weights_give_nearly_the_plain_interval(is_sampled):
    random = np.random.default_rng(2)
    amounts, happened = random.normal(1, 2, 80), random.random(80) < 0.3
    weighted = mean(amounts, happened, is_sampled, weights=random.normal(40, 1e-7, 80))
    assert value_and_bounds(weighted) == pytest.approx(value_and_bounds(mean(amounts, happened, is_sampled)))


def test_an_error_that_was_not_seen_may_fall_on_the_heaviest_case():
    found = mean(np.ones(100), np.zeros(100, dtype=bool), False, weights=np.append(np.ones(99), 11))
    assert found.high == pytest.approx(proportion_confint(0, 110 / 11, method="wilson")[1])
