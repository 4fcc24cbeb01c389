"""What each outcome costs, and so what each rule costs, at these costs and at others."""

import numpy as np

from informe.arrays import Floats, Ints
from informe.cases import BinaryCases
from informe.metrics.tally import Tally
from informe.records import Record


class Costs(Record):
    """The cost of each cell of a two-class matrix. For one that comes from a column, its class's mean."""

    fp: float
    fn: float
    tp: float = 0.0
    tn: float = 0.0
    prevalence: float | None = None  # where the model will work; None is the sample's
    review: float | None = None  # a person's fee for a case, on top of the right answer's cost
    use: tuple[float, ...] = ()  # of running each model on one case; empty if they are all free

    def use_of(self, model: int) -> float:
        """Return what it costs to run the model at this position on one case."""
        return self.use[model] if self.use else 0.0

    @property
    def ratio(self) -> float | None:
        """How many false alarms a miss is worth, or None if they cost nothing."""
        return (self.fn - self.tp) / (self.fp - self.tn) if self.fp > self.tn else None

    @property
    def implied_threshold(self) -> float:
        """The probability above which flagging is cheaper (Elkan, 2001)."""
        return (self.fp - self.tn) / ((self.fp - self.tn) + (self.fn - self.tp))

    def per_case(self, tally: Tally, cuts: Ints, review_cuts: Ints | None = None) -> Floats:
        """Return the cost per case at each cut, without any use. Review goes from a cut to its review cut."""
        if review_cuts is None or self.review is None:
            return self._before_fees(tally, cuts, cuts)
        start, end = (share_above(tally, each, self.prevalence) for each in (cuts, review_cuts))
        return self._before_fees(tally, cuts, review_cuts) + self.review * (end - start)

    def _before_fees(self, tally: Tally, cuts: Ints, ends: Ints) -> Floats:
        """Return the cost of right answers, plus the false alarms above `cuts` and misses below `ends`."""
        if tally.stakes is None:
            missed = (self.fn - self.tp) * (tally.positives - tally.tp[ends]).astype(np.float64)
            alarms = (self.fp - self.tn) * tally.fp[cuts].astype(np.float64)
        else:
            missed, alarms = tally.stakes.tp[-1] - tally.stakes.tp[ends], tally.stakes.fp[cuts]
        positive, negative = class_weights(tally, self.prevalence)
        on_positives = self.tp * tally.positives + missed
        on_negatives = self.tn * tally.negatives + alarms
        return (positive * on_positives + negative * on_negatives) / (tally.positives + tally.negatives)

    def unavoidable(self, tally: Tally) -> float:
        """Return the cost per case of answering every case rightly."""
        positive, negative = class_weights(tally, self.prevalence)
        total = positive * self.tp * tally.positives + negative * self.tn * tally.negatives
        return total / (tally.positives + tally.negatives)

    def per_row(self, cases: BinaryCases) -> tuple[Floats, Floats]:
        """Return what a case of each row costs if answered rightly, and if answered wrongly."""
        if cases.cost_if_right is not None and cases.cost_if_wrong is not None:
            return cases.cost_if_right, cases.cost_if_wrong
        return np.where(cases.positive, self.tp, self.tn), np.where(cases.positive, self.fn, self.fp)


def class_weights(tally: Tally, prevalence: float | None) -> tuple[float, float]:
    """Return the weights of a positive and of a negative that bring the sample to a given prevalence."""
    if prevalence is None or not (tally.positives and tally.negatives):
        return 1.0, 1.0
    n = tally.positives + tally.negatives
    return prevalence * n / tally.positives, (1 - prevalence) * n / tally.negatives


def share_above(tally: Tally, cuts: Ints, prevalence: float | None) -> Floats:
    """Return the share of the cases that each cut flags, at a given prevalence."""
    positive, negative = class_weights(tally, prevalence)
    return (positive * tally.tp[cuts] + negative * tally.fp[cuts]) / (tally.positives + tally.negatives)


def first_cheapest(costs: Floats, rounding: float, unavoidable: float = 0.0) -> int:
    """Return the position of the first least cost. Costs that differ only by rounding are equal.

    `rounding` is that of the weights, which shows in what the errors add to the `unavoidable` cost.
    """
    least = costs.min()
    bar = least + 1e-13 * abs(least) + 1e-15 * abs(costs.max())
    return int(np.argmax(costs <= bar + rounding * abs(least - unavoidable)))


def relative_costs(tally: Tally, ratios: Floats, prevalence: float | None, handicap: float) -> Floats:
    """Return, at each cost ratio, the model's least cost over that of the cheaper trivial rule.

    These are Drummond and Holte's (2006) cost curves, on an axis that needs no explaining.
    The `handicap` is the model's cost of use, in false alarms.
    """
    positive, negative = class_weights(tally, prevalence)
    cuts = tally.hull
    costs = negative * tally.fp[cuts] + ratios[:, None] * (positive * (tally.positives - tally.tp[cuts]))
    costs[:, 1:-1] += negative * handicap
    return np.asarray(costs.min(axis=1) / np.minimum(costs[:, 0], costs[:, -1]))


def net_benefit(
    tally: Tally, thresholds: Floats, prevalence: float | None, everybody: bool = False
) -> Floats:
    """Return the net benefit of flagging from each probability t up, or of flagging `everybody`.

    It is (TP − FP · t / (1 − t)) / n (Vickers and Elkin, 2006).
    """
    positive, negative = class_weights(tally, prevalence)
    cuts = [tally.last_cut if everybody else tally.cut_at(t) for t in thresholds]
    gain = positive * tally.tp[cuts] - negative * tally.fp[cuts] * thresholds / (1 - thresholds)
    return gain / (tally.positives + tally.negatives)
