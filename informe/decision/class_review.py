"""Review with more than two classes: the cases whose best answer is dearest go to a person (Chow, 1970)."""

import math
from typing import Self

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import Classifier, MulticlassCases
from informe.decision.costs import first_cheapest
from informe.decision.rules import REVIEW
from informe.metrics.sampling import ROUNDING
from informe.metrics.thresholds import round_floor, roundest
from informe.records import Record

_DIGITS = 11  # of an expected cost: those past them come from the order of a sum, and must split no tie


class Reviewer(Record):
    """The people who review cases: their fee for one, and how many they can take."""

    fee: float
    capacity: float | None = None  # the largest share of the cases

    def can_take(self, share: float | Floats) -> Flags:
        """Tell whether a share of the cases is within the capacity."""
        most = 1.0 if self.capacity is None else self.capacity
        return np.asarray(share <= most * (1 + ROUNDING))


def decided_classes(probabilities: Floats, prices: Floats, review_from: float | None = None) -> Ints:
    """Return each row's class of least expected cost, or REVIEW if that cost reaches `review_from`.

    Among classes whose expected costs differ only by rounding, the first wins.
    """
    expected = probabilities @ prices
    cheapest = expected <= expected.min(axis=1, keepdims=True) + 1e-13 * np.abs(prices).max()
    decisions: Ints = cheapest.argmax(axis=1)
    if review_from is None:
        return decisions
    return np.where(least_expected_cost(probabilities, prices) >= review_from, REVIEW, decisions)


def answers_of(model: Classifier, cases: MulticlassCases, review_from: float | None) -> Ints:
    """Return a model's class for each row, or REVIEW where its expected cost reaches `review_from`."""
    if review_from is None or model.probabilities is None:
        return model.predicted
    return decided_classes(model.probabilities, np.array(cases.cost_matrix), review_from)


def counted_right(decisions: Ints, cases: MulticlassCases) -> Ints:
    """Replace each REVIEW with the real class, since a person is taken to answer rightly."""
    return np.where(decisions == REVIEW, cases.classes, decisions)


def least_expected_cost(probabilities: Floats, prices: Floats) -> Floats:
    """Return the expected cost of each row's best answer, rounded so that equal ones stay tied."""
    magnitude = math.floor(math.log10(np.abs(prices).max() or 1))
    least: Floats = (probabilities @ prices).min(axis=1)
    return least.round(_DIGITS - magnitude)


def with_review_column(prices: Floats, fee: float) -> Floats:
    """Add to a cost matrix a last column for review: the right answer's cost plus the fee."""
    return np.column_stack((prices, prices.diagonal() + fee))


class ReviewQueue(Record, eq=False):
    """A model's rows in the order in which they would go to review: from the highest expected cost down."""

    reviewer: Reviewer
    order: Ints
    expected: Floats
    masses: Floats
    avoidable: Floats  # what a right answer would save on the whole row
    rounding: float

    @classmethod
    def of(cls, model: Classifier, cases: MulticlassCases, reviewer: Reviewer) -> Self:
        """Queue the rows of a model that gives probabilities."""
        assert model.probabilities is not None
        prices, sampling = np.array(cases.cost_matrix), cases.sampling
        expected = least_expected_cost(model.probabilities, prices)
        order = np.argsort(-expected, kind="stable")
        masses = sampling.weighted(np.ones(len(order)))[order]
        real = cases.classes[order]
        avoidable = prices[real, model.predicted[order]] - prices.diagonal()[real]
        return cls(reviewer, order, expected[order], masses, masses * avoidable, sampling.rounding)

    def cheapest_cut(self, rows: Flags) -> float | None:
        """Return the expected cost from which it pays best to review these rows, or None to review none.

        Tied cases stay together, and of two cuts that cost the same the higher wins.
        """
        kept = rows[self.order]
        expected = self.expected[kept]
        ends = np.append(np.flatnonzero(expected[1:] != expected[:-1]), len(expected) - 1)
        sent = np.append(0, np.cumsum(self.masses[kept])[ends])
        saved = np.append(0, np.cumsum(self.avoidable[kept])[ends])
        totals = saved[-1] - saved + self.reviewer.fee * sent
        best = first_cheapest(totals[self.reviewer.can_take(sent / sent[-1])], self.rounding)
        if best == 0:
            return None
        last = ends[best - 1]
        if best == len(ends):
            return round_floor(float(expected[last]))
        return roundest(float(expected[last + 1]), float(expected[last]))

    def reviewed(self, review_from: float | None) -> Flags:
        """Mark the rows that a cut sends to review, in their own order."""
        sent = np.zeros(len(self.order), dtype=np.bool_)
        if review_from is not None:
            sent[self.order[self.expected >= review_from]] = True
        return sent
