"""A model's scores now, beside those of the first report."""

import numpy as np
from matplotlib.figure import Figure

from informe.report.figures.canvas import Canvas, panels
from informe.report.figures.style import MUTED
from informe.results.models import ModelResult


def spreads(canvas: Canvas, model: ModelResult) -> Figure:
    assert model.drift is not None
    figure, (axes,) = panels(1, 1.8, top=0.3, bottom=0.3)
    first, now = np.array(model.drift.shares).T
    places = np.arange(len(now))
    axes.bar(places - 0.2, first, 0.38, color=MUTED, alpha=0.35, label=canvas.word("of_reference"))
    axes.bar(places + 0.2, now, 0.38, color=canvas.pen(model).colour, label=canvas.word("of_now"))
    axes.legend(loc=(0, 1.02), ncols=2, frameon=False)
    axes.set(xticks=[], xlabel=canvas.word("bins"), ylabel=canvas.word("share_of_cases"))
    canvas.percent_ticks(axes.yaxis, 4)
    return figure
