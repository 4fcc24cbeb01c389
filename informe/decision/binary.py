"""How rules for two classes are fitted, on all the cases and on all but a fold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Self

import numpy as np

from informe.arrays import Ints, Mass
from informe.cases import BinaryCases
from informe.decision.by_case import TableFitter
from informe.decision.cross_validation import RuleContest
from informe.decision.folds import Fold
from informe.decision.ledger import Ledger
from informe.decision.policy import Policy
from informe.decision.review import ReviewFitter
from informe.decision.rules import BinaryRule, Candidate, DecisionCodes, as_given, candidates, with_inverse
from informe.metrics import roc
from informe.metrics.tally import Tally
from informe.metrics.thresholds import Cutoffs, roundest
from informe.records import Record

Fitter = TableFitter | ReviewFitter  # each searches for a kind of rule that may beat a single threshold


class BinaryContest(RuleContest[BinaryCases, BinaryRule], eq=False):
    """The contest between each candidate's best threshold, or its best rule of another kind."""

    policy: Policy
    thresholds: Sequence[BinaryRule]  # each candidate's best, on all the cases
    fitter: type[Fitter] | None = None
    _fitters: dict[tuple[int, bool], Fitter] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        cases: BinaryCases,
        policy: Policy,
        fitter: type[Fitter] | None = None,
        competing: Sequence[Candidate] = (),
    ) -> Self:
        """Set up the contest between these candidates, or else between all those that the cases give."""
        return cls(cases, policy, [policy.optimum(each) for each in competing or candidates(cases)], fitter)

    def fit(self, left_out: Fold[BinaryCases] | None = None) -> list[BinaryRule]:
        """Fit each candidate's best rule. Whether an inverse competes is judged again without each fold."""
        if left_out is None:
            return [self._improve(threshold, None) for threshold in self.thresholds]
        return [
            self._improve(threshold, left_out.cases)
            for trainer in self._trainers
            for threshold in trainer.optima(left_out.cases)
        ]

    def ledger_on(self, cases: BinaryCases, *decisions: DecisionCodes) -> Ledger:
        """Price decisions at the costs of the four cells."""
        return Ledger.of_two_classes(cases, self.policy.costs, *decisions)

    @cached_property
    def _trainers(self) -> list["_ThresholdTrainer"]:
        # A single threshold reviews nothing, so it cannot break that limit.
        policy = replace(self.policy, limits=self.policy.limits.without("review_capacity"))
        return [_ThresholdTrainer(c, policy.cuts_to_try(c.tally), policy) for c in as_given(self.cases)]

    def _improve(self, threshold: BinaryRule, left_out: BinaryCases | None) -> BinaryRule:
        """Return the better of a candidate's best threshold and the fitter's rule. The simpler wins a tie."""
        model, inverted = threshold.model, threshold.candidate.inverted
        if self.fitter is None or threshold.candidate.is_label:
            return threshold
        if (model, inverted) not in self._fitters:
            whole = Candidate(model, self.cases.tallies[model], is_label=False)
            candidate = whole.inverse() if inverted else whole
            self._fitters[model, inverted] = self.fitter(self.cases, candidate, self.policy)
        return self.policy.best([threshold, self._fitters[model, inverted].fit(threshold, left_out)])


