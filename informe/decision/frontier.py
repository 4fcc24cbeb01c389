"""The rules that are cheapest under some costs: the corners of the hull of all candidates.

With a miss costing r false alarms, a rule costs FP + r · FN. Two neighbouring corners cost the
same at r = ΔFP / ΔTP, so each corner wins over one range of r (Provost and Fawcett, 2001).
A model that has a cost of use starts with a handicap of so many false alarms.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from informe.arrays import Floats, Masses
from informe.decision.rules import BinaryRule, Candidate, trivial_rules
from informe.metrics.tally import upper_hull
from informe.records import Record


class Corner(Record):
    """A corner of the hull, with the rules that reach it and the cost ratios at which they win."""

    rules: tuple[BinaryRule, ...]  # all that reach this point; the first one wins
    low: float | None  # the range of cost ratios in which it wins; None is infinity
    high: float | None

    @property
    def wins_somewhere(self) -> bool:
        """Whether its range has any width. A trivial rule that a model dominates has none."""
        return self.low != self.high


class CaseWeights(Record):
    """The mean weight of a case of each class."""

    positive: float = 1.0
    negative: float = 1.0


def frontier(candidates: Sequence[Candidate]) -> list[Corner]:
    """Return the corners of the hull of all the candidates, from flagging nobody to flagging everybody."""
    rules = [BinaryRule(candidate, cut) for candidate in candidates for cut in candidate.tally.hull.tolist()]
    rules = [rule for rule in rules if not _is_priced_out(rule)]
    alarms, hits = (
        _merge_near_ties(sums, candidates[0].tally.rounding).tolist() for sums in _points(rules).T
    )
    rules_at: dict[tuple[float, float], list[BinaryRule]] = {}
    for rule, point in zip(rules, zip(alarms, hits, strict=True), strict=True):
        rules_at.setdefault(point, []).append(rule)
    points = sorted(rules_at)
    corners = [points[k] for k in upper_hull(*np.array(points).T)]
    changes = [(b[0] - a[0]) / (b[1] - a[1]) if b[1] > a[1] else None for a, b in pairwise(corners)]
    return [
        Corner(tuple(rules_at[point]), low, high)
        for point, (low, high) in zip(corners, pairwise([0.0, *changes, None]), strict=True)
    ]


def _handicap(rule: BinaryRule) -> float:
    """Return the handicap of a rule's candidate. The ends of its curve need no model, and so have none."""
    return 0 if rule.is_trivial else rule.candidate.handicap


def _is_priced_out(rule: BinaryRule) -> bool:
    """Tell whether a rule's handicap makes it no cheaper than flagging everybody, at every cost ratio."""
    return 0 < _handicap(rule) >= rule.confusion.tn


def _merge_near_ties(sums: Masses, rounding: float) -> Masses:
    """Give one value to sums of weights that differ only by rounding."""
    levels = np.unique(sums)
    levels = levels[np.append(True, np.diff(levels) > rounding * levels[1:])]
    return np.asarray(levels[np.searchsorted(levels, sums, side="right") - 1])


def winning_runs(corners: Sequence[Corner]) -> list[list[Corner]]:
    """Group the winning corners into runs that belong to one candidate, or to one trivial rule."""
    winning = (corner for corner in corners if corner.wins_somewhere)
    return [list(run) for _, run in groupby(winning, lambda corner: _option(corner.rules[0]))]


def _option(rule: BinaryRule) -> Candidate | str:
    """Return what a rule stands for: its candidate, or its trivial action."""
    return rule.candidate if rule.action == "model" else rule.action


def is_thin(
    winners: Sequence[BinaryRule],
    candidates: Sequence[Candidate],
    low: float,
    high: float | None,
    weights: CaseWeights,
) -> bool:
    """Tell whether the winner never leads by more than one error, at cost ratios from `low` to `high`.

    `winners` are its best rules in the range. The lead is greatest at an end, where the best rival changes,
    or where a miss becomes the dearer error.
    """
    tally = winners[0].candidate.tally
    if high is None:  # past this ratio, all the false alarms together are cheaper than a miss
        high = max(low, tally.negatives / weights.positive + 1)
    own, rivals = _points(winners), _hull_of_rivals(winners[0], candidates)
    alarms, hits = np.diff(rivals, axis=0).T
    ratios = np.clip(
        [low, high, weights.negative / weights.positive, *(alarms[hits > 0] / hits[hits > 0])], low, high
    )

    def least_cost(points: Masses) -> Floats:
        costs = points[:, 0] + ratios[:, None] * (tally.positives - points[:, 1])
        return np.asarray(costs.min(axis=1))

    lead = least_cost(rivals) - least_cost(own)
    slack = tally.rounding * least_cost(rivals)
    return bool(np.all(lead <= np.maximum(ratios * weights.positive, weights.negative) * (1 + 1e-9) + slack))


def _points(rules: Sequence[BinaryRule]) -> Masses:
    """Return each rule's false alarms, with its handicap, and its hits."""
    return np.array(
        [(rule.tally.fp[rule.cut] + _handicap(rule), rule.tally.tp[rule.review_cut]) for rule in rules]
    )


def _hull_of_rivals(winner: BinaryRule, candidates: Sequence[Candidate]) -> Masses:
    """Return the hull of all the options but the winner's, as rows of FP and TP."""
    parts = [_points([rule for rule in trivial_rules(winner.candidate) if rule.action != winner.action])]
    for candidate in candidates:
        if candidate is _option(winner):
            continue
        tally = candidate.tally
        # The ends of a curve are the trivial rules. Without one, cuts under the hull may be the best.
        cuts = tally.hull if winner.action == "model" else np.union1d(tally.bends, [1, tally.last_cut - 1])
        cuts = cuts[(cuts > 0) & (cuts < tally.last_cut)]
        parts.append(np.column_stack((tally.fp[cuts] + candidate.handicap, tally.tp[cuts])))
    points = np.unique(np.vstack(parts), axis=0)
    return points[upper_hull(*points.T)]


def possibly_optimal(corners: Sequence[Corner]) -> set[int]:
    """Return the models that, as given or inverted, reach a corner other than the trivial two."""
    return {rule.candidate.model for corner in corners[1:-1] for rule in corner.rules}
