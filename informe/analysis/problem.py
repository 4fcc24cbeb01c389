"""The decision to be made for two classes, and its rules as the results state them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from informe.arrays import Ints, Mass, Masses
from informe.cases import BinaryCases, MulticlassCases
from informe.decision.by_case import TableFitter
from informe.decision.class_review import REVIEW, Reviewer, counted_right
from informe.decision.costs import Costs
from informe.decision.frontier import OneCase
from informe.decision.kinds import Kind, Search
from informe.decision.multiclass import (
    ClassAdvice,
    ClassRule,
    advise_classes,
    cost_of_likeliest,
    reviews_by_class,
)
from informe.decision.policy import Limits, Policy
from informe.decision.review import ReviewFitter
from informe.decision.rules import Candidate, Rule
from informe.metrics.confusion import Confusion, natural_frequencies
from informe.metrics.intervals import Estimate
from informe.metrics.thresholds import Direction
from informe.results.data import Rounded
from informe.results.models import Optimum, ThresholdSource
from informe.results.recommendation import Action, Challenger, Recommendation, Review, RuleResult, Step
from informe.settings.validation import Settings


@dataclass(frozen=True)
class DecisionProblem:
    """The cases, what errors cost and what a rule must meet. Results name a model and use its own scale."""

    cases: BinaryCases
    costs: Costs | None
    limits: Limits
    kind: Kind | None = None  # of the rules that compete with single thresholds
    amounts_column: str | None = None  # the only cost column, if there is just one
    costed_by_column: tuple[str, ...] = ()  # cells of the matrix
    grid_digits: Mapping[str, int | None] = field(default_factory=dict)  # where an engine rounded a model

    @classmethod
    def of(cls, cases: BinaryCases, settings: Settings, rounded: Iterable[Rounded] = ()) -> "DecisionProblem":
        limits = Limits(settings.limits(), settings.prevalence)
        by_column = {cell: cost for cell, cost in settings.cell_costs().items() if isinstance(cost, str)}
        columns = set(by_column.values())
        return cls(
            cases,
            _costs(cases, settings),
            limits,
            _kind(settings),
            columns.pop() if len(columns) == 1 else None,
            tuple(by_column),
            {each.model: each.digits for each in rounded},
        )

    @property
    def prevalence(self) -> float | None:
        return self.limits.prevalence

    @cached_property
    def one_case(self) -> OneCase:
        positive, sampling = self.cases.positive, self.cases.sampling
        return OneCase(sampling.mean_weight(positive), sampling.mean_weight(~positive))

    @property
    def policy(self) -> Policy | None:
        """None if there are neither costs nor limits to choose by."""
        if self.costs is None and not self.limits.bounds:
            return None
        if self.costs:
            return Policy(self.costs, self.limits)
        tally, lightest = self.cases.tallies[0], self.cases.sampling.lightest
        return Policy(self.limits.in_place_of_costs(tally.positives, tally.negatives, lightest), self.limits)

    def improved(self, optima: Iterable[Rule], policy: Policy) -> list[Rule]:
        """Each candidate's best rule of the kind asked for, given its best threshold."""
        search = Search(self.cases, policy, self.kind)
        return [search.improved(single) for single in optima]

    def given_rule(self, candidate: Candidate) -> Rule | None:
        """The model's rule, if the user or the previous report gave one."""
        model = self.cases.models[candidate.model]
        if model.inherited is not None:
            return Rule.of(candidate, model.inherited, self.cases)
        return None if model.threshold is None else Rule.at(candidate, model.threshold)

    def direction(self, candidate: Candidate) -> Direction:
        """An inverse flags the other end of its model's scale."""
        return Direction(self.cases.models[candidate.model].lower_is_positive != candidate.inverted)

    def threshold(self, rule: Rule) -> float | None:
        if rule.candidate.is_label or (threshold := rule.threshold) is None:
            return None
        return self.direction(rule.candidate).turned(threshold)

    def rule_result(self, rule: Rule) -> RuleResult:
        """A rule that flags nobody or everybody is named as that, whichever model it came from."""
        described = self.model_rule_result(rule)
        if rule.action == "model":
            return described
        no_model = {"model": None, "inverted": False, "threshold": None, "unit": None, "flags_low": False}
        review = described.review and described.review.model_copy(update={"threshold": None})
        return described.model_copy(update={"action": rule.action, "review": review, **no_model})

    def model_rule_result(self, rule: Rule) -> RuleResult:
        flagged, seen = rule.tally.confusion(rule.cut), rule.tally.confusion(rule.review_cut)
        steps, review_from = self._steps(rule), rule.review_threshold
        if review_from is not None:
            review_from = self.direction(rule.candidate).turned(review_from)
        return RuleResult(
            action="model",
            rule="per_case" if steps else "threshold",
            steps=steps,
            steps_by=self.amounts_column if steps else None,
            review=self.review(seen.tp - flagged.tp, seen.fp - flagged.fp, review_from),
            model=self.cases.models[rule.candidate.model].name,
            inverted=rule.candidate.inverted,
            threshold=self.threshold(rule),
            unit=self.cases.models[rule.candidate.model].unit,
            flags_low=self.direction(rule.candidate).lower_is_positive,
            confusion=Confusion(tp=flagged.tp, fp=flagged.fp, fn=seen.fn, tn=seen.tn),
            frequencies=natural_frequencies(rule.confusion, self.prevalence),
            cost_per_case=Policy(self.costs).cost(rule) if self.costs else None,
            meets_limits=not self.limits.shortfall(rule.tally, *rule.cuts).any(),
        )

    def review(self, positives: Mass, negatives: Mass, threshold: float | None = None) -> Review | None:
        """None where review has no price and plays no part."""
        is_priced = self.costs is not None and self.costs.review is not None
        if not (is_priced or positives or negatives or threshold is not None):
            return None
        return Review(threshold=threshold, n=positives + negatives, positives=positives)

    def _steps(self, rule: Rule) -> tuple[Step, ...]:
        if rule.stated is None or not rule.stated.starts:
            return ()
        turned = self.direction(rule.candidate).turned
        return tuple(
            Step(
                start=start, threshold=turned(bar) if math.isfinite(bar) else None, flags_all=bar == -math.inf
            )
            for start, bar in zip((None, *rule.stated.starts), rule.stated.thresholds, strict=True)
        )

    def optimum(self, rule: Rule | None) -> Optimum | None:
        if rule is None or rule.candidate.is_label:
            return None
        found = self.model_rule_result(rule)
        if found.cost_per_case is None or not found.meets_limits:
            return None
        return Optimum(threshold=found.threshold, confusion=rule.confusion, cost_per_case=found.cost_per_case)


