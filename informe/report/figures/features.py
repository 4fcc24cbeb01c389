"""The inputs that have moved most, each beside its reference."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from informe.report.figures.canvas import Canvas, panels
from informe.report.figures.request import pen
from informe.report.figures.style import MUTED
from informe.results.features import Bins, FeatureResult

_MOST_ROWS = 12
_ROW_HEIGHT = 0.17  # inches


def feature_shifts(canvas: Canvas, features: Sequence[FeatureResult]) -> Figure:
    """Draw a panel for each input, with the share of cases in each bin, in its reference and now."""
    rows = [_rows(canvas, feature) for feature in features]
    height = 0.9 + _ROW_HEIGHT * max(map(len, rows))
    figure, all_axes = panels(len(features), height, left=1.05, right=0.15, top=0.48, bottom=0.42)
    for axes, feature, own in zip(all_axes, features, rows, strict=True):
        labels, before, now = zip(*own, strict=True)
        places = np.arange(len(own))
        axes.barh(places - 0.2, before, 0.38, color=MUTED, alpha=0.35, label=canvas.word("of_before"))
        axes.barh(places + 0.2, now, 0.38, color=pen(0).colour, label=canvas.word("of_these"))
        axes.set_yticks(places, labels)
        axes.set(ylim=(len(own) - 0.5, -0.5), xlabel=canvas.word("share_of_cases"))
        axes.set_title(canvas.names.label(feature.name, 18), loc="left", pad=4)
        canvas.percent_ticks(axes.xaxis, 2)
    all_axes[0].legend(loc="lower center", bbox_to_anchor=(0.2, 1), borderaxespad=1.9, ncols=2, frameon=False)
    return figure


def _rows(canvas: Canvas, feature: FeatureResult) -> list[tuple[str, float, float]]:
    """Return the label and both shares of the bins with cases or, if many, of those that moved most."""
    assert feature.shift is not None
    labels = [
        *_labels(canvas, feature.distribution.bins),
        canvas.word("other_values"),
        canvas.word("no_value"),
    ]
    shares = zip(labels, feature.shift.before, feature.distribution.shares, strict=True)
    rows = [(label, before or 0.0, now or 0.0) for label, before, now in shares if before or now]
    if feature.distribution.bins.is_numeric:
        return rows
    kept = sorted(rows, key=lambda row: -abs(row[2] - row[1]))[:_MOST_ROWS]
    return [row for row in rows if row in kept]


def _labels(canvas: Canvas, bins: Bins) -> list[str]:
    """Name each level, or each range by its lower edge."""
    if not bins.is_numeric:
        return [canvas.names.label(level, 14) for level in bins.levels]
    edges = [canvas.tick(edge) for edge in bins.edges]
    if not edges:
        return [canvas.word("any_value")]
    return [canvas.word("under_edge", edge=edges[0]), *(canvas.word("from_edge", edge=x) for x in edges)]
