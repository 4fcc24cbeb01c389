"""Decisions among more than two classes: the class to answer, and the model to recommend."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from informe.arrays import Flags, Floats, Ints, Masses
from informe.cases import Classifier, MulticlassCases
from informe.decision.advice import Balance
from informe.decision.class_review import (
    REVIEW,
    Cut,
    Queue,
    Reviewer,
    answers_of,
    decided_classes,
    with_review_column,
)
from informe.decision.costs import first_cheapest
from informe.decision.cross_validation import inflation
from informe.decision.folds import dealt
from informe.metrics.bounds import FOLDS
from informe.metrics.intervals import Estimate
from informe.metrics.means import Events, Groups, Span, mean
from informe.metrics.sampling import Sampling


def at_least_expected_cost(cases: MulticlassCases) -> MulticlassCases:
    """Given costs, a model with probabilities answers the cheapest class and not the likeliest."""
    if cases.cost_matrix is None:
        return cases
    prices = np.array(cases.cost_matrix)
    return replace(cases, models=tuple(_answering_cheapest(model, prices) for model in cases.models))


def _answering_cheapest(model: Classifier, prices: Floats) -> Classifier:
    if model.probabilities is None:
        return model
    return replace(model, predicted=decided_classes(model.probabilities, prices))


def cost_of_answers(cases: MulticlassCases, said: Ints, fee: float | None = None) -> Estimate:
    """The cost per case of answers that were fixed beforehand. `fee` is that of a review."""
    return _CostEstimator.of(cases, fee).cost(said)


def cost_of_likeliest(cases: MulticlassCases, model: Classifier) -> float | None:
    """Per case, were the model to answer its likeliest class. None if it gives only labels."""
    if model.probabilities is None:
        return None
    return cost_of_answers(cases, model.probabilities.argmax(axis=1)).value


@dataclass(frozen=True)
class ClassRule:
    """A model's answers, but for the cases that it sends to review; or one answer to every case."""

    model: int | None = None
    review_from: float | None = None
    constant: int | None = None  # a class, or REVIEW

    def answers(self, cases: MulticlassCases) -> Ints:
        if self.model is None:
            return np.full(len(cases.classes), self.constant)
        return answers_of(cases.models[self.model], cases, self.review_from)


@dataclass(frozen=True)
class ClassAdvice:
    trivial: tuple[ClassRule, ...]  # the cheapest class to always answer, and reviewing all if it may be done
    optima: tuple[ClassRule, ...]  # each model at its best
    cheapest_seen: ClassRule
    baseline: ClassRule
    replaces_baseline: bool
    expected_cost: Estimate  # of choosing the cheapest, on new cases
    saving: Estimate
    baseline_cost: Estimate
    tied_with: tuple[int, ...]
    held_out_reviews: Masses  # by real class


def advise_classes(
    cases: MulticlassCases,
    reviewer: Reviewer | None = None,
    in_use: ClassRule | None = None,
    doubtful: bool = False,
) -> ClassAdvice:
    """The cheapest model at its cheapest cut, against the rule in use or the cheapest constant answer."""
    cases, folds = dealt(cases)
    contest, estimator = (
        _Contest(cases, reviewer),
        _CostEstimator.of(cases, reviewer.fee if reviewer else None),
    )
    seen = contest.on(np.ones(len(folds), dtype=np.bool_))
    held_out, by_model = contest.cross_validated(folds)
    best, baseline = seen.winner, in_use or seen.baseline
    usual, allowance = baseline.answers(cases), inflation(len(cases.models))
    balance = Balance(
        before=estimator.cost(usual) if in_use else estimator.cost(usual, allowance, is_constant=True),
        after=estimator.cost(held_out, allowance),
        saving=estimator.saving(held_out, usual),
    )
    # A rule in use has a stronger claim than a trivial one, which nobody chose.
    saves = balance.saving.is_above(0) and not doubtful if in_use else (balance.saving.value or 0) > 0
    is_allowed = reviewer is None or reviewer.can_take(np.average(usual == REVIEW, weights=contest.masses))
    replaces = best != baseline and (saves or not is_allowed)
    if replaces:
        balance = balance.reconciled(estimator.possible)
    own = best.answers(cases) if best.model is None else by_model[best.model]
    return ClassAdvice(
        trivial=seen.trivial,
        optima=seen.optima,
        cheapest_seen=best,
        baseline=baseline,
        replaces_baseline=replaces,
        expected_cost=balance.after,
        saving=balance.saving,
        baseline_cost=balance.before,
        tied_with=tuple(
            k
            for k, other in enumerate(by_model)
            if k != best.model and not estimator.saving(own, other).is_above(0)
        ),
        held_out_reviews=reviews_by_class(cases, held_out if replaces else usual),
    )


def reviews_by_class(cases: MulticlassCases, said: Ints) -> Masses:
    sent = said == REVIEW
    return cases.sampling.take(sent).totals(cases.classes[sent], len(cases.labels))


@dataclass(frozen=True)
class _Standings:
    trivial: tuple[ClassRule, ...]
    baseline: ClassRule  # the cheapest of those
    optima: tuple[ClassRule, ...]
    winner: ClassRule  # in a tie the constant answer, or else the first model


