"""The weak segments of the first model: where its scores or answers do not mean what they mean elsewhere."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from informe.analysis.groups import as_sampled
from informe.analysis.segment_conditions import rows_meeting
from informe.analysis.segment_search import PARTS, Search, Suspect
from informe.arrays import Flags, Floats
from informe.cases import BinaryCases, Cases, MulticlassCases
from informe.decision.costs import class_weights
from informe.decision.folds import assign_folds
from informe.metrics import roc
from informe.metrics.bounds import MISCALIBRATION_THAT_MATTERS, TOO_FEW_CASES
from informe.metrics.sampling import Sampling
from informe.metrics.segments import Contrast, Fault, Outcomes, odds_differ
from informe.metrics.tally import sampled_tally
from informe.pooling import size_of
from informe.results.models import ModelResult
from informe.results.segments import SegmentSearch, WeakSegment

MOST_SEGMENTS = 3
_SOME_RANKING = 0.05  # over an AUC of one half: with less among its peers, no segment can be called flat
_Cases = TypeVar("_Cases", BinaryCases, MulticlassCases)


def with_weak_segments(model: ModelResult, cases: _Cases, losses: Floats | None, floor: int) -> ModelResult:
    """Add the first model's weak segments. `losses` is what its error costs in a case of each row, if known.

    Each segment is set aside before the next is looked for, so that its mirror image is not found.
    """
    folds = assign_folds(cases)
    has_scores = isinstance(cases, BinaryCases) and model.kind != "label"
    parts = folds.numbers.astype(np.int64) % PARTS
    search = Search.of(_outcomes(folds.cases), folds.cases.features, parts, has_scores, floor)
    left = np.ones(len(folds.numbers), dtype=np.bool_)
    told: list[Flags] = []
    segments: list[WeakSegment] = []
    for _ in range(MOST_SEGMENTS + 1):  # one round may go on the fringe of an earlier segment
        if len(segments) == MOST_SEGMENTS or not (found := _clearest(search, left, floor)):
            break
        suspect, contrast = found
        if _is_new(contrast.members, told, search.outcomes.sampling, floor):
            told.append(contrast.members)
            segments.append(_described(suspect, contrast, cases, losses))
        left = left & ~contrast.members
    scope = SegmentSearch(
        inputs=len(cases.features), counts_errors=not has_scores, detectable_share=search.detectable_share()
    )
    return model.model_copy(update={"weak_segments": tuple(segments), "segment_search": scope})


def _outcomes(cases: Cases) -> Outcomes:
    """Return the positives by score or, for labels and many classes, the errors by answer and confidence."""
    if isinstance(cases, MulticlassCases):
        answers, shares = cases.models[0].predicted, cases.models[0].probabilities
        confidence = np.zeros(len(answers)) if shares is None else shares.max(axis=1)
        return Outcomes.of(answers != cases.classes, confidence, cases.sampling, answers)
    model = cases.models[0]
    if model.kind != "label":
        return Outcomes.of(cases.positive, model.scores, cases.sampling)
    flagged = model.scores > 0
    labels = flagged.astype(np.int64) if model.blank is None else np.where(model.blank, 2, flagged)
    return Outcomes.of(flagged != cases.positive, np.zeros(len(labels)), cases.sampling, labels)


def _clearest(search: Search, among: Flags, floor: int) -> tuple[Suspect, Contrast] | None:
    """Return the clearest segment that these rows confirm, of those that are large and grave enough."""
    outcomes, found = search.outcomes, []
    for suspect in search.confirmed(among):
        contrast = Contrast(outcomes, rows_meeting(suspect.conditions, search.features))
        own = outcomes.sampling.take(contrast.members)
        is_large = size_of(own) >= floor and round(own.effective_size(), 6) >= TOO_FEW_CASES
        if is_large and _matters(contrast, suspect.fault):
            found.append((suspect, contrast))
    if len(found) > 1:
        left = outcomes if among.all() else outcomes.take(np.flatnonzero(among))
        found.sort(key=lambda each: -each[0].merit(Contrast(left, each[1].members[among]).z(each[0].fault)))
    return found[0] if found else None


def _matters(contrast: Contrast, fault: Fault) -> bool:
    """Tell whether the odds are off by enough to matter, or the scores lose half their lead over chance."""
    if fault == "flat":
        own, peers = round(contrast.auc - 0.5, 6), round(contrast.peer_auc - 0.5, 6)
        return peers >= _SOME_RANKING and own < peers / 2
    rates = (contrast.rate, contrast.peer_rate) if fault == "more" else (contrast.peer_rate, contrast.rate)
    return odds_differ(*rates, 1 + MISCALIBRATION_THAT_MATTERS)


def _is_new(members: Flags, told: Sequence[Flags], sampling: Sampling, floor: int) -> bool:
    """Tell whether a segment repeats none of those told, and cuts with them no piece under the floor."""
    size = sampling.cases(members)
    if any(2 * sampling.cases(members & each) > min(size, sampling.cases(each)) for each in told):
        return False
    cells = np.sum([rows.astype(np.int64) << k for k, rows in enumerate([members, *told])], axis=0)
    return all(size_of(sampling.take(cells == cell)) >= floor for cell in np.flatnonzero(np.bincount(cells)))


def _described(suspect: Suspect, contrast: Contrast, cases: Cases, losses: Floats | None) -> WeakSegment:
    """State a segment's figures, on all its cases."""
    rows = rows_meeting(suspect.conditions, cases.features)
    own = cases.sampling.take(rows)
    figures: dict[str, float | None] = {}
    if isinstance(cases, BinaryCases):
        figures["positives"] = own.cases(cases.positive[rows])
    if isinstance(cases, BinaryCases) and (model := cases.models[0]).kind != "label":
        expected = contrast.peer_rate
        if model.estimates_risk:
            forecasts = as_sampled(model.scores[rows], class_weights(cases.tallies[0], cases.prevalence))
            figures["forecast"] = expected = own.mean(forecasts)
        figures["expected_positives"] = expected * own.cases()
        if suspect.fault == "flat":
            figures["auc"] = roc.auc(sampled_tally(model.scores[rows], cases.positive[rows], own)).value
            figures["peer_auc"] = contrast.peer_auc
    else:
        figures["errors"] = contrast.outcomes.sampling.cases(contrast.members & contrast.outcomes.events)
    if losses is not None:
        figures["error_cost"] = cost = own.total(losses[rows])
        figures["error_cost_share"] = cost / total if (total := cases.sampling.total(losses)) > 0 else None
    return WeakSegment.model_validate(
        figures
        | {
            "conditions": suspect.conditions,
            "fault": suspect.fault,
            "n": own.cases(),
            "share": cases.sampling.mean(rows.astype(np.float64)),
            "rate": contrast.rate,
            "peer_rate": contrast.peer_rate,
            "confirmation_p": suspect.p,
        }
    )
