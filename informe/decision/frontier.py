"""The rules that are cheapest under some costs: the corners of the hull of all candidates.

With a miss costing r false alarms, a rule costs FP + r · FN. Two neighbouring corners cost the
same at r = ΔFP / ΔTP, so each corner wins over one range of r (Provost and Fawcett, 2001).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from informe.decision.rules import Candidate, Rule
from informe.metrics.hull import upper_hull


@dataclass(frozen=True)
class Corner:
    rules: tuple[Rule, ...]  # all that reach this point; the first one wins
    low: float | None  # the range of cost ratios in which it wins; None is infinity
    high: float | None

    @property
    def wins_somewhere(self) -> bool:
        """False for a trivial rule that some model matches on one error and beats on the other."""
        return self.low != self.high


def frontier(candidates: Sequence[Candidate]) -> list[Corner]:
    """The corners, from flagging nobody to flagging everybody."""
    rules_at: dict[tuple[int, int], list[Rule]] = {}
    for candidate in candidates:
        tally = candidate.tally
        for cut in tally.hull.tolist():
            rules_at.setdefault((int(tally.fp[cut]), int(tally.tp[cut])), []).append(Rule(candidate, cut))
    points = sorted(rules_at)
    corners = [points[k] for k in upper_hull(*np.array(points).T)]
    changes = [(b[0] - a[0]) / (b[1] - a[1]) if b[1] > a[1] else None for a, b in pairwise(corners)]
    return [
        Corner(tuple(rules_at[point]), low, high)
        for point, (low, high) in zip(corners, pairwise([0.0, *changes, None]), strict=True)
    ]


def reigns(corners: Sequence[Corner]) -> list[list[Corner]]:
    """Runs of winning corners that belong to one candidate, or to one trivial rule."""

    def winner(corner: Corner) -> Candidate | str:
        rule = corner.rules[0]
        return rule.candidate if rule.action == "model" else rule.action

    return [list(run) for _, run in groupby((c for c in corners if c.wins_somewhere), winner)]


def possibly_optimal(corners: Sequence[Corner]) -> set[int]:
    """The models that, as given or inverted, reach a corner other than the trivial two."""
    return {rule.candidate.model for corner in corners[1:-1] for rule in corner.rules}
