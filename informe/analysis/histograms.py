"""The histograms of a model's scores that the results keep, with their edges at safe cuts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from informe.analysis.safe_cuts import SafeCuts, nearest_among, round_bounds
from informe.arrays import Flags, Floats
from informe.cases import BinaryCases, Scorer
from informe.metrics.histogram import Histogram, Scale, count_in_bars
from informe.metrics.spacing import Spacing
from informe.metrics.stability import ScoreDistribution, decile_cuts, distribution_at, score_distribution
from informe.results.models import ModelResult


def safe_histogram(
    bars: Histogram,
    scale: Scale,
    model: Scorer,
    safe: SafeCuts,
    threshold: float | None,
    parts: Sequence[Flags],
) -> Histogram:
    """Move a histogram's edges to safe cuts, so that bars with too few cases merge into wider ones.

    An edge stays at the `threshold`. `parts` are rows that will be counted apart in the same bars.
    """
    if safe.is_exact:
        return bars
    tally, edges = safe.spacing.tally, np.array(bars.edges)
    if bars.discrete:
        inner = edges[1:-1][np.isin(tally.cuts_at(edges[1:-1]), safe.cuts)]
    else:
        edges = _nearest_thresholds(edges, scale, model, safe, threshold)
        inner = edges[1:-1]
    kinds = safe.spacing.kinds
    apart = (*parts, *(part & kind for part in parts for kind in kinds))
    spacing = replace(safe.spacing, kinds=(*kinds, *apart)) if parts else safe.spacing
    cuts = tally.cuts_at(inner)
    kept = spacing.thinned(cuts.tolist(), [] if threshold is None else [tally.cut_at(threshold)])
    return count_in_bars(tally, np.array([edges[0], *inner[np.isin(cuts, kept)], edges[-1]]), bars.discrete)


def _nearest_thresholds(
    edges: Floats, scale: Scale, model: Scorer, safe: SafeCuts, threshold: float | None
) -> Floats:
    """Move the inner edges to the nearest safe thresholds on the axis, and the ends out to round numbers."""
    tally, turned = safe.spacing.tally, model.direction.oriented
    low, high = round_bounds(float(max(edges[0], tally.scores[-1])), float(min(edges[-1], tally.scores[0])))
    stated = [threshold] if threshold is not None and threshold in edges else []
    choices = np.array([low, *(x for x in safe.thresholds[1:-1] if low < x < high), *stated, high])
    gaps = np.abs(scale.place(turned(edges[1:-1]))[:, None] - scale.place(turned(choices)))
    return np.unique([low, *choices[gaps.argmin(axis=1)], *stated, high])


def safe_distribution(cases: BinaryCases, k: int, model: ModelResult, floor: int) -> ScoreDistribution:
    """Bin the kth model's scores for later audits, on its own scale and at cuts that its curve has.

    `cases` include those that wait for an outcome, so the floor is checked again on them.
    """
    tally, direction = cases.tallies[k], cases.models[k].direction
    own_scale = direction.oriented_tally(tally)
    exact = score_distribution(own_scale)
    if floor == 1 or model.kind == "label":
        return exact
    cuts = np.arange(1, tally.last_cut) if exact.values else decile_cuts(tally)
    curves = filter(None, (model.curve, model.round_cuts))
    if stored := [x for curve in curves for x in curve.thresholds if x is not None]:
        cuts = nearest_among(tally.cuts_at(direction.oriented(np.array(stored))), cuts)
    cuts = Spacing(tally, cases.models[k].scores, cases.sampling, floor).thinned(cuts.tolist())
    if exact.values and len(cuts) == tally.last_cut + 1:
        return exact
    inner = cuts[1:-1]
    return distribution_at(own_scale, tally.last_cut - inner if direction.lower_is_positive else inner)
