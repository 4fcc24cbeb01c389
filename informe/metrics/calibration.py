"""Whether probabilities come true: losses, observed over expected, and the calibration line.

The line is the logistic regression of the outcome on the logit of its forecast (Cox, 1958).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Literal

import numpy as np

from informe.arrays import Floats, Ints, Mass, blocks, dot
from informe.metrics.intervals import (
    NO_VARIANCE,
    Estimate,
    ExtremeCase,
    IntervalKind,
    log_wald,
    padded_wald,
    wald,
    widest,
)
from informe.metrics.means import Moments, moments, pooled_moments
from informe.metrics.ranking import Weights
from informe.metrics.tally import Tally
from informe.records import Record

_MANY_FORECASTS = 128_000  # beyond so many, a fit starts from that of pooled forecasts
_POOL_WIDTH = 1 / 256  # in logits

Obstacle = Literal["certainty", "separation", "constant"]
Term = Callable[[Floats], Floats]  # of a probability


class _MeanTerm(Record):
    value: float
    variance: float
    unit: Mass  # what an effective case weighs for it


class Forecasts(Record, eq=False):
    """A tally whose scores are probabilities, with the class weights that bring it to a prevalence."""

    tally: Tally
    weights: Weights = (1.0, 1.0)

    @cached_property
    def _by_class(self) -> list[list[tuple[Floats, Floats]]]:
        """The positives and the negatives, each as blocks of probabilities and their weighted cases."""
        sides: list[list[tuple[Floats, Floats]]] = [[], []]
        for side, running, weight in zip(sides, (self.tally.tp, self.tally.fp), self.weights, strict=True):
            for levels in blocks(self.tally.last_cut, 2**15):
                cases = running[1:][levels] - running[:-1][levels]
                if len(occupied := np.flatnonzero(cases != 0)):
                    side.append((self.tally.scores[levels][occupied], weight * cases[occupied]))
        return sides

    @property
    def is_reweighted(self) -> bool:
        """Whether the classes are weighted to a given prevalence."""
        return self.weights != (1.0, 1.0)

    def brier(self, interval: IntervalKind = "ordinary") -> Estimate:
        """Estimate the Brier score: the mean squared difference between outcome and forecast."""
        return self._loss(lambda p: (1 - p) ** 2, lambda p: p**2, interval, cap=1.0)

    def log_loss(self, interval: IntervalKind = "ordinary") -> Estimate:
        """Estimate the log loss. It is undefined if an outcome had probability 0: it is not clipped."""
        (_, lowest_positive), (highest_negative, _) = self._ranges()
        if lowest_positive == 0 or highest_negative == 1:
            return Estimate()
        return self._loss(lambda p: -np.log(p), lambda p: -np.log1p(-p), interval, cap=math.inf)

    def observed_expected(self, interval: IntervalKind = "ordinary") -> Estimate:
        """Estimate the positives observed over those that the forecasts expect."""
        if interval == "cautious":
            return widest(*(each.observed_expected() for each in (self, *self._with_an_error())))
        observed = self.weights[0] * self.tally.positives / self._cases
        expected = self._sum(lambda p: p) / self._cases
        if not expected or not math.isfinite(ratio := observed / expected):
            return Estimate()
        variance = self._mean(lambda p: 1 - ratio * p, lambda p: -ratio * p).variance
        return log_wald(ratio, variance / observed**2)  # the delta method, on the logarithm

    def spiegelhalter_z(self) -> Estimate:
        """Return Spiegelhalter's (1986) z. Reweighted cases are not Bernoulli, so use their own variance."""
        mean = self._mean(lambda p: (1 - p) * (1 - 2 * p), lambda p: p * (2 * p - 1))
        variance = mean.variance
        if not self.is_reweighted:
            variance = self._sum(lambda p: (1 - 2 * p) ** 2 * p * (1 - p)) / self._cases**2 * mean.unit
        return Estimate(mean.value / math.sqrt(variance)) if variance > 0 else Estimate()

    def obstacle(self) -> Obstacle | None:
        """Return the reason why no slope can be fitted, or None if one can."""
        if self.tally.scores[-1] == 0 or self.tally.scores[0] == 1:
            return "certainty"
        if self.tally.last_cut == 1:
            return "constant"
        (highest_positive, lowest_positive), (highest_negative, lowest_negative) = self._ranges()
        is_apart = lowest_positive >= highest_negative or lowest_negative >= highest_positive
        return "separation" if is_apart else None

    def intercept_and_slope(self, interval: IntervalKind = "ordinary") -> tuple[Estimate, Estimate]:
        """Estimate the intercept with the slope fixed at 1, and the slope with a free intercept."""
        ordinary = self._regression(robust=False)
        if interval == "ordinary":
            return ordinary
        fits = [each._regression(robust=True) for each in (self, *self._with_an_error())]
        intercepts, slopes = zip(ordinary, *fits, strict=True)
        return widest(*intercepts), widest(*slopes, _on_the_log_scale(slopes[1]))

    def in_bins(self, cuts: Ints) -> tuple[Floats, Floats]:
        """Return each bin's share of the cases, and its share of positives. Bins lie between the cuts."""
        positives = self.weights[0] * np.diff(self.tally.tp[cuts])
        cases = positives + self.weights[1] * np.diff(self.tally.fp[cuts])
        return cases / cases.sum(), positives / cases

    def mean_forecasts(self, cuts: Ints) -> Floats:
        """Return the mean forecast in each bin between these cuts."""
        sums = [
            np.sum(self.tally.scores[start:stop] * self._cases_between(start, stop))
            for start, stop in pairwise(cuts.tolist())
        ]
        return np.array(sums) / (self._cases * self.in_bins(cuts)[0])

    def _cases_between(self, start: int, stop: int) -> Floats:
        """Return the weighted cases at each score between two cuts."""
        positives, negatives = (np.diff(each[start : stop + 1]) for each in (self.tally.tp, self.tally.fp))
        return self.weights[0] * positives + self.weights[1] * negatives

    def _regression(self, robust: bool) -> tuple[Estimate, Estimate]:
        """Fit the intercept and the slope, with the sandwich variance if asked or if cases are unequal."""
        if (obstacle := self.obstacle()) == "certainty":
            return Estimate(), Estimate()
        sample = [
            _ClassLogits(is_positive, _logit(p), cases, weight)
            for is_positive, side, weight in zip((True, False), self._by_class, self.weights, strict=True)
            for p, cases in side
        ]
        robust = robust or self.is_reweighted or not self.tally.is_simple
        pools = _pooled(sample) if sum(len(part.cases) for part in sample) > _MANY_FORECASTS else None
        intercept = _coefficient(sample, pools, (0.0, 1.0), 1, robust, self._unit_of)
        if obstacle:
            return intercept, Estimate()
        return intercept, _coefficient(sample, pools, (intercept.value or 0, 1), 2, robust, self._unit_of)

    def _unit_of(self, fit: "_LogisticFit") -> Mass:
        """Return the mass worth one independent case for a fit's last free coefficient."""
        return self.tally.unit(
            lambda p: self.weights[0] * fit.influence(True, _logit(p)),
            lambda p: self.weights[1] * fit.influence(False, _logit(p)),
        )

    def _with_an_error(self) -> tuple["Forecasts", "Forecasts"]:
        """Return two copies: one with an extra negative at the top, one with a positive at the bottom."""
        positive, negative = self.tally.units
        tp = np.append(self.tally.tp[:-1], self.tally.positives + positive)
        fp = np.append(0, self.tally.fp[1:] + negative)
        alarm, miss = replace(self.tally, fp=fp), replace(self.tally, tp=tp)
        return Forecasts(alarm, self.weights), Forecasts(miss, self.weights)

    @property
    def _cases(self) -> float:
        return self.weights[0] * self.tally.positives + self.weights[1] * self.tally.negatives

    def _ranges(self) -> list[tuple[float, float]]:
        """Return the highest and the lowest probability of each class."""
        return [(side[0][0][0], side[-1][0][-1]) for side in self._by_class]

    def _sum(self, term: Term) -> float:
        return sum(dot(cases, term(p)) for p, cases in chain(*self._by_class))

    def _loss(self, if_positive: Term, if_negative: Term, interval: IntervalKind, cap: float) -> Estimate:
        """Estimate a mean loss. The cautious interval allows for confident errors that were not seen."""
        loss = self._mean(if_positive, if_negative)
        mean, variance = loss.value, loss.variance
        if interval == "ordinary" and variance > NO_VARIANCE:
            return wald(mean, variance, floor=0.0, cap=cap)
        falls, rises = [], []
        one_case = np.multiply(self.weights, self.tally.units).tolist()
        for side, term, weight in zip(self._by_class, (if_positive, if_negative), one_case, strict=True):
            with np.errstate(divide="ignore"):
                losses = term(self.tally.scores)
            # At a given prevalence, a case takes the place of others of its own class.
            usual = _moments(side, term).mean if self.is_reweighted else mean
            falls.append(weight * usual)
            rises.append(weight * (float(losses.max(initial=usual, where=np.isfinite(losses))) - usual))
        extreme = ExtremeCase(max(falls) / self._cases, max(rises) / self._cases)
        return (
            padded_wald(mean, variance, extreme, floor=0.0, cap=cap)
            if extreme.fall or extreme.rise
            else Estimate(mean)
        )

    def _mean(self, if_positive: Term, if_negative: Term) -> _MeanTerm:
        """Return the mean of a term over the cases, and its variance. A given prevalence adds none."""
        sides = [
            _moments(side, term)
            for side, term in zip(self._by_class, (if_positive, if_negative), strict=True)
        ]
        mean = sum(side.cases * side.mean for side in sides) / self._cases
        squares = [side.squares if self.is_reweighted else side.squares_about(mean) for side in sides]
        centres = [side.mean if self.is_reweighted else mean for side in sides]
        unit = self.tally.unit(
            lambda p: self.weights[0] * (if_positive(p) - centres[0]),
            lambda p: self.weights[1] * (if_negative(p) - centres[1]),
        )
        return _MeanTerm(mean, float(np.dot(squares, self.weights) / self._cases**2) * unit, unit)


