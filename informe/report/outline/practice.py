"""Outline page one's worked example: a rule on a round number of cases, or a model class by class."""

import math
from dataclasses import replace
from typing import Literal

from informe.metrics.confusion import Confusion, natural_frequencies, scaled_count
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.report.outline.matrices import ConfusedPair, TopRanked, confusions, hardest, small_classes
from informe.results import Results
from informe.results.models import PICKED, ClassResult, ModelResult
from informe.results.recommendation import Review, RuleResult

MOST_CLASSES_SHOWN = 6
MOST_MISTAKES_SHOWN = 3
PRICE_TOLERANCE = 0.01  # between the price of the whole cases shown and the sum printed above them
_FINER = 10  # times more cases are shown where rounding to fewer would change their cost

Role = Literal["in_use", "nearest", "cheapest", "proposed", "model"]
# Whether the counts speak for new cases: the rule never saw them, or was fixed before, or was fitted to them.
Basis = Literal["held_out", "fixed", "fitted"]


class RuleOutcomes(Record):
    """What a rule does with a number of cases."""

    rule: RuleResult
    counts: Confusion  # of all the cases: a reviewed one is answered rightly
    review: Review

    @property
    def outright(self) -> Confusion:
        """The matrix of the cases that nobody reviews."""
        tp, tn = self.counts.tp - (self.review.positives or 0), self.counts.tn - self.review.negatives
        return replace(self.counts, tp=tp, tn=tn)

    @property
    def share_flagged(self) -> float:
        """The share of the cases that are flagged without review."""
        return self.outright.flagged / self.counts.n

    @property
    def share_reviewed(self) -> float:
        """The share of the cases that go to review."""
        return self.review.n / self.counts.n

    @property
    def share_cleared(self) -> float:
        """The share of the cases that are neither flagged nor reviewed."""
        return self.outright.cleared / self.counts.n

    @property
    def has_fractions(self) -> bool:
        """Whether some outcome is too rare to make a whole case."""
        return any(cases % 1 for cases in (self.counts.fn, self.counts.fp, self.review.n))

    @property
    def places(self) -> int:
        """The decimals at which the three percentages are exact, and so add up."""
        return round(math.log10(self.counts.n)) - 2

    def in_whole_cases(self, prevalence: float | None, finer: int) -> "RuleOutcomes":
        """Rescale to natural frequencies: whole cases out of a round number, multiplied by `finer`."""
        whole = natural_frequencies(self.counts, prevalence, finer)
        positives = scaled_count(self.review.positives or 0, self.counts.tp, whole.tp)
        negatives = scaled_count(self.review.negatives, self.counts.tn, whole.tn)
        return RuleOutcomes(self.rule, whole, Review(n=positives + negatives, positives=positives))


class Practice(Record):
    """The rule that page one illustrates, in natural frequencies."""

    after: RuleOutcomes
    before: RuleOutcomes | None  # the rule that it would replace
    role: Role
    basis: Basis
    has_default_threshold: bool
    cases_per_dot: int
    prices_exactly: bool  # or else the rounding to whole cases shows beside the sums
    sensitivity: Estimate | None


class ClassOverview(Record):
    """What page one shows of a model of many classes: its hardest classes and commonest mistakes."""

    model: ModelResult
    accuracy: Estimate | None
    hardest: TopRanked[ClassResult]
    are_all: bool
    small: tuple[str, ...]  # those picked that have too few cases
    mistakes: TopRanked[ConfusedPair]
    share_reviewed: float


def practice(results: Results, judged: ModelResult) -> Practice | None:
    """Illustrate the recommended rule, or else the judged model's. Return None unless it is binary."""
    advice = results.recommendation
    rule = advice or (results.limits.rule if results.limits else judged.shown)
    if rule is None or rule.confusion is None:
        return None
    role = _role(results, rule, judged.in_use)
    basis, future = _forecast(results, judged, rule, role)
    replaced = advice.baseline if advice and not results.is_infeasible else judged.in_use
    exact = [future]
    if replaced and replaced.confusion and role != "in_use" and replaced.confusion != rule.confusion:
        exact.append(_with_review(replaced, replaced.confusion, replaced.review))

    for finer in (1, _FINER):
        rounded = [each.in_whole_cases(results.settings.prevalence, finer) for each in exact]
        prices_exactly = all(
            _rounding_keeps_cost(results, *pair) for pair in zip(exact, rounded, strict=True)
        )
        if prices_exactly:
            break
    after, *before = rounded
    is_foreseen = (
        rule is judged.shown and basis == "fixed" and not has_criterion_on(results, "sensitivity", "fnr")
    )
    return Practice(
        after=after,
        before=before[0] if before else None,
        role=role,
        basis=basis,
        has_default_threshold=role == "model" and judged.threshold_source == "half",
        cases_per_dot=finer,
        prices_exactly=prices_exactly,
        sensitivity=judged.indicators["sensitivity"] if is_foreseen else None,
    )


