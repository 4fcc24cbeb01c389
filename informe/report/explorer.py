"""Prepare the data of the explorer's script: each model's stored counts, and where the report's rule lies."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from informe.arrays import Mass
from informe.metrics.confusion import Confusion
from informe.metrics.histogram import Histogram
from informe.metrics.sampling import ROUNDING
from informe.metrics.thresholds import significant_digits
from informe.records import Record
from informe.report.outline import Outline
from informe.results import Results
from informe.results.models import Inverse, ModelResult
from informe.results.recommendation import Review, RuleResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names

EXPLORER_SCRIPTS = (
    "explorer-numbers.js",
    "explorer-fields.js",
    "explorer-rules.js",
    "explorer-readings.js",
    "explorer-drawings.js",
    "explorer-gestures.js",
    "explorer.js",
)
FEWEST_SUGGESTED = 8


@dataclass
class _Cut:
    """One way of splitting a model's scores, with the counts of the cases that it flags."""

    tp: Mass
    fp: Mass
    sums: dict[str, float]
    thresholds: list[float] = field(default_factory=list)  # all known to make this cut; the first labels it


class _Candidate(Record):
    """A model, or its inverse, that the reader can choose."""

    model: ModelResult
    side: ModelResult | Inverse
    cuts: list[_Cut]  # from flagging nobody to everybody

    @property
    def inverted(self) -> bool:
        return self.side is not self.model

    @property
    def flags_low(self) -> bool:
        return self.model.lower_is_positive != self.inverted

    def nearest(self, m: Confusion) -> int:
        """Return the index of the cut whose counts are closest to this matrix."""
        return int(np.argmin([abs(cut.tp - m.tp) + abs(cut.fp - m.fp) for cut in self.cuts]))

    def adopt_threshold(self, rule: RuleResult) -> int | None:
        """Label the rule's cut with the rule's threshold, and return its index, or None if no cut fits."""
        assert rule.confusion is not None
        m, k = rule.confusion, self.nearest(rule.confusion)
        cut = self.cuts[k]
        is_of_labels = rule.threshold is None and self.model.kind != "label" and m.flagged and m.cleared
        has_its_counts = abs(cut.tp - m.tp) + abs(cut.fp - m.fp) <= ROUNDING * m.n
        if is_of_labels or not (rule.is_one_threshold and has_its_counts):
            return None
        if rule.threshold is not None:
            cut.thresholds.insert(0, rule.threshold)
        return k

    @property
    def opening(self) -> int:
        """The cut at which the report shows the model or, if that is a compound rule, its best one."""
        is_shown_at_a_cut = not self.inverted and self.model.compound_rule is None
        m = self.side.confusion if is_shown_at_a_cut else (self.side.optimum or self.side).confusion
        assert m is not None
        return self.nearest(m)


def explorer_data(results: Results, outline: Outline, formatter: Formatter) -> dict[str, Any] | None:
    """Build the JSON that the script reads, or return None unless there are two classes with outcomes."""
    if (practice := outline.summary.practice) is None:
        return None
    settings, advice, rule = results.settings, results.recommendation, practice.after.rule
    candidates = [each for model in results.models for each in _candidates(model)]
    known = [(each.model.name, each.inverted) for each in candidates]
    first = 0 if rule.model is None else known.index((rule.model, rule.inverted))
    reports_cut = candidates[first].adopt_threshold(rule)
    columns = {cell: cost for cell, cost in settings.cell_costs().items() if isinstance(cost, str)}
    # Without a column's sums its mean would give another cost than the report's, so no cost is given.
    is_priced = all(columns.keys() <= each.side.curve.column_sums.keys() for each in candidates)
    return {
        "candidates": [
            _serialised(each, outline.names, formatter) | {"use": settings.cost_use.get(each.model.name, 0)}
            for each in candidates
        ],
        "first": first,
        "reportsCut": reports_cut,
        "reportsRule": _reports_rule(rule, results, columns if is_priced else {}),
        "reviewFee": settings.cost_review or 0,
        "costs": advice.mean_costs if advice and is_priced else None,
        "columns": columns if is_priced else {},
        "isThinned": settings.min_cell > 1,  # so the cheapest threshold of all may not be offered
        "prevalence": settings.prevalence,
        "volume": settings.volume,
        "limits": settings.limits(),
        "slack": ROUNDING if settings.weight else 1e-13,
        "mark": formatter.mark,
        "priced": [formatter.priced("1"), formatter.priced("−1")],
    }


