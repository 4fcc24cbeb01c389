"""Rules for deciding, and which one to use."""

from typing import Literal

from informe.metrics.confusion import Confusion
from informe.results.base import Frozen

Action = Literal["model", "keep", "flag_none", "flag_all", "always_class", "infeasible"]


class RuleResult(Frozen):
    action: Action
    model: str | None = None
    inverted: bool = False
    threshold: float | None = None  # on the model's own scale; None for a label model
    flags_low: bool = False  # a case is flagged at or under the threshold
    confusion: Confusion | None = None
    frequencies: Confusion | None = None  # the same matrix, out of a round number of cases
    cost_per_case: float | None = None
    total_cost: float | None = None


class Recommendation(RuleResult):
    baseline: RuleResult
    options: tuple[RuleResult, ...]  # each candidate at its best and the trivial rules, cheapest first


class Band(Frozen):
    """A range of cost ratios with one winner. A `high` of None is infinity."""

    low: float
    high: float | None
    action: Action
    model: str | None
    inverted: bool


class Scenario(Frozen):
    """The cheapest rule at a round cost ratio."""

    cost_ratio: float
    rule: RuleResult
