"""Compares each model with the previous report, and with the first of the chain.

All that is needed of those reports is in the previous one's results: their data are never read.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from informe.analysis.histograms import safe_distribution
from informe.analysis.problem import BinaryProblem
from informe.analysis.safe_cuts import nearest_among
from informe.analysis.shown import answers_as_shown, classes_at
from informe.arrays import Floats
from informe.cases import BLANK, OTHER_ANSWERS, BinaryCases, Cases, MulticlassCases, answered_by
from informe.decision.policy import near_optimal_ceiling
from informe.decision.rules import REVIEW
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.comparisons import z_test
from informe.metrics.crosstab import FIRST_COLUMN, Crosstab, share_of
from informe.metrics.intervals import NO_VARIANCE, Estimate, difference, wald
from informe.metrics.stability import (
    ScoreDistribution,
    binned_crosstab,
    effective_bin_counts,
    p_of_psi,
    stability,
    unit_of_shares,
)
from informe.pooling import pool_bins
from informe.reading.assembly import Reading
from informe.reading.values.labels import label_key
from informe.records import Record
from informe.results.audit import (
    PRICES,
    Change,
    Drift,
    Earlier,
    EarlierModel,
    Origin,
    Psi,
    Scored,
    changed_settings,
)
from informe.results.baselines import rates
from informe.results.models import ModelResult


class _AucChange(Record):
    change: Estimate
    p: float | None


class _ThresholdCheck(Record):
    """The earlier threshold on today's cases. All is None where it cannot be priced, or was not alone."""

    cost_per_case: float | None = None
    is_near_cheapest: bool | None = None


def with_drift(model: ModelResult, k: int, reading: Reading, earlier: Earlier | None) -> ModelResult:
    """Add to the kth model what the next audit will need and, if it was audited before, what has changed."""
    # The error that stands for a blank label comes from the truth, so it says nothing of the model's answers.
    binned = answered_by(cases_to_bin(reading), k)
    reading = replace(reading, scored=answered_by(reading.scored, k))
    model = model.model_copy(update={"scored": _scored(model, k, reading, binned)})
    if earlier is None or (before := earlier.model(model.name)) is None:
        return model
    counts = _counts_by_bin(model, k, reading.scored, before.origin.scored)
    shift = stability(*counts)
    drawn, pooled_bins = _drawn_counts(model, k, binned, before.origin.scored, reading.settings.min_cell)
    shares = (drawn / drawn.sum(axis=1, keepdims=True)).T[drawn.any(axis=0)].tolist()
    psi_bins = int(counts.any(axis=0).sum())
    since_previous, since_origin = _auc_change(model, before), _auc_change(model, before.origin)
    check = _threshold_check(model, k, reading, before)
    drift = Drift(
        psi=shift.psi,
        psi_typical=shift.typical,
        psi_by_chance=shift.by_chance,
        psi_since_previous=_psi_since(before.scored, model, k, reading.scored),
        shares=shares,
        pooled_bins=pooled_bins,
        psi_bins=None if psi_bins == len(shares) else psi_bins,
        auc_change=since_previous.change,
        auc_p=since_previous.p,
        auc_change_since_origin=since_origin.change,
        auc_p_since_origin=since_origin.p,
        changes=_rate_changes(model, reading, before, earlier),
        earlier=before,
        earlier_threshold_cost=check.cost_per_case,
        is_near_cheapest=check.is_near_cheapest,
    )
    return model.model_copy(update={"drift": drift})


def cases_to_bin(reading: Reading) -> Cases:
    """Return the scored cases, or the judged ones if the difference between the two is under the floor."""
    if reading.data.maturity and reading.data.maturity.watches_later_rows:
        return reading.scored
    waiting = reading.scored.sampling.cases() - reading.cases.sampling.cases()
    return reading.cases if 0 < waiting < reading.settings.min_cell else reading.scored