def _logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))


def _moments(side: list[tuple[Floats, Floats]], term: Term) -> Moments:
    return pooled_moments([moments(term(p), cases) for p, cases in side])


def _on_the_log_scale(slope: Estimate) -> Estimate:
    """Take a positive slope's upper end on the log scale, since a low slope also gets a low variance."""
    if slope.value is None or slope.high is None or not slope.is_above(0):
        return slope
    return Estimate(slope.value, slope.low, slope.value * math.exp(slope.high / slope.value - 1))


class _ClassLogits(Record, eq=False):
    """A block of the cases of one class, by the logit of their forecast."""

    is_positive: bool
    logits: Floats
    cases: Floats  # at each logit, already multiplied by `weight`
    weight: float


class _LogisticFit(Record, eq=False):
    """The intercept and slope of a logistic regression, and what the last free one's interval needs."""

    beta: Floats
    variance: float  # of the last free coefficient, if the masses were counts
    direction: Floats  # how that coefficient follows each derivative of the likelihood

    def influence(self, is_positive: bool, logits: Floats) -> Floats:
        """Return how far a case with each of these logits moves the last free coefficient."""
        # Not the outcome minus its fitted probability, which loses its digits when they are nearly equal.
        residuals = _opposite(is_positive, logits, self.beta)
        constant, slope = np.append(self.direction, 0)[:2] * (1 if is_positive else -1)
        return np.asarray(residuals * (constant + slope * logits))


