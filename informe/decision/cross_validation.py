"""What a choice costs on cases that played no part in it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from informe.arrays import Flags, Floats, Ints, Mass
from informe.cases import BinaryCases
from informe.decision.by_case import TableFitter
from informe.decision.costs import Costs, class_weights
from informe.decision.folds import dealt
from informe.decision.kinds import Fold, Kind, Search
from informe.decision.policy import Policy
from informe.decision.rules import Candidate, Rule, as_given, with_inverse
from informe.metrics import roc
from informe.metrics.bounds import FOLDS
from informe.metrics.confusion import Confusion
from informe.metrics.intervals import Estimate
from informe.metrics.means import Events, Groups, Span, mean, share_of_top_tenth
from informe.metrics.sampling import Sampling
from informe.metrics.tally import Tally
from informe.metrics.thresholds import Answers, Cutoffs, roundest

# MERGED: The rules that a model gets from nine folds, found without tallying those folds again.


@dataclass(frozen=True, eq=False)
class Trainer:
    whole: Candidate  # of all the cases
    cuts: Ints  # those worth trying
    policy: Policy

    def optima(self, held_out: Tally) -> Iterator[Rule]:
        """The model's, and its inverse's if that competes, on all the cases but these."""
        narrowed = self._narrowed(held_out)
        cuts = self.cuts if narrowed is None else narrowed
        rest = self.whole.tally.merged(cuts).without(held_out)
        occupied = np.flatnonzero(np.diff(rest.tp + rest.fp, prepend=-1) != 0)
        own = replace(self.whole, tally=rest.merged(occupied))
        for candidate in self._competing(own) if narrowed is None else [own]:
            rule = self.policy.optimum(candidate)
            if rule.action == "model":
                cut = int(cuts[occupied[-1 - rule.cut if candidate.inverted else rule.cut]])
                above, below = (self._nearest_left(cut, step, held_out) for step in (-1, 1))
                threshold = roundest(-above, -below) if candidate.inverted else roundest(below, above)
                rule = replace(rule, stated=Cutoffs((threshold,), inverted=candidate.inverted))
            yield rule

    def _competing(self, own: Candidate) -> list[Candidate]:
        """A tally of nine folds has no rows to show how subjects vary, so it takes that from the whole."""
        return with_inverse(replace(own, tally=replace(own.tally, units=self._units)))

    @cached_property
    def _units(self) -> tuple[Mass, Mass]:
        """Those at which the AUC's usual variance is the design's."""
        tally = self.whole.tally
        if tally.is_simple:
            return tally.units
        design, usual = (roc.auc_and_variance(each)[1] for each in (tally, replace(tally, sample=None)))
        effect = design / usual if design and usual else 1.0
        return tally.units[0] * effect, tally.units[1] * effect

    def _narrowed(self, held_out: Tally) -> Ints | None:
        """The cuts that can still win, from a few of them. None if an inverse may, or none is allowed."""
        stride = math.isqrt(len(self.cuts))
        if stride < 3:
            return None
        rough = self.whole.tally.merged(np.append(self.cuts[:-1:stride], self.cuts[-1])).without(held_out)
        if not (rough.positives and rough.negatives):
            return None
        least_area = (rough.tp[:-1] / rough.positives) @ (np.diff(rough.fp) / rough.negatives)
        every = np.arange(rough.last_cut + 1)
        allowed = self.policy.limits.shortfall(rough, every) == 0  # one unbroken run
        if least_area <= 0.5 or not allowed.any():
            return None
        # No cut in a stretch beats having its last one's hits with its first one's false alarms.
        stakes = rough.stakes and replace(rough.stakes, tp=rough.stakes.tp[1:])
        hopeful = self.policy.costs.per_case(replace(rough, tp=rough.tp[1:], stakes=stakes), every[:-1])
        seen = self.policy.costs.per_case(rough, every)
        bar = seen[allowed].min() + 1e-9 * np.abs(seen).max()
        first, last = np.flatnonzero((hopeful <= bar) & (allowed[:-1] | allowed[1:]))[[0, -1]]
        inner = self.cuts[max(1, first * stride) : min((last + 1) * stride + 1, len(self.cuts) - 1)]
        return np.concatenate(([0], inner, self.cuts[-1:]))

    def _nearest_left(self, cut: int, step: int, held_out: Tally) -> float:
        """The first score on one side of a cut that some case outside the fold has."""
        tally, level = self.whole.tally, cut if step > 0 else cut - 1
        while _cases_at(tally, tally.scores[level]) == _cases_at(held_out, tally.scores[level]):
            level += step
        return float(tally.scores[level])


def _cases_at(tally: Tally, score: float) -> Mass:
    reaching, passing = (tally.confusion(tally.cut_at(bar)) for bar in (score, np.nextafter(score, np.inf)))
    return reaching.flagged - passing.flagged


# Costs are concentrated where both are passed. They were set in benchmarks/simulation.py.
TOP_TENTH = 0.75  # of what a class has at stake, in the dearest tenth of its cases
DEAREST_CASE = 0.05  # at stake in one case, as a share of the whole cost


def inflation(models: int = 1) -> float:
    """What held-out counts are divided by, since the choice itself varies from sample to sample.

    It varies more the more models compete. The constants are those that keep 95 % coverage in
    benchmarks/simulation.py.
    """
    return 1.5 + 0.65 * math.log(models)


@dataclass(frozen=True, eq=False)
class Ledger:
    """Some answers to the cases, and what each row's cases cost if answered right and if wrong."""

    positive: Flags
    answers: tuple[Answers, ...]
    right: Floats
    wrong: Floats
    sampling: Sampling
    prevalence: float | None
    is_by_case: bool  # the costs come from a column
    review_fee: float

    @classmethod
    def of(cls, cases: BinaryCases, costs: Costs, *answers: Answers) -> "Ledger":
        """Unless costs differ by case, rows of one class with the same answers become one row."""
        positive, sampling, is_by_case = cases.positive, cases.sampling, cases.cost_if_wrong is not None
        if not is_by_case:
            positive, answers, sampling = _pooled(positive, answers, sampling)
            cases = BinaryCases(positive, ())
        right, wrong = costs.of_each(cases)
        return cls(
            positive, answers, right, wrong, sampling, costs.prevalence, is_by_case, costs.review or 0.0
        )

    @property
    def classes(self) -> Groups:
        return Groups(self.positive.astype(np.int64), self.prevalence)

    @property
    def possible(self) -> Span:
        """What any rule can cost per case. Amounts from a column have no known ceiling."""
        dearest = np.maximum(self.right + self.review_fee, self.wrong)
        span = self.classes.span(np.minimum(self.right, self.wrong), dearest)
        return Span(span.least) if self.is_by_case else span

    def beyond_fee(self) -> tuple[Floats, Floats, Floats]:
        """Each row's fee, which is certain, and what it pays on top if answered right and if wrong.

        The fee is the least that a right answer to a negative costs. At a given prevalence the share of
        each class is certain too, so each has its own.
        """
        positive, negative = self.right[self.positive], self.right[~self.positive]
        fee = np.full(len(self.right), negative.min() if len(negative) else positive.min())
        if self.prevalence is not None and len(positive):
            fee[self.positive] = positive.min()
        return fee, self.right - fee, self.wrong - fee


