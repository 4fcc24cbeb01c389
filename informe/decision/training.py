"""The rules that a model gets from nine folds, found without tallying those folds again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Ints
from informe.decision.policy import Policy
from informe.decision.rules import Candidate, Rule, with_inverse
from informe.metrics.tally import Tally
from informe.metrics.thresholds import roundest


@dataclass(frozen=True, eq=False)
class Trainer:
    """A model's tally of all the cases, and the same at only the cuts that are worth trying."""

    whole: Candidate
    cuts: Ints
    coarse: Tally
    policy: Policy

    @classmethod
    def of(cls, whole: Candidate, policy: Policy) -> "Trainer":
        cuts = policy.worth_trying(whole.tally)
        return cls(whole, cuts, whole.tally.merged(cuts), policy)

    def optima(self, held_out: Tally) -> Iterator[Rule]:
        """The model's, and its inverse's if that competes, on all the cases but these."""
        rest = self.coarse.without(held_out)
        occupied = np.flatnonzero(np.diff(rest.tp + rest.fp, prepend=-1) != 0)
        for candidate in with_inverse(replace(self.whole, tally=rest.merged(occupied))):
            rule = self.policy.optimum(candidate)
            if rule.action == "model":
                cut = int(self.cuts[occupied[-1 - rule.cut if candidate.inverted else rule.cut]])
                above, below = (self._nearest_left(cut, step, held_out) for step in (-1, 1))
                threshold = roundest(-above, -below) if candidate.inverted else roundest(below, above)
                rule = replace(rule, given_threshold=threshold)
            yield rule

    def _nearest_left(self, cut: int, step: int, held_out: Tally) -> float:
        """The first score on one side of a cut that some case outside the fold has."""
        tally, level = self.whole.tally, cut if step > 0 else cut - 1
        while _cases_at(tally, tally.scores[level]) == _cases_at(held_out, tally.scores[level]):
            level += step
        return float(tally.scores[level])


def _cases_at(tally: Tally, score: float) -> int:
    reaching, passing = (tally.confusion(tally.cut_at(bar)) for bar in (score, np.nextafter(score, np.inf)))
    return reaching.flagged - passing.flagged
