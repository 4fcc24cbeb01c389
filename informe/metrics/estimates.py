"""Estimates the figures of cases with no outcome yet, from how often each range of scores came out positive.

Each case is taken to be positive at the rate of its range. A figure's variance has two parts, both by the
delta method: the error of those rates, and the chance in the outcomes to come. Nothing is drawn at random.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.metrics.intervals import NO_VARIANCE, Estimate, ExtremeCase, padded_wald, wilson_bounds
from informe.metrics.sampling import Sampling
from informe.records import Record

_NEIGHBOURS = 2  # ranges on each side that steady a rate, for its variance only
# An open range that holds this share of the cases, and this many times the share that it had, is overrun.
_CROWDED_SHARE, _CROWDED_TIMES = 0.1, 20
_LEAST_PREVALENCE = 1e-4  # so that neither class vanishes


class ScoreRanges(Record):
    """The mass of the positives and of the negatives in each range of scores, from the lowest up."""

    edges: tuple[float, ...]  # where each range but the first starts; higher is more positive
    positives: tuple[float, ...]
    negatives: tuple[float, ...]
    units: tuple[float, float] = (1, 1)  # the mass of an effective positive, and of an effective negative

    def __post_init__(self) -> None:
        pairs = list(zip(self.positives, self.negatives, strict=True))
        if len(pairs) != len(self.edges) + 1 or any(min(pair) < 0 or max(pair) == 0 for pair in pairs):
            raise ValueError("a range with no cases")
        if min(*self.units, sum(self.positives), sum(self.negatives)) <= 0:
            raise ValueError("a class with no cases")

    @property
    def masses(self) -> Floats:
        """The mass of each range."""
        return np.array(self.positives, dtype=np.float64) + self.negatives

    @property
    def rates(self) -> Floats:
        """The share of positives in each range."""
        return np.asarray(np.array(self.positives) / self.masses)

    @property
    def steadied_rates(self) -> Floats:
        """Each rate pooled with its neighbours and with half a case of each class, so none is 0 or 1."""
        places = np.arange(len(self.positives))
        first, last = np.maximum(places - _NEIGHBOURS, 0), np.minimum(places + _NEIGHBOURS + 1, len(places))
        running = np.cumsum([(0, *self.positives), (0, *self.negatives)], axis=1)
        positives, negatives = running[:, last] - running[:, first] + np.array(self.units)[:, None] / 2
        return np.asarray(positives / (positives + negatives))

    @property
    def variances(self) -> Floats:
        """The variance of each range's rate."""
        p = self.steadied_rates
        return p * (1 - p) * ((1 - p) * self.units[0] + p * self.units[1]) / self.masses


