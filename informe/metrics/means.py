"""The interval of a mean made of rare, unequal amounts, such as a cost per case.

A normal interval is too short when few errors carry most of the cost. Here each kind of event
(a miss, a false alarm) is a share with a Wilson interval, and the shares are combined by
recovering their variances (MOVER: Zou and Donner, 2008). Each share is of an effective number of
cases (Korn and Graubard, 1998), and the shares are correlated as the sampling makes them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.metrics.intervals import Estimate, wilson_bounds
from informe.metrics.sampling import Sampling

# MERGED: A weighted mean and its sum of squares, from values that come in blocks.


@dataclass(frozen=True)
class Moments:
    cases: float
    mean: float
    squares: float  # about the mean

    def squares_about(self, centre: float) -> float:
        return self.squares + self.cases * (self.mean - centre) ** 2


def moments(values: Floats, weights: Floats) -> Moments:
    if not (cases := float(weights.sum())):
        return Moments(0.0, 0.0, 0.0)
    mean = float(np.sum(weights * values)) / cases
    return Moments(cases, mean, float(np.sum(weights * np.square(values - mean))))


def together(parts: Sequence[Moments]) -> Moments:
    """Each part was centred on its own mean, so no digits cancel."""
    cases = sum(part.cases for part in parts)
    mean = sum(part.cases * part.mean for part in parts) / cases
    return Moments(cases, mean, sum(part.squares_about(mean) for part in parts))


@dataclass(frozen=True, eq=False)
class Events:
    """For each row, an amount that is incurred if the event happens."""

    amounts: Floats
    happened: Flags
    is_sampled: bool = False  # the amounts vary by case, so larger ones than those incurred may come


@dataclass(frozen=True)
class Span:
    """The values that a mean can take."""

    least: float = -math.inf
    most: float = math.inf

    def clipped(self, estimate: Estimate) -> Estimate:
        value, low, high = figures(estimate)
        return Estimate(value, min(value, max(low, self.least)), max(value, min(high, self.most)))


def figures(mean: Estimate) -> tuple[float, float, float]:
    """The value and bounds, which a mean always has."""
    assert mean.value is not None
    assert mean.low is not None
    assert mean.high is not None
    return mean.value, mean.low, mean.high


@dataclass(frozen=True, eq=False)
class Groups:
    """Events are told apart by group."""

    codes: Ints  # 0 or 1
    share_of_ones: float | None = None  # given, it weights the groups, and is not itself estimated

    def least(self, amounts: Floats) -> float:
        """The mean if every case had the least amount: of its own group, if the groups' shares are given."""
        if self.share_of_ones is None:
            return float(amounts.min())
        shares = enumerate((1 - self.share_of_ones, self.share_of_ones))
        return sum(share * float(amounts[self.codes == k].min()) for k, share in shares if k in self.codes)

    def span(self, lowest: Floats, highest: Floats) -> Span:
        """What the mean can be, given the least and the most that each row can come to."""
        return Span(self.least(lowest), -self.least(-highest))


@dataclass(frozen=True, eq=False)
class _Kind:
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
        return min(self.total / self.size / self.trials, 1.0)

    @property
    def value(self) -> float:
        return self.weight * self.total / self.trials

    @property
    def varies(self) -> bool:
        return 0 < self.share < 1 - 1e-12

    def at_stake(self) -> Floats:
        return self.events.amounts * self.rows

    def deviations(self) -> Floats:
        """Each case's term in the linearised mean."""
        return self.at_stake() * self.events.happened - self.total / self.trials * self.stratum

    def bounds(self, sampling: Sampling, per_case: float) -> list[float]:
        """Of its value, where this much mass is worth one independent case."""
        near, far = _ends(self.total, self.size, self.trials, per_case)
        if self.events.is_sampled:
            far = max(far, self._far_end(sampling, per_case), key=abs)
        return sorted((self.weight * near, self.weight * far))

    def _far_end(self, sampling: Sampling, per_case: float) -> float:
        """The bound away from zero, where the amounts are a sample that may have missed the large ones.

        A few events seldom include those, so their size is taken from all that was at stake. And one of
        them might have been the largest, much as in Fay and Feuer (1997). Equal amounts change nothing.
        """
        amounts, own = self.events.amounts[self.rows], sampling.take(self.rows)
        usual = float(np.average(amounts, weights=own.masses))
        size = float(np.average(amounts**2, weights=own.masses)) / usual
        carried, expected = own.by_subject(amounts), usual * own.by_subject(np.ones(own.size))
        largest = np.argmax((carried - expected) * np.sign(size))
        total = self.total + float(carried[largest]) - float(expected[largest])
        return _ends(total, size, self.trials, per_case)[1]


