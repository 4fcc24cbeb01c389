"""Weighted moments, and the interval of a mean made of rare, unequal amounts, such as a cost per case.

A normal interval is too short when few errors carry most of the cost. Here each kind of event
(a miss, a false alarm) is a share with a Wilson interval, and the shares are combined by
recovering their variances (MOVER: Zou and Donner, 2008). Each share is of an effective number of
cases (Korn and Graubard, 1998), and the shares are correlated as the sampling makes them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from informe.arrays import Codes, Flags, Floats, dot
from informe.metrics.intervals import Estimate, wilson_bounds
from informe.metrics.sampling import Sampling
from informe.records import Record


class Moments(Record):
    """The total weight, mean and sum of squares of some values."""

    cases: float
    mean: float
    squares: float  # about the mean

    def squares_about(self, centre: float) -> float:
        """Return the sum of squares about another centre than the mean."""
        return self.squares + self.cases * (self.mean - centre) ** 2


def moments(values: Floats, weights: Floats) -> Moments:
    """Return the weighted moments of some values."""
    if not (cases := float(weights.sum())):
        return Moments(0.0, 0.0, 0.0)
    mean = dot(weights, values) / cases
    return Moments(cases, mean, dot(weights, np.square(values - mean)))


def pooled_moments(parts: Sequence[Moments]) -> Moments:
    """Combine the moments of several parts. Each was centred on its own mean, so no digits cancel."""
    cases = sum(part.cases for part in parts)
    mean = sum(part.cases * part.mean for part in parts) / cases
    return Moments(cases, mean, sum(part.squares_about(mean) for part in parts))


class Events(Record, eq=False):
    """For each row, an amount that is incurred if the event happens."""

    amounts: Floats
    happened: Flags
    is_sampled: bool = False  # the amounts vary by case, so larger ones than those incurred may come


class FeasibleRange(Record):
    """The least and the greatest value that a mean can take."""

    least: float = -math.inf
    most: float = math.inf

    def clipped(self, estimate: Estimate) -> Estimate:
        """Clip an estimate's interval to this range, without leaving its value out."""
        value, low, high = value_and_bounds(estimate)
        return Estimate(value, min(value, max(low, self.least)), max(value, min(high, self.most)))


def value_and_bounds(mean: Estimate) -> tuple[float, float, float]:
    """Return the value and the bounds of a mean, which always has all three."""
    assert mean.value is not None
    assert mean.low is not None
    assert mean.high is not None
    return mean.value, mean.low, mean.high


class ClassStrata(Record, eq=False):
    """The division of the rows into two groups, usually the real classes, whose events are counted apart."""

    codes: Codes  # 0 or 1
    share_of_ones: float | None = None  # given, it weights the groups, and is not itself estimated

    def least(self, amounts: Floats) -> float:
        """Return the mean if every case had the least amount (of its group, if their shares are given)."""
        if self.share_of_ones is None:
            return float(amounts.min())
        shares = enumerate((1 - self.share_of_ones, self.share_of_ones))
        return sum(share * float(amounts[self.codes == k].min()) for k, share in shares if k in self.codes)

    def span(self, lowest: Floats, highest: Floats) -> FeasibleRange:
        """Return the range of the mean, given the least and the most that each row can come to."""
        return FeasibleRange(self.least(lowest), -self.least(-highest))


class _EventKind(Record, eq=False):
    """The events of one group whose amounts have one sign."""

    events: Events
    rows: Flags  # where one could happen
    stratum: Flags  # the rows of which they are a share
    trials: float  # the mass of those
    weight: float  # of the stratum in the mean
    total: float  # incurred
    size: float  # unequal amounts count as fewer events of this size, with the same mean and variance

    @property
    def share(self) -> float:
        """The share of the stratum that incurs the event, counted in events of `size`."""
        return min(self.total / self.size / self.trials, 1.0)

    @property
    def value(self) -> float:
        """The contribution of these events to the mean."""
        return self.weight * self.total / self.trials

    @property
    def varies(self) -> bool:
        return 0 < self.share < 1 - 1e-12

    def at_stake(self) -> Floats:
        """Return the amount that each row would incur in an event of this kind."""
        return self.events.amounts * self.rows

    def deviations(self) -> Floats:
        """Return each case's term in the linearised mean."""
        return self.at_stake() * self.events.happened - self.total / self.trials * self.stratum

    def bounds(self, sampling: Sampling, unit: float) -> list[float]:
        """Return the bounds of its value, where a mass of `unit` is worth one independent case."""
        near, far = _wilson_ends(self.total, self.size, self.trials, unit)
        if self.events.is_sampled:
            far = max(far, self._far_end(sampling, unit), key=abs)
        return sorted((self.weight * near, self.weight * far))

    def _far_end(self, sampling: Sampling, unit: float) -> float:
        """Return the bound away from zero, allowing for large amounts that the sample may have missed.

        A few events seldom include those, so their size is taken from all that was at stake. And one of
        them might have been the largest, much as in Fay and Feuer (1997). Equal amounts change nothing.
        """
        rows = np.flatnonzero(self.rows)
        amounts, own = self.events.amounts[rows], sampling.take(rows)
        usual = own.mean(amounts)
        size = own.total_of_squares(amounts) / own.total(amounts)
        excess = own.by_subject(amounts - usual)
        total = self.total + float(excess.max() if size > 0 else excess.min())
        return _wilson_ends(total, size, self.trials, unit)[1]


