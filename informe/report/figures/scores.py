"""A model's scores in each true class, with the cut line and the two tails of errors."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from informe.arrays import Flags, Floats
from informe.metrics.confusion import Confusion
from informe.metrics.histogram import Histogram
from informe.records import Record
from informe.report.figures.canvas import Canvas, Chart, Panel, add_to_legend
from informe.report.figures.style import INK, MUTED, NARROW
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult
from informe.wording.terms import terms

_HIT_OPACITY = 0.3  # errors are solid
_REVIEWED: dict[str, Any] = {"color": MUTED, "alpha": 0.55}


class _ClassBars(Record):
    """The bars of one true class. The positives' rise from the axis, and the negatives' hang from it."""

    name: str
    cases: Floats  # in each bar; the next two are parts of them
    errors: Floats
    reviewed: Floats
    sign: int


def score_histogram(canvas: Canvas, model: ModelResult, bars: Histogram, confusion: Confusion) -> Figure:
    """Draw a mirrored histogram of each class's scores, with the thresholds and the errors marked."""
    room = 0.2 if model.reviewed_scores else 0  # for the name of a second cut
    height = 2.0 + 2 * room
    figure = Chart(height, [Panel(0.2, NARROW, height), Panel(0.2 + NARROW, 1.6, height)])
    axes = figure.axes_in(figure.panels[0], left=0.68, right=0.12, top=0.22 + room, bottom=0.38)
    edges, colour = np.array(bars.edges), canvas.pen(model).colour
    if model.kind == "probability" and not bars.discrete:
        edges = edges.clip(0, 1)
    edges = model.scale.place(edges)
    margin = 0.01 * (edges[-1] - edges[0])
    axes.set(xlim=(edges[0] - margin, edges[-1] + margin), ylim=(-1.1, 1.1))
    axes.set_xlabel(canvas.word("measurement", unit=model.unit) if model.unit else canvas.word(model.kind))
    ticks = {0.0: ""}
    for half in _bars_by_class(model, bars, confusion):
        # Each class has its own scale: one tall bar of negatives would flatten all the positives.
        heights = np.array([half.cases, half.errors, half.reviewed]) / bars.widths(model.scale)
        tallest = heights[0].argmax()
        cases, errors, reviewed = half.sign * heights / heights[0, tallest]
        _draw_bars(axes, edges, np.zeros_like(errors), errors, color=colour)
        _draw_bars(axes, edges, errors + reviewed, cases, color=colour, alpha=_HIT_OPACITY)
        if reviewed.any():
            _draw_bars(axes, edges, errors, errors + reviewed, **_REVIEWED)
        ticks[half.sign] = canvas.formatter.percent(half.cases[tallest] / half.cases.sum(), 0)
        name, middle = canvas.word(half.name), 0.5 + half.sign / 4
        axes.text(-0.16, middle, name, transform=axes.transAxes, rotation=90, va="center", weight=600)
    axes.axhline(0, color=MUTED, linewidth=0.6)
    canvas.score_ticks(axes.xaxis, model, 10)
    is_even = np.allclose(np.diff(edges), edges[1] - edges[0])
    if bars.discrete and is_even and len(edges) <= 13 and model.name not in canvas.names.levels:
        axes.set_xticks((edges[:-1] + edges[1:]) / 2)
    axes.set_yticks(list(ticks), list(ticks.values()))
    _mark_cuts(canvas, axes, model, bars, edges)
    assert model.shown is not None
    _draw_legend(canvas, figure.axes_in(figure.panels[1], 0.05, 0, 0.22 + room, 0.38), colour, model.shown)
    add_to_legend(axes, canvas.word("class_heights"), linestyle="")
    if bars.clipped:
        add_to_legend(axes, canvas.word("clipped"), linestyle="")
    return figure


