"""The cost per case of a set of decisions, and the saving of one set over another, with their intervals."""

import math
from typing import Self

import numpy as np

from informe.arrays import Flags, Floats
from informe.cases import BinaryCases, MulticlassCases
from informe.decision.costs import Costs, class_weights
from informe.decision.rules import REVIEW, DecisionCodes, encode
from informe.metrics.intervals import Estimate
from informe.metrics.means import ClassStrata, Events, FeasibleRange, mean, share_of_top_tenth
from informe.metrics.sampling import Sampling
from informe.metrics.thresholds import Answers
from informe.records import Record

# Costs are concentrated where both shares are passed. They were set in benchmarks/simulation.py.
TOP_TENTH = 0.75  # of what a class has at stake, in the dearest tenth of its cases
DEAREST_CASE = 0.05  # at stake in one case, as a share of the whole cost


class LedgerEntry(Record, eq=False):
    """How one set of decisions turns out on each row."""

    erred: Flags
    reviewed: Flags
    wrong: Floats  # the cost of the error that was made or, where none was, of the dearest one

    @classmethod
    def of(cls, real: DecisionCodes | Flags, decisions: DecisionCodes, wrong: Floats) -> Self:
        """Compare the decisions with the real classes. A review is never an error."""
        reviewed = decisions == REVIEW
        return cls((decisions != real) & ~reviewed, reviewed, wrong)


class Ledger(Record, eq=False):
    """What a case of each row can cost, and how some sets of decisions turn out on it."""

    entries: tuple[LedgerEntry, ...]
    right: Floats  # the cost of the right answer
    cheapest: Floats  # of any answer
    dearest: Floats  # of the dearest error
    certain: Floats  # paid whatever the answer, so it adds no variance; one for all rows, or one for each
    review_fee: float  # on top of `right`
    groups: ClassStrata
    sampling: Sampling
    is_by_case: bool = False  # the costs come from a column, so new cases may cost more than any of these

    @classmethod
    def of_two_classes(cls, cases: BinaryCases, costs: Costs, *decisions: DecisionCodes) -> Self:
        """Price decisions between two classes, at fixed costs or at those of a column.

        The certain cost is the least of a true negative. A given prevalence makes each class's share
        certain too, so each class then has its own.
        """
        positive, sampling, is_by_case = cases.positive, cases.sampling, cases.cost_if_wrong is not None
        if not is_by_case:
            positive, decisions, sampling = pool_rows(positive, decisions, sampling)
            cases = BinaryCases(positive, ())
        right, wrong = costs.per_row(cases)
        certain = np.array([_least(right, positive if positive.all() else ~positive)])
        if costs.prevalence is not None:
            certain = np.where(positive, _least(right, positive) if positive.any() else 0.0, certain)
        entries = tuple(LedgerEntry.of(positive, each, wrong) for each in decisions)
        groups, cheapest = ClassStrata(positive.view(np.int8), costs.prevalence), np.minimum(right, wrong)
        return cls(
            entries, right, cheapest, wrong, certain, costs.review or 0.0, groups, sampling, is_by_case
        )

    @classmethod
    def of_many_classes(cls, cases: MulticlassCases, fee: float | None, *decisions: DecisionCodes) -> Self:
        """Price decisions by the cost matrix. The certain cost is the least of any right answer."""
        prices, real = np.array(cases.cost_matrix, dtype=np.float64), cases.classes
        right, cheapest, dearest = prices.diagonal()[real], prices.min(axis=1)[real], prices.max(axis=1)[real]
        entries = tuple(
            LedgerEntry.of(
                real, each, np.where((each == real) | (each == REVIEW), dearest, prices[real, each])
            )
            for each in decisions
        )
        certain, groups = np.full(len(real), right.min()), ClassStrata(np.zeros_like(real))
        return cls(entries, right, cheapest, dearest, certain, fee or 0.0, groups, cases.sampling)

    @property
    def possible(self) -> FeasibleRange:
        """The least and the most that any rule can cost per case. A column has no known most."""
        if self.is_by_case:
            return FeasibleRange(self.groups.least(self.cheapest))
        return self.groups.span(self.cheapest, np.maximum(self.right + self.review_fee, self.dearest))

    def paid(self, entry: LedgerEntry) -> Floats:
        """Return what a case of each row costs under these decisions."""
        return np.where(entry.erred, entry.wrong, self._with_fees(self.right, entry))

    def _with_fees(self, costs: Floats, entry: LedgerEntry) -> Floats:
        """Add the fee to the cost of each row that is reviewed."""
        return costs + self.review_fee * entry.reviewed if entry.reviewed.any() else costs

    def cost(self, inflation: float = 1, is_constant: bool = False) -> Estimate:
        """Estimate the cost per case of the one set of decisions. `inflation` multiplies its variance.

        An error that was not seen still widens the interval, unless a constant answer rules it out.
        """
        (entry,) = self.entries
        erred, reviewed, certain = entry.erred, entry.reviewed, self.certain
        right, wrong = self.right, entry.wrong
        if certain.any():
            right, wrong = right - certain, wrong - certain
        if is_constant:
            right, wrong = right * ~erred, wrong * erred
            certain, reviewed = self._with_fees(certain, entry), np.zeros_like(reviewed)
        layers = [Events(wrong, erred, self.is_by_case)]
        if right.any():
            layers.append(Events(right, ~erred & ~reviewed, self.is_by_case))
        if reviewed.any():
            layers.append(Events(right + self.review_fee, reviewed, self.is_by_case))
        cost = mean(layers, self.groups, self.sampling, inflation)
        return self.possible.clipped(cost.rescaled(1, self.groups.least(certain)))

    def saving(self, inflation: float = 1) -> Estimate:
        """Estimate the saving per case of the first set of decisions over the second.

        The comparison is paired, so cases decided alike add no variance. There is one kind of event for an
        error that is made, avoided or swapped for another, and one for a review that is added or dropped.
        """
        after, before = self.entries
        fee = self.review_fee if after.reviewed.any() or before.reviewed.any() else None
        swapped = after.erred & before.erred & (after.wrong != before.wrong)
        avoided = before.wrong - (np.where(swapped, after.wrong, self.right) if swapped.any() else self.right)
        gains = np.where(before.erred, avoided, self._with_fees(self.right - after.wrong, before))
        layers = [Events(gains, (swapped | (after.erred != before.erred)) & ~after.reviewed)]
        if fee is not None:
            gains = np.where(before.reviewed, fee, avoided * before.erred - fee)
            layers.append(Events(gains, (after.reviewed != before.reviewed) & ~after.erred))
        saving = mean(layers, self.groups, self.sampling, inflation)
        if self.is_by_case:
            return saving
        paid, most = self.paid(before), np.maximum(self.right + (fee or 0.0), self.dearest)
        return self.groups.span(paid - most, paid - self.cheapest).clipped(saving)