def _reports_rule(rule: RuleResult, results: Results, by_column: Collection[str]) -> dict[str, Any] | None:
    """Describe the report's rule so that the script can price it, or return None if its sums are not stored.

    They are the bill's, so the explorer tells nothing more about the cases than the report does.
    """
    assert rule.confusion is not None
    bill = results.recommendation.bill if results.recommendation else ()
    if by_column and not bill:
        return None
    review = rule.review or Review(n=0)
    m = review.counted_right(rule.confusion)
    return {
        "m": vars(m) | {"positives": m.positives, "negatives": m.negatives},
        "reviewed": {"positives": review.positives or 0, "negatives": review.negatives},
        "sums": {line.cell: line.total for line in bill if line.cell in by_column},
        "use": 0 if rule.model is None else results.settings.cost_use.get(rule.model, 0),
    }


def _candidates(model: ModelResult) -> Iterator[_Candidate]:
    """Yield a model and, if it has one, its inverse."""
    plain = _Candidate(model, model, _cuts(model))
    if model.shown:
        plain.adopt_threshold(model.shown)
    yield plain
    if model.inverse:
        yield _Candidate(model, model.inverse, _cuts(model.inverse))


def _cuts(side: ModelResult | Inverse) -> list[_Cut]:
    """Merge the cuts of the curve with those at round thresholds, from flagging nobody to everybody."""
    cuts: dict[tuple[Mass, Mass], _Cut] = {}
    for curve in filter(None, (side.curve, side.round_cuts)):
        for k in sorted(range(len(curve.tp)), key=lambda k: significant_digits(curve.thresholds[k] or 0)):
            sums = {cell: each[k] for cell, each in curve.column_sums.items()}
            cut = cuts.setdefault((curve.tp[k], curve.fp[k]), _Cut(curve.tp[k], curve.fp[k], sums))
            if (threshold := curve.thresholds[k]) is not None:
                cut.thresholds.append(threshold)
    return [cuts[counts] for counts in sorted(cuts)]


def _serialised(candidate: _Candidate, names: Names, formatter: Formatter) -> dict[str, Any]:
    """Describe a candidate for the script. Each figure is a list with an item for each cut."""
    model, cuts = candidate.model, candidate.cuts

    def label(threshold: float) -> str:
        return names.level(model.name, threshold, candidate.flags_low) or formatter.threshold(threshold)

    return {
        "model": model.name,
        "inverted": candidate.inverted,
        "flagsLow": candidate.flags_low,
        "isProbability": model.kind == "probability",
        "unit": model.unit,
        "levels": names.levels.get(model.name),
        "opening": candidate.opening,
        "suggested": names.levels.get(model.name)
        or list(map(formatter.threshold, _suggested_thresholds(candidate))),
        "labels": [label(cut.thresholds[0]) if cut.thresholds else None for cut in cuts],
        "spans": [cut.thresholds and [min(cut.thresholds), max(cut.thresholds)] for cut in cuts],
        "tp": [cut.tp for cut in cuts],
        "fp": [cut.fp for cut in cuts],
        "sums": {cell: [cut.sums[cell] for cut in cuts] for cell in cuts[0].sums},
        "bars": model.bars and _bars(model.bars, candidate, formatter, model.name in names.levels),
    }


def _suggested_thresholds(candidate: _Candidate) -> list[float]:
    """Pick a few thresholds to suggest: those with the fewest digits, and at most one for each cut."""
    numbers = sorted(
        min(cut.thresholds, key=significant_digits) for cut in candidate.cuts[1:-1] if cut.thresholds
    )
    most = max(sorted(map(significant_digits, numbers))[:FEWEST_SUGGESTED], default=0)
    return [number for number in numbers if significant_digits(number) <= most]


def _bars(bars: Histogram, candidate: _Candidate, formatter: Formatter, has_levels: bool) -> dict[str, Any]:
    """Describe the histogram, with its edges and each cut's line as shares of the drawing's width."""
    edges, step = np.array(bars.edges), 1 if candidate.flags_low else -1
    if bars.discrete:  # between two bars, not through the first flagged one
        passed = np.cumsum([0, *np.add(bars.positives, bars.negatives)[::step]])
        lines = edges[::step][np.searchsorted(passed, [cut.tp + cut.fp for cut in candidate.cuts])]
    else:
        edges = edges.clip(0, 1) if candidate.model.kind == "probability" else edges
        inner = [cut.thresholds[0] for cut in candidate.cuts[1:-1]]
        lines = np.array([edges[::step][0], *inner, edges[::step][-1]])
    inset = (1 if has_levels else np.diff(edges).min()) / 2 if bars.discrete else 0  # to the end values
    ends = (edges[0] + inset, edges[-1] - inset)
    scale = candidate.model.scale
    span = scale.place(edges[[0, -1]])
    return {
        "edges": np.interp(scale.place(edges), span, (0, 1)).round(4).tolist(),
        "lines": np.interp(scale.place(lines), span, (0, 1)).round(4).tolist(),
        "isStretched": not scale.is_linear,
        "widths": bars.widths(scale).round(4).tolist(),
        "positives": bars.positives,
        "negatives": bars.negatives,
        "ends": [formatter.significant(float(end)) for end in ends],
    }