def _coefficient(
    sample: Sequence[_ClassLogits],
    pools: Sequence[_ClassLogits] | None,
    start: tuple[float, float],
    free: int,
    robust: bool,
    unit: Callable[[_LogisticFit], Mass],
) -> Estimate:
    """Estimate the intercept at the starting slope if one coefficient is free, or the slope if two are.

    A `robust` variance, the sandwich estimator, holds for reweighted cases and where the line fits badly.
    `unit` gives what an effective case weighs for a fit.
    """
    beta = np.array(start)
    if pools and (rough := _fit(pools, beta, free, robust=False)):
        beta = rough.beta  # one pass over all the cases then usually confirms it
    if (fit := _fit(sample, beta, free, robust)) is None or not fit.variance > 0:
        return Estimate()
    return wald(float(fit.beta[free - 1]), fit.variance * unit(fit))


def _pooled(sample: Sequence[_ClassLogits]) -> list[_ClassLogits]:
    """Replace each pool of neighbouring logits by two that have its mean and variance, for a first fit."""
    pooled = []
    for is_positive, parts in groupby(sample, lambda part: part.is_positive):
        cases, sums, squares = np.hstack([_in_pools(part) for part in parts])
        means = sums / cases
        spreads = np.sqrt((squares / cases - means**2).clip(0))
        logits = np.append(means - spreads, means + spreads)
        pooled.append(_ClassLogits(is_positive, logits, np.tile(cases / 2, 2), weight=1))
    return pooled


