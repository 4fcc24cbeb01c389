"""Estimates each model's figures on the cases that wait, and recalls them when their outcomes arrive."""

import hashlib

import numpy as np

from informe.analysis.shown import answers_as_shown
from informe.analysis.track_record import has_sound_outcomes, terms_of, track_record
from informe.arrays import Floats
from informe.cases import BinaryCases, Cases
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.estimates import AwaitedOutcomes
from informe.metrics.intervals import Estimate, widest
from informe.metrics.thresholds import Answers
from informe.pooling import size_of
from informe.reading.assembly import Reading
from informe.reading.waiting import Waiting
from informe.results import Results
from informe.results.audit import Earlier
from informe.results.estimates import EstimateCheck, Estimated, Expectations, Hindrance, TrackRecord
from informe.results.models import ModelResult
from informe.settings.validation import Settings


def with_estimates(results: Results, reading: Reading) -> Results:
    """Add the estimates to finished results. They come after the criteria, so none can meet one."""
    previous = results.previous
    if reading.waiting is None and previous is None:
        return results
    models = []
    for k, model in enumerate(results.models):
        handed = (previous.expectations.get(model.name) if previous else None) or Expectations()
        estimated, hindrance = _estimate(model, k, reading, results, handed)
        check = _check(model, k, reading, results, handed)
        update = {"estimated": estimated, "not_estimated": hindrance, "estimate_check": check}
        models.append(model.model_copy(update=update))
    if previous and has_sound_outcomes(results):
        previous = _without_outdated_records(previous, models)
    return results.model_copy(update={"models": tuple(models), "previous": previous})


def _without_outdated_records(previous: Earlier, models: list[ModelResult]) -> Earlier:
    """Drop the track records that this report's own replace, unless a check needs one to be verified."""
    needed = {each.name for each in models if each.estimate_check and each.estimate_check.match == "part"}
    kept = {
        name: each if name in needed else Expectations(open=each.open)
        for name, each in previous.expectations.items()
        if each.open
    }
    return previous.model_copy(update={"expectations": kept})


def _estimate(
    model: ModelResult, k: int, reading: Reading, results: Results, handed: Expectations
) -> tuple[Estimated | None, Hindrance | None]:
    """Estimate what can be of the kth model, and name what hinders the rest."""
    waiting, settings = reading.waiting, reading.settings
    if waiting is None:
        return None, None
    if size_of(waiting.sampling) < max(TOO_FEW_CASES, settings.min_cell):
        # A few empty cells in a file with outcomes are gaps, and the account of the data tells of them.
        return None, "few_waiting" if reading.data.lacks_outcomes or reading.data.maturity else None
    if (cases := waiting.cases) is None:
        return None, "many_classes"
    if settings.prevalence is not None:
        return None, "prevalence"
    record = track_record(model, results) if has_sound_outcomes(results) else handed.record
    if record is None or not (comparable := record.terms.comparable(terms_of(model, results))):
        return None, "no_record"
    figures, hindrance = _figures(model, k, waiting, record, settings)
    if not figures:
        return None, hindrance
    facts = {
        "n": cases.sampling.cases(),
        "report_id": record.report_id,
        "measured": {key: value for key, value in record.measured.items() if key in comparable},
        "scores_hash": _scores_hash(cases, k),
    }
    return Estimated.model_validate(facts | figures), hindrance


def _figures(
    model: ModelResult, k: int, waiting: Waiting, record: TrackRecord, settings: Settings
) -> tuple[dict[str, Estimate], Hindrance | None]:
    """Estimate the figures from a track record. Two ranges say so little that the intervals are widened."""
    assert waiting.cases is not None
    outcomes = AwaitedOutcomes(record.ranges, waiting.cases.models[k].scores, waiting.sampling)
    if model.kind != "label" and outcomes.overruns_the_ranges:
        return {}, "unseen_scores"
    figures, hindrance = _figures_of(outcomes, model, k, waiting, settings)
    if len(record.ranges.edges) == 1:
        others = _figures_of(outcomes.at_the_same_error_rates(), model, k, waiting, settings)[0]
        figures = {key: widest(each, others[key]) for key, each in figures.items()}
    return figures, hindrance