def _with_review(rule: RuleResult, others: Confusion, review: Review | None) -> RuleOutcomes:
    """Build a rule's outcomes from the matrix of its unreviewed cases. Reviewed ones count as hits."""
    review = review or Review(n=0)
    return RuleOutcomes(rule, review.counted_right(others), review)


def _role(results: Results, rule: RuleResult, in_use: RuleResult | None) -> Role:
    """Tell why page one shows this rule."""
    if in_use and rule.decides_as(in_use):
        return "in_use"
    if results.is_infeasible:
        return "nearest"
    if results.recommendation:
        return "cheapest"
    return "proposed" if results.limits else "model"


def _forecast(
    results: Results, judged: ModelResult, rule: RuleResult, role: Role
) -> tuple[Basis, RuleOutcomes]:
    """Return the outcomes that best stand for new cases, and what they are based on."""
    assert rule.confusion is not None
    seen = _with_review(rule, rule.confusion, rule.review)
    if rule.model is None or role == "in_use":
        return "fixed", seen
    if role == "model":
        return "fitted" if judged.threshold_source in PICKED else "fixed", seen
    advice = results.recommendation
    chosen = advice or results.limits
    # Results with no forecast took their sums from the held-out answers.
    matrix = (chosen.forecast or chosen.held_out) if chosen else None
    if matrix is None:
        return "fitted", seen
    future = _with_review(
        rule, matrix, (advice.forecast_review or advice.held_out_review) if advice else None
    )
    # Page one cannot tell of a rule with review and of counts with none, or the other way round.
    return ("held_out", future) if bool(future.review.n) == rule.reviews else ("fitted", seen)


def _rounding_keeps_cost(results: Results, seen: RuleOutcomes, whole: RuleOutcomes) -> bool:
    """Tell whether a reader who prices the whole cases gets the sum printed above them.

    Costs that vary by case cannot be checked in that way, so they always pass.
    """
    advice, settings = results.recommendation, results.settings
    if advice is None or results.is_infeasible or settings.has_cost_columns:
        return True
    costs, fee = advice.mean_costs, settings.cost_review or 0

    def price(outcomes: RuleOutcomes, share: float) -> float:
        m, review = outcomes.counts, outcomes.review
        of_positives = m.tp * costs["tp"] + m.fn * costs["fn"] + fee * (review.positives or 0)
        of_negatives = m.fp * costs["fp"] + m.tn * costs["tn"] + fee * review.negatives
        return share * of_positives / m.positives + (1 - share) * of_negatives / m.negatives

    exact = price(seen, settings.prevalence or results.data.prevalence)
    rounded = price(whole, whole.counts.positives / whole.counts.n)
    return abs(rounded - exact) <= PRICE_TOLERANCE * abs(exact)


def classes(results: Results, model: ModelResult) -> ClassOverview | None:
    """Outline page one's view of a model of many classes, or return None with two."""
    if not model.classes:
        return None
    are_all = len(model.classes) <= MOST_CLASSES_SHOWN
    ranked = sorted(model.classes, key=lambda each: each.indicators["sensitivity"].value or 0)
    shown = TopRanked(tuple(ranked)) if are_all else hardest(results, model, MOST_CLASSES_SHOWN)
    return ClassOverview(
        model=model,
        accuracy=None if has_criterion_on(results, "accuracy") else model.indicators["accuracy"],
        hardest=shown,
        are_all=are_all,
        small=() if are_all else small_classes(results, shown.items),
        mistakes=confusions(model, MOST_MISTAKES_SHOWN),
        share_reviewed=model.shown.review.n / results.data.mass if model.shown and model.shown.review else 0,
    )


def has_criterion_on(results: Results, *figures: str) -> bool:
    """Tell whether an overall criterion judges one of these figures.

    If so, page one gives no other interval of the figure than the one that decided the criterion.
    """
    return any(each.is_overall and each.figure in figures for each in results.criteria)
