"""What a rule is, and the rules for two classes: a model's, its inverse's and the trivial ones."""

import math
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from informe.arrays import Codes, Ints, Masses
from informe.cases import BinaryCases, Cases
from informe.metrics import roc
from informe.metrics.confusion import Confusion
from informe.metrics.tally import Stakes, Tally
from informe.metrics.thresholds import Answers, Cutoffs, threshold_of
from informe.records import Record

REVIEW = -1  # in place of a class. As an index, it is the last column of a matrix of decisions or of costs
DecisionCodes = Codes  # each row's class, or REVIEW. Of two classes, 1 is positive


class DecisionRule(Protocol):
    """A rule that was fitted on cases and decides cases, with any number of classes."""

    @property
    def model(self) -> int | None:
        """The position of the model that it was fitted for, if any."""

    @property
    def is_trivial(self) -> bool:
        """Whether every case gets the same answer."""

    @property
    def matrix(self) -> Masses:
        """Its `decision_matrix` on the cases on which it was fitted."""

    def decide(self, cases: Any) -> DecisionCodes:
        """Return each row's decision. The cases must be of the kind on which the rule was fitted."""


RuleT = TypeVar("RuleT", bound=DecisionRule)


def decision_matrix(cases: Cases, decisions: DecisionCodes) -> Masses:
    """Return the mass of each real class (rows) that gets each decision (columns, with REVIEW last)."""
    size = cases.class_count
    classes = cases.positive.view(np.int8) if isinstance(cases, BinaryCases) else cases.classes
    masses = cases.sampling.totals(classes * (size + 1) + (decisions - REVIEW), size * (size + 1))
    return np.roll(masses.reshape(size, size + 1), REVIEW, axis=1)


def as_tally(matrix: Masses) -> tuple[Tally, Ints, Ints]:
    """Turn a `decision_matrix` of two classes into a tally, with the cuts where flagging and review end."""
    fp, tp = (np.append(0, row[[1, REVIEW, 0]].cumsum()) for row in matrix)
    return Tally(np.array([2.0, 1.0, 0.0]), tp, fp), np.array([1]), np.array([2])


def encode(answers: Answers) -> DecisionCodes:
    """Turn answers between two classes into decisions: 1 if flagged, REVIEW if reviewed, and else 0."""
    return answers.flagged.astype(np.int8) - answers.reviewed


def decode(decisions: DecisionCodes) -> Answers:
    """Turn decisions between two classes into the rows that are flagged and those that are reviewed."""
    return Answers(decisions == 1, decisions == REVIEW)


class Candidate(Record, eq=False):
    """A model, or its inverse, whose cut is still to be chosen."""

    model: int
    tally: Tally
    is_label: bool
    inverted: bool = False
    for_inverse: Tally | None = None  # the tally to invert, where blank labels make it another
    handicap: float = 0  # its cost of use on all the cases, in false alarms; set only to vary the cost ratio

    @classmethod
    def of(cls, cases: BinaryCases, k: int) -> "Candidate":
        """Make the candidate of the kth model, as it is given."""
        model = cases.models[k]
        for_inverse = None if model.blank is None else cases.tally_of(model.scores_for(inverted=True))
        return cls(k, cases.tallies[k], model.kind == "label", for_inverse=for_inverse)

    @property
    def is_below_chance(self) -> bool:
        """Whether its inverse has an AUC clearly over one half, with any blanks still counted as errors."""
        return roc.auc(self.for_inverse or self.tally).is_below(0.5)

    @property
    def label_cut(self) -> int:
        """The cut at which a label model gives its own answers, or their opposites."""
        return self.tally.cut_at(0.0 if self.inverted else 1.0)

    def inverse(self) -> "Candidate":
        """Return the candidate that flags the other end of the scores."""
        tally = (self.for_inverse or self.tally).inverted()
        return Candidate(self.model, tally, self.is_label, not self.inverted)


