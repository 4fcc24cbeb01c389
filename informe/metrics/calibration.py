"""Whether probabilities come true, from a tally whose scores are probabilities."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby
from typing import Literal

import numpy as np

from informe.arrays import Floats, Ints, Mass, blocks
from informe.metrics.intervals import NO_VARIANCE, Estimate, Influence, log_wald, padded, wald, widest
from informe.metrics.means import Moments, moments, together
from informe.metrics.ranking import Weights
from informe.metrics.tally import Tally

# MERGED: Logistic regression of the outcome on the logit of its forecast (Cox, 1958).

_POOLED = 128  # neighbouring forecasts that a first, rough fit takes as one


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Some cases of one class."""

    is_positive: bool
    logits: Floats
    cases: Floats  # at each logit, already multiplied by `weight`
    weight: float


@dataclass(frozen=True, eq=False)
class Fit:
    beta: Floats
    variance: float  # of the last free coefficient, if the masses were counts
    direction: Floats  # how that coefficient follows each derivative of the likelihood

    def pulls(self, is_positive: bool, logits: Floats) -> Floats:
        """How far a case with each of these logits moves it."""
        fitted = (1 + np.tanh((self.beta[0] + self.beta[1] * logits) / 2)) / 2
        return np.asarray((is_positive - fitted) * np.polyval(self.direction[::-1], logits))


def coefficient(
    sample: Sequence[Outcomes],
    start: tuple[float, float],
    free: int,
    robust: bool,
    unit: Callable[[Fit], Mass],
) -> Estimate:
    """With one free coefficient, the intercept at the starting slope; with two, the slope.

    A `robust` variance, the sandwich estimator, holds for reweighted cases and where the line fits badly.
    `unit` gives what an effective case weighs for a fit.
    """
    beta = np.array(start)
    if sum(len(part.cases) for part in sample) > 1000 * _POOLED:
        rough = _fit(_pooled(sample), beta, free, robust=False)
        beta = beta if rough is None else rough.beta  # one or two passes over all the cases then suffice
    if (found := _fit(sample, beta, free, robust)) is None or not found.variance > 0:
        return Estimate()
    return wald(float(found.beta[free - 1]), found.variance * unit(found))


def _pooled(sample: Sequence[Outcomes]) -> list[Outcomes]:
    """One part for each class, since each part costs a dozen numpy calls however small it is."""
    pooled = []
    for is_positive, parts in groupby(sample, lambda part: part.is_positive):
        cases, sums = np.hstack([_in_pools(part) for part in parts])
        pooled.append(Outcomes(is_positive, sums / cases, cases, weight=1))
    return pooled


def _in_pools(part: Outcomes) -> list[Floats]:
    starts = np.arange(0, len(part.cases), _POOLED)
    return [np.add.reduceat(each, starts) for each in (part.cases, part.cases * part.logits)]


def _fit(sample: Sequence[Outcomes], beta: Floats, free: int, robust: bool) -> Fit | None:
    """Newton's method, with steps halved until the likelihood rises."""
    step, best = np.zeros(2), -math.inf
    for _ in range(200):
        sums = np.sum([_sums(part, beta + step) for part in sample], axis=0)
        if sums[0] < best - 1e-12 * abs(best):
            step = step / 2
            continue
        beta, best = beta + step, sums[0]
        inverse = np.linalg.pinv(_symmetric(sums[3:], free))
        step = np.append(np.clip(inverse @ sums[1 : 1 + free], -10, 10), [0.0] * (2 - free))
        if np.abs(step).max() < 1e-7:  # and convergence is quadratic, so beta + step is exact
            direction = inverse[-1]
            if robust:
                spread = np.sum([_squared_scores(part, beta) for part in sample], axis=0)
                inverse = inverse @ _symmetric(spread, free) @ inverse
            return Fit(beta + step, float(inverse[-1, -1]), direction)
    return None


def _losses(part: Outcomes, beta: Floats) -> tuple[Floats, Floats]:
    """Minus the logarithm of the fitted probability of what happened, and the probability of the opposite."""
    intercept, slope = -beta if part.is_positive else beta
    against = intercept + slope * part.logits
    odds = np.exp(-np.abs(against))  # of the less likely outcome, so they cannot overflow
    return np.maximum(against, 0) + np.log1p(odds), np.where(against > 0, 1, odds) / (1 + odds)


def _sums(part: Outcomes, beta: Floats) -> list[float]:
    """The log-likelihood, its two derivatives, and the three entries of the information."""
    loss, opposite = _losses(part, beta)
    residuals, sign = part.cases * opposite, 1 if part.is_positive else -1
    gradient = (sign * residuals.sum(), sign * float(residuals @ part.logits))
    return [-float(part.cases @ loss), *gradient, *_powers(residuals * (1 - opposite), part.logits)]


