"""The cheapest pair of thresholds: flag above one, accept under the other, and ask a person in between.

The cost of a pair is a term for where flagging ends plus a term for where review does. Each limit bounds
one of those cuts, or the distance between them. So for each end of review, the best start is the least of
the first term over a range of cuts.
"""

import math
from dataclasses import replace

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BinaryCases
from informe.decision.costs import first_cheapest, share_above
from informe.decision.policy import Limit, Limits, Policy, nearest_to_limits, slack
from informe.decision.rules import BinaryRule, Candidate
from informe.metrics.tally import Tally
from informe.records import Record

FEW_CUTS = 1000  # all of so few are tried


class ReviewFitter(Record, eq=False):
    """The search for a candidate's cheapest band of review."""

    cases: BinaryCases
    candidate: Candidate
    policy: Policy

    def fit(self, threshold: BinaryRule, left_out: BinaryCases | None = None) -> BinaryRule:
        """Fit the pair of thresholds on all the cases but those left out. The search needs no `threshold`."""
        candidate, tally, held = self.candidate, self.candidate.tally, None
        if left_out is not None:
            held = left_out.tallies[candidate.model]
            held = held.inverted() if candidate.inverted else held
        if tally.last_cut > FEW_CUTS:
            tally = tally.merged(self._shortlist(held))
        if held is not None:
            tally = tally.without(held).occupied()
        cut, review_cut = cheapest_pair(tally, self.policy)
        if held is None:
            cut, review_cut = (
                candidate.tally.cut_at(tally.scores[k - 1]) if k else 0 for k in (cut, review_cut)
            )
        else:
            candidate = replace(candidate, tally=tally)
        return BinaryRule(candidate, cut, reviewed_scores=review_cut - cut)

    def _shortlist(self, held: Tally | None) -> Ints:
        """Return the cuts that can be in the best pair, by bounding the cost between a few of them."""
        tally = self.candidate.tally
        marks = np.append(np.arange(0, tally.last_cut, 3 * math.isqrt(tally.last_cut)), tally.last_cut)
        coarse = tally.merged(marks)
        promising = _promising_stretches(coarse if held is None else coarse.without(held), self.policy)
        # Their neighbours too, since a threshold lies between the scores on both sides of its cut.
        kept = np.convolve(promising, [1, 1, 1])[1:-1] > 0
        is_kept = np.append(np.repeat(kept, np.diff(marks)), True)
        is_kept[marks] = True
        return np.flatnonzero(is_kept)


def _promising_stretches(coarse: Tally, policy: Policy) -> Flags:
    """Mark the stretches between cuts in which a pair may start or end that beats the coarse best."""
    costs, limits = policy.costs, policy.limits
    best = [np.array([cut]) for cut in cheapest_pair(coarse, policy)]
    if limits.shortfall(coarse, *best).any():
        return np.ones(coarse.last_cut, dtype=np.bool_)
    # At best, a pair has the errors of the stretches' outer cuts, and reviews only what lies between them.
    first, last = np.triu_indices(coarse.last_cut)
    shares = share_above(coarse, np.arange(coarse.last_cut + 1), limits.prevalence)
    reviewed = np.maximum(shares[last] - shares[first + 1], 0)
    least = replace(costs, review=0.0).per_case(coarse, first, last + 1) + (costs.review or 0.0) * reviewed
    bar = costs.per_case(coarse, *best)[0] + 1e-9 * np.abs(least).max()
    may_win = (least <= bar) & (reviewed <= limits.bounds.get("review_capacity", 1) + slack(coarse))
    first, last = first[may_win], last[may_win]
    is_allowed = limits.without("review_capacity").shortfall(coarse, first, last + 1) == 0
    return np.isin(np.arange(coarse.last_cut), np.append(first[is_allowed], last[is_allowed]))


def cheapest_pair(tally: Tally, policy: Policy) -> tuple[int, int]:
    """Return the cuts at which flagging and review end. Of equals, it takes fewest and reviews fewest.

    If no pair meets the limits, return the nearest of those that the reviewers have room for. Pairs that
    review nobody are not all tried, since the best single threshold is found apart.
    """
    costs, limits, cuts = policy.costs, policy.limits, np.arange(tally.last_cut + 1)
    # Review never gains by taking in a last score that has no positive.
    ends = np.flatnonzero(np.append(True, tally.tp[1:] != tally.tp[:-1]))
    earliest = _earliest_starts(tally, ends, limits)
    latest = np.clip(_last_allowed_start(tally, limits), earliest, ends)
    nearest = nearest_to_limits(limits.shortfall(tally, latest, ends), tally.rounding)
    ends, earliest, latest = ends[nearest], earliest[nearest], latest[nearest]

    # What a start adds to the cost is the same whatever the end.
    starts = cuts[: latest[-1] + 1]
    start_costs = costs.per_case(tally, starts, cuts[-1:])
    pair_costs = costs.per_case(tally, latest, ends) + (
        _range_minima(start_costs, earliest, latest) - start_costs[latest]
    )
    unavoidable = costs.unavoidable(tally)
    k = first_cheapest(pair_costs, tally.rounding, unavoidable)
    starts = cuts[earliest[k] : latest[k] + 1][::-1]
    start = starts[
        first_cheapest(costs.per_case(tally, starts, ends[k : k + 1]), tally.rounding, unavoidable)
    ]
    return int(start), int(ends[k])


def _earliest_starts(tally: Tally, ends: Ints, limits: Limits) -> Ints:
    """Return, for each end of review, the first cut from which the reviewers can take all the cases."""
    if (capacity := limits.bounds.get("review_capacity")) is None:
        return np.zeros_like(ends)
    shares = share_above(tally, np.arange(tally.last_cut + 1), limits.prevalence)
    return np.searchsorted(shares, shares[ends] - capacity - slack(tally))


def _last_allowed_start(tally: Tally, limits: Limits) -> int:
    """Return the last cut that meets the limits on capacity and specificity."""
    others: tuple[Limit, ...] = ("min_sensitivity", "review_capacity")
    for limit in others:
        limits = limits.without(limit)
    if not limits.bounds:
        return tally.last_cut
    return int(np.count_nonzero(limits.shortfall(tally, np.arange(tally.last_cut + 1)) == 0)) - 1


def _range_minima(values: Floats, firsts: Ints, lasts: Ints) -> Floats:
    """Return the least value in each range, ends included. It is at an end or at a local minimum."""
    minima = np.minimum(values[firsts], values[lasts])
    dips = 1 + np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] <= values[2:]))
    starts, stops = np.searchsorted(dips, firsts), np.searchsorted(dips, lasts)
    lengths = stops - starts
    # Two runs of a power of two cover any range. `runs[k]` is the least of `width` dips from the kth.
    runs, width = values[dips], 1
    while width <= lengths.max():
        own = np.flatnonzero((lengths >= width) & (lengths < 2 * width))
        minima[own] = np.minimum(minima[own], np.minimum(runs[starts[own]], runs[stops[own] - width]))
        runs, width = np.minimum(runs[:-width], runs[width:]), 2 * width
    return minima