def _scored(model: ModelResult, k: int, reading: Reading, binned: Cases) -> Scored:
    """Summarise the kth model's answers on every scored case, and the distribution of the `binned` ones."""
    cases = reading.scored
    sampling = cases.sampling
    size = round(sampling.effective_size(), 6) if sampling.has_design else None
    if not isinstance(binned, BinaryCases):
        predicted = Crosstab.of(binned.sampling, binned.models[k].predicted, (1, len(binned.labels)))
        answers = dict(zip(binned.labels, predicted.masses[0].tolist(), strict=True))
        answers.pop(BLANK, None)
        return Scored(
            n=sampling.cases(),
            effective_size=size,
            answers=answers,
            unit=unit_of_shares(predicted),
            reviewed=_share_reviewed(model, k, reading),
        )
    assert isinstance(cases, BinaryCases)
    own_scale = binned.models[k].direction.oriented_tally(binned.tallies[k])
    bins, prevalence = safe_distribution(binned, k, model, reading.settings.min_cell), None
    if sampling.has_design and not reading.data.lacks_outcomes:
        prevalence = share_of(reading.cases.sampling, reading.cases.classes == 1).estimate
    return Scored(
        n=sampling.cases(),
        effective_size=size,
        spread=bins,
        unit=unit_of_shares(binned_crosstab(own_scale, bins)),
        flagged=_share_flagged(model, k, cases),
        reviewed=_share_reviewed(model, k, reading),
        prevalence=prevalence,
    )


def _share_flagged(model: ModelResult, k: int, cases: BinaryCases) -> Estimate | None:
    """Estimate the share of cases that the model flags outright, or return None if it has no rule yet."""
    tally, scorer = cases.tallies[k], cases.models[k]
    if scorer.answers is not None or scorer.inherited or model.compound_rule:
        return share_of(cases.sampling, answers_as_shown(model, k, cases).flagged).estimate
    threshold = 1.0 if model.kind == "label" else model.threshold
    if threshold is None and model.confusion is None:
        return None
    cut = 0 if threshold is None else tally.cut_at(scorer.direction.oriented(threshold))
    return tally.answers(cut).share(FIRST_COLUMN).estimate


def _share_reviewed(model: ModelResult, k: int, reading: Reading) -> Estimate | None:
    """Estimate the share of cases sent to review, or return None where review is not an option."""
    cases = reading.scored
    if isinstance(cases, BinaryCases):
        inherited = cases.models[k].inherited
        is_an_option = reading.settings.cost_review is not None or (inherited and not inherited.starts)
        if not is_an_option or _share_flagged(model, k, cases) is None:
            return None
        return share_of(cases.sampling, answers_as_shown(model, k, cases).reviewed).estimate
    if model.threshold_source is None:
        return None
    return share_of(cases.sampling, classes_at(model.shown, k, cases) == REVIEW).estimate


def _counts_by_bin(model: ModelResult, k: int, cases: Cases, first: Scored) -> Floats:
    """Count the effective cases in each bin, with a row for an earlier report and one for this.

    The bins are the earlier report's ranges of scores or, with more than two classes, the answers.
    """
    if isinstance(cases, BinaryCases) and first.spread:
        own_scale = cases.models[k].direction.oriented_tally(cases.tallies[k])
        at_first = np.array(first.spread.counts) / (first.unit or 1)
        return np.array([at_first, effective_bin_counts(own_scale, first.spread)])
    classes = None
    if isinstance(cases, MulticlassCases) and OTHER_ANSWERS in first.answers | model.scored.answers:
        classes = set(map(label_key, cases.class_labels))  # each report names other invented answers
    then, now = _answers_by_key(first, classes), _answers_by_key(model.scored, classes)
    keys = then | now
    return np.array([[side.get(key, 0.0) for key in keys] for side in (then, now)])