def _squared_scores(part: Outcomes, beta: Floats) -> list[float]:
    return _powers(part.weight * part.cases * _losses(part, beta)[1] ** 2, part.logits)


def _powers(weights: Floats, x: Floats) -> list[float]:
    return [weights.sum(), float(weights @ x), float((weights * x) @ x)]


def _symmetric(entries: Floats, size: int) -> Floats:
    return np.array([entries[:2], entries[1:]])[:size, :size]


Obstacle = Literal["certainty", "separation", "constant"]
Term = Callable[[Floats], Floats]  # of a probability


@dataclass(frozen=True)
class _Mean:
    value: float
    variance: float
    unit: Mass  # what an effective case weighs for it


@dataclass(frozen=True, eq=False)
class Forecasts:
    tally: Tally
    weights: Weights = (1.0, 1.0)

    @cached_property
    def _sides(self) -> list[list[tuple[Floats, Floats]]]:
        """For the positives and the negatives, blocks of the probabilities given and their weighted cases."""
        sides: list[list[tuple[Floats, Floats]]] = [[], []]
        for side, running, weight in zip(sides, (self.tally.tp, self.tally.fp), self.weights, strict=True):
            for levels in blocks(self.tally.last_cut):
                cases = running[1:][levels] - running[:-1][levels]
                if len(occupied := np.flatnonzero(cases != 0)):
                    side.append((self.tally.scores[levels][occupied], weight * cases[occupied]))
        return sides

    @property
    def is_reweighted(self) -> bool:
        return self.weights != (1.0, 1.0)

    def brier(self, cautious: bool = False) -> Estimate:
        return self._loss(lambda p: (1 - p) ** 2, lambda p: p**2, cautious, cap=1.0)

    def log_loss(self, cautious: bool = False) -> Estimate:
        """Undefined if something that was given no chance happened: clipping would invent a number."""
        (_, lowest_positive), (highest_negative, _) = self._ranges()
        if lowest_positive == 0 or highest_negative == 1:
            return Estimate()
        return self._loss(lambda p: -np.log(p), lambda p: -np.log1p(-p), cautious, cap=math.inf)

    def observed_expected(self) -> Estimate:
        observed = self.weights[0] * self.tally.positives / self._cases
        expected = self._sum(lambda p: p) / self._cases
        if not expected or not math.isfinite(ratio := observed / expected):
            return Estimate()
        variance = self._mean(lambda p: 1 - ratio * p, lambda p: -ratio * p).variance
        return log_wald(ratio, variance / observed**2)  # the delta method, on the logarithm

    def spiegelhalter_z(self) -> Estimate:
        """Spiegelhalter (1986). Reweighted cases are not Bernoulli draws, so their own variance is used."""
        mean = self._mean(lambda p: (1 - p) * (1 - 2 * p), lambda p: -p * (1 - 2 * p))
        variance = mean.variance
        if not self.is_reweighted:
            variance = self._sum(lambda p: (1 - 2 * p) ** 2 * p * (1 - p)) / self._cases**2 * mean.unit
        return Estimate(mean.value / math.sqrt(variance)) if variance > 0 else Estimate()

    def obstacle(self) -> Obstacle | None:
        """Why there is no slope, if there is none."""
        if self.tally.scores[-1] == 0 or self.tally.scores[0] == 1:
            return "certainty"
        if self.tally.last_cut == 1:
            return "constant"
        (highest_positive, lowest_positive), (highest_negative, lowest_negative) = self._ranges()
        is_apart = lowest_positive >= highest_negative or lowest_negative >= highest_positive
        return "separation" if is_apart else None

    def intercept_and_slope(self, robust: bool = False) -> tuple[Estimate, Estimate]:
        """The intercept with the slope fixed at 1, and the slope with a free intercept."""
        if (obstacle := self.obstacle()) == "certainty":
            return Estimate(), Estimate()
        sample = [
            Outcomes(is_positive, _logit(p), cases, weight)
            for is_positive, side, weight in zip((True, False), self._sides, self.weights, strict=True)
            for p, cases in side
        ]
        robust = robust or self.is_reweighted or not self.tally.is_simple
        intercept = coefficient(sample, (0.0, 1.0), 1, robust, self._unit_of)
        slope = (
            Estimate()
            if obstacle
            else coefficient(sample, (intercept.value or 0, 1), 2, robust, self._unit_of)
        )
        return intercept, slope

    def cautious_observed_expected(self) -> Estimate:
        return widest(self.observed_expected(), *(each.observed_expected() for each in self._with_an_error()))

    def cautious_intercept_and_slope(self) -> tuple[Estimate, Estimate]:
        fits = [each.intercept_and_slope(robust=True) for each in (self, *self._with_an_error())]
        intercepts, slopes = zip(self.intercept_and_slope(), *fits, strict=True)
        return widest(*intercepts), widest(*slopes, _on_the_log_scale(slopes[1]))

    def _unit_of(self, fit: Fit) -> Mass:
        return self.tally.unit(
            lambda p: self.weights[0] * fit.pulls(True, _logit(p)),
            lambda p: self.weights[1] * fit.pulls(False, _logit(p)),
        )

    def _with_an_error(self) -> tuple["Forecasts", "Forecasts"]:
        """With one more effective negative at the highest forecast; and one more positive at the lowest."""
        positive, negative = self.tally.units
        tp = np.append(self.tally.tp[:-1], self.tally.positives + positive)
        fp = np.append(0, self.tally.fp[1:] + negative)
        alarm, miss = replace(self.tally, fp=fp), replace(self.tally, tp=tp)
        return Forecasts(alarm, self.weights), Forecasts(miss, self.weights)

    def in_bins(self, cuts: Ints) -> tuple[Floats, Floats]:
        """Between these cuts, the share of the cases and the share of positives."""
        positives = self.weights[0] * np.diff(self.tally.tp[cuts])
        cases = positives + self.weights[1] * np.diff(self.tally.fp[cuts])
        return cases / cases.sum(), positives / cases

    def mean_forecasts(self, cuts: Ints) -> Floats:
        """Between these cuts."""
        rising, sums = self.tally.scores[cuts[1:] - 1][::-1].copy(), np.zeros(len(cuts) - 1)
        for p, cases in chain(*self._sides):
            sums += np.bincount(np.searchsorted(rising, p, side="right") - 1, cases * p, len(sums))
        return sums[::-1] / (self._cases * self.in_bins(cuts)[0])

    @property
    def _cases(self) -> float:
        return self.weights[0] * self.tally.positives + self.weights[1] * self.tally.negatives

    def _ranges(self) -> list[tuple[float, float]]:
        """The highest and the lowest probability of each class."""
        return [(side[0][0][0], side[-1][0][-1]) for side in self._sides]

    def _sum(self, term: Term) -> float:
        return sum(float(cases @ term(p)) for p, cases in chain(*self._sides))

    def _loss(self, if_positive: Term, if_negative: Term, cautious: bool, cap: float) -> Estimate:
        """A few confident errors carry much of a loss, and a sample may have none of them."""
        found = self._mean(if_positive, if_negative)
        mean, variance = found.value, found.variance
        if not cautious and variance > NO_VARIANCE:
            return wald(mean, variance, floor=0.0, cap=cap)
        falls, rises = [], []
        one_case = np.multiply(self.weights, self.tally.units).tolist()
        for side, term, weight in zip(self._sides, (if_positive, if_negative), one_case, strict=True):
            with np.errstate(divide="ignore"):
                losses = term(self.tally.scores)
            # At a given prevalence, a case takes the place of others of its own class.
            usual = _moments(side, term).mean if self.is_reweighted else mean
            falls.append(weight * usual)
            rises.append(weight * (float(losses.max(initial=usual, where=np.isfinite(losses))) - usual))
        one = Influence(max(falls) / self._cases, max(rises) / self._cases)
        return padded(mean, variance, one, floor=0.0, cap=cap) if one.fall or one.rise else Estimate(mean)

    def _mean(self, if_positive: Term, if_negative: Term) -> _Mean:
        """A mean over the cases and its variance; a given prevalence adds none of its own."""
        sides = [
            _moments(side, term) for side, term in zip(self._sides, (if_positive, if_negative), strict=True)
        ]
        mean = sum(side.cases * side.mean for side in sides) / self._cases
        squares = [side.squares if self.is_reweighted else side.squares_about(mean) for side in sides]
        centres = [side.mean if self.is_reweighted else mean for side in sides]
        unit = self.tally.unit(
            lambda p: self.weights[0] * (if_positive(p) - centres[0]),
            lambda p: self.weights[1] * (if_negative(p) - centres[1]),
        )
        return _Mean(mean, float(np.dot(squares, self.weights) / self._cases**2) * unit, unit)


def _logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))


def _moments(side: list[tuple[Floats, Floats]], term: Term) -> Moments:
    return together([moments(term(p), cases) for p, cases in side])


def _on_the_log_scale(slope: Estimate) -> Estimate:
    """A slope that comes out low has a low variance too, so Wald's upper end falls short."""
    if slope.value is None or slope.high is None or not slope.is_above(0):
        return slope
    return Estimate(slope.value, slope.low, slope.value * math.exp(slope.high / slope.value - 1))