class AwaitedOutcomes(Record, eq=False):
    """The outcomes that some scored cases may have, if their scores mean what they meant in `ranges`."""

    ranges: ScoreRanges
    scores: Floats
    sampling: Sampling

    @property
    def overruns_the_ranges(self) -> bool:
        """Whether the scores pile up in the first or last range, whose rate then says little about them."""
        now, before = (masses[[0, -1]] / masses.sum() for masses in (self._masses, self.ranges.masses))
        return bool(((now > _CROWDED_SHARE) & (now > _CROWDED_TIMES * before)).any())

    def at_the_same_error_rates(self) -> "AwaitedOutcomes":
        """Return the outcomes if, with two ranges, only the prevalence has moved (Rogan and Gladen, 1978).

        The risk behind a label moves with the cases, so its figures lie between these and the plain ones.
        """
        positives, negatives = np.array(self.ranges.positives), np.array(self.ranges.negatives)
        hits, alarms = positives[-1] / positives.sum(), negatives[-1] / negatives.sum()
        if hits == alarms:
            return self
        share = (self._masses[-1] / self._masses.sum() - alarms) / (hits - alarms)
        prevalence = min(max(float(share), _LEAST_PREVALENCE), 1 - _LEAST_PREVALENCE)
        factor = float(prevalence / (1 - prevalence) * negatives.sum() / positives.sum())
        units = (self.ranges.units[0] * factor, self.ranges.units[1])
        return replace(self, ranges=replace(self.ranges, positives=tuple(positives * factor), units=units))

    def auc(self) -> Estimate:
        """Estimate the AUC. Cases of one range count as tied."""

        def placements(rates: Floats) -> tuple[float, Floats]:
            positives, negatives = self._masses * rates, self._masses * (1 - rates)
            beaten = (negatives.cumsum() - negatives / 2) / negatives.sum()
            beating = 1 - (positives.cumsum() - positives / 2) / positives.sum()
            area = float(np.sum(positives * beaten) / positives.sum())
            return area, (beaten - area) / positives.sum() - (beating - area) / negatives.sum()

        if not 0 < self.sampling.total(self._risks) < self._masses.sum():
            return Estimate()
        steadied, effects = placements(self.ranges.steadied_rates)
        return _wilson(placements(self.ranges.rates)[0], steadied, self._variance(effects[self._places]))

    def mass(self, rows: Flags, positive: bool) -> Estimate:
        """Estimate the mass of these rows that will turn out positive, or negative."""
        if not (whole := self.sampling.total(rows.astype(np.float64))):
            return Estimate(0.0, 0.0, 0.0)
        none = np.zeros_like(rows)
        return self.share((rows, none) if positive else (none, rows), (rows, rows)).rescaled(whole)

    def share(self, part: tuple[Flags, Flags], whole: tuple[Flags, Flags]) -> Estimate:
        """Estimate a share. Each pair gives the rows that count if positive, and if negative."""

        def expected(rows: tuple[Flags, Flags], risks: Floats) -> float:
            return self.sampling.total(rows[0] * risks + rows[1] * (1 - risks))

        if not (base := expected(whole, self._risks)):
            return Estimate()
        steadied_base = expected(whole, self._steadied_risks)
        steadied = expected(part, self._steadied_risks) / steadied_base
        effects = (part[0] * 1.0 - part[1] - steadied * (whole[0] * 1.0 - whole[1])) / steadied_base
        return _wilson(expected(part, self._risks) / base, steadied, self._variance(effects))

    def mean(self, if_positive: Floats, if_negative: Floats) -> Estimate:
        """Estimate the mean of what each case will cost, with room for a few more typical errors."""
        gaps = if_positive - if_negative
        value = self.sampling.mean(if_negative + self._risks * gaps)
        effects = gaps / self._masses.sum()
        variance = self._variance(effects)
        if not variance:
            return Estimate(value, value, value)
        spread = self._steadied_risks * (1 - self._steadied_risks)
        step = variance / self.sampling.total(np.abs(effects) * spread)
        ends = (self.sampling.mean(end(if_positive, if_negative)) for end in (np.minimum, np.maximum))
        return padded_wald(value, variance, ExtremeCase(0.0, step), *ends).with_value(value)

    def _variance(self, effects: Floats) -> float:
        """Return a figure's variance, given how far a unit of each row's mass moves it by turning positive.

        Nothing shows yet how alike a subject's outcomes will be, so they are taken to move together.
        """
        by_range = self.sampling.sums(effects, self._places, len(self._masses))
        risks, repeats = self._steadied_risks, self.sampling.repeats
        squares = self.sampling.by_subject(np.abs(effects) * np.sqrt(risks * (1 - risks))) ** 2
        if self.sampling.subjects is not None:
            squares.sort()  # their order follows the file's
        to_come = np.sum(squares if repeats is None else squares * repeats)
        return float(np.sum(by_range**2 * self.ranges.variances) + to_come)

    @cached_property
    def _places(self) -> Ints:
        return np.searchsorted(self.ranges.edges, self.scores, side="right")

    @cached_property
    def _masses(self) -> Floats:
        return self.sampling.totals(self._places, len(self.ranges.positives)).astype(np.float64)

    @cached_property
    def _risks(self) -> Floats:
        return self.ranges.rates[self._places]

    @cached_property
    def _steadied_risks(self) -> Floats:
        return self.ranges.steadied_rates[self._places]


def _wilson(value: float, steadied: float, variance: float) -> Estimate:
    """Give a share Wilson's interval, at the number of trials that its steadied value and variance imply.

    It has the continuity correction, since the share to come may rest on a handful of cases.
    """
    value = min(max(value, 0.0), 1.0)
    if variance < NO_VARIANCE or math.isclose(steadied, 1) or steadied <= 0:
        return Estimate(value, value, value)
    trials = steadied * (1 - steadied) / variance
    low = wilson_bounds(max(value * trials - 0.5, 0), trials)[0]
    return Estimate(value, low, wilson_bounds(min(value * trials + 0.5, trials), trials)[1])