def _pooled(
    positive: Flags, answers: tuple[Answers, ...], sampling: Sampling
) -> tuple[Flags, tuple[Answers, ...], Sampling]:
    reviewing = [k for k, each in enumerate(answers) if each.reviews]
    columns = [positive, *(each.flagged for each in answers), *(answers[k].reviewed for k in reviewing)]
    cell = np.zeros(len(positive), dtype=np.uint8)
    for column in columns:
        cell = 2 * cell + column
    cells, sampling = sampling.pooled(cell.astype(np.int64), 1 << len(columns))
    bits = (cells >> bit & 1 == 1 for bit in reversed(range(len(columns))))
    positive, pooled = next(bits), [Answers.outright(next(bits)) for _ in answers]
    for k in reviewing:
        pooled[k] = replace(pooled[k], reviewed=next(bits))
    return positive, tuple(pooled), sampling


def cost_of_answers(
    cases: BinaryCases, costs: Costs, answers: Answers, allowance: float = 1, is_constant: bool = False
) -> Estimate:
    """Unless the answer is constant, an error that was not seen may still happen to new cases."""
    ledger = Ledger.of(cases, costs, answers)
    (answers,), (fee, right, wrong) = ledger.answers, ledger.beyond_fee()
    erred, reviewed = answers.erred(ledger.positive), answers.reviewed
    if is_constant:
        right, wrong = right * ~erred, wrong * erred
        fee, reviewed = fee + ledger.review_fee * reviewed, np.zeros_like(reviewed)
    layers = [Events(wrong, erred, ledger.is_by_case)]
    if right.any():
        layers.append(Events(right, ~erred & ~reviewed, ledger.is_by_case))
    if reviewed.any():
        layers.append(Events(right + ledger.review_fee, reviewed, ledger.is_by_case))
    cost = mean(layers, ledger.classes, ledger.sampling, allowance)
    return ledger.possible.clipped(cost.rescaled(1, ledger.classes.least(fee)))


