"""The worst case for a model that left cases without a score: each of those cases counts as its error.

The figures leave such cases out, so a model could look better by skipping the hard ones. A criterion is met,
and a saving is clear, only if it still holds in the worst case. Any other model in the comparison also errs
where it has no score, and is taken to be right on the rest of those cases.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from informe.analysis.evidence import JudgedModel
from informe.arrays import Ints
from informe.cases import BinaryCases, Cases, MulticlassCases
from informe.decision.advice import Advice, Prospect, advise
from informe.decision.cross_validation import RuleContest, inflation
from informe.decision.rules import DecisionCodes, RuleT, decode, encode
from informe.metrics.bounds import TOO_MANY_DROPPED
from informe.metrics.intervals import Estimate
from informe.metrics.multiclass import hand_till
from informe.metrics.roc import auc_interval
from informe.metrics.thresholds import Answers
from informe.reading.unscored import Dropped, UnscoredRows, joined
from informe.settings.criteria import RATES, Criterion

_FIGURES = frozenset({*RATES, "balanced_accuracy", "f1", "cost_per_case", "auc", "gini"})


def has_worst_case(criterion: Criterion) -> bool:
    """Tell whether a criterion is about a rate, the cost or the AUC, which errors can only make worse."""
    return criterion.figure.removeprefix("at_prevalence.") in _FIGURES


class _ModelWithGaps(JudgedModel, eq=False):
    """A model whose cases end with some unscored rows, which it answers as `last` says."""

    last: DecisionCodes

    @cached_property
    def predicted(self) -> Answers:
        return decode(self._ending_with_gaps(encode(super().predicted)))

    @cached_property
    def predicted_classes(self) -> Ints:
        return self._ending_with_gaps(super().predicted_classes)

    def _ending_with_gaps(self, decisions: DecisionCodes) -> Ints:
        return np.concatenate((decisions[: -len(self.last)], self.last)).astype(np.int64)


def in_worst_case(
    subject: JudgedModel, others: Sequence[JudgedModel], figure: str, of_class: str | None
) -> list[JudgedModel]:
    """Return a model and then the others, on the cases plus the rows that the first left without a score."""
    unscored = subject.reading.dropped.unscored
    assert unscored is not None
    own = unscored.of_model(subject.position)
    cases = joined(own.judged, _with_worst_scores(own, subject))
    # The added rows must not change which group is the reference.
    references = (each.reference(own.judged.sampling) for each in own.judged.groups)
    groups = (replace(each, chosen=k) for each, k in zip(cases.groups, references, strict=True))
    cases = replace(cases, groups=tuple(groups))
    reading = replace(subject.reading, cases=cases)

    facts: dict[str, Any] = {"calibration": None}  # the added scores are no probabilities
    if isinstance(cases, MulticlassCases) and figure == "auc" and of_class is None:
        facts |= _class_auc(cases, subject.position)
    subject = replace(subject, model=subject.model.model_copy(update=facts))
    return [
        _ModelWithGaps(
            each.model,
            each.position,
            each.rule,
            reading,
            each.earlier,
            _decisions(own, each.position, of_class),
        )
        for each in (subject, *others)
    ]


def _with_worst_scores(rows: UnscoredRows, subject: JudgedModel) -> Cases:
    """Score the rows past every judged score: at the wrong end if a model has none, else at the right."""
    cases, judged = rows.cases, rows.judged
    if isinstance(cases, MulticlassCases):
        # Under every probability for the real class, and over every one for each other class.
        worst = np.where(cases.classes[:, None] == np.arange(cases.class_count), -1.0, 2.0)
        classifiers = (
            replace(model, probabilities=worst) if k == subject.position else model
            for k, model in enumerate(cases.models)
        )
        return replace(cases, models=tuple(classifiers))
    assert isinstance(judged, BinaryCases)
    scorers = []
    for k, model in enumerate(cases.models):
        seen, is_inverted = judged.models[k].scores, k == subject.position and subject.is_inverted
        low, high = np.nextafter([seen.min(), seen.max()], [-np.inf, np.inf])
        is_high = cases.positive ^ rows.is_missing[k] ^ is_inverted
        scorers.append(replace(model, scores=np.where(is_high, high, low)))
    return replace(cases, models=tuple(scorers))


def _class_auc(cases: MulticlassCases, position: int) -> dict[str, Any]:
    """Return the fields of a model's result that hold its AUC over many classes."""
    probabilities = cases.models[position].probabilities
    assert probabilities is not None
    area, variance = hand_till(cases.classes, probabilities, cases.sampling)
    return {"auc": auc_interval(area, variance, cases.effective_sizes, cases.skews), "auc_variance": variance}