@dataclass(frozen=True, eq=False)
class _Contest:
    """The whole choice, to be made on any part of the cases."""

    cases: MulticlassCases
    reviewer: Reviewer | None

    @cached_property
    def masses(self) -> Masses:
        masses = self.cases.sampling.masses
        return np.ones(len(self.cases.classes)) if masses is None else masses

    @cached_property
    def prices(self) -> Floats:
        return with_review_column(np.array(self.cases.cost_matrix), self.reviewer.fee if self.reviewer else 0)

    @cached_property
    def queues(self) -> dict[int, Queue]:
        """Of the models that can send cases to review."""
        models = enumerate(self.cases.models if self.reviewer else ())
        return {k: Queue.of(model, self.cases) for k, model in models if model.probabilities is not None}

    @cached_property
    def paid(self) -> list[Floats]:
        """By each row, at each model's own answers."""
        return [self.masses * self.prices[self.cases.classes, m.predicted] for m in self.cases.models]

    def on(self, rows: Flags) -> _Standings:
        size, rounding = len(self.cases.labels), self.cases.sampling.rounding
        constants = list(range(size))
        if self.reviewer and self.reviewer.can_take(1.0):
            constants.append(REVIEW)
        totals = np.bincount(self.cases.classes, self.masses * rows, size) @ self.prices[:, constants]
        cuts = [self._cut(k, rows) for k in range(len(self.cases.models))]
        trivial = [ClassRule(constant=answer) for answer in constants]
        optima = tuple(ClassRule(k, cut.review_from) for k, cut in enumerate(cuts))
        winner = first_cheapest(np.append(totals, [cut.total for cut in cuts]), rounding)
        return _Standings(
            trivial=(trivial[first_cheapest(totals[:size], rounding)], *trivial[size:]),
            baseline=trivial[first_cheapest(totals, rounding)],
            optima=optima,
            winner=[*trivial, *optima][winner],
        )

    def cross_validated(self, folds: NDArray[np.int8]) -> tuple[Ints, list[Ints]]:
        """Each row as answered by the other folds' choice; and by each model, at the cut that they chose."""
        by_choice = np.empty(len(folds), dtype=np.int64)
        by_model = [model.predicted.copy() for model in self.cases.models]
        for fold in range(FOLDS):
            held = folds == fold
            chosen = self.on(~held)
            for k, queue in self.queues.items():
                by_model[k][held & queue.reviewed(chosen.optima[k].review_from)] = REVIEW
            winner = chosen.winner
            said = winner.answers(self.cases) if winner.model is None else by_model[winner.model]
            by_choice[held] = said[held]
        return by_choice, by_model

    def _cut(self, k: int, rows: Flags) -> Cut:
        if self.reviewer and k in self.queues:
            return self.queues[k].cheapest_cut(self.reviewer, rows)
        return Cut(None, float(self.paid[k][rows].sum()))


@dataclass(frozen=True, eq=False)
class _CostEstimator:
    """Where nothing happened, the amount is that of the dearest thing that could have."""

    prices: Floats  # with the column of a review, if it has a fee
    real: Ints
    sampling: Sampling

    @classmethod
    def of(cls, cases: MulticlassCases, fee: float | None) -> "_CostEstimator":
        prices = np.array(cases.cost_matrix)
        return cls(prices if fee is None else with_review_column(prices, fee), cases.classes, cases.sampling)

    @property
    def possible(self) -> Span:
        return Span(
            float(self.prices.min(axis=1)[self.real].min()), float(self.prices.max(axis=1)[self.real].max())
        )

    @property
    def dearest(self) -> Floats:
        """Each row's worst error. A review is none."""
        by_class: Floats = self.prices[:, : len(self.prices)].max(axis=1)
        return by_class[self.real]

    def cost(self, said: Ints, allowance: float = 1, is_constant: bool = False) -> Estimate:
        reviewed, right = said == REVIEW, said == self.real
        least = self.prices[:, REVIEW] if is_constant and reviewed.all() else self.prices.diagonal()
        certain = float(least[self.real].min())  # every case pays it
        prices = self.prices - certain
        erred = ~(right | reviewed)
        dearest = 0 if is_constant else self.dearest - certain
        layers = [Events(np.where(erred, prices[self.real, said], dearest), erred)]
        if right.any() or not reviewed.any():
            layers.append(Events(prices.diagonal()[self.real], right))
        if reviewed.any():
            layers.append(Events(prices[self.real, REVIEW], reviewed))
        return self.possible.clipped(self._mean(layers, allowance).rescaled(1, certain))

    def saving(self, said: Ints, baseline: Ints) -> Estimate:
        usual = self.prices[self.real, baseline]
        gain = usual - self.prices[self.real, said]
        is_right = (baseline == self.real) | (baseline == REVIEW)
        other = np.where(is_right, self.dearest, self.prices.diagonal()[self.real])
        return self._mean([Events(np.where(gain != 0, gain, usual - other), gain != 0)], inflation())

    def _mean(self, layers: list[Events], allowance: float) -> Estimate:
        return mean(layers, Groups(np.zeros_like(self.real)), self.sampling, allowance)
