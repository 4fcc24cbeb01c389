"""The ROC curves, and the ROC space with its hull."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from informe.metrics.confusion import Confusion
from informe.report.figures.annotation import Annotator
from informe.report.figures.canvas import (
    Canvas,
    Chart,
    Panel,
    add_to_legend,
    panels,
    roc_coordinates,
    roc_point,
)
from informe.report.figures.style import INK, MUTED, REFERENCE, WIDTH, text_width
from informe.report.outline.lineup import MOST_FEATURED
from informe.results.models import ModelResult

# In inches. The margins leave square axes.
_SQUARE_WIDTH, _SQUARE_HEIGHT = 3.3, 3.0
_MARGINS = {"left": 0.62, "right": 0.2, "top": 0.07, "bottom": 0.45}
_KEY_SAMPLE, _KEY_LINE = 42, 12  # points: the width that a line of the key adds to its label, and its height


def roc_curves(canvas: Canvas, banded: ModelResult) -> Figure:
    """Draw the ROC curves against 1 − specificity, each labelled with its AUC, and one model's band."""
    return _labelled_curves(canvas, banded, mirrored=False)


def mirrored_roc_curves(canvas: Canvas) -> Figure:
    """Draw the ROC curves against specificity, each labelled with its AUC."""
    return _labelled_curves(canvas, None, mirrored=True)


def _labelled_curves(canvas: Canvas, banded: ModelResult | None, mirrored: bool) -> Figure:
    """Label the curves where they run or, if a label could be taken for another curve's, in a key."""
    models = [model for model in canvas.results.models if model.kind != "label" and model.confusion]
    labels = [
        canvas.word("with_auc", name=canvas.name(model), auc=canvas.formatter.decimal(model.auc.value))
        for model in models
    ]
    square = Panel((WIDTH - _SQUARE_WIDTH) / 2, _SQUARE_WIDTH, _SQUARE_HEIGHT)
    figure = Chart(_SQUARE_HEIGHT, [square])
    axes = figure.axes_in(square, **_MARGINS)
    annotator = _set_up_roc_axes(canvas, axes, "specificity" if mirrored else "fpr", mirrored)
    if banded and banded.ranking:
        lower, upper = banded.ranking.roc_band
        x, y = np.array([(0, 0), *lower, (1, 1), *reversed(upper)]).T
        band = canvas.word("band", name=canvas.name(banded), interval=canvas.interval)
        axes.fill(x, y, label=band, color=canvas.pen(banded).colour, alpha=0.13, linewidth=0)
    for model, label in zip(models, labels, strict=True):
        assert model.confusion is not None
        pen, (x, y) = canvas.pen(model), roc_coordinates(model.roc_shape or model.curve)
        shown_x, shown_y = _operating_point(model, model.confusion)
        if mirrored:
            x, shown_x = 1 - x, 1 - shown_x
        axes.plot(shown_x, shown_y, pen.marker, color=pen.colour, markeredgecolor="white", zorder=4)
        annotator.line(x, y, label, pen)
        _add_point_to_legend(canvas, axes, model)
    if len(models) > MOST_FEATURED or not annotator.write_labels(only_if_clear=True):
        _add_key(canvas, figure, models, labels, mirrored)
    return figure


def _add_key(
    canvas: Canvas, figure: Chart, models: Sequence[ModelResult], labels: Sequence[str], mirrored: bool
) -> None:
    """List the labels with a sample of each line: under the diagonal if there is room, or beside the axes."""
    (axes,) = figure.axes
    side = axes.bbox.width * 72 / figure.dpi
    left = 1 - (max(map(text_width, labels)) + _KEY_SAMPLE) / side
    top = (len(labels) + 1) * _KEY_LINE / side
    heights = [np.interp(left, *roc_coordinates(model.roc_shape or model.curve)) for model in models]
    style: dict[str, Any] = {"frameon": False, "handlelength": 3.2, "borderaxespad": 0}
    if top < min(left, *heights):
        style |= {
            "loc": "lower left" if mirrored else "lower right",
            "bbox_to_anchor": axes.get_position().bounds,
        }
    else:
        beside = Panel(_SQUARE_WIDTH, WIDTH - _SQUARE_WIDTH, _SQUARE_HEIGHT)
        figure.panels = [Panel(0, _SQUARE_WIDTH, _SQUARE_HEIGHT), beside]
        axes.set_position(axes.get_position().translated(-beside.width / WIDTH / 2, 0))
        style |= {"loc": "upper left", "bbox_to_anchor": (beside.left / WIDTH, 0.98)}
        style["labelspacing"] = min(0.5, 24 / len(labels) - 1)  # 24 lines fit with no space between them
    pens = map(canvas.pen, models)
    samples = [Line2D([], [], color=pen.colour, linestyle=pen.dashes, marker=pen.marker) for pen in pens]
    figure.legend(samples, labels, **style)