class BinaryRule(Record):
    """A rule for two classes, with what it does to the cases on which it was fitted.

    It flags those above a cut of its candidate's tally, and sends those of the next few scores to review.
    """

    candidate: Candidate
    cut: int
    stated: Cutoffs | None = None  # where they were set beforehand, not picked from the cuts
    reviewed_scores: int = 0
    by_answer: Tally | None = None  # the cases ranked by its answers, where the scores do not rank them so
    runs_model: bool = True  # a model must be run, and paid for, even if it gives these cases one answer

    @classmethod
    def at(cls, candidate: Candidate, threshold: float) -> "BinaryRule":
        """Make the rule that flags scores >= a preset threshold: negated scores, if it is inverted."""
        stated = Cutoffs((threshold,), inverted=candidate.inverted)
        return cls(candidate, candidate.tally.cut_at(threshold), stated)

    @classmethod
    def of(cls, candidate: Candidate, stated: Cutoffs, cases: BinaryCases) -> "BinaryRule":
        """Count on these cases a rule of any kind that was set beforehand."""
        answers = stated.answers(cases.models[candidate.model].scores, cases.amounts)
        tally = _tally_by_answer(answers, cases, candidate.tally)
        return cls(candidate, 1, stated, int(stated.review_from < math.inf), tally)

    @property
    def model(self) -> int:
        """The position of the candidate's model."""
        return self.candidate.model

    @property
    def is_trivial(self) -> bool:
        """Whether every case gets the same answer."""
        return self.action != "model"

    @property
    def tally(self) -> Tally:
        """The tally that `cut` refers to."""
        return self.by_answer or self.candidate.tally

    @property
    def review_cut(self) -> int:
        """The cut at which review ends."""
        return self.cut + self.reviewed_scores

    @property
    def cuts(self) -> tuple[Ints, Ints]:
        """The cuts at which flagging and review end, as arrays for `Costs` and `Limits`."""
        return np.array([self.cut]), np.array([self.review_cut])

    @property
    def is_one_threshold(self) -> bool:
        """Whether it is neither a table nor a band of review."""
        return self.stated.is_one_threshold if self.stated else not self.reviewed_scores

    @property
    def action(self) -> Literal["model", "flag_none", "flag_all", "review_all"]:
        """The answer that every case gets, or "model" if the scores decide."""
        if self.review_cut == 0:
            return "flag_none"
        if self.reviewed_scores == self.tally.last_cut:
            return "review_all"
        return "flag_all" if self.cut == self.tally.last_cut else "model"

    @property
    def confusion(self) -> Confusion:
        """The confusion matrix, with reviewed cases counted as right."""
        flagged, seen = self.tally.confusion(self.cut), self.tally.confusion(self.review_cut)
        return Confusion(tp=seen.tp, fp=flagged.fp, fn=seen.fn, tn=flagged.tn)

    @property
    def matrix(self) -> Masses:
        """Its `decision_matrix` on the cases on which it was fitted."""
        flagged, seen = self.tally.confusion(self.cut), self.tally.confusion(self.review_cut)
        return np.array(
            [[seen.tn, flagged.fp, seen.fp - flagged.fp], [seen.fn, flagged.tp, seen.tp - flagged.tp]]
        )

    @property
    def threshold(self) -> float | None:
        """The threshold on the scale of the tally, or None if nobody is flagged or the rule is a table."""
        if self.stated is None:
            return threshold_of(self.tally, self.cut)
        first = self.stated.thresholds[0]
        return None if self.stated.starts or first == math.inf else first

    @property
    def cutoffs(self) -> Cutoffs:
        """The numbers that state the rule, and decide any case from its score."""
        if self.stated:
            return self.stated
        if self.action == "flag_all":
            return Cutoffs((-math.inf,))
        if self.action == "review_all":
            return Cutoffs((math.inf,), review_from=-math.inf)
        threshold, review_from = self.threshold, self.review_threshold
        return Cutoffs(
            (math.inf if threshold is None else threshold,),
            review_from=math.inf if review_from is None else review_from,
            inverted=self.candidate.inverted,
        )

    @property
    def review_threshold(self) -> float | None:
        """The score at which review starts, on the scale of the tally, or None if there is no review."""
        if not self.reviewed_scores:
            return None
        return self.stated.review_from if self.stated else threshold_of(self.tally, self.review_cut)

    def answers(self, cases: BinaryCases) -> Answers:
        """Return the rows that it flags and those that it reviews."""
        cutoffs = self.cutoffs
        return cutoffs.answers(cases.models[self.model].scores_for(cutoffs.inverted), cases.amounts)

    def decide(self, cases: BinaryCases) -> DecisionCodes:
        """Return each row's decision."""
        return encode(self.answers(cases))


def _tally_by_answer(answers: Answers, cases: BinaryCases, like: Tally) -> Tally:
    """Tally the cases as if they had three scores: flagged, reviewed and neither."""
    cells = 3 * cases.positive + (2 - 2 * answers.flagged - answers.reviewed)

    def running(sums: Masses) -> tuple[Masses, Masses]:
        return np.append(0, sums[3:].cumsum()), np.append(0, sums[:3].cumsum())

    stakes = None
    if cases.cost_if_right is not None and cases.cost_if_wrong is not None:
        at_stake = cases.cost_if_wrong - cases.cost_if_right
        stakes = Stakes(*running(cases.sampling.sums(at_stake, cells, 6)))
    tp, fp = running(cases.sampling.totals(cells, 6))
    return Tally(np.array([2.0, 1.0, 0.0]), tp, fp, stakes, like.units, like.rounding)


def with_inverse(candidate: Candidate) -> list[Candidate]:
    """Return the candidate, followed by its inverse if its AUC is clearly under one half."""
    return [candidate, candidate.inverse()] if candidate.is_below_chance else [candidate]


def as_given(cases: BinaryCases) -> list[Candidate]:
    """Return a candidate for each model, with no inverses."""
    return [Candidate.of(cases, k) for k in range(len(cases.models))]


def candidates(cases: BinaryCases) -> list[Candidate]:
    """Return a candidate for each model, and for each inverse that competes."""
    return [each for candidate in as_given(cases) for each in with_inverse(candidate)]


def trivial_rules(any_candidate: Candidate) -> list[BinaryRule]:
    """Return the rules that flag nobody and everybody."""
    return [BinaryRule(any_candidate, cut, runs_model=False) for cut in (0, any_candidate.tally.last_cut)]