def _decisions(rows: UnscoredRows, model: int, of_class: str | None = None) -> Ints:
    """Answer the rows wrongly where a model has no score, and rightly elsewhere.

    With more than two classes the error is the dearest one. For a figure `of_class`, it is to answer that
    class, so that each row is a miss or a false alarm of it.
    """
    cases = rows.cases
    wrong = 1 - cases.classes
    if isinstance(cases, MulticlassCases):
        prices = np.array(cases.cost_matrix or np.zeros((cases.class_count,) * 2), dtype=np.float64)
        if of_class is not None:
            prices[:, cases.labels.index(of_class)] = np.inf
        np.fill_diagonal(prices, -np.inf)
        wrong = prices.argmax(axis=1)[cases.classes]
    return np.where(rows.is_missing[model], wrong, cases.classes)


def advise_despite_gaps(
    contest: RuleContest[Any, RuleT],
    in_use: RuleT | None,
    doubtful: bool,
    dropped: Dropped | None,
    wider: RuleContest[Any, RuleT] | None = None,
) -> tuple[Advice[RuleT], Estimate | None]:
    """Give the advice, with a saving called clear only if it outlasts the rows that were dropped.

    Also return the winner's saving in its worst case, if it had to be checked.
    """
    if dropped is None:
        return advise(contest, in_use, doubtful, wider), None
    doubtful = doubtful or min(dropped.share_besides_own) > TOO_MANY_DROPPED
    advice = checked = advise(contest, in_use, doubtful, wider)
    if not (advice.is_clear or advice.upgrade):
        return advice, None
    paired = contest
    if dropped.unscored and contest.cases.subjects is not None:
        # The held-out decisions must follow rows whose subjects are numbered as in the unscored ones.
        paired = replace(contest, cases=dropped.unscored.judged)
        checked = advise(paired, in_use, doubtful, wider and replace(wider, cases=paired.cases))

    saving = None
    if advice.is_clear and checked.baseline is not None:
        usual = checked.baseline.decide(paired.folds.cases)
        use = paired.policy.use_cost(checked.baseline)
        saving = _worst_saving(paired, checked.cheapest_seen, checked.baseline, usual, use, dropped)
        if not _is_sure(checked.cheapest_seen, saving, dropped):
            return advise(contest, in_use, doubtful=True), saving
    if checked.upgrade:
        chosen = checked.recommended
        gain = _worst_saving(paired, checked.upgrade, chosen.rule, chosen.decisions, chosen.use, dropped)
        if _is_sure(checked.upgrade, gain, dropped):
            return advice, saving
    return replace(advice, upgrade=None), saving


def _model_of(rule: RuleT) -> int | None:
    return None if rule.is_trivial else rule.model


def _is_sure(change: Prospect[RuleT], worst_saving: Estimate | None, dropped: Dropped) -> bool:
    """Tell whether a change saves in its worst case, and few other rows were dropped."""
    model = _model_of(change.rule)
    share = dropped.share if model is None else dropped.share_besides_own[model]
    return share <= TOO_MANY_DROPPED and (worst_saving is None or worst_saving.is_above(0))


def _worst_saving(
    contest: RuleContest[Any, RuleT],
    change: Prospect[RuleT],
    before: RuleT,
    usual: DecisionCodes,
    usual_use: float,
    dropped: Dropped,
) -> Estimate | None:
    """Estimate what a change saves over the rule `before`, with its model's gaps as errors, if it has any."""
    model, rival = _model_of(change.rule), _model_of(before)
    if model is None or dropped.unscored is None or not dropped.has_gaps(model):
        return None
    rows = dropped.unscored.of_model(model)
    theirs = before.decide(rows.cases) if rival is None else _decisions(rows, rival)
    decisions = np.append(change.decisions, _decisions(rows, model)), np.append(usual, theirs)
    cases = joined(contest.folds.cases, rows.cases)
    on_use = usual_use - change.use
    saving = contest.ledger_on(cases, *decisions).saving(inflation()).plus(on_use)
    # On the scored cases, the forecast's saving takes the place of the held-out one.
    held_out = contest.ledger(change.decisions, usual).saving().plus(on_use)
    correction = (change.saving.value or 0) - (held_out.value or 0)
    scored = change.matrix.sum() / cases.sampling.total(np.ones(len(cases.classes)))
    return saving.with_value((saving.value or 0) + float(scored) * correction)