def is_concentrated(cases: BinaryCases, costs: Costs, answers: Answers) -> bool:
    """A few cases, or subjects, carry so much of the cost of these answers that its interval may be short.

    Each class is judged by all that it has at stake, since the interval fails just when the largest
    amounts are not among the errors.
    """
    if cases.cost_if_wrong is None:
        return False
    _, right, wrong = Ledger.of(cases, costs).beyond_fee()
    paid = np.abs(
        np.where(answers.erred(cases.positive), wrong, right + (costs.review or 0.0) * answers.reviewed)
    )
    at_stake = paid if answers.is_constant else np.maximum(np.abs(right), np.abs(wrong))
    weights = class_weights(cases.tallies[0], costs.prevalence)
    total = cases.sampling.total(np.where(cases.positive, *weights) * paid)
    for members, weight in zip((cases.positive, ~cases.positive), weights, strict=True):
        rows = members & (at_stake > 0)
        own = cases.sampling.take(rows)
        amounts = own.by_subject(at_stake[rows])
        counts = np.ones(len(amounts)) if own.repeats is None else own.repeats.astype(np.float64)
        if np.any(weight * amounts > DEAREST_CASE * total) and _is_top_heavy(amounts, counts):
            return True
    return False


def _is_top_heavy(amounts: Floats, counts: Floats) -> bool:
    """A small sample understates the share of its dearest tenth, so the bar is lower, down to a half."""
    bar = max(0.5, TOP_TENTH - 1 / math.sqrt(counts.sum()))
    return share_of_top_tenth(amounts, counts) > bar


