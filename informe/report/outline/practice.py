"""What page one shows at work: a rule on a round number of cases, or a model class by class."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from informe.metrics.confusion import Confusion, natural_frequencies, scaled
from informe.metrics.intervals import Estimate
from informe.report.outline.matrices import Confused, Leading, confusions, hardest, small_among
from informe.results import Results
from informe.results.models import PICKED, ClassResult, ModelResult
from informe.results.recommendation import Review, RuleResult

MOST_CLASSES_SHOWN = 6
MOST_MISTAKES_TOLD = 3
PRICE_TOLERANCE = 0.01  # between the price of the whole cases told and the sum printed above them
_FINER = 10  # times more cases are told, where fewer would not price right

Role = Literal["in_use", "nearest", "cheapest", "proposed", "model"]
# Whether the counts speak for new cases: the rule never saw them, or was fixed before, or was fitted to them.
Basis = Literal["held_out", "fixed", "fitted"]


@dataclass(frozen=True)
class Outcomes:
    rule: RuleResult
    counts: Confusion  # of all the cases: a reviewed one is answered rightly
    review: Review

    @property
    def outright(self) -> Confusion:
        """Of the cases that nobody reviews."""
        tp, tn = self.counts.tp - (self.review.positives or 0), self.counts.tn - self.review.negatives
        return replace(self.counts, tp=tp, tn=tn)

    @property
    def share_flagged(self) -> float:
        return self.outright.flagged / self.counts.n

    @property
    def share_reviewed(self) -> float:
        return self.review.n / self.counts.n

    @property
    def share_cleared(self) -> float:
        return self.outright.cleared / self.counts.n

    @property
    def places(self) -> int:
        """The decimals at which the three percentages are exact, and so add up."""
        return round(math.log10(self.counts.n)) - 2

    def in_whole_cases(self, prevalence: float | None, finer: int) -> "Outcomes":
        whole = natural_frequencies(self.counts, prevalence, finer)
        positives = scaled(self.review.positives or 0, self.counts.tp, round(whole.tp))
        negatives = scaled(self.review.negatives, self.counts.tn, round(whole.tn))
        return Outcomes(self.rule, whole, Review(n=positives + negatives, positives=positives))


@dataclass(frozen=True)
class Practice:
    after: Outcomes
    before: Outcomes | None  # the rule that it would replace
    role: Role
    basis: Basis
    cases_per_dot: int
    prices_exactly: bool  # or else the rounding to whole cases shows beside the sums
    sensitivity: Estimate | None


@dataclass(frozen=True)
class Classes:
    model: ModelResult
    accuracy: Estimate | None
    hardest: Leading[ClassResult]
    are_all: bool
    small: tuple[str, ...]  # those picked that have too few cases
    mistakes: Leading[Confused]
    share_reviewed: float


def practice(results: Results, judged: ModelResult) -> Practice | None:
    advice = results.recommendation
    rule = advice or (results.limits.rule if results.limits else judged.shown)
    if rule is None or rule.confusion is None:
        return None
    role = _role(results, rule, judged.in_use)
    basis, future = _future(results, rule, role)
    replaced = advice.baseline if advice and not results.is_infeasible else judged.in_use
    told = [future]
    if replaced and replaced.confusion and role != "in_use" and replaced.confusion != rule.confusion:
        told.append(_outcomes(replaced, replaced.confusion, replaced.review))

    for finer in (1, _FINER):
        rounded = [each.in_whole_cases(results.settings.prevalence, finer) for each in told]
        prices_exactly = all(_prices_right(results, *pair) for pair in zip(told, rounded, strict=True))
        if prices_exactly:
            break
    after, *before = rounded
    is_foreseen = rule is judged.shown and basis == "fixed" and not is_judged(results, "sensitivity", "fnr")
    return Practice(
        after=after,
        before=before[0] if before else None,
        role=role,
        basis=basis,
        cases_per_dot=finer,
        prices_exactly=prices_exactly,
        sensitivity=judged.indicators["sensitivity"] if is_foreseen else None,
    )


def _outcomes(rule: RuleResult, others: Confusion, review: Review | None) -> Outcomes:
    review = review or Review(n=0)
    return Outcomes(rule, review.counted_right(others), review)


def _role(results: Results, rule: RuleResult, in_use: RuleResult | None) -> Role:
    if in_use and rule.decides_as(in_use):
        return "in_use"
    if results.is_infeasible:
        return "nearest"
    if results.recommendation:
        return "cheapest"
    return "proposed" if results.limits else "model"


def _future(results: Results, rule: RuleResult, role: Role) -> tuple[Basis, Outcomes]:
    """What best stands for new cases. Schema 1 did not store the held-out matrix."""
    assert rule.confusion is not None
    seen = _outcomes(rule, rule.confusion, rule.review)
    if rule.model is None or role == "in_use":
        return "fixed", seen
    if role == "model":
        return "fitted" if results.models[0].threshold_source in PICKED else "fixed", seen
    advice = results.recommendation
    chosen, review = advice or results.limits, advice.held_out_review if advice else None
    if chosen is None or chosen.held_out is None:
        return "fitted", seen
    held_out = _outcomes(rule, chosen.held_out, review)
    # The folds may have chosen review where the rule has none, and page one cannot tell of both.
    return ("held_out", held_out) if bool(held_out.review.n) == rule.reviews else ("fitted", seen)


def _prices_right(results: Results, seen: Outcomes, whole: Outcomes) -> bool:
    """A reader who prices the cases told should get the sum printed. Costs by case cannot be so priced."""
    advice, settings = results.recommendation, results.settings
    if advice is None or results.is_infeasible or settings.has_cost_columns:
        return True
    costs, fee = advice.mean_costs, settings.cost_review or 0

    def price(told: Outcomes, share: float) -> float:
        m, review = told.counts, told.review
        of_positives = m.tp * costs["tp"] + m.fn * costs["fn"] + fee * (review.positives or 0)
        of_negatives = m.fp * costs["fp"] + m.tn * costs["tn"] + fee * review.negatives
        return share * of_positives / m.positives + (1 - share) * of_negatives / m.negatives

    exact = price(seen, settings.prevalence or results.data.prevalence)
    rounded = price(whole, whole.counts.positives / whole.counts.n)
    return abs(rounded - exact) <= PRICE_TOLERANCE * abs(exact)


def classes(results: Results, model: ModelResult) -> Classes | None:
    if not model.classes:
        return None
    are_all = len(model.classes) <= MOST_CLASSES_SHOWN
    ranked = sorted(model.classes, key=lambda each: each.indicators["sensitivity"].value or 0)
    shown = Leading(tuple(ranked)) if are_all else hardest(results, model, MOST_CLASSES_SHOWN)
    return Classes(
        model=model,
        accuracy=None if is_judged(results, "accuracy") else model.indicators["accuracy"],
        hardest=shown,
        are_all=are_all,
        small=() if are_all else small_among(results, shown.items),
        mistakes=confusions(model, MOST_MISTAKES_TOLD),
        share_reviewed=model.shown.review.n / results.data.mass if model.shown and model.shown.review else 0,
    )


def is_judged(results: Results, *figures: str) -> bool:
    """Page one gives no other interval of a figure than the one that decided its criterion."""
    return any(each.is_overall and each.figure in figures for each in results.criteria)