def _figures_of(
    outcomes: AwaitedOutcomes, model: ModelResult, k: int, waiting: Waiting, settings: Settings
) -> tuple[dict[str, Estimate], Hindrance | None]:
    """Estimate the AUC, the matrix with its rates and the cost, as far as the first hindrance."""
    cases, scores = waiting.cases, outcomes.scores
    assert cases is not None
    figures = {"auc": outcomes.auc()}
    if model.scored.flagged is None:
        return figures, "no_rule"
    answers = answers_as_shown(model, k, cases)
    flagged, seen = answers.flagged, answers.flagged | answers.reviewed
    overlap = scores.min(where=flagged, initial=np.inf) < scores.max(where=~flagged, initial=-np.inf)
    if model.threshold_source == "labels" and overlap:
        return figures, "own_labels"
    every, none = np.ones_like(flagged), np.zeros_like(flagged)
    figures |= {
        "sensitivity": outcomes.share((seen, none), (every, none)),
        "specificity": outcomes.share((none, ~flagged), (none, every)),
        "ppv": outcomes.share((seen, none), (seen, flagged)),
        "tp": outcomes.mass(seen, positive=True),
        "fn": outcomes.mass(~seen, positive=True),
        "fp": outcomes.mass(flagged, positive=False),
        "tn": outcomes.mass(~flagged, positive=False),
    }
    if settings.cost_fp is None:
        return figures, None
    if waiting.costs is None:
        return figures, "unknown_costs"
    cost = outcomes.mean(*_costs_by_outcome(answers, waiting.costs, settings.cost_review or 0.0))
    return figures | {"cost_per_case": cost.plus(settings.use_cost(model.name))}, None


def _costs_by_outcome(answers: Answers, costs: dict[str, Floats], fee: float) -> tuple[Floats, Floats]:
    """Return what each row's answer will cost if it turns out positive, and if negative."""
    fees = fee * answers.reviewed
    return (
        np.where(answers.flagged | answers.reviewed, costs["tp"], costs["fn"]) + fees,
        np.where(answers.flagged, costs["fp"], costs["tn"]) + fees,
    )


def _check(
    model: ModelResult, k: int, reading: Reading, results: Results, handed: Expectations
) -> EstimateCheck | None:
    """Find what was estimated of the cases that are judged now: by their scores, or else by their dates."""
    cases, settings = reading.cases, reading.settings
    if not handed.open or reading.data.lacks_outcomes or not isinstance(cases, BinaryCases):
        return None
    own, latest = _scores_hash(cases, k), handed.open[-1]
    period = results.milestone().outcome_period
    if found := next((each for each in handed.open if each.scores_hash == own), None):
        match, figures = "rows", found.figures
    elif (
        handed.record
        and latest.report_id == results.history[-1].report_id
        and _were_waiting(k, reading, results, latest.scores_hash)
    ):
        found, match = latest, "part"
        figures = _figures(model, k, Waiting.of_judged(cases, settings), handed.record, settings)[0]
    elif found := next((each for each in reversed(handed.open) if period and each.period == period), None):
        match, figures = "period", found.figures
    else:
        return None
    keys = () if settings.prevalence else found.terms.comparable(terms_of(model, results))
    kept = {
        key: figures[key]
        for key in keys
        if key in found.figures and figures.get(key, Estimate()).value is not None
    }
    return EstimateCheck(report_id=found.report_id, match=match, figures=kept) if kept else None


def _were_waiting(k: int, reading: Reading, results: Results, scores_hash: str) -> bool:
    """Tell whether all the judged cases were among those that waited in the previous report."""
    now, before = reading.data.maturity, results.history[-1].maturity
    if now and before and now.judged_since and now.judged_until:
        return before.mature_until < now.judged_since and now.judged_until <= before.latest
    return _scores_hash(reading.scored, k) == scores_hash


def _scores_hash(cases: Cases, k: int) -> str:
    """Hash the kth model's distinct scores with their numbers of cases, whatever the order of the rows."""
    assert isinstance(cases, BinaryCases)
    scores, places = np.unique(cases.models[k].scores + 0.0, return_inverse=True)
    counts = np.bincount(places, cases.counts)
    return hashlib.sha256(np.append(scores, counts).astype("<f8").tobytes()).hexdigest()[:16]
