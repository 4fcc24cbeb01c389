"""How a model's scores turned out, read off its stored curves, and what of it the chain hands on."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from informe.arrays import Floats
from informe.metrics.bounds import TOO_FEW_CASES
from informe.metrics.estimates import ScoreRanges
from informe.metrics.thresholds import Direction
from informe.results import Results
from informe.results.audit import PRICES
from informe.results.estimates import FIGURES, Expectations, OpenEstimate, Terms, TrackRecord
from informe.results.models import ModelResult

LEAST_RANGE = 10  # effective cases
MOST_OPEN_ESTIMATES = 24  # two years of monthly audits
_UNSOUND = frozenset({"training_data", "immature_outcomes"})  # such outcomes would flatter every estimate


def expectations_to_keep(results: Results, floor: int) -> dict[str, Expectations]:
    """Return, by model, the latest track record and the estimates that still wait for their outcomes."""
    kept = {}
    for model in results.models:
        handed = results.previous.expectations.get(model.name) if results.previous else None
        record = track_record(model, results) or (handed.record if handed else None)
        if record:
            ranges = record.ranges
            if results.settings.min_cell < floor:
                ranges = _under_a_higher_floor(ranges, model, results, floor)
            update = {"report_id": record.report_id or results.report_id, "ranges": ranges}
            record = record.model_copy(update=update) if ranges.edges else None
        waiting = _open_estimates(model, results, handed.open if handed else ())
        if record or waiting:
            kept[model.name] = Expectations(record=record, open=waiting)
    return kept


def _open_estimates(
    model: ModelResult, results: Results, earlier: Sequence[OpenEstimate]
) -> tuple[OpenEstimate, ...]:
    """List the estimates that no outcomes have settled. With `maturity`, each export replaces the last."""
    check, data = model.estimate_check, results.data
    waiting = [] if data.maturity else [e for e in earlier if not (check and e.report_id == check.report_id)]
    if estimated := model.estimated:
        own = OpenEstimate(
            report_id=results.report_id,
            period=data.period if data.lacks_outcomes and not data.maturity else None,
            scores_hash=estimated.scores_hash,
            terms=terms_of(model, results),
            figures={key: e for key in FIGURES if (e := estimated.figure(key)).value is not None},
        )
        waiting = [*(each for each in waiting if each.scores_hash != own.scores_hash), own]
    return tuple(waiting[-MOST_OPEN_ESTIMATES:])


def has_sound_outcomes(results: Results) -> bool:
    """Tell whether a report's outcomes can say what its scores mean."""
    data = results.data
    is_unsound = results.settings.prevalence is not None or not _UNSOUND.isdisjoint(results.doubts)
    return data.is_binary and data.smallest_class >= TOO_FEW_CASES and not is_unsound


def track_record(model: ModelResult, results: Results) -> TrackRecord | None:
    """Return a model's track record in this report, or None if its outcomes cannot give one.

    Its ranges join those of the curves, so it tells nothing that the results do not.
    """
    if model.confusion is None or not has_sound_outcomes(results):
        return None
    totals = (model.confusion.positives, model.confusion.negatives)
    sizes = results.data.effective_sizes or totals
    edges, above = _counts_above(model)
    running = np.vstack([(0, 0), np.array(above[0]) - above[1:], above[0]])
    units = (totals[0] / sizes[0], totals[1] / sizes[1])
    least = 1 if model.kind == "label" else LEAST_RANGE
    if not running[-1].all() or not (ranges := _joined(edges, running, units, least)).edges:
        return None
    measured = {key: e.value for key in FIGURES if (e := model.measured(key)).value is not None}
    return TrackRecord(report_id=None, ranges=ranges, measured=measured, terms=terms_of(model, results))


def _counts_above(model: ModelResult) -> tuple[list[float], list[tuple[float, float]]]:
    """Return the stored thresholds, rising, and the positives and negatives: all, and then from each up."""
    m = model.confusion
    assert m is not None
    if model.kind == "label":  # its matrix counts a blank as the wrong answer, but no such case waits
        positives, negatives = (model.unanswered.blank_by_class.get(k, 0) for k in ("positive", "negative"))
        return [1.0], [(m.positives - positives, m.negatives - negatives), (m.tp, m.fp - negatives)]
    turned = Direction(model.lower_is_positive).oriented
    points = {
        turned(threshold): (tp, fp)
        for curve in filter(None, (model.curve, model.round_cuts))
        for threshold, tp, fp in zip(curve.thresholds, curve.tp, curve.fp, strict=True)
        if threshold is not None
    }
    edges = sorted(points)
    return edges, [(m.positives, m.negatives), *(points[edge] for edge in edges)]


def _joined(
    edges: Sequence[float], running: Floats, units: tuple[float, float], least: int, least_of_each: int = 0
) -> ScoreRanges:
    """Make ranges of `least` effective cases or more, from the masses under each edge and at both ends."""

    def is_enough(masses: Floats) -> bool:
        sizes = (masses / units).round(6)
        return bool(sizes.sum() >= least and sizes.min() >= least_of_each)

    kept = [0]
    for k in range(1, len(running) - 1):
        if is_enough(running[k] - running[kept[-1]]) and is_enough(running[-1] - running[k]):
            kept.append(k)
    positives, negatives = np.diff(running[[*kept, -1]], axis=0).clip(min=0).T.tolist()
    return ScoreRanges(tuple(edges[k - 1] for k in kept[1:]), tuple(positives), tuple(negatives), units)


def _under_a_higher_floor(
    ranges: ScoreRanges, model: ModelResult, source: Results, floor: int
) -> ScoreRanges:
    """Join ranges until each meets the floor, and keep their edges as far from those of the PSI's bins.

    With weights or subjects the sizes are estimated, and each class must meet the floor.
    """
    running = np.cumsum([(0, *ranges.positives), (0, *ranges.negatives)], axis=1).T
    is_far = np.ones(len(running), dtype=np.bool_)
    origin = model.drift.earlier.origin.scored if model.drift else model.scored
    for spread in (each.spread for each in (model.scored, origin) if each.spread and each.spread.edges):
        known = np.cumsum(spread.counts[:: -1 if model.lower_is_positive else 1])
        gaps = np.abs(running[1:-1].sum(axis=1)[:, None] - known).min(axis=1) / max(ranges.units)
        is_far[1:-1] &= (gaps.round(6) == 0) | (gaps >= floor)
    edges = np.array(ranges.edges)[is_far[1:-1]].tolist()
    has_design = ranges.units != (1, 1) or source.data.effective_size is not None
    return _joined(edges, running[is_far], ranges.units, floor, floor if has_design else 0)


def terms_of(model: ModelResult, results: Results) -> Terms:
    """Hash a model's scale, the rule at which it is shown and the prices."""
    compound = model.compound_rule
    rule: object = None if model.kind == "label" else model.threshold
    if model.threshold_source == "labels":
        rule = "labels"
    elif compound:
        steps = [step.model_dump() for step in compound.steps]
        rule = [compound.threshold, steps, compound.review and compound.review.threshold]
    return Terms(
        scale=_hash(
            [model.kind == "label", model.lower_is_positive, len(results.data.levels.get(model.name, ()))]
        ),
        rule=_hash(rule),
        prices=_hash([getattr(results.settings, key) or None for key in PRICES]),
    )


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
