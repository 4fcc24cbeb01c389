"""The rules that compete: each model's, a backwards model's inverted, and the trivial ones."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from informe.arrays import Flags, Floats, Ints, Masses
from informe.cases import BinaryCases
from informe.metrics import roc
from informe.metrics.confusion import Confusion
from informe.metrics.tally import Stakes, Tally
from informe.metrics.thresholds import Answers, Cutoffs, threshold_of


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model, or its inverse, whose cut is still to be chosen."""

    model: int
    tally: Tally
    is_label: bool
    inverted: bool = False

    @property
    def label_cut(self) -> int:
        """The cut at which a label model gives its own answers, or their opposites."""
        return self.tally.cut_at(0.0 if self.inverted else 1.0)

    def inverse(self) -> "Candidate":
        return Candidate(self.model, self.tally.inverted(), self.is_label, not self.inverted)


@dataclass(frozen=True)
class Rule:
    """A candidate's rule, with what it does to the cases on which it was fitted.

    It flags those above a cut of its tally, and sends those of the next few scores to a person.
    """

    candidate: Candidate
    cut: int
    stated: Cutoffs | None = None  # where they were set beforehand, not picked from the cuts
    reviewed_scores: int = 0
    by_answer: Tally | None = None  # the cases ranked by its answers, where the scores do not rank them so

    @classmethod
    def at(cls, candidate: Candidate, threshold: float) -> "Rule":
        stated = Cutoffs((threshold,), inverted=candidate.inverted)
        return cls(candidate, candidate.tally.cut_at(threshold), stated)

    @classmethod
    def of(
        cls, candidate: Candidate, stated: Cutoffs, cases: BinaryCases, left_out: Ints | None = None
    ) -> "Rule":
        """Any rule, as it does on these cases but for some rows."""
        answers = stated.answers(cases.models[candidate.model].scores, cases.amounts)
        tally = _by_answer(answers, cases, candidate.tally, left_out)
        return cls(candidate, 1, stated, int(stated.review_from < math.inf), tally)

    @property
    def tally(self) -> Tally:
        return self.by_answer or self.candidate.tally

    @property
    def review_cut(self) -> int:
        return self.cut + self.reviewed_scores

    @property
    def cuts(self) -> tuple[Ints, Ints]:
        """Where flagging ends and where review does, as costs and limits take them."""
        return np.array([self.cut]), np.array([self.review_cut])

    @property
    def is_one_threshold(self) -> bool:
        return self.stated.is_one_threshold if self.stated else not self.reviewed_scores

    @property
    def action(self) -> Literal["model", "flag_none", "flag_all", "review_all"]:
        """Where all the cases get one answer, the model plays no part."""
        if self.review_cut == 0:
            return "flag_none"
        if self.reviewed_scores == self.tally.last_cut:
            return "review_all"
        return "flag_all" if self.cut == self.tally.last_cut else "model"

    @property
    def confusion(self) -> Confusion:
        """A reviewed case counts as answered rightly."""
        flagged, seen = self.tally.confusion(self.cut), self.tally.confusion(self.review_cut)
        return Confusion(tp=seen.tp, fp=flagged.fp, fn=seen.fn, tn=flagged.tn)

    @property
    def threshold(self) -> float | None:
        """On the scale of the candidate's tally; None if nobody is flagged, or no single one flags."""
        if self.stated is None:
            return threshold_of(self.tally, self.cut)
        first = self.stated.thresholds[0]
        return None if self.stated.starts or first == math.inf else first

    @property
    def cutoffs(self) -> Cutoffs:
        """What decides any cases, given the model's scores."""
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
        """Where review starts, on the scale of the candidate's tally; None if nobody can go."""
        if not self.reviewed_scores:
            return None
        return self.stated.review_from if self.stated else threshold_of(self.tally, self.review_cut)

    def answers(self, cases: BinaryCases) -> Answers:
        return self.cutoffs.answers(cases.models[self.candidate.model].scores, cases.amounts)

    def flags(self, scores: Floats) -> Flags:
        """The cases that a rule with no table flags outright."""
        return self.cutoffs.answers(scores).flagged


def _by_answer(answers: Answers, cases: BinaryCases, like: Tally, left_out: Ints | None) -> Tally:
    """A tally of three scores: the flagged, the reviewed and the rest."""
    cells = 3 * cases.positive + (2 - 2 * answers.flagged - answers.reviewed)
    if left_out is not None:
        cells[left_out] = 6

    def running(sums: Masses) -> tuple[Masses, Masses]:
        return np.append(0, sums[3:6].cumsum()), np.append(0, sums[:3].cumsum())

    stakes, masses = None, cases.sampling.masses
    if cases.cost_if_right is not None and cases.cost_if_wrong is not None:
        at_stake = cases.cost_if_wrong - cases.cost_if_right
        stakes = Stakes(*running(np.bincount(cells, at_stake if masses is None else at_stake * masses, 7)))
    tp, fp = running(cases.sampling.totals(cells, 7))
    return Tally(np.array([2.0, 1.0, 0.0]), tp, fp, stakes, like.units, like.rounding)


def with_inverse(candidate: Candidate) -> list[Candidate]:
    """The model, followed by its inverse if it is reliably worse than chance."""
    return [candidate, candidate.inverse()] if roc.auc(candidate.tally).is_below(0.5) else [candidate]


def as_given(cases: BinaryCases) -> list[Candidate]:
    return [Candidate(k, cases.tallies[k], model.kind == "label") for k, model in enumerate(cases.models)]


def candidates(cases: BinaryCases) -> list[Candidate]:
    return [each for candidate in as_given(cases) for each in with_inverse(candidate)]


def trivial_rules(any_candidate: Candidate) -> list[Rule]:
    """Flag nobody, and flag everybody."""
    return [Rule(any_candidate, 0), Rule(any_candidate, any_candidate.tally.last_cut)]