def _kind(settings: Settings) -> Kind | None:
    if settings.rule == "per_case":
        return TableFitter
    return None if settings.cost_review is None else ReviewFitter


def _costs(cases: BinaryCases, settings: Settings) -> Costs | None:
    if settings.cost_fp is None:
        return None

    def mean(cell: str, given: float | str) -> float:
        if not isinstance(given, str):
            return given
        values = cases.cost_if_wrong if cell in ("fp", "fn") else cases.cost_if_right
        assert values is not None
        rows = cases.positive == (cell in ("tp", "fn"))
        return float(np.average(values[rows], weights=cases.sampling.take(rows).masses))

    cells = {cell: mean(cell, given) for cell, given in settings.cell_costs().items()}
    return Costs(**cells, prevalence=settings.prevalence, review=settings.cost_review)


# MERGED: The rules of a problem of more than two classes, as the results state them.


@dataclass(frozen=True, eq=False)
class ClassProblem:
    cases: MulticlassCases
    reviewer: Reviewer | None
    doubtful: bool

    @classmethod
    def of(cls, cases: MulticlassCases, settings: Settings, doubtful: bool) -> "ClassProblem":
        fee = settings.cost_review
        return cls(cases, None if fee is None else Reviewer(fee, settings.review_capacity), doubtful)

    @property
    def fee(self) -> float | None:
        return self.reviewer.fee if self.reviewer else None

    @cached_property
    def in_use(self) -> ClassRule | None:
        """That of the first model which has one from the previous report."""
        inherited = (k for k, model in enumerate(self.cases.models) if model.inherits_rule)
        return next(map(self.shown_rule, inherited), None)

    @cached_property
    def advice(self) -> ClassAdvice:
        return advise_classes(self.cases, self.reviewer, self.in_use, self.doubtful)

    def source(self, k: int) -> ThresholdSource | None:
        """Of the cut at which the kth model is shown. None if it can have none."""
        model = self.cases.models[k]
        if model.inherits_rule:
            return "previous"
        return "cost" if self.reviewer and model.probabilities is not None else None

    def shown_rule(self, k: int) -> ClassRule:
        if self.source(k) == "cost":
            return self.advice.optima[k]
        return ClassRule(k, self.cases.models[k].review_from)

    def cost_per_case(self, said: Ints) -> float:
        cases = self.cases
        matrix = cases.crosstab(counted_right(said, cases)).masses
        fees = (self.fee or 0) * reviews_by_class(cases, said).sum()
        return float(((matrix * np.array(cases.cost_matrix)).sum() + fees) / matrix.sum())

    def rule_result(self, rule: ClassRule, model_action: Action = "model") -> RuleResult:
        cases, said = self.cases, rule.answers(self.cases)
        review = self._review(reviews_by_class(cases, said), rule.review_from)
        cost = self.cost_per_case(said)
        if rule.model is not None:
            share = np.average(said == REVIEW, weights=cases.sampling.masses)
            return RuleResult(
                action=model_action,
                model=cases.models[rule.model].name,
                review=review,
                cost_per_case=cost,
                meets_limits=self.reviewer is None or bool(self.reviewer.can_take(share)),
            )
        if rule.constant is None or rule.constant == REVIEW:
            return RuleResult(action="review_all", review=review, cost_per_case=cost)
        label = cases.labels[rule.constant]
        return RuleResult(action="always_class", predicted_class=label, review=review, cost_per_case=cost)

    def recommendation(self) -> Recommendation:
        advice, models = self.advice, self.cases.models
        best = advice.cheapest_seen
        baseline, seen = self.rule_result(advice.baseline, "keep"), self.rule_result(best)
        kept = Recommendation(
            **dict(baseline),
            expected_cost_per_case=advice.baseline_cost,
            baseline=baseline,
            baseline_cost_per_case=advice.baseline_cost,
            held_out_review=self._review(advice.held_out_reviews),
            saving_per_case=Estimate(0.0, 0.0, 0.0),
            evidence="inconclusive",
            tied_with=(),
            options=self._options(baseline),
        )
        if advice.replaces_baseline:
            likeliest = None if best.model is None else cost_of_likeliest(self.cases, models[best.model])
            change = {
                "expected_cost_per_case": advice.expected_cost,
                "likeliest_cost_per_case": likeliest,
                "saving_per_case": advice.saving,
                "evidence": "clear" if advice.saving.is_above(0) and not self.doubtful else "inconclusive",
                "tied_with": tuple(models[k].name for k in advice.tied_with),
            }
            return kept.model_copy(update=dict(seen) | change)
        if best == advice.baseline:
            return kept
        challenger = Challenger(
            rule=seen, expected_cost_per_case=advice.expected_cost, saving_per_case=advice.saving
        )
        return kept.model_copy(update={"challenger": challenger})

    def _options(self, baseline: RuleResult) -> tuple[RuleResult, ...]:
        advice = self.advice
        others = [rule for rule in (*advice.trivial, *advice.optima) if rule != advice.baseline]
        options = (baseline, *map(self.rule_result, others))
        return tuple(sorted(options, key=lambda option: option.cost_per_case or 0))

    def _review(self, by_class: Masses, threshold: float | None = None) -> Review | None:
        if self.reviewer is None:
            return None
        named = zip(self.cases.labels, by_class.tolist(), strict=True)
        return Review(
            threshold=threshold,
            n=by_class.sum().item(),
            by_class={label: mass for label, mass in named if mass},
        )
