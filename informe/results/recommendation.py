"""Rules for deciding, and which one to use."""

import math
from dataclasses import replace
from typing import Literal

from informe.arrays import Mass
from informe.decision.policy import CEILINGS, Limit
from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.metrics.thresholds import Cutoffs, Direction
from informe.results.base import Frozen
from informe.results.groups import Slice

Action = Literal["model", "keep", "flag_none", "flag_all", "review_all", "always_class", "infeasible"]


class Step(Frozen):
    """A line of the table that is a rule by case. It holds up to the next line's start."""

    start: float | None  # the least amount that it takes; None in the first line
    threshold: float | None  # on the model's own scale; None flags nobody
    flags_all: bool = False  # whatever the score; then there is no threshold


class Review(Frozen):
    """The cases that go to a person, who is taken to answer them rightly."""

    # With two classes, the score at which review starts, on the model's own scale: it ends where flagging
    # starts. With more, the least expected cost from which a case goes. None if no case can go, or all do.
    threshold: float | None = None
    n: Mass  # with weights, their sum
    positives: Mass | None = None
    by_class: dict[str, Mass] = {}  # with more than two classes, by the real one

    @property
    def negatives(self) -> Mass:
        """The reviewed cases that are not positive."""
        return self.n - (self.positives or 0)

    def counted_right(self, others: Confusion) -> Confusion:
        """Add the reviewed cases, as right answers, to the matrix of the others."""
        return replace(others, tp=others.tp + (self.positives or 0), tn=others.tn + self.negatives)


class RuleResult(Frozen):
    """A rule, whole: enough to decide new cases. `confusion` leaves out the cases that it sends to review."""

    action: Action
    rule: Literal["threshold", "per_case"] = "threshold"
    model: str | None = None
    inverted: bool = False
    threshold: float | None = None  # on the model's own scale; None where no single one flags
    steps: tuple[Step, ...] = ()  # of a rule by case, from the least amount
    steps_by: str | None = None  # the column of those amounts; None if they are each case's cost ratio
    review: Review | None = None  # wherever review has a price, even if this rule sends nothing
    unit: str | None = None
    flags_low: bool = False  # a case is flagged at or under the threshold
    predicted_class: str | None = None  # the constant answer, with more than two classes
    confusion: Confusion | None = None
    frequencies: Confusion | None = None  # the matrix of a round number of cases, where the model will work
    cost_per_case: float | None = None  # seen on these data
    meets_limits: bool = True

    @property
    def reviews(self) -> bool:
        """Whether it sends any of these cases to review."""
        return self.review is not None and self.review.n > 0

    def decides_as(self, other: "RuleResult") -> bool:
        """Tell whether two rules decide alike, whatever each is recommended for."""
        return self._terms() == other._terms()

    def _terms(self) -> object:
        """Return the fields that determine the rule's decisions."""
        band = self.review.threshold if self.review else None
        return self.model, self.inverted, self.threshold, self.steps, band, self.reviews

    @property
    def is_one_threshold(self) -> bool:
        """Whether it is one threshold at most, with neither a table nor a band for review."""
        return not self.steps and not (self.review and (self.review.n or self.review.threshold is not None))

    def cutoffs(self, is_label: bool = False, lower_is_positive: bool = False) -> Cutoffs:
        """Turn a rule for two classes into the cut-offs that decide scores as the model gives them.

        With `lower_is_positive`, they are for scores that were already negated for that reason.
        A label model scores 1 where it says positive, and 0 elsewhere.
        """
        if self.model is None:
            flags_all = self.confusion is not None and self.confusion.flagged > 0
            review_from = -math.inf if self.reviews else math.inf
            return Cutoffs((-math.inf if flags_all else math.inf,), review_from=review_from)
        if is_label:
            return Cutoffs((0.0 if self.inverted else 1.0,), inverted=self.inverted)

        def turned(threshold: float | None) -> float:
            return math.inf if threshold is None else Direction(self.flags_low).oriented(threshold)

        steps = self.steps or (Step(start=None, threshold=self.threshold),)
        return Cutoffs(
            thresholds=tuple(-math.inf if step.flags_all else turned(step.threshold) for step in steps),
            starts=tuple(step.start for step in steps if step.start is not None),
            review_from=turned(self.review.threshold if self.review else None),
            inverted=self.flags_low != lower_is_positive,
        )


