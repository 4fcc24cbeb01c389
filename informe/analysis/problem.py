"""The decision that the settings pose, and its rules and advice as the results state them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import cached_property
from typing import Any, Generic, Self

import numpy as np

from informe.arrays import Masses
from informe.cases import BinaryCases, Cases, MulticlassCases
from informe.decision.advice import Advice, Prospect
from informe.decision.binary import Fitter
from informe.decision.by_case import TableFitter
from informe.decision.class_review import Reviewer
from informe.decision.costs import Costs
from informe.decision.folds import CasesT
from informe.decision.frontier import CaseWeights
from informe.decision.multiclass import ClassContest, ClassRule
from informe.decision.policy import Limits, Policy
from informe.decision.review import ReviewFitter
from informe.decision.rules import REVIEW, BinaryRule, Candidate, RuleT
from informe.metrics.confusion import Confusion, natural_frequencies
from informe.metrics.thresholds import Direction
from informe.records import Record
from informe.results.data import Rounded
from informe.results.models import Optimum, ThresholdSource
from informe.results.recommendation import Challenger, Recommendation, Review, RuleResult, Step
from informe.settings.validation import Settings


class Problem(Record, ABC, Generic[CasesT, RuleT], eq=False):
    """The cases and what their decisions cost, with the way in which results describe a rule for them."""

    cases: CasesT

    @abstractmethod
    def rule_result(self, rule: RuleT) -> RuleResult:
        """Describe a rule, with what it does on the cases."""

    @abstractmethod
    def baseline_result(self, rule: RuleT) -> RuleResult:
        """Describe the rule that the advice is compared with."""

    @abstractmethod
    def review(self, by_class: Masses, threshold: float | None = None) -> Review | None:
        """Describe the reviewed cases from the mass of each real class, unless review plays no part."""

    def recommended_rule(self, advice: Advice[RuleT]) -> RuleResult:
        """Describe the recommended rule. Its action says if it is kept, or if it breaks a limit."""
        rule = advice.recommended.rule
        if rule is advice.baseline:
            return _as_kept(self.baseline_result(rule))
        result = self.rule_result(rule)
        return result if result.meets_limits else result.model_copy(update={"action": "infeasible"})

    def challenger(self, prospect: Prospect[RuleT]) -> Challenger:
        """Describe a rule that is offered beside the recommended one."""
        return Challenger(
            rule=self.rule_result(prospect.rule),
            expected_cost_per_case=prospect.expected_cost,
            saving_per_case=prospect.saving,
        )

    def recommendation(
        self, advice: Advice[RuleT], options: Iterable[RuleResult], **details: Any
    ) -> Recommendation:
        """State the advice. `details` are the fields that only one kind of problem has."""
        chosen, rule = advice.recommended, self.recommended_rule(advice)
        return Recommendation(
            **dict(rule),
            expected_cost_per_case=chosen.expected_cost,
            saving_per_case=chosen.saving,
            baseline=self.baseline_result(advice.baseline) if advice.baseline else None,
            baseline_cost_per_case=advice.baseline_cost,
            held_out_review=self.review(chosen.matrix[:, REVIEW]),
            forecast_review=self.review(chosen.forecast[:, REVIEW]),
            evidence="clear" if advice.is_clear and rule.meets_limits else "inconclusive",
            tied_with=tuple(self.cases.models[k].name for k in advice.tied_with),
            challenger=self.challenger(advice.challenger) if advice.challenger else None,
            options=tuple(sorted(options, key=lambda each: (not each.meets_limits, each.cost_per_case))),
            **details,
        )


class BinaryProblem(Problem[BinaryCases, BinaryRule], eq=False):
    """A problem of two classes. Its results name a model and give thresholds on that model's own scale."""

    costs: Costs | None
    limits: Limits
    fitter: type[Fitter] | None = None  # of the kind of rule that competes with single thresholds
    amounts_column: str | None = None  # the only cost column, if there is just one
    costed_by_column: tuple[str, ...] = ()  # cells of the matrix
    grid_digits: Mapping[str, int | None] = field(default_factory=dict)  # where an engine rounded a model
    min_cell: int = 1

    @classmethod
    def of(cls, cases: BinaryCases, settings: Settings, rounded: Iterable[Rounded] = ()) -> Self:
        """Set the problem that the settings pose for these cases."""
        limits = Limits(settings.limits(), settings.prevalence)
        by_column = {cell: cost for cell, cost in settings.cell_costs().items() if isinstance(cost, str)}
        columns = set(by_column.values())
        return cls(
            cases,
            _costs(cases, settings),
            limits,
            _fitter(settings),
            columns.pop() if len(columns) == 1 else None,
            tuple(by_column),
            {each.model: each.digits for each in rounded},
            settings.min_cell,
        )

    @property
    def prevalence(self) -> float | None:
        """The share of positives where the model will work, if it was given."""
        return self.limits.prevalence

    @cached_property
    def case_weights(self) -> CaseWeights:
        """The mean weight of a case of each class."""
        positive, sampling = self.cases.positive, self.cases.sampling
        return CaseWeights(sampling.mean_weight(positive), sampling.mean_weight(~positive))

    @property
    def policy(self) -> Policy | None:
        """The policy that chooses a rule, or None if there are neither costs nor limits."""
        if self.costs is None and not self.limits.bounds:
            return None
        if self.costs:
            return Policy(self.costs, self.limits)
        tally, lightest = self.cases.tallies[0], self.cases.sampling.lightest
        return Policy(self.limits.in_place_of_costs(tally.positives, tally.negatives, lightest), self.limits)

    def given_rule(self, candidate: Candidate) -> BinaryRule | None:
        """Return the model's rule, if the user or the previous report gave one."""
        model = self.cases.models[candidate.model]
        if model.inherited is not None:
            return BinaryRule.of(candidate, model.inherited, self.cases)
        return None if model.threshold is None else BinaryRule.at(candidate, model.threshold)

    def direction(self, candidate: Candidate) -> Direction:
        """Return which end of its model's scale a candidate flags. An inverse flags the other one."""
        return Direction(self.cases.models[candidate.model].lower_is_positive != candidate.inverted)

    def threshold(self, rule: BinaryRule) -> float | None:
        """Return a rule's threshold on its model's own scale, if it has just one."""
        if rule.candidate.is_label or (threshold := rule.threshold) is None:
            return None
        return self.direction(rule.candidate).oriented(threshold)

    def rule_result(self, rule: BinaryRule) -> RuleResult:
        """Describe a rule. One that gives all cases one answer is named as that, and has no model."""
        result = self.model_rule_result(rule)
        if rule.action == "model":
            return result
        no_model = {"model": None, "inverted": False, "threshold": None, "unit": None, "flags_low": False}
        review = result.review and result.review.model_copy(update={"threshold": None})
        return result.model_copy(update={"action": rule.action, "review": review, **no_model})

    def model_rule_result(self, rule: BinaryRule) -> RuleResult:
        """Describe a rule as its model's, even if it gives all cases one answer."""
        flagged, seen = rule.tally.confusion(rule.cut), rule.tally.confusion(rule.review_cut)
        steps, review_from = self._steps(rule), rule.review_threshold
        if review_from is not None:
            review_from = self.direction(rule.candidate).oriented(review_from)
        return RuleResult(
            action="model",
            rule="per_case" if steps else "threshold",
            steps=steps,
            steps_by=self.amounts_column if steps else None,
            review=self.review(np.array([seen.fp - flagged.fp, seen.tp - flagged.tp]), review_from),
            model=self.cases.models[rule.model].name,
            inverted=rule.candidate.inverted,
            threshold=self.threshold(rule),
            unit=self.cases.models[rule.model].unit,
            flags_low=self.direction(rule.candidate).lower_is_positive,
            confusion=Confusion(tp=flagged.tp, fp=flagged.fp, fn=seen.fn, tn=seen.tn),
            frequencies=natural_frequencies(rule.confusion, self.prevalence),
            cost_per_case=Policy(self.costs).cost(rule) if self.costs else None,
            meets_limits=not self.limits.shortfall(rule.tally, *rule.cuts).any(),
        )

    def baseline_result(self, rule: BinaryRule) -> RuleResult:
        """Describe the baseline. A rule in use keeps its model's name, even if it flags nobody."""
        return self.rule_result(rule) if rule.stated is None else self.model_rule_result(rule)

    def review(self, by_class: Masses, threshold: float | None = None) -> Review | None:
        """Describe the reviewed negatives and positives, or return None if review plays no part."""
        negatives, positives = by_class.tolist()
        is_priced = self.costs is not None and self.costs.review is not None
        if not (is_priced or positives or negatives or threshold is not None):
            return None
        return Review(threshold=threshold, n=positives + negatives, positives=positives)

    def _steps(self, rule: BinaryRule) -> tuple[Step, ...]:
        """Return the lines of a rule by case, or none for any other rule."""
        if rule.stated is None or not rule.stated.starts:
            return ()
        turned = self.direction(rule.candidate).oriented
        return tuple(
            Step(
                start=start, threshold=turned(bar) if math.isfinite(bar) else None, flags_all=bar == -math.inf
            )
            for start, bar in zip((None, *rule.stated.starts), rule.stated.thresholds, strict=True)
        )

    def optimum(self, rule: BinaryRule | None) -> Optimum | None:
        """Describe a scored model's best threshold, if it has a cost and meets the limits."""
        if rule is None or rule.candidate.is_label:
            return None
        result = self.model_rule_result(rule)
        if result.cost_per_case is None or not result.meets_limits:
            return None
        return Optimum(
            threshold=result.threshold, confusion=rule.confusion, cost_per_case=result.cost_per_case
        )


