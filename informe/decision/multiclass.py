"""How rules for more than two classes decide, and how they are fitted and compared."""

from dataclasses import field, replace
from functools import cached_property
from typing import Self

import numpy as np

from informe.arrays import Floats, Ints, Masses
from informe.cases import Classifier, MulticlassCases
from informe.decision.class_review import (
    Reviewer,
    ReviewQueue,
    answers_of,
    decided_classes,
    with_review_column,
)
from informe.decision.cross_validation import RuleContest
from informe.decision.folds import Fold
from informe.decision.ledger import Ledger
from informe.decision.policy import Chooser
from informe.decision.rules import REVIEW, DecisionCodes, decision_matrix
from informe.metrics.intervals import Estimate
from informe.records import Record


class ClassRule(Record):
    """A rule for more than two classes: a model's answers, less those it sends to review, or one answer."""

    matrix: Masses = field(compare=False)  # its `decision_matrix` on the cases on which it was fitted
    model: int | None = None
    review_from: float | None = None  # the least expected cost that goes to review
    constant: int | None = None  # a class, or REVIEW

    @classmethod
    def of(cls, cases: MulticlassCases, model: int, review_from: float | None) -> Self:
        """Count on these cases a model's rule that was set beforehand."""
        decisions = answers_of(cases.models[model], cases, review_from)
        return cls(decision_matrix(cases, decisions), model, review_from)

    @property
    def is_trivial(self) -> bool:
        """Whether every case gets the same answer."""
        return self.model is None

    def decide(self, cases: MulticlassCases) -> Ints:
        """Return each row's class, or REVIEW."""
        if self.model is None:
            return np.full(len(cases.classes), self.constant)
        return answers_of(cases.models[self.model], cases, self.review_from)


class ClassPolicy(Record, Chooser[ClassRule], eq=False):
    """The cost matrix and the reviewers, by which rules for more than two classes are chosen."""

    prices: Floats
    reviewer: Reviewer | None
    weight_rounding: float
    use: tuple[float, ...] = ()  # of running each model on one case; empty if they are all free

    def cost(self, rule: ClassRule) -> float:
        """Return the price of the rule's matrix, plus the cost of its use."""
        return self.price(rule.matrix) + self.use_cost(rule)

    def use_cost(self, rule: ClassRule) -> float:
        """Return that of the rule's model."""
        return self.use[rule.model] if self.use and rule.model is not None else 0.0

    def price(self, matrix: Masses) -> float:
        """Return the cost per case of a matrix, with the reviews' fees."""
        prices = with_review_column(self.prices, self.reviewer.fee if self.reviewer else 0.0)
        return float((matrix * prices).sum() / matrix.sum())

    def unavoidable_cost(self, rule: ClassRule) -> float:
        """Return the cost per case of the diagonal."""
        return float(np.average(self.prices.diagonal(), weights=rule.matrix.sum(axis=1)))

    def shortfall(self, rule: ClassRule) -> float:
        """Return the share of the cases that it reviews beyond the reviewers' capacity."""
        share = float(rule.matrix[:, REVIEW].sum() / rule.matrix.sum())
        if self.reviewer is None or self.reviewer.can_take(share):
            return 0.0
        return share - (self.reviewer.capacity or 0.0)

    def rounding(self, rule: ClassRule) -> float:
        """Return that of the weights, which is the same for every rule."""
        return self.weight_rounding

    def trivial(self, like: ClassRule) -> list[ClassRule]:
        """Return the cheapest class to always answer and, if there is capacity for it, reviewing all."""
        masses = like.matrix.sum(axis=1)

        def always(answer: int) -> ClassRule:
            matrix = np.zeros_like(like.matrix)
            matrix[:, answer] = masses
            return ClassRule(matrix, constant=answer)

        costs = masses @ self.prices / masses.sum()
        rules = [always(self.first_cheapest(costs, like))]
        return [*rules, always(REVIEW)] if self.reviewer and self.reviewer.can_take(1.0) else rules


class ClassContest(RuleContest[MulticlassCases, ClassRule], eq=False):
    """The contest between models of more than two classes, each at its cheapest cut for review."""

    policy: ClassPolicy

    @classmethod
    def of(
        cls, cases: MulticlassCases, reviewer: Reviewer | None = None, use: tuple[float, ...] = ()
    ) -> Self:
        """Set up the contest for cases that have a cost matrix."""
        return cls(cases, ClassPolicy(np.array(cases.cost_matrix), reviewer, cases.sampling.rounding, use))

    def fit(self, left_out: Fold[MulticlassCases] | None = None) -> list[ClassRule]:
        """Fit each model's cut for review. A model that cannot have one keeps all its answers."""
        cases, rules = self.folds.cases, []
        training = np.ones(len(cases.classes), dtype=np.bool_)
        if left_out:
            training[left_out.rows] = False
        for k, model in enumerate(cases.models):
            queue = self._queues.get(k)
            review_from = queue.cheapest_cut(training) if queue else None
            decisions = (
                np.where(queue.reviewed(review_from), REVIEW, model.predicted) if queue else model.predicted
            )
            matrix = decision_matrix(cases, decisions)
            if left_out:
                matrix -= decision_matrix(left_out.cases, decisions[left_out.rows])
            rules.append(ClassRule(matrix, k, review_from))
        return rules

    def ledger_on(self, cases: MulticlassCases, *decisions: DecisionCodes) -> Ledger:
        """Price decisions by the cost matrix."""
        reviewer = self.policy.reviewer
        return Ledger.of_many_classes(cases, reviewer.fee if reviewer else None, *decisions)

    @cached_property
    def _queues(self) -> dict[int, ReviewQueue]:
        cases, reviewer = self.folds.cases, self.policy.reviewer
        return {
            k: ReviewQueue.of(model, cases, reviewer)
            for k, model in enumerate(cases.models)
            if reviewer and model.probabilities is not None
        }


def with_cheapest_answers(cases: MulticlassCases) -> MulticlassCases:
    """Make each model with probabilities answer its cheapest class, not its likeliest, if there are costs."""
    if cases.cost_matrix is None:
        return cases
    prices = np.array(cases.cost_matrix)
    models = (
        model
        if model.probabilities is None
        else replace(model, predicted=decided_classes(model.probabilities, prices))
        for model in cases.models
    )
    return replace(cases, models=tuple(models))


def cost_of_answers(cases: MulticlassCases, decisions: Ints, fee: float | None = None) -> Estimate:
    """Estimate the cost per case of a rule that was fixed beforehand. `fee` is that of a review."""
    return Ledger.of_many_classes(cases, fee, decisions).cost()


def cost_of_likeliest(cases: MulticlassCases, model: Classifier, use: float) -> float | None:
    """Return the cost per case if the model answered its likeliest class, or None if it gives only labels."""
    if model.probabilities is None:
        return None
    return cost_of_answers(cases, model.probabilities.argmax(axis=1)).plus(use).value