def _in_pools(part: _ClassLogits) -> list[Floats]:
    """Return the weighted sums of 1, the logit and its square in each stretch of _POOL_WIDTH."""
    pools, weighted = np.floor(part.logits / _POOL_WIDTH), part.cases * part.logits
    starts = np.flatnonzero(np.append(True, pools[1:] != pools[:-1]))
    return [np.add.reduceat(each, starts) for each in (part.cases, weighted, weighted * part.logits)]


def _fit(sample: Sequence[_ClassLogits], beta: Floats, free: int, robust: bool) -> _LogisticFit | None:
    """Maximise the likelihood by Newton's method with step halving. Return None if it does not converge."""
    least_loss = None  # a start that is already the answer never needs it
    for _ in range(200):
        sums = np.sum([_derivatives(part, beta, robust) for part in sample], axis=0)
        inverse = np.linalg.pinv(_symmetric(sums[2:5], free))
        step = np.append(np.clip(inverse @ sums[:free], -10, 10), [0.0] * (2 - free))
        if np.abs(step).max() < 1e-7:  # and convergence is quadratic, so beta + step is exact
            direction = inverse[-1]
            if robust:
                inverse = inverse @ _symmetric(sums[5:], free) @ inverse
            return _LogisticFit(beta + step, float(inverse[-1, -1]), direction)
        least_loss = _total_loss(sample, beta) if least_loss is None else least_loss
        while (loss := _total_loss(sample, beta + step)) > least_loss * (1 + 1e-12):
            step = step / 2
        beta, least_loss = beta + step, loss
    return None


def _log_odds(is_positive: bool, logits: Floats, beta: Floats) -> Floats:
    """Return the fitted log odds of the outcome that the cases had."""
    intercept, slope = beta if is_positive else -beta
    return np.asarray(intercept + slope * logits)


def _total_loss(sample: Sequence[_ClassLogits], beta: Floats) -> float:
    """Return the negative of the log-likelihood."""
    return sum(
        dot(part.cases, np.logaddexp(0, -_log_odds(part.is_positive, part.logits, beta))) for part in sample
    )


def _opposite(is_positive: bool, logits: Floats, beta: Floats) -> Floats:
    """Return the fitted probability of the outcome that the cases did not have."""
    with np.errstate(over="ignore"):  # infinite odds rightly give zero
        opposite: Floats = np.reciprocal(1 + np.exp(_log_odds(is_positive, logits, beta)))
    return opposite


def _derivatives(part: _ClassLogits, beta: Floats, robust: bool) -> list[float]:
    """Return the two derivatives of the log-likelihood, and the three entries of the information matrix.

    For a `robust` variance, the three of the sandwich's middle matrix follow.
    """
    opposite = _opposite(part.is_positive, part.logits, beta)
    residuals, sign = part.cases * opposite, 1 if part.is_positive else -1
    gradient = (sign * residuals.sum(), sign * dot(residuals, part.logits))
    middle = _power_sums(part.weight * residuals * opposite, part.logits) if robust else []
    return [*gradient, *_power_sums(residuals * (1 - opposite), part.logits), *middle]


def _power_sums(weights: Floats, x: Floats) -> list[float]:
    """Return the weighted sums of 1, x and x²."""
    return [weights.sum(), dot(weights, x), dot(weights * x, x)]


def _symmetric(entries: Floats, size: int) -> Floats:
    """Build the top left size × size corner of the symmetric 2×2 matrix with these three entries."""
    return np.array([entries[:2], entries[1:]])[:size, :size]
