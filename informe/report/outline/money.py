"""Sums of money as they will be printed: rounded together, so that they add up on the page."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import Literal

from informe.metrics.intervals import Estimate
from informe.results import Results
from informe.results.recommendation import Recommendation

ROUND_NUMBER = 1000  # of cases, for sums with no yearly volume
_DIGITS_OF_A_COST = 3
_DIGITS_OF_A_DIFFERENCE = 2
_NOISE = 1e-9  # of the largest sum: a smaller one is zero but for rounding

Prices = Literal["by_case", "two", "ratio", "matrix"]


@dataclass(frozen=True)
class Sum:
    """Its interval is rounded outwards."""

    value: Decimal
    low: Decimal | None = None
    high: Decimal | None = None

    def negated(self) -> "Sum":
        if self.low is None or self.high is None:
            return Sum(-self.value)
        return Sum(-self.value, -self.high, -self.low)


@dataclass(frozen=True)
class Balance:
    """baseline − expected = saving, digit for digit. With no change of rule there is only the expected."""

    expected: Sum
    baseline: Sum | None = None
    saving: Sum | None = None


@dataclass(frozen=True)
class Exchange:
    """One error is worth so many of the other."""

    dearer: str
    cheaper: str
    times: float | None  # None if the cheaper costs nothing

    @property
    def is_even(self) -> bool:
        return f"{self.times:.3g}" == "1"


@dataclass(frozen=True)
class Tiles:
    """Page one's sums. Only one has a range: those of a cost and of a saving cannot be subtracted."""

    cases: int  # a year's if the volume is known, or else a round number
    expected: Sum
    baseline: Decimal | None
    difference: Sum | None  # a saving, unless it `costs_more`
    costs_more: bool
    may_be_a_gain: bool
    prices: Prices  # how they are best told
    exchange: Exchange

    @property
    def may_go_the_other_way(self) -> bool:
        return self.difference is not None and (self.difference.low or 0) < 0

    @property
    def at_worst(self) -> Decimal:
        """How far the other way."""
        return -(self.difference.low or Decimal()) if self.difference else Decimal()


def balance(expected: Estimate, saving: Estimate, baseline: Estimate | None, cases: int = 1) -> Balance:
    expected, saving = expected.rescaled(cases), saving.rescaled(cases)
    baseline = baseline.rescaled(cases) if baseline else None
    if baseline is None or abs(saving.value or 0) <= _NOISE * abs(baseline.value or 0):
        width = (expected.high or 0) - (expected.low or 0)
        return Balance(_rounded(expected, _step([expected.value or 0], width)))
    step = _step([baseline.value or 0, expected.value or 0], saving.value or 0)
    before, after = _rounded(baseline, step), _rounded(expected, step)
    return Balance(after, before, _rounded(saving, step, before.value - after.value))


def baseline_cost(advice: Recommendation) -> Estimate | None:
    """Schema 1 has it without its interval."""
    if advice.baseline is None:
        return None
    return advice.baseline_cost_per_case or Estimate(advice.baseline.cost_per_case)


def tiles(results: Results, advice: Recommendation, round_number: int) -> Tiles:
    cases = results.settings.volume or round_number
    sums = balance(advice.expected_cost_per_case, advice.saving_per_case, baseline_cost(advice), cases)
    expected, difference = sums.expected, sums.saving
    if difference or any(each.figure == "cost_per_case" for each in results.criteria):
        expected = Sum(expected.value)
    if difference and sums.baseline:
        difference = _within_reach(difference, sums.baseline.value - Decimal(cases * _least(results, advice)))
    if difference and results.doubts and advice.saving_per_case.is_above(0):
        difference = Sum(difference.value)  # its range would promise what the data cannot
    costs_more = difference is not None and difference.value < 0
    return Tiles(
        cases=cases,
        expected=expected,
        baseline=sums.baseline.value if sums.baseline else None,
        difference=difference.negated() if difference and costs_more else difference,
        costs_more=costs_more,
        may_be_a_gain=min(expected.low or 0, expected.value, sums.baseline.value if sums.baseline else 0) < 0,
        prices=_prices(results),
        exchange=_exchange(advice.cost_ratio),
    )


def _within_reach(saving: Sum, avoidable: Decimal) -> Sum:
    """Without an upper end that passes the cost beside it, which is printed without its own margin."""
    if saving.value > 0 and saving.high is not None and saving.high > avoidable:
        return Sum(saving.value, saving.low)
    return saving


def _least(results: Results, advice: Recommendation) -> float:
    """What a case costs if it is always answered rightly."""
    if not advice.mean_costs:
        return min(0.0, advice.expected_cost_per_case.low or 0.0)
    share = results.settings.prevalence or results.data.prevalence
    return share * advice.mean_costs["tp"] + (1 - share) * advice.mean_costs["tn"]


def _step(costs: list[float], difference: float) -> Decimal:
    """The place of the last digit: more would be false precision."""
    needs = [*((abs(cost), _DIGITS_OF_A_COST) for cost in costs), (abs(difference), _DIGITS_OF_A_DIFFERENCE)]
    largest = max(size for size, _ in needs)
    places = [math.floor(math.log10(size)) + 1 - digits for size, digits in needs if size > _NOISE * largest]
    return Decimal(1).scaleb(min(places, default=0))


def _rounded(estimate: Estimate, step: Decimal, value: Decimal | None = None) -> Sum:
    def at(number: float, rounding: str) -> Decimal:
        return Decimal(f"{number:.14g}").quantize(step, rounding)

    if value is None:
        value = at(estimate.value or 0, ROUND_HALF_UP)
    if estimate.low is None or estimate.high is None:
        return Sum(value)
    return Sum(value, min(value, at(estimate.low, ROUND_FLOOR)), max(value, at(estimate.high, ROUND_CEILING)))


def _exchange(cost_ratio: float | None) -> Exchange:
    if cost_ratio is None or cost_ratio >= 1:
        return Exchange("fn", "fp", cost_ratio)
    return Exchange("fp", "fn", 1 / cost_ratio if cost_ratio else None)


def _prices(results: Results) -> Prices:
    settings = results.settings
    if not results.data.is_binary:
        return "matrix"
    if settings.has_cost_columns:
        return "by_case"
    return "ratio" if settings.cost_tp or settings.cost_tn else "two"