class Range(Frozen):
    """A range of numbers. A `high` of None is infinity."""

    low: float
    high: float | None


class Challenger(Frozen):
    """The cheapest rule on these data, where the evidence is too weak to recommend it."""

    rule: RuleResult
    expected_cost_per_case: Estimate
    saving_per_case: Estimate


class BillLine(Frozen):
    """What the cases in one cell of the matrix cost in all."""

    cell: str  # or "review", for the person's fee alone
    cases: Mass  # with weights, their sum
    total: float
    weight: float  # brings the sample to the prevalence where the model will work


class Recommendation(RuleResult):
    """The rule to use, what it should cost on new cases, and how sure its saving is."""

    expected_cost_per_case: Estimate
    baseline: RuleResult | None
    saving_per_case: Estimate
    baseline_cost_per_case: Estimate | None = None
    forecast: Confusion | None = None  # the rule's matrix on as many new cases, with two classes
    forecast_review: Review | None = None  # the cases that the forecast leaves out
    forecast_by_class: dict[str, dict[str, Mass]] = {}  # with more classes: by the real one, then the answer
    held_out: Confusion | None = None  # the answers of the folds' rules, with two classes
    held_out_review: Review | None = None  # the cases that `held_out` leaves out
    by_case: Challenger | None = None  # a rule by case, not asked for, that clearly saves over this one
    likeliest_cost_per_case: float | None = None  # seen, were the model to answer its likeliest class
    costs_are_concentrated: bool = False  # a few cases carry so much that the intervals may be too short
    # The cheapest rule's saving with its model's unscored cases as errors, if a clear saving needed it.
    worst_case_saving: Estimate | None = None
    evidence: Literal["clear", "inconclusive"]
    tied_with: tuple[str, ...]
    challenger: Challenger | None = None
    mean_costs: dict[str, float] = {}  # of each cell; over its class, where it is a column
    cost_ratio: float | None = None
    holds_for_cost_ratio: Range | None = None
    nearly_as_cheap: Range | None = None  # thresholds of the cheapest model, within 5 % of its avoidable cost
    implied_threshold: float | None = None  # for a calibrated probability
    groups: tuple[Slice, ...] = ()  # where it is not the rule at which its model is shown
    bill: tuple[BillLine, ...] = ()
    options: tuple[RuleResult, ...]  # each candidate at its best and the trivial rules, cheapest first

    @property
    def is_undone_by_gaps(self) -> bool:
        """Whether the saving would be clear, but for the cases that its model left without a score."""
        return self.worst_case_saving is not None and not self.worst_case_saving.is_above(0)


class LimitResult(Frozen):
    """One limit, such as a capacity, and how the rule stands against it."""

    name: Limit
    bound: float
    seen: float
    on_new_cases: Estimate
    cost_per_case: float | None  # what lifting this limit alone would save, on these data

    @property
    def is_at_risk(self) -> bool:
        """Whether the interval on new cases allows that the limit is broken."""
        expected = self.on_new_cases
        return not (expected.is_below if self.name in CEILINGS else expected.is_above)(self.bound)


class LimitsResult(Frozen):
    """Whether any rule meets all the limits, and the one that does best."""

    state: Literal["met", "infeasible"]
    rule: RuleResult  # the best that meets the limits, or else the nearest
    items: tuple[LimitResult, ...]
    held_out: Confusion | None = None  # the answers behind the intervals on new cases
    forecast: Confusion | None = None  # the rule's matrix on as many new cases


class Band(Range):
    """A range of cost ratios with one winner."""

    action: Action
    model: str | None
    inverted: bool
    is_thin: bool = False  # nowhere in it does the winner lead by more than one miss or one false alarm


class Scenario(Frozen):
    """The cheapest rule at a round cost ratio."""

    cost_ratio: float
    rule: RuleResult
    is_thin: bool = False  # it leads by no more than one miss or one false alarm


class Sweep(Frozen):
    """A figure of each model, along a range of cost ratios or of probabilities."""

    along: tuple[float, ...]
    by_model: dict[str, tuple[float, ...]]
    flag_all: tuple[float, ...] = ()


class EqualCost(Frozen):
    """The line, in ROC space, of the rules that cost as much as the cheapest."""

    through: Confusion
    slope: float