def roc_space(canvas: Canvas) -> Figure:
    """Draw the models and their convex hull. If they crowd into the best corner, also draw it enlarged."""
    x, y = roc_coordinates(canvas.results.hull)
    reach = float(np.maximum(x, 1 - y).min())  # from the perfect point to the hull
    zoom = min(0.5, math.ceil(40 * reach) / 10) if 0 < reach < 0.2 else None
    figure, row = panels(2, 3.2, top=0.25) if zoom else panels(1, 3.6, top=0.25, widest=3.72)
    for axes, side in zip(row, (1.0, zoom or 1.0), strict=False):
        annotator = _set_up_roc_axes(canvas, axes, "fpr", side=side)
        axes.fill(x, y, color=MUTED, alpha=0.08, linewidth=0)
        axes.plot(x, y, color=INK, linewidth=0.9, zorder=2)
        annotator.add(x, y, canvas.word("hull") if len(x) > 2 and axes is row[0] else None, INK)
        axes.plot(0, 1, "*", color=INK, markersize=9, zorder=4, clip_on=False)
        annotator.add((-0.02 * side, 0.03 * side), (1, 1))  # the star's width
        heading = canvas.word("perfect" if side == 1 else "zoom")
        axes.text(0, 1.02, heading, va="bottom", transform=axes.transAxes)
        if line := canvas.results.equal_cost:
            (x0, y0), ends = roc_point(line.through), np.array([-0.02, 1.02])
            across = np.clip(x0 + (ends - y0) / line.slope, *ends)
            up = y0 + line.slope * (across - x0)
            axes.plot(across, up, color=INK, linewidth=1.1, linestyle=(0, (1, 2)))
            annotator.add(across, up, canvas.word("equal_cost") if axes is row[-1] else None, INK)
        for model in canvas.results.models:
            _draw_model(canvas, axes, annotator, model)
        annotator.write_labels()
    return figure


def _set_up_roc_axes(
    canvas: Canvas, axes: Axes, across: str, mirrored: bool = False, side: float = 1
) -> Annotator:
    """Set up the top left `side` of the ROC square, with its diagonal. Return its annotator."""
    axes.set(xlim=(-0.02 * side, 1.02 * side), ylim=(1 - 1.02 * side, 1 + 0.02 * side))
    axes.set(xlabel=canvas.word(across), ylabel=canvas.word("sensitivity"))
    axes.grid(True)
    canvas.percent_ticks(axes.xaxis, 6)
    canvas.percent_ticks(axes.yaxis, 6)
    diagonal = ((1, 0) if mirrored else (0, 1), (0, 1))
    axes.plot(*diagonal, **REFERENCE)
    annotator = Annotator(axes)
    annotator.add(*diagonal, canvas.word("chance") if side == 1 else None, MUTED)
    return annotator


def _operating_point(model: ModelResult, shown: Confusion) -> tuple[float, float]:
    """Return the point to mark. A rule of several thresholds is off the curve, so take the cheapest one."""
    if model.compound_rule is None or not model.curve.cost_per_case:
        return roc_point(shown)
    x, y = roc_coordinates(model.curve)
    cheapest = np.argmin(model.curve.cost_per_case)
    return roc_point(model.optimum.confusion) if model.optimum else (x[cheapest], y[cheapest])


def _add_point_to_legend(canvas: Canvas, axes: Axes, model: ModelResult) -> None:
    """Say in the legend which threshold the model's marked point stands for."""
    pen, name = canvas.pen(model), canvas.name(model)
    if model.compound_rule is not None and model.curve.cost_per_case:
        label = canvas.word("at_best_threshold", name=name)
    else:
        label = canvas.name_and_rule(model)
    add_to_legend(axes, label, color=pen.colour, marker=pen.marker, linestyle="")


def _draw_model(canvas: Canvas, axes: Axes, annotator: Annotator, model: ModelResult) -> None:
    """Draw a model's point, its curve or its distance to the diagonal, and its inverse if it has one."""
    if model.confusion is None:
        return
    pen, shown = canvas.pen(model), _operating_point(model, model.confusion)
    readings = [(model.roc_shape or model.curve, shown, model.distance_to_diagonal, False)]
    if inverse := model.inverse:
        curve = inverse.roc_shape or inverse.curve
        readings.append((curve, (1 - shown[0], 1 - shown[1]), inverse.distance_to_diagonal, True))
        arrow = {"arrowstyle": "-|>", "color": pen.colour, "linewidth": 0.7, "shrinkA": 5, "shrinkB": 5}
        axes.annotate("", readings[1][1], shown, arrowprops=arrow)
        add_to_legend(axes, canvas.word("inverse"), marker="o", markerfacecolor="white", linestyle="")
        annotator.add((shown[0], 1 - shown[0]), (shown[1], 1 - shown[1]))
    if model.kind == "label":
        add_to_legend(axes, canvas.word("distance"), linewidth=1, linestyle=(0, (1, 1.5)))
    else:
        _add_point_to_legend(canvas, axes, model)
    for curve, (x, y), distance, inverted in readings:
        name = canvas.name(model, inverted)
        fill = "white" if inverted else pen.colour
        axes.plot(x, y, pen.marker, color=pen.colour, markerfacecolor=fill, markersize=5.5, zorder=5)
        if model.kind == "label":
            foot = (x + y) / 2  # of the perpendicular, on the diagonal
            axes.plot((x, foot), (y, foot), color=pen.colour, linewidth=1, linestyle=(0, (1, 1.5)))
            annotator.add((x, foot), (y, foot))
            annotator.add(x, y, f"{name} ({canvas.formatter.decimal(distance, 2)})", pen.colour)
        else:
            annotator.line(*roc_coordinates(curve), name, pen, width=1)
