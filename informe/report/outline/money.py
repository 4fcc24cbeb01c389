"""Round sums of money together, so that they add up as they are printed."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import Literal

from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.results import Results
from informe.results.recommendation import Recommendation

ROUND_NUMBER = 1000  # of cases, for sums with no yearly volume
_DIGITS_OF_A_COST = 3
_DIGITS_OF_A_DIFFERENCE = 2
_NOISE = 1e-9  # of the largest sum: a smaller one is zero but for rounding

Prices = Literal["by_case", "two", "ratio", "matrix"]


class Amount(Record):
    """A rounded sum of money, with its interval rounded outwards."""

    value: Decimal
    low: Decimal | None = None
    high: Decimal | None = None

    def negated(self) -> "Amount":
        """Return the amount with the opposite sign."""
        if self.low is None or self.high is None:
            return Amount(-self.value)
        return Amount(-self.value, -self.high, -self.low)


class CostBalance(Record):
    """Costs for which baseline − expected = saving, digit for digit. With no saving, only the expected."""

    expected: Amount
    baseline: Amount | None = None
    saving: Amount | None = None


class ExchangeRate(Record):
    """How many errors of the cheaper kind cost as much as one of the dearer kind."""

    dearer: str
    cheaper: str
    times: float | None  # None if the cheaper costs nothing

    @property
    def is_even(self) -> bool:
        """Whether the rate is printed as 1."""
        return f"{self.times:.3g}" == "1"


class CostTiles(Record):
    """Page one's sums. Only one has a range, as those of a cost and a saving cannot be subtracted."""

    cases: int  # a year's if the volume is known, or else a round number
    expected: Amount
    baseline: Decimal | None
    difference: Amount | None  # a saving, unless it `costs_more`
    costs_more: bool
    may_be_a_gain: bool
    prices: Prices  # how the note under the tiles states the costs
    exchange: ExchangeRate

    @property
    def may_go_the_other_way(self) -> bool:
        """Whether the interval of the difference reaches the opposite sign."""
        return self.difference is not None and (self.difference.low or 0) < 0

    @property
    def at_worst(self) -> Decimal:
        """The most that the difference could go the other way."""
        return -(self.difference.low or Decimal()) if self.difference else Decimal()


def balance(expected: Estimate, saving: Estimate, baseline: Estimate | None, cases: int = 1) -> CostBalance:
    """Scale the costs to `cases` and round them alike. The saving is the difference of the rounded costs."""
    expected, saving = expected.rescaled(cases), saving.rescaled(cases)
    baseline = baseline.rescaled(cases) if baseline else None
    if baseline is None or abs(saving.value or 0) <= _NOISE * abs(baseline.value or 0):
        width = (expected.high or 0) - (expected.low or 0)
        return CostBalance(_rounded(expected, _rounding_step([expected.value or 0], width)))
    step = _rounding_step([baseline.value or 0, expected.value or 0], saving.value or 0)
    before, after = _rounded(baseline, step), _rounded(expected, step)
    return CostBalance(after, before, _rounded(saving, step, before.value - after.value))


def tiles(results: Results, advice: Recommendation, round_number: int) -> CostTiles:
    """Work out page one's sums, for a year's volume if it is known and else for `round_number` cases."""
    cases = results.settings.volume or round_number
    sums = balance(
        advice.expected_cost_per_case, advice.saving_per_case, advice.baseline_cost_per_case, cases
    )
    expected, difference = sums.expected, sums.saving
    if difference or any(each.figure == "cost_per_case" for each in results.criteria):
        expected = Amount(expected.value)
    if difference and sums.baseline:
        difference = _capped(
            difference, sums.baseline.value - Decimal(cases * _cost_with_no_errors(results, advice))
        )
    is_doubted = advice.evidence != "clear" and (results.doubts or advice.is_undone_by_gaps)
    if difference and is_doubted and advice.saving_per_case.is_above(0):
        difference = Amount(difference.value)  # its range would promise what the data cannot
    costs_more = difference is not None and difference.value < 0
    return CostTiles(
        cases=cases,
        expected=expected,
        baseline=sums.baseline.value if sums.baseline else None,
        difference=difference.negated() if difference and costs_more else difference,
        costs_more=costs_more,
        may_be_a_gain=min(expected.low or 0, expected.value, sums.baseline.value if sums.baseline else 0) < 0,
        prices=_prices(results),
        exchange=_exchange(advice.cost_ratio),
    )


def _capped(saving: Amount, avoidable: Decimal) -> Amount:
    """Drop a saving's upper bound if it exceeds the avoidable cost, which is printed with no margin."""
    if saving.value > 0 and saving.high is not None and saving.high > avoidable:
        return Amount(saving.value, saving.low)
    return saving


def _cost_with_no_errors(results: Results, advice: Recommendation) -> float:
    """Return the cost per case of always answering rightly."""
    if not advice.mean_costs:
        return min(0.0, advice.expected_cost_per_case.low or 0.0)
    share = results.settings.prevalence or results.data.prevalence
    return share * advice.mean_costs["tp"] + (1 - share) * advice.mean_costs["tn"]


def _rounding_step(costs: list[float], difference: float) -> Decimal:
    """Return the place of the last digit worth printing, as a power of ten."""
    needs = [*((abs(cost), _DIGITS_OF_A_COST) for cost in costs), (abs(difference), _DIGITS_OF_A_DIFFERENCE)]
    largest = max(size for size, _ in needs)
    places = [math.floor(math.log10(size)) + 1 - digits for size, digits in needs if size > _NOISE * largest]
    return Decimal(1).scaleb(min(places, default=0))


def _rounded(estimate: Estimate, step: Decimal, value: Decimal | None = None) -> Amount:
    """Round an estimate to `step`, and its interval outwards. A given `value` replaces the estimate's."""

    def at(number: float, rounding: str) -> Decimal:
        return Decimal(f"{number:.14g}").quantize(step, rounding)

    if value is None:
        value = at(estimate.value or 0, ROUND_HALF_UP)
    if estimate.low is None or estimate.high is None:
        return Amount(value)
    return Amount(
        value, min(value, at(estimate.low, ROUND_FLOOR)), max(value, at(estimate.high, ROUND_CEILING))
    )


def _exchange(cost_ratio: float | None) -> ExchangeRate:
    if cost_ratio is None or cost_ratio >= 1:
        return ExchangeRate("fn", "fp", cost_ratio)
    return ExchangeRate("fp", "fn", 1 / cost_ratio if cost_ratio else None)


def _prices(results: Results) -> Prices:
    """Choose how page one states the costs."""
    settings = results.settings
    if not results.data.is_binary:
        return "matrix"
    if settings.has_cost_columns:
        return "by_case"
    return "ratio" if settings.cost_tp or settings.cost_tn else "two"