@dataclass(frozen=True, eq=False)
class Alternative:
    """A kind of rule that was not asked for, chosen on the same folds to tell what it would save."""

    search: Search
    by_choice: Answers


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each case as answered by rules that were chosen on the other nine folds."""

    cases: BinaryCases
    costs: Costs
    by_choice: Answers  # model and rule chosen together
    by_model: tuple[Answers, ...]  # each model, with only its rule chosen
    by_case: Alternative | None = None  # where single thresholds compete and the amounts allow a table

    def confusion(self, answers: Answers) -> Confusion:
        """A reviewed case counts as answered rightly."""
        return self._confusion(answers.counted_right(self.cases.positive), left_out=False)

    def outright(self, answers: Answers) -> Confusion:
        """Of the cases that were not reviewed."""
        return self._confusion(answers.flagged, left_out=answers.reviewed)

    def reviewed(self, answers: Answers) -> tuple[Mass, Mass]:
        """The positives and the negatives."""
        found = self._confusion(answers.flagged, left_out=~answers.reviewed)
        return found.positives, found.negatives

    def _confusion(self, flagged: Flags, left_out: Flags | bool) -> Confusion:
        cells = np.where(left_out, 4, 2 * self.cases.positive + flagged)
        tn, fp, fn, tp, _ = self.cases.sampling.totals(cells, 5).tolist()
        return Confusion(tp=tp, fp=fp, fn=fn, tn=tn)

    def cost(self, answers: Answers, is_chosen: bool = True, is_constant: bool = False) -> Estimate:
        """A rule that was fixed beforehand needs no allowance for a choice."""
        allowance = inflation(len(self.cases.models)) if is_chosen else 1
        return cost_of_answers(self.cases, self.costs, answers, allowance, is_constant)

    def saving(self, answers: Answers, baseline: Answers) -> Estimate:
        """Paired: only the cases that the two answer differently count."""
        ledger = Ledger.of(self.cases, self.costs, answers, baseline)
        layers = _gains(ledger)
        saving = mean(layers, ledger.classes, ledger.sampling, inflation())
        if ledger.is_by_case:  # new cases may gain or lose more than any of these
            return saving
        gains = [layer.amounts for layer in layers]
        return ledger.classes.span(
            np.min(gains, axis=0, initial=0), np.max(gains, axis=0, initial=0)
        ).clipped(saving)


def _gains(ledger: Ledger) -> list[Events]:
    """What each row gains if the second answers give way to the first: a layer for each other outcome."""
    (after, before), stake = ledger.answers, ledger.wrong - ledger.right
    errs, erred = after.erred(ledger.positive), before.erred(ledger.positive)
    outright = Events(np.where(erred, stake, -stake), (errs != erred) & ~after.reviewed)
    if not (after.reviews or before.reviews):
        return [outright]
    fee = ledger.review_fee
    return [
        replace(outright, amounts=outright.amounts + fee * before.reviewed),
        Events(
            np.where(before.reviewed, fee, stake * erred - fee),
            (after.reviewed != before.reviewed) & ~errs,
        ),
    ]


def cross_validate(cases: BinaryCases, policy: Policy, kind: Kind | None = None) -> HeldOut:
    """The whole choice is made again in each fold: which inverses compete, the limits, the winner."""
    plain = replace(policy, limits=policy.limits.without("review_capacity"))  # no threshold can break it
    trainers = [Trainer(c, plain.worth_trying(c.tally), plain) for c in as_given(cases)]
    cases, folds = dealt(replace(cases, groups=(), periods=None, grades=None))
    search = Search(cases, policy, kind)
    summed = replace(cases, subjects=None)  # a fold is only added up
    by_choice, *by_model = (
        Answers(*each) for each in np.zeros((1 + len(trainers), 2, len(folds)), dtype=bool)
    )
    by_case = None
    if kind is None and cases.exposure is not None:
        blank = Answers.outright(np.zeros(len(folds), dtype=bool))
        by_case = Alternative(Search(cases, policy, TableFitter), blank)
    for number in range(FOLDS):
        rows = np.flatnonzero(folds == number)
        if not 0 < len(rows) < len(folds):
            continue
        fold = Fold(rows, summed.take(rows))
        optima = [
            [search.improved(single, fold) for single in trainer.optima(tally)]
            for trainer, tally in zip(trainers, fold.cases.tallies, strict=True)
        ]
        by_choice.put(rows, policy.choice(list(chain(*optima))).answers(fold.cases))
        for own, answers in zip(optima, by_model, strict=True):
            answers.put(rows, policy.best(own).answers(fold.cases))
        if by_case:
            tables = [by_case.search.improved(single, fold) for single in chain(*optima)]
            by_case.by_choice.put(rows, policy.choice(tables).answers(fold.cases))
    return HeldOut(cases, policy.costs, by_choice, tuple(by_model), by_case)
