"""The cheapest pair of thresholds: flag above one, accept under the other, and ask a person in between.

The cost of a pair is a term for where flagging ends plus a term for where review does. Each limit bounds
one of those cuts, or the distance between them. So for each end of review, the best start is the least of
the first term over a range of cuts.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Flags, Floats, Ints
from informe.cases import BinaryCases
from informe.decision.costs import first_cheapest, share_above
from informe.decision.kinds import Fold
from informe.decision.policy import Limit, Limits, Policy, least_short, slack
from informe.decision.rules import Candidate, Rule
from informe.metrics.tally import Tally

FEW_CUTS = 1000  # all of so few are tried


@dataclass(frozen=True, eq=False)
class ReviewFitter:
    cases: BinaryCases
    candidate: Candidate
    policy: Policy

    def best(self, single: Rule, left_out: Fold | None = None) -> Rule:
        candidate, tally, held = self.candidate, self.candidate.tally, None
        if left_out is not None:
            held = left_out.cases.tallies[candidate.model]
            held = held.inverted() if candidate.inverted else held
        if tally.last_cut > FEW_CUTS:
            tally = tally.merged(self._worth_trying(held))
        if held is not None:
            tally = tally.without(held).occupied()
        cut, review_cut = cheapest_pair(tally, self.policy)
        if held is None:
            cut, review_cut = (
                candidate.tally.cut_at(tally.scores[k - 1]) if k else 0 for k in (cut, review_cut)
            )
        else:
            candidate = replace(candidate, tally=tally)
        return Rule(candidate, cut, reviewed_scores=review_cut - cut)

    def _worth_trying(self, held: Tally | None) -> Ints:
        """The cuts that can be in the best pair, found from a few of them."""
        tally = self.candidate.tally
        marks = np.append(np.arange(0, tally.last_cut, 3 * math.isqrt(tally.last_cut)), tally.last_cut)
        rough = tally.merged(marks)
        hopeful = _hopeful_stretches(rough if held is None else rough.without(held), self.policy)
        # Their neighbours too, since a threshold lies between the scores on both sides of its cut.
        kept = np.convolve(hopeful, [1, 1, 1])[1:-1] > 0
        is_kept = np.append(np.repeat(kept, np.diff(marks)), True)
        is_kept[marks] = True
        return np.flatnonzero(is_kept)


def _hopeful_stretches(rough: Tally, policy: Policy) -> Flags:
    """Those between two of its cuts in which a better pair than its own best may start or end."""
    costs, limits = policy.costs, policy.limits
    best = [np.array([cut]) for cut in cheapest_pair(rough, policy)]
    if limits.shortfall(rough, *best).any():
        return np.ones(rough.last_cut, dtype=np.bool_)
    # At best, a pair has the errors of the stretches' outer cuts, and reviews only what lies between them.
    first, last = np.triu_indices(rough.last_cut)
    shares = share_above(rough, np.arange(rough.last_cut + 1), limits.prevalence)
    reviewed = np.maximum(shares[last] - shares[first + 1], 0)
    least = replace(costs, review=0.0).per_case(rough, first, last + 1) + (costs.review or 0.0) * reviewed
    bar = costs.per_case(rough, *best)[0] + 1e-9 * np.abs(least).max()
    may_win = (least <= bar) & (reviewed <= limits.bounds.get("review_capacity", 1) + slack(rough))
    first, last = first[may_win], last[may_win]
    is_allowed = limits.without("review_capacity").shortfall(rough, first, last + 1) == 0
    return np.isin(np.arange(rough.last_cut), np.append(first[is_allowed], last[is_allowed]))


def cheapest_pair(tally: Tally, policy: Policy) -> tuple[int, int]:
    """The cuts at which flagging and review end. Of equals, the one that takes fewest and reviews fewest.

    If no pair meets the limits, it is the nearest of those that the reviewers have room for.
    Pairs that review nobody are not all tried, since the best single threshold is found apart.
    """
    costs, limits, cuts = policy.costs, policy.limits, np.arange(tally.last_cut + 1)
    # Review never gains by taking in a last score that has no positive.
    ends = np.flatnonzero(np.append(True, tally.tp[1:] != tally.tp[:-1]))
    earliest = _earliest_starts(tally, ends, limits)
    latest = np.clip(_last_allowed_start(tally, limits), earliest, ends)
    nearest = least_short(limits.shortfall(tally, latest, ends), tally)
    ends, earliest, latest = ends[nearest], earliest[nearest], latest[nearest]

    # What a start adds to the cost is the same whatever the end.
    starts = cuts[: latest[-1] + 1]
    of_start = costs.per_case(tally, starts, cuts[-1:])
    of_pair = costs.per_case(tally, latest, ends) + (
        _range_minima(of_start, earliest, latest) - of_start[latest]
    )
    unavoidable = costs.unavoidable(tally)
    k = first_cheapest(of_pair, tally.rounding, unavoidable)
    starts = cuts[earliest[k] : latest[k] + 1][::-1]
    start = starts[
        first_cheapest(costs.per_case(tally, starts, ends[k : k + 1]), tally.rounding, unavoidable)
    ]
    return int(start), int(ends[k])


def _earliest_starts(tally: Tally, ends: Ints, limits: Limits) -> Ints:
    """For each end of review, the first cut from which the reviewers can take all the cases."""
    if (capacity := limits.bounds.get("review_capacity")) is None:
        return np.zeros_like(ends)
    shares = share_above(tally, np.arange(tally.last_cut + 1), limits.prevalence)
    return np.searchsorted(shares, shares[ends] - capacity - slack(tally))


def _last_allowed_start(tally: Tally, limits: Limits) -> int:
    """The last cut that does not flag too many, or too many negatives."""
    others: tuple[Limit, ...] = ("min_sensitivity", "review_capacity")
    for limit in others:
        limits = limits.without(limit)
    if not limits.bounds:
        return tally.last_cut
    return int(np.count_nonzero(limits.shortfall(tally, np.arange(tally.last_cut + 1)) == 0)) - 1


def _range_minima(values: Floats, firsts: Ints, lasts: Ints) -> Floats:
    """The least of the values in each range, ends included: at an end, or at a dip between them."""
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
