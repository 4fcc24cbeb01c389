"""Precision against recall, gain, calibration, and each class's ROC curve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from informe.metrics.histogram import Scale
from informe.report.figures.annotation import Annotator
from informe.report.figures.canvas import Canvas, add_to_legend, panels, roc_coordinates
from informe.report.figures.request import pen
from informe.report.figures.style import MUTED, REFERENCE
from informe.report.outline.discrimination import MOST_NAMED_CLASSES
from informe.results.models import CalibrationBin, ModelResult

_FINEST_RISK = 1e-4  # a finer one's label would not fit beside the axis


def precision_and_gain(canvas: Canvas) -> Figure:
    """Draw every model's precision-recall curve and its cumulative gain curve, side by side."""
    figure, (left, right) = panels(2, 2.7)
    precision, gain = (
        _set_up_percent_axes(canvas, left, "sensitivity", "ppv"),
        _set_up_percent_axes(canvas, right, "reviewed", "found"),
    )
    rankings = [(model, model.ranking) for model in canvas.results.models if model.ranking]
    for annotator, heights in ((precision, [rankings[0][1].prevalence] * 2), (gain, [0, 1])):
        annotator.axes.plot((0, 1), heights, **REFERENCE)
        annotator.add((0, 1), heights, canvas.word("chance"), MUTED)
    for model, ranking in rankings:
        recall, share = np.array(ranking.precision_recall).T
        # In steps, as average precision adds it up: a straight line would flatter the model.
        steps = np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(share, 2)
        precision.line(*steps, canvas.name(model), canvas.pen(model), width=1.2)
        reviewed, detected = np.array(ranking.gain).T
        gain.line(reviewed, detected, canvas.name(model), canvas.pen(model))
    precision.write_labels()
    gain.write_labels()
    return figure


def calibration(canvas: Canvas, models: Sequence[ModelResult]) -> Figure:
    """Draw each model's reliability diagram, with its isotonic fit."""
    figure, row = _square_panels(len(models))
    for axes, model in zip(row, models, strict=True):
        if fit := model.calibration:
            most = min(1, 1.15 * max(max(each.predicted, each.observed.high or 0) for each in fit.bins))
            scale = _risk_scale(model, fit.bins)
            _set_up_percent_axes(canvas, axes, "predicted", "observed", most, 3)
            if not scale.is_linear:
                low, high = scale.place([0, most])
                limits = (low - 0.02 * (high - low), high + 0.02 * (high - low))
                axes.set(xlim=limits, ylim=limits)
                for axis in (axes.xaxis, axes.yaxis):
                    canvas.stretched_ticks(axis, scale, canvas.percent_tick)
            _draw_reliability(canvas, axes, model, fit.bins, scale)
            axes.plot(*scale.place(fit.isotonic).T, color=canvas.pen(model).colour, linewidth=1, alpha=0.6)
            add_to_legend(axes, canvas.word("isotonic"), linewidth=1, alpha=0.6)
    return figure


def class_calibration(canvas: Canvas, models: Sequence[ModelResult]) -> Figure:
    """Draw each multiclass model's reliability diagram, for the class that it finds likeliest."""
    figure, row = _square_panels(len(models))
    for axes, model in zip(row, models, strict=True):
        if fit := model.class_calibration:
            _set_up_percent_axes(canvas, axes, "confidence", "hits", ticks=3)
            _draw_reliability(canvas, axes, model, fit.bins, Scale())
    return figure


def _risk_scale(model: ModelResult, bins: Sequence[CalibrationBin]) -> Scale:
    """Choose the diagram's scale: stretched like the scores', but no finer than the data can resolve."""
    if model.scale.knee is None:
        return Scale()
    finest = min(min(each.observed.high or 1, 1 - (each.observed.low or 0)) for each in bins)
    return Scale(max(model.scale.knee, finest / 5, _FINEST_RISK), top=1)


def _square_panels(count: int) -> tuple[Figure, Sequence[Axes]]:
    return panels(count, 2.55, left=0.68, right=0.2, top=0.28, widest=3)


def _draw_reliability(
    canvas: Canvas, axes: Axes, model: ModelResult, bins: Sequence[CalibrationBin], scale: Scale
) -> None:
    """Draw each bin's observed share and its interval against its mean prediction."""
    points = [(each.predicted, each.observed.value, each.observed.low, each.observed.high) for each in bins]
    x, y, low, high = scale.place(np.array(points, dtype=float)).T
    colour, ends = canvas.pen(model).colour, scale.place([0, 1])
    axes.set_title(canvas.name(model), color=colour)
    axes.plot(ends, ends, label=canvas.word("calibrated"), **REFERENCE)
    axes.vlines(x, low, high, color=colour, linewidth=0.8)
    axes.plot(x, y, canvas.pen(model).marker, color=colour, markersize=3.5)
    add_to_legend(
        axes, canvas.word("alike", interval=canvas.interval), marker="o", markersize=3.5, linewidth=0.8
    )


def class_curves(canvas: Canvas, model: ModelResult) -> Figure:
    """Draw each class's one-against-the-rest ROC curve. With many classes, name only the hardest."""
    figure, (axes,) = panels(1, 3.5, widest=3.72)
    annotator = _set_up_percent_axes(canvas, axes, "fpr", "sensitivity")
    axes.plot((0, 1), (0, 1), **REFERENCE)
    annotator.add((0, 1), (0, 1), canvas.word("chance"), MUTED)
    hardest = sorted(model.classes, key=lambda each: each.auc.value or 0)
    labels = canvas.labels([each.name for each in hardest[:MOST_NAMED_CLASSES]])
    for k, each in enumerate(hardest):
        if k < MOST_NAMED_CLASSES:
            annotator.line(*roc_coordinates(each.curve), labels[k], pen(k), width=1.2)
        else:
            label = canvas.word("other_classes")
            axes.plot(*roc_coordinates(each.curve), color=MUTED, linewidth=0.4, alpha=0.5, label=label)
    annotator.write_labels()
    return figure


def _set_up_percent_axes(
    canvas: Canvas, axes: Axes, x_label: str, y_label: str, most: float = 1, ticks: int = 6
) -> Annotator:
    """Give both axes a range from 0 to `most`, a label and percent ticks. Return their annotator."""
    limits = (-0.02 * most, 1.02 * most)
    axes.set(xlim=limits, ylim=limits, xlabel=canvas.word(x_label), ylabel=canvas.word(y_label))
    axes.grid(True)
    canvas.percent_ticks(axes.xaxis, ticks)
    canvas.percent_ticks(axes.yaxis, ticks)
    return Annotator(axes)