def _bars_by_class(
    model: ModelResult, bars: Histogram, confusion: Confusion
) -> tuple[_ClassBars, _ClassBars]:
    cases = np.array([bars.positives, bars.negatives], dtype=float)
    flagged, reviewed = cases * _flagged_bars(bars, model, confusion), np.zeros_like(cases)
    if part := model.flagged_scores:
        flagged = np.array([part.positives, part.negatives], dtype=float)
    if part := model.reviewed_scores:
        reviewed = np.array([part.positives, part.negatives], dtype=float)
    return (
        _ClassBars("positives", cases[0], cases[0] - flagged[0] - reviewed[0], reviewed[0], 1),
        _ClassBars("negatives", cases[1], flagged[1], reviewed[1], -1),
    )


def _flagged_bars(bars: Histogram, model: ModelResult, confusion: Confusion) -> Flags:
    """Tell which bars are flagged. Go by counts, not the threshold, so that they agree with the matrix."""
    step = 1 if model.lower_is_positive else -1
    cases = (np.array(bars.positives) + np.array(bars.negatives))[::step]
    return np.asarray(
        (np.cumsum(cases) <= confusion.flagged + 1e-9 * min(confusion.n, 1))[::step] & (confusion.flagged > 0)
    )


def _draw_bars(axes: Axes, edges: Floats, floors: Floats, tops: Floats, **style: Any) -> None:
    """Draw all the bars as one shape, which is many times lighter than a patch for each."""
    gap = 0.04 * np.minimum(np.diff(edges), np.median(np.diff(edges)))
    left, right, axis = edges[:-1] + gap, edges[1:] - gap, np.zeros_like(tops)
    x = np.column_stack((left, left, left, right, right, left, left))
    y = np.column_stack((axis, floors, tops, tops, floors, floors, axis))
    # The limits are already set, and `fill` would go over every side to widen them.
    axes.add_artist(Polygon(np.column_stack((x.ravel(), y.ravel())), linewidth=0, **style))


def _mark_cuts(canvas: Canvas, axes: Axes, model: ModelResult, bars: Histogram, edges: Floats) -> None:
    """Draw and label a line at the threshold, and at the review threshold if there is one."""
    review = model.shown.review if model.shown and model.shown.reviews else None
    cuts = {"cut": model.threshold, "review_cut": review.threshold if review else None}
    for word, threshold in cuts.items():
        if threshold is None:
            continue
        at = float(np.clip(model.scale.place(threshold), edges[0], edges[-1]))
        if bars.discrete:  # between two bars, not through the first flagged one
            values = (edges[:-1] + edges[1:]) / 2
            nudge = 1e-9 * (edges[1] - edges[0]) * (1 if model.lower_is_positive else -1)
            at = float(edges[np.searchsorted(values, threshold + nudge)])
        is_main = word == "cut"
        axes.axvline(at, color=INK, linewidth=1.1, linestyle="-" if is_main else (0, (3, 2)))
        across = (at - edges[0]) / (edges[-1] - edges[0])
        axes.text(
            at,
            1.13 if review and is_main else 1.03,  # a line apart, however close the two are
            canvas.word(word, threshold=canvas.threshold(model, threshold)),
            transform=axes.get_xaxis_transform(),
            ha="left" if across < 0.15 else "right" if across > 0.85 else "center",
            weight=600 if is_main else 400,
        )


def _draw_legend(canvas: Canvas, axes: Axes, colour: str, rule: RuleResult) -> None:
    """Draw each outcome's colour and count beside the plot, where no line or bar can cross them."""
    entries: list[tuple[str, float, dict[str, Any]]] = [
        (terms()["cells"][cell]["name"], getattr(rule.confusion, cell), {"color": colour, "alpha": alpha})
        for cell, alpha in (("tp", _HIT_OPACITY), ("fn", 1), ("fp", 1), ("tn", _HIT_OPACITY))
    ]
    if rule.review and rule.reviews:
        entries.insert(2, (canvas.word("to_review"), rule.review.n, _REVIEWED))
    axes.set_axis_off()
    for (name, cases, style), height in zip(entries, np.linspace(0.9, 0.1, len(entries)), strict=True):
        axes.add_patch(Rectangle((0, height - 0.033), 0.06, 0.066, linewidth=0, **style))
        weight = 600 if style.get("alpha") == 1 else 400
        axes.text(0.1, height, f"{name}\n{canvas.formatter.count(cases)}", va="center", weight=weight)