def _drawn_counts(
    model: ModelResult, k: int, cases: Cases, first: Scored, floor: int
) -> tuple[Floats, ScoreDistribution | None]:
    """Count the cases in the first report's bins as they may be drawn. Return also the bins, if pooled.

    Today's cases are counted at the nearest cut that the results already have, since two counts a few cases
    apart could be subtracted.
    """
    if floor == 1 or first.spread is None or not isinstance(cases, BinaryCases):
        return _counts_by_bin(model, k, cases, first), None
    scorer = cases.models[k]
    pooled = pool_bins(
        first.spread, scorer.scores * (-1 if scorer.lower_is_positive else 1), cases.sampling, floor
    )
    bins = pooled or first.spread
    counts = _counts_by_bin(model, k, cases, first.model_copy(update={"spread": bins}))
    if bins.edges and model.scored.spread and not model.scored.spread.values:
        tally, own_scale = cases.tallies[k], scorer.direction.oriented_tally(cases.tallies[k])
        curves = filter(None, (model.curve, model.round_cuts))
        stated = np.array([x for curve in curves for x in curve.thresholds if x is not None])
        known = tally.cuts_at(scorer.direction.oriented(stated))
        known = tally.last_cut - known if scorer.lower_is_positive else known
        known = np.append(known, own_scale.cuts_at(np.array([-np.inf, *model.scored.spread.edges, np.inf])))
        cuts = nearest_among(known, own_scale.cuts_at(np.array([-np.inf, *bins.edges, np.inf])))
        above = (own_scale.tp + own_scale.fp)[cuts]
        counts[1] = above[:-1] - above[1:]
    return counts, pooled


def _psi_since(then: Scored | None, model: ModelResult, k: int, cases: Cases) -> Psi | None:
    """Compute the PSI against an earlier report and its p-value, unless that had too few cases."""
    if then is None or then.effective_cases < TOO_FEW_CASES:
        return None
    counts = _counts_by_bin(model, k, cases, then)
    shift = stability(*counts)
    psi = shift.psi.value or 0.0
    p = p_of_psi(psi, shift.typical, int(counts.any(axis=0).sum()))
    return Psi(value=psi, p=p, low=shift.psi.low, high=shift.psi.high)


def _answers_by_key(scored: Scored, classes: Collection[str] | None) -> dict[str, float]:
    """Return the effective cases of each answer, by its key. Given the `classes`, pool every other answer."""
    cases: dict[str, float] = defaultdict(float)
    for label, mass in scored.answers.items():
        key = label_key(label)
        cases[key if classes is None or key in classes else OTHER_ANSWERS] += mass / (scored.unit or 1)
    return cases


def _auc_change(now: ModelResult, then: EarlierModel | Origin) -> _AucChange:
    """Estimate and test the change in AUC. The samples are independent, so their variances add."""
    if now.auc.value is None or then.auc.value is None:
        return _AucChange(Estimate(), None)
    change, variance = now.auc.value - then.auc.value, None
    if now.auc_variance is not None and then.auc_variance is not None:
        variance = now.auc_variance + then.auc_variance
    interval = wald(change, variance, floor=-1.0, cap=1.0)
    if variance is not None and variance < NO_VARIANCE:
        interval = difference(now.auc, then.auc)
    return _AucChange(interval, z_test(change, variance))


def _rate_changes(
    model: ModelResult, reading: Reading, before: EarlierModel, earlier: Earlier
) -> dict[str, Change]:
    """Estimate the change in each rate that both reports have."""
    # Costs at other prices would differ with no change in the model.
    same_prices = set(changed_settings(earlier.watched, reading.settings)).isdisjoint(PRICES)
    return {
        key: Change(before=before.rates[key], now=now, change=difference(now, before.rates[key]))
        for key, now in rates(model, reading.data).items()
        if key in before.rates and (key != "cost_per_case" or same_prices)
    }


def _threshold_check(model: ModelResult, k: int, reading: Reading, before: EarlierModel) -> _ThresholdCheck:
    """Price the earlier threshold on today's cases, and tell whether it is still nearly the cheapest."""
    cases = reading.cases
    if not (model.optimum and isinstance(cases, BinaryCases)) or before.threshold is None:
        return _ThresholdCheck()
    if before.rule or before.lower_is_positive != model.lower_is_positive:
        return _ThresholdCheck()
    costs, tally = BinaryProblem.of(cases, reading.settings).costs, cases.tallies[k]
    assert costs is not None  # there is an optimum
    cut = tally.cut_at(cases.models[k].direction.oriented(before.threshold))
    cost = float(costs.per_case(tally, np.array([cut]))[0]) + costs.use_of(k)
    most = near_optimal_ceiling(model.optimum.cost_per_case, costs.unavoidable(tally) + costs.use_of(k))
    return _ThresholdCheck(cost, cost <= most)
