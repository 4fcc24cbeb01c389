"""Compare a segment of the cases with its *peers*: the other cases that have the same scores.

Cases with adjacent scores form small strata, and every comparison is made within them (Mantel and Haenszel,
1959). No calibration curve is fitted, so none can be wrong, and the scale of the scores plays no part.
"""

import math
from functools import cached_property
from typing import Literal, Self

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.metrics.sampling import Sampling
from informe.records import Record

# A segment has more events than its peers, or fewer, or its scores order them worse.
Fault = Literal["more", "fewer", "flat"]

STRATUM = 10  # independent cases, unless more share one score. With so few, the risk hardly varies within it
_DIGITS = 6  # kept of a statistic, so that no choice depends on a processor's last bits


class Outcomes(Record, eq=False):
    """Whether each row had an event, which is a positive or an error, and what the model had said."""

    events: Flags
    levels: Ints  # the rank of each row's answer and score among the distinct ones
    answers: Ints  # of each level, ascending. No stratum holds two
    sampling: Sampling

    @classmethod
    def of(cls, events: Flags, scores: Floats, sampling: Sampling, answers: Ints | None = None) -> Self:
        """Rank the rows by their answer, if there are answers, and then by their score."""
        if answers is None:
            answers = np.zeros(len(scores), dtype=np.int64)
        order = np.lexsort((scores, answers))
        scores, answers = scores[order], answers[order]
        is_new = np.append(True, (scores[1:] != scores[:-1]) | (answers[1:] != answers[:-1]))
        levels = np.empty(len(order), dtype=np.int64)
        levels[order] = np.cumsum(is_new) - 1
        return cls(events, levels, answers[is_new], sampling)

    def take(self, rows: Ints) -> "Outcomes":
        """Return the outcomes of these rows, which form strata of their own."""
        return Outcomes(self.events[rows], self.levels[rows], self.answers, self.sampling.take(rows))

    @cached_property
    def strata(self) -> Ints:
        """Each row's stratum, numbered from the lowest scores up. Equal scores are never split."""
        sampling = self.sampling
        size = STRATUM * (sampling.cases() / sampling.effective_size() if sampling.has_design else 1)
        cases = np.bincount(self.levels, sampling.counts, len(self.answers))
        places = ((np.cumsum(cases) - cases / 2) / round(size, _DIGITS)).astype(np.int64) + self.answers
        return np.append(0, np.cumsum(places[1:] != places[:-1]))[self.levels]

    @cached_property
    def masses(self) -> Floats:
        """The mass of each stratum."""
        return np.bincount(self.strata, self.sampling.masses).astype(np.float64)

    @cached_property
    def rates(self) -> Floats:
        """The rate of events in each stratum."""
        return _ratio(self.sampling.sums(self.events.astype(np.float64), self.strata), self.masses)

    @cached_property
    def residuals(self) -> Floats:
        """Each row's event, as 0 or 1, less the rate of its stratum."""
        return self.events - self.rates[self.strata]

    @cached_property
    def variances(self) -> Floats:
        """The variance of one case's event in each stratum."""
        return self.rates * (1 - self.rates)

    @cached_property
    def ranks(self) -> Floats:
        """The place of each stratum, among the cases, from 0 to 1."""
        return np.asarray((np.cumsum(self.masses) - self.masses / 2) / self.masses.sum())


class Contrast(Record, eq=False):
    """The rows of a segment, set against their peers among the same outcomes."""

    outcomes: Outcomes
    members: Flags

    def z(self, fault: Fault) -> float:
        """Return the evidence of a fault, in standard errors.

        It is the sum of the segment's residuals or, for flat scores, their trend along the strata. Its
        variance is the expected one or, if the observed one is larger, their mean. With few events that
        keeps z² under the likelihood ratio in both tails.
        """
        outcomes, sampling = self.outcomes, self.outcomes.sampling
        shares = _ratio(self._masses, outcomes.masses)
        information = self._masses * (1 - shares) * outcomes.variances
        if not information.any():
            return 0.0
        factors = np.full(len(shares), 1.0 if fault == "more" else -1.0)
        if fault == "flat":
            factors = (np.average(outcomes.ranks, weights=information) - outcomes.ranks).round(2 * _DIGITS)
        influence = factors[outcomes.strata] * (self.members - shares[outcomes.strata]) * outcomes.residuals
        expected = float(np.sum(factors**2 * information))
        variance = max(expected, (expected + sampling.total(influence**2)) / 2)
        # Each stratum has spent one of its cases on estimating its own rate.
        variance *= sampling.unit(influence) * STRATUM / (STRATUM - 1)
        return round(sampling.total(influence) / math.sqrt(variance), _DIGITS) if variance else 0.0

    @property
    def rate(self) -> float:
        """The rate of events in the segment."""
        return float(self._events.sum() / self._masses.sum())

    @property
    def peer_rate(self) -> float:
        """The rate that the segment would have if it fared as its peers do."""
        return float(self._peer_events.sum() / self._masses.sum())

    @property
    def auc(self) -> float:
        """The AUC of the strata within the segment."""
        return _auc(self._events, self._masses)

    @property
    def peer_auc(self) -> float:
        """The AUC that the segment would have if it fared as its peers do."""
        return _auc(self._peer_events, self._masses)

    @cached_property
    def _masses(self) -> Floats:
        return self._by_stratum(self.members)

    @cached_property
    def _events(self) -> Floats:
        return self._by_stratum(self.members & self.outcomes.events)

    @cached_property
    def _peer_events(self) -> Floats:
        """The segment's mass in each stratum times its peers' rate. Cases with no peers keep their events."""
        peers = self._by_stratum(~self.members)
        rates = _ratio(self._by_stratum(~self.members & self.outcomes.events), peers)
        return np.where(peers > 0, self._masses * rates, self._events)

    def _by_stratum(self, rows: Flags) -> Floats:
        return self.outcomes.sampling.sums(rows.astype(np.float64), self.outcomes.strata)


def odds_differ(higher: float, lower: float, times: float) -> bool:
    """Tell whether the odds of one rate are over so many times those of another."""
    return higher * (1 - lower) > times * lower * (1 - higher) * (1 + 10.0**-_DIGITS)


def _auc(events: Floats, masses: Floats) -> float:
    """Return the AUC of ascending strata, or one half if a class is absent."""
    others = masses - events
    pairs = events.sum() * others.sum()
    return float(np.sum(events * (np.cumsum(others) - others / 2)) / pairs) if pairs > 0 else 0.5


def _ratio(parts: Floats, wholes: Floats) -> Floats:
    return np.divide(parts, wholes, out=np.zeros(len(parts)), where=wholes > 0)