def _fitter(settings: Settings) -> type[Fitter] | None:
    if settings.rule == "per_case":
        return TableFitter
    return None if settings.cost_review is None else ReviewFitter


def _use_costs(cases: Cases, settings: Settings) -> tuple[float, ...]:
    """Return what it costs to run each model on one case, or nothing if they are all free."""
    return tuple(settings.use_cost(model.name) for model in cases.models) if settings.cost_use else ()


def _costs(cases: BinaryCases, settings: Settings) -> Costs | None:
    """Return the cost of each cell, taking a column's mean over its class, or None if there are no costs."""
    if settings.cost_fp is None:
        return None

    def mean(cell: str, given: float | str) -> float:
        if not isinstance(given, str):
            return given
        values = cases.cost_if_wrong if cell in ("fp", "fn") else cases.cost_if_right
        assert values is not None
        rows = cases.positive == (cell in ("tp", "fn"))
        return cases.sampling.take(rows).mean(values[rows])

    cells = {cell: mean(cell, given) for cell, given in settings.cell_costs().items()}
    return Costs(
        **cells, prevalence=settings.prevalence, review=settings.cost_review, use=_use_costs(cases, settings)
    )


class ClassProblem(Problem[MulticlassCases, ClassRule], eq=False):
    """A problem of more than two classes."""

    reviewer: Reviewer | None
    min_cell: int = 1
    use: tuple[float, ...] = ()  # the cost of running each model on one case

    @classmethod
    def of(cls, cases: MulticlassCases, settings: Settings) -> Self:
        """Set the problem that the settings pose for these cases."""
        fee = settings.cost_review
        reviewer = None if fee is None else Reviewer(fee, settings.review_capacity)
        return cls(cases, reviewer, settings.min_cell, _use_costs(cases, settings))

    @cached_property
    def contest(self) -> ClassContest:
        """The contest between the models. It needs a cost matrix."""
        return ClassContest.of(self.cases, self.reviewer, self.use)

    @cached_property
    def shown_rules(self) -> list[ClassRule]:
        """The rule at which each model is shown."""
        return [
            self.contest.optima[k]
            if self.source(k) == "cost"
            else ClassRule.of(self.cases, k, model.review_from)
            for k, model in enumerate(self.cases.models)
        ]

    @property
    def in_use(self) -> ClassRule | None:
        """The rule of the first model that inherits one from the previous report."""
        return next((self.shown_rules[k] for k, m in enumerate(self.cases.models) if m.inherits_rule), None)

    def source(self, k: int) -> ThresholdSource | None:
        """Return where the kth model's cut for review comes from, or None if it can have none."""
        model = self.cases.models[k]
        if model.inherits_rule:
            return "previous"
        return "cost" if self.reviewer and model.probabilities is not None else None

    def rule_result(self, rule: ClassRule) -> RuleResult:
        """Describe a model's rule, the rule that reviews all, or one that always answers a class."""
        policy = self.contest.policy
        result = RuleResult(
            action="review_all",
            review=self.review(rule.matrix[:, REVIEW], rule.review_from),
            cost_per_case=policy.cost(rule),
            meets_limits=policy.allows(rule),
        )
        if rule.model is not None:
            return result.model_copy(update={"action": "model", "model": self.cases.models[rule.model].name})
        if rule.constant is None or rule.constant == REVIEW:
            return result
        label = self.cases.labels[rule.constant]
        return result.model_copy(update={"action": "always_class", "predicted_class": label})

    def baseline_result(self, rule: ClassRule) -> RuleResult:
        """Describe the baseline. A model's rule has the action of keeping it."""
        return _as_kept(self.rule_result(rule))

    def review(self, by_class: Masses, threshold: float | None = None) -> Review | None:
        """Describe the reviewed cases by their real class, or return None if review has no fee."""
        if self.reviewer is None:
            return None
        named = zip(self.cases.labels, by_class.tolist(), strict=True)
        return Review(
            threshold=threshold,
            n=by_class.sum().item(),
            by_class={label: mass for label, mass in named if mass},
        )


def _as_kept(rule: RuleResult) -> RuleResult:
    return rule.model_copy(update={"action": "keep"}) if rule.model else rule