def mean(
    layers: Sequence[Events], groups: ClassStrata, sampling: Sampling, inflation: float = 1.0
) -> Estimate:
    """Estimate the mean amount per case. `inflation` divides all counts, to allow for other uncertainty."""
    kinds = [kind for events in layers for kind in _kinds(events, groups, sampling)]
    if not kinds:
        return Estimate(0.0, 0.0, 0.0)
    units, correlation = _units_and_correlation(kinds, sampling)
    values = np.array([kind.value for kind in kinds])
    lows, highs = np.transpose(
        [kind.bounds(sampling, inflation * each) for kind, each in zip(kinds, units.tolist(), strict=True)]
    )
    value, down, up = math.fsum(values), values - lows, highs - values
    if abs(value) < sampling.rounding * np.abs(values).sum():  # gains and losses that cancel
        value = 0.0
    return Estimate(
        value,
        value - math.sqrt(max(down @ correlation @ down, 0)),
        value + math.sqrt(max(up @ correlation @ up, 0)),
    )


def _kinds(events: Events, groups: ClassStrata, sampling: Sampling) -> Iterator[_EventKind]:
    """Split the events by group and by the sign of their amounts."""
    amounts = events.amounts
    is_negative, is_something, masses = amounts < 0, amounts != 0, sampling.totals(groups.codes, 2)
    for group, negative in product((0, 1), (False, True)):
        members = groups.codes == group
        rows = members & (is_negative == negative)
        if not (at_stake := rows & is_something).any():
            continue
        incurred = at_stake & events.happened
        typical = np.flatnonzero(incurred if incurred.any() else at_stake)  # else, sized by those avoided
        own, values = sampling.take(typical), amounts[typical]
        total = own.total(values)
        size = own.total_of_squares(values) / total
        stratum, trials, weight = np.ones(len(rows), dtype=bool), float(masses.sum()), 1.0
        if groups.share_of_ones is not None:
            stratum, trials = members, float(masses[group])
            weight = groups.share_of_ones if group else 1 - groups.share_of_ones
        yield _EventKind(events, rows, stratum, trials, weight, total if incurred.any() else 0.0, size)


def _units_and_correlation(kinds: Sequence[_EventKind], sampling: Sampling) -> tuple[Floats, Floats]:
    """Return the mass worth one independent case for each kind of event, and the kinds' correlation.

    A few events say little of either. So what they show is averaged with one more event, that of a
    whole subject or of the heaviest case, which is all there is to go by where none was seen.
    """
    multinomial = _multinomial_correlation(kinds)
    if sampling.is_simple:  # what follows would come to the same
        return np.full(len(kinds), sampling.lightest), multinomial
    products = sampling.cross_products([kind.deviations() * kind.varies for kind in kinds])
    spreads = np.sqrt(products.diagonal().clip(0))
    units, credibility = np.transpose(
        [_unit(kind, spread, sampling) for kind, spread in zip(kinds, spreads, strict=True)]
    )
    scales = np.outer(spreads, spreads)
    observed = np.divide(products, scales, out=np.zeros_like(products), where=scales > 0).clip(-1, 1)
    correlation = multinomial + np.outer(credibility, credibility) * (observed - multinomial)
    np.fill_diagonal(correlation, 1)
    return units, correlation


def _unit(kind: _EventKind, standard_error: float, sampling: Sampling) -> tuple[float, float]:
    """Return the mass worth one independent case, and the credibility of its estimate.

    The estimate blends the observed design effect with the worst one. The first weighs events / (events + 1).
    """
    at_stake = kind.at_stake()
    squares = float(sampling.cross_products([at_stake])[0, 0])
    at_worst = max(squares / sampling.total(at_stake**2), sampling.heaviest(kind.rows))
    if not kind.varies:
        return at_worst, 0.0
    binomial = kind.trials * kind.share * (1 - kind.share)
    observed = (standard_error / kind.size) ** 2 / binomial
    subjects = sampling.total(at_stake) ** 2 / squares
    events = max(min(binomial / sampling.mean_weight(kind.rows), subjects - 1), 0)
    credibility = events / (events + 1)
    return (
        credibility * math.sqrt(observed) + (1 - credibility) * math.sqrt(max(at_worst, observed))
    ) ** 2, credibility


def _multinomial_correlation(kinds: Sequence[_EventKind]) -> Floats:
    """Return the kinds' correlation for independent cases, where shares of one stratum exclude each other."""
    odds = np.array([math.sqrt(kind.share / (1 - kind.share)) if kind.share < 1 else 0.0 for kind in kinds])
    signs = np.sign([kind.size for kind in kinds])
    strata = np.array([kind.stratum.argmax() for kind in kinds])  # each is known by its first row
    correlation: Floats = (
        np.maximum(-np.outer(odds, odds), -1) * (strata[:, None] == strata) * np.outer(signs, signs)
    )
    np.fill_diagonal(correlation, 1)
    return correlation


def _wilson_ends(total: float, size: float, trials: float, unit: float) -> tuple[float, float]:
    """Return Wilson's bounds for the mean of events of one size, the one nearer to zero first."""
    share = min(total / size / trials, 1.0)
    near, far = wilson_bounds(share * trials / unit, trials / unit)
    return size * near, size * far


def share_of_top_tenth(amounts: Floats, counts: Floats) -> float:
    """Return the share of the total that the costliest tenth of the cases carry."""
    order = np.argsort(-amounts)
    cases, carried = (np.append(0, np.cumsum(each[order])) for each in (counts, counts * amounts))
    return float(np.interp(cases[-1] / 10, cases, carried) / carried[-1])