def _least(costs: Floats, rows: Flags) -> float:
    """Return the least cost in these rows. It is usually the least of all, which is quicker to find."""
    least = costs.min()
    return float(least if (rows & (costs == least)).any() else costs[rows].min())


def pool_rows(
    positive: Flags, decisions: tuple[DecisionCodes, ...], sampling: Sampling
) -> tuple[Flags, tuple[DecisionCodes, ...], Sampling]:
    """Pool the rows that have the same class and decisions, so that a mean reads a few rows and not all."""
    lowest = [int(each.min(initial=0)) for each in decisions]
    shape = (2, *(2 - low for low in lowest))
    cell = positive.astype(np.int16)
    for each, low in zip(decisions, lowest, strict=True):
        cell = cell * (2 - low) + (each - low)
    cells, sampling = sampling.pooled(cell, math.prod(shape))
    classes, *pooled = np.unravel_index(cells, shape)
    return classes == 1, tuple(each + low for each, low in zip(pooled, lowest, strict=True)), sampling


def cost_of_answers(cases: BinaryCases, costs: Costs, answers: Answers) -> Estimate:
    """Estimate the cost per case of answers between two classes, from a rule that was fixed beforehand."""
    return Ledger.of_two_classes(cases, costs, encode(answers)).cost()


def is_concentrated(cases: BinaryCases, costs: Costs, answers: Answers) -> bool:
    """Tell whether a few cases, or subjects, carry so much of the cost that its interval may be too short.

    Each class is judged by all that it has at stake, since the interval fails just when the largest
    amounts are not among the errors.
    """
    if cases.cost_if_wrong is None:
        return False
    ledger = Ledger.of_two_classes(cases, costs, encode(answers))
    at_stake = paid = np.abs(ledger.paid(ledger.entries[0]) - ledger.certain)
    if not answers.is_constant:
        at_stake = np.maximum(np.abs(ledger.right - ledger.certain), np.abs(ledger.dearest - ledger.certain))
    weights = class_weights(cases.tallies[0], costs.prevalence)
    total = cases.sampling.total(paid if weights == (1, 1) else np.where(cases.positive, *weights) * paid)
    if max(weights) * cases.sampling.by_subject(at_stake).max() <= DEAREST_CASE * total:
        return False  # as in most large samples, which spares taking each class apart
    for members, weight in zip((cases.positive, ~cases.positive), weights, strict=True):
        rows = np.flatnonzero(members & (at_stake > 0))
        own = cases.sampling.take(rows)
        amounts = own.by_subject(at_stake[rows])
        counts = np.ones(len(amounts)) if own.repeats is None else own.repeats.astype(np.float64)
        if np.any(weight * amounts > DEAREST_CASE * total) and _is_top_heavy(amounts, counts):
            return True
    return False


def _is_top_heavy(amounts: Floats, counts: Floats) -> bool:
    """Tell whether the dearest tenth carries too much. Small samples understate it, so their bar is lower."""
    bar = max(0.5, TOP_TENTH - 1 / math.sqrt(counts.sum()))
    return share_of_top_tenth(amounts, counts) > bar
