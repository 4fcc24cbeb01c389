"""Cost against threshold, for up to three models side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from informe.report.figures.canvas import Canvas, panels
from informe.report.figures.labelling import Labeller
from informe.report.figures.style import INK, MUTED
from informe.results.models import ModelResult


def cost_by_threshold(canvas: Canvas, models: Sequence[ModelResult]) -> Figure:
    figure, row = panels(len(models), 2.3, left=0.6, right=0.1, top=0.28)
    limits = _cost_range(canvas.results.models)
    for axes, model in zip(row, models, strict=True):
        axes.set(ylim=limits, xlabel=canvas.word("threshold"))
        _draw_model(canvas, axes, model)
        axes.grid(True, axis="y")
        canvas.number_ticks(axes.xaxis, 9 // len(models) + 1)
        canvas.number_ticks(axes.yaxis, 5)
    currency = canvas.results.settings.currency
    row[0].set_ylabel(canvas.word("cost_per_case") + (f" ({currency})" if currency else ""))
    return figure


def _cost_range(models: Sequence[ModelResult]) -> tuple[float, float]:
    """One scale for all, up to a little over the cheaper trivial rule: what costs more is of no interest."""
    curves = [(model.inverse or model).curve.cost_per_case for model in models]
    floor, trivial = min(0.0, *map(min, curves)), min(curves[0][0], curves[0][-1])
    return floor, floor + (1.35 * (trivial - floor) or 1.0)


def _draw_model(canvas: Canvas, axes: Axes, model: ModelResult) -> None:
    reading, pen = model.inverse or model, canvas.pen(model)  # a backwards model competes inverted
    curve, best = reading.curve, reading.optimum
    x, y = np.array(curve.thresholds[1:], dtype=float), np.array(curve.cost_per_case[1:])
    span = list(model.histogram.edges if model.histogram else x)
    if best and best.threshold is not None:
        span.append(best.threshold)
    margin = 0.03 * (max(span) - min(span))
    axes.set_xlim(min(span) - margin, max(span) + margin)
    axes.set_title(canvas.name(model, model.inverse is not None), color=pen.colour)
    axes.plot(x, y, color=pen.colour, marker="." if len(x) <= 20 else "", linewidth=1.2)
    labeller = Labeller(axes)
    labeller.add(x, y)
    for action, cost in (("flag_none", curve.cost_per_case[0]), ("flag_all", curve.cost_per_case[-1])):
        axes.axhline(cost, color=MUTED, linewidth=0.7, linestyle=(0, (3, 3)))
        labeller.add(axes.get_xlim(), (cost, cost), canvas.word(action), MUTED)
    if best and best.threshold is not None:
        axes.plot(
            best.threshold,
            best.cost_per_case,
            pen.marker,
            color=pen.colour,
            markeredgecolor=INK,
            clip_on=False,
        )
        name = canvas.word("minimum", threshold=canvas.formatter.threshold(best.threshold))
        labeller.add(best.threshold, best.cost_per_case, name, INK)
    labeller.write()