class _ThresholdTrainer(Record, eq=False):
    """A model's search for its best threshold without a fold, by subtracting the fold's tally."""

    whole: Candidate  # of all the cases
    cuts: Ints  # those worth trying
    policy: Policy

    def optima(self, fold: BinaryCases) -> Iterator[BinaryRule]:
        """Yield the best threshold of the model, and of its inverse if that competes, on the other folds."""
        if self.whole.for_inverse is not None:
            yield from self._rules_with_blanks(self.whole.for_inverse, fold)
            return
        held_out = fold.tallies[self.whole.model]
        shortlist = self._shortlist(held_out)
        cuts = self.cuts if shortlist is None else shortlist
        rest = self.whole.tally.merged(cuts).without(held_out)
        occupied = np.flatnonzero(np.diff(rest.tp + rest.fp, prepend=-1) != 0)
        own = replace(self.whole, tally=rest.merged(occupied))
        for candidate in self._competing(own) if shortlist is None else [own]:
            rule = self.policy.optimum(candidate)
            if rule.action == "model":
                cut = int(cuts[occupied[-1 - rule.cut if candidate.inverted else rule.cut]])
                above, below = (self._nearest_training_score(cut, step, held_out) for step in (-1, 1))
                threshold = roundest(-above, -below) if candidate.inverted else roundest(below, above)
                rule = replace(rule, stated=Cutoffs((threshold,), inverted=candidate.inverted))
            yield rule

    def _rules_with_blanks(self, for_inverse: Tally, fold: BinaryCases) -> Iterator[BinaryRule]:
        """Yield the rule of a model with blank labels, and that of its inverse if it competes."""
        model = fold.models[self.whole.model]
        rest = self.whole.tally.without(fold.tallies[self.whole.model])
        to_invert = for_inverse.without(fold.tally_of(model.scores_for(inverted=True)))
        own = replace(self.whole, tally=rest, for_inverse=replace(to_invert, units=self._units))
        for candidate in self._competing(own):
            yield BinaryRule.at(candidate, -0.5 if candidate.inverted else 0.5)

    def _competing(self, own: Candidate) -> list[Candidate]:
        """Add the inverse if it competes. The other folds borrow the design effect of all the cases."""
        return with_inverse(replace(own, tally=replace(own.tally, units=self._units)))

    @cached_property
    def _units(self) -> tuple[Mass, Mass]:
        """The masses of an effective case of each class, at which the AUC has the design's variance."""
        tally = self.whole.tally
        if tally.is_simple:
            return tally.units
        design, usual = (roc.auc_and_variance(each)[1] for each in (tally, replace(tally, sample=None)))
        effect = design / usual if design and usual else 1.0
        return tally.units[0] * effect, tally.units[1] * effect

    def _shortlist(self, held_out: Tally) -> Ints | None:
        """Return the cuts that can still win, by bounding the cost between a few of them.

        Return None if all must be tried: they are few, an inverse may win, or none of the few is allowed.
        """
        stride = math.isqrt(len(self.cuts))
        if stride < 3:
            return None
        coarse = self.whole.tally.merged(np.append(self.cuts[:-1:stride], self.cuts[-1])).without(held_out)
        if not (coarse.positives and coarse.negatives):
            return None
        least_area = (coarse.tp[:-1] / coarse.positives) @ (np.diff(coarse.fp) / coarse.negatives)
        every = np.arange(coarse.last_cut + 1)
        allowed = self.policy.limits.shortfall(coarse, every) == 0  # one unbroken run
        if least_area <= 0.5 or not allowed.any():
            return None
        # No cut in a stretch beats having its last one's hits with its first one's false alarms.
        stakes = coarse.stakes and replace(coarse.stakes, tp=coarse.stakes.tp[1:])
        lower_bounds = self.policy.costs.per_case(
            replace(coarse, tp=coarse.tp[1:], stakes=stakes), every[:-1]
        )
        seen = self.policy.costs.per_case(coarse, every)
        best_seen = seen[allowed].min() + 1e-9 * np.abs(seen).max()
        first, last = np.flatnonzero((lower_bounds <= best_seen) & (allowed[:-1] | allowed[1:]))[[0, -1]]
        inner = self.cuts[max(1, first * stride) : min((last + 1) * stride + 1, len(self.cuts) - 1)]
        return np.concatenate(([0], inner, self.cuts[-1:]))

    def _nearest_training_score(self, cut: int, step: int, held_out: Tally) -> float:
        """Return the nearest score above a cut (step -1), or below it (1), that the other folds have."""
        tally, level = self.whole.tally, cut if step > 0 else cut - 1
        while _mass_at(tally, tally.scores[level]) == _mass_at(held_out, tally.scores[level]):
            level += step
        return float(tally.scores[level])


def _mass_at(tally: Tally, score: float) -> Mass:
    reaching, passing = (tally.confusion(tally.cut_at(bar)) for bar in (score, np.nextafter(score, np.inf)))
    return reaching.flagged - passing.flagged