def mean(layers: Sequence[Events], groups: Groups, sampling: Sampling, inflation: float = 1.0) -> Estimate:
    """The mean amount per case. `inflation` divides all counts, to allow for other uncertainty."""
    kinds = [kind for events in layers for kind in _kinds(events, groups, sampling)]
    if not kinds:
        return Estimate(0.0, 0.0, 0.0)
    per_case, correlation = _design(kinds, sampling)
    values = np.array([kind.value for kind in kinds])
    lows, highs = np.transpose(
        [kind.bounds(sampling, inflation * each) for kind, each in zip(kinds, per_case.tolist(), strict=True)]
    )
    value, down, up = math.fsum(values), values - lows, highs - values
    if abs(value) < sampling.rounding * np.abs(values).sum():  # gains and losses that cancel
        value = 0.0
    return Estimate(
        value,
        value - math.sqrt(max(down @ correlation @ down, 0)),
        value + math.sqrt(max(up @ correlation @ up, 0)),
    )


def _kinds(events: Events, groups: Groups, sampling: Sampling) -> Iterator[_Kind]:
    # One bin for each group, sign of the amount and whether it happened.
    bins = 4 * groups.codes + 2 * (events.amounts < 0) + events.happened
    weighted = events.amounts if sampling.masses is None else events.amounts * sampling.masses
    masses = np.bincount(bins, sampling.masses, 8).reshape(2, 4).sum(axis=1)
    sums, squares = (np.bincount(bins, w, 8).reshape(2, 2, 2) for w in (weighted, weighted * events.amounts))
    for group, sign in zip(*np.nonzero(sums.sum(axis=2)), strict=True):
        missed, seen = sums[group, sign]
        size = float(squares[group, sign, 1] / seen if seen else squares[group, sign, 0] / missed)
        stratum, trials, weight = np.ones(len(bins), dtype=bool), float(masses.sum()), 1.0
        if groups.share_of_ones is not None:
            stratum, trials = groups.codes == group, float(masses[group])
            weight = groups.share_of_ones if group else 1 - groups.share_of_ones
        rows = (groups.codes == group) & (events.amounts < 0 if sign else events.amounts >= 0)
        yield _Kind(events, rows, stratum, trials, weight, float(seen), size)


def _design(kinds: Sequence[_Kind], sampling: Sampling) -> tuple[Floats, Floats]:
    """For each kind, the mass that is worth one independent case; and the kinds' correlation.

    A few events say little of either. So what they show is averaged with one more event, that of a
    whole subject or of the heaviest case, which is all there is to go by where none was seen.
    """
    multinomial = _multinomial_correlation(kinds)
    if sampling.is_simple:  # what follows would come to the same
        return np.full(len(kinds), sampling.lightest), multinomial
    products = sampling.cross_products([kind.deviations() * kind.varies for kind in kinds])
    spreads = np.sqrt(products.diagonal().clip(0))
    per_case, trust = np.transpose(
        [_per_case(kind, spread, sampling) for kind, spread in zip(kinds, spreads, strict=True)]
    )
    scales = np.outer(spreads, spreads)
    seen = np.divide(products, scales, out=np.zeros_like(products), where=scales > 0).clip(-1, 1)
    correlation = multinomial + np.outer(trust, trust) * (seen - multinomial)
    np.fill_diagonal(correlation, 1)
    return per_case, correlation


def _per_case(kind: _Kind, spread: float, sampling: Sampling) -> tuple[float, float]:
    """That mass, and how far it rests on the events seen. `spread` is their total's standard error."""
    at_stake = kind.at_stake()
    squares = float(sampling.cross_products([at_stake])[0, 0])
    at_worst = max(squares / sampling.total(at_stake**2), sampling.heaviest(kind.rows))
    if not kind.varies:
        return at_worst, 0.0
    binomial = kind.trials * kind.share * (1 - kind.share)
    as_seen = (spread / kind.size) ** 2 / binomial
    subjects = sampling.total(at_stake) ** 2 / squares
    events = max(min(binomial / sampling.mean_weight(kind.rows), subjects - 1), 0)
    trust = events / (events + 1)
    return (trust * math.sqrt(as_seen) + (1 - trust) * math.sqrt(max(at_worst, as_seen))) ** 2, trust


def _multinomial_correlation(kinds: Sequence[_Kind]) -> Floats:
    """Shares of one stratum exclude each other."""
    odds = np.array([math.sqrt(kind.share / (1 - kind.share)) if kind.share < 1 else 0.0 for kind in kinds])
    signs = np.sign([kind.size for kind in kinds])
    strata = np.array([kind.stratum.argmax() for kind in kinds])  # each is known by its first row
    correlation: Floats = (
        np.maximum(-np.outer(odds, odds), -1) * (strata[:, None] == strata) * np.outer(signs, signs)
    )
    np.fill_diagonal(correlation, 1)
    return correlation


def _ends(total: float, size: float, trials: float, per_case: float) -> tuple[float, float]:
    """The bounds of the mean of a total made of events of one size: first the one nearer to zero."""
    share = min(total / size / trials, 1.0)
    near, far = wilson_bounds(share * trials / per_case, trials / per_case)
    return size * near, size * far


def share_of_top_tenth(amounts: Floats, counts: Floats) -> float:
    """How much of the total the dearest tenth of the cases carry: a point of Lorenz's curve."""
    order = np.argsort(-amounts)
    cases, carried = (np.append(0, np.cumsum(each[order])) for each in (counts, counts * amounts))
    return float(np.interp(cases[-1] / 10, cases, carried) / carried[-1])
