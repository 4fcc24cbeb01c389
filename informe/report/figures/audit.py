"""A model's scores now, beside those of the first report, and its AUC along the chain."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from informe.metrics.stability import ScoreDistribution
from informe.report.figures.canvas import Canvas, panels, set_period_ticks, with_bounds
from informe.report.figures.style import MUTED, text_width
from informe.results.audit import Milestone
from informe.results.data import months_in
from informe.results.models import ModelResult


def spreads(canvas: Canvas, model: ModelResult) -> Figure:
    """Draw the share of cases in each bin of scores, in the first report and now."""
    assert model.drift is not None
    figure, (axes,) = panels(1, 1.95, top=0.3)
    first, now = np.array(model.drift.shares).T
    places = np.arange(len(now))
    axes.bar(places - 0.2, first, 0.38, color=MUTED, alpha=0.35, label=canvas.word("of_reference"))
    axes.bar(places + 0.2, now, 0.38, color=canvas.pen(model).colour, label=canvas.word("of_now"))
    axes.legend(loc=(0, 1.02), ncols=2, frameon=False)
    axes.set(xticks=[], xlabel=canvas.word("bins"), ylabel=canvas.word("share_of_cases"))
    canvas.percent_ticks(axes.yaxis, 4)
    if bins := model.drift.pooled_bins or model.drift.earlier.origin.scored.spread:
        _label_bins(canvas, axes, model, bins)
    return figure


def _label_bins(canvas: Canvas, axes: Axes, model: ModelResult, bins: ScoreDistribution) -> None:
    """Write each edge between two bins, or each value under its bin. Skip some if they would collide."""
    scores, first = (bins.values, 0.0) if bins.values else (bins.edges, 0.5)
    if not scores:
        return
    labels = [canvas.threshold(model, score) for score in scores]
    room = 72 * axes.bbox.width / axes.figure.dpi / (len(bins.counts) + 1)
    stride = math.ceil((max(map(text_width, labels)) + 3) / room)
    axes.set_xticks(first + np.arange(0, len(scores), stride), labels[::stride])
    axes.xaxis.set_tick_params(length=2.5, width=0.6)


def auc_history(canvas: Canvas, model: ModelResult, reports: Sequence[Milestone]) -> Figure:
    """Draw the AUC of each report on a time axis, where a period with no outcomes leaves a gap."""
    figure, (axes,) = panels(1, 1.6, right=0.3, top=0.1, bottom=0.3)
    months, colour = [months_in(each.outcome_period or "")[-1] for each in reports], canvas.pen(model).colour
    value, low, high = with_bounds(each.auc for each in reports)
    axes.vlines(months, low, high, color=colour, linewidth=1, alpha=0.45, label=canvas.interval)
    axes.plot(months, value, "o", color=colour, markersize=3 if len(months) <= 60 else 1.5)
    set_period_ticks(axes, months, [(each.outcome_period or "").split("/")[-1] for each in reports], 6)
    axes.set(ylabel=canvas.word("of_auc"))
    axes.grid(True, axis="y")
    canvas.number_ticks(axes.yaxis, 4)
    return figure
