"""Whether probabilities come true, from a tally whose scores are probabilities."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from informe.arrays import Floats, Ints
from informe.metrics.intervals import Estimate, log_wald, wald
from informe.metrics.ranking import Weights
from informe.metrics.tally import Tally

Obstacle = Literal["certainty", "separation", "constant"]


@dataclass(frozen=True, eq=False)
class Forecasts:
    tally: Tally
    weights: Weights = (1.0, 1.0)

    @cached_property
    def positives(self) -> Floats:
        return self.weights[0] * np.diff(self.tally.tp)

    @cached_property
    def negatives(self) -> Floats:
        return self.weights[1] * np.diff(self.tally.fp)

    @cached_property
    def cases(self) -> Floats:
        return self.positives + self.negatives

    @property
    def is_reweighted(self) -> bool:
        return self.weights != (1.0, 1.0)

    def brier(self) -> Estimate:
        p = self.tally.scores
        return wald(*self._mean((1 - p) ** 2, p**2), floor=0.0, cap=1.0)

    def log_loss(self) -> Estimate:
        """Undefined if something that was given no chance happened: clipping would invent a number."""
        p = self.tally.scores
        if (p[-1] == 0 and self.positives[-1]) or (p[0] == 1 and self.negatives[0]):
            return Estimate()
        return wald(*self._mean(-np.log(np.where(p > 0, p, 1)), -np.log1p(-np.where(p < 1, p, 0))), floor=0.0)

    def observed_expected(self) -> Estimate:
        p, observed = self.tally.scores, float(self.positives.sum())
        if not (expected := float(np.sum(self.cases * p))):
            return Estimate()
        ratio = observed / expected
        if not math.isfinite(ratio):
            return Estimate()
        _, variance = self._mean(1 - ratio * p, -ratio * p)  # the delta method, on the logarithm
        return log_wald(ratio, variance * (float(self.cases.sum()) / observed) ** 2)

    def spiegelhalter_z(self) -> Estimate:
        """Spiegelhalter (1986). Reweighted cases are not Bernoulli draws, so their own variance is used."""
        p = self.tally.scores
        tilt = 1 - 2 * p
        mean, variance = self._mean((1 - p) * tilt, -p * tilt)
        if not self.is_reweighted:
            variance = float(np.sum(self.cases * tilt**2 * p * (1 - p)) / self.cases.sum() ** 2)
        return Estimate(mean / math.sqrt(variance)) if variance > 0 else Estimate()

    def obstacle(self) -> Obstacle | None:
        """Why there is no slope, if there is none."""
        tally = self.tally
        if tally.scores[-1] == 0 or tally.scores[0] == 1:
            return "certainty"
        if tally.last_cut == 1:
            return "constant"
        (first, last), (start, end) = (
            np.flatnonzero(side)[[0, -1]] for side in (self.positives, self.negatives)
        )
        return "separation" if last <= start or end <= first else None

    def intercept_and_slope(self) -> tuple[Estimate, Estimate]:
        """Cox (1958): the intercept with the slope fixed at 1, and the slope with a free intercept."""
        if (obstacle := self.obstacle()) == "certainty":
            return Estimate(), Estimate()
        logit = np.log(self.tally.scores / (1 - self.tally.scores))
        ones = np.ones_like(logit)
        intercept = self._logistic(ones[None], logit, np.zeros(1))
        if obstacle:
            return intercept, Estimate()
        return intercept, self._logistic(
            np.array([ones, logit]), 0 * ones, np.array([intercept.value or 0, 1])
        )

    def in_bins(self, cuts: Ints) -> tuple[Floats, Floats, Floats]:
        """Between these cuts: the share of the cases, the mean forecast and the share of positives."""
        cases, expected, observed = (
            np.add.reduceat(values, cuts[:-1])
            for values in (self.cases, self.cases * self.tally.scores, self.positives)
        )
        return cases / cases.sum(), expected / cases, observed / cases

    def _mean(self, if_positive: Floats, if_negative: Floats) -> tuple[float, float]:
        """A mean over the cases and its variance; a given prevalence adds none of its own."""
        sides = ((self.positives, if_positive), (self.negatives, if_negative))
        sizes = np.array([cases.sum() for cases, _ in sides])
        means = np.array([np.sum(cases * values) for cases, values in sides]) / sizes
        mean = float(means @ sizes / sizes.sum())
        centres = means if self.is_reweighted else (mean, mean)
        squares = [
            np.sum(cases * (values - centre) ** 2)
            for (cases, values), centre in zip(sides, centres, strict=True)
        ]
        return mean, float(np.dot(squares, self.weights) / sizes.sum() ** 2)

    def _logistic(self, design: Floats, offset: Floats, start: Floats) -> Estimate:
        """The last coefficient, by Newton's method with steps halved until the likelihood rises."""
        beta, step, best = start, np.zeros_like(start), -math.inf
        for _ in range(200):
            eta = (beta + step) @ design + offset
            softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
            likelihood = float(np.sum(self.positives * eta - self.cases * softplus))
            if likelihood < best - 1e-12 * abs(best):
                step = step / 2
                continue
            beta, best, fitted = beta + step, likelihood, np.exp(eta - softplus)
            information = (design * (self.cases * fitted * (1 - fitted))) @ design.T
            inverse = np.linalg.pinv(information)
            step = np.clip(inverse @ (design @ (self.positives - self.cases * fitted)), -10, 10)
            if np.abs(step).max() < 1e-7:  # and convergence is quadratic, so beta + step is exact
                if self.is_reweighted:  # the sandwich estimator
                    spread = (
                        self.weights[0] * self.positives * (1 - fitted) ** 2
                        + self.weights[1] * self.negatives * fitted**2
                    )
                    inverse = inverse @ ((design * spread) @ design.T) @ inverse
                return (
                    wald(float((beta + step)[-1]), float(inverse[-1, -1]))
                    if inverse[-1, -1] > 0
                    else Estimate()
                )
        return Estimate()
